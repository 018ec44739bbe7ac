//! Whole ticks of a world, driven from C.

use anyhow::Result;

use super::figures::{Figures, Key};
use super::table::{Table, count, memory, time, times};
use super::ticks::{Entrant, Turns};
use super::{Suite, Work, Yardstick};
use crate::native::{Profile, Program};

pub const SUITE: Suite = Suite { name: "world", yardstick: Yardstick::Strided, work, tables };

struct Workload {
    name: &'static str,
    turns: Turns,
    most_lookups: f64,
    nebula_lookups: f64,
    /// For `town`, no loss that can be told from noise.
    gain_on_two_threads: Option<f64>,
}

#[rustfmt::skip]
const WORKLOADS: [Workload; 5] = [
    Workload { name: "town", turns: Turns::of(4, 4), most_lookups: 10e3, nebula_lookups: 0.8e6, gain_on_two_threads: Some(0.95) },
    Workload { name: "mmo", turns: Turns::of(4, 1), most_lookups: 170e3, nebula_lookups: 20e6, gain_on_two_threads: Some(1.6) },
    Workload { name: "crowd", turns: Turns::of(4, 1), most_lookups: 27e3, nebula_lookups: 16e6, gain_on_two_threads: None },
    Workload { name: "idle", turns: Turns::of(4, 1), most_lookups: 14e3, nebula_lookups: 17e6, gain_on_two_threads: None },
    Workload { name: "huge", turns: Turns::of(2, 1), most_lookups: 1650e3, nebula_lookups: 116e6, gain_on_two_threads: Some(1.6) },
];

pub const VARIANTS: [&str; 7] = [
    "mmo-3d",
    "mmo-scopes",
    "mmo-foci-budget",
    "mmo-wide",
    "mmo-teleports",
    "mmo-layers",
    "mmo-shuffled",
];

/// These have no quoted figure for Nebula, and so no targets in lookups.
const OTHER_WORKLOADS: [&str; 3] = ["highway", "shooter", "crowd-corner"];

/// Nearcast, driven from C.
pub fn entrant(key: Key, turns: Turns, profile: Profile) -> Result<Entrant> {
    let mut command = Program::from_folder("benches/world")?.build(profile)?;
    command.arg(key.threads.to_string());
    Ok(Entrant::new(key, command, turns))
}

fn work(profile: Profile) -> Result<Work> {
    let mut entrants = vec![entrant(Key::ours("tiny"), Turns::of(2, 1), profile)?];
    for Workload { name, turns, .. } in WORKLOADS {
        entrants.push(entrant(Key::ours(name), turns, profile)?);
        entrants.push(entrant(Key::on_two_threads(name), turns, profile)?);
    }
    for name in VARIANTS.into_iter().chain(OTHER_WORKLOADS) {
        entrants.push(entrant(Key::ours(name), Turns::of(2, 1), profile)?);
    }
    Ok(Work { entrants, yardstick_takes_turns: true, ..Work::default() })
}

fn tables(figures: &Figures) -> Vec<Table> {
    vec![tick_times(figures), ratios(figures), variants(figures)]
}

fn tick_times(figures: &Figures) -> Table {
    let mut table = Table::new(
        "world",
        &[
            "workload",
            "entities",
            "observers",
            "a tick",
            "median",
            "worst",
            "first tick",
            "peak memory",
        ],
    );
    let names = ["tiny"].into_iter().chain(WORKLOADS.map(|workload| workload.name));
    for name in names.chain(OTHER_WORKLOADS) {
        let of = |figure| figures.get(&Key::ours(name), figure);
        let [entities, observers] = ["entities", "observers"].map(|figure| count(of(figure)));
        let [mean, median, worst, first] = ["ns", "median", "worst", "first"].map(|f| time(of(f)));
        let peak = memory(of("bytes")).at_most((name == "huge").then_some(250e6));
        table.row(name, &[entities, observers, mean, median, worst, first, peak]);
    }
    table
}

fn ratios(figures: &Figures) -> Table {
    let mut table = Table::new(
        "world-ratios",
        &[
            "workload",
            "in lookups",
            "gain over Nebula, quoted",
            "gain on two threads",
            "first ÷ a tick",
            "later worst ÷ median",
        ],
    );
    for Workload { name, most_lookups, nebula_lookups, gain_on_two_threads, .. } in WORKLOADS {
        let key = Key::ours(name);
        let of = |figure| figures.get(&key, figure);
        let for_mmo = |target| (name == "mmo").then_some(target);
        let cells = [
            count(figures.lookups(&key)).at_most(most_lookups),
            times(nebula_lookups / figures.lookups(&key)),
            times(of("ns") / figures.ns(&Key::on_two_threads(name))).at_least(gain_on_two_threads),
            times(of("first") / of("ns")).at_most(for_mmo(15.0)),
            times(of("later-worst") / of("later-median")).at_most(for_mmo(2.0)),
        ];
        table.row(name, &cells);
    }
    table
}

fn variants(figures: &Figures) -> Table {
    let mut table = Table::new(
        "world-variants",
        &["variant", "a tick", "worst", "peak memory", "against mmo", "for each list entry"],
    );
    for name in VARIANTS {
        let of = |figure| figures.get(&Key::ours(name), figure);
        let ratio = |figure| of(figure) / figures.get(&Key::ours("mmo"), figure);
        let cells = [
            time(of("ns")),
            time(of("worst")),
            memory(of("bytes")),
            times(ratio("ns")).at_most((name == "mmo-shuffled").then_some(3.0)),
            times(ratio("ns") / ratio("entries")).at_most(3.0),
        ];
        table.row(name, &cells);
    }
    table
}
