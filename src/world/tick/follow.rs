//! Moves every observer's eyes, and its window if they have gone far enough.

use crate::storage::NONE;
use crate::world::foci::Trail;
use crate::world::grid::WindowScratch;
use crate::world::observers::Stale;
use crate::world::rules::Eye;
use crate::world::scene::Scene;
use crate::world::{MAX_FOCI, ObserverId};
use crate::{EntityId, Result};

/// How many observers ahead a followed position is prefetched.
const LOOKAHEAD: usize = 12;

impl Scene {
    pub(super) fn follow_foci(&mut self, scratch: &mut WindowScratch) -> Result<()> {
        if self.grid.levels.take_changed() {
            for number in self.observers.numbers() {
                if self.observers[number].id != ObserverId::NONE {
                    self.observers.mark_stale(number, Stale::Window);
                }
            }
        }
        self.grid.ready_windows(scratch);
        self.grid.announce_reshaped(&mut self.observers);

        let mut next = 0;
        while let number = self.follow_trails(next)
            && number != NONE
        {
            self.move_eyes(number)?;
            next = number + 1;
        }
        next = 0;
        while let Some(number) = self.observers.awake.first_from(next) {
            match self.observers[number].stale {
                Stale::Nothing | Stale::Marks => {}
                Stale::Sights => self.grid.resight(&mut self.observers, number, scratch)?,
                Stale::Window | Stale::Everything => self.refit(number, scratch)?,
            }
            next = number + 1;
        }
        Ok(())
    }

    /// Moves glances along their trails, from one number on. Stops at the first observer that needs
    /// more, and returns its number.
    fn follow_trails(&mut self, first: u32) -> u32 {
        let (observers, positions) = (&mut self.observers, self.grid.positions());
        let is_quiet = self.grid.stirred().is_some();
        for index in first as usize..observers.trails.len() {
            if let Some(&Trail::Seat(seat, _)) = observers.trails.get(index + LOOKAHEAD) {
                positions.prefetch(seat);
            }
            match &observers.trails[index] {
                Trail::Fixed => {}
                Trail::Lookouts => return index as u32,
                Trail::Seat(seat, steady) => {
                    let (at, eye) = (positions.at(*seat), &mut observers.glances[index].eye);
                    if is_quiet && (0..3).all(|axis| at[axis] == eye.at[axis]) {
                        continue;
                    }
                    // A seat that has been given up is nowhere, and so in no bounds.
                    if !steady.contains(at) {
                        return index as u32;
                    }
                    eye.at = at;
                    if is_quiet {
                        observers.mark_stale(index as u32, Stale::Marks);
                    }
                }
            }
        }
        NONE
    }

    /// Works an observer's eyes out from its lookouts, and marks what their move has made stale.
    fn move_eyes(&mut self, number: u32) -> Result<()> {
        let observer = &self.observers[number];
        let (scope, is_far_sighted, mut stale) =
            (observer.scope, observer.is_far_sighted, observer.stale);
        let (mut eyes, mut count) = ([Eye::default(); MAX_FOCI], 0);
        for index in observer.lookouts.range() {
            let mut lookout = self.observers.lookouts.all()[index];
            if lookout.follows != EntityId::NONE {
                let was_active = lookout.seat.is_some();
                // Anything that could change whom it follows also vacates the seat.
                let is_seated = |&seat: &_| self.grid.positions().if_occupied(seat).is_some();
                let known = lookout.seat.filter(|_| stale != Stale::Everything).filter(is_seated);
                lookout.seat = known.or_else(|| {
                    self.followed_root(scope, lookout.follows).map(|root| self.entities[root].seat)
                });
                lookout.eye.at =
                    lookout.seat.map_or(lookout.eye.at, |seat| self.grid.position(seat));
                self.observers.lookouts.all_mut()[index] = lookout;

                let is_active = lookout.seat.is_some();
                if is_active != was_active || is_active && !lookout.steady.contains(lookout.eye.at)
                {
                    stale = stale.max(Stale::Window);
                }
                if !is_active {
                    continue;
                }
            }
            if is_far_sighted && self.grid.has_new_cell(scope, &lookout.eye) {
                stale = stale.max(Stale::Window);
            }
            eyes[count] = lookout.eye;
            count += 1;
        }
        if count > 0 {
            self.observers[number].eye_scope = scope;
        }
        if eyes[..count] != *self.observers.eyes(number) {
            stale = stale.max(Stale::Marks);
            self.observers.set_eyes(number, &eyes[..count], &self.settings)?;
        }
        if stale != Stale::Nothing {
            self.observers.mark_stale(number, stale);
        }
        self.observers.update_trail(number);
        Ok(())
    }

    fn refit(&mut self, number: u32, scratch: &mut WindowScratch) -> Result<()> {
        self.move_eyes(number)?;
        if self.observers[number].stale == Stale::Everything {
            self.nominate_all_known(number)?;
        }
        self.grid.refit(&mut self.observers, number, scratch)?;
        let lookouts = self.observers[number].lookouts;
        for lookout in &mut self.observers.lookouts[lookouts] {
            lookout.steady = self.grid.steady_range(&lookout.eye);
        }
        self.observers.update_trail(number);
        Ok(())
    }

    /// Turns all that an observer holds or has a tie to into nominations, and drops its marks.
    fn nominate_all_known(&mut self, number: u32) -> Result<()> {
        let outlook = self.observers[number].outlook;
        for slot in self.grid.held_roots(&outlook) {
            self.observers.nominate(number, slot, true)?;
        }
        for (slot, _) in self.ties.of_observer(self.observers[number].id) {
            self.observers.nominate(number, slot, false)?;
        }
        self.grid.unwatch(&mut self.observers, number);
        Ok(())
    }
}
