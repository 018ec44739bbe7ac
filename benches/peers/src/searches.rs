//! The searches of `benches/views/searches.cpp`, on other indexes. Their upkeep is not timed.

use std::num::NonZeroUsize;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::glue::{STEPS_PER_METRE, steps};
use crate::indexes::{FlatSpatial, Kiddo, Nearest, Point};
use crate::plan::{Plan, Spawn};

const TICKS: usize = 3;
const ENTITIES_FOR_EACH_SEARCH: usize = 10;
/// A prime, so that one search is nowhere near the last.
const STRIDE: usize = 7919;
/// Each with its radius, and how many of the nearest it wants.
const KINDS: [(&str, f32, Option<NonZeroUsize>); 2] =
    [("within", 30.0, None), ("nearest", 120.0, NonZeroUsize::new(8))];
const SIZES: [(&str, &str); 3] = [("-tiny", "tiny"), ("", "mmo"), ("-x10", "mmo-x10")];

#[derive(Clone, Copy)]
struct Outcome {
    best_ns: u128,
    checksum: u64,
}

type Outcomes = [Outcome; KINDS.len()];

/// Prints `case,subject,1,ns,checksum=` for each case that has one of `parts` in its name.
pub fn run(parts: &[String]) -> Result<()> {
    for (suffix, workload) in SIZES {
        let names = KINDS.map(|(kind, ..)| format!("{kind}{suffix}"));
        if !names.iter().any(|name| is_chosen(name, parts)) {
            continue;
        }
        let ticks = root_positions(Plan::open(workload)?);
        let kiddo = [play(Kiddo::<32>::default(), &ticks)?, play(Kiddo::<128>::default(), &ticks)?];
        let flat = [play(FlatSpatial::new(32), &ticks)?, play(FlatSpatial::new(64), &ticks)?];
        for (kind, name) in names.iter().enumerate().filter(|(_, name)| is_chosen(name, parts)) {
            for (subject, [small, large]) in [("kiddo", kiddo), ("flat_spatial", flat)] {
                let (Outcome { best_ns, checksum }, other) = (small[kind], large[kind]);
                ensure!(checksum == other.checksum, "{name}: two sizes of {subject} disagree");
                println!(
                    "{name},{subject},1,{},checksum={checksum:#x}",
                    best_ns.min(other.best_ns)
                );
            }
        }
    }
    Ok(())
}

/// Where each entity is on the ground after each tick, in steps. A passenger is where its ship is.
fn root_positions(mut plan: Plan) -> [Vec<[i32; 2]>; TICKS] {
    // In these workloads everything moves, so the rows are in the order of the first ids, from 1.
    let root = |spawn: &Spawn| if spawn.carrier == 0 { spawn.id } else { spawn.carrier };
    let rows: Vec<usize> =
        plan.tick().spawns.iter().map(|spawn| root(spawn) as usize - 1).collect();
    [(); TICKS].map(|()| {
        plan.advance();
        let positions = plan.tick().positions;
        rows.iter().map(|&row| [0, 2].map(|axis| steps(positions[row][axis]))).collect()
    })
}

/// As `mix64` in `bench.h`.
fn mix(mut value: u64) -> u64 {
    value = (value ^ value >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    value = (value ^ value >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ value >> 31
}

/// As `is_chosen_at_its_size` in `bench.h`.
fn is_chosen(name: &str, parts: &[String]) -> bool {
    let is_tiny = name.contains("tiny");
    let chooses = |part: &String| name.contains(part) && (!is_tiny || part.contains("tiny"));
    parts.iter().any(chooses) || parts.is_empty() && !is_tiny
}

fn play(mut index: impl Nearest, ticks: &[Vec<[i32; 2]>]) -> Result<Outcomes> {
    let mut outcomes = [Outcome { best_ns: u128::MAX, checksum: 0 }; KINDS.len()];
    let (mut found, mut ends) = (Vec::new(), Vec::new());
    for (tick, positions) in ticks.iter().enumerate() {
        for (slot, &at) in (0..).zip(positions) {
            match tick {
                0 => index.insert(slot, metres(at)),
                _ => index.set_position(slot, metres(at)),
            }
        }
        index.commit()?;
        let searches = 0..positions.len() / ENTITIES_FOR_EACH_SEARCH;
        let centres: Vec<_> = searches.map(|n| positions[n * STRIDE % positions.len()]).collect();
        for ((_, radius, most), outcome) in KINDS.into_iter().zip(&mut outcomes) {
            found.clear();
            ends.clear();
            let start = Instant::now();
            for &centre in &centres {
                match most {
                    None => index.find(metres(centre), radius, &mut found),
                    Some(most) => index.find_nearest(metres(centre), radius, most, &mut found),
                }
                ends.push(found.len());
            }
            outcome.best_ns = outcome.best_ns.min(start.elapsed().as_nanos());

            let mut first = 0;
            for (number, (centre, &end)) in (0..).zip(centres.iter().zip(&ends)) {
                for (place, &slot) in (0..).zip(&found[first..end]) {
                    let at = positions[slot as usize];
                    let d2 = [0, 1].map(|axis| i64::from(at[axis] - centre[axis]).pow(2) as u64);
                    let tag = if most.is_some() { place } else { u64::from(slot) };
                    let entry = mix(mix(mix(number).wrapping_add(tag)).wrapping_add(d2[0] + d2[1]));
                    outcome.checksum = outcome.checksum.wrapping_add(entry);
                }
                first = end;
            }
        }
    }
    Ok(outcomes)
}

fn metres(steps: [i32; 2]) -> Point {
    steps.map(|steps| steps as f32 / STEPS_PER_METRE as f32)
}
