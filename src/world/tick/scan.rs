//! Finds the seats whose marks no longer agree with their distance. This is the hot loop.

use std::ops::Range;

use crate::simd::prefetch_item;
use crate::simd::proximity::{Kernel, Probe, Task, Within};
use crate::world::MAX_FOCI;
use crate::world::grid::{Block, Coarseness, Engulfed, Level, Outlook, Positions, Seat, Sight};
use crate::world::rules::{Eye, View};
use crate::world::steps::{is_within, squared_distance};
use crate::{Result, memory};

/// The lanes of one block that need a decision.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Hit {
    /// The index among the observer's sights.
    pub(super) sight: u32,
    pub(super) lanes: u32,
}

/// What a scan may take for granted of the crowds that its observer watches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Crowding {
    /// It watches none.
    None,
    Unsettled,
    /// It left no root in range untracked on the last tick.
    Settled,
}

#[derive(Debug, Default)]
pub(super) struct Scanner {
    /// Has room for a hit in every sight.
    room: Vec<Hit>,
    hit_count: usize,
    /// Hits in the sights from this one on may be false, since a kernel may have dropped low bits.
    pub(super) first_rough: u32,
}

impl Scanner {
    pub(super) fn hits(&self) -> &[Hit] {
        &self.room[..self.hit_count]
    }

    pub(super) fn clear(&mut self) {
        self.hit_count = 0;
    }

    /// Scans all of an observer's sights, and returns how many there are. Meanwhile it loads
    /// the blocks of the outlook that is `next`.
    pub(super) fn scan(
        &mut self,
        view: &View<'_>,
        crowding: Crowding,
        next: &Outlook,
    ) -> Result<usize> {
        let (grid, outlook) = (&view.scene.grid, &view.observer.outlook);
        let (sights, plain_end) = (grid.sights(outlook), outlook.plain_sights as usize);
        if self.room.len() < sights.len() {
            memory::grow_to(&mut self.room, sights.len(), Hit::default())?;
        }
        self.first_rough = outlook.exact_sights;
        let (next_plain, next_others) = grid.sights(next).split_at(next.plain_sights as usize);
        if view.eyes.len() > 1 || crowding != Crowding::None {
            self.scan_by_cell(view, crowding, next_plain);
        } else {
            self.test(view, 0..plain_end, Radius::OfFoci(view.eyes), next_plain);
        }
        self.test(view, plain_end..sights.len(), Radius::OfRoots, next_others);

        // The caller reads these next.
        for hit in self.hits() {
            let block = sights[hit.sight as usize].block;
            prefetch_item(grid.tenants(), Seat::new(block, hit.lanes.trailing_zeros()).index());
        }
        Ok(sights.len())
    }

    /// Spares each plain cell the tests that its bounds can answer.
    fn scan_by_cell(&mut self, view: &View<'_>, crowding: Crowding, next: &[Sight]) {
        let (grid, margin) = (&view.scene.grid, view.scene.settings.margin);
        let sights = grid.sights(&view.observer.outlook);
        for cell in grid.plain_cells(&view.observer.outlook) {
            let engulfed = (crowding != Crowding::None)
                .then(|| cell.engulfed(view.eyes, crowding == Crowding::Settled));
            let compare = |index: usize| {
                // A neighbour mostly watches the same cells.
                prefetch_item(next, index);
                let sight = &sights[index];
                let lanes = sight.tracked() ^ grid.block(sight.block).occupied;
                self.room[self.hit_count] = Hit { sight: index as u32, lanes };
                self.hit_count += usize::from(lanes != 0);
            };
            match engulfed {
                Some(Engulfed::Still { changed }) => {
                    let first = cell.sights().start;
                    changed.iter().map(|&column| first + column as usize).for_each(compare);
                }
                Some(Engulfed::Now) => cell.sights().for_each(compare),
                Some(Engulfed::No) | None => {
                    let (bounds, mut near) = (cell.bounds(), [Eye::default(); MAX_FOCI]);
                    let reaching = view.eyes.iter().filter(|eye| {
                        let nearest = bounds.nearest_to(eye.at);
                        is_within(squared_distance(nearest, eye.at), eye.radius + margin)
                    });
                    let count = near.iter_mut().zip(reaching).map(|(to, eye)| *to = *eye).count();
                    self.test(view, cell.sights(), Radius::OfFoci(&near[..count]), &[]);
                }
            }
        }
    }

    #[inline]
    fn test(&mut self, view: &View<'_>, range: Range<usize>, radius: Radius<'_>, next: &[Sight]) {
        if !range.is_empty() {
            view.scene.settings.kernel.run(Sift { scanner: self, view, range, radius, next });
        }
    }
}

/// Whose radius counts for some blocks.
#[derive(Clone, Copy)]
enum Radius<'a> {
    OfFoci(&'a [Eye]),
    OfRoots,
}

/// Tests some of an observer's sights, and adds the hits among them to a scanner's.
struct Sift<'a> {
    scanner: &'a mut Scanner,
    view: &'a View<'a>,
    range: Range<usize>,
    radius: Radius<'a>,
    next: &'a [Sight],
}

impl Task for Sift<'_> {
    type Output = ();

    /// The usual shapes get a loop each, with their branches compiled away.
    #[inline(always)]
    fn run(mut self, kernel: impl Kernel) {
        let (grid, margin) = (&self.view.scene.grid, self.view.scene.settings.margin);
        let planar =
            Rig { kernel, positions: grid.positions(), blocks: grid.blocks(), has_height: false };
        let any = Rig { has_height: grid.has_height(), ..planar };
        let Radius::OfFoci(eyes) = self.radius else {
            return match (self.view.eyes, grid.has_height()) {
                (&[eye], false) => self.sift(planar, ByOwnRadii(&[eye])),
                (eyes, _) => self.sift(any, ByOwnRadii(eyes)),
            };
        };
        if let [eye] = eyes
            && let Some(radii) = Coarseness::exact_radii(eye.radius, margin)
        {
            let probe = Probe { at: eye.at, shift: 0, radii };
            return match grid.has_height() {
                false => self.sift(planar, ByOneFocus(probe)),
                true => self.sift(Rig { has_height: true, ..planar }, ByOneFocus(probe)),
            };
        }
        let mut probes = [Probe::default(); MAX_FOCI];
        for (probe, eye) in probes.iter_mut().zip(eyes) {
            let coarseness = Coarseness::for_radius(eye.radius + margin);
            let radii = coarseness.radii(eye.radius, eye.radius + margin);
            *probe = Probe { at: eye.at, shift: coarseness.0, radii };
            if coarseness.0 != 0 {
                self.scanner.first_rough = 0;
            }
        }
        self.sift(any, ByFoci(&probes[..eyes.len()]));
    }
}

impl Sift<'_> {
    #[inline(always)]
    fn sift<M: Measure>(&mut self, rig: Rig<'_, impl Kernel>, measure: M) {
        let sights = &self.view.scene.grid.sights(&self.view.observer.outlook)[self.range.clone()];
        let room = &mut self.scanner.room[self.scanner.hit_count..][..sights.len()];
        let (mut next, mut count) = (self.next.iter(), 0);
        for (sight, index) in sights.iter().zip(self.range.start as u32..) {
            if let Some(next) = next.next() {
                rig.prefetch::<M>(next.block);
            }
            let place = &mut room[count];
            let (within, tracked) = (measure.within(rig, sight.block), sight.tracked());
            let lanes = within.enter & !tracked | !within.leave & tracked;
            // Which blocks are hits cannot be predicted, so this does not branch on it.
            *place = Hit { sight: index, lanes };
            count += usize::from(lanes != 0);
        }
        next.for_each(|next| rig.prefetch::<M>(next.block));
        self.scanner.hit_count += count;
    }
}

/// All that a test reads, copied out of the grid so that it can stay in registers.
#[derive(Clone, Copy)]
struct Rig<'a, K> {
    kernel: K,
    positions: Positions<'a>,
    blocks: &'a [Block],
    has_height: bool,
}

impl<K: Kernel> Rig<'_, K> {
    #[inline(always)]
    fn within<M: Measure>(self, block: u32, probe: &Probe) -> Within {
        self.kernel.within(self.positions.of_block(block, self.has_height, M::HAS_RADII), probe)
    }

    #[inline(always)]
    fn prefetch<M: Measure>(self, block: u32) {
        self.positions.prefetch_block(block, self.has_height, M::HAS_RADII);
        if M::HAS_RADII {
            prefetch_item(self.blocks, block as usize);
        }
    }
}

/// Finds the roots of a block that are in range. No closure will do: it would be compiled without
/// the kernel's instructions.
trait Measure {
    const HAS_RADII: bool = false;

    fn within(&self, rig: Rig<'_, impl Kernel>, block: u32) -> Within;
}

/// One exact probe, for which an empty lane is too far away.
struct ByOneFocus(Probe);

impl Measure for ByOneFocus {
    #[inline(always)]
    fn within(&self, rig: Rig<'_, impl Kernel>, block: u32) -> Within {
        rig.within::<Self>(block, &self.0)
    }
}

struct ByFoci<'a>(&'a [Probe]);

impl Measure for ByFoci<'_> {
    #[inline(always)]
    fn within(&self, rig: Rig<'_, impl Kernel>, block: u32) -> Within {
        let mut any = Within::default();
        for probe in self.0 {
            any = any | rig.within::<Self>(block, probe);
        }
        any.only(rig.blocks[block as usize].occupied)
    }
}

struct ByOwnRadii<'a>(&'a [Eye]);

impl Measure for ByOwnRadii<'_> {
    const HAS_RADII: bool = true;

    #[inline(always)]
    fn within(&self, rig: Rig<'_, impl Kernel>, block: u32) -> Within {
        let Block { level, coarseness, occupied, .. } = rig.blocks[block as usize];
        let Level::Own { .. } = level else { return Within::ALL.only(occupied) };
        let mut any = Within::default();
        for eye in self.0 {
            let probe = Probe { at: eye.at, shift: coarseness.into(), radii: [0; 2] };
            any = any | rig.within::<Self>(block, &probe);
        }
        any.only(occupied)
    }
}
