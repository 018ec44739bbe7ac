//! A gateway's end of one channel: which frames to apply, and when to ask for a snapshot.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::format::wire::Frame;

/// Three heartbeats.
const LONGEST_SILENCE: Duration = Duration::from_millis(1500);
const FIRST_RETRY: Duration = Duration::from_millis(300);
const LAST_RETRY: Duration = Duration::from_secs(2);
const MOST_EARLY_FRAMES: usize = 32;
const MOST_EARLY_BYTES: usize = 4 << 20;

#[derive(Debug)]
pub(super) struct Stream {
    term: u64,
    /// The last frame applied, or `None` while a snapshot is needed.
    number: Option<u64>,
    /// A snapshot comes by another subject, so the frames after it may overtake it.
    early: VecDeque<Frame>,
    pub(super) heard_at: Instant,
    /// When it was last found not to be current.
    behind_at: Instant,
    ask_at: Instant,
    retry: Duration,
}

impl Stream {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            term: 0,
            number: None,
            early: VecDeque::new(),
            heard_at: now,
            behind_at: now,
            ask_at: now,
            retry: FIRST_RETRY,
        }
    }

    /// Calls `apply` for each frame that is now in order. Returns false for one from an earlier term.
    pub(super) fn accept(
        &mut self,
        frame: Frame,
        now: Instant,
        mut apply: impl FnMut(&Frame) -> bool,
    ) -> bool {
        if frame.term < self.term {
            return false;
        }
        if frame.term > self.term {
            *self = Self { term: frame.term, ..Self::new(now) };
        }
        if !self.is_current(now) {
            self.behind_at = now;
        }
        // Old numbers count as silence, so a mesh that was wiped is heard afresh in the end.
        if self.number.is_none_or(|number| number <= frame.number) {
            self.heard_at = now;
        }
        if !frame.is_snapshot {
            self.early.push_back(frame);
        } else if self.number.is_none_or(|number| number < frame.number) {
            self.number = apply(&frame).then_some(frame.number);
        }
        while let Some(number) = self.number
            && let Some(next) = self.early.pop_front()
        {
            if next.number > number && next.number - number == 1 {
                self.number = apply(&next).then_some(next.number);
            } else if next.number > number {
                self.early.push_front(next);
                self.number = None;
            }
        }
        if self.number.is_some() {
            self.retry = FIRST_RETRY;
        }
        while self.early.len() > MOST_EARLY_FRAMES
            || self.early.iter().skip(1).map(|frame| frame.events.len()).sum::<usize>()
                > MOST_EARLY_BYTES
        {
            self.early.pop_front();
        }
        true
    }

    /// Applies no more frames until a snapshot has come.
    pub(super) fn require_snapshot(&mut self) {
        self.number = None;
    }

    pub(super) fn has_gap(&self) -> bool {
        self.number.is_none()
    }

    pub(super) fn is_current(&self, now: Instant) -> bool {
        !self.has_gap() && now < self.heard_at + LONGEST_SILENCE
    }

    /// Whether it has been current for `span` after `start`. Only a frame can show that, since a dead
    /// worker's channel seems current for a while.
    pub(super) fn has_been_current(&self, start: Instant, span: Duration) -> bool {
        !self.has_gap() && self.heard_at >= start.max(self.behind_at) + span
    }

    /// Whether to ask for a snapshot now. It asks less and less often.
    pub(super) fn asks(&mut self, now: Instant) -> bool {
        let asks = !self.is_current(now) && now >= self.ask_at;
        if asks {
            self.ask_at = now + self.retry;
            self.retry = LAST_RETRY.min(self.retry * 2);
        }
        asks
    }
}
