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
    if viewer.observer.edits.everything {
        holdings.shared.clear();
        for source in viewer.scene.store.shares.sources(viewer.number).filter(|_| viewer.has_counts)
        {
            viewer
                .scene
                .pairs
                .read(source)
                .table
                .slots()
                .try_for_each(|slot| add(&mut holdings.shared, slot, scratch))?;
        }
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
            add(&mut holdings.shared, slot, scratch)?;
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

fn add(counts: &mut SlotTable<u32>, slot: Slot, scratch: &mut Rehash<u32>) -> Result<()> {
    match counts.find(slot) {
        Some(place) => *counts.value_mut(place) += 1,
        None => counts.reserve(1, scratch).map(|()| counts.insert(slot, 1))?,
    }
    Ok(())
}

fn subtract(counts: &mut SlotTable<u32>, slot: Slot) {
    let count = counts.value_mut(counts.find(slot).expect("what a source held was counted"));
    *count -= 1;
    if *count == 0 {
        counts.remove(slot);
    }
}
