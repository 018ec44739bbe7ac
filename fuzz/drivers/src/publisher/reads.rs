//! Questions about a publisher: masks, groups and the picture.

use std::collections::{BTreeMap, BTreeSet};

use nearcast::EntityId;
use nearcast::ffi::index::NEARCAST_PLACEMENT_REGION;
use nearcast::ffi::picture::*;
use nearcast::ffi::publisher::*;

use super::{MASKS, Source, Trial, gateway, mask, mask_where};
use crate::host::*;
use crate::{picture, receiver, regions};

const NONE: Refusal = Refusal::NONE;

/// For each mask, 0 included, its regions and how many items they hold.
pub(super) type Groups = BTreeMap<u64, (Vec<u64>, usize)>;

impl Trial {
    pub(super) fn read(&mut self, host: &mut Host) -> Step {
        match host.below(16) {
            0..3 => self.read_region_masks(host),
            3..5 => self.read_entity_masks(host),
            5..8 => self.read_wide_mask(host),
            8..11 => self.build_groups(host),
            11..13 => self.read_groups(host),
            13 if host.one_in(3) => self.picture(host),
            _ => self.read_lists(host),
        }
    }

    fn gateways_that(&self, want: impl Fn(&receiver::Model) -> bool) -> u64 {
        mask_where(|gateway| match self.sources.get(&gateway) {
            None => false,
            Some(Source::Receiver(which)) => want(&self.receivers[*which].model),
            Some(Source::Gone(model)) => want(model),
        })
    }

    fn read_region_masks(&self, host: &mut Host) -> Step {
        let (gateway, sticky) = (gateway(host), mask(host));
        let bit = compute!(host, nearcast_publisher_bit(gateway));
        assert_eq!(bit, mask_where(|other| other == gateway));

        let [from, to] = [(); 2].map(|()| self.index().regions.any(host));
        let (old, new) = (self.mask_of(from), self.mask_of(to));
        let but = |sticky: u64| nearcast_rebucket {
            spawn: new & !old & !sticky,
            forget: old & !new & !sticky,
        };
        assert_eq!(old, ask!(host, NONE, nearcast_publisher_mask_of(self.publisher, from))?);
        assert_eq!(
            but(0),
            ask!(host, NONE, nearcast_publisher_rebucket(self.publisher, from, to))?
        );
        assert_eq!(
            but(sticky),
            ask!(host, NONE, nearcast_publisher_rebucket_bits(old, new, sticky))?
        );
        Ok(())
    }

    fn read_entity_masks(&self, host: &mut Host) -> Step {
        let (publisher, id, number) = (self.publisher, self.index().ids.any(host), host.below(4));
        let named = self.gateways_that(|wants| wants.entities.contains(&id));
        assert_eq!(named, ask!(host, NONE, nearcast_publisher_explicit_mask(publisher, id))?);
        let refusal = invalid(number == MASKS.len());
        let found =
            ask!(host, refusal, nearcast_publisher_get_entity_mask(publisher, id, number as u32))?;
        let stored = self.model().masks.get(&(EntityId(id), MASKS[number]));
        assert_eq!(stored.map_or(0, |mask| mask.0), found);
        Ok(())
    }

    fn read_wide_mask(&self, host: &mut Host) -> Step {
        let (grid, salt) = (regions::grid(host, 6), self.index().regions.any(host));
        let (at @ [x, y, z], radius) = (regions::position(host, &grid), regions::radius(host));
        let is_good = grid.is_valid() && grid.is_position(at) && radius >= 0.0;
        let found = ask!(
            host,
            invalid(!is_good),
            nearcast_publisher_wide_mask(self.publisher, &grid.raw(), salt, x, y, z, radius)
        )?;
        let is_in_reach = |focus: &u64| grid.sqr_distance(focus ^ salt, at) <= radius * radius;
        assert_eq!(self.gateways_that(|wants| wants.foci.iter().any(is_in_reach)), found);
        Ok(())
    }

    fn build_groups(&mut self, host: &mut Host) -> Step {
        let index = host.rarely(8, self.index().index, &[Default::default()]);
        call!(host, NONE, nearcast_publisher_build_groups(self.publisher, OrZero(index)))?;
        self.groups.clear();
        for ((placement, region), items) in self.index().buckets(host) {
            if placement == NEARCAST_PLACEMENT_REGION && index.bits != 0 {
                let group = self.groups.entry(self.mask_of(region)).or_default();
                group.0.push(region);
                group.1 += items.len();
            }
        }
        self.read_groups(host)
    }

    pub(super) fn read_groups(&self, host: &mut Host) -> Step {
        let (publisher, mut wanted) = (self.publisher, self.groups.clone());
        wanted.remove(&0);
        let subscribed: BTreeSet<_> =
            self.model().subscriptions.iter().map(|pair| pair.1).collect();
        let entities = |groups: &Groups| groups.values().map(|group| group.1 as u64).sum();
        let totals = nearcast_publisher_totals {
            linked_mask: self.linked_mask(),
            subscribed_regions: subscribed.len() as u64,
            total_entities: entities(&self.groups),
            filtered_entities: entities(&wanted),
        };
        assert_eq!(totals, ask!(host, NONE, nearcast_publisher_get_totals(publisher))?);

        let groups: Vec<nearcast_group> =
            list!(host, NONE, wanted.len(), nearcast_publisher_groups(publisher))?;
        let count = wanted.values().map(|group| group.0.len()).sum();
        let mut regions =
            list!(host, NONE, count, nearcast_publisher_group_regions(publisher))?.into_iter();
        let describe = |group: &nearcast_group| {
            let regions = sorted(regions.by_ref().take(group.region_count as usize));
            (group.mask, (regions, group.entity_count as usize))
        };
        assert_eq!(groups.iter().map(describe).collect::<Groups>(), wanted);
        Ok(())
    }

    fn picture(&self, host: &mut Host) -> Step {
        let ((mut options, bad_frame), grid) = (picture::framed(host)?, regions::grid(host, 2));
        let chosen = gateway(host);
        (options.gateway, options.salt) = (host.pick(&[chosen, -1]), host.rarely(4, 0, &[!0]));
        let depth = grid.axes()[grid.axes().len() - 1];
        let numbers = [grid.edge[0], grid.edge[depth], grid.offset[0], grid.offset[depth]];
        let is_good = grid.is_valid()
            && numbers.iter().all(|number| number.abs() <= 1e18)
            && (-1..NEARCAST_MAX_GATEWAYS).contains(&options.gateway);
        picture::check(|short, svg, count| {
            let capacity = svg.len();
            call!(
                host,
                (bad_frame | invalid(!is_good)).or_else(short),
                nearcast_publisher_picture(
                    self.publisher,
                    self.index().index,
                    &grid.raw(),
                    Options(Some(&mut options)),
                    svg,
                    capacity,
                    count
                )
            )
        })
    }
}
