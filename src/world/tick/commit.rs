//! The last step of a tick: the parts' verdicts become the world's state.

use super::verdicts::{TieEdit, Verdicts};
use super::{PART_PANICKED, Round};
use crate::simd::prefetch;
use crate::storage::Slot;
use crate::world::changes::Span;
use crate::world::entities::Role;
use crate::world::observers::{LingerSpan, Stale};
use crate::world::scene::Scene;
use crate::world::{Changes, Stats};
use crate::{Result, memory};

/// How many items ahead their records are prefetched.
const LOOKAHEAD: usize = 12;

impl Round {
    pub(super) fn commit(&mut self, changes: &mut Changes, stats: &mut Stats) -> Result<()> {
        changes.was_limited = self.share.is_some();
        self.scene.observers.awake.clear();
        for (number, part) in self.parts[..self.part_count].iter_mut().enumerate() {
            let part = part.get_mut().expect(PART_PANICKED);
            part.outcome.expect("every part has run")?;
            let verdicts = &mut part.verdicts;
            self.scene.edit_ties(verdicts)?;
            self.scene.close_reviews(number as u32, verdicts, &mut self.spans, changes)?;

            stats.blocks_scanned += verdicts.blocks_scanned;
            stats.pairs_decided += verdicts.pairs_decided;
            stats.pairs_lingering += verdicts.lingerers.all().len();
            changes.ids[number] = std::mem::take(&mut verdicts.ids);
            std::mem::swap(&mut self.lingerers[number], &mut verdicts.lingerers);
        }
        self.sorter.drain_into(&mut self.spans, &mut changes.spans, |span| span.observer.0)?;
        self.scene.tidy_up()
    }
}

impl Scene {
    fn edit_ties(&mut self, verdicts: &Verdicts) -> Result<()> {
        for &TieEdit { observer, slot, kept } in &verdicts.tie_edits {
            self.ties.reserve()?;
            let list = &mut self.entities[slot].ties;
            self.ties.edit(self.observers[observer].id, slot, list, |tie| tie.kept = kept);
        }
        Ok(())
    }

    /// Publishes each observer's lists.
    fn close_reviews(
        &mut self,
        part: u32,
        verdicts: &Verdicts,
        spans: &mut Vec<Span>,
        changes: &mut Changes,
    ) -> Result<()> {
        memory::reserve(spans, verdicts.summaries.len())?;
        let mut start = 0;
        for (index, summary) in verdicts.summaries.iter().enumerate() {
            if let Some(later) = verdicts.summaries.get(index + LOOKAHEAD) {
                prefetch(&self.observers[later.observer]);
            }
            let observer = &mut self.observers[summary.observer];
            observer.clear_nominations();
            observer.lingerers = match &summary.lingerers {
                range if range.is_empty() => LingerSpan::default(),
                range => LingerSpan { part, range: range.clone() },
            };
            // What waits has no mark, so a scan finds it again.
            observer.stale = if summary.has_backlog { Stale::Marks } else { Stale::Nothing };
            observer.has_backlog = summary.has_backlog;

            let (leaves, enters) = (summary.leaves, summary.enters);
            if leaves + enters != 0 {
                spans.push(Span { observer: observer.id, part, start, leaves, enters });
            }
            if summary.has_backlog || !summary.lingerers.is_empty() {
                self.observers.awake.insert(summary.observer);
            }
            start += (leaves + enters) as usize;
            changes.leave_count += leaves as usize;
            changes.enter_count += enters as usize;
        }
        Ok(())
    }

    /// Lets go of what was kept only so that observers could learn of its end.
    fn tidy_up(&mut self) -> Result<()> {
        for index in 0..self.entities.pending.len() {
            if let Some(later) = self.entities.pending.get(index + LOOKAHEAD) {
                prefetch(&self.entities[later.slot]);
            }
            let slot = self.entities.pending[index].slot;
            let is_disturbed = std::mem::take(&mut self.entities[slot].is_disturbed);
            match self.entities[slot].role {
                Role::Removed => {
                    self.ties.clear_entity(&mut self.entities[slot].ties);
                    self.entities.bury(slot);
                }
                Role::Root if is_disturbed => self.record_depths(slot),
                Role::Root | Role::Passenger => {}
            }
        }
        self.entities.pending.clear();
        self.observers.drop_nominations();
        self.rows.rewind();
        self.grid.settle(self.entities.len())
    }

    fn record_depths(&mut self, root: Slot) {
        self.entities[root].depth = 0;
        if self.entities[root].carries {
            for slot in self.forest.descendants(root).map(|(rider, ())| rider.slot()) {
                let carrier = self.forest.carrier(slot).expect("a descendant rides");
                self.entities[slot].depth = self.entities[carrier].depth + 1;
            }
        }
    }
}
