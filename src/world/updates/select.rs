//! Takes the best eligible pairs that fit, without sorting them.
//!
//! It searches for the key at which the bytes run out, in passes that the compiler widens. Only the
//! pairs that tie with that key need an order, and the same search on their ids finds it.

use std::cmp::Reverse;

use crate::bits::bits;
use crate::simd::proximity::{Kernel, Task};
use crate::simd::scoring::Eligible;
use crate::world::options::UpdateOptions;
use crate::{EntityId, Result, memory};

/// Up to this many ties are simply sorted.
const FEW: usize = 6;

/// The key of 2^24, below which a key is its score exactly.
const EXACT_KEYS: u32 = 0x4B80_0000;

#[derive(Debug, Default)]
pub(super) struct Selection {
    /// The indices of the eligible pairs that are taken, rising.
    pub(super) taken: Vec<u32>,
    costs: Vec<u32>,
    /// A score, an id and an index.
    ties: Vec<(Reverse<u64>, EntityId, u32)>,
    tie_keys: Vec<u32>,
    tie_costs: Vec<u32>,
}

/// Needs no kernel, but is a [`Task`] so that it is compiled for the widest instructions. Returns
/// the bytes used.
pub(super) struct Select<'a, I, S> {
    pub(super) selection: &'a mut Selection,
    pub(super) eligible: &'a mut Eligible,
    pub(super) options: &'a UpdateOptions,
    pub(super) room: u64,
    /// The id and the exact score of the pair at a place of the table.
    pub(super) id: I,
    pub(super) score: S,
}

impl<I: Fn(u32) -> EntityId, S: Fn(u32) -> u64> Task for Select<'_, I, S> {
    type Output = Result<u64>;

    #[inline(always)]
    fn run(self, _: impl Kernel) -> Result<u64> {
        let Self { selection, eligible, options, room, id, score } = self;
        let Selection { taken, costs, ties, tie_keys, tie_costs } = selection;
        let (keys, fields) = (&mut eligible.keys[..eligible.len], &eligible.fields[..eligible.len]);
        costs.clear();
        memory::grow_to(costs, keys.len(), options.header_bytes)?;
        for field in bits(fields.iter().fold(0, |all, fields| all | fields).into()) {
            let (bit, bytes) = (1 << field, options.field_bytes[field]);
            costs
                .iter_mut()
                .zip(fields)
                .for_each(|(cost, fields)| *cost += if fields & bit != 0 { bytes } else { 0 });
        }
        let total = costs.iter().map(|&cost| u64::from(cost)).sum();
        taken.clear();
        memory::reserve(taken, keys.len())?;
        if total <= room {
            taken.extend(0..keys.len() as u32);
            return Ok(total);
        }

        let (cut, mut spent) = find_cut(keys, costs, room);
        taken.resize(keys.len(), 0);
        let count = keep(taken, 0..keys.len() as u32, |index| keys[index as usize] >= cut);
        taken.truncate(count);
        tie_keys.clear();
        memory::grow_to(tie_keys, count, 0)?;
        let tied = keep(tie_keys, taken.iter().copied(), |index| keys[index as usize] == cut);
        ties.clear();
        memory::reserve(ties, tied)?;
        ties.extend(tie_keys[..tied].iter().map(|&index| {
            let place = eligible.places[index as usize];
            (Reverse(if cut < EXACT_KEYS { 0 } else { score(place) }), id(place), index)
        }));

        // From here on, a tie is taken by raising its key above the cut.
        let mut has_taken = tied < count;
        if ties.len() > FEW && cut < EXACT_KEYS {
            let (least, most) = ties
                .iter()
                .fold((u64::MAX, 0), |(least, most), tie| (tie.1.0.min(least), tie.1.0.max(most)));
            let shift = (most - least).ilog2().saturating_sub(29);
            tie_keys.clear();
            tie_keys.extend(ties.iter().map(|tie| ((most - tie.1.0) >> shift) as u32));
            tie_costs.clear();
            memory::reserve(tie_costs, tied)?;
            tie_costs.extend(ties.iter().map(|tie| costs[tie.2 as usize]));
            let (tie_cut, tie_spent) = find_cut(tie_keys, tie_costs, room - spent);
            spent += tie_spent;
            let mut left = 0;
            for (at, &key) in tie_keys.iter().enumerate() {
                keys[ties[at].2 as usize] += u32::from(key > tie_cut);
                has_taken |= key > tie_cut;
                ties[left] = ties[at];
                left += usize::from(key == tie_cut);
            }
            ties.truncate(left);
        }
        ties.sort_unstable();
        for &(.., index) in &*ties {
            let cost = u64::from(costs[index as usize]);
            // The first always goes, or a large update would block the link for ever.
            if has_taken && spent + cost > room {
                break;
            }
            keys[index as usize] += 1;
            (spent, has_taken) = (spent + cost, true);
        }
        let mut kept = 0;
        for at in 0..taken.len() {
            taken[kept] = taken[at];
            kept += usize::from(keys[taken[at] as usize] > cut);
        }
        taken.truncate(kept);
        Ok(spent)
    }
}

/// Writes the wanted items to `out`, with no branch to mispredict. Returns how many there were.
#[inline(always)]
fn keep(out: &mut [u32], items: impl Iterator<Item = u32>, wanted: impl Fn(u32) -> bool) -> usize {
    items.fold(0, |count, item| {
        out[count] = item;
        count + usize::from(wanted(item))
    })
}

/// The greatest key that does not fit together with all above it, and the cost of those above. The
/// total must not fit.
#[inline(always)]
fn find_cut(keys: &[u32], costs: &[u32], room: u64) -> (u32, u64) {
    let (mut low, mut high) =
        keys.iter().fold((u32::MAX, 0), |(low, high), &key| (low.min(key), high.max(key)));
    let mut above_high = 0;
    while low < high {
        let middle = low + (high - low).div_ceil(2);
        let (mut sum, mut least_above, mut most_below) = (0, u32::MAX, 0);
        // The costs of this many cannot overflow.
        for (keys, costs) in keys.chunks(1024).zip(costs.chunks(1024)) {
            let mut part = 0;
            for (&key, &cost) in keys.iter().zip(costs) {
                let is_above = if key as i32 >= middle as i32 { u32::MAX } else { 0 };
                part += cost & is_above;
                least_above = least_above.min(key | !is_above);
                most_below = most_below.max(key & !is_above);
            }
            sum += u64::from(part);
        }
        if sum > room {
            low = least_above;
        } else {
            (high, above_high) = (most_below, sum);
        }
    }
    (low, above_high)
}
