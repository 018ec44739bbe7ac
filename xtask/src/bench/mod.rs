//! `cargo xtask bench`: our figures beside the peers', the yardstick and the targets, in one run.

mod chart;
mod cliffs;
mod core;
mod csharp;
mod docs;
mod figures;
pub mod instructions;
mod owners;
pub mod peers;
mod scaling;
mod spawn;
mod table;
mod ticks;
mod updates;
mod views;
mod world;

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use crate::native::{Profile, Program};
use crate::test::Tally;
use crate::{dotnet, shell};
use figures::Figures;
use table::Table;
use ticks::Entrant;

/// The last three take long to build or to run, so they run only with `--all` or by name.
const SUITES: [Suite; 10] = [
    world::SUITE,
    updates::SUITE,
    scaling::SUITE,
    core::SUITE,
    spawn::SUITE,
    owners::SUITE,
    csharp::SUITE,
    cliffs::SUITE,
    views::SUITE,
    peers::SUITE,
];
const USUAL: &[Suite] = SUITES.split_at(SUITES.len() - 3).0;

#[derive(Clone, Copy)]
struct Suite {
    name: &'static str,
    yardstick: Yardstick,
    /// Builds the programs.
    work: fn(Profile) -> Result<Work>,
    /// The figures and their targets, for the terminal and the docs alike.
    tables: fn(&Figures) -> Vec<Table>,
}

#[derive(Default)]
struct Work {
    /// Each takes parts of case names as its arguments, checks its own results, and prints
    /// `case,subject,threads,ns` for each. A note may follow a comma, with figures as `name=number`.
    /// Where the subjects of a case are different programs, their notes give a `checksum=`.
    programs: Vec<Command>,
    entrants: Vec<Entrant>,
    /// Whether the instructions of the entrants' workloads are counted too.
    counts_instructions: bool,
    /// Where their targets are in lookups, the yardstick needs as many chances as the entrants.
    yardstick_takes_turns: bool,
}

impl Work {
    /// A program from the C or C++ files of each folder.
    fn of(folders: &[&str], profile: Profile) -> Result<Self> {
        let programs = folders.iter().map(|folder| Program::from_folder(folder)?.build(profile));
        Ok(Self { programs: programs.collect::<Result<_>>()?, ..Self::default() })
    }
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

    fn improve(self, figures: &mut Figures) -> Result<()> {
        figures.yardstick_ns = figures.yardstick_ns.min(self.nanoseconds()?);
        Ok(())
    }
}

pub fn run(arguments: &[&str]) -> Result<()> {
    match arguments {
        [] => measure_all(USUAL, &[]),
        ["--all"] => measure_all(&SUITES, &[]),
        ["--build", names @ ..] => build(&named_or_all(names)?, Profile::Release).map(drop),
        ["--write-docs"] => docs::write(&SUITES, docs::IfNotRun::Leave),
        ["--write-docs", names @ ..] => docs::write(&named_or_all(names)?, docs::IfNotRun::Fail),
        ["--write-counts"] => instructions::write_tables(),
        [flag, ..] if flag.starts_with('-') => bail!(
            "bench takes NAME [CASE...], --all, --build [NAME...], --write-docs [NAME...] or --write-counts"
        ),
        [name, cases @ ..] => measure_all(&[named(name)?], cases),
    }
}

fn named(name: &str) -> Result<Suite> {
    SUITES.into_iter().find(|suite| suite.name == name).with_context(|| {
        format!("`{name}` is not a benchmark: {}", SUITES.map(|suite| suite.name).join(", "))
    })
}

fn named_or_all(names: &[&str]) -> Result<Vec<Suite>> {
    if names.is_empty() {
        Ok(SUITES.to_vec())
    } else {
        names.iter().map(|name| named(name)).collect()
    }
}

/// Builds the benchmarks with their linters on, and plays those of World at a tiny size.
pub fn check(tally: &mut Tally) -> Result<()> {
    tally.check(docs::check(&SUITES))?;
    tally.check(cliffs::check())?;
    tally.check(updates::check())?;
    tally.check(views::check())?;
    let entrants = build(USUAL, Profile::Debug)?.into_iter().flat_map(|work| work.entrants);
    let mut entrants = ticks::choose(entrants.collect(), &["tiny"]);
    entrants.push(peers::managed_grid("tiny", Profile::Debug)?);
    entrants.iter().try_for_each(|entrant| tally.check(entrant.play(1).map(drop)))
}

/// Runs some cases of the programs for a test, with no yardstick.
fn read_results(programs: Vec<Command>, cases: &[&str]) -> Result<Figures> {
    let mut figures = Figures::new(f64::NAN);
    for mut program in programs {
        for line in shell::read(program.args(cases))?.lines() {
            figures.add_result(line).with_context(|| format!("`{line}` is not a result"))?;
        }
    }
    Ok(figures)
}

fn build(suites: &[Suite], profile: Profile) -> Result<Vec<Work>> {
    suites.iter().map(|suite| suite.yardstick.command().and((suite.work)(profile))).collect()
}

fn measure_all(suites: &[Suite], cases: &[&str]) -> Result<()> {
    let works = build(suites, Profile::Release)?;
    let mut tables = Vec::new();
    for (number, (suite, work)) in (1..).zip(suites.iter().zip(works)) {
        eprintln!("== {} ({number} of {})", suite.name, suites.len());
        let start = Instant::now();
        let figures = measure(suite, work, cases)?;
        let file = figures.write(suite.name, cases.is_empty())?;
        eprintln!("   took {:.0} s, and wrote {}", start.elapsed().as_secs_f64(), file.display());
        println!("\n{}: a yardstick lookup takes {:.1} ns\n", suite.name, figures.yardstick_ns);
        for table in (suite.tables)(&figures) {
            print!("{}", table.for_terminal());
            tables.push(table);
        }
    }
    println!("{}", table::summary(&tables, cases.is_empty()));
    if cases.is_empty() && suites.len() > 1 {
        let peers = if suites.len() < SUITES.len() {
            "the cliffs, the views and the peers (--all adds them), and "
        } else {
            ""
        };
        println!(
            "Not in this run: {peers}the Mirror adapter's 10×, which needs Mirror's own code."
        );
    }
    Ok(())
}

fn measure(suite: &Suite, work: Work, cases: &[&str]) -> Result<Figures> {
    // The yardstick runs before and after, and keeps its best, so a busy moment cannot flatter us.
    let mut figures = Figures::new(suite.yardstick.nanoseconds()?);
    let entrants = ticks::choose(work.entrants, cases);
    ticks::take_turns(&entrants, &mut figures, |figures| match work.yardstick_takes_turns {
        true => suite.yardstick.improve(figures),
        false => Ok(()),
    })?;
    for mut program in work.programs {
        let mut lines = Vec::new();
        let status = shell::stream(program.args(cases), |line| {
            eprintln!("  {line}");
            lines.push(line.to_owned());
        })?;
        shell::succeeded(&program, status)?;
        for line in lines {
            figures.add_result(&line).with_context(|| format!("`{line}` is not a result"))?;
        }
    }
    figures.ensure_agreement()?;
    ensure!(!figures.is_empty(), "no case of `{}` matches {cases:?}", suite.name);
    suite.yardstick.improve(&mut figures)?;
    if work.counts_instructions {
        instructions::count_workloads(&entrants, &mut figures)?;
    }
    Ok(figures)
}
