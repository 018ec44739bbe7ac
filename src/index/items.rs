//! What the index knows about each id. It is stored in the id's own cell of the map, so that one
//! cache miss brings all of it.

use super::Placement;
use super::nodes::NodeId;
use crate::region::RegionKey;
use crate::storage::{Cell, MAX_SLOTS, NONE, Row, Sentinel};

/// An item's cell in the map, until the next item is added or removed. It must not reach a result.
pub(crate) type ItemCell = Cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Item {
    own_region: RegionKey,
    /// Where its entry is: in a bucket for a root, and in its carrier's node for a rider.
    pub(super) row: Row,
    /// The flags below, and under them its [nearest node](Self::nearest_node).
    bits: u32,
}

const NODE: u32 = MAX_SLOTS as u32 - 1;
const RIDES: u32 = 1 << 28;
const CARRIES: u32 = 1 << 29;
const WIDE: u32 = 1 << 30;
const GLOBAL: u32 = 1 << 31;

impl Sentinel for Item {
    const UNUSED: Self = Self { row: NONE, ..Self::LONE };

    #[inline(always)]
    fn is_unused(self) -> bool {
        self.row == NONE
    }
}

impl Item {
    /// One that is not yet in a bucket.
    pub(super) const LONE: Self = Self { own_region: RegionKey(0), row: 0, bits: 0 };

    #[inline(always)]
    pub(super) fn own_placement(self) -> Placement {
        match self.bits & (WIDE | GLOBAL) {
            0 => Placement::Region(self.own_region),
            WIDE => Placement::Wide,
            _ => Placement::Global,
        }
    }

    #[inline(always)]
    pub(super) fn with_own_placement(self, own: Placement) -> Self {
        let (own_region, kind) = match own {
            Placement::Region(region) => (region, 0),
            Placement::Wide => (RegionKey(0), WIDE),
            Placement::Global => (RegionKey(0), GLOBAL),
        };
        Self { own_region, bits: self.bits & !(WIDE | GLOBAL) | kind, ..self }
    }

    /// Whether it has a present carrier.
    #[inline(always)]
    pub(super) fn rides(self) -> bool {
        self.bits & RIDES != 0
    }

    /// The node that its riders are in, if it has any.
    #[inline(always)]
    pub(super) fn own_node(self) -> Option<NodeId> {
        (self.bits & CARRIES != 0).then_some(self.bits & NODE)
    }

    /// Its own node, or else the one that it rides in.
    #[inline(always)]
    pub(super) fn nearest_node(self) -> Option<NodeId> {
        (self.bits & (RIDES | CARRIES) != 0).then_some(self.bits & NODE)
    }

    #[inline(always)]
    pub(super) fn with_nodes(self, own: Option<NodeId>, riding_in: Option<NodeId>) -> Self {
        let flags = own.map_or(0, |_| CARRIES) | riding_in.map_or(0, |_| RIDES);
        Self { bits: self.bits & (WIDE | GLOBAL) | flags | own.or(riding_in).unwrap_or(0), ..self }
    }
}
