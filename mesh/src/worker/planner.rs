//! When to act on the plan. Loads waver and leases lag, so a worker does not follow every plan.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::balance::{self, Member, Move};

/// How long the load must stay uneven before a zone moves.
const UNEVEN_FOR: Duration = Duration::from_secs(2);
/// How long after a move the loads can be believed.
const SETTLED_FOR: Duration = Duration::from_millis(750);
/// How long a free zone waits for the worker that it was offered to. After twice this, anyone takes it.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Debug, Default)]
pub(super) struct Steps {
    pub(super) claims: Vec<u32>,
    pub(super) has_new_offers: bool,
}

#[derive(Debug, Default)]
pub(super) struct Planner {
    /// For each zone that we are giving up: who should take it, and when we last held it.
    offers: BTreeMap<u32, (u32, Instant)>,
    /// The last that any lease said, which stands in for a zone's load until we have opened it.
    loads: BTreeMap<u32, u32>,
    free_since: Option<Instant>,
    settled_since: Option<Instant>,
    uneven_since: Option<Instant>,
}

impl Planner {
    pub(super) fn offers(&self) -> BTreeMap<u32, u32> {
        self.offers.iter().map(|(&zone, &(to, _))| (zone, to)).collect()
    }

    pub(super) fn last_load(&self, zone: u32) -> u32 {
        self.loads.get(&zone).copied().unwrap_or(0)
    }

    pub(super) fn steps(
        &mut self,
        members: &[Member],
        ours: u32,
        [columns, rows]: [u32; 2],
        now: Instant,
    ) -> Steps {
        self.loads
            .extend(members.iter().flat_map(|member| member.lease.zones.range(..columns * rows)));
        self.offers.retain(|zone, (_, held_at)| {
            let mut holders = members.iter().filter(|member| member.lease.zones.contains_key(zone));
            if holders.clone().any(|member| member.slot == ours) {
                *held_at = now;
            }
            holders.all(|member| member.slot == ours) && now < *held_at + PATIENCE
        });

        let moves = balance::plan(members, columns, rows);
        let has_free_zones = moves.iter().any(|step| step.from.is_none());
        let is_settled =
            !has_free_zones && members.iter().all(|member| member.lease.offers.is_empty());
        let lasted = |since: &mut Option<Instant>, holds: bool| {
            *since = holds.then(|| since.unwrap_or(now));
            since.map_or(Duration::ZERO, |since| now - since)
        };
        let is_overdue = lasted(&mut self.free_since, has_free_zones) > PATIENCE * 2
            && members.iter().any(|member| member.slot == ours && member.takes_zones);
        let gives = lasted(&mut self.settled_since, is_settled) > SETTLED_FOR
            && lasted(&mut self.uneven_since, !moves.is_empty()) > UNEVEN_FOR;

        let mut steps = Steps::default();
        for Move { zone, from, to } in moves {
            if from.is_none() && (to == ours || is_overdue) {
                self.offers.remove(&zone);
                steps.claims.push(zone);
            } else if from == Some(ours) && gives {
                self.offers.insert(zone, (to, now));
                steps.has_new_offers = true;
            }
        }
        steps
    }
}
