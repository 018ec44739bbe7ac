//! The steps that drive the library from C and C++.

use std::process::Command;

use anyhow::Result;

use super::Tally;
use crate::native::{self, Profile, Program};
use crate::{files, replay, shell, tools};

pub fn tests(tally: &mut Tally) -> Result<()> {
    test_programs(Profile::Debug)?.iter_mut().try_for_each(|test| tally.count(test))
}

/// Forks, float settings and resident memory, which Valgrind and the sanitizers would change.
pub fn hosts(tally: &mut Tally) -> Result<()> {
    programs_in("tests/host", Profile::Debug)?.iter_mut().try_for_each(|test| tally.count(test))
}

pub fn traces(tally: &mut Tally) -> Result<()> {
    replays(Profile::Debug)?.iter_mut().try_for_each(|replay| tally.count(replay))
}

pub fn tests_under_valgrind(tally: &mut Tally) -> Result<()> {
    under_valgrind(tally, &test_programs(Profile::Debug)?)
}

pub fn traces_under_valgrind(tally: &mut Tally) -> Result<()> {
    under_valgrind(tally, &replays(Profile::Release)?)
}

/// The same tests and traces against the optimised library, which is the one that ships.
pub fn release_build(tally: &mut Tally) -> Result<()> {
    let mut programs = test_programs(Profile::Release)?;
    programs.extend(replays(Profile::Release)?);
    if cfg!(target_os = "linux") {
        programs.extend(programs_in("tests/host", Profile::Release)?);
    }
    programs.iter_mut().try_for_each(|program| tally.count(program))
}

fn test_programs(profile: Profile) -> Result<Vec<Command>> {
    programs_in("tests/c", profile)
}

/// Each source file is a program.
fn programs_in(folder: &str, profile: Profile) -> Result<Vec<Command>> {
    let sources = files::with_extension(folder, &["c", "cpp"])?;
    Program::build_all(&sources.iter().map(Program::from_file).collect::<Vec<_>>(), profile)
}

fn replays(profile: Profile) -> Result<Vec<Command>> {
    native::install_compilers()?;
    shell::side_by_side(&replay::suites()?, |suite| replay::stored_traces(suite, profile))
}

fn under_valgrind(tally: &mut Tally, programs: &[Command]) -> Result<()> {
    let valgrind = tools::system_program("valgrind", &["valgrind"])?;
    let passed = shell::side_by_side(programs, |program| {
        let mut run = Command::new(&valgrind);
        run.args(["--quiet", "--error-exitcode=1", "--leak-check=full", "--fair-sched=yes"]);
        shell::read(run.arg(program.get_program()).args(program.get_args()))
    })?;
    tally.passed += passed.len();
    Ok(())
}
