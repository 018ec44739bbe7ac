//! Which spawners are due.
//!
//! A [`RespawnQueue`] keeps the timers, and a tick costs only what is due. A [`Scheduler`] leaves
//! the timers with the host and visits a slice of the waiting spawners each frame, in the order of
//! FishMMO's `ObjectSpawnerScheduler`. New code wants the queue.

mod dead_objects;
mod members;
mod min_max_heap;
mod min_tree;
mod queue;
mod scheduler;
mod spawner;
mod state;
mod table;
mod time;
mod timers;
mod wake_queue;

use crate::{Error, ErrorKind, Result};

pub use queue::{Death, Due, MAX_NEW_TIMERS, Respawn, RespawnQueue};
pub use scheduler::{FRAMES_PER_SWEEP, Scheduler};
pub use spawner::{MAX_CAP, Spawner};
pub use state::{SpawnerState, TimerState};
pub use time::{Interval, TIME_LIMIT};

/// The most spawners that one queue or one scheduler holds: 2^26, about 67 million.
pub const MAX_SPAWNERS: usize = 1 << 26;

/// The host's name for a spawner. Every value is legal, 0 included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct SpawnerId(pub u64);

impl From<SpawnerId> for u64 {
    fn from(id: SpawnerId) -> Self {
        id.0
    }
}

impl std::fmt::Display for SpawnerId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

/// The host's name for one spawned object, from its spawn to its death. Every value is legal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct ObjectId(pub u64);

/// Refuses a batch that could take the number of spawners past [`MAX_SPAWNERS`].
fn check_spawner_limit(argument: &'static str, present: usize, joining: usize) -> Result<()> {
    if joining > MAX_SPAWNERS - present {
        return Err(Error::new(ErrorKind::Limit, argument, "would make more than 2^26 spawners"));
    }
    Ok(())
}

/// Whether a table has shrunk so far from its peak that its memory is worth giving back.
fn is_mostly_empty(length: usize, capacity: usize) -> bool {
    capacity > 4096 && length < capacity / 8
}
