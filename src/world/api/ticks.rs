//! Ticks, whole and split.

use super::{Scratch, World};
use crate::world::changes::Changes;
use crate::world::options::MAX_PARTS;
use crate::world::stats::Stats;
use crate::{Error, Result};

impl World {
    /// Decides every pair from the state at this moment, and returns what changed.
    ///
    /// # Errors
    ///
    /// Only if the system runs out of memory. The world then refuses all further calls.
    pub fn tick(&mut self) -> Result<&Changes> {
        self.begin(None)?;
        self.end()
    }

    /// Begins a tick whose `parts` the caller runs on threads of its own. The result is the same
    /// as that of [`Self::tick`].
    pub fn begin_tick(&mut self, parts: usize) -> Result<SplitTick<'_>> {
        self.begin(Some(parts))?;
        Ok(SplitTick { world: Some(self) })
    }

    /// What the last tick returned.
    pub fn changes(&self) -> &Changes {
        &self.ticker.changes
    }

    /// The world's size, and what its last tick cost.
    pub fn stats(&self) -> Stats {
        let scene = &self.ticker.state().scene;
        Stats {
            ticks: scene.ticks,
            entities: scene.store.entities.len(),
            observers: scene.store.observers.len(),
            cells: scene.spatial.cell_count(),
            threads: self.ticker.pool.threads(),
            instruction_set: scene.store.settings.kernel.instruction_set(),
            rows_skipped: self.rows_skipped,
            ..self.ticker.stats
        }
    }

    /// Has every tick end by checking all of the world's invariants by brute force, with a panic if
    /// one is broken. It is for Nearcast's own tests, and no part of the API. A debug build starts
    /// with it on if `NEARCAST_VALIDATE` is set.
    #[doc(hidden)]
    #[cfg(debug_assertions)]
    pub fn validate_each_tick(&mut self, validates: bool) {
        self.validates = validates;
    }

    /// Whether the last tick gave memory back, which is the time for the caller's buffers too.
    pub(crate) fn has_shrunk(&self) -> bool {
        self.ticker.has_shrunk()
    }

    /// With no count of parts, chooses one for the world's own threads.
    pub(crate) fn begin(&mut self, parts: Option<usize>) -> Result<()> {
        self.edit()?;
        if parts.is_some_and(|parts| !(1..=MAX_PARTS).contains(&parts)) {
            return Err(Error::invalid("parts", "must be from 1 to 1,024"));
        }
        self.is_mid_tick = true;
        self.ticker.begin(parts)
    }

    pub(crate) fn run_part(&self, part: usize) -> Result<()> {
        self.ticker.run_part(part)
    }

    pub(crate) fn end(&mut self) -> Result<&Changes> {
        self.ticker.end()?;
        if self.has_shrunk() {
            (*self.queries_mut(), self.scratch) = (Default::default(), Scratch::default());
        }
        self.queries_mut().forget_holders();
        self.scratch.position_rows.rewind();
        self.scratch.touch_rows.rewind();
        if cfg!(debug_assertions) && self.validates {
            self.ticker.state().validate();
        }
        self.is_mid_tick = false;
        Ok(self.changes())
    }
}

/// A tick that has begun. Share it between threads to run its parts. Dropping it ends the tick.
#[derive(Debug)]
#[must_use = "run its parts, then call `end`"]
pub struct SplitTick<'a> {
    world: Option<&'a mut World>,
}

impl<'a> SplitTick<'a> {
    /// Runs one part, unless it has run. Parts may run at once, and in any order.
    pub fn run_part(&self, part: usize) -> Result<()> {
        self.world.as_ref().expect("taken only when the tick ends").run_part(part)
    }

    /// Runs any parts that have not run, and returns what changed.
    pub fn end(mut self) -> Result<&'a Changes> {
        self.world.take().expect("taken only when the tick ends").end()
    }
}

impl Drop for SplitTick<'_> {
    fn drop(&mut self) {
        if let Some(world) = self.world.take().filter(|_| !std::thread::panicking()) {
            // The world remembers a failure, and reports it at the next call.
            let _ = world.end();
        }
    }
}
