//! Ticks, whole and split, and their results.

use nearcast::ffi::world::tick::*;

use super::Trial;
use super::model::News;
use super::queries::constant_and_name;
use crate::host::*;

/// An observer, its leaves and its enters.
type Lists = (u64, Vec<u64>, Vec<u64>);

fn lists(news: &News) -> Lists {
    (news.observer, news.leaves.iter().map(|leave| leave.0).collect(), news.enters.clone())
}

impl Trial {
    pub(super) fn tick(&mut self, host: &mut Host) -> Step {
        let mut summary = blank();
        call!(host, self.busy(), nearcast_world_tick(self.world, Some(&mut summary)))?;
        self.check_tick(host, summary)
    }

    pub(super) fn begin_tick(&mut self, host: &mut Host) -> Step {
        let parts = host.pick(&[3, 1, 2, 7, 7, 64, NEARCAST_MAX_PARTS, 0, NEARCAST_MAX_PARTS + 1]);
        let refusal = self.busy() | invalid(!(1..=NEARCAST_MAX_PARTS).contains(&parts));
        call!(host, refusal, nearcast_world_begin_tick(self.world, parts))?;
        self.parts = Some(parts);
        Ok(())
    }

    /// Runs any part, perhaps for the second time, or ends the tick.
    pub(super) fn continue_tick(&mut self, host: &mut Host) -> Step {
        let not_begun = when(self.parts.is_none(), NEARCAST_ERROR_OUT_OF_ORDER);
        if !host.one_in(3) {
            let parts = self.parts.unwrap_or(1);
            let part = host.up_to(parts.into()) as u32;
            let refusal = not_begun.or_else(invalid(part >= parts));
            return call!(host, refusal, nearcast_world_run_part(self.world, part));
        }
        let mut summary = blank();
        call!(host, not_begun, nearcast_world_end_tick(self.world, Some(&mut summary)))?;
        self.parts = None;
        self.check_tick(host, summary)
    }

    /// Several ticks of one mood: nothing moves, little does, or all of it.
    pub(super) fn play(&mut self, host: &mut Host) {
        let (ticks, mood) = (host.pick(&[3, 8, 20]), host.below(7));
        host.repeat(ticks, |host| {
            let _ = match mood {
                0 => Ok(()),
                1 | 2 => self.move_few(host),
                3 => self.set_foci(host),
                4 => self.touch(host),
                _ => self.move_many(host),
            };
            if self.model.update_options.is_some() {
                let _ = self.acknowledge(host);
            }
            if host.one_in(4) {
                let _ = self.edit(host);
            }
            let _ = self.tick(host).and_then(|()| self.query(host));
        });
    }

    fn check_tick(&mut self, host: &mut Host, summary: nearcast_tick_summary) -> Step {
        host.take_care();
        let (entities, observers) = (self.model.entities.len(), self.model.observers.len());
        let views: usize = self.model.observers.values().map(|it| it.views.len()).sum();
        host.spend(entities * (observers + views / 8));
        let ids = (summary.leave_count + summary.enter_count) as usize;
        let changes = summary.change_count as usize;
        let room = (Buffer::with_capacity(changes, changes), Buffer::with_capacity(ids, ids));
        let found = self.read_into(host, room)?;

        let enters_only = found.iter().map(|(observer, _, enters)| News {
            observer: *observer,
            leaves: Vec::new(),
            enters: enters.clone(),
        });
        self.model.tick(&Vec::from_iter(enters_only), summary.was_limited == 1);
        let news = &self.model.news;
        assert_eq!(found, Vec::from_iter(news.iter().map(lists)), "tick {}", self.model.ticks);
        let leaves: usize = news.iter().map(|news| news.leaves.len()).sum();
        assert_eq!(summary.leave_count as usize, leaves);
        host.reach_if(summary.was_limited == 1, "a limited tick");
        host.reach_if(observers > 64 && found.len() > 32, "news for a crowd of observers");
        host.reach_if(entities > 100 && leaves == 1, "one leave in a large world");

        let _ = self.read_reasons(host);
        if self.model.update_options.is_some() {
            self.read_updates(host, true)?;
            let _ = self.explain_update(host, true);
        }
        Ok(())
    }

    pub(super) fn read_reasons(&self, host: &mut Host) -> Step {
        let mut expected = Vec::new();
        for news in &self.model.news {
            for (constant, name) in news.leaves.iter().map(|leave| constant_and_name(leave.1)) {
                expected.push(constant as u8);
                host.reach(name);
            }
            expected.extend(news.enters.iter().map(|_| NEARCAST_NO_REASON));
        }
        let found =
            list!(host, self.busy(), expected.len(), nearcast_world_read_reasons(self.world))?;
        assert_eq!(found, expected, "the reasons for {:?}", self.model.news);
        Ok(())
    }

    pub(super) fn read_changes(&self, host: &mut Host) -> Step {
        let news = &self.model.news;
        let ids = news.iter().map(|news| news.leaves.len() + news.enters.len()).sum();
        let room = (Buffer::new(host, news.len()), Buffer::new(host, ids));
        assert_eq!(self.read_into(host, room)?, Vec::from_iter(news.iter().map(lists)));
        Ok(())
    }

    fn read_into(
        &self,
        host: &mut Host,
        (mut changes, mut ids): (Buffer<nearcast_world_change>, Buffer<u64>),
    ) -> Step<Vec<Lists>> {
        let outcome = call!(
            host,
            self.busy().or_else(changes.refusal() | ids.refusal()),
            nearcast_world_read_changes(
                self.world,
                &mut changes.items[..],
                changes.capacity,
                &mut changes.count,
                &mut ids.items[..],
                ids.capacity,
                &mut ids.count
            )
        );
        let (changes, ids) = (changes.take(outcome), ids.take(outcome)?);
        let news = |change: &nearcast_world_change| {
            let (leaves, rest) = ids[change.first as usize..].split_at(change.leave_count as usize);
            (change.observer, leaves.to_vec(), rest[..change.enter_count as usize].to_vec())
        };
        Ok(changes?.iter().map(news).collect())
    }

    pub(super) fn get_stats(&self, host: &mut Host) -> Step {
        let mut stats: nearcast_world_stats = blank();
        let size = size_of_val(&stats);
        call!(host, self.busy(), nearcast_world_get_stats(self.world, &mut stats, Size(size)))?;
        assert_eq!(
            (stats.ticks, stats.entities as usize, stats.observers as usize),
            (self.model.ticks, self.model.entities.len(), self.model.observers.len())
        );
        assert_eq!(stats.rows_skipped, self.rows_skipped);
        let updates = self.model.updates.values().map(|list| list.len() as u64);
        assert_eq!(stats.updates, updates.sum());
        Ok(())
    }
}
