//! Makes a workload's calls on the glue.

use anyhow::Result;

use crate::glue::{Entity, Player, RADIUS, World};
use crate::indexes::Index;
use crate::plan::{Spawn, Tick, WHOLE_SCOPE};

pub fn fill(world: &mut World<impl Index>, spawns: &[Spawn]) {
    spawns.iter().for_each(|spawn| add(world, spawn));
    for spawn in spawns.iter().filter(|spawn| spawn.carrier != 0) {
        world.board(spawn.id, spawn.carrier);
    }
    spawns.iter().for_each(|spawn| follow(world, spawn));
}

/// All that is timed.
pub fn play(world: &mut World<impl Index>, tick: &Tick<'_>) -> Result<()> {
    for spawn in tick.spawns {
        world.remove(spawn.old_id);
        add(world, spawn);
        follow(world, spawn);
    }
    for &[id, layers] in tick.layers {
        world.set_layers(id, layers as u32);
    }
    world.set_positions(tick.ids, tick.positions);
    world.tick()
}

fn add(world: &mut World<impl Index>, spawn: &Spawn) {
    let Spawn { id, position, layers, scope, .. } = *spawn;
    let radius = match spawn.radius {
        0 => RADIUS,
        WHOLE_SCOPE => f32::INFINITY,
        metres => metres as f32,
    };
    world.add(id, Entity { position, radius, layers, scope });
}

fn follow(world: &mut World<impl Index>, spawn: &Spawn) {
    let Some(number) = spawn.observer.checked_sub(1) else { return };
    let budget = (spawn.budget > 0).then_some(spawn.budget as usize);
    let player = Player {
        character: spawn.id,
        second_focus: budget.map(|_| spawn.second_focus),
        budget,
        layers: spawn.observer_layers,
        scope: spawn.scope,
    };
    world.set_player(number as usize, player);
}
