//! The mesh's C library. `include/nearcast_mesh.h` and the raw C# imports are generated from `ffi`.
//!
//! Handles, pointers, messages and panics are the job of the core's `ffi/boundary`. It is private
//! there, so this crate compiles the same files, with those that they import.

#![allow(unsafe_code)]

#[allow(dead_code, unreachable_pub)]
#[path = "../../../src/error.rs"]
mod error;
mod ffi;
#[allow(dead_code, unreachable_pub)]
#[path = "../../../src/memory.rs"]
mod memory;
#[allow(dead_code)]
#[path = "../../../src/mix.rs"]
mod mix;
#[allow(dead_code)]
#[path = "../../../src/simd/prefetch.rs"]
mod simd;

use error::{BatchReport, Error, ErrorKind, Result};
use nearcast::world;
