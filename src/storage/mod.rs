//! Containers that recycle their own memory, so that a steady state allocates nothing.
//!
//! Each has a `reserve` that can fail and changes that cannot. A caller reserves first, and so
//! never leaves a change half made.

mod chunks;
#[expect(dead_code, reason = "only World uses it so far")]
mod ebb;
mod flat_map;
mod rosters;
mod runs;
mod slab;

pub(crate) use chunks::{Chunks, List, Member, Row};
pub(crate) use ebb::{Ebb, Pace, Shrink};
pub(crate) use flat_map::{FlatMap, Hashed, Spare};
pub(crate) use rosters::{Roster, Rosters};
pub(crate) use runs::{Run, Runs};
pub(crate) use slab::{Recyclable, Slab};

/// An item's dense number, by which its data is found without hashing.
pub(crate) type Slot = u32;

/// Stands for "none" wherever a `u32` refers to something.
pub(crate) const NONE: u32 = u32::MAX;

/// The most items that one container holds. It leaves a slot's top bits free for flags.
pub(crate) const MAX_SLOTS: usize = 1 << 28;
