//! What every export shares: handles, pointers, failures and panics, each handled in one place.
//!
//! `mesh/ffi` compiles this folder too, so whatever it imports must exist in both crates.

mod access;
mod failure;
mod handles;
mod lock;
mod options;
mod pointers;
mod strided;
#[cfg(test)]
mod tests;

pub(super) use failure::{Failure, Outcome, call, set_message, with_message};
pub(super) use handles::{Kind, Table, live_handles};
pub(super) use options::{Options, init_options, options_or_defaults, read_options, write_sized};
pub(super) use pointers::{Buffer, Out, array, buffer, flag, optional_out, out, value};
pub(super) use pointers::{column, optional_column};
pub(super) use strided::strided;
