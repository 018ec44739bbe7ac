//! What a run costs each client, and how far its copies are behind the server.

use std::fmt::Write;
use std::ops::Range;

use anyhow::Result;
use nearcast::world::Changes;

use crate::client::Client;
use crate::game::{ENTITIES, TICKS_PER_SECOND};
use crate::server::Server;
use crate::state::Id;

/// Copies are sorted by their distance from the player, into bands of this many metres.
pub const BAND_WIDTH: usize = 10;
pub const BANDS: usize = 12;
pub const SUBJECTS: [&str; 2] = ["Nearcast's updates", "everything to every holder"];

#[derive(Debug, Default, PartialEq)]
pub struct Figures {
    bytes: u64,
    client_ticks: u64,
    copies: u64,
    /// For each band, how many copies were stale by 0 ticks, by 1, and so on.
    staleness: [Vec<u64>; BANDS],
    /// For each entity, its position and the last tick on which that did not change.
    rests: Vec<([f32; 2], u32)>,
    pub reused_ids: u64,
    pub old_fields: u64,
    pub early_updates: u64,
}

impl Figures {
    pub fn count_reused_ids(&mut self, changes: &Changes) {
        for change in changes.iter() {
            let reused = change.leaves.iter().filter(|id| change.enters.contains(id));
            self.reused_ids += reused.count() as u64;
        }
    }

    pub fn note_moves(&mut self, server: &Server) {
        self.rests.resize(usize::from(ENTITIES) + 1, Default::default());
        for (id, rest) in (0..).zip(&mut self.rests) {
            let position = server.game.actor(id).state.position;
            *rest = (position, if position == rest.0 { server.now() } else { rest.1 });
        }
    }

    pub fn measure<'a>(
        &mut self,
        server: &Server,
        clients: impl Iterator<Item = (Id, &'a Client)>,
        bytes: u64,
    ) {
        self.bytes += bytes;
        for (player, client) in clients {
            self.client_ticks += 1;
            self.copies += client.replicas.len() as u64;
            let [x, z] = server.game.place(player);
            for (&id, replica) in &client.replicas {
                let (position, rested) = self.rests[usize::from(id)];
                let (dx, dz) = (position[0] - x, position[1] - z);
                let band = (dx * dx + dz * dz).sqrt() as usize / BAND_WIDTH;
                // What stands still or rides needs no updates, and would flatter the figures.
                if band < BANDS && rested < server.now() {
                    let ticks = (server.now() - replica.dates[0].max(rested)) as usize;
                    let counts = &mut self.staleness[band];
                    counts.resize(counts.len().max(ticks + 1), 0);
                    counts[ticks] += 1;
                }
            }
        }
    }

    pub fn copies_per_client(&self) -> u64 {
        self.copies / self.client_ticks.max(1)
    }

    pub fn bytes_per_tick(&self) -> f64 {
        self.bytes as f64 / self.client_ticks as f64
    }

    /// The mean and the 99th percentile, in milliseconds. Nothing if no copy was in those bands.
    pub fn staleness(&self, bands: Range<usize>) -> Option<(f64, f64)> {
        let counts = self.staleness[bands].iter().flat_map(|counts| (0..).zip(counts));
        let mut counts: Vec<(u64, &u64)> = counts.collect();
        counts.sort_unstable();
        let total: u64 = counts.iter().map(|&(_, count)| count).sum();
        let sum: u64 = counts.iter().map(|&(ticks, count)| ticks * count).sum();
        let mut so_far = 0;
        let &(percentile, _) = counts.iter().find(|&&(_, count)| {
            so_far += count;
            so_far * 100 >= total * 99
        })?;
        let tick = 1000.0 / f64::from(TICKS_PER_SECOND);
        Some((sum as f64 / total as f64 * tick, percentile as f64 * tick))
    }
}

/// In Markdown, as the performance page has it.
pub fn table(runs: [&Figures; 2]) -> Result<String> {
    let mut table =
        "| sent | bytes a tick | kB/s | stale within 30 m | 30 to 60 m | 60 to 120 m |\n\
                     |---|---|---|---|---|---|\n"
            .to_owned();
    for (subject, figures) in SUBJECTS.iter().zip(runs) {
        let bytes = figures.bytes_per_tick();
        let rate = bytes * f64::from(TICKS_PER_SECOND) / 1000.0;
        write!(table, "| {subject} | {bytes:.0} | {rate:.1} |")?;
        for bands in [0..3, 3..6, 6..BANDS] {
            match figures.staleness(bands) {
                Some((mean, percentile)) => write!(table, " {mean:.0} ms ({percentile:.0}) |")?,
                None => table += " no copies |",
            }
        }
        table += "\n";
    }
    Ok(table)
}
