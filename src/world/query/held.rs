//! Who holds what, as of the last tick.

use super::{Queries, appending};
use crate::bits::Marks;
use crate::storage::Slot;
use crate::world::options::ObserverId;
use crate::world::scene::Scene;
use crate::world::spatial::Hit;
use crate::{EntityId, Result, memory};

/// Asking one observer's table costs about as much as indexing this many pairs.
const PAIRS_PER_QUESTION: usize = 4;

/// Ticks need no index by entity, so queries build what they need of one.
#[derive(Debug, Default)]
pub(super) struct Holders {
    asked: Marks,
    watchers: Vec<Hit>,
    /// A root and an observer for which it lingers, sorted, if `knows_lingerers`.
    lingerers: Vec<(Slot, u32)>,
    knows_lingerers: bool,
    /// How many tables have been asked since the last tick.
    questions: usize,
    /// If not empty, each slot's holders end at its index in `holders`.
    ends: Vec<usize>,
    holders: Vec<u32>,
}

impl Holders {
    pub(super) fn forget(&mut self) {
        (self.knows_lingerers, self.questions) = (false, 0);
        self.ends.clear();
    }

    /// Asks all who may hold it.
    fn ask(&mut self, scene: &Scene, slot: Slot) -> Result<()> {
        let (store, root) = (&scene.store, scene.store.entities.roots()[slot as usize]);
        if !self.knows_lingerers {
            self.lingerers.clear();
            for (number, _) in store.observers.iter().filter(|_| store.settings.linger != 0) {
                let holdings = scene.pairs.read(number);
                memory::extend(
                    &mut self.lingerers,
                    holdings.lingerers.iter().map(|lingerer| (lingerer.slot, number)),
                )?;
            }
            self.lingerers.sort_unstable();
            self.knows_lingerers = true;
        }
        self.asked.clear();
        self.asked.grow_to(store.observers.number_count())?;
        let from_root = &self.lingerers[self.lingerers.partition_point(|pair| pair.0 < root)..];
        let lingering = from_root.iter().take_while(|pair| pair.0 == root).map(|pair| pair.1);
        // A receiver may hold it through a share that has ended, or a source that has been resynced.
        let edited = store
            .observers
            .changed()
            .list()
            .iter()
            .copied()
            .filter(|_| !scene.levels.receivers().is_empty());
        self.watchers.clear();
        scene.tell_watchers(&[root], 0, &mut self.watchers)?;
        for number in self.watchers.iter().map(|hit| hit.user).chain(lingering).chain(edited) {
            if self.asked.insert(number) {
                scene.pairs.prefetch(number);
            }
        }

        self.holders.clear();
        let mut next = 0;
        while let Some(&number) = self.asked.list().get(next) {
            memory::extend(
                &mut self.holders,
                scene.pairs.read(number).table.contains(slot).then_some(number),
            )?;
            store.shares.receivers(number).for_each(|receiver| _ = self.asked.insert(receiver));
            next += 1;
        }
        self.questions += next;
        self.holders.sort_unstable();
        Ok(())
    }

    /// Turns all the tables around.
    fn index(&mut self, scene: &Scene) -> Result<()> {
        let (observers, slot_count) = (&scene.store.observers, scene.store.entities.slot_count());
        memory::grow_to(&mut self.holders, scene.pairs.count, 0)?;
        memory::grow_to(&mut self.ends, slot_count, 0)?;
        let ends = &mut self.ends[..];
        observers.iter().for_each(|(number, _)| {
            scene.pairs.read(number).table.slots().for_each(|slot| ends[slot as usize] += 1)
        });
        ends.iter_mut().fold(0, |total, end| total + std::mem::replace(end, total));
        for (number, _) in observers.iter() {
            scene.pairs.read(number).table.slots().for_each(|slot| {
                self.holders[ends[slot as usize]] = number;
                ends[slot as usize] += 1;
            });
        }
        Ok(())
    }
}

impl Queries {
    pub(crate) fn held(scene: &Scene, number: u32, held: &mut Vec<EntityId>) -> Result<()> {
        let (table, entities) = (&scene.pairs.read(number).table, &scene.store.entities);
        memory::reserve(held, table.len())?;
        // Only the record still has the id of one that has been removed.
        let id = |slot| {
            Some(entities.positions.id(slot))
                .filter(|&id| id != EntityId::NONE)
                .unwrap_or_else(|| entities[slot].id)
        };
        table.slots().for_each(|slot| held.push(id(slot)));
        Ok(())
    }

    /// `more` is how many questions the caller will ask after this one.
    pub(crate) fn holders(
        &mut self,
        scene: &Scene,
        slot: Slot,
        more: usize,
        out: &mut Vec<ObserverId>,
    ) -> Result<()> {
        let (index, store) = (&mut self.holders, &scene.store);
        let expected =
            index.questions + more * (1 + scene.pairs.count / store.entities.slot_count());
        if index.ends.is_empty()
            && expected * PAIRS_PER_QUESTION > scene.pairs.count + store.entities.slot_count()
        {
            index.index(scene)?;
        }
        let holders = if index.ends.is_empty() {
            index.ask(scene, slot)?;
            &index.holders[..]
        } else {
            index
                .ends
                .get(slot as usize - 1..=slot as usize)
                .map_or(&[][..], |ends| &index.holders[ends[0]..ends[1]])
        };
        appending(out, holders.len(), |out| {
            out.extend(holders.iter().map(|&number| store.observers[number].id));
            Ok(())
        })
    }
}
