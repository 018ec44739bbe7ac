//! Questions about an index, and its buckets.

use std::collections::BTreeMap;

use nearcast::EntityId;
use nearcast::ffi::index::*;
use nearcast::ffi::index_read::*;
use nearcast::index::Placement;

use super::{Trial, raw_placement};
use crate::host::*;

const NONE: Refusal = Refusal::NONE;

/// The ids and values in each bucket that has any.
pub(crate) type Buckets = BTreeMap<(u32, u64), Vec<(u64, u64)>>;

fn place(placement: Option<Placement>) -> nearcast_place {
    let (found, (placement, region)) = placement.map_or((0, (0, 0)), |at| (1, raw_placement(at)));
    nearcast_place { found, placement, region }
}

#[track_caller]
fn check_bucket(buckets: &Buckets, bucket: (u32, u64), entries: &[nearcast_entry]) {
    let found = sorted(entries.iter().map(|entry| (entry.id, entry.value)));
    assert_eq!(found, buckets.get(&bucket).cloned().unwrap_or_default(), "bucket {bucket:?}");
}

impl Trial {
    pub(crate) fn buckets(&self, host: &mut Host) -> Buckets {
        host.spend(self.model.items.len());
        let mut buckets = Buckets::new();
        for (&id, item) in &self.model.items {
            let bucket = raw_placement(self.model.placement(id).unwrap());
            buckets.entry(bucket).or_default().push((id.0, item.value));
        }
        buckets
    }

    pub(super) fn read(&self, host: &mut Host) -> Step {
        if host.one_in(2) {
            let id = self.ids.any(host);
            return self.read_item(host, id);
        }
        let buckets = self.buckets(host);
        match host.below(4) {
            0 => self.read_totals(host, &buckets),
            1 => {
                let regions = self.regions.some(host);
                self.read_regions(host, &buckets, &regions)
            }
            _ => {
                let bucket = (host.rarely(3, 0, &[1, 2, 1, 2, 3]), self.regions.any(host));
                self.read_bucket(host, &buckets, bucket)
            }
        }
    }

    pub(super) fn read_all(&self, host: &mut Host) -> Step {
        let buckets = self.buckets(host);
        (0..self.ids.count).for_each(|number| _ = self.read_item(host, self.ids.nth(number)));
        buckets.keys().for_each(|&bucket| _ = self.read_bucket(host, &buckets, bucket));
        self.read_totals(host, &buckets)
    }

    fn read_item(&self, host: &mut Host, id: u64) -> Step {
        let (index, item) = (self.index, self.model.items.get(&EntityId(id)));
        let (carriers, carried) = (self.model.carriers(EntityId(id)), self.carried(host, id));
        macro_rules! compare {
            ($($function:ident == $expected:expr),*) => {
                $(agree(Some(ask!(host, NONE, $function(index, id))?), $expected);)*
            };
        }
        compare!(
            nearcast_index_contains == u32::from(item.is_some()),
            nearcast_index_get_placement == place(self.model.placement(EntityId(id))),
            nearcast_index_get_own_placement == place(item.map(|item| item.own)),
            nearcast_index_carrier_of == item.map_or(0, |item| item.link.0),
            nearcast_index_root_of == carriers.last().map_or(id, |root| root.0),
            nearcast_index_depth_of == carriers.len() as u32,
            nearcast_index_has_carried == u32::from(!carried.is_empty())
        );
        let mut found: u32 = blank();
        let value = ask!(host, NONE, nearcast_index_get_value(index, id, &mut found))?;
        assert_eq!(item.map_or((0, 0), |item| (1, item.value)), (found, value));
        let found = list!(host, NONE, carried.len(), nearcast_index_collect_carried(index, id))?;
        assert_eq!(carried, found);
        host.reach_if(carriers.len() > 8, "a long chain");
        host.reach_if(item.is_none() && carried.len() > 8, "a crowd that waits for its carrier");
        Ok(())
    }

    fn read_totals(&self, host: &mut Host, buckets: &Buckets) -> Step {
        let in_regions = buckets.keys().filter(|bucket| bucket.0 == NEARCAST_PLACEMENT_REGION);
        let regions: Vec<u64> = in_regions.map(|bucket| bucket.1).collect();
        let size = |placement| buckets.get(&(placement, 0)).map_or(0, Vec::len) as u32;
        let totals = nearcast_index_totals {
            items: self.model.items.len() as u32,
            regions: regions.len() as u32,
            wide: size(NEARCAST_PLACEMENT_WIDE),
            global: size(NEARCAST_PLACEMENT_GLOBAL),
        };
        assert_eq!(totals, ask!(host, NONE, nearcast_index_get_totals(self.index))?);
        let found = list!(host, NONE, regions.len(), nearcast_index_regions(self.index))?;
        assert_eq!(regions, sorted(found));
        Ok(())
    }

    fn read_bucket(&self, host: &mut Host, buckets: &Buckets, (kind, region): (u32, u64)) -> Step {
        let bucket = (kind, if kind == NEARCAST_PLACEMENT_REGION { region } else { 0 });
        let (index, size) = (self.index, buckets.get(&bucket).map_or(0, Vec::len));
        let refusal = invalid(kind > NEARCAST_PLACEMENT_GLOBAL);
        if host.one_in(2) {
            assert_eq!(
                size,
                ask!(host, refusal, nearcast_index_bucket_entry_count(index, kind, region))?
            );
        }
        let entries = list!(host, refusal, size, nearcast_index_read_bucket(index, kind, region))?;
        check_bucket(buckets, bucket, &entries);
        let usual = host.below(size + 1);
        let position = host.rarely(16, usual, &[usize::MAX, u32::MAX as usize]);
        let refusal = invalid(position >= size);
        let entry =
            ask!(host, refusal, nearcast_index_bucket_entry(index, kind, region, position))?;
        assert_eq!(entries[position], entry);
        Ok(())
    }

    fn read_regions(&self, host: &mut Host, buckets: &Buckets, regions: &[u64]) -> Step {
        let mut borders = vec![0];
        for &region in regions {
            let size = buckets.get(&(NEARCAST_PLACEMENT_REGION, region)).map_or(0, Vec::len);
            borders.push(borders[borders.len() - 1] + size);
        }
        let (total, mut ends) = (borders[regions.len()], host.optional_column(regions.len()));
        host.spend(total);
        let entries = list!(
            host,
            NONE,
            total,
            nearcast_index_read_regions(
                self.index,
                regions,
                Rows(regions.len()),
                ends.as_deref_mut()
            )
        )?;
        agree(ends, borders[1..].to_vec());
        for (&region, span) in regions.iter().zip(borders.windows(2)) {
            check_bucket(buckets, (NEARCAST_PLACEMENT_REGION, region), &entries[span[0]..span[1]]);
        }
        Ok(())
    }
}
