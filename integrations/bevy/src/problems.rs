//! Writes each problem to the log once, though it may last for thousands of ticks.

use std::fmt::{self, Display};
use std::mem::{Discriminant, discriminant};

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

/// Why an entity or a client cannot be described to Nearcast.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Problem {
    NoTransform,
    EndlessHierarchy,
    Refused(nearcast::Error),
}

impl From<nearcast::Error> for Problem {
    fn from(error: nearcast::Error) -> Self {
        Self::Refused(error)
    }
}

impl Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoTransform => formatter.write_str("it has no Transform"),
            Self::EndlessHierarchy => formatter.write_str("its ancestors form a loop"),
            Self::Refused(error) => {
                // A row of our own batch would mean nothing to the game.
                let row = error.row().map(|row| format!("row {row}: ")).unwrap_or_default();
                formatter.write_str(error.to_string().trim_start_matches(&row))
            }
        }
    }
}

/// For each entity, the effects and kinds of problem that have been logged.
#[derive(Debug, Default)]
pub(crate) struct Problems(EntityHashMap<Vec<(&'static str, Discriminant<Problem>)>>);

impl Problems {
    pub(crate) fn report(&mut self, entity: Entity, effect: &'static str, problem: Problem) {
        let (logged, kind) = (self.0.entry(entity).or_default(), (effect, discriminant(&problem)));
        if !logged.contains(&kind) {
            logged.push(kind);
            error!("{entity} {effect}: {problem}");
        }
    }

    pub(crate) fn forget(&mut self, entity: Entity) {
        self.0.remove(&entity);
    }
}
