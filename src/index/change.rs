//! Adding, moving, linking and removing one item.
//!
//! Each change first reserves all the memory it may need, so that it never stops half made.

use std::mem;

use super::buckets::{Destination, Seat};
use super::items::Item;
use super::{CarrierLink, Entry, InterestIndex, Placement};
use crate::region::RegionKey;
use crate::storage::{Hashed, Member, Slot};
use crate::{EntityId, Error, ErrorKind, Result};

/// A root's move from one region to another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    pub(crate) member: Member,
    pub(crate) id: EntityId,
    pub(crate) from: RegionKey,
    pub(crate) to: RegionKey,
}

#[inline]
pub(crate) fn check_new_id(argument: &'static str, id: EntityId) -> Result<()> {
    if id == EntityId::NONE {
        return Err(Error::invalid(argument, "must not be 0, which means \"no entity\""));
    }
    Ok(())
}

impl<T: Copy> InterestIndex<T> {
    /// Inserts an item, or sets the value and own placement of one that is present.
    ///
    /// A present item keeps its link and its riders, and its old value is returned. A new one gains
    /// the riders that were waiting for it. Id 0 is refused.
    #[inline]
    pub fn add(&mut self, id: EntityId, placement: Placement, value: T) -> Result<Option<T>> {
        check_new_id("id", id)?;
        let hashed = self.items.prefetch_id(id);
        let destination = self.buckets.look_up(placement);
        self.buckets.prefetch_free_row(destination.last_seen);
        self.add_to(hashed, Entry { id, value }, destination)
    }

    /// Moves an item, with all that it carries, at a cost that ignores the load.
    ///
    /// Returns `false`, and changes nothing, if the item is absent, has a link, or is wide or global.
    #[inline]
    pub fn move_to(&mut self, id: EntityId, region: RegionKey) -> Result<bool> {
        // The item and its destination are loaded in step, so that their cache misses overlap.
        let hashed = self.items.prefetch_id(id);
        let destination = self.buckets.look_up(Placement::Region(region));
        let slot = self.items.slot_of_hashed(hashed).inspect(|&slot| self.items.prefetch(slot));
        self.buckets.prefetch_free_row(destination.last_seen);
        let Ok(from) = self.check_movable("id", id, slot) else { return Ok(false) };
        self.cross(from, destination).map(|_| true)
    }

    /// Replaces an item's value and returns the old one, or `None` if the item is absent.
    pub fn set_value(&mut self, id: EntityId, value: T) -> Option<T> {
        let slot = self.items.slot_of(id)?;
        Some(mem::replace(&mut self.entry_mut(slot).value, value))
    }

    /// Puts an item in a carrier, which need not be present yet. [`EntityId::NONE`] lets it off.
    ///
    /// A region item that gets off in a region stays in that region. Any other goes to its own
    /// placement. The cost is constant for an item without riders, and otherwise that of the
    /// smaller of the two trees that it joins or leaves.
    #[inline]
    pub fn set_carrier(&mut self, id: EntityId, carrier: EntityId) -> Result<CarrierLink> {
        let hashed = (carrier != EntityId::NONE).then(|| self.items.prefetch_id(carrier));
        let slot = self.load(self.slot_of(id));
        let carrier_slot = self.load(hashed.and_then(|hashed| self.items.slot_of_hashed(hashed)));
        if let Some(slot) = slot {
            self.prefetch_entry(slot);
            carrier_slot
                .or(self.forest.carrier(slot))
                .inspect(|&carrier| self.prefetch_entry(carrier));
            carrier_slot.inspect(|&carrier| self.forest.prefetch_last_rider(carrier));
        }
        self.link_slots(slot, carrier, carrier_slot)
    }

    /// Removes an item and returns its value, or `None` if it is absent. Its riders get off.
    pub fn remove(&mut self, id: EntityId) -> Result<Option<T>> {
        let Some(slot) = self.items.slot_of(id) else { return Ok(None) };
        let riders = self.forest.rider_count(slot);
        self.forest.reserve_cuts(riders)?;
        // In a region, riders stay there or go to one of the two lists. Elsewhere they scatter.
        let in_region = self.placement_of(slot).region().is_some();
        self.buckets.reserve(riders, if in_region { riders.min(3) } else { riders })?;

        while let Some(rider) = self.forest.last_rider(slot) {
            self.get_off(rider);
        }
        self.pending.unlink(slot);
        let entry = self.lift(slot);
        self.items.remove(id, slot);
        self.stamp.advance();
        Ok(Some(entry.value))
    }

    /// Drops all items and links, and keeps the memory for reuse.
    pub fn clear(&mut self) {
        self.items.clear();
        self.buckets.clear();
        self.forest.clear();
        self.pending.clear();
        self.stamp.advance();
    }

    /// Like [`Self::move_to`], but says why an item cannot move.
    pub(crate) fn try_move(&mut self, id: EntityId, region: RegionKey) -> Result<()> {
        self.cross(
            self.check_movable("id", id, self.slot_of(id))?,
            Placement::Region(region).into(),
        )
        .map(drop)
    }

    #[inline(always)]
    pub(super) fn add_to(
        &mut self,
        id: Hashed,
        entry: Entry<T>,
        destination: Destination,
    ) -> Result<Option<T>> {
        self.buckets.reserve(1, 1)?;
        let Some(slot) = self.items.slot_of_hashed(id) else {
            return self.insert(id, entry, destination).map(|()| None);
        };
        let item = self.items.get(slot);
        match item.seat() {
            None => self.items.set(slot, Item::rider(destination.placement)),
            Some(_) if item.own_placement() == destination.placement => {}
            Some(seat) => _ = self.reseat(seat, destination),
        }
        Ok(Some(mem::replace(self.entry_mut(slot), entry).value))
    }

    /// The seat and region of an item that may be moved.
    #[inline(always)]
    pub(super) fn check_movable(
        &self,
        argument: &'static str,
        id: EntityId,
        slot: Option<Slot>,
    ) -> Result<(Seat, RegionKey)> {
        let refuse = |kind, cause| Err(Error::new(kind, argument, cause).with_id(id.0));
        let Some(slot) = slot else { return refuse(ErrorKind::UnknownId, "is not in the index") };
        let item = self.items.get(slot);
        match (item.seat(), self.pending.carrier_of(slot), item.own_placement()) {
            (Some(seat), None, Placement::Region(region)) => Ok((seat, region)),
            (Some(_), None, _) => {
                refuse(ErrorKind::Invalid, "is wide or global, so it has no region")
            }
            _ => refuse(ErrorKind::Carried, "has a carrier, and moves only with it"),
        }
    }

    #[inline(always)]
    pub(super) fn cross(
        &mut self,
        (seat, from): (Seat, RegionKey),
        destination: Destination,
    ) -> Result<Option<Crossing>> {
        let Some(to) = destination.placement.region().filter(|&to| to != from) else {
            return Ok(None);
        };
        self.buckets.prefetch_seat(seat);
        self.buckets.reserve(1, 1)?;
        let (member, id) = self.reseat(seat, destination);
        Ok(Some(Crossing { member, id, from, to }))
    }

    #[inline]
    pub(super) fn link_slots(
        &mut self,
        slot: Option<Slot>,
        carrier: EntityId,
        carrier_slot: Option<Slot>,
    ) -> Result<CarrierLink> {
        let Some(slot) = slot else { return Ok(CarrierLink::UnknownItem) };
        let riding_in = self.forest.carrier(slot);
        let is_current = match riding_in {
            Some(_) => riding_in == carrier_slot,
            None => self.pending.carrier_of(slot).unwrap_or(EntityId::NONE) == carrier,
        };
        if is_current {
            return Ok(CarrierLink::Unchanged);
        }

        if let Some(carrier_slot) = carrier_slot {
            if self.forest.would_cycle(slot, carrier_slot) {
                return Ok(CarrierLink::Cycle);
            }
            self.forest.reserve_links(1)?;
            self.pending.unlink(slot);
            self.board(slot, carrier_slot);
            return Ok(CarrierLink::Linked);
        }

        self.forest.reserve_cuts(1)?;
        self.buckets.reserve(1, 1)?;
        if carrier == EntityId::NONE {
            self.pending.unlink(slot);
            if riding_in.is_some() {
                self.get_off(slot);
            }
            return Ok(CarrierLink::Detached);
        }

        self.pending.reserve_one()?;
        self.pending.unlink(slot);
        self.pending.link(slot, carrier);
        if riding_in.is_some() {
            // Changing carriers is not getting off, so the item goes to the placement it had.
            self.set_down(slot, self.items.get(slot).own_placement());
        }
        Ok(CarrierLink::Linked)
    }

    #[inline(always)]
    fn insert(&mut self, id: Hashed, entry: Entry<T>, destination: Destination) -> Result<()> {
        self.items.reserve(1)?;
        self.forest.reserve_slots(1)?;
        let waiting = self.pending.count_waiting_for(entry.id);
        if waiting > 0 {
            self.forest.reserve_riders_of_one(waiting)?;
            let queue = self.walk_queue.get_mut();
            queue.clear();
            crate::memory::reserve(queue, waiting)?;
            queue.extend(self.pending.waiting_for(entry.id));
        }

        let slot = self.items.insert(id, destination.placement);
        if slot as usize == self.forest.slot_count() {
            self.forest.push_slot();
        }
        self.seat(Member::new(slot, false), entry, destination, 1);
        for turn in 0..waiting {
            let rider = self.walk_queue.get_mut()[turn];
            self.pending.unlink(rider);
            self.board(rider, slot);
        }
        Ok(())
    }

    #[inline]
    fn board(&mut self, slot: Slot, carrier: Slot) {
        self.stamp.advance();
        let root = self.forest.root(carrier);
        if self.forest.root(slot) == root {
            return self.forest.relink(slot, carrier);
        }
        let entry = self.lift(slot);
        let load = self.forest.tree_size(slot);
        self.forest.link(slot, carrier, entry);
        self.reweigh(root, load as i32);
    }

    #[inline]
    fn get_off(&mut self, slot: Slot) {
        let own = self.items.get(slot).own_placement();
        let here = self.placement_of(slot);
        let stays_here = own.region().is_some() && here.region().is_some();
        self.set_down(slot, if stays_here { here } else { own });
    }

    #[inline]
    fn set_down(&mut self, rider: Slot, placement: Placement) {
        self.stamp.advance();
        let destination = self.buckets.look_up(placement);
        let entry = self.lift(rider);
        let size = self.forest.tree_size(rider);
        self.seat(Member::new(rider, size > 1), entry, destination, size);
    }

    /// Takes an item, with its load, out of its bucket or its carrier. It is then listed nowhere.
    #[inline]
    fn lift(&mut self, slot: Slot) -> Entry<T> {
        let item = self.items.get(slot);
        if let Some(seat) = item.seat() {
            let entry = self.unseat(seat, self.forest.tree_size(slot));
            self.items.set(slot, Item::rider(item.own_placement()));
            return entry;
        }
        let root = self.forest.root(slot);
        let entry = self.forest.cut(slot);
        self.reweigh(root, -(self.forest.tree_size(slot) as i32));
        entry
    }

    /// Brings a root's bucket up to date after its tree has gained or lost items.
    #[inline]
    fn reweigh(&mut self, root: Slot, change: i32) {
        let seat = self.items.get(root).seat().expect("every root has a seat");
        let population = self.buckets.population_mut(seat.bucket);
        *population = population.strict_add_signed(change);
        self.buckets.rows.set_member(seat.row, Member::new(root, self.forest.has_riders(root)));
    }

    #[inline(always)]
    fn reseat(&mut self, seat: Seat, destination: Destination) -> (Member, EntityId) {
        let member = self.buckets.member(seat);
        // The flag spares a lone item the cache miss on its forest node.
        let size = if member.carries() { self.forest.tree_size(member.slot()) } else { 1 };
        let entry = self.unseat(seat, size);
        self.seat(member, entry, destination, size);
        (member, entry.id)
    }

    #[inline(always)]
    fn seat(&mut self, member: Member, entry: Entry<T>, destination: Destination, size: u32) {
        let seat = self.buckets.seat(destination, member, entry, size);
        self.items.set(member.slot(), Item::root(destination.placement, seat));
    }

    #[inline(always)]
    fn unseat(&mut self, seat: Seat, size: u32) -> Entry<T> {
        self.buckets.unseat(seat, size, |moved, row| self.items.set_row(moved, row))
    }

    #[inline]
    fn entry_mut(&mut self, slot: Slot) -> &mut Entry<T> {
        match self.items.get(slot).seat() {
            Some(seat) => self.buckets.rows.payload_mut(seat.row),
            None => self.forest.payload_mut(slot),
        }
    }
}
