//! A world's observers, their foci and their overrides.

use super::{check_reserved, choose, nearcast_world, options_or_defaults, with_world};
use crate::EntityId;
use crate::ffi::boundary::{Options, array, call, flag, init_options, write_sized};
use crate::ffi::library::nearcast_status;
use crate::world::{Focus, MAX_FOCI, ObserverId, ObserverOptions, Override};

/// The most foci that `nearcast_world_set_foci` takes.
pub const NEARCAST_MAX_FOCI: u32 = 16;
const _: () = assert!(NEARCAST_MAX_FOCI as usize == MAX_FOCI);

/// No exception: the usual rules apply.
pub const NEARCAST_OVERRIDE_NONE: u32 = 0;
/// The entity is held at any distance and whatever the layers, as if the observer owned it.
pub const NEARCAST_OVERRIDE_ALWAYS: u32 = 1;
/// The entity passes the layers and the group, and is otherwise treated as usual.
pub const NEARCAST_OVERRIDE_ALLOW: u32 = 2;
/// The entity is never held, and nor is anything that it carries.
pub const NEARCAST_OVERRIDE_NEVER: u32 = 3;

/// In the order of their constants.
const OVERRIDES: [Option<Override>; 4] =
    [None, Some(Override::Always), Some(Override::Allow), Some(Override::Never)];

/// The fields of a new observer. Fill it with `nearcast_observer_options_init` first.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct nearcast_observer_options {
    /// The size of this struct in bytes.
    pub size: u32,
    /// The layers that it can see. The default is 1, so any other is hidden until it is granted.
    pub layers: u32,
    /// The scene, match or instance that it looks into. The default is 0.
    pub scope: u64,
    /// See `nearcast_world_set_observer_budget`. The default, 0, is no limit.
    pub budget: u32,
    /// Leave it 0. It makes the size the same on every platform.
    pub reserved: u32,
}

// SAFETY: it is `repr(C)`, starts with its size, and has only numbers.
unsafe impl Options for nearcast_observer_options {
    const FIRST_SIZE: usize = 24;

    fn defaults() -> Self {
        let ObserverOptions { scope, layers, budget } = ObserverOptions::default();
        Self { size: 0, layers, scope, budget, reserved: 0 }
    }
}

/// A place that an observer looks from. Zero it first: `{.entity = id}` follows an entity.
///
/// A following focus is inactive while the id does not exist, or is in another scope than the
/// observer.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct nearcast_focus {
    /// The entity to follow, unless it is fixed.
    pub entity: u64,
    /// Its enter radius, which beats the world's. 0 is none.
    pub radius: f64,
    /// Where it is, if it is fixed.
    pub position: [f64; 3],
    /// 1 for a fixed point, and 0 to follow `entity`.
    pub is_fixed: u32,
    /// Leave it 0. It makes the size the same on every platform.
    pub reserved: u32,
}

/// An override for one pair.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_override {
    /// Whose override it is.
    pub observer: u64,
    /// What it is on.
    pub entity: u64,
    /// A `NEARCAST_OVERRIDE_*`.
    pub rule: u32,
    /// Leave it 0. It makes the size the same on every platform.
    pub reserved: u32,
}

/// An observer as it is now. Later releases may append fields.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_observer_info {
    /// The bytes that were written.
    pub size: u32,
    /// The layers that it can see.
    pub layers: u32,
    /// Its scope.
    pub scope: u64,
    /// Its budget, or 0.
    pub budget: u32,
    /// How many roots its cap allows, or 0 if it has none.
    pub cap: u32,
    /// The layers that count against the cap.
    pub cap_layers: u32,
    /// How many foci or views it has, active or not.
    pub view_count: u32,
    /// How many groups it is in.
    pub group_count: u32,
    /// How many observers it shares.
    pub source_count: u32,
    /// How many entities it holds, as of the last tick.
    pub held_count: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, and has only numbers.
unsafe impl Options for nearcast_observer_info {
    const FIRST_SIZE: usize = 48;

    fn defaults() -> Self {
        Self::default()
    }
}

/// Fills `options` with the defaults. `size` is its `sizeof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_observer_options_init(
    options: *mut nearcast_observer_options,
    size: usize,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    call(|| unsafe { init_options(options, size) })
}

/// Adds an observer that holds nothing and has no foci. `options` may be null, for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_add_observer(
    world: nearcast_world,
    observer: u64,
    options: *const nearcast_observer_options,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let nearcast_observer_options { scope, layers, budget, reserved, .. } =
            unsafe { options_or_defaults(options)? };
        check_reserved(reserved)?;
        with_world(world, |world| {
            world.add_observer(ObserverId(observer), &ObserverOptions { scope, layers, budget })
        })
    })
}

/// Removes an observer, its overrides and its shares. It gets no leave list, and entities keep their owner.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_remove_observer(
    world: nearcast_world,
    observer: u64,
) -> nearcast_status {
    call(|| with_world(world, |world| world.remove_observer(ObserverId(observer))))
}

/// For a client that reconnects: drops what it holds, with no leave list, and the updates that it
/// has not answered. It keeps the rest.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_resync(world: nearcast_world, observer: u64) -> nearcast_status {
    call(|| with_world(world, |world| world.resync(ObserverId(observer))))
}

/// Sets the scene, match or instance that an observer looks into.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_set_observer_scope(
    world: nearcast_world,
    observer: u64,
    scope: u64,
) -> nearcast_status {
    call(|| with_world(world, |world| world.set_observer_scope(ObserverId(observer), scope)))
}

/// Sets the layers that an observer can see.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_set_observer_layers(
    world: nearcast_world,
    observer: u64,
    layers: u32,
) -> nearcast_status {
    call(|| with_world(world, |world| world.set_observer_layers(ObserverId(observer), layers)))
}

/// Sets after how many entities a tick stops admitting arrivals, nearest first. 0 is no limit.
///
/// A tick can list more enters than this. The last carrier admitted arrives with all its riders.
/// What the observer claims does not count, and nor does a carrier or rider that joins what it holds.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_set_observer_budget(
    world: nearcast_world,
    observer: u64,
    budget: u32,
) -> nearcast_status {
    call(|| with_world(world, |world| world.set_observer_budget(ObserverId(observer), budget)))
}

/// Replaces the places that an observer looks from, with up to `NEARCAST_MAX_FOCI`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_set_foci(
    world: nearcast_world,
    observer: u64,
    foci: *const nearcast_focus,
    count: usize,
) -> nearcast_status {
    call(|| {
        // One too many is enough for the world to refuse them.
        let mut converted = [Focus::at([0.0; 3]); MAX_FOCI + 1];
        let converted = &mut converted[..count.min(MAX_FOCI + 1)];
        // SAFETY: the pointer rules.
        let foci = unsafe { array("foci", foci, converted.len())? };
        for (place, focus) in converted.iter_mut().zip(foci) {
            check_reserved(focus.reserved)?;
            let is_fixed = flag("is_fixed", focus.is_fixed)?;
            let anchored = if is_fixed {
                Focus::at(focus.position)
            } else {
                Focus::following(EntityId(focus.entity))
            };
            *place = anchored.with_radius(focus.radius);
        }
        with_world(world, |world| world.set_foci(ObserverId(observer), converted))
    })
}

/// Sets a `NEARCAST_OVERRIDE_*` for one pair. It ends when either of them is removed.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_set_override(
    world: nearcast_world,
    observer: u64,
    entity: u64,
    rule: u32,
) -> nearcast_status {
    call(|| {
        with_world(world, |world| {
            world.set_override(
                ObserverId(observer),
                EntityId(entity),
                choose("rule", &OVERRIDES, rule)?,
            )
        })
    })
}

/// `nearcast_world_set_override` for each of `count` rows, in order.
///
/// If a row is bad, nothing changes, and the message names the row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_set_overrides(
    world: nearcast_world,
    overrides: *const nearcast_override,
    count: usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let overrides = unsafe { array("overrides", overrides, count)? };
        for (row, it) in overrides.iter().enumerate() {
            let checked = check_reserved(it.reserved).and(choose("rule", &OVERRIDES, it.rule));
            checked.map_err(|error| error.in_row(row))?;
        }
        let rows = overrides.iter();
        let rows = rows
            .map(|it| (ObserverId(it.observer), EntityId(it.entity), OVERRIDES[it.rule as usize]));
        with_world(world, |world| world.set_overrides(rows))
    })
}

/// Reads an observer back. `size` is the `sizeof` of `info`.
///
/// An id that is not in the world is `NEARCAST_ERROR_UNKNOWN_ID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_get_observer(
    world: nearcast_world,
    observer: u64,
    info: *mut nearcast_observer_info,
    size: usize,
) -> nearcast_status {
    call(|| {
        let found = with_world(world, |world| world.observer(ObserverId(observer)))?;
        let converted = nearcast_observer_info {
            size: 0,
            layers: found.options.layers,
            scope: found.options.scope,
            budget: found.options.budget,
            cap: found.cap,
            cap_layers: found.cap_layers,
            view_count: found.view_count as u32,
            group_count: found.group_count as u32,
            source_count: found.source_count as u32,
            held_count: found.held_count as u64,
        };
        // SAFETY: the pointer rules.
        unsafe { write_sized("info", info, size, converted) }
    })
}
