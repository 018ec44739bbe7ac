//! The exports, written as the core's are: each checks its pointers, locks its object, calls the
//! mesh and writes its outputs.
//!
//! # Safety
//!
//! Every `unsafe` export has one contract, the **pointer rules** of `nearcast.h`.

#![allow(non_camel_case_types, unreachable_pub, clippy::too_many_arguments)]

#[allow(dead_code, unused_imports)]
#[path = "../../../../src/ffi/boundary/mod.rs"]
mod boundary;

#[path = "../../../../src/ffi/world/entity_options.rs"]
mod entity_options;

mod library;

// The header declares its functions in the order of these groups.
mod status;

mod log;

mod options;

mod entity;
mod stats;

mod worker;
mod worker_entities;
mod worker_tick;

mod gateway;
mod gateway_players;
mod gateway_tick;
mod listing;

use library::{choose, constant_of};
