//! A worker's side of its session with one gateway.

use std::mem;

use nearcast::publish::RegionSubscriptionReceiver;

use crate::wire::{Event, News};

/// A gateway sends a heartbeat far more often than this.
const MOST_SILENT_TICKS: u32 = 40;

#[derive(Default)]
pub struct Link {
    pub session: u32,
    pub receiver: RegionSubscriptionReceiver,
    pub events: Vec<Event>,
    next_frame: u32,
    /// The gateway's tick at the last commit.
    answers: u32,
    /// Our own tick then.
    committed_at: Option<u32>,
}

impl Link {
    pub fn new(session: u32) -> Self {
        Self { session, ..Self::default() }
    }

    pub fn note_commit(&mut self, gateways_tick: u32, tick: u32) {
        (self.answers, self.committed_at) = (gateways_tick, Some(tick));
    }

    /// Gives up on a silent gateway, and returns whether it did so now.
    pub fn close_if_silent(&mut self, tick: u32) -> bool {
        let is_silent = self.committed_at.is_some_and(|then| tick - then > MOST_SILENT_TICKS);
        if is_silent {
            // Should the gateway be alive, the skipped number tells it that it has missed events.
            *self = Self { next_frame: self.next_frame + 1, ..Self::new(self.session) };
        }
        is_silent
    }

    /// Each commit gets a frame, even an empty one, since its number shows if the last was lost.
    pub fn take_frame(&mut self, tick: u32) -> Option<News> {
        if self.events.is_empty() && self.committed_at != Some(tick) {
            return None;
        }
        let number = self.next_frame;
        self.next_frame += 1;
        Some(News::Frame { number, answers: self.answers, events: mem::take(&mut self.events) })
    }
}
