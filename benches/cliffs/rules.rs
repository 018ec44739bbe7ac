//! Cases about layers, overrides, owners and budgets.

use fastrand::Rng;
use nearcast::world::{Focus, ObserverId, ObserverOptions, Override, Reach, World};
use nearcast::{EntityId, Result};

use crate::figure::{Figure, median, scaled, time};
use crate::game::{self, Game, Map, owned_by};

/// On each tick, every observer of the MMO flips a layer that no entity has, against a usual tick.
pub(crate) fn unused_layer(scale: f64) -> Result<Vec<Figure>> {
    let mut game = Game::new(Map::MMO.scaled(scale), &game::options())?;
    let (usual, mut layers) = (game.steady_step()?, 1);
    let flipping = median(9, || {
        layers ^= 1 << 20;
        let calls =
            time(|| game.players().try_for_each(|id| game.world.set_observer_layers(id, layers)))?;
        Ok(calls + game.step()?)
    })?;
    assert!(game.held_pairs()? > game.map.players);
    Ok(vec![Figure::against("tick", flipping, usual)])
}

/// Each observer of the MMO gets 1,000 overrides. It gives the longest of those calls, and the next
/// tick against a usual one.
pub(crate) fn overrides(scale: f64) -> Result<Vec<Figure>> {
    let map = Map::MMO.scaled(scale);
    // Each observer's longest call, at its best of the runs, so that only the world's stalls count.
    let mut longest = vec![f64::INFINITY; map.players];
    let (mut next_tick, mut usual) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..if scale > 1.0 { 2 } else { 3 } {
        let (mut game, mut random) = (Game::new(map, &game::options())?, Rng::with_seed(2));
        game.step()?;
        usual = usual.min(median(5, || game.step())?);
        for (player, best) in game.players().zip(&mut longest) {
            let mut worst = 0.0;
            for rule in [Override::Never, Override::Allow].into_iter().cycle().take(1000) {
                let entity = EntityId(random.u64(1..=map.entities as u64));
                worst = time(|| game.world.set_override(player, entity, Some(rule)))?.max(worst);
            }
            *best = best.min(worst);
        }
        next_tick = next_tick.min(game.step()?);
        assert!(game.world.changes().leave_count() > 0);
    }
    Ok(vec![
        Figure::alone("call", longest.into_iter().fold(0.0, f64::max)),
        Figure::against("next-tick", next_tick, usual),
    ])
}

/// Each of 2,000 players has five owner-only entities of reach *world*, against a tenth as many
/// players at the same density.
pub(crate) fn owner_only(scale: f64) -> Result<Vec<Figure>> {
    const EACH: u64 = 5;
    let play = |scale: f64| -> Result<(f64, f64)> {
        let map = Map { entities: 2000, clusters: 0, ..Map::MMO }.scaled(scale);
        let mut game = Game::new(map, &game::options())?;
        for player in game.players() {
            let mut private = owned_by(player);
            (private.layers, private.reach) = (0, Reach::World);
            for id in (1..=EACH).map(|nth| EntityId(nth << 32 | player.0)) {
                game.world.add_entity(id, [0.0; 3], &private)?;
            }
        }
        let join = game.step()?;
        assert!(game.held_pairs()? > EACH as usize * map.players);
        Ok((game.steady_step()?, join))
    };
    let ((tick, join), (tenth_tick, tenth_join)) = (play(scale)?, play(scale / 10.0)?);
    Ok(vec![Figure::against("tick", tick, tenth_tick), Figure::against("join", join, tenth_join)])
}

/// 100 observers with a budget of 10 each have 10,000 entities waiting, and nothing moves. It is
/// against a tick with the same list entries and no backlog. The scale multiplies what waits.
pub(crate) fn backlog(scale: f64) -> Result<Vec<Figure>> {
    const OBSERVERS: usize = 100;
    const BUDGET: usize = 10;
    const TICKS: usize = 9;
    let play = |at_first: usize, on_each_tick: usize| {
        let (mut world, mut random) = (World::new(&game::options())?, Rng::with_seed(1));
        let mut place = || [(); 3].map(|()| 80.0 * random.f64());
        let mut limited = ObserverOptions::default();
        limited.budget = BUDGET as u32;
        for id in (1..).take(OBSERVERS).map(ObserverId) {
            world.add_observer(id, &limited)?;
            world.set_foci(id, &[Focus::at(place())])?;
        }
        let mut ids = (1..).map(EntityId);
        let mut add = |world: &mut World, count| {
            let mut new = ids.by_ref().take(count);
            new.try_for_each(|id| world.add_entity(id, place(), &Default::default()))
        };
        add(&mut world, at_first)?;
        world.tick()?;
        median(TICKS, || {
            add(&mut world, on_each_tick)?;
            let tick = time(|| world.tick().map(drop))?;
            assert_eq!(world.changes().enter_count(), OBSERVERS * BUDGET);
            Ok(tick)
        })
    };
    Ok(vec![Figure::against("tick", play(scaled(10_000, scale), 0)?, play(0, BUDGET)?)])
}
