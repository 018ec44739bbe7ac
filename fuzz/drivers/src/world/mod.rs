//! A world, of any precision and tuning.

mod batches;
mod choices;
mod entities;
#[path = "../../../../tests/world/model/mod.rs"]
mod model;
mod moves;
mod observers;
mod queries;
mod scale;
mod searches;
mod ticks;
mod updates;
mod views;

use nearcast::ffi::world::entities::nearcast_world_remove_entity;
use nearcast::ffi::world::*;
use nearcast::world::{Axes, WorldOptions};

use crate::host::*;
use choices::Game;
use model::{EDGE, Model};
use scale::Scale;

pub(crate) struct Trial {
    world: nearcast_world,
    model: Model,
    scale: Scale,
    game: Game,
    /// How many ids have been handed out.
    entity_ids: usize,
    observer_ids: usize,
    /// The parts of a tick that has begun.
    parts: Option<u32>,
    rows_skipped: u64,
}

fn choose_game(host: &mut Host) -> Game {
    let radii = [100, 100, 7680, 7680, 5, 1, 1000, 16_384, 30_000, 32_750, 70_000, 600_000_000];
    let radius = host.pick(&radii);
    Game {
        ids: Pool::new(host, 0),
        radius,
        margin: host.pick(&[radius / 6, radius / 6, 0, 1, radius, radius * 5]).min(EDGE),
        extent: radius * host.pick(&[6, 6, 1, 3, 12, 40]) / 4 + 2,
        centre: host.rarely(3, 0, &[EDGE, -EDGE, 1 << 15, 1 << 24, -123_456_789]),
        rarity: host.pick(&[4, 2, 12, 40, 200]),
    }
}

/// Gives one of the options a value that is out of range.
fn spoil(host: &mut Host, options: &mut nearcast_world_options, scale: Scale) -> Refusal {
    let length = host.pick(&[f64::NAN, f64::INFINITY, -5e-324, -1.0, scale.units(EDGE + 1)]);
    match host.below(10) {
        0 => options.axes = 3,
        1 => options.precision = host.pick(&[17, -17, i32::MAX, i32::MIN]),
        2 => options.linger = host.pick(&[65_536, u32::MAX]),
        3 => options.radius = host.pick(&[length, 0.0, scale.units(1).next_down()]),
        4 => options.margin = length,
        5 => options.cell_size = length,
        6 => options.max_enters = 0,
        7 => options.reserved = 1,
        8 => options.instruction_set = host.pick(&[5, u32::MAX]),
        _ => options.threads = host.pick(&[0, NEARCAST_MAX_THREADS + 1, u32::MAX]),
    }
    when(options.threads > NEARCAST_MAX_THREADS, NEARCAST_ERROR_LIMIT).or_else(invalid(true))
}

impl Trial {
    /// What a call earns during a split tick, beside whatever else is wrong with it.
    fn busy(&self) -> Refusal {
        when(self.parts.is_some(), NEARCAST_ERROR_BUSY)
    }

    fn no_entity(&self, id: u64) -> Refusal {
        unknown(!self.model.entities.contains_key(&id))
    }

    fn no_observer(&self, id: u64) -> Refusal {
        unknown(!self.model.observers.contains_key(&id))
    }

    fn edit(&mut self, host: &mut Host) -> Step {
        match host.below(52) {
            0..3 => self.add_entity(host, None),
            3 => self.add_batch(host),
            4 => self.remove_entity(host),
            5 => self.remove_batch(host),
            6 => self.replace_entity(host),
            7..12 => self.set_carrier(host),
            12..18 => self.set_entity_field(host),
            18..20 => self.add_observer(host),
            20..24 => self.set_foci(host),
            24..27 => self.set_override(host),
            27..30 => self.change_observer(host),
            30 => self.set_tiers(host),
            31 => self.set_origin(host),
            32 => self.set_carriers(host),
            33 => self.set_overrides(host),
            34..37 => self.set_views(host),
            37..40 => self.share(host),
            40 => self.unshare(host),
            41 => self.set_groups(host),
            42..44 => self.set_cap(host),
            44 => self.enable_updates(host),
            45 => self.set_weight(host),
            46 | 47 => self.touch(host),
            48 => self.acknowledge(host),
            _ => {
                let observer = self.observer(host);
                self.set_link(host, observer)
            }
        }
    }
}

impl Driver for Trial {
    fn create(host: &mut Host) -> Step<Self> {
        let game = choose_game(host);
        let mut options: nearcast_world_options = defaults!(host, nearcast_world_options_init)?;
        let (axes, counted);
        (options.axes, axes, counted) = host.pick(&[
            (NEARCAST_AXES_XZ, Axes::Xz, [true, false, true]),
            (NEARCAST_AXES_XY, Axes::Xy, [true, true, false]),
            (NEARCAST_AXES_XYZ, Axes::Xyz, [true; 3]),
        ]);
        options.precision = host.pick(&[6, 0, 10, 16, -3, -16]);
        let scale =
            Scale { steps_per_unit: 2f64.powi(options.precision), axes: counted, origin: [0; 3] };
        (options.radius, options.margin) = (scale.units(game.radius), scale.units(game.margin));
        options.linger = host.pick(&[0, 0, 1, 2, 5, 65_535]);
        let cells = [1, game.radius / 12 + 1, game.radius / 2 + 1, game.radius * 40, EDGE];
        options.cell_size = scale.units(host.rarely(3, 0, &cells).min(EDGE));
        options.threads = host.rarely(16, 1, &[2, 3]);
        options.max_enters = host.rarely(8, options.max_enters, &[1, 4, 12, u32::MAX]);
        options.instruction_set = host.below(5) as u32;
        let is_missing =
            compute!(host, nearcast_instruction_set_available(options.instruction_set)) == 0;
        // Falls back rarely enough to be refused too, and reads the same input on any processor.
        let insists = host.one_in(16);
        if is_missing && !insists {
            options.instruction_set = NEARCAST_INSTRUCTION_SET_AUTO;
        }
        let mut refusal = invalid(is_missing && insists);
        if host.one_in(16) {
            refusal = refusal | spoil(host, &mut options, scale);
        }
        let world = ask!(host, refusal, nearcast_world_create(Options(Some(&mut options))))?;

        let mut in_steps = WorldOptions::default();
        (in_steps.axes, in_steps.linger) = (axes, options.linger);
        in_steps.max_enters = options.max_enters;
        (in_steps.radius, in_steps.margin) = (game.radius as f64, game.margin as f64);
        let mut trial = Self {
            world,
            model: Model::new(in_steps),
            scale,
            game,
            entity_ids: 0,
            observer_ids: 0,
            parts: None,
            rows_skipped: 0,
        };
        let (entities, observers) =
            host.pick(&[(0, 0), (6, 2), (14, 3), (14, 3), (50, 4), (200, 3), (12, 80), (70, 40)]);
        if host.one_in(2) {
            let _ = trial.enable_updates(host).and_then(|()| trial.set_tiers(host));
        }
        trial.add_crowd(host, entities);
        host.repeat(observers, |host| _ = trial.add_observer(host));
        Ok(trial)
    }

    fn step(&mut self, host: &mut Host) -> Step {
        if self.parts.is_some() && !host.one_in(3) {
            return self.continue_tick(host);
        }
        match host.below(64) {
            0..26 => return self.edit(host),
            26..34 => return self.move_few(host),
            34..38 => return self.move_many(host),
            38..46 => return self.tick(host),
            46..48 => return self.begin_tick(host),
            48 => return self.continue_tick(host),
            49..52 => self.play(host),
            52 => self.change_many(host),
            _ => return self.query(host),
        }
        Ok(())
    }

    fn spike(&mut self, host: &mut Host) -> Step {
        for id in Vec::from_iter(self.model.observers.keys().copied().skip(2)) {
            self.remove_observer(host, id)?;
        }
        for id in Vec::from_iter(self.model.entities.keys().copied().skip(6)) {
            self.remove(host, id)?;
        }
        // Those who come in the middle of the spike are stored after it, and must be moved.
        let strangers = self.add_strangers(host, 3 * SPIKE);
        self.tick(host)?;
        self.add_crowd(host, 8);
        let _ = self.add_observer(host);
        self.tick(host)?;
        for id in strangers {
            call!(host, Refusal::NONE, nearcast_world_remove_entity(self.world, id))?;
            self.model.entities.remove(&id);
        }
        host.repeat(LULL, |host| {
            let _ = match host.below(16) {
                0 if self.model.entities.len() < 20 => self.edit(host),
                0 => self.remove_entity(host),
                1 => self.query(host),
                2..6 => self.move_few(host),
                _ => Ok(()),
            };
            let _ = self.tick(host);
        });
        Ok(())
    }

    fn audit(&mut self, host: &mut Host) -> Step {
        // A tick that is still open is abandoned.
        self.tick(host)?;
        self.due_all(host)?;
        for &observer in self.model.observers.keys() {
            let _ = self.held(host, observer);
            let _ = self.get_link_stats(host, observer);
        }
        self.model.entities.keys().try_for_each(|&entity| self.get_entity(host, entity))
    }

    fn destroy(self, host: &mut Host) {
        destroy!(host, nearcast_world_destroy(self.world));
    }
}
