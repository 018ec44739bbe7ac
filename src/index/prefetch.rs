//! Hints that overlap the cache misses of a change. None of them affects a result.

use super::InterestIndex;
use crate::EntityId;
use crate::storage::Slot;

impl<T: Copy> InterestIndex<T> {
    /// An id's slot, whose item and links start loading.
    #[inline]
    pub(crate) fn load(&self, id: EntityId) -> Option<Slot> {
        let slot = self.slot_of(id)?;
        self.items.prefetch(slot);
        self.forest.prefetch(slot);
        Some(slot)
    }

    /// Starts loading what a change to a loaded item, or to its riders, touches.
    #[inline]
    pub(crate) fn prefetch_entry(&self, slot: Slot) {
        self.forest.prefetch_records(slot);
        match self.items.get(slot).seat() {
            Some(seat) => self.buckets.prefetch_seat(seat),
            None => {
                self.forest.prefetch_payload(slot);
                if let Some(carrier) = self.forest.carrier(slot) {
                    self.items.prefetch(carrier);
                    self.forest.prefetch(carrier);
                }
            }
        }
    }
}
