//! One observer's list of updates for one tick.

use super::link::Sent;
use super::score::{self, age, hidden, sent_at};
use super::select::{GROUP, Select, Selection};
use super::touches::LAST_SCOPE;
use super::{Link, Mode, Updates};
use crate::simd::prefetch_item;
use crate::simd::scoring::{Eligible, PairState, Scoring};
use crate::storage::{SLOT_BITS, Slot, SlotTable};
use crate::world::changes::Update;
use crate::world::scene::Viewer;

use crate::{Result, memory};

type Table = SlotTable<PairState>;

/// One thread's memory for planning.
#[derive(Debug, Default)]
pub(crate) struct Planner {
    /// The places of the pairs to look at.
    places: Vec<u32>,
    eligible: Eligible,
    selection: Selection,
    list: Vec<Sent>,
    /// How many pairs it has left with fields pending.
    pub(crate) waiting: usize,
}

impl Planner {
    /// Appends the observer's updates. Its table must have just the pairs that it held before this
    /// tick and still holds, and `roots` all of theirs that were touched, if touches are pushed.
    /// Returns whether the next tick has work here, whatever else happens.
    pub(crate) fn plan(
        &mut self,
        updates: &Updates,
        viewer: &Viewer<'_>,
        table: &mut Table,
        roots: &[Slot],
        out: &mut Vec<Update>,
    ) -> Result<bool> {
        let (scene, link) = (viewer.scene, &mut *updates.link(viewer.number));
        let (places, knows_waiting) =
            (&mut self.places, link.waiting_places == table.place_count());
        places.clear();
        if updates.mode == Mode::Pushed && knows_waiting {
            link.waiting.iter().for_each(|&place| table.prefetch_place(place as usize));
            memory::extend(places, link.waiting.iter().copied())?;
        }
        link.take_lost(scene.ticks, |sent| {
            // A table has only the living, so an id that is still at its slot there is the right one.
            let is_there = |_: &usize| updates.touches.id(sent.slot) == sent.entity;
            let elsewhere =
                || scene.store.entities.get(sent.entity).and_then(|slot| table.find(slot));
            let Some(place) = table.find(sent.slot).filter(is_there).or_else(elsewhere) else {
                return Ok(());
            };
            add_pending(table, place, sent.fields, places)
        })?;
        if link.is_paused() {
            return Ok(link.has_lists());
        }

        let with_pending = match self.run_kernel(updates, viewer, table)? {
            Some(count) => count,
            None => {
                self.list_places(updates, viewer, knows_waiting, table, roots)?;
                self.score_places(updates, viewer, table)?
            }
        };
        let bytes = self.take(updates, viewer, table, link.bytes_per_tick)?;
        memory::reserve(out, self.list.len())?;
        out.extend(
            self.list.iter().map(|sent| Update { entity: sent.entity, fields: sent.fields }),
        );
        link.remember(scene.ticks, &self.list)?;
        (link.figures.tick, link.figures.bytes, link.figures.updates) =
            (scene.ticks, bytes, self.list.len());

        let waiting = with_pending - self.list.len();
        link.forget_waiting();
        if waiting == 0 || updates.mode == Mode::Pushed {
            let places =
                self.places.iter().copied().take(if waiting == 0 { 0 } else { usize::MAX });
            memory::extend(
                &mut link.waiting,
                places.filter(|&place| table.value(place as usize).pending != 0),
            )?;
            link.waiting_places = table.place_count();
        }
        self.waiting += waiting;
        Ok(waiting != 0 || link.has_lists())
    }

    fn make_room(&mut self, pairs: usize) -> Result<()> {
        let Eligible { places, fields, keys, len } = &mut self.eligible;
        *len = 0;
        let pairs = pairs.next_multiple_of(GROUP);
        if pairs <= keys.len() {
            return Ok(());
        }
        [places, fields, keys].into_iter().try_for_each(|column| memory::grow_to(column, pairs, 0))
    }

    fn run_kernel(
        &mut self,
        updates: &Updates,
        viewer: &Viewer<'_>,
        table: &mut Table,
    ) -> Result<Option<usize>> {
        let (scene, Mode::Located, Some(focus)) =
            (viewer.scene, updates.mode, viewer.vantage.only())
        else {
            return Ok(None);
        };
        let scoring = Scoring {
            subjects: &updates.touches.subjects,
            has_height: scene.store.settings.has_height(),
            at: focus.at,
            scope: scene.spatial.space_of_probe(focus.probes[0]),
            radii: scene.store.settings.tiers.radii(),
            periods: updates.rates.periods,
            rates: updates.rates.rates,
            owner_fields: updates.options.owner_fields,
            now: sent_at(scene.ticks as u32).sent,
        };
        if scoring.scope >= LAST_SCOPE {
            return Ok(None);
        }
        self.make_room(table.place_count())?;
        Ok(scoring.run(scene.store.settings.kernel, table.columns(), &mut self.eligible))
    }

    /// Adds to the places of what waits and what was lost.
    fn list_places(
        &mut self,
        updates: &Updates,
        viewer: &Viewer<'_>,
        knows_waiting: bool,
        table: &mut Table,
        roots: &[Slot],
    ) -> Result<()> {
        let (places, entities, is_pushed) =
            (&mut self.places, &viewer.scene.store.entities, updates.mode == Mode::Pushed);
        if !(is_pushed && knows_waiting) {
            let is_wanted = |state: PairState| !is_pushed || state.pending != 0;
            places.clear();
            memory::extend(
                places,
                table
                    .iter()
                    .filter(|&(place, _)| is_wanted(table.value(place)))
                    .map(|(place, _)| place as u32),
            )?;
        }
        let mut add = |slot: Slot| match table.find(slot) {
            Some(place) => add_pending(table, place, updates.touches.fields(slot), places),
            None => Ok(()),
        };
        for &root in roots {
            add(root)?;
            if entities.carries(root) {
                updates.touched.members(root).try_for_each(&mut add)?;
            }
        }
        for slot in places.iter().take(64).map(|&place| table.entry(place as usize) & SLOT_BITS) {
            prefetch_item(&updates.touches.subjects, slot as usize);
            entities.positions.prefetch(slot);
        }
        Ok(())
    }

    /// Returns how many have fields pending.
    fn score_places(
        &mut self,
        updates: &Updates,
        viewer: &Viewer<'_>,
        table: &mut Table,
    ) -> Result<usize> {
        self.make_room(self.places.len())?;
        let (now, out, mut with_pending) = (viewer.scene.ticks as u32, &mut self.eligible, 0);
        for &place in &self.places {
            let entry = table.entry(place as usize);
            let (slot, state) = (entry & SLOT_BITS, table.value_mut(place as usize));
            state.pending |= updates.touches.fields(slot);
            state.pending &= !hidden(entry, updates.options.owner_fields);
            if state.pending == 0 {
                state.sent &= !1;
                continue;
            }
            with_pending += 1;
            let (period, rate) = updates.period_and_rate(viewer, entry);
            let age = score::wait(state, period, now);
            let key =
                (score::score(age, updates.touches.weight(slot), rate) as i64 as f32).to_bits();
            (out.places[out.len], out.fields[out.len], out.keys[out.len]) =
                (place, state.pending, key);
            out.len += usize::from(age >= period);
        }
        Ok(with_pending)
    }

    /// Lists the eligible pairs that fit, and marks them as sent. Returns their cost.
    fn take(
        &mut self,
        updates: &Updates,
        viewer: &Viewer<'_>,
        table: &mut Table,
        bytes: u32,
    ) -> Result<u64> {
        self.list.clear();
        if self.eligible.len == 0 {
            return Ok(0);
        }
        let (store, now) = (&viewer.scene.store, viewer.scene.ticks as u32);

        let (taken, spent) = store.settings.kernel.run(Select {
            selection: &mut self.selection,
            eligible: &mut self.eligible,
            options: &updates.options,
            kernel: store.settings.kernel,
            room: if bytes == Link::UNLIMITED { u64::MAX } else { bytes.into() },
            id: |place: u32| updates.touches.id(table.entry(place as usize) & SLOT_BITS),
            score: |place: u32| {
                let (entry, state) = (table.entry(place as usize), table.value(place as usize));
                let weight = updates.touches.weight(entry & SLOT_BITS);
                score::score(age(state, now), weight, updates.period_and_rate(viewer, entry).1)
            },
        })?;
        // In the table's order, so that a list is the same however its pairs were found.
        if updates.mode == Mode::Pushed {
            taken.sort_unstable_by_key(|&index| self.eligible.places[index as usize]);
        }
        memory::reserve(&mut self.list, taken.len())?;
        self.list.extend(taken.iter().map(|&index| {
            let place = self.eligible.places[index as usize] as usize;
            let slot = table.entry(place) & SLOT_BITS;
            let fields = std::mem::replace(table.value_mut(place), sent_at(now)).pending;
            Sent { entity: updates.touches.id(slot), fields, slot }
        }));
        Ok(spent)
    }
}

/// Lists a pair that had nothing pending.
#[inline(always)]
fn add_pending(table: &mut Table, place: usize, fields: u32, places: &mut Vec<u32>) -> Result<()> {
    let pending = &mut table.value_mut(place).pending;
    let is_new = *pending == 0 && fields != 0;
    *pending |= fields;
    if is_new { memory::push(places, place as u32) } else { Ok(()) }
}

impl Updates {
    #[inline(always)]
    fn period_and_rate(&self, viewer: &Viewer<'_>, entry: u32) -> (u32, u32) {
        let store = &viewer.scene.store;
        let root = || store.entities.root(entry & SLOT_BITS);
        self.rates.of(entry, || store.settings.tiers.tier(viewer.nearest(root())))
    }
}
