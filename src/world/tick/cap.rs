//! Chooses the nearest roots that fit in an observer's cap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::admit::Turn;
use super::decisions::{self, Listed};
use crate::storage::{Rehash, SLOT_BITS, Slot};
use crate::world::pairs::{COUNTED, LINGERING};
use crate::world::rules::Reason;

use crate::{EntityId, Result, memory};

/// A whole-number distance, less the margin if the root is held, and then the id.
type Rank = (i64, EntityId, Slot);

const NO_DISTANCE: i64 = i64::MAX;

#[derive(Debug, Default)]
pub(super) struct Capper {
    held: Vec<Rank>,
    waiting: Vec<Slot>,
    near: Vec<(u64, Slot)>,
    contenders: Vec<Reverse<Rank>>,
}

impl Capper {
    /// Has the held roots that lose their place leave, and lists the `winners` that are not held.
    /// `candidates` is sorted.
    pub(super) fn choose(
        &mut self,
        turn: &mut Turn<'_>,
        candidates: &[Slot],
        winners: &mut Vec<Listed>,
        scratch: &mut Rehash<()>,
    ) -> Result<()> {
        let (viewer, store) = (turn.viewer, &turn.viewer.scene.store);
        let (entities, cap) = (&store.entities, viewer.observer.cap.count as usize);
        let rank = |squared: u64, slot: Slot, less: u32| {
            let distance = if squared == u64::MAX {
                NO_DISTANCE
            } else {
                squared.isqrt() as i64 - i64::from(less)
            };
            (distance, entities.positions.id(slot), slot)
        };
        let squared = |slot: Slot| viewer.nearest(slot).unwrap_or(u64::MAX);

        // The table's flags are out of date for candidates and for lingerers.
        let is_kept = |entry: u32| {
            entry & (COUNTED | LINGERING) == COUNTED
                && candidates.binary_search(&(entry & SLOT_BITS)).is_err()
        };
        let kept = turn
            .holdings
            .table
            .iter()
            .filter(|&(_, entry)| is_kept(entry))
            .map(|(_, entry)| entry & SLOT_BITS);
        let held = kept.chain(turn.decisions.counted.iter().copied());
        self.held.clear();
        memory::extend(
            &mut self.held,
            held.map(|slot| rank(squared(slot), slot, store.settings.margin)),
        )?;
        let mut held = BinaryHeap::from(std::mem::take(&mut self.held));
        let mut evict = |turn: &mut Turn<'_>, (.., slot): Rank| {
            turn.decisions.leave(slot, &entities[slot], Reason::Capped)?;
            let still_waits = turn.confirm(slot)?.is_some() && !turn.is_trial;
            if still_waits { turn.holdings.capped.set(slot, scratch) } else { Ok(()) }
        };
        while held.len() > cap
            && let Some(last) = held.pop()
        {
            evict(turn, last)?;
        }

        // The held win ties, so only those strictly nearer than the last of a full cap contend.
        let most = match held.peek() {
            Some(&(last, ..)) if held.len() == cap && last != NO_DISTANCE => {
                (last.max(0) as u64).pow(2)
            }
            _ => u64::MAX,
        };
        self.waiting.clear();
        turn.holdings.capped.list(&mut self.waiting)?;
        memory::grow_to(&mut self.near, self.waiting.len(), (0, 0))?;
        let near = self.waiting.iter().fold(0, |count, &slot| {
            self.near[count] = (squared(slot), slot);
            count + usize::from(self.near[count].0 <= most)
        });
        self.contenders.clear();
        memory::extend(
            &mut self.contenders,
            self.near[..near].iter().map(|&(squared, slot)| Reverse(rank(squared, slot, 0))),
        )?;
        let mut contenders = BinaryHeap::from(std::mem::take(&mut self.contenders));

        while let Some(Reverse((distance, id, slot))) = contenders.pop() {
            let is_full = held.len() + winners.len() == cap;
            if is_full && held.peek().is_none_or(|last| last.0 <= distance) {
                break;
            }
            let Some(reason) = turn.confirm(slot)? else { continue };
            memory::push(
                winners,
                Listed {
                    id,
                    depth: 0,
                    entry: decisions::entry(viewer, slot, &entities[slot], reason),
                },
            )?;
            if is_full && let Some(last) = held.pop() {
                evict(turn, last)?;
            }
        }
        (self.held, self.contenders) = (held.into_vec(), contenders.into_vec());
        Ok(())
    }
}
