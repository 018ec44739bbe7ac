//! The calls that publish. Each must list the difference in who holds what.

use std::collections::BTreeMap;

use nearcast::EntityId;
use nearcast::ffi::publisher_batch::*;
use nearcast::index::Placement;
use nearcast::publish::{Change, GatewayMask};
use nearcast::region::RegionKey;

use super::{MASKS, Trial, gateway, is_gateway, mask};
use crate::host::*;

/// For each entity, a mask and its depth.
type Holders = BTreeMap<u64, (u64, usize)>;

/// The last spawns and forgets.
pub(super) type Lists = [Holders; 2];

fn convert(row: &nearcast_change) -> Option<Change<u64>> {
    let &nearcast_change { kind, gateway, id, target, value } = row;
    let (id, region) = (EntityId(id), RegionKey(target));
    let add = |placement| (id.0 != 0).then_some(Change::Add { id, placement, value });
    let store = |which| Change::SetEntityMask { id, which, mask: GatewayMask(target) };
    let names_gateway =
        (NEARCAST_CHANGE_SUBSCRIBE..=NEARCAST_CHANGE_REMOVE_GATEWAY).contains(&kind);
    Some(match kind {
        _ if names_gateway && !is_gateway(gateway) => return None,
        NEARCAST_CHANGE_ADD => add(Placement::Region(region))?,
        NEARCAST_CHANGE_ADD_WIDE => add(Placement::Wide)?,
        NEARCAST_CHANGE_ADD_GLOBAL => add(Placement::Global)?,
        NEARCAST_CHANGE_MOVE => Change::Move { id, region },
        NEARCAST_CHANGE_SET_CARRIER => Change::SetCarrier { id, carrier: EntityId(target) },
        NEARCAST_CHANGE_REMOVE => Change::Remove { id },
        NEARCAST_CHANGE_SUBSCRIBE => Change::Subscribe { gateway, region },
        NEARCAST_CHANGE_UNSUBSCRIBE => Change::Unsubscribe { gateway, region },
        NEARCAST_CHANGE_ADD_GATEWAY => Change::AddGateway { gateway },
        NEARCAST_CHANGE_REMOVE_GATEWAY => Change::RemoveGateway { gateway },
        NEARCAST_CHANGE_SET_STICKY_MASK => store(MASKS[0]),
        NEARCAST_CHANGE_SET_WIDE_MASK => store(MASKS[1]),
        NEARCAST_CHANGE_SET_REACH_MASK => store(MASKS[2]),
        _ => return None,
    })
}

/// What each row of a batch has earned, given those that the model skipped.
fn earned(changes: &[Change<u64>], skipped: &[usize]) -> Vec<Refusal> {
    let mut rows = vec![Refusal::NONE; changes.len()];
    for &row in skipped {
        rows[row] = unknown(true)
            | match changes[row] {
                Change::Move { .. } => invalid(true) | Refusal::of(NEARCAST_ERROR_CARRIED),
                _ => Refusal::of(NEARCAST_ERROR_CYCLE),
            };
    }
    rows
}

impl Trial {
    pub(super) fn holders(&self, host: &mut Host) -> Holders {
        let model = self.model();
        let describe = |(id, mask): (EntityId, GatewayMask)| {
            let depth = model.carriers(id).len();
            host.spend(2 + depth);
            (id.0, (mask.0, depth))
        };
        model.holders().into_iter().map(describe).collect()
    }

    fn row(&self, host: &mut Host) -> nearcast_change {
        let (index, region) = (self.index(), self.index().regions.any(host));
        let (kind, target) = match host.below(200) {
            _ if host.one_in(self.mask_rarity) => {
                (NEARCAST_CHANGE_SET_STICKY_MASK + host.below(3) as u32, mask(host))
            }
            0..44 => (NEARCAST_CHANGE_ADD, region),
            44..50 => (NEARCAST_CHANGE_ADD_WIDE, region),
            50..56 => (NEARCAST_CHANGE_ADD_GLOBAL, region),
            56..80 => (NEARCAST_CHANGE_MOVE, region),
            80..126 => (NEARCAST_CHANGE_SET_CARRIER, index.carrier(host)),
            126..142 => (NEARCAST_CHANGE_REMOVE, region),
            142..174 => (NEARCAST_CHANGE_SUBSCRIBE, region),
            174..190 => (NEARCAST_CHANGE_UNSUBSCRIBE, region),
            190..197 => (NEARCAST_CHANGE_ADD_GATEWAY, region),
            197..199 => (NEARCAST_CHANGE_REMOVE_GATEWAY, region),
            _ => (host.pick(&[0, 14, u32::MAX]), region),
        };
        // A bad gateway refuses the batch, so long ones would never be accepted at the usual rate.
        let gateway = Some(gateway(host)).filter(|&gateway| is_gateway(gateway) || host.one_in(8));
        nearcast_change {
            kind,
            gateway: gateway.unwrap_or(-1),
            id: index.id(host),
            target,
            value: region,
        }
    }

    pub(super) fn publish_some(&mut self, host: &mut Host) -> Step {
        let count = host.batch_length(self.index().ids.count);
        let rows = host.rows(count, |host| self.row(host));
        self.publish(host, &rows)
    }

    pub(super) fn publish(&mut self, host: &mut Host, rows: &[nearcast_change]) -> Step {
        let changes: Option<Vec<_>> = rows.iter().map(convert).collect();
        let (before, handover) = (self.holders(host), self.scope.or_none(host));
        let (mut publication, mut old) = (host.optional(), host.optional_column(rows.len()));
        call!(
            host,
            invalid(changes.is_none()),
            nearcast_publisher_publish(
                self.publisher,
                self.index().index,
                OrZero(handover),
                rows,
                Rows(rows.len()),
                publication.as_mut(),
                old.as_deref_mut()
            )
        )?;
        let changes = changes.unwrap();
        let (skipped, displaced) = self.record(&changes);
        let mut values: Vec<u64> = vec![blank(); rows.len()];
        displaced.into_iter().for_each(|(row, value)| values[row] = value);
        agree(old, values);
        let earned = earned(&changes, &skipped);
        self.check_publication(host, &before, &changes, publication, &earned, handover.bits != 0)
    }

    pub(super) fn move_some(&mut self, host: &mut Host) -> Step {
        let (index, count) = (self.index(), host.batch_length(self.index().ids.count));
        let rows = host.rows(count, |host| (index.id(host), index.regions.any(host)));
        let (ids, regions): (Vec<u64>, Vec<u64>) = rows.iter().copied().unzip();
        let (before, count) = (self.holders(host), Rows(rows.len()));
        let publication = offer!(
            host,
            Refusal::NONE,
            nearcast_publisher_move_and_publish(
                self.publisher,
                index.index,
                &ids[..],
                &regions[..],
                count
            )
        )?;
        let change = |(id, region)| Change::Move { id: EntityId(id), region: RegionKey(region) };
        let changes: Vec<_> = rows.into_iter().map(change).collect();
        let (skipped, _) = self.record(&changes);
        self.check_publication(
            host,
            &before,
            &changes,
            publication,
            &earned(&changes, &skipped),
            false,
        )
    }

    pub(super) fn check_publication(
        &mut self,
        host: &mut Host,
        before: &Holders,
        changes: &[Change<u64>],
        publication: Option<nearcast_publication>,
        earned: &[Refusal],
        has_handover: bool,
    ) -> Step {
        let after = self.holders(host);
        let is_silent = |id: &u64| has_handover && self.scope.followers.contains(id);
        // Nobody has the entity that took a removed one's id.
        let mut kept = before.clone();
        for change in changes {
            if let Change::Remove { id } = change {
                kept.remove(&id.0);
            }
        }
        self.lists = [(&after, &kept), (before, &after)].map(|(these, others)| {
            let only_here = |(&id, &(mask, depth)): (&u64, &(u64, usize))| {
                let mask = mask & !others.get(&id).map_or(0, |other| other.0);
                (mask != 0 && !is_silent(&id)).then_some((id, (mask, depth)))
            };
            these.iter().filter_map(only_here).collect()
        });
        let counts = publication.map(|found| [found.spawn_count, found.forget_count]);
        agree(counts, self.lists.each_ref().map(|list| list.len() as u32));
        check_report(publication.map(|found| found.report), earned);
        self.read_lists(host)
    }

    pub(super) fn read_lists(&self, host: &mut Host) -> Step {
        let (publisher, [spawns, forgets]) = (self.publisher, &self.lists);
        let check = |found: Vec<nearcast_notice>, expected: &Holders| {
            let masks: Vec<_> = expected.iter().map(|(&id, &(mask, _))| (id, mask)).collect();
            assert_eq!(sorted(found.iter().map(|notice| (notice.id, notice.gateways))), masks);
            assert!(found.is_sorted_by_key(|notice| expected[&notice.id].1), "{found:?}");
        };
        check(
            list!(host, Refusal::NONE, spawns.len(), nearcast_publisher_spawns(publisher))?,
            spawns,
        );
        let mut found =
            list!(host, Refusal::NONE, forgets.len(), nearcast_publisher_forgets(publisher))?;
        found.reverse();
        check(found, forgets);
        host.reach_if(forgets.values().any(|&(_, depth)| depth > 2), "a deep rider forgotten");
        Ok(())
    }
}
