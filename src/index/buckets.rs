//! The list of roots of each region, of the wide list and of the global list.

use super::Placement;
use crate::region::RegionKey;
use crate::storage::{Cell, FlatMap, Hashed, List, NONE, Sentinel};
use crate::{Result, memory};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Header {
    /// Those that carry others are marked.
    pub(super) roots: List,
    /// The roots and all that they carry.
    pub(super) population: u32,
    /// A region's place in [`Buckets::regions`].
    position: u32,
}

impl Header {
    pub(super) const EMPTY: Self = Self { roots: List::EMPTY, population: 0, position: 0 };
}

impl Sentinel for Header {
    const UNUSED: Self = Self { position: NONE, ..Self::EMPTY };

    #[inline(always)]
    fn is_unused(self) -> bool {
        self.position == NONE
    }
}

/// A placement, with a guess at its region's cell. A wrong guess costs only a search.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub(super) placement: Placement,
    pub(super) last_seen: Cell,
}

impl From<Placement> for Place {
    #[inline(always)]
    fn from(placement: Placement) -> Self {
        Self { placement, last_seen: NONE }
    }
}

pub(super) struct Buckets {
    /// A region is here only while it holds something.
    of_region: FlatMap<Header>,
    /// The keys of the map, in an order that depends only on the calls made.
    regions: Vec<RegionKey>,
    /// The wide list and the global list.
    lists: [Header; 2],
}

impl Default for Buckets {
    fn default() -> Self {
        Self { of_region: FlatMap::default(), regions: Vec::new(), lists: [Header::EMPTY; _] }
    }
}

impl Buckets {
    pub(super) fn clear(&mut self) {
        self.of_region.clear();
        self.regions.clear();
        self.lists = [Header::EMPTY; _];
    }

    /// Makes room for `count` more regions.
    #[inline(always)]
    pub(super) fn reserve(&mut self, count: usize) -> Result<()> {
        memory::reserve(&mut self.regions, count)?;
        self.of_region.reserve(count)
    }

    /// See [`FlatMap::set_aside`].
    pub(super) fn set_aside(&mut self, count: usize) -> Result<()> {
        memory::reserve(&mut self.regions, count)?;
        self.of_region.set_aside(count)
    }

    /// Makes room for these regions and one more, and returns how many of them hold nothing yet.
    pub(super) fn reserve_for(&mut self, regions: &[RegionKey]) -> Result<usize> {
        let occupied = self.regions.len();
        let opened = regions.iter().try_for_each(|&region| {
            if self.of_region.get(region.0).is_none() {
                self.reserve(2)?;
                self.open(region);
            }
            Ok(())
        });
        let new = self.regions.len() - occupied;
        self.regions.drain(occupied..).for_each(|region| self.of_region.remove(region.0));
        opened.and_then(|()| self.reserve(new + 1)).map(|()| new)
    }

    /// Each region that holds something.
    #[inline]
    pub(super) fn regions(&self) -> &[RegionKey] {
        &self.regions
    }

    #[inline(always)]
    pub(super) fn header(&self, placement: Placement) -> Header {
        self.find(placement).1
    }

    /// A placement's header, and the way to find it again without a search.
    #[inline(always)]
    pub(super) fn find(&self, placement: Placement) -> (Place, Header) {
        let Some(region) = placement.region() else {
            return (placement.into(), self.lists[list_number(placement)]);
        };
        let (last_seen, header) = self.find_region(self.of_region.hash(region.0));
        (Place { placement, last_seen }, header)
    }

    /// Starts loading a region's header, for [`Self::find_region`].
    #[inline(always)]
    pub(super) fn prefetch(&self, region: RegionKey) -> Hashed {
        self.of_region.prefetch(region.0)
    }

    #[inline(always)]
    pub(super) fn find_region(&self, region: Hashed) -> (Cell, Header) {
        let (cell, header) = self.of_region.find(region);
        (cell, header.unwrap_or(Header::EMPTY))
    }

    /// Changes a header. A region's is made if there is none, and dropped if it ends up with no root.
    #[inline(always)]
    pub(super) fn change<R>(&mut self, place: Place, change: impl FnOnce(&mut Header) -> R) -> R {
        let (cell, header) = match place.placement {
            Placement::Region(region) => {
                let is_there = self.of_region.is_at(place.last_seen, region.0);
                let cell = if is_there { place.last_seen } else { self.open(region) };
                (Some(cell), self.of_region.value_at_mut(cell))
            }
            list => (None, &mut self.lists[list_number(list)]),
        };
        let result = change(header);
        if let (Some(cell), List::EMPTY) = (cell, header.roots) {
            self.close(cell);
        }
        result
    }

    #[inline(always)]
    fn open(&mut self, region: RegionKey) -> Cell {
        let (cell, header) = self.of_region.find(self.of_region.hash(region.0));
        if header.is_none() {
            self.insert(cell, region);
        }
        cell
    }

    #[cold]
    fn insert(&mut self, cell: Cell, region: RegionKey) {
        let header = Header { position: self.regions.len() as u32, ..Header::EMPTY };
        self.regions.push(region);
        self.of_region.insert_at(cell, region.0, header);
    }

    #[cold]
    fn close(&mut self, cell: Cell) {
        let position = self.of_region.value_at(cell).position;
        self.of_region.remove_at(cell);
        self.regions.swap_remove(position as usize);
        if let Some(&moved) = self.regions.get(position as usize) {
            let cell = self.open(moved);
            self.of_region.value_at_mut(cell).position = position;
        }
    }
}

#[inline(always)]
fn list_number(list: Placement) -> usize {
    usize::from(list == Placement::Global)
}
