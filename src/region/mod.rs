//! Cuts space into boxes, called regions, and gives each a 64-bit key.
//!
//! Keys are stored and sent between machines, so all arithmetic here is fixed to the bit: IEEE
//! doubles, a true division, and no fused multiply-add.

mod cover;
mod grid;
mod key;
mod morton;
mod salt;

pub(crate) use cover::Cover;
pub use cover::MAX_COLLECTED_REGIONS;
pub use grid::{Bounds, InterestGrid, InterestSettings};
pub use key::RegionKey;
pub(crate) use morton::MortonSet;
pub use salt::{ContainerRef, Salt};
