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

// From the top down. Each layer imports only from those after it, which a test checks.
mod api;

mod tick;

mod query;

mod updates;

mod scene;

mod pairs;

mod spatial;

mod store;

mod changes;

mod stats;

mod rules;

mod units;

mod options;

pub use crate::simd::proximity::InstructionSet;
pub use api::{EntityInfo, ObserverInfo, SplitTick, World};
pub use changes::{Change, Changes, Update, UpdateList};
pub use options::{
    Ack, Axes, EntityOptions, Focus, MAX_ACK_TICKS, MAX_FOCI, MAX_GROUPS, MAX_PARTS, MAX_SOURCES,
    MAX_TIERS, MAX_VIEWS, ObserverId, ObserverOptions, Override, Reach, Search, Tier,
    UpdateOptions, View, WorldOptions,
};
pub use query::{Explanation, LinkStats, UpdateExplanation, Wait};
pub use rules::Reason;
pub use stats::Stats;
pub use units::Coordinate;
