//! What a wrong URL, credential or option is told.

use nearcast_mesh::{Error, ErrorKind};

use super::support::broker::Broker;
use super::*;

fn refusal(mut options: Options, change: impl FnOnce(&mut Options)) -> Error {
    change(&mut options);
    let error = Worker::connect(&options).unwrap_err();
    assert_eq!(Gateway::connect(&options).unwrap_err().kind(), error.kind());
    assert!(!format!("{error} {error:?} {options:?}").contains("secret"), "{error}");
    error
}

#[test]
fn bad_options_are_named() {
    let broker = Broker::start();
    type Change = fn(&mut Options);
    let cases: [(&str, Change); 10] = [
        ("URL 2", |options| options.connection.servers += ", http://user:secret@127.0.0.1"),
        ("`servers`", |options| options.connection.servers = " , ".into()),
        ("URL 1", |options| options.connection.servers = "nats://".into()),
        ("`password`", |options| options.connection.password = Some("secret".into())),
        ("absent.creds", |options| {
            options.connection.credentials_file = Some("absent.creds".into())
        }),
        ("`tls_key_file`", |options| options.connection.tls_key_file = Some("key.pem".into())),
        ("`name`", |options| options.name = "a.>".into()),
        ("`zone_size`", |options| options.map.zone_size = f64::NAN),
        ("`rows`", |options| options.map.rows = u32::MAX),
        ("`precision`", |options| options.world.precision = 99),
    ];
    for (name, change) in cases {
        let error = refusal(broker.options(), change);
        assert!(error.kind() == ErrorKind::Invalid && error.to_string().contains(name), "{error}");
    }
}

#[test]
fn a_login_comes_from_the_url_or_the_options() {
    let broker = Broker::with_config(
        "jetstream { store_dir: store }\nauthorization { user: game, password: \"secret@1\" }",
    );
    let with_login = |login: &str| broker.url().replace("//", &format!("//{login}@"));
    assert_eq!(refusal(broker.options(), |_| {}).kind(), ErrorKind::Denied);
    let wrong = |options: &mut Options| options.connection.servers = with_login("game:secret2");
    assert_eq!(refusal(broker.options(), wrong).kind(), ErrorKind::Denied);

    let mut options = broker.options();
    options.connection.servers = with_login("game:secret%401");
    Mesh::start(&options, 1);
    let mut options = broker.options();
    (options.connection.user, options.connection.password) =
        (Some("game".into()), Some("secret@1".into()));
    Gateway::connect(&options).unwrap();
}

#[test]
fn a_broker_that_is_silent_or_has_no_jetstream_is_named() {
    let broker = Broker::with_config("");
    assert_eq!(refusal(broker.options(), |_| {}).kind(), ErrorKind::Storage);
    broker.process.pause();
    let error = refusal(broker.options(), |options| {
        options.connection.timeout = Duration::from_millis(300)
    });
    assert_eq!(error.kind(), ErrorKind::Unreachable);
    assert!(error.to_string().contains(&format!("127.0.0.1:{}", broker.port)), "{error}");
}

#[test]
fn another_map_needs_another_name() {
    let broker = Broker::start();
    let mut options = broker.options();
    Gateway::connect(&options).unwrap();
    options.map.columns = 3;
    assert_eq!(refusal(options.clone(), |_| {}).kind(), ErrorKind::Mismatch);
    options.name = "other".into();
    Gateway::connect(&options).unwrap();
}

#[test]
fn a_login_in_a_url_is_not_logged() {
    let logs = Recording::start();
    for (rule, login) in [("user: game, password: hush1", "game:hush1"), ("token: hush2", "hush2")]
    {
        let broker = Broker::with_config(&format!(
            "jetstream {{ store_dir: store }}\nauthorization {{ {rule} }}"
        ));
        let mut options = broker.options();
        options.connection.servers = broker.url().replace("//", &format!("//{login}@"));
        Mesh::start(&options, 1);
        assert!(!logs.lines_with(&["async_nats", &broker.port.to_string()]).is_empty());
    }
    assert_eq!(logs.lines_with(&["hush"]), [""; 0]);
}

#[test]
fn nodes_may_differ_in_radius_and_margin() {
    let broker = Broker::start();
    let mut options = broker.options();
    (options.world.radius, options.world.margin) = (900.0, 50.0);
    let mut mesh = Mesh::start(&options, 1);
    // To this worker the tower is near, and the gateway's own radius is far short of its zone.
    let mut tower = Entity::new(EntityId(4), at(1100.0), b"tower");
    tower.options.radius = 800.0;
    let rocks = [(5, 450.0), (6, 700.0)].map(|(id, x)| Entity::new(EntityId(id), at(x), b"rock"));
    mesh.workers[0].add_entities(rocks.into_iter().chain([tower])).into_result().unwrap();
    (options.world.radius, options.world.margin) = (100.0, 5.0);
    mesh.add_gateway(&options, Focus::at(at(400.0)));
    mesh.until_held(&[4, 5]);
}
