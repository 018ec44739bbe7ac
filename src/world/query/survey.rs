//! All that a picture reads of a world's inside, in the caller's units.

use crate::world::options::{Axes, ObserverId};
use crate::world::scene::{ActiveFocus, Scene};
use crate::world::store::Role;
use crate::world::units::Point;
use crate::{EntityId, Result, memory};

/// One scope of a world, seen from above.
#[derive(Default)]
pub(crate) struct Survey {
    pub(crate) scope: u64,
    /// The second axis of the plane is y, not z.
    pub(crate) is_xy: bool,
    pub(crate) roots: Vec<Root>,
    /// Those that are in the scope, or look into it.
    pub(crate) observer_count: usize,
    pub(crate) foci: Vec<SurveyedFocus>,
}

pub(crate) struct Root {
    pub(crate) id: EntityId,
    pub(crate) at: [f64; 2],
    pub(crate) passengers: u32,
}

pub(crate) struct SurveyedFocus {
    pub(crate) observer: ObserverId,
    pub(crate) at: [f64; 2],
    pub(crate) enter_radius: f64,
    pub(crate) leave_radius: f64,
}

pub(crate) fn survey(scene: &Scene, scope: u64) -> Result<Survey> {
    let (entities, settings) = (&scene.store.entities, &scene.store.settings);
    let is_xy = settings.scale.axes == Axes::Xy;
    let on_plane = |point: Point| {
        let [x, y, z] = settings.scale.position(point);
        [x, if is_xy { y } else { z }]
    };
    let mut survey = Survey { scope, is_xy, ..Survey::default() };
    for (slot, entity) in
        entities.iter().filter(|(_, entity)| entity.role == Role::Root && entity.scope == scope)
    {
        let (at, passengers) =
            (on_plane(entities.positions.get(slot)), entities.forest().tree_size(slot) - 1);
        memory::push(&mut survey.roots, Root { id: entity.id, at, passengers })?;
    }
    let mut foci = Vec::new();
    for (_, observer) in scene.store.observers.iter() {
        foci.clear();
        ActiveFocus::resolve(entities, observer, &mut foci)?;
        foci.retain(|focus| focus.scope == scope);
        survey.observer_count += usize::from(observer.scope == scope || !foci.is_empty());
        memory::extend(
            &mut survey.foci,
            foci.iter().map(|focus| SurveyedFocus {
                observer: observer.id,
                at: on_plane(focus.at),
                enter_radius: settings.scale.units(focus.range.enter(0).into()),
                leave_radius: settings.scale.units((focus.range.enter(0) + settings.margin).into()),
            }),
        )?;
    }
    Ok(survey)
}
