//! A set of regions that can say whether any is near a position, without measuring them all.
//!
//! Keys are sorted in Morton order, so those that share the high bits of every axis are neighbours,
//! and the list is an implicit octree. XOR keeps shared bits shared, so one order serves every salt.

use super::key::{AXIS_MASK, BITS_PER_AXIS};
use super::{InterestGrid, RegionKey, Salt};
use crate::storage::Shrink;
use crate::{Result, memory};

/// This many keys are measured one by one.
const LEAF: usize = 12;
const LOWEST_BIT_OF_EACH_AXIS: u64 = 1 | 1 << BITS_PER_AXIS | 1 << (2 * BITS_PER_AXIS);

#[derive(Debug, Default)]
pub(crate) struct MortonSet {
    keys: Vec<RegionKey>,
}

impl MortonSet {
    /// Makes room to [assign](Self::assign) this many keys.
    pub(crate) fn reserve(&mut self, count: usize) -> Result<()> {
        memory::reserve_total(&mut self.keys, count)
    }

    pub(crate) fn assign(&mut self, keys: &[RegionKey]) {
        keys.clone_into(&mut self.keys);
        self.keys.sort_unstable_by(|one, other| {
            let bit = first_bit(one.0 ^ other.0);
            (one.0 & bit).cmp(&(other.0 & bit))
        });
        self.keys.dedup();
    }

    pub(crate) fn shrink(&mut self) {
        self.keys.shrink();
    }

    /// Whether any key, unsalted, is within `radius` of a position. The caller checks the arguments.
    pub(crate) fn has_any_within(
        &self,
        grid: &InterestGrid,
        salt: Salt,
        position: [f64; 3],
        radius: f64,
    ) -> bool {
        let is_near =
            |key: &RegionKey| grid.sqr_distance(key.unsalted(salt), position) <= radius * radius;
        // The ends of the open nodes. Each level of the tree uses up a bit.
        let mut ends = [self.keys.len() as u32; u64::BITS as usize + 1];
        let (mut start, mut depth) = (0, 0);
        loop {
            let node = &self.keys[start..ends[depth] as usize];
            if node.len() <= LEAF {
                if node.iter().any(is_near) {
                    return true;
                }
            } else {
                let bit = first_bit(node[0].0 ^ node[node.len() - 1].0);
                let first = node[0].unsalted(salt);
                if sqr_distance_to_node(grid, first, bit, position) <= radius * radius {
                    depth += 1;
                    ends[depth] = (start + node.partition_point(|key| key.0 & bit == 0)) as u32;
                    continue;
                }
            }
            if depth == 0 {
                return false;
            }
            (start, depth) = (ends[depth] as usize, depth - 1);
        }
    }
}

/// The one of `bits` that counts most in Morton order, or 0 if there is none.
#[inline]
fn first_bit(bits: u64) -> u64 {
    let of_any_axis = (bits | bits >> BITS_PER_AXIS | bits >> (2 * BITS_PER_AXIS)) & AXIS_MASK;
    let level = LOWEST_BIT_OF_EACH_AXIS << of_any_axis.checked_ilog2().unwrap_or(0);
    (bits & (RegionKey::FAR_BIT | level)).checked_ilog2().map_or(0, |bit| 1 << bit)
}

/// No more than the distance to any key that agrees with `key` in all that counts more than `bit`.
#[inline]
fn sqr_distance_to_node(grid: &InterestGrid, key: RegionKey, bit: u64, position: [f64; 3]) -> f64 {
    if bit == RegionKey::FAR_BIT {
        return 0.0;
    }
    let level = LOWEST_BIT_OF_EACH_AXIS << (bit.ilog2() % BITS_PER_AXIS);
    let free = (level - LOWEST_BIT_OF_EACH_AXIS) | (level & (2 * bit - 1));
    let free_signs = free & LOWEST_BIT_OF_EACH_AXIS << (BITS_PER_AXIS - 1);
    let corners =
        [key.0 & !free, key.0 | free].map(|corner| RegionKey(corner ^ free_signs).unpack());
    grid.sqr_distance_to_block(corners, key.is_far(), position)
}
