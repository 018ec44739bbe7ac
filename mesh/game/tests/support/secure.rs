//! A broker that wants TLS, a client's certificate and a password, all made for one run with `openssl`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::broker::Broker;

pub struct SecureBroker {
    broker: Broker,
    folder: PathBuf,
    pub password: String,
}

impl SecureBroker {
    /// `folder` also gets `stranger.pem`, an authority that has signed nothing.
    pub fn start(program: &Path, folder: &Path) -> Result<Self> {
        let openssl = |arguments: &str| {
            let run =
                Command::new("openssl").args(arguments.split(' ')).current_dir(folder).output();
            let run = run.context("cannot start openssl")?;
            ensure!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
            Ok(String::from_utf8(run.stdout)?)
        };
        let certificate = |name: &str, more: &str| {
            let new_key = "req -x509 -days 1 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";
            openssl(&format!("{new_key} -subj /CN={name} -keyout {name}.key -out {name}.pem{more}"))
        };
        let signed = " -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE \
                      -addext subjectAltName=IP:127.0.0.1";
        for (name, more) in [("ca", ""), ("stranger", ""), ("server", signed), ("node", signed)] {
            certificate(name, more)?;
        }
        let password = openssl("rand -hex 16")?.trim().to_owned();
        let settings = format!(
            "authorization {{ user: game, password: \"{password}\", timeout: 20 }}\n\
             tls {{ cert_file: server.pem, key_file: server.key, ca_file: ca.pem, verify: true, timeout: 20 }}\n"
        );
        let broker = Broker::start(program, folder, &settings)?;
        Ok(Self { broker, folder: folder.to_owned(), password })
    }

    /// Gives a node all that it needs, as NATS's own tools take it.
    pub fn introduce(&self, node: &mut Command) {
        self.broker.introduce(node);
        node.env("NATS_USER", "game").env("NATS_PASSWORD", &self.password);
        for (name, file) in
            [("NATS_CA", "ca.pem"), ("NATS_CERT", "node.pem"), ("NATS_KEY", "node.key")]
        {
            node.env(name, self.folder.join(file));
        }
    }
}
