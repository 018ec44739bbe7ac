//! Each driver turns bytes into C calls on one kind of object, and compares every answer with a
//! naive model. libFuzzer runs them through `fuzz/targets`, and `cargo test` through
//! `replay.rs`.

#![allow(unsafe_code)]

#[macro_use]
mod host;

mod handover;
mod index;
mod owners;
mod picture;
mod publisher;
mod queue;
mod receiver;
mod regions;
#[cfg(test)]
mod replay;
mod scheduler;
mod sender;
mod transition;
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

targets!(handover, index, owners, publisher, queue, receiver, scheduler, sender, transition, world);
