//! A short game on the mesh: ships sail a sea, and players steer some of them. See `docs/mesh.md`.
//!
//! `sea`, `worker`, `gateway` and `client` are the game, and `clock` paces a node. `launch` runs it all
//! on one machine and checks it, which a real game has no need of.

mod arguments;
mod client;
mod clock;
mod gateway;
mod launch;
mod report;
mod sea;
mod worker;

use std::process::ExitCode;

use anyhow::Result;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use arguments::{Arguments, Role};
use clock::Clock;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let arguments = Arguments::parse()?;
    let Arguments { ref sea, is_launched, .. } = arguments;
    let level = if is_launched { LevelFilter::WARN } else { LevelFilter::INFO };
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(std::io::stderr))
        .with(Targets::new().with_target("nearcast_mesh", level))
        .init();

    clock::catch_signals()?;
    match arguments.role {
        Role::Worker => worker::run(sea, Clock::start(sea.tick(), is_launched)),
        Role::Gateway => {
            let players = sea.players_of(arguments.number, arguments.gateways);
            gateway::run(sea, players, Clock::start(sea.tick(), is_launched))
        }
        Role::Launcher => launch::play(&arguments),
        Role::Benchmark => launch::bench(),
        Role::Help => {
            println!("{}", arguments::USAGE);
            Ok(())
        }
    }
}
