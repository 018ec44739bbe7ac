//! Reading what is in a region or a list.

use std::{fmt, slice};

use super::buckets::Header;
use super::{Entry, InterestIndex, Placement};
use crate::region::RegionKey;
use crate::storage::{Hashed, Slot};
use crate::{Result, memory};

/// How many regions are loaded together.
const GROUP: usize = 48;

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
        let (count, buckets) = self.load_regions(regions);
        memory::reserve(into, count)?;
        buckets.for_each(|bucket| bucket.for_each_run(|run| into.extend_from_slice(run)));
        Ok(())
    }

    /// How many entries the regions have, and their buckets, each loaded before it is handed out.
    #[inline]
    pub(crate) fn load_regions(
        &self,
        regions: &[RegionKey],
    ) -> (usize, impl Iterator<Item = Bucket<'_, T>>) {
        // One group holds a player's surroundings, and that is looked up only once.
        let (first, rest) = regions.split_at(regions.len().min(GROUP));
        let first = self.load_group(first);
        let all =
            first.clone().chain(rest.iter().map(|&region| self.bucket(Placement::Region(region))));
        let count = all.fold(0, |count: usize, bucket| count.saturating_add(bucket.len()));
        (count, first.chain(rest.chunks(GROUP).flat_map(|group| self.load_group(group))))
    }

    #[inline]
    fn load_group(
        &self,
        regions: &[RegionKey],
    ) -> impl Iterator<Item = Bucket<'_, T>> + Clone + use<'_, T> {
        let (mut hashed, mut headers) = ([Hashed::default(); GROUP], [&Header::EMPTY; GROUP]);
        for (hashed, &region) in hashed.iter_mut().zip(regions) {
            *hashed = self.buckets.prefetch_region(region);
        }
        for (header, &region) in headers.iter_mut().zip(&hashed[..regions.len()]) {
            *header = self
                .buckets
                .load_header(region)
                .map_or(*header, |bucket| self.buckets.header(bucket));
        }
        let buckets =
            headers.into_iter().take(regions.len()).map(|header| Bucket { index: self, header });
        buckets.clone().for_each(Bucket::prefetch);
        buckets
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

    /// The entry at `position` in [`Self::iter`].
    ///
    /// The first and the last root are found at once. Others cost up to their position.
    pub fn get(self, position: usize) -> Option<Entry<T>> {
        let (header, rows) = (self.header, &self.index.buckets.rows);
        if position < header.roots as usize && header.gaps() == 0 {
            return Some(*rows.payload(rows.row_at(header.rows, position as u32)));
        }
        self.iter().nth(position)
    }

    /// Visits the entries in the order of [`Self::iter`], in runs that can be copied whole.
    #[inline(always)]
    pub(crate) fn for_each_run(self, mut visit: impl FnMut(&[Entry<T>])) {
        let (header, rows) = (self.header, &self.index.buckets.rows);
        if header.population > header.roots {
            self.iter().for_each(|entry| visit(&[entry]));
        } else if header.gaps() > 0 {
            rows.iter(header.rows).for_each(|(_, entry)| visit(slice::from_ref(entry)));
        } else {
            rows.runs(header.rows).for_each(visit);
        }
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
