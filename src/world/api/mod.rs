//! [`World`]'s public methods, a file for each topic. They check their arguments, reserve, and then
//! call down.

mod entities;
mod observers;
mod positions;
mod queries;
mod ticks;
mod updates;

pub use entities::EntityInfo;
pub use observers::ObserverInfo;
pub use ticks::SplitTick;

use std::fmt;
use std::panic::AssertUnwindSafe;

use parking_lot::{Mutex, MutexGuard};

use crate::storage::Slot;
use crate::world::options::WorldOptions;
use crate::world::query::Queries;
use crate::world::scene::Scene;
use crate::world::store::{Store, StoredView};
use crate::world::tick::{Tick, Ticker};
use crate::{Error, ErrorKind, Result};

/// Entities, observers, and who holds what. A call that is refused changes nothing.
pub struct World {
    ticker: Ticker,
    /// Set while a tick is under way, and for good if it fails.
    is_mid_tick: bool,
    validates: bool,
    rows_skipped: u64,
    /// Lets queries take `&self` and still allocate nothing.
    queries: AssertUnwindSafe<Mutex<Queries>>,
    scratch: Scratch,
}

/// Where calls put their checked arguments.
#[derive(Debug, Default)]
struct Scratch {
    position_rows: positions::Rows,
    touch_rows: positions::Rows,
    /// An id with its row.
    ids: Vec<(u64, u32)>,
    slots: Vec<Slot>,
    links: Vec<(Slot, Option<Slot>)>,
    views: Vec<StoredView>,
    groups: Vec<u64>,
}

impl World {
    /// An empty world. It owns `options.threads - 1` worker threads, which sleep between ticks.
    pub fn new(options: &WorldOptions) -> Result<Self> {
        Ok(Self {
            ticker: Ticker::new(options)?,
            is_mid_tick: false,
            validates: cfg!(debug_assertions) && std::env::var_os("NEARCAST_VALIDATE").is_some(),
            rows_skipped: 0,
            queries: AssertUnwindSafe::default(),
            scratch: Scratch::default(),
        })
    }

    fn state(&self) -> Result<&Tick> {
        if self.is_mid_tick {
            let cause = "ran out of memory in a tick, or never ended one, and must be replaced";
            return Err(Error::new(ErrorKind::OutOfMemory, "world", cause));
        }
        Ok(self.ticker.state())
    }

    fn scene(&self) -> Result<&Scene> {
        Ok(&self.state()?.scene)
    }

    #[inline]
    fn edit(&mut self) -> Result<(&mut Tick, &mut Scratch)> {
        self.state()?;
        self.queries_mut().forget_places();
        Ok((self.ticker.state_mut(), &mut self.scratch))
    }

    #[inline]
    fn store_mut(&mut self) -> Result<&mut Store> {
        Ok(&mut self.edit()?.0.scene.store)
    }

    fn queries(&self) -> MutexGuard<'_, Queries> {
        self.queries.lock()
    }

    fn queries_mut(&mut self) -> &mut Queries {
        self.queries.get_mut()
    }

    /// Runs a batch that takes effect whole or not at all. No tick learns of one that is refused,
    /// so none would give its memory back.
    fn batch(&mut self, call: impl FnOnce(&mut Tick, &mut Scratch) -> Result<()>) -> Result<()> {
        let (state, scratch) = self.edit()?;
        call(state, scratch)
            .inspect_err(|_| (scratch.ids, scratch.slots, scratch.links) = Default::default())
    }
}

impl fmt::Debug for World {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("World").field("stats", &self.stats()).finish_non_exhaustive()
    }
}
