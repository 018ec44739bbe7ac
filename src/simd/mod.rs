//! Processor-specific kernels behind safe functions. Each has a portable twin.

#![allow(unsafe_code)]

mod compare;
mod prefetch;
pub(crate) mod proximity;
pub(crate) mod scoring;
mod truncate;

pub(crate) use compare::equal_lanes;
pub(crate) use prefetch::{prefetch, prefetch_address, prefetch_item};
pub(crate) use truncate::Truncate;
