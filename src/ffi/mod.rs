//! The C ABI. `include/nearcast.h` and the raw C# imports are generated from this folder.
//!
//! **This module is no part of the Rust API**, and its Rust paths and signatures may change in any
//! release. It is visible only so that the tests and fuzzers can call the exports.
//!
//! An export checks its pointers, locks its objects, calls the core and writes its outputs, in that
//! order. Exports are written out by hand and constants are literals, because the generators
//! silently skip what a macro or an expression makes.
//!
//! # Safety
//!
//! Every `unsafe` export has one contract, the **pointer rules** of `preamble.h`: a pointer is null,
//! or valid for the stated number of items until the call returns, and no output overlaps another
//! argument.

#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc, clippy::too_many_arguments)]

mod boundary;

// The header declares its functions in the order of these groups.
pub mod library;

pub mod grid;
pub mod keys;

pub mod index;
pub mod index_batch;
pub mod index_read;

pub mod publisher;
pub mod publisher_batch;
pub mod receiver;
pub mod sender;

pub mod handover;
pub mod transition;

pub mod scheduler;

pub mod queue;

pub mod resolver;

pub mod world;

pub mod picture;
