//! A gateway's players. Most of these calls are those of a world's observers.

use mesh::Focus;
use nearcast::EntityId;
use nearcast::world::{Ack, MAX_FOCI, MAX_TIERS, ObserverId, ObserverOptions, Tier, World};

use super::boundary::{array, buffer, flag, out};
use super::gateway::{Hosted, TABLE, nearcast_mesh_gateway, with_gateway};
use super::library::{check_reserved, nearcast_focus, nearcast_status, nearcast_tier};
use super::status::{Outcome, call};
use crate::{Error, ErrorKind};

fn with_world(
    gateway: nearcast_mesh_gateway,
    body: impl FnOnce(&mut World) -> nearcast::Result<()>,
) -> Outcome {
    with_gateway(gateway, |gateway| Ok(body(gateway.world_mut())?))
}

/// Converts a short list into `room`, so that nothing is allocated.
fn convert<'a, From, To>(
    argument: &'static str,
    rows: &[From],
    room: &'a mut [To],
    one: impl Fn(&From) -> Outcome<To>,
) -> Outcome<&'a [To]> {
    let too_many = Error::new(ErrorKind::Limit, argument, "has more items than nearcast.h allows");
    let room = room.get_mut(..rows.len()).ok_or(too_many)?;
    for (place, row) in room.iter_mut().zip(rows) {
        *place = one(row)?;
    }
    Ok(room)
}

/// Adds a player that holds nothing and has no foci. Its id is the one that entities name as owner.
///
/// It looks into `scope`, and can see the `layers`. Entities have scope 0 and layers 1 by default.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_mesh_gateway_add_player(
    gateway: nearcast_mesh_gateway,
    player: u64,
    scope: u64,
    layers: u32,
) -> nearcast_status {
    let mut options = ObserverOptions::default();
    (options.scope, options.layers) = (scope, layers);
    call(|| with_gateway(gateway, |gateway| Ok(gateway.add_player(ObserverId(player), &options)?)))
}

/// Removes a player. It gets no leaves.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_mesh_gateway_remove_player(
    gateway: nearcast_mesh_gateway,
    player: u64,
) -> nearcast_status {
    call(|| with_gateway(gateway, |gateway| Ok(gateway.remove_player(ObserverId(player))?)))
}

/// Replaces the places that a player looks from, with up to `NEARCAST_MAX_FOCI`.
///
/// The gateway finds what its players own anywhere on the map. It can follow any other entity once
/// that has come near a focus.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_gateway_set_foci(
    gateway: nearcast_mesh_gateway,
    player: u64,
    foci: *const nearcast_focus,
    count: usize,
) -> nearcast_status {
    call(|| {
        let mut room = [Focus::default(); MAX_FOCI];
        // SAFETY: the pointer rules.
        let foci = convert("foci", unsafe { array("foci", foci, count) }?, &mut room, |given| {
            check_reserved(given.reserved)?;
            let mut focus = match flag("is_fixed", given.is_fixed)? {
                true => Focus::at(given.position),
                // The mesh would take it for a point, and show the player what is there.
                false if given.entity == 0 => Err(Error::invalid("entity", "must not be 0"))?,
                false => Focus::following(EntityId(given.entity)),
            };
            focus.radius = given.radius;
            Ok(focus)
        })?;
        with_gateway(gateway, |gateway| Ok(gateway.set_foci(ObserverId(player), foci)?))
    })
}

/// Sends a player's bytes, such as input, to the worker that owns an entity.
///
/// The gateway must have a copy of the entity. The bytes arrive at most once, and may be lost around
/// a handover or a fault.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_gateway_send(
    gateway: nearcast_mesh_gateway,
    player: u64,
    entity: u64,
    bytes: *const u8,
    size: usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let bytes = unsafe { array("bytes", bytes, size) }?;
        with_gateway(gateway, |node| Ok(node.send(ObserverId(player), EntityId(entity), bytes)?))
    })
}

/// The same, to the worker that holds a place, as when a player who has no entity yet joins.
///
/// The message names entity 0. Repeat it until it has had its effect.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_gateway_send_at(
    gateway: nearcast_mesh_gateway,
    player: u64,
    x: f64,
    y: f64,
    z: f64,
    bytes: *const u8,
    size: usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let bytes = unsafe { array("bytes", bytes, size) }?;
        with_gateway(gateway, |node| Ok(node.send_at(ObserverId(player), [x, y, z], bytes)?))
    })
}

/// As `nearcast_world_resync`: for a client that reconnects, and must be sent everything again.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_mesh_gateway_resync(
    gateway: nearcast_mesh_gateway,
    player: u64,
) -> nearcast_status {
    call(|| with_world(gateway, |world| world.resync(ObserverId(player))))
}

/// As `nearcast_world_set_observer_scope`.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_mesh_gateway_set_player_scope(
    gateway: nearcast_mesh_gateway,
    player: u64,
    scope: u64,
) -> nearcast_status {
    call(|| with_world(gateway, |world| world.set_observer_scope(ObserverId(player), scope)))
}

/// As `nearcast_world_set_observer_layers`.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_mesh_gateway_set_player_layers(
    gateway: nearcast_mesh_gateway,
    player: u64,
    layers: u32,
) -> nearcast_status {
    call(|| with_world(gateway, |world| world.set_observer_layers(ObserverId(player), layers)))
}

/// As `nearcast_world_set_observer_budget`.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_mesh_gateway_set_player_budget(
    gateway: nearcast_mesh_gateway,
    player: u64,
    budget: u32,
) -> nearcast_status {
    call(|| with_world(gateway, |world| world.set_observer_budget(ObserverId(player), budget)))
}

/// As `nearcast_world_set_observer_groups`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_gateway_set_player_groups(
    gateway: nearcast_mesh_gateway,
    player: u64,
    groups: *const u64,
    count: usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let groups = unsafe { array("groups", groups, count) }?;
        with_world(gateway, |world| world.set_observer_groups(ObserverId(player), groups))
    })
}

/// As `nearcast_world_set_observer_link`, where each update costs 1.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_mesh_gateway_set_player_link(
    gateway: nearcast_mesh_gateway,
    player: u64,
    updates_per_tick: u32,
    ack_ticks: u32,
) -> nearcast_status {
    let player = ObserverId(player);
    call(|| {
        with_world(gateway, |world| world.set_observer_link(player, updates_per_tick, ack_ticks))
    })
}

/// Says whether a player got the updates of a tick. If `is_lost` is 1, they are listed again.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_mesh_gateway_acknowledge(
    gateway: nearcast_mesh_gateway,
    player: u64,
    tick: u64,
    is_lost: u32,
) -> nearcast_status {
    call(|| {
        let answer = if flag("is_lost", is_lost)? { Ack::lost } else { Ack::delivered };
        with_world(gateway, |world| {
            world.acknowledge([answer(ObserverId(player), tick)])?.first_error().map_or(Ok(()), Err)
        })
    })
}

/// As `nearcast_world_set_tiers`: how often what is far away is updated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_gateway_set_tiers(
    gateway: nearcast_mesh_gateway,
    tiers: *const nearcast_tier,
    count: usize,
) -> nearcast_status {
    call(|| {
        let mut room = [Tier::new(0.0, 0); MAX_TIERS];
        // SAFETY: the pointer rules.
        let tiers =
            convert("tiers", unsafe { array("tiers", tiers, count) }?, &mut room, |tier| {
                check_reserved(tier.reserved)?;
                Ok(Tier::new(tier.radius, tier.period))
            })?;
        with_world(gateway, |world| world.set_tiers(tiers))
    })
}

/// Copies the ids that a player holds as of the last tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_mesh_gateway_held(
    gateway: nearcast_mesh_gateway,
    player: u64,
    ids: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (ids, count) = unsafe { (buffer("ids", ids, capacity)?, out("count", count)?) };
        let Hosted { gateway, held, .. } = &mut *TABLE.lock("gateway", gateway.bits)?;
        held.clear();
        gateway.world().held(ObserverId(player), held)?;
        Ok(ids.fill(held.iter().map(|id| id.0), count)?)
    })
}
