//! Each driver turns bytes into C calls on one kind of object, and compares every answer with a
//! naive model. libFuzzer runs them through `fuzz/targets`, and `cargo test` through
//! `tests/calls.rs`.

#![allow(unsafe_code)]

#[macro_use]
mod host;

mod picture;
mod world;

pub use host::Reached;

macro_rules! targets {
    ($($name:ident),*) => {$(
        /// Plays one input, and panics if the library and the model disagree.
        pub fn $name(input: &[u8]) -> Reached {
            host::run::<$name::Trial>(input)
        }
    )*};
}

targets!(world);
