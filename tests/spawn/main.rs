//! The scheduler and the respawn queue, through the public Rust API.

#[path = "../support/allocations.rs"]
mod allocations;
mod memory;
mod queue_model;
mod queue_properties;
mod queue_rules;
mod scheduler_model;
mod scheduler_properties;
mod scheduler_rules;
mod scheduler_starvation;
