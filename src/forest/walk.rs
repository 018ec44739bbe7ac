//! A depth-first walk that keeps no stack and does constant work in each step.

use super::{Forest, Member};
use crate::storage::{Row, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Rider(Member, Row),
    Climbed,
    Done,
}

/// It borrows the forest only for a step, so that labels can be rewritten along the way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Walk {
    top: Slot,
    /// Whose riders are being read.
    carrier: Slot,
    row: Option<Row>,
}

impl Walk {
    #[inline]
    pub(super) fn below<P: Copy>(forest: &Forest<P>, top: Slot) -> Self {
        Self { top, carrier: top, row: first_rider_row(forest, top) }
    }

    #[inline]
    pub(super) fn step<P: Copy>(&mut self, forest: &Forest<P>) -> Step {
        let row_after = |carrier, row| forest.riders.row_after(forest.node(carrier).riders, row);
        let Some(row) = self.row else {
            if self.carrier == self.top {
                return Step::Done;
            }
            let finished = forest.node(self.carrier);
            (self.carrier, self.row) =
                (finished.carrier, row_after(finished.carrier, finished.row));
            return Step::Climbed;
        };
        let member =
            Member { slot: forest.riders.get(row).0, carries: forest.riders.is_marked(row) };
        if member.carries {
            (self.carrier, self.row) = (member.slot, first_rider_row(forest, member.slot));
        } else {
            self.row = row_after(self.carrier, row);
        }
        Step::Rider(member, row)
    }

    #[inline]
    pub(super) fn next<P: Copy>(&mut self, forest: &Forest<P>) -> Option<(Member, Row)> {
        loop {
            match self.step(forest) {
                Step::Rider(member, row) => return Some((member, row)),
                Step::Climbed => {}
                Step::Done => return None,
            }
        }
    }
}

#[inline]
fn first_rider_row<P: Copy>(forest: &Forest<P>, slot: Slot) -> Option<Row> {
    forest.riders.first_row(forest.node(slot).riders)
}
