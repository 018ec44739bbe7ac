//! The respawn queue, with times in seconds.

use std::iter;

use godot::global::Error as Code;
use godot::prelude::*;
use nearcast::spawn::{
    Death, Interval, ObjectId, Respawn, RespawnQueue, Spawner, SpawnerId, TIME_LIMIT,
};

use crate::arguments::{Options, limit, packed, same_length, unsigned};
use crate::errors::{Log, Refusal, Result};

const STEPS_PER_SECOND: f64 = 1e6;
const SETTINGS: [&str; 6] = ["cap", "live", "delay_min", "delay_max", "check_min", "check_max"];

/// Says which spawners are due to replace what has died.
///
/// A spawner is any number that you choose, such as a camp's instance id. Report its deaths, call
/// [method advance] on every frame, and spawn what is due. A frame costs only what is due, however
/// many spawners wait. Times are in seconds.
///
/// A refused call changes nothing, and logs its cause once. Use a queue from one thread at a time.
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
pub struct NearcastRespawnQueue {
    base: Base<RefCounted>,
    #[init(val = empty_queue(godot::global::randi()))]
    queue: RespawnQueue,
    now: i64,
    log: Log,
}

#[godot_api]
impl NearcastRespawnQueue {
    /// Emitted by [method advance] for each spawner that is due, with how many objects to spawn.
    #[signal]
    fn respawn_due(spawner: i64, count: i64);

    /// A queue that draws the same delays on every run and machine. `new()` takes its seed from
    /// `randi()`.
    #[func]
    fn with_seed(seed: i64) -> Gd<Self> {
        let mut queue = Self::new_gd();
        queue.bind_mut().queue = empty_queue(seed);
        queue
    }

    /// Adds spawners that share their settings, and starts a timer for each empty place.
    ///
    /// - `cap`: how many objects each keeps alive. The default is 1.
    /// - `live`: how many are alive now. The default is `cap`.
    /// - `delay_min`, `delay_max`: from a death to its respawn. The defaults are 0 and `delay_min`.
    /// - `check_min`, `check_max`: from a [method refuse] to the next offer, with like defaults.
    #[func]
    fn add_spawners(&mut self, spawners: PackedInt64Array, settings: VarDictionary) -> Code {
        self.call("add_spawners", |queue| Ok(queue.add(with_settings(&spawners, &settings)?)?))
    }

    /// Replaces the settings of spawners, as [method add_spawners] takes them, but for `live`.
    /// Running timers stay. A lower cap drops the latest of them, and kills nothing.
    #[func]
    fn configure_spawners(&mut self, spawners: PackedInt64Array, settings: VarDictionary) -> Code {
        self.call("configure_spawners", |queue| {
            Ok(queue.configure(with_settings(&spawners, &settings)?)?)
        })
    }

    /// Forgets spawners and their timers.
    #[func]
    fn remove_spawners(&mut self, spawners: PackedInt64Array) -> Code {
        self.call("remove_spawners", |queue| Ok(queue.remove(ids(&spawners))?))
    }

    /// Multiplies the time left on these spawners' timers by `numerator / denominator`.
    #[func]
    fn rescale(&mut self, spawners: PackedInt64Array, numerator: i64, denominator: i64) -> Code {
        self.call("rescale", |queue| {
            let (above, below) =
                (unsigned("numerator", numerator)?, unsigned("denominator", denominator)?);
            Ok(queue.rescale(ids(&spawners), above, below)?)
        })
    }

    /// Starts the timer for one dead object, which its instance id can name.
    ///
    /// Two hits can kill one object in the same frame. So while its timer runs, a second report
    /// returns `ERR_ALREADY_EXISTS`, and is neither counted nor logged.
    #[func]
    fn report_death(&mut self, spawner: i64, object: i64) -> Code {
        let death = (SpawnerId(spawner as u64), ObjectId(object as u64));
        match self.queue.despawned_objects([death]).first_error() {
            None => Code::OK,
            Some(error) if error.kind() == nearcast::ErrorKind::Exists => Code::ERR_ALREADY_EXISTS,
            Some(error) => self.log.report("report_death", error.into()),
        }
    }

    /// Reports a death in each row, and returns how many rows were skipped as bad or repeated.
    /// With `delays`, each timer runs for its row's time, which restores a saved spawner.
    #[func]
    fn report_deaths(
        &mut self,
        spawners: PackedInt64Array,
        objects: PackedInt64Array,
        #[opt(default = &PackedFloat64Array::new())] delays: PackedFloat64Array,
    ) -> i64 {
        let (rows, delays) = (spawners.len(), delays.as_slice());
        let mut report = || {
            same_length("objects", objects.len(), rows)?;
            if !delays.is_empty() {
                same_length("delays", delays.len(), rows)?;
            }
            // The queue skips a row whose delay is negative, so it can name a bad one's row too.
            let delay = |row| delays.get(row).map(|&delay| steps("delays", delay).unwrap_or(-1));
            let deaths =
                ids(&spawners).enumerate().map(|(row, id)| Death { id, delay: delay(row) });
            let objects = objects.as_slice().iter().map(|&object| ObjectId(object as u64));
            Ok(self.queue.despawned_objects(deaths.zip(objects)))
        };
        let outcome = report();
        self.log.skipped("report_deaths", rows, outcome)
    }

    /// Lets `delta` seconds pass, and returns a spawner's id for each object that is due, longest
    /// overdue first. Those objects now count as alive, unless you [method refuse] them.
    ///
    /// What is due beyond `budget` objects waits for the next call. -1 sets no limit.
    #[func(gd_self)]
    fn advance(
        mut this: Gd<Self>,
        delta: f64,
        #[opt(default = -1)] budget: i64,
    ) -> PackedInt64Array {
        let due = {
            let this = &mut *this.bind_mut();
            let outcome = this.tick(delta, budget);
            this.log.answer("advance", outcome)
        };
        // The queue is not borrowed here, so a handler may call it.
        for respawn in &due {
            this.emit_signal("respawn_due", vslice![respawn.id.0 as i64, respawn.count]);
        }
        packed(due.iter().flat_map(|respawn| iter::repeat_n(respawn.id, respawn.count as usize)))
    }

    /// Gives back objects that you did not spawn. They are offered again after the spawner's check
    /// time.
    #[func]
    fn refuse(&mut self, spawner: i64, #[opt(default = 1)] count: i64) -> Code {
        self.call("refuse", |queue| {
            let count = unsigned("count", count)?;
            Ok(queue.refuse([Respawn { id: SpawnerId(spawner as u64), count }])?)
        })
    }

    /// Whether the spawner is in the queue.
    #[func]
    fn has_spawner(&self, spawner: i64) -> bool {
        self.queue.contains(SpawnerId(spawner as u64))
    }

    /// The ids of all spawners.
    #[func]
    fn get_spawners(&self) -> PackedInt64Array {
        packed(self.queue.ids())
    }

    /// A spawner's settings as [method add_spawners] takes them, with how many are alive now.
    #[func]
    fn get_settings(&mut self, spawner: i64) -> VarDictionary {
        let settings = self.queue.spawner(SpawnerId(spawner as u64)).map(|state| {
            let Spawner { cap, live, delay, check, .. } = state.settings();
            vdict! {
                "cap": cap,
                "live": live,
                "delay_min": seconds(delay.min),
                "delay_max": seconds(delay.max),
                "check_min": seconds(check.min),
                "check_max": seconds(check.max),
            }
        });
        self.log.answer("get_settings", settings.map_err(Refusal::from))
    }

    /// The time left on each of a spawner's timers, shortest first.
    #[func]
    fn get_times_left(&mut self, spawner: i64) -> PackedFloat64Array {
        let state = self.queue.spawner(SpawnerId(spawner as u64)).map_err(Refusal::from);
        let times = state.map(|state| state.times_left().into_iter().map(seconds).collect());
        self.log.answer("get_times_left", times)
    }

    /// Why the last refused call was refused. The log shows each kind of mistake only once.
    #[func]
    fn get_last_error(&self) -> GString {
        self.log.last().into()
    }
}

impl NearcastRespawnQueue {
    fn call(&mut self, name: &str, call: impl FnOnce(&mut RespawnQueue) -> Result<()>) -> Code {
        self.log.code(name, call(&mut self.queue))
    }

    fn tick(&mut self, delta: f64, budget: i64) -> Result<Vec<Respawn>> {
        let now = self.now + steps("delta", delta)?;
        let due = self.queue.tick(now, limit("budget", budget)?)?.collect();
        self.now = now;
        Ok(due)
    }
}

fn empty_queue(seed: i64) -> RespawnQueue {
    RespawnQueue::new(seed as u64, 0).expect("0 is a valid time")
}

fn ids(spawners: &PackedInt64Array) -> impl Iterator<Item = SpawnerId> + Clone {
    spawners.as_slice().iter().map(|&id| SpawnerId(id as u64))
}

fn with_settings(
    spawners: &PackedInt64Array,
    settings: &VarDictionary,
) -> Result<impl Iterator<Item = Spawner> + Clone> {
    let settings = Options::new(settings, &SETTINGS)?;
    let interval = |min: &str, max: &str| -> Result<Interval> {
        let shortest = settings.get(min, 0.0)?;
        Ok(Interval::new(steps(min, shortest)?, steps(max, settings.get(max, shortest)?)?))
    };
    let cap = settings.unsigned("cap", 1)?;
    let live = settings.unsigned("live", cap)?;
    let (delay, check) = (interval("delay_min", "delay_max")?, interval("check_min", "check_max")?);
    Ok(ids(spawners).map(move |id| Spawner { id, cap, live, delay, check }))
}

fn steps(name: &str, seconds: f64) -> Result<i64> {
    let steps = (seconds * STEPS_PER_SECOND).round();
    if !(0.0..TIME_LIMIT as f64).contains(&steps) {
        return Err(Refusal::invalid(format!("`{name}` must be from 0 to 4.6e12 seconds")));
    }
    Ok(steps as i64)
}

fn seconds(steps: i64) -> f64 {
    steps as f64 / STEPS_PER_SECOND
}
