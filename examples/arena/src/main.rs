//! A game server and its bots, over UDP on loopback that loses, delays and reorders packets.
//!
//! To build on it, take `server`, `client`, `protocol`, `state` and `transport`. `game` stands for
//! your own, and the other modules run, check and measure those.

mod arena;
mod bad_network;
mod chart;
mod checks;
mod client;
mod everything;
mod figures;
mod game;
mod protocol;
mod server;
mod state;
#[cfg(test)]
mod tests;
mod transport;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use arena::{Arena, Settings};

fn main() -> Result<ExitCode> {
    let flags = xflags::parse_or_exit! {
        /// How many bots play, from 1 to 1000. The default is 200.
        optional --clients count: u16
        /// The share of packets lost each way, up to 30. The default is 10.
        optional --loss percent: u8
        /// Each client's bytes of updates a tick, from 50 to 1100. The default is 600.
        optional --bytes count: u32
        /// How many ticks to measure, from 1 to 100000. The default is 150.
        optional --ticks count: u32
        /// Decides the game, and what happens to each packet. The default is 1.
        optional --seed number: u64
        /// Where to write the chart.
        optional --chart path: PathBuf
    };
    let defaults = Settings::default();
    let settings = Settings {
        clients: flags.clients.unwrap_or(defaults.clients),
        loss_percent: flags.loss.unwrap_or(defaults.loss_percent),
        bytes_per_tick: flags.bytes.unwrap_or(defaults.bytes_per_tick),
        ticks: flags.ticks.unwrap_or(defaults.ticks),
        seed: flags.seed.unwrap_or(defaults.seed),
        ..defaults
    };
    let Settings { clients, loss_percent, bytes_per_tick, ticks, .. } = settings;
    ensure!((1..=1000).contains(&clients), "--clients must be from 1 to 1000");
    ensure!(loss_percent <= 30, "--loss must be at most 30");
    ensure!((50..=1100).contains(&bytes_per_tick), "--bytes must be from 50 to 1100");
    ensure!((1..=100_000).contains(&ticks), "--ticks must be from 1 to 100000");

    let title = format!(
        "{clients} clients, {} entities, {loss_percent}% loss, updates limited to {bytes_per_tick} bytes",
        game::ENTITIES
    );
    println!("{title}\n");
    let (mut verdict, ours) = Arena::new(settings)?.run()?;
    let (other, theirs) = Arena::new(Settings { sends_everything: true, ..settings })?.run()?;
    for (check, failures) in other.failures {
        let failures = failures.iter().map(|failure| format!("sending everything, {failure}"));
        verdict.failures.entry(check).or_default().extend(failures);
    }

    println!("{}", figures::table([&ours, &theirs])?);
    println!("Staleness is the mean, with the 99th percentile in brackets.");
    println!("A client held {} entities on average.", ours.copies_per_client());
    println!("An id left and entered in one list {} times.", ours.reused_ids);
    println!("{} fields came after newer ones, and were ignored.", ours.old_fields);
    println!(
        "{} lists of updates overtook their enters or leaves, and waited.",
        ours.early_updates
    );
    if let Some(path) = flags.chart {
        fs::write(&path, chart::draw(&title, [&ours, &theirs])?)
            .with_context(|| format!("cannot write {}", path.display()))?;
        println!("The chart is in {}.", path.display());
    }
    println!("\n{verdict}");
    Ok(if verdict.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
