//! Updates: their settings, touches, answers and lists.

use nearcast::ffi::world::updates::*;
use nearcast::world::{UpdateOptions, Wait};

use super::Trial;
use super::queries::{check_text, ids_of};
use crate::host::*;

fn constant_and_name(wait: Wait) -> (u32, &'static str) {
    match wait {
        Wait::NotHeld => (NEARCAST_WAIT_NOT_HELD, "wait: not held"),
        Wait::UpToDate => (NEARCAST_WAIT_UP_TO_DATE, "wait: up to date"),
        Wait::Paused => (NEARCAST_WAIT_PAUSED, "wait: paused"),
        Wait::Period => (NEARCAST_WAIT_PERIOD, "wait: period"),
        _ => (NEARCAST_WAIT_BYTES, "wait: bytes"),
    }
}

impl Trial {
    /// What a call about updates earns: `later` counts only once they are enabled.
    fn once_enabled(&self, later: Refusal) -> Refusal {
        self.busy() | invalid(self.model.update_options.is_none()).or_else(later)
    }

    pub(super) fn enable_updates(&mut self, host: &mut Host) -> Step {
        let mut given: nearcast_update_options = defaults!(host, nearcast_update_options_init)?;
        given.moved_fields = host.rarely(3, given.moved_fields, &[0, 6, u32::MAX]);
        given.owner_fields = host.pick(&[given.owner_fields, 4, 4 | 1 << 31, 1]);
        given.header_bytes = host.rarely(3, given.header_bytes, &[4, 4, 0, 65_535, 65_536]);
        for field in [0, 1, 2, 31] {
            given.field_bytes[field] = host.rarely(3, 0, &[1, 2, 12, 12, 60, 65_535, 65_536]);
        }
        let (mut given, mut options) =
            ((!host.one_in(8)).then_some(given), UpdateOptions::default());
        if let Some(given) = given {
            (options.moved_fields, options.owner_fields) = (given.moved_fields, given.owner_fields);
            (options.header_bytes, options.field_bytes) = (given.header_bytes, given.field_bytes);
        }
        let is_bad =
            options.field_bytes.iter().chain([&options.header_bytes]).any(|&it| it > 65_535);
        call!(
            host,
            self.busy() | invalid(is_bad || self.model.update_options.is_some()),
            nearcast_world_enable_updates(self.world, Options(given.as_mut()))
        )?;
        host.reach_if(!self.model.news.is_empty(), "updates enabled late");
        self.model.enable_updates(options);
        Ok(())
    }

    pub(super) fn set_weight(&mut self, host: &mut Host) -> Step {
        let (id, weight) = (self.entity(host), host.pick(&[2, 1, 3, 254, 255, 255, 0, 256, 257]));
        let refusal = invalid(!(1..=255).contains(&weight)).or_else(self.no_entity(id));
        let refusal = self.once_enabled(refusal);
        call!(host, refusal, nearcast_world_set_entity_weight(self.world, id, weight))?;
        self.model.entity(id).weight = weight;
        Ok(())
    }

    pub(super) fn set_link(&mut self, host: &mut Host, id: u64) -> Step {
        let bytes =
            host.pick(&[NEARCAST_UNLIMITED_BYTES, 0, 0, 1, 3, 10, 40, 200_000, u32::MAX - 1]);
        let ticks =
            host.pick(&[0, 1, 2, 2, 5, 5, NEARCAST_MAX_ACK_TICKS, NEARCAST_MAX_ACK_TICKS + 1]);
        let refusal = invalid(ticks > NEARCAST_MAX_ACK_TICKS).or_else(self.no_observer(id));
        let refusal = self.once_enabled(refusal);
        call!(host, refusal, nearcast_world_set_observer_link(self.world, id, bytes, ticks))?;
        let link = &mut self.model.observer(id).link;
        (link.bytes_per_tick, link.ack_ticks) = (bytes, ticks);
        Ok(())
    }

    pub(super) fn touch(&mut self, host: &mut Host) -> Step {
        let count = host.batch_length(self.model.entities.len() + 1);
        let ids = host.rows(count, |host| self.entity(host));
        let fields = host.rows(count, |host| host.pick(&[2_u32, 4, 1, 0, 1 << 31, u32::MAX]));
        let (id_rows, field_rows) = (Strided::new(host, &ids), Strided::new(host, &fields));
        let mut report = host.optional();
        call!(
            host,
            self.once_enabled(Refusal::NONE) | id_rows.refusal | field_rows.refusal,
            nearcast_world_touch(
                self.world,
                id_rows.first(),
                id_rows.stride,
                field_rows.first(),
                field_rows.stride,
                Rows(count),
                report.as_mut()
            )
        )?;
        check_report(report, &Vec::from_iter(ids.iter().map(|&id| self.no_entity(id))));
        for (id, fields) in ids.into_iter().zip(fields) {
            self.model.entities.entry(id).and_modify(|entity| entity.touched |= fields);
        }
        Ok(())
    }

    pub(super) fn acknowledge(&mut self, host: &mut Host) -> Step {
        let (count, now) = (host.batch_length(self.model.observers.len() + 1), self.model.ticks);
        let acks = host.rows(count, |host| {
            let recent = now.saturating_sub(host.pick(&[0, 0, 1, 2, 4]));
            nearcast_ack {
                observer: self.observer(host),
                tick: host.rarely(8, recent, &[0, 1, now + 1, now + (1 << 32), u64::MAX]),
                is_lost: host.pick(&[0, 1, u32::MAX]),
                reserved: host.rarely(16, 0, &[1]),
            }
        });
        let mut report = host.optional();
        call!(
            host,
            self.once_enabled(Refusal::NONE),
            nearcast_world_acknowledge(self.world, &acks[..], Rows(count), report.as_mut())
        )?;
        let apply = |ack: &nearcast_ack| {
            let refusal = invalid(!(1..=now).contains(&ack.tick));
            let refusal = refusal.or_else(self.no_observer(ack.observer));
            if refusal == Refusal::NONE {
                self.model.observer(ack.observer).link.acknowledge(ack.tick, ack.is_lost != 0);
            }
            refusal
        };
        check_report(report, &Vec::from_iter(acks.iter().map(apply)));
        Ok(())
    }

    pub(super) fn read_updates(&self, host: &mut Host, has_room: bool) -> Step {
        let expected = &self.model.updates;
        let counts = [expected.len(), expected.values().map(|list| list.len()).sum()];
        let (mut lists, mut updates) = match counts {
            [lists, all] if has_room => {
                (Buffer::with_capacity(lists, lists), Buffer::with_capacity(all, all))
            }
            [lists, all] => (Buffer::new(host, lists), Buffer::new(host, all)),
        };
        let outcome = call!(
            host,
            self.once_enabled(lists.refusal() | updates.refusal()),
            nearcast_world_read_updates(
                self.world,
                &mut lists.items[..],
                lists.capacity,
                &mut lists.count,
                &mut updates.items[..],
                updates.capacity,
                &mut updates.count
            )
        );
        let (lists, updates) = (lists.take(outcome), updates.take(outcome)?);
        assert!(updates.iter().all(|update| update.reserved == 0));
        for (list, (&observer, expected)) in lists?.iter().zip(expected) {
            let found = ids_of(list, &updates).iter().map(|update| (update.entity, update.fields));
            let expected = Vec::from_iter(expected.clone());
            assert_eq!((list.id, sorted(found)), (observer, expected), "tick {}", self.model.ticks);
        }
        Ok(())
    }

    /// The period and the reason to wait are compared only if the world `has_just_ticked`.
    pub(super) fn explain_update(&self, host: &mut Host, has_just_ticked: bool) -> Step {
        let (world, observer, entity) = (self.world, self.observer(host), self.entity(host));
        let refusal = self.once_enabled(self.no_observer(observer) | self.no_entity(entity));
        let (mut found, size) = (blank(), size_of::<nearcast_update_explanation>());
        call!(
            host,
            refusal,
            nearcast_world_explain_update(world, observer, entity, &mut found, Size(size))
        )?;
        let mut expected = nearcast_update_explanation { size: size as u32, ..found };
        (expected.pending_fields, expected.last_sent) = self.model.pending(observer, entity);
        if has_just_ticked {
            let (wait, period) = self.model.wait(observer, entity);
            let (constant, name) = constant_and_name(wait);
            (expected.wait, expected.period) = (constant, period);
            host.reach(name);
        }
        assert_eq!(found, expected, "observer {observer}, entity {entity}");
        check_text(host, Refusal::NONE, |host, refusal, text, count| {
            let capacity = text.len();
            call!(
                host,
                refusal,
                nearcast_world_explain_update_text(world, observer, entity, text, capacity, count)
            )
        })
    }

    pub(super) fn get_link_stats(&self, host: &mut Host, id: u64) -> Step {
        let (mut found, size) = (blank(), size_of::<nearcast_link_stats>());
        let refusal = self.once_enabled(self.no_observer(id));
        call!(
            host,
            refusal,
            nearcast_world_get_link_stats(self.world, id, &mut found, Size(size))
        )?;
        let stats = self.model.link_stats(id);
        let expected = nearcast_link_stats {
            size: size as u32,
            bytes_per_tick: stats.bytes_per_tick,
            ack_ticks: stats.ack_ticks,
            updates: stats.updates as u32,
            bytes_used: stats.bytes_used,
            pairs_waiting: stats.pairs_waiting as u32,
            oldest_wait: stats.oldest_wait,
            lists_unanswered: stats.lists_unanswered as u64,
            lists_lost: stats.lists_lost,
            lists_timed_out: stats.lists_timed_out,
        };
        assert_eq!(expected, found, "observer {id}");
        host.reach_if(stats.lists_lost != 0, "a lost list");
        host.reach_if(stats.lists_timed_out != 0, "a timeout");
        Ok(())
    }
}
