//! Runs the `nats-server` that `NATS_SERVER` names, or else the one on `PATH`.

use std::net::TcpListener;
use std::process::{self, Command};
use std::sync::atomic::{AtomicU32, Ordering};
use std::{env, fs};

use async_nats::jetstream;
use nearcast_mesh::Options;
use tempfile::TempDir;

use super::{Process, wait_until};

pub(crate) struct Broker {
    pub(crate) process: Process,
    pub(crate) port: u16,
    folder: TempDir,
}

/// Below the ports that the system hands out, so that it is still free when a server restarts.
fn free_port() -> u16 {
    static TRIED: AtomicU32 = AtomicU32::new(0);
    loop {
        let offset = (process::id() % 200 * 50 + TRIED.fetch_add(1, Ordering::Relaxed)) % 10_000;
        let port = 21_000 + offset as u16;
        if TcpListener::bind(("127.0.0.1", port)).is_ok() {
            return port;
        }
    }
}

impl Broker {
    pub(crate) fn start() -> Self {
        Self::with_config("jetstream { store_dir: store }")
    }

    pub(crate) fn with_config(config: &str) -> Self {
        let (folder, port) = (TempDir::new().unwrap(), free_port());
        let config = format!("listen: \"127.0.0.1:{port}\"\nlog_file: log\n{config}\n");
        fs::write(folder.path().join("config"), config).unwrap();
        Self { process: run(&folder), port, folder }
    }

    /// Three servers, named `0`, `1` and `2`.
    pub(crate) fn cluster() -> [Self; 3] {
        let ports = [(); 3].map(|()| free_port());
        let routes = ports.map(|port| format!("\"nats://127.0.0.1:{port}\"")).join(", ");
        [0, 1, 2].map(|name| {
            let listen = format!("\"127.0.0.1:{}\"", ports[name]);
            Self::with_config(&format!(
                "server_name: \"{name}\"\njetstream {{ store_dir: store }}\n\
                 cluster {{ name: test, listen: {listen}, routes: [{routes}] }}"
            ))
        })
    }

    pub(crate) fn restart(&mut self) {
        self.process.kill();
        self.process = run(&self.folder);
    }

    pub(crate) fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    /// For a map of two zones side by side, which meet at x = 1,000.
    pub(crate) fn options(&self) -> Options {
        super::show_logs();
        let mut options = Options::default();
        options.connection.servers = self.url();
        options.connection.timeout = super::PATIENCE;
        (options.map.origin, options.map.zone_size) = ([0.0; 2], 1000.0);
        (options.map.columns, options.map.rows) = (2, 1);
        options
    }

    /// Talks to the broker as NATS's own tools would.
    pub(crate) fn with_client<T>(
        &self,
        act: impl AsyncFnOnce(async_nats::Client, jetstream::Context) -> T,
    ) -> T {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let client = async_nats::connect(self.url()).await.unwrap();
            act(client.clone(), jetstream::new(client)).await
        })
    }
}

fn run(folder: &TempDir) -> Process {
    let log = folder.path().join("log");
    _ = fs::remove_file(&log);
    let program = env::var_os("NATS_SERVER").unwrap_or("nats-server".into());
    let mut process =
        Process::start(Command::new(program).args(["-c", "config"]).current_dir(folder));
    wait_until("the broker is ready", || {
        let log = fs::read_to_string(&log).unwrap_or_default();
        assert!(!process.has_ended(), "the broker stopped:\n{log}");
        log.contains("Server is ready")
    });
    process
}
