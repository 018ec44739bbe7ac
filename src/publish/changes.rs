//! Publishes any mix of changes to the index and to subscriptions.
//!
//! An entity's holders can change only if a row names it or a carrier above it, or names the place
//! that it sits in. All rows are known beforehand, so the batch first *watches* those entities, then
//! applies every row, and then compares. Each entity is looked at twice, whatever happens between.

use std::iter;

use super::publication::Listing;
use super::scratch::{Depths, SlotSet};
use super::{
    EntityMask, GatewayMask, HandoverScope, Publication, Rebucket, RegionPublisher,
    RegionSubscriptionReceiver,
};
use crate::index::{CarrierLink, Entry, InterestIndex, ItemCell, Placement, check_new_id};
use crate::memory::{self, OrderedSet};
use crate::region::RegionKey;
use crate::storage::{Pace, Roomy};
use crate::{BatchReport, EntityId, Error, ErrorKind, Result};

/// One row of [`RegionPublisher::publish`]. Each does what the call of the same name does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are the arguments of the calls linked to")]
pub enum Change<T> {
    /// [`InterestIndex::add`].
    Add { id: EntityId, placement: Placement, value: T },
    /// [`InterestIndex::move_to`].
    Move { id: EntityId, region: RegionKey },
    /// [`InterestIndex::set_carrier`].
    SetCarrier { id: EntityId, carrier: EntityId },
    /// [`InterestIndex::remove`].
    Remove { id: EntityId },
    /// [`RegionPublisher::subscribe`].
    Subscribe { gateway: i32, region: RegionKey },
    /// [`RegionPublisher::unsubscribe`].
    Unsubscribe { gateway: i32, region: RegionKey },
    /// [`RegionPublisher::add_gateway`], with no receiver.
    AddGateway { gateway: i32 },
    /// [`RegionPublisher::remove_gateway`]. It makes the batch look at every entity.
    RemoveGateway { gateway: i32 },
    /// [`RegionPublisher::set_entity_mask`].
    SetEntityMask { id: EntityId, which: EntityMask, mask: GatewayMask },
}

/// The entities whose holders a row may change.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Affected {
    /// This one, and all that is aboard it.
    Tree(EntityId),
    /// The same or, if it is absent, all that waits for it.
    Arrival(EntityId),
    Place(Placement),
    Everything,
}

impl<T: Copy> Change<T> {
    fn is_link_in_place(&self, index: &InterestIndex<T>) -> bool {
        let Self::SetCarrier { id, carrier } = *self else { return false };
        let is_region =
            |placement: Option<Placement>| placement.and_then(Placement::region).is_some();
        match carrier {
            EntityId::NONE => is_region(index.placement(id)) && is_region(index.own_placement(id)),
            _ => index.placement(id) == index.placement(carrier),
        }
    }

    fn is_for_index(&self) -> bool {
        matches!(
            self,
            Self::Add { .. } | Self::Move { .. } | Self::SetCarrier { .. } | Self::Remove { .. }
        )
    }

    fn affected(&self) -> Affected {
        match *self {
            Self::Add { id, .. } => Affected::Arrival(id),
            Self::Move { id, .. }
            | Self::SetCarrier { id, .. }
            | Self::Remove { id }
            | Self::SetEntityMask { id, .. } => Affected::Tree(id),
            Self::Subscribe { region, .. } | Self::Unsubscribe { region, .. } => {
                Affected::Place(Placement::Region(region))
            }
            Self::AddGateway { .. } => Affected::Place(Placement::Global),
            Self::RemoveGateway { .. } => Affected::Everything,
        }
    }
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
pub(super) struct ChangeScratch {
    watched: Vec<Watched>,
    /// While watching, an item is in here only if all that it carries is too.
    seen_items: SlotSet,
    /// Keeps a row that is repeated from searching a place again.
    seen_groups: Roomy<OrderedSet<Affected>>,
    stack: Vec<ItemCell>,
    depths: Depths,
    ranked: Vec<Ranked>,
}

impl RegionPublisher {
    /// Applies the changes in order, and publishes each entity's net change.
    ///
    /// An entity is held by the gateways of its place and of its stored masks. So a new one is
    /// spawned at all of those, sticky ones included, and a removed one is forgotten by all, and its
    /// stored masks are dropped. Nothing is listed about the followers of `handover`.
    ///
    /// Adding id 0 refuses the whole batch. A move or link that the index declines is skipped and
    /// reported. `displaced` is told each value that a row replaced or removed.
    pub fn publish<T: Copy>(
        &mut self,
        index: &mut InterestIndex<T>,
        changes: impl IntoIterator<Item = Change<T>, IntoIter: Clone>,
        handover: Option<&HandoverScope>,
        mut displaced: impl FnMut(usize, T),
    ) -> Result<&Publication> {
        let changes = changes.into_iter();
        memory::check_rows("changes", changes.clone().take(memory::MAX_BATCH_ROWS + 1).count())?;
        for (row, change) in changes.clone().enumerate() {
            if let Change::Add { id, .. } = change {
                check_new_id("id", id).map_err(|error| error.in_row(row))?;
            }
        }
        // Links within one place publish nothing, so a ship that docks need not be walked.
        let is_quiet = changes.clone().all(|change| change.is_link_in_place(index));
        let affected = changes.clone().filter(|_| !is_quiet).map(|change| change.affected());
        let room = self.watch(index, affected.clone())?;

        let mut report = BatchReport::default();
        for (row, change) in changes.clone().enumerate() {
            match self.apply(index, change) {
                Ok(old) => old.into_iter().for_each(|value| displaced(row, value)),
                Err(error) => report.skip(row, error),
            }
        }
        for change in changes.clone() {
            if let Change::Remove { id } = change
                && !index.contains(id)
            {
                self.audience.drop_entity_masks(id);
            }
        }
        self.compare(index, affected, handover, report);
        index.end_batch(changes.clone().any(|change| change.is_for_index()));
        self.give_back_memory(room, Pace::Tick);
        Ok(self.publication())
    }

    /// [`Self::add_gateway`], published.
    pub fn add_gateway_and_publish<T: Copy>(
        &mut self,
        index: &InterestIndex<T>,
        gateway: i32,
        receiver: Option<&RegionSubscriptionReceiver>,
    ) -> Result<&Publication> {
        let regions = receiver.into_iter().flat_map(|receiver| receiver.regions());
        self.publish_link(index, regions, |publisher| publisher.link_whole(gateway, receiver))
    }

    /// [`Self::apply_changes`], published. Call it after each of the receiver's commits.
    pub fn apply_changes_and_publish<T: Copy>(
        &mut self,
        index: &InterestIndex<T>,
        gateway: i32,
        receiver: &RegionSubscriptionReceiver,
    ) -> Result<&Publication> {
        let regions = receiver.added().iter().chain(receiver.removed()).copied();
        self.publish_link(index, regions, |publisher| publisher.link_changes(gateway, receiver))
    }

    fn publish_link<T: Copy>(
        &mut self,
        index: &InterestIndex<T>,
        regions: impl Iterator<Item = RegionKey> + Clone,
        link: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<&Publication> {
        let places = regions.map(Placement::Region).chain([Placement::Global]);
        let room = self.watch(index, places.map(Affected::Place))?;
        link(self)?;
        self.compare(index, iter::empty(), None, BatchReport::default());
        self.give_back_memory(room, Pace::Tick);
        Ok(self.publication())
    }

    /// Returns the value that the row displaced.
    fn apply<T: Copy>(
        &mut self,
        index: &mut InterestIndex<T>,
        change: Change<T>,
    ) -> Result<Option<T>> {
        let refuse = |kind, id: EntityId, cause| Err(Error::new(kind, "id", cause).with_id(id.0));
        match change {
            Change::Add { id, placement, value } => return index.add_row(id, placement, value),
            Change::Remove { id } => return index.remove_row(id),
            Change::Move { id, region } => index.move_row(id, region)?,
            Change::SetCarrier { id, carrier } => match index.link_row(id, carrier)? {
                CarrierLink::UnknownItem => {
                    return refuse(ErrorKind::UnknownId, id, "is not in the index");
                }
                CarrierLink::Cycle => return refuse(ErrorKind::Cycle, id, "would ride in itself"),
                CarrierLink::Unchanged | CarrierLink::Linked | CarrierLink::Detached => {}
            },
            Change::Subscribe { gateway, region } => self.audience.subscribe(gateway, region)?,
            Change::Unsubscribe { gateway, region } => self.audience.unsubscribe(gateway, region),
            Change::AddGateway { gateway } => self.link_whole(gateway, None)?,
            Change::RemoveGateway { gateway } => self.unlink(gateway),
            Change::SetEntityMask { id, which, mask } => {
                self.audience.set_entity_mask(id, which, mask)?
            }
        }
        Ok(None)
    }

    /// Records the affected entities, and reserves all that [`Self::compare`] will need. Returns
    /// how much room that took.
    fn watch<T: Copy>(
        &mut self,
        index: &InterestIndex<T>,
        affected: impl Iterator<Item = Affected> + Clone,
    ) -> Result<usize> {
        let rows = affected.clone().count();
        self.expect_batch(rows, index);
        let arrivals = affected.clone().filter(|row| matches!(row, Affected::Arrival(_))).count();
        let scratch = &mut self.change_scratch;
        scratch.seen_items.reserve(index.cells_with(arrivals))?;
        // A row opens at most one hold.
        scratch.depths.reserve(index.forest().slot_count() + rows)?;
        scratch.watched.clear();
        scratch.seen_items.clear();
        scratch.depths.clear();
        while scratch.seen_groups.pop().is_some() {}

        let outcome = { affected }.try_for_each(|row| self.watch_row(index, row));
        let most_listed = self.change_scratch.watched.len() + arrivals;
        let room = self.expect_batch(rows + most_listed, index);
        outcome?;
        memory::reserve_total(&mut self.change_scratch.ranked, 2 * most_listed)?;
        self.publication.reserve(2 * most_listed, 0, 0).map(|()| room)
    }

    fn watch_row<T: Copy>(&mut self, index: &InterestIndex<T>, row: Affected) -> Result<()> {
        if let Affected::Tree(id) | Affected::Arrival(id) = row {
            if let Some(cell) = index.cell_of(id) {
                return self.watch_tree(index, cell);
            } else if !index.has_carried(id) {
                return Ok(());
            }
        }
        self.change_scratch.seen_groups.reserve(1)?;
        if !self.change_scratch.seen_groups.insert(row) {
            return Ok(());
        }
        let watch = |root| self.watch_tree(index, root);
        match row {
            Affected::Tree(_) => Ok(()),
            Affected::Arrival(id) => index.waiting_for(id).try_for_each(watch),
            Affected::Place(placement) => index.bucket(placement).roots().try_for_each(watch),
            Affected::Everything => {
                let lists = [Placement::Wide, Placement::Global].map(|list| index.bucket(list));
                let buckets = index.regions().map(|(_, bucket)| bucket).chain(lists);
                buckets.flat_map(|bucket| bucket.roots()).try_for_each(watch)
            }
        }
    }

    fn watch_tree<T: Copy>(&mut self, index: &InterestIndex<T>, top: ItemCell) -> Result<()> {
        let ChangeScratch { watched, seen_items, stack, depths, .. } = &mut self.change_scratch;
        let placement = index.placement_at(top);
        stack.clear();
        memory::push(stack, top)?;
        while let Some(cell) = stack.pop() {
            if seen_items.insert(cell) {
                let id = index.id_at(cell);
                let (holders, depth) =
                    (self.audience.holders(id, placement), depths.of(index, cell));
                memory::push(watched, Watched { id, holders, depth })?;
                let Some(hold) = index.hold_at(cell) else { continue };
                memory::reserve(stack, index.count_in_hold(hold))?;
                let (first, cell_of) =
                    (stack.len(), |(rider, _): (&Entry<T>, bool)| index.cell_of_listed(rider.id));
                index.for_each_rider(hold, |riders| stack.extend(riders.iter().map(cell_of)), drop);
                // So that riders come off the stack in the order in which they linked.
                stack[first..].reverse();
            }
        }
        Ok(())
    }

    fn compare<T: Copy>(
        &mut self,
        index: &InterestIndex<T>,
        affected: impl Iterator<Item = Affected>,
        handover: Option<&HandoverScope>,
        report: BatchReport,
    ) {
        let ChangeScratch { watched, seen_items, depths, ranked, .. } = &mut self.change_scratch;
        seen_items.clear();
        depths.clear();
        let newcomers = affected.filter_map(|row| match row {
            Affected::Arrival(id) => Some(Watched { id, holders: GatewayMask::NONE, depth: 0 }),
            _ => None,
        });

        for (before, turn) in watched.iter().copied().chain(newcomers).zip(0..) {
            let (id, cell) = (before.id, index.cell_of(before.id));
            let is_repeat = cell.is_some_and(|cell| !seen_items.insert(cell));
            if is_repeat || handover.is_some_and(|handover| handover.follows(id)) {
                continue;
            }
            let holders = cell.map(|cell| self.audience.holders(id, index.placement_at(cell)));
            let Rebucket { spawn, forget } =
                Rebucket::between(before.holders, holders.unwrap_or_default(), GatewayMask::NONE);
            let mut rank = |depth, messages| ranked.push(Ranked { depth, turn, id, messages });
            if let Some(cell) = cell.filter(|_| !spawn.is_empty()) {
                rank(depths.of(index, cell), Rebucket { spawn, ..Rebucket::default() });
            }
            if !forget.is_empty() {
                rank(before.depth, Rebucket { forget, ..Rebucket::default() });
            }
        }

        ranked.sort_unstable_by_key(|row| (row.depth, row.turn));
        self.publication.clear();
        self.publication.report = report;
        let listings = ranked.drain(..).map(|Ranked { id, messages, .. }| Listing { id, messages });
        self.publication.listings.extend(listings);
        self.publication.count();
    }
}
