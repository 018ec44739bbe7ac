//! Compares who holds each entity before a batch and after it.
//!
//! All rows are known beforehand, so the batch first *watches* the entities that they name, with
//! all aboard those, and the places whose gateways they change. It then applies every row, and
//! compares. Each entity is looked at twice, whatever happens between.
//!
//! The rest of a tree that gains or loses riders keeps its links and its place, but may gain or
//! lose their stored masks. So only its holders are recorded, and it is listed only if they change.

use super::audience::Audience;
use super::publication::Listing;
use super::scratch::{Depths, SlotSet};
use super::tree_masks::TreeMasks;
use super::{GatewayMask, HandoverScope, Publication, Rebucket};
use crate::index::{Entry, InterestIndex, ItemCell, Placement};
use crate::memory::{self, OrderedSet};
use crate::storage::SpareCapacity;
use crate::{EntityId, Result};

/// The entities whose holders a row may change.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Affected {
    /// This one, and all that is aboard it.
    Tree(EntityId),
    /// The same or, if it is absent, all that waits for it.
    Arrival(EntityId),
    /// The tree that this one is in, which gains a rider.
    Carrier(EntityId),
    Place(Placement),
    Everything,
}

/// How much a batch may need.
#[derive(Clone, Copy, Default)]
pub(super) struct BatchSize {
    pub(super) rows: usize,
    pub(super) adds: usize,
    pub(super) removals: usize,
    /// Whether any mask is stored, before the batch or by it.
    pub(super) has_masks: bool,
}

/// An entity as it was before the batch.
#[derive(Clone, Copy)]
struct Watched {
    id: EntityId,
    holders: GatewayMask,
    depth: u32,
}

/// A spawn or a forget that waits to be sorted. Its turn breaks ties, so that the order is the same everywhere.
#[derive(Clone, Copy)]
struct Ranked {
    depth: u32,
    turn: u32,
    id: EntityId,
    messages: Rebucket,
}

#[derive(Default)]
pub(super) struct Diff {
    size: BatchSize,
    watched: Vec<Watched>,
    /// The roots of trees that are watched in part, with their holders before the batch.
    roots: Vec<(EntityId, GatewayMask)>,
    /// How many items those trees have.
    items_under_roots: usize,
    /// The ids that rows removed, if rows also add.
    removed: Vec<EntityId>,
    replaced: SlotSet,
    /// While watching, an item is in here only if all that it carries is too.
    seen_items: SlotSet,
    /// Keeps a row that is repeated from searching a place again.
    seen_groups: SpareCapacity<OrderedSet<Affected>>,
    stack: Vec<ItemCell>,
    depths: Depths,
    ranked: Vec<Ranked>,
    pub(super) tree_masks: TreeMasks,
}

impl Diff {
    /// Records the affected entities, and reserves all that [`Self::compare`] will need.
    pub(super) fn watch<T: Copy>(
        &mut self,
        audience: &Audience,
        index: &InterestIndex<T>,
        size: BatchSize,
        mut affected: impl Iterator<Item = Affected>,
        publication: &mut Publication,
    ) -> Result<()> {
        (self.size, self.items_under_roots) = (size, 0);
        self.watched.clear();
        self.roots.clear();
        self.removed.clear();
        self.seen_items.clear();
        self.depths.clear();
        while self.seen_groups.pop().is_some() {}

        self.seen_items.reserve(index.cells_with(size.adds))?;
        // A row opens at most one node.
        self.depths.reserve(index.forest().slot_count() + size.rows)?;
        if size.adds > 0 && size.removals > 0 {
            memory::reserve_total(&mut self.removed, size.removals)?;
            self.replaced.reserve(index.cells_with(size.adds))?;
        }
        if size.has_masks {
            memory::reserve_total(&mut self.roots, 2 * size.rows)?;
            self.tree_masks.begin(index, size.rows)?;
        }
        affected.try_for_each(|row| self.watch_row(audience, index, row))?;
        let most_notices = 2 * self.most_listed();
        memory::reserve_total(&mut self.ranked, most_notices)?;
        publication.reserve(most_notices, 0, 0)
    }

    /// How many entities the last batch that was watched could list.
    pub(super) fn most_listed(&self) -> usize {
        self.watched.len() + self.items_under_roots + self.size.adds
    }

    /// If a later row adds this id again, that is another object, which no gateway has yet.
    pub(super) fn note_removal(&mut self, id: EntityId) {
        if self.size.adds > 0 {
            self.removed.push(id);
        }
    }

    /// Replaces the lists of `publication`. `added` has the ids that rows added.
    pub(super) fn compare<T: Copy>(
        &mut self,
        audience: &Audience,
        index: &InterestIndex<T>,
        added: impl Iterator<Item = EntityId> + Clone,
        handover: Option<&HandoverScope>,
        publication: &mut Publication,
    ) {
        self.depths.clear();
        self.replaced.clear();
        for cell in self.removed.iter().filter_map(|&id| index.cell_of(id)) {
            self.replaced.insert(cell);
        }
        if self.size.has_masks {
            self.recount(audience, index, added.clone());
        }

        self.seen_items.clear();
        for position in 0..self.watched.len() {
            self.compare_entity(audience, index, self.watched[position]);
        }
        for id in added {
            let before = Watched { id, holders: GatewayMask::NONE, depth: 0 };
            self.compare_entity(audience, index, before);
        }
        for position in 0..self.roots.len() {
            self.compare_rest_of_tree(audience, index, self.roots[position]);
        }

        if let Some(handover) = handover {
            self.ranked.retain(|row| !handover.follows(row.id));
        }
        self.ranked.sort_unstable_by_key(|row| (row.depth, row.turn));
        publication.clear();
        let listings =
            self.ranked.drain(..).map(|Ranked { id, messages, .. }| Listing { id, messages });
        publication.listings.extend(listings);
        publication.count();
    }

    fn watch_row<T: Copy>(
        &mut self,
        audience: &Audience,
        index: &InterestIndex<T>,
        row: Affected,
    ) -> Result<()> {
        if let Affected::Carrier(id) = row {
            let cell = self.size.has_masks.then(|| index.cell_of(id)).flatten();
            return cell
                .map_or(Ok(()), |cell| self.watch_root(audience, index, index.root_at(cell)));
        }
        if let Affected::Tree(id) | Affected::Arrival(id) = row {
            if let Some(cell) = index.cell_of(id) {
                return self.watch_tree(audience, index, cell);
            } else if !index.has_carried(id) {
                return Ok(());
            }
        }
        self.seen_groups.reserve(1)?;
        if !self.seen_groups.insert(row) {
            return Ok(());
        }
        let watch = |root| self.watch_tree(audience, index, root);
        match row {
            Affected::Tree(_) | Affected::Carrier(_) => Ok(()),
            Affected::Arrival(id) => index.waiting_for(id).try_for_each(watch),
            Affected::Place(placement) => index.bucket(placement).roots().try_for_each(watch),
            Affected::Everything => {
                let lists = [Placement::Wide, Placement::Global].map(|list| index.bucket(list));
                let buckets = index.regions().map(|(_, bucket)| bucket).chain(lists);
                buckets.flat_map(|bucket| bucket.roots()).try_for_each(watch)
            }
        }
    }

    /// Records the holders of a tree, without watching its items.
    fn watch_root<T: Copy>(
        &mut self,
        audience: &Audience,
        index: &InterestIndex<T>,
        root: ItemCell,
    ) -> Result<()> {
        if index.node_at(root).is_some_and(|node| self.tree_masks.knows_holders(node)) {
            return Ok(());
        }
        self.tree_masks.count(audience, index, root);
        self.items_under_roots += 1 + index.count_aboard(root);
        let holders = self.tree_masks.holders(audience, index, root);
        memory::push(&mut self.roots, (index.id_at(root), holders))
    }

    fn watch_tree<T: Copy>(
        &mut self,
        audience: &Audience,
        index: &InterestIndex<T>,
        top: ItemCell,
    ) -> Result<()> {
        let root = self.size.has_masks.then(|| index.root_at(top));
        if let Some(root) = root.filter(|&root| root != top) {
            self.watch_root(audience, index, root)?;
        }
        let holders = self.holders(audience, index, top);
        let Self { watched, seen_items, stack, depths, tree_masks, .. } = self;
        stack.clear();
        memory::push(stack, top)?;
        while let Some(cell) = stack.pop() {
            if seen_items.insert(cell) {
                let id = index.id_at(cell);
                memory::push(watched, Watched { id, holders, depth: depths.of(index, cell) })?;
                if let Some(root) = root {
                    tree_masks.recount(audience, id, index.id_at(root), -1);
                }
                let Some(node) = index.node_at(cell) else { continue };
                memory::reserve(stack, index.count_in_node(node))?;
                let (first, cell_of) =
                    (stack.len(), |(rider, _): (&Entry<T>, bool)| index.cell_of_listed(rider.id));
                index.for_each_rider(node, |riders| stack.extend(riders.iter().map(cell_of)), drop);
                // So that riders come off the stack in the order in which they linked.
                stack[first..].reverse();
            }
        }
        Ok(())
    }

    #[inline]
    fn holders<T: Copy>(
        &mut self,
        audience: &Audience,
        index: &InterestIndex<T>,
        cell: ItemCell,
    ) -> GatewayMask {
        match self.size.has_masks {
            true => self.tree_masks.holders(audience, index, index.root_at(cell)),
            false => audience.of_place(index.placement_at(cell)),
        }
    }

    /// Watching took each entity out of its root's counts. This puts it in those of its root now.
    fn recount<T: Copy>(
        &mut self,
        audience: &Audience,
        index: &InterestIndex<T>,
        added: impl Iterator<Item = EntityId>,
    ) {
        if self.tree_masks.has_counts() {
            self.seen_items.clear();
            for id in self.watched.iter().map(|before| before.id).chain(added) {
                if index.cell_of(id).is_some_and(|cell| self.seen_items.insert(cell)) {
                    self.tree_masks.recount(audience, id, index.root_of(id), 1);
                }
            }
        }
        self.tree_masks.forget_holders();
        self.tree_masks.end(index);
    }

    #[inline]
    fn compare_entity<T: Copy>(
        &mut self,
        audience: &Audience,
        index: &InterestIndex<T>,
        before: Watched,
    ) {
        let mut forget = before.holders;
        if let Some(cell) = index.cell_of(before.id) {
            if !self.seen_items.insert(cell) {
                return;
            }
            let holders = self.holders(audience, index, cell);
            forget &= !holders;
            let spawn =
                if self.replaced.contains(cell) { holders } else { holders & !before.holders };
            if !spawn.is_empty() {
                let depth = self.depths.of(index, cell);
                self.rank(before.id, depth, Rebucket { spawn, ..Rebucket::default() });
            }
        }
        if !forget.is_empty() {
            self.rank(before.id, before.depth, Rebucket { forget, ..Rebucket::default() });
        }
    }

    /// Comes after the watched entities. The others have the depth that they had before.
    fn compare_rest_of_tree<T: Copy>(
        &mut self,
        audience: &Audience,
        index: &InterestIndex<T>,
        (id, holders): (EntityId, GatewayMask),
    ) {
        let is_unwatched = |&root: &ItemCell| !self.seen_items.contains(root);
        let Some(root) = index.cell_of(id).filter(is_unwatched) else { return };
        if self.holders(audience, index, root) == holders {
            return;
        }
        let mut compare = |id| {
            let depth = self.depths.of(index, index.cell_of_listed(id));
            self.compare_entity(audience, index, Watched { id, holders, depth });
        };
        compare(id);
        index.node_at(root).inspect(|&node| index.for_each_aboard(node, compare));
    }

    #[inline]
    fn rank(&mut self, id: EntityId, depth: u32, messages: Rebucket) {
        self.ranked.push(Ranked { depth, turn: self.ranked.len() as u32, id, messages });
    }
}
