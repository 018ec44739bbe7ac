//! A world on several servers: workers and gateways that talk through NATS. See `docs/mesh.md`.
//!
//! `wire`, `bus`, `worker` and `gateway` are the mesh, and `scenario` stands in for a game.
//! `conductor` starts the processes, ticks them through `control`, and checks what players are told.

mod bus;
mod conductor;
mod control;
mod gateway;
mod options;
mod scenario;
mod wire;
mod worker;

use std::process::ExitCode;

use anyhow::Result;

use options::Options;
use wire::Address;

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    match run().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

async fn run() -> Result<()> {
    if std::env::args_os().nth(1).is_some_and(|word| word == control::NODE_FLAG) {
        let setup: control::Setup = control::read_setup().await?;
        return match setup.address {
            Address::Worker(number) => {
                control::serve(worker::Worker::new(number, setup.scenario)?, setup).await
            }
            Address::Gateway(number) => {
                control::serve(gateway::Gateway::new(number, setup)?, setup).await
            }
        };
    }
    match Options::parse()? {
        Some(options) => conductor::run(options).await?,
        None => println!("{}", options::USAGE),
    }
    Ok(())
}
