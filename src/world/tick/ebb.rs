//! Decides, at the end of a tick, whether it is time to give memory back.

use super::Round;
use super::review::Part;
use crate::pool;
use crate::storage::{Pace, Shrink, ShrinkPolicy};
use crate::world::{QueryScratch, World};

/// One for what a world holds, and one for what its ticks need besides. A mass join swells only
/// the second.
#[derive(Debug, Default)]
pub(in crate::world) struct Tides {
    scene: ShrinkPolicy,
    scratch: ShrinkPolicy,
    /// Whether the last tick gave any back.
    has_ebbed: bool,
}

impl World {
    /// Whether the last tick gave memory back, which is the time for the caller's buffers too.
    pub(crate) fn has_ebbed(&self) -> bool {
        self.tides.has_ebbed
    }

    /// `edited` is how many entities the tick had pending.
    pub(super) fn give_memory_back(&mut self, edited: usize) {
        let (round, stats) = (pool::exclusive(&mut self.round), &self.stats);
        let entries = self.changes.enter_count + self.changes.leave_count;
        let pairs = entries + stats.pairs_decided + stats.pairs_lingering;
        let scratch = 16 * pairs + 64 * edited + size_of::<Part>() * stats.parts;
        // In kilobytes, so that a world keeps up to half a megabyte of each for good.
        let is_scene_due = self.tides.scene.is_due(round.scene.footprint() >> 10, Pace::Tick);
        self.tides.has_ebbed = is_scene_due | self.tides.scratch.is_due(scratch >> 10, Pace::Tick);
        if self.tides.has_ebbed {
            round.drop_scratch();
            self.batch_ids = Default::default();
            self.changes.ids.truncate(round.part_count);
            self.changes.ids.iter_mut().for_each(Shrink::shrink);
            self.changes.spans.shrink();
            *self.query_scratch.get_mut().unwrap_or_else(|poison| poison.into_inner()) =
                QueryScratch::default();
        }
        if is_scene_due && let Ok(plan) = round.scene.compact() {
            for lingerer in round.lingerers.iter_mut().flat_map(|lingerers| lingerers.all_mut()) {
                (lingerer.slot, lingerer.seat) =
                    (plan.slots.get(lingerer.slot), plan.seat(lingerer.seat));
            }
        }
        if self.tides.has_ebbed {
            crate::system::release_free_pages();
        }
    }
}

impl Round {
    fn drop_scratch(&mut self) {
        self.parts.truncate(self.part_count);
        self.parts.fill_with(Default::default);
        self.parts.shrink();
        self.lingerers.truncate(self.part_count);
        self.lingerers.iter_mut().for_each(Shrink::shrink);
        (self.agenda, self.is_agenda_complete, self.in_crowds) = Default::default();
        (self.window_scratch, self.spans, self.sorter, self.suspects) = Default::default();
        self.scene.entities.drop_scratch();
        self.scene.observers.drop_scratch();
        self.scene.grid.drop_scratch();
    }
}
