//! Writes one observer's decisions to its holdings, and to the tick's lists.

use std::cmp::Reverse;

use super::decisions::{Decisions, List, Listed};
use crate::sort::Sorter;
use crate::storage::{Rehash, SLOT_BITS, Slot};
use crate::world::changes::Lists;
use crate::world::pairs::{Holdings, LINGERING, PairState};
use crate::world::scene::Viewer;
use crate::world::updates::sent_at;
use crate::{Result, memory};

/// Puts both lists in order, and drops their repeats.
#[inline(always)]
pub(super) fn sort(decisions: &mut Decisions, sorter: &mut Sorter<Listed>) -> Result<()> {
    let Decisions { leaves, enters, .. } = decisions;
    for List { roots, .. } in [&mut *leaves, &mut *enters] {
        if roots.len() > 1 {
            sorter.sort(roots, |listed| listed.id.0)?;
            roots.dedup_by_key(|listed| listed.id);
        }
    }
    if leaves.passengers.len() + enters.passengers.len() > 1 {
        leaves.passengers.sort_unstable_by_key(|listed| (Reverse(listed.depth), listed.id));
        leaves.passengers.dedup_by_key(|listed| listed.id);
        enters.passengers.sort_unstable_by_key(|listed| (listed.depth, listed.id));
        enters.passengers.dedup_by_key(|listed| listed.id);
    }
    Ok(())
}

#[inline(always)]
pub(super) fn write_lists(decisions: &Decisions, lists: &mut Lists) -> Result<()> {
    let Decisions { leaves, enters, .. } = decisions;
    memory::reserve(&mut lists.ids, leaves.len() + enters.len())?;
    memory::reserve(&mut lists.reasons, leaves.len())?;
    for leave in leaves.passengers.iter().chain(&leaves.roots) {
        lists.ids.push(leave.id);
        lists.reasons.push(leave.reason());
    }
    lists.ids.extend(enters.iter().map(|enter| enter.id));
    Ok(())
}

/// All but the enters, which get no update on this tick.
#[inline(always)]
pub(super) fn write_kept(
    viewer: &Viewer<'_>,
    decisions: &Decisions,
    holdings: &mut Holdings,
) -> Result<()> {
    let Holdings { table, lingerers, .. } = holdings;
    for leave in decisions.leaves.iter() {
        let was_held = table.remove(leave.slot());
        debug_assert!(was_held);
    }
    for &entry in &decisions.entries {
        if let Some(place) = table.find(entry & SLOT_BITS) {
            table.set_entry(place, entry);
        }
    }
    decisions
        .reviewed_lingerers
        .iter()
        .rev()
        .for_each(|&index| _ = lingerers.swap_remove(index as usize));
    for &lingerer in &decisions.lingerers {
        // It may be a repeat, or have been capped since.
        if let Some(place) =
            table.find(lingerer.slot).filter(|&place| table.entry(place) & LINGERING == 0)
        {
            table.set_entry(place, table.entry(place) | LINGERING);
            memory::push(lingerers, lingerer)?;
        }
    }
    decisions.margins.iter().for_each(|&(slot, is_held)| set_margin_bits(viewer, slot, is_held));
    Ok(())
}

#[inline(always)]
pub(super) fn write_enters(
    decisions: &Decisions,
    now: u32,
    holdings: &mut Holdings,
    scratch: &mut Rehash<PairState>,
) -> Result<()> {
    holdings.table.reserve(decisions.enters.len(), scratch)?;
    decisions.enters.iter().for_each(|enter| holdings.table.insert(enter.entry, sent_at(now)));
    if holdings.has_waiting() {
        decisions.enters.roots.iter().for_each(|root| holdings.stop_waiting(root.slot()));
    }
    Ok(())
}

/// A root in a margin is a hit when it leaves if it is held, and when it comes nearer if it is not.
#[inline]
pub(super) fn set_margin_bits(viewer: &Viewer<'_>, root: Slot, is_held: bool) {
    let (store, spatial) = (&viewer.scene.store, &viewer.scene.spatial);
    viewer.foci.for_margins(
        viewer.place(root),
        store.entities[root].radius,
        store.settings.margin,
        |focus| {
            spatial.set_margin_bit(focus.probes[0], root, is_held);
        },
    );
}
