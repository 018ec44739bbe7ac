//! Ordinary situations that could cost a world far more than their neighbours: `benches/cliffs`.

use std::process::Command;

use anyhow::{Result, ensure};

use super::figures::{Figures, Key};
use super::table::{Cell, Table, memory, time, times};
use super::{Suite, Work, Yardstick};
use crate::native::Profile;
use crate::{files, shell};

pub const SUITE: Suite = Suite {
    name: "cliffs",
    yardstick: Yardstick::Strided,
    work: |profile| Ok(Work { programs: vec![program(profile)?], ..Work::default() }),
    tables,
};

#[derive(Clone, Copy)]
enum Target {
    None,
    AtMost(f64),
    RatioAtMost(f64),
}

/// Each case's figures, with their targets.
const FIGURES: [(&str, &str, Target); 18] = [
    ("attachments", "tick", Target::RatioAtMost(1.0)),
    ("attachments", "join", Target::RatioAtMost(1.0)),
    ("attachments", "bytes", Target::RatioAtMost(1.0)),
    ("boarding", "tick", Target::RatioAtMost(2.0)),
    ("sparse", "tick", Target::None),
    ("sparse", "bytes", Target::RatioAtMost(2.0)),
    ("sparse", "bytes-each-at-rest", Target::AtMost(400.0)),
    ("wide-foci", "tick", Target::RatioAtMost(2.0)),
    ("small-foci", "tick", Target::RatioAtMost(2.0)),
    ("empty-scope", "tick", Target::RatioAtMost(1.2)),
    ("shrinking-foci", "tick", Target::RatioAtMost(1.5)),
    ("shrinking-foci", "worst", Target::RatioAtMost(5.0)),
    ("unused-layer", "tick", Target::RatioAtMost(3.0)),
    ("overrides", "call", Target::AtMost(1e6)),
    ("overrides", "next-tick", Target::None),
    ("owner-only", "tick", Target::RatioAtMost(20.0)),
    ("owner-only", "join", Target::RatioAtMost(20.0)),
    ("backlog", "tick", Target::RatioAtMost(3.0)),
];

/// Runs each case at a hundredth of its size, and fails unless it prints the table's figures.
pub fn check() -> Result<()> {
    let figures = super::read_results(vec![program(Profile::Debug)?], &["tiny"])?;
    for (case, figure, _) in FIGURES {
        let value = figures.get(&Key::ours(&format!("{case}-tiny")), figure);
        ensure!(value > 0.0, "`{case}` has no `{figure}`");
    }
    Ok(())
}

fn program(profile: Profile) -> Result<Command> {
    let mut cargo = shell::cargo(&["bench", "--quiet", "--package", "nearcast", "--bench=cliffs"]);
    match profile {
        Profile::Debug => cargo.arg("--profile=dev"),
        // A folder of its own, or it would replace the shared library that the others time.
        Profile::Release => cargo.arg("--target-dir").arg(files::target()?.join("cliffs")),
    };
    shell::run(shell::copy(&cargo).current_dir(files::root()).arg("--no-run"))?;
    cargo.arg("--");
    Ok(cargo)
}

fn tables(figures: &Figures) -> Vec<Table> {
    let mut table = Table::new("cliffs", &["case and figure", "measured", "against", "ratio"]);
    for size in ["", "-x10"] {
        for (case, figure, target) in FIGURES {
            let key = Key::ours(&format!("{case}{size}"));
            let of = |suffix| figures.get(&key, &format!("{figure}{suffix}"));
            let unit: fn(f64) -> Cell = if figure.starts_with("bytes") { memory } else { time };
            let (most, most_ratio) = match target {
                Target::None => (None, None),
                Target::AtMost(most) => (Some(most), None),
                Target::RatioAtMost(most) => (None, Some(most)),
            };
            let ratio = times(of("-ratio")).at_most(most_ratio);
            let cells = [unit(of("")).at_most(most), unit(of("-base")), ratio];
            table.row(&format!("{} {figure}", key.case), &cells);
        }
    }
    vec![table]
}
