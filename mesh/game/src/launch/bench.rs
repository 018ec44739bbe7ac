//! What each kind of node costs, in CPU time and bytes, as the world and the mesh grow.

use std::fs;

use anyhow::{Context, Result, ensure};

use super::cluster::{Cluster, Reports};
use crate::report::Report;
use crate::sea::Sea;

const SHIPS_PER_ZONE: u32 = 500;
const ENTITIES_PER_GATEWAY: u32 = 50_000;
/// Slow enough for all the processes of the largest case to share two cores.
const TICKS_PER_SECOND: u32 = 5;
const WARM_UP_TICKS: u32 = TICKS_PER_SECOND;
const TIMED_TICKS: u32 = 5 * TICKS_PER_SECOND;
const TARGET: f64 = 1.3;

/// Workers, columns and rows. First the world grows with the workers, then one world is shared out.
const CASES: [(u32, u32, u32); 7] =
    [(1, 10, 5), (2, 10, 10), (4, 20, 10), (8, 20, 20), (4, 20, 20), (2, 20, 20), (1, 20, 20)];

pub fn bench() -> Result<()> {
    println!(
        "Every entity moves on each of {TICKS_PER_SECOND} ticks a second, and its 12 bytes of state \
         change once a second.\nA zone has {SHIPS_PER_ZONE} entities and a player. ns and B are for \
         one entity and one tick. CPU time is that\nof the whole process, game included, and % is \
         one node's share of a core.\n\n\
         | workers | gateways | entities | ticks/s | worker ns | dearest | worker % | B sent | B stored \
         | gateway ns | gateway % | B received | copies | broker ns | handovers/s |\n|{}",
        "---|".repeat(15)
    );
    let mut costs = Vec::new();
    for (workers, columns, rows) in CASES {
        let players = columns * rows;
        let sea = Sea {
            name: "bench".into(),
            columns,
            rows,
            ships: SHIPS_PER_ZONE,
            crew: 0,
            players,
            rate: TICKS_PER_SECOND,
        };
        costs.push(measure(&sea, workers)?);
    }
    println!();
    for (what, costs) in [("25,000 entities each", &costs[..4]), ("200,000 in all", &costs[3..])] {
        print!("From 1 to 8 workers with {what}, ");
        let Some(mut costs) = costs.iter().copied().collect::<Option<Vec<f64>>>() else {
            println!("there is no result: the machine was too busy for the cases marked *.");
            continue;
        };
        costs.sort_by(f64::total_cmp);
        let spread = costs[costs.len() - 1] / costs[0];
        let verdict = if spread <= TARGET { "meets" } else { "MISSES" };
        println!(
            "an entity's cost varies {spread:.2} times, which {verdict} the target of {TARGET}."
        );
    }
    Ok(())
}

/// Prints a row, and returns the workers' nanoseconds for an entity and a tick, if they kept up.
fn measure(sea: &Sea, workers: u32) -> Result<Option<f64>> {
    let total = sea.zones() * sea.ships;
    let gateways = total.div_ceil(ENTITIES_PER_GATEWAY);
    let mut cluster = Cluster::start(sea, workers, gateways, "")?;
    cluster.settle(false, |reports| is_whole_and_even(&reports, total))?;

    let before = cluster.run(WARM_UP_TICKS)?;
    let broker_before = cpu_seconds(cluster.broker.process_id())?;
    let after = cluster.run(TIMED_TICKS)?;
    let broker = cpu_seconds(cluster.broker.process_id())? - broker_before;
    cluster.settle(false, |reports| is_whole_and_even(&reports, total))?;

    let each = before.workers.iter().zip(&after.workers).map(|pair| Work::of([pair].into_iter()));
    let dearest = each.map(|work| work.nanoseconds / work.entity_ticks).fold(0.0, f64::max);
    let worker = Work::of(before.workers.iter().zip(&after.workers));
    let gateway = Work::of(before.gateways.iter().zip(&after.gateways));
    // A gateway's work follows what workers send, however many ticks it takes that in.
    let copies = gateway.entities / f64::from(total);
    let received = copies * worker.entity_ticks;
    let cost = worker.nanoseconds / worker.entity_ticks;
    let percent = |work: &Work| work.nanoseconds / 1e7 / work.seconds;
    let seconds = worker.seconds / f64::from(workers);
    let rate = worker.entity_ticks / f64::from(total) / seconds;
    // Slower ticks would each bear more of the checkpoints, which go by the clock.
    let kept_up = rate >= 0.95 * f64::from(sea.rate) && worker.lapses == 0.0;
    let mark = if kept_up { "" } else { " *" };
    println!(
        "| {workers} | {gateways} | {total} | {rate:.1}{mark} | {cost:.0} | {dearest:.0} | {:.1} | {:.1} | {:.1} \
         | {:.0} | {:.1} | {:.1} | {:.2} | {:.0} | {:.0} |",
        percent(&worker),
        worker.sent / worker.entity_ticks,
        worker.stored / worker.entity_ticks,
        gateway.nanoseconds / received,
        percent(&gateway),
        gateway.received / received,
        copies,
        broker * 1e9 / worker.entity_ticks,
        worker.handovers / seconds,
    );
    Ok(kept_up.then_some(cost))
}

/// Every case must do the same work for an entity: own it once, and show it to a gateway.
fn is_whole_and_even(reports: &Reports, total: u32) -> Result<()> {
    let entities = |nodes: &[Report]| nodes.iter().map(|node| node.entities).collect::<Vec<_>>();
    let (owned, total) = (entities(&reports.workers), u64::from(total));
    let open: Vec<u64> = reports.workers.iter().map(|worker| worker.handovers_open).collect();
    let is_whole = owned.iter().sum::<u64>() == total;
    ensure!(
        is_whole,
        "the workers own {owned:?} of {total} entities, and are handing over {open:?}"
    );
    let least = total / owned.len() as u64 / 2;
    ensure!(owned.iter().all(|&share| share >= least), "the workers' shares are uneven: {owned:?}");
    ensure!(reports.gateways.iter().all(|node| node.zones_waiting == 0), "a gateway lacks a zone");
    let copies = entities(&reports.gateways);
    ensure!(copies.iter().sum::<u64>() >= total * 9 / 10, "the gateways have only {copies:?}");
    Ok(())
}

/// What some nodes did between two reports.
#[derive(Default)]
struct Work {
    entities: f64,
    entity_ticks: f64,
    /// On the nodes' clocks, added up.
    seconds: f64,
    nanoseconds: f64,
    sent: f64,
    received: f64,
    stored: f64,
    handovers: f64,
    lapses: f64,
}

impl Work {
    fn of<'a>(nodes: impl Iterator<Item = (&'a Report, &'a Report)>) -> Self {
        let mut work = Self::default();
        for (before, after) in nodes {
            let rise = |counter: fn(&Report) -> u64| (counter(after) - counter(before)) as f64;
            let entities = (before.entities + after.entities) as f64 / 2.0;
            work.entities += entities;
            work.entity_ticks += entities * rise(|report| report.ticks);
            work.nanoseconds += rise(|report| report.cpu_time.as_nanos() as u64);
            work.sent += rise(|report| report.bytes_sent);
            work.received += rise(|report| report.bytes_received);
            work.stored += rise(|report| report.bytes_stored);
            work.seconds +=
                after.time.duration_since(before.time).unwrap_or_default().as_secs_f64();
            work.lapses += rise(|report| report.lease_lapses);
            work.handovers += rise(|report| report.handovers);
        }
        work
    }
}

/// Another process's user and system time, which Linux gives in hundredths of a second.
fn cpu_seconds(process: u32) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/stat"));
    let status = status.context("the benchmark reads the broker's CPU time as Linux gives it")?;
    let fields = status.rsplit(") ").next().unwrap_or_default().split(' ');
    fields.skip(11).take(2).map(|time| Ok(time.parse::<f64>()? / 100.0)).sum()
}
