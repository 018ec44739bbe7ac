//! Where an entity is, and what carries it.
//!
//! `GlobalTransform` is never read. A headless server often lacks the plug-in that fills it in, and
//! every entity would then be at the origin, in plain view.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::components::Interest;
use crate::entities::Tracked;
use crate::problems::Problem;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    At(Vec3),
    Aboard(Entity),
}

type Node = (Option<&'static Transform>, Option<&'static ChildOf>);

#[derive(SystemParam)]
pub(crate) struct Hierarchy<'w, 's> {
    nodes: Query<'w, 's, Node>,
    replicated: Query<'w, 's, Option<&'static Interest>, With<Tracked>>,
}

impl Hierarchy<'_, '_> {
    /// Aboard its nearest replicated ancestor that carries, or else at its own position.
    pub(crate) fn place_of(&self, entity: Entity) -> Result<Place, Problem> {
        self.climb(entity, |ancestor| {
            self.replicated.get(ancestor).is_ok_and(|interest| interest.is_none_or(|it| it.carries))
        })
    }

    /// Climbs until an ancestor is a carrier. One without a `Transform` moves nothing.
    pub(crate) fn climb(
        &self,
        entity: Entity,
        is_carrier: impl Fn(Entity) -> bool,
    ) -> Result<Place, Problem> {
        let node = |entity| self.nodes.get(entity).map_err(|_| Problem::NoTransform);
        let (transform, mut parent) = node(entity)?;
        let mut position = transform.map(|transform| transform.translation);
        // Bevy allows loops. Brent's method finds one when the climb returns to a marked entity.
        let (mut marked, mut steps) = (entity, 0_u64);
        while let Some(&ChildOf(ancestor)) = parent {
            if is_carrier(ancestor) {
                return Ok(Place::Aboard(ancestor));
            }
            if ancestor == marked {
                return Err(Problem::EndlessHierarchy);
            }
            steps += 1;
            if steps.is_power_of_two() {
                marked = ancestor;
            }
            let transform;
            (transform, parent) = node(ancestor)?;
            if let (Some(transform), Some(position)) = (transform, &mut position) {
                *position = transform.transform_point(*position);
            }
        }
        position.map(Place::At).ok_or(Problem::NoTransform)
    }
}
