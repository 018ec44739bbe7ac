//! Whole frames with updates, beside the same lists planned in the host, and what else sending costs.

use anyhow::{Result, ensure};

use super::figures::{Figures, Key, OURS};
use super::table::{Table, count, memory, time, times};
use super::ticks::{self, Entrant, Turns};
use super::{Suite, Work, Yardstick, peers};
use crate::native::{Profile, Program};

pub const SUITE: Suite = Suite { name: "updates", yardstick: Yardstick::Strided, work, tables };

const HOST: &str = "host";
/// The same workload with no updates.
const PLAIN: &str = "plain";
/// `tiny` has ships, and in `town-tenth` the links are full.
const TEST_WORKLOADS: [&str; 2] = ["tiny", "town-tenth"];
/// For each held pair, quoted from commit da255ea: 38.7 ns, where a lookup took 24.4.
const FORMER_DUE_LOOKUPS: f64 = 38.7 / 24.4;

/// Plays each program at a small size. The world's lists must be the host's.
pub fn check() -> Result<()> {
    let Work { programs, entrants, .. } = work(Profile::Debug)?;
    let mut figures = super::read_results(programs, &["tiny"])?;
    ensure!(figures.ns(&Key::new("queries/tiny", "due_all")) > 0.0, "the queries did not run");
    for entrant in ticks::choose(entrants, &TEST_WORKLOADS) {
        entrant.play(1)?.record(&entrant.key, &mut figures);
    }
    for name in TEST_WORKLOADS {
        ensure!(figures.get(&Key::ours(name), "updates") > 0.0, "`{name}` listed no updates");
    }
    figures.ensure_agreement()
}

fn work(profile: Profile) -> Result<Work> {
    let mut entrants = Vec::new();
    for name in TEST_WORKLOADS.into_iter().chain(workloads()) {
        let turns = match name {
            "huge" => Turns::of(1, 1),
            "crowd" => Turns::of(2, 1),
            _ => Turns::of(3, 1),
        };
        let keys = [OURS, HOST, PLAIN].map(|subject| Key::new(name, subject));
        for key in keys.into_iter().chain((name == "mmo").then(|| Key::on_two_threads(name))) {
            let mut command = Program::from_folder("benches/updates")?.build(profile)?;
            command.args([&key.subject, &key.threads.to_string()]);
            let is_optional = TEST_WORKLOADS.contains(&name);
            entrants.push(Entrant { is_optional, ..Entrant::new(key, command, turns) });
        }
    }
    Ok(Work { entrants, ..Work::of(&["benches/update-memory", "benches/due"], profile)? })
}

fn workloads() -> [&'static str; 7] {
    peers::WORKLOADS.map(|(name, _)| name)
}

fn tables(figures: &Figures) -> Vec<Table> {
    vec![frames(figures), ratios(figures), added_memory(figures), queries(figures)]
}

fn frames(figures: &Figures) -> Table {
    let mut table = Table::new(
        "updates",
        &["workload", "held pairs", "updates", "a frame", "planned in the host", "a plain tick"],
    );
    for name in workloads() {
        let [held, updates] = ["held", "updates"].map(|f| count(figures.get(&Key::ours(name), f)));
        let [ours, host, plain] = [OURS, HOST, PLAIN].map(|s| time(figures.ns(&Key::new(name, s))));
        table.row(name, &[held, updates, ours, host, plain]);
    }
    table
}

fn ratios(figures: &Figures) -> Table {
    let mut table = Table::new(
        "updates-ratios",
        &["workload", "gain over the host", "a frame ÷ a plain tick", "gain on two threads"],
    );
    let frame = |name| figures.ns(&Key::ours(name));
    let gain = |name| figures.ns(&Key::new(name, HOST)) / frame(name);
    for name in workloads() {
        let for_mmo = |target| (name == "mmo").then_some(target);
        let cells = [
            // Only in `idle` do at most 5% move.
            times(gain(name)).at_least(if name == "idle" { 15.0 } else { 2.0 }),
            times(frame(name) / figures.ns(&Key::new(name, PLAIN))).at_most(for_mmo(3.0)),
            times(frame(name) / figures.ns(&Key::on_two_threads(name))).at_least(for_mmo(1.6)),
        ];
        table.row(name, &cells);
    }
    let gains = workloads().map(gain);
    let mean = gains.iter().product::<f64>().powf(1.0 / gains.len() as f64);
    table.row("geometric mean", &[times(mean).at_least(5.0), times(f64::NAN), times(f64::NAN)]);
    table
}

fn added_memory(figures: &Figures) -> Table {
    let mut table = Table::new(
        "updates-memory",
        &["workload", "added memory", "for each held pair", "for each entity"],
    );
    for name in workloads().into_iter().filter(|&name| name != "huge") {
        let of = |figure| memory(figures.get(&Key::ours(&format!("memory/{name}")), figure));
        table.row(
            name,
            &[of("added"), of("each-pair").at_most(16.0), of("each-entity").at_most(64.0)],
        );
    }
    table
}

fn queries(figures: &Figures) -> Table {
    let mut table = Table::new(
        "updates-queries",
        &["query", "for each held pair", "in lookups", "gain over da255ea, quoted"],
    );
    for (query, former) in [("due_all", Some(FORMER_DUE_LOOKUPS)), ("holders_batch", None)] {
        let key = Key::new("queries/mmo", query);
        let gain = times(former.unwrap_or(f64::NAN) / figures.lookups(&key));
        let gain = gain.at_least(former.map(|_| 4.0));
        table.row(query, &[time(figures.ns(&key)), count(figures.lookups(&key)), gain]);
    }
    table
}
