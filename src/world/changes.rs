//! What a tick returns.

use super::ObserverId;
use crate::EntityId;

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
}

/// Where one observer's leaves, and after them its enters, are in a part's ids.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub(super) observer: ObserverId,
    pub(super) part: u32,
    pub(super) start: usize,
    pub(super) leaves: u32,
    pub(super) enters: u32,
}

/// Every observer's enter and leave lists from the last tick.
#[derive(Debug, Default)]
pub struct Changes {
    /// By ascending observer.
    pub(super) spans: Vec<Span>,
    /// The ids stay in the buffers that the parts wrote, on loan until the next tick.
    pub(super) ids: Vec<Vec<EntityId>>,
    pub(super) leave_count: usize,
    pub(super) enter_count: usize,
    pub(super) was_limited: bool,
}

impl Changes {
    /// The observers that have news, by ascending id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Change<'_>> + Clone {
        self.spans.iter().map(|span| self.change(span))
    }

    /// One observer's news. The lists are empty if it has none, or does not exist.
    pub fn of(&self, observer: ObserverId) -> Change<'_> {
        match self.spans.binary_search_by_key(&observer, |span| span.observer) {
            Ok(found) => self.change(&self.spans[found]),
            Err(_) => Change { observer, leaves: &[], enters: &[] },
        }
    }

    /// The length of all leave lists together.
    pub fn leave_count(&self) -> usize {
        self.leave_count
    }

    /// The length of all enter lists together.
    pub fn enter_count(&self) -> usize {
        self.enter_count
    }

    /// Whether the tick passed [`super::WorldOptions::max_enters`], so that arrivals may be waiting.
    pub fn was_limited(&self) -> bool {
        self.was_limited
    }

    #[inline]
    fn change(&self, span: &Span) -> Change<'_> {
        let (leaves, rest) =
            self.ids[span.part as usize][span.start..].split_at(span.leaves as usize);
        Change { observer: span.observer, leaves, enters: &rest[..span.enters as usize] }
    }
}
