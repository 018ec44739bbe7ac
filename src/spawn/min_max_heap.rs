//! A heap that gives up its smallest or its largest value in logarithmic time.

use crate::{Result, memory};

/// Levels alternate: a value on an even level is the smallest in its subtree, and one on an odd
/// level the largest.
#[derive(Debug)]
pub(super) struct MinMaxHeap<T> {
    values: Vec<T>,
}

impl<T: Copy + Ord> MinMaxHeap<T> {
    pub(super) fn new() -> Self {
        Self { values: Vec::new() }
    }

    /// The values, in no useful order.
    pub(super) fn values(&self) -> &[T] {
        &self.values
    }

    /// Makes room for `total` values, so that pushing up to that many cannot fail.
    pub(super) fn reserve_total(&mut self, total: usize) -> Result<()> {
        memory::reserve_total(&mut self.values, total)
    }

    pub(super) fn push(&mut self, value: T) {
        self.values.push(value);
        self.sift_up(self.values.len() - 1);
    }

    /// Changes every value, and restores the order in place.
    pub(super) fn change_all(&mut self, change: impl Fn(T) -> T) {
        for at in 0..self.values.len() {
            self.values[at] = change(self.values[at]);
            self.sift_up(at);
        }
    }

    /// Joins the value at `at` to the heap of those before it.
    fn sift_up(&mut self, mut at: usize) {
        let value = self.values[at];
        if at > 0 && precedes(parent(at), value, self.values[parent(at)]) {
            self.values.swap(at, parent(at));
            at = parent(at);
        }
        while at > 2 && precedes(at, value, self.values[grandparent(at)]) {
            self.values.swap(at, grandparent(at));
            at = grandparent(at);
        }
    }

    #[inline]
    pub(super) fn pop_min(&mut self) -> Option<T> {
        (!self.values.is_empty()).then(|| self.take(0))
    }

    pub(super) fn pop_max(&mut self) -> Option<T> {
        let at = (0..self.values.len().min(3)).max_by_key(|&at| self.values[at])?;
        Some(self.take(at))
    }

    /// Removes the root or the larger of its children.
    fn take(&mut self, mut at: usize) -> T {
        let taken = self.values.swap_remove(at);
        while let Some(best) = self.best_descendant(at)
            && precedes(at, self.values[best], self.values[at])
        {
            self.values.swap(at, best);
            let above = parent(best);
            if above == at {
                break;
            }
            if precedes(above, self.values[best], self.values[above]) {
                self.values.swap(best, above);
            }
            at = best;
        }
        taken
    }

    /// The child or grandchild that best fits `at`. A tie goes to the grandchild.
    fn best_descendant(&self, at: usize) -> Option<usize> {
        let (children, grandchildren) = (2 * at + 1..2 * at + 3, 4 * at + 3..4 * at + 7);
        grandchildren.chain(children).filter(|&below| below < self.values.len()).reduce(
            |best, other| {
                if precedes(at, self.values[other], self.values[best]) { other } else { best }
            },
        )
    }
}

/// Whether `value` comes before `other` in the order of the level of `at`.
fn precedes<T: Ord>(at: usize, value: T, other: T) -> bool {
    if (at + 1).ilog2().is_multiple_of(2) { value < other } else { value > other }
}

fn parent(at: usize) -> usize {
    (at - 1) / 2
}

fn grandparent(at: usize) -> usize {
    parent(parent(at))
}
