//! Cases about cells: their size, and what they cost.

use nearcast::world::{Axes, Focus, ObserverId, ObserverOptions, WorldOptions};
use nearcast::{EntityId, Result};

use crate::figure::{Figure, median, scaled, time};
use crate::game::{self, Game, Map};

/// 50,000 entities, about 2 km apart, each move 300 m a tick, against the same at rest.
pub(crate) fn sparse(scale: f64) -> Result<Vec<Figure>> {
    let map = Map { entities: 50_000, players: 100, half_width: 224_000.0, clusters: 0 };
    let map = map.scaled(scale);
    let play = |speed: f32| -> Result<(f64, f64)> {
        let mut game = Game::new(map, &game::options())?;
        game.walkers.iter_mut().for_each(|walker| walker.velocity = [speed, 0.0, 0.0]);
        let mut most_bytes = 0.0;
        let tick =
            median(60, || game.step().inspect(|_| most_bytes = game.bytes().max(most_bytes)))?;
        assert!(game.held_pairs()? >= map.players);
        Ok((tick, most_bytes))
    };
    let ((tick, bytes), (_, at_rest)) = (play(300.0)?, play(0.0)?);
    Ok(vec![
        Figure::alone("tick", tick),
        Figure::against("bytes", bytes, at_rest),
        Figure::alone("bytes-each-at-rest", at_rest / map.entities as f64),
    ])
}

/// In a cube of 20 km with 20,000 entities, a quarter of 400 players see 1,200 m.
pub(crate) fn wide_foci(scale: f64) -> Result<Vec<Figure>> {
    let map = Map { entities: 20_000, players: 400, half_width: 10_000.0, clusters: 0 };
    let map = Map { half_width: map.half_width * scale.cbrt() as f32, ..map.scaled(scale) };
    let mut options = game::options();
    options.axes = Axes::Xyz;
    against_the_best_cell_size(map, options, &[256.0, 512.0, 1024.0, 2048.0, 4096.0], |game| {
        game.set_radii(|player| if player.0 % 4 == 0 { 1200.0 } else { 0.0 })
    })
}

/// In a fifth of the MMO, each player also looks 5 m around each of three pets.
pub(crate) fn small_foci(scale: f64) -> Result<Vec<Figure>> {
    let map = Map::MMO.scaled(scale / 5.0);
    against_the_best_cell_size(map, game::options(), &[32.0, 64.0, 128.0, 256.0], |game| {
        game.players().try_for_each(|player| {
            let focus = |nth: u64| Focus::following(EntityId(player.0 + nth * map.players as u64));
            let [a, b, c] = [1, 2, 3].map(|nth| focus(nth).with_radius(5.0));
            game.world.set_foci(player, &[focus(0), a, b, c])
        })
    })
}

/// Times the automatic cell size, and each of `sizes`.
fn against_the_best_cell_size(
    map: Map,
    mut options: WorldOptions,
    sizes: &[f64],
    set_foci: impl Fn(&mut Game) -> Result<()>,
) -> Result<Vec<Figure>> {
    let mut play = |cell_size| -> Result<(f64, usize)> {
        options.cell_size = cell_size;
        let mut game = Game::new(map, &options)?;
        set_foci(&mut game)?;
        Ok((game.steady_step()?, game.held_pairs()?))
    };
    let ((automatic, expected), mut best) = (play(0.0)?, f64::INFINITY);
    for &size in sizes {
        let (tick, held) = play(size)?;
        assert_eq!(held, expected);
        best = best.min(tick);
    }
    Ok(vec![Figure::against("tick", automatic, best)])
}

/// 90 players walk among the MMO's entities, which stand still. In another scope, which is empty,
/// 100 observers see 3,000 m. It is against the same without those.
pub(crate) fn empty_scope(scale: f64) -> Result<Vec<Figure>> {
    let map = Map { players: 90, ..Map::MMO }.scaled(scale);
    let play = |spectators: usize| -> Result<(f64, usize)> {
        let mut game = Game::new(map, &game::options())?;
        game.walkers.truncate(map.players);
        let mut elsewhere = ObserverOptions::default();
        elsewhere.scope = 1;
        for id in (map.players as u64 + 1..).take(spectators).map(ObserverId) {
            game.world.add_observer(id, &elsewhere)?;
            game.world.set_foci(id, &[Focus::at([0.0; 3]).with_radius(3000.0)])?;
        }
        Ok((game.steady_step()?, game.held_pairs()?))
    };
    let ((beside, held), (alone, expected)) = (play(scaled(100, scale))?, play(0)?);
    assert_eq!(held, expected);
    Ok(vec![Figure::against("tick", beside, alone)])
}

/// In a fifth of the MMO, all foci shrink from 1,500 m to 120 m, and positions come on odd ticks
/// only. An odd tick 1,100 ticks later, and the worst until then, are against a tick of a world
/// whose foci were always small. The tick that lists the leaves is left out.
pub(crate) fn shrinking_foci(scale: f64) -> Result<Vec<Figure>> {
    let map = Map::MMO.scaled(scale / 5.0);
    let play = |first_radius: f64, odd_ticks: usize| -> Result<(f64, f64)> {
        let mut game = Game::new(map, &game::options())?;
        game.set_radii(|_| first_radius)?;
        game.step()?;
        game.set_radii(|_| 120.0)?;
        assert_eq!(game.world.tick()?.leave_count() > 0, first_radius > 120.0);
        let mut worst = 0.0;
        let mut two_ticks = || {
            // They pace to and fro, so that the clusters are as dense at the end.
            if game.world.stats().ticks % 32 == 0 {
                game.walkers.iter_mut().for_each(|it| it.velocity = it.velocity.map(|v| -v));
            }
            let odd = game.step()?;
            worst = time(|| game.world.tick().map(drop))?.max(odd).max(worst);
            Ok(odd)
        };
        (0..odd_ticks).try_for_each(|_| two_ticks().map(drop))?;
        Ok((median(15, two_ticks)?, worst))
    };
    let ((tick, worst), (always_small, _)) = (play(1500.0, 550)?, play(120.0, 20)?);
    Ok(vec![
        Figure::against("tick", tick, always_small),
        Figure::against("worst", worst, always_small),
    ])
}
