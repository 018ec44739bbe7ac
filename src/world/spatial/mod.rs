//! Which proxies are near which probes. It knows no entities, observers or layers.
//!
//! A *proxy* is a point that can be seen, named by its slot, and a *probe* is a point that sees.
//! Each scope is a *space* of its own. A space divides its proxies into *classes* by their own
//! radius, so that a large one widens nobody's search for the rest. A class has a *grid* for each
//! size of probe that needs one, and each of its proxies is in them all. A probe has a *window* on
//! one grid of each class, and subscribes to the cells in it.
//!
//! A cell keeps a bit for each of its proxies and subscribers. A scan sets the bit within the enter
//! radius, clears it beyond the leave radius, and reports each one that it changes. In the margin
//! between them the bit is the caller's to set.

mod cells;
mod find;
mod plan;
mod probes;
mod proxies;
mod scan;
mod sizing;
mod tree;
mod validate;

pub(crate) use find::CellView;
pub(crate) use probes::Probe;
pub(crate) use proxies::{BATCH, Shape};
pub(crate) use scan::{ScanItem, Scanner};
pub(crate) use tree::{Located, Tree};

use crate::bits::{Marks, bits};
use crate::memory::HashMap;
use crate::simd::proximity;
use crate::storage::{NONE, Recyclable, Run, Runs, Slab, Slot, SpareCapacity};
use crate::world::store::Settings;
use crate::{Result, memory};
use cells::Cells;
use probes::{Coverage, Subscription, Window};
use proxies::Proxy;

/// Some proxies whose bit has changed for a probe. It is good until a proxy is next added or moved.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Hit {
    /// The probe's.
    pub(crate) user: u32,
    /// Where a block's lanes start or, if no lane is named, one slot.
    at: u32,
    lanes: u32,
}

impl Hit {
    #[inline(always)]
    pub(crate) fn single(user: u32, slot: Slot) -> Self {
        Self { user, at: slot, lanes: 0 }
    }

    /// At least how many proxies it names.
    #[inline(always)]
    pub(crate) fn most(self) -> usize {
        if self.lanes == 0 { 1 } else { proximity::LANES }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Space {
    scope: u64,
    /// Those that probes subscribe to, in the order of each probe's windows.
    classes: Run,
    /// The class that no probe subscribes to, or `NONE`.
    unwatched: u32,
    probes: Run,
}

#[derive(Clone, Copy, Debug, Default)]
struct Class {
    space: u32,
    /// 0 for no radius, [`Class::UNWATCHED`], or else the power of four that its radii are under.
    size: u32,
    /// At least the largest of its proxies' own.
    radius: u32,
    /// The radius that all its proxies have had, or `NONE` if they have differed.
    only_radius: u32,
    /// Its index among its space's classes, and so among each probe's windows.
    window: u32,
    /// How many times its cells are doubled in width, because its proxies are sparse.
    coarseness: u32,
    proxies: u32,
    /// Empty only while the class is free. A grid's index here picks its column of places.
    grids: Run,
    /// Whether its grids or its emptiness should be looked at soon.
    wants_review: bool,
    /// Whether some windows may be on a grid that is not their best.
    is_migrating: bool,
    /// Whether it has had no proxy since the last periodic review.
    is_idle: bool,
}

impl Class {
    const UNWATCHED: u32 = NONE;
}

#[derive(Clone, Copy, Debug, Default)]
struct Grid {
    class: u32,
    /// Its cells are 2^this steps wide.
    shift: u32,
    /// At least the largest leave radius of its windows.
    reach: u32,
    /// How many low bits a coordinate must lose for that to fit a kernel.
    lost_bits: u32,
    windows: u32,
    cells: Run,
}

impl Recyclable for Space {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.unwatched
    }
}

impl Recyclable for Class {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.space
    }
}

impl Recyclable for Grid {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.class
    }
}

pub(crate) struct Spatial {
    settings: Settings,
    scopes: SpareCapacity<HashMap<u64, u32>>,
    spaces: Slab<Space>,
    classes: Slab<Class>,
    grids: Slab<Grid>,
    /// How many there are of each size.
    grids_by_shift: [u32; 32],
    /// The lists of spaces, classes and grids.
    lists: Runs<u32>,
    cells: Cells,

    // By slot.
    proxies: Vec<Proxy>,
    /// The shift of a proxy's finest grid.
    shifts: Vec<u8>,
    /// For each of a class's grids, where the proxy is in it.
    places: Vec<Vec<cells::Place>>,

    probes: Slab<Probe>,
    /// By probe.
    coverage: Vec<Coverage>,
    /// For each of a probe's windows, by probe: what a kernel takes.
    tests: Vec<Vec<proximity::Probe>>,
    windows: Runs<Window>,
    subscriptions: Runs<Subscription>,

    /// What the next scan must test again.
    moved_probes: Marks,
    moved_proxies: Vec<Slot>,
    /// Classes that want a review or are migrating.
    unsettled: Marks,
    /// Trades places with that while it is worked through.
    reviewing: Marks,

    /// By probe, and all false between calls.
    carried: Vec<bool>,
    /// The moved proxies of cells that have subscribers.
    movers: Vec<(Slot, cells::Place)>,
    marked_cells: Marks,
    subscription_scratch: Vec<Subscription>,
}

impl Spatial {
    pub(crate) fn new(settings: Settings) -> Self {
        Self {
            settings,
            scopes: Default::default(),
            spaces: Slab::default(),
            classes: Slab::default(),
            grids: Slab::default(),
            grids_by_shift: [0; _],
            tests: Vec::new(),
            lists: Runs::default(),
            cells: Cells::default(),
            proxies: Vec::new(),
            shifts: Vec::new(),
            places: Vec::new(),
            probes: Slab::default(),
            coverage: Vec::new(),
            windows: Runs::default(),
            subscriptions: Runs::default(),
            moved_probes: Marks::default(),
            moved_proxies: Vec::new(),
            unsettled: Marks::default(),
            reviewing: Marks::default(),
            carried: Vec::new(),
            movers: Vec::new(),
            marked_cells: Marks::default(),
            subscription_scratch: Vec::new(),
        }
    }

    pub(crate) fn cell_count(&self) -> usize {
        self.cells.len()
    }

    /// Whether all proxies and probes are in one scope.
    pub(crate) fn has_one_space(&self) -> bool {
        self.spaces.len() == 1
    }

    /// Its number, if they are.
    pub(crate) fn only_space(&self) -> Option<u32> {
        self.scopes.values().copied().next().filter(|_| self.has_one_space())
    }

    /// A number for the scope, while it has a proxy or a probe.
    #[inline]
    pub(crate) fn space_of_probe(&self, probe: u32) -> u32 {
        self.coverage[probe as usize].space
    }

    /// Appends the slots that a hit stands for.
    #[inline(always)]
    pub(crate) fn expand(&self, hit: Hit, slots: &mut Vec<Slot>) -> Result<()> {
        if hit.lanes == 0 {
            return memory::push(slots, hit.at);
        }
        let block = &self.cells.all_lanes()[hit.at as usize..];
        memory::extend(slots, bits(hit.lanes.into()).map(|lane| block[lane]))
    }

    fn space(&mut self, scope: u64) -> Result<u32> {
        if let Some(&space) = self.scopes.get(&scope) {
            return Ok(space);
        }
        self.scopes.reserve(1)?;
        self.spaces.reserve(1)?;
        let space = self.spaces.insert(Space { scope, unwatched: NONE, ..Space::default() });
        self.scopes.insert(scope, space);
        Ok(space)
    }

    fn free_space_if_empty(&mut self, space: u32) {
        let Space { scope, classes, unwatched, probes } = self.spaces[space];
        if classes.is_empty() && probes.is_empty() && unwatched == NONE {
            self.scopes.remove(&scope);
            self.spaces.remove(space);
        }
    }
}
