//! Positions in; every observer's enter and leave lists out.
//!
//! A [`World`] holds entities and observers. Change them with any number of calls, then call
//! [`World::tick`], which tells each observer what to forget and what to spawn. An observer
//! *holds* an entity from its enter to its leave.
//!
//! ```
//! use nearcast::EntityId;
//! use nearcast::world::{Focus, ObserverId, World};
//!
//! let (player, hero, wolf) = (ObserverId(1), EntityId(10), EntityId(11));
//! let mut world = World::new(&Default::default())?;
//! world.add_entity(hero, [0.0, 0.0, 0.0], &Default::default())?;
//! world.add_entity(wolf, [500.0, 0.0, 0.0], &Default::default())?;
//! world.add_observer(player, &Default::default())?;
//! world.set_foci(player, &[Focus::following(hero)])?;
//! assert_eq!(world.tick()?.of(player).enters, [hero]);
//!
//! let report = world.set_positions([(wolf, [90.0, 0.0, 0.0])])?;
//! assert_eq!(report.first_error(), None);
//! assert_eq!(world.tick()?.of(player).enters, [wolf]);
//! # Ok::<(), nearcast::Error>(())
//! ```

mod batches;
mod changes;
mod compact;
mod due;
mod entities;
mod explain;
mod foci;
mod grid;
mod holdings;
mod observers;
mod options;
mod positions;
mod rows;
mod rules;
mod scene;
mod stats;
mod steps;
mod survey;
mod tick;
mod ties;

pub use crate::simd::proximity::InstructionSet;
pub use changes::{Change, Changes};
pub use entities::EntityInfo;
pub use explain::Explanation;
pub use observers::ObserverId;
pub use options::{
    Axes, EntityOptions, Focus, MAX_FOCI, MAX_PARTS, MAX_TIERS, ObserverOptions, Override, Reach,
    Tier, WorldOptions,
};
pub use rules::Reason;
pub use stats::Stats;
pub use steps::Coordinate;
pub use tick::SplitTick;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::pool::{self, Pool};
use crate::storage::Slot;
use crate::{Error, ErrorKind, Result};
use scene::Scene;
use tick::{Round, Tides};

/// Entities, observers, and who holds what. A call that is refused changes nothing.
pub struct World {
    /// Shared with the workers during a tick, and at no other time.
    round: Arc<Round>,
    pool: Pool,
    changes: Changes,
    stats: Stats,
    /// Set while a tick is under way, and for good if it fails.
    is_mid_tick: bool,
    query_scratch: Mutex<QueryScratch>,
    tides: Tides,
    batch_ids: batches::BatchIds,
}

/// Lets queries take `&self` and still allocate nothing.
#[derive(Debug, Default)]
struct QueryScratch {
    unit: rules::Unit,
    held: Vec<Slot>,
    /// Held members of units, each after its root.
    aboard: Vec<(Slot, Slot)>,
    lingerers: holdings::LingererIndex,
}

impl World {
    /// An empty world. It owns `options.threads - 1` worker threads, which sleep between ticks.
    pub fn new(options: &WorldOptions) -> Result<Self> {
        Ok(Self {
            round: Arc::new(Round::new(Scene::new(options)?)),
            pool: Pool::new(options.threads)?,
            changes: Changes::default(),
            stats: Stats::default(),
            is_mid_tick: false,
            query_scratch: Mutex::default(),
            tides: Tides::default(),
            batch_ids: Default::default(),
        })
    }

    fn scene(&self) -> Result<&Scene> {
        if self.is_mid_tick {
            let cause = "ran out of memory in a tick, or never ended one, and must be replaced";
            return Err(Error::new(ErrorKind::OutOfMemory, "world", cause));
        }
        Ok(&self.round.scene)
    }

    fn scene_mut(&mut self) -> Result<&mut Scene> {
        self.scene()?;
        let scene = &mut pool::exclusive(&mut self.round).scene;
        scene.is_edited = true;
        Ok(scene)
    }

    fn query_scratch(&self) -> MutexGuard<'_, QueryScratch> {
        self.query_scratch.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for World {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("World").field("stats", &self.stats()).finish_non_exhaustive()
    }
}
