//! Passes what sources hold on to their receivers, before those are reviewed.

use crate::storage::{Rehash, SLOT_BITS, Slot, SlotTable};
use crate::world::pairs::{ENTERED, Holdings, LEFT};
use crate::world::scene::Viewer;
use crate::world::spatial::Hit;
use crate::{Result, memory};

/// Counts afresh for a receiver whose sources may have changed.
pub(super) fn begin(
    viewer: &Viewer<'_>,
    holdings: &mut Holdings,
    scratch: &mut Rehash<u32>,
) -> Result<()> {
    if !viewer.observer.edits.everything {
        return Ok(());
    }
    let (scene, counts) = (viewer.scene, &mut holdings.shared);
    counts.clear();
    if viewer.has_counts {
        let sources = || scene.store.shares.sources(viewer.number).map(|it| scene.pairs.read(it));
        // They come in the order of tables, so all the room is made first.
        let most = sources().fold(0, |sum: usize, source| sum.saturating_add(source.table.len()));
        counts.reserve(most.min(scene.store.entities.slot_count()), scratch)?;
        sources().for_each(|source| source.table.slots().for_each(|slot| add(counts, slot)));
    }
    Ok(())
}

pub(super) fn read_news(
    viewer: &Viewer<'_>,
    holdings: &mut Holdings,
    source: u32,
    hits: &mut Vec<Hit>,
    scratch: &mut Rehash<u32>,
) -> Result<()> {
    let (counts, entities) =
        (viewer.has_counts && !viewer.observer.edits.everything, &viewer.scene.store.entities);
    for &item in &viewer.scene.pairs.read(source).news {
        let slot = item & SLOT_BITS;
        if counts && item & ENTERED != 0 {
            holdings.shared.reserve(1, scratch)?;
            add(&mut holdings.shared, slot);
        } else if counts && item & LEFT != 0 {
            subtract(&mut holdings.shared, slot);
        }
        // Only roots are shared. Their passengers follow by the receiver's own rules.
        if item == slot || entities.root(slot) == slot {
            memory::push(hits, Hit::single(viewer.number, slot))?;
        }
    }
    Ok(())
}

/// Needs room for one more.
fn add(counts: &mut SlotTable<u32>, slot: Slot) {
    match counts.find(slot) {
        Some(place) => *counts.value_mut(place) += 1,
        None => counts.insert(slot, 1),
    }
}

fn subtract(counts: &mut SlotTable<u32>, slot: Slot) {
    let count = counts.value_mut(counts.find(slot).expect("what a source held was counted"));
    *count -= 1;
    if *count == 0 {
        counts.remove(slot);
    }
}
