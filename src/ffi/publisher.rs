//! The publisher: gateways, subscriptions and masks.

use super::boundary::{Kind, Outcome, Table, buffer, call, out};
use super::grid::{ask_grid, nearcast_grid};
use super::index::{INDEXES, nearcast_index};
use super::library::nearcast_status;
use super::receiver::{RECEIVERS, nearcast_receiver};
use crate::publish::{EntityMask, GatewayMask, Rebucket, RegionPublisher};
use crate::region::{RegionKey, Salt};
use crate::{EntityId, Error};

pub(super) static PUBLISHERS: Table<RegionPublisher> = Table::new(Kind::Publisher);

/// Knows which gateways want each region. It does not record what a gateway has been sent.
///
/// Gateways are numbered from 0 to 63, and a mask has a bit for each. A call does nothing for -1,
/// which hosts pass for a gateway that has no bit. The calls that publish refuse any other number
/// with `NEARCAST_ERROR_INVALID`; the rest ignore it, as Nebula's do.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_publisher {
    /// Opaque. 0 is no publisher.
    pub bits: u64,
}

/// How many gateways one publisher serves.
pub const NEARCAST_MAX_GATEWAYS: i32 = 64;
const _: () = assert!(NEARCAST_MAX_GATEWAYS as usize == crate::publish::MAX_GATEWAYS);

/// The gateways that hold an entity wherever it is, such as its owner's.
pub const NEARCAST_MASK_STICKY: u32 = 0;
/// The gateways that hold an entity while it sits in the wide list.
pub const NEARCAST_MASK_WIDE: u32 = 1;
/// The gateways that hold an entity while it sits in a region, besides that region's.
pub const NEARCAST_MASK_REACH: u32 = 2;

/// The messages that a change of mask calls for.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_rebucket {
    /// The gateways that gain the entity.
    pub spawn: u64,
    /// The gateways that lose it.
    pub forget: u64,
}

/// A publisher's totals.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_publisher_totals {
    /// The linked gateways: the audience of a global entity.
    pub linked_mask: u64,
    /// How many regions some gateway wants.
    pub subscribed_regions: u64,
    /// How many items sat in regions at the last `nearcast_publisher_build_groups`.
    pub total_entities: u64,
    /// How many of those sat in regions that some gateway wants.
    pub filtered_entities: u64,
}

/// The occupied regions that one set of gateways wants.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_group {
    /// The gateways. It is never 0.
    pub mask: u64,
    /// How many regions it has in `nearcast_publisher_group_regions`.
    pub region_count: u32,
    /// How many items sit in them.
    pub entity_count: u32,
}

impl From<Rebucket> for nearcast_rebucket {
    fn from(Rebucket { spawn, forget }: Rebucket) -> Self {
        Self { spawn: spawn.0, forget: forget.0 }
    }
}

fn read_which(which: u32) -> Outcome<EntityMask> {
    match which {
        NEARCAST_MASK_STICKY => Ok(EntityMask::Sticky),
        NEARCAST_MASK_WIDE => Ok(EntityMask::Wide),
        NEARCAST_MASK_REACH => Ok(EntityMask::Reach),
        _ => Err(Error::invalid("which", "must be a NEARCAST_MASK_* value").into()),
    }
}

#[inline(always)]
fn with_publisher(
    publisher: nearcast_publisher,
    work: impl FnOnce(&mut RegionPublisher) -> Outcome,
) -> nearcast_status {
    call(|| work(&mut *PUBLISHERS.lock("publisher", publisher.bits)?))
}

/// One gateway's bit, or 0 for a number outside 0 to 63.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_publisher_bit(gateway: i32) -> u64 {
    GatewayMask::of(gateway).0
}

/// Turns two masks into messages. Gateways in `sticky_mask` need neither.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_publisher_rebucket_bits(
    from_mask: u64,
    to_mask: u64,
    sticky_mask: u64,
    rebucket: *mut nearcast_rebucket,
) -> nearcast_status {
    call(|| {
        let [from, to, sticky] = [from_mask, to_mask, sticky_mask].map(GatewayMask);
        // SAFETY: the pointer rules.
        unsafe { out("rebucket", rebucket) }?.set(Rebucket::between(from, to, sticky).into());
        Ok(())
    })
}

/// Creates a publisher with no gateways.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_publisher_create(
    publisher: *mut nearcast_publisher,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let publisher = unsafe { out("publisher", publisher) }?;
        publisher
            .set(nearcast_publisher { bits: PUBLISHERS.create(|| Ok(RegionPublisher::new()))? });
        Ok(())
    })
}

/// Destroys a publisher.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_publisher_destroy(publisher: nearcast_publisher) -> nearcast_status {
    call(|| PUBLISHERS.destroy("publisher", publisher.bits))
}

/// Goes back to the state of a new publisher. Receivers are untouched.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_publisher_clear(publisher: nearcast_publisher) -> nearcast_status {
    call(|| PUBLISHERS.lock("publisher", publisher.bits).map(|mut publisher| publisher.clear()))
}

/// Links a gateway and subscribes it to the receiver's regions. Earlier subscriptions stay.
///
/// `receiver` may be the zero handle. If it is destroyed later, the link keeps its last state.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_publisher_add_gateway(
    publisher: nearcast_publisher,
    gateway: i32,
    receiver: nearcast_receiver,
) -> nearcast_status {
    with_publisher(publisher, |publisher| {
        Ok(publisher
            .add_gateway(gateway, RECEIVERS.lock_optional("receiver", receiver.bits)?.as_deref())?)
    })
}

/// Links a gateway to a receiver, and applies the receiver's last commit to its subscriptions.
///
/// Like Nebula's, it must follow every commit; `nearcast_publisher_apply_changes_and_publish` need
/// not. With the zero handle for `receiver`, it does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_publisher_apply_changes(
    publisher: nearcast_publisher,
    gateway: i32,
    receiver: nearcast_receiver,
) -> nearcast_status {
    with_publisher(publisher, |publisher| {
        let receiver = RECEIVERS.lock_optional("receiver", receiver.bits)?;
        Ok(receiver.map_or(Ok(()), |receiver| publisher.apply_changes(gateway, &receiver))?)
    })
}

/// Unlinks a gateway and clears its bit everywhere, so that its next holder inherits nothing.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_publisher_remove_gateway(
    publisher: nearcast_publisher,
    gateway: i32,
) -> nearcast_status {
    call(|| {
        PUBLISHERS
            .lock("publisher", publisher.bits)
            .map(|mut publisher| publisher.remove_gateway(gateway))
    })
}

/// Sets a gateway's bit in a region's mask. Calls are not counted, and need no link.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_publisher_subscribe(
    publisher: nearcast_publisher,
    gateway: i32,
    region: u64,
) -> nearcast_status {
    with_publisher(publisher, |publisher| Ok(publisher.subscribe(gateway, RegionKey(region))?))
}

/// Clears a gateway's bit in a region's mask.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_publisher_unsubscribe(
    publisher: nearcast_publisher,
    gateway: i32,
    region: u64,
) -> nearcast_status {
    with_publisher(publisher, |publisher| {
        publisher.unsubscribe(gateway, RegionKey(region));
        Ok(())
    })
}

/// The publisher's totals.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_publisher_get_totals(
    publisher: nearcast_publisher,
    totals: *mut nearcast_publisher_totals,
) -> nearcast_status {
    let count = |publisher: &RegionPublisher| nearcast_publisher_totals {
        linked_mask: publisher.linked_mask().0,
        subscribed_regions: publisher.subscribed_regions() as u64,
        total_entities: publisher.groups().total_entities() as u64,
        filtered_entities: publisher.groups().filtered_entities() as u64,
    };
    // SAFETY: the pointer rules.
    unsafe { PUBLISHERS.ask("publisher", publisher.bits, ("totals", totals), count) }
}

/// The gateways that want a region.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_publisher_mask_of(
    publisher: nearcast_publisher,
    region: u64,
    mask: *mut u64,
) -> nearcast_status {
    let mask_of = |publisher: &RegionPublisher| publisher.mask_of(RegionKey(region)).0;
    // SAFETY: the pointer rules.
    unsafe { PUBLISHERS.ask("publisher", publisher.bits, ("mask", mask), mask_of) }
}

/// Who gains and who loses an entity that goes from one region to another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_publisher_rebucket(
    publisher: nearcast_publisher,
    from_region: u64,
    to_region: u64,
    rebucket: *mut nearcast_rebucket,
) -> nearcast_status {
    let compare = |publisher: &RegionPublisher| {
        publisher.rebucket(RegionKey(from_region), RegionKey(to_region)).into()
    };
    // SAFETY: the pointer rules.
    unsafe { PUBLISHERS.ask("publisher", publisher.bits, ("rebucket", rebucket), compare) }
}

/// The gateways whose receiver has a focus region within `radius` of a position.
///
/// `salt` is that of the position's scope: `nearcast_keys_salt_of`, or 0 for the public world.
/// A NaN position, and a negative or NaN radius, are `NEARCAST_ERROR_INVALID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_publisher_wide_mask(
    publisher: nearcast_publisher,
    grid: *const nearcast_grid,
    salt: u64,
    x: f64,
    y: f64,
    z: f64,
    radius: f64,
    mask: *mut u64,
) -> nearcast_status {
    let wide_mask = |grid| {
        let publisher = PUBLISHERS.lock("publisher", publisher.bits)?;
        Ok(publisher.wide_mask(&grid, Salt(salt), [x, y, z], radius)?.0)
    };
    // SAFETY: the pointer rules.
    unsafe { ask_grid(grid, ("mask", mask), wide_mask) }
}

/// The gateways whose receiver names this entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_publisher_explicit_mask(
    publisher: nearcast_publisher,
    id: u64,
    mask: *mut u64,
) -> nearcast_status {
    let explicit_mask = |publisher: &RegionPublisher| publisher.explicit_mask(EntityId(id)).0;
    // SAFETY: the pointer rules.
    unsafe { PUBLISHERS.ask("publisher", publisher.bits, ("mask", mask), explicit_mask) }
}

/// Stores one of an entity's masks, a `NEARCAST_MASK_*`, and publishes nothing.
///
/// Only the calls that publish read it; transitions do not. A gateway holds a ship whole, so the mask
/// also counts for the entity's root and all aboard that. It stays until it is set to 0, or the
/// entity's removal is published.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_publisher_set_entity_mask(
    publisher: nearcast_publisher,
    id: u64,
    which: u32,
    mask: u64,
) -> nearcast_status {
    with_publisher(publisher, |publisher| {
        Ok(publisher.set_entity_mask(EntityId(id), read_which(which)?, GatewayMask(mask))?)
    })
}

/// One of the masks stored for an entity, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_publisher_get_entity_mask(
    publisher: nearcast_publisher,
    id: u64,
    which: u32,
    mask: *mut u64,
) -> nearcast_status {
    with_publisher(publisher, |publisher| {
        // SAFETY: the pointer rules.
        unsafe { out("mask", mask) }?
            .set(publisher.entity_mask(EntityId(id), read_which(which)?).0);
        Ok(())
    })
}

/// Groups the index's occupied regions by their mask, so that each group can share one packet.
///
/// The result waits in the publisher. The zero handle for `index` gives no groups.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_publisher_build_groups(
    publisher: nearcast_publisher,
    index: nearcast_index,
) -> nearcast_status {
    with_publisher(publisher, |publisher| {
        match INDEXES.lock_optional("index", index.bits)? {
            Some(index) => _ = publisher.build_groups(&index)?,
            None => publisher.clear_groups(),
        }
        Ok(())
    })
}

/// Copies the groups of the last `nearcast_publisher_build_groups`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_publisher_groups(
    publisher: nearcast_publisher,
    groups: *mut nearcast_group,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    with_publisher(publisher, |publisher| {
        // SAFETY: the pointer rules.
        let (groups, count) =
            unsafe { (buffer("groups", groups, capacity)?, out("count", count)?) };
        let converted = publisher.groups().iter().map(|group| nearcast_group {
            mask: group.mask.0,
            region_count: group.regions.len() as u32,
            entity_count: group.entity_count as u32,
        });
        groups.fill(converted, count)
    })
}

/// Copies the regions of those groups, one group after another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_publisher_group_regions(
    publisher: nearcast_publisher,
    regions: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    let regions = ("regions", regions.cast::<RegionKey>(), capacity);
    // SAFETY: the pointer rules. Region keys are transparent `u64`s.
    unsafe {
        PUBLISHERS.copy_list("publisher", publisher.bits, regions, count, |publisher| {
            publisher.groups().regions()
        })
    }
}
