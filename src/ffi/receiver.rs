//! Subscription receivers.

use super::boundary::{Kind, Table, array, buffer, call, optional_out, out, set_message, value};
use super::grid::nearcast_grid;
use super::library::nearcast_status;
use crate::Error;
use crate::publish::{
    Applied, RegionSubscriptionReceiver, Rejection, SubscribeMessage, subscription_hash,
};
use crate::region::RegionKey;

pub(super) static RECEIVERS: Table<RegionSubscriptionReceiver> = Table::new(Kind::Receiver);

/// The worker's copy of what one gateway wants, kept from its snapshots and deltas.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_receiver {
    /// Opaque. 0 is no receiver.
    pub bits: u64,
}

/// The update starts from the empty set. Only its first message is asked.
pub const NEARCAST_SUBSCRIBE_FULL: u32 = 1;
/// This is the update's last message.
pub const NEARCAST_SUBSCRIBE_COMMIT: u32 = 2;

/// The message is part of an open update, or a harmless resend.
pub const NEARCAST_APPLIED_ACCEPTED: u32 = 0;
/// The message ended an update. Pass the receiver to the publisher now.
pub const NEARCAST_APPLIED_COMMITTED: u32 = 1;
/// The set is back at the last commit. The gateway should send a full update.
pub const NEARCAST_APPLIED_REJECTED: u32 = 2;

/// The message was not rejected.
pub const NEARCAST_REJECTION_NONE: u32 = 0;
/// The gateway uses another grid. A full update will not help.
pub const NEARCAST_REJECTION_GRID: u32 = 1;
/// A delta does not build on the last commit.
pub const NEARCAST_REJECTION_BASE: u32 = 2;
/// The set does not have the stated count and hash.
pub const NEARCAST_REJECTION_CHECKSUM: u32 = 3;

/// One message of an update. All of an update's messages have the same `seq`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct nearcast_subscribe_message {
    /// The update's number.
    pub seq: u32,
    /// The update that a delta builds on.
    pub base_seq: u32,
    /// `NEARCAST_SUBSCRIBE_*` bits.
    pub flags: u32,
    /// How many regions the set must have after the commit.
    pub set_count: u32,
    /// The `nearcast_subscription_hash` that it must have then.
    pub set_hash: u64,
    /// The gateway's grid. It is read as the wire carries it, rounded to `float`.
    pub grid: nearcast_grid,
    /// Regions to put in, after `remove`.
    pub add: *const u64,
    /// The length of `add`.
    pub add_count: usize,
    /// Regions to take out.
    pub remove: *const u64,
    /// The length of `remove`.
    pub remove_count: usize,
    /// The regions that the gateway's players look from. Only a commit's are kept.
    pub foci_regions: *const u64,
    /// The length of `foci_regions`.
    pub foci_region_count: usize,
    /// The entities that the gateway asks for by name. Only a commit's are kept.
    pub entities: *const u64,
    /// The length of `entities`.
    pub entity_count: usize,
}

/// A receiver's state. While an update is open, the set shows the changes so far.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct nearcast_receiver_state {
    /// The grid that messages must match. One that is not valid matches all.
    pub grid: nearcast_grid,
    /// The `nearcast_subscription_hash` of the set.
    pub hash: u64,
    /// How many regions the set has.
    pub count: u64,
    /// The number of the last committed update.
    pub seq: u32,
    /// 1 if an update is open.
    pub is_staging: u32,
}

/// The hash by which both ends check a set of regions: the XOR of each one's SplitMix64.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_subscription_hash(
    regions: *const u64,
    count: usize,
    hash: *mut u64,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (regions, hash) = unsafe { (array("regions", regions, count)?, out("hash", hash)?) };
        hash.set(subscription_hash(regions.iter().copied().map(RegionKey)));
        Ok(())
    })
}

/// Creates an empty receiver, which adopts the first valid grid that it is sent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_receiver_create(
    receiver: *mut nearcast_receiver,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let receiver = unsafe { out("receiver", receiver) }?;
        receiver.set(nearcast_receiver {
            bits: RECEIVERS.create(|| Ok(RegionSubscriptionReceiver::new()))?,
        });
        Ok(())
    })
}

/// Destroys a receiver. A publisher's link to it keeps its last state.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_receiver_destroy(receiver: nearcast_receiver) -> nearcast_status {
    call(|| RECEIVERS.destroy("receiver", receiver.bits))
}

/// Empties the set and the lists, closes any update and sets `seq` to 0. The grid stays.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_receiver_reset(receiver: nearcast_receiver) -> nearcast_status {
    call(|| RECEIVERS.lock("receiver", receiver.bits).map(|mut receiver| receiver.reset()))
}

/// Sets the grid that messages must match.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_receiver_set_grid(
    receiver: nearcast_receiver,
    grid: *const nearcast_grid,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let grid = unsafe { value("grid", grid) }?.to_core()?;
        RECEIVERS.lock("receiver", receiver.bits).map(|mut receiver| receiver.set_grid(grid))
    })
}

/// Takes in one message. `*applied` gets a `NEARCAST_APPLIED_*`.
///
/// A rejection is an answer, not an error. `*rejection` gets its `NEARCAST_REJECTION_*`, and
/// `nearcast_last_error` has the same in words. `rejection` may be null. An unknown bit in the
/// message's `flags` is `NEARCAST_ERROR_INVALID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_receiver_apply(
    receiver: nearcast_receiver,
    message: *const nearcast_subscribe_message,
    applied: *mut u32,
    rejection: *mut u32,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (message, applied, rejection) = unsafe {
            (
                value("message", message)?,
                out("applied", applied)?,
                optional_out("rejection", rejection)?,
            )
        };
        if message.flags & !(NEARCAST_SUBSCRIBE_FULL | NEARCAST_SUBSCRIBE_COMMIT) != 0 {
            return Err(Error::invalid(
                "message.flags",
                "has a bit that is no NEARCAST_SUBSCRIBE_* value",
            )
            .into());
        }
        // SAFETY: the pointer rules. Ids and region keys are transparent `u64`s.
        let message = unsafe {
            SubscribeMessage {
                seq: message.seq,
                base_seq: message.base_seq,
                grid: message.grid.to_core()?,
                full: message.flags & NEARCAST_SUBSCRIBE_FULL != 0,
                commit: message.flags & NEARCAST_SUBSCRIBE_COMMIT != 0,
                add: array("message.add", message.add.cast(), message.add_count)?,
                remove: array("message.remove", message.remove.cast(), message.remove_count)?,
                foci_regions: array(
                    "message.foci_regions",
                    message.foci_regions.cast(),
                    message.foci_region_count,
                )?,
                entities: array("message.entities", message.entities.cast(), message.entity_count)?,
                set_count: message.set_count,
                set_hash: message.set_hash,
            }
        };
        let (answer, cause) = match RECEIVERS.lock("receiver", receiver.bits)?.apply(&message)? {
            Applied::Accepted => (NEARCAST_APPLIED_ACCEPTED, NEARCAST_REJECTION_NONE),
            Applied::Committed => (NEARCAST_APPLIED_COMMITTED, NEARCAST_REJECTION_NONE),
            Applied::Rejected(cause) => (NEARCAST_APPLIED_REJECTED, announce(cause)),
        };
        applied.set(answer);
        rejection.set(cause);
        Ok(())
    })
}

/// Converts a rejection, and leaves it in words as the thread's message.
fn announce(rejection: Rejection) -> u32 {
    set_message(&rejection);
    match rejection {
        Rejection::Grid => NEARCAST_REJECTION_GRID,
        Rejection::Base => NEARCAST_REJECTION_BASE,
        Rejection::Checksum => NEARCAST_REJECTION_CHECKSUM,
    }
}

/// The receiver's state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_receiver_get_state(
    receiver: nearcast_receiver,
    state: *mut nearcast_receiver_state,
) -> nearcast_status {
    let describe = |receiver: &RegionSubscriptionReceiver| nearcast_receiver_state {
        grid: receiver.grid().into(),
        hash: receiver.hash(),
        count: receiver.regions().len() as u64,
        seq: receiver.seq(),
        is_staging: receiver.is_staging().into(),
    };
    // SAFETY: the pointer rules.
    unsafe { RECEIVERS.ask("receiver", receiver.bits, ("state", state), describe) }
}

/// Whether the set has a region.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_receiver_contains(
    receiver: nearcast_receiver,
    region: u64,
    found: *mut u32,
) -> nearcast_status {
    let contains =
        |receiver: &RegionSubscriptionReceiver| receiver.contains(RegionKey(region)).into();
    // SAFETY: the pointer rules.
    unsafe { RECEIVERS.ask("receiver", receiver.bits, ("found", found), contains) }
}

/// Copies the set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_receiver_regions(
    receiver: nearcast_receiver,
    regions: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (regions, count) =
            unsafe { (buffer("regions", regions, capacity)?, out("count", count)?) };
        regions.fill(
            RECEIVERS.lock("receiver", receiver.bits)?.regions().map(|region| region.0),
            count,
        )
    })
}

/// Copies the regions that the last commit added, net.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_receiver_added(
    receiver: nearcast_receiver,
    regions: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    let regions = ("regions", regions.cast(), capacity);
    // SAFETY: the pointer rules. Region keys are transparent `u64`s.
    unsafe {
        RECEIVERS.copy_list("receiver", receiver.bits, regions, count, |receiver| receiver.added())
    }
}

/// Copies the regions that the last commit removed, net.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_receiver_removed(
    receiver: nearcast_receiver,
    regions: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    let regions = ("regions", regions.cast(), capacity);
    // SAFETY: the pointer rules. Region keys are transparent `u64`s.
    unsafe {
        RECEIVERS
            .copy_list("receiver", receiver.bits, regions, count, |receiver| receiver.removed())
    }
}

/// Copies the focus regions of the last commit, in its order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_receiver_foci_regions(
    receiver: nearcast_receiver,
    regions: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    let regions = ("regions", regions.cast(), capacity);
    // SAFETY: the pointer rules. Region keys are transparent `u64`s.
    unsafe {
        RECEIVERS.copy_list("receiver", receiver.bits, regions, count, |receiver| {
            receiver.foci_regions()
        })
    }
}

/// Copies the named entities of the last commit, in its order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_receiver_entities(
    receiver: nearcast_receiver,
    ids: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    let ids = ("ids", ids.cast(), capacity);
    // SAFETY: the pointer rules. Ids are transparent `u64`s.
    unsafe {
        RECEIVERS.copy_list("receiver", receiver.bits, ids, count, |receiver| receiver.entities())
    }
}
