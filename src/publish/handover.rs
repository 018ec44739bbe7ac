//! The riders that leave this worker together with their ship.

use crate::index::InterestIndex;
use crate::memory::HashSet;
use crate::storage::{Pace, ShrinkPolicy};
use crate::{EntityId, Error, ErrorKind, Result};

/// Lists the *followers* of a handover, about which nothing is published.
///
/// When a ship passes to another worker, the host removes the ship and then its riders. In between
/// they look like orphans, and a global crate would be announced to gateways that nobody would ever
/// tell to forget it.
#[derive(Clone, Debug, Default)]
pub struct HandoverScope {
    depth: u32,
    followers: HashSet<EntityId>,
    shrink_policy: ShrinkPolicy,
}

impl HandoverScope {
    /// A scope at depth 0, with no followers.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many handovers are open.
    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// How many followers there are.
    pub fn follower_count(&self) -> usize {
        self.followers.len()
    }

    /// Whether this id is a follower.
    #[inline]
    pub fn follows(&self, id: EntityId) -> bool {
        self.followers.contains(&id)
    }

    /// Records a follower, and returns whether it was new.
    pub fn add(&mut self, id: EntityId) -> Result<bool> {
        self.followers.try_reserve(1)?;
        Ok(self.followers.insert(id))
    }

    /// Records all that `carrier` carries, but not `carrier`, and returns how many were new.
    pub fn collect<T: Copy>(
        &mut self,
        index: &InterestIndex<T>,
        carrier: EntityId,
    ) -> Result<usize> {
        let (before, most_new) = (self.followers.len(), index.count_carried(carrier) + 1);
        self.shrink_policy.rise_to(before + most_new);
        self.followers.try_reserve(most_new)?;
        index.for_each_carried(carrier, |id| _ = self.followers.insert(id))?;
        Ok(self.followers.len() - before)
    }

    /// Opens a handover, and returns whether it is the outermost. Followers already recorded stay.
    pub fn begin(&mut self) -> Result<bool> {
        if self.depth == i32::MAX as u32 {
            return Err(Error::new(
                ErrorKind::Limit,
                "",
                "2^31 handovers are open: end each one that you begin",
            ));
        }
        self.depth += 1;
        Ok(self.depth == 1)
    }

    /// Closes a handover. If none is then open, the followers are dropped.
    pub fn end(&mut self) {
        self.depth = self.depth.saturating_sub(1);
        if self.depth == 0 {
            self.clear();
        }
    }

    /// Closes all handovers and drops the followers.
    pub fn clear(&mut self) {
        self.depth = 0;
        if self.shrink_policy.is_due(self.followers.len(), Pace::Tick) {
            self.followers = HashSet::default();
            self.shrink_policy.release_pages();
        }
        self.followers.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn handovers_nest_no_deeper_than_an_int_counts() {
        let mut scope = HandoverScope { depth: i32::MAX as u32 - 1, ..Default::default() };
        assert_eq!(scope.begin(), Ok(false));
        assert_eq!(scope.begin().unwrap_err().kind(), ErrorKind::Limit);
    }
}
