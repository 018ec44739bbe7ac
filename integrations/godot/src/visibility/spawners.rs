//! Keeps a client from spawning into a spawner that has just been despawned.
//!
//! Godot remembers a spawner as an object, and frees a despawned one only when the frame ends. If its
//! parent is hidden and shown within one of the client's frames, the old spawner would get the children
//! of the new one, and they would be lost for good.

use std::collections::HashMap;
use std::iter;

use godot::prelude::*;

use super::place::SPAWNER;

/// Spawners that have left the tree, by the path that each had.
#[derive(Default)]
pub struct FormerSpawners(HashMap<String, Gd<Node>>);

impl FormerSpawners {
    pub fn note(&mut self, removed: &Gd<Node>) {
        if !removed.is_class(SPAWNER) {
            return;
        }
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, spawner| spawner.is_instance_valid());
        }
        self.0.insert(removed.get_path().to_string(), removed.clone());
    }

    /// The spawner whose place `added` takes, if that is only waiting to be freed.
    pub fn replaced_by(&mut self, added: &Gd<Node>) -> Option<Gd<Node>> {
        if self.0.is_empty() || !added.is_class(SPAWNER) {
            return None;
        }
        let former = self.0.remove(&added.get_path().to_string())?;
        let is_outside = former.is_instance_valid() && !former.is_inside_tree();
        let mut family = iter::successors(is_outside.then(|| former.clone()), |it| it.get_parent());
        family.any(|node| node.is_queued_for_deletion()).then_some(former)
    }
}
