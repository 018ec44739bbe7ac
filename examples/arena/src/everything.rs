//! What the updates are compared with: every field of every held entity, on every tick.

use anyhow::Result;

use crate::protocol::Message;
use crate::server::Server;
use crate::state::Id;

/// As many as always fit in a packet, so that a lost one takes no other with it.
const PATCHES_PER_MESSAGE: usize = 62;

pub fn messages(server: &Server) -> Result<Vec<(Id, Message)>> {
    let mut messages = Vec::new();
    for observer in server.world.observers() {
        let (client, mut held) = (observer.0 as Id, Vec::new());
        server.world.held(observer, &mut held)?;
        // The world promises no order, and the figures must not depend on it.
        held.sort_unstable();
        for entities in held.chunks(PATCHES_PER_MESSAGE) {
            let patches = entities.iter().map(|&entity| {
                server.patch(entity, server.game.actor(entity.0 as Id).state.fields_for(client))
            });
            // These need not wait for events, since the next tick repeats whatever was missed.
            let (tick, patches) = (server.now(), patches.collect());
            messages.push((client, Message::Updates { tick, after: 0, patches }));
        }
    }
    Ok(messages)
}
