//! A tick on which few roots changed. Each is tested against its watchers, who then need not scan.

use crate::Result;
use crate::bits::bits;
use crate::simd::prefetch;
use crate::simd::proximity::{Kernel, LANES, Lanes, Points, Probe, Radii, Task};
use crate::storage::Slot;
use crate::world::Reach;
use crate::world::grid::{Audience, Coarseness, Marks, Seat, Stir};
use crate::world::observers::{Glance, Stale};
use crate::world::rules::View;
use crate::world::scene::Scene;
use crate::world::steps::{NOWHERE, Point};

/// Seats go through each link of their chain of cache misses this many at a time.
const BATCH: usize = 32;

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
}

impl Task for Crossings<'_> {
    type Output = u32;

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> u32 {
        let Gathered { planar, heights, radii } = self.gathered;
        let mut untestable = 0;
        for (lane, &watcher) in self.watchers.iter().enumerate().take(LANES) {
            let glance = self.glances[watcher as usize];
            (planar.0[lane], heights.0[lane], radii.0[lane]) =
                ([glance.at[0], glance.at[1]], glance.at[2], glance.radii);
            if glance.radii == [0; 2] {
                untestable |= 1 << lane;
            }
        }
        let points = Points {
            planar,
            heights: Some(heights),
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
        let count = self.grid.stirred().map_or(0, <[Stir]>::len);
        let mut gathered = Gathered::default();
        for start in (0..count).step_by(BATCH) {
            let mut batch = [None; BATCH];
            for (place, &stir) in
                batch.iter_mut().zip(&self.grid.stirred().unwrap_or_default()[start..])
            {
                let (slot, audience) = (self.grid.tenant(stir.seat), self.grid.audience(stir.seat));
                prefetch(&self.entities[slot]);
                audience.watchers(&self.grid).first().map(prefetch);
                *place = Some((stir, slot, audience)).filter(|_| audience.len() != 0);
            }
            for (stir, slot, audience) in batch.into_iter().flatten() {
                self.tell_watchers(stir, slot, audience, &mut gathered)?;
            }
        }
        Ok(())
    }

    fn tell_watchers(
        &mut self,
        stir: Stir,
        slot: Slot,
        audience: Audience,
        gathered: &mut Gathered,
    ) -> Result<()> {
        let (root, at) = (&self.entities[slot], self.grid.position(stir.seat));
        let has_moved = stir.from[0] != NOWHERE;
        // A root that moved and then went is listed again, for its going.
        if has_moved && (at[0] == NOWHERE || root.reach != Reach::Near) {
            return Ok(());
        }
        let own_radii =
            (root.radius != 0).then(|| Coarseness::exact_radii(root.radius, self.settings.margin));
        for first in (0..audience.len()).step_by(LANES) {
            let watchers = &audience.watchers(&self.grid)[first..];
            let mut suspects = u32::MAX >> LANES.saturating_sub(watchers.len());
            if has_moved && own_radii != Some(None) {
                let (glances, path, own_radii) =
                    (&self.observers.glances, [stir.from, at], own_radii.flatten());
                suspects &= self.settings.kernel.run(Crossings {
                    watchers,
                    glances,
                    gathered,
                    path,
                    own_radii,
                });
            }
            for lane in bits(suspects.into()) {
                let (number, marks_at) = audience.member(&self.grid, first + lane);
                self.tell_watcher(number, marks_at, stir.seat, slot)?;
            }
        }
        Ok(())
    }

    fn tell_watcher(&mut self, number: u32, marks_at: usize, seat: Seat, slot: Slot) -> Result<()> {
        let observer = &self.observers[number];
        if observer.stale != Stale::Nothing {
            return Ok(());
        }
        let marks = self.grid.marks()[marks_at].only(seat.bit());
        if let Some(at) = self.grid.positions().if_occupied(seat) {
            let view = View { scene: self, observer, eyes: self.observers.eyes(observer) };
            if view.zone(&self.entities[slot], at).contradicts(marks.tracked != 0) {
                self.observers.nominate(number, slot, false)?;
            }
        } else if marks.tracked != 0 {
            self.grid.marks_mut()[marks_at].set(seat.bit(), Marks::default());
            self.observers.nominate(number, slot, marks.held != 0)?;
        }
        Ok(())
    }
}
