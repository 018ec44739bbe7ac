//! A server and its clients as real replicon apps. Every check is of what a client's world holds.

mod bad_input;
mod brute_force;
mod game;
mod log;
mod rules;
