//! What a server does on each frame besides spawning: updates, and respawns.

use nearcast::Result;
use nearcast::spawn::{Interval, ObjectId, RespawnQueue, Spawner, SpawnerId};
use nearcast::world::{Ack, UpdateOptions};

use crate::scene::{ALICE, BOBS_HERO, two_players};

pub(crate) fn updates() -> Result<()> {
    let mut world = two_players(30.0)?;

    const POSITION: u32 = 1 << 0;
    const HEALTH: u32 = 1 << 1;
    let mut options = UpdateOptions::default();
    (options.moved_fields, options.header_bytes) = (POSITION, 4);
    options.field_bytes[..2].copy_from_slice(&[12, 2]);
    world.enable_updates(&options)?;
    world.set_observer_link(ALICE, 1200, 3)?;

    world.tick()?;
    let (mut acks, mut wounded, mut sent) = (Vec::new(), vec![BOBS_HERO], Vec::new());
    for _ in 0..12 {
        let mut packets = Vec::new();

        world.acknowledge(acks.drain(..))?;
        world.touch(wounded.drain(..).map(|entity| (entity, HEALTH)))?;
        let changes = world.tick()?;
        for list in changes.updates() {
            packets.push((list.observer, changes.tick(), list.updates.to_vec()));
        }

        for (observer, tick, updates) in packets.into_iter().filter(|packet| packet.0 == ALICE) {
            // The first packet is lost.
            if !sent.is_empty() {
                acks.push(Ack::delivered(observer, tick));
            }
            sent.extend(updates.iter().map(|update| (update.entity, update.fields)));
        }
    }
    assert_eq!(sent, [(BOBS_HERO, HEALTH); 2]);
    Ok(())
}

pub(crate) fn respawns() -> Result<()> {
    let (camp, wolf, seed) = (SpawnerId(1), 41, 7);

    let mut queue = RespawnQueue::new(seed, 0)?;
    let delay = Interval { min: 30_000, max: 60_000 };
    queue.add([Spawner { id: camp, cap: 3, live: 3, delay, ..Default::default() }])?;
    queue.despawned_objects([(camp, ObjectId(wolf))]);

    let mut spawned = Vec::new();
    for now in [29_999, 60_000, 200_000] {
        let mut spawn = |id, count| spawned.push((now, id, count));

        for due in queue.tick(now, 20)? {
            spawn(due.id, due.count);
        }
    }
    assert_eq!(spawned, [(60_000, camp, 1)]);
    Ok(())
}
