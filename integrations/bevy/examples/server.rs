//! A headless server and one client in one process, joined by replicon's in-memory test link.

use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy_nearcast::{
    Axes, FocusOf, Interest, NearcastClientPlugin, NearcastPlugin, OwnedBy, Reach,
};
use bevy_replicon::prelude::*;
use bevy_replicon::test_app::ServerTestAppExt;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Kind {
    Player,
    Score,
    Ship,
    Sailor,
}

fn main() {
    let (mut server, mut client) = (App::new(), App::new());
    for app in [&mut server, &mut client] {
        let replicon = RepliconPlugins.set(ServerPlugin::new(PostUpdate));
        app.add_plugins((MinimalPlugins, StatesPlugin, replicon)).replicate::<Kind>();
    }

    let mut nearcast = NearcastPlugin::default();
    nearcast.options.radius = 100.0;
    nearcast.options.axes = Axes::Xz;
    server.add_plugins(nearcast).add_observer(spawn_player);

    client.add_plugins(NearcastClientPlugin);

    server.add_plugins(LogPlugin::default());
    server.add_systems(Startup, spawn_level).add_systems(Update, sail);
    server.finish();
    client.finish();
    server.connect_client(&mut client);

    let mut seen = Vec::new();
    for _ in 0..40 {
        server.update();
        server.exchange_with_client(&mut client);
        client.update();
        let mut query = client.world_mut().query::<&Kind>();
        let kinds: Vec<Kind> = query.iter(client.world()).sort::<&Kind>().copied().collect();
        if seen.last() != Some(&kinds) {
            println!("The client has {kinds:?}");
            seen.push(kinds);
        }
    }
    assert_eq!(seen.iter().map(Vec::len).collect::<Vec<_>>(), [2, 4, 2]);
}

fn spawn_player(joined: On<Add, AuthorizedClient>, mut commands: Commands) {
    let client = joined.entity;
    let start = Transform::from_xyz(0.0, 0.0, 0.0);
    commands.spawn((Replicated, Kind::Player, start, FocusOf(client), OwnedBy(client)));
}

fn spawn_level(mut commands: Commands) {
    commands.spawn((Replicated, Kind::Score, Interest { reach: Reach::World, ..default() }));

    let far_away = Transform::from_xyz(-200.0, 0.0, 0.0);
    commands.spawn((Replicated, Kind::Ship, far_away, children![(Replicated, Kind::Sailor)]));
}

fn sail(mut things: Query<(&Kind, &mut Transform)>) {
    for (_, mut ship) in things.iter_mut().filter(|(kind, _)| **kind == Kind::Ship) {
        ship.translation.x += 10.0;
    }
}
