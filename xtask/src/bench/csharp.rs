//! The C# bindings on .NET and on Mono, against Nebula and a managed sweep on the same runtime.

use std::process::Command;

use anyhow::Result;

use super::report::{Baseline, Key, Target};
use super::{Suite, Yardstick};
use crate::csharp::{self, Assembly, Runtime};
use crate::native::Profile;

pub const SUITE: Suite =
    Suite { name: "csharp", yardstick: Yardstick::Shuffled, programs, targets };

/// A case, Nebula's time in lookups on .NET and on Mono, and the gains wanted singly and in a batch.
const CASES: [(&str, [f64; 2], f64, Option<f64>); 11] = [
    ("add", [8.1, 9.3], 0.7, Some(1.0)),
    ("move-flat", [31.9, 17.7], 2.0, Some(2.0)),
    ("move-ship", [466.0, 254.0], 30.0, None),
    ("set-carrier", [26.4, 19.8], 1.5, None),
    ("crowd-board", [104.0, 280.0], 7.0, None),
    ("crowd-unboard", [69.8, 172.0], 7.0, None),
    ("chain-build", [1748.0, 1315.0], 80.0, None),
    ("chain-move", [11656.0, 11907.0], 80.0, None),
    ("transition-flat", [35.4, 27.7], 1.4, Some(4.0)),
    ("transition-ship", [472.0, 396.0], 10.0, None),
    ("region-scan", [184.0, 201.0], 0.7, Some(1.0)),
];

/// Per runtime: our subject, Nebula's, the managed sweep's, and how many times that sweep's time we may take.
const RUNTIMES: [(&str, &str, &str, f64); 2] = [
    ("nearcast", "Nebula on .NET", "dotnet-sweep", 2.0),
    ("nearcast-mono", "Nebula on Mono", "mono-sweep", 1.25),
];

fn programs(profile: Profile) -> Result<Vec<Command>> {
    let index = Assembly::program("IndexBench", &["benches/csharp/index"]).main("Program");
    let sweep = |name, scheduler| {
        let shared = ["benches/managed-sweep/Program.cs", "benches/managed-sweep/Spawner.cs"];
        Assembly::program(name, &[shared[0], shared[1], scheduler])
    };
    let mut commands = Vec::new();
    let programs = [
        index.reference([csharp::core()?]).build()?,
        sweep("ManagedSweep", "benches/managed-sweep/Sweep.cs").build()?,
        sweep("SchedulerBench", "benches/csharp/scheduler").reference([csharp::core()?]).build()?,
    ];
    for runtime in [Runtime::CoreClr, Runtime::Mono] {
        for program in &programs {
            commands.push(runtime.run(program, profile)?);
        }
    }
    Ok(commands)
}

fn targets() -> Vec<Target> {
    let mut targets = Vec::new();
    for (runtime, (ours, name, sweep, slowdown)) in RUNTIMES.into_iter().enumerate() {
        let key = |case: &str, subject: &str| Key { subject: subject.into(), ..Key::ours(case) };
        for (case, lookups, single_gain, batch_gain) in CASES {
            let target = |case: &str, gain| {
                let (lookups, yardstick) = (lookups[runtime], key("yardstick", ours));
                let baseline = Baseline::QuotedIn { name, lookups, yardstick };
                Target { result: key(case, ours), baseline, gain }
            };
            targets.push(target(case, single_gain));
            targets.extend(batch_gain.map(|gain| target(&format!("{case}-batch"), gain)));
        }
        targets.extend(["wait-10", "wait-100", "churn-10", "churn-100"].map(|case| Target {
            result: key(case, ours),
            baseline: Baseline::Measured(key(case, sweep)),
            gain: 1.0 / slowdown,
        }));
    }
    targets
}
