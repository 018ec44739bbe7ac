//! One worker, whose rounds are stored only when the test says so.

use std::sync::Arc;
use std::time::{Duration, Instant};

use nearcast::EntityId;

use crate::Entity;
use crate::format::record::Record;
use crate::worker::fuzzing::options;
use crate::worker::link::{Notice, Round};
use crate::worker::machine::Machine;

struct Node {
    machine: Machine,
    now: Instant,
}

impl Node {
    /// It holds zone 0, with entity 1 stored there.
    fn new() -> Self {
        let (layout, now) = (options().check().unwrap(), Instant::now());
        let machine =
            Machine::new(layout, Duration::from_secs(60), 1 << 30, 1 << 20, Arc::default(), now);
        let mut node = Self { machine, now };
        node.tick([Notice::Gained { zone: 0, term: 1, checkpoint: None }]);
        node.add(1, 10.0, b"");
        node.tick([]).unwrap();
        node.tick([Notice::Stored]);
        assert_eq!(node.machine.stored_tick(), node.machine.events.tick);
        node
    }

    fn add(&mut self, id: u64, x: f64, state: &[u8]) {
        let entity = Entity::new(EntityId(id), [x, 0.0, 10.0], state);
        self.machine.scene.add(&Record::new(&entity), 0).unwrap();
    }

    fn tick(&mut self, notices: impl IntoIterator<Item = Notice>) -> Option<Round> {
        self.now += Duration::from_millis(100);
        self.machine.notices.extend(notices);
        self.machine.tick(self.now, true, [].into_iter())
    }

    /// Returns the tick that the change comes after.
    fn pay(&mut self) -> u64 {
        self.machine.scene.set_state(1, b"paid").unwrap();
        self.machine.events.tick
    }
}

#[test]
fn stored_tick_waits_for_the_last_write_of_a_released_zone() {
    let mut node = Node::new();
    let paid_at = node.pay();
    assert_eq!(node.tick([Notice::Release { zone: 0 }]).unwrap().released, [0]);
    node.tick([]);
    assert_eq!(node.machine.stored_tick(), paid_at);
    node.tick([Notice::Stored]);
    assert!(node.machine.stored_tick() > paid_at);
}

#[test]
fn stored_tick_stays_before_what_a_revocation_undid() {
    for release in [None, Some(Notice::Release { zone: 0 })] {
        let mut node = Node::new();
        let paid_at = node.pay();
        node.tick(release);
        node.tick([Notice::Revoked]);
        node.tick([Notice::Gained { zone: 1, term: 1, checkpoint: None }]);
        node.tick([]).unwrap();
        assert_eq!(node.machine.stored_tick(), paid_at);
        node.tick([Notice::Stored]);
        assert_eq!(node.machine.stored_tick(), node.machine.events.tick);
    }
}
