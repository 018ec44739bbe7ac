//! A hash table keyed by slots, whose buckets are cache lines that a kernel can read whole.
//!
//! A key that finds its bucket full goes on to the next, and each bucket counts the keys that have
//! passed it. So a removal moves nothing, and a lookup nearly always reads one line. The hash is
//! fixed: the caller does not choose slots, and the table's order may then reach a result.
//!
//! **Never fill a growing table in the order of another.** The keys would all fall at one end, which
//! takes quadratic time. Reserve for all of them first, sort them, or give the two tables different
//! multipliers.

use super::Slot;
use crate::bits::bits;
use crate::mix::GOLDEN_GAMMA;
use crate::simd::{equal_lanes, prefetch, prefetch_item};
use crate::{Result, memory};

/// Places in a bucket. The last holds no key.
pub(crate) const BUCKET: usize = 16;

/// The bits of an entry that are its slot. Slot 0 marks an empty place.
pub(crate) const SLOT_BITS: u32 = (1 << 28) - 1;

const KEY_PLACES: u32 = (1 << (BUCKET - 1)) - 1;

/// One key that passed, in a bucket's last place. The count leaves [`SLOT_BITS`] clear, so that
/// place reads as empty. A count that reaches its top stays there.
const PASSED: u32 = SLOT_BITS + 1;

/// Keys for each bucket: the most, and how many just after a resize.
const FULL: usize = 13;
const RESIZED: usize = 10;

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Bucket(pub(crate) [u32; BUCKET]);

/// The values of one bucket's places.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Values<V>(pub(crate) [V; BUCKET]);

/// Room to resize a table within the memory that it has.
pub(crate) type Rehash<V> = Vec<(u32, V)>;

/// An *entry* is a slot that is not 0, with four bits of the caller's above it. A *place* is where
/// an entry and its value are, until the next resize.
#[derive(Debug, Default)]
#[repr(C)]
pub(crate) struct SlotTable<V, const MULTIPLIER: u64 = GOLDEN_GAMMA> {
    len: u32,
    lacks_values: bool,
    buckets: Vec<Bucket>,
    values: Vec<Values<V>>,
}

impl<V: Copy + Default, const MULTIPLIER: u64> SlotTable<V, MULTIPLIER> {
    /// A table that spends no memory on values until [`Self::add_values`].
    pub(crate) fn without_values() -> Self {
        Self { lacks_values: true, ..Self::default() }
    }

    pub(crate) fn reserve_values(&mut self) -> Result<()> {
        let missing = self.buckets.len() - self.values.len();
        memory::reserve_exact(&mut self.values, missing)
    }

    /// Gives every entry a value. Needs [`Self::reserve_values`] first.
    pub(crate) fn add_values(&mut self, value: V) {
        let or_empty = |entry: u32| if entry & SLOT_BITS == 0 { V::default() } else { value };
        self.values.clear();
        self.values.extend(self.buckets.iter().map(|bucket| Values(bucket.0.map(or_empty))));
        self.lacks_values = false;
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len as usize
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(crate) fn capacity(&self) -> usize {
        self.buckets.capacity() * BUCKET
    }

    /// Keeps the memory.
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.buckets.clear();
        self.values.clear();
        self.len = 0;
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, slot: Slot) {
        prefetch_item(&self.buckets, self.home(slot));
    }

    #[inline(always)]
    pub(crate) fn prefetch_value(&self, slot: Slot) {
        self.prefetch(slot);
        if let Some(values) = self.values.get(self.home(slot)) {
            prefetch(&values.0[0]);
            prefetch(&values.0[BUCKET - 1]);
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch_place(&self, place: usize) {
        prefetch_item(&self.buckets, place / BUCKET);
        self.values.get(place / BUCKET).inspect(|values| prefetch(&values.0[place % BUCKET]));
    }

    /// Places are good while this stays the same.
    #[inline(always)]
    pub(crate) fn place_count(&self) -> usize {
        self.buckets.len() * BUCKET
    }

    /// Starts loading the first lines of a table that is about to be scanned.
    #[inline]
    pub(crate) fn prefetch_start(&self) {
        for at in 0..4 {
            self.prefetch_place(BUCKET * at);
            self.prefetch_place(BUCKET * at + BUCKET / 2);
        }
    }

    #[inline(always)]
    pub(crate) fn find(&self, slot: Slot) -> Option<usize> {
        self.locate(slot).map(|(place, _)| place)
    }

    #[inline(always)]
    pub(crate) fn get(&self, slot: Slot) -> Option<u32> {
        self.locate(slot).map(|(_, entry)| entry)
    }

    #[inline(always)]
    fn locate(&self, slot: Slot) -> Option<(usize, u32)> {
        let home = self.home(slot);
        let bucket = &self.buckets.get(home)?.0;
        match equal_lanes(bucket, SLOT_BITS, slot).trailing_zeros() as usize {
            lane @ ..BUCKET => Some((home * BUCKET + lane, bucket[lane])),
            _ if bucket[BUCKET - 1] == 0 => None,
            _ => self.locate_beyond(home, slot),
        }
    }

    #[inline(never)]
    fn locate_beyond(&self, home: usize, slot: Slot) -> Option<(usize, u32)> {
        for at in (home + 1..self.buckets.len()).chain(0..home) {
            let bucket = &self.buckets[at].0;
            match equal_lanes(bucket, SLOT_BITS, slot).trailing_zeros() as usize {
                lane @ ..BUCKET => return Some((at * BUCKET + lane, bucket[lane])),
                _ if bucket[BUCKET - 1] == 0 => break,
                _ => {}
            }
        }
        None
    }

    #[inline(always)]
    pub(crate) fn contains(&self, slot: Slot) -> bool {
        self.find(slot).is_some()
    }

    #[inline(always)]
    pub(crate) fn entry(&self, place: usize) -> u32 {
        self.buckets[place / BUCKET].0[place % BUCKET]
    }

    /// Replaces the caller's bits of an entry.
    #[inline(always)]
    pub(crate) fn set_entry(&mut self, place: usize, entry: u32) {
        debug_assert_eq!(self.entry(place) & SLOT_BITS, entry & SLOT_BITS);
        self.buckets[place / BUCKET].0[place % BUCKET] = entry;
    }

    #[inline(always)]
    pub(crate) fn value(&self, place: usize) -> V {
        self.values[place / BUCKET].0[place % BUCKET]
    }

    #[inline(always)]
    pub(crate) fn value_mut(&mut self, place: usize) -> &mut V {
        &mut self.values[place / BUCKET].0[place % BUCKET]
    }

    /// Empty places have the default value.
    #[inline]
    pub(crate) fn columns(&mut self) -> (&[Bucket], &mut [Values<V>]) {
        (&self.buckets, &mut self.values)
    }

    /// Each place with its entry.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, u32)> {
        self.buckets.iter().enumerate().flat_map(|(at, bucket)| {
            let used = !equal_lanes(&bucket.0, SLOT_BITS, 0) & KEY_PLACES;
            bits(used.into()).map(move |lane| (at * BUCKET + lane, bucket.0[lane % BUCKET]))
        })
    }

    #[inline]
    pub(crate) fn slots(&self) -> impl Iterator<Item = Slot> {
        self.iter().map(|(_, entry)| entry & SLOT_BITS)
    }

    /// Appends every entry, with no branch for each.
    #[inline]
    pub(crate) fn list(&self, entries: &mut Vec<u32>) -> Result<()> {
        let start = entries.len();
        memory::grow_to(entries, start + self.len() + BUCKET, 0)?;
        let end = self.buckets.iter().fold(start, |end, bucket| {
            let room: &mut [u32; BUCKET] =
                entries[end..].first_chunk_mut().expect("a bucket to spare");
            end + bucket.0[..BUCKET - 1].iter().fold(0, |count, &entry| {
                room[count % BUCKET] = entry;
                count + usize::from(entry & SLOT_BITS != 0)
            })
        });
        entries.truncate(end);
        Ok(())
    }

    /// Makes room for `more` entries. A table that is mostly empty shrinks, since it is also scanned.
    #[inline(always)]
    pub(crate) fn reserve(&mut self, more: usize, scratch: &mut Rehash<V>) -> Result<()> {
        let (wanted, buckets) = (self.len() + more, self.buckets.len());
        if wanted > FULL * buckets || wanted + 2 * BUCKET < RESIZED / 2 * buckets {
            return self.resize(wanted.div_ceil(RESIZED), scratch);
        }
        Ok(())
    }

    /// Adds an entry whose slot is not in the table. Needs [`Self::reserve`] first.
    #[inline(always)]
    pub(crate) fn insert(&mut self, entry: u32, value: V) {
        debug_assert!(entry & SLOT_BITS != 0 && !self.contains(entry & SLOT_BITS));
        assert!(self.len() < FULL * self.buckets.len(), "room was reserved");
        let mut at = self.home(entry & SLOT_BITS);
        loop {
            let bucket = &mut self.buckets[at].0;
            let free = equal_lanes(bucket, SLOT_BITS, 0) & KEY_PLACES;
            if free != 0 {
                let lane = free.trailing_zeros() as usize % BUCKET;
                bucket[lane] = entry;
                if let Some(values) = self.values.get_mut(at) {
                    values.0[lane] = value;
                }
                self.len += 1;
                return;
            }
            bucket[BUCKET - 1] = bucket[BUCKET - 1].checked_add(PASSED).unwrap_or(!SLOT_BITS);
            at = self.after(at);
        }
    }

    /// Adds an entry, or replaces the caller's bits of the one with its slot.
    #[inline]
    pub(crate) fn set(&mut self, entry: u32, scratch: &mut Rehash<V>) -> Result<()> {
        if let Some(place) = self.find(entry & SLOT_BITS) {
            self.set_entry(place, entry);
        } else {
            self.reserve(1, scratch)?;
            self.insert(entry, V::default());
        }
        Ok(())
    }

    /// Returns whether it was there.
    #[inline(always)]
    pub(crate) fn remove(&mut self, slot: Slot) -> bool {
        let Some(place) = self.find(slot) else { return false };
        let mut at = self.home(slot);
        while at != place / BUCKET {
            let passed = &mut self.buckets[at].0[BUCKET - 1];
            *passed -= if *passed == !SLOT_BITS { 0 } else { PASSED };
            at = self.after(at);
        }
        self.buckets[at].0[place % BUCKET] = 0;
        if let Some(values) = self.values.get_mut(at) {
            values.0[place % BUCKET] = V::default();
        }
        self.len -= 1;
        true
    }

    /// A copy that just fits, with each slot replaced.
    pub(crate) fn renumbered(&self, new_slot: impl Fn(Slot) -> Slot) -> Result<Self> {
        let mut new = Self { lacks_values: self.lacks_values, ..Self::default() };
        new.reserve(self.len(), &mut Vec::new())?;
        for (place, entry) in self.iter() {
            new.insert(
                entry & !SLOT_BITS | new_slot(entry & SLOT_BITS),
                self.value_or_default(place),
            );
        }
        Ok(new)
    }

    fn value_or_default(&self, place: usize) -> V {
        self.values.get(place / BUCKET).map_or_else(V::default, |values| values.0[place % BUCKET])
    }

    #[inline(always)]
    fn home(&self, slot: Slot) -> usize {
        let mixed = (u64::from(slot).wrapping_mul(MULTIPLIER) >> 32) as u32;
        ((u64::from(mixed) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn after(&self, at: usize) -> usize {
        if at + 1 == self.buckets.len() { 0 } else { at + 1 }
    }

    #[cold]
    fn resize(&mut self, buckets: usize, scratch: &mut Rehash<V>) -> Result<()> {
        let value_buckets = if self.lacks_values { 0 } else { buckets };
        scratch.clear();
        memory::reserve(scratch, self.len())?;
        let more = buckets.saturating_sub(self.buckets.len());
        memory::reserve_exact(&mut self.buckets, more)?;
        memory::reserve_exact(&mut self.values, more.min(value_buckets))?;

        self.iter().for_each(|(place, entry)| scratch.push((entry, self.value_or_default(place))));
        self.clear();
        self.buckets.resize(buckets, Bucket::default());
        self.values.resize(value_buckets, Values::default());
        scratch.iter().for_each(|&(entry, value)| self.insert(entry, value));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_agrees_with_a_map_while_it_grows_churns_and_shrinks() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut table, mut model) = (SlotTable::<u32>::default(), BTreeMap::new());
        for step in 0..60_000 {
            let slot = random.u32(1..1500);
            assert_eq!(table.find(slot).map(|place| table.value(place)), model.get(&slot).copied());
            assert_eq!(table.remove(slot), model.remove(&slot).is_some());
            if random.u32(..10) < [9, 5, 1][step / 10_000 % 3] {
                table.reserve(1, &mut Vec::new()).unwrap();
                table.insert(slot | 5 << 28, step as u32);
                model.insert(slot, step as u32);
            }
        }
        let mut slots: Vec<_> = table.slots().collect();
        slots.sort_unstable();
        assert!(slots.iter().eq(model.keys()));
    }
}
