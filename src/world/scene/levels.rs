//! The order in which observers that share are decided, and whose foci they measure from.

use super::Foci;
use crate::world::store::Store;
use crate::{Result, memory};

/// An observer with no sources is on level 0, and any other is above all its sources.
#[derive(Debug, Default)]
pub(crate) struct Levels {
    /// Those with sources, each after its level, rising.
    receivers: Vec<(u32, u32)>,
    /// By number.
    levels: Vec<u32>,
    /// By number, for one with sources and no active focus: the nearest upstream that have any.
    borrowed: Vec<Vec<u32>>,
    /// By number, while this is rebuilt: how many of its sources have no level yet.
    unplaced: Vec<u32>,
}

impl Levels {
    /// The observers of each level above 0.
    pub(crate) fn receivers(&self) -> &[(u32, u32)] {
        &self.receivers
    }

    /// For an observer that has sources.
    pub(crate) fn of(&self, receiver: u32) -> u32 {
        self.levels[receiver as usize]
    }

    #[inline]
    pub(crate) fn borrowed(&self, observer: u32) -> &[u32] {
        self.borrowed.get(observer as usize).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn rebuild(&mut self, store: &Store, foci: &Foci) -> Result<()> {
        let Self { receivers, levels, borrowed, unplaced } = self;
        let (shares, end) = (&store.shares, store.observers.number_count());
        receivers.drain(..).for_each(|(_, observer)| borrowed[observer as usize].clear());
        memory::grow_with(borrowed, end, Vec::new)?;
        memory::grow_to(levels, end, 0)?;
        unplaced.clear();
        memory::extend(unplaced, (0..end as u32).map(|number| shares.source_count(number) as u32))?;

        let mut place_receivers = |receivers: &mut Vec<(u32, u32)>, level: u32, source: u32| {
            shares.receivers(source).try_for_each(|receiver| {
                unplaced[receiver as usize] -= 1;
                if unplaced[receiver as usize] == 0 {
                    memory::push(receivers, (level + 1, receiver))
                } else {
                    Ok(())
                }
            })
        };
        for source in (0..end as u32).filter(|&number| shares.source_count(number) == 0) {
            place_receivers(receivers, 0, source)?;
        }
        let mut next = 0;
        while let Some(&(level, observer)) = receivers.get(next) {
            place_receivers(receivers, level, observer)?;
            levels[observer as usize] = level;
            next += 1;
            if !foci.active[observer as usize].is_empty() {
                continue;
            }
            let mut list = std::mem::take(&mut borrowed[observer as usize]);
            for source in shares.sources(observer) {
                let own = (!foci.active[source as usize].is_empty()).then_some(source);
                memory::extend(
                    &mut list,
                    own.into_iter().chain(borrowed[source as usize].iter().copied()),
                )?;
            }
            list.sort_unstable();
            list.dedup();
            borrowed[observer as usize] = list;
        }
        Ok(())
    }
}
