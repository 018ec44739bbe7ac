//! What a tick returns.

use std::ops::Range;

use crate::EntityId;
use crate::world::options::ObserverId;
use crate::world::rules::Reason;

/// One observer's news. Apply the leaves before the enters: an id that was removed and added again
/// is in both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change<'a> {
    /// Whose news it is.
    pub observer: ObserverId,
    /// What to forget: deepest first, so riders go before their carrier, then by ascending id.
    pub leaves: &'a [EntityId],
    /// What to spawn: shallowest first, so a carrier comes before its riders, then by ascending id.
    pub enters: &'a [EntityId],
    /// Why each of `leaves` left.
    pub leave_reasons: &'a [Reason],
}

/// Fields of one entity to send, with the values that they have now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Update {
    /// Whose fields they are.
    pub entity: EntityId,
    /// A bit for each field. Never 0.
    pub fields: u32,
}

/// What to send one client on this tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UpdateList<'a> {
    /// Whose list it is.
    pub observer: ObserverId,
    /// In no promised order. Each is of an entity that it held before this tick, and still holds.
    pub updates: &'a [Update],
}

/// The lists that one part of a tick wrote, end to end.
#[derive(Debug, Default)]
pub(crate) struct Lists {
    pub(crate) ids: Vec<EntityId>,
    pub(crate) reasons: Vec<Reason>,
    pub(crate) updates: Vec<Update>,
}

/// Where one observer's leaves, and after them its enters, are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ChangeSpan {
    pub(crate) observer: ObserverId,
    pub(crate) first_id: usize,
    pub(crate) first_reason: usize,
    pub(crate) part: u32,
    pub(crate) leaves: u32,
    pub(crate) enters: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct UpdateSpan {
    pub(crate) observer: ObserverId,
    pub(crate) first: usize,
    pub(crate) part: u32,
    pub(crate) count: u32,
}

/// Every observer's leaves, enters and updates from the last tick.
#[derive(Debug, Default)]
pub struct Changes {
    /// Both by ascending observer.
    pub(crate) change_spans: Vec<ChangeSpan>,
    pub(crate) update_spans: Vec<UpdateSpan>,
    /// The buffers that the parts wrote, on loan until the next tick.
    pub(crate) parts: Vec<Lists>,
    pub(crate) tick: u64,
    pub(crate) leave_count: usize,
    pub(crate) enter_count: usize,
    pub(crate) update_count: usize,
    pub(crate) was_limited: bool,
}

impl Changes {
    /// The observers that have leaves or enters, by ascending id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Change<'_>> + Clone {
        self.change_spans.iter().map(|span| self.change(span))
    }

    /// One observer's news. The lists are empty if it has none, or does not exist.
    pub fn of(&self, observer: ObserverId) -> Change<'_> {
        match self.change_spans.binary_search_by_key(&observer, |span| span.observer) {
            Ok(found) => self.change(&self.change_spans[found]),
            Err(_) => Change { observer, leaves: &[], enters: &[], leave_reasons: &[] },
        }
    }

    /// The observers that have updates, by ascending id.
    pub fn updates(&self) -> impl ExactSizeIterator<Item = UpdateList<'_>> + Clone {
        let list =
            |span: &UpdateSpan| UpdateList { observer: span.observer, updates: self.list(span) };
        self.update_spans.iter().map(list)
    }

    /// One observer's updates. Empty if it has none, or does not exist.
    pub fn updates_of(&self, observer: ObserverId) -> &[Update] {
        let found = self.update_spans.binary_search_by_key(&observer, |span| span.observer);
        found.map_or(&[], |found| self.list(&self.update_spans[found]))
    }

    /// The tick's number, counted from 1. Send it with the updates, and pass it back in an
    /// [`Ack`](crate::world::Ack).
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The length of all leave lists together.
    pub fn leave_count(&self) -> usize {
        self.leave_count
    }

    /// The length of all enter lists together.
    pub fn enter_count(&self) -> usize {
        self.enter_count
    }

    /// The length of all update lists together.
    pub fn update_count(&self) -> usize {
        self.update_count
    }

    /// Whether the tick passed [`max_enters`](crate::world::WorldOptions::max_enters), so that
    /// arrivals may be waiting.
    pub fn was_limited(&self) -> bool {
        self.was_limited
    }

    #[inline]
    fn change(&self, span: &ChangeSpan) -> Change<'_> {
        let lists = &self.parts[span.part as usize];
        let ids = &lists.ids[range(span.first_id, span.leaves + span.enters)];
        let (leaves, enters) = ids.split_at(span.leaves as usize);
        let leave_reasons = &lists.reasons[range(span.first_reason, span.leaves)];
        Change { observer: span.observer, leaves, enters, leave_reasons }
    }

    #[inline]
    fn list(&self, span: &UpdateSpan) -> &[Update] {
        &self.parts[span.part as usize].updates[range(span.first, span.count)]
    }
}

#[inline]
fn range(first: usize, count: u32) -> Range<usize> {
    first..first + count as usize
}
