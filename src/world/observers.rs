//! Observers, and the calls that change them.

use std::fmt;
use std::iter;
use std::ops::{Index, IndexMut, Range};

use super::grid::{Coarseness, Seat};
use super::options::Anchor;
use super::rules::Eye;
use super::scene::Scene;
use super::steps::{Bounds, Point};
use super::ties::Tie;
use super::{Focus, MAX_FOCI, ObserverOptions, Override, World};
use crate::memory::{self, HashMap};
use crate::simd::proximity::Radii;
use crate::storage::{Recyclable, Run, Runs, Slab, Slot};
use crate::{EntityId, Error, ErrorKind, Result};

/// The host's name for an observer. Every value but 0 is legal, whatever ids entities have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct ObserverId(pub u64);

impl ObserverId {
    /// The id that no observer has. As an owner, it means "none".
    pub const NONE: Self = Self(0);
}

impl From<ObserverId> for u64 {
    fn from(id: ObserverId) -> Self {
        id.0
    }
}

impl fmt::Display for ObserverId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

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

/// An observer's one eye, in the form that a kernel tests. Its radii are 0 if it has not just one,
/// or they are too large to be tested exactly.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Glance {
    pub(super) at: Point,
    pub(super) radii: Radii,
}

/// How much of an observer's knowledge the next tick must rebuild. Each includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stale {
    #[default]
    Nothing,
    /// It must scan its cells.
    Marks,
    /// It may need other cells.
    Window,
    /// Every pair must be decided again.
    Everything,
}

/// Where the last tick left an observer's lingerers.
#[derive(Clone, Debug, Default)]
pub(super) struct LingerSpan {
    pub(super) part: u32,
    pub(super) range: Range<u32>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Observer {
    /// [`ObserverId::NONE`] while its number is free.
    pub(super) id: ObserverId,
    pub(super) scope: u64,
    pub(super) layers: u32,
    pub(super) budget: u32,
    pub(super) lookouts: Run,
    /// The foci that were active on the last tick.
    pub(super) eyes: Run,
    pub(super) watches: Run,
    pub(super) lingerers: LingerSpan,
    last_nomination: Option<u32>,
    /// Sorts it beside its neighbours.
    pub(super) place: u32,
    pub(super) stale: Stale,
    /// Whether it skips empty cells, and so must look out for new ones.
    pub(super) is_far_sighted: bool,
}

impl Observer {
    pub(super) fn mark_stale(&mut self, stale: Stale) {
        self.stale = self.stale.max(stale);
    }

    pub(super) fn has_nominations(&self) -> bool {
        self.last_nomination.is_some()
    }

    /// Whether the tick has any reason to look at it.
    pub(super) fn is_awake(&self) -> bool {
        self.stale != Stale::Nothing || self.has_nominations() || !self.lingerers.range.is_empty()
    }

    pub(super) fn clear_nominations(&mut self) {
        self.last_nomination = None;
    }
}

impl Recyclable for Observer {
    fn next_free(&mut self) -> &mut u32 {
        &mut self.place
    }
}

/// A pair that the next tick must decide, though no scan may find it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Nomination {
    pub(super) slot: Slot,
    /// Stands in for a held mark that has been cleared.
    pub(super) was_held: bool,
    previous: Option<u32>,
}

/// Observers by number. A number is reused once its observer is removed.
#[derive(Debug, Default)]
pub(super) struct Observers {
    slots: Slab<Observer>,
    living: HashMap<ObserverId, u32>,
    pub(super) lookouts: Runs<Lookout>,
    eyes: Runs<Eye>,
    /// By number.
    pub(super) glances: Vec<Glance>,
    nominations: Vec<Nomination>,
}

impl Observers {
    pub(super) fn len(&self) -> usize {
        self.living.len()
    }

    /// Every number, the free ones included.
    pub(super) fn numbers(&self) -> Range<u32> {
        0..self.slots.all().len() as u32
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, &Observer)> {
        (0..).zip(self.slots.all()).filter(|(_, observer)| observer.id != ObserverId::NONE)
    }

    pub(super) fn get(&self, id: ObserverId) -> Option<u32> {
        self.living.get(&id).copied()
    }

    pub(super) fn find(&self, id: ObserverId) -> Result<u32> {
        let unknown =
            Error::new(ErrorKind::UnknownId, "observer", "is not an observer of this world");
        self.get(id).ok_or(unknown.with_id(id.0))
    }

    #[inline]
    pub(super) fn eyes(&self, observer: &Observer) -> &[Eye] {
        &self.eyes[observer.eyes]
    }

    #[inline]
    pub(super) fn set_eyes(&mut self, number: u32, eyes: &[Eye], margin: u32) -> Result<()> {
        self.glances[number as usize] = match *eyes {
            [Eye { at, radius }] => {
                Glance { at, radii: Coarseness::exact_radii(radius, margin).unwrap_or_default() }
            }
            _ => Glance::default(),
        };
        self.eyes.assign(&mut self.slots[number].eyes, eyes)
    }

    pub(super) fn nominate(&mut self, number: u32, slot: Slot, was_held: bool) -> Result<()> {
        let index = u32::try_from(self.nominations.len()).map_err(|_| Error::out_of_memory())?;
        let last = &mut self.slots[number].last_nomination;
        memory::push(&mut self.nominations, Nomination { slot, was_held, previous: *last })?;
        *last = Some(index);
        Ok(())
    }

    pub(super) fn nominations(&self, observer: &Observer) -> impl Iterator<Item = Nomination> {
        let at = |index: Option<u32>| index.map(|index| self.nominations[index as usize]);
        iter::successors(at(observer.last_nomination), move |nomination| at(nomination.previous))
    }

    /// For when every observer has cleared its own.
    pub(super) fn drop_nominations(&mut self) {
        self.nominations.clear();
    }
}

impl Index<u32> for Observers {
    type Output = Observer;

    #[inline]
    fn index(&self, number: u32) -> &Observer {
        &self.slots[number]
    }
}

impl IndexMut<u32> for Observers {
    #[inline]
    fn index_mut(&mut self, number: u32) -> &mut Observer {
        &mut self.slots[number]
    }
}

impl World {
    /// Adds an observer that holds nothing and has no foci.
    pub fn add_observer(&mut self, id: ObserverId, options: &ObserverOptions) -> Result<()> {
        let observers = &mut self.scene_mut()?.observers;
        if id == ObserverId::NONE {
            return Err(Error::invalid("observer", "must not be 0"));
        }
        if observers.get(id).is_some() {
            return Err(
                Error::new(ErrorKind::Exists, "observer", "is in this world already").with_id(id.0)
            );
        }
        observers.slots.reserve(1)?;
        observers.living.try_reserve(1)?;
        memory::grow_to(&mut observers.glances, observers.living.len() + 1, Glance::default())?;
        let ObserverOptions { scope, layers, budget } = *options;
        let observer =
            Observer { id, scope, layers, budget, stale: Stale::Everything, ..Observer::default() };
        observers.living.insert(id, observers.slots.insert(observer));
        Ok(())
    }

    /// Removes an observer and its overrides. It gets no leave list, and entities keep their owner.
    pub fn remove_observer(&mut self, id: ObserverId) -> Result<()> {
        let scene = self.scene_mut()?;
        let number = scene.observers.find(id)?;
        scene.replace_lookouts(number, &[])?;
        scene.drop_holdings(number, |tie| *tie = Tie { owns: tie.owns, ..Tie::default() });

        let observers = &mut scene.observers;
        let mut removed = std::mem::take(&mut observers[number]);
        observers.lookouts.release(&mut removed.lookouts);
        observers.eyes.release(&mut removed.eyes);
        observers.living.remove(&id);
        observers.slots.remove(number);
        Ok(())
    }

    /// For a client that reconnects: drops what it holds, with no leave list, and keeps the rest.
    pub fn resync(&mut self, id: ObserverId) -> Result<()> {
        let scene = self.scene_mut()?;
        scene.drop_holdings(scene.observers.find(id)?, |tie| tie.kept = false);
        Ok(())
    }

    /// Sets [`ObserverOptions::scope`].
    pub fn set_observer_scope(&mut self, id: ObserverId, scope: u64) -> Result<()> {
        let observer = self.observer_mut(id)?;
        if std::mem::replace(&mut observer.scope, scope) != scope {
            observer.stale = Stale::Everything;
        }
        Ok(())
    }

    /// Sets [`ObserverOptions::layers`].
    pub fn set_observer_layers(&mut self, id: ObserverId, layers: u32) -> Result<()> {
        let observer = self.observer_mut(id)?;
        if std::mem::replace(&mut observer.layers, layers) != layers {
            observer.stale = Stale::Everything;
        }
        Ok(())
    }

    /// Sets [`ObserverOptions::budget`].
    pub fn set_observer_budget(&mut self, id: ObserverId, budget: u32) -> Result<()> {
        self.observer_mut(id)?.budget = budget;
        Ok(())
    }

    /// Replaces the places that an observer looks from, with up to [`MAX_FOCI`].
    pub fn set_foci(&mut self, id: ObserverId, foci: &[Focus]) -> Result<()> {
        let scene = self.scene_mut()?;
        let mut lookouts = [Lookout::default(); MAX_FOCI];
        let lookouts =
            lookouts.get_mut(..foci.len()).ok_or(Error::invalid("foci", "must be at most 16"))?;
        for (row, (lookout, focus)) in lookouts.iter_mut().zip(foci).enumerate() {
            *lookout = scene.lookout(focus).map_err(|error| error.in_row(row))?;
        }
        scene.replace_lookouts(scene.observers.find(id)?, lookouts)
    }

    /// Sets or clears an exception for one pair. It ends when either of them is removed.
    pub fn set_override(
        &mut self,
        observer: ObserverId,
        entity: EntityId,
        rule: Option<Override>,
    ) -> Result<()> {
        let scene = self.scene_mut()?;
        let (number, slot) =
            (scene.observers.find(observer)?, scene.entities.find("entity", entity)?);
        let list = &mut scene.entities[slot].ties;
        if scene.ties.get(observer, slot, *list).rule != rule {
            scene.ties.reserve()?;
            scene.observers.nominate(number, slot, false)?;
            scene.ties.edit(observer, slot, list, |tie| tie.rule = rule);
        }
        Ok(())
    }

    fn observer_mut(&mut self, id: ObserverId) -> Result<&mut Observer> {
        let observers = &mut self.scene_mut()?.observers;
        let number = observers.find(id)?;
        Ok(&mut observers[number])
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

    fn replace_lookouts(&mut self, number: u32, new: &[Lookout]) -> Result<()> {
        let Observers { slots, lookouts, .. } = &mut self.observers;
        let observer = &mut slots[number];
        let old_count = observer.lookouts.len();
        lookouts.resize(&mut observer.lookouts, old_count.max(new.len()))?;
        for old in &lookouts[observer.lookouts][..old_count] {
            self.grid.levels.remove_focus(old.eye.radius + self.settings.margin);
        }
        for new in new {
            self.grid.levels.add_focus(new.eye.radius + self.settings.margin);
        }
        observer.mark_stale(Stale::Window);
        lookouts.assign(&mut observer.lookouts, new)
    }

    fn drop_holdings(&mut self, number: u32, change: impl Fn(&mut Tie)) {
        self.grid.unwatch(&mut self.observers, number);
        let observer = &mut self.observers[number];
        (observer.lingerers, observer.stale) = (LingerSpan::default(), Stale::Everything);
        observer.clear_nominations();
        self.ties.for_observer(observer.id, |ties, slot| {
            ties.edit(observer.id, slot, &mut self.entities[slot].ties, &change);
        });
    }
}
