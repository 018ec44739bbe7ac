//! Runs the whole game on one machine, breaks parts of it, and checks the result.

mod bench;
mod broker;
mod check;
mod cluster;

use std::time::Instant;

use anyhow::{Result, ensure};

use crate::arguments::Arguments;
use crate::report::Report;
pub use bench::bench;
use cluster::{Cluster, Node, Reports};

const TICKS_BETWEEN_PROGRESS_LINES: u32 = 100;

pub fn play(arguments: &Arguments) -> Result<()> {
    let Arguments { ref sea, workers, gateways, ticks, .. } = *arguments;
    let cluster = &mut Cluster::start(sea, workers, gateways, &lossy(arguments.loss_percent))?;
    println!("started the broker as process {}", cluster.broker.process_id());
    cluster.workers.iter().chain(&cluster.gateways).for_each(announce);
    cluster.settle(false, |reports| {
        let held: u64 = reports.workers.iter().map(|worker| worker.zones).sum();
        ensure!(held == u64::from(sea.zones()), "workers hold {held} of {} zones", sea.zones());
        Ok(())
    })?;
    sail(cluster, ticks)?;
    check(cluster)?;

    if arguments.restart_worker {
        let kill = |cluster: &mut Cluster| drop(cluster.workers.pop());
        outage(cluster, ticks, "a worker", kill, Cluster::add_worker)?;
    }
    if arguments.restart_gateway {
        let kill = |cluster: &mut Cluster| drop(cluster.gateways.pop());
        outage(cluster, ticks, "a gateway", kill, Cluster::add_gateway)?;
    }
    if arguments.restart_broker {
        let kill = |cluster: &mut Cluster| cluster.broker.kill();
        outage(cluster, ticks, "the broker", kill, |cluster| cluster.broker.resume())?;
    }
    let reports = cluster.settle(false, Ok)?;
    print_table(cluster, &reports);
    Ok(())
}

/// Settings with which the broker sends a share of the nodes' messages to where nobody listens.
fn lossy(percent: u32) -> String {
    let mapping = |subject: &str| {
        let tail = subject.replace('*', "$2");
        let to = |head, weight| format!("{{ destination: '{head}.$1.{tail}', weight: {weight}% }}");
        format!(
            "'nearcast.*.{subject}': [{}, {}]\n",
            to("nearcast", 100 - percent),
            to("lost", percent)
        )
    };
    let mappings = ["zone.*", "near.*", "wide", "gateway.*", "player.*"].map(mapping).concat();
    if percent == 0 { String::new() } else { format!("mappings {{\n{mappings}}}\n") }
}

fn announce(node: &Node) {
    println!("started {} as process {}", node.name, node.child.id());
}

fn sail(cluster: &mut Cluster, mut ticks: u32) -> Result<()> {
    while ticks > 0 {
        let stretch = ticks.min(TICKS_BETWEEN_PROGRESS_LINES);
        ticks -= stretch;
        let workers = cluster.run(stretch)?.workers;
        let owned: Vec<u64> = workers.iter().map(|worker| worker.entities).collect();
        println!("sailed {stretch} ticks: the workers own {owned:?} entities");
    }
    Ok(())
}

fn outage(
    cluster: &mut Cluster,
    ticks: u32,
    victim: &str,
    kill: impl FnOnce(&mut Cluster),
    restart: impl FnOnce(&mut Cluster) -> Result<()>,
) -> Result<()> {
    let third = ticks / 3;
    sail(cluster, third)?;
    kill(cluster);
    println!("killed {victim}");
    sail(cluster, third)?;
    restart(cluster)?;
    println!("started it again");
    sail(cluster, ticks - 2 * third)?;
    check(cluster)
}

fn check(cluster: &mut Cluster) -> Result<()> {
    let (sea, start) = (cluster.sea.clone(), Instant::now());
    let (entities, held) = cluster.settle(true, |Reports { workers, gateways }| {
        check::check(&sea, workers.into_iter().chain(gateways).filter_map(|node| node.holdings))
    })?;
    println!(
        "check passed, {:.1} s after the game stopped: {entities} entities have one owner each, and \
         {} players hold {held} of them, as in one World",
        start.elapsed().as_secs_f64(),
        sea.players
    );
    Ok(())
}

fn print_table(cluster: &Cluster, reports: &Reports) {
    println!("\n             zones  entities  handovers  snapshots   kB sent     kB in  kB stored");
    let nodes = cluster.workers.iter().chain(&cluster.gateways);
    for (node, report) in nodes.zip(reports.workers.iter().chain(&reports.gateways)) {
        let Report { zones, entities, handovers, snapshots, .. } = report;
        let [sent, received, stored] =
            [report.bytes_sent, report.bytes_received, report.bytes_stored]
                .map(|bytes| bytes / 1000);
        println!(
            "{:<12}{zones:>6}{entities:>10}{handovers:>11}{snapshots:>11}{sent:>10}{received:>10}{stored:>11}",
            node.name
        );
    }
}
