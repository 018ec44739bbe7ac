//! A first program, which is also built as a project of its own against the git URL.

use nearcast::EntityId;
use nearcast::world::{Focus, ObserverId, World};

fn main() -> nearcast::Result<()> {
    let (player, hero) = (ObserverId(1), EntityId(10));
    let mut world = World::new(&Default::default())?;
    for (id, x) in [(hero, 0.0), (EntityId(11), 90.0), (EntityId(12), 500.0)] {
        world.add_entity(id, [x, 0.0, 0.0], &Default::default())?;
    }
    world.add_observer(player, &Default::default())?;
    world.set_foci(player, &[Focus::following(hero)])?;
    println!("The player sees {} of 3 entities.", world.tick()?.of(player).enters.len());
    Ok(())
}
