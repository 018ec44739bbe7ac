//! A respawn queue that scans and sorts everything, and makes a batch atomic by copying itself.

use std::collections::{BTreeMap, BTreeSet};

use nearcast::spawn::{
    Death, Interval, MAX_CAP, ObjectId, Respawn, Spawner, SpawnerId, TIME_LIMIT, TimerState,
};

fn mix(z: u64) -> u64 {
    let z = (z ^ z >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ z >> 31
}

fn is_time(time: i64) -> bool {
    (0..TIME_LIMIT).contains(&time)
}

fn has_good_settings(spawner: &Spawner) -> bool {
    let is_range = |Interval { min, max }| is_time(min) && is_time(max) && min <= max;
    spawner.cap <= MAX_CAP && is_range(spawner.delay) && is_range(spawner.check)
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

#[derive(Clone)]
struct Camp {
    spawner: Spawner,
    /// Each deadline, with the object whose death set it.
    timers: Vec<(i64, Option<ObjectId>)>,
    held_until: i64,
    random: u64,
}

impl Camp {
    fn draw(&mut self, Interval { min, max }: Interval) -> i64 {
        self.random = self.random.wrapping_add(0x9E37_79B9_7F4A_7C15);
        min + ((u128::from(mix(self.random)) * (max - min + 1) as u128) >> 64) as i64
    }

    /// Leaves one timer for each empty place, in order.
    fn settle(
        &mut self,
        object: Option<ObjectId>,
        mut next_deadline: impl FnMut(&mut Self) -> i64,
    ) {
        let empty_places = self.spawner.cap.saturating_sub(self.spawner.live) as usize;
        while self.timers.len() < empty_places {
            let deadline = next_deadline(self);
            self.timers.push((deadline, object));
        }
        self.timers.sort();
        self.timers.truncate(empty_places);
    }

    fn wake(&self) -> Option<i64> {
        Some(self.held_until.max(self.timers.first()?.0))
    }
}

/// Each call says whether it was accepted.
#[derive(Clone, Default)]
pub(crate) struct Model {
    camps: BTreeMap<SpawnerId, Camp>,
    seed: u64,
    clock: i64,
    last_now: i64,
    highest_now: i64,
}

impl Model {
    pub(crate) fn new(seed: u64, now: i64) -> Self {
        Self { seed, last_now: now, highest_now: now, ..Self::default() }
    }

    pub(crate) fn ids(&self) -> Vec<SpawnerId> {
        self.camps.keys().copied().collect()
    }

    fn batch<Row>(
        &mut self,
        rows: &[Row],
        mut apply: impl FnMut(&mut Self, &Row) -> Option<()>,
    ) -> bool {
        let mut changed = self.clone();
        let accepted = rows.iter().all(|row| apply(&mut changed, row).is_some());
        if accepted {
            *self = changed;
        }
        accepted
    }

    pub(crate) fn add(&mut self, spawners: &[Spawner]) -> bool {
        self.batch(spawners, |model, &spawner| {
            require(has_good_settings(&spawner) && spawner.live <= spawner.cap)?;
            let random = mix(model.seed ^ mix(spawner.id.0));
            let mut camp = Camp { spawner, timers: Vec::new(), held_until: 0, random };
            camp.settle(None, |camp| model.clock + camp.draw(spawner.delay));
            require(model.camps.insert(spawner.id, camp).is_none())
        })
    }

    pub(crate) fn configure(&mut self, spawners: &[Spawner]) -> bool {
        let mut seen = BTreeSet::new();
        self.batch(spawners, |model, &spawner| {
            require(has_good_settings(&spawner) && seen.insert(spawner.id))?;
            let camp = model.camps.get_mut(&spawner.id)?;
            camp.spawner = Spawner { live: camp.spawner.live, ..spawner };
            camp.settle(None, |camp| model.clock + camp.draw(spawner.delay));
            Some(())
        })
    }

    pub(crate) fn rescale(&mut self, ids: &[SpawnerId], numerator: u32, denominator: u32) -> bool {
        let (numerator, denominator) = (i128::from(numerator), i128::from(denominator));
        let mut seen = BTreeSet::new();
        denominator > 0
            && self.batch(ids, |model, &id| {
                require(seen.insert(id))?;
                let camp = model.camps.get_mut(&id)?;
                for (deadline, _) in camp.timers.iter_mut().filter(|timer| timer.0 > model.clock) {
                    let left = i128::from(*deadline - model.clock);
                    let left = (left * numerator + denominator - 1) / denominator;
                    require(left < TIME_LIMIT.into())?;
                    *deadline = model.clock + left as i64;
                }
                camp.timers.sort();
                Some(())
            })
    }

    pub(crate) fn remove(&mut self, ids: &[SpawnerId]) -> bool {
        self.batch(ids, |model, id| model.camps.remove(id).map(drop))
    }

    pub(crate) fn is_repeat(&self, id: SpawnerId, object: Option<ObjectId>) -> bool {
        let has_timer = |camp: &Camp| camp.timers.iter().any(|timer| timer.1 == object);
        object.is_some() && self.camps.get(&id).is_some_and(has_timer)
    }

    pub(crate) fn despawned(
        &mut self,
        Death { id, delay }: Death,
        object: Option<ObjectId>,
    ) -> bool {
        let is_repeat = self.is_repeat(id, object);
        let Some(camp) = self.camps.get_mut(&id) else { return false };
        let accepted = !is_repeat && camp.spawner.live > 0 && delay.is_none_or(is_time);
        if accepted {
            camp.spawner.live -= 1;
            camp.settle(object, |camp| {
                self.clock + delay.unwrap_or_else(|| camp.draw(camp.spawner.delay))
            });
        }
        accepted
    }

    pub(crate) fn refuse(&mut self, refusals: &[Respawn]) -> bool {
        self.batch(refusals, |model, &Respawn { id, count }| {
            let camp = model.camps.get_mut(&id)?;
            require((1..=camp.spawner.live).contains(&count))?;
            camp.spawner.live -= count;
            camp.settle(None, |_| model.clock);
            camp.held_until = model.clock + camp.draw(camp.spawner.check);
            Some(())
        })
    }

    /// Returns at most `entries` entries, and whether more is due.
    pub(crate) fn tick(
        &mut self,
        now: i64,
        mut budget: u32,
        entries: usize,
    ) -> Option<(Vec<Respawn>, bool)> {
        require(is_time(now))?;
        let since = if now >= self.highest_now { self.highest_now } else { self.last_now };
        let clock = self.clock + (now - since).max(0);
        require(is_time(clock))?;
        (self.clock, self.last_now, self.highest_now) = (clock, now, self.highest_now.max(now));

        let is_due = |camp: &Camp| camp.wake().is_some_and(|wake| wake <= clock);
        let mut due: Vec<_> = self.camps.values_mut().filter(|camp| is_due(camp)).collect();
        due.sort_by_key(|camp| (camp.wake(), camp.spawner.id));
        let mut respawns = Vec::new();
        for camp in due.into_iter().take(entries) {
            let ready = camp.timers.iter().filter(|timer| timer.0 <= clock).count();
            let count = budget.min(ready as u32);
            if count > 0 {
                camp.timers.drain(..count as usize);
                camp.spawner.live += count;
                budget -= count;
                respawns.push(Respawn { id: camp.spawner.id, count });
            }
        }
        Some((respawns, self.camps.values().any(is_due)))
    }

    /// The spawner, the time left on its hold, and its timers.
    pub(crate) fn query(&self, id: SpawnerId) -> Option<(Spawner, i64, Vec<TimerState>)> {
        let camp = self.camps.get(&id)?;
        let left = |deadline: i64| (deadline - self.clock).max(0);
        let state = |&(deadline, object)| TimerState { time_left: left(deadline), object };
        let mut timers: Vec<_> = camp.timers.iter().map(state).collect();
        timers.sort();
        Some((camp.spawner, left(camp.held_until), timers))
    }
}
