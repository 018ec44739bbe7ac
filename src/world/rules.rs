//! Whether an observer should hold an entity. Everything else in a tick only finds pairs to ask.

use std::hint;

use super::entities::Entity;
use super::observers::Observer;
use super::scene::{Scene, Settings};
use super::steps::{Point, is_within, squared_distance};
use super::ties::Tie;
use super::{Override, Reach};
use crate::storage::Slot;
use crate::{Result, memory};

/// Why an entity is in or out. The first reason that applies decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// Out: the override is [`Override::Never`].
    Never,
    /// Out: it is in another scope.
    Scope,
    /// Out: its carrier is out.
    Carrier,
    /// In: the observer owns it or has [`Override::Always`] on it, or a claim passes up to it.
    Claimed,
    /// Out: it does not pass the layers.
    Layers,
    /// In: its carrier is in.
    Riding,
    /// In: its reach is not [`Reach::Near`].
    Reach,
    /// In: it is within the enter radius.
    Near,
    /// In: it is held, and within the leave radius.
    Margin,
    /// In: it is held, within twice the leave radius, and has not used up its linger.
    Linger,
    /// Out: it is too far away.
    Far,
}

impl Reason {
    /// Whether the observer should hold the entity.
    pub const fn is_in(self) -> bool {
        !matches!(self, Self::Never | Self::Scope | Self::Carrier | Self::Layers | Self::Far)
    }
}

/// An active focus.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Eye {
    pub(super) at: Point,
    /// The focus's enter radius, or else the world's.
    pub(super) radius: u32,
}

/// Where a root is, for the focus that favours it most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Zone {
    Inside,
    Margin,
    Outside,
}

impl Zone {
    /// `own_radius` is the root's, or 0.
    #[inline(always)]
    pub(super) fn of(at: Point, own_radius: u32, eyes: &[Eye], margin: u32) -> Self {
        if Self::is_outside(at, own_radius, eyes, margin) {
            Self::Outside
        } else if Self::is_outside(at, own_radius, eyes, 0) {
            Self::Margin
        } else {
            Self::Inside
        }
    }

    #[inline(always)]
    pub(super) fn is_outside(at: Point, own_radius: u32, eyes: &[Eye], margin: u32) -> bool {
        let is_beyond = |eye: &Eye| {
            let radius = hint::select_unpredictable(own_radius == 0, eye.radius, own_radius);
            !is_within(squared_distance(at, eye.at), radius + margin)
        };
        match eyes {
            [eye] => is_beyond(eye),
            _ => eyes.iter().all(is_beyond),
        }
    }
}

/// Whether a root is within twice the leave radius of an eye.
#[inline(always)]
pub(super) fn is_in_linger_range(at: Point, own_radius: u32, eyes: &[Eye], margin: u32) -> bool {
    let is_near = |eye: &Eye| {
        let radius = hint::select_unpredictable(own_radius == 0, eye.radius, own_radius);
        is_within(squared_distance(at, eye.at), 2 * (radius + margin))
    };
    match eyes {
        [eye] => is_near(eye),
        _ => eyes.iter().any(is_near),
    }
}

/// What the previous tick left of a pair.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct History {
    pub(super) held: bool,
    /// On how many ticks in a row the reason was [`Reason::Linger`].
    pub(super) lingered: u16,
}

impl Settings {
    #[inline(always)]
    pub(super) fn may_linger(&self, lingered: u16) -> bool {
        lingered < self.linger
    }
}

/// What the rules need to know of one observer.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub(super) scene: &'a Scene,
    pub(super) observer: &'a Observer,
    pub(super) eyes: &'a [Eye],
}

impl View<'_> {
    #[inline]
    pub(super) fn tie(&self, slot: Slot, entity: &Entity) -> Tie {
        self.scene.ties.get(self.observer.id, slot, entity.ties)
    }

    /// A root that is not seen by distance is inside for everyone.
    #[inline(always)]
    pub(super) fn zone(&self, root: &Entity, at: Point) -> Zone {
        match root.reach {
            Reach::Near => Zone::of(at, root.radius, self.eyes, self.scene.settings.margin),
            Reach::Scope | Reach::World => Zone::Inside,
        }
    }

    /// The squared distance to the nearest active focus, if there is one in the root's scope.
    #[inline(always)]
    pub(super) fn nearest(&self, scope: u64, at: Point) -> Option<u64> {
        let nearest = match self.eyes {
            [eye] => Some(squared_distance(at, eye.at)),
            eyes => eyes.iter().map(|eye| squared_distance(at, eye.at)).min(),
        };
        nearest.filter(|_| scope == self.observer.scope)
    }

    #[inline(always)]
    pub(super) fn root_reason(
        &self,
        root: &Entity,
        member: &Member,
        zone: Zone,
        history: History,
    ) -> Reason {
        if member.tie.rule == Some(Override::Never) {
            Reason::Never
        } else if root.scope != self.observer.scope && root.reach != Reach::World {
            Reason::Scope
        } else if member.claimed {
            Reason::Claimed
        } else if !self.passes_layers(root, member.tie) {
            Reason::Layers
        } else if root.reach != Reach::Near {
            Reason::Reach
        } else if zone == Zone::Inside {
            Reason::Near
        } else if history.held && zone == Zone::Margin {
            Reason::Margin
        } else if history.held
            && self.scene.settings.may_linger(history.lingered)
            && self.is_in_linger_range(member.slot, root)
        {
            Reason::Linger
        } else {
            Reason::Far
        }
    }

    #[inline]
    fn is_in_linger_range(&self, slot: Slot, root: &Entity) -> bool {
        let eyes = match self.eyes {
            [] => self.scene.observers.last_eyes(self.observer),
            eyes => eyes,
        };
        is_in_linger_range(self.scene.position(slot), root.radius, eyes, self.scene.settings.margin)
    }

    fn passenger_reason(&self, member: &Member, carrier: Reason) -> Reason {
        if member.tie.rule == Some(Override::Never) {
            Reason::Never
        } else if !carrier.is_in() {
            Reason::Carrier
        } else if member.claimed {
            Reason::Claimed
        } else if !self.passes_layers(&self.scene.entities[member.slot], member.tie) {
            Reason::Layers
        } else {
            Reason::Riding
        }
    }

    #[inline]
    fn passes_layers(&self, entity: &Entity, tie: Tie) -> bool {
        let layers = self.observer.layers;
        let matches = entity.layers & layers != 0 && entity.required_layers & !layers == 0;
        matches || tie.rule == Some(Override::Allow)
    }
}

/// One entity of a [`Unit`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub(super) slot: Slot,
    pub(super) depth: u32,
    pub(super) tie: Tie,
    pub(super) claimed: bool,
    pub(super) reason: Reason,
    /// Whether a focus follows it or something aboard.
    is_followed: bool,
    /// Its carrier's index in the unit.
    carrier: u32,
}

impl Member {
    /// As if it neither rode nor carried.
    #[inline]
    pub(super) fn alone(slot: Slot, tie: Tie) -> Self {
        let mut member = Self {
            slot,
            depth: 0,
            tie,
            claimed: false,
            reason: Reason::Far,
            is_followed: false,
            carrier: 0,
        };
        if tie.owns || tie.rule == Some(Override::Always) {
            member.claim();
        }
        member
    }

    #[inline]
    fn claim(&mut self) {
        self.claimed = self.tie.rule != Some(Override::Never);
    }
}

/// A root and everything aboard, as one observer sees them. Each carrier precedes its riders.
#[derive(Debug, Default)]
pub(super) struct Unit {
    members: Vec<Member>,
}

impl Unit {
    /// Lists the members, and passes claims from riders up to their carriers.
    pub(super) fn gather(&mut self, view: &View<'_>, root: Slot) -> Result<()> {
        let Scene { entities, forest, .. } = view.scene;
        let member = |slot| Member::alone(slot, view.tie(slot, &entities[slot]));
        self.members.clear();
        memory::reserve(&mut self.members, forest.tree_size(root) as usize)?;
        self.members.push(member(root));
        let mut next = 0;
        while let Some(&Member { slot, depth, .. }) = self.members.get(next) {
            if entities[slot].carries {
                let aboard =
                    |slot| Member { carrier: next as u32, depth: depth + 1, ..member(slot) };
                self.members.extend(forest.riders(slot).map(|(rider, ())| aboard(rider.slot())));
            }
            next += 1;
        }
        if !self.members[1..].iter().any(|member| member.claimed) {
            return Ok(());
        }
        let lookouts = &view.scene.observers.lookouts[view.observer.lookouts];
        for index in (0..self.members.len()).rev() {
            let Member { slot, carrier, is_followed, .. } = self.members[index];
            if is_followed || lookouts.iter().any(|lookout| lookout.follows == entities[slot].id) {
                self.members[index].is_followed = true;
                self.members[carrier as usize].is_followed = true;
            }
        }
        for index in (1..self.members.len()).rev() {
            if let Member { claimed: true, carrier, .. } = self.members[index] {
                let carrier = &mut self.members[carrier as usize];
                if carrier.is_followed || view.passes_layers(&entities[carrier.slot], carrier.tie) {
                    carrier.claim();
                }
            }
        }
        Ok(())
    }

    /// Gives each passenger its reason, from the root's.
    pub(super) fn decide(&mut self, view: &View<'_>, root_reason: Reason) {
        self.members[0].reason = root_reason;
        for index in 1..self.members.len() {
            let carrier = self.members[self.members[index].carrier as usize].reason;
            self.members[index].reason = view.passenger_reason(&self.members[index], carrier);
        }
    }

    pub(super) fn members(&self) -> &[Member] {
        &self.members
    }

    pub(super) fn root(&self) -> Member {
        self.members[0]
    }

    pub(super) fn passengers(&self) -> &[Member] {
        &self.members[1..]
    }
}
