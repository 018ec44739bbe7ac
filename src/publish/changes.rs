//! Publishes any mix of changes to the index and to subscriptions.
//!
//! An entity's holders can change only if a row names it or a carrier above it, or names the place
//! that it sits in. All rows are known beforehand, so the batch first *watches* those entities, then
//! applies every row, and then compares. Each entity is looked at twice, whatever happens between.

use std::iter;

use super::scratch::{Depths, SlotSet};
use super::{
    EntityMask, GatewayMask, HandoverScope, Publication, Rebucket, RegionPublisher,
    RegionSubscriptionReceiver,
};
use crate::index::{CarrierLink, InterestIndex, Placement, check_new_id};
use crate::memory::{self, OrderedSet};
use crate::region::RegionKey;
use crate::storage::Slot;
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

impl<T> Change<T> {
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
    /// While watching, a slot is in here only if all that it carries is too.
    seen_slots: SlotSet,
    /// Keeps a row that is repeated from searching a place again.
    seen_groups: OrderedSet<Affected>,
    stack: Vec<Slot>,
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
        let affected = changes.clone().map(|change| change.affected());
        self.watch(index, affected.clone())?;

        let mut report = BatchReport::default();
        for (row, change) in changes.clone().enumerate() {
            match self.apply(index, change) {
                Ok(old) => old.into_iter().for_each(|value| displaced(row, value)),
                Err(error) => report.skip(row, error),
            }
        }
        for change in changes {
            if let Change::Remove { id } = change
                && !index.contains(id)
            {
                self.drop_entity_masks(id);
            }
        }
        self.compare(index, affected, handover, report);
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
        self.publish_link(index, regions, |publisher| publisher.add_gateway(gateway, receiver))
    }

    /// [`Self::apply_changes`], published. Call it after each of the receiver's commits.
    pub fn apply_changes_and_publish<T: Copy>(
        &mut self,
        index: &InterestIndex<T>,
        gateway: i32,
        receiver: &RegionSubscriptionReceiver,
    ) -> Result<&Publication> {
        let regions = receiver.added().iter().chain(receiver.removed()).copied();
        self.publish_link(index, regions, |publisher| publisher.apply_changes(gateway, receiver))
    }

    fn publish_link<T: Copy>(
        &mut self,
        index: &InterestIndex<T>,
        regions: impl Iterator<Item = RegionKey> + Clone,
        link: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<&Publication> {
        let places = regions.map(Placement::Region).chain([Placement::Global]);
        self.watch(index, places.map(Affected::Place))?;
        link(self)?;
        self.compare(index, iter::empty(), None, BatchReport::default());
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
            Change::Add { id, placement, value } => return index.add(id, placement, value),
            Change::Remove { id } => return index.remove(id),
            Change::Move { id, region } => index.try_move(id, region)?,
            Change::SetCarrier { id, carrier } => match index.set_carrier(id, carrier)? {
                CarrierLink::UnknownItem => {
                    return refuse(ErrorKind::UnknownId, id, "is not in the index");
                }
                CarrierLink::Cycle => return refuse(ErrorKind::Cycle, id, "would ride in itself"),
                CarrierLink::Unchanged | CarrierLink::Linked | CarrierLink::Detached => {}
            },
            Change::Subscribe { gateway, region } => self.subscribe(gateway, region)?,
            Change::Unsubscribe { gateway, region } => self.unsubscribe(gateway, region),
            Change::AddGateway { gateway } => self.add_gateway(gateway, None)?,
            Change::RemoveGateway { gateway } => self.remove_gateway(gateway),
            Change::SetEntityMask { id, which, mask } => self.set_entity_mask(id, which, mask)?,
        }
        Ok(None)
    }

    /// Records the affected entities, and reserves all that [`Self::compare`] will need.
    fn watch<T: Copy>(
        &mut self,
        index: &InterestIndex<T>,
        affected: impl Iterator<Item = Affected> + Clone,
    ) -> Result<()> {
        let arrivals = affected.clone().filter(|row| matches!(row, Affected::Arrival(_))).count();
        let scratch = &mut self.change_scratch;
        scratch.seen_slots.reserve(index.forest().slot_count() + arrivals)?;
        scratch.depths.reserve(index.forest().slot_count() + arrivals)?;
        scratch.watched.clear();
        scratch.seen_slots.clear();
        scratch.depths.clear();
        while scratch.seen_groups.pop().is_some() {}

        for row in affected {
            self.watch_row(index, row)?;
        }
        let most_listed = self.change_scratch.watched.len() + arrivals;
        memory::reserve_total(&mut self.change_scratch.ranked, 2 * most_listed)?;
        self.publication.reserve(2 * most_listed)
    }

    fn watch_row<T: Copy>(&mut self, index: &InterestIndex<T>, row: Affected) -> Result<()> {
        if let Affected::Tree(id) | Affected::Arrival(id) = row {
            if let Some(slot) = index.slot_of(id) {
                return self.watch_tree(index, slot);
            } else if !index.has_carried(id) {
                return Ok(());
            }
        }
        self.change_scratch.seen_groups.try_reserve(1).map_err(|_| Error::out_of_memory())?;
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

    fn watch_tree<T: Copy>(&mut self, index: &InterestIndex<T>, top: Slot) -> Result<()> {
        let ChangeScratch { watched, seen_slots, stack, depths, .. } = &mut self.change_scratch;
        let placement = index.placement_of(top);
        stack.clear();
        memory::push(stack, top)?;
        while let Some(slot) = stack.pop() {
            if seen_slots.insert(slot) {
                let id = index.id_of(slot);
                let (holders, depth) =
                    (self.audience.holders(id, placement), depths.of(index.forest(), slot));
                memory::push(watched, Watched { id, holders, depth })?;
                memory::reserve(stack, index.forest().rider_count(slot))?;
                let first = stack.len();
                stack.extend(index.forest().riders(slot).map(|(rider, _)| rider.slot()));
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
        let ChangeScratch { watched, seen_slots, depths, ranked, .. } = &mut self.change_scratch;
        seen_slots.clear();
        depths.clear();
        let newcomers = affected.filter_map(|row| match row {
            Affected::Arrival(id) => Some(Watched { id, holders: GatewayMask::NONE, depth: 0 }),
            _ => None,
        });

        for (before, turn) in watched.iter().copied().chain(newcomers).zip(0..) {
            let (id, slot) = (before.id, index.slot_of(before.id));
            let is_repeat = slot.is_some_and(|slot| !seen_slots.insert(slot));
            if is_repeat || handover.is_some_and(|handover| handover.follows(id)) {
                continue;
            }
            let holders = slot.map(|slot| self.audience.holders(id, index.placement_of(slot)));
            let Rebucket { spawn, forget } =
                Rebucket::between(before.holders, holders.unwrap_or_default(), GatewayMask::NONE);
            let mut rank = |depth, messages| ranked.push(Ranked { depth, turn, id, messages });
            if let Some(slot) = slot.filter(|_| !spawn.is_empty()) {
                rank(depths.of(index.forest(), slot), Rebucket { spawn, ..Rebucket::default() });
            }
            if !forget.is_empty() {
                rank(before.depth, Rebucket { forget, ..Rebucket::default() });
            }
        }

        ranked.sort_unstable_by_key(|row| (row.depth, row.turn));
        self.publication.clear();
        self.publication.report = report;
        ranked.drain(..).for_each(|row| self.publication.push(row.messages, [row.id]));
    }
}
