//! Reading what is in a region or a list.

use std::{fmt, slice};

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
            self.bucket(Placement::Region(region)).for_each_run(|run| into.extend_from_slice(run));
        }
        Ok(())
    }

    /// Counts the entries of the regions, and starts loading them.
    #[inline]
    pub(crate) fn prepare_to_read(&self, regions: &[RegionKey]) -> usize {
        regions.iter().fold(0, |count: usize, &region| {
            let bucket = self.bucket(Placement::Region(region));
            self.buckets.rows.prefetch_list(bucket.header.roots);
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
    pub fn iter(self) -> impl Iterator<Item = Entry<T>> + 'a {
        let roots =
            self.index.buckets.rows.runs(self.header.roots).flat_map(|(_, entries)| entries);
        let riders = self.carriers().flat_map(|root| self.index.forest.descendants(root));
        roots.chain(riders.map(|(_, entry)| entry)).copied()
    }

    /// Visits the entries in the order of [`Self::iter`], in runs that can be copied whole.
    #[inline]
    pub(crate) fn for_each_run(self, mut visit: impl FnMut(&[Entry<T>])) {
        self.index.buckets.rows.runs(self.header.roots).for_each(|(_, entries)| visit(entries));
        let forest = &self.index.forest;
        for root in self.carriers() {
            let mut visit_rider = |(_, entry)| visit(slice::from_ref(entry));
            if forest.rider_count(root) + 1 == forest.tree_size(root) as usize {
                // With nothing nested, the roster alone has the same order and is quicker to read.
                forest.riders(root).for_each(&mut visit_rider);
            } else {
                forest.descendants(root).for_each(&mut visit_rider);
            }
        }
    }

    pub(crate) fn roots(self) -> impl Iterator<Item = Slot> + 'a {
        self.index.buckets.rows.iter(self.header.roots).map(|(member, _)| member.slot())
    }

    /// The roots that carry something. A bucket without riders is not searched.
    #[inline]
    fn carriers(self) -> impl Iterator<Item = Slot> + 'a {
        let has_riders = self.header.population > self.header.roots.len();
        let roots = if has_riders { self.header.roots } else { Header::EMPTY.roots };
        let members = self.index.buckets.rows.runs(roots).flat_map(|(members, _)| members);
        members.filter(|member| member.carries()).map(|member| member.slot())
    }
}

impl<T: Copy + fmt::Debug> fmt::Debug for Bucket<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}
