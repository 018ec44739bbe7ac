//! Runs the server and its bots in lockstep, so that a seed gives one result on any machine.

use std::collections::BTreeMap;

use anyhow::Result;
use fastrand::Rng;
use nearcast::world::UpdateOptions;

use crate::bad_network::{BadNetwork, LONGEST_DELAY};
use crate::checks::{Check, Verdict};
use crate::client::Client;
use crate::figures::Figures;
use crate::protocol::Message;
use crate::server::Server;
use crate::state::{self, Id};
use crate::transport::{self, Connection};
use crate::{checks, everything};

/// Clients join in these ticks, which are not measured.
const WARM_UP_TICKS: u32 = 30;
/// Copies must stay equal for this long, so that no packet under way can spoil them.
const EQUAL_TICKS: u32 = 4 * LONGEST_DELAY;
const MOST_STILL_TICKS: u32 = 600;

#[derive(Clone, Copy)]
pub struct Settings {
    pub clients: Id,
    pub loss_percent: u8,
    pub ticks: u32,
    pub seed: u64,
    pub bytes_per_tick: u32,
    pub ack_ticks: u32,
    pub updates: UpdateOptions,
    /// In place of the world's updates, for comparison.
    pub sends_everything: bool,
    /// Lets a test break what a client gets, to show that a check fails.
    pub tamper: fn(&mut Client, &mut Message),
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            clients: 200,
            loss_percent: 10,
            ticks: 150,
            seed: 1,
            bytes_per_tick: 600,
            // Above the longest round trip, with room for an ack that has to be repeated.
            ack_ticks: 3 * LONGEST_DELAY,
            updates: state::update_options(),
            sends_everything: false,
            tamper: |_, _| {},
        }
    }
}

/// A client with its own socket, which knows only what came through it.
pub struct Bot {
    pub connection: Connection,
    client: Client,
    random: Rng,
    heading: [i8; 2],
}

pub struct Arena {
    settings: Settings,
    server: Server,
    /// The server's end of each bot's connection, and the bot.
    pub bots: BTreeMap<Id, (Connection, Bot)>,
    verdict: Verdict,
    figures: Figures,
}

impl Arena {
    pub fn new(settings: Settings) -> Result<Self> {
        let mut random = Rng::with_seed(settings.seed);
        let mut server = Server::new(settings.clients, &settings.updates, random.fork())?;
        let bytes_per_tick = if settings.sends_everything { 0 } else { settings.bytes_per_tick };
        let (socket, mut bots) = (transport::bind()?, BTreeMap::new());
        for id in 1..=settings.clients {
            server.join(id, bytes_per_tick, settings.ack_ticks)?;
            let networks = [(); 2].map(|()| BadNetwork::new(settings.loss_percent, random.fork()));
            let (server_end, connection) = Connection::pair(&socket, networks)?;
            let (client, heading) = (Client::default(), [random.i8(..), random.i8(..)]);
            bots.insert(
                id,
                (server_end, Bot { connection, client, random: random.fork(), heading }),
            );
        }
        Ok(Self {
            settings,
            server,
            bots,
            verdict: Verdict::default(),
            figures: Figures::default(),
        })
    }

    pub fn run(mut self) -> Result<(Verdict, Figures)> {
        for tick in 0..WARM_UP_TICKS + self.settings.ticks {
            self.server.game.play(&mut self.server.world)?;
            let bytes = self.exchange()?;
            let clients = self.bots.iter().map(|(&id, (_, bot))| (id, &bot.client));
            self.figures.note_moves(&self.server);
            if tick >= WARM_UP_TICKS {
                self.figures.measure(&self.server, clients, bytes);
            }
        }
        let outcome = self.stand_still()?;
        self.verdict.record(Check::Copies, outcome);
        for (_, bot) in self.bots.values() {
            self.figures.old_fields += bot.client.old_fields;
            self.figures.early_updates += bot.client.early_updates;
        }
        Ok((self.verdict, self.figures))
    }

    /// Gives the first difference, if the copies do not become equal and stay so.
    fn stand_still(&mut self) -> Result<Result<()>> {
        let mut equal_ticks = 0;
        for tick in 0.. {
            self.exchange()?;
            let compare =
                |(&id, (_, bot)): (_, &(_, Bot))| checks::copies(&self.server, id, &bot.client);
            match self.bots.iter().try_for_each(compare) {
                Ok(()) if equal_ticks == EQUAL_TICKS => break,
                Ok(()) => equal_ticks += 1,
                Err(difference) if tick >= MOST_STILL_TICKS => return Ok(Err(difference)),
                Err(_) => equal_ticks = 0,
            }
        }
        Ok(Ok(()))
    }

    /// One tick of the server, and then of each bot. Gives the bytes that the server sent.
    fn exchange(&mut self) -> Result<u64> {
        let mut messages = self.server.tick()?;
        self.figures.count_reused_ids(self.server.world.changes());
        if self.settings.sends_everything {
            messages.extend(everything::messages(&self.server)?);
        }
        for (id, message) in &messages {
            self.verdict
                .record(Check::OwnerFields, checks::owner_fields(&self.server, *id, message));
            if !self.settings.sends_everything {
                let limit = self.settings.bytes_per_tick;
                self.verdict.record(Check::Limit, checks::limit(*id, message, limit));
            }
            self.bots.entry(*id).and_modify(|(server_end, _)| server_end.send(message));
        }

        let (mut bytes, mut dropped) = (0, Vec::new());
        for (&id, (server_end, bot)) in &mut self.bots {
            let sent_before = server_end.bytes_sent;
            bot.connection.wait_for(server_end.flush()?)?;
            bytes += server_end.bytes_sent - sent_before;
            let played = bot.play(self.settings.tamper);
            server_end.wait_for(bot.connection.flush()?)?;
            let heard = server_end.receive().and_then(|inputs| {
                inputs.into_iter().try_for_each(|input| self.server.receive(id, input))
            });
            if let Err(error) = played.and(heard) {
                dropped.push((id, error.context(format!("client {id} was dropped"))));
            }
        }
        for (id, error) in dropped {
            self.verdict.record(Check::Protocol, Err(error));
            self.server.disconnect(id)?;
            self.bots.remove(&id);
        }
        Ok(bytes)
    }
}

impl Bot {
    fn play(&mut self, tamper: fn(&mut Client, &mut Message)) -> Result<()> {
        for mut message in self.connection.receive()? {
            tamper(&mut self.client, &mut message);
            self.client.apply(message)?;
        }
        if self.random.u8(..60) == 0 {
            self.heading = [self.random.i8(..), self.random.i8(..)];
        }
        self.connection.send(&self.client.input(self.heading));
        Ok(())
    }
}
