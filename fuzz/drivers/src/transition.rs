//! A transition, with anything at all happening between its capture and its resolve.

use nearcast::EntityId;
use nearcast::ffi::index::*;
use nearcast::ffi::publisher::nearcast_publisher;
use nearcast::ffi::transition::*;

use crate::host::*;
use crate::index::{self, raw_placement};
use crate::publisher;

pub(crate) struct Trial {
    transition: nearcast_transition,
    slots: Vec<nearcast_slot>,
    is_resolved: bool,
    root: u64,
    worker: publisher::Trial,
    /// A caller may capture from one index and resolve against another.
    other: index::Trial,
}

fn other_index(host: &mut Host, worker: &publisher::Trial) -> index::Trial {
    let mut other: index::Trial = host.companion();
    other.take_pools_from(&worker.scope.index);
    other
}

impl Trial {
    fn index(&self, host: &mut Host) -> Option<&index::Trial> {
        host.rarely(6, Some(&self.worker.scope.index), &[Some(&self.other), None])
    }

    fn publisher(&self, host: &mut Host) -> nearcast_publisher {
        host.rarely(8, self.worker.publisher, &[Default::default()])
    }

    /// A place's mask, and what the host may add to it.
    fn audience(&self, publisher: nearcast_publisher, place: (u32, u64)) -> (u64, u32) {
        match place {
            _ if publisher.bits == 0 => (0, NEARCAST_NEED_NOTHING),
            (NEARCAST_PLACEMENT_REGION, region) => {
                (self.worker.mask_of(region), NEARCAST_NEED_REACH)
            }
            (NEARCAST_PLACEMENT_WIDE, _) => (0, NEARCAST_NEED_WIDE),
            _ => (self.worker.linked_mask(), NEARCAST_NEED_NOTHING),
        }
    }

    fn capture(&mut self, host: &mut Host, root: u64) -> Step {
        let (index, publisher) = (self.index(host), self.publisher(host));
        let handle = OrZero(index.map(|index| index.index).unwrap_or_default());
        let count = offer!(
            host,
            Refusal::NONE,
            nearcast_transition_capture(self.transition, handle, root, OrZero(publisher))
        )?;
        let mut slots = Vec::new();
        if let Some(index) = index {
            for id in [root].into_iter().chain(index.carried(host, root)) {
                let Some(place) = index.model.placement(EntityId(id)).map(raw_placement) else {
                    continue;
                };
                let (before, need) = self.audience(publisher, place);
                let (from, from_region) = (place.0 as u16, place.1);
                let slot =
                    nearcast_slot { id, from, from_region, before, need, ..Default::default() };
                slots.push(slot);
            }
        }
        agree(count, slots.len());
        (self.slots, self.is_resolved, self.root) = (slots, false, root);
        Ok(())
    }

    fn resolve(&mut self, host: &mut Host) -> Step {
        host.spend(2 * self.slots.len());
        let (index, publisher) = (self.index(host), self.publisher(host));
        let handover = self.worker.scope.or_none(host);
        let mut copy = Buffer::new(host, self.slots.len());
        // A buffer with no room is passed as null, which asks for no copy.
        let wants_copy = copy.capacity > 0;
        let outcome = call!(
            host,
            if wants_copy { copy.refusal() } else { Refusal::NONE },
            nearcast_transition_resolve(
                self.transition,
                OrZero(index.map(|index| index.index).unwrap_or_default()),
                OrZero(publisher),
                OrZero(handover),
                Some(&mut copy.items[..]),
                copy.capacity,
                Some(&mut copy.count)
            )
        );
        let copy = if wants_copy { Some(copy.take(outcome)?) } else { outcome.map(|()| None)? };
        if let Some(index) = index {
            let resolve = |&(mut slot): &nearcast_slot| {
                let place = index.model.placement(EntityId(slot.id)).map(raw_placement);
                (slot.to, slot.to_region) = match place {
                    None => (slot.from, slot.from_region),
                    Some((NEARCAST_PLACEMENT_REGION, region)) => (0, region),
                    Some((list, _)) => (list as u16, slot.from_region),
                };
                let follows = handover.bits != 0 && self.worker.scope.followers.contains(&slot.id);
                (slot.after, slot.need) = match place.filter(|_| !follows) {
                    Some(place) => self.audience(publisher, place),
                    None => (slot.before, NEARCAST_NEED_NOTHING),
                };
                host.reach_if(follows && self.slots.len() > 2, "a follower of a handover");
                slot
            };
            (self.slots, self.is_resolved) = (self.slots.iter().map(resolve).collect(), true);
        }
        agree(copy, self.slots.clone());
        Ok(())
    }

    fn supply_masks(&mut self, host: &mut Host) -> Step {
        let count = self.slots.len();
        let count = host.rarely(8, count, &[0, count + 1, count.saturating_sub(1)]);
        let masks = host.rows(count, publisher::mask);
        let refusal = invalid(count != self.slots.len());
        call!(
            host,
            refusal,
            nearcast_transition_supply_masks(self.transition, &masks[..], Rows(count))
        )?;
        for (slot, mask) in self.slots.iter_mut().zip(masks) {
            if std::mem::take(&mut slot.need) != NEARCAST_NEED_NOTHING {
                *if self.is_resolved { &mut slot.after } else { &mut slot.before } |= mask;
            }
        }
        Ok(())
    }

    fn compare(&self, host: &mut Host) -> Step {
        let found = list!(
            host,
            Refusal::NONE,
            self.slots.len(),
            nearcast_transition_read_slots(self.transition)
        )?;
        assert_eq!(self.slots, found);
        Ok(())
    }

    /// The usual three steps.
    fn publish_one(&mut self, host: &mut Host) -> Step {
        let id = self.worker.scope.index.id(host);
        self.capture(host, id)?;
        self.worker.scope.index.change_one(host, id)?;
        self.resolve(host)
    }
}

impl Driver for Trial {
    fn create(host: &mut Host) -> Step<Self> {
        let transition = ask!(host, Refusal::NONE, nearcast_transition_create())?;
        let worker = host.companion();
        let other = other_index(host, &worker);
        Ok(Self { transition, slots: Vec::new(), is_resolved: false, root: 0, worker, other })
    }

    fn step(&mut self, host: &mut Host) -> Step {
        match host.below(64) {
            0..10 => self.publish_one(host)?,
            10..17 => {
                let root = self.worker.scope.index.carrier(host);
                self.capture(host, root)?;
            }
            17..27 => self.resolve(host)?,
            27..31 => self.supply_masks(host)?,
            31..35 => self.compare(host)?,
            35..39 => self.worker.scope.index.change_one(host, self.root)?,
            39..48 => self.worker.scope.index.change(host)?,
            48..52 => self.worker.change_quietly(host)?,
            52..55 => self.worker.scope.use_scope(host)?,
            55..58 => self.worker.step(host)?,
            58..62 => self.other.change(host)?,
            62 => {
                let new = other_index(host, &self.worker);
                std::mem::replace(&mut self.other, new).destroy(host);
            }
            _ => {
                call!(host, Refusal::NONE, nearcast_transition_clear(self.transition))?;
                (self.slots, self.is_resolved) = Default::default();
            }
        }
        Ok(())
    }

    /// The index gives its memory back between a capture and its resolve.
    fn spike(&mut self, host: &mut Host) -> Step {
        let root = self.worker.scope.index.carrier(host);
        self.worker.scope.index.swell(host)?;
        self.capture(host, root)?;
        self.worker.scope.index.lull(host, false);
        self.resolve(host)
    }

    fn audit(&mut self, host: &mut Host) -> Step {
        let _ = self.compare(host);
        self.worker.audit(host)
    }

    fn destroy(self, host: &mut Host) {
        destroy!(host, nearcast_transition_destroy(self.transition));
        self.other.destroy(host);
        self.worker.destroy(host);
    }
}
