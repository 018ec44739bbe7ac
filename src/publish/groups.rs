//! Regions with the same mask, which can share one serialised packet.

use std::ops::Range;

use super::{GatewayMask, RegionPublisher};
use crate::index::{InterestIndex, Placement};
use crate::region::RegionKey;
use crate::storage::{Pace, Shrink};
use crate::{Result, memory};

/// The occupied regions that one set of gateways wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Group<'a> {
    /// The gateways. It is never empty.
    pub mask: GatewayMask,
    /// The regions.
    pub regions: &'a [RegionKey],
    /// How many items sit in them.
    pub entity_count: usize,
}

/// The result of the last [`RegionPublisher::build_groups`].
#[derive(Debug, Default)]
pub struct Groups {
    /// For each group its mask, its part of `regions`, and its number of items.
    groups: Vec<(GatewayMask, Range<usize>, usize)>,
    regions: Vec<RegionKey>,
    total_entities: usize,
    filtered_entities: usize,
    sorting: Vec<(GatewayMask, RegionKey, usize)>,
}

impl Groups {
    /// One group for each distinct mask.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Group<'_>> {
        self.groups.iter().cloned().map(|(mask, regions, entity_count)| Group {
            mask,
            regions: &self.regions[regions],
            entity_count,
        })
    }

    /// How many items sat in regions. Wide and global ones are not counted.
    pub fn total_entities(&self) -> usize {
        self.total_entities
    }

    /// How many of those sat in regions that some gateway wants.
    pub fn filtered_entities(&self) -> usize {
        self.filtered_entities
    }

    /// The regions of all groups, one group after another.
    pub(crate) fn regions(&self) -> &[RegionKey] {
        &self.regions
    }

    pub(super) fn shrink(&mut self) {
        self.groups.shrink();
        self.regions.shrink();
        self.sorting = Vec::new();
    }

    pub(super) fn clear(&mut self) {
        self.groups.clear();
        self.regions.clear();
        (self.total_entities, self.filtered_entities) = (0, 0);
    }
}

impl RegionPublisher {
    /// Groups the index's occupied regions by their mask. The result stays until the next call.
    pub fn build_groups<T: Copy>(&mut self, index: &InterestIndex<T>) -> Result<&Groups> {
        let capacity = self.expect_batch(index.region_count(), index);
        let Self { audience, groups: result, .. } = self;
        result.sorting.clear();
        memory::reserve_total(&mut result.sorting, index.region_count())?;
        let masked = index
            .regions()
            .map(|(region, bucket)| (audience.of_region(region), region, bucket.len()));
        result.sorting.extend(masked.filter(|(mask, ..)| !mask.is_empty()));
        result.sorting.sort_unstable();
        memory::reserve_total(&mut result.regions, result.sorting.len())?;
        memory::reserve_total(&mut result.groups, result.sorting.len())?;

        result.clear();
        for alike in result.sorting.chunk_by(|one, other| one.0 == other.0) {
            let first = result.regions.len();
            result.regions.extend(alike.iter().map(|&(_, region, _)| region));
            let entity_count = alike.iter().map(|&(.., count)| count).sum();
            result.groups.push((alike[0].0, first..result.regions.len(), entity_count));
            result.filtered_entities += entity_count;
        }
        let unplaced = index.bucket(Placement::Wide).len() + index.bucket(Placement::Global).len();
        result.total_entities = index.len() - unplaced;
        self.give_back_memory(capacity, Pace::Tick);
        Ok(&self.groups)
    }

    /// The result of the last [`Self::build_groups`].
    pub fn groups(&self) -> &Groups {
        &self.groups
    }

    pub(crate) fn clear_groups(&mut self) {
        self.groups.clear();
    }
}
