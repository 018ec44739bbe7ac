//! An interest index, and the calls that change it.

#[path = "../../../../tests/core/model.rs"]
#[allow(dead_code, reason = "some of it checks the Rust API")]
mod model;
mod reads;

use nearcast::EntityId;
use nearcast::ffi::index::*;
use nearcast::ffi::index_batch::*;
use nearcast::index::{CarrierLink, Placement};
use nearcast::region::RegionKey;

use crate::host::*;
use crate::regions;
pub(crate) use model::Model;

pub(crate) struct Trial {
    pub(crate) index: nearcast_index,
    pub(crate) model: Model,
    pub(crate) ids: Pool,
    pub(crate) regions: Pool,
    /// A few make crowds, and many make chains.
    carriers: Pool,
}

/// A `NEARCAST_PLACEMENT_*` and a region, which is 0 in the two lists.
pub(crate) fn raw_placement(placement: Placement) -> (u32, u64) {
    match placement {
        Placement::Region(region) => (NEARCAST_PLACEMENT_REGION, region.0),
        Placement::Wide => (NEARCAST_PLACEMENT_WIDE, 0),
        Placement::Global => (NEARCAST_PLACEMENT_GLOBAL, 0),
    }
}

/// What an output holds if it is written only when there is a value.
pub(crate) fn or_blank(value: Option<u64>) -> u64 {
    value.unwrap_or(blank())
}

impl Trial {
    /// Seldom 0, which would refuse most long batches.
    pub(crate) fn id(&self, host: &mut Host) -> u64 {
        if host.one_in(250) { 0 } else { self.ids.nth(1 + host.below(self.ids.count - 1)) }
    }

    pub(crate) fn carrier(&self, host: &mut Host) -> u64 {
        if host.one_in(4) { 0 } else { self.carriers.any(host) }
    }

    pub(crate) fn placement(&self, host: &mut Host) -> Placement {
        let region = Placement::Region(RegionKey(self.regions.any(host)));
        host.rarely(5, region, &[Placement::Wide, Placement::Global])
    }

    pub(crate) fn carried(&self, host: &mut Host, id: u64) -> Vec<u64> {
        let carried: Vec<u64> = self.model.carried(EntityId(id)).iter().map(|id| id.0).collect();
        host.spend(self.model.items.len() * (1 + carried.len()) / 8);
        carried
    }

    /// Moves an item of the model, and returns what that row of a batch has earned.
    fn move_in_model(&mut self, id: u64, region: u64) -> Refusal {
        let has_moved = self.model.move_to(EntityId(id), RegionKey(region));
        let Some(item) = self.model.items.get(&EntityId(id)) else { return unknown(true) };
        when(item.link != EntityId::NONE, NEARCAST_ERROR_CARRIED)
            | invalid(!has_moved && item.own.region().is_none())
    }

    fn link_in_model(&mut self, id: u64, carrier: u64) -> u32 {
        match self.model.set_carrier(EntityId(id), EntityId(carrier)) {
            CarrierLink::Unchanged => NEARCAST_LINK_UNCHANGED,
            CarrierLink::Linked => NEARCAST_LINK_LINKED,
            CarrierLink::Detached => NEARCAST_LINK_DETACHED,
            CarrierLink::UnknownItem => NEARCAST_LINK_UNKNOWN_ITEM,
            CarrierLink::Cycle => NEARCAST_LINK_CYCLE,
        }
    }

    pub(crate) fn change_one(&mut self, host: &mut Host, id: u64) -> Step {
        let (index, value, none) = (self.index, host.up_to(255) << 56 | id >> 8, Refusal::NONE);
        match host.below(16) {
            0..5 => {
                let (placement, refusal) = (self.placement(host), invalid(id == 0));
                let old = match placement {
                    Placement::Region(RegionKey(region)) => {
                        offer!(host, refusal, nearcast_index_add(index, id, region, value))
                    }
                    Placement::Wide => {
                        offer!(host, refusal, nearcast_index_add_wide(index, id, value))
                    }
                    Placement::Global => {
                        offer!(host, refusal, nearcast_index_add_global(index, id, value))
                    }
                }?;
                agree(old, or_blank(self.model.add(EntityId(id), placement, value)));
            }
            5..8 => {
                let region = self.regions.any(host);
                let moved = offer!(host, none, nearcast_index_move(index, id, region))?;
                agree(moved, u32::from(self.move_in_model(id, region) == none));
            }
            8 => {
                let found = offer!(host, none, nearcast_index_set_value(index, id, value))?;
                let item = self.model.items.get_mut(&EntityId(id));
                agree(found, u32::from(item.map(|item| item.value = value).is_some()));
            }
            9..14 => {
                let carrier = self.carrier(host);
                let link = offer!(host, none, nearcast_index_set_carrier(index, id, carrier))?;
                agree(link, self.link_in_model(id, carrier));
            }
            _ => {
                host.spend(self.model.items.len() / 8);
                let mut found = host.optional();
                let old = offer!(host, none, nearcast_index_remove(index, id, found.as_mut()))?;
                let removed = self.model.remove(EntityId(id));
                agree(found, u32::from(removed.is_some()));
                agree(old, or_blank(removed));
            }
        }
        Ok(())
    }

    fn add_many(&mut self, host: &mut Host, ids: &[u64], pool: Pool) -> Step {
        let regions = host.rows(ids.len(), |host| pool.any(host));
        let values = host.rows(ids.len(), |host| host.up_to(255));
        let (count, mut old) = (Rows(ids.len()), host.optional_column(ids.len()));
        call!(
            host,
            invalid(ids.contains(&0)),
            nearcast_index_add_batch(
                self.index,
                ids,
                &regions[..],
                &values[..],
                count,
                old.as_deref_mut()
            )
        )?;
        let add = |row: usize| {
            let placement = Placement::Region(RegionKey(regions[row]));
            or_blank(self.model.add(EntityId(ids[row]), placement, values[row]))
        };
        agree(old, (0..ids.len()).map(add).collect());
        Ok(())
    }

    fn move_many(&mut self, host: &mut Host, ids: &[u64]) -> Step {
        let regions = host.rows(ids.len(), |host| self.regions.any(host));
        let count = Rows(ids.len());
        let report = offer!(
            host,
            Refusal::NONE,
            nearcast_index_move_batch(self.index, ids, &regions[..], count)
        )?;
        let rows = ids.iter().zip(regions).map(|(&id, region)| self.move_in_model(id, region));
        check_report(report, &rows.collect::<Vec<_>>());
        Ok(())
    }

    fn link_many(&mut self, host: &mut Host, ids: &[u64]) -> Step {
        let mut carriers = host.rows(ids.len(), |host| self.carrier(host));
        if ids.len() > 1 && host.one_in(4) {
            // A chain, built from either end.
            carriers = ids.to_vec();
            carriers.rotate_left(host.pick(&[1, ids.len() - 1]));
        }
        let (count, mut links) = (Rows(ids.len()), host.optional_column(ids.len()));
        call!(
            host,
            Refusal::NONE,
            nearcast_index_set_carrier_batch(
                self.index,
                ids,
                &carriers[..],
                count,
                links.as_deref_mut()
            )
        )?;
        let rows = ids.iter().zip(carriers).map(|(&id, carrier)| self.link_in_model(id, carrier));
        agree(links, rows.collect());
        Ok(())
    }

    pub(crate) fn remove_many(&mut self, host: &mut Host, ids: &[u64]) -> Step {
        host.spend(ids.len() * self.model.items.len() / 8);
        let (mut removed, mut old) = (host.optional(), host.optional_column(ids.len()));
        call!(
            host,
            Refusal::NONE,
            nearcast_index_remove_batch(
                self.index,
                ids,
                Rows(ids.len()),
                removed.as_mut(),
                old.as_deref_mut()
            )
        )?;
        let values: Vec<_> = ids.iter().map(|&id| self.model.remove(EntityId(id))).collect();
        agree(removed, values.iter().flatten().count());
        agree(old, values.into_iter().map(or_blank).collect());
        Ok(())
    }

    pub(crate) fn change(&mut self, host: &mut Host) -> Step {
        if !host.one_in(4) {
            let id = self.id(host);
            return self.change_one(host, id);
        }
        let count = host.batch_length(self.ids.count);
        let ids = host.rows(count, |host| self.id(host));
        match host.below(32) {
            0..11 => self.add_many(host, &ids, self.regions),
            11..18 => self.move_many(host, &ids),
            18..27 => self.link_many(host, &ids),
            27..31 => self.remove_many(host, &ids),
            _ => {
                call!(host, Refusal::NONE, nearcast_index_clear(self.index))?;
                self.model.items.clear();
                Ok(())
            }
        }
    }

    /// Adds many items, and removes them again.
    pub(crate) fn swell(&mut self, host: &mut Host) -> Step {
        let (ids, mut regions) = (self.strangers(), self.regions);
        regions.count = host.pick(&[regions.count, 4 * SPIKE]);
        self.add_many(host, &ids, regions)?;
        self.link_many(host, &ids[..20])?;
        self.remove_many(host, &ids)
    }

    /// Many small batches of moves, and perhaps other changes between them.
    pub(crate) fn lull(&mut self, host: &mut Host, has_changes: bool) {
        host.repeat(LULL, |host| {
            let id = self.id(host);
            let _ = self.move_many(host, &[id]);
            if has_changes {
                let _ = self.change_one(host, id);
            }
        });
    }

    pub(crate) fn take_pools_from(&mut self, other: &Self) {
        (self.ids, self.regions, self.carriers) = (other.ids, other.regions, other.carriers);
    }

    /// Ids that no other step uses.
    pub(crate) fn strangers(&self) -> Vec<u64> {
        (1000..1000 + SPIKE).map(|number| self.ids.nth(number)).collect()
    }
}

impl Driver for Trial {
    fn create(host: &mut Host) -> Step<Self> {
        let index = ask!(host, Refusal::NONE, nearcast_index_create())?;
        let (ids, regions) = (host.pick(&[7, 25, 25, 120]), host.pick(&[5, 2, 90]));
        let (ids, regions) = (Pool::new(host, ids), Pool::new(host, regions));
        let mut carriers = ids;
        carriers.count = host.pick(&[ids.count, 3]);
        Ok(Self { index, model: Model::default(), ids, regions, carriers })
    }

    fn step(&mut self, host: &mut Host) -> Step {
        match host.below(8) {
            0..5 => self.change(host),
            5..7 => self.read(host),
            _ => regions::ask_something(host),
        }
    }

    fn spike(&mut self, host: &mut Host) -> Step {
        self.swell(host)?;
        self.lull(host, true);
        Ok(())
    }

    fn audit(&mut self, host: &mut Host) -> Step {
        self.read_all(host)
    }

    fn destroy(self, host: &mut Host) {
        destroy!(host, nearcast_index_destroy(self.index));
    }
}
