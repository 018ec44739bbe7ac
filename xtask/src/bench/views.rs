//! Views, sharing, groups, caps and searches, each beside its peer: `benches/views`.

use std::process::Command;

use anyhow::{Result, ensure};

use super::figures::{Figures, Key, OURS};
use super::table::{Cell, Table, count, time, times};
use super::{Suite, Work, Yardstick, peers};
use crate::native::{Profile, Program};

pub const SUITE: Suite = Suite {
    name: "views",
    yardstick: Yardstick::Strided,
    work: |profile| {
        Ok(Work { programs: vec![program(profile)?, peers::searches()?], ..Work::default() })
    },
    tables,
};

const SIZES: [&str; 2] = ["", "-x10"];
/// Each with its peer, and the gain wanted over it.
const GAINS: [(&str, &str, f64); 2] = [("rts", "grid", 2.0), ("cap", "host", 5.0)];
const SEARCHES: [&str; 2] = ["within", "nearest"];
const SEARCH_PEERS: [&str; 2] = ["kiddo", "flat_spatial"];
/// The same workload without the feature.
const PLAIN: &str = "plain";
/// For ten times the size, as in `scaling`: the caches hold less of it.
const MOST_GROWTH: f64 = 20.0;

/// Plays the cases at their tiny size, but for the searches, whose peers take long to build.
pub fn check() -> Result<()> {
    let cases = ["rts-tiny", "spectators-tiny", "groups-tiny", "cap-tiny"];
    check_cases(vec![program(Profile::Debug)?], &cases)
}

pub fn check_searches() -> Result<()> {
    check_cases(
        vec![program(Profile::Debug)?, peers::searches()?],
        &["within-tiny", "nearest-tiny"],
    )
}

fn check_cases(programs: Vec<Command>, cases: &[&str]) -> Result<()> {
    let figures = super::read_results(programs, cases)?;
    for case in cases {
        ensure!(figures.get(&Key::ours(case), "entries") > 0.0, "`{case}` listed nothing");
    }
    figures.ensure_agreement()
}

fn program(profile: Profile) -> Result<Command> {
    Program::from_folder("benches/views")?.build(profile)
}

fn tables(figures: &Figures) -> Vec<Table> {
    vec![gains(figures), spectators(figures), groups(figures), searches(figures)]
}

fn sized(case: &str) -> [String; 2] {
    SIZES.map(|size| format!("{case}{size}"))
}

/// The time of `name` over that of `case`, if it is the larger size of that.
fn growth(figures: &Figures, case: &str, name: &str) -> Cell {
    if name == case {
        return times(f64::NAN);
    }
    times(figures.ns(&Key::ours(name)) / figures.ns(&Key::ours(case))).at_most(MOST_GROWTH)
}

fn gains(figures: &Figures) -> Table {
    let mut table = Table::new("views", &["case", "a tick", "its peer", "gain", "growth"]);
    for (case, peer, gain) in GAINS {
        for name in sized(case) {
            let [ours, peer] = [OURS, peer].map(|subject| figures.ns(&Key::new(&name, subject)));
            let gain = times(peer / ours).at_least(gain);
            table.row(&name, &[time(ours), time(peer), gain, growth(figures, case, &name)]);
        }
    }
    table
}

fn spectators(figures: &Figures) -> Table {
    let mut table = Table::new(
        "views-spectators",
        &[
            "case",
            "a tick",
            "with none",
            "added entries",
            "for each added entry",
            "for each entry of mmo",
            "added blocks scanned",
        ],
    );
    for name in sized("spectators") {
        let ours = |figure| figures.get(&Key::ours(&name), figure);
        let plain = |figure| figures.get(&Key::new(&name, PLAIN), figure);
        let added = |figure| ours(figure) - plain(figure);
        let cells = [
            time(ours("ns")),
            time(plain("ns")),
            count(added("entries")),
            time(added("ns") / added("entries")),
            time(plain("ns") / plain("entries")),
            count(added("blocks")).at_most(0.0),
        ];
        table.row(&name, &cells);
    }
    table
}

fn groups(figures: &Figures) -> Table {
    let mut table = Table::new("views-groups", &["case", "a tick", "with none", "ratio", "growth"]);
    for name in sized("groups") {
        let [ours, plain] = [OURS, PLAIN].map(|subject| figures.ns(&Key::new(&name, subject)));
        let ratio = times(ours / plain).at_most(1.3);
        table.row(&name, &[time(ours), time(plain), ratio, growth(figures, "groups", &name)]);
    }
    table
}

fn searches(figures: &Figures) -> Table {
    let headings =
        [&["case", "found", OURS], &SEARCH_PEERS[..], &["gain over the faster", "growth"]];
    let mut table = Table::new("views-searches", &headings.concat());
    for case in SEARCHES {
        for name in sized(case) {
            let of = |subject| figures.ns(&Key::new(&name, subject));
            let [kiddo, flat] = SEARCH_PEERS.map(of);
            let cells = [
                count(figures.get(&Key::ours(&name), "entries")),
                time(of(OURS)),
                time(kiddo),
                time(flat),
                times(kiddo.min(flat) / of(OURS)).at_least(1.0),
                growth(figures, case, &name),
            ];
            table.row(&name, &cells);
        }
    }
    table
}
