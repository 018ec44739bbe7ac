//! Which fields of which entities have changed.

use super::score::age;
use crate::bits::bits;
use crate::simd::scoring::{PairState, Subject};
use crate::storage::{SLOT_BITS, Slot};
use crate::world::scene::Scene;
use crate::world::store::ChangeLog;
use crate::world::units::{NOWHERE, Point};
use crate::{EntityId, Result, memory};

/// Scopes from this number up share it, so their observers do without a kernel.
pub(super) const LAST_SCOPE: u32 = (1 << 24) - 1;

/// Slots in a page of stamps.
const PAGE: usize = 256;

/// By slot.
#[derive(Debug, Default)]
pub(crate) struct Touches {
    pub(super) subjects: Vec<Subject>,

    /// The last position given, on all three axes.
    given: Vec<Point>,
    log: ChangeLog,
    /// For each field, in pages that are empty until they are needed: the last tick on which it was
    /// touched while a link was paused, or 0.
    stamps: [Vec<Vec<u32>>; 32],
}

impl Touches {
    pub(crate) fn grow_to(&mut self, slot_count: usize) -> Result<()> {
        if slot_count > self.subjects.len() {
            self.log.fit(slot_count)?;
            memory::grow_to(&mut self.given, slot_count, [NOWHERE; 3])?;
            memory::grow_to(&mut self.subjects, slot_count, Subject::default())?;
        }
        Ok(())
    }

    /// For a new entity.
    pub(crate) fn add(&mut self, slot: Slot, id: EntityId, given: Point) {
        self.given[slot as usize] = given;
        self.subjects[slot as usize] = Subject { id: id.0, tag: 1, ..Subject::default() };
    }

    #[inline(always)]
    pub(super) fn id(&self, slot: Slot) -> EntityId {
        EntityId(self.subjects[slot as usize].id)
    }

    #[inline(always)]
    pub(crate) fn weight(&self, slot: Slot) -> u8 {
        self.subjects[slot as usize].tag as u8
    }

    pub(crate) fn set_weight(&mut self, slot: Slot, weight: u8) {
        self.subjects[slot as usize].tag = weight.into();
    }

    /// What has been touched since the last tick.
    #[inline(always)]
    pub(crate) fn fields(&self, slot: Slot) -> u32 {
        self.subjects[slot as usize].touched
    }

    #[inline(always)]
    pub(crate) fn touch(&mut self, slot: Slot, fields: u32) {
        let touched = &mut self.subjects[slot as usize].touched;
        if *touched == 0 && fields != 0 {
            self.log.push(slot);
        }
        *touched |= fields;
    }

    #[inline(always)]
    pub(crate) fn give_position(&mut self, slot: Slot, given: Point, moved_fields: u32) {
        if std::mem::replace(&mut self.given[slot as usize], given) != given {
            self.touch(slot, moved_fields);
        }
    }

    pub(super) fn list(&self) -> Option<&[Slot]> {
        self.log.list()
    }

    pub(super) fn stamp(&mut self, now: u32) -> Result<()> {
        let (listed, count) = (self.log.list(), self.subjects.len());
        let all = 0..if listed.is_none() { count as Slot } else { 0 };
        for slot in listed.unwrap_or_default().iter().copied().chain(all) {
            for field in bits(self.subjects[slot as usize].touched.into()) {
                set_stamp(&mut self.stamps[field], slot, now)?;
            }
        }
        Ok(())
    }

    /// What a pair has missed on the ticks since its link was paused.
    pub(crate) fn missed(&self, entry: u32, state: PairState, paused_at: u32, now: u32) -> u32 {
        let ticks = now.wrapping_sub(paused_at).min(age(state, now));
        let is_missed = |stamps: &[Vec<u32>]| {
            let stamp = stamp(stamps, entry & SLOT_BITS);
            stamp != 0 && now.wrapping_sub(stamp) < ticks
        };
        (0..32).fold(0, |fields, field| fields | u32::from(is_missed(&self.stamps[field])) << field)
    }

    /// Gives each subject its root's place, so that a kernel finds all that it needs in one load.
    pub(super) fn locate(&mut self, scene: &Scene) {
        let (roots, positions) = (scene.store.entities.roots(), &scene.store.entities.positions);
        let only_space = scene.spatial.only_space();
        for (subject, &root) in self.subjects.iter_mut().zip(roots) {
            let [first, second, height] = positions.get(root);
            let space = only_space.unwrap_or_else(|| scene.spatial.space_of_proxy(root));
            (subject.planar, subject.height) = ([first, second], height);
            subject.tag = space.min(LAST_SCOPE) << 8 | subject.tag & 0xFF;
        }
    }

    pub(crate) fn end_tick(&mut self) {
        match self.log.list() {
            Some(slots) => slots.iter().for_each(|&slot| self.subjects[slot as usize].touched = 0),
            None => self.subjects.iter_mut().for_each(|subject| subject.touched = 0),
        }
        self.log.clear();
    }

    pub(super) fn copy_from(&mut self, old: &Self, slots: &[Slot]) -> Result<()> {
        for (new, &slot) in slots.iter().enumerate() {
            (self.subjects[new], self.given[new]) =
                (old.subjects[slot as usize], old.given[slot as usize]);
        }
        for (stamps, old) in
            self.stamps.iter_mut().zip(&old.stamps).filter(|(_, old)| !old.is_empty())
        {
            let known = (0..).zip(slots).map(|(new, &slot)| (new, stamp(old, slot)));
            known
                .filter(|&(_, tick)| tick != 0)
                .try_for_each(|(new, tick)| set_stamp(stamps, new, tick))?;
        }
        Ok(())
    }
}

fn stamp(pages: &[Vec<u32>], slot: Slot) -> u32 {
    pages
        .get(slot as usize / PAGE)
        .and_then(|page| page.get(slot as usize % PAGE))
        .copied()
        .unwrap_or(0)
}

#[inline]
fn set_stamp(pages: &mut Vec<Vec<u32>>, slot: Slot, tick: u32) -> Result<()> {
    if pages.get(slot as usize / PAGE).is_none_or(Vec::is_empty) {
        memory::grow_with(pages, slot as usize / PAGE + 1, Vec::new)?;
        memory::grow_to(&mut pages[slot as usize / PAGE], PAGE, 0)?;
    }
    pages[slot as usize / PAGE][slot as usize % PAGE] = tick;
    Ok(())
}
