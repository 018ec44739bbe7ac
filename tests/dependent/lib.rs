//! A Rust `cdylib` that uses Nearcast, as an engine's extension or a web page does.

use nearcast::EntityId;
use nearcast::world::{Focus, ObserverId, World, WorldOptions};

/// How many of three entities a player sees after one tick.
#[unsafe(no_mangle)]
pub extern "C" fn entities_seen() -> usize {
    tick().expect("every call is valid")
}

fn tick() -> nearcast::Result<usize> {
    let (player, hero) = (ObserverId(1), EntityId(10));
    let mut options = WorldOptions::default();
    options.threads = 2;
    let mut world = World::new(&options)?;
    for (id, x) in [(hero, 0.0), (EntityId(11), 90.0), (EntityId(12), 500.0)] {
        world.add_entity(id, [x, 0.0, 0.0], &Default::default())?;
    }
    world.add_observer(player, &Default::default())?;
    world.set_foci(player, &[Focus::following(hero)])?;
    Ok(world.tick()?.of(player).enters.len())
}
