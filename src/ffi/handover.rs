//! Handover scopes.

use super::boundary::{Kind, Table, call, optional_out, out};
use super::index::{INDEXES, nearcast_index};
use super::library::nearcast_status;
use crate::EntityId;
use crate::publish::HandoverScope;

pub(super) static HANDOVERS: Table<HandoverScope> = Table::new(Kind::Handover);

/// Lists the followers of a handover: the riders that leave this worker with their ship.
///
/// Nothing is published about them, though they look like orphans once the ship is removed.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_handover {
    /// Opaque. 0 is no scope.
    pub bits: u64,
}

/// A handover scope's totals.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_handover_totals {
    /// How many handovers are open.
    pub depth: u64,
    /// How many followers there are.
    pub followers: u64,
}

/// Creates a scope at depth 0, with no followers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_handover_create(
    handover: *mut nearcast_handover,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let handover = unsafe { out("handover", handover) }?;
        handover.set(nearcast_handover { bits: HANDOVERS.create(|| Ok(HandoverScope::new()))? });
        Ok(())
    })
}

/// Destroys a scope.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_handover_destroy(handover: nearcast_handover) -> nearcast_status {
    call(|| HANDOVERS.destroy("handover", handover.bits))
}

/// Closes all handovers and drops the followers.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_handover_clear(handover: nearcast_handover) -> nearcast_status {
    call(|| HANDOVERS.lock("handover", handover.bits).map(|mut handover| handover.clear()))
}

/// Opens a handover. They nest, and `*outermost` is 1 for the first. `outermost` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_handover_begin(
    handover: nearcast_handover,
    outermost: *mut u32,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let outermost = unsafe { optional_out("outermost", outermost) }?;
        outermost.set(HANDOVERS.lock("handover", handover.bits)?.begin()?.into());
        Ok(())
    })
}

/// Closes a handover. If none is then open, the followers are dropped. With none to close, that is
/// all that it does.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_handover_end(handover: nearcast_handover) -> nearcast_status {
    call(|| HANDOVERS.lock("handover", handover.bits).map(|mut handover| handover.end()))
}

/// Records a follower. `*added` is 1 if it was new. `added` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_handover_add(
    handover: nearcast_handover,
    id: u64,
    added: *mut u32,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let added = unsafe { optional_out("added", added) }?;
        added.set(HANDOVERS.lock("handover", handover.bits)?.add(EntityId(id))?.into());
        Ok(())
    })
}

/// Records all that `carrier` carries, but not `carrier`. `*added` gets how many were new.
///
/// `added` may be null. The zero handle for `index` records nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_handover_collect(
    handover: nearcast_handover,
    index: nearcast_index,
    carrier: u64,
    added: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let added = unsafe { optional_out("added", added) }?;
        let index = INDEXES.lock_optional("index", index.bits)?;
        let mut handover = HANDOVERS.lock("handover", handover.bits)?;
        added.set(index.map_or(Ok(0), |index| handover.collect(&index, EntityId(carrier)))?);
        Ok(())
    })
}

/// Whether an id is a follower.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_handover_follows(
    handover: nearcast_handover,
    id: u64,
    follows: *mut u32,
) -> nearcast_status {
    let is_follower = |handover: &HandoverScope| handover.follows(EntityId(id)).into();
    // SAFETY: the pointer rules.
    unsafe { HANDOVERS.ask("handover", handover.bits, ("follows", follows), is_follower) }
}

/// The scope's totals.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_handover_get_totals(
    handover: nearcast_handover,
    totals: *mut nearcast_handover_totals,
) -> nearcast_status {
    let count = |handover: &HandoverScope| nearcast_handover_totals {
        depth: handover.depth().into(),
        followers: handover.follower_count() as u64,
    };
    // SAFETY: the pointer rules.
    unsafe { HANDOVERS.ask("handover", handover.bits, ("totals", totals), count) }
}
