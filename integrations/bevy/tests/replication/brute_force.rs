//! Random games. After every frame each client holds exactly what a loop over all pairs gives.

use std::collections::BTreeMap;
use std::iter::once;

use bevy::prelude::*;
use bevy_nearcast::{Axes, FocusOf, Interest, NearcastPlugin, OwnedBy, Reach, Viewer};
use bevy_replicon::prelude::*;
use fastrand::Rng;

use crate::game::{Game, Set};
use crate::log;

const RADIUS: f64 = 120.0;
const MARGIN: f64 = 16.0;

/// The rules, read from the server's world. Positions are those that Bevy's own plug-in propagates.
struct Model<'a> {
    world: &'a World,
    client: Entity,
    viewer: Viewer,
    foci: &'a [Entity],
    held: &'a Set,
}

impl Model<'_> {
    fn interest(&self, entity: Entity) -> Interest {
        self.world.get(entity).copied().unwrap_or_default()
    }

    fn carrier(&self, entity: Entity) -> Option<Entity> {
        let parent = self.world.get::<ChildOf>(entity)?.0;
        let carries =
            self.world.entity(parent).contains::<Replicated>() && self.interest(parent).carries;
        if carries { Some(parent) } else { self.carrier(parent) }
    }

    /// The entity, and its carriers up to the root.
    fn chain(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(entity), |&entity| self.carrier(entity))
    }

    fn passes(&self, entity: Entity) -> bool {
        let Interest { layers, required_layers, group, .. } = self.interest(entity);
        layers & self.viewer.layers != 0
            && required_layers & !self.viewer.layers == 0
            && (group == 0 || self.viewer.groups.contains(&group))
    }

    /// What the client owns, and the carriers that those bring with them.
    fn claims(&self, all: &[Entity]) -> Set {
        let is_owned = |entity: &&Entity| self.world.get(**entity) == Some(&OwnedBy(self.client));
        let followed: Set = self.foci.iter().flat_map(|&focus| self.chain(focus)).collect();
        let is_brought = |carrier: &Entity| self.passes(*carrier) || followed.contains(carrier);
        let brought = |&owned| once(owned).chain(self.chain(owned).skip(1).take_while(is_brought));
        all.iter().filter(is_owned).flat_map(brought).collect()
    }

    fn is_near(&self, entity: Entity) -> bool {
        let ground = |entity| self.world.get::<GlobalTransform>(entity).unwrap().translation().xz();
        let radii = [self.interest(entity).radius, self.viewer.radius, RADIUS];
        let radius = radii.into_iter().find(|&radius| radius > 0.0).unwrap();
        let reach = radius + if self.held.contains(&entity) { MARGIN } else { 0.0 };
        self.foci.iter().map(|&focus| self.chain(focus).last().unwrap()).any(|focus| {
            self.interest(focus).scope == self.viewer.scope
                && f64::from(ground(focus).distance_squared(ground(entity))) <= reach * reach
        })
    }

    fn is_in(&self, entity: Entity, claims: &Set) -> bool {
        let (Interest { reach, scope, .. }, is_claimed) =
            (self.interest(entity), claims.contains(&entity));
        match self.carrier(entity) {
            Some(carrier) => self.is_in(carrier, claims) && (is_claimed || self.passes(entity)),
            None if scope != self.viewer.scope && reach != Reach::World => false,
            None => {
                is_claimed || self.passes(entity) && (reach != Reach::Near || self.is_near(entity))
            }
        }
    }
}

struct Play {
    game: Game,
    random: Rng,
    /// Not replicated, so they only move their children.
    folders: Vec<Entity>,
    expected: BTreeMap<Entity, Set>,
}

impl Play {
    fn replicated(&mut self) -> Vec<Entity> {
        let world = self.game.world();
        world.query_filtered::<Entity, With<Replicated>>().iter(world).collect()
    }

    /// In whole units, so that the model's floats are exact.
    fn offset(&mut self, reach: i32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.random.i32(-reach..=reach) as f32))
    }

    fn spawn(&mut self) -> Entity {
        let position = self.offset(300);
        self.game.spawn(Transform::from_translation(position))
    }

    fn rarely<T: Copy>(&mut self, usual: T, rare: T) -> T {
        if self.random.u8(..5) == 0 { rare } else { usual }
    }

    fn act(&mut self) {
        let all = self.replicated();
        let (Some(&entity), Some(&other)) = (self.random.choice(&all), self.random.choice(&all))
        else {
            self.spawn();
            return;
        };
        let client = self.random.choice(&self.game.clients).unwrap().id;
        match self.random.u8(..24) {
            0..5 => _ = self.spawn(),
            5 => _ = self.game.world().despawn(entity),
            6..10 => {
                let far = self.offset(300);
                self.game.edit(entity).insert(Transform::from_translation(far));
            }
            10 | 11 => {
                let folder = *self.random.choice(&self.folders).unwrap();
                let (parent, world) =
                    (self.random.choice([other, folder]).unwrap(), self.game.world());
                let up = |entity: &Entity| world.get::<ChildOf>(*entity).map(ChildOf::parent);
                if std::iter::successors(Some(parent), up).all(|ancestor| ancestor != entity) {
                    self.game.edit(entity).insert(ChildOf(parent));
                }
            }
            12..15 => _ = self.game.edit(entity).remove::<ChildOf>(),
            15 | 16 => {
                let wide = self.random.choice([Reach::Scope, Reach::World]).unwrap();
                let interest = Interest {
                    reach: self.rarely(Reach::Near, wide),
                    radius: self.rarely(0.0, 200.0),
                    scope: self.rarely(0, 1),
                    layers: self.rarely(1, 2),
                    required_layers: self.rarely(0, 2),
                    group: self.rarely(0, 7),
                    carries: self.rarely(true, false),
                };
                self.game.edit(entity).insert(interest);
            }
            17 => _ = self.game.edit(entity).remove::<(Interest, OwnedBy)>(),
            18 => _ = self.game.edit(entity).insert(OwnedBy(client)),
            19 => _ = self.game.edit(entity).insert(FocusOf(client)),
            20 => {
                let viewer = Viewer {
                    radius: self.rarely(0.0, 60.0),
                    scope: self.rarely(0, 1),
                    layers: self.rarely(1, 3),
                    groups: self.rarely(&[][..], &[7]).to_vec(),
                    budget: 0,
                };
                self.game.edit(client).insert(viewer);
            }
            21 => _ = self.game.edit(client).remove::<Viewer>(),
            22 if self.random.u8(..4) == 0 => self.game.drop_client(client),
            _ => _ = self.game.edit(entity).remove::<FocusOf>(),
        }
    }

    fn frame(&mut self) {
        for _ in 0..self.random.usize(..6) {
            self.act();
            self.fill_seats();
        }
        for entity in [self.replicated(), self.folders.clone()].concat() {
            let step = self.offset(8);
            self.game.edit(entity).get_mut::<Transform>().unwrap().translation += step;
        }
        // Servers tick less often than they run frames.
        if self.random.u8(..4) == 0 {
            self.game.frame();
        } else {
            self.game.tick();
            self.decide();
        }
        for client in &self.game.clients {
            assert_eq!(client.held, self.expected[&client.id], "client {}", client.id);
        }
    }

    fn fill_seats(&mut self) {
        while self.game.clients.len() < 3 {
            let (client, player) = (self.game.join(), self.spawn());
            self.game.edit(player).insert((FocusOf(client), OwnedBy(client)));
            self.expected.insert(client, Set::new());
        }
    }

    fn decide(&mut self) {
        let (all, world) = (self.replicated(), self.game.server.world());
        for client in self.game.clients.iter().map(|client| client.id) {
            let is_focus = |entity: &Entity| world.get(*entity) == Some(&FocusOf(client));
            let foci: Vec<_> = all.iter().copied().filter(is_focus).collect();
            let viewer = world.get(client).cloned().unwrap_or_default();
            let model = Model { world, client, viewer, foci: &foci, held: &self.expected[&client] };
            let claims = model.claims(&all);
            let now = all.iter().copied().filter(|&entity| model.is_in(entity, &claims)).collect();
            self.expected.insert(client, now);
        }
    }
}

#[test]
fn three_clients_hold_what_brute_force_gives_after_every_frame() {
    let (mut enters, mut leaves, mut joins) = (0, 0, 0);
    for seed in 0..20 {
        println!("seed {seed}");
        let mut plugin = NearcastPlugin::default();
        plugin.options.axes = Axes::Xz;
        let mut game = Game::new(|app| _ = app.add_plugins((TransformPlugin, plugin)));
        let outer = game.world().spawn(Transform::from_xyz(40.0, 0.0, -70.0)).id();
        let inner =
            game.world().spawn((Transform::from_scale(Vec3::splat(-1.0)), ChildOf(outer))).id();
        let (random, folders) = (Rng::with_seed(seed), vec![outer, inner]);
        let mut play = Play { game, random, folders, expected: default() };
        (0..60).for_each(|_| _ = play.spawn());
        play.fill_seats();
        for _ in 0..300 {
            let before = play.expected.clone();
            play.frame();
            for (client, before) in &before {
                enters += play.expected[client].difference(before).count();
                leaves += before.difference(&play.expected[client]).count();
            }
        }
        joins += play.expected.len();
    }
    assert!(enters > 5000 && leaves > 5000 && joins > 100, "{enters}, {leaves}, {joins}");
    log::expect(&[]);
}
