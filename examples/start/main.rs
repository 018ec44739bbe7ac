//! A wolf runs up to a player, and away again.

use nearcast::EntityId;
use nearcast::world::{Focus, ObserverId, World, WorldOptions};

const ALICE: ObserverId = ObserverId(1);
const HERO: EntityId = EntityId(10);
const WOLF: EntityId = EntityId(11);

fn main() -> nearcast::Result<()> {
    let mut options = WorldOptions::default();
    options.radius = 100.0;
    let mut world = World::new(&options)?;
    world.add_entity(HERO, [0.0, 0.0, 0.0], &Default::default())?;
    world.add_entity(WOLF, [500.0, 0.0, 0.0], &Default::default())?;
    world.add_observer(ALICE, &Default::default())?;
    world.set_foci(ALICE, &[Focus::following(HERO)])?;

    for x in [500.0, 80.0, 110.0, 300.0] {
        println!("The wolf is at {x}.");
        let report = world.set_positions([(HERO, [0.0, 0.0, 0.0]), (WOLF, [x, 0.0, 0.0])])?;
        if let Some(error) = report.first_error() {
            eprintln!("{error}");
        }
        for change in world.tick()?.iter() {
            for entity in change.leaves {
                println!("  Tell client {} to despawn {entity}.", change.observer);
            }
            for entity in change.enters {
                println!("  Tell client {} to spawn {entity}.", change.observer);
            }
        }
    }
    println!("{}", world.explain(ALICE, WOLF)?);
    Ok(())
}
