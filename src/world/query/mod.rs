//! Questions between ticks. They change nothing that a tick reads.

pub(crate) mod claims;
mod due;
mod explain;
mod find;
mod held;
mod link;
mod sorted_cells;
mod survey;

pub use explain::Explanation;
pub use link::{LinkStats, UpdateExplanation, Wait};
pub(crate) use link::{explain_update, link_stats};
pub(crate) use survey::{Survey, survey};

use crate::bits::Marks;
use crate::world::scene::{ActiveFocus, FocusSet, Scene, Vantage, Viewer};
use crate::{Result, memory};

/// Memory and indexes for queries, so that they allocate nothing in a steady state.
#[derive(Debug, Default)]
pub(crate) struct Queries {
    present: Present,
    claims: claims::UnitClaims,
    holders: held::Holders,
    finder: find::Finder,
    slots: Vec<(u32, u32)>,
    entries: Vec<u32>,
}

impl Queries {
    /// For after any call that may have changed the world.
    #[inline]
    pub(crate) fn forget_places(&mut self) {
        self.finder.forget();
    }

    /// For after any call that may have changed who holds what.
    pub(crate) fn forget_holders(&mut self) {
        self.holders.forget();
    }
}

/// An observer's foci as they are now, rather than as of the last tick.
#[derive(Debug, Default)]
struct Present {
    foci: Vec<ActiveFocus>,
    own: FocusSet,
    borrowed: FocusSet,
    upstream: Marks,
}

impl Present {
    /// It pays to `index` the foci for many questions.
    fn viewer<'a>(&'a mut self, scene: &'a Scene, number: u32, index: bool) -> Result<Viewer<'a>> {
        let (viewer, store) = (scene.viewer(number), &scene.store);
        if !store.has_edits() && store.entities.positions.moved.is_empty() {
            return Ok(viewer);
        }
        self.foci.clear();
        self.upstream.clear();
        self.upstream.grow_to(store.observers.number_count())?;
        self.upstream.insert(number);
        let (mut next, mut is_own) = (0, true);
        while let Some(&observer) = self.upstream.list().get(next) {
            let before = self.foci.len();
            ActiveFocus::resolve(&store.entities, &store.observers[observer], &mut self.foci)?;
            if self.foci.len() == before {
                store.shares.sources(observer).for_each(|source| _ = self.upstream.insert(source));
                is_own = false;
            }
            next += 1;
        }
        FocusSet::sort(&mut self.foci);
        self.own.assign(if is_own { &self.foci } else { &[] })?;
        self.borrowed.assign(if is_own { &[] } else { &self.foci })?;
        if index {
            self.own.index()?;
            self.borrowed.index()?;
        }
        let vantage = Vantage::One(if is_own { &self.own } else { &self.borrowed });
        let is_one_scope = !store.has_edits() && scene.spatial.has_one_space();
        let only_vantage = vantage.only().filter(|_| is_one_scope).map(|focus| focus.at);
        Ok(Viewer {
            foci: &self.own,
            vantage,
            only_vantage,
            has_counts: viewer.has_counts && !store.has_edits(),
            ..viewer
        })
    }
}

/// Runs a query that appends to `items`, and takes back what it appended if it fails.
fn appending<T>(
    items: &mut Vec<T>,
    room: usize,
    query: impl FnOnce(&mut Vec<T>) -> Result<()>,
) -> Result<()> {
    let start = items.len();
    memory::reserve(items, room)?;
    query(items).inspect_err(|_| items.truncate(start))
}
