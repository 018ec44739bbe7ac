//! One observer's link: its limits, and the lists that it has not answered.

use std::collections::VecDeque;

use crate::simd::prefetch;
use crate::storage::Slot;
use crate::{EntityId, Result};

/// An update that may yet be lost.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sent {
    pub(super) entity: EntityId,
    pub(super) fields: u32,
    /// Where the id was, which saves looking it up.
    pub(super) slot: Slot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fate {
    Unanswered,
    /// Its fields are pending again at the next tick.
    Lost,
    Settled,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LinkFigures {
    /// The tick that `bytes` and `updates` are of.
    pub(crate) tick: u64,
    pub(crate) bytes: u64,
    pub(crate) updates: usize,
    pub(crate) lists_lost: u64,
    pub(crate) lists_timed_out: u64,
}

#[derive(Debug)]

pub(crate) struct Link {
    pub(crate) bytes_per_tick: u32,
    pub(crate) ack_ticks: u32,
    /// The last tick whose touches its pairs have, while it is paused.
    pub(crate) paused_at: u32,
    has_lost: bool,
    /// The places of just the pairs that have fields pending, in a table with `waiting_places` in all.
    pub(super) waiting: Vec<u32>,
    /// 0 if they are not known.
    pub(super) waiting_places: usize,
    /// A length and a fate for each tick from `first_tick` on, so that an answer needs no search.
    lists: VecDeque<(u32, Fate)>,
    first_tick: u64,
    /// The lists' updates, end to end.
    sent: VecDeque<Sent>,
    pub(crate) figures: LinkFigures,
}

impl Default for Link {
    fn default() -> Self {
        Self {
            bytes_per_tick: Self::UNLIMITED,
            ack_ticks: 0,
            paused_at: 0,
            has_lost: false,
            waiting_places: 0,
            waiting: Vec::new(),
            lists: VecDeque::new(),
            first_tick: 0,
            sent: VecDeque::new(),
            figures: LinkFigures::default(),
        }
    }
}

impl Link {
    pub(crate) const UNLIMITED: u32 = u32::MAX;

    #[inline]
    pub(crate) fn is_paused(&self) -> bool {
        self.bytes_per_tick == 0
    }

    #[inline]
    pub(super) fn prefetch(&self) {
        self.waiting.first().map(prefetch);
        self.lists.front().map(prefetch);
        self.sent.back().map(prefetch);
    }

    /// Whether the next tick must look at its lists.
    pub(super) fn has_lists(&self) -> bool {
        !self.lists.is_empty()
    }

    pub(crate) fn unanswered_lists(&self) -> usize {
        self.lists.iter().filter(|list| list.1 == Fate::Unanswered).count()
    }

    pub(super) fn forget_waiting(&mut self) {
        self.waiting.clear();
        self.waiting_places = 0;
    }

    pub(crate) fn forget_lists(&mut self) {
        self.lists.clear();
        self.sent.clear();
        self.forget_waiting();
    }

    /// Keeps the memory.
    pub(super) fn reset(&mut self) {
        self.forget_lists();
        (self.bytes_per_tick, self.ack_ticks, self.figures) =
            (Self::UNLIMITED, 0, LinkFigures::default());
    }

    /// Only the first answer for a remembered list counts.
    #[inline]
    pub(crate) fn answer(&mut self, tick: u64, is_lost: bool) {
        let index = usize::try_from(tick.wrapping_sub(self.first_tick)).unwrap_or(usize::MAX);
        if let Some((_, fate @ Fate::Unanswered)) = self.lists.get_mut(index) {
            *fate = if is_lost { Fate::Lost } else { Fate::Settled };
            self.has_lost |= is_lost;
            self.figures.lists_lost += u64::from(is_lost);
        }
    }

    /// Times lists out, hands over the updates of all that are lost, and drops what is settled.
    #[inline]
    pub(super) fn take_lost(
        &mut self,
        now: u64,
        mut resend: impl FnMut(&Sent) -> Result<()>,
    ) -> Result<()> {
        let overdue = (now + 1).saturating_sub(self.first_tick + u64::from(self.ack_ticks));
        for (_, fate) in self.lists.iter_mut().take(overdue.try_into().unwrap_or(usize::MAX)) {
            if *fate == Fate::Unanswered {
                (*fate, self.has_lost) = (Fate::Lost, true);
                self.figures.lists_timed_out += 1;
            }
        }
        if std::mem::take(&mut self.has_lost) {
            let mut end = 0;
            for (len, fate) in &mut self.lists {
                end += *len as usize;
                if *fate == Fate::Lost {
                    self.sent.range(end - *len as usize..end).try_for_each(&mut resend)?;
                    *fate = Fate::Settled;
                }
            }
        }
        while let Some(&(len, Fate::Settled)) = self.lists.front() {
            self.lists.pop_front();
            self.sent.drain(..len as usize);
            self.first_tick += 1;
        }
        Ok(())
    }

    /// Remembers a tick's list, if the link needs answers.
    #[inline]
    pub(super) fn remember(&mut self, now: u64, list: &[Sent]) -> Result<()> {
        if self.ack_ticks == 0 || list.is_empty() {
            return Ok(());
        }
        if self.lists.is_empty() {
            self.first_tick = now;
        }
        let index = (now - self.first_tick) as usize;
        self.lists.try_reserve(index + 1 - self.lists.len())?;
        self.sent.try_reserve(list.len())?;
        self.lists.resize(index, (0, Fate::Settled));
        self.lists.push_back((list.len() as u32, Fate::Unanswered));
        self.sent.extend(list);
        Ok(())
    }

    /// Gives back the memory that it does not use, unless there is none for the copy.
    pub(crate) fn shrink(&mut self) {
        if let Ok(smaller) = self.try_clone() {
            *self = smaller;
        }
    }

    pub(super) fn try_clone(&self) -> Result<Self> {
        let (mut lists, mut sent) = (VecDeque::new(), VecDeque::new());
        lists.try_reserve(self.lists.len())?;
        sent.try_reserve(self.sent.len())?;
        lists.extend(&self.lists);
        sent.extend(&self.sent);
        Ok(Self { lists, sent, waiting: Vec::new(), waiting_places: 0, ..*self })
    }
}
