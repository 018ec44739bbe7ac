//! Brokers and other processes for the tests. Each listens on 127.0.0.1 only, and ends with its test.

#![allow(dead_code, reason = "each test program uses some of it")]

pub(crate) mod broker;
pub(crate) mod client;
pub(crate) mod logs;
pub(crate) mod proxy;

use std::process::{Child, Command};
use std::thread;
use std::time::{Duration, Instant};

pub(crate) use logs::show_logs;
use rustix::process::{Pid, Signal, kill_process};

/// Far more than anything should take, so that a busy machine fails no test.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// Calls `is_met` about a hundred times a second until it is.
#[track_caller]
pub(crate) fn wait_until(what: &str, mut is_met: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_met() {
        assert!(began.elapsed() < PATIENCE, "timed out waiting until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// Killed when it is dropped.
pub(crate) struct Process(pub(crate) Child);

impl Process {
    pub(crate) fn start(command: &mut Command) -> Self {
        let program = command.get_program().to_owned();
        Self(command.spawn().unwrap_or_else(|error| panic!("cannot start {program:?}: {error}")))
    }

    pub(crate) fn pause(&self) {
        kill_process(Pid::from_child(&self.0), Signal::STOP).unwrap();
    }

    pub(crate) fn resume(&self) {
        kill_process(Pid::from_child(&self.0), Signal::CONT).unwrap();
    }

    pub(crate) fn kill(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }

    pub(crate) fn has_ended(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
