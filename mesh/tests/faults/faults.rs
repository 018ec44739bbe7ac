//! Each fault: how it is caused, what counts as recovery, and how it is undone.

use std::time::Duration;

use crate::cluster::{CUT_OFF, Cluster};
use crate::node::now;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Act {
    Kill,
    Pause,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
    Worker(Act),
    /// Moments after it has lost a ship to a handover.
    WorkerGiving(Act),
    /// Moments after it has gained one.
    WorkerTaking(Act),
    WorkerCutOff,
    WorkerLeaves,
    Gateway(Act),
    /// The server that leads the bucket of leases.
    Broker(Act),
}

pub(crate) const ALL: [Fault; 12] = {
    use {Act::*, Fault::*};
    [
        Worker(Kill),
        Worker(Pause),
        WorkerGiving(Kill),
        WorkerGiving(Pause),
        WorkerTaking(Kill),
        WorkerTaking(Pause),
        WorkerCutOff,
        WorkerLeaves,
        Gateway(Kill),
        Gateway(Pause),
        Broker(Kill),
        Broker(Pause),
    ]
};

impl Fault {
    /// Returns the time until the game was served again.
    pub(crate) fn inflict(self, cluster: &mut Cluster, dice: &mut fastrand::Rng) -> Duration {
        let (worker, began) = (dice.usize(0..4), now());
        let (struck_at, served_at) = match self {
            Self::Worker(act) => {
                strike(cluster, worker, act);
                (began, recover(cluster, worker, act, began))
            }
            Self::WorkerGiving(act) | Self::WorkerTaking(act) => {
                let side = if matches!(self, Self::WorkerGiving(_)) { "giving" } else { "taking" };
                let verb = if act == Act::Kill { "kill" } else { "pause" };
                // Evenly on a log scale, from before the first write to about the receipt.
                let delay = (100.0 * 1500_f64.powf(dice.f64())) as u64;
                cluster.nodes[worker].is_up = false;
                cluster.nodes[worker].order(&format!("{verb} {side} {delay}"));
                let struck_at = until_said(cluster, worker, "struck", began);
                (struck_at, recover(cluster, worker, act, struck_at))
            }
            Self::WorkerCutOff => {
                cluster.proxy.set_cut(true);
                cluster.nodes[CUT_OFF].is_up = false;
                let served_at = cluster.wait_until_served(began);
                cluster.until("it owns nothing", |cluster| {
                    cluster.nodes[CUT_OFF]
                        .said("worker", served_at)
                        .is_some_and(|(_, said)| said[..2] == [0, 0])
                });
                cluster.proxy.set_cut(false);
                cluster.nodes[CUT_OFF].is_up = true;
                (began, served_at)
            }
            Self::WorkerLeaves => {
                cluster.nodes[worker].is_up = false;
                cluster.nodes[worker].order("leave");
                until_said(cluster, worker, "left", began);
                (began, recover(cluster, worker, Act::Kill, began))
            }
            Self::Gateway(act) => {
                let gateway = dice.usize(4..7);
                strike(cluster, gateway, act);
                // Long enough for workers to stop sending what only it wanted.
                let back_at = cluster.until("the rest have gone on", |cluster| {
                    cluster.has_stored(began + 4_000_000)
                });
                bring_back(cluster, gateway, act);
                (back_at, cluster.wait_until_served(back_at))
            }
            Self::Broker(act) => strike_broker(cluster, act),
        };
        Duration::from_micros(served_at - struck_at)
    }
}

fn until_said(cluster: &mut Cluster, place: usize, word: &str, since: u64) -> u64 {
    cluster.until(word, |cluster| cluster.nodes[place].said(word, since).is_some());
    cluster.nodes[place].said(word, since).unwrap().0
}

fn strike(cluster: &mut Cluster, place: usize, act: Act) {
    let node = &mut cluster.nodes[place];
    node.is_up = false;
    match act {
        Act::Kill => node.process.kill(),
        Act::Pause => node.process.pause(),
    }
}

fn recover(cluster: &mut Cluster, worker: usize, act: Act, since: u64) -> u64 {
    let served_at = cluster.wait_until_served(since);
    bring_back(cluster, worker, act);
    served_at
}

fn bring_back(cluster: &mut Cluster, place: usize, act: Act) {
    match act {
        Act::Kill => cluster.nodes[place] = cluster.start_node(place),
        Act::Pause => cluster.nodes[place].process.resume(),
    }
    cluster.nodes[place].is_up = true;
}

fn strike_broker(cluster: &mut Cluster, act: Act) -> (u64, u64) {
    let leader = until_replicated(cluster);
    let struck_at = now();
    match act {
        Act::Kill => cluster.brokers[leader].process.kill(),
        Act::Pause => cluster.brokers[leader].process.pause(),
    }
    // A worker with no lease has nothing to store, so both must hold at once.
    cluster.until("checkpoints are stored again", |cluster| {
        cluster.has_every_zone(struck_at) && cluster.has_stored(struck_at)
    });
    let served_at = cluster.wait_until_served(struck_at);
    match act {
        Act::Kill => cluster.brokers[leader].restart(),
        Act::Pause => cluster.brokers[leader].process.resume(),
    }
    until_replicated(cluster);
    (struck_at, served_at)
}

/// Waits until all three servers have both streams, and returns the leader of the bucket.
fn until_replicated(cluster: &mut Cluster) -> usize {
    let mut leader = None;
    cluster.until("every server has caught up", |cluster| {
        leader = cluster.brokers[0].with_client(async |_, mut context| {
            context.set_timeout(Duration::from_secs(2));
            let mut leader = None;
            for name in ["nearcast-nearcast-checkpoints", "KV_nearcast-nearcast"] {
                let group = context.get_stream(name).await.ok()?.cached_info().cluster.clone()?;
                let current =
                    group.replicas.iter().filter(|replica| replica.current && !replica.offline);
                leader = Some(group.leader.filter(|_| current.count() == 2)?);
            }
            leader
        });
        leader.is_some()
    });
    leader.unwrap().parse().unwrap()
}
