//! What a node is told when it starts.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fmt};

use nearcast::world::WorldOptions;

use crate::layout::Layout;
use crate::{Error, Map, Result};

/// How to reach the broker. The fields are the flags of NATS's own `nats` command.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Connection {
    /// URLs with commas between them, which may hold `user:password@` or `token@`. Only these are
    /// dialled, so list every server of a cluster. The default is `nats://127.0.0.1:4222`.
    pub servers: String,
    /// A user's name or, with no password, a token.
    pub user: Option<String>,
    /// The user's password.
    pub password: Option<String>,
    /// A `.creds` file, with a user's JWT and seed.
    pub credentials_file: Option<PathBuf>,
    /// A file with an NKey seed.
    pub nkey_file: Option<PathBuf>,
    /// A PEM file of the authorities to trust in place of the system's. It makes TLS required.
    pub tls_ca_file: Option<PathBuf>,
    /// A PEM file with this node's certificate. It makes TLS required.
    pub tls_certificate_file: Option<PathBuf>,
    /// A PEM file with that certificate's key.
    pub tls_key_file: Option<PathBuf>,
    /// Whether the server expects the TLS handshake before its greeting.
    pub tls_first: bool,
    /// How long starting a node may take. The default is 20 s, in which a new cluster elects leaders.
    pub timeout: Duration,
}

impl Default for Connection {
    fn default() -> Self {
        Self {
            servers: "nats://127.0.0.1:4222".to_owned(),
            user: None,
            password: None,
            credentials_file: None,
            nkey_file: None,
            tls_ca_file: None,
            tls_certificate_file: None,
            tls_key_file: None,
            tls_first: false,
            timeout: Duration::from_secs(20),
        }
    }
}

impl Connection {
    /// The default, with whichever are set of `NATS_URL`, `NATS_USER`, `NATS_PASSWORD`, `NATS_CREDS`,
    /// `NATS_NKEY`, `NATS_CA`, `NATS_CERT` and `NATS_KEY`.
    pub fn from_env() -> Self {
        let text = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let path = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let default = Self::default();
        Self {
            servers: text("NATS_URL").unwrap_or(default.servers),
            user: text("NATS_USER"),
            password: text("NATS_PASSWORD"),
            credentials_file: path("NATS_CREDS"),
            nkey_file: path("NATS_NKEY"),
            tls_ca_file: path("NATS_CA"),
            tls_certificate_file: path("NATS_CERT"),
            tls_key_file: path("NATS_KEY"),
            ..default
        }
    }
}

/// Shows no field, since the URLs and the user may be secrets too.
impl fmt::Debug for Connection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Connection").finish_non_exhaustive()
    }
}

/// A node's settings, fixed when it starts. Start from the default and set fields.
///
/// The first node of a mesh stores `map` and the `axes` and `precision` of `world`. A node that differs in
/// those is refused. The rest may differ, and a player sees by the `world` of its gateway.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// How to reach the broker.
    pub connection: Connection,
    /// Keeps meshes on one broker apart: 1 to 64 letters, digits, `-` and `_`. The default is `nearcast`.
    pub name: String,
    /// The zones.
    pub map: Map,
    /// The settings of each gateway's `World`. Positions reach gateways in whole steps of its precision.
    pub world: WorldOptions,
    /// How long a worker may act without an answer from the broker, and go without a tick. Its zones
    /// pass to others a little later. From 0.2 s to an hour; the default is 2.5 s.
    pub lease: Duration,
    /// How often a zone that has changed is stored, and so how much a worker's death can undo. From
    /// 10 ms to an hour; the default is 1 s.
    pub checkpoint_interval: Duration,
    /// On how many servers JetStream keeps the mesh, if this node creates it: up to 5. The default, 0,
    /// means 3 in a cluster and 1 otherwise.
    pub replicas: u32,
    /// The most bytes that wait to be sent, and the most that wait for a tick. More is dropped, and
    /// repaired as a loss is. A whole zone must fit. At least 1 MiB; the default is 256 MiB.
    pub queue_bytes: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            connection: Connection::default(),
            name: "nearcast".to_owned(),
            map: Map::default(),
            world: WorldOptions::default(),
            lease: Duration::from_millis(2500),
            checkpoint_interval: Duration::from_secs(1),
            replicas: 0,
            queue_bytes: 256 << 20,
        }
    }
}

impl Options {
    pub(crate) fn check(&self) -> Result<Layout> {
        const HOUR: Duration = Duration::from_secs(3600);
        let require = |is_met: bool, rule| is_met.then_some(()).ok_or_else(|| Error::invalid(rule));
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        require(
            (1..=64).contains(&self.name.len()) && self.name.bytes().all(is_plain),
            "`name` must be 1 to 64 letters, digits, `-` and `_`",
        )?;
        require(
            (Duration::from_millis(200)..=HOUR).contains(&self.lease),
            "`lease` must be from 0.2 s to an hour",
        )?;
        require(
            (Duration::from_millis(10)..=HOUR).contains(&self.checkpoint_interval),
            "`checkpoint_interval` must be from 10 ms to an hour",
        )?;
        require(
            (Duration::from_millis(1)..=HOUR).contains(&self.connection.timeout),
            "`timeout` must be from 1 ms to an hour",
        )?;
        require(self.replicas <= 5, "`replicas` must be at most 5")?;
        require(self.queue_bytes >= 1 << 20, "`queue_bytes` must be at least 1 MiB")?;
        Layout::new(self)
    }
}
