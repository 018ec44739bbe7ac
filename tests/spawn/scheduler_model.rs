//! A sweep that keeps its spawners in a plain list, and visits them one by one.

use nearcast::spawn::SpawnerId;

#[derive(Default)]
pub(crate) struct DirectSweep {
    pub(crate) members: Vec<SpawnerId>,
    cursor: usize,
}

impl DirectSweep {
    pub(crate) fn refresh(&mut self, id: SpawnerId, has_work: bool) {
        if !has_work {
            self.unregister(id);
        } else if !self.members.contains(&id) {
            self.members.push(id);
        }
    }

    pub(crate) fn unregister(&mut self, id: SpawnerId) {
        if let Some(position) = self.members.iter().position(|&member| member == id) {
            self.members.swap_remove(position);
        }
    }

    pub(crate) fn clear(&mut self) {
        *self = Self::default();
    }

    pub(crate) fn visits_per_tick(&self) -> usize {
        self.members.len().div_ceil(60)
    }

    pub(crate) fn begin_visit(&mut self) -> Option<SpawnerId> {
        if self.members.is_empty() {
            return None;
        }
        if self.cursor >= self.members.len() {
            self.cursor = 0;
        }
        self.members.get(self.cursor).copied()
    }

    pub(crate) fn end_visit(&mut self, id: SpawnerId, has_work: bool) {
        match self.members.get(self.cursor) == Some(&id) {
            true if has_work => self.cursor += 1,
            true => self.unregister(id),
            false => {}
        }
    }
}
