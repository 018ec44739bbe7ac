//! Processor-specific kernels behind safe functions. Each has a portable twin.

#![allow(unsafe_code)]

mod prefetch;
pub(crate) mod proximity;
mod truncate;

pub(crate) use prefetch::{prefetch, prefetch_address, prefetch_item, prefetch_lines};
pub(crate) use truncate::Truncate;
