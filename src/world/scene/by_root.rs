//! Entities to which something has happened, filed under a root.
//!
//! Whoever holds a passenger holds its root. So only the root's watchers are told, and each of them
//! looks up the members that are meant, without a walk over the whole unit.

use crate::bits::Marks;
use crate::storage::Slot;
use crate::{Result, memory};

#[derive(Debug, Default)]
pub(crate) struct ByRoot {
    pub(crate) roots: Marks,
    members: Vec<(Slot, Slot)>,
}

impl ByRoot {
    pub(crate) fn reset(&mut self, slot_count: usize) -> Result<()> {
        self.roots.clear();
        self.members.clear();
        self.roots.grow_to(slot_count)
    }

    #[inline]
    pub(crate) fn add(&mut self, root: Slot, slot: Slot) -> Result<()> {
        self.roots.insert(root);
        if slot == root { Ok(()) } else { memory::push(&mut self.members, (root, slot)) }
    }

    /// Call it between adding and reading.
    pub(crate) fn sort(&mut self) {
        self.members.sort_unstable();
        self.members.dedup();
    }

    #[inline]
    pub(crate) fn member_count(&self) -> usize {
        self.members.len()
    }

    /// Those filed under a root, but for itself.
    #[inline]
    pub(crate) fn members(&self, root: Slot) -> impl Iterator<Item = Slot> {
        let from_root = &self.members[self.members.partition_point(|pair| pair.0 < root)..];
        from_root.iter().take_while(move |pair| pair.0 == root).map(|pair| pair.1)
    }
}
