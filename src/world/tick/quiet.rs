//! A tick on which few roots changed. Each is tested against its watchers, who then need not scan.

use crate::bits::bits;
use crate::simd::proximity::{Kernel, LANES, Lanes, Points, Probe, Radii, Task};
use crate::simd::{prefetch, prefetch_item};
use crate::world::grid::{Coarseness, Grid, Level, Seat, Stir};
use crate::world::observers::Stale;
use crate::world::rules::{Eye, Zone};
use crate::world::scene::Scene;
use crate::world::steps::{NOWHERE, Point};
use crate::{Result, memory};

/// How many seats ahead each link of their chain of cache misses is loaded.
const LOOKAHEAD: usize = 4;

// What things cost, in tests of one watcher.
const SUSPECT_COST: usize = 16;
const SIGHT_COST: usize = 6;
const SMALLEST_ALLOWANCE: usize = 1024;

/// Watchers' eyes, laid out as a block of roots is.
#[derive(Default)]
struct Gathered {
    planar: Lanes<[i32; 2]>,
    heights: Lanes<i32>,
    radii: Lanes<Radii>,
}

/// A watcher for whom a stir may have crossed a radius.
#[derive(Clone, Copy, Debug)]
pub(super) struct Suspect {
    stir: Stir,
    observer: u32,
}

/// Lists the suspects. It is the scan with the roles swapped: the root is the probe. Gives up, and
/// returns false, once it has cost more than it would for everyone to scan.
struct Canvass<'a> {
    scene: &'a Scene,
    stirs: &'a [Stir],
    suspects: &'a mut Vec<Suspect>,
    gathered: Gathered,
}

/// Whose radii decide a stir.
#[derive(Clone, Copy)]
enum Measure {
    Same(Radii),
    OfEachWatcher,
    /// No kernel can tell.
    None,
}

impl Task for Canvass<'_> {
    type Output = Result<bool>;

    #[inline(always)]
    fn run(mut self, kernel: impl Kernel) -> Result<bool> {
        let (Scene { grid, observers, settings, .. }, stirs) = (self.scene, self.stirs);
        let of_foci = match Coarseness::exact_radii(settings.radius, settings.margin) {
            Some(radii) if observers.unusual_glances == 0 => Measure::Same(radii),
            _ => Measure::OfEachWatcher,
        };
        let (allowance, mut tests) = (SIGHT_COST * grid.sight_count() + SMALLEST_ALLOWANCE, 0);
        for (index, &stir) in stirs.iter().enumerate() {
            prefetch_stirs(grid, &stirs[index..]);
            let (block, at) = (grid.block(stir.seat.block()), grid.position(stir.seat));
            let measure = match block.level {
                Level::Plain { .. } => of_foci,
                Level::Own { .. } if block.coarseness != 0 => Measure::None,
                Level::Own { .. } => Measure::Same(grid.positions().radii(stir.seat)),
                Level::Scope | Level::World if stir.from[0] != NOWHERE && at[0] != NOWHERE => {
                    continue;
                }
                Level::Scope | Level::World => Measure::None,
            };
            for watchers in grid.watchers(stir.seat).chunks(LANES) {
                tests += watchers.len();
                if tests + SUSPECT_COST * self.suspects.len() > allowance {
                    return Ok(false);
                }
                let path = [stir.from, at];
                let crossed = match measure {
                    Measure::None => u32::MAX,
                    Measure::Same(radii)
                        if observers.unusual_glances == 0 && !grid.has_height() =>
                    {
                        self.test(kernel, watchers, path, Some(radii), true)
                    }
                    Measure::Same(radii) => self.test(kernel, watchers, path, Some(radii), false),
                    Measure::OfEachWatcher => self.test(kernel, watchers, path, None, false),
                };
                for lane in bits((crossed & u32::MAX >> (LANES - watchers.len())).into()) {
                    memory::push(self.suspects, Suspect { stir, observer: watchers[lane] })?;
                }
            }
        }
        Ok(true)
    }
}

impl Canvass<'_> {
    /// `is_simple` says that the world is planar, and that no glance is unusual.
    #[inline(always)]
    fn test(
        &mut self,
        kernel: impl Kernel,
        watchers: &[u32],
        path: [Point; 2],
        same_radii: Option<Radii>,
        is_simple: bool,
    ) -> u32 {
        let (glances, margin) = (&self.scene.observers.glances[..], self.scene.settings.margin);
        let Gathered { planar, heights, radii } = &mut self.gathered;
        let mut untestable = 0;
        for (lane, &watcher) in watchers.iter().enumerate().take(LANES) {
            let Eye { at, radius } = glances[watcher as usize].eye;
            planar.0[lane] = [at[0], at[1]];
            if !is_simple {
                let theirs = same_radii.or(Coarseness::exact_radii(radius, margin));
                (heights.0[lane], radii.0[lane]) = (at[2], theirs.unwrap_or_default());
                untestable |= u32::from(radius == 0 || theirs.is_none()) << lane;
            }
        }
        let points = Points {
            planar,
            heights: (!is_simple).then_some(heights),
            radii: (!is_simple).then_some(radii),
        };
        let [from, to] =
            path.map(|at| Probe { at, shift: 0, radii: same_radii.unwrap_or_default() });
        let (before, after) = (kernel.within(points, &from), kernel.within(points, &to));
        after.enter & !before.enter | before.leave & !after.leave | untestable
    }
}

/// Loads one link of the chain from a seat to its watchers, for each of three later stirs.
#[inline(always)]
fn prefetch_stirs(grid: &Grid, stirs: &[Stir]) {
    if let Some(stirs) = stirs.first_chunk::<{ 3 * LOOKAHEAD + 1 }>() {
        prefetch_item(grid.blocks(), stirs[3 * LOOKAHEAD].seat.block() as usize);
        grid.prefetch_cell(stirs[2 * LOOKAHEAD].seat);
        let watchers = grid.watchers(stirs[LOOKAHEAD].seat);
        prefetch_item(watchers, 0);
        prefetch_item(watchers, 16);
    }
}

impl Scene {
    pub(super) fn nominate_stirred(&mut self, suspects: &mut Vec<Suspect>) -> Result<()> {
        let Some(stirs @ [_, ..]) = self.grid.stirred() else { return Ok(()) };
        suspects.clear();
        let gathered = Gathered::default();
        if !self.settings.kernel.run(Canvass { scene: self, stirs, suspects, gathered })? {
            self.grid.stir_everything();
            return Ok(());
        }
        for batch in suspects.chunks(4 * LOOKAHEAD) {
            for suspect in batch {
                self.observers.prefetch(suspect.observer);
                prefetch(&self.entities[*self.grid.tenant(suspect.stir.seat)]);
            }
            for &Suspect { stir, observer } in batch {
                self.tell_watcher(observer, stir.seat, stir.from)?;
            }
        }
        Ok(())
    }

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
                sight.mark(seat, false, false);
                self.observers.nominate(number, slot, marks.held & seat.bit() != 0)?;
            }
        }
        Ok(())
    }
}
