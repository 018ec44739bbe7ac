//! Nearcast tells a multiplayer game server who sees what.

mod error;
#[doc(hidden)]
pub mod ffi;
mod forest;
mod id;
pub mod index;
mod memory;
mod mix;
pub mod owners;
mod pool;
pub mod publish;
pub mod region;
mod simd;
pub mod spawn;
mod storage;
pub mod world;

pub use error::{BatchReport, Error, ErrorKind, Result};
pub use id::EntityId;
pub use memory::MAX_BATCH_ROWS;
pub use pool::MAX_THREADS;
