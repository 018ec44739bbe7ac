//! What differs with the process that we live in, behind safe functions.

#![allow(unsafe_code)]

mod clock;
mod floats;
mod fork;
mod pages;

pub(crate) use clock::Instant;
pub(crate) use floats::with_default_floats;
pub(crate) use fork::Process;
pub(crate) use pages::{release_free_pages, release_pages_of};
