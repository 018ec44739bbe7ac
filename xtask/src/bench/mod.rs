//! `cargo xtask bench`: our figures beside the yardstick and the targets, in one run.
//!
//! A benchmark is a program that takes parts of case names as its arguments, checks its own
//! results, and prints `case,subject,threads,ns` for each, with an optional note after a comma.

mod core;
mod csharp;
mod owners;
mod report;
mod spawn;
mod world;

use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::native::{Profile, Program};
use crate::{dotnet, shell};
use report::{Report, Row, Target};

const SUITES: &[Suite] = &[world::SUITE, core::SUITE, spawn::SUITE, owners::SUITE, csharp::SUITE];

struct Suite {
    name: &'static str,
    yardstick: Yardstick,
    /// Builds the programs, and returns a command for each.
    programs: fn(Profile) -> Result<Vec<Command>>,
    targets: fn() -> Vec<Target>,
}

/// One lookup in a .NET dictionary. Dividing by it makes figures of different machines comparable.
#[derive(Clone, Copy)]
enum Yardstick {
    /// Keys in random order: the measure of the figures quoted for single calls.
    Shuffled,
    /// Keys a fixed stride apart: the measure of the figures quoted for whole ticks.
    Strided,
}

impl Yardstick {
    fn command(self) -> Result<Command> {
        let mut command = dotnet::program("benches/yardstick/Yardstick.csproj")?;
        command.arg(match self {
            Self::Shuffled => "shuffled",
            Self::Strided => "strided",
        });
        Ok(command)
    }

    fn nanoseconds(self) -> Result<f64> {
        shell::read(&mut self.command()?)?.trim().parse().context("the yardstick printed no time")
    }
}

/// The usual `programs` of a suite: one, from the C or C++ files of a folder.
fn program_in(folder: &str, profile: Profile) -> Result<Vec<Command>> {
    Ok(vec![Program::from_folder(folder)?.build(profile)?])
}

pub fn run(selection: &[&str]) -> Result<()> {
    let Some((&name, cases)) = selection.split_first() else {
        return SUITES.iter().try_for_each(|suite| measure(suite, &[]));
    };
    let Some(suite) = SUITES.iter().find(|suite| suite.name == name) else {
        let names: Vec<_> = SUITES.iter().map(|suite| suite.name).collect();
        bail!("`{name}` is not a benchmark: {}", names.join(", "));
    };
    measure(suite, cases)
}

/// Builds every benchmark with its linter on, and times nothing.
pub fn check_builds() -> Result<()> {
    for suite in SUITES {
        suite.yardstick.command()?;
        (suite.programs)(Profile::Debug)?;
    }
    Ok(())
}

fn measure(suite: &Suite, cases: &[&str]) -> Result<()> {
    let programs = (suite.programs)(Profile::Release)?;
    // The yardstick runs before and after, and keeps its best, so a busy moment cannot flatter us.
    let mut yardstick_ns = suite.yardstick.nanoseconds()?;
    let mut rows = Vec::new();
    for mut program in programs {
        let mut lines = Vec::new();
        let status = shell::stream(program.args(cases), |line| {
            eprintln!("  {line}");
            lines.push(line.to_owned());
        })?;
        shell::succeeded(&program, status)?;
        for line in lines {
            rows.push(Row::parse(&line).with_context(|| format!("`{line}` is not a result"))?);
        }
    }
    ensure!(!rows.is_empty(), "no case of `{}` matches {cases:?}", suite.name);
    yardstick_ns = yardstick_ns.min(suite.yardstick.nanoseconds()?);

    let report = Report { rows, yardstick_ns };
    report.print(suite.name, &(suite.targets)());
    report.write_csv(suite.name)
}
