//! Moves each ship to its next worker exactly once, over a broker that may lose any message.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use crate::bus::Outbox;
use crate::scenario::Ship;
use crate::wire::{Address, ToWorker};

const TICKS_BETWEEN_RESENDS: u32 = 4;

struct Offer {
    to: u32,
    ship: Ship,
    due: u32,
}

#[derive(Default)]
pub struct Handovers {
    /// By ship and term, until they are acknowledged.
    offers: BTreeMap<(u64, u32), Offer>,
    /// Kept after a ship has left again, since a resend may arrive later still.
    last_term_taken: HashMap<u64, u32>,
}

impl Handovers {
    pub fn offer(&mut self, to: u32, mut ship: Ship) {
        ship.term += 1;
        self.offers.insert((ship.id, ship.term), Offer { to, ship, due: 0 });
    }

    pub fn acknowledge(&mut self, ship: u64, term: u32) {
        self.offers.remove(&(ship, term));
    }

    /// Answers an offer, and returns whether it is new.
    pub fn take(&mut self, from: u32, ship: &Ship, outbox: &mut Outbox) -> Result<bool> {
        let ack = ToWorker::HandoverAck { ship: ship.id, term: ship.term };
        outbox.send(Address::Worker(from), &ack)?;
        let last_term = self.last_term_taken.entry(ship.id).or_default();
        let is_new = ship.term > *last_term;
        *last_term = ship.term.max(*last_term);
        Ok(is_new)
    }

    pub fn send_due(&mut self, from: u32, tick: u32, outbox: &mut Outbox) -> Result<()> {
        for offer in self.offers.values_mut().filter(|offer| offer.due <= tick) {
            offer.due = tick + TICKS_BETWEEN_RESENDS;
            let handover = ToWorker::Handover { from, ship: offer.ship.clone() };
            outbox.send(Address::Worker(offer.to), &handover)?;
        }
        Ok(())
    }

    pub fn is_idle(&self) -> bool {
        self.offers.is_empty()
    }
}
