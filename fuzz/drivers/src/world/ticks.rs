//! Ticks, whole and split, and their results.

use nearcast::ffi::world::tick::*;

use super::Trial;
use super::model::{Model, News};
use crate::host::*;

fn enters(news: &[News]) -> usize {
    news.iter().map(|(_, _, enters)| enters.len()).sum()
}

fn leaves(news: &[News]) -> usize {
    news.iter().map(|(_, leaves, _)| leaves.len()).sum()
}

/// A tick in which no observer's budget is above `share`.
fn rationed(before: &Model, share: u32) -> (Model, Vec<News>) {
    let mut model = before.clone();
    for observer in model.observers.values_mut() {
        let budget = &mut observer.fields.budget;
        *budget = if *budget == 0 { share } else { share.min(*budget) };
    }
    let news = model.tick();
    for (id, observer) in &mut model.observers {
        observer.fields = before.observers[id].fields;
    }
    (model, news)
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
        let (ticks, mood) = (host.pick(&[3, 8, 20]), host.below(6));
        host.repeat(ticks, |host| {
            let _ = match mood {
                0 => Ok(()),
                1 | 2 => self.move_few(host),
                3 => self.set_foci(host),
                _ => self.move_many(host),
            };
            if host.one_in(4) {
                let _ = self.edit(host);
            }
            let _ = self.tick(host).and_then(|()| self.query(host));
        });
    }

    fn check_tick(&mut self, host: &mut Host, summary: nearcast_tick_summary) -> Step {
        host.take_care();
        self.ticks += 1;
        let (entities, observers) = (self.model.entities.len(), self.model.observers.len());
        host.spend(entities * observers);
        let ids = (summary.leave_count + summary.enter_count) as usize;
        let changes = summary.change_count as usize;
        let room = (Buffer::with_capacity(changes, changes), Buffer::with_capacity(ids, ids));
        let found = self.read_into(host, room)?;

        let before = (summary.was_limited == 1).then(|| self.model.clone());
        self.news = self.model.tick();
        assert_eq!(before.is_some(), enters(&self.news) > self.max_enters as usize);
        if let Some(before) = before {
            // Which share the observers get is not promised, only that it acts as a budget.
            let mut tries = (1..=2 * self.max_enters).map(|share| {
                host.spend(entities * observers);
                rationed(&before, share)
            });
            (self.model, self.news) = tries
                .find(|(_, news)| *news == found)
                .unwrap_or_else(|| panic!("no budget gives this limited tick: {found:?}"));
            host.reach("a limited tick");
        }
        assert_eq!(found, self.news, "tick {}", self.ticks);
        assert_eq!(summary.leave_count as usize, leaves(&found));
        host.reach_if(observers > 64 && found.len() > 32, "news for a crowd of observers");
        host.reach_if(entities > 100 && leaves(&found) == 1, "one leave in a large world");
        Ok(())
    }

    pub(super) fn read_changes(&self, host: &mut Host) -> Step {
        let ids = leaves(&self.news) + enters(&self.news);
        let room = (Buffer::new(host, self.news.len()), Buffer::new(host, ids));
        assert_eq!(self.read_into(host, room)?, self.news);
        Ok(())
    }

    fn read_into(
        &self,
        host: &mut Host,
        (mut changes, mut ids): (Buffer<nearcast_world_change>, Buffer<u64>),
    ) -> Step<Vec<News>> {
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
            (self.ticks, self.model.entities.len(), self.model.observers.len())
        );
        assert_eq!(stats.rows_skipped, self.rows_skipped);
        Ok(())
    }
}
