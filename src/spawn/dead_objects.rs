//! The objects whose timers are running, so that a repeated death is found in constant time.

use super::timers::Timer;
use super::{ObjectId, SpawnerId, is_mostly_empty};
use crate::memory::HashMap;
use crate::storage::SpareCapacity;
use crate::{Error, ErrorKind, Result};

/// Has one entry for each timer that names an object. The spawner is part of the key, because a
/// pooled object may live and die elsewhere while its old timer runs.
#[derive(Debug, Default)]
pub(super) struct DeadObjects(SpareCapacity<HashMap<(SpawnerId, ObjectId), ()>>);

impl DeadObjects {
    pub(super) fn check_absent(&self, id: SpawnerId, object: ObjectId) -> Result<()> {
        if self.0.contains_key(&(id, object)) {
            let cause = "has died already, and its timer is running";
            return Err(Error::new(ErrorKind::Exists, "object", cause).with_id(object.0));
        }
        Ok(())
    }

    pub(super) fn insert(&mut self, id: SpawnerId, object: ObjectId) -> Result<()> {
        self.0.reserve(1)?;
        self.0.insert((id, object), ());
        Ok(())
    }

    /// Forgets the object of a timer that has ended, if it has one.
    #[inline]
    pub(super) fn remove(&mut self, id: SpawnerId, timer: Timer) {
        if let Some(object) = timer.object() {
            self.0.remove(&(id, object));
        }
    }

    /// Moves to a smaller table, if there is memory for it.
    pub(super) fn shrink_if_mostly_empty(&mut self) {
        if is_mostly_empty(self.0.len(), self.0.peak()) {
            let mut smaller = Self::default();
            if smaller.0.reserve(self.0.len()).is_ok() {
                smaller.0.extend(self.0.drain());
                *self = smaller;
            }
        }
    }
}
