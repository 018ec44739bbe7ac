//! A sweep scheduler. While a tick is open, every call is one that a visit makes.

#[path = "../../../tests/spawn/scheduler_model.rs"]
mod model;

use nearcast::ffi::scheduler::*;
use nearcast::spawn::SpawnerId;

use crate::host::*;
use model::DirectSweep;

pub(crate) struct Trial {
    scheduler: nearcast_scheduler,
    model: DirectSweep,
    ids: Pool,
    /// Empty unless a tick is open.
    plan: Vec<u64>,
    /// How many of the plan's visits have begun. The last is still going on.
    made: usize,
}

fn room(host: &mut Host) -> (Vec<u64>, usize) {
    let capacity = host.pick(&[64, 64, 1, 2, 7, 0]);
    (vec![blank(); capacity], capacity)
}

impl Trial {
    /// Often the spawner that is being visited.
    fn id(&self, host: &mut Host) -> u64 {
        let visited = self.plan[..self.made].last().filter(|_| host.one_in(3));
        visited.copied().unwrap_or_else(|| self.ids.any(host))
    }

    fn refresh(&mut self, host: &mut Host, ids: &[u64], has_work: &[u32]) -> Step {
        host.spend(ids.len() * self.model.members.len() / 64);
        let refusal = invalid(has_work.iter().any(|&flag| flag > 1));
        let count = Rows(ids.len());
        call!(host, refusal, nearcast_scheduler_refresh(self.scheduler, ids, has_work, count))?;
        for (&id, &has_work) in ids.iter().zip(has_work) {
            self.model.refresh(SpawnerId(id), has_work == 1);
        }
        Ok(())
    }

    fn unregister(&mut self, host: &mut Host, ids: &[u64]) -> Step {
        host.spend(ids.len() * self.model.members.len() / 64);
        let count = Rows(ids.len());
        call!(host, Refusal::NONE, nearcast_scheduler_unregister(self.scheduler, ids, count))?;
        ids.iter().for_each(|&id| self.model.unregister(SpawnerId(id)));
        Ok(())
    }

    fn tick(&mut self, host: &mut Host) -> Step {
        let (mut plan, capacity) = room(host);
        let refusal = when(!self.plan.is_empty(), NEARCAST_ERROR_BUSY) | invalid(capacity == 0);
        let count =
            ask!(host, refusal, nearcast_scheduler_tick(self.scheduler, &mut plan[..], capacity))?;
        self.model.begin_tick();
        self.follow(host, plan, count);
        Ok(())
    }

    fn resume(&mut self, host: &mut Host) -> Step {
        let (mut plan, capacity) = room(host);
        let made = host.rarely(16, self.made, &[0, self.plan.len() + 1, usize::MAX]);
        let has_work = host.rarely(3, 1_u32, &[0, 0, 0, 0, 0, 2]);
        let refusal = when(self.plan.is_empty(), NEARCAST_ERROR_OUT_OF_ORDER)
            | invalid(has_work > 1 || made != self.made);
        let count = ask!(
            host,
            refusal,
            nearcast_scheduler_resume(self.scheduler, made, has_work, &mut plan[..], capacity)
        )?;
        self.model.end_visit(SpawnerId(self.plan[made - 1]), has_work == 1);
        self.follow(host, plan, count);
        Ok(())
    }

    /// Checks a new plan, and makes some of its visits. All but the last are uneventful.
    fn follow(&mut self, host: &mut Host, mut plan: Vec<u64>, count: usize) {
        let most = plan.len().min(self.model.visits_left);
        assert!(count <= most);
        assert_eq!(count == 0, most == 0 || self.model.members.is_empty());
        plan.truncate(count);
        (self.plan, self.made) = (plan, count - host.below(count.max(1)));
        for (number, &id) in self.plan[..self.made].iter().enumerate() {
            assert_eq!(self.model.begin_visit(), Some(SpawnerId(id)));
            if number + 1 < self.made {
                self.model.end_visit(SpawnerId(id), true);
            }
        }
        host.reach_if(self.made > 4, "a long plan");
    }

    fn compare(&self, host: &mut Host, id: u64) -> Step {
        let (scheduler, members) = (self.scheduler, &self.model.members);
        let count = ask!(host, Refusal::NONE, nearcast_scheduler_active_count(scheduler))?;
        let found = ask!(host, Refusal::NONE, nearcast_scheduler_contains(scheduler, id))?;
        assert_eq!((members.len(), u32::from(members.contains(&SpawnerId(id)))), (count, found));
        Ok(())
    }
}

impl Driver for Trial {
    fn create(host: &mut Host) -> Step<Self> {
        let scheduler = ask!(host, Refusal::NONE, nearcast_scheduler_create())?;
        let count = host.pick(&[3, 70, 200, 900]);
        let (model, ids) = (DirectSweep::default(), Pool::new(host, count));
        Ok(Self { scheduler, model, ids, plan: Vec::new(), made: 0 })
    }

    fn step(&mut self, host: &mut Host) -> Step {
        let count = host.batch_length(self.ids.count);
        match host.below(32) {
            0..8 => {
                let (idlers, flaw) = (host.pick(&[8, 2]), host.rarely(16, 0, &[2, u32::MAX]));
                let rows =
                    host.rows(count, |host| (self.id(host), host.rarely(idlers, 1, &[flaw])));
                let (ids, has_work): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
                self.refresh(host, &ids, &has_work)
            }
            8..10 => {
                let ids = host.rows(count, |host| self.id(host));
                self.unregister(host, &ids)
            }
            10 if host.one_in(3) => {
                call!(host, Refusal::NONE, nearcast_scheduler_clear(self.scheduler))?;
                self.model.clear();
                Ok(())
            }
            10..14 => {
                let id = self.id(host);
                self.compare(host, id)
            }
            choice if self.plan.is_empty() == (choice > 14) => self.tick(host),
            _ => self.resume(host),
        }
    }

    fn spike(&mut self, host: &mut Host) -> Step {
        let ids: Vec<u64> = (1000..5200).rev().map(|number| self.ids.nth(number)).collect();
        self.refresh(host, &ids, &vec![1; ids.len()])?;
        let _ = self.tick(host);
        self.unregister(host, &ids)
    }

    fn audit(&mut self, host: &mut Host) -> Step {
        self.model.members.iter().try_for_each(|id| self.compare(host, id.0))
    }

    fn destroy(self, host: &mut Host) {
        destroy!(host, nearcast_scheduler_destroy(self.scheduler));
    }
}
