//! Nearcast's task runner. Run `cargo xtask` for its commands.

mod api;
mod archive;
mod arena;
mod bench;
mod bevy;
mod csharp;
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
mod tools;
mod unity;

use std::env;
use std::process::ExitCode;

use anyhow::{Result, bail};

use native::Profile;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  demo                     build the library and run the demo through the C ABI
  test [--all] [STEP...]   run the linters and tests; --all adds the slow ones
  replay SUITE [FILE...]   replay traces through the C ABI; with no file, those in tests/traces
  bench [--all | NAME [CASE...]]
                           run the benchmarks; --all adds cliffs, views and peers; CASE is part of a name
  bench --build [NAME...]  only build them
  bench --write-docs [NAME...]
                           rewrite the tables and the chart in docs/performance.md from the last run
  bench --write-counts     rewrite the instruction counts that `test` compares with
  fuzz [TARGET...] [--seconds N] [--save] [--replay FILE]
                           fuzz each object's C calls against a model, by default for 600 seconds;
                           --save rewrites fuzz/corpus, and --replay prints the calls of one input
  package [--all | PLATFORM...] [--branch NAME]
                           write every package to target/dist, by default for this machine alone;
                           --branch also commits the Unity package to that git branch
  arena [OPTION...]        run a game server and its bots over lossy UDP; --help lists the options
  mesh [OPTION...]         run a world on several servers over NATS; --help lists the options
  generate [PART...]       rewrite what is generated; PART is `bindings` (the C header and the raw C#
                           imports), `metas` (Unity's .meta files) or `api` (the listings in api/)";

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match run(&arguments) {
        Ok(code) => code,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[&str]) -> Result<ExitCode> {
    match arguments {
        _ if env::var_os(fuzz::AS_COMPILER).is_some() => return fuzz::compile(arguments),
        ["demo"] => shell::run(&mut native::demo(Profile::Release)?)?,
        ["test", options @ ..] => return test::run(options),
        ["replay", suite, files @ ..] => return replay::run(suite, files),
        ["bench", "godot"] => godot::bench()?,
        ["bench", "bevy"] => bevy::bench()?,
        ["bench", "mesh"] => mesh::bench()?,
        ["package", "godot"] => godot::package(&files::target()?.join("dist"))?,
        ["package", "mesh"] => mesh::package(&files::target()?.join("dist"))?,
        ["bench", selection @ ..] => bench::run(selection)?,
        ["fuzz", options @ ..] => fuzz::run(options)?,
        ["package", options @ ..] => package::run(options)?,
        ["arena", options @ ..] => return arena::run(options),
        ["mesh", options @ ..] => return mesh::run(options),
        ["generate", parts @ ..] => generate::run(parts)?,
        [] | ["help" | "--help" | "-h"] => println!("{USAGE}"),
        _ => bail!("`{}` is not a command\n\n{USAGE}", arguments.join(" ")),
    }
    Ok(ExitCode::SUCCESS)
}
