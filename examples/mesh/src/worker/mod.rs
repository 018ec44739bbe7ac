//! A worker simulates the ships of one strip, and tells each gateway of those that it subscribes to.

mod handovers;
mod link;

use std::collections::BTreeMap;
use std::mem;

use anyhow::{Context, Result};
use nearcast::EntityId;
use nearcast::index::{InterestIndex, Placement};
use nearcast::publish::{Applied, Change, GatewayMask, HandoverScope, RegionPublisher};

use crate::bus::Outbox;
use crate::control::{Clock, Node, Report, Traffic};
use crate::scenario::{self, Rider, Scenario, Ship};
use crate::wire::{Address, Event, News, Subscription, ToGateway, ToWorker};
use handovers::Handovers;
use link::Link;

pub struct Worker {
    number: u32,
    scenario: Scenario,
    ships: BTreeMap<u64, Ship>,
    /// A rider's value is all that its spawn says. A ship has none.
    index: InterestIndex<Option<Rider>>,
    publisher: RegionPublisher,
    links: Vec<Link>,
    handovers: Handovers,
    followers: HandoverScope,
    /// Every event of the tick, only to compare the traffic with a broadcast's.
    unfiltered: Vec<Event>,
}

impl Node for Worker {
    type Message = ToWorker;

    fn tick(&mut self, clock: Clock, inbox: Vec<ToWorker>, outbox: &mut Outbox) -> Result<Report> {
        let mut report = Report::default();
        for message in inbox {
            match message {
                ToWorker::Subscribe { gateway, session, tick, update } => {
                    if self.enter_session(gateway, session)? {
                        self.subscribe(gateway, &update, tick, clock, outbox)?;
                    }
                }
                ToWorker::Handover { from, ship } => {
                    if self.handovers.take(from, &ship, outbox)? {
                        report.ships_taken_over += 1;
                        self.add(ship)?;
                    }
                }
                ToWorker::HandoverAck { ship, term } => self.handovers.acknowledge(ship, term),
            }
        }
        self.sail(clock.time)?;
        self.handovers.send_due(self.number, clock.tick, outbox)?;

        for (gateway, link) in (0..).zip(&mut self.links) {
            if link.close_if_silent(clock.tick) {
                self.publisher.remove_gateway(gateway as i32);
            }
            report.sent.events += link.events.len() as u64;
            if let Some(news) = link.take_frame(clock.tick) {
                let frame = ToGateway { worker: self.number, session: link.session, news };
                outbox.send(Address::Gateway(gateway), &frame)?;
            }
        }
        report.settled_at = if self.handovers.is_idle() { clock.tick } else { 0 };
        Ok(report)
    }

    fn take_broadcast(&mut self) -> Result<Traffic> {
        let events = mem::take(&mut self.unfiltered);
        if events.is_empty() {
            return Ok(Traffic::default());
        }
        let bytes = postcard::to_stdvec(&events)?.len() as u64;
        Ok(Traffic { messages: 1, events: events.len() as u64, bytes })
    }
}

impl Worker {
    pub fn new(number: u32, scenario: Scenario) -> Result<Self> {
        let mut worker = Self {
            number,
            scenario,
            ships: BTreeMap::new(),
            index: InterestIndex::new(),
            publisher: RegionPublisher::new(),
            links: (0..scenario.gateways).map(|_| Link::default()).collect(),
            handovers: Handovers::default(),
            followers: HandoverScope::new(),
            unfiltered: Vec::new(),
        };
        let mut ours = scenario::ships().filter(|ship| scenario.worker_of(&ship.body) == number);
        ours.try_for_each(|ship| worker.add(ship))?;
        Ok(worker)
    }

    /// Returns whether `session` is the gateway's latest.
    fn enter_session(&mut self, gateway: u32, session: u32) -> Result<bool> {
        let link = self.links.get_mut(gateway as usize).context("a gateway is unknown")?;
        if session > link.session {
            // The publisher now takes it to hold nothing, so its first commit spawns everything.
            self.publisher.remove_gateway(gateway as i32);
            *link = Link::new(session);
        }
        Ok(session == link.session)
    }

    fn subscribe(
        &mut self,
        gateway: u32,
        update: &Subscription,
        gateways_tick: u32,
        clock: Clock,
        outbox: &mut Outbox,
    ) -> Result<()> {
        let link = &mut self.links[gateway as usize];
        match link.receiver.apply(&update.message())? {
            Applied::Accepted => Ok(()),
            Applied::Committed => {
                link.note_commit(gateways_tick, clock.tick);
                let bit = gateway as i32;
                self.publisher.apply_changes_and_publish(&self.index, bit, &link.receiver)?;
                self.queue_publication(|id| Event::Forget { id })
            }
            Applied::Rejected(_) => {
                let news = News::Rejected { seq: update.seq };
                let answer = ToGateway { worker: self.number, session: link.session, news };
                outbox.send(Address::Gateway(gateway), &answer)
            }
        }
    }

    /// One batch, so that a crate is never published as the global entity that it is for a moment.
    fn add(&mut self, ship: Ship) -> Result<()> {
        let region = ship.body.region()?;
        let add = |id, is_always_relevant, value| {
            let placement =
                if is_always_relevant { Placement::Global } else { Placement::Region(region) };
            Change::Add { id: EntityId(id), placement, value }
        };
        let riders = ship.riders.iter().flat_map(|&rider| {
            let (id, carrier) = (EntityId(rider.id), EntityId(rider.carrier));
            let add_rider = add(rider.id, rider.is_always_relevant, Some(rider));
            [add_rider, Change::SetCarrier { id, carrier }]
        });
        let changes = [add(ship.id, ship.is_always_relevant, None)].into_iter().chain(riders);
        self.publisher.publish(&mut self.index, changes, None, |_, _| {})?;

        self.unfiltered.push(Event::spawn(&ship));
        self.unfiltered.extend(ship.riders.iter().copied().map(Event::SpawnRider));
        self.ships.insert(ship.id, ship);
        self.queue_publication(|id| Event::Forget { id })
    }

    fn sail(&mut self, time: u32) -> Result<()> {
        let (mut ids, mut regions, mut moves) = (Vec::new(), Vec::new(), Vec::new());
        let mut leaving = Vec::new();
        for ship in self.ships.values_mut() {
            if !ship.body.advance(time) {
                continue;
            }
            if self.scenario.worker_of(&ship.body) == self.number {
                ids.push(EntityId(ship.id));
                regions.push(ship.body.region()?);
                moves.push(Event::Move { id: ship.id, point: ship.body.point });
            } else {
                leaving.push(ship.id);
            }
        }
        leaving.into_iter().try_for_each(|id| self.hand_over(id))?;

        self.publisher.move_and_publish(&mut self.index, &ids, &regions)?;
        self.queue_publication(|id| Event::Forget { id })?;
        for (&region, &event) in regions.iter().zip(&moves) {
            queue(&mut self.links, self.publisher.mask_of(region), event);
        }
        self.unfiltered.append(&mut moves);
        Ok(())
    }

    fn hand_over(&mut self, id: u64) -> Result<()> {
        let ship = self.ships.remove(&id).context("a ship that leaves is unknown")?;
        let everyone = [id].into_iter().chain(ship.riders.iter().map(|rider| rider.id));
        let removals = everyone.map(|id| Change::Remove { id: EntityId(id) });

        self.followers.begin()?;
        self.followers.collect(&self.index, EntityId(id))?;
        self.publisher.publish(&mut self.index, removals, Some(&self.followers), |_, _| {})?;
        self.followers.end();
        self.queue_publication(|id| Event::HandedOver { id })?;

        self.unfiltered.push(Event::HandedOver { id });
        self.handovers.offer(self.scenario.worker_of(&ship.body), ship);
        Ok(())
    }

    /// Queues the publisher's last result in its order: all spawns, then all forgets.
    fn queue_publication(&mut self, forget: fn(u64) -> Event) -> Result<()> {
        let publication = self.publisher.publication();
        if let Some(error) = publication.report().first_error() {
            return Err(error.into());
        }
        for notice in publication.spawns() {
            let spawn = match self.index.value(notice.id).flatten() {
                Some(rider) => Event::SpawnRider(rider),
                None => Event::spawn(&self.ships[&notice.id.0]),
            };
            queue(&mut self.links, notice.gateways, spawn);
        }
        for notice in publication.forgets() {
            queue(&mut self.links, notice.gateways, forget(notice.id.0));
        }
        Ok(())
    }
}

fn queue(links: &mut [Link], gateways: GatewayMask, event: Event) {
    gateways.gateways().for_each(|gateway| links[gateway as usize].events.push(event));
}
