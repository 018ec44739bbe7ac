//! Nearcast tells a multiplayer game server who sees what.

mod error;
mod id;
mod memory;
mod mix;
mod pool;

pub use error::{BatchReport, Error, ErrorKind, Result};
pub use id::EntityId;
pub use memory::MAX_BATCH_ROWS;
pub use pool::MAX_THREADS;
