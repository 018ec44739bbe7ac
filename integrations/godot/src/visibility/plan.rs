//! What one update must tell Godot, in the order that clients can apply.

use std::rc::Rc;

use godot::prelude::*;
use nearcast::EntityId;

use super::entities::{Change, Entities};
use super::network::{Peer, SERVER};
use super::switch::Switch;

pub struct Step {
    pub switch: Rc<Switch>,
    pub peer: Peer,
    pub is_shown: bool,
}

/// It is kept from one update to the next for its memory.
#[derive(Default)]
pub struct Plan {
    pub changes: Vec<Change>,
    pub edited: Vec<EntityId>,
    pub steps: Vec<Step>,
    /// Synchronizers that a client sends from, and whose audience it must be told.
    pub relayed: Vec<Rc<Switch>>,
}

impl Plan {
    pub fn list_steps(&mut self, entities: &Entities) {
        let catch_ups = self.edited.iter().flat_map(|&entity| {
            let audience = entities.all[&entity].audience();
            audience.map(move |peer| Change { entity, peer, is_shown: true })
        });
        for Change { entity, peer, is_shown } in self.changes.iter().copied().chain(catch_ups) {
            for switch in &entities.all[&entity].switches {
                self.steps.push(Step { switch: switch.clone(), peer, is_shown });
                if !switch.is_spawn() && switch.authority() != SERVER {
                    self.relayed.push(switch.clone());
                }
            }
        }
        // Hides from the deepest up, and then shows from the top down.
        self.steps.sort_unstable_by_key(|step| {
            let depth = step.switch.depth as isize;
            let depth = if step.is_shown { depth } else { -depth };
            (step.is_shown, depth, id(&step.switch), step.peer)
        });
        self.relayed.sort_unstable_by_key(|switch| id(switch));
        self.relayed.dedup_by_key(|switch| id(switch));
    }

    pub fn clear(&mut self) {
        self.changes.clear();
        self.edited.clear();
        self.steps.clear();
        self.relayed.clear();
    }
}

fn id(switch: &Switch) -> InstanceId {
    switch.node.instance_id_unchecked()
}
