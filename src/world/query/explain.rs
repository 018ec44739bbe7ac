//! Why an observer does or does not see an entity.

use std::{fmt, iter};

use super::Queries;
use crate::storage::Slot;
use crate::system::with_default_floats;
use crate::world::options::ObserverId;
use crate::world::rules::{self, Reason};
use crate::world::scene::{History, Scene};
use crate::{EntityId, Result, memory};

/// What a tick would decide for one pair right now, leaving the budget and the cap out. Its `Display` is a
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
    /// Whether the observer holds it now. One that is in but not held is waiting for a tick, for
    /// its turn in the budget, or for a place under the cap.
    pub is_held: bool,
    /// The entity's outermost carrier, or itself.
    pub root: EntityId,
    /// The exact square of the distance in steps from the root to the nearest active focus. Nothing
    /// if there is no such focus, or the scopes differ.
    pub squared_steps: Option<u64>,
    /// The same distance in the caller's units.
    pub distance: Option<f64>,
}

impl Queries {
    pub(crate) fn explain(
        &mut self,
        scene: &Scene,
        number: u32,
        slot: Slot,
    ) -> Result<Explanation> {
        let (viewer, holdings) =
            (self.present.viewer(scene, number, false)?, scene.pairs.read(number));
        let (entities, scale) = (&scene.store.entities, &scene.store.settings.scale);
        let root = entities.root(slot);
        self.claims.gather(&viewer, root)?;
        let lingerer = holdings.lingerers.iter().find(|lingerer| lingerer.slot == root);
        let history = History {
            is_held: holdings.table.contains(root),
            lingered: lingerer
                .map_or(0, |lingerer| (scene.ticks as u32).wrapping_sub(lingerer.since) + 1),
        };
        let (mut reason, _) = viewer.decide_root(
            root,
            &entities[root],
            &self.claims.pair(&viewer, root),
            history,
            &holdings,
        );

        let links = iter::successors(Some(slot), |&slot| entities.forest().carrier(slot));
        self.slots.clear();
        memory::extend(&mut self.slots, links.map(|slot| (root, slot)))?;
        for &(_, passenger) in self.slots.iter().rev().skip(1) {
            reason = rules::decide_passenger(&self.claims.pair(&viewer, passenger), reason.is_in());
        }
        let squared_steps = viewer.nearest(root);
        Ok(Explanation {
            observer: viewer.observer.id,
            entity: entities[slot].id,
            reason,
            is_held: holdings.table.contains(slot),
            root: entities[root].id,
            squared_steps,
            distance: with_default_floats(|| {
                squared_steps.map(|squared| scale.units((squared as f64).sqrt()))
            }),
        })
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
            Reason::Far if self.distance.is_none() => "no active focus looks into its scope",
            Reason::Far => "it is too far away",
            Reason::Group => "the observer is not in its group",
            Reason::Shared => "one of the observer's sources holds it",
            Reason::Capped => "nearer ones fill the observer's cap",
            Reason::Removed => "it has been removed",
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
