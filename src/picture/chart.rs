//! What there is to draw, whether it came from a world or an index.

use crate::publish::GatewayMask;

/// A root with its passengers, or a region with its items.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    pub(super) at: [f64; 2],
    /// Entities, riders included.
    pub(super) load: u32,
    pub(super) riders: u32,
    pub(super) gateways: GatewayMask,
    /// Held by the chosen observer, or wanted by the chosen gateway.
    pub(super) is_chosen: bool,
}

/// A focus and its radii.
pub(super) struct Ring {
    pub(super) at: [f64; 2],
    pub(super) enter: f64,
    pub(super) leave: f64,
    pub(super) is_chosen: bool,
}

/// The cells of a grid, on the plane.
#[derive(Clone, Copy)]
pub(super) struct Lattice {
    pub(super) edge: [f64; 2],
    pub(super) offset: [f64; 2],
}

pub(super) struct Chart {
    pub(super) title: String,
    pub(super) close_up_title: Option<String>,
    pub(super) upward_axis: char,
    /// An index's regions. A world has exact positions instead.
    pub(super) regions: Option<Lattice>,
    pub(super) marks: Vec<Mark>,
    pub(super) rings: Vec<Ring>,
}
