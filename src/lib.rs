//! Nearcast tells a multiplayer game server who sees what, what respawns when, and which part
//! belongs to which owner. It does no networking and owns no game objects: ids go in, and ids, masks
//! and ordered lists come out.
//!
//! | to learn | use |
//! |---|---|
//! | what each player must spawn and despawn | [`world`] |
//! | which gateways gain and lose each entity | [`region`], [`index`] and [`publish`] |
//! | which spawners are due | [`spawn`] |
//! | which owner a part belongs to | [`owners`] |
//! | what it all looks like from above | [`picture`] |
//!
//! A refused call returns an [`Error`] and changes nothing. Per-tick batches are the exception: they
//! skip bad rows, and say so in a [`BatchReport`]. The same calls give the same results, in the same
//! order, on every machine.
//!
//! What these docs show keeps working in every later release. The feature `ffi` adds the C ABI, in a
//! hidden module. That is promised to C through `nearcast.h`, and not to Rust: its paths and Rust
//! signatures may change in any release.

// Some private items serve only the C ABI.
#![cfg_attr(not(feature = "ffi"), allow(dead_code, unused_imports))]

mod bits;
mod error;
#[cfg(test)]
mod fault;
#[cfg(feature = "ffi")]
#[doc(hidden)]
pub mod ffi;
mod forest;
mod id;
pub mod index;
mod memory;
mod mix;
pub mod owners;
pub mod picture;
mod pool;
pub mod publish;
pub mod region;
mod simd;
mod sort;
pub mod spawn;
mod storage;
mod system;
mod up_axis;
pub mod world;

pub use error::{BatchReport, Error, ErrorKind, Result};
pub use id::EntityId;
pub use memory::MAX_BATCH_ROWS;
pub use pool::MAX_THREADS;
pub use up_axis::UpAxis;
