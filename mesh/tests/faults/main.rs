//! Four workers, three gateways and three NATS servers, each a process, through every kind of fault.
//!
//! `MESH_SEED` picks the game, the order of the faults and their victims. The timing is the machine's.
//! `MESH_FAULT` keeps only the faults with that text in their name.

mod cluster;
mod faults;
mod game;
mod history;
mod node;
#[path = "../support/mod.rs"]
mod support;

use std::env;

use cluster::Cluster;

#[test]
#[ignore = "it takes minutes"]
fn every_fault_is_survived() {
    support::show_logs();
    // The nodes are this same program.
    if let Ok(role) = env::var("MESH_NODE") {
        return node::run(&role);
    }
    let seed = env::var("MESH_SEED").map_or(1, |seed| seed.parse().unwrap());
    println!("seed {seed}");
    let mut dice = fastrand::Rng::with_seed(seed);
    let mut cluster = Cluster::start(seed);

    let mut faults = faults::ALL;
    dice.shuffle(&mut faults);
    let only = env::var("MESH_FAULT").unwrap_or_default();
    for fault in faults.into_iter().filter(|fault| format!("{fault:?}").contains(&only)) {
        cluster.wait_until_even();
        tracing::warn!(?fault, "begins");
        let recovery = fault.inflict(&mut cluster, &mut dice);
        println!("{fault:?}: recovered in {:.1} s", recovery.as_secs_f64());
    }
    cluster.wait_until_even();
    cluster.check_at_rest();
}
