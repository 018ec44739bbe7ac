//! Observers, and the calls that change them.

use std::fmt;
use std::iter;
use std::num::NonZero;
use std::ops::{Index, IndexMut, Range};

use super::compact::Plan;
use super::foci::{Glance, Lookout, Trail};
use super::grid::Outlook;
use super::rules::Eye;
use super::scene::{Scene, Settings};
use super::ties::Tie;
use super::{MAX_FOCI, ObserverOptions, Override, World};
use crate::bits::BitSet;
use crate::memory::{self, HashMap};
use crate::simd::{prefetch, prefetch_item};
use crate::storage::{Recyclable, Run, Runs, Slab, Slot, SpareCapacity};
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

/// How much of an observer's knowledge the next tick must rebuild. Each includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stale {
    #[default]
    Nothing,
    /// It must scan its cells.
    Marks,
    /// Its cells have other blocks.
    Sights,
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

/// What every review reads comes first.
#[derive(Clone, Debug, Default)]
#[repr(C, align(64))]
pub(super) struct Observer {
    /// [`ObserverId::NONE`] while its number is free.
    pub(super) id: ObserverId,
    pub(super) scope: u64,
    pub(super) layers: u32,
    pub(super) budget: u32,
    pub(super) lingerers: LingerSpan,
    last_nomination: Option<NonZero<u32>>,
    pub(super) stale: Stale,
    /// Whether its budget left arrivals waiting on the last tick.
    pub(super) has_backlog: bool,
    /// Whether it skips empty cells, and so must look out for new ones.
    pub(super) is_far_sighted: bool,
    pub(super) outlook: Outlook,
    pub(super) lookouts: Run,
    /// The foci that were active on the last tick, unless its glance has the only one.
    eyes: Run,
    /// Those of the last tick that had any, while it has none.
    former_eyes: Run,
    /// The scope of its eyes, or else of its former ones.
    pub(super) eye_scope: u64,
    /// Sorts it beside its neighbours.
    pub(super) place: u32,
}

impl Observer {
    /// Whether nothing but a change of distance or of seat can affect its pairs on this tick.
    pub(super) fn is_calm(&self) -> bool {
        self.last_nomination.is_none() && self.stale != Stale::Everything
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
    /// The observer's one before, counted from 1.
    previous: Option<NonZero<u32>>,
}

/// Observers by number. A number is reused once its observer is removed.
#[derive(Debug, Default)]
pub(super) struct Observers {
    slots: Slab<Observer>,
    living: SpareCapacity<HashMap<ObserverId, u32>>,
    pub(super) lookouts: Runs<Lookout>,
    eyes: Runs<Eye>,
    // By number.
    pub(super) glances: Vec<Glance>,
    pub(super) trails: Vec<Trail>,

    pub(super) unusual_glances: usize,
    /// Those that the next tick must review, however little moves.
    pub(super) awake: BitSet,
    /// How many have changed their place since the last agenda. The most, if any came or went.
    pub(super) disorder: usize,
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

    #[inline(always)]
    pub(super) fn eyes(&self, number: u32) -> &[Eye] {
        match &self.glances[number as usize].eye {
            Eye { radius: 0, .. } => &self.eyes[self.slots[number].eyes],
            eye => std::slice::from_ref(eye),
        }
    }

    /// The foci of the last tick that had any, if they were in the observer's present scope.
    #[cold]
    pub(super) fn last_eyes(&self, observer: &Observer) -> &[Eye] {
        match self.get(observer.id).map(|number| self.eyes(number)) {
            _ if observer.eye_scope != observer.scope => &[],
            None | Some([]) => &self.eyes[observer.former_eyes],
            Some(eyes) => eyes,
        }
    }

    pub(super) fn set_eyes(
        &mut self,
        number: u32,
        eyes: &[Eye],
        settings: &Settings,
    ) -> Result<()> {
        if eyes.is_empty() {
            let (mut former, count) = ([Eye::default(); MAX_FOCI], self.eyes(number).len());
            former[..count].copy_from_slice(self.eyes(number));
            self.eyes.assign(&mut self.slots[number].former_eyes, &former[..count])?;
        }
        self.set_glance(number, Glance::new(eyes, settings));
        self.eyes.assign(&mut self.slots[number].eyes, if eyes.len() == 1 { &[] } else { eyes })
    }

    pub(super) fn with_lookouts(&mut self, number: u32) -> (&mut Observer, &mut Runs<Lookout>) {
        (&mut self.slots[number], &mut self.lookouts)
    }

    pub(super) fn update_trail(&mut self, number: u32) {
        let Observer { lookouts, is_far_sighted, .. } = self.slots[number];
        self.trails[number as usize] = Trail::new(&self.lookouts[lookouts], is_far_sighted);
    }

    pub(super) fn set_place(&mut self, number: u32, place: u32) {
        let has_moved = std::mem::replace(&mut self.slots[number].place, place) != place;
        self.disorder = self.disorder.saturating_add(has_moved.into());
    }

    #[inline]
    pub(super) fn mark_stale(&mut self, number: u32, stale: Stale) {
        self.slots[number].stale = self.slots[number].stale.max(stale);
        self.awake.insert(number);
    }

    #[inline]
    pub(super) fn prefetch(&self, number: u32) {
        prefetch(&self.slots[number]);
        prefetch_item(&self.glances, number as usize);
    }

    pub(super) fn nominate(&mut self, number: u32, slot: Slot, was_held: bool) -> Result<()> {
        let count =
            u32::try_from(self.nominations.len() + 1).map_err(|_| Error::out_of_memory())?;
        let last = &mut self.slots[number].last_nomination;
        memory::push(&mut self.nominations, Nomination { slot, was_held, previous: *last })?;
        *last = NonZero::new(count);
        self.awake.insert(number);
        Ok(())
    }

    #[inline]
    pub(super) fn nominations(&self, observer: &Observer) -> impl Iterator<Item = Nomination> {
        let at = |link: Option<NonZero<u32>>| Some(self.nominations[link?.get() as usize - 1]);
        iter::successors(at(observer.last_nomination), move |nomination| at(nomination.previous))
    }

    /// For between ticks, when there are no nominations.
    pub(super) fn drop_scratch(&mut self) {
        self.nominations = Vec::new();
    }

    pub(super) fn compacted(
        &self,
        plan: &Plan,
        mut copy_outlook: impl FnMut(&Outlook) -> Result<Outlook>,
    ) -> Result<Self> {
        let mut new = Self::default();
        for &old_number in &plan.observers.old {
            let old = &self.slots[old_number];
            let lookouts = self.lookouts[old.lookouts].iter().map(|lookout| Lookout {
                seat: lookout.seat.map(|seat| plan.seat(seat)),
                ..*lookout
            });
            let observer = Observer {
                outlook: copy_outlook(&old.outlook)?,
                lookouts: new.lookouts.collect(lookouts)?,
                eyes: new.eyes.collect(self.eyes[old.eyes].iter().copied())?,
                former_eyes: new.eyes.collect(self.eyes[old.former_eyes].iter().copied())?,
                ..old.clone()
            };
            let number = new.insert(observer)?;
            new.set_glance(number, self.glances[old_number as usize]);
            new.update_trail(number);
            if self.awake.contains(old_number) {
                new.awake.insert(number);
            }
        }
        Ok(new)
    }

    fn set_glance(&mut self, number: u32, glance: Glance) {
        let former = std::mem::replace(&mut self.glances[number as usize], glance);
        self.unusual_glances += usize::from(glance.is_unusual);
        self.unusual_glances -= usize::from(former.is_unusual);
    }

    fn insert(&mut self, observer: Observer) -> Result<u32> {
        self.slots.reserve(1)?;
        self.living.reserve(1)?;
        let end = self.len() + 1;
        memory::grow_to(&mut self.glances, end, Glance::default())?;
        self.awake.grow_to(end)?;
        memory::grow_to(&mut self.trails, end, Trail::Fixed)?;
        let id = observer.id;
        let number = self.slots.insert(observer);
        self.living.insert(id, number);
        self.disorder = usize::MAX;
        Ok(number)
    }

    fn remove(&mut self, number: u32) {
        let mut removed = std::mem::take(&mut self.slots[number]);
        self.lookouts.release(&mut removed.lookouts);
        self.eyes.release(&mut removed.eyes);
        self.eyes.release(&mut removed.former_eyes);
        self.set_glance(number, Glance::default());
        self.trails[number as usize] = Trail::Fixed;
        self.awake.remove(number);
        self.living.remove(&removed.id);
        self.slots.remove(number);
        self.disorder = usize::MAX;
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
        let ObserverOptions { scope, layers, budget } = *options;
        let number =
            observers.insert(Observer { id, scope, layers, budget, ..Observer::default() })?;
        observers.mark_stale(number, Stale::Everything);
        Ok(())
    }

    /// Removes an observer and its overrides. It gets no leave list, and entities keep their owner.
    pub fn remove_observer(&mut self, id: ObserverId) -> Result<()> {
        let scene = self.scene_mut()?;
        let number = scene.observers.find(id)?;
        scene.replace_lookouts(number, &[])?;
        scene.drop_holdings(number, |tie| *tie = Tie { owns: tie.owns, ..Tie::default() });
        scene.observers.remove(number);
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
        self.set_observer_field(id, scope, |observer| &mut observer.scope)
    }

    /// Sets [`ObserverOptions::layers`].
    pub fn set_observer_layers(&mut self, id: ObserverId, layers: u32) -> Result<()> {
        self.set_observer_field(id, layers, |observer| &mut observer.layers)
    }

    /// Sets [`ObserverOptions::budget`].
    pub fn set_observer_budget(&mut self, id: ObserverId, budget: u32) -> Result<()> {
        let observers = &mut self.scene_mut()?.observers;
        let number = observers.find(id)?;
        observers[number].budget = budget;
        Ok(())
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

    /// For a field on which every one of its pairs depends.
    fn set_observer_field<T: PartialEq>(
        &mut self,
        id: ObserverId,
        value: T,
        field: fn(&mut Observer) -> &mut T,
    ) -> Result<()> {
        let observers = &mut self.scene_mut()?.observers;
        let number = observers.find(id)?;
        if *field(&mut observers[number]) != value {
            *field(&mut observers[number]) = value;
            observers.trails[number as usize] = Trail::Fixed;
            observers.mark_stale(number, Stale::Everything);
        }
        Ok(())
    }
}

impl Scene {
    fn drop_holdings(&mut self, number: u32, change: impl Fn(&mut Tie)) {
        self.grid.unwatch(&mut self.observers, number);
        self.observers.mark_stale(number, Stale::Everything);
        let observer = &mut self.observers[number];
        observer.lingerers = LingerSpan::default();
        observer.clear_nominations();
        self.ties.for_observer(observer.id, |ties, slot| {
            ties.edit(observer.id, slot, &mut self.entities[slot].ties, &change);
        });
    }
}
