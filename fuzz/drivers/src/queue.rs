//! A respawn queue.

#[path = "../../../tests/spawn/queue_model.rs"]
mod model;

use nearcast::ffi::queue::*;
use nearcast::spawn::{Death, Interval, ObjectId, Respawn, Spawner, SpawnerId, TimerState};

use crate::host::*;
use model::Model;

const LIMIT: i64 = NEARCAST_QUEUE_TIME_LIMIT;
const ODD_TIMES: [i64; 7] = [0, -1, -2, LIMIT - 1, LIMIT, i64::MIN, i64::MAX];

pub(crate) struct Trial {
    queue: nearcast_queue,
    model: Model,
    ids: Pool,
    largest_cap: u32,
    longest_delay: i64,
    now: i64,
}

fn settings(row: &nearcast_spawner) -> Spawner {
    Spawner {
        id: SpawnerId(row.id),
        cap: row.cap,
        live: row.live,
        delay: Interval::new(row.delay_min, row.delay_max),
        check: Interval::new(row.check_min, row.check_max),
    }
}

impl Trial {
    fn duration(&self, host: &mut Host, is_careless: bool) -> i64 {
        let usual = host.up_to(self.longest_delay as u64) as i64;
        if is_careless { host.rarely(8, usual, &ODD_TIMES) } else { usual }
    }

    fn spawner(&self, host: &mut Host, id: u64, is_careless: bool) -> nearcast_spawner {
        let [delay, check] = [(); 2].map(|()| {
            let (a, b) = (self.duration(host, is_careless), self.duration(host, is_careless));
            if is_careless && host.one_in(8) { (a, b) } else { (a.min(b), a.max(b)) }
        });
        let mut cap = host.up_to(self.largest_cap.into()) as u32;
        let mut live = host.up_to(cap.into()) as u32;
        if is_careless && host.one_in(4) {
            let most = NEARCAST_QUEUE_MAX_CAP;
            (cap, live) = host.pick(&[(cap, cap + 1), (most, most - 2), (most + 1, 0), (!0, !0)]);
            host.spend(if cap == most { 20_000 } else { 0 });
        }
        let ((delay_min, delay_max), (check_min, check_max)) = (delay, check);
        nearcast_spawner { id, cap, live, delay_min, delay_max, check_min, check_max }
    }

    /// Unless careless, distinct ids that are all present, or all absent.
    fn batch(&self, host: &mut Host, are_present: bool, is_careless: bool) -> Vec<u64> {
        let (present, count) = (self.model.ids(), host.batch_length(self.ids.count));
        let mut seen = std::collections::BTreeSet::new();
        let rows = host.rows(count, |host| {
            let id = self.ids.any(host);
            let fits = present.binary_search(&SpawnerId(id)).is_ok() == are_present;
            (fits && seen.insert(id) || is_careless && host.one_in(4)).then_some(id)
        });
        rows.into_iter().flatten().collect()
    }

    /// The model after a change, and what the call earns if the model refuses it.
    fn foresee(&self, errors: &[i32], change: impl FnOnce(&mut Model) -> bool) -> (Model, Refusal) {
        let mut next = self.model.clone();
        let is_refused = !change(&mut next);
        (next, errors.iter().fold(Refusal::NONE, |all, &error| all | when(is_refused, error)))
    }

    fn set(&mut self, host: &mut Host, ids: &[u64], are_present: bool, is_careless: bool) -> Step {
        let mut ids = ids.iter();
        let rows =
            host.rows(ids.len(), |host| self.spawner(host, *ids.next().unwrap(), is_careless));
        let converted: Vec<_> = rows.iter().map(settings).collect();
        let wrong_id = if are_present { NEARCAST_ERROR_UNKNOWN_ID } else { NEARCAST_ERROR_EXISTS };
        let errors = [NEARCAST_ERROR_INVALID, NEARCAST_ERROR_LIMIT, wrong_id];
        let change = if are_present { Model::configure } else { Model::add };
        let (next, refusal) = self.foresee(&errors, |model| change(model, &converted));
        let (queue, count) = (self.queue, Rows(rows.len()));
        match are_present {
            true => call!(host, refusal, nearcast_queue_configure(queue, &rows[..], count))?,
            false => call!(host, refusal, nearcast_queue_add(queue, &rows[..], count))?,
        }
        self.model = next;
        Ok(())
    }

    fn remove(&mut self, host: &mut Host, ids: &[u64]) -> Step {
        let converted: Vec<_> = ids.iter().copied().map(SpawnerId).collect();
        let errors = [NEARCAST_ERROR_INVALID, NEARCAST_ERROR_UNKNOWN_ID];
        let (next, refusal) = self.foresee(&errors, |model| model.remove(&converted));
        call!(host, refusal, nearcast_queue_remove(self.queue, ids, Rows(ids.len())))?;
        self.model = next;
        Ok(())
    }

    fn rescale(&mut self, host: &mut Host, is_careless: bool) -> Step {
        let ids = self.batch(host, true, is_careless);
        let [top, bottom] = [1, 4].map(|usual| host.rarely(2, usual, &[0, 1, 3, 1000, u32::MAX]));
        let converted: Vec<_> = ids.iter().copied().map(SpawnerId).collect();
        let errors = [NEARCAST_ERROR_INVALID, NEARCAST_ERROR_UNKNOWN_ID, NEARCAST_ERROR_LIMIT];
        let (next, refusal) = self.foresee(&errors, |model| model.rescale(&converted, top, bottom));
        let count = Rows(ids.len());
        call!(host, refusal, nearcast_queue_rescale(self.queue, &ids[..], count, top, bottom))?;
        self.model = next;
        Ok(())
    }

    fn despawn(&mut self, host: &mut Host, is_careless: bool) -> Step {
        let count = host.batch_length(self.ids.count * self.largest_cap as usize).min(300);
        let rows = host.rows(count, |host| {
            let delay = self.duration(host, is_careless);
            (self.ids.any(host), host.pick(&[NEARCAST_QUEUE_DRAW_DELAY, delay]))
        });
        let (ids, delays): (Vec<u64>, Vec<i64>) = rows.into_iter().unzip();
        let (delays, mut report) = (host.one_in(2).then_some(&delays[..]), host.optional());
        let names = u64::from(self.largest_cap);
        let objects = host.one_in(2).then(|| host.rows(ids.len(), |host| host.up_to(names)));
        let (queue, count) = (self.queue, Rows(ids.len()));
        match objects.as_deref() {
            Some(objects) => call!(
                host,
                Refusal::NONE,
                nearcast_queue_despawned_objects(
                    queue,
                    &ids[..],
                    objects,
                    delays,
                    count,
                    report.as_mut()
                )
            )?,
            None => call!(
                host,
                Refusal::NONE,
                nearcast_queue_despawned(queue, &ids[..], delays, count, report.as_mut())
            )?,
        }
        let die = |(row, &id): (usize, &u64)| {
            let delay = delays.map(|delays| delays[row]);
            let delay = delay.filter(|&delay| delay != NEARCAST_QUEUE_DRAW_DELAY);
            let (id, object) = (SpawnerId(id), objects.as_ref().map(|all| ObjectId(all[row])));
            let is_repeat = self.model.is_repeat(id, object);
            let is_skipped = !self.model.despawned(Death { id, delay }, object);
            when(is_repeat, NEARCAST_ERROR_EXISTS)
                | invalid(is_skipped && !is_repeat)
                | unknown(is_skipped && self.model.query(id).is_none())
        };
        check_report(report, &ids.iter().enumerate().map(die).collect::<Vec<_>>());
        Ok(())
    }

    fn refuse(&mut self, host: &mut Host) -> Step {
        let count = host.pick(&[1, 1, 2, 3, 0, 40]);
        let rows = host.rows(count, |host| nearcast_respawn {
            id: self.ids.any(host),
            count: host.rarely(6, 1, &[2, 0, 70, u32::MAX]),
            reserved: host.byte().into(),
        });
        let converted: Vec<_> =
            rows.iter().map(|row| Respawn { id: SpawnerId(row.id), count: row.count }).collect();
        let errors = [NEARCAST_ERROR_INVALID, NEARCAST_ERROR_UNKNOWN_ID];
        let (next, refusal) = self.foresee(&errors, |model| model.refuse(&converted));
        call!(host, refusal, nearcast_queue_refuse(self.queue, &rows[..], Rows(rows.len())))?;
        self.model = next;
        Ok(())
    }

    fn tick(&mut self, host: &mut Host, is_careless: bool) -> Step {
        let step = host.up_to(self.longest_delay as u64 / 8 + 1) as i64;
        let onward = self.now.saturating_add(step * host.rarely(8, 1, &[0, -3, 7]));
        let now = if is_careless { host.rarely(2, onward, &ODD_TIMES) } else { onward };
        let budget = host.rarely(2, NEARCAST_QUEUE_NO_BUDGET, &[0, 1, 2, 7, 100]);
        let capacity = host.rarely(2, self.ids.count, &[0, 1, 3, 40]);

        let mut due = None;
        let (next, refusal) =
            self.foresee(&[NEARCAST_ERROR_INVALID, NEARCAST_ERROR_LIMIT], |model| {
                due = model.tick(now, budget, capacity);
                due.is_some()
            });
        let (due, has_more) = due.unwrap_or_default();
        let (mut list, mut more) = (Buffer::with_capacity(capacity, due.len()), host.optional());
        let outcome = call!(
            host,
            refusal,
            nearcast_queue_tick(
                self.queue,
                now,
                budget,
                &mut list.items[..],
                capacity,
                &mut list.count,
                more.as_mut()
            )
        );
        let row = |due: &Respawn| nearcast_respawn { id: due.id.0, count: due.count, reserved: 0 };
        assert_eq!(due.iter().map(row).collect::<Vec<_>>(), list.take(outcome)?);
        agree(more, u32::from(has_more));
        host.reach_if(has_more && self.ids.count > 300, "a long backlog");
        (self.model, self.now) = (next, now);
        Ok(())
    }

    fn compare(&self, host: &mut Host, id: u64) -> Step {
        let state = self.model.query(SpawnerId(id));
        let found = ask!(host, Refusal::NONE, nearcast_queue_contains(self.queue, id))?;
        assert_eq!(u32::from(state.is_some()), found);

        let (mut spawner, mut hold) = (host.optional::<nearcast_spawner>(), host.optional());
        let mut times = Buffer::new(host, state.as_ref().map_or(0, |state| state.2.len()));
        let wants_times = !host.one_in(4);
        let outcome = call!(
            host,
            unknown(state.is_none()) | if wants_times { times.refusal() } else { Refusal::NONE },
            nearcast_queue_get_spawner(
                self.queue,
                id,
                spawner.as_mut(),
                hold.as_mut(),
                &mut times.items[..],
                times.capacity,
                wants_times.then_some(&mut times.count)
            )
        );
        let times =
            if wants_times { Some(times.take(outcome)?) } else { outcome.map(|()| None)? };
        let state = state.unwrap();
        agree(spawner.as_ref().map(settings), state.0);
        agree(hold, state.1);
        agree(times, state.2.iter().map(|timer| timer.time_left).collect());

        let row = |timer: &TimerState| nearcast_timer {
            time_left: timer.time_left,
            object: timer.object.map_or(0, |object| object.0),
            has_object: timer.object.is_some().into(),
            reserved: 0,
        };
        let timers =
            list!(host, Refusal::NONE, state.2.len(), nearcast_queue_get_timers(self.queue, id))?;
        assert_eq!(state.2.iter().map(row).collect::<Vec<_>>(), timers);
        Ok(())
    }

    fn compare_ids(&self, host: &mut Host) -> Step {
        let ids: Vec<u64> = self.model.ids().iter().map(|id| id.0).collect();
        assert_eq!(ids.len(), ask!(host, Refusal::NONE, nearcast_queue_spawner_count(self.queue))?);
        let found = list!(host, Refusal::NONE, ids.len(), nearcast_queue_ids(self.queue))?;
        assert_eq!(ids, sorted(found));
        Ok(())
    }
}

impl Driver for Trial {
    fn create(host: &mut Host) -> Step<Self> {
        let (seed, now) = (host.up_to(u64::MAX), host.rarely(8, 1000, &ODD_TIMES));
        let refusal = invalid(!(0..LIMIT).contains(&now));
        let queue = ask!(host, refusal, nearcast_queue_create(seed, now))?;
        let (count, largest_cap) = host.pick(&[(12, 4), (4, 300), (100, 3), (2, 70), (700, 2)]);
        let longest_delay = host.pick(&[6, 500, 0, 1 << 40, LIMIT / 4]);
        let (model, ids) = (Model::new(seed, now), Pool::new(host, count));
        Ok(Self { queue, model, ids, largest_cap, longest_delay, now })
    }

    fn step(&mut self, host: &mut Host) -> Step {
        host.spend(self.ids.count * (8 + self.largest_cap as usize) / 16);
        let is_careless = host.one_in(8);
        match host.below(20) {
            choice @ 0..5 => {
                let ids = self.batch(host, choice > 2, is_careless);
                self.set(host, &ids, choice > 2, is_careless)
            }
            5 => {
                let ids = self.batch(host, true, is_careless);
                self.remove(host, &ids)
            }
            6..10 => self.despawn(host, is_careless),
            10..12 => self.refuse(host),
            12..17 => self.tick(host, is_careless),
            17 => self.compare_ids(host),
            18 => self.rescale(host, is_careless),
            _ => {
                let id = self.ids.any(host);
                self.compare(host, id)
            }
        }
    }

    fn spike(&mut self, host: &mut Host) -> Step {
        let ids: Vec<u64> = (1000..6000).map(|number| self.ids.nth(number)).collect();
        self.largest_cap = self.largest_cap.min(4);
        self.set(host, &ids, false, false)?;
        let _ = self.tick(host, false);
        self.remove(host, &ids)
    }

    fn audit(&mut self, host: &mut Host) -> Step {
        self.model.ids().iter().for_each(|id| _ = self.compare(host, id.0));
        self.compare_ids(host)
    }

    fn destroy(self, host: &mut Host) {
        destroy!(host, nearcast_queue_destroy(self.queue));
    }
}
