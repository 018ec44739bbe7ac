//! The server's own questions about what is near.

use std::collections::BTreeSet;

use nearcast::world::{ObserverId, Search, View, World};
use nearcast::{EntityId, Result};

use crate::scene::{ALICE, ALICES_HERO, BOB, BOBS_HERO, VISIBLE, add, move_to, two_players};

pub(crate) fn waking() -> Result<()> {
    const MONSTER: u32 = 1 << 1;
    let (director, wolf, bear) = (ObserverId(10), EntityId(3), EntityId(4));
    let mut world = two_players(1000.0)?;
    for (monster, x) in [(wolf, 40.0), (bear, 1100.0)] {
        add(&mut world, monster, x)?;
        world.set_entity_layers(monster, VISIBLE | MONSTER)?;
    }

    let around = |hero| View::following_anywhere(hero).with_radius(50.0);
    world.add_observer(director, &Default::default())?;
    world.set_observer_layers(director, MONSTER)?;
    world.set_views(director, [ALICES_HERO, BOBS_HERO].map(around))?;

    let mut awake = BTreeSet::new();
    let mut tick = |world: &mut World| -> Result<Vec<EntityId>> {
        let change = world.tick()?.of(director);
        for monster in change.leaves {
            awake.remove(monster);
        }
        awake.extend(change.enters);
        Ok(awake.iter().copied().collect())
    };
    assert_eq!(tick(&mut world)?, [wolf]);
    move_to(&mut world, ALICES_HERO, 1090.0)?;
    assert_eq!(tick(&mut world)?, [bear]);
    Ok(())
}

pub(crate) fn aggro_and_spells() -> Result<()> {
    const PLAYER: u32 = 1 << 1;
    let (wolf, wolfs_place, blast) = (EntityId(3), [20.0, 0.0, 0.0], [24.0, 0.0, 0.0]);
    let mut world = two_players(30.0)?;
    world.add_entity(wolf, wolfs_place, &Default::default())?;
    for hero in [ALICES_HERO, BOBS_HERO] {
        world.set_entity_layers(hero, VISIBLE | PLAYER)?;
    }
    let (mut target, mut victims, mut listeners) = (Vec::new(), Vec::new(), Vec::new());

    let nearest_player = Search::around(wolfs_place, 25.0).with_layers(PLAYER).nearest(1);
    world.find_entities(&nearest_player, &mut target)?;
    world.find_entities(&Search::around(blast, 8.0), &mut victims)?;
    world.find_observers(&Search::around(blast, 200.0), &mut listeners)?;

    victims.sort_unstable();
    listeners.sort_unstable();
    assert_eq!(target, [BOBS_HERO]);
    assert_eq!(victims, [BOBS_HERO, wolf]);
    assert_eq!(listeners, [ALICE, BOB]);
    Ok(())
}
