//! Seeing fewer things, or farther ones, than the world's radius gives.

use nearcast::world::{Focus, View};
use nearcast::{EntityId, Result};

use crate::scene::{ALICE, ALICES_HERO, VISIBLE, add, move_to, seen, two_players};

pub(crate) fn nearest_players() -> Result<()> {
    let fountain = EntityId(1000);
    let heroes: Vec<EntityId> = (100..400).map(EntityId).collect();
    let mut world = two_players(5000.0)?;
    add(&mut world, fountain, 110.0)?;
    heroes.iter().try_for_each(|&hero| add(&mut world, hero, hero.0 as f64 / 4.0))?;

    const PLAYER: u32 = 1 << 1;
    for &hero in &heroes {
        world.set_entity_layers(hero, VISIBLE | PLAYER)?;
    }
    world.set_observer_cap(ALICE, 100, PLAYER)?;

    assert_eq!(seen(&mut world, ALICE)?, [&[ALICES_HERO], &heroes[..100], &[fountain]].concat());
    Ok(())
}

pub(crate) fn draw_distance() -> Result<()> {
    let [near_tower, far_tower, wolf] = [3, 4, 5].map(EntityId);
    let mut world = two_players(5000.0)?;
    add(&mut world, wolf, 200.0)?;
    for (tower, x) in [(near_tower, 250.0), (far_tower, 800.0)] {
        add(&mut world, tower, x)?;
        world.set_entity_radius(tower, 1000.0)?;
    }
    assert_eq!(seen(&mut world, ALICE)?, [ALICES_HERO, near_tower, far_tower]);

    let eyes = View::new(Focus::following(ALICES_HERO));
    world.set_views(ALICE, [eyes.with_limit(300.0)])?;

    assert_eq!(seen(&mut world, ALICE)?, [ALICES_HERO, near_tower]);
    Ok(())
}

pub(crate) fn rope() -> Result<()> {
    let (rope, barge, tug, length) = (EntityId(3), EntityId(4), EntityId(5), 80.0);
    let mut world = two_players(5000.0)?;
    // Only the barge is within Alice's 120 m.
    for (id, x) in [(barge, 110.0), (rope, 150.0), (tug, 190.0)] {
        add(&mut world, id, x)?;
    }

    world.set_carriers([(barge, tug), (rope, barge)])?;
    world.set_entity_radius(tug, 120.0 + length)?;

    assert_eq!(world.tick()?.of(ALICE).enters, [ALICES_HERO, tug, barge, rope]);
    move_to(&mut world, tug, 400.0)?;
    assert_eq!(world.tick()?.of(ALICE).leaves, [rope, barge, tug]);
    Ok(())
}
