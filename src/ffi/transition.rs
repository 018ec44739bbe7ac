//! Carried transitions.

use super::boundary::{Buffer, Kind, Table, array, buffer, call, optional_out, out};
use super::handover::{HANDOVERS, nearcast_handover};
use super::index::{INDEXES, nearcast_index, placement_code};
use super::library::nearcast_status;
use super::publisher::{PUBLISHERS, nearcast_publisher};
use crate::publish::{CarriedTransition, GatewayMask, MaskNeed, TransitionSlot};
use crate::{EntityId, Error};

static TRANSITIONS: Table<CarriedTransition> = Table::new(Kind::Transition);

/// Publishes one change at a time. One object is reused for every change.
///
/// Capture the item, change the index, and resolve. Then send spawns from the first slot to the
/// last, and forgets from the last to the first, each by `nearcast_publisher_rebucket_bits`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_transition {
    /// Opaque. 0 is no transition.
    pub bits: u64,
}

/// The slot's mask is complete.
pub const NEARCAST_NEED_NOTHING: u32 = 0;
/// The entity sits in the wide list, and only you know its audience.
pub const NEARCAST_NEED_WIDE: u32 = 1;
/// The entity sits in a region, and you may add gateways that see it from afar.
pub const NEARCAST_NEED_REACH: u32 = 2;

/// One entity of a transition. Until the resolve, `to`, `to_region` and `after` are 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_slot {
    /// The entity.
    pub id: u64,
    /// Its region at the capture, or 0 if it sat in none.
    pub from_region: u64,
    /// Its region now, or `from_region` if it sits in none or is gone.
    pub to_region: u64,
    /// Its mask at the capture.
    pub before: u64,
    /// Its mask now, or `before` if it is gone or follows a handover.
    pub after: u64,
    /// Where it sat at the capture: a `NEARCAST_PLACEMENT_*`.
    pub from: u16,
    /// Where it sits now, or `from` if it is gone.
    pub to: u16,
    /// A `NEARCAST_NEED_*`: what `nearcast_transition_supply_masks` may add.
    pub need: u32,
}

impl From<&TransitionSlot> for nearcast_slot {
    #[inline]
    fn from(slot: &TransitionSlot) -> Self {
        let from_region = slot.from.region().unwrap_or_default();
        Self {
            id: slot.id.0,
            from_region: from_region.0,
            to_region: slot.to.region().unwrap_or(from_region).0,
            before: slot.before.0,
            after: slot.after.0,
            from: placement_code(slot.from) as u16,
            to: placement_code(slot.to) as u16,
            need: match slot.need {
                None => NEARCAST_NEED_NOTHING,
                Some(MaskNeed::Wide) => NEARCAST_NEED_WIDE,
                Some(MaskNeed::Reach) => NEARCAST_NEED_REACH,
            },
        }
    }
}

/// Creates a transition with no slots.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_transition_create(
    transition: *mut nearcast_transition,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let transition = unsafe { out("transition", transition) }?;
        transition.set(nearcast_transition {
            bits: TRANSITIONS.create(|| Ok(CarriedTransition::new()))?,
        });
        Ok(())
    })
}

/// Destroys a transition.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_transition_destroy(transition: nearcast_transition) -> nearcast_status {
    call(|| TRANSITIONS.destroy("transition", transition.bits))
}

/// Drops the slots.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_transition_clear(transition: nearcast_transition) -> nearcast_status {
    call(|| {
        TRANSITIONS.lock("transition", transition.bits).map(|mut transition| transition.clear())
    })
}

/// Replaces the slots with `root`, if it is present, and all that it carries or that waits for it.
///
/// The order is that of `nearcast_index_collect_carried`. `*count` gets the number of slots; `count`
/// may be null. The zero handle for `index` leaves no slots, and for `publisher` makes each mask 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_transition_capture(
    transition: nearcast_transition,
    index: nearcast_index,
    root: u64,
    publisher: nearcast_publisher,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let count = unsafe { optional_out("count", count) }?;
        let mut transition = TRANSITIONS.lock("transition", transition.bits)?;
        let publisher = PUBLISHERS.lock_optional("publisher", publisher.bits)?;
        match INDEXES.lock_optional("index", index.bits)? {
            Some(index) => transition.capture(&index, EntityId(root), publisher.as_deref())?,
            None => transition.clear(),
        }
        count.set(transition.slots().len());
        Ok(())
    })
}

/// Fills in each slot from the index and publisher as they are now, and copies the slots.
///
/// It may be called again, and starts from the captured values each time. If the slots do not fit,
/// nothing is resolved. `slots` may be null, to resolve without copying, and so may `count`.
/// `publisher` and `handover` may be the zero handle. So may `index`, which resolves nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_transition_resolve(
    transition: nearcast_transition,
    index: nearcast_index,
    publisher: nearcast_publisher,
    handover: nearcast_handover,
    slots: *mut nearcast_slot,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (slots, count) = unsafe {
            (
                (!slots.is_null()).then(|| buffer("slots", slots, capacity)).transpose()?,
                optional_out("count", count)?,
            )
        };
        let mut transition = TRANSITIONS.lock("transition", transition.bits)?;
        let publisher = PUBLISHERS.lock_optional("publisher", publisher.bits)?;
        let index = INDEXES.lock_optional("index", index.bits)?;
        let handover = HANDOVERS.lock_optional("handover", handover.bits)?;
        match &slots {
            Some(slots) => slots.require(transition.slots().len(), count)?,
            None => count.set(transition.slots().len()),
        }
        if let Some(index) = index {
            transition.resolve(&index, publisher.as_deref(), handover.as_deref());
        }
        if let Some(slots) = slots {
            copy_slots(&transition, slots);
        }
        Ok(())
    })
}

/// Adds your wide and reach masks to those of the last capture or resolve.
///
/// `masks` has one mask for each slot. It is ORed into a slot that has a `need`, which is then
/// cleared, and ignored for the others. Skip this call if you have no such masks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_transition_supply_masks(
    transition: nearcast_transition,
    masks: *const u64,
    count: usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let masks = unsafe { array("masks", masks, count) }?;
        let mut transition = TRANSITIONS.lock("transition", transition.bits)?;
        if masks.len() != transition.slots().len() {
            return Err(Error::invalid("count", "must be the number of slots").into());
        }
        transition.supply_by_position(|position, _, _| GatewayMask(masks[position]));
        Ok(())
    })
}

/// Copies the slots, each carrier before its contents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_transition_read_slots(
    transition: nearcast_transition,
    slots: *mut nearcast_slot,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (slots, count) = unsafe { (buffer("slots", slots, capacity)?, out("count", count)?) };
        let transition = TRANSITIONS.lock("transition", transition.bits)?;
        slots.require(transition.slots().len(), count).map(|()| copy_slots(&transition, slots))
    })
}

#[inline]
fn copy_slots(transition: &CarriedTransition, mut slots: Buffer<'_, nearcast_slot>) {
    for (state, ids) in transition.runs() {
        let shared = nearcast_slot::from(state);
        slots.extend(ids.iter().map(|id| nearcast_slot { id: id.0, ..shared }));
    }
}
