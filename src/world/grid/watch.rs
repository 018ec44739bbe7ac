//! Which observer watches which cell, and where its sights of that cell are.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Coarseness, Grid, Level, Marks, Seat, Sight, seats};
use crate::simd::proximity::LANES;
use crate::simd::{prefetch, prefetch_lines};
use crate::storage::{MAX_SLOTS, Run, Slot};
use crate::world::observers::{Observers, Stale};
use crate::{Result, memory};

/// Up to this many sights are quicker to search one by one than by way of the watches.
const FEW_SIGHTS: usize = 128;

/// A cell's number, in a form that sorts by kind of level, and the plain one first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u32);

impl Rank {
    const ROUGH: u32 = 3;
    const KIND_SHIFT: u32 = MAX_SLOTS.ilog2();

    #[inline]
    pub(super) fn new(cell: u32, level: Level) -> Self {
        let kind = match level {
            Level::Plain { .. } => 0,
            Level::Scope | Level::World => 1,
            Level::Own { shift } if Coarseness::for_level(shift).0 == 0 => 2,
            Level::Own { .. } => Self::ROUGH,
        };
        Self(kind << Self::KIND_SHIFT | cell)
    }

    #[inline]
    pub(super) fn cell(self) -> u32 {
        self.0 % (1 << Self::KIND_SHIFT)
    }

    #[inline]
    fn is_rough(self) -> bool {
        self.0 >> Self::KIND_SHIFT == Self::ROUGH
    }

    #[inline]
    fn is_plain(self) -> bool {
        self.0 >> Self::KIND_SHIFT == 0
    }
}

#[derive(Debug, Default)]
pub(super) struct Watch {
    pub(super) rank: Rank,
    /// The observer's index among the cell's watchers.
    row: u32,
    /// Where the cell's sights are among the observer's.
    first: u32,
    count: u32,
    /// Whether its last scan had the whole cell in range. Atomic as a [`Sight`] is.
    pub(super) was_engulfed: AtomicBool,
}

impl Watch {
    /// The same watch, once its cell has another number.
    pub(super) fn of_cell(&self, cell: u32) -> Self {
        Self { rank: Rank(self.rank.0 - self.rank.cell() + cell), ..self.clone() }
    }

    #[inline]
    pub(super) fn sights(&self) -> Range<usize> {
        self.first as usize..self.first as usize + self.count as usize
    }
}

impl Clone for Watch {
    #[inline]
    fn clone(&self) -> Self {
        Self { was_engulfed: self.was_engulfed.load(Relaxed).into(), ..*self }
    }
}

/// An observer's part of the grid. Its sights lie end to end in the order of its watches, so that
/// a scan is one loop.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::world) struct Outlook {
    pub(super) sights: Run,
    /// How many of the sights, from the first, are of plain cells.
    pub(in crate::world) plain_sights: u32,
    /// How many come before those whose roots have radii too large for an exact test.
    pub(in crate::world) exact_sights: u32,
    /// By rank.
    pub(super) watches: Run,
}

/// An outlook in the making.
#[derive(Debug, Default)]
pub(super) struct Draft {
    /// The cells to watch, sorted.
    pub(super) ranks: Vec<Rank>,
    watches: Vec<Watch>,
    sights: Vec<Sight>,
}

impl Grid {
    #[inline]
    pub(in crate::world) fn sights(&self, outlook: &Outlook) -> &[Sight] {
        &self.sights[outlook.sights]
    }

    /// The index among an observer's sights of the one for a seat, if it watches the cell.
    pub(in crate::world) fn find_sight(&self, outlook: &Outlook, seat: Seat) -> Option<usize> {
        let (block, watches) = (&self.blocks[seat.block()], &self.watches[outlook.watches]);
        let rank = Rank::new(block.cell, block.level);
        let found = watches.binary_search_by_key(&rank, |watch| watch.rank).ok()?;
        Some(watches[found].first as usize + block.column as usize)
    }

    /// [`Self::find_sight`], for when a scan has just brought the sights into the cache.
    #[inline]
    pub(in crate::world) fn find_scanned(&self, outlook: &Outlook, seat: Seat) -> Option<usize> {
        match self.sights(outlook) {
            sights if sights.len() > FEW_SIGHTS => self.find_sight(outlook, seat),
            sights => sights.iter().position(|sight| sight.block == seat.block()),
        }
    }

    /// Whether an observer holds the root in a seat by distance or reach.
    pub(in crate::world) fn holds(&self, outlook: &Outlook, seat: Seat) -> bool {
        self.find_sight(outlook, seat)
            .is_some_and(|sight| self.sights(outlook)[sight].held() & seat.bit() != 0)
    }

    /// The observers that watch a seat's cell.
    #[inline]
    pub(in crate::world) fn watchers(&self, seat: Seat) -> &[u32] {
        &self.watchers[self.cells[self.blocks[seat.block()].cell].watchers]
    }

    #[inline]
    pub(in crate::world) fn prefetch_watches<const LINES: usize>(&self, outlook: &Outlook) {
        prefetch_lines::<LINES, _>(&self.watches[outlook.watches]);
    }

    /// Starts loading the cell of a seat, whose block should be in the cache.
    #[inline]
    pub(in crate::world) fn prefetch_cell(&self, seat: Seat) {
        prefetch(&self.cells[self.blocks[seat.block()].cell]);
    }

    /// The roots that an observer holds by distance or reach.
    pub(in crate::world) fn held_roots(&self, outlook: &Outlook) -> impl Iterator<Item = Slot> {
        self.held_in(self.sights(outlook))
    }

    /// Appends the [`Self::held_roots`].
    pub(in crate::world) fn list_held(
        &self,
        outlook: &Outlook,
        held: &mut Vec<Slot>,
    ) -> Result<()> {
        let (sights, tenants) = (self.sights(outlook), self.tenants());
        for sight in sights.iter().filter(|sight| sight.held() != 0) {
            prefetch_lines::<2, _>(&self.tenants[sight.block as usize].0);
        }
        for sight in sights {
            memory::reserve(held, LANES)?;
            for seat in seats(sight.block, sight.held()) {
                held.push(tenants[seat.index()]);
            }
        }
        Ok(())
    }

    /// Marks the watchers of each cell that gained or lost blocks.
    pub(in crate::world) fn announce_reshaped(&self, observers: &mut Observers) {
        for &cell in &self.reshaped {
            for &number in &self.watchers[self.cells[cell].watchers] {
                observers.mark_stale(number, Stale::Sights);
            }
        }
    }

    /// Has a draft list the cells that an observer watches already.
    pub(super) fn list_watched(&self, outlook: &Outlook, draft: &mut Draft) -> Result<()> {
        let watches = &self.watches[outlook.watches];
        prefetch_lines::<14, _>(self.sights(outlook));
        memory::reserve(&mut draft.ranks, watches.len())?;
        draft.ranks.extend(watches.iter().map(|watch| watch.rank));
        draft.ranks.iter().for_each(|rank| prefetch(&self.cells[rank.cell()]));
        Ok(())
    }

    /// Makes an observer watch just the cells of a draft, with a sight of each block that they have
    /// now. What it held in other cells is nominated.
    pub(super) fn rewatch(
        &mut self,
        observers: &mut Observers,
        number: u32,
        draft: &mut Draft,
    ) -> Result<()> {
        let Draft { ranks, watches, sights } = draft;
        let old = observers[number].outlook;
        watches.clear();
        sights.clear();
        memory::reserve(watches, ranks.len())?;
        let (mut unmatched, mut plain_sights, mut exact_sights) = (old.watches.range(), 0, 0);
        for &rank in &*ranks {
            let mut kept = None;
            while let Some(watch) = self.watches.all()[unmatched.clone()].first()
                && watch.rank <= rank
            {
                unmatched.start += 1;
                if watch.rank == rank {
                    kept = Some(watch.clone());
                } else {
                    self.abandon(observers, number, watch.clone())?;
                }
            }
            let watch = kept.map_or_else(|| self.add_watcher(rank, number), Ok)?;
            let (cell, first) = (&self.cells[rank.cell()], sights.len() as u32);
            let known = &self.sights[old.sights][watch.sights()];
            memory::reserve(sights, cell.columns.len())?;
            if !cell.is_reshaped && known.len() == cell.columns.len() {
                sights.extend_from_slice(known);
            } else {
                // Blocks come and go at the end of a cell, and have no marks when they do.
                let marks =
                    known.iter().map(Sight::marks).chain(std::iter::repeat(Marks::default()));
                let blocks = self.columns[cell.columns].iter();
                sights.extend(blocks.zip(marks).map(|(&block, marks)| Sight::new(block, marks)));
            }
            plain_sights = if rank.is_plain() { sights.len() as u32 } else { plain_sights };
            exact_sights = if rank.is_rough() { exact_sights } else { sights.len() as u32 };
            watches.push(Watch { first, count: cell.columns.len() as u32, ..watch });
        }
        for index in unmatched {
            self.abandon(observers, number, self.watches.all()[index].clone())?;
        }

        let outlook = &mut observers[number].outlook;
        (outlook.plain_sights, outlook.exact_sights) = (plain_sights, exact_sights);
        self.sight_count = self.sight_count + sights.len() - outlook.sights.len();
        self.watches.assign(&mut outlook.watches, watches)?;
        self.sights.assign(&mut outlook.sights, sights)
    }

    /// Drops all of an observer's watches and sights.
    pub(in crate::world) fn unwatch(&mut self, observers: &mut Observers, number: u32) {
        let mut outlook = std::mem::take(&mut observers[number].outlook);
        for index in outlook.watches.range() {
            self.remove_watcher(observers, &self.watches.all()[index].clone());
        }
        self.sight_count -= outlook.sights.len();
        self.watches.release(&mut outlook.watches);
        self.sights.release(&mut outlook.sights);
    }

    fn held_in<'a>(&'a self, sights: &'a [Sight]) -> impl Iterator<Item = Slot> {
        sights
            .iter()
            .flat_map(|sight| seats(sight.block, sight.held()))
            .map(|seat| *self.tenant(seat))
    }

    fn abandon(&mut self, observers: &mut Observers, number: u32, watch: Watch) -> Result<()> {
        let sights = self.sights(&observers[number].outlook);
        for slot in self.held_in(&sights[watch.sights()]) {
            observers.nominate(number, slot, true)?;
        }
        self.remove_watcher(observers, &watch);
        Ok(())
    }

    /// The watch has no sights yet.
    fn add_watcher(&mut self, rank: Rank, observer: u32) -> Result<Watch> {
        let cell = &mut self.cells[rank.cell()];
        let row = cell.watchers.len() as u32;
        self.watchers.push(&mut cell.watchers, observer)?;
        self.crowds.consider(rank.cell(), cell)?;
        self.watch_count += 1;
        Ok(Watch { rank, row, ..Watch::default() })
    }

    /// The last watcher takes its row.
    fn remove_watcher(&mut self, observers: &Observers, watch: &Watch) {
        let cell = &mut self.cells[watch.rank.cell()];
        let watchers = &mut self.watchers[cell.watchers];
        if let [.., _, moved] = watchers[watch.row as usize..] {
            watchers[watch.row as usize] = moved;
            let theirs = &mut self.watches[observers[moved].outlook.watches];
            theirs[theirs.partition_point(|other| other.rank < watch.rank)].row = watch.row;
        }
        self.watchers.pop(&mut cell.watchers, 1);
        self.watch_count -= 1;
        self.cells.drop_if_unused(watch.rank.cell());
    }
}
