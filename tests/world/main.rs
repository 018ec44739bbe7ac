//! The world, through its Rust API.

#[path = "../support/allocations.rs"]
mod allocations;
mod batches;
mod behaviour;
mod layers;
mod memory;
mod model;
mod play;
mod properties;
mod refusals;
mod safe_defaults;
mod searches;
mod sharing;
mod town;
mod updates;
