//! Why an observer does or does not see an entity.

use std::fmt;

use super::grid::Seat;
use super::observers::Observer;
use super::rules::{Eye, History, View};
use super::tick::Round;
use super::{MAX_FOCI, ObserverId, Reason, World};
use crate::storage::Slot;
use crate::system::with_default_floats;
use crate::{EntityId, Result};

/// What a tick would decide for one pair right now, leaving the budget out. Its `Display` is a
/// sentence for a person.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The observer that was asked about.
    pub observer: ObserverId,
    /// The entity that was asked about.
    pub entity: EntityId,
    /// Whether the entity is in or out, and why.
    pub reason: Reason,
    /// Whether the observer holds it now. One that is in but not held is waiting for a tick, or
    /// for its turn in the budget.
    pub is_held: bool,
    /// The entity's outermost carrier, or itself.
    pub root: EntityId,
    /// The exact square of the distance in steps from the root to the nearest active focus. Nothing
    /// if there is no such focus, or the scopes differ.
    pub squared_steps: Option<u64>,
    /// The same distance in the caller's units.
    pub distance: Option<f64>,
}

impl World {
    /// Says what a tick would decide for one pair right now, and why.
    pub fn explain(&self, observer: ObserverId, entity: EntityId) -> Result<Explanation> {
        let scene = self.scene()?;
        let observer = &scene.observers[scene.observers.find(observer)?];
        let slot = scene.entities.find("entity", entity)?;
        let mut eyes = [Eye::default(); MAX_FOCI];
        let view = View { scene, observer, eyes: scene.current_eyes(observer, &mut eyes) };

        let root_slot = scene.root(slot);
        let (root, at) = (&scene.entities[root_slot], scene.position(root_slot));
        let history = self.round.history(observer, root_slot);
        let unit = &mut self.query_scratch().unit;
        unit.gather(&view, root_slot)?;
        unit.decide(&view, view.root_reason(root, &unit.root(), view.zone(root, at), history));
        let member = unit.members().iter().find(|member| member.slot == slot);

        let squared_steps = view.nearest(root.scope, at);
        Ok(Explanation {
            observer: observer.id,
            entity,
            reason: member.expect("an entity is in its root's unit").reason,
            is_held: self.round.history(observer, slot).held,
            root: root.id,
            squared_steps,
            distance: with_default_floats(|| {
                squared_steps.map(|squared| scene.scale.units((squared as f64).sqrt()))
            }),
        })
    }
}

impl Round {
    fn history(&self, observer: &Observer, slot: Slot) -> History {
        if let Some(lingerer) =
            self.lingerers(observer).iter().find(|lingerer| lingerer.slot == slot)
        {
            return History { held: true, lingered: lingerer.ticks };
        }
        let (grid, entity) = (&self.scene.grid, &self.scene.entities[slot]);
        let is_marked = entity.seat != Seat::NONE && grid.holds(&observer.outlook, entity.seat);
        History {
            held: is_marked || self.scene.ties.get(observer.id, slot, entity.ties).kept,
            lingered: 0,
        }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match (self.is_held, self.reason.is_in()) {
            (true, true) => "holds",
            (true, false) => "is about to lose",
            (false, true) => "is waiting for",
            (false, false) => "does not see",
        };
        let cause = match self.reason {
            Reason::Never => "the observer has a `never` override on it",
            Reason::Scope => "it is in another scope",
            Reason::Carrier => "the observer does not see its carrier",
            Reason::Claimed => {
                "the observer owns it or something aboard, or has an `always` override on one"
            }
            Reason::Layers => {
                "it shares no layer with the observer, or requires one that the observer lacks"
            }
            Reason::Riding => "the observer sees its carrier",
            Reason::Reach => "its reach does not depend on distance",
            Reason::Near => "it is within the enter radius",
            Reason::Margin => "it is beyond the enter radius, but within the margin",
            Reason::Linger => "it is beyond the margin, but still lingers",
            Reason::Far if self.distance.is_none() => "the observer has no active focus",
            Reason::Far => "it is too far away",
        };
        write!(formatter, "Observer {} {verb} entity {}: {cause}.", self.observer, self.entity)?;
        if self.root != self.entity {
            write!(formatter, " It is aboard entity {}.", self.root)?;
        }
        if let Some(distance) = self.distance {
            with_default_floats(|| write!(formatter, " The nearest focus is {distance:.2} away."))?;
        }
        Ok(())
    }
}
