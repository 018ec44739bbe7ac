//! A subscription sender. The receiver's model gets all its messages, and a real receiver gets them
//! over a link that loses and repeats some.

use nearcast::ffi::receiver::*;
use nearcast::ffi::sender::*;

use crate::host::*;
use crate::receiver::{self, Message, Set};
use crate::regions::{self, Grid};

pub(crate) struct Trial {
    sender: nearcast_sender,
    grid: Grid,
    regions_per_message: usize,
    /// What the sender has said so far.
    said: receiver::Model,
    messages: Vec<Message>,
    owes_heartbeat: bool,
    owes_snapshot: bool,
    last_snapshot: u32,
    remote: receiver::Trial,
}

impl Trial {
    fn update(&mut self, host: &mut Host, regions: &[u64]) -> Step {
        let foci =
            if host.one_in(4) { self.remote.regions.few(host) } else { self.said.foci.clone() };
        let entities = if host.one_in(4) {
            self.remote.entities.few(host)
        } else {
            self.said.entities.clone()
        };
        let count: usize = ask!(
            host,
            Refusal::NONE,
            nearcast_sender_update(
                self.sender,
                regions,
                Rows(regions.len()),
                &foci[..],
                Rows(foci.len()),
                &entities[..],
                Rows(entities.len())
            )
        )?;
        host.take_care();
        host.spend(regions.len() * (1 + count));

        let (wanted, is_full) = (Set::from_iter(regions.to_vec()), self.owes_snapshot);
        let changes = if is_full {
            wanted.len()
        } else {
            wanted.symmetric_difference(self.said.set()).count()
        };
        let has_news = changes > 0 || (&foci, &entities) != (&self.said.foci, &self.said.entities);
        let least = usize::from(has_news || is_full || self.owes_heartbeat);
        assert_eq!(count, changes.div_ceil(self.regions_per_message).max(least));
        (self.owes_heartbeat, self.owes_snapshot) = (false, false);

        let (seq, room) = (self.said.seq + 1, changes + foci.len() + entities.len());
        self.messages =
            (0..count).map(|index| self.read(host, Refusal::NONE, index, room).unwrap()).collect();
        for (index, message) in self.messages.iter().enumerate() {
            assert!(message.add.len() + message.remove.len() <= self.regions_per_message);
            assert_eq!((message.seq, message.flags & NEARCAST_SUBSCRIBE_FULL != 0), (seq, is_full));
            assert!(message.grid.matches(&self.grid, 0.0));
            let is_last = index + 1 == count;
            let answer =
                if is_last { NEARCAST_APPLIED_COMMITTED } else { NEARCAST_APPLIED_ACCEPTED };
            assert_eq!(self.said.apply(message), Ok(answer));
        }
        assert_eq!(
            (self.said.set(), &self.said.foci, &self.said.entities),
            (&wanted, &foci, &entities)
        );
        if is_full {
            self.last_snapshot = seq;
        }
        host.reach_if(count > 2, "an update in several messages");
        self.deliver(host)
    }

    fn deliver(&mut self, host: &mut Host) -> Step {
        for message in self.messages.clone() {
            for _ in 0..host.rarely(8, 1, &[0, 2]) {
                if self.remote.apply(host, &message)? && !host.one_in(4) {
                    self.reject(host, message.seq)?;
                }
            }
        }
        Ok(())
    }

    fn reject(&mut self, host: &mut Host, seq: u32) -> Step {
        call!(host, Refusal::NONE, nearcast_sender_handle_rejection(self.sender, seq))?;
        self.owes_snapshot |= (self.last_snapshot..=self.said.seq).contains(&seq);
        Ok(())
    }

    fn read(
        &self,
        host: &mut Host,
        refusal: Refusal,
        index: usize,
        capacity: usize,
    ) -> Step<Message> {
        let (mut raw, mut room): (nearcast_subscribe_message, _) = (blank(), vec![0; capacity]);
        let count: usize = ask!(
            host,
            refusal,
            nearcast_sender_read_message(self.sender, index, &mut raw, &mut room[..], capacity)
        )?;
        let mut rest = &room[..count];
        let mut list = |first: *const u64, length: usize| {
            assert!(length == 0 || first == rest.as_ptr());
            rest.split_off(..length).unwrap().to_vec()
        };
        Ok(Message {
            seq: raw.seq,
            base_seq: raw.base_seq,
            flags: raw.flags,
            count_and_hash: (raw.set_count, raw.set_hash),
            grid: raw.grid.into(),
            add: list(raw.add, raw.add_count),
            remove: list(raw.remove, raw.remove_count),
            foci: list(raw.foci_regions, raw.foci_region_count),
            entities: list(raw.entities, raw.entity_count),
        })
    }

    fn read_again(&self, host: &mut Host) -> Step {
        let usual = host.below(self.messages.len() + 1);
        let index = host.rarely(16, usual, &[usize::MAX]);
        let lists = |of: &Message| [&of.add, &of.remove, &of.foci, &of.entities].map(Vec::clone);
        let expected = self.messages.get(index).map(lists);
        let room = Buffer::<u64>::new(host, expected.iter().flatten().map(Vec::len).sum());
        let refusal = invalid(expected.is_none()) | room.refusal();
        let found = self.read(host, refusal, index, room.capacity)?;
        assert_eq!(Some(lists(&found)), expected);
        Ok(())
    }
}

impl Driver for Trial {
    fn create(host: &mut Host) -> Step<Self> {
        let (grid, limit) = (regions::grid(host, 4), host.pick(&[0, 1, 2, 5, 50, usize::MAX]));
        let refusal = invalid(!grid.rounded().is_valid());
        let sender = ask!(host, refusal, nearcast_sender_create(&grid.raw(), limit))?;
        Ok(Self {
            sender,
            grid: grid.rounded(),
            regions_per_message: if limit == 0 { usize::MAX } else { limit },
            said: receiver::Model::default(),
            messages: Vec::new(),
            owes_heartbeat: false,
            owes_snapshot: true,
            last_snapshot: 0,
            remote: host.companion(),
        })
    }

    fn step(&mut self, host: &mut Host) -> Step {
        match host.below(16) {
            choice @ 0..9 => {
                let mut regions =
                    if choice < 6 { self.remote.regions.some(host) } else { Vec::new() };
                if choice > 2 {
                    regions.extend(self.said.set().iter().skip(choice % 3));
                }
                self.update(host, &regions)?;
            }
            9 => {
                call!(host, Refusal::NONE, nearcast_sender_request_heartbeat(self.sender))?;
                self.owes_heartbeat = true;
            }
            10 => {
                call!(host, Refusal::NONE, nearcast_sender_request_snapshot(self.sender))?;
                self.owes_snapshot = true;
            }
            11 => {
                let seq = self.said.seq.wrapping_add(host.within(4) as u32);
                self.reject(host, seq)?;
            }
            12 => self.remote.step(host)?,
            _ => self.read_again(host)?,
        }
        Ok(())
    }

    fn spike(&mut self, host: &mut Host) -> Step {
        let pool = self.remote.regions;
        self.update(host, &(0..SPIKE).map(|number| pool.nth(number)).collect::<Vec<_>>())?;
        host.repeat(LULL, |host| {
            let regions = pool.few(host);
            let _ = self.update(host, &regions);
        });
        Ok(())
    }

    fn audit(&mut self, host: &mut Host) -> Step {
        self.remote.audit(host)
    }

    fn destroy(self, host: &mut Host) {
        destroy!(host, nearcast_sender_destroy(self.sender));
        self.remote.destroy(host);
    }
}
