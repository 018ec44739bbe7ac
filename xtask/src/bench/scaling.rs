//! Three workloads at a tenth of their size and at ten times, at equal density.

use anyhow::Result;

use super::figures::{Figures, Key};
use super::table::{Table, count, memory, time, times};
use super::ticks::Turns;
use super::{Suite, Work, Yardstick, world};
use crate::native::Profile;

pub const SUITE: Suite = Suite { name: "scaling", yardstick: Yardstick::Strided, work, tables };

pub const SERIES: [[&str; 3]; 3] = [
    ["town-tenth", "town", "town-x10"],
    ["mmo-tenth", "mmo", "mmo-x10"],
    ["idle-tenth", "idle", "idle-x10"],
];

fn work(profile: Profile) -> Result<Work> {
    let entrant = |name| {
        let has_a_million = matches!(name, "mmo-x10" | "idle-x10");
        world::entrant(Key::ours(name), Turns::of(if has_a_million { 2 } else { 4 }, 1), profile)
    };
    let entrants = SERIES.into_iter().flatten().map(entrant).collect::<Result<_>>()?;
    Ok(Work { entrants, counts_instructions: true, ..Work::default() })
}

fn tables(figures: &Figures) -> Vec<Table> {
    let of = |name, figure| figures.get(&Key::ours(name), figure);
    let mut sizes =
        Table::new("scaling", &["workload", "entities", "a tick", "peak memory", "instructions"]);
    let mut steps = Table::new(
        "scaling-steps",
        &["ten times the size", "held pairs", "time", "memory", "instructions"],
    );
    for series in SERIES {
        for name in series {
            let [entities, instructions] = ["entities", "instructions"].map(|f| count(of(name, f)));
            let (tick, peak) = (time(of(name, "ns")), memory(of(name, "bytes")));
            sizes.row(name, &[entities, tick, peak, instructions]);
        }
        for (small, large) in series.into_iter().zip(&series[1..]) {
            let growth = |figure| times(of(large, figure) / of(small, figure));
            let cells = [
                growth("held"),
                growth("ns").at_most(20.0),
                growth("bytes").at_most(11.0),
                growth("instructions").at_most(11.0),
            ];
            steps.row(&format!("{small} → {large}"), &cells);
        }
    }
    vec![sizes, steps]
}
