//! What every export shares: handles, pointers, failures and panics, each handled in one place.

mod failure;
mod handles;
mod options;
mod pointers;

pub(super) use failure::{Failure, Outcome, call, with_message};
pub(super) use handles::{Kind, Table, live_handles};
pub(super) use options::{Options, init_options, read_options};
pub(super) use pointers::{Buffer, Out, array, buffer, flag, optional_out, out, value};
