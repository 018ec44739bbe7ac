//! World beside what a user could pick instead, and the checks of their crate, `benches/peers`.

use std::env::consts::EXE_SUFFIX;
use std::process::Command;

use anyhow::Result;

use super::figures::{Figures, Key, OURS};
use super::table::{Table, memory, time, times};
use super::ticks::{Entrant, Turns};
use super::{Suite, Work, Yardstick, csharp, scaling, views, world};
use crate::csharp::Runtime;
use crate::native::{self, Profile};
use crate::test::Tally;
use crate::{files, shell, tools};

pub(super) const SUITE: Suite =
    Suite { name: "peers", yardstick: Yardstick::Strided, work, tables };

const RUST_PEERS: [&str; 3] = ["grid", "flat_spatial", "kiddo"];
const MANAGED: &str = "managed";
pub(super) const SUBJECTS: [&str; 5] = [OURS, RUST_PEERS[0], RUST_PEERS[1], RUST_PEERS[2], MANAGED];

/// Each with the gain wanted over the fastest Rust peer.
pub(super) const WORKLOADS: [(&str, f64); 7] = [
    ("town", 7.0),
    ("mmo", 8.0),
    ("crowd", 120.0),
    ("idle", 100.0),
    ("huge", 7.0),
    ("highway", 5.0),
    ("shooter", 2.5),
];

const ON_TWO_THREADS: [&str; 2] = ["mmo", "huge"];

fn turns(workload: &str) -> Turns {
    match workload {
        "town" | "shooter" => Turns::of(3, 2),
        _ => Turns::of(2, 1),
    }
}

fn work(profile: Profile) -> Result<Work> {
    build()?;
    let mut entrants = Vec::new();
    for (name, _) in WORKLOADS {
        entrants.push(world::entrant(Key::ours(name), turns(name), profile)?);
        if ON_TWO_THREADS.contains(&name) {
            entrants.push(world::entrant(Key::on_two_threads(name), turns(name), profile)?);
        }
        for subject in RUST_PEERS {
            entrants.push(rust_peer(name, subject)?);
        }
        entrants.push(managed_grid(name, profile)?);
    }
    Ok(Work { entrants, ..Work::default() })
}

pub(super) fn managed_grid(workload: &str, profile: Profile) -> Result<Entrant> {
    let command = csharp::world_program(Runtime::CoreClr, MANAGED, profile)?;
    let entrant = Entrant::new(Key::new(workload, MANAGED), command, turns(workload));
    Ok(Entrant { is_peer: true, is_optional: workload == "huge", ..entrant })
}

fn rust_peer(workload: &str, subject: &str) -> Result<Entrant> {
    let entrant = Entrant::new(Key::new(workload, subject), program(subject)?, turns(workload));
    Ok(Entrant { is_peer: true, ..entrant })
}

/// The peers of the searches in `benches/views`.
pub(super) fn searches() -> Result<Command> {
    build()?;
    program("searches")
}

fn program(first_argument: &str) -> Result<Command> {
    let program = format!("peers/release/nearcast-peers{EXE_SUFFIX}");
    let mut command = Command::new(files::target()?.join(program));
    command.arg(first_argument);
    Ok(command)
}

fn tables(figures: &Figures) -> Vec<Table> {
    let headings =
        [&["workload"], &SUBJECTS[..], &["gain over the fastest in Rust", "gain on two threads"]]
            .concat();
    let mut ticks = Table::new("peers", &headings);
    let mut others = Table::new(
        "peers-others",
        &[
            "workload",
            "worst tick",
            "best peer's",
            "first tick",
            "best peer's",
            "its gain",
            "peak memory",
            "best peer's",
        ],
    );
    for (name, gain) in WORKLOADS {
        let of = |subject, figure| figures.get(&Key::new(name, subject), figure);
        let best =
            |figure| RUST_PEERS.map(|peer| of(peer, figure)).into_iter().fold(f64::NAN, f64::min);
        let mut cells = SUBJECTS.map(|subject| time(of(subject, "ns"))).to_vec();
        cells.push(times(best("ns") / of(OURS, "ns")).at_least(gain));
        let shared = times(of(OURS, "ns") / figures.ns(&Key::on_two_threads(name)));
        cells.push(shared.at_least(ON_TWO_THREADS.contains(&name).then_some(1.6)));
        ticks.row(name, &cells);
        let cells = [
            time(of(OURS, "worst")),
            time(best("worst")),
            time(of(OURS, "first")),
            time(best("first")),
            times(best("first") / of(OURS, "first")).at_least(1.0),
            memory(of(OURS, "bytes")).at_most((name == "huge").then_some(250e6)),
            memory(best("bytes")),
        ];
        others.row(name, &cells);
    }
    vec![ticks, others]
}

pub fn format(tally: &mut Tally) -> Result<()> {
    tools::rust_component("fmt", "rustfmt")?;
    tally.check(shell::run(&mut cargo(&["fmt", "--check"])?))
}

/// Lints the peers, and has each play `tiny`.
pub fn check(tally: &mut Tally) -> Result<()> {
    tools::rust_component("clippy", "clippy")?;
    native::install_compilers()?;
    tally.check(shell::run(&mut cargo(&["clippy", "--quiet", "--", "--deny", "warnings"])?))?;
    build()?;
    tally.check(views::check_searches())?;
    RUST_PEERS.iter().try_for_each(|peer| tally.check(rust_peer("tiny", peer)?.play(1).map(drop)))
}

/// The grid plays the workloads, so that their checksums are not World's own word.
pub fn check_sums(tally: &mut Tally) -> Result<()> {
    build()?;
    let sizes = scaling::SERIES.into_iter().flat_map(|[tenth, _, ten_times]| [tenth, ten_times]);
    let usual = WORKLOADS.map(|(name, _)| name);
    let mut workloads = usual.into_iter().chain(world::VARIANTS).chain(sizes);
    workloads.try_for_each(|name| tally.check(rust_peer(name, "grid")?.play(1).map(drop)))
}

fn build() -> Result<()> {
    native::install_compilers()?;
    // World picks its instruction set as it runs, so the peers get this processor's too.
    let mut build = cargo(&["build", "--release", "--locked"])?;
    shell::run(build.env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-cpu=native"))
}

fn cargo(arguments: &[&str]) -> Result<Command> {
    shell::cargo_in("benches/peers", arguments)
}
