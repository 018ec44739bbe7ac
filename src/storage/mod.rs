//! Containers that recycle their own memory, so that a steady state allocates nothing.
//!
//! Each has a `reserve` that can fail and changes that cannot. A caller reserves first, and so
//! never leaves a change half made.

mod capacity;
mod flat_map;
mod linked;
mod lists;
mod runs;
mod shrink;
mod slab;
mod slot_table;

use crate::{Error, ErrorKind};
pub(crate) use capacity::SpareCapacity;
pub(crate) use flat_map::{Cell, FlatMap, Hashed, Sentinel};
pub(crate) use linked::{LinkedLists, Multimap};
pub(crate) use lists::{Chunk, List, Lists, Row};
pub(crate) use runs::{Run, Runs};
pub(crate) use shrink::{Pace, Shrink, ShrinkPolicy};
pub(crate) use slab::{Recyclable, Slab};
#[cfg(target_arch = "x86_64")]
pub(crate) use slot_table::BUCKET;
pub(crate) use slot_table::{Bucket, Rehash, SLOT_BITS, SlotTable, Values};

/// An item's dense number, by which its data is found without hashing.
pub(crate) type Slot = u32;

/// Stands for "none" wherever a `u32` refers to something.
pub(crate) const NONE: u32 = u32::MAX;

/// The most items that one container holds. It leaves a slot's top bits free for flags.
pub(crate) const MAX_SLOTS: usize = 1 << 28;

pub(crate) const TOO_MANY_SLOTS: Error =
    Error::new(ErrorKind::Limit, "", "one object holds at most 2^28 items");
