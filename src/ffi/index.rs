//! The interest index: its life, and changes to one item.

use super::boundary::{Kind, Outcome, Table, call, optional_out, out};
use super::library::nearcast_status;
use crate::index::{CarrierLink, InterestIndex, Placement};
use crate::region::RegionKey;
use crate::{EntityId, Error};

pub(super) static INDEXES: Table<InterestIndex<u64>> = Table::new(Kind::Index);

/// Items by region, with carriers that move as one unit.
///
/// An item has a non-zero id, a 64-bit value of yours, the placement it asked for, and perhaps a
/// link to a carrier. The carrier may be absent; such a link is pending. After every call, each item
/// sits at the own placement of its outermost present carrier, its root.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_index {
    /// Opaque. 0 is no index.
    pub bits: u64,
}

/// In a region, where a scan of the regions near a player finds it.
pub const NEARCAST_PLACEMENT_REGION: u32 = 0;
/// In the list of items that are visible from beyond the scan's radius.
pub const NEARCAST_PLACEMENT_WIDE: u32 = 1;
/// In the list of items that everyone sees.
pub const NEARCAST_PLACEMENT_GLOBAL: u32 = 2;

/// That was its carrier already.
pub const NEARCAST_LINK_UNCHANGED: u32 = 0;
/// It is now the carrier's last rider.
pub const NEARCAST_LINK_LINKED: u32 = 1;
/// It got off.
pub const NEARCAST_LINK_DETACHED: u32 = 2;
/// The item is absent. The request is not remembered.
pub const NEARCAST_LINK_UNKNOWN_ITEM: u32 = 3;
/// The carrier is the item itself, or rides in it. The old link stays.
pub const NEARCAST_LINK_CYCLE: u32 = 4;

#[inline]
pub(super) fn read_placement(placement: u32, region: u64) -> Outcome<Placement> {
    match placement {
        NEARCAST_PLACEMENT_REGION => Ok(Placement::Region(RegionKey(region))),
        NEARCAST_PLACEMENT_WIDE => Ok(Placement::Wide),
        NEARCAST_PLACEMENT_GLOBAL => Ok(Placement::Global),
        _ => Err(Error::invalid("placement", "must be a NEARCAST_PLACEMENT_* value").into()),
    }
}

#[inline]
pub(super) fn placement_code(placement: Placement) -> u32 {
    match placement {
        Placement::Region(_) => NEARCAST_PLACEMENT_REGION,
        Placement::Wide => NEARCAST_PLACEMENT_WIDE,
        Placement::Global => NEARCAST_PLACEMENT_GLOBAL,
    }
}

#[inline]
pub(super) fn link_code(link: CarrierLink) -> u32 {
    match link {
        CarrierLink::Unchanged => NEARCAST_LINK_UNCHANGED,
        CarrierLink::Linked => NEARCAST_LINK_LINKED,
        CarrierLink::Detached => NEARCAST_LINK_DETACHED,
        CarrierLink::UnknownItem => NEARCAST_LINK_UNKNOWN_ITEM,
        CarrierLink::Cycle => NEARCAST_LINK_CYCLE,
    }
}

/// Creates an empty index. It holds up to 2^28 items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_create(index: *mut nearcast_index) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        unsafe { out("index", index) }?
            .set(nearcast_index { bits: INDEXES.create(|| Ok(InterestIndex::new()))? });
        Ok(())
    })
}

/// Destroys an index.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_index_destroy(index: nearcast_index) -> nearcast_status {
    call(|| INDEXES.destroy("index", index.bits))
}

/// Drops all items and links, and keeps the memory for reuse.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_index_clear(index: nearcast_index) -> nearcast_status {
    call(|| INDEXES.lock("index", index.bits).map(|mut index| index.clear()))
}

/// Inserts an item into a region, or sets the value and own placement of one that is present.
///
/// A present item keeps its link and its riders, and `*old_value` gets the value it had. For a new
/// item `*old_value` is left alone; it gains the riders that were waiting for it. `old_value` may be
/// null. Id 0 is `NEARCAST_ERROR_INVALID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_add(
    index: nearcast_index,
    id: u64,
    region: u64,
    value: u64,
    old_value: *mut u64,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe { add(index, id, Placement::Region(RegionKey(region)), value, old_value) }
}

/// `nearcast_index_add`, into the wide list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_add_wide(
    index: nearcast_index,
    id: u64,
    value: u64,
    old_value: *mut u64,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe { add(index, id, Placement::Wide, value, old_value) }
}

/// `nearcast_index_add`, into the global list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_add_global(
    index: nearcast_index,
    id: u64,
    value: u64,
    old_value: *mut u64,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    unsafe { add(index, id, Placement::Global, value, old_value) }
}

#[inline(always)]
unsafe fn add(
    index: nearcast_index,
    id: u64,
    placement: Placement,
    value: u64,
    old_value: *mut u64,
) -> nearcast_status {
    call(|| {
        // SAFETY: passed on from our caller.
        let old_value = unsafe { optional_out("old_value", old_value) }?;
        old_value.set_if_some(INDEXES.lock("index", index.bits)?.add(
            EntityId(id),
            placement,
            value,
        )?);
        Ok(())
    })
}

/// Moves an item, with all that it carries, at a cost that ignores the load.
///
/// `*moved` is 0, and nothing changes, if the item is absent, has a link, or is wide or global.
/// `moved` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_move(
    index: nearcast_index,
    id: u64,
    region: u64,
    moved: *mut u32,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let moved = unsafe { optional_out("moved", moved) }?;
        moved.set(
            INDEXES.lock("index", index.bits)?.move_to(EntityId(id), RegionKey(region))?.into(),
        );
        Ok(())
    })
}

/// Replaces an item's value. `*found` is 0 if the item is absent. `found` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_set_value(
    index: nearcast_index,
    id: u64,
    value: u64,
    found: *mut u32,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let found = unsafe { optional_out("found", found) }?;
        found.set(
            INDEXES.lock("index", index.bits)?.set_value(EntityId(id), value).is_some().into(),
        );
        Ok(())
    })
}

/// Puts an item in a carrier, which need not be present yet. Carrier 0 lets it off.
///
/// A region item that gets off in a region stays in that region. Any other goes to its own
/// placement. `*link` gets a `NEARCAST_LINK_*`; a cycle is such an answer, not an error. `link` may
/// be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_set_carrier(
    index: nearcast_index,
    id: u64,
    carrier: u64,
    link: *mut u32,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let link = unsafe { optional_out("link", link) }?;
        link.set(link_code(
            INDEXES.lock("index", index.bits)?.set_carrier(EntityId(id), EntityId(carrier))?,
        ));
        Ok(())
    })
}

/// Removes an item. Its riders get off, and do not board again if the id comes back.
///
/// `*found` is 0 if the item is absent. Otherwise `*old_value` gets its value. Both may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_index_remove(
    index: nearcast_index,
    id: u64,
    found: *mut u32,
    old_value: *mut u64,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (found, old_value) =
            unsafe { (optional_out("found", found)?, optional_out("old_value", old_value)?) };
        let removed = INDEXES.lock("index", index.bits)?.remove(EntityId(id))?;
        found.set(removed.is_some().into());
        old_value.set_if_some(removed);
        Ok(())
    })
}
