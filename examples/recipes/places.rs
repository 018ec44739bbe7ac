//! Looking into more than one place.

use nearcast::world::{Focus, View};
use nearcast::{EntityId, Result};

use crate::scene::{ALICE, ALICES_HERO, BOB, BOBS_HERO, add, seen, two_players};

pub(crate) fn interior() -> Result<()> {
    let interior = 7;
    let [ship, console, far_bunk] = [3, 4, 5].map(EntityId);
    let mut world = two_players(9100.0)?;
    for (id, x) in [(ship, 9000.0), (console, 5.0), (far_bunk, 60.0)] {
        add(&mut world, id, x)?;
    }

    for aboard in [ALICES_HERO, console, far_bunk] {
        world.set_entity_scope(aboard, interior)?;
    }
    world.set_observer_scope(ALICE, interior)?;
    let room = View::new(Focus::following(ALICES_HERO)).with_radius(20.0);
    let windows = View::following_anywhere(ship).with_radius(500.0);
    world.set_views(ALICE, [room, windows])?;

    assert_eq!(seen(&mut world, ALICE)?, [ALICES_HERO, BOBS_HERO, ship, console]);
    assert_eq!(seen(&mut world, BOB)?, [BOBS_HERO, ship]);
    Ok(())
}

pub(crate) fn security_camera() -> Result<()> {
    let vault = 7;
    let (thief, guard) = (EntityId(3), EntityId(4));
    let mut world = two_players(5000.0)?;
    for (id, x) in [(thief, 310.0), (guard, 10.0)] {
        add(&mut world, id, x)?;
        world.set_entity_scope(id, vault)?;
    }

    let eyes = View::new(Focus::following(ALICES_HERO));
    let camera = View::fixed_in(vault, [300.0, 0.0, 0.0]).with_radius(25.0);
    world.set_views(ALICE, [eyes, camera])?;

    assert_eq!(seen(&mut world, ALICE)?, [ALICES_HERO, thief]);
    world.set_views(ALICE, [eyes])?;
    assert_eq!(seen(&mut world, ALICE)?, [ALICES_HERO]);
    Ok(())
}

pub(crate) fn wrapping_map() -> Result<()> {
    const WIDTH: f64 = 1000.0;
    let (in_the_far_corner, in_the_middle) = (EntityId(3), EntityId(4));
    let mut world = two_players(WIDTH - 30.0)?;
    world.add_entity(in_the_far_corner, [WIDTH - 30.0, 0.0, WIDTH - 30.0], &Default::default())?;
    world.add_entity(in_the_middle, [WIDTH / 2.0, 0.0, WIDTH / 2.0], &Default::default())?;

    let [x, _, z] = world.entity(ALICES_HERO)?.position;
    let across = |value: f64| if value < WIDTH / 2.0 { value + WIDTH } else { value - WIDTH };
    let places = [(x, z), (across(x), z), (x, across(z)), (across(x), across(z))];
    world.set_foci(ALICE, &places.map(|(x, z)| Focus::at([x, 0.0, z])))?;

    assert_eq!(seen(&mut world, ALICE)?, [ALICES_HERO, BOBS_HERO, in_the_far_corner]);
    Ok(())
}
