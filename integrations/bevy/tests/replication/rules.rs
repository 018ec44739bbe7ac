//! What random games do not reach.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_nearcast::nearcast::world::Reason;
use bevy_nearcast::{
    Axes, FocusOf, Interest, Nearcast, NearcastPlugin, NearcastSystems, OwnedBy, Reach, Viewer,
};
use bevy_replicon::prelude::*;

use crate::game::{Game, Secret, SendsParent, Weather, at};
use crate::log;

/// Runs `action` once, on the next frame, after visibility is decided and before replicon sends.
pub(crate) fn in_mid_tick(
    game: &mut Game,
    action: impl FnOnce(&mut World) + Send + Sync + 'static,
) {
    let mut action = Some(action);
    let system = move |world: &mut World| _ = action.take().map(|action| action(world));
    game.server.add_systems(PostUpdate, system.after(NearcastSystems).before(ServerSystems::Send));
}

#[test]
fn a_server_without_the_transform_plugin_hides_what_is_far() {
    let (mut game, client) = Game::with_one_client();
    let folder = game.world().spawn(at(1000.0)).id();
    let far = [game.spawn(at(1000.0)), game.spawn((at(0.0), ChildOf(folder)))];
    let near = game.spawn((at(-1000.0), ChildOf(folder)));
    game.expect(&[near]);
    let explained = game.world().resource::<Nearcast>().explain(client, far[1]).unwrap();
    assert_eq!(explained.reason, Reason::Far);
}

#[test]
fn an_entity_spawned_in_mid_tick_waits_for_the_next() {
    let (mut game, _) = Game::with_one_client();
    in_mid_tick(&mut game, |world| {
        world.spawn_batch([0.0, 1000.0].map(|x| (Replicated, Secret, at(x))));
    });
    game.expect(&[]);
    game.tick();
    assert_eq!(game.clients[0].held.len(), 1);
}

#[test]
fn a_client_authorized_in_mid_tick_is_sent_nothing_far() {
    let (mut game, client) = Game::with_one_client();
    game.edit(client).remove_with_requires::<AuthorizedClient>();
    let (near, _far) = (game.spawn(at(0.0)), game.spawn(at(1000.0)));
    in_mid_tick(&mut game, move |world| _ = world.entity_mut(client).insert(AuthorizedClient));
    game.expect(&[]);
    game.expect(&[near]);
}

#[test]
fn a_character_waits_for_its_client_to_reconnect() {
    let mut game = Game::new(|server| _ = server.add_plugins(NearcastPlugin::default()));
    let first = game.join();
    let hero = game.spawn((at(0.0), FocusOf(first), OwnedBy(first)));
    let near = game.spawn(at(5.0));
    game.expect(&[hero, near]);
    game.drop_client(first);
    let second = game.join();
    game.expect(&[]);
    game.edit(hero).insert((FocusOf(second), OwnedBy(second)));
    game.expect(&[hero, near]);
    log::expect(&[]);
}

#[test]
fn a_new_client_is_not_sent_a_far_entity_that_is_disabled() {
    let mut game = Game::new(|server| _ = server.add_plugins(NearcastPlugin::default()));
    game.spawn((at(1000.0), Disabled));
    game.join_at(0.0);
    game.spawn((at(1000.0), Disabled));
    game.expect(&[]);
}

#[test]
fn a_games_own_disabling_component_changes_nothing() {
    #[derive(Component)]
    struct Asleep;

    let mut game = Game::new(|server| {
        server.register_disabling_component::<Asleep>();
        server.add_plugins(NearcastPlugin::default());
    });
    game.spawn((at(1000.0), Asleep));
    let client = game.join_at(0.0);
    let (mover, spy) = (game.spawn(at(0.0)), game.spawn(at(0.0)));
    let sold = game.spawn((at(1000.0), OwnedBy(client)));
    game.expect(&[mover, spy, sold]);
    game.edit(mover).insert((Asleep, at(1000.0)));
    game.edit(spy).insert((Asleep, Interest { layers: 2, ..default() }));
    game.edit(sold).insert(Asleep).remove::<OwnedBy>();
    game.expect(&[]);
    let mut awake = game.world().query::<&Secret>();
    assert_eq!(awake.iter(game.world()).count(), 0, "the game's own queries still skip them");
    [mover, spy, sold].into_iter().for_each(|entity| _ = game.edit(entity).remove::<Asleep>());
    game.expect(&[]);
}

#[test]
fn an_entity_needs_no_transform_if_it_has_an_owner_or_a_wide_reach() {
    let (mut game, client) = Game::with_one_client();
    game.join_at(0.0);
    let score = game.spawn(Interest { reach: Reach::World, ..default() });
    let inventory = game.spawn(OwnedBy(client));
    game.expect(&[score, inventory]);
    assert_eq!(game.clients[1].held, [score].into());
    log::expect(&[]);
}

#[test]
fn a_replicated_resource_is_sent_to_everyone() {
    let (mut game, _) = Game::with_one_client();
    game.world().insert_resource(Weather);
    game.join();
    game.tick();
    assert!(game.clients.iter().all(|client| client.held.len() == 1));
    log::expect(&[]);
}

#[test]
fn an_interest_can_be_edited_in_place() {
    let (mut game, _) = Game::with_one_client();
    let spy = game.spawn((at(0.0), Interest::default()));
    game.expect(&[spy]);
    game.edit(spy).get_mut::<Interest>().unwrap().layers = 2;
    game.frame();
    game.frame();
    game.expect(&[]);
}

#[test]
fn a_budget_admits_the_nearest_first() {
    let (mut game, client) = Game::with_one_client();
    game.edit(client).insert(Viewer { budget: 1, ..default() });
    let [second, first] = [50.0, 5.0].map(|x| game.spawn(at(x)));
    game.expect(&[first]);
    game.expect(&[first, second]);
}

#[test]
fn by_default_no_axis_is_ignored() {
    let (mut game, _) = Game::with_one_client();
    let near = Vec3::AXES.map(|axis| {
        game.spawn(Transform::from_translation(500.0 * axis));
        game.spawn(Transform::from_translation(100.0 * axis))
    });
    game.expect(&near);
}

#[test]
fn a_2d_game_measures_x_and_y() {
    let mut plugin = NearcastPlugin::default();
    plugin.options.axes = Axes::Xy;
    let mut game = Game::new(|server| _ = server.add_plugins(plugin));
    game.join_at(0.0);
    game.spawn(Transform::from_xyz(0.0, 500.0, 0.0));
    let in_front = game.spawn(Transform::from_xyz(0.0, 0.0, 500.0));
    game.expect(&[in_front]);
}

#[test]
fn a_carrier_and_its_rider_can_swap_places_in_one_tick() {
    let (mut game, _) = Game::with_one_client();
    let first = game.spawn(at(1000.0));
    let second = game.spawn((at(0.0), ChildOf(first)));
    game.expect(&[]);
    game.edit(second).remove::<ChildOf>().add_child(first);
    game.expect(&[first, second]);
    log::expect(&[]);
}

#[test]
fn a_rider_that_gets_off_outlives_its_carrier_on_the_client() {
    let (mut game, _) = Game::with_one_client();
    let ship = game.spawn(at(0.0));
    let [leaver, stayer] = [(); 2].map(|()| game.spawn((at(0.0), ChildOf(ship), SendsParent)));
    game.expect(&[ship, leaver, stayer]);
    game.edit(leaver).remove::<ChildOf>();
    game.edit(ship).insert(at(1000.0));
    game.expect(&[leaver]);
    game.edit(ship).insert(at(0.0));
    game.expect(&[ship, leaver, stayer]);
    log::expect(&[]);
}

#[test]
fn a_paused_entity_still_leaves_and_comes_back() {
    let (mut game, _) = Game::with_one_client();
    let crate_ = game.spawn(at(0.0));
    game.expect(&[crate_]);
    game.edit(crate_).remove::<Replicated>();
    game.expect(&[crate_]);
    game.edit(crate_).insert(at(1000.0));
    game.expect(&[]);
    game.edit(crate_).insert(Replicated);
    game.expect(&[]);
    game.edit(crate_).insert(at(0.0));
    game.expect(&[crate_]);
}

#[test]
fn a_carrier_that_is_replicated_anew_keeps_its_riders() {
    let (mut game, _) = Game::with_one_client();
    let ship = game.spawn(at(0.0));
    let sailor = game.spawn(ChildOf(ship));
    game.expect(&[ship, sailor]);
    game.edit(ship).remove_with_requires::<Replicated>().insert((Replicated, at(1000.0)));
    game.expect(&[]);
}

#[test]
fn many_carriers_can_be_replicated_anew_at_once() {
    let (mut game, _) = Game::with_one_client();
    let ships: Vec<_> = (0..50).map(|_| game.spawn(at(1000.0))).collect();
    let mut all: Vec<_> = ships.iter().map(|&ship| game.spawn(ChildOf(ship))).collect();
    game.expect(&[]);
    for &ship in &ships {
        game.edit(ship).remove_with_requires::<Replicated>().insert((Replicated, at(0.0)));
    }
    all.extend(ships);
    game.expect(&all);
}

#[test]
fn replicons_own_filters_still_hide() {
    #[derive(Component)]
    #[component(immutable)]
    struct Cloaked;

    impl VisibilityFilter for Cloaked {
        type ClientComponent = Self;
        type Scope = Entity;

        fn is_visible(&self, _: Entity, _: Option<&Self>) -> bool {
            false
        }
    }

    let mut game = Game::new(|server| {
        server.add_plugins(NearcastPlugin::default()).add_visibility_filter::<Cloaked>();
    });
    game.join_at(0.0);
    let [near, far] = [0.0, 1000.0].map(|x| game.spawn((at(x), Cloaked)));
    let rider = game.spawn(ChildOf(near));
    game.expect(&[rider]);
    [near, far].into_iter().for_each(|entity| _ = game.edit(entity).remove::<Cloaked>());
    game.expect(&[near, rider]);
}
