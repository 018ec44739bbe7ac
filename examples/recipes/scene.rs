//! What the recipes share: two players, and short ways to set a scene and to look at it.

use nearcast::world::{Focus, ObserverId, World};
use nearcast::{EntityId, Result};

pub(crate) const ALICE: ObserverId = ObserverId(1);
pub(crate) const BOB: ObserverId = ObserverId(2);
pub(crate) const ALICES_HERO: EntityId = EntityId(1);
pub(crate) const BOBS_HERO: EntityId = EntityId(2);

/// The layer that every entity and observer starts with.
pub(crate) const VISIBLE: u32 = 1;

/// A default world. Each player owns and follows a hero: Alice's is at 0, and Bob's at `bobs_x`.
pub(crate) fn two_players(bobs_x: f64) -> Result<World> {
    let mut world = World::new(&Default::default())?;
    for (player, hero, x) in [(ALICE, ALICES_HERO, 0.0), (BOB, BOBS_HERO, bobs_x)] {
        add(&mut world, hero, x)?;
        world.set_entity_owner(hero, player)?;
        world.add_observer(player, &Default::default())?;
        world.set_foci(player, &[Focus::following(hero)])?;
    }
    Ok(world)
}

pub(crate) fn add(world: &mut World, id: EntityId, x: f64) -> Result<()> {
    world.add_entity(id, [x, 0.0, 0.0], &Default::default())
}

pub(crate) fn move_to(world: &mut World, id: EntityId, x: f64) -> Result<()> {
    world.set_positions([(id, [x, 0.0, 0.0])])?.first_error().map_or(Ok(()), Err)
}

/// Ticks, and gives what the observer then holds, by ascending id.
pub(crate) fn seen(world: &mut World, observer: ObserverId) -> Result<Vec<EntityId>> {
    let mut held = Vec::new();
    world.tick()?;
    world.held(observer, &mut held)?;
    held.sort_unstable();
    Ok(held)
}
