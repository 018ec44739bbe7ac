//! A publisher, with an index, a handover scope and two receivers.

mod publishing;
mod reads;

use std::collections::BTreeMap;

use nearcast::EntityId;
use nearcast::ffi::publisher::*;
use nearcast::ffi::publisher_batch::*;
use nearcast::ffi::receiver::nearcast_receiver;
use nearcast::publish::{Change, EntityMask, GatewayMask};
use nearcast::region::RegionKey;

use crate::host::*;
use crate::index::{self, Model};
use crate::{handover, receiver};
use publishing::Lists;
use reads::Groups;

const GATEWAYS: [i32; 4] = [0, 1, 2, 63];

/// In the order of their constants.
const MASKS: [EntityMask; 3] = [EntityMask::Sticky, EntityMask::Wide, EntityMask::Reach];

/// Where a gateway's foci and named entities come from.
enum Source {
    Receiver(usize),
    /// The last state of a receiver that has been destroyed.
    Gone(Box<receiver::Model>),
}

pub(crate) struct Trial {
    pub(crate) publisher: nearcast_publisher,
    /// Its index's model has the subscriptions too.
    pub(crate) scope: handover::Trial,
    receivers: [receiver::Trial; 2],
    sources: BTreeMap<i32, Source>,
    /// For each gateway, the regions that came from a receiver.
    taken: BTreeMap<i32, receiver::Set>,
    /// One change in this many stores a mask, which takes batches off their fastest path.
    mask_rarity: usize,
    lists: Lists,
    groups: Groups,
}

fn gateway(host: &mut Host) -> i32 {
    if host.one_in(24) { host.pick(&[-1, 64, i32::MIN, i32::MAX]) } else { host.pick(&GATEWAYS) }
}

/// What the calls that publish accept.
fn is_gateway(gateway: i32) -> bool {
    (-1..NEARCAST_MAX_GATEWAYS).contains(&gateway)
}

fn mask_where(mut has: impl FnMut(i32) -> bool) -> u64 {
    GATEWAYS.into_iter().filter(|&gateway| has(gateway)).map(|gateway| 1 << gateway).sum()
}

pub(crate) fn mask(host: &mut Host) -> u64 {
    let bits = host.below(16);
    mask_where(|gateway| bits >> gateway.min(3) & 1 == 1)
}

/// Leaves out what is about a gateway that has no bit.
fn has_effect(change: &Change<u64>) -> bool {
    match change {
        Change::Subscribe { gateway, .. }
        | Change::AddGateway { gateway }
        | Change::RemoveGateway { gateway } => GATEWAYS.contains(gateway),
        _ => true,
    }
}

impl Trial {
    fn index(&self) -> &index::Trial {
        &self.scope.index
    }

    fn model(&self) -> &Model {
        &self.scope.index.model
    }

    pub(crate) fn mask_of(&self, region: u64) -> u64 {
        mask_where(|gateway| self.model().subscriptions.contains(&(gateway, RegionKey(region))))
    }

    pub(crate) fn linked_mask(&self) -> u64 {
        mask_where(|gateway| self.model().linked.contains(&gateway))
    }

    /// Changes the model, and returns the rows that were skipped and those that displaced a value.
    fn record(&mut self, changes: &[Change<u64>]) -> (Vec<usize>, Vec<(usize, u64)>) {
        const NOTHING: Change<u64> = Change::Unsubscribe { gateway: -1, region: RegionKey(0) };
        let effect = |change: &Change<u64>| if has_effect(change) { *change } else { NOTHING };
        for change in changes {
            if let Change::AddGateway { gateway } | Change::RemoveGateway { gateway } = change {
                self.sources.remove(gateway);
            }
            if let Change::RemoveGateway { gateway } = change {
                self.taken.remove(gateway);
            }
        }
        self.scope.index.model.publish(&changes.iter().map(effect).collect::<Vec<_>>())
    }

    fn new_receiver(host: &mut Host, index: &index::Trial) -> receiver::Trial {
        receiver::Trial { regions: index.regions, entities: index.ids, ..host.companion() }
    }

    fn replace_receiver(&mut self, host: &mut Host, which: usize) {
        let new = Self::new_receiver(host, self.index());
        let old = std::mem::replace(&mut self.receivers[which], new);
        for source in self.sources.values_mut() {
            if matches!(source, Source::Receiver(number) if *number == which) {
                *source = Source::Gone(Box::new(old.model.clone()));
                host.reach("a link that outlives its receiver");
            }
        }
        old.destroy(host);
    }

    /// Any of the four calls that link a gateway.
    fn link(&mut self, host: &mut Host, which: Option<usize>) -> Step {
        let (publisher, index, gateway) = (self.publisher, self.index().index, gateway(host));
        let source = which.map(|which| &self.receivers[which]);
        let receiver = source.map_or(nearcast_receiver::default(), |source| source.receiver);
        let (is_delta, is_published, none) = (host.one_in(2), !host.one_in(3), Refusal::NONE);
        let before = is_published.then(|| self.holders(host));
        let publication = match (is_delta, is_published) {
            (false, false) => {
                call!(
                    host,
                    none,
                    nearcast_publisher_add_gateway(publisher, gateway, OrZero(receiver))
                )?;
                None
            }
            (true, false) => {
                call!(
                    host,
                    none,
                    nearcast_publisher_apply_changes(publisher, gateway, OrZero(receiver))
                )?;
                None
            }
            (false, true) => offer!(
                host,
                invalid(!is_gateway(gateway)),
                nearcast_publisher_add_gateway_and_publish(
                    publisher,
                    index,
                    gateway,
                    OrZero(receiver)
                )
            )?,
            (true, true) => offer!(
                host,
                when(which.is_none(), NEARCAST_ERROR_HANDLE) | invalid(!is_gateway(gateway)),
                nearcast_publisher_apply_changes_and_publish(publisher, index, gateway, receiver)
            )?,
        };

        let taken = self.taken.entry(gateway).or_default();
        let (removed, added) = match (source.map(|source| &source.model), is_delta, is_published) {
            (None, true, _) => return Ok(()),
            (None, false, _) => Default::default(),
            (Some(model), true, true) => {
                (sorted(&*taken - &model.committed), sorted(&model.committed - &*taken))
            }
            (Some(model), true, false) => (model.removed.clone(), model.added.clone()),
            (Some(model), false, true) => (Vec::new(), sorted(model.committed.clone())),
            (Some(model), false, false) => (Vec::new(), sorted(model.set().clone())),
        };
        taken.retain(|region| !removed.contains(region));
        taken.extend(&added);
        let mut changes = vec![Change::AddGateway { gateway }];
        changes.extend(
            removed.iter().map(|&key| Change::Unsubscribe { gateway, region: RegionKey(key) }),
        );
        changes
            .extend(added.iter().map(|&key| Change::Subscribe { gateway, region: RegionKey(key) }));
        self.record(&changes);
        self.sources.extend(which.map(|which| (gateway, Source::Receiver(which))));
        before.map_or(Ok(()), |before| {
            self.check_publication(host, &before, &[], publication, &[], false)
        })
    }

    /// A change to the publisher that publishes nothing.
    pub(crate) fn change_quietly(&mut self, host: &mut Host) -> Step {
        let (publisher, gateway, none) = (self.publisher, gateway(host), Refusal::NONE);
        let (key, id) = (self.index().regions.any(host), self.index().ids.any(host));
        let change = match host.below(64) {
            _ if host.one_in(self.mask_rarity) => {
                let (number, mask) = (host.pick(&[0, 1, 2, 0, 1, 2, 3_u32]), mask(host));
                let which = MASKS.get(number as usize);
                let refusal = invalid(which.is_none());
                call!(
                    host,
                    refusal,
                    nearcast_publisher_set_entity_mask(publisher, id, number, mask)
                )?;
                Change::SetEntityMask {
                    id: EntityId(id),
                    which: *which.unwrap(),
                    mask: GatewayMask(mask),
                }
            }
            0..36 => {
                call!(host, none, nearcast_publisher_subscribe(publisher, gateway, key))?;
                Change::Subscribe { gateway, region: RegionKey(key) }
            }
            36..50 => {
                call!(host, none, nearcast_publisher_unsubscribe(publisher, gateway, key))?;
                Change::Unsubscribe { gateway, region: RegionKey(key) }
            }
            50..59 => return self.link(host, None),
            59..63 => {
                call!(host, none, nearcast_publisher_remove_gateway(publisher, gateway))?;
                Change::RemoveGateway { gateway }
            }
            _ => {
                call!(host, none, nearcast_publisher_clear(publisher))?;
                (self.lists, self.groups) = Default::default();
                self.record(&GATEWAYS.map(|gateway| Change::RemoveGateway { gateway }));
                return Ok(());
            }
        };
        self.record(&[change]);
        Ok(())
    }
}

impl Driver for Trial {
    fn create(host: &mut Host) -> Step<Self> {
        let publisher = ask!(host, Refusal::NONE, nearcast_publisher_create())?;
        let scope: handover::Trial = host.companion();
        Ok(Self {
            publisher,
            receivers: [(); 2].map(|()| Self::new_receiver(host, &scope.index)),
            scope,
            sources: BTreeMap::new(),
            taken: BTreeMap::new(),
            mask_rarity: host.pick(&[NEVER, 4, 30]),
            lists: Lists::default(),
            groups: Groups::default(),
        })
    }

    fn step(&mut self, host: &mut Host) -> Step {
        let which = host.below(2);
        match host.below(64) {
            0..14 => self.publish_some(host),
            14..26 => self.move_some(host),
            26..32 => self.change_quietly(host),
            32..38 => self.scope.index.change(host),
            38..44 => self.receivers[which].step(host),
            44..49 => self.link(host, Some(which)),
            49..52 => self.scope.use_scope(host),
            52 => {
                self.replace_receiver(host, which);
                Ok(())
            }
            _ => self.read(host),
        }
    }

    fn spike(&mut self, host: &mut Host) -> Step {
        let ids = self.index().strangers();
        let rows = |kind| -> Vec<_> {
            let row = |&id: &u64| nearcast_change { kind, gateway: 0, id, target: id, value: id };
            ids.iter().map(row).collect()
        };
        for kinds in [
            [NEARCAST_CHANGE_ADD, NEARCAST_CHANGE_SUBSCRIBE],
            [NEARCAST_CHANGE_UNSUBSCRIBE, NEARCAST_CHANGE_REMOVE],
        ] {
            self.publish(host, &kinds.map(rows).concat())?;
        }
        let spare = self.model().ids().skip(8).map(|id| id.0).collect::<Vec<_>>();
        self.scope.index.remove_many(host, &spare)?;
        (self.scope.index.ids.count, self.scope.index.regions.count) = (7, 5);
        host.repeat(2 * LULL, |host| {
            _ = if host.one_in(4) { self.publish_some(host) } else { self.move_some(host) };
        });
        Ok(())
    }

    fn audit(&mut self, host: &mut Host) -> Step {
        let _ = self.read_lists(host);
        let _ = self.read_groups(host);
        self.scope.audit(host)
    }

    fn destroy(self, host: &mut Host) {
        destroy!(host, nearcast_publisher_destroy(self.publisher));
        self.receivers.into_iter().for_each(|receiver| receiver.destroy(host));
        self.scope.destroy(host);
    }
}
