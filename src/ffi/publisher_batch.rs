//! The publisher: calls that make many changes and list who spawns and forgets what.

use super::boundary::{Out, array, buffer, call, optional_column, optional_out, out};
use super::handover::{HANDOVERS, nearcast_handover};
use super::index::{INDEXES, nearcast_index};
use super::library::{nearcast_batch_report, nearcast_status};
use super::publisher::{PUBLISHERS, nearcast_publisher};
use super::receiver::{RECEIVERS, nearcast_receiver};
use crate::index::Placement;
use crate::publish::{Change, EntityMask, GatewayMask, Notice, Publication};
use crate::region::RegionKey;
use crate::{EntityId, Error};

/// One entity, and the gateways to tell about it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_notice {
    /// The entity.
    pub id: u64,
    /// The gateways' mask. It is never 0.
    pub gateways: u64,
}

impl From<Notice> for nearcast_notice {
    #[inline]
    fn from(Notice { id, gateways }: Notice) -> Self {
        Self { id: id.0, gateways: gateways.0 }
    }
}

/// What a call published. The lists wait in the publisher until the next such call.
///
/// Each entity's net change is listed once: who held it before the call, against who holds it
/// after. Send all of `nearcast_publisher_spawns`, then all of `nearcast_publisher_forgets`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_publication {
    /// The length of the spawn list.
    pub spawn_count: u32,
    /// The length of the forget list.
    pub forget_count: u32,
    /// The rows that were skipped.
    pub report: nearcast_batch_report,
}

/// `nearcast_index_add` of `id` to the region `target`, with `value`.
pub const NEARCAST_CHANGE_ADD: u32 = 1;
/// `nearcast_index_add_wide` of `id`, with `value`.
pub const NEARCAST_CHANGE_ADD_WIDE: u32 = 2;
/// `nearcast_index_add_global` of `id`, with `value`.
pub const NEARCAST_CHANGE_ADD_GLOBAL: u32 = 3;
/// `nearcast_index_move` of `id` to the region `target`.
pub const NEARCAST_CHANGE_MOVE: u32 = 4;
/// `nearcast_index_set_carrier` of `id` to the carrier `target`.
pub const NEARCAST_CHANGE_SET_CARRIER: u32 = 5;
/// `nearcast_index_remove` of `id`. It also drops the entity's stored masks.
pub const NEARCAST_CHANGE_REMOVE: u32 = 6;
/// `nearcast_publisher_subscribe` of `gateway` to the region `target`.
pub const NEARCAST_CHANGE_SUBSCRIBE: u32 = 7;
/// `nearcast_publisher_unsubscribe` of `gateway` from the region `target`.
pub const NEARCAST_CHANGE_UNSUBSCRIBE: u32 = 8;
/// `nearcast_publisher_add_gateway` of `gateway`, with no receiver.
pub const NEARCAST_CHANGE_ADD_GATEWAY: u32 = 9;
/// `nearcast_publisher_remove_gateway` of `gateway`. It makes the batch look at every entity.
pub const NEARCAST_CHANGE_REMOVE_GATEWAY: u32 = 10;
/// Sets the sticky mask of `id` to `target`.
pub const NEARCAST_CHANGE_SET_STICKY_MASK: u32 = 11;
/// Sets the wide mask of `id` to `target`.
pub const NEARCAST_CHANGE_SET_WIDE_MASK: u32 = 12;
/// Sets the reach mask of `id` to `target`.
pub const NEARCAST_CHANGE_SET_REACH_MASK: u32 = 13;

/// One row of `nearcast_publisher_publish`. Fields that its kind does not name are not read.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_change {
    /// A `NEARCAST_CHANGE_*`.
    pub kind: u32,
    /// The gateway.
    pub gateway: i32,
    /// The entity.
    pub id: u64,
    /// A region, a carrier or a mask.
    pub target: u64,
    /// The value to store with a new entity.
    pub value: u64,
}

impl nearcast_change {
    #[inline]
    fn to_core(self) -> Option<Change<u64>> {
        let Self { kind, gateway, id, target, value } = self;
        let (id, region) = (EntityId(id), RegionKey(target));
        let set_mask = |which| Change::SetEntityMask { id, which, mask: GatewayMask(target) };
        Some(match kind {
            NEARCAST_CHANGE_ADD => Change::Add { id, placement: Placement::Region(region), value },
            NEARCAST_CHANGE_ADD_WIDE => Change::Add { id, placement: Placement::Wide, value },
            NEARCAST_CHANGE_ADD_GLOBAL => Change::Add { id, placement: Placement::Global, value },
            NEARCAST_CHANGE_MOVE => Change::Move { id, region },
            NEARCAST_CHANGE_SET_CARRIER => Change::SetCarrier { id, carrier: EntityId(target) },
            NEARCAST_CHANGE_REMOVE => Change::Remove { id },
            NEARCAST_CHANGE_SUBSCRIBE => Change::Subscribe { gateway, region },
            NEARCAST_CHANGE_UNSUBSCRIBE => Change::Unsubscribe { gateway, region },
            NEARCAST_CHANGE_ADD_GATEWAY => Change::AddGateway { gateway },
            NEARCAST_CHANGE_REMOVE_GATEWAY => Change::RemoveGateway { gateway },
            NEARCAST_CHANGE_SET_STICKY_MASK => set_mask(EntityMask::Sticky),
            NEARCAST_CHANGE_SET_WIDE_MASK => set_mask(EntityMask::Wide),
            NEARCAST_CHANGE_SET_REACH_MASK => set_mask(EntityMask::Reach),
            _ => return None,
        })
    }
}

fn announce(published: &Publication, publication: Out<'_, nearcast_publication>) {
    publication.set(nearcast_publication {
        spawn_count: published.spawn_count() as u32,
        forget_count: published.forget_count() as u32,
        report: nearcast_batch_report::announce(published.report()),
    });
}

/// Moves each id to its region, as `nearcast_index_move_batch` does, and publishes the result.
///
/// An entity that goes out and comes back sends nothing. Stored sticky and reach masks count, each
/// for the whole ship. `publication` may be null. Once the lists have grown to the load, this does
/// not allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_publisher_move_and_publish(
    publisher: nearcast_publisher,
    index: nearcast_index,
    ids: *const u64,
    regions: *const u64,
    count: usize,
    publication: *mut nearcast_publication,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules. Ids and region keys are transparent `u64`s.
        let (ids, regions, publication) = unsafe {
            (
                array("ids", ids.cast(), count)?,
                array("regions", regions.cast(), count)?,
                optional_out("publication", publication)?,
            )
        };
        let mut publisher = PUBLISHERS.lock("publisher", publisher.bits)?;
        let mut index = INDEXES.lock("index", index.bits)?;
        announce(publisher.move_and_publish(&mut index, ids, regions)?, publication);
        Ok(())
    })
}

/// Applies any mix of changes in order, and publishes the result.
///
/// A root and all aboard it are held by the gateways of its place and of all their stored masks. So a
/// new entity is spawned at all of those, sticky ones included, and a removed one is forgotten by
/// all. An id that is removed and added again is a new object: all that hold it afterwards get a
/// spawn, which replaces the old one. Nothing is listed about the followers of `handover`, which may
/// be the zero handle.
///
/// An unknown kind, adding id 0, or a gateway outside -1 to 63 refuses the whole batch. A move or
/// link that the index declines is skipped and reported. `old_values[i]` is written only if row i
/// replaced or removed a value.
/// `publication` and `old_values` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_publisher_publish(
    publisher: nearcast_publisher,
    index: nearcast_index,
    handover: nearcast_handover,
    changes: *const nearcast_change,
    count: usize,
    publication: *mut nearcast_publication,
    old_values: *mut u64,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (changes, publication, mut old_values) = unsafe {
            (
                array("changes", changes, count)?,
                optional_out("publication", publication)?,
                optional_column("old_values", old_values, count)?,
            )
        };
        if let Some(row) = changes.iter().position(|change| change.to_core().is_none()) {
            return Err(Error::invalid("kind", "must be a NEARCAST_CHANGE_* value")
                .in_row(row)
                .into());
        }
        let mut publisher = PUBLISHERS.lock("publisher", publisher.bits)?;
        let mut index = INDEXES.lock("index", index.bits)?;
        let handover = HANDOVERS.lock_optional("handover", handover.bits)?;
        let changes = changes.iter().filter_map(|change| change.to_core());
        let displaced = |row, old| old_values.set(row, old);
        announce(
            publisher.publish(&mut index, changes, handover.as_deref(), displaced)?,
            publication,
        );
        Ok(())
    })
}

/// Links a gateway, subscribes it to the receiver's committed set, and publishes the result.
///
/// Earlier subscriptions stay. `receiver` may be the zero handle, and `publication` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_publisher_add_gateway_and_publish(
    publisher: nearcast_publisher,
    index: nearcast_index,
    gateway: i32,
    receiver: nearcast_receiver,
    publication: *mut nearcast_publication,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let publication = unsafe { optional_out("publication", publication) }?;
        let mut publisher = PUBLISHERS.lock("publisher", publisher.bits)?;
        let index = INDEXES.lock("index", index.bits)?;
        let receiver = RECEIVERS.lock_optional("receiver", receiver.bits)?;
        announce(
            publisher.add_gateway_and_publish(&index, gateway, receiver.as_deref())?,
            publication,
        );
        Ok(())
    })
}

/// Links a gateway, brings it up to the receiver's committed set, and publishes the result.
///
/// Any number of commits and resets may have come since the last call. Regions that came from a
/// receiver and are not in that set are dropped; those from `nearcast_publisher_subscribe` stay. It
/// needs a receiver. `publication` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_publisher_apply_changes_and_publish(
    publisher: nearcast_publisher,
    index: nearcast_index,
    gateway: i32,
    receiver: nearcast_receiver,
    publication: *mut nearcast_publication,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let publication = unsafe { optional_out("publication", publication) }?;
        let mut publisher = PUBLISHERS.lock("publisher", publisher.bits)?;
        let index = INDEXES.lock("index", index.bits)?;
        let receiver = RECEIVERS.lock("receiver", receiver.bits)?;
        announce(publisher.apply_changes_and_publish(&index, gateway, &receiver)?, publication);
        Ok(())
    })
}

/// Copies the last spawn list. It is by rising depth, so a carrier arrives before its contents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_publisher_spawns(
    publisher: nearcast_publisher,
    spawns: *mut nearcast_notice,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (mut spawns, count) =
            unsafe { (buffer("spawns", spawns, capacity)?, out("count", count)?) };
        let publisher = PUBLISHERS.lock("publisher", publisher.bits)?;
        spawns.require(publisher.publication().spawn_count(), count)?;
        spawns.push_all(publisher.publication().spawns().map(Into::into));
        Ok(())
    })
}

/// Copies the last forget list. It is by falling depth, so contents leave before their carrier.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_publisher_forgets(
    publisher: nearcast_publisher,
    forgets: *mut nearcast_notice,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (mut forgets, count) =
            unsafe { (buffer("forgets", forgets, capacity)?, out("count", count)?) };
        let publisher = PUBLISHERS.lock("publisher", publisher.bits)?;
        forgets.require(publisher.publication().forget_count(), count)?;
        forgets.push_all(publisher.publication().forgets().map(Into::into));
        Ok(())
    })
}
