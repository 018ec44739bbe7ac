//! Refuses bad rows. A quick check without branches clears most input; only what it flags is examined.

use super::{OwnerCandidate, OwnerDefinition};
use crate::{EntityId, Error, Result};

/// Within this bound no distance overflows.
const LARGEST: f32 = (1u64 << 60) as f32;
/// Both halves of a pair of numbers, without their signs.
const MAGNITUDES: u64 = 0x7FFF_FFFF_7FFF_FFFF;
const OWNER_FLAGS: u32 = OwnerCandidate::TEMP | OwnerCandidate::CURVE;
const BAD_NUMBER: &str = "has a position or rotation that is NaN, infinite or beyond 2^60";
const BAD_FLAG: &str = "has an unknown flag";

/// Remembers whether any row that it saw may be bad. It also flags a curve's unread `w`.
#[derive(Default)]
pub(super) struct QuickCheck {
    /// Sign bits, set by a number out of range.
    overflows: [u64; 2],
    flags: u32,
    has_no_id: bool,
}

impl QuickCheck {
    #[inline(always)]
    fn add(&mut self, [x, y, z]: [f32; 3], [a, b, c, w]: [f32; 4], flags: u32) {
        const HEADROOM: u64 = MAGNITUDES - LARGEST.to_bits() as u64 * 0x1_0000_0001;
        // Two numbers to a word, as they lie in memory. Known flags pass for a tiny number.
        let pair = |low: f32, high: u32| u64::from(low.to_bits()) | u64::from(high) << 32;
        let pairs =
            [pair(x, y.to_bits()), pair(z, a.to_bits()), pair(b, c.to_bits()), pair(w, flags)];
        for (at, pair) in pairs.into_iter().enumerate() {
            self.overflows[at % 2] |= (pair & MAGNITUDES) + HEADROOM;
        }
        self.flags |= flags;
    }

    #[inline(always)]
    pub(super) fn add_owner(&mut self, owner: &OwnerCandidate) {
        self.add(owner.position, owner.rotation, owner.flags);
        self.has_no_id |= owner.entity == EntityId::NONE;
    }

    fn is_clear(&self, known_flags: u32) -> bool {
        self.overflows.iter().all(|bits| bits & !MAGNITUDES == 0)
            && self.flags & !known_flags == 0
            && !self.has_no_id
    }

    /// Finds the first bad row of `owners`, all of which have been added.
    pub(super) fn check_owners(&self, owners: &[OwnerCandidate]) -> Result<()> {
        if self.is_clear(OWNER_FLAGS) {
            return Ok(());
        }
        first_fault("owners", owners, |owner| {
            let rotation = &owner.rotation[..if owner.is_curve() { 3 } else { 4 }];
            let no_id = (owner.entity == EntityId::NONE).then_some("has an entity id of 0");
            no_id.or(fault(&owner.position, rotation, owner.flags & !OWNER_FLAGS))
        })
    }
}

pub(super) fn owners(owners: &[OwnerCandidate]) -> Result<()> {
    let mut check = QuickCheck::default();
    owners.iter().for_each(|owner| check.add_owner(owner));
    check.check_owners(owners)
}

pub(super) fn definitions(definitions: &[OwnerDefinition]) -> Result<()> {
    let mut check = QuickCheck::default();
    definitions.iter().for_each(|row| check.add(row.position, row.rotation, row.flags));
    if check.is_clear(OwnerDefinition::TEMP) {
        return Ok(());
    }
    first_fault("definitions", definitions, |row| {
        fault(&row.position, &row.rotation, row.flags & !OwnerDefinition::TEMP)
    })
}

fn fault(position: &[f32], rotation: &[f32], unknown_flags: u32) -> Option<&'static str> {
    if unknown_flags != 0 {
        return Some(BAD_FLAG);
    }
    let in_range = position.iter().chain(rotation).all(|number| number.abs() <= LARGEST);
    (!in_range).then_some(BAD_NUMBER)
}

#[cold]
fn first_fault<Row>(
    array: &'static str,
    rows: &[Row],
    fault: impl Fn(&Row) -> Option<&'static str>,
) -> Result<()> {
    let error = |(at, row)| Some(Error::invalid(array, fault(row)?).in_row(at));
    rows.iter().enumerate().find_map(error).map_or(Ok(()), Err)
}
