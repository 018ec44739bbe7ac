//! The respawn queue and the scheduler, driven from C, against FishMMO's sweep on .NET.

use super::report::{Baseline, Key, Target};
use super::{Suite, Yardstick, program_in};
use crate::dotnet;

pub const SUITE: Suite = Suite {
    name: "spawn",
    yardstick: Yardstick::Strided,
    programs: |profile| {
        let mut programs = program_in("benches/spawn", profile)?;
        programs.push(dotnet::program("benches/managed-sweep/ManagedSweep.csproj")?);
        Ok(programs)
    },
    targets,
};

fn targets() -> Vec<Target> {
    let target = |case, baseline, gain| Target { result: Key::ours(case), baseline, gain };
    let managed_sweep = Key { subject: "dotnet-sweep".into(), ..Key::ours("churn-100") };
    vec![
        target("wait-100", Baseline::Quoted { name: "5 lookups", lookups: 5.0 }, 1.0),
        target("churn-100", Baseline::Quoted { name: "FishMMO on .NET", lookups: 6200.0 }, 14.0),
        target("churn-100", Baseline::Measured(managed_sweep), 14.0),
    ]
}
