//! What must hold in a run. The tests make each check fail.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result, ensure};

use crate::client::Client;
use crate::game::observer;
use crate::protocol::{Event, Message};
use crate::server::Server;
use crate::state::{GOLD, Id, Patch, State};

/// The world's step, in metres. A shorter move may not count as one.
const STEP: f32 = 1.0 / 64.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Check {
    Limit,
    OwnerFields,
    Protocol,
    Copies,
}

impl Check {
    const ALL: [(Self, &str); 4] = [
        (Self::Limit, "no list of updates passes its limit"),
        (Self::OwnerFields, "no client is sent another's owner-only field"),
        (Self::Protocol, "every message can be applied in the order sent"),
        (Self::Copies, "once the game stands still, every copy equals the server's"),
    ];
}

#[derive(Default)]
pub struct Verdict {
    pub failures: BTreeMap<Check, Vec<String>>,
}

impl Verdict {
    pub fn record(&mut self, check: Check, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.failures.entry(check).or_default().push(format!("{error:#}"));
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (check, claim) in Check::ALL {
            match self.failures.get(&check) {
                None => writeln!(formatter, "ok      {claim}")?,
                Some(failures) => writeln!(formatter, "FAILED  {claim}: {}", failures[0])?,
            }
        }
        let failed = self.failures.len();
        write!(formatter, "{} passed, {failed} failed", Check::ALL.len() - failed)
    }
}

/// Measures the bytes as they are written, and not as the world was told that they would be.
pub fn limit(client: Id, message: &Message, limit: u32) -> Result<()> {
    let Message::Updates { tick, patches, .. } = message else { return Ok(()) };
    let mut bytes = Vec::new();
    patches.iter().for_each(|patch| patch.write(&mut bytes));
    // The first update is always taken, so that a large one cannot block a link.
    let fits = bytes.len() <= limit as usize || patches.len() == 1;
    ensure!(fits, "client {client} was sent {} bytes on tick {tick}", bytes.len());
    Ok(())
}

/// Reads the message back from its bytes, as a client that cheats would.
pub fn owner_fields(server: &Server, client: Id, message: &Message) -> Result<()> {
    let check = |&Patch { id, fields, .. }: &Patch| {
        let is_allowed = fields & GOLD == 0 || server.game.actor(id).state.owner == client;
        ensure!(is_allowed, "client {client} was sent the gold of entity {id}");
        Ok(())
    };
    match Message::from_bytes(&message.to_bytes())? {
        Message::Events { events, .. } => events.iter().try_for_each(|event| match event {
            Event::Enter(patch) => check(patch),
            _ => Ok(()),
        }),
        Message::Updates { patches, .. } => patches.iter().try_for_each(check),
        Message::Input { .. } => Ok(()),
    }
}

pub fn copies(server: &Server, id: Id, client: &Client) -> Result<()> {
    let mut held = Vec::new();
    server.world.held(observer(id), &mut held)?;
    let count = client.replicas.len();
    ensure!(count == held.len(), "client {id} has {count} entities, not {}", held.len());
    for entity in held.iter().map(|entity| entity.0 as Id) {
        let copy = client.replicas.get(&entity);
        let copy = copy.with_context(|| format!("client {id} lacks entity {entity}"))?;
        let (real, carrier) = (server.game.actor(entity).state, server.game.actor(entity).carrier);
        let is_near = |axis: usize| (copy.state.position[axis] - real.position[axis]).abs() < STEP;
        let gold = if real.owner == id { copy.state.gold } else { real.gold };
        let rest = State { position: real.position, gold, ..copy.state };
        ensure!(
            is_near(0) && is_near(1) && rest == real && copy.carrier == carrier,
            "client {id} has entity {entity} as {:?} aboard {}, not {real:?} aboard {carrier}",
            copy.state,
            copy.carrier
        );
    }
    Ok(())
}
