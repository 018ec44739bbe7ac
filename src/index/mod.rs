//! Answers "what is in this region?", for items that may ride in one another.
//!
//! An id costs one hash lookup, which gives all that is known about it. Only roots are listed in
//! buckets; riders are listed in their carrier's node. So a ship moves as one entry, whatever is
//! aboard.

mod batch;
mod buckets;
mod capacity;
mod carry;
mod change;
mod items;
mod nodes;
mod pending;
mod query;
mod read;
mod stamp;

use std::fmt;
use std::panic::AssertUnwindSafe;

use parking_lot::Mutex;

use crate::EntityId;
use crate::region::RegionKey;
use crate::storage::{FlatMap, Lists, ShrinkPolicy};
use buckets::Buckets;
pub(crate) use change::{Crossing, check_new_id};
use items::Item;
pub(crate) use items::ItemCell;
use nodes::CarrierNodes;
pub(crate) use nodes::NodeId;
use pending::PendingLinks;
pub use read::Bucket;
pub(crate) use stamp::LinkStamp;

/// Where an item is, or asks to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Placement {
    /// In a region, where a scan of the regions near a player finds it.
    Region(RegionKey),
    /// In the list of items that are visible from beyond the scan's radius.
    Wide,
    /// In the list of items that everyone sees.
    Global,
}

impl Placement {
    /// The region, if this is one.
    #[inline]
    pub const fn region(self) -> Option<RegionKey> {
        match self {
            Self::Region(region) => Some(region),
            Self::Wide | Self::Global => None,
        }
    }
}

/// The answer of [`InterestIndex::set_carrier`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CarrierLink {
    /// That was its carrier already.
    Unchanged,
    /// It is now the carrier's last rider.
    Linked,
    /// It got off.
    Detached,
    /// The item is absent. The request is not remembered.
    UnknownItem,
    /// The carrier is the item itself, or rides in it. The old link stays.
    Cycle,
}

/// An item, as a bucket lists it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Entry<T> {
    /// Its id.
    pub id: EntityId,
    /// The value stored with it.
    pub value: T,
}

/// Items by region, with carriers that move as one unit.
///
/// Each item has a value, the placement it asked for, and perhaps a link to a carrier. The carrier
/// may be absent, since spawns arrive in any order; such a link is *pending*. After every call,
/// **each item sits at the own placement of its outermost present carrier**, its root.
///
/// Values are copied, so store an index or a handle rather than the thing itself. Any change can
/// fail with [`OutOfMemory`](crate::ErrorKind::OutOfMemory), or with
/// [`Limit`](crate::ErrorKind::Limit) past 2^28 items, and then changes nothing.
///
/// ```
/// use nearcast::EntityId;
/// use nearcast::index::{InterestIndex, Placement};
/// use nearcast::region::RegionKey;
///
/// let (ship, cargo) = (EntityId(1), EntityId(2));
/// let mut index = InterestIndex::new();
/// index.add(ship, Placement::Region(RegionKey(10)), "ship")?;
/// index.add(cargo, Placement::Global, "cargo")?;
/// index.set_carrier(cargo, ship)?;
/// index.move_to(ship, RegionKey(11))?;
/// assert_eq!(index.placement(cargo), Some(Placement::Region(RegionKey(11))));
/// # Ok::<(), nearcast::Error>(())
/// ```
pub struct InterestIndex<T> {
    items: FlatMap<Item>,
    /// The entries of all buckets and all nodes.
    rows: Lists<Entry<T>>,
    buckets: Buckets,
    nodes: CarrierNodes,
    rider_count: usize,
    pending: PendingLinks,
    stamp: LinkStamp,
    shrink_policy: ShrinkPolicy,
    /// Scratch for walks through a shared reference.
    walk_queue: AssertUnwindSafe<Mutex<Vec<NodeId>>>,
}

impl<T: Copy> InterestIndex<T> {
    /// An empty index.
    pub fn new() -> Self {
        Self {
            items: FlatMap::default(),
            rows: Lists::default(),
            buckets: Buckets::default(),
            nodes: CarrierNodes::default(),
            rider_count: 0,
            pending: PendingLinks::default(),
            stamp: LinkStamp::new(),
            shrink_policy: ShrinkPolicy::default(),
            walk_queue: Default::default(),
        }
    }
}

impl<T: Copy> Default for InterestIndex<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Copy> fmt::Debug for InterestIndex<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("InterestIndex");
        fields.field("len", &self.len()).field("region_count", &self.region_count());
        fields.finish_non_exhaustive()
    }
}
