//! Owner resolution, driven from C++, against a scan in the same run.

use super::figures::{Figures, Key};
use super::table::{Table, time, times};
use super::{Suite, Work, Yardstick};

pub const SUITE: Suite = Suite {
    name: "owners",
    yardstick: Yardstick::Strided,
    work: |profile| Work::of(&["benches/owners"], profile),
    tables,
};

/// The scan checks no input, so on small batches the aim is at most twice its time.
const GAINS_OVER_SCAN: [(&str, Option<f64>); 7] = [
    ("city-100", Some(0.5)),
    ("city-10000", Some(8.0)),
    ("city-100000", Some(50.0)),
    ("city-100000-10", Some(0.5)),
    ("roads-100", None),
    ("roads-10000", None),
    ("roads-100000", Some(200.0)),
];

fn tables(figures: &Figures) -> Vec<Table> {
    let mut table =
        Table::new("owners", &["case", "scan", "nearcast", "gain", "gain on two threads"]);
    for (case, gain) in GAINS_OVER_SCAN {
        let keys = [Key::new(case, "scan"), Key::ours(case), Key::on_two_threads(case)];
        let [scan, ours, shared] = keys.map(|key| figures.ns(&key));
        let on_two_threads = times(ours / shared).at_least((case == "roads-100000").then_some(1.4));
        table.row(
            case,
            &[time(scan), time(ours), times(scan / ours).at_least(gain), on_two_threads],
        );
    }
    vec![table]
}
