//! The first step of a tick: seats, windows, and the list of observers with something to decide.

use super::Round;
use crate::storage::{NONE, Slot};
use crate::world::entities::{Pending, Role};
use crate::world::grid::{Level, Seat, WindowScratch};
use crate::world::observers::{Lookout, Observer, Stale};
use crate::world::rules::Eye;
use crate::world::scene::Scene;
use crate::world::{MAX_FOCI, ObserverId, Stats};
use crate::{EntityId, Result, memory};

impl Round {
    pub(super) fn prepare(&mut self, stats: &mut Stats) -> Result<()> {
        let scene = &mut self.scene;
        scene.ticks += 1;
        self.agenda.clear();
        if std::mem::take(&mut scene.is_edited) {
            if scene.grid.levels.review(scene.ticks) {
                scene.evict_plain_roots()?;
            }
            stats.roots_seated = scene.reseat()?;
            scene.follow_foci(&mut self.window_scratch)?;
            scene.nominate_stirred()?;
            scene.grid.bound_crowds();
        } else if !self.has_unfinished_business {
            return Ok(());
        }

        memory::reserve(&mut self.agenda, scene.observers.len())?;
        let awake = scene.observers.iter().filter(|(_, observer)| observer.is_awake());
        self.agenda.extend(
            awake.map(|(number, observer)| u64::from(observer.place) << 32 | u64::from(number)),
        );
        self.agenda.sort_unstable();
        stats.observers_reviewed = self.agenda.len();
        Ok(())
    }
}

impl Scene {
    /// For when the plain cells change their width.
    fn evict_plain_roots(&mut self) -> Result<()> {
        for slot in self.entities.slots() {
            let seat = self.entities[slot].seat;
            if seat != Seat::NONE && matches!(self.grid.level_of(seat), Level::Plain { .. }) {
                self.entities.reserve_pending(1)?;
                self.entities.enlist(slot, self.grid.position(seat));
            }
        }
        Ok(())
    }

    /// Takes each pending entity's seat, and gives it a new one if it is a root. Returns how many are.
    fn reseat(&mut self) -> Result<usize> {
        let mut seated = 0;
        for index in 0..self.entities.pending.len() {
            let Pending { slot, at, is_disturbed } = self.entities.pending[index];
            let entity = &mut self.entities[slot];
            entity.pending = NONE;
            if entity.seat != Seat::NONE {
                self.grid.vacate(std::mem::replace(&mut entity.seat, Seat::NONE))?;
            }
            if entity.role == Role::Root {
                self.grid.seat(slot, entity, at)?;
                self.rows.direct(entity);
                seated += 1;
            }
            // A passenger's root is pending too, and sees to it.
            if is_disturbed && entity.role != Role::Passenger {
                self.nominate_tied(slot)?;
            }
        }
        Ok(seated)
    }

    /// Nominates a unit to all who have a tie to any member, since they may not watch its cell.
    fn nominate_tied(&mut self, root: Slot) -> Result<()> {
        let aboard = self.entities[root].carries.then(|| self.forest.descendants(root));
        for slot in aboard.into_iter().flatten().map(|(rider, ())| rider.slot()).chain([root]) {
            for (observer, _) in self.ties.of_entity(self.entities[slot].ties) {
                if let Some(number) = self.observers.get(observer) {
                    self.observers.nominate(number, slot, false)?;
                }
            }
        }
        Ok(())
    }

    /// Moves every observer's eyes, and its window if they have gone far enough.
    fn follow_foci(&mut self, scratch: &mut WindowScratch) -> Result<()> {
        let for_everyone = match (self.grid.levels.take_changed(), self.grid.stirred()) {
            (true, _) => Stale::Window,
            (false, None) => Stale::Marks,
            (false, Some(_)) => Stale::Nothing,
        };
        let mut eyes = [Eye::default(); MAX_FOCI];
        for number in self.observers.numbers() {
            let observer = &self.observers[number];
            if observer.id == ObserverId::NONE
                || for_everyone == Stale::Nothing && self.is_at_rest(observer)
            {
                continue;
            }
            let stale = self.move_eyes(number, &mut eyes)?.max(for_everyone);
            self.observers[number].mark_stale(stale);
            if self.observers[number].stale == Stale::Everything {
                self.nominate_all_known(number)?;
            }
            if self.observers[number].stale >= Stale::Window {
                self.grid.refit(&mut self.observers, number, scratch)?;
                let lookouts = self.observers[number].lookouts;
                for lookout in &mut self.observers.lookouts[lookouts] {
                    lookout.steady = self.grid.steady_range(&lookout.eye);
                }
            }
        }
        Ok(())
    }

    /// A quick way to see that [`Self::move_eyes`] has nothing to do.
    #[inline]
    fn is_at_rest(&self, observer: &Observer) -> bool {
        let is_unmoved = |lookout: &Lookout| match lookout.seat {
            Some(seat) => self.grid.position(seat) == lookout.eye.at,
            None => lookout.follows == EntityId::NONE,
        };
        observer.stale == Stale::Nothing
            && !observer.is_far_sighted
            && self.observers.lookouts[observer.lookouts].iter().all(is_unmoved)
    }

    /// Returns what the move has made stale.
    #[inline]
    fn move_eyes(&mut self, number: u32, eyes: &mut [Eye; MAX_FOCI]) -> Result<Stale> {
        let observer = &self.observers[number];
        let (scope, is_far_sighted, mut stale) =
            (observer.scope, observer.is_far_sighted, observer.stale);
        let mut count = 0;
        for index in observer.lookouts.range() {
            let mut lookout = self.observers.lookouts.all()[index];
            if lookout.follows != EntityId::NONE {
                // Anything that could change whom it follows also vacates the seat.
                let known = lookout.seat.filter(|_| stale != Stale::Everything);
                let at =
                    known.and_then(|seat| self.grid.positions().if_occupied(seat)).or_else(|| {
                        let seat = self
                            .followed_root(scope, lookout.follows)
                            .map(|root| self.entities[root].seat);
                        if seat.is_some() != lookout.seat.is_some() {
                            stale = stale.max(Stale::Window);
                        }
                        self.observers.lookouts.all_mut()[index].seat = seat;
                        seat.map(|seat| self.grid.position(seat))
                    });
                let Some(at) = at else { continue };
                if at != lookout.eye.at {
                    stale = stale.max(if lookout.steady.contains(at) {
                        Stale::Marks
                    } else {
                        Stale::Window
                    });
                    lookout.eye.at = at;
                    self.observers.lookouts.all_mut()[index].eye.at = at;
                }
            }
            if is_far_sighted && self.grid.has_new_cell(scope, &lookout.eye) {
                stale = stale.max(Stale::Window);
            }
            eyes[count] = lookout.eye;
            count += 1;
        }
        if stale != Stale::Nothing {
            self.observers.set_eyes(number, &eyes[..count], self.settings.margin)?;
        }
        Ok(stale)
    }

    /// Turns all that an observer holds or has a tie to into nominations, and drops its marks.
    fn nominate_all_known(&mut self, number: u32) -> Result<()> {
        for slot in self.grid.held_roots(self.observers[number].watches) {
            self.observers.nominate(number, slot, true)?;
        }
        for (slot, _) in self.ties.of_observer(self.observers[number].id) {
            self.observers.nominate(number, slot, false)?;
        }
        self.grid.unwatch(&mut self.observers, number);
        Ok(())
    }
}
