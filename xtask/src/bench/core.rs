//! The index and publishing, driven from C, against Nebula on .NET.

use super::report::{Baseline, Key, Target};
use super::{Suite, Yardstick, program_in};

pub const SUITE: Suite = Suite {
    name: "core",
    yardstick: Yardstick::Shuffled,
    programs: |profile| program_in("benches/core", profile),
    targets,
};

/// A case, Nebula's time in yardstick lookups, and the gains wanted singly and in a batch.
const CASES: [(&str, f64, f64, Option<f64>); 10] = [
    ("add", 8.1, 0.8, Some(1.4)),
    ("move-flat", 31.9, 2.2, Some(5.0)),
    ("set-carrier", 26.4, 1.8, Some(3.0)),
    ("transition-flat", 35.4, 1.8, Some(4.5)),
    ("move-ship", 466.0, 35.0, Some(50.0)),
    ("transition-ship", 472.0, 15.0, Some(20.0)),
    ("crowd-board", 104.0, 8.0, None),
    ("crowd-unboard", 69.8, 8.0, None),
    ("chain-build", 1748.0, 80.0, None),
    ("region-scan", 184.0, 1.0, Some(2.0)),
];

fn targets() -> Vec<Target> {
    let mut targets = Vec::new();
    for (case, lookups, single_gain, batch_gain) in CASES {
        let target = |case: &str, gain| Target {
            result: Key::ours(case),
            baseline: Baseline::Quoted { name: "Nebula on .NET", lookups },
            gain,
        };
        targets.push(target(case, single_gain));
        targets.extend(batch_gain.map(|gain| target(&format!("{case}-batch"), gain)));
    }
    targets
}
