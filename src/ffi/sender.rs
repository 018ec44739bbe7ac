//! Subscription senders.

use super::boundary::{Kind, Table, array, buffer, call, out, value};
use super::grid::nearcast_grid;
use super::library::nearcast_status;
use super::receiver::{
    NEARCAST_SUBSCRIBE_COMMIT, NEARCAST_SUBSCRIBE_FULL, nearcast_subscribe_message,
};
use crate::Error;
use crate::publish::RegionSubscriptionSender;

static SENDERS: Table<RegionSubscriptionSender> = Table::new(Kind::Sender);

/// Turns what a gateway wants from one worker into the snapshots and deltas that a receiver follows.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_sender {
    /// Opaque. 0 is no sender.
    pub bits: u64,
}

/// Creates a sender whose first update is a snapshot. The grid must be valid when rounded to `float`.
///
/// An update is split so that no message adds and removes more than `max_regions_per_message`
/// regions in all; 0 means no limit. Foci and named entities go whole in its last message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_sender_create(
    grid: *const nearcast_grid,
    max_regions_per_message: usize,
    sender: *mut nearcast_sender,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (grid, sender) = unsafe { (value("grid", grid)?, out("sender", sender)?) };
        let grid = grid.to_core()?;
        let make = || RegionSubscriptionSender::new(grid, max_regions_per_message);
        sender.set(nearcast_sender { bits: SENDERS.create(make)? });
        Ok(())
    })
}

/// Destroys a sender.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_sender_destroy(sender: nearcast_sender) -> nearcast_status {
    call(|| SENDERS.destroy("sender", sender.bits))
}

/// States all that the gateway wants now. `*message_count` gets how many messages say so.
///
/// `regions` may be in any order and have repeats. If nothing has changed, there is no message.
/// Read each with `nearcast_sender_read_message`, and send them in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_sender_update(
    sender: nearcast_sender,
    regions: *const u64,
    region_count: usize,
    foci_regions: *const u64,
    foci_region_count: usize,
    entities: *const u64,
    entity_count: usize,
    message_count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules. Ids and region keys are transparent `u64`s.
        let (regions, foci_regions, entities, message_count) = unsafe {
            (
                array("regions", regions.cast(), region_count)?,
                array("foci_regions", foci_regions.cast(), foci_region_count)?,
                array("entities", entities.cast(), entity_count)?,
                out("message_count", message_count)?,
            )
        };
        let mut sender = SENDERS.lock("sender", sender.bits)?;
        message_count.set(sender.update(regions, foci_regions, entities)?);
        Ok(())
    })
}

/// Copies one message of the last update, counted from 0.
///
/// Its four lists are copied into `lists`, one after another, and `*message` points at them there.
/// `*count` gets their length in all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_sender_read_message(
    sender: nearcast_sender,
    index: usize,
    message: *mut nearcast_subscribe_message,
    lists: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (message, mut room, count) = unsafe {
            (out("message", message)?, buffer("lists", lists, capacity)?, out("count", count)?)
        };
        let sender = SENDERS.lock("sender", sender.bits)?;
        let found = sender
            .message_at(index)
            .ok_or(Error::invalid("index", "must be below the last update's count of messages"))?;

        let remove_at = found.add.len();
        let foci_at = remove_at + found.remove.len();
        let entities_at = foci_at + found.foci_regions.len();
        room.require(entities_at + found.entities.len(), count)?;
        for regions in [found.add, found.remove, found.foci_regions] {
            room.extend(regions.iter().map(|region| region.0));
        }
        room.extend(found.entities.iter().map(|id| id.0));

        message.set(nearcast_subscribe_message {
            seq: found.seq,
            base_seq: found.base_seq,
            flags: if found.full { NEARCAST_SUBSCRIBE_FULL } else { 0 }
                | if found.commit { NEARCAST_SUBSCRIBE_COMMIT } else { 0 },
            set_count: found.set_count,
            set_hash: found.set_hash,
            grid: found.grid.into(),
            add: lists,
            add_count: found.add.len(),
            remove: lists.wrapping_add(remove_at),
            remove_count: found.remove.len(),
            foci_regions: lists.wrapping_add(foci_at),
            foci_region_count: found.foci_regions.len(),
            entities: lists.wrapping_add(entities_at),
            entity_count: found.entities.len(),
        });
        Ok(())
    })
}

/// Makes the next update send a message even if nothing has changed.
///
/// Call it now and then over a link that may lose messages: only a later one shows the loss.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_sender_request_heartbeat(sender: nearcast_sender) -> nearcast_status {
    call(|| SENDERS.lock("sender", sender.bits).map(|mut sender| sender.request_heartbeat()))
}

/// Makes the next update a snapshot, as a new connection or a new receiver needs.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_sender_request_snapshot(sender: nearcast_sender) -> nearcast_status {
    call(|| SENDERS.lock("sender", sender.bits).map(|mut sender| sender.request_snapshot()))
}

/// Takes the news that the receiver rejected a message of update `seq`, and requests a snapshot.
///
/// Updates older than the last snapshot are ignored, so one loss costs one snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_sender_handle_rejection(
    sender: nearcast_sender,
    seq: u32,
) -> nearcast_status {
    call(|| SENDERS.lock("sender", sender.bits).map(|mut sender| sender.handle_rejection(seq)))
}
