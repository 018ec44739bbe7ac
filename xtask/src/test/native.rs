//! The steps that drive the library from C and C++.

use std::process::Command;

use anyhow::Result;

use super::Tally;
use crate::native::{Profile, Program};
use crate::{files, replay, shell, tools};

pub fn tests(tally: &mut Tally) -> Result<()> {
    test_programs(Profile::Debug)?.iter_mut().try_for_each(|test| tally.count(test))
}

pub fn traces(tally: &mut Tally) -> Result<()> {
    replays(Profile::Debug)?.iter_mut().try_for_each(|replay| tally.count(replay))
}

pub fn tests_under_valgrind(tally: &mut Tally) -> Result<()> {
    test_programs(Profile::Debug)?.iter().try_for_each(|test| under_valgrind(tally, test))
}

pub fn traces_under_valgrind(tally: &mut Tally) -> Result<()> {
    replays(Profile::Release)?.iter().try_for_each(|replay| under_valgrind(tally, replay))
}

/// The same tests and traces against the optimised library, which is the one that ships.
pub fn release_build(tally: &mut Tally) -> Result<()> {
    let mut programs = test_programs(Profile::Release)?;
    programs.extend(replays(Profile::Release)?);
    programs.iter_mut().try_for_each(|program| tally.count(program))
}

/// Each source file under `tests/c` is a program.
fn test_programs(profile: Profile) -> Result<Vec<Command>> {
    let sources = files::with_extension("tests/c", &["c", "cpp"])?;
    sources.iter().map(|source| Program::from_file(source).build(profile)).collect()
}

fn replays(profile: Profile) -> Result<Vec<Command>> {
    replay::suites()?.iter().map(|suite| replay::stored_traces(suite, profile)).collect()
}

fn under_valgrind(tally: &mut Tally, program: &Command) -> Result<()> {
    let mut valgrind = Command::new(tools::system_program("valgrind", &["valgrind"])?);
    valgrind.args(["--quiet", "--error-exitcode=1", "--leak-check=full", "--fair-sched=yes"]);
    valgrind.arg(program.get_program()).args(program.get_args());
    tally.check(shell::read(&mut valgrind).map(drop))
}
