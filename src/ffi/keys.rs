//! Packing, unpacking and salting region keys. These need no grid.

use super::boundary::{call, out};
use super::library::nearcast_status;
use crate::region::{ContainerRef, RegionKey, Salt};

/// A region's coordinates.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_coord {
    /// From -2^20 to 2^20 - 1.
    pub x: i32,
    /// Likewise. It is 0 on a planar grid where y is up.
    pub y: i32,
    /// Likewise.
    pub z: i32,
}

impl From<[i32; 3]> for nearcast_coord {
    fn from([x, y, z]: [i32; 3]) -> Self {
        Self { x, y, z }
    }
}

/// The near key with these coordinates. One that is out of range wraps.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_keys_pack(x: i32, y: i32, z: i32) -> u64 {
    RegionKey::pack([x, y, z]).0
}

/// The coordinates of an unsalted key. Those of a far key count blocks of 32 cells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_keys_unpack(
    region: u64,
    coord: *mut nearcast_coord,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        unsafe { out("coord", coord) }?.set(RegionKey(region).unpack().into());
        Ok(())
    })
}

/// Whether an unsalted key is a far one: beyond the cells that a near key can count.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_keys_is_far(region: u64) -> u32 {
    RegionKey(region).is_far().into()
}

/// The salt that keeps a scope's regions apart from others at the same coordinates.
///
/// Instance 0 is the public world, and frame key 0 means no frame. Together they give salt 0.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_keys_salt_of(instance: u64, frame_key: u64) -> u64 {
    Salt::of_frame(instance, frame_key).0
}

/// A region's key inside a scope and frame: the key XOR their salt.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_keys_salt(region: u64, instance: u64, frame_key: u64) -> u64 {
    RegionKey(region).salted(Salt::of_frame(instance, frame_key)).0
}

/// Undoes `nearcast_keys_salt`, as all geometry needs.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_keys_unsalt(key: u64, instance: u64, frame_key: u64) -> u64 {
    RegionKey(key).unsalted(Salt::of_frame(instance, frame_key)).0
}

/// The container index that means no container.
pub const NEARCAST_CONTAINER_NONE: u16 = 65535;
/// The container index of one that is carried by the entity `net_id`.
pub const NEARCAST_CONTAINER_DYNAMIC: u16 = 65534;
/// The container index of one that was registered as `net_id` while the game runs.
pub const NEARCAST_CONTAINER_RUNTIME: u16 = 65533;

/// The frame key of a container, such as a turning planet.
///
/// `container` is a `NEARCAST_CONTAINER_*`, or the number of a static one, which ignores `net_id`.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_keys_frame_key_of(container: u16, net_id: u64) -> u64 {
    ContainerRef::from_fields(container, net_id).frame_key()
}
