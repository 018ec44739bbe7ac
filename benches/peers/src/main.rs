//! Plays a World workload on another spatial index, and prints the time of each tick.
//!
//! `xtask/src/bench/ticks.rs` describes the arguments and the output. With `searches` as its
//! first argument, it times searches instead.

mod game;
mod glue;
mod indexes;
mod plan;
mod searches;

use std::time::Instant;
use std::{env, fs};

use anyhow::{Result, bail, ensure};

use glue::World;
use indexes::{FlatSpatial, Index, Kiddo, SortedGrid};
use plan::Plan;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    if arguments.first().is_some_and(|first| first == "searches") {
        return searches::run(&arguments[1..]);
    }
    let [subject, workload, runs] = &arguments[..] else {
        bail!("usage: nearcast-peers SUBJECT[:SIZE] WORKLOAD RUNS, or searches [CASE...]");
    };

    let (subject, size) = match subject.split_once(':') {
        Some((subject, size)) => (subject, size.parse()?),
        None => (subject.as_str(), best_size(subject, workload)),
    };
    ensure!(size > 0, "a size cannot be 0");
    (0..runs.parse()?).try_for_each(|_: u32| match (subject, size) {
        ("grid", _) => run(workload, SortedGrid::new(size)),
        ("flat_spatial", _) => run(workload, FlatSpatial::new(size)),
        ("kiddo", 32) => run(workload, Kiddo::<32>::default()),
        ("kiddo", 128) => run(workload, Kiddo::<128>::default()),
        ("kiddo", 512) => run(workload, Kiddo::<512>::default()),
        ("kiddo", 2048) => run(workload, Kiddo::<2048>::default()),
        _ => bail!("a subject is grid, flat_spatial or kiddo, whose size is 32, 128, 512 or 2048"),
    })
}

/// The cell's width in metres, or the points in a leaf, that was the fastest of those we tried.
fn best_size(subject: &str, workload: &str) -> u16 {
    match (subject, workload) {
        ("grid", "huge" | "highway" | "shooter") => 64,
        ("grid", _) => 32,
        ("kiddo", "crowd") => 512,
        _ => 128,
    }
}

fn run(workload: &str, index: impl Index) -> Result<()> {
    let mut plan = Plan::open(workload)?;
    let own_bytes = process_bytes("VmRSS:");
    let mut world = World::new(index);
    game::fill(&mut world, plan.tick().spawns);
    let mut times = Vec::new();
    while plan.advance() {
        let start = Instant::now();
        game::play(&mut world, &plan.tick())?;
        times.push(start.elapsed().as_nanos().to_string());
        for (observer, (leaves, enters)) in (1..).zip(world.changes()) {
            plan.tally(observer, leaves, enters);
        }
    }
    println!("{} bytes={}", times.join(" "), process_bytes("VmHWM:") - own_bytes);
    Ok(())
}

/// 0 where the system does not say.
fn process_bytes(field: &str) -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mut words = status.split_whitespace().skip_while(|&word| word != field);
    words.nth(1).and_then(|kibibytes| kibibytes.parse().ok()).unwrap_or(0) * 1024
}
