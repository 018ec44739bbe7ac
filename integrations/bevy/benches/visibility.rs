//! The plug-in beside two plain Bevy systems, each in a replicon server that plays the same game.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy_nearcast::{Axes, FocusOf, NearcastPlugin, NearcastSystems};
use bevy_replicon::prelude::*;
use bevy_replicon::server::visibility::client_visibility::ClientVisibility;
use bevy_replicon::server::visibility::filters_mask::FilterBit;
use bevy_replicon::server::visibility::registry::FilterRegistry;
use bevy_replicon::shared::replication::registry::ReplicationRegistry;
use serde::{Deserialize, Serialize};

const OBJECTS: usize = 10_000;
const PEERS: usize = 100;
const HALF_WIDTH: i32 = 1000;
/// The plug-in's defaults.
const ENTER: f32 = 120.0;
const LEAVE: f32 = 136.0;
const WARM_UP: usize = 10;
const FRAMES: usize = 200;
/// The subjects take turns of this many frames, so that a busy moment falls on all of them.
const TURN: usize = 10;

/// What clients are sent.
#[derive(Component, Serialize, Deserialize)]
struct Position([f32; 3]);

#[derive(Component)]
struct Velocity(Vec3);

#[derive(Resource)]
struct Bit(FilterBit);

/// A bit for each peer that holds the object.
#[derive(Component)]
struct Holders(u128);

#[derive(Resource)]
struct Stopwatch {
    started: Instant,
    elapsed: Duration,
}

fn is_in_range(focus: Vec2, object: Vec2, is_held: bool) -> bool {
    focus.distance_squared(object) <= if is_held { LEAVE * LEAVE } else { ENTER * ENTER }
}

/// Tests every pair, and asks replicon's own map whether it is held.
fn simple_system(
    bit: Res<Bit>,
    players: Query<(&Transform, &FocusOf)>,
    objects: Query<(Entity, &Transform), With<Replicated>>,
    mut clients: Query<&mut ClientVisibility>,
) {
    for (focus, client) in &players {
        let mut client = clients.get_mut(client.0).unwrap();
        for (entity, object) in &objects {
            let is_held = !client.get(entity).contains(bit.0);
            if is_in_range(focus.translation.xz(), object.translation.xz(), is_held) != is_held {
                client.set(entity, bit.0, !is_held);
            }
        }
    }
}

/// Tests every pair from a packed list of foci, and touches replicon only when an answer changes.
fn careful_system(
    bit: Res<Bit>,
    players: Query<(&Transform, &FocusOf)>,
    mut objects: Query<(Entity, &Transform, &mut Holders)>,
    mut clients: Query<&mut ClientVisibility>,
    mut foci: Local<Vec<(Vec2, Entity)>>,
) {
    foci.clear();
    foci.extend(players.iter().map(|(focus, client)| (focus.translation.xz(), client.0)));
    for (entity, object, mut holders) in &mut objects {
        let (object, mut held) = (object.translation.xz(), holders.0);
        for (peer, &(focus, client)) in foci.iter().enumerate() {
            let is_held = held & 1 == 1;
            held >>= 1;
            if is_in_range(focus, object, is_held) != is_held {
                holders.0 ^= 1 << peer;
                clients.get_mut(client).unwrap().set(entity, bit.0, !is_held);
            }
        }
    }
}

fn walk(mut objects: Query<(&mut Transform, &mut Position, &Velocity)>) {
    for (mut transform, mut position, velocity) in &mut objects {
        transform.translation += velocity.0;
        position.0 = transform.translation.into();
    }
}

struct Subject {
    name: &'static str,
    app: App,
    clients: Vec<Entity>,
    objects: Vec<Entity>,
    deciding: Vec<Duration>,
    frames: Vec<Duration>,
}

impl Subject {
    fn plain<M>(name: &'static str, system: impl IntoSystem<(), (), M>) -> Self {
        Self::new(name, |app| {
            let bit = app.world_mut().resource_scope(|world, mut filters: Mut<FilterRegistry>| {
                world.resource_scope(|world, mut registry: Mut<ReplicationRegistry>| {
                    filters.register_scope::<Entity>(
                        world,
                        &mut registry,
                        ScopeLifetime::WhileVisible,
                    )
                })
            });
            app.insert_resource(Bit(bit)).add_systems(PostUpdate, system.in_set(NearcastSystems));
        })
    }

    fn new(name: &'static str, set_up: impl FnOnce(&mut App)) -> Self {
        let mut app = App::new();
        let replicon = RepliconPlugins.set(ServerPlugin::new(PostUpdate));
        app.add_plugins((MinimalPlugins, StatesPlugin, replicon)).replicate::<Position>();
        set_up(&mut app);
        let start = |mut watch: ResMut<Stopwatch>| watch.started = Instant::now();
        let stop = |mut watch: ResMut<Stopwatch>| watch.elapsed = watch.started.elapsed();
        app.insert_resource(Stopwatch { started: Instant::now(), elapsed: Duration::ZERO })
            .add_systems(Update, walk)
            .add_systems(
                PostUpdate,
                start.after(ServerSystems::IncrementTick).before(NearcastSystems),
            )
            .add_systems(PostUpdate, stop.after(NearcastSystems).before(ServerSystems::Send))
            .finish();

        let world = app.world_mut();
        world.resource_mut::<NextState<ServerState>>().set(ServerState::Running);
        let connection = || (ConnectedClient { max_size: 1200 }, AuthorizedClient);
        let clients: Vec<_> = (0..PEERS).map(|_| world.spawn(connection()).id()).collect();
        // In eighths of a metre, so that floats and Nearcast's whole steps agree exactly.
        let mut random = fastrand::Rng::with_seed(1);
        let mut eighths = |most: i32| {
            Vec3::new(random.i32(-most..=most) as f32, 0.0, random.i32(-most..=most) as f32) / 8.0
        };
        let mut objects = Vec::new();
        for number in 0..OBJECTS {
            let place = Transform::from_translation(eighths(8 * HALF_WIDTH));
            let mut steps = std::iter::repeat_with(|| eighths(2));
            let velocity = Velocity(steps.find(|&step| step != Vec3::ZERO).unwrap());
            let mut object =
                world.spawn((Replicated, place, Position([0.0; 3]), velocity, Holders(0)));
            if let Some(&client) = clients.get(number) {
                object.insert(FocusOf(client));
            }
            objects.push(object.id());
        }
        // All start hidden, as the plug-in has them.
        if let Some(&Bit(bit)) = world.get_resource() {
            for &object in &objects {
                for &client in &clients {
                    world.get_mut::<ClientVisibility>(client).unwrap().set(object, bit, false);
                }
            }
        }
        Self { name, app, clients, objects, deciding: Vec::new(), frames: Vec::new() }
    }

    fn frame(&mut self) {
        let start = Instant::now();
        self.app.update();
        self.frames.push(start.elapsed());
        self.deciding.push(self.app.world().resource::<Stopwatch>().elapsed);
        self.app.world_mut().resource_mut::<ServerMessages>().drain_sent().for_each(drop);
    }

    /// How many pairs are visible, and a hash of which.
    fn visible(&self) -> (usize, u64) {
        let (mut count, mut hasher) = (0, DefaultHasher::new());
        for &client in &self.clients {
            let client = self.app.world().get::<ClientVisibility>(client).unwrap();
            for (number, &object) in self.objects.iter().enumerate() {
                if client.get(object).is_empty() {
                    count += 1;
                    number.hash(&mut hasher);
                }
            }
        }
        (count, hasher.finish())
    }
}

fn median_ms(times: &[Duration]) -> f64 {
    let mut times = times[WARM_UP..].to_vec();
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64() * 1e3
}

fn main() {
    // Along the ground, as the plain systems measure.
    let mut plugin = NearcastPlugin::default();
    plugin.options.axes = Axes::Xz;
    let mut subjects = [
        Subject::new("nearcast", |app| _ = app.add_plugins(plugin)),
        Subject::plain("careful system", careful_system),
        Subject::plain("simple system", simple_system),
    ];
    for turn in 0..(WARM_UP + FRAMES) / TURN {
        let visible = subjects.each_mut().map(|subject| {
            (0..TURN).for_each(|_| subject.frame());
            subject.visible()
        });
        assert_eq!(visible, [visible[0]; 3], "the subjects disagree after turn {turn}");
    }

    let held = subjects[0].visible().0 / PEERS;
    println!(
        "{OBJECTS} moving objects, {PEERS} peers that each hold about {held}; median of {FRAMES} frames"
    );
    println!("{:16}{:>22}{:>22}", "", "deciding visibility", "whole frame");
    let times = subjects.each_ref().map(|it| [median_ms(&it.deciding), median_ms(&it.frames)]);
    for (subject, row) in subjects.iter().zip(times) {
        let [deciding, frame] =
            [0, 1].map(|at| format!("{:.3} ms {:6.2}×", row[at], row[at] / times[0][at]));
        println!("{:16}{deciding:>22}{frame:>22}", subject.name);
    }
    for (subject, [deciding, _]) in subjects.iter().zip(times).skip(1) {
        let verdict = if deciding >= 10.0 * times[0][0] { "met" } else { "missed" };
        println!("The target of deciding 10× as fast is {verdict} against the {}.", subject.name);
    }
}
