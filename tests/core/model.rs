//! The rules of the index and the publisher, written as plainly as possible.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use nearcast::EntityId;
use nearcast::index::{CarrierLink, InterestIndex, Placement};
use nearcast::publish::{Change, EntityMask, GatewayMask};
use nearcast::region::RegionKey;

#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub(crate) value: u64,
    pub(crate) own: Placement,
    pub(crate) link: EntityId,
    linked_at: u64,
}

#[derive(Clone, Default)]
pub(crate) struct Model {
    pub(crate) items: BTreeMap<EntityId, Item>,
    clock: u64,
    pub(crate) linked: BTreeSet<i32>,
    pub(crate) subscriptions: BTreeSet<(i32, RegionKey)>,
    pub(crate) masks: HashMap<(EntityId, EntityMask), GatewayMask>,
}

impl Model {
    pub(crate) fn ids(&self) -> impl Iterator<Item = EntityId> {
        self.items.keys().copied()
    }

    pub(crate) fn contains(&self, id: EntityId) -> bool {
        self.items.contains_key(&id)
    }

    /// The present carriers above an item, nearest first.
    pub(crate) fn carriers(&self, mut id: EntityId) -> Vec<EntityId> {
        let mut carriers = Vec::new();
        while let Some(item) = self.items.get(&id).filter(|item| self.contains(item.link)) {
            id = item.link;
            carriers.push(id);
        }
        carriers
    }

    fn root(&self, id: EntityId) -> EntityId {
        self.carriers(id).pop().unwrap_or(id)
    }

    pub(crate) fn placement(&self, id: EntityId) -> Option<Placement> {
        self.items.get(&self.root(id)).map(|root| root.own)
    }

    fn riders(&self, carrier: EntityId) -> Vec<EntityId> {
        let links_here =
            |id: &EntityId| carrier != EntityId::NONE && self.items[id].link == carrier;
        let mut riders: Vec<_> = self.ids().filter(links_here).collect();
        riders.sort_by_key(|id| self.items[id].linked_at);
        riders
    }

    pub(crate) fn carried(&self, id: EntityId) -> Vec<EntityId> {
        let mut all = self.riders(id);
        let mut next = 0;
        while next < all.len() {
            all.extend(self.riders(all[next]));
            next += 1;
        }
        all
    }

    pub(crate) fn add(&mut self, id: EntityId, own: Placement, value: u64) -> Option<u64> {
        let old = self.items.get(&id).copied();
        let base = old.unwrap_or(Item { value, own, link: EntityId::NONE, linked_at: 0 });
        self.items.insert(id, Item { value, own, ..base });
        old.map(|item| item.value)
    }

    pub(crate) fn move_to(&mut self, id: EntityId, region: RegionKey) -> bool {
        let movable = |item: &&mut Item| item.link == EntityId::NONE && item.own.region().is_some();
        self.items
            .get_mut(&id)
            .filter(movable)
            .map(|item| item.own = Placement::Region(region))
            .is_some()
    }

    pub(crate) fn set_carrier(&mut self, id: EntityId, carrier: EntityId) -> CarrierLink {
        let Some(&item) = self.items.get(&id) else { return CarrierLink::UnknownItem };
        if carrier == id || self.carriers(carrier).contains(&id) {
            return CarrierLink::Cycle;
        }
        if carrier == item.link {
            return CarrierLink::Unchanged;
        }
        self.clock += 1;
        let here = self.placement(id).unwrap();
        let is_set_down =
            carrier == EntityId::NONE && item.own.region().is_some() && here.region().is_some();
        let own = if is_set_down { here } else { item.own };
        self.items.insert(id, Item { own, link: carrier, linked_at: self.clock, ..item });
        if carrier == EntityId::NONE { CarrierLink::Detached } else { CarrierLink::Linked }
    }

    pub(crate) fn remove(&mut self, id: EntityId) -> Option<u64> {
        let value = self.items.get(&id)?.value;
        for rider in self.riders(id) {
            self.set_carrier(rider, EntityId::NONE);
        }
        self.items.remove(&id);
        Some(value)
    }

    /// The gateways that an entity's place and its own masks ask for.
    pub(crate) fn asked_for(&self, id: EntityId) -> GatewayMask {
        let stored = |which| self.masks.get(&(id, which)).copied().unwrap_or_default();
        let add = |mask, &gateway: &i32| mask | GatewayMask::of(gateway);
        let sticky = stored(EntityMask::Sticky);
        match self.placement(id).unwrap() {
            Placement::Wide => sticky | stored(EntityMask::Wide),
            Placement::Global => self.linked.iter().fold(sticky, add),
            Placement::Region(region) => {
                let here = self.subscriptions.iter().filter(|pair| pair.1 == region);
                here.map(|(gateway, _)| gateway).fold(sticky | stored(EntityMask::Reach), add)
            }
        }
    }

    /// Who holds each entity: whoever is asked for by anything with the same root.
    pub(crate) fn holders(&self) -> BTreeMap<EntityId, GatewayMask> {
        let mut of_root: BTreeMap<EntityId, GatewayMask> = BTreeMap::new();
        for id in self.ids() {
            *of_root.entry(self.root(id)).or_default() |= self.asked_for(id);
        }
        self.ids().map(|id| (id, of_root[&self.root(id)])).collect()
    }

    /// Returns the rows that were skipped, and the rows that displaced a value.
    pub(crate) fn publish(&mut self, changes: &[Change<u64>]) -> (Vec<usize>, Vec<(usize, u64)>) {
        let (mut skipped, mut displaced) = (Vec::new(), Vec::new());
        for (row, &change) in changes.iter().enumerate() {
            match change {
                Change::Add { id, placement, value } => {
                    displaced.extend(self.add(id, placement, value).map(|old| (row, old)));
                }
                Change::Remove { id } => {
                    displaced.extend(self.remove(id).map(|old| (row, old)));
                    self.masks.retain(|&(masked, _), _| masked != id);
                }
                Change::Move { id, region } => {
                    skipped.extend((!self.move_to(id, region)).then_some(row))
                }
                Change::SetCarrier { id, carrier } => {
                    let link = self.set_carrier(id, carrier);
                    skipped.extend(
                        matches!(link, CarrierLink::Cycle | CarrierLink::UnknownItem)
                            .then_some(row),
                    );
                }
                Change::Subscribe { gateway, region } => {
                    _ = self.subscriptions.insert((gateway, region))
                }
                Change::Unsubscribe { gateway, region } => {
                    _ = self.subscriptions.remove(&(gateway, region))
                }
                Change::AddGateway { gateway } => _ = self.linked.insert(gateway),
                Change::RemoveGateway { gateway } => {
                    self.linked.remove(&gateway);
                    self.subscriptions.retain(|&(subscriber, _)| subscriber != gateway);
                    self.masks.values_mut().for_each(|mask| *mask &= !GatewayMask::of(gateway));
                }
                Change::SetEntityMask { id, which, mask } => {
                    _ = self.masks.insert((id, which), mask)
                }
                _ => unreachable!("the model knows every change"),
            }
        }
        (skipped, displaced)
    }

    /// Asks every question about the ids up to `last_id`, and reads every bucket.
    pub(crate) fn assert_matches(&self, index: &InterestIndex<u64>, last_id: u64) {
        assert_eq!(index.len(), self.items.len());
        let mut buckets: HashMap<Placement, Vec<(EntityId, u64)>> = HashMap::new();
        for id in (0..=last_id).map(EntityId) {
            let item = self.items.get(&id);
            assert_eq!(index.contains(id), item.is_some());
            assert_eq!(index.value(id), item.map(|item| item.value));
            assert_eq!(index.own_placement(id), item.map(|item| item.own));
            assert_eq!(index.placement(id), self.placement(id));
            assert_eq!(
                index.carrier_of(id),
                item.map(|item| item.link).filter(|&link| link != EntityId::NONE)
            );
            assert_eq!(
                (index.root_of(id), index.depth_of(id)),
                (self.root(id), self.carriers(id).len())
            );

            let (mut carried, expected) = (Vec::new(), self.carried(id));
            assert_eq!(index.collect_carried(id, &mut carried), Ok(expected.len()));
            assert_eq!((index.has_carried(id), carried), (!expected.is_empty(), expected));
            if let Some(item) = item {
                buckets.entry(self.placement(id).unwrap()).or_default().push((id, item.value));
            }
        }

        let regions: Vec<_> = index.regions().map(|(region, _)| region).collect();
        assert_eq!(regions.len(), index.region_count());
        let mut read_at_once = Vec::new();
        index.read_regions(&regions, &mut read_at_once).unwrap();
        let read_singly = index.regions().flat_map(|(_, bucket)| bucket.iter());
        assert_eq!(read_at_once, read_singly.collect::<Vec<_>>());

        for placement in
            regions.into_iter().map(Placement::Region).chain([Placement::Wide, Placement::Global])
        {
            let bucket = index.bucket(placement);
            let mut entries: Vec<_> = bucket.iter().map(|entry| (entry.id, entry.value)).collect();
            assert!((0..=entries.len()).map_while(|at| bucket.get(at)).eq(bucket.iter()));
            entries.sort();
            assert_eq!(bucket.len(), entries.len());
            assert!(
                !bucket.is_empty() || placement.region().is_none(),
                "an empty region is listed"
            );
            assert_eq!(entries, buckets.remove(&placement).unwrap_or_default());
        }
        assert!(buckets.is_empty(), "an occupied region is not listed");
    }
}
