//! Nothing crashes or leaks, and each error is logged once.

use bevy::prelude::*;
use bevy_nearcast::{FocusOf, Interest, Nearcast, NearcastPlugin, OwnedBy, Viewer};
use bevy_replicon::prelude::*;

use crate::game::{Game, at};
use crate::log;
use crate::rules::in_mid_tick;

const BAD: [f32; 3] = [f32::NAN, f32::INFINITY, 1e30];
const BAD_POSITION: &str = "is hidden from all but its owner: `position` must be finite";

#[test]
fn an_entity_with_a_bad_position_is_hidden_until_it_has_a_good_one() {
    let (mut game, _) = Game::with_one_client();
    let mut all: Vec<_> = (0..700).map(|_| game.spawn(at(1.0))).collect();
    let spoilt = [all[0], all[1], all[650]];
    let rider = game.spawn(ChildOf(spoilt[0]));
    all.push(rider);
    game.expect(&all);

    spoilt.into_iter().zip(BAD).for_each(|(entity, x)| _ = game.edit(entity).insert(at(x)));
    game.spawn(at(f32::NAN));
    let mut good = all.clone();
    good.retain(|entity| !spoilt.contains(entity) && *entity != rider);
    (0..3).for_each(|_| game.expect(&good));
    log::expect(&[BAD_POSITION; 4]);

    spoilt.into_iter().for_each(|entity| _ = game.edit(entity).insert(at(2.0)));
    game.expect(&all);
    log::expect(&[]);
}

#[test]
fn a_player_with_a_bad_position_does_not_look_from_the_origin() {
    for x in BAD {
        let mut game = Game::new(|server| _ = server.add_plugins(NearcastPlugin::default()));
        let client = game.join_at(x);
        game.spawn(at(0.0));
        let ship = game.spawn((at(x), OwnedBy(client), FocusOf(client)));
        let pilot = game.spawn((ChildOf(ship), FocusOf(client)));
        let camera = game.spawn((at(1000.0), FocusOf(client)));
        (0..3).for_each(|_| game.expect(&[ship, pilot, camera]));
        log::expect(&[BAD_POSITION, "has a focus that sees nothing: `position` must be finite"]);
    }
}

#[test]
fn an_entity_is_hidden_while_it_has_no_transform() {
    let (mut game, _) = Game::with_one_client();
    let late = game.spawn(());
    (0..3).for_each(|_| game.expect(&[]));
    game.edit(late).insert(at(0.0));
    game.expect(&[late]);
    game.edit(late).remove::<Transform>();
    game.expect(&[]);
    log::expect(&[&format!("{late} is hidden from all but its owner: it has no Transform")]);
}

#[test]
fn a_bad_radius_or_group_hides() {
    let (mut game, client) = Game::with_one_client();
    game.spawn((at(0.0), Interest { radius: f64::NAN, ..default() }));
    let [near, in_group] =
        [0, 7].map(|group| game.spawn((at(0.0), Interest { group, ..default() })));
    game.edit(client).insert(Viewer { groups: vec![7], ..default() });
    game.expect(&[near, in_group]);
    game.edit(client).insert(Viewer { groups: vec![0], ..default() });
    (0..3).for_each(|_| game.expect(&[near]));
    game.edit(client).insert(Viewer { radius: -1.0, ..default() });
    (0..3).for_each(|_| game.expect(&[]));
    log::expect(&["its owner: `radius`", "is in no group: `groups`", "sees nothing: `radius`"]);
}

#[test]
fn a_loop_of_parents_is_hidden() {
    let (mut game, _) = Game::with_one_client();
    let ships = [(); 2].map(|()| game.spawn(at(0.0)));
    let folders = [(); 3].map(|()| game.world().spawn(at(0.0)).id());
    let in_folder = game.spawn((at(0.0), ChildOf(folders[0])));
    game.expect(&[ships[0], ships[1], in_folder]);
    for ring in [&ships[..], &folders] {
        for (&child, &parent) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            game.edit(child).insert(ChildOf(parent));
        }
    }
    (0..3).for_each(|_| game.expect(&[]));
    log::expect(&["is hidden from all but its owner"; 2]);
}

#[test]
fn bad_options_send_nothing() {
    let mut plugin = NearcastPlugin::default();
    plugin.options.radius = f64::NAN;
    let mut game = Game::new(|server| _ = server.add_plugins(plugin));
    game.spawn(at(0.0));
    let client = game.join_at(0.0);
    let owned = game.spawn((at(0.0), OwnedBy(client)));
    (0..3).for_each(|_| game.expect(&[]));
    game.world().despawn(owned);
    game.drop_client(client);
    log::expect(&["no entity will be sent to any client: `radius`"]);
}

#[test]
fn an_entity_despawned_as_it_leaves_is_not_left_on_the_client() {
    let (mut game, _) = Game::with_one_client();
    let arrow = game.spawn(at(0.0));
    game.expect(&[arrow]);
    game.edit(arrow).insert(at(1000.0));
    in_mid_tick(&mut game, move |world| _ = world.despawn(arrow));
    (0..2).for_each(|_| game.expect(&[]));
    log::expect(&[]);
}

#[test]
fn a_client_may_drop_in_mid_tick() {
    let (mut game, _) = Game::with_one_client();
    let leaver = game.join();
    let player = game.spawn((at(0.0), FocusOf(leaver), OwnedBy(leaver)));
    game.clients.pop();
    in_mid_tick(&mut game, move |world| _ = world.despawn(leaver));
    (0..2).for_each(|_| game.expect(&[player]));
    assert_eq!(game.world().resource::<Nearcast>().world().stats().observers, 1);
    log::expect(&[]);
}

#[test]
fn a_level_can_be_reloaded_and_the_server_restarted() {
    let (mut game, _) = Game::with_one_client();
    let mut level = game.world().spawn(at(0.0)).id();
    for is_restart in [false, true, false] {
        if is_restart {
            game.world().resource_mut::<NextState<ServerState>>().set(ServerState::Stopped);
            game.clients.clear();
            game.frame();
        }
        game.world().despawn(level);
        level = game.world().spawn(at(0.0)).id();
        let [near, _far] = [0.0, 1000.0].map(|x| game.spawn((at(x), ChildOf(level))));
        if is_restart {
            game.join_at(0.0);
        }
        game.expect(&[near]);
        let stats = game.world().resource::<Nearcast>().world().stats();
        assert_eq!((stats.entities, stats.observers), (2, 1));
    }
    log::expect(&[]);
}
