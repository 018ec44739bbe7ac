//! Publishes any mix of changes to the index and to subscriptions.

use std::iter;

use super::audience::Audience;
use super::diff::{Affected, BatchSize};
use super::links::Take;
use super::mask::check_gateway;
use super::{
    EntityMask, GatewayMask, HandoverScope, Publication, RegionPublisher,
    RegionSubscriptionReceiver,
};
use crate::index::{CarrierLink, InterestIndex, Placement, check_new_id};
use crate::region::RegionKey;
use crate::storage::Pace;
use crate::{BatchReport, EntityId, Error, ErrorKind, Result, memory};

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
    /// [`InterestIndex::remove`]. It also drops the entity's stored masks.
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

    fn check(&self) -> Result<()> {
        match *self {
            Self::Add { id, .. } => check_new_id("id", id),
            Self::Subscribe { gateway, .. }
            | Self::Unsubscribe { gateway, .. }
            | Self::AddGateway { gateway }
            | Self::RemoveGateway { gateway } => check_gateway(gateway),
            _ => Ok(()),
        }
    }

    /// A row that asks for what is already so affects nothing. If it undoes another row, that one does.
    fn affected(&self, audience: &Audience) -> Option<Affected> {
        let adds_to = |mask: GatewayMask, gateway| !(GatewayMask::of(gateway) & !mask).is_empty();
        let place = |region| Affected::Place(Placement::Region(region));
        match *self {
            Self::Add { id, .. } => Some(Affected::Arrival(id)),
            Self::Move { id, .. } | Self::SetCarrier { id, .. } | Self::Remove { id } => {
                Some(Affected::Tree(id))
            }
            Self::SetEntityMask { id, which, mask } => {
                (audience.stored_masks(id)[which as usize] != mask).then_some(Affected::Tree(id))
            }
            Self::Subscribe { gateway, region } => {
                adds_to(audience.of_region(region), gateway).then(|| place(region))
            }
            Self::Unsubscribe { gateway, region } => {
                audience.of_region(region).contains(gateway).then(|| place(region))
            }
            Self::AddGateway { gateway } => {
                adds_to(audience.linked, gateway).then_some(Affected::Place(Placement::Global))
            }
            Self::RemoveGateway { gateway } => {
                (!GatewayMask::of(gateway).is_empty()).then_some(Affected::Everything)
            }
        }
    }

    fn boarded(&self) -> Option<Affected> {
        if let Self::SetCarrier { carrier, .. } = *self {
            Some(Affected::Carrier(carrier))
        } else {
            None
        }
    }

    fn added(&self) -> Option<EntityId> {
        if let Self::Add { id, .. } = *self { Some(id) } else { None }
    }
}

impl RegionPublisher {
    /// Applies the changes in order, and publishes each entity's net change.
    ///
    /// A root and all aboard it are held by the gateways of its place and of all their stored masks.
    /// So a new entity is spawned at all of those, sticky ones included, and a removed one is
    /// forgotten by all. An id that is removed and added again is a new object: all that hold it
    /// afterwards get a spawn, which replaces the old one. Nothing is listed about the followers of
    /// `handover`.
    ///
    /// Adding id 0, or a gateway outside -1 to 63, refuses the whole batch. A move or link that the
    /// index declines is skipped and reported. `displaced` is told each value that a row replaced
    /// or removed.
    pub fn publish<T: Copy>(
        &mut self,
        index: &mut InterestIndex<T>,
        changes: impl IntoIterator<Item = Change<T>, IntoIter: Clone>,
        handover: Option<&HandoverScope>,
        mut displaced: impl FnMut(usize, T),
    ) -> Result<&Publication> {
        let changes = changes.into_iter();
        memory::check_rows("changes", changes.clone().take(memory::MAX_BATCH_ROWS + 1).count())?;
        let has_masks = self.audience.has_entity_masks();
        let mut size = BatchSize { has_masks, ..BatchSize::default() };
        for (row, change) in changes.clone().enumerate() {
            change.check().map_err(|error| error.in_row(row))?;
            size.rows += 1;
            size.adds += usize::from(matches!(change, Change::Add { .. }));
            size.removals += usize::from(matches!(change, Change::Remove { .. }));
            size.has_masks |= matches!(change, Change::SetEntityMask { .. });
        }
        // Without masks, links within one place publish nothing, so a ship that docks need not be walked.
        let needs_watching =
            size.has_masks || !changes.clone().all(|change| change.is_link_in_place(index));
        let Self { audience, diff, publication, .. } = self;
        let rows = changes.clone().filter(|_| needs_watching);
        let affected = rows.clone().filter_map(|change| change.affected(audience));
        let affected = affected.chain(rows.filter_map(|change| change.boarded()));
        let watched = diff.watch(audience, index, size, affected, publication);
        let capacity = self.expect_batch(size.rows + self.diff.most_listed(), index);
        watched?;

        let mut report = BatchReport::default();
        for (row, change) in changes.clone().enumerate() {
            match self.apply(index, change) {
                Ok(old) => old.into_iter().for_each(|value| displaced(row, value)),
                Err(error) => report.skip(row, error),
            }
        }
        let added = changes.clone().filter_map(|change| change.added());
        self.diff.compare(&self.audience, index, added, handover, &mut self.publication);
        self.publication.report = report;
        index.end_batch(changes.clone().any(|change| change.is_for_index()));
        self.give_back_memory(capacity, Pace::Tick);
        Ok(self.publication())
    }

    /// Links a gateway, subscribes it to the receiver's committed set, and publishes the result.
    ///
    /// Earlier subscriptions stay. A gateway outside -1 to 63 is refused.
    pub fn add_gateway_and_publish<T: Copy>(
        &mut self,
        index: &InterestIndex<T>,
        gateway: i32,
        receiver: Option<&RegionSubscriptionReceiver>,
    ) -> Result<&Publication> {
        self.publish_link(index, gateway, receiver, Take::CommittedSet)
    }

    /// Links a gateway, brings it up to the receiver's committed set, and publishes the result.
    ///
    /// Any number of commits and resets may have come since the last call. Regions that came from
    /// a receiver and are not in that set are dropped; those from [`Self::subscribe`] stay. A
    /// gateway outside -1 to 63 is refused.
    pub fn apply_changes_and_publish<T: Copy>(
        &mut self,
        index: &InterestIndex<T>,
        gateway: i32,
        receiver: &RegionSubscriptionReceiver,
    ) -> Result<&Publication> {
        self.publish_link(index, gateway, Some(receiver), Take::Difference)
    }

    fn publish_link<T: Copy>(
        &mut self,
        index: &InterestIndex<T>,
        gateway: i32,
        receiver: Option<&RegionSubscriptionReceiver>,
        take: Take,
    ) -> Result<&Publication> {
        check_gateway(gateway)?;
        let receiver = self.plan_link(gateway, receiver, take)?;
        let Self { audience, links, diff, publication, .. } = self;
        let regions = links.planned().filter(|_| receiver.is_some());
        let rows = regions.clone().count();
        let size = BatchSize { has_masks: audience.has_entity_masks(), ..BatchSize::default() };
        let affected = regions.map(Placement::Region).map(Affected::Place);
        let affected = affected.chain(Change::<T>::AddGateway { gateway }.affected(audience));
        let watched = diff.watch(audience, index, size, affected, publication);
        let capacity = self.expect_batch(rows + self.diff.most_listed(), index);
        watched?;

        self.apply_link(gateway, receiver, take);
        self.diff.compare(&self.audience, index, iter::empty(), None, &mut self.publication);
        self.give_back_memory(capacity, Pace::Tick);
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
            Change::Remove { id } => {
                let old = index.remove_row(id)?;
                self.audience.drop_entity_masks(id);
                return Ok(old.inspect(|_| self.diff.note_removal(id)));
            }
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
            Change::AddGateway { gateway } => self.link_without_receiver(gateway),
            Change::RemoveGateway { gateway } => self.unlink(gateway),
            Change::SetEntityMask { id, which, mask } => {
                self.audience.set_entity_mask(id, which, mask)?
            }
        }
        Ok(None)
    }
}
