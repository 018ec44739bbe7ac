//! A subscription receiver, and a model of it that keeps whole copies of the set.

use std::collections::BTreeSet;
use std::ptr;

use nearcast::ffi::receiver::*;

use crate::host::*;
use crate::regions::{self, Grid, assert_same, splitmix};

pub(crate) type Set = BTreeSet<u64>;

pub(crate) fn hash<'a>(regions: impl IntoIterator<Item = &'a u64>) -> u64 {
    regions.into_iter().fold(0, |hash, &region| hash ^ splitmix(region))
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Message {
    pub(crate) seq: u32,
    pub(crate) base_seq: u32,
    pub(crate) flags: u32,
    pub(crate) count_and_hash: (u32, u64),
    pub(crate) grid: Grid,
    pub(crate) add: Vec<u64>,
    pub(crate) remove: Vec<u64>,
    pub(crate) foci: Vec<u64>,
    pub(crate) entities: Vec<u64>,
}

#[derive(Clone, Default)]
pub(crate) struct Model {
    grid: Grid,
    pub(crate) seq: u32,
    pub(crate) committed: Set,
    /// The number of the open update, and the set so far.
    open: Option<(u32, Set)>,
    pub(crate) added: Vec<u64>,
    pub(crate) removed: Vec<u64>,
    pub(crate) foci: Vec<u64>,
    pub(crate) entities: Vec<u64>,
}

impl Model {
    pub(crate) fn set(&self) -> &Set {
        self.open.as_ref().map_or(&self.committed, |(_, set)| set)
    }

    /// Returns a `NEARCAST_APPLIED_*`, or the `NEARCAST_REJECTION_*`.
    pub(crate) fn apply(&mut self, message: &Message) -> Result<u32, u32> {
        let (open, grid) = (self.open.take(), message.grid.rounded());
        if !self.grid.is_valid() && grid.is_valid() {
            self.grid = grid;
        } else if self.grid.is_valid() && !self.grid.matches(&grid, 1e-3) {
            return Err(NEARCAST_REJECTION_GRID);
        }
        let check = |set: &Set| match (set.len() as u32, hash(set)) == message.count_and_hash {
            true => Ok(NEARCAST_APPLIED_ACCEPTED),
            false => Err(NEARCAST_REJECTION_CHECKSUM),
        };
        let mut set = match open {
            None if message.seq == self.seq && self.seq != 0 => return check(&self.committed),
            Some((seq, set)) if seq == message.seq => set,
            _ if message.flags & NEARCAST_SUBSCRIBE_FULL != 0 => Set::new(),
            _ if message.base_seq == self.seq => self.committed.clone(),
            _ => return Err(NEARCAST_REJECTION_BASE),
        };
        message.remove.iter().for_each(|region| _ = set.remove(region));
        set.extend(&message.add);
        if message.flags & NEARCAST_SUBSCRIBE_COMMIT == 0 {
            self.open = Some((message.seq, set));
            return Ok(NEARCAST_APPLIED_ACCEPTED);
        }
        check(&set)?;
        self.added = set.difference(&self.committed).copied().collect();
        self.removed = self.committed.difference(&set).copied().collect();
        (self.foci, self.entities) = (message.foci.clone(), message.entities.clone());
        (self.seq, self.committed) = (message.seq, set);
        Ok(NEARCAST_APPLIED_COMMITTED)
    }
}

pub(crate) struct Trial {
    pub(crate) receiver: nearcast_receiver,
    pub(crate) model: Model,
    pub(crate) regions: Pool,
    pub(crate) entities: Pool,
}

impl Trial {
    /// Returns whether the message was rejected.
    pub(crate) fn apply(&mut self, host: &mut Host, message: &Message) -> Step<bool> {
        host.spend(self.model.set().len());
        // Only the message itself is passed by `call!`, so its lists are made wrong here.
        let mut refusal = invalid(message.flags > 3 || message.grid.planar > 1);
        let lists = [&message.add, &message.remove, &message.foci, &message.entities];
        let [add, remove, foci_regions, entities] = lists.map(|list| match traced(list).len() {
            0 => ptr::null(),
            _ if host.one_in(250) => {
                refusal = refusal | Refusal::of(NEARCAST_ERROR_NULL);
                ptr::null()
            }
            _ => list.as_ptr(),
        });
        let raw = nearcast_subscribe_message {
            seq: message.seq,
            base_seq: message.base_seq,
            flags: message.flags,
            set_count: message.count_and_hash.0,
            set_hash: message.count_and_hash.1,
            grid: message.grid.raw(),
            add,
            add_count: message.add.len(),
            remove,
            remove_count: message.remove.len(),
            foci_regions,
            foci_region_count: message.foci.len(),
            entities,
            entity_count: message.entities.len(),
        };
        let (mut applied, mut cause): (u32, _) = (blank(), host.optional());
        call!(
            host,
            refusal,
            nearcast_receiver_apply(self.receiver, &raw, &mut applied, cause.as_mut())
        )?;
        let expected = self.model.apply(message);
        assert_eq!(applied, expected.unwrap_or(NEARCAST_APPLIED_REJECTED));
        agree(cause, expected.err().unwrap_or(NEARCAST_REJECTION_NONE));
        host.reach_if(expected == Err(NEARCAST_REJECTION_BASE), "a delta with the wrong base");
        Ok(expected.is_err())
    }

    /// Usually the message that a sound gateway would send next, with one field now and then off.
    pub(crate) fn send(&mut self, host: &mut Host, add: Vec<u64>, is_full: bool) -> Step {
        let last = self.model.seq;
        let next = self.model.open.as_ref().map_or(last.wrapping_add(1), |(seq, _)| *seq);
        let ends = host.rarely(3, NEARCAST_SUBSCRIBE_COMMIT, &[0]);
        let flags = ends | if is_full { NEARCAST_SUBSCRIBE_FULL } else { 0 };
        let mut message = Message {
            seq: host.rarely(6, next, &[last, next.wrapping_add(1), 0, u32::MAX]),
            base_seq: host.rarely(12, last, &[next, 0]),
            flags: host.rarely(64, flags, &[4, u32::MAX]),
            grid: regions::grid(host, 16),
            add,
            remove: self.regions.some(host),
            foci: self.regions.few(host),
            entities: self.entities.few(host),
            count_and_hash: (0, 0),
        };
        let mut trial = self.model.clone();
        let _ = trial.apply(&Message { flags: flags & !ends, ..message.clone() });
        let (count, hash) = (trial.set().len() as u32, hash(trial.set()));
        message.count_and_hash =
            host.rarely(12, (count, hash), &[(count + 1, hash), (count, !hash)]);
        self.apply(host, &message).map(drop)
    }

    fn compare_list(&self, host: &mut Host, which: usize) -> Step {
        let (receiver, model) = (self.receiver, &self.model);
        macro_rules! compare {
            ($function:ident, $expected:expr, $order:expr) => {{
                let found = list!(host, Refusal::NONE, $expected.len(), $function(receiver))?;
                assert_eq!($expected, $order(found));
            }};
        }
        match which {
            0 => compare!(nearcast_receiver_regions, sorted(model.set().clone()), sorted::<u64>),
            1 => compare!(nearcast_receiver_added, model.added, sorted::<u64>),
            2 => compare!(nearcast_receiver_removed, model.removed, sorted::<u64>),
            3 => compare!(nearcast_receiver_foci_regions, model.foci, Vec::<u64>::from_iter),
            _ => compare!(nearcast_receiver_entities, model.entities, Vec::<u64>::from_iter),
        }
        Ok(())
    }

    fn compare_state(&self, host: &mut Host) -> Step {
        let (receiver, model, region) = (self.receiver, &self.model, self.regions.any(host));
        let state: nearcast_receiver_state =
            ask!(host, Refusal::NONE, nearcast_receiver_get_state(receiver))?;
        assert_eq!(
            (state.hash, state.count as usize, state.seq, state.is_staging, state.grid.planar),
            (
                hash(model.set()),
                model.set().len(),
                model.seq,
                model.open.is_some().into(),
                model.grid.planar
            )
        );
        assert_same(&Grid::from(state.grid).edge, &model.grid.edge);
        assert_same(&Grid::from(state.grid).offset, &model.grid.offset);
        let found = ask!(host, Refusal::NONE, nearcast_receiver_contains(receiver, region))?;
        assert_eq!(u32::from(model.set().contains(&region)), found);
        Ok(())
    }
}

impl Driver for Trial {
    fn create(host: &mut Host) -> Step<Self> {
        let receiver = ask!(host, Refusal::NONE, nearcast_receiver_create())?;
        let count = host.pick(&[6, 24, 200]);
        let (regions, entities) = (Pool::new(host, count), Pool::new(host, 6));
        Ok(Self { receiver, model: Model::default(), regions, entities })
    }

    fn step(&mut self, host: &mut Host) -> Step {
        match host.below(32) {
            choice @ 0..20 => {
                let add = self.regions.some(host);
                self.send(host, add, choice > 15)?;
            }
            20 => {
                call!(host, Refusal::NONE, nearcast_receiver_reset(self.receiver))?;
                self.model = Model { grid: self.model.grid, ..Model::default() };
            }
            21 => {
                let grid = regions::grid(host, 3);
                let refusal = invalid(grid.planar > 1);
                call!(host, refusal, nearcast_receiver_set_grid(self.receiver, &grid.raw()))?;
                self.model.grid = grid;
            }
            22 => {
                let regions = self.regions.some(host);
                let count = Rows(regions.len());
                let found =
                    ask!(host, Refusal::NONE, nearcast_subscription_hash(&regions[..], count))?;
                assert_eq!(hash(&regions), found);
            }
            choice @ 23..28 => self.compare_list(host, choice - 23)?,
            _ => self.compare_state(host)?,
        }
        Ok(())
    }

    fn spike(&mut self, host: &mut Host) -> Step {
        self.regions.count = 6;
        self.send(host, (0..SPIKE).map(|number| self.regions.nth(number)).collect(), true)?;
        host.repeat(2 * LULL, |host| {
            let add = self.regions.few(host);
            let _ = self.send(host, add, true).and_then(|()| self.compare_state(host));
        });
        Ok(())
    }

    fn audit(&mut self, host: &mut Host) -> Step {
        (0..5).for_each(|which| _ = self.compare_list(host, which));
        self.compare_state(host)
    }

    fn destroy(self, host: &mut Host) {
        destroy!(host, nearcast_receiver_destroy(self.receiver));
    }
}
