//! Keeps claims up to date as they pass from passengers to carriers.
//!
//! A carrier counts the riders that an observer claims. So a change climbs only as far as it alters
//! an answer, and never looks at the other riders.

use crate::storage::Slot;
use crate::world::rules::{self, Claim};
use crate::world::scene::{Scene, facts};
use crate::world::spatial::Hit;
use crate::world::store::{Exception, Role, Store};
use crate::{Result, memory};

/// Settles the pairs in `pending`, and all others that the store's changes bear on.
pub(super) fn update(
    scene: &mut Scene,
    pending: &mut Vec<(u32, Slot)>,
    hits: &mut Vec<Hit>,
) -> Result<()> {
    let Store { entities, observers, exceptions, .. } = &scene.store;
    for &slot in entities.changed().list() {
        memory::extend(
            pending,
            exceptions.of_entity(slot).map(|exception| (exception.observer, slot)),
        )?;
        if entities[slot].role == Role::Passenger {
            memory::extend(
                pending,
                observers.get(entities[slot].owner).map(|owner| (owner, slot)),
            )?;
        }
    }
    memory::extend(pending, exceptions.changed())?;
    for &number in observers.changed().list() {
        let observer = &observers[number];
        if observer.edits.is_new {
            let riding = entities
                .owned_by(observer.id)
                .filter(|&slot| entities[slot].role == Role::Passenger);
            memory::extend(pending, riding.map(|slot| (number, slot)))?;
        }
        if observer.edits.groups || observer.edits.layers != 0 {
            let stale = exceptions
                .of_observer(number)
                .filter(|(_, found)| found.claimed_riders != 0 || !observer.exists());
            memory::extend(pending, stale.map(|(slot, _)| (number, slot)))?;
        }
    }
    memory::extend(hits, pending.iter().map(|&(number, slot)| Hit::single(number, slot)))?;

    while let Some((number, slot)) = pending.pop() {
        if !scene.store.observers[number].exists() {
            scene.store.exceptions.remove(number, slot);
        } else if settle(scene, number, slot, pending)? {
            memory::push(hits, Hit::single(number, slot))?;
        }
    }
    Ok(())
}

/// Returns whether the claim has changed.
fn settle(
    scene: &mut Scene,
    number: u32,
    slot: Slot,
    pending: &mut Vec<(u32, Slot)>,
) -> Result<bool> {
    let (store, followed) = (&mut scene.store, &scene.foci.followed[number as usize]);
    let (observer, entity) = (&store.observers[number], &store.entities[slot]);
    let old = store.exceptions.get(number, slot).copied().unwrap_or_default();
    let pair = facts(store, (number, observer), slot, entity);
    let claim = Claim {
        is_owner: entity.owner == observer.id,
        has_claimed_rider: old.claimed_riders != 0,
        is_followed: old.claimed_riders != 0 && followed.binary_search(&slot).is_ok(),
    };
    let is_removed = entity.role == Role::Removed;
    let is_claimed = !is_removed && rules::is_claimed(&pair, &claim);
    let counted_by = if is_claimed { store.entities.forest().carrier(slot) } else { None };

    if counted_by != old.counted_by {
        for (carrier, change) in [(old.counted_by, -1), (counted_by, 1)] {
            if let Some(carrier) = carrier {
                let count = &mut record(store, number, carrier)?.claimed_riders;
                *count = count.strict_add_signed(change);
                memory::push(pending, (number, carrier))?;
            }
        }
    }
    if (old.rule.is_none() || is_removed) && old.claimed_riders == 0 && counted_by.is_none() {
        store.exceptions.remove(number, slot);
    } else {
        let exception = record(store, number, slot)?;
        (exception.is_claimed, exception.counted_by) = (is_claimed, counted_by);
    }
    Ok(is_claimed != old.is_claimed)
}

fn record(store: &mut Store, number: u32, slot: Slot) -> Result<&mut Exception> {
    if store.exceptions.get(number, slot).is_none() {
        store.exceptions.reserve(1, store.entities.slot_count())?;
        store.exceptions.reserve_for(number, 1)?;
    }
    Ok(store.exceptions.entry(number, slot))
}
