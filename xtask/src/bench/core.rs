//! The index and publishing, driven from C, against Nebula on .NET.

use super::figures::{Figures, Key};
use super::table::{Table, memory, time, times};
use super::{Suite, Work, Yardstick};

pub const SUITE: Suite = Suite {
    name: "core",
    yardstick: Yardstick::Shuffled,
    work: |profile| Work::of(&["benches/core", "benches/index-memory"], profile),
    tables,
};

/// A case, Nebula's time in yardstick lookups, and the gains wanted singly and in a batch.
const CASES: [(&str, f64, Option<f64>, Option<f64>); 11] = [
    ("add", 8.1, Some(0.8), Some(1.4)),
    ("move-flat", 31.9, Some(2.2), Some(5.0)),
    ("move-ship", 466.0, Some(35.0), Some(50.0)),
    ("set-carrier", 26.4, Some(1.8), Some(3.0)),
    ("crowd-board", 104.0, Some(8.0), None),
    ("crowd-unboard", 69.8, Some(8.0), None),
    ("chain-build", 1748.0, Some(80.0), None),
    ("chain-move", 11656.0, None, None),
    ("transition-flat", 35.4, Some(1.8), Some(4.5)),
    ("transition-ship", 472.0, Some(15.0), Some(20.0)),
    ("region-scan", 184.0, Some(1.0), Some(2.0)),
];

fn tables(figures: &Figures) -> Vec<Table> {
    let mut calls =
        Table::new("core", &["case", "one call", "gain, quoted", "in a batch", "its gain, quoted"]);
    for (case, nebula_lookups, single_gain, batch_gain) in CASES {
        let cells = |case: &str, gain| {
            let key = Key::ours(case);
            [time(figures.ns(&key)), times(nebula_lookups / figures.lookups(&key)).at_least(gain)]
        };
        calls.row(
            case,
            &[cells(case, single_gain), cells(&format!("{case}-batch"), batch_gain)].concat(),
        );
    }

    let key = Key::ours("add-million");
    let mut million = Table::new("core-memory", &["case", "one call", "memory for each"]);
    million.row(
        &key.case,
        &[time(figures.ns(&key)), memory(figures.get(&key, "bytes")).at_most(100.0)],
    );
    vec![calls, million]
}
