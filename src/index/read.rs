//! Reading what is in a region or a list.

use std::fmt;

use super::buckets::Header;
use super::{Entry, InterestIndex, ItemCell, NodeId, Placement};
use crate::region::RegionKey;
use crate::storage::{Chunk, Hashed};
use crate::{Result, memory};

/// How many regions are loaded together.
const GROUP: usize = 48;
/// How many regions ahead rows are loaded. Loading all at once would leave nothing to do meanwhile.
const LOOK_AHEAD: usize = 4;

/// Everything that sits in one place, riders included. Any change may reorder it.
#[derive(Clone, Copy)]
pub struct Bucket<'a, T> {
    index: &'a InterestIndex<T>,
    header: Header,
}

impl<T: Copy> InterestIndex<T> {
    /// What sits in a region, in the wide list or in the global list.
    #[inline]
    pub fn bucket(&self, placement: Placement) -> Bucket<'_, T> {
        Bucket { index: self, header: self.buckets.header(placement) }
    }

    /// How many regions hold at least one item.
    pub fn region_count(&self) -> usize {
        self.buckets.regions().len()
    }

    /// The regions that hold at least one item, each with its bucket.
    pub fn regions(&self) -> impl Iterator<Item = (RegionKey, Bucket<'_, T>)> {
        self.buckets
            .regions()
            .iter()
            .map(|&region| (region, self.bucket(Placement::Region(region))))
    }

    /// Appends the entries of many regions, one region after another.
    pub fn read_regions(&self, regions: &[RegionKey], into: &mut Vec<Entry<T>>) -> Result<()> {
        self.for_each_bucket(
            regions,
            |count| memory::reserve(into, count).map(|()| into),
            |into, _, bucket| bucket.for_each_chunk(|chunk| chunk.append_to(into, |&entry| entry)),
        )
    }

    /// Asks `prepare` for room for all entries of the regions, then visits each row's bucket.
    #[inline(always)]
    pub(crate) fn for_each_bucket<Room, E>(
        &self,
        regions: &[RegionKey],
        prepare: impl FnOnce(usize) -> Result<Room, E>,
        mut visit: impl FnMut(&mut Room, usize, Bucket<'_, T>),
    ) -> Result<(), E> {
        // One group holds a player's surroundings, and that is looked up only once.
        let (first, rest) = regions.split_at(regions.len().min(GROUP));
        let mut headers = [Header::EMPTY; GROUP];
        let count = self.load_group(first, &mut headers);
        let later = rest.iter().map(|&region| self.bucket(Placement::Region(region)).len());
        let mut capacity = prepare(later.fold(count, usize::saturating_add))?;
        for (number, group) in regions.chunks(GROUP).enumerate() {
            if number > 0 {
                self.load_group(group, &mut headers);
            }
            let (now, later) = headers[..group.len()].split_at(group.len().min(LOOK_AHEAD));
            now.iter().for_each(|header| self.rows.prefetch_ends(header.roots));
            for (lane, &header) in headers[..group.len()].iter().enumerate() {
                later.get(lane).inspect(|header| self.rows.prefetch_ends(header.roots));
                visit(&mut capacity, number * GROUP + lane, Bucket { index: self, header });
            }
        }
        Ok(())
    }

    /// Finds the regions' headers, starts loading their links, and returns how many entries they have.
    fn load_group(&self, regions: &[RegionKey], headers: &mut [Header; GROUP]) -> usize {
        let (mut hashed, mut count) = ([Hashed::default(); GROUP], 0_usize);
        for (hashed, &region) in hashed.iter_mut().zip(regions) {
            *hashed = self.buckets.prefetch(region);
        }
        for (header, &region) in headers.iter_mut().zip(&hashed[..regions.len()]) {
            *header = self.buckets.find_region(region).1;
            count = count.saturating_add(header.population as usize);
            self.rows.prefetch_links(header.roots);
        }
        count
    }

    /// The nodes of the carriers among some roots, each before those inside it.
    fn nodes_aboard<'a>(&'a self, roots: Chunk<'a, Entry<T>>) -> impl Iterator<Item = NodeId> {
        roots.marked().flat_map(|root| self.nodes.with_inner(self.node_of_marked(root)))
    }

    /// Some roots, and then all that they carry.
    fn entries_of<'a>(&'a self, roots: Chunk<'a, Entry<T>>) -> impl Iterator<Item = Entry<T>> {
        let riders =
            self.nodes_aboard(roots).flat_map(|node| self.rows.iter(self.nodes[node].riders));
        roots.iter().chain(riders).map(|(&entry, _)| entry)
    }

    fn population_of(&self, roots: Chunk<'_, Entry<T>>) -> usize {
        let loads = roots.marked().map(|root| self.nodes[self.node_of_marked(root)].load as usize);
        roots.len() + loads.sum::<usize>()
    }

    #[inline(never)]
    fn for_each_chunk_aboard(
        &self,
        roots: Chunk<'_, Entry<T>>,
        visit: &mut impl FnMut(Chunk<'_, Entry<T>>),
    ) {
        self.nodes_aboard(roots).for_each(|node| {
            let riders = self.nodes[node].riders;
            self.rows.prefetch_last(riders);
            self.rows.prefetch_neighbours(riders);
            self.rows.chunks(riders).for_each(&mut *visit);
        });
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

    /// The entries, each carrier before its riders.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Entry<T>> + 'a {
        self.index.rows.chunks(self.header.roots).flat_map(|roots| self.index.entries_of(roots))
    }

    /// The entry at `position` in [`Self::iter`].
    ///
    /// Without riders, the first and the last are found at once. Others cost up to their position.
    pub fn get(self, position: usize) -> Option<Entry<T>> {
        let Self { index, header } = self;
        let from_end = self.len().checked_sub(position)?.checked_sub(1)?;
        if position <= from_end {
            let (roots, before, _) = self.seek(index.rows.chunks(header.roots), position)?;
            index.entries_of(roots).nth(before)
        } else {
            let (roots, _, before) =
                self.seek(index.rows.chunks_backwards(header.roots), from_end)?;
            index.entries_of(roots).nth(before)
        }
    }

    /// Visits the entries in the order of [`Self::iter`], a few at a time.
    #[inline(always)]
    pub(crate) fn for_each_chunk(self, mut visit: impl FnMut(Chunk<'_, Entry<T>>)) {
        for roots in self.index.rows.chunks(self.header.roots) {
            visit(roots);
            if roots.marked().next().is_some() {
                self.index.for_each_chunk_aboard(roots, &mut visit);
            }
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch(self) {
        self.index.rows.prefetch_last(self.header.roots);
        self.index.rows.prefetch_neighbours(self.header.roots);
    }

    pub(crate) fn roots(self) -> impl Iterator<Item = ItemCell> + 'a {
        self.index.rows.iter(self.header.roots).map(|(root, _)| self.index.cell_of_listed(root.id))
    }

    /// Skips `steps` entries. Returns the chunk reached, and how many of its entries were skipped
    /// and how many come after.
    fn seek(
        self,
        mut chunks: impl Iterator<Item = Chunk<'a, Entry<T>>>,
        mut steps: usize,
    ) -> Option<(Chunk<'a, Entry<T>>, usize, usize)> {
        chunks.find_map(|roots| {
            let population = self.index.population_of(roots);
            if steps < population {
                return Some((roots, steps, population - 1 - steps));
            }
            steps -= population;
            None
        })
    }
}

impl<T: Copy + fmt::Debug> fmt::Debug for Bucket<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}
