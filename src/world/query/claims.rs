//! An observer's claims within one unit, worked out from the store alone.

use crate::bits::Marks;
use crate::storage::Slot;
use crate::world::rules::{self, Claim, Pair};
use crate::world::scene::{ActiveFocus, Viewer};
use crate::{Result, memory};

#[derive(Debug, Default)]
pub(crate) struct UnitClaims {
    members: Vec<Slot>,
    followed: Vec<Slot>,
    claimed: Marks,
    with_claimed_rider: Marks,
    seen: Marks,
}

impl UnitClaims {
    pub(crate) fn gather(&mut self, viewer: &Viewer<'_>, root: Slot) -> Result<()> {
        let entities = &viewer.scene.store.entities;
        self.claimed.clear();
        self.with_claimed_rider.clear();
        self.claimed.grow_to(entities.slot_count())?;
        self.members.clear();
        memory::extend(&mut self.members, [root].into_iter().chain(entities.descendants(root)))?;

        let mut knows_followed = false;
        for &slot in self.members.iter().rev() {
            let (entity, has_claimed_rider) =
                (&entities[slot], self.with_claimed_rider.contains(slot));
            if has_claimed_rider && !std::mem::replace(&mut knows_followed, true) {
                ActiveFocus::list_followed(
                    entities,
                    viewer.observer,
                    &mut self.seen,
                    &mut self.followed,
                )?;
            }
            let is_followed = has_claimed_rider && self.followed.binary_search(&slot).is_ok();
            let claim = Claim {
                is_owner: entity.owner == viewer.observer.id,
                has_claimed_rider,
                is_followed,
            };
            if rules::is_claimed(&viewer.pair(slot, entity), &claim) {
                self.claimed.insert(slot);
                if let Some(carrier) = entities.forest().carrier(slot) {
                    self.with_claimed_rider.grow_to(entities.slot_count())?;
                    self.with_claimed_rider.insert(carrier);
                }
            }
        }
        Ok(())
    }

    pub(crate) fn contains(&self, slot: Slot) -> bool {
        self.claimed.contains(slot)
    }

    /// The facts about a member of the unit, as they are now.
    pub(crate) fn pair(&self, viewer: &Viewer<'_>, slot: Slot) -> Pair {
        Pair {
            is_claimed: self.contains(slot),
            ..viewer.pair(slot, &viewer.scene.store.entities[slot])
        }
    }
}
