//! Starts nodes as a cluster's operator does: each by itself, with credentials and TLS.

#[allow(dead_code)]
#[path = "../src/launch/broker.rs"]
mod broker;
#[path = "support/secure.rs"]
mod secure;

use std::env;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use secure::SecureBroker;
use tempfile::TempDir;

fn start_broker() -> (SecureBroker, TempDir) {
    let program = env::var_os("NATS_SERVER").map_or("nats-server".into(), PathBuf::from);
    let folder = tempfile::tempdir().unwrap();
    (SecureBroker::start(&program, folder.path()).unwrap(), folder)
}

/// Four zones, with 8 ships and 8 riders in each, and a player on every ship.
fn node(broker: &SecureBroker, role: &str) -> Command {
    let mut node = Command::new(env!("CARGO_BIN_EXE_mesh-game"));
    node.arg(role).args("--columns 2 --rows 2 --ships 8 --gateways 1 --players 32".split(' '));
    broker.introduce(&mut node);
    node
}

struct Running(Child);

impl Running {
    fn start(mut node: Command) -> Self {
        Self(node.stdout(Stdio::piped()).spawn().unwrap())
    }

    /// A node prints a line every two seconds.
    fn comes_to(&mut self, status: &str) -> bool {
        let lines = BufReader::new(self.0.stdout.as_mut().unwrap()).lines();
        lines.take(30).any(|line| line.unwrap().ends_with(status))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and(self.0.wait()).unwrap();
    }
}

#[test]
fn a_game_runs_with_a_password_and_tls_both_ways() {
    let (broker, _folder) = start_broker();
    let mut worker = Running::start(node(&broker, "worker"));
    let mut gateway = Running::start(node(&broker, "gateway"));
    assert!(worker.comes_to(": 4 zones, 64 entities"));
    assert!(gateway.comes_to(": 4 zones, 64 entities"));
}

#[test]
fn a_wrong_url_or_credential_is_named_and_no_password_is_shown() {
    let (broker, folder) = start_broker();
    let file = |name: &str| folder.path().join(name).display().to_string();
    // It accepts connections, and says nothing.
    let no_broker = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = no_broker.local_addr().unwrap().to_string();
    let cases = [
        ("NATS_PASSWORD", "not-the-password".to_owned(), "refused the credentials"),
        ("NATS_USER", "nobody".to_owned(), "refused the credentials"),
        ("NATS_CA", file("stranger.pem"), "certificate"),
        ("NATS_CA", file("absent.pem"), "absent.pem"),
        ("NATS_KEY", file("ca.pem"), "private key"),
        ("NATS_URL", format!("http://game:not-the-password@{address}"), "must be like nats://"),
        ("NATS_URL", format!("nats://game:not-the-password@{address}"), &address),
    ];
    std::thread::scope(|scope| {
        for (name, value, cause) in &cases {
            for role in ["worker", "gateway"] {
                let broker = &broker;
                scope.spawn(move || {
                    let run = node(broker, role).env(name, value).output().unwrap();
                    let said = String::from_utf8(run.stderr).unwrap();
                    assert!(!run.status.success() && said.contains(cause), "{name}: {said}");
                    assert!(!said.contains("not-the-password") && !said.contains(&broker.password));
                });
            }
        }
    });
}
