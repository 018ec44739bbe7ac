//! Puts a group's curves in k-d order, where each aligned run of 2^k curves lies close together.
//!
//! Every run is split in the middle of its power of two, along its widest axis. Splits by count
//! keep the depth logarithmic whatever the positions. The caller makes the first few splits, and
//! the runs that remain are finished in parallel.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use parking_lot::Mutex;

use super::empty_with_capacity;
use super::metric::{Bounds, Curve};
use super::tree::LEAF;
use crate::simd::prefetch;
use crate::{Result, memory};

/// The least work worth waking a thread for, in curves.
const SMALLEST_PART: usize = 2048;

/// A curve's place in the curve array in the low half, under the coordinate being split on.
type Item = u64;

#[derive(Default)]
pub(super) struct Splitter {
    /// The longest run that is left to a part: a power of two.
    run_length: usize,
    items: Vec<Item>,
    runs: Vec<Range<usize>>,
    /// Ranges of `runs`.
    parts: Vec<Range<usize>>,
    /// A copy of the run that each worker is on. No lock here is ever contended.
    scratch: Vec<Mutex<Vec<Item>>>,
    order: Vec<AtomicU32>,
}

impl Splitter {
    /// Reserves all that `curves` curves in `groups` groups can need.
    pub(super) fn reset(&mut self, curves: usize, groups: usize, threads: usize) -> Result<()> {
        self.run_length = (curves / (2 * threads)).max(SMALLEST_PART).next_power_of_two();
        empty_with_capacity(&mut self.items, curves)?;
        empty_with_capacity(&mut self.order, curves)?;
        empty_with_capacity(&mut self.runs, groups + curves / SMALLEST_PART)?;
        empty_with_capacity(&mut self.parts, 1 + curves / SMALLEST_PART)?;
        let missing = threads.saturating_sub(self.scratch.len());
        memory::reserve(&mut self.scratch, missing)?;
        self.scratch.resize_with(threads, Mutex::default);
        let longest = self.run_length.min(curves);
        self.scratch.iter_mut().try_for_each(|items| empty_with_capacity(items.get_mut(), longest))
    }

    /// Cuts the groups into runs, and returns how many parts will finish them.
    pub(super) fn begin(
        &mut self,
        curves: &[Curve],
        groups: impl Iterator<Item = Range<usize>>,
        y_scale: f32,
    ) -> usize {
        let mut capacity = 0;
        for group in groups {
            self.items.extend(self.items.len() as Item..group.end as Item);
            split_down_to(self.run_length, &mut self.items[group.clone()], curves, y_scale);
            for start in group.clone().step_by(self.run_length) {
                let run = start..group.end.min(start + self.run_length);
                if capacity == 0 {
                    self.parts.push(self.runs.len()..self.runs.len());
                    capacity = SMALLEST_PART;
                }
                capacity = capacity.saturating_sub(run.len());
                self.runs.push(run);
                self.parts.last_mut().expect("a part is open").end += 1;
            }
        }
        self.order.resize_with(self.items.len(), AtomicU32::default);
        self.parts.len()
    }

    pub(super) fn finish_part(&self, part: usize, worker: usize, curves: &[Curve], y_scale: f32) {
        let mut items = self.scratch[worker].lock();
        for run in &self.runs[self.parts[part].clone()] {
            items.clear();
            items.extend_from_slice(&self.items[run.clone()]);
            // Going on a piece at a time keeps the piece's curves in cache.
            split_down_to(SMALLEST_PART, &mut items, curves, y_scale);
            for piece in items.chunks_mut(SMALLEST_PART) {
                split_down_to(LEAF, piece, curves, y_scale);
            }
            for (place, &item) in self.order[run.clone()].iter().zip(items.iter()) {
                place.store(item as u32, Relaxed);
            }
        }
    }

    /// A group's curves in k-d order, once every part has run.
    pub(super) fn in_order<'a>(
        &self,
        group: Range<usize>,
        curves: &'a [Curve],
    ) -> impl Iterator<Item = &'a Curve> {
        let curve = |place: &AtomicU32| &curves[place.load(Relaxed) as usize];
        group.map(move |at| {
            self.order.get(at + LEAF).map(curve).inspect(|&coming| prefetch(coming));
            curve(&self.order[at])
        })
    }
}

fn split_down_to(run_length: usize, items: &mut [Item], curves: &[Curve], y_scale: f32) {
    let mut half = items.len().next_power_of_two() / 2;
    while half >= run_length {
        for run in items.chunks_mut(2 * half).filter(|run| run.len() > half) {
            split(run, half, curves, y_scale);
        }
        half /= 2;
    }
}

fn split(run: &mut [Item], middle: usize, curves: &[Curve], y_scale: f32) {
    let ends = |item: Item| &curves[item as u32 as usize].ends;
    let grow = |bounds: Bounds, &item| bounds.including(*ends(item), *ends(item));
    let axis = run.iter().fold(Bounds::EMPTY, grow).widest_axis(y_scale);
    for item in run.iter_mut() {
        *item = Item::from(sortable(ends(*item)[axis])) << 32 | Item::from(*item as u32);
    }
    run.select_nth_unstable(middle);
}

/// An integer that sorts as `number` does.
fn sortable(number: f32) -> u32 {
    let bits = number.to_bits();
    bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31)
}
