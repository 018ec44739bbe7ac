//! Whole ticks of a world, driven from C.

use super::report::{Baseline, Key, Target};
use super::{Suite, Yardstick, program_in};

pub const SUITE: Suite = Suite {
    name: "world",
    yardstick: Yardstick::Strided,
    programs: |profile| program_in("benches/world", profile),
    targets,
};

/// A workload, and the most yardstick lookups that a tick on one thread may cost.
const BUDGETS: [(&str, f64); 5] =
    [("town", 10e3), ("mmo", 170e3), ("crowd", 27e3), ("idle", 14e3), ("huge", 1650e3)];

/// A second thread must cost `town` nothing that can be told from noise.
const GAINS_ON_TWO_THREADS: [(&str, f64); 3] = [("town", 0.95), ("mmo", 1.4), ("huge", 1.2)];

/// Each may cost three times as much as `mmo` for each list entry.
const VARIANTS: [&str; 7] =
    ["3d", "scopes", "foci-budget", "wide", "teleports", "layers", "shuffled"];

fn targets() -> Vec<Target> {
    let budgets = BUDGETS.map(|(case, lookups)| Target {
        result: Key::ours(case),
        baseline: Baseline::Quoted { name: "its budget", lookups },
        gain: 1.0,
    });
    let two_threads = GAINS_ON_TWO_THREADS.map(|(case, gain)| Target {
        result: Key { threads: 2, ..Key::ours(case) },
        baseline: Baseline::Measured(Key::ours(case)),
        gain,
    });
    let variants = VARIANTS.map(|variant| Target {
        result: Key::ours(&format!("mmo-{variant}/entry")),
        baseline: Baseline::Measured(Key::ours("mmo/entry")),
        gain: 1.0 / 3.0,
    });
    budgets.into_iter().chain(two_threads).chain(variants).collect()
}
