//! The C ABI when memory is short, at its limits, and over a long life.

#![allow(unsafe_code, reason = "the exports take pointers")]

#[path = "../support/allocations.rs"]
mod allocations;
mod limits;
mod memory;
#[path = "../../src/ffi/boundary/tests/rig.rs"]
mod rig;
#[path = "../../src/ffi/boundary/tests/script.rs"]
mod script;
mod soak;

// The rig is shared with the unit tests. If those named `nearcast`, they would link each export twice.
use nearcast::ffi;
