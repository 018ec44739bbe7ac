//! Which changes to send each client, within its bytes. It does not know why a pair is held.
//!
//! While little is touched, each touch is pushed to the observers that may hold the entity, and
//! only pairs with fields pending are looked at. Otherwise each observer goes through its whole
//! table, with a kernel.

mod link;
mod plan;
mod score;
mod select;
mod touches;

pub(crate) use link::Link;
pub(crate) use plan::Planner;
pub(crate) use score::{Rates, age, hidden, sent_at};
pub(crate) use touches::Touches;

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::simd::scoring::PairState;
use crate::simd::{prefetch_address, prefetch_item};
use crate::storage::{Slot, SlotTable};
use crate::world::options::UpdateOptions;
use crate::world::scene::{ByRoot, Scene, Viewer};
use crate::world::spatial::{BATCH, Hit};
use crate::world::units::NOWHERE;
use crate::{Error, Result, memory};

/// The bit of a hit's user that makes it news of a touch, and not a pair to decide.
pub(crate) const TOUCH: u32 = 1 << 31;

/// A pushed or waiting pair costs about as much as this many in a kernel.
const PAIRS_PER_PUSH: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Mode {
    #[default]
    Pushed,
    /// Every table is scanned.
    Scanned,
    /// The same, and the subjects have their places, as a kernel needs.
    Located,
}

pub(crate) struct Updates {
    pub(crate) options: UpdateOptions,
    pub(crate) touches: Touches,
    /// By observer's number. Nobody ever waits for one of these locks.
    links: Vec<Mutex<Link>>,
    paused_links: usize,
    /// How many pairs the last tick left with fields pending.
    pub(crate) waiting: usize,
    // For the tick under way.
    mode: Mode,
    rates: Rates,
    /// What was touched, if that is pushed.
    pub(crate) touched: ByRoot,
}

impl Updates {
    pub(crate) fn new(options: &UpdateOptions, scene: &Scene) -> Result<Self> {
        if options.header_bytes > 65_535 {
            return Err(Error::invalid("header_bytes", "must be at most 65,535"));
        }
        if let Some(field) = options.field_bytes.iter().position(|&bytes| bytes > 65_535) {
            return Err(Error::invalid("field_bytes", "must be at most 65,535").in_row(field));
        }
        let mut new = Self {
            options: *options,
            touches: Touches::default(),
            links: Vec::new(),
            paused_links: 0,
            waiting: 0,
            mode: Mode::Pushed,
            rates: Rates::new(&scene.store.settings.tiers),
            touched: ByRoot::default(),
        };
        new.touches.grow_to(scene.store.entities.slot_count())?;
        scene
            .store
            .entities
            .iter()
            .for_each(|(slot, entity)| new.touches.add(slot, entity.id, [NOWHERE; 3]));
        new.grow_links_to(scene.store.observers.number_count())?;
        Ok(new)
    }

    pub(crate) fn grow_links_to(&mut self, end: usize) -> Result<()> {
        memory::grow_with(&mut self.links, end, Mutex::default)
    }

    #[inline]
    pub(crate) fn link(&self, observer: u32) -> MutexGuard<'_, Link> {
        self.links[observer as usize].lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub(crate) fn link_mut(&mut self, observer: u32) -> &mut Link {
        self.links[observer as usize].get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, observer: u32) {
        let start = self.links.as_ptr().wrapping_add(observer as usize).cast::<[u8; 64]>();
        (0..size_of::<Mutex<Link>>().div_ceil(64))
            .for_each(|line| prefetch_address(start.wrapping_add(line)));
    }

    /// Starts loading what an observer's plan will read. `roots` are those pushed to it.
    #[inline]
    pub(crate) fn prefetch_pairs(
        &self,
        viewer: &Viewer<'_>,
        table: &SlotTable<PairState>,
        roots: &[Slot],
    ) {
        self.link(viewer.number).prefetch();
        if self.scans_everyone() {
            return table.prefetch_start();
        }
        for &slot in roots.iter().take(64) {
            table.prefetch_value(slot);
            prefetch_item(&self.touches.subjects, slot as usize);
            viewer.scene.store.entities.positions.prefetch(slot);
        }
    }

    /// Whether every observer has work on the tick under way.
    pub(crate) fn scans_everyone(&self) -> bool {
        self.mode != Mode::Pushed
    }

    /// A paused link gathers no touches. It catches up here, when it resumes.
    pub(crate) fn set_link(
        &mut self,
        scene: &mut Scene,
        observer: u32,
        bytes_per_tick: u32,
        ack_ticks: u32,
    ) {
        let (now, link) = (scene.ticks as u32, self.link_mut(observer));
        let (was_paused, since) = (link.is_paused(), link.paused_at);
        (link.bytes_per_tick, link.ack_ticks) = (bytes_per_tick, ack_ticks);
        if link.is_paused() && !was_paused {
            link.paused_at = now;
            self.paused_links += 1;
        } else if was_paused && !link.is_paused() {
            link.forget_waiting();
            self.paused_links -= 1;
            scene.store.observers.edit(observer);
            let (buckets, states) = scene.pairs.get_mut(observer).table.columns();
            for (&entry, state) in buckets
                .iter()
                .flat_map(|bucket| &bucket.0)
                .zip(states.iter_mut().flat_map(|states| &mut states.0))
            {
                state.pending |= self.touches.missed(entry, *state, since, now);
            }
        }
    }

    /// For an observer that is removed.
    pub(crate) fn reset_link(&mut self, observer: u32) {
        self.paused_links -= usize::from(self.link_mut(observer).is_paused());
        self.link_mut(observer).reset();
    }

    /// For when the scene is ready for the scan. Pushes touches as hits, if they are few.
    pub(crate) fn begin_tick(&mut self, scene: &Scene, hits: &mut Vec<Hit>) -> Result<()> {
        let (entities, pairs) = (&scene.store.entities, scene.pairs.count);
        self.rates = Rates::new(&scene.store.settings.tiers);
        self.touched.reset(entities.slot_count())?;
        if self.paused_links != 0 {
            self.touches.stamp(scene.ticks as u32)?;
        }
        let start = hits.len();
        self.mode = if self.push_touches(
            scene,
            (pairs / PAIRS_PER_PUSH + 64).saturating_sub(self.waiting),
            hits,
        )? {
            Mode::Pushed
        } else if 4 * pairs < entities.slot_count() {
            Mode::Scanned
        } else {
            self.touches.locate(scene);
            Mode::Located
        };
        if self.scans_everyone() {
            hits.truncate(start);
            self.touched.reset(0)?;
        }
        Ok(())
    }

    /// Gives up, and returns false, unless it needs fewer hits than `most`.
    fn push_touches(&mut self, scene: &Scene, most: usize, hits: &mut Vec<Hit>) -> Result<bool> {
        let (Some(touched), end) = (self.touches.list().filter(|_| most != 0), hits.len() + most)
        else {
            return Ok(false);
        };
        let roots = scene.store.entities.roots();
        touched.iter().try_for_each(|&slot| self.touched.add(roots[slot as usize], slot))?;
        self.touched.sort();
        for roots in self.touched.roots.list().chunks(BATCH) {
            scene.tell_watchers(roots, TOUCH, hits)?;
            if hits.len() > end {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Checks one observer's pairs, right after a tick. Returns whether the next has work for it.
    pub(crate) fn validate(&self, observer: u32, table: &SlotTable<PairState>) -> bool {
        let (link, mut is_waiting) = (self.link(observer), false);
        for (place, entry) in table.iter().filter(|_| !link.is_paused()) {
            let PairState { pending, sent } = table.value(place);
            assert_eq!(
                pending & hidden(entry, self.options.owner_fields),
                0,
                "a secret is pending"
            );
            assert_eq!(sent & 1 != 0, pending != 0);
            assert!(
                link.waiting_places != table.place_count()
                    || link.waiting.contains(&(place as u32)) == (pending != 0)
            );
            is_waiting |= pending != 0;
        }
        is_waiting || link.has_lists()
    }

    /// For between ticks. `observers` and `slots` list the old numbers in their new order.
    pub(crate) fn renumbered(
        &self,
        scene: &Scene,
        observers: &[u32],
        slots: &[Slot],
    ) -> Result<Self> {
        let mut new = Self {
            paused_links: self.paused_links,
            waiting: self.waiting,
            ..Self::new(&self.options, scene)?
        };
        new.touches.copy_from(&self.touches, slots)?;
        for (number, &old) in (0..).zip(observers) {
            *new.link_mut(number) = self.link(old).try_clone()?;
        }
        Ok(new)
    }
}
