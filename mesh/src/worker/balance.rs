//! Which worker should hold which zone. Each worker works this out from the same leases, and does its
//! own part. If two disagree, the compare-and-set on the zone's key decides.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::format::stored::Lease;

/// Bounds the time that a plan takes, and how much of the map is frozen at once.
const MOST_MOVES: usize = 64;

#[derive(Debug)]
pub(super) struct Member<'a> {
    pub(super) slot: u32,
    pub(super) lease: &'a Lease,
    /// False if it is leaving, or late with its lease.
    pub(super) takes_zones: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Move {
    pub(super) zone: u32,
    /// `None` for a zone that no lease lists.
    pub(super) from: Option<u32>,
    pub(super) to: u32,
}

/// An empty zone counts too, so that an empty map is shared out.
fn weight(entities: u32) -> u64 {
    u64::from(entities) + 1
}

/// Finds holders for free zones or, if nothing is changing hands, evens out the load.
pub(super) fn plan(members: &[Member], columns: u32, rows: u32) -> Vec<Move> {
    let mut holders = vec![None; (columns * rows) as usize];
    let mut loads = BTreeMap::new();
    let mut is_settled = true;
    for &Member { slot, lease, takes_zones } in members {
        for (&zone, &entities) in lease.zones.range(..columns * rows) {
            is_settled &= holders[zone as usize].replace((slot, weight(entities))).is_none();
        }
        if takes_zones {
            loads.insert(slot, lease.zones.values().copied().map(weight).sum::<u64>());
        }
        is_settled &= takes_zones && lease.offers.is_empty();
    }
    if holders.contains(&None) {
        deal(members, &holders, loads)
    } else if is_settled {
        even_out(holders.into_iter().flatten().collect(), loads, columns)
    } else {
        Vec::new()
    }
}

fn lightest(loads: &BTreeMap<u32, u64>) -> Option<(u32, u64)> {
    loads.iter().map(|(&slot, &load)| (slot, load)).min_by_key(|&(_, load)| load)
}

/// Each taker gets a run of consecutive zones, since neighbours on one worker need no handovers.
fn deal(
    members: &[Member],
    holders: &[Option<(u32, u64)>],
    mut loads: BTreeMap<u32, u64>,
) -> Vec<Move> {
    let offers: BTreeMap<_, _> = members.iter().flat_map(|member| &member.lease.offers).collect();
    let held = holders.iter().flatten();
    let usual = held.clone().map(|&(_, weight)| weight).sum::<u64>() / held.count().max(1) as u64;

    let (mut moves, mut zones, mut takers) = (Vec::new(), Vec::new(), Vec::new());
    for zone in (0..holders.len() as u32).filter(|&zone| holders[zone as usize].is_none()) {
        let to = match (offers.get(&zone), lightest(&loads)) {
            (Some(&&to), _) if loads.contains_key(&to) => {
                moves.push(Move { zone, from: None, to });
                to
            }
            (_, Some((to, _))) => {
                zones.push(zone);
                takers.push(to);
                to
            }
            (_, None) => break,
        };
        *loads.entry(to).or_default() += usual.max(1);
    }
    takers.sort_unstable();
    moves.extend(zones.into_iter().zip(takers).map(|(zone, to)| Move { zone, from: None, to }));
    moves
}

/// A move freezes a zone for a moment, so it must close a gap of over a fifth of the mean load, and
/// by a clear amount.
fn even_out(
    mut holders: Vec<(u32, u64)>,
    mut loads: BTreeMap<u32, u64>,
    columns: u32,
) -> Vec<Move> {
    let tolerance = loads.values().sum::<u64>() / loads.len().max(1) as u64 / 5;
    let first_holders = holders.clone();
    let mut moves = Vec::new();
    while let Some((to, least)) = lightest(&loads) {
        let neighbours_with = |zone: usize, slot| {
            let (column, width) = (zone % columns as usize, columns as usize);
            let sides = [
                (column > 0).then(|| zone - 1),
                (column + 1 < width).then_some(zone + 1),
                zone.checked_sub(width),
                Some(zone + width),
            ];
            let beside = sides.into_iter().flatten().filter_map(|zone| holders.get(zone));
            beside.filter(|holder| holder.0 == slot).count() as i32
        };
        let helps = |&zone: &usize| {
            let (from, weight) = holders[zone];
            let gap = loads[&from] - least;
            from == first_holders[zone].0 && gap > tolerance && weight * 3 <= gap * 2
        };
        let merit = |&zone: &usize| {
            let from = holders[zone].0;
            (loads[&from], neighbours_with(zone, to) - neighbours_with(zone, from), Reverse(zone))
        };
        let Some(zone) = (0..holders.len()).filter(helps).max_by_key(merit) else { break };
        let (from, weight) = holders[zone];
        holders[zone].0 = to;
        *loads.entry(from).or_default() -= weight;
        *loads.entry(to).or_default() += weight;
        moves.push(Move { zone: zone as u32, from: Some(from), to });
        if moves.len() == MOST_MOVES {
            break;
        }
    }
    moves
}
