//! Where observers look from.
//!
//! Nearly every observer has one focus, which follows its character. A [`Glance`] and a [`Trail`]
//! describe that case in few bytes, so that a tick can run through all of them quickly.

use super::grid::Seat;
use super::observers::{Observer, Stale};
use super::options::Anchor;
use super::rules::{Eye, Member};
use super::scene::{Scene, Settings};
use super::steps::Bounds;
use super::{Focus, MAX_FOCI, ObserverId, World};
use crate::storage::Slot;
use crate::{EntityId, Error, Result};

/// A focus, checked and in steps.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Lookout {
    /// [`EntityId::NONE`] for a fixed point.
    pub(super) follows: EntityId,
    /// Its point counts only if it is fixed.
    pub(super) eye: Eye,
    /// The seat of the followed root, if the focus was active on the last tick.
    pub(super) seat: Option<Seat>,
    /// Where it can go without needing other cells.
    pub(super) steady: Bounds,
}

/// An observer's eye, if it has just one. Otherwise the eye's radius is 0.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Glance {
    pub(super) eye: Eye,
    /// Whether it has eyes, and they are not just one with the world's radius.
    pub(super) is_unusual: bool,
}

impl Glance {
    pub(super) fn new(eyes: &[Eye], settings: &Settings) -> Self {
        match *eyes {
            [eye] => Self { eye, is_unusual: eye.radius != settings.radius },
            _ => Self { eye: Eye::default(), is_unusual: !eyes.is_empty() },
        }
    }
}

/// How to keep an observer's eyes up to date.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Trail {
    /// They never move.
    #[default]
    Fixed,
    /// Its glance is at this seat, and needs no other cells while it is within the bounds.
    Seat(Seat, Bounds),
    /// By way of its lookouts.
    Lookouts,
}

impl Trail {
    pub(super) fn new(lookouts: &[Lookout], is_far_sighted: bool) -> Self {
        match *lookouts {
            _ if is_far_sighted => Self::Lookouts,
            [Lookout { seat: Some(seat), steady, .. }] => Self::Seat(seat, steady),
            _ if lookouts.iter().all(|lookout| lookout.follows == EntityId::NONE) => Self::Fixed,
            _ => Self::Lookouts,
        }
    }
}

impl World {
    /// Replaces the places that an observer looks from, with up to [`MAX_FOCI`].
    pub fn set_foci(&mut self, id: ObserverId, foci: &[Focus]) -> Result<()> {
        let scene = self.scene_mut()?;
        let mut lookouts = [Lookout::default(); MAX_FOCI];
        let lookouts =
            lookouts.get_mut(..foci.len()).ok_or(Error::invalid("foci", "must be at most 16"))?;
        for (row, (lookout, focus)) in lookouts.iter_mut().zip(foci).enumerate() {
            *lookout = scene.lookout(focus).map_err(|error| error.in_row(row))?;
        }
        let number = scene.observers.find(id)?;
        let old = &scene.observers.lookouts[scene.observers[number].lookouts];
        if !old.iter().map(|old| old.follows).eq(lookouts.iter().map(|new| new.follows)) {
            // What it follows decides how far its claims pass up.
            for (slot, tie) in scene.ties.of_observer(id) {
                if Member::alone(slot, tie).claimed && scene.root(slot) != slot {
                    scene.observers.nominate(number, slot, false)?;
                }
            }
        }
        scene.replace_lookouts(number, lookouts)
    }
}

impl Scene {
    /// The root that a following focus is at now, unless the focus is inactive.
    pub(super) fn followed_root(&self, scope: u64, follows: EntityId) -> Option<Slot> {
        let root = self.root(self.entities.get(follows)?);
        (self.entities[root].scope == scope).then_some(root)
    }

    /// An observer's active foci as they are now, rather than as of the last tick.
    pub(super) fn current_eyes<'a>(
        &self,
        observer: &Observer,
        eyes: &'a mut [Eye; MAX_FOCI],
    ) -> &'a [Eye] {
        let active = self.observers.lookouts[observer.lookouts].iter().filter_map(|lookout| {
            if lookout.follows == EntityId::NONE {
                return Some(lookout.eye);
            }
            let root = self.followed_root(observer.scope, lookout.follows)?;
            Some(Eye { at: self.position(root), ..lookout.eye })
        });
        let count = eyes.iter_mut().zip(active).map(|(place, eye)| *place = eye).count();
        &eyes[..count]
    }

    fn lookout(&self, focus: &Focus) -> Result<Lookout> {
        let (follows, at) = match focus.anchor {
            Anchor::Point(position) => (EntityId::NONE, self.scale.point("position", position)?),
            Anchor::Entity(EntityId::NONE) => {
                return Err(Error::invalid("entity", "must not be 0, unless the focus is fixed"));
            }
            Anchor::Entity(id) => (id, [0; 3]),
        };
        let radius = match self.scale.own_radius("radius", focus.radius)? {
            0 => self.settings.radius,
            own => own,
        };
        Ok(Lookout { follows, eye: Eye { at, radius }, ..Lookout::default() })
    }

    pub(super) fn replace_lookouts(&mut self, number: u32, new: &[Lookout]) -> Result<()> {
        let (observer, lookouts) = self.observers.with_lookouts(number);
        let old_count = observer.lookouts.len();
        lookouts.resize(&mut observer.lookouts, old_count.max(new.len()))?;
        for old in &lookouts[observer.lookouts][..old_count] {
            self.grid.levels.remove_focus(old.eye.radius + self.settings.margin);
        }
        for new in new {
            self.grid.levels.add_focus(new.eye.radius + self.settings.margin);
        }
        lookouts.assign(&mut observer.lookouts, new)?;
        // Its eyes stay as the last tick left them, in case they were its last.
        self.observers.trails[number as usize] = Trail::Fixed;
        self.observers.mark_stale(number, Stale::Window);
        Ok(())
    }
}
