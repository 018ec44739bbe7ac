//! Gives memory back after a spike.
//!
//! Slots and numbers that are in use pin their columns, so the store is copied into a new one, and
//! all that is derived from it is derived again.

use super::Tick;
use super::commit::set_margin_bits;
use super::prepare::{self, Prepared};
use super::review::Part;
use super::run::{self, Ticker};
use crate::storage::{Pace, Shrink, ShrinkPolicy, Slot};
use crate::world::options::ObserverOptions;
use crate::world::scene::Scene;
use crate::world::spatial::Scanner;
use crate::world::store::{Role, Store};
use crate::{Result, memory, system};

/// Holdings give back room for about this many pairs on one tick, so that no tick is long.
const PAIRS_PER_TICK: usize = 1 << 16;

/// One each for a world's contents, for who holds what, and for what its ticks need besides. A mass
/// join swells only the last.
#[derive(Debug, Default)]
pub(super) struct ShrinkPolicies {
    scene: ShrinkPolicy,
    pairs: ShrinkPolicy,
    scratch: ShrinkPolicy,
    /// The observers whose holdings are yet to shrink are those below this number.
    unshrunk: u32,
    has_shrunk: bool,
}

impl Ticker {
    /// Whether the last tick gave memory back, which is the time for the caller's buffers too.
    pub(crate) fn has_shrunk(&self) -> bool {
        self.policies.has_shrunk
    }

    pub(super) fn give_memory_back(&mut self) {
        let (scene, stats, changes) = (&self.tick.scene, &self.stats, &self.changes);
        let Store { entities, observers, exceptions, .. } = &scene.store;
        let held = 160 * entities.len()
            + 1024 * observers.len()
            + 32 * exceptions.len()
            + 128 * scene.spatial.cell_count();
        let pairs =
            changes.enter_count + changes.leave_count + changes.update_count + stats.pairs_decided;
        let scratch = 16 * (pairs + stats.roots_seated) + size_of::<Part>() * stats.parts;
        // In kilobytes, so that a world keeps up to half a megabyte of each for good.
        let is_scene_due = self.policies.scene.is_due(held >> 10, Pace::Tick);
        self.policies.has_shrunk =
            is_scene_due | self.policies.scratch.is_due(scratch >> 10, Pace::Tick);
        if self.policies.pairs.is_due(scene.pairs.count >> 7, Pace::Tick) {
            self.policies.unshrunk = observers.number_count() as u32;
        }
        if !self.policies.has_shrunk {
            return self.shrink_some_holdings();
        }

        self.sorters = Default::default();
        let changes = &mut self.changes;
        changes.parts.truncate(self.stats.parts);
        for lists in &mut changes.parts {
            lists.ids.shrink();
            lists.reasons.shrink();
            lists.updates.shrink();
        }
        changes.change_spans.shrink();
        changes.update_spans.shrink();
        let tick = self.state_mut();
        (tick.prepared, tick.scan_items, tick.scans, tick.work, tick.parts) = Default::default();
        // With no memory for the copy, the world stays as it is.
        if is_scene_due && let Ok(compacted) = tick.compacted() {
            *tick = compacted;
            self.policies.unshrunk = 0;
        }
        system::release_free_pages();
    }

    fn shrink_some_holdings(&mut self) {
        let mut pairs = 0;
        while self.policies.unshrunk != 0 && pairs < PAIRS_PER_TICK {
            self.policies.unshrunk -= 1;
            let (number, tick) = (self.policies.unshrunk, self.state_mut());
            pairs += 16 + tick.scene.pairs.shrink(number);
            tick.updates.iter_mut().for_each(|updates| updates.link_mut(number).shrink());
        }
        if pairs != 0 {
            system::release_free_pages();
        }
    }
}

/// Old numbers in their new order, and each old number's new one. Both keep 0 as it is.
struct Renumbering {
    old: Vec<u32>,
    new: Vec<u32>,
}

impl Renumbering {
    fn of(living: impl Iterator<Item = u32>, end: usize) -> Result<Self> {
        let (mut old, mut new) = (Vec::new(), Vec::new());
        memory::extend(&mut old, [0].into_iter().chain(living))?;
        memory::grow_to(&mut new, end, 0)?;
        (0..).zip(&old).for_each(|(number, &old)| new[old as usize] = number);
        Ok(Self { old, new })
    }
}

impl Tick {
    fn compacted(&self) -> Result<Self> {
        let (old, Store { entities, observers, .. }) = (&self.scene, &self.scene.store);
        let slots = Renumbering::of(entities.iter().map(|(slot, _)| slot), entities.slot_count())?;
        let numbers =
            Renumbering::of(observers.iter().map(|(number, _)| number), observers.number_count())?;
        let mut scene = Scene::new(old.store.settings)?;
        scene.ticks = old.ticks;
        copy_entities(&old.store, &mut scene.store, &slots.new)?;
        copy_observers(old, &mut scene, &numbers.new, &slots.new)?;

        // The pairs are kept as they are, so the hits are not needed.
        let (mut prepared, mut items) = (Prepared::default(), Vec::new());
        prepare::prepare(&mut scene, &mut prepared)?;
        let positions = &scene.store.entities.positions;
        scene.spatial.plan_scan(positions, &mut items, &mut prepared.hits)?;
        scene.spatial.scan(&items, positions, &mut Scanner::default())?;
        run::end_tick(&mut scene);
        scene.order.update(&scene.store, &scene.foci, scene.ticks, true)?;
        scene.pairs = old.pairs.renumbered(&numbers.old, &slots.new)?;
        scene.reserve_observer()?;
        for (number, &old_number) in (0..).zip(&numbers.old) {
            let last = &mut scene.foci.last[number as usize];
            last.assign(old.foci.last[old_number as usize].all())?;
            last.index()?;
            let (viewer, holdings) = (scene.viewer(number), scene.pairs.read(number));
            let known = holdings.table.slots().chain(holdings.waiting());
            known
                .filter(|&slot| scene.store.entities[slot].role == Role::Root)
                .for_each(|root| set_margin_bits(&viewer, root, true));
        }

        let updates = self
            .updates
            .as_ref()
            .map(|updates| updates.renumbered(&scene, &numbers.old, &slots.old));
        let mut new = Self::new(scene, updates.transpose()?);
        memory::extend(
            &mut new.awake,
            self.awake.iter().map(|&number| numbers.new[number as usize]),
        )?;
        new.waiting_observers = self.waiting_observers;
        Ok(new)
    }
}

fn copy_entities(old: &Store, new: &mut Store, slots: &[Slot]) -> Result<()> {
    let (old, new) = (&old.entities, &mut new.entities);
    new.reserve(old.len(), 0)?;
    for (slot, entity) in old.iter() {
        new.reserve_owners(usize::from(entity.owner.0 != 0))?;
        new.add(entity, old.positions.get(slot));
    }
    // Each carrier before its riders, so that every link is of a lone entity.
    for (root, _) in old.iter().filter(|(_, entity)| entity.role == Role::Root && entity.carries) {
        for slot in old.descendants(root) {
            let link = (
                slots[slot as usize],
                old.forest().carrier(slot).map(|carrier| slots[carrier as usize]),
            );
            new.check_carriers(&mut [link])?;
            new.set_carrier(link.0, link.1);
        }
    }
    Ok(())
}

fn copy_observers(old: &Scene, new: &mut Scene, numbers: &[u32], slots: &[Slot]) -> Result<()> {
    let Scene { store: old, levels, .. } = old;
    for (old_number, observer) in old.observers.iter() {
        new.reserve_observer()?;
        let Store { entities, observers, exceptions, .. } = &mut new.store;
        let options = ObserverOptions {
            scope: observer.scope,
            layers: observer.layers,
            budget: observer.budget,
        };
        let number = observers.add(observer.id, &options)?;
        let copy = observers.edit(number);
        copy.cap = observer.cap;
        memory::extend(&mut copy.views, observer.views.iter().copied())?;
        memory::extend(&mut copy.groups, observer.groups.iter().copied())?;
        let count = old.exceptions.of_observer(old_number).count();
        if count > 0 {
            exceptions.reserve(count, entities.slot_count())?;
            exceptions.reserve_for(number, count)?;
        }
        for (slot, exception) in old.exceptions.of_observer(old_number) {
            exceptions.set_override(number, slots[slot as usize], exception.rule);
        }
    }
    let (end, mut sources) = (new.store.observers.number_count(), Vec::new());
    // Sources first, so that no search for a loop has anywhere to go.
    for &(_, receiver) in levels.receivers() {
        // They come in the order of one table, and go into another.
        memory::extend(&mut sources, old.shares.sources(receiver))?;
        sources.sort_unstable();
        for source in sources.drain(..) {
            new.store.shares.add(numbers[receiver as usize], numbers[source as usize], end)?;
        }
    }
    Ok(())
}
