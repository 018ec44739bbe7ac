//! Plays the fuzzers' corpus, and some random inputs, through their drivers.
//!
//! `NEARCAST_SEEDS=100` plays that many times as many random ones. `NEARCAST_INPUT=7` plays only
//! the input that a failure names, and `NEARCAST_TRACE=1` prints its calls.

#[path = "../fuzz/corpus.rs"]
mod corpus;
#[path = "../fuzz/drivers/mod.rs"]
#[allow(unreachable_pub, reason = "the fuzz targets use the drivers as a library")]
mod drivers;

use std::panic::{catch_unwind, resume_unwind};
use std::{env, fs};

use drivers::Reached;
use fastrand::Rng;

fn setting(name: &str) -> Option<usize> {
    env::var(name).ok().map(|value| value.parse().expect(name))
}

fn random_input(seed: usize) -> Vec<u8> {
    let mut random = Rng::with_seed(seed as u64);
    (0..random.usize(..1000)).map(|_| random.u8(..)).collect()
}

fn play(target: &str, driver: fn(&[u8]) -> Reached) -> Reached {
    let corpus = fs::read_to_string(format!("fuzz/corpus/{target}.hex")).unwrap();
    let random = (0..20 * setting("NEARCAST_SEEDS").unwrap_or(1)).map(random_input);
    let inputs = corpus::decode(&corpus).unwrap().into_iter().chain(random).enumerate();
    let only = setting("NEARCAST_INPUT");
    let play_one = |(number, input): (usize, Vec<u8>)| {
        catch_unwind(|| driver(&input)).unwrap_or_else(|panic| {
            eprintln!("{target} failed on NEARCAST_INPUT={number}");
            resume_unwind(panic)
        })
    };
    inputs
        .filter(|&(number, _)| only.is_none_or(|only| only == number))
        .flat_map(play_one)
        .collect()
}

#[test]
fn world() {
    assert!(play("world", drivers::world).contains("a limited tick"));
}
