//! Takes the best eligible pairs that fit, without sorting them.
//!
//! It searches for the key at which the bytes run out, in passes that the compiler widens. Only the
//! pairs that tie with that key need an order, and the same search on their ids finds it.

use std::cmp::Reverse;

use crate::bits::bits;
use crate::simd::proximity::{AnyKernel, Kernel, Task};
use crate::simd::scoring::{Eligible, indices_within};
use crate::world::options::UpdateOptions;
use crate::{EntityId, Result, memory};

/// Passes go over whole groups of this many, so that none ends in a slow loop. The rest of the last
/// group has the key 0, which no pair has.
pub(super) const GROUP: usize = 8;

/// Up to this many ties are simply sorted.
const FEW: usize = 6;

/// The key of 2^24, below which a key is its score exactly.
const EXACT_KEYS: u32 = 0x4B80_0000;

/// Columns that are never shortened.
#[derive(Debug, Default)]
pub(super) struct Selection {
    indices: Vec<u32>,
    costs: Vec<u32>,
    tie_ids: Vec<u64>,
    tie_keys: Vec<u32>,
    tie_costs: Vec<u32>,
    /// The last few ties: a score, an id and an index.
    last: Vec<(Reverse<u64>, EntityId, u32)>,
}

/// Needs no kernel, but is a [`Task`] so that it is compiled for the widest instructions. Returns
/// the indices of the pairs that are taken, rising, and their cost.
pub(super) struct Select<'a, 'b, I, S> {
    pub(super) selection: &'a mut Selection,
    pub(super) eligible: &'b mut Eligible,
    pub(super) options: &'b UpdateOptions,
    pub(super) kernel: AnyKernel,
    pub(super) room: u64,
    /// The id and the exact score of the pair at a place of the table.
    pub(super) id: I,
    pub(super) score: S,
}

impl<'a, I: Fn(u32) -> EntityId, S: Fn(u32) -> u64> Task for Select<'a, '_, I, S> {
    type Output = Result<(&'a mut [u32], u64)>;

    #[inline(always)]
    fn run(self, _: impl Kernel) -> Self::Output {
        let Self {
            selection,
            eligible: Eligible { places, fields, keys, len },
            options,
            kernel,
            room,
            id,
            score,
        } = self;
        let Selection { indices, costs, tie_ids, tie_keys, tie_costs, last } = selection;
        let end = len.next_multiple_of(GROUP);
        if tie_ids.len() < end {
            [&mut *indices, costs, tie_keys, tie_costs]
                .into_iter()
                .try_for_each(|column| memory::grow_to(column, end, 0))?;
            memory::grow_to(tie_ids, end, 0)?;
        }
        let (keys, costs) = (&mut keys[..end], &mut costs[..end]);
        keys[*len..].fill(0);
        fields[*len..end].fill(0);
        let total = price(options, &fields[..end], costs, *len);
        let (cut, mut spent) = if total <= room { (0, total) } else { find_cut(keys, costs, room) };

        // From here on, a tie is taken by raising its key above the cut.
        let mut tied = if cut == 0 { 0 } else { indices_within(kernel, keys, cut..=cut, indices) };
        if tied > FEW && cut < EXACT_KEYS {
            let (mut least, mut most) = (u64::MAX, 0);
            for ((&index, tie_id), cost) in
                indices[..tied].iter().zip(&mut *tie_ids).zip(&mut *tie_costs)
            {
                (*tie_id, *cost) = (id(places[index as usize]).0, costs[index as usize]);
                (least, most) = (least.min(*tie_id), most.max(*tie_id));
            }
            let (shift, end) =
                ((most - least).ilog2().saturating_sub(29), tied.next_multiple_of(GROUP));
            tie_keys
                .iter_mut()
                .zip(&tie_ids[..tied])
                .for_each(|(key, id)| *key = ((most - id) >> shift) as u32 + 1);
            tie_keys[tied..end].fill(0);
            let (tie_cut, tie_spent) = find_cut(&tie_keys[..end], &tie_costs[..end], room - spent);
            spent += tie_spent;
            tied = (0..tied).fold(0, |left, at| {
                keys[indices[at] as usize] += u32::from(tie_keys[at] > tie_cut);
                indices[left] = indices[at];
                left + usize::from(tie_keys[at] == tie_cut)
            });
        }
        last.clear();
        memory::extend(
            last,
            indices[..tied].iter().map(|&index| {
                let place = places[index as usize];
                (Reverse(if cut < EXACT_KEYS { 0 } else { score(place) }), id(place), index)
            }),
        )?;
        last.sort_unstable();
        for &(.., index) in &*last {
            if spent + u64::from(costs[index as usize]) > room {
                break;
            }
            keys[index as usize] += 1;
            spent += u64::from(costs[index as usize]);
        }

        match (indices_within(kernel, keys, cut + 1..=u32::MAX, indices), last.first()) {
            // The first always goes, or a large update would block the link for ever.
            (0, Some(&(.., first))) => {
                indices[0] = first;
                Ok((&mut indices[..1], costs[first as usize].into()))
            }
            (taken, _) => Ok((&mut indices[..taken], spent)),
        }
    }
}

/// Writes what each update costs, and returns the sum of the first `len`.
#[inline(always)]
fn price(options: &UpdateOptions, fields: &[u32], costs: &mut [u32], len: usize) -> u64 {
    let (fields, groups) = (fields.as_chunks::<GROUP>().0, costs.as_chunks_mut::<GROUP>().0);
    let used = fields
        .iter()
        .fold([0; GROUP], |used, group| std::array::from_fn(|lane| used[lane] | group[lane]));
    groups.fill([options.header_bytes; GROUP]);
    for field in bits(used.into_iter().fold(0, |all, used| all | used).into()) {
        let (bit, bytes) = (1 << field, options.field_bytes[field]);
        for (costs, fields) in groups.iter_mut().zip(fields) {
            *costs = std::array::from_fn(|lane| {
                costs[lane] + if fields[lane] & bit != 0 { bytes } else { 0 }
            });
        }
    }
    costs[..len].iter().map(|&cost| u64::from(cost)).sum()
}

/// The greatest key that does not fit together with all above it, and the cost of those above. The
/// total must not fit.
#[inline(always)]
fn find_cut(keys: &[u32], costs: &[u32], room: u64) -> (u32, u64) {
    let (_, mut low, _) = split(keys, costs, 1);
    let (_, _, mut high) = split(keys, costs, i32::MAX as u32);
    let mut above_high = 0;
    while low < high {
        match split(keys, costs, low + (high - low).div_ceil(2)) {
            (sum, least_above, _) if sum > room => low = least_above,
            (sum, _, most_below) => (high, above_high) = (most_below, sum),
        }
    }
    (low, above_high)
}

/// The cost of the keys from `middle` up, the least of those, and the greatest of the rest.
#[inline(always)]
fn split(keys: &[u32], costs: &[u32], middle: u32) -> (u64, u32, u32) {
    let (mut sum, mut least, mut most) = (0, [u32::MAX; GROUP], [0; GROUP]);
    // The costs of this many cannot overflow.
    for (keys, costs) in keys.chunks(1024).zip(costs.chunks(1024)) {
        let mut part = [0_u32; GROUP];
        for (keys, costs) in keys.as_chunks::<GROUP>().0.iter().zip(costs.as_chunks::<GROUP>().0) {
            for lane in 0..GROUP {
                let is_below = if middle as i32 > keys[lane] as i32 { u32::MAX } else { 0 };
                part[lane] += costs[lane] & !is_below;
                least[lane] = least[lane].min(keys[lane] | is_below);
                most[lane] = most[lane].max(keys[lane] & is_below);
            }
        }
        sum += u64::from(part.iter().sum::<u32>());
    }
    (sum, least.into_iter().fold(u32::MAX, u32::min), most.into_iter().fold(0, u32::max))
}
