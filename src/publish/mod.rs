//! Works out which gateways gain and lose each entity. It sends nothing.
//!
//! A **worker** simulates entities, and a **gateway** serves players and subscribes to the regions
//! near them. When an entity's [`GatewayMask`] gains a bit, that gateway needs a *spawn*; when it
//! loses one, a *forget*.
//!
//! [`RegionPublisher::move_and_publish`] and [`RegionPublisher::publish`] do a tick's work in one
//! call. [`CarriedTransition`] does it for one change at a time.

mod audience;
mod changes;
mod diff;
mod groups;
mod handover;
mod links;
mod mask;
mod moves;
mod publication;
mod publisher;
mod receiver;
mod scratch;
mod sender;
mod transition;
mod tree_masks;

pub use changes::Change;
pub use groups::{Group, Groups};
pub use handover::HandoverScope;
pub use mask::{EntityMask, GatewayMask, MAX_GATEWAYS, Rebucket};
pub use publication::{Notice, Publication};
pub use publisher::RegionPublisher;
pub use receiver::{
    Applied, RegionSubscriptionReceiver, Rejection, SubscribeMessage, subscription_hash,
};
pub use sender::RegionSubscriptionSender;
pub use transition::{CarriedTransition, MaskNeed, TransitionSlot};
