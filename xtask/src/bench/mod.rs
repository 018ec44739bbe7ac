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

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, Args};

use crate::native::{Profile, Program};
use crate::test::Tally;
use crate::{bevy, dotnet, godot, mesh, shell};
use docs::IfNotRun;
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

#[derive(Args)]
#[command(group = ArgGroup::new("mode").args(["all", "build", "write_docs", "write_counts", "name"]))]
pub struct Options {
    /// One benchmark: world, updates, scaling, core, spawn, owners, csharp, cliffs, views, peers,
    /// godot, bevy or mesh
    name: Option<String>,
    /// Only the cases with these names, or with these in their names
    #[arg(value_name = "CASE")]
    cases: Vec<String>,
    /// Add cliffs, views and peers to the usual ones
    #[arg(long)]
    all: bool,
    /// Only build these benchmarks, or all
    #[arg(long, value_name = "NAME", num_args = 0..)]
    build: Option<Vec<String>>,
    /// Rewrite the tables and the chart in docs/performance.md from the last run of these, or of all
    #[arg(long, value_name = "NAME", num_args = 0..)]
    write_docs: Option<Vec<String>>,
    /// Rewrite the instruction counts that `test` compares with
    #[arg(long)]
    write_counts: bool,
}

type Integration = (&'static str, fn() -> Result<()>);

/// Each prints its own figures, and has no cases.
const INTEGRATIONS: [Integration; 3] =
    [("godot", godot::bench), ("bevy", bevy::bench), ("mesh", mesh::bench)];

pub fn run(options: &Options) -> Result<()> {
    match options {
        Options { name: Some(name), cases, .. } => {
            let cases: Vec<&str> = cases.iter().map(String::as_str).collect();
            match INTEGRATIONS.iter().find(|(other, _)| other == name) {
                Some((_, bench)) => ensure_each_is_found(name, &cases, []).and_then(|()| bench()),
                None => measure_all(&[named(name)?], &cases),
            }
        }
        Options { build: Some(names), .. } => {
            build(&named_or_all(names)?, Profile::Release).map(drop)
        }
        Options { write_docs: Some(names), .. } => {
            let if_not_run = if names.is_empty() { IfNotRun::Leave } else { IfNotRun::Fail };
            docs::write(&named_or_all(names)?, if_not_run)
        }
        Options { write_counts: true, .. } => instructions::write_tables(),
        Options { all, .. } => measure_all(if *all { &SUITES } else { USUAL }, &[]),
    }
}

/// A case that chooses nothing is a mistake, even beside one that does.
fn ensure_each_is_found<'a>(
    suite: &str,
    cases: &[&str],
    names: impl IntoIterator<Item = &'a str> + Clone,
) -> Result<()> {
    for case in cases {
        let is_found = names.clone().into_iter().any(|name| name.contains(case));
        ensure!(is_found, "no case of `{suite}` matches `{case}`");
    }
    Ok(())
}

fn named(name: &str) -> Result<Suite> {
    SUITES.into_iter().find(|suite| suite.name == name).with_context(|| {
        format!("`{name}` is not a benchmark: {}", SUITES.map(|suite| suite.name).join(", "))
    })
}

fn named_or_all(names: &[String]) -> Result<Vec<Suite>> {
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
    let entrants = ticks::choose(work.entrants, cases);
    // Programs keep their cases to themselves, so with any of those only the results can tell.
    if work.programs.is_empty() {
        ensure_each_is_found(suite.name, cases, entrants.iter().map(|one| &*one.key.case))?;
    }
    // The yardstick runs before and after, and keeps its best, so a busy moment cannot flatter us.
    let mut figures = Figures::new(suite.yardstick.nanoseconds()?);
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
    ensure_each_is_found(suite.name, cases, figures.cases())?;
    ensure!(figures.cases().next().is_some(), "`{}` gave no figures", suite.name);
    suite.yardstick.improve(&mut figures)?;
    if work.counts_instructions {
        instructions::count_workloads(&entrants, &mut figures)?;
    }
    Ok(figures)
}
