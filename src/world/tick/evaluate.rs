//! Turns candidates into decisions about roots. Reads the scene, and writes only `decisions`.

use super::decisions::Decisions;
use crate::bits::Marks;
use crate::simd::prefetch_item;
use crate::storage::Slot;
use crate::world::pairs::{Holdings, LINGERING, Lingerer};
use crate::world::rules::Reason;
use crate::world::scene::{ActiveFocus, History, Scene, Viewer};
use crate::world::store::Role;
use crate::world::units::{Zone, squared_distance};
use crate::{Result, memory};

/// How many candidates ahead their records are prefetched.
const LOOKAHEAD: usize = 16;

#[inline(always)]
pub(super) fn evaluate(
    viewer: &Viewer<'_>,
    holdings: &Holdings,
    candidates: &[Slot],
    changed: &Marks,
    decisions: &mut Decisions,
) -> Result<()> {
    let (entities, table) = (&viewer.scene.store.entities, &holdings.table);
    let mut reviews_all =
        !list_doubtful_lingerers(viewer, holdings, changed, &mut decisions.reviewed_lingerers)?;
    for (index, &slot) in candidates.iter().enumerate() {
        if let Some(&later) = candidates.get(index + LOOKAHEAD) {
            entities.prefetch(later);
            table.prefetch(later);
        }
        match table.get(slot) {
            Some(entry) if entry & LINGERING != 0 => reviews_all |= !changed.contains(slot),
            held => decide(viewer, holdings, slot, held, 0, decisions)?,
        }
    }

    if reviews_all {
        decisions.reviewed_lingerers.clear();
        memory::extend(&mut decisions.reviewed_lingerers, 0..holdings.lingerers.len() as u32)?;
    }
    for index in 0..decisions.reviewed_lingerers.len() {
        let Lingerer { slot, since, .. } =
            holdings.lingerers[decisions.reviewed_lingerers[index] as usize];
        decide(
            viewer,
            holdings,
            slot,
            table.get(slot),
            (viewer.scene.ticks as u32).wrapping_sub(since),
            decisions,
        )?;
    }

    // A held passenger can take a waiting root past the budget.
    if !decisions.boarded.is_empty() && holdings.has_waiting() {
        decisions.boarded.sort_unstable();
        decisions.boarded.dedup();
        for index in 0..decisions.boarded.len() {
            let root = decisions.boarded[index];
            if !table.contains(root) {
                decide(viewer, holdings, root, None, 0, decisions)?;
            }
        }
    }
    Ok(())
}

#[inline(always)]
pub(super) fn prefetch_candidates(scene: &Scene, holdings: &Holdings, candidates: &[Slot]) {
    for &slot in candidates.iter().take(LOOKAHEAD) {
        scene.store.entities.prefetch(slot);
        holdings.table.prefetch(slot);
    }
    (0..4).for_each(|line| prefetch_item(&holdings.lingerers, line * 64 / size_of::<Lingerer>()));
}

#[inline(always)]
pub(super) fn prefetch_lingerers(scene: &Scene, holdings: &Holdings) {
    let last_tick = (scene.ticks as u32).wrapping_sub(scene.store.settings.linger);
    for lingerer in holdings.lingerers.iter().take(4 * LOOKAHEAD) {
        scene.store.entities.positions.prefetch(lingerer.slot);
        if lingerer.since == last_tick {
            scene.store.entities.prefetch(lingerer.slot);
            holdings.table.prefetch(lingerer.slot);
        }
    }
}

/// Lists the lingerers for which time, distance or a change may give another answer. Returns false if it
/// cannot tell.
#[inline(always)]
fn list_doubtful_lingerers(
    viewer: &Viewer<'_>,
    holdings: &Holdings,
    changed: &Marks,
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
    let (positions, (linger, margin)) =
        (&store.entities.positions, (store.settings.linger, store.settings.margin));
    let (at, range, room, mut count) = (focus.at, focus.range, &mut doubtful[..], 0);
    for (index, lingerer) in (0..).zip(&holdings.lingerers) {
        let squared = squared_distance(at, positions.get(lingerer.slot));
        let leave = u64::from(range.enter(lingerer.radius) + margin).pow(2);
        let is_lingering = squared.wrapping_sub(leave + 1) < 3 * leave;
        room[count] = index;
        count += usize::from(
            !is_lingering
                | (now.wrapping_sub(lingerer.since) >= linger)
                | changed.contains(lingerer.slot),
        );
    }
    doubtful.truncate(count);

    Ok(true)
}

#[inline(always)]
fn decide(
    viewer: &Viewer<'_>,
    holdings: &Holdings,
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
    let (reason, zone) =
        viewer.decide_root(slot, entity, &viewer.pair(slot, entity), history, holdings);
    decisions.record(viewer, slot, entity, held, reason)?;
    if reason == Reason::Linger {
        let since = (viewer.scene.ticks as u32).wrapping_sub(lingered);
        memory::push(&mut decisions.lingerers, Lingerer { slot, radius: entity.radius, since })?;
    } else if zone == Zone::Margin {
        memory::push(&mut decisions.margins, (slot, reason.is_in()))?;
    }
    Ok(())
}
