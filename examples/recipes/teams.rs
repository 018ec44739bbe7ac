//! Observers that share what another holds.

use nearcast::world::{Focus, ObserverId, Override, View, World};
use nearcast::{EntityId, Result};

use crate::scene::{ALICE, ALICES_HERO, BOB, BOBS_HERO, VISIBLE, add, move_to, seen, two_players};

pub(crate) fn fog_of_war() -> Result<()> {
    let (red, blue) = (ObserverId(10), ObserverId(11));
    let [scout, red_tank, blue_tank] = [1, 2, 3].map(EntityId);
    let mut world = World::new(&Default::default())?;
    for (unit, x) in [(scout, 450.0), (red_tank, 0.0), (blue_tank, 500.0)] {
        add(&mut world, unit, x)?;
    }

    let red_units = vec![(scout, 60.0), (red_tank, 15.0)];
    let blue_units = vec![(blue_tank, 15.0)];
    for (team, units, player) in [(red, red_units, ALICE), (blue, blue_units, BOB)] {
        let view = |(unit, far)| View::new(Focus::following(unit)).with_radius(far).with_limit(far);
        world.add_observer(team, &Default::default())?;
        world.set_views(team, units.into_iter().map(view))?;
        world.add_observer(player, &Default::default())?;
        world.share(player, team)?;
    }

    assert_eq!(seen(&mut world, ALICE)?, [scout, red_tank, blue_tank]);
    assert_eq!(seen(&mut world, BOB)?, [blue_tank]);
    world.set_entity_radius(blue_tank, 400.0)?;
    move_to(&mut world, scout, 300.0)?;
    assert_eq!(seen(&mut world, ALICE)?, [scout, red_tank]);

    const RED_STEALTH: u32 = 1 << 1;
    for ally in [red, ALICE] {
        world.set_observer_layers(ally, VISIBLE | RED_STEALTH)?;
    }
    world.set_entity_layers(scout, RED_STEALTH)?;

    move_to(&mut world, scout, 499.0)?;
    assert_eq!(seen(&mut world, ALICE)?, [scout, red_tank, blue_tank]);
    assert_eq!(seen(&mut world, BOB)?, [blue_tank]);
    Ok(())
}

pub(crate) fn spectator() -> Result<()> {
    let (spectator, wolf, backpack) = (ObserverId(3), EntityId(3), EntityId(4));
    let mut world = two_players(1000.0)?;
    add(&mut world, wolf, 50.0)?;
    add(&mut world, backpack, 0.0)?;
    world.set_entity_owner(backpack, ALICE)?;
    world.set_entity_layers(backpack, 0)?;

    world.add_observer(spectator, &Default::default())?;
    world.share(spectator, ALICE)?;

    assert_eq!(seen(&mut world, ALICE)?, [ALICES_HERO, wolf, backpack]);
    assert_eq!(seen(&mut world, spectator)?, [ALICES_HERO, wolf]);

    world.unshare(spectator, ALICE)?;
    world.share(spectator, BOB)?;

    assert_eq!(seen(&mut world, spectator)?, [BOBS_HERO]);
    Ok(())
}

pub(crate) fn party() -> Result<()> {
    const CLOAKED: u32 = 1 << 1;
    let (party, wolf) = (ObserverId(10), EntityId(3));
    let mut world = two_players(5000.0)?;
    add(&mut world, wolf, 5010.0)?;

    world.add_observer(party, &Default::default())?;
    for (member, hero) in [(ALICE, ALICES_HERO), (BOB, BOBS_HERO)] {
        world.set_override(party, hero, Some(Override::Always))?;
        world.share(member, party)?;
    }

    assert_eq!(seen(&mut world, ALICE)?, [ALICES_HERO, BOBS_HERO]);
    world.set_entity_layers(BOBS_HERO, CLOAKED)?;
    assert_eq!(seen(&mut world, ALICE)?, [ALICES_HERO]);
    assert_eq!(seen(&mut world, BOB)?, [ALICES_HERO, BOBS_HERO, wolf]);
    world.set_entity_layers(BOBS_HERO, VISIBLE)?;
    assert_eq!(seen(&mut world, ALICE)?, [ALICES_HERO, BOBS_HERO]);
    Ok(())
}
