//! Reading what is in a region or a list.

use std::fmt;

use super::buckets::Header;
use super::{Entry, InterestIndex, Placement};
use crate::region::RegionKey;
use crate::storage::Slot;
use crate::{Result, memory};

/// Everything that sits in one place, riders included. Any change may reorder it.
#[derive(Clone, Copy)]
pub struct Bucket<'a, T> {
    index: &'a InterestIndex<T>,
    header: &'a Header,
}

impl<T: Copy> InterestIndex<T> {
    /// What sits in a region, in the wide list or in the global list.
    #[inline]
    pub fn bucket(&self, placement: Placement) -> Bucket<'_, T> {
        let header = self.buckets.find(placement).map(|bucket| self.buckets.header(bucket));
        Bucket { index: self, header: header.unwrap_or(&Header::EMPTY) }
    }

    /// How many regions hold at least one item.
    pub fn region_count(&self) -> usize {
        self.buckets.region_count()
    }

    /// The regions that hold at least one item, each with its bucket.
    pub fn regions(&self) -> impl Iterator<Item = (RegionKey, Bucket<'_, T>)> {
        self.buckets.regions().map(|(region, header)| (region, Bucket { index: self, header }))
    }

    /// Appends the entries of many regions, one region after another.
    pub fn read_regions(&self, regions: &[RegionKey], into: &mut Vec<Entry<T>>) -> Result<()> {
        memory::reserve(into, self.prepare_to_read(regions))?;
        for &region in regions {
            self.bucket(Placement::Region(region)).iter().for_each(|entry| into.push(entry));
        }
        Ok(())
    }

    /// Counts the entries of the regions, and starts loading them.
    #[inline]
    pub(crate) fn prepare_to_read(&self, regions: &[RegionKey]) -> usize {
        regions.iter().for_each(|&region| self.buckets.prefetch_region(region));
        regions.iter().for_each(|&region| _ = self.buckets.look_up(Placement::Region(region)));
        regions.iter().fold(0, |count: usize, &region| {
            let bucket = self.bucket(Placement::Region(region));
            bucket.prefetch();
            count.saturating_add(bucket.len())
        })
    }
}

impl<'a, T: Copy> Bucket<'a, T> {
    /// The number of entries, found in constant time.
    #[inline]
    pub fn len(self) -> usize {
        self.header.population as usize
    }

    /// Whether there is no entry.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The entries: first those of roots, then those of their riders.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Entry<T>> + 'a {
        let (rows, forest) = (&self.index.buckets.rows, &self.index.forest);
        // A bucket without riders is not searched for carriers.
        let searched =
            if self.header.population > self.header.roots { self.header } else { &Header::EMPTY };
        let carriers = rows.iter(searched.rows).filter(|(member, _)| member.carries());
        let riders = carriers.flat_map(|(root, _)| forest.descendants(root.slot()));
        rows.iter(self.header.rows).chain(riders).map(|(_, &entry)| entry)
    }

    #[inline]
    pub(crate) fn prefetch(self) {
        self.index.buckets.rows.prefetch_list(self.header.rows);
    }

    pub(crate) fn roots(self) -> impl Iterator<Item = Slot> + 'a {
        self.index.buckets.rows.iter(self.header.rows).map(|(member, _)| member.slot())
    }
}

impl<T: Copy + fmt::Debug> fmt::Debug for Bucket<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}
