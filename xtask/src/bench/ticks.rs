//! Times the World workloads by one rule, whatever the subject and its language.
//!
//! A subject is a program whose last two arguments are a workload and a number of runs. It fails on a
//! wrong checksum. For each run it prints a line: the nanoseconds of each tick, then any `name=number`.
//! Where the right checksum is not on record, it prints `checksum=`, on which the subjects must agree.
//! Every turn is a new process, so peak memory is that of one world.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};

use super::figures::{Figures, Key, NS};
use super::table::time;
use crate::shell;

const TICKS: usize = 100;
/// Until then the margins are still filling.
const UNTIMED_TICKS: usize = 40;
/// A peer that is not the fastest gets no more turns after this long.
const SLOW_PEER_SECONDS: f64 = 3.0;

#[derive(Clone, Copy)]
pub struct Turns {
    pub count: u32,
    /// Several short runs in a process let a JIT compiler finish.
    pub runs_each: u32,
}

impl Turns {
    pub const fn of(count: u32, runs_each: u32) -> Self {
        Self { count, runs_each }
    }
}

/// One subject on one workload.
pub struct Entrant {
    pub key: Key,
    pub command: Command,
    pub turns: Turns,
    pub is_peer: bool,
    /// Too small to mean anything or too slow for every run, so it runs only when it is named.
    pub is_optional: bool,
}

struct Run {
    ticks: [f64; TICKS],
    note: String,
}

impl Run {
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.splitn(TICKS + 1, ' ');
        let ticks: Option<Vec<f64>> =
            words.by_ref().take(TICKS).map(|ns| ns.parse().ok()).collect();
        Some(Self { ticks: ticks?.try_into().ok()?, note: words.next().unwrap_or("").into() })
    }
}

/// Each tick's best time. That drops the machine's noise, and keeps ticks that really are slow.
#[derive(Default)]
pub struct Best {
    runs: Vec<Run>,
    seconds: f64,
}

impl Best {
    fn ticks(&self) -> [f64; TICKS] {
        std::array::from_fn(|tick| {
            self.runs.iter().map(|run| run.ticks[tick]).fold(f64::NAN, f64::min)
        })
    }

    fn mean(&self) -> f64 {
        self.ticks()[UNTIMED_TICKS..].iter().sum::<f64>() / (TICKS - UNTIMED_TICKS) as f64
    }

    pub fn record(&self, key: &Key, figures: &mut Figures) {
        let ticks = self.ticks();
        figures.add(key, NS, self.mean());
        figures.add(key, "first", ticks[0]);
        for (prefix, ticks) in [("", &ticks[UNTIMED_TICKS..]), ("later-", &ticks[1..])] {
            let mut sorted = ticks.to_vec();
            sorted.sort_by(f64::total_cmp);
            figures.add(key, &format!("{prefix}median"), sorted[sorted.len() / 2]);
            figures.add(key, &format!("{prefix}worst"), sorted[sorted.len() - 1]);
        }
        figures.add(key, "runs", self.runs.len() as f64);
        // The first run's figures are the ones that are read, and the checksums of all must agree.
        self.runs.iter().take(1).for_each(|run| figures.add_note(key, &run.note));
        self.runs.iter().skip(1).for_each(|run| figures.add_checksum(key, &run.note));
    }
}

impl Entrant {
    pub fn new(key: Key, command: Command, turns: Turns) -> Self {
        Self { is_optional: key.case == "tiny", key, command, turns, is_peer: false }
    }

    pub fn play(&self, runs: u32) -> Result<Best> {
        let start = Instant::now();
        let output =
            shell::read(shell::copy(&self.command).args([&self.key.case, &runs.to_string()]))?;
        let found: Option<Vec<Run>> = output.lines().map(Run::parse).collect();
        let found = found.filter(|found| found.len() == runs as usize);
        let runs =
            found.with_context(|| format!("`{output}` is not {runs} runs of {}", self.key))?;
        Ok(Best { runs, seconds: start.elapsed().as_secs_f64() })
    }
}

/// A case that is a workload's whole name chooses it alone, or `mmo` could never run by itself.
pub fn choose(mut entrants: Vec<Entrant>, cases: &[&str]) -> Vec<Entrant> {
    let (names, parts): (Vec<&str>, Vec<&str>) =
        cases.iter().partition(|&&case| entrants.iter().any(|entrant| entrant.key.case == case));
    entrants.retain(|Entrant { key, is_optional, .. }| {
        let is_matched = cases.is_empty() || parts.iter().any(|part| key.case.contains(part));
        names.contains(&key.case.as_str()) || is_matched && !is_optional
    });
    entrants
}

/// The entrants take turns, so that a busy spell on the machine hits them alike.
pub fn take_turns(
    entrants: &[Entrant],
    figures: &mut Figures,
    between_turns: impl Fn(&mut Figures) -> Result<()>,
) -> Result<()> {
    let mut bests: Vec<Best> = entrants.iter().map(|_| Best::default()).collect();
    for turn in 1..=entrants.iter().map(|entrant| entrant.turns.count).max().unwrap_or(0) {
        if turn > 1 {
            between_turns(figures)?;
        }
        for (number, entrant @ Entrant { key, turns, .. }) in entrants.iter().enumerate() {
            let is_beaten = entrants.iter().zip(&bests).any(|(other, best)| {
                other.is_peer && other.key.case == key.case && best.mean() < bests[number].mean()
            });
            let is_retired =
                entrant.is_peer && is_beaten && bests[number].seconds > SLOW_PEER_SECONDS;
            if turn > turns.count || is_retired {
                continue;
            }
            let threads = if key.threads == 1 { "" } else { " on two" };
            eprint!(
                "  turn {turn} of {}: {:15} {:15} ",
                turns.count,
                key.case,
                key.subject.clone() + threads
            );
            let played = entrant.play(turns.runs_each)?;
            eprintln!("{}", time(played.mean()));
            bests[number].runs.extend(played.runs);
            bests[number].seconds += played.seconds;
        }
    }
    entrants.iter().zip(&bests).for_each(|(entrant, best)| best.record(&entrant.key, figures));
    Ok(())
}
