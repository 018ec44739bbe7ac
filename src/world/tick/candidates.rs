//! Finds the pairs of one observer whose answer may have changed.

use super::Tick;
use crate::storage::Slot;
use crate::world::pairs::Holdings;
use crate::world::scene::{ByRoot, Viewer};
use crate::world::spatial::Hit;
use crate::world::store::Edits;
use crate::world::tick::follow::probes;
use crate::world::updates::TOUCH;
use crate::{Result, memory};

#[derive(Debug, Default)]
pub(super) struct Candidates {
    /// May have repeats.
    pub(super) slots: Vec<Slot>,
    /// Roots that it may hold, of which a member was touched.
    pub(super) touched: Vec<Slot>,
    scratch: Vec<Slot>,
}

/// Gives each set the room that any has needed. Which set an observer gets keeps changing, so each
/// would otherwise grow on a tick of its own, long after the world has become steady.
pub(super) fn even_out(sets: &mut [Candidates]) -> Result<()> {
    let lists: [fn(&mut Candidates) -> &mut Vec<Slot>; 3] =
        [|set| &mut set.slots, |set| &mut set.touched, |set| &mut set.scratch];
    for list in lists {
        let most = sets.iter_mut().map(|set| list(set).capacity()).max().unwrap_or(0);
        for list in sets.iter_mut().map(list) {
            memory::reserve_exact(list, most - list.len())?;
        }
    }
    Ok(())
}

#[inline(always)]
pub(super) fn gather(
    viewer: &Viewer<'_>,
    holdings: &Holdings,
    hits: &[Hit],
    tick: &Tick,
    out: &mut Candidates,
) -> Result<()> {
    let (scene, changed) = (viewer.scene, &tick.prepared.changed);
    out.slots.clear();
    out.touched.clear();
    for &hit in hits {
        scene
            .spatial
            .expand(hit, if hit.user & TOUCH == 0 { &mut out.slots } else { &mut out.touched })?;
    }
    // Nobody tells an observer about what only lingers. Where just the root is at stake, and no
    // receiver needs to hear of it, `evaluate` finds that by itself.
    if changed.member_count() != 0
        || !changed.roots.is_empty() && scene.store.shares.is_source(viewer.number)
    {
        let lingering = holdings.lingerers.iter().map(|lingerer| lingerer.slot);
        memory::extend(&mut out.slots, lingering.filter(|&slot| changed.roots.contains(slot)))?;
    }

    if changed.member_count() != 0 {
        add_members(changed, out)?;
    }

    let is_edited = scene.store.observers.changed().contains(viewer.number);
    if is_edited {
        let edits = viewer.observer.edits;
        add_for_edits(
            viewer,
            holdings,
            Edits { layers: edits.layers & tick.prepared.layers_in_use, ..edits },
            out,
        )?;
    }
    // Edits list whole tables, whose order must not reach another table. A new observer has none of
    // its own.
    let lists_tables = is_edited
        && (!viewer.observer.edits.is_new || scene.store.shares.source_count(viewer.number) != 0);
    if viewer.foci.all().len() > 1
        || viewer.has_counts
        || viewer.observer.cap.count != 0
        || lists_tables
    {
        out.slots.sort_unstable();
        out.slots.dedup();
    }
    Ok(())
}

fn add_members(changed: &ByRoot, out: &mut Candidates) -> Result<()> {
    let roots = &mut out.scratch;
    roots.clear();
    memory::extend(roots, out.slots.iter().copied().filter(|&slot| changed.roots.contains(slot)))?;
    roots.sort_unstable();
    roots.dedup();
    memory::extend(&mut out.slots, roots.iter().flat_map(|&root| changed.members(root)))
}

/// Adds all that the observer holds or could hold, as far as its edits bear on it.
fn add_for_edits(
    viewer: &Viewer<'_>,
    holdings: &Holdings,
    edits: Edits,
    out: &mut Candidates,
) -> Result<()> {
    if !(edits.everything || edits.groups || edits.layers != 0) {
        return Ok(());
    }
    let (scene, number, all) = (viewer.scene, viewer.number, &mut out.scratch);
    let (store, entities) = (&scene.store, &scene.store.entities);
    all.clear();
    // A new observer's bits are all among its hits.
    for probe in viewer.foci.all().iter().flat_map(probes).filter(|_| !edits.is_new) {
        scene.spatial.list_near(probe, all)?;
    }
    memory::extend(all, holdings.table.slots().chain(holdings.waiting()))?;
    let carriers = holdings.table.slots().filter(|&slot| entities.carries(slot));
    memory::extend(all, carriers.flat_map(|carrier| entities.riders(carrier)))?;
    memory::extend(all, scene.audience.heard_by(number))?;
    for source in store.shares.sources(number) {
        memory::extend(all, scene.pairs.read(source).table.slots())?;
    }

    if edits.everything {
        let excepted = store.exceptions.of_observer(number).map(|(slot, _)| slot);
        let claimable = excepted.chain(entities.owned_by(viewer.observer.id));
        return memory::extend(&mut out.slots, all.iter().copied().chain(claimable));
    }
    let bears_on = |&slot: &Slot| {
        let entity = &entities[slot];
        entity.layers.bits() & edits.layers != 0 || edits.groups && entity.group != 0
    };
    memory::extend(&mut out.slots, all.iter().copied().filter(bears_on))
}
