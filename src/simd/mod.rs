//! Processor-specific kernels behind safe functions. Each has a portable twin.

#![allow(unsafe_code)]

mod prefetch;

pub(crate) use prefetch::prefetch;
