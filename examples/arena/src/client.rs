//! A client's copy of what it holds, and the two rules that keep it right. It needs no Nearcast.

use std::collections::{BTreeMap, VecDeque};
use std::mem;

use anyhow::{Context, Result, bail, ensure};

use crate::protocol::{ACKS_PER_INPUT, Event, Message};
use crate::state::{FIELDS, Id, Patch, State};

pub struct Replica {
    pub state: State,
    pub carrier: Id,
    /// For each field, the tick that its value is from.
    pub dates: [u32; FIELDS.len()],
}

#[derive(Default)]
pub struct Client {
    pub replicas: BTreeMap<Id, Replica>,
    /// The tick of the last events applied.
    latest_events: u32,
    /// Updates that overtook those events.
    waiting: Vec<Message>,
    acks: VecDeque<u32>,
    /// How often each rule was needed.
    pub old_fields: u64,
    pub early_updates: u64,
}

impl Client {
    pub fn apply(&mut self, message: Message) -> Result<()> {
        match message {
            Message::Events { tick, events } => {
                events.into_iter().try_for_each(|event| self.apply_event(tick, event))?;
                self.latest_events = tick;
                let is_ready = |message: &Message| !is_early(message, tick);
                let ready: Vec<_>;
                (ready, self.waiting) =
                    mem::take(&mut self.waiting).into_iter().partition(is_ready);
                ready.into_iter().try_for_each(|updates| self.apply(updates))?;
            }
            // Rule 2: an update may be for an entity that has yet to enter. Were it acknowledged
            // now, the server would never send those fields again.
            Message::Updates { .. } if is_early(&message, self.latest_events) => {
                self.early_updates += 1;
                self.waiting.push(message);
            }
            Message::Updates { tick, patches, .. } => {
                patches.iter().for_each(|patch| self.apply_patch(tick, patch));
                self.acks.push_front(tick);
                self.acks.truncate(ACKS_PER_INPUT);
            }
            Message::Input { .. } => bail!("the server sent an input"),
        }
        Ok(())
    }

    pub fn input(&self, heading: [i8; 2]) -> Message {
        Message::Input { heading, acks: self.acks.iter().copied().collect() }
    }

    fn apply_patch(&mut self, tick: u32, patch: &Patch) {
        // A late update can be for an entity that has left.
        let Some(replica) = self.replicas.get_mut(&patch.id) else { return };
        let fields = FIELDS.into_iter().zip(&mut replica.dates);
        for (field, date) in fields.filter(|(field, _)| patch.fields & field != 0) {
            // Rule 1: a late update must not undo a newer one, nor reach a new entity with its id.
            if tick < *date {
                self.old_fields += 1;
            } else {
                replica.state.copy_field(field, &patch.state);
                *date = tick;
            }
        }
    }

    /// It is as strict as an engine that destroys riders along with their carrier.
    fn apply_event(&mut self, tick: u32, event: Event) -> Result<()> {
        match event {
            Event::GetOff(id) => self.replica(id)?.carrier = 0,
            Event::Leave(id) => {
                let has_rider = self.replicas.values().any(|other| other.carrier == id);
                ensure!(!has_rider, "entity {id} leaves with a rider aboard");
                self.replicas.remove(&id).with_context(|| format!("entity {id} leaves twice"))?;
            }
            Event::Enter(Patch { id, state, .. }) => {
                let replica = Replica { state, carrier: 0, dates: [tick; FIELDS.len()] };
                ensure!(self.replicas.insert(id, replica).is_none(), "entity {id} enters twice");
            }
            Event::Board { id, carrier } => {
                self.replica(carrier)?;
                self.replica(id)?.carrier = carrier;
            }
        }
        Ok(())
    }

    fn replica(&mut self, id: Id) -> Result<&mut Replica> {
        self.replicas.get_mut(&id).with_context(|| format!("entity {id} has not entered"))
    }
}

fn is_early(message: &Message, latest_events: u32) -> bool {
    matches!(*message, Message::Updates { after, .. } if after > latest_events)
}
