//! The sweep: a list of the spawners that have work, of which each frame visits a slice.

use super::members::Members;
use super::{SpawnerId, check_spawner_limit};
use crate::{Error, ErrorKind, Result, memory};

/// A tick visits this fraction of the list, rounded up.
pub const FRAMES_PER_SWEEP: usize = 60;

/// Visits spawners in the order of FishMMO's `ObjectSpawnerScheduler`, without callbacks.
///
/// That order can pass a member over for ever. So one that has gone 600 ticks without a visit gets
/// an extra visit at the start of a tick, and none waits more than 1,200.
///
/// Who comes second depends on what the first visit did. So a tick hands out a *plan*: the visits
/// that follow if nothing happens. Call [`resume`](Self::resume) at its end, or straight after a
/// visit that left its spawner without work or changed the list. Any size of plan gives the same
/// visits; about 64 is fastest.
///
/// ```
/// use nearcast::spawn::{Scheduler, SpawnerId};
///
/// let mut scheduler = Scheduler::new();
/// scheduler.refresh([(SpawnerId(7), true)])?;
///
/// scheduler.tick(64)?;
/// assert_eq!(scheduler.plan(), [SpawnerId(7)]);
/// // The visit finished its work, so it leaves the list, and the empty plan ends the tick.
/// scheduler.resume(1, false, 64)?;
/// assert_eq!(scheduler.plan(), []);
/// assert_eq!(scheduler.active_count(), 0);
/// # Ok::<(), nearcast::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Scheduler {
    members: Members,
    cursor: usize,
    visits_left: usize,
    /// A copy, since a visit may change the list.
    plan: Vec<SpawnerId>,
    /// The plan is one extra visit to an overdue member, which leaves the cursor alone.
    is_extra_visit: bool,
    /// A removal may have moved the plan's spawners from where the plan found them.
    removed_since_plan: bool,
    cleared_since_plan: bool,
}

impl Scheduler {
    /// An empty scheduler.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many spawners are on the list.
    pub fn active_count(&self) -> usize {
        self.members.len()
    }

    /// Whether a spawner is on the list.
    pub fn contains(&self, id: SpawnerId) -> bool {
        self.members.ids().contains(&id)
    }

    /// Takes rows of `(id, has_work)` in order. A spawner with work joins the end of the list
    /// unless it is on it, and one without leaves. Allowed during a tick.
    ///
    /// # Errors
    /// The members and the rows with work are more than [`MAX_SPAWNERS`](super::MAX_SPAWNERS), or
    /// there is no memory for them. Nothing has changed then.
    pub fn refresh(
        &mut self,
        rows: impl IntoIterator<Item = (SpawnerId, bool), IntoIter: Clone>,
    ) -> Result<()> {
        let rows = rows.into_iter();
        self.reserve(rows.clone().filter(|&(_, has_work)| has_work).count())?;
        for (id, has_work) in rows {
            if has_work {
                self.members.insert(id);
            } else {
                self.remove(id);
            }
        }
        Ok(())
    }

    /// Takes spawners off the list, in order, and ignores those that are not on it. Allowed during
    /// a tick.
    pub fn unregister(&mut self, ids: impl IntoIterator<Item = SpawnerId>) {
        for id in ids {
            self.remove(id);
        }
        self.members.shrink_if_mostly_empty();
    }

    /// Empties the list and starts the sweep afresh. Allowed during a tick.
    pub fn clear(&mut self) {
        self.members.clear();
        self.cursor = 0;
        (self.removed_since_plan, self.cleared_since_plan) = (true, true);
        self.members.shrink_if_mostly_empty();
    }

    /// The visits to make next, as of the last [`tick`](Self::tick) or [`resume`](Self::resume).
    /// It is empty exactly when no tick is open.
    pub fn plan(&self) -> &[SpawnerId] {
        &self.plan
    }

    /// Opens a tick, with a first plan of at most `capacity` visits. Never allocates.
    ///
    /// # Errors
    /// A tick is open, or `capacity` is 0.
    pub fn tick(&mut self, capacity: usize) -> Result<()> {
        if !self.plan.is_empty() {
            let cause = "a tick is open: resume it until its plan is empty";
            return Err(Error::new(ErrorKind::Busy, "", cause));
        }
        if capacity == 0 {
            return Err(Error::invalid("capacity", "must be at least 1"));
        }
        self.visits_left = self.members.len().div_ceil(FRAMES_PER_SWEEP);
        self.members.begin_tick();
        self.make_plan(capacity);
        Ok(())
    }

    /// Reports that the first `made` visits of the plan were made, and whether the last of those
    /// spawners still has work. Makes the next plan, of at most `capacity` visits, so 0 closes the
    /// tick early. Never allocates.
    ///
    /// # Errors
    /// No tick is open, or `made` is not from 1 to the length of the plan. The plan then stands.
    pub fn resume(&mut self, made: usize, has_work: bool, capacity: usize) -> Result<()> {
        if self.plan.is_empty() {
            return Err(Error::new(ErrorKind::OutOfOrder, "", "no tick is open to resume"));
        }
        if !(1..=self.plan.len()).contains(&made) {
            return Err(Error::invalid("made", "must be from 1 to the length of the plan"));
        }
        if self.is_extra_visit {
            self.end_extra_visit(has_work);
        } else {
            self.end_visits(made, has_work);
        }
        self.make_plan(capacity);
        Ok(())
    }

    fn end_extra_visit(&mut self, has_work: bool) {
        self.members.mark_visited(&self.plan, None);
        if !has_work {
            self.members.remove(self.plan[0]);
        }
    }

    fn end_visits(&mut self, made: usize, has_work: bool) {
        let start = (!self.removed_since_plan).then_some(self.cursor);
        self.members.mark_visited(&self.plan[..made], start);
        self.visits_left -= made;
        if !self.cleared_since_plan {
            self.cursor += made - 1;
        }
        // If the visit moved its spawner, acting on the cursor would hit whoever moved in.
        let last = self.plan[made - 1];
        if self.members.ids().get_index(self.cursor) == Some(&last) {
            if has_work {
                self.cursor += 1;
            } else {
                self.members.remove(last);
            }
        }
    }

    fn make_plan(&mut self, capacity: usize) {
        self.plan.clear();
        (self.removed_since_plan, self.cleared_since_plan) = (false, false);
        let wanted = capacity.min(self.visits_left);
        // An empty list gets no visit, and only a visit wraps the cursor.
        if wanted == 0 || self.members.len() == 0 {
            return;
        }
        // Extra visits come first, so that a tick that is closed early does not keep losing them.
        let overdue = self.members.next_overdue();
        self.is_extra_visit = overdue.is_some();
        if let Some(id) = overdue {
            self.plan.push(id);
            return;
        }
        if self.cursor >= self.members.len() {
            self.cursor = 0;
        }
        let end = self.members.len().min(self.cursor + wanted);
        self.plan.extend(&self.members.ids()[self.cursor..end]);
    }

    fn remove(&mut self, id: SpawnerId) {
        self.members.remove(id);
        self.removed_since_plan = true;
    }

    fn reserve(&mut self, joining: usize) -> Result<()> {
        check_spawner_limit("ids", self.members.len(), joining)?;
        self.members.reserve(joining)?;
        let longest_plan = (self.members.len() + joining).div_ceil(FRAMES_PER_SWEEP);
        memory::reserve_total(&mut self.plan, longest_plan)
    }
}
