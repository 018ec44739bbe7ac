//! Cases about passengers.

use nearcast::world::{Focus, ObserverId, World};
use nearcast::{EntityId, Result};

use crate::figure::{Figure, median, scaled, time};
use crate::game::{self, Game, Map, owned_by};

const NOBODY: ObserverId = ObserverId::NONE;

/// 2,000 players stand together, each with an attachment as a passenger, against the same as roots.
/// Two respawn on each tick.
///
/// The scale multiplies the pairs. Ten times the players would list 6 GB of enters in one tick.
pub(crate) fn attachments(scale: f64) -> Result<Vec<Figure>> {
    let players = scaled(2000, scale.sqrt());
    let play = |rides: bool| -> Result<[f64; 3]> {
        let map = Map { entities: 2 * players, players, half_width: 30.0, clusters: 0 };
        let mut game = Game::new(map, &game::options())?;
        let attach = |world: &mut World, player: u64| {
            let carrier = if rides { EntityId(player) } else { EntityId::NONE };
            world.set_carrier(EntityId(players as u64 + player), carrier)
        };
        game.players().try_for_each(|player| attach(&mut game.world, player.0))?;
        let join = game.step()?;
        assert_eq!(game.world.changes().enter_count(), 2 * players * players);

        let mut turns = game.players().collect::<Vec<_>>().into_iter().cycle();
        let tick = median(11, || {
            let respawns = time(|| {
                turns.by_ref().take(2).try_for_each(|player| {
                    for (id, owner) in [(player.0, player), (players as u64 + player.0, NOBODY)] {
                        game.world.remove_entity(EntityId(id))?;
                        game.world.add_entity(EntityId(id), [0.0; 3], &owned_by(owner))?;
                    }
                    attach(&mut game.world, player.0)
                })
            })?;
            let step = game.step()?;
            assert_eq!(game.world.changes().enter_count(), 4 * players);
            Ok(respawns + step)
        })?;
        Ok([tick, join, game.bytes()])
    };
    let (riding, as_roots) = (play(true)?, play(false)?);
    let names = ["tick", "join", "bytes"].into_iter().enumerate();
    Ok(names.map(|(index, name)| Figure::against(name, riding[index], as_roots[index])).collect())
}

/// A passenger boards a ship with 2,000 riders and 100 holders, against a root that arrives beside
/// the ship. Both make one list entry for each holder. The scale multiplies riders and holders.
pub(crate) fn boarding(scale: f64) -> Result<Vec<Figure>> {
    const SHIP: EntityId = EntityId(1);
    const NEWCOMER: EntityId = EntityId(2);
    const FAR_AWAY: [f64; 3] = [9000.0; 3];
    let (riders, holders) = (scaled(2000, scale), scaled(100, scale));
    let mut world = World::new(&game::options())?;
    world.add_entity(SHIP, [0.0; 3], &Default::default())?;
    world.add_entity(NEWCOMER, FAR_AWAY, &Default::default())?;
    for id in (3..).take(riders).map(EntityId) {
        world.add_entity(id, [0.0; 3], &Default::default())?;
        world.set_carrier(id, SHIP)?;
    }
    for id in (1..).take(holders).map(ObserverId) {
        world.add_observer(id, &Default::default())?;
        world.set_foci(id, &[Focus::at([10.0; 3])])?;
    }
    world.tick()?;

    let mut arrival = |arrive: fn(&mut World) -> Result<()>| {
        median(9, || {
            let spent = time(|| arrive(&mut world).and_then(|()| world.tick().map(drop)))?;
            assert_eq!(world.changes().enter_count(), holders);
            world.set_carrier(NEWCOMER, EntityId::NONE)?;
            world.set_positions([(NEWCOMER, FAR_AWAY)])?;
            assert_eq!(world.tick()?.leave_count(), holders);
            Ok(spent)
        })
    };
    let boards = arrival(|world| world.set_carrier(NEWCOMER, SHIP))?;
    let walks_up = arrival(|world| world.set_positions([(NEWCOMER, [5.0; 3])]).map(drop))?;
    Ok(vec![Figure::against("tick", boards, walks_up)])
}
