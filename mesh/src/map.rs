//! How the map is cut into zones.

use std::fmt;

/// The most zones that a map may have.
pub const MAX_ZONES: u32 = 4096;

/// A zone's number: its row times the map's columns, plus its column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct ZoneId(pub u32);

impl fmt::Display for ZoneId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A grid of square zones on the ground: x and z, or x and y if the world's axes are `Xy`.
///
/// What lies outside belongs to the nearest zone. All scopes share the zones. A zone is the least that
/// a worker holds and that a gateway is sent, so have several for each worker.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Map {
    /// The lowest corner of zone 0. The default is -2,048 on both axes.
    pub origin: [f64; 2],
    /// The edge of a zone. The default is 512.
    pub zone_size: f64,
    /// How many zones there are along x. The default is 8.
    pub columns: u32,
    /// How many there are along the other axis. The default is 8.
    pub rows: u32,
}

impl Default for Map {
    fn default() -> Self {
        Self { origin: [-2048.0; 2], zone_size: 512.0, columns: 8, rows: 8 }
    }
}

/// A zone's square on the ground. It includes `min` and not `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ZoneBounds {
    /// The lowest corner.
    pub min: [f64; 2],
    /// The highest corner.
    pub max: [f64; 2],
}
