//! Hints that overlap the cache misses of a change. None of them affects a result.

use super::InterestIndex;
use crate::storage::Slot;

impl<T: Copy> InterestIndex<T> {
    /// Starts loading the item and the links of a slot, and passes it on.
    #[inline(always)]
    pub(crate) fn load(&self, slot: Option<Slot>) -> Option<Slot> {
        let slot = slot?;
        self.items.prefetch(slot);
        self.forest.prefetch(slot);
        Some(slot)
    }

    /// Starts loading what a change to a loaded item, or to its riders, touches.
    #[inline(always)]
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
