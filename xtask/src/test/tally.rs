//! Adds up the counts that test programs print.

use std::fmt;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell;

#[derive(Default)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
}

impl Tally {
    /// Counts a check that passes or fails as a whole.
    pub fn check(&mut self, outcome: Result<()>) -> Result<()> {
        self.passed += usize::from(outcome.is_ok());
        outcome
    }

    /// Runs a program that prints `N passed` and `N failed`. One that passes nothing has failed.
    pub fn count(&mut self, command: &mut Command) -> Result<()> {
        let (passed_before, failed_before) = (self.passed, self.failed);
        let status = shell::stream(command, |line| match counts(line) {
            Some((passed, failed)) => {
                // Worded unlike the total, so that a reader of the log finds just one of those.
                println!("   passes: {passed}, failures: {failed}");
                self.passed += passed;
                self.failed += failed;
            }
            None if line.is_empty() => {}
            None => println!("{line}"),
        })?;
        shell::succeeded(command, status)?;
        ensure!(self.failed == failed_before, "{:?} reported failures", command.get_program());
        ensure!(self.passed > passed_before, "{:?} ran no test", command.get_program());
        Ok(())
    }
}

/// Reads both our `3 passed, 0 failed` and Cargo's `test result: ok. 3 passed; 0 failed; ...`.
fn counts(line: &str) -> Option<(usize, usize)> {
    let number_before = |word: &str| line.split_once(word)?.0.rsplit(' ').next()?.parse().ok();
    number_before(" passed").zip(number_before(" failed"))
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} passed, {} failed", self.passed, self.failed)?;
        if self.skipped > 0 {
            write!(formatter, ", {} skipped", self.skipped)?;
        }
        Ok(())
    }
}
