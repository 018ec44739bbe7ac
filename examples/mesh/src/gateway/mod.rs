//! A gateway subscribes to the regions around its players, and tells each what enters and leaves.

mod replica;

use anyhow::{Context, Result, ensure};
use nearcast::EntityId;
use nearcast::publish::RegionSubscriptionSender;
use nearcast::region::{RegionKey, Salt};
use nearcast::world::{Focus, ObserverId, ObserverOptions};

use crate::bus::Outbox;
use crate::control::{Clock, Node, PlayerNews, Report, Setup};
use crate::scenario::{self, GRID, Player, Scenario, VIEW_RADIUS, position};
use crate::wire::{Address, Event, News, Subscription, ToGateway, ToWorker};
use replica::Replica;

const TICKS_BETWEEN_HEARTBEATS: u32 = 5;
/// Lower than a broker needs, so that the run shows updates in several messages.
const REGIONS_PER_MESSAGE: usize = 128;

/// A gateway's side of its session with one worker.
struct Link {
    /// The tick at which it began, which a restarted gateway never repeats.
    session: u32,
    next_frame: u32,
    answered_up_to: u32,
    sender: RegionSubscriptionSender,
    wanted: Vec<RegionKey>,
}

impl Link {
    fn new(session: u32) -> Result<Self> {
        let sender = RegionSubscriptionSender::new(GRID, REGIONS_PER_MESSAGE)?;
        Ok(Self { session, next_frame: 0, answered_up_to: 0, sender, wanted: Vec::new() })
    }
}

pub struct Gateway {
    number: u32,
    scenario: Scenario,
    players: Vec<Player>,
    links: Vec<Link>,
    replica: Replica,
}

impl Node for Gateway {
    type Message = ToGateway;

    fn tick(&mut self, clock: Clock, inbox: Vec<ToGateway>, outbox: &mut Outbox) -> Result<Report> {
        let mut report = Report::default();
        for message in inbox {
            self.receive(message, clock.tick, &mut report)?;
        }
        self.replica.remove_expired_orphans(clock.tick)?;
        self.move_players(clock.time)?;
        self.subscribe(clock.tick, outbox)?;

        let ids = |list: &[EntityId]| list.iter().map(|id| id.0).collect();
        report.news.extend(self.replica.world.tick()?.iter().map(|change| PlayerNews {
            player: change.observer.0,
            leaves: ids(change.leaves),
            enters: ids(change.enters),
        }));
        if !self.replica.has_orphans() {
            report.settled_at =
                self.links.iter().map(|link| link.answered_up_to).min().unwrap_or(0);
        }
        Ok(report)
    }
}

impl Gateway {
    pub fn new(number: u32, setup: Setup) -> Result<Self> {
        let mut replica = Replica::new()?;
        let players: Vec<_> = scenario::players(number).collect();
        for player in &players {
            let mut options = ObserverOptions::default();
            options.scope = player.body.scope;
            replica.world.add_observer(ObserverId(player.id), &options)?;
        }
        let links = (0..setup.scenario.workers).map(|_| Link::new(setup.first_tick));
        let links = links.collect::<Result<_>>()?;
        Ok(Self { number, scenario: setup.scenario, players, links, replica })
    }

    fn receive(&mut self, message: ToGateway, tick: u32, report: &mut Report) -> Result<()> {
        let ToGateway { worker, session, news } = message;
        let link = self.links.get_mut(worker as usize).context("a worker is unknown")?;
        match news {
            _ if session != link.session => {}
            News::Rejected { seq } => {
                report.rejections += 1;
                link.sender.handle_rejection(seq);
            }
            // A frame was lost. Players keep what they have until the new session's first frame.
            News::Frame { number, .. } if number != link.next_frame => {
                report.sessions_restarted += 1;
                *link = Link::new(tick)?;
            }
            News::Frame { number, answers, events } => {
                (link.next_frame, link.answered_up_to) = (number + 1, answers);
                if number == 0 {
                    self.replica.doubt_all_from(worker, tick);
                }
                for event in events {
                    self.check_scope(event)?;
                    self.replica.apply(worker, event, tick)?;
                }
            }
        }
        Ok(())
    }

    /// The `World` would hide a ship from another scope, and with it the waste of sending one.
    fn check_scope(&self, event: Event) -> Result<()> {
        if let Event::SpawnShip { id, scope, is_always_relevant: false, .. } = event {
            let is_served = self.players.iter().any(|player| player.body.scope == scope);
            ensure!(is_served, "{id} was sent from scope {scope}, where no player is");
        }
        Ok(())
    }

    fn move_players(&mut self, time: u32) -> Result<()> {
        self.links.iter_mut().for_each(|link| link.wanted.clear());
        let mut disc = Vec::new();
        for Player { id, body } in &mut self.players {
            body.advance(time);
            self.replica.world.set_foci(ObserverId(*id), &[Focus::at(position(body.point))])?;
            GRID.collect_disc(position(body.point), VIEW_RADIUS, &mut disc)?;
            for region in disc.drain(..) {
                let worker = self.scenario.worker_of_column(region.unpack()[0]);
                self.links[worker as usize].wanted.push(region.salted(Salt::of_scope(body.scope)));
            }
        }
        Ok(())
    }

    /// A worker with no region of ours is still linked, for its always-relevant entities.
    fn subscribe(&mut self, tick: u32, outbox: &mut Outbox) -> Result<()> {
        for (worker, link) in (0..).zip(&mut self.links) {
            if tick.is_multiple_of(TICKS_BETWEEN_HEARTBEATS) {
                link.sender.request_heartbeat();
            }
            link.sender.update(&link.wanted, &[], &[])?;
            for message in link.sender.messages() {
                let (gateway, session) = (self.number, link.session);
                let update = Subscription::new(&message);
                let subscribe = ToWorker::Subscribe { gateway, session, tick, update };
                outbox.send(Address::Worker(worker), &subscribe)?;
            }
        }
        Ok(())
    }
}
