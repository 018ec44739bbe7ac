//! A sweep that keeps its spawners in a plain list, and visits them one by one.

use std::collections::BTreeMap;

use nearcast::spawn::SpawnerId;

#[derive(Default)]
pub(crate) struct DirectSweep {
    pub(crate) members: Vec<SpawnerId>,
    cursor: usize,
    pub(crate) visits_left: usize,
    tick: usize,
    waiting_since: BTreeMap<SpawnerId, usize>,
    /// The search for overdue members runs from the end of the list to its start.
    search_position: usize,
    search_step: usize,
    search_stop: usize,
    is_extra_visit: bool,
}

impl DirectSweep {
    pub(crate) fn refresh(&mut self, id: SpawnerId, has_work: bool) {
        if !has_work {
            self.unregister(id);
        } else if !self.members.contains(&id) {
            self.members.push(id);
            self.waiting_since.insert(id, self.tick);
        }
    }

    pub(crate) fn unregister(&mut self, id: SpawnerId) {
        if let Some(position) = self.members.iter().position(|&member| member == id) {
            self.members.swap_remove(position);
        }
    }

    pub(crate) fn clear(&mut self) {
        self.members.clear();
        self.cursor = 0;
    }

    pub(crate) fn begin_tick(&mut self) {
        self.tick += 1;
        self.visits_left = self.members.len().div_ceil(60);
        if self.search_position == 0 {
            (self.search_position, self.search_step) =
                (self.members.len(), self.members.len().div_ceil(240));
        }
        self.search_stop = self.search_position.saturating_sub(self.search_step);
    }

    pub(crate) fn begin_visit(&mut self) -> Option<SpawnerId> {
        if self.visits_left == 0 || self.members.is_empty() {
            return None;
        }
        let overdue = self.next_overdue();
        self.is_extra_visit = overdue.is_some();
        if self.is_extra_visit {
            return overdue;
        }
        self.visits_left -= 1;
        if self.cursor >= self.members.len() {
            self.cursor = 0;
        }
        self.members.get(self.cursor).copied()
    }

    pub(crate) fn end_visit(&mut self, id: SpawnerId, has_work: bool) {
        self.waiting_since.insert(id, self.tick);
        if self.is_extra_visit || self.members.get(self.cursor) == Some(&id) {
            if has_work {
                self.cursor += usize::from(!self.is_extra_visit);
            } else {
                self.unregister(id);
            }
        }
    }

    fn next_overdue(&mut self) -> Option<SpawnerId> {
        self.search_position = self.search_position.min(self.members.len());
        while self.search_position > self.search_stop {
            self.search_position -= 1;
            let id = self.members[self.search_position];
            if self.tick - self.waiting_since[&id] > 600 {
                return Some(id);
            }
        }
        None
    }
}
