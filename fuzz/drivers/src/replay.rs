//! Plays the corpus through the drivers, and checks how far it gets.
//!
//! `NEARCAST_SEEDS=100` adds that many random inputs. `NEARCAST_INPUT=7` plays only the input that a
//! failure names, and `NEARCAST_TRACE=1` prints its calls.

#[path = "../../corpus.rs"]
mod corpus;

use std::panic::{catch_unwind, resume_unwind};
use std::{env, fs};

use fastrand::Rng;

use crate::Reached;

fn setting(name: &str) -> Option<usize> {
    env::var(name).ok().map(|value| value.parse().expect(name))
}

fn random_input(seed: usize) -> Vec<u8> {
    let mut random = Rng::with_seed(seed as u64);
    (0..random.usize(..1000)).map(|_| random.u8(..)).collect()
}

fn play(target: &str, driver: fn(&[u8]) -> Reached) -> Reached {
    let corpus = fs::read_to_string(format!("../corpus/{target}.hex")).unwrap();
    let random = (0..setting("NEARCAST_SEEDS").unwrap_or(0)).map(random_input);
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

/// The target that must get a function of the header to succeed.
fn target_of(function: &str) -> &str {
    match function.split('_').nth(1).unwrap() {
        "grid" | "keys" => "index",
        "resolver" => "owners",
        "subscription" => "receiver",
        object @ ("handover" | "index" | "publisher" | "queue" | "receiver" | "scheduler"
        | "sender" | "transition") => object,
        _ => "world",
    }
}

fn check(target: &str, driver: fn(&[u8]) -> Reached, states: &[&str]) {
    let reached = play(target, driver);
    let header = include_str!("../../../include/nearcast.h");
    let functions: Vec<&str> = (header.split_inclusive('('))
        .filter_map(|code| code.strip_suffix('(')?.rsplit(' ').next())
        .filter(|name| name.starts_with("nearcast_") && target_of(name) == target)
        .collect();
    assert!(!functions.is_empty());
    let missed: Vec<_> =
        functions.iter().chain(states).filter(|&it| !reached.contains(it)).collect();
    assert!(
        missed.is_empty() || setting("NEARCAST_INPUT").is_some(),
        "no input gets to {missed:?}: extend the driver, and run `cargo xtask fuzz {target} --save`"
    );
}

macro_rules! agree_with_their_models {
    ($($target:ident reaching $states:expr;)*) => {$(
        #[test]
        fn $target() {
            check(stringify!($target), crate::$target, &$states);
        }
    )*};
}

agree_with_their_models! {
    handover reaching ["a spike"];
    index reaching ["a spike", "a long chain", "a crowd that waits for its carrier", "near and far"];
    owners reaching ["a spike", "an equal transform", "an equal curve", "a nearest curve", "no owner"];
    publisher reaching ["a spike", "a deep rider forgotten", "a link that outlives its receiver"];
    queue reaching ["a spike", "a long backlog"];
    receiver reaching ["a spike", "a delta with the wrong base"];
    scheduler reaching ["a spike", "a long plan"];
    sender reaching ["a spike", "an update in several messages"];
    transition reaching ["a spike", "a follower of a handover"];
    world reaching [
        "a spike", "a deep passenger", "a heap of entities", "a limited tick", "the most foci",
        "news for a crowd of observers", "one leave in a large world",
        "in: reach", "in: claimed", "in: linger", "in: margin", "in: near", "in: riding",
        "out: carrier", "out: far", "out: layers", "out: never", "out: scope",
        "in: shared", "out: capped", "out: group", "out: removed", "many views", "a source with sources",
        "updates enabled late", "a lost list", "a timeout",
        "wait: bytes", "wait: not held", "wait: paused", "wait: period", "wait: up to date",
    ];
}
