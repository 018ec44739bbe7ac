//! Owner resolution, driven from C++, against a scan in the same run.

use super::report::{Baseline, Key, Target};
use super::{Suite, Yardstick, program_in};

pub const SUITE: Suite = Suite {
    name: "owners",
    yardstick: Yardstick::Strided,
    programs: |profile| program_in("benches/owners", profile),
    targets,
};

/// The scan checks no input, so on small batches the aim is at most twice its time.
const GAINS_OVER_SCAN: [(&str, f64); 5] = [
    ("city-100", 0.5),
    ("city-10000", 8.0),
    ("city-100000", 50.0),
    ("city-100000-10", 0.5),
    ("roads-100000", 200.0),
];

fn targets() -> Vec<Target> {
    let over_scan = GAINS_OVER_SCAN.map(|(case, gain)| Target {
        result: Key::ours(case),
        baseline: Baseline::Measured(Key { subject: "scan".into(), ..Key::ours(case) }),
        gain,
    });
    let roads = Key::ours("roads-100000");
    let result = Key { threads: 2, ..roads.clone() };
    let two_threads = Target { result, baseline: Baseline::Measured(roads), gain: 1.4 };
    over_scan.into_iter().chain([two_threads]).collect()
}
