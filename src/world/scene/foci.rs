//! Where observers look from: their views, resolved to places.

use std::cell::Cell;
use std::ops::ControlFlow;

use crate::bits::{BitSet, Marks};
use crate::storage::{NONE, Slot};
use crate::world::spatial::{Located, Tree};
use crate::world::store::{Entities, Observer};
use crate::world::units::{Point, Range, Zone, is_within, squared_distance};
use crate::{EntityId, Result, memory};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct ActiveFocus {
    pub(crate) scope: u64,
    pub(crate) at: Point,
    pub(crate) range: Range,
    /// 0 for the observer's.
    pub(crate) layers: u32,
    /// What it follows and that one's root, or 0 for both if it is fixed.
    pub(crate) followed: Slot,
    pub(crate) root: Slot,
    /// Its probe. With layers of its own it has a second, since what only it sees gets no margin.
    pub(crate) probes: [u32; 2],
    /// Its view's index.
    pub(crate) view: u32,
}

impl ActiveFocus {
    /// What must be the same for a probe to serve on.
    pub(crate) fn key(&self) -> (u64, u32, Slot) {
        (self.scope, self.layers, self.followed)
    }

    /// Appends an observer's active foci as they are now. Returns whether it has others.
    pub(crate) fn resolve(
        entities: &Entities,
        observer: &Observer,
        active: &mut Vec<Self>,
    ) -> Result<bool> {
        let start = active.len();
        for (index, view) in (0..).zip(&observer.views) {
            let (scope, at) = (view.scope.unwrap_or(observer.scope), view.at);
            let (range, layers) = (view.range, view.layers);
            let mut focus = Self {
                scope,
                at,
                range,
                layers,
                followed: 0,
                root: 0,
                probes: [NONE; 2],
                view: index,
            };
            if view.follows != EntityId::NONE {
                let Some(followed) = entities.get(view.follows) else { continue };
                let root = entities.root(followed);
                let (scope, at) = (entities[root].scope, entities.positions.get(root));
                if view.scope.is_none() && scope != observer.scope {
                    continue;
                }
                focus = Self { scope, at, followed, root, ..focus };
            }
            memory::push(active, focus)?;
        }
        Ok(active.len() - start < observer.views.len())
    }

    /// Lists, sorted, all that an observer's foci follow, active or not, with their carriers.
    pub(crate) fn list_followed(
        entities: &Entities,
        observer: &Observer,
        seen: &mut Marks,
        followed: &mut Vec<Slot>,
    ) -> Result<()> {
        seen.grow_to(entities.slot_count())?;
        for view in observer.views.iter().filter(|view| view.follows != EntityId::NONE) {
            let mut next = entities.get(view.follows);
            while let Some(slot) = next.filter(|&slot| seen.insert(slot)) {
                next = entities.forest().carrier(slot);
            }
        }
        followed.clear();
        let listed = memory::extend(followed, seen.list().iter().copied());
        seen.clear();
        followed.sort_unstable();
        listed
    }
}

impl Located for ActiveFocus {
    #[inline(always)]
    fn scope(&self) -> u64 {
        self.scope
    }

    #[inline(always)]
    fn at(&self) -> Point {
        self.at
    }

    #[inline(always)]
    fn range(&self) -> Range {
        self.range
    }
}

/// Some active foci, in the order of their keys. Nearly every observer has just one, which is kept
/// in the first cache line.
#[derive(Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct FocusSet {
    one: ActiveFocus,
    len: u32,
    /// The tick on which any of them last changed, wrapping.
    pub(crate) changed_at: u32,
    many: Vec<ActiveFocus>,
    /// The scopes and layers that `many` have, each once.
    kinds: Vec<(u64, u32)>,
    tree: Tree,
}

impl FocusSet {
    #[inline(always)]
    pub(crate) fn all(&self) -> &[ActiveFocus] {
        self.only().map_or(&self.many, std::slice::from_ref)
    }

    /// After a change of place, call [`Self::index`].
    #[inline(always)]
    pub(crate) fn all_mut(&mut self) -> &mut [ActiveFocus] {
        if self.len == 1 { std::slice::from_mut(&mut self.one) } else { &mut self.many }
    }

    #[inline(always)]
    pub(crate) fn only(&self) -> Option<&ActiveFocus> {
        (self.len == 1).then_some(&self.one)
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(crate) fn sort(foci: &mut [ActiveFocus]) {
        foci.sort_unstable_by_key(|focus| (focus.key(), focus.view));
    }

    /// Searches go through them one by one until [`Self::index`].
    pub(crate) fn assign(&mut self, sorted: &[ActiveFocus]) -> Result<()> {
        self.many.clear();
        self.kinds.clear();
        self.tree.clear();
        if let [one] = sorted {
            self.one = *one;
        } else {
            memory::extend(&mut self.many, sorted.iter().copied())?;
            let kinds = sorted.chunk_by(|a, b| (a.scope, a.layers) == (b.scope, b.layers));
            memory::extend(&mut self.kinds, kinds.map(|same| (same[0].scope, same[0].layers)))?;
        }
        self.len = sorted.len() as u32;
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn index(&mut self) -> Result<()> {
        if self.len <= 1 { Ok(()) } else { self.tree.build(&self.many) }
    }

    /// The layers of those that look into a scope, where there is not just one focus.
    pub(crate) fn layers_in(&self, scope: u64) -> impl Iterator<Item = u32> {
        let from_scope = &self.kinds[self.kinds.partition_point(|kind| kind.0 < scope)..];
        from_scope.iter().take_while(move |kind| kind.0 == scope).map(|kind| kind.1)
    }

    /// The best zone that a root is in, for the foci whose layers it `passes`.
    pub(crate) fn zone(
        &self,
        place: (u64, Point),
        radius: u32,
        margin: u32,
        passes: impl Fn(u32) -> bool,
    ) -> Zone {
        let best = Cell::new(Zone::Outside);
        let zone = |squared, range: Range| Zone::of(squared, range.enter(radius), margin);
        let _ = self.tree.search(
            self.all(),
            place,
            |squared, range| zone(squared, range) < best.get(),
            |focus, squared| {
                if passes(focus.layers) {
                    best.set(zone(squared, focus.range));
                }
                if best.get() == Zone::Inside {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            },
        );
        best.get()
    }

    /// Visits those that have a root in their margin.
    pub(crate) fn for_margins(
        &self,
        place: (u64, Point),
        radius: u32,
        margin: u32,
        mut visit: impl FnMut(&ActiveFocus),
    ) {
        let is_near = |squared, range: Range| is_within(squared, range.enter(radius) + margin);
        let _ = self.tree.search::<_, ()>(self.all(), place, is_near, |focus, squared| {
            if !is_within(squared, focus.range.enter(radius)) {
                visit(focus);
            }
            ControlFlow::Continue(())
        });
    }

    /// The squared distance to the nearest that looks into the scope.
    #[inline(always)]
    pub(crate) fn nearest(&self, (scope, at): (u64, Point)) -> Option<u64> {
        match self.only() {
            Some(focus) => (focus.scope == scope).then(|| squared_distance(focus.at, at)),
            None => self.nearest_of_many((scope, at)),
        }
    }

    fn nearest_of_many(&self, place: (u64, Point)) -> Option<u64> {
        let least = Cell::new(u64::MAX);
        let _ = self.tree.search::<_, ()>(
            &self.many,
            place,
            |squared, _| squared < least.get(),
            |_, squared| {
                least.set(squared);
                ControlFlow::Continue(())
            },
        );
        Some(least.get()).filter(|&least| least != u64::MAX)
    }
}

/// Each field is by observer's number.
#[derive(Debug, Default)]
pub(crate) struct Foci {
    pub(crate) active: Vec<FocusSet>,
    /// For an observer with none active: those of the last tick on which it had any.
    pub(crate) last: Vec<FocusSet>,
    /// As [`ActiveFocus::list_followed`] gives them.
    pub(crate) followed: Vec<Vec<Slot>>,
    pub(crate) has_inactive: Vec<bool>,
    /// Those with a view that follows an entity. The others cost nothing when entities change.
    pub(crate) followers: BitSet,
}

impl Foci {
    pub(super) fn grow_to(&mut self, end: usize) -> Result<()> {
        memory::grow_with(&mut self.active, end, FocusSet::default)?;
        memory::grow_with(&mut self.last, end, FocusSet::default)?;
        memory::grow_with(&mut self.followed, end, Vec::new)?;
        self.followers.grow_to(end)?;
        memory::grow_to(&mut self.has_inactive, end, false)
    }

    /// Those of the last tick that had any.
    pub(crate) fn latest(&self, observer: u32) -> &FocusSet {
        let active = &self.active[observer as usize];
        if active.is_empty() { &self.last[observer as usize] } else { active }
    }
}
