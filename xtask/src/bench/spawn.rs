//! The respawn queue and the scheduler, driven from C, against FishMMO's sweep on .NET.

use super::figures::{Figures, Key};
use super::table::{Table, count, time, times};
use super::{Suite, Work, Yardstick};
use crate::dotnet;

pub const SUITE: Suite = Suite {
    name: "spawn",
    yardstick: Yardstick::Strided,
    work: |profile| {
        let mut work = Work::of(&["benches/spawn"], profile)?;
        work.programs.push(dotnet::program("benches/managed-sweep/ManagedSweep.csproj")?);
        Ok(work)
    },
    tables,
};

/// Each with the time of FishMMO's own scheduler on .NET, in lookups.
pub const CASES: [(&str, f64); 4] =
    [("wait-10", 180.0), ("wait-100", 5900.0), ("churn-10", 230.0), ("churn-100", 6200.0)];
const BACKLOGS: [(&str, f64); 2] = [("backlog-100", f64::NAN), ("backlog-100-tied", f64::NAN)];

fn tables(figures: &Figures) -> Vec<Table> {
    let mut table = Table::new(
        "spawn",
        &[
            "case",
            ".NET sweep",
            "scheduler",
            "queue",
            "its worst frame",
            "in lookups",
            "gain over the sweep",
            "over FishMMO, quoted",
        ],
    );
    for (case, fishmmo_lookups) in CASES.into_iter().chain(BACKLOGS) {
        let (queue, sweep) = (Key::ours(case), figures.ns(&Key::new(case, "dotnet-sweep")));
        let gain = (case == "churn-100").then_some(14.0);
        let cells = [
            time(sweep),
            time(figures.ns(&Key::new(case, "scheduler"))),
            time(figures.ns(&queue)),
            time(figures.get(&queue, "worst")),
            count(figures.lookups(&queue)).at_most((case == "wait-100").then_some(5.0)),
            times(sweep / figures.ns(&queue)).at_least(gain),
            times(fishmmo_lookups / figures.lookups(&queue)).at_least(gain),
        ];
        table.row(case, &cells);
    }
    vec![table]
}
