//! Runs other programs, and says which one failed.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, iter, thread};

use anyhow::{Context, Result, ensure};

use crate::files;

/// The Cargo that started us, set to run at the project's root.
pub fn cargo(arguments: &[&str]) -> Command {
    cargo_at(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()), arguments)
}

/// The same, with another toolchain's Cargo.
pub fn cargo_at(program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.current_dir(files::root()).args(arguments);
    // `cargo run` describes xtask in these. Build scripts that watch them would run again.
    for (name, _) in env::vars_os() {
        let name = name.to_string_lossy();
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&*name);
        }
    }
    command
}

/// The compiler that [`cargo`] uses.
pub fn rustc() -> Command {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.current_dir(files::root());
    rustc
}

/// Cargo in one of the crates outside the workspace, with a folder of its own under ours for output.
pub fn cargo_in(folder: &str, arguments: &[&str]) -> Result<Command> {
    let mut cargo = cargo(arguments);
    let folder = files::root().join(folder);
    cargo.env("CARGO_TARGET_DIR", files::target()?.join(files::stem(&folder))).current_dir(folder);
    Ok(cargo)
}

/// The same program, arguments and environment, to which more can be added.
pub fn copy(command: &Command) -> Command {
    let mut copy = Command::new(command.get_program());
    copy.args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => copy.env(name, value),
            None => copy.env_remove(name),
        };
    }
    copy
}

pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| cannot_start(command))?;
    succeeded(command, status)
}

/// Returns what the program printed. Its error stream still reaches the user.
pub fn read(command: &mut Command) -> Result<String> {
    let output =
        command.stderr(Stdio::inherit()).output().with_context(|| cannot_start(command))?;
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    succeeded(command, output.status).inspect_err(|_| print!("{text}"))?;
    Ok(text)
}

/// Hands over each line that the program prints, as it comes.
pub fn stream(command: &mut Command, mut on_line: impl FnMut(&str)) -> Result<ExitStatus> {
    let mut child =
        command.stdout(Stdio::piped()).spawn().with_context(|| cannot_start(command))?;
    for line in BufReader::new(child.stdout.take().context("no output pipe")?).split(b'\n') {
        on_line(String::from_utf8_lossy(&line?).trim_end());
    }
    Ok(child.wait()?)
}

/// Does `work` for each item, on every core. The results are in the items' order.
pub fn side_by_side<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let take_one = || {
        let number = next.fetch_add(1, Relaxed);
        Some((number, work(items.get(number)?)))
    };
    let cores = thread::available_parallelism()?.get();
    let mut results: Vec<_> = thread::scope(|scope| {
        let start = |_| scope.spawn(|| iter::from_fn(take_one).collect::<Vec<_>>());
        let threads: Vec<_> = (0..cores).map(start).collect();
        threads.into_iter().flat_map(|thread| thread.join().expect("a task panicked")).collect()
    });
    results.sort_by_key(|&(number, _)| number);
    results.into_iter().map(|(_, result)| result).collect()
}

pub fn succeeded(command: &Command, status: ExitStatus) -> Result<()> {
    ensure!(status.success(), "`{}` failed ({status})", describe(command));
    Ok(())
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start `{}`", describe(command))
}

fn describe(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}
