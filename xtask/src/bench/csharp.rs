//! The C# bindings on .NET and on Mono: against C, and against Nebula and a sweep on the same runtime.

use std::process::Command;

use anyhow::Result;

use super::figures::{Figures, Key, OURS};
use super::table::{Table, time, times};
use super::ticks::{Entrant, Turns};
use super::{Suite, Work, Yardstick, spawn, world};
use crate::csharp::{self, Assembly, Runtime};
use crate::native::{Profile, Program};

pub const SUITE: Suite = Suite { name: "csharp", yardstick: Yardstick::Shuffled, work, tables };

struct Host {
    runtime: Runtime,
    ours: &'static str,
    managed_index: &'static str,
    managed_sweep: &'static str,
    /// How many times that sweep's time the scheduler may take.
    most_sweeps: f64,
}

const HOSTS: [Host; 2] = [
    Host {
        runtime: Runtime::CoreClr,
        ours: OURS,
        managed_index: "managed",
        managed_sweep: "dotnet-sweep",
        most_sweeps: 2.0,
    },
    Host {
        runtime: Runtime::Mono,
        ours: "nearcast-mono",
        managed_index: "managed-mono",
        managed_sweep: "mono-sweep",
        most_sweeps: 1.25,
    },
];
const FROM_C: &str = "nearcast-c";

/// Telling 15% from noise takes many turns.
const WORKLOADS: [(&str, Turns); 6] = [
    ("tiny", Turns::of(2, 2)),
    ("town", Turns::of(6, 5)),
    ("mmo", Turns::of(5, 1)),
    ("crowd", Turns::of(4, 2)),
    ("idle", Turns::of(4, 2)),
    ("huge", Turns::of(2, 1)),
];

/// A case, Nebula's time in lookups on each host, and the gains wanted singly and in a batch.
type IndexCase = (&'static str, [f64; 2], Option<f64>, Option<f64>);

const INDEX_CASES: [IndexCase; 12] = [
    ("add", [8.1, 9.3], Some(0.7), Some(1.0)),
    ("move-flat", [31.9, 17.7], Some(2.0), Some(2.0)),
    ("move-ship", [466.0, 254.0], Some(30.0), None),
    ("set-carrier", [26.4, 19.8], Some(1.5), None),
    ("crowd-board", [104.0, 280.0], Some(7.0), None),
    ("crowd-unboard", [69.8, 172.0], Some(7.0), None),
    ("chain-build", [1748.0, 1315.0], Some(80.0), None),
    ("chain-move", [11656.0, 11907.0], Some(80.0), None),
    ("transition-flat", [35.4, 27.7], Some(1.4), Some(4.0)),
    ("transition-ship", [472.0, 396.0], Some(10.0), None),
    ("region-scan", [184.0, 201.0], Some(0.7), Some(1.0)),
    ("region-scan-uncached", [184.0, 201.0], None, None),
];

pub fn world_program(runtime: Runtime, subject: &str, profile: Profile) -> Result<Command> {
    Program::from_folder("benches/plan")?.build_library(profile)?;
    let mut command =
        runtime.run(&csharp::program("WorldBench", "benches/csharp/world")?, profile)?;
    command.arg(subject);
    Ok(command)
}

fn work(profile: Profile) -> Result<Work> {
    let mut work = Work::default();
    for (name, turns) in WORKLOADS {
        work.entrants.push(world::entrant(Key::new(name, FROM_C), turns, profile)?);
        for Host { runtime, ours, .. } in HOSTS {
            let command = world_program(runtime, OURS, profile)?;
            work.entrants.push(Entrant::new(Key::new(name, ours), command, turns));
        }
    }
    work.entrants.iter_mut().for_each(|entrant| entrant.is_optional |= entrant.key.case == "huge");

    let index = Assembly::program("IndexBench", &["benches/csharp/index"]).main("Program");
    let sweep = |name, scheduler| {
        let shared = ["benches/managed-sweep/Program.cs", "benches/managed-sweep/Spawner.cs"];
        Assembly::program(name, &[shared[0], shared[1], scheduler])
    };
    let programs = [
        index.reference([csharp::core()?]).build()?,
        sweep("ManagedSweep", "benches/managed-sweep/Sweep.cs").build()?,
        sweep("SchedulerBench", "benches/csharp/scheduler").reference([csharp::core()?]).build()?,
    ];
    for host in HOSTS {
        for program in &programs {
            work.programs.push(host.runtime.run(program, profile)?);
        }
    }
    Ok(work)
}

fn tables(figures: &Figures) -> Vec<Table> {
    vec![world_ticks(figures), index(figures), managed_index(figures), scheduler(figures)]
}

fn world_ticks(figures: &Figures) -> Table {
    let headings = ["workload", "from C", ".NET", ".NET ÷ C", "Mono", "Mono ÷ C"];
    let mut table = Table::new("csharp-world", &headings);
    for (name, _) in WORKLOADS {
        let from_c = figures.ns(&Key::new(name, FROM_C));
        let has_target = name != "tiny" && (name != "huge" || !from_c.is_nan());
        let hosts = HOSTS.map(|host| {
            let ns = figures.ns(&Key::new(name, host.ours));
            [time(ns), times(ns / from_c).at_most(has_target.then_some(1.15))]
        });
        table.row(name, &[&[time(from_c)], hosts.as_flattened()].concat());
    }
    table
}

fn index(figures: &Figures) -> Table {
    let headings = ["case", ".NET", "gain on .NET, quoted", "Mono", "gain on Mono, quoted"];
    let mut table = Table::new("csharp-index", &headings);
    let mut row = |case: &str, nebula_lookups: [f64; 2], gain| {
        let cells = HOSTS.iter().zip(nebula_lookups).flat_map(|(host, lookups)| {
            let [ns, yardstick] =
                [case, "yardstick"].map(|case| figures.ns(&Key::new(case, host.ours)));
            [time(ns), times(lookups * yardstick / ns).at_least(gain)]
        });
        table.row(case, &cells.collect::<Vec<_>>());
    };
    for (case, nebula_lookups, single_gain, batch_gain) in INDEX_CASES {
        row(case, nebula_lookups, single_gain);
        row(&format!("{case}-batch"), nebula_lookups, batch_gain);
    }
    row("yardstick", [f64::NAN; 2], None);
    table
}

fn managed_index(figures: &Figures) -> Table {
    let headings = ["case", "dictionaries on .NET", "our gain", "on Mono", "our gain"];
    let mut table = Table::new("csharp-managed", &headings);
    for (case, ..) in INDEX_CASES {
        let cells = HOSTS.map(|host| {
            let [managed, ours] =
                [host.managed_index, host.ours].map(|s| figures.ns(&Key::new(case, s)));
            [time(managed), times(managed / ours)]
        });
        table.row(case, cells.as_flattened());
    }
    table
}

fn scheduler(figures: &Figures) -> Table {
    let headings = ["case", ".NET", "÷ the .NET sweep", "Mono", "÷ the Mono sweep"];
    let mut table = Table::new("csharp-scheduler", &headings);
    for (case, _) in spawn::CASES {
        let cells = HOSTS.map(|host| {
            let [sweep, ours] =
                [host.managed_sweep, host.ours].map(|s| figures.ns(&Key::new(case, s)));
            [time(ours), times(ours / sweep).at_most(host.most_sweeps)]
        });
        table.row(case, cells.as_flattened());
    }
    table
}
