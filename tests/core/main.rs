//! Regions, the index and publishing, through their public API.

#[path = "../support/allocations.rs"]
mod allocations;
mod churn;
mod index;
mod memory;
mod model;
mod publishing;
mod random;
mod regions;
mod shapes;
mod spikes;
mod subscriptions;
mod threads;
mod transition;
