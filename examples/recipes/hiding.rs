//! Entities that are near, and that only some may see.

use nearcast::world::{Focus, ObserverId, Override, Reason, View, World};
use nearcast::{EntityId, Result};

use crate::scene::{ALICE, ALICES_HERO, BOB, BOBS_HERO, add, move_to, seen, two_players};

pub(crate) fn detector() -> Result<()> {
    let mut world = two_players(30.0)?;

    const STEALTH: u32 = 1 << 1;
    world.set_entity_layers(BOBS_HERO, STEALTH)?;
    let eyes = View::new(Focus::following(ALICES_HERO));
    world.set_views(ALICE, [eyes, eyes.with_layers(STEALTH).with_limit(10.0)])?;

    assert_eq!(seen(&mut world, ALICE)?, [ALICES_HERO]);
    move_to(&mut world, BOBS_HERO, 9.0)?;
    assert_eq!(seen(&mut world, ALICE)?, [ALICES_HERO, BOBS_HERO]);
    world.set_entity_radius(BOBS_HERO, 300.0)?;
    move_to(&mut world, BOBS_HERO, 11.0)?;
    assert_eq!(seen(&mut world, ALICE)?, [ALICES_HERO]);
    Ok(())
}

pub(crate) fn guild_phases() -> Result<()> {
    let (red_guild, blue_guild) = (70_001, 70_002);
    let (red_hall, blue_hall) = (EntityId(3), EntityId(4));
    let mut world = two_players(10.0)?;
    add(&mut world, red_hall, 50.0)?;
    add(&mut world, blue_hall, 50.0)?;

    world.set_entity_group(red_hall, red_guild)?;
    world.set_entity_group(blue_hall, blue_guild)?;
    world.set_observer_groups(ALICE, &[red_guild])?;
    world.set_observer_groups(BOB, &[blue_guild])?;

    assert_eq!(seen(&mut world, ALICE)?, [ALICES_HERO, BOBS_HERO, red_hall]);
    assert_eq!(seen(&mut world, BOB)?, [ALICES_HERO, BOBS_HERO, blue_hall]);
    Ok(())
}

pub(crate) fn line_of_sight() -> Result<()> {
    let candidates = ObserverId(10);
    let mut world = two_players(50.0)?;

    const NEEDS_SIGHT: u32 = 1 << 1;
    world.set_entity_layers(BOBS_HERO, NEEDS_SIGHT)?;
    world.add_observer(candidates, &Default::default())?;
    world.set_observer_layers(candidates, NEEDS_SIGHT)?;
    world.set_foci(candidates, &[Focus::following(ALICES_HERO)])?;

    // Bob walks round a wall that hides all beyond 40 m, goes far away, and returns behind it.
    for (x, is_seen) in [(50.0, false), (30.0, true), (500.0, false), (50.0, false), (30.0, true)] {
        move_to(&mut world, BOBS_HERO, x)?;
        // He must never show before a ray has found him, not even when he returns.
        assert!(!seen(&mut world, ALICE)?.contains(&BOBS_HERO));
        cast_rays(&mut world, candidates, |_| x < 40.0)?;
        assert_eq!(seen(&mut world, ALICE)?.contains(&BOBS_HERO), is_seen);
    }
    cast_rays(&mut world, candidates, |_| false)?;
    assert_eq!(seen(&mut world, ALICE)?, [ALICES_HERO]);
    world.remove_entity(BOBS_HERO)?;
    world.tick()?;
    cast_rays(&mut world, candidates, |_| true)
}

fn cast_rays(
    world: &mut World,
    candidates: ObserverId,
    is_in_sight: impl Fn(EntityId) -> bool,
) -> Result<()> {
    let (mut near, mut rows) = (Vec::new(), Vec::new());
    let change = world.changes().of(candidates);
    for (&gone, &reason) in change.leaves.iter().zip(change.leave_reasons) {
        // A removed entity has no overrides left.
        rows.extend((reason != Reason::Removed).then_some((ALICE, gone, None)));
    }
    world.held(candidates, &mut near)?;
    rows.extend(near.iter().map(|&id| (ALICE, id, is_in_sight(id).then_some(Override::Allow))));
    world.set_overrides(rows)?;
    Ok(())
}
