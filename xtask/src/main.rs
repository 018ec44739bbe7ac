//! Nearcast's task runner. Run `cargo xtask` for its commands.

mod api;
mod archive;
mod arena;
mod bench;
mod bevy;
mod csharp;
mod debian;
mod dotnet;
mod files;
mod fuzz;
mod generate;
mod godot;
mod mesh;
mod native;
mod package;
mod replay;
mod shell;
mod test;
mod tokens;
mod tools;
mod unity;

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser};

use native::Profile;

/// Builds, tests, measures and packs Nearcast.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the library and run the demo through the C ABI
    Demo,
    /// Run the linters and tests
    Test(test::Options),
    /// Replay traces through the C ABI
    Replay {
        suite: String,
        /// With none, the suite's own in tests/traces
        #[arg(value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Run the benchmarks
    Bench(bench::Options),
    /// Fuzz each object's C calls against a model
    Fuzz(fuzz::Options),
    /// Write packages to target/dist
    Package(package::request::Options),
    /// Run a game server and its bots over lossy UDP
    Arena(PassedOn),
    /// Run a world on several servers over NATS
    Mesh(PassedOn),
    /// Rewrite what is generated
    Generate {
        #[arg(value_name = "PART")]
        parts: Vec<generate::Part>,
    },
}

/// The options of another program, `--help` among them.
#[derive(Args)]
#[command(disable_help_flag = true)]
struct PassedOn {
    /// For the program itself. --help lists them
    #[arg(value_name = "OPTION", trailing_var_arg = true, allow_hyphen_values = true)]
    options: Vec<String>,
}

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode> {
    if env::var_os(fuzz::AS_COMPILER).is_some() {
        return fuzz::compile(&env::args().skip(1).collect::<Vec<_>>());
    }
    // Running it bare is how one asks for the commands, and is no mistake.
    let task = if env::args_os().len() == 1 {
        Task::parse_from(["xtask", "--help"])
    } else {
        Task::parse()
    };
    match task {
        Task::Demo => shell::run(&mut native::demo(Profile::Release)?)?,
        Task::Test(options) => return test::run(&options),
        Task::Replay { suite, files } => return replay::run(&suite, &files),
        Task::Bench(options) => bench::run(&options)?,
        Task::Fuzz(options) => fuzz::run(options)?,
        Task::Package(options) => package::run(&options)?,
        Task::Arena(passed) => return arena::run(&words(&passed.options)),
        Task::Mesh(passed) => return mesh::run(&words(&passed.options)),
        Task::Generate { parts } => generate::run(&parts)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn words(strings: &[String]) -> Vec<&str> {
    strings.iter().map(String::as_str).collect()
}

#[cfg(test)]
mod tests;
