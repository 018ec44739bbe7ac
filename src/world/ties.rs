//! The few pairs of observer and entity that need more than a bit in the grid.
//!
//! This is a sparse matrix: each tie is in a list of its observer's and in one of its entity's.

use std::iter;

use super::{ObserverId, Override};
use crate::Result;
use crate::memory::HashMap;
use crate::storage::{NONE, Recyclable, Slab, Slot, SpareCapacity};

/// What is special about a pair. The default is nothing, and is not stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Tie {
    pub(super) owns: bool,
    pub(super) rule: Option<Override>,
    /// Held for a reason that is not its own distance: it is claimed, or it rides.
    pub(super) kept: bool,
}

/// The start of an entity's list. The entity stores it, so that having no ties is free to see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TieList(u32);

impl TieList {
    pub(super) const EMPTY: Self = Self(NONE);
}

const BY_OBSERVER: usize = 0;
const BY_ENTITY: usize = 1;

#[derive(Clone, Copy, Debug)]
struct Node {
    observer: ObserverId,
    slot: Slot,
    tie: Tie,
    previous: [u32; 2],
    next: [u32; 2],
}

impl Recyclable for Node {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.slot
    }
}

/// Observers are named by id, since an owner need not exist.
#[derive(Debug, Default)]
pub(super) struct Ties {
    nodes: Slab<Node>,
    by_pair: SpareCapacity<HashMap<(ObserverId, Slot), u32>>,
    first_of_observer: SpareCapacity<HashMap<ObserverId, u32>>,
}

impl Ties {
    pub(super) fn len(&self) -> usize {
        self.by_pair.len()
    }

    #[inline]
    pub(super) fn get(&self, observer: ObserverId, slot: Slot, list: TieList) -> Tie {
        self.find(observer, slot, list).map_or(Tie::default(), |at| self.nodes[at].tie)
    }

    /// A quick answer for an entity that has no tie, or just its owner's.
    #[inline(always)]
    pub(super) fn is_surely_untied(&self, observer: ObserverId, list: TieList) -> bool {
        list == TieList::EMPTY || {
            let first = &self.nodes[list.0];
            first.observer != observer && first.next[BY_ENTITY] == NONE
        }
    }

    /// Makes room for one [`Self::edit`] that adds a tie.
    pub(super) fn reserve(&mut self) -> Result<()> {
        self.reserve_many(1)
    }

    #[inline]
    pub(super) fn reserve_many(&mut self, count: usize) -> Result<()> {
        self.by_pair.reserve(count)?;
        self.first_of_observer.reserve(count)?;
        self.nodes.reserve(count)
    }

    pub(super) fn edit(
        &mut self,
        observer: ObserverId,
        slot: Slot,
        list: &mut TieList,
        change: impl FnOnce(&mut Tie),
    ) {
        let found = self.find(observer, slot, *list);
        let mut tie = found.map_or(Tie::default(), |at| self.nodes[at].tie);
        change(&mut tie);
        match (found, tie == Tie::default()) {
            (Some(at), false) => self.nodes[at].tie = tie,
            (Some(at), true) => self.remove(at, list),
            (None, false) => self.insert(observer, slot, list, tie),
            (None, true) => {}
        }
    }

    /// Edits all of an observer's ties. `change` gets each slot, and must edit only that pair.
    pub(super) fn for_observer(
        &mut self,
        observer: ObserverId,
        mut change: impl FnMut(&mut Self, Slot),
    ) {
        let mut at = self.first_of(observer);
        while at != NONE {
            let Node { slot, next, .. } = self.nodes[at];
            change(self, slot);
            at = next[BY_OBSERVER];
        }
    }

    pub(super) fn clear_entity(&mut self, list: &mut TieList) {
        while *list != TieList::EMPTY {
            self.remove(list.0, list);
        }
    }

    pub(super) fn of_entity(&self, list: TieList) -> impl Iterator<Item = (ObserverId, Tie)> {
        self.walk(list.0, BY_ENTITY).map(|node| (node.observer, node.tie))
    }

    pub(super) fn of_observer(&self, observer: ObserverId) -> impl Iterator<Item = (Slot, Tie)> {
        self.walk(self.first_of(observer), BY_OBSERVER).map(|node| (node.slot, node.tie))
    }

    fn first_of(&self, observer: ObserverId) -> u32 {
        self.first_of_observer.get(&observer).copied().unwrap_or(NONE)
    }

    fn walk(&self, first: u32, side: usize) -> impl Iterator<Item = &Node> {
        let node = |at| (at != NONE).then(|| &self.nodes[at]);
        iter::successors(node(first), move |previous| node(previous.next[side]))
    }

    #[inline]
    fn find(&self, observer: ObserverId, slot: Slot, list: TieList) -> Option<u32> {
        if self.is_surely_untied(observer, list) {
            None
        } else if self.nodes[list.0].observer == observer {
            Some(list.0)
        } else {
            self.by_pair.get(&(observer, slot)).copied()
        }
    }

    fn insert(&mut self, observer: ObserverId, slot: Slot, list: &mut TieList, tie: Tie) {
        let first_of_observer = self.first_of_observer.entry(observer).or_insert(NONE);
        let next = [*first_of_observer, list.0];
        let at = self.nodes.insert(Node { observer, slot, tie, previous: [NONE; 2], next });
        (*first_of_observer, *list) = (at, TieList(at));
        for side in [BY_OBSERVER, BY_ENTITY] {
            if next[side] != NONE {
                self.nodes[next[side]].previous[side] = at;
            }
        }
        self.by_pair.insert((observer, slot), at);
    }

    fn remove(&mut self, at: u32, list: &mut TieList) {
        let Node { observer, slot, previous, next, .. } = self.nodes[at];
        for side in [BY_OBSERVER, BY_ENTITY] {
            if next[side] != NONE {
                self.nodes[next[side]].previous[side] = previous[side];
            }
            if previous[side] != NONE {
                self.nodes[previous[side]].next[side] = next[side];
            }
        }
        if previous[BY_ENTITY] == NONE {
            *list = TieList(next[BY_ENTITY]);
        }
        if previous[BY_OBSERVER] == NONE {
            if next[BY_OBSERVER] == NONE {
                self.first_of_observer.remove(&observer);
            } else if let Some(first) = self.first_of_observer.get_mut(&observer) {
                *first = next[BY_OBSERVER];
            }
        }
        self.by_pair.remove(&(observer, slot));
        self.nodes.remove(at);
    }
}
