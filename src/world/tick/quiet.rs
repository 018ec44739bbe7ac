//! A tick on which few roots changed. Each is tested against its watchers, who then need not scan.

use crate::Result;
use crate::bits::bits;
use crate::simd::proximity::{Kernel, LANES, Lanes, Points, Probe, Radii, Task};
use crate::simd::{prefetch, prefetch_lines};
use crate::world::foci::Glance;
use crate::world::grid::{Level, Seat, Stir};
use crate::world::observers::Stale;
use crate::world::rules::Zone;
use crate::world::scene::Scene;
use crate::world::steps::{NOWHERE, Point};

/// How many seats ahead each link of their chain of cache misses is loaded.
const LOOKAHEAD: usize = 4;

/// Watchers' eyes, laid out as a block of roots is.
#[derive(Default)]
struct Gathered {
    planar: Lanes<[i32; 2]>,
    heights: Lanes<i32>,
    radii: Lanes<Radii>,
}

/// Finds the watchers for whom a move may have crossed a radius. It is the scan with the roles
/// swapped: the root is the probe.
struct Crossings<'a> {
    watchers: &'a [u32],
    glances: &'a [Glance],
    gathered: &'a mut Gathered,
    path: [Point; 2],
    own_radii: Option<Radii>,
    has_height: bool,
}

impl Task for Crossings<'_> {
    type Output = u32;

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> u32 {
        if self.has_height { self.with(kernel, true) } else { self.with(kernel, false) }
    }
}

impl Crossings<'_> {
    #[inline(always)]
    fn with(self, kernel: impl Kernel, has_height: bool) -> u32 {
        let Gathered { planar, heights, radii } = self.gathered;
        let watchers = &self.watchers[..self.watchers.len().min(LANES)];
        for (lane, &watcher) in watchers.iter().enumerate() {
            let Glance { eye, radii: theirs } = &self.glances[watcher as usize];
            (planar.0[lane], radii.0[lane]) = ([eye.at[0], eye.at[1]], *theirs);
            if has_height {
                heights.0[lane] = eye.at[2];
            }
        }
        let mut untestable = 0;
        if radii.0.iter().fold(false, |any, &radii| any | (radii == [0; 2])) {
            untestable = (0..LANES)
                .fold(0, |lanes, lane| lanes | u32::from(radii.0[lane] == [0; 2]) << lane);
        }
        let points = Points {
            planar,
            heights: has_height.then_some(heights),
            radii: self.own_radii.is_none().then_some(radii),
        };
        let [from, to] =
            self.path.map(|at| Probe { at, shift: 0, radii: self.own_radii.unwrap_or_default() });
        let (before, after) = (kernel.within(points, &from), kernel.within(points, &to));
        after.enter & !before.enter | before.leave & !after.leave | untestable
    }
}

impl Scene {
    pub(super) fn nominate_stirred(&mut self) -> Result<()> {
        let Some(count @ 1..) = self.grid.stirred().map(<[Stir]>::len) else { return Ok(()) };
        let mut gathered = Gathered { radii: Lanes([[1; 2]; _]), ..Gathered::default() };
        for index in 0..count {
            let (grid, stirs) = (&self.grid, self.grid.stirred().unwrap_or_default());
            let ahead = |links: usize| stirs.get(index + links * LOOKAHEAD).map(|stir| stir.seat);
            if let Some(seat) = ahead(3) {
                prefetch(grid.block(seat.block()));
                grid.positions().prefetch(seat);
            }
            ahead(2).into_iter().for_each(|seat| grid.prefetch_cell(seat));
            ahead(1).into_iter().for_each(|seat| prefetch_lines(grid.watchers(seat), 4));
            self.tell_watchers(stirs[index], &mut gathered)?;
        }
        Ok(())
    }

    #[inline]
    fn tell_watchers(&mut self, Stir { seat, from }: Stir, gathered: &mut Gathered) -> Result<()> {
        let (count, at) = (self.grid.watchers(seat).len(), self.grid.position(seat));
        let block = self.grid.block(seat.block());
        // Whether the kernel can tell, and the radii that it needs for that.
        let own_radii = match block.level {
            Level::Plain { .. } => Some(None),
            Level::Own { .. } if block.coarseness == 0 => {
                Some(Some(self.grid.positions().radii(seat)))
            }
            Level::Own { .. } => None,
            Level::Scope | Level::World if from[0] != NOWHERE && at[0] != NOWHERE => return Ok(()),
            Level::Scope | Level::World => None,
        };
        for first in (0..count).step_by(LANES) {
            let mut suspects = u32::MAX >> LANES.saturating_sub(count - first);
            if let Some(own_radii) = own_radii {
                suspects &= self.settings.kernel.run(Crossings {
                    watchers: &self.grid.watchers(seat)[first..],
                    glances: &self.observers.glances,
                    gathered,
                    path: [from, at],
                    own_radii,
                    has_height: self.grid.has_height(),
                });
            }
            for lane in bits(suspects.into()) {
                self.tell_watcher(self.grid.watchers(seat)[first + lane], seat, from)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn tell_watcher(&mut self, number: u32, seat: Seat, from: Point) -> Result<()> {
        let (view, slot) = (self.view(number), *self.grid.tenant(seat));
        if view.observer.stale != Stale::Nothing {
            return Ok(());
        }
        if let Some(at) = self.grid.positions().if_occupied(seat) {
            let zone = |at| view.zone(&self.entities[slot], at);
            let (before, after) =
                (if from[0] == NOWHERE { Zone::Outside } else { zone(from) }, zone(at));
            if after != before && after != Zone::Margin {
                self.observers.nominate(number, slot, false)?;
            }
        } else if let Some(sight) = self.grid.find_sight(&view.observer.outlook, seat) {
            let sight = &self.grid.sights(&view.observer.outlook)[sight];
            let marks = sight.marks();
            if marks.tracked & seat.bit() != 0 {
                sight.set_marks(marks.with(seat.bit(), false, false));
                self.observers.nominate(number, slot, marks.held & seat.bit() != 0)?;
            }
        }
        Ok(())
    }
}
