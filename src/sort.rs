//! Sorting by id, for lists long enough that comparisons cost more than counting.

use std::hint;

use crate::{Result, memory};

/// Shorter lists, and buckets longer than this, are left to the standard sort.
const FEW: usize = 16;

/// The memory for a sort.
#[derive(Debug)]
pub(crate) struct Sorter<T> {
    ends: Vec<u32>,
    unsorted: Vec<T>,
}

impl<T> Default for Sorter<T> {
    fn default() -> Self {
        Self { ends: Vec::new(), unsorted: Vec::new() }
    }
}

impl<T: Copy> Sorter<T> {
    /// Sorts in ascending order.
    #[inline(always)]
    pub(crate) fn sort(&mut self, items: &mut [T], key: impl Fn(&T) -> u64 + Copy) -> Result<()> {
        if let [first, second] = items {
            (*first, *second) = hint::select_unpredictable(
                key(first) < key(second),
                (*first, *second),
                (*second, *first),
            );
            return Ok(());
        }
        if items.len() <= FEW || u32::try_from(items.len()).is_err() {
            items.sort_unstable_by_key(key);
            return Ok(());
        }
        self.deal(items, key)
    }

    /// Deals the items into about as many buckets, by their keys' place between the least and the
    /// greatest. That leaves little to do if the keys are consecutive or random.
    fn deal(&mut self, places: &mut [T], key: impl Fn(&T) -> u64 + Copy) -> Result<()> {
        self.unsorted.clear();
        memory::reserve(&mut self.unsorted, places.len())?;
        self.unsorted.extend_from_slice(places);
        let items = &self.unsorted[..];
        let (least, greatest) = items.iter().fold((u64::MAX, 0), |(least, greatest), item| {
            (key(item).min(least), key(item).max(greatest))
        });
        let shift = ((greatest - least) | 1).ilog2().saturating_sub(items.len().ilog2() + 1);
        let bucket = |item: &T| ((key(item) - least) >> shift) as usize;
        self.ends.clear();
        memory::grow_to(&mut self.ends, ((greatest - least) >> shift) as usize + 1, 0)?;

        let ends = &mut self.ends[..];
        items.iter().for_each(|item| ends[bucket(item)] += 1);
        let (mut total, mut longest) = (0, 0);
        for end in &mut *ends {
            (total, longest) = (total + *end, longest.max(*end));
            *end = total;
        }
        for item in items {
            let end = &mut ends[bucket(item)];
            *end -= 1;
            places[*end as usize] = *item;
        }
        if longest as usize > FEW {
            for bucket in places.chunk_by_mut(|a, b| bucket(a) == bucket(b)) {
                bucket.sort_unstable_by_key(key);
            }
        } else {
            sort_nearly_sorted(places, key);
        }
        Ok(())
    }
}

fn sort_nearly_sorted<T: Copy>(items: &mut [T], key: impl Fn(&T) -> u64) {
    for next in 1..items.len() {
        let (item, mut place) = (items[next], next);
        while place > 0 && key(&items[place - 1]) > key(&item) {
            items[place] = items[place - 1];
            place -= 1;
        }
        items[place] = item;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_of_any_spread_come_out_in_order() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let (len, spread, outliers) = (random.usize(..400), random.u32(..64), random.u32(..3));
            let mut keys: Vec<_> = (0..len).map(|_| random.u64(..) >> spread).collect();
            keys.extend((0..outliers).map(|_| random.u64(..)));
            keys.sort_unstable();

            let mut shuffled = keys.clone();
            random.shuffle(&mut shuffled);
            Sorter::default().sort(&mut shuffled, |&key| key).unwrap();
            assert_eq!(shuffled, keys);
        }
    }
}
