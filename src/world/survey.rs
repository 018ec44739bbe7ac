//! All that a picture reads of a world's inside, in the caller's units.

use super::entities::Role;
use super::rules::Eye;
use super::scene::Scene;
use super::steps::Point;
use super::{Axes, MAX_FOCI, ObserverId, World};
use crate::{EntityId, Result, memory};

/// One scope of a world, seen from above.
#[derive(Default)]
pub(crate) struct Survey {
    pub(crate) scope: u64,
    /// The second axis of the plane is y, not z.
    pub(crate) is_xy: bool,
    pub(crate) roots: Vec<Root>,
    pub(crate) observer_count: usize,
    pub(crate) foci: Vec<ActiveFocus>,
}

pub(crate) struct Root {
    pub(crate) id: EntityId,
    pub(crate) at: [f64; 2],
    pub(crate) passengers: u32,
}

pub(crate) struct ActiveFocus {
    pub(crate) observer: ObserverId,
    pub(crate) at: [f64; 2],
    pub(crate) enter_radius: f64,
    pub(crate) leave_radius: f64,
}

impl World {
    /// Surveys the scope of `observer`, or `scope` if that is [`ObserverId::NONE`].
    pub(crate) fn survey(&self, observer: ObserverId, scope: u64) -> Result<Survey> {
        let scene = self.scene()?;
        let scope = match observer {
            ObserverId::NONE => scope,
            _ => scene.observers[scene.observers.find(observer)?].scope,
        };
        let mut survey = Survey { scope, is_xy: scene.scale.axes == Axes::Xy, ..Survey::default() };
        for slot in scene.entities.slots() {
            let entity = &scene.entities[slot];
            let is_alive = scene.entities.get(entity.id) == Some(slot);
            if is_alive && entity.role == Role::Root && entity.scope == scope {
                let passengers = scene.forest.descendants(slot).count() as u32;
                let at = on_plane(scene, scene.position(slot));
                memory::push(&mut survey.roots, Root { id: entity.id, at, passengers })?;
            }
        }
        for (_, observer) in scene.observers.iter().filter(|(_, other)| other.scope == scope) {
            survey.observer_count += 1;
            for eye in scene.current_eyes(observer, &mut [Eye::default(); MAX_FOCI]) {
                let focus = ActiveFocus {
                    observer: observer.id,
                    at: on_plane(scene, eye.at),
                    enter_radius: scene.scale.units(eye.radius.into()),
                    leave_radius: scene.scale.units((eye.radius + scene.settings.margin).into()),
                };
                memory::push(&mut survey.foci, focus)?;
            }
        }
        Ok(survey)
    }
}

fn on_plane(scene: &Scene, point: Point) -> [f64; 2] {
    let [x, y, z] = scene.scale.position(point);
    [x, if scene.scale.axes == Axes::Xy { y } else { z }]
}
