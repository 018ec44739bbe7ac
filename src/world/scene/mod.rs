//! The store, with all that ticks derive from it. The parts of a tick share one scene.

mod audience;
mod by_root;
mod foci;
mod levels;
mod order;
mod viewer;

pub(crate) use audience::Audience;
pub(crate) use by_root::ByRoot;
pub(crate) use foci::{ActiveFocus, Foci, FocusSet};
pub(crate) use levels::Levels;
pub(crate) use order::Order;
pub(crate) use viewer::{History, Vantage, Viewer, facts};

use crate::Result;
use crate::storage::Slot;
use crate::world::pairs::Pairs;
use crate::world::spatial::Spatial;
use crate::world::store::{Settings, Store};

pub(crate) struct Scene {
    pub(crate) store: Store,
    // The rest is as of the last tick, or of the one under way.
    pub(crate) spatial: Spatial,
    pub(crate) foci: Foci,
    pub(crate) audience: Audience,
    pub(crate) levels: Levels,
    pub(crate) order: Order,
    pub(crate) pairs: Pairs,
    /// At least the size of the largest unit.
    pub(crate) largest_unit: usize,
    pub(crate) ticks: u64,
}

impl Scene {
    pub(crate) fn new(settings: Settings) -> Result<Self> {
        let mut new = Self {
            store: Store::new(settings)?,
            spatial: Spatial::new(settings),
            foci: Foci::default(),
            audience: Audience::default(),
            levels: Levels::default(),
            order: Order::default(),
            pairs: Pairs::default(),
            largest_unit: 1,
            ticks: 0,
        };
        new.reserve_observer()?;
        Ok(new)
    }

    /// Makes room for one more observer in what queries read before its first tick.
    pub(crate) fn reserve_observer(&mut self) -> Result<()> {
        let end = self.store.observers.number_count() + 1;
        self.pairs.grow_to(end)?;
        self.foci.grow_to(end)
    }

    /// With repeats, every observer that holds or waits for a root, and some that do not. It leaves
    /// out those for whom the root only lingers or is only shared, who look for themselves.
    #[inline]
    pub(crate) fn watchers(&self, root: Slot) -> impl Iterator<Item = u32> {
        let excepted = self.store.exceptions.of_entity(root).map(|exception| exception.observer);
        self.spatial.users_near(root).chain(excepted).chain(self.audience.of(root))
    }
}
