//! Turns candidates into decisions about roots. Reads the scene, and writes only `decisions`.

use super::decisions::Decisions;
use crate::storage::Slot;
use crate::world::pairs::{Holdings, LINGERING, Lingerer};
use crate::world::rules::Reason;
use crate::world::scene::{ActiveFocus, History, Viewer};
use crate::world::store::Role;
use crate::world::units::{Zone, is_within, squared_distance};
use crate::{Result, memory};

/// How many candidates ahead their records are prefetched.
const LOOKAHEAD: usize = 16;

#[inline(always)]
pub(super) fn evaluate(
    viewer: &Viewer<'_>,
    holdings: &Holdings,
    candidates: &[Slot],
    decisions: &mut Decisions,
) -> Result<()> {
    let (entities, table) = (&viewer.scene.store.entities, &holdings.table);
    let prefetch = |&slot: &Slot| {
        entities.prefetch(slot);
        table.prefetch(slot);
    };
    candidates.iter().take(LOOKAHEAD).for_each(prefetch);
    let mut is_any_lingering =
        !list_doubtful_lingerers(viewer, holdings, &mut decisions.reviewed_lingerers)?;

    for (index, &slot) in candidates.iter().enumerate() {
        candidates.get(index + LOOKAHEAD).map(prefetch);
        match table.get(slot) {
            Some(entry) if entry & LINGERING != 0 => is_any_lingering = true,
            held => decide(viewer, slot, held, 0, decisions)?,
        }
    }

    if is_any_lingering {
        decisions.reviewed_lingerers.clear();
        memory::extend(&mut decisions.reviewed_lingerers, 0..holdings.lingerers.len() as u32)?;
    }
    for index in 0..decisions.reviewed_lingerers.len() {
        let Lingerer { slot, since, .. } =
            holdings.lingerers[decisions.reviewed_lingerers[index] as usize];
        decide(
            viewer,
            slot,
            table.get(slot),
            (viewer.scene.ticks as u32).wrapping_sub(since),
            decisions,
        )?;
    }

    // A held passenger can take a waiting root past the budget.
    if holdings.has_waiting() && !decisions.boarded.is_empty() {
        decisions.boarded.sort_unstable();
        decisions.boarded.dedup();
        for index in 0..decisions.boarded.len() {
            let root = decisions.boarded[index];
            if !table.contains(root) {
                decide(viewer, root, None, 0, decisions)?;
            }
        }
    }
    Ok(())
}

/// Lists the lingerers for which time or distance has changed the answer. Returns false if it
/// cannot tell.
#[inline(always)]
fn list_doubtful_lingerers(
    viewer: &Viewer<'_>,
    holdings: &Holdings,
    doubtful: &mut Vec<u32>,
) -> Result<bool> {
    let (store, observer, now) = (&viewer.scene.store, viewer.observer, viewer.scene.ticks as u32);
    let is_plain = |focus: &&ActiveFocus| focus.layers == 0 && focus.scope == observer.scope;
    let Some(focus) = viewer.foci.only().filter(is_plain).filter(|_| observer.cap.count == 0)
    else {
        return Ok(false);
    };
    // Which of them it is cannot be predicted, so this does not branch on it.
    memory::grow_to(doubtful, holdings.lingerers.len(), 0)?;
    let mut count = 0;
    for (index, lingerer) in (0..).zip(&holdings.lingerers) {
        let squared = squared_distance(focus.at, store.entities.positions.get(lingerer.slot));
        let leave = focus.range.enter(lingerer.radius) + store.settings.margin;
        let has_time = now.wrapping_sub(lingerer.since) < store.settings.linger;
        doubtful[count] = index;
        count +=
            usize::from(!has_time | is_within(squared, leave) | !is_within(squared, 2 * leave));
    }
    doubtful.truncate(count);
    for &index in &*doubtful {
        let slot = holdings.lingerers[index as usize].slot;
        store.entities.prefetch(slot);
        holdings.table.prefetch(slot);
    }
    Ok(true)
}

#[inline(always)]
fn decide(
    viewer: &Viewer<'_>,
    slot: Slot,
    held: Option<u32>,
    lingered: u32,
    decisions: &mut Decisions,
) -> Result<()> {
    let entities = &viewer.scene.store.entities;
    let entity = &entities[slot];
    decisions.pairs_decided += 1;
    match entity.role {
        Role::Root => {}
        Role::Removed if held.is_none() => return Ok(()),
        Role::Removed => return decisions.leave(slot, entity, Reason::Removed),
        Role::Passenger => {
            memory::extend(&mut decisions.boarded, held.map(|_| entities.roots()[slot as usize]))?;
            return memory::push(&mut decisions.passengers, (entity.depth, slot));
        }
    }
    let history = History { is_held: held.is_some(), lingered };
    let (reason, zone) = viewer.decide_root(slot, entity, &viewer.pair(slot, entity), history);
    decisions.record(viewer, slot, entity, held, reason)?;
    if reason == Reason::Linger {
        let since = (viewer.scene.ticks as u32).wrapping_sub(lingered);
        memory::push(&mut decisions.lingerers, Lingerer { slot, radius: entity.radius, since })?;
    } else if zone == Zone::Margin {
        memory::push(&mut decisions.margins, (slot, reason.is_in()))?;
    }
    Ok(())
}
