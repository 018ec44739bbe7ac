//! Dials the broker.

use std::fmt::Display;
use std::fs;
use std::path::Path;
use std::time::Duration;

use async_nats::{Client, ConnectErrorKind, ConnectOptions, Event, ServerAddr};
use percent_encoding::percent_decode_str;
use tokio::time::{Instant, timeout_at};

use crate::{Connection, Error, ErrorKind, Result};

/// How long one server gets before the next is tried.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(2);
const RETRY_STEP: Duration = Duration::from_millis(50);

/// The client reconnects by itself, and gives up on a server that leaves two pings unanswered.
pub(super) async fn connect(
    connection: &Connection,
    name: String,
    ping_interval: Duration,
    deadline: Instant,
) -> Result<Client> {
    let servers = servers(&connection.servers)?;
    let hosts: Vec<_> =
        servers.iter().map(|url| format!("{}:{}", url.host(), url.port())).collect();
    let hosts = hosts.join(", ");
    let options = with_tls(with_credentials(connection, &servers)?, connection)?
        .name(name)
        .ignore_discovered_servers()
        .connection_timeout(HANDSHAKE_TIMEOUT)
        .ping_interval(ping_interval)
        .reconnect_delay_callback(|attempts| RETRY_STEP * attempts.saturating_sub(1).min(10) as u32)
        .client_capacity(32)
        .subscription_capacity(4096)
        .event_callback(|event| async move {
            match event {
                Event::Connected | Event::Closed | Event::ClientError(_) => {
                    tracing::debug!(%event, "broker");
                }
                _ => tracing::warn!(%event, "broker"),
            }
        });

    // The client logs the URLs that it dials.
    let servers: Vec<_> = servers.into_iter().filter_map(without_login).collect();

    let unreachable = |cause: &dyn Display| {
        Error::new(ErrorKind::Unreachable, format!("cannot connect to NATS at {hosts}: {cause}"))
    };
    loop {
        let attempt = timeout_at(deadline, options.clone().connect(&servers)).await;
        let error = match attempt.map_err(|_| unreachable(&"it did not answer in time"))? {
            Ok(client) => return Ok(client),
            Err(error) => error,
        };
        match error.kind() {
            ConnectErrorKind::TimedOut => {}
            ConnectErrorKind::Authentication | ConnectErrorKind::AuthorizationViolation => {
                let text = format!("NATS at {hosts} refused the credentials: {error}");
                return Err(Error::new(ErrorKind::Denied, text));
            }
            _ => return Err(unreachable(&error)),
        }
    }
}

/// An error gives a URL's place and not its text, which may hold a password.
fn servers(list: &str) -> Result<Vec<ServerAddr>> {
    let urls = list.split(',').map(str::trim).filter(|url| !url.is_empty());
    let parse = |(url, place): (&str, usize)| {
        let server = url
            .parse::<ServerAddr>()
            .ok()
            .filter(|server| !server.is_websocket() && !server.host().is_empty());
        server.ok_or_else(|| {
            Error::invalid(format!(
                "URL {place} of `servers` must be like nats://host:4222 or tls://host:4222"
            ))
        })
    };
    let servers = urls.zip(1..).map(parse).collect::<Result<Vec<_>>>()?;
    if servers.is_empty() { Err(Error::invalid("`servers` must have a URL")) } else { Ok(servers) }
}

fn without_login(server: ServerAddr) -> Option<ServerAddr> {
    let mut url = server.into_inner();
    url.set_password(None).and(url.set_username("")).ok()?;
    ServerAddr::from_url(url).ok()
}

fn with_credentials(connection: &Connection, servers: &[ServerAddr]) -> Result<ConnectOptions> {
    let unescape = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let in_url = servers.iter().find_map(|url| Some((url.username()?, url.password())));
    let login = match in_url {
        Some((user, password)) => (Some(unescape(user)), password.map(unescape)),
        None => (connection.user.clone(), connection.password.clone()),
    };
    let mut options = match login {
        (Some(user), Some(password)) => ConnectOptions::with_user_and_password(user, password),
        (Some(token), None) => ConnectOptions::with_token(token),
        (None, Some(_)) => return Err(Error::invalid("`password` needs a `user`")),
        (None, None) => ConnectOptions::new(),
    };
    if let Some(path) = &connection.credentials_file {
        let text = read("credentials_file", path)?;
        options = options
            .credentials(&text)
            .map_err(|error| bad_file("credentials_file", path, error))?;
    }
    if let Some(path) = &connection.nkey_file {
        let text = read("nkey_file", path)?;
        let seed = text.lines().map(str::trim).find(|line| line.starts_with("SU"));
        let seed = seed.ok_or_else(|| bad_file("nkey_file", path, "it has no user's seed"))?;
        options = options.nkey(seed.to_owned());
    }
    Ok(options)
}

/// The client reads these files at each handshake, but would not say which one is missing.
fn with_tls(mut options: ConnectOptions, connection: &Connection) -> Result<ConnectOptions> {
    if let Some(path) = &connection.tls_ca_file {
        read("tls_ca_file", path)?;
        options = options.add_root_certificates(path.clone()).require_tls(true);
    }
    match (&connection.tls_certificate_file, &connection.tls_key_file) {
        (Some(certificate), Some(key)) => {
            read("tls_certificate_file", certificate)?;
            read("tls_key_file", key)?;
            options =
                options.add_client_certificate(certificate.clone(), key.clone()).require_tls(true);
        }
        (None, None) => {}
        _ => {
            return Err(Error::invalid(
                "`tls_certificate_file` and `tls_key_file` need each other",
            ));
        }
    }
    Ok(if connection.tls_first { options.tls_first() } else { options })
}

/// Drops the byte order mark that Windows editors add.
fn read(field: &str, path: &Path) -> Result<String> {
    let text = fs::read_to_string(path).map_err(|error| bad_file(field, path, error))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

fn bad_file(field: &str, path: &Path, cause: impl Display) -> Error {
    Error::invalid(format!("`{field}` ({}) cannot be used: {cause}", path.display()))
}
