//! What is kept in JetStream.

use nearcast::world::Reach;
use nearcast_mesh::ErrorKind;

use super::support::broker::Broker;
use super::*;

const VERSION_1: &str = include_str!("stored-v1.txt");

fn load(broker: &Broker, change: impl Fn(&str, &mut Vec<u8>)) {
    Gateway::connect(&broker.options()).unwrap();
    broker.with_client(async |_, context| {
        for line in VERSION_1.lines().filter(|line| !line.starts_with('#')) {
            let (place, rest) = line.split_once(' ').unwrap();
            let (place, (subject, hex)) = (place.parse().unwrap(), rest.split_once(' ').unwrap());
            let mut bytes: Vec<_> =
                hex.split(' ').map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect();
            change(subject, &mut bytes);
            // Keys name places, so copies fill the gaps that deleted messages left.
            let publish = async || {
                context.publish(subject.to_owned(), bytes.clone().into()).await.unwrap().await
            };
            while publish().await.unwrap().sequence < place {}
        }
    });
}

#[test]
fn a_mesh_stored_in_version_1_opens() {
    let broker = Broker::start();
    load(&broker, |_, _| {});
    let mut mesh = Mesh::start(&broker.options(), 1);
    mesh.until("all is back", |mesh| mesh.workers[0].entities().count() == 5);
    assert_eq!(mesh.new_zones, 0);

    let worker = &mesh.workers[0];
    let parrot = worker.entity(PARROT).unwrap();
    assert_eq!(
        (parrot.carrier, parrot.position, parrot.state),
        (SAILOR, at(1050.0), &b"parrot"[..])
    );
    let tower = worker.entity(EntityId(4)).unwrap();
    let options = tower.options;
    assert_eq!((tower.position, tower.state), ([10.5, -2.25, 30.0], &b"tower"[..]));
    assert_eq!((options.scope, options.radius, options.reach), (11, 300.0, Reach::World));
    assert_eq!(
        (options.owner, options.layers, options.required_layers, options.group),
        (PLAYER, 6, 2, 13)
    );
    assert_eq!(worker.entity(EntityId(5)).unwrap().position, at(900.0));
}

#[test]
fn a_later_version_is_refused_and_left_as_it_is() {
    let broker = Broker::start();
    load(&broker, |subject, bytes| bytes[2] += u8::from(subject.ends_with("zone.0")));
    let read = || {
        broker.with_client(async |_, context| {
            context.get_key_value("nearcast-nearcast").await.unwrap().get("zone.0").await.unwrap()
        })
    };
    let before = read();
    let mut mesh =
        Mesh { workers: vec![Worker::connect(&broker.options()).unwrap()], ..Mesh::default() };
    mesh.until("the other zone opens", |mesh| mesh.workers[0].zones().eq([ZoneId(1)]));
    mesh.until_stored();
    assert_eq!((read(), mesh.new_zones), (before, 0));

    load(&broker, |_, bytes| bytes[2] += 1);
    let error = Worker::connect(&broker.options()).unwrap_err();
    assert!(
        error.kind() == ErrorKind::Mismatch && error.to_string().contains("version 2"),
        "{error}"
    );
}

#[test]
fn old_checkpoints_are_deleted() {
    let broker = Broker::start();
    let mut options = broker.options();
    options.checkpoint_interval = Duration::from_millis(10);
    let mut mesh = Mesh::start(&options, 1);
    mesh.add_crewed_ship(0, 500.0);
    mesh.until("many are stored", |mesh| {
        let worker = &mut mesh.workers[0];
        worker.set_states([(SHIP, &worker.events().tick.to_le_bytes()[..])]);
        worker.stats().checkpoints > 20
    });
    mesh.until("each zone has one", |_| {
        broker.with_client(async |_, context| {
            let stream = context.get_stream("nearcast-nearcast-checkpoints").await.unwrap();
            stream.cached_info().state.messages == 2
        })
    });
}

#[test]
fn a_worker_that_cannot_store_says_why_and_lets_another_take_over() {
    let (broker, logs) = (Broker::start(), Recording::start());
    let mut options = broker.options();
    (options.name, options.lease) = ("full".into(), Duration::from_secs(1));
    let limit_messages = |max_message_size| {
        broker.with_client(async |_, context| {
            let stream = context.get_stream("nearcast-full-checkpoints").await.unwrap();
            let mut config = stream.cached_info().config.clone();
            config.max_message_size = max_message_size;
            context.update_stream(config).await.unwrap();
        })
    };
    let mut mesh = Mesh::start(&options, 2);
    mesh.add_crewed_ship(0, 500.0);
    mesh.until_stored();

    limit_messages(1000);
    mesh.workers[0].set_states([(SHIP, &[0; 2000][..])]).into_result().unwrap();
    mesh.until("the other has the ship", |mesh| mesh.workers[1].entity(SHIP).is_some());
    assert_eq!(mesh.workers[1].entity(SHIP).unwrap().state, b"ship");
    assert_eq!((ids(&mesh.lost), mesh.workers[0].zones().count()), (vec![3, 2, 1], 0));
    assert!(!logs.lines_with(&["WARN", "cannot store the zone", "exceeds maximum"]).is_empty());

    limit_messages(-1);
    mesh.until_shared(2);
}
