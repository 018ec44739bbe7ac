//! What an observer sees beyond its own foci: views, shares, groups and the cap.

use super::{nearcast_world, with_world};
use crate::ffi::boundary::{array, call};
use crate::ffi::library::nearcast_status;
use crate::world::{Focus, MAX_GROUPS, MAX_SOURCES, MAX_VIEWS, ObserverId, View};
use crate::{EntityId, Error};

/// The most views that one observer may have.
pub const NEARCAST_MAX_VIEWS: u32 = 65536;
/// The most groups that one observer may be in.
pub const NEARCAST_MAX_GROUPS: u32 = 65536;
/// The most sources that one observer may share.
pub const NEARCAST_MAX_SOURCES: u32 = 65536;
const _: () = assert!(NEARCAST_MAX_VIEWS as usize == MAX_VIEWS);
const _: () = assert!(NEARCAST_MAX_GROUPS as usize == MAX_GROUPS);
const _: () = assert!(NEARCAST_MAX_SOURCES as usize == MAX_SOURCES);

/// A focus that may look into another scope, see other layers, or see nearer or farther. Zero it
/// first: `{.entity = id}` then acts as the same `nearcast_focus` does.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct nearcast_view {
    /// The entity to follow, unless it is fixed.
    pub entity: u64,
    /// Its enter radius, which beats the world's. 0 is none.
    pub radius: f64,
    /// Where it is, if it is fixed.
    pub position: [f64; 3],
    /// The scope that it looks into, if it is fixed and has its own. Otherwise it must be 0.
    pub scope: u64,
    /// Multiplies every enter radius, an entity's own included. From 1/256 to 256, and cut to whole
    /// 256ths. 0 stands for 1.
    pub scale: f64,
    /// The largest enter radius, such as a player's draw distance. 0 is none.
    pub limit: f64,
    /// The layers that it sees in place of the observer's, as a detector does. 0 is the observer's.
    /// What only this view can see gets no margin and no linger.
    pub layers: u32,
    /// 1 for a fixed point, and 0 to follow `entity`.
    pub is_fixed: u32,
    /// 0 to look into the observer's scope. With 1, a fixed view looks into `scope`, and a following
    /// one into whichever its root is in.
    pub has_own_scope: u32,
    /// Leave it 0. It makes the size the same on every platform.
    pub reserved: u32,
}

impl nearcast_view {
    fn check(&self) -> Result<(), Error> {
        super::check_reserved(self.reserved)?;
        match (self.is_fixed, self.has_own_scope) {
            (2.., _) => Err(Error::invalid("is_fixed", "must be 0 or 1")),
            (_, 2..) => Err(Error::invalid("has_own_scope", "must be 0 or 1")),
            (0, _) | (_, 0) if self.scope != 0 => Err(Error::invalid(
                "scope",
                "must be 0, unless `is_fixed` and `has_own_scope` are 1",
            )),
            _ => Ok(()),
        }
    }

    fn converted(&self) -> View {
        let view = match (self.is_fixed, self.has_own_scope) {
            (0, 0) => View::new(Focus::following(EntityId(self.entity))),
            (0, _) => View::following_anywhere(EntityId(self.entity)),
            (_, 0) => View::new(Focus::at(self.position)),
            (_, _) => View::fixed_in(self.scope, self.position),
        };
        // By its bits, since comparing a NaN can trap.
        let scale = if self.scale.to_bits() == 0 { 1.0 } else { self.scale };
        view.with_radius(self.radius)
            .with_layers(self.layers)
            .with_scale(scale)
            .with_limit(self.limit)
    }
}

/// Replaces the same list as `nearcast_world_set_foci`, with up to `NEARCAST_MAX_VIEWS` views.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_set_views(
    world: nearcast_world,
    observer: u64,
    views: *const nearcast_view,
    count: usize,
) -> nearcast_status {
    call(|| {
        // One too many is enough for the world to refuse them.
        // SAFETY: the pointer rules.
        let views = unsafe { array("views", views, count.min(MAX_VIEWS + 1))? };
        for (row, view) in views.iter().enumerate().filter(|_| count <= MAX_VIEWS) {
            view.check().map_err(|error| error.in_row(row))?;
        }
        let views = views.iter().map(nearcast_view::converted);
        with_world(world, |world| world.set_views(ObserverId(observer), views))
    })
}

/// Has `observer` hold the roots that `source` holds, as far as its own `never` overrides, groups
/// and layers allow. The source is any other observer, such as a team's or a spectator's target.
///
/// A loop is `NEARCAST_ERROR_CYCLE`. Sharing twice changes nothing.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_share(
    world: nearcast_world,
    observer: u64,
    source: u64,
) -> nearcast_status {
    call(|| with_world(world, |world| world.share(ObserverId(observer), ObserverId(source))))
}

/// Ends a share, if there is one. Both observers must exist.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_unshare(
    world: nearcast_world,
    observer: u64,
    source: u64,
) -> nearcast_status {
    call(|| with_world(world, |world| world.unshare(ObserverId(observer), ObserverId(source))))
}

/// Replaces the groups that an observer is in, with up to `NEARCAST_MAX_GROUPS`.
///
/// Repeats count once. Everyone is in group 0, so that is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_set_observer_groups(
    world: nearcast_world,
    observer: u64,
    groups: *const u64,
    count: usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let groups = unsafe { array("groups", groups, count)? };
        with_world(world, |world| world.set_observer_groups(ObserverId(observer), groups))
    })
}

/// Has an observer hold only the nearest `count` of the roots that have one of `layers`. 0 is no cap.
///
/// Claims and reach do not count. A newcomer must be nearer by more than the margin to take a place.
/// Pass `UINT32_MAX` as `layers` to count every root: with 0, none counts.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_set_observer_cap(
    world: nearcast_world,
    observer: u64,
    count: u32,
    layers: u32,
) -> nearcast_status {
    call(|| with_world(world, |world| world.set_observer_cap(ObserverId(observer), count, layers)))
}
