//! What waits on an observer's link, and why.

use std::fmt;

use crate::EntityId;
use crate::storage::Slot;
use crate::world::options::ObserverId;
use crate::world::pairs::PairState;
use crate::world::scene::Scene;
use crate::world::updates::{Link, Rates, Updates, age, hidden};

/// Why a pair was not listed as an update on the last tick, or was left with nothing to list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wait {
    /// The observer does not hold the entity.
    NotHeld,
    /// Nothing is pending.
    UpToDate,
    /// The link's `bytes_per_tick` is 0.
    Paused,
    /// It was last sent less than its period ago.
    Period,
    /// It was eligible, but updates with higher scores used the link's bytes.
    Bytes,
}

/// The updates of one pair, as the last tick left them. Its `Display` is a sentence for a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UpdateExplanation {
    /// The observer that was asked about.
    pub observer: ObserverId,
    /// The entity that was asked about.
    pub entity: EntityId,
    /// Why it waits.
    pub wait: Wait,
    /// The fields that wait. Touches since the last tick are not among them yet.
    pub pending_fields: u32,
    /// The tick of its last update, or else of its enter. While a change after a long rest waits
    /// for bytes, it reads as one period before that change, since idle time earns no rank. 0 if
    /// it is not held.
    pub last_sent: u64,
    /// The fewest ticks between two of its updates, at its distance. 0 if it is not held.
    pub period: u32,
}

/// One observer's link, and how it has been doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkStats {
    /// As it was set.
    pub bytes_per_tick: u32,
    /// As it was set.
    pub ack_ticks: u32,
    /// The cost of the last tick's list.
    pub bytes_used: u64,
    /// The length of the last tick's list.
    pub updates: usize,
    /// Pairs that have fields pending.
    pub pairs_waiting: usize,
    /// The most ticks since one of those was sent. Far above the longest period, it means that the
    /// link has too few bytes.
    pub oldest_wait: u32,
    /// Lists that have had no answer yet.
    pub lists_unanswered: usize,
    /// Lists that were reported lost, since the observer was added.
    pub lists_lost: u64,
    /// Lists that got no answer in time, since it was added. Many of these mean that `ack_ticks` is
    /// below the round trip.
    pub lists_timed_out: u64,
}

fn pending(updates: &Updates, link: &Link, entry: u32, state: PairState, now: u32) -> u32 {
    let missed = if link.is_paused() {
        updates.touches.missed(entry, state, link.paused_at, now)
    } else {
        0
    };
    (state.pending | missed) & !hidden(entry, updates.options.owner_fields)
}

pub(crate) fn explain_update(
    scene: &Scene,
    updates: &Updates,
    number: u32,
    slot: Slot,
) -> UpdateExplanation {
    let (store, viewer, now) = (&scene.store, scene.viewer(number), scene.ticks as u32);
    let (table, link) = (&scene.pairs.read(number).table, updates.link(number));
    let (observer, entity) = (viewer.observer.id, store.entities[slot].id);
    let Some(place) = table.find(slot) else {
        return UpdateExplanation {
            observer,
            entity,
            wait: Wait::NotHeld,
            pending_fields: 0,
            last_sent: 0,
            period: 0,
        };
    };
    let (entry, state, tiers) = (table.entry(place), table.value(place), &store.settings.tiers);
    let (period, _) = Rates::new(tiers)
        .of(entry, || tiers.tier(viewer.vantage.nearest(viewer.place(store.entities.root(slot)))));
    let pending_fields = pending(updates, &link, entry, state, now);
    let wait = match pending_fields {
        0 => Wait::UpToDate,
        _ if link.is_paused() => Wait::Paused,
        _ if age(state, now) < period => Wait::Period,
        _ => Wait::Bytes,
    };
    UpdateExplanation {
        observer,
        entity,
        wait,
        pending_fields,
        last_sent: scene.ticks - u64::from(age(state, now)),
        period,
    }
}

pub(crate) fn link_stats(scene: &Scene, updates: &Updates, number: u32) -> LinkStats {
    let (table, link, now) =
        (&scene.pairs.read(number).table, updates.link(number), scene.ticks as u32);
    let figures = link.figures;
    let (bytes_used, listed) =
        if figures.tick == scene.ticks { (figures.bytes, figures.updates) } else { (0, 0) };
    let waiting = table
        .iter()
        .filter(|&(place, entry)| pending(updates, &link, entry, table.value(place), now) != 0);
    let (pairs_waiting, oldest_wait) = waiting.fold((0, 0), |(count, oldest), (place, _)| {
        (count + 1, age(table.value(place), now).max(oldest))
    });
    LinkStats {
        bytes_per_tick: link.bytes_per_tick,
        ack_ticks: link.ack_ticks,
        bytes_used,
        updates: listed,
        pairs_waiting,
        oldest_wait,
        lists_unanswered: link.unanswered_lists(),
        lists_lost: figures.lists_lost,
        lists_timed_out: figures.lists_timed_out,
    }
}

impl fmt::Display for UpdateExplanation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { observer, entity, pending_fields, last_sent, period, .. } = *self;
        let cause = match self.wait {
            Wait::NotHeld => {
                return write!(formatter, "Observer {observer} does not hold entity {entity}.");
            }
            Wait::UpToDate => {
                return write!(
                    formatter,
                    "Observer {observer} is up to date on entity {entity}, last sent on tick {last_sent}."
                );
            }
            Wait::Paused => "its link is paused",
            Wait::Period => "its period has not passed",
            Wait::Bytes => "updates with higher scores used the link's bytes",
        };
        write!(
            formatter,
            "Observer {observer} waits for fields {pending_fields:#x} of entity {entity}: {cause}. "
        )?;
        write!(formatter, "It was last sent on tick {last_sent}, and its period is {period}.")
    }
}
