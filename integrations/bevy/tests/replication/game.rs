//! A server and its clients, joined by replicon's in-memory link.

use std::collections::BTreeSet;

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy_nearcast::{FocusOf, NearcastClientPlugin, NearcastPlugin};
use bevy_replicon::prelude::*;
use bevy_replicon::server::server_tick::ServerTick;
use bevy_replicon::shared::server_entity_map::ServerEntityMap;
use bevy_replicon::test_app::{ServerTestAppExt, TestClientEntity};
use serde::{Deserialize, Serialize};

pub(crate) type Set = BTreeSet<Entity>;

#[derive(Component, Serialize, Deserialize)]
pub(crate) struct Secret;

#[derive(Resource, Serialize, Deserialize)]
pub(crate) struct Weather;

/// Has the entity's `ChildOf` replicated.
#[derive(Component)]
pub(crate) struct SendsParent;

/// `ChildOf` on the wire, which spares Bevy its `serialize` feature.
#[derive(Serialize, Deserialize)]
struct Parent(u64);

impl From<ChildOf> for Parent {
    fn from(child: ChildOf) -> Self {
        Self(child.parent().to_bits())
    }
}

impl From<Parent> for ChildOf {
    fn from(parent: Parent) -> Self {
        Self(Entity::from_bits(parent.0))
    }
}

/// How many entities a client has been sent in all, however briefly.
#[derive(Resource, Default)]
struct Arrivals(usize);

pub(crate) struct Client {
    /// Its entity on the server.
    pub(crate) id: Entity,
    app: App,
    /// The server's entities, as of the last frame.
    pub(crate) held: Set,
}

pub(crate) struct Game {
    pub(crate) server: App,
    pub(crate) clients: Vec<Client>,
}

pub(crate) fn at(x: f32) -> Transform {
    Transform::from_xyz(x, 0.0, 0.0)
}

fn app() -> App {
    let mut app = App::new();
    let replicon = RepliconPlugins.set(ServerPlugin { tick_schedule: None, ..default() });
    app.add_plugins((MinimalPlugins, StatesPlugin, replicon)).replicate::<Secret>();
    app.replicate_resource::<Weather>();
    // A client would be given a stand-in for a parent that is not replicated.
    app.replicate_filtered_as::<ChildOf, Parent, With<SendsParent>>();
    app
}

impl Game {
    pub(crate) fn new(set_up: impl FnOnce(&mut App)) -> Self {
        crate::log::start();
        let mut server = app();
        set_up(&mut server);
        server.finish();
        server.world_mut().resource_mut::<NextState<ServerState>>().set(ServerState::Running);
        server.update();
        Self { server, clients: Vec::new() }
    }

    /// The default radius of 120 and margin of 16, and one client that looks from the origin.
    pub(crate) fn with_one_client() -> (Self, Entity) {
        let mut game = Self::new(|server| _ = server.add_plugins(NearcastPlugin::default()));
        let client = game.join_at(0.0);
        (game, client)
    }

    pub(crate) fn world(&mut self) -> &mut World {
        self.server.world_mut()
    }

    pub(crate) fn edit(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world().entity_mut(entity)
    }

    pub(crate) fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world().spawn((Replicated, Secret, bundle)).id()
    }

    pub(crate) fn join(&mut self) -> Entity {
        let mut app = app();
        app.add_plugins(NearcastClientPlugin).init_resource::<Arrivals>();
        app.add_observer(|_: On<Add, Remote>, mut arrivals: ResMut<Arrivals>| arrivals.0 += 1);
        app.finish();
        self.server.connect_client(&mut app);
        let id = **app.world().resource::<TestClientEntity>();
        self.clients.push(Client { id, app, held: Set::new() });
        id
    }

    pub(crate) fn join_at(&mut self, x: f32) -> Entity {
        let client = self.join();
        self.world().spawn((FocusOf(client), at(x)));
        client
    }

    /// As a transport does when a connection drops.
    pub(crate) fn drop_client(&mut self, id: Entity) {
        self.clients.retain(|client| client.id != id);
        self.world().despawn(id);
    }

    pub(crate) fn tick(&mut self) {
        self.world().resource_mut::<ServerTick>().increment();
        self.frame();
    }

    pub(crate) fn frame(&mut self) {
        self.server.update();
        for Client { app, held, .. } in &mut self.clients {
            self.server.exchange_with_client(app);
            app.update();
            let map = app.world().resource::<ServerEntityMap>();
            let now: Set = map.to_client().keys().copied().collect();
            let arrivals = std::mem::take(&mut app.world_mut().resource_mut::<Arrivals>().0);
            assert_eq!(arrivals, now.difference(held).count(), "an entity came and went");
            let mut secrets =
                app.world_mut().query_filtered::<(), Or<(With<Secret>, With<Weather>)>>();
            assert_eq!(secrets.iter(app.world()).count(), now.len());
            *held = now;
        }
    }

    /// Ticks, and checks what the first client then holds.
    #[track_caller]
    pub(crate) fn expect(&mut self, entities: &[Entity]) {
        self.tick();
        assert_eq!(self.clients[0].held, entities.iter().copied().collect());
    }
}
