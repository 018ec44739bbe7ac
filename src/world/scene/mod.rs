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

use crate::storage::Slot;
use crate::world::pairs::Pairs;
use crate::world::spatial::{BATCH, Hit, Spatial};
use crate::world::store::{Settings, Store};
use crate::{Result, memory};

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

    /// Makes each root a hit for each of its *watchers*, whose number gets the bits of `flags`. They
    /// are, with repeats, all who hold or wait for it, and some who do not. Left out are those for
    /// whom it only lingers or is only shared, who find out in their own way.
    pub(crate) fn tell_watchers(
        &self,
        roots: &[Slot],
        flags: u32,
        hits: &mut Vec<Hit>,
    ) -> Result<()> {
        for roots in roots.chunks(BATCH) {
            roots.iter().for_each(|&root| self.audience.prefetch(root));
            self.spatial.prefetch_places(roots);
            for &root in roots {
                self.spatial.report_near(root, flags, hits)?;
                let excepted =
                    self.store.exceptions.of_entity(root).map(|exception| exception.observer);
                memory::extend(
                    hits,
                    excepted
                        .chain(self.audience.of(root))
                        .map(|observer| Hit::single(observer | flags, root)),
                )?;
            }
        }
        Ok(())
    }
}
