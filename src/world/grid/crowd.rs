//! Cells with so many watchers that a box around their roots saves more than it costs.
//!
//! A watcher that has the whole box in range needs no distances. If it had on the last tick too,
//! it need look only at the blocks where a root came or went.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::cells::Cell;
use super::watch::Watch;
use super::{Grid, Level, Outlook, seats};
use crate::storage::NONE;
use crate::world::rules::Eye;
use crate::world::steps::{Bounds, is_within, squared_distance};
use crate::{Result, memory};

const FEWEST_WATCHERS: usize = 128;

#[derive(Clone, Debug)]
struct Crowd {
    cell: u32,
    /// Nothing on a tick when not every observer scans.
    bounds: Option<Bounds>,
    /// Whether the last tick had bounds too, so that each watcher noted whether it engulfed them.
    was_bounded: bool,
    /// In [`Crowds::changed`].
    changed: Range<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Crowds {
    list: Vec<Crowd>,
    /// The columns in which a root came or went on this tick.
    changed: Vec<u32>,
}

impl Crowds {
    /// Lists a cell that has just gained a watcher, if that makes it a crowd.
    pub(super) fn consider(&mut self, number: u32, cell: &mut Cell) -> Result<()> {
        let is_plain = matches!(cell.key.level, Level::Plain { .. });
        if is_plain && cell.crowd == NONE && cell.watchers.len() >= FEWEST_WATCHERS {
            let crowd = Crowd { cell: number, bounds: None, was_bounded: false, changed: 0..0 };
            memory::push(&mut self.list, crowd)?;
            cell.crowd = self.list.len() as u32 - 1;
        }
        Ok(())
    }
}

/// Whether all the roots of a cell are within one of an observer's enter radii.
pub(in crate::world) enum Engulfed<'a> {
    /// Or it is not known.
    No,
    Now,
    /// As on the last tick, so that only these columns can have news.
    Still {
        changed: &'a [u32],
    },
}

/// A plain cell that has blocks, as one observer watches it.
pub(in crate::world) struct Watched<'a> {
    watch: &'a Watch,
    cell: &'a Cell,
    crowds: &'a Crowds,
}

impl<'a> Watched<'a> {
    #[inline]
    pub(in crate::world) fn sights(&self) -> Range<usize> {
        self.watch.sights()
    }

    #[inline]
    pub(in crate::world) fn bounds(&self) -> Bounds {
        self.cell.key.bounds()
    }

    /// Must be asked on every tick on which everyone scans. `is_settled` says that the observer left
    /// no root in range untracked on the last one.
    #[inline]
    pub(in crate::world) fn engulfed(&self, eyes: &[Eye], is_settled: bool) -> Engulfed<'a> {
        let Some(crowd @ Crowd { bounds: Some(bounds), .. }) =
            self.crowds.list.get(self.cell.crowd as usize)
        else {
            return Engulfed::No;
        };
        let is_engulfed = eyes.iter().any(|eye| {
            is_within(squared_distance(bounds.farthest_from(eye.at), eye.at), eye.radius)
        });
        let was_engulfed = self.watch.was_engulfed.load(Relaxed) && crowd.was_bounded && is_settled;
        self.watch.was_engulfed.store(is_engulfed, Relaxed);
        match (is_engulfed, was_engulfed) {
            (false, _) => Engulfed::No,
            (true, false) => Engulfed::Now,
            (true, true) => {
                Engulfed::Still { changed: &self.crowds.changed[crowd.changed.clone()] }
            }
        }
    }
}

impl Grid {
    /// Brings the crowds up to date, once the roots are seated and the watches made.
    pub(in crate::world) fn bound_crowds(&mut self) -> Result<()> {
        let mut crowds = std::mem::take(&mut self.crowds);
        crowds.changed.clear();
        let mut kept = 0;
        for index in 0..crowds.list.len() {
            let Crowd { cell: number, bounds, .. } = crowds.list[index];
            let cell = &mut self.cells[number];
            // The cell may have been dropped, and its number used again.
            if cell.crowd != index as u32 {
                continue;
            }
            if cell.watchers.len() < FEWEST_WATCHERS {
                cell.crowd = NONE;
                continue;
            }
            cell.crowd = kept as u32;
            let (blocks, first) = (&self.columns[cell.columns], crowds.changed.len());
            memory::reserve(&mut crowds.changed, blocks.len())?;
            let has_changed = |block: u32| self.blocks[block].changed != 0;
            let columns = (0..).zip(blocks).filter(|&(_, &block)| has_changed(block));
            crowds.changed.extend(columns.map(|(column, _)| column));
            crowds.list[kept] = Crowd {
                cell: number,
                bounds: self.stirred().is_none().then(|| self.bounds_of(blocks)).flatten(),
                was_bounded: bounds.is_some(),
                changed: first..crowds.changed.len(),
            };
            kept += 1;
        }
        crowds.list.truncate(kept);
        self.crowds = crowds;
        Ok(())
    }

    /// The observers that may engulf a cell. Some come more than once.
    pub(in crate::world) fn crowd_watchers(&self) -> impl Iterator<Item = u32> {
        let bounded = self.crowds.list.iter().filter(|crowd| crowd.bounds.is_some());
        bounded.flat_map(|crowd| &self.watchers[self.cells[crowd.cell].watchers]).copied()
    }

    #[inline]
    pub(in crate::world) fn plain_cells(
        &self,
        outlook: &Outlook,
    ) -> impl Iterator<Item = Watched<'_>> {
        let end = outlook.plain_sights as usize;
        let plain = self.watches[outlook.watches]
            .iter()
            .take_while(move |watch| watch.sights().start < end);
        plain.filter(|watch| !watch.sights().is_empty()).map(|watch| Watched {
            watch,
            cell: &self.cells[watch.rank.cell()],
            crowds: &self.crowds,
        })
    }

    fn bounds_of(&self, blocks: &[u32]) -> Option<Bounds> {
        let (positions, mut bounds) =
            (self.positions(), Bounds { min: [i32::MAX; 3], max: [i32::MIN; 3] });
        for &block in blocks {
            bounds = seats(block, self.blocks[block].occupied)
                .map(|seat| positions.at(seat))
                .fold(bounds, Bounds::including);
        }
        (bounds.min[0] <= bounds.max[0]).then_some(bounds)
    }
}
