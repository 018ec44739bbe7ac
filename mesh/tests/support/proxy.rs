//! A stretch of network that can be cut. What was sent meanwhile arrives late, when it is mended.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU16, Ordering};
use std::thread;
use std::time::Duration;

pub(crate) struct Proxy {
    urls: Vec<String>,
    ports: Vec<Arc<AtomicU16>>,
    is_cut: Arc<AtomicBool>,
}

impl Proxy {
    pub(crate) fn to(ports: &[u16]) -> Self {
        let is_cut = Arc::new(AtomicBool::new(false));
        let ports: Vec<_> = ports.iter().map(|&port| Arc::new(AtomicU16::new(port))).collect();
        let listen = |port: &Arc<AtomicU16>| {
            let port = port.clone();
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            let (url, is_cut) =
                (format!("nats://{}", listener.local_addr().unwrap()), is_cut.clone());
            thread::spawn(move || {
                for node in listener.incoming().flatten() {
                    if let Ok(broker) =
                        TcpStream::connect(("127.0.0.1", port.load(Ordering::Relaxed)))
                    {
                        forward(&node, &broker, is_cut.clone());
                        forward(&broker, &node, is_cut.clone());
                    }
                }
            });
            url
        };
        Self { urls: ports.iter().map(listen).collect(), ports, is_cut }
    }

    pub(crate) fn urls(&self) -> String {
        self.urls.join(",")
    }

    /// For new connections to its first URL.
    pub(crate) fn redirect(&self, port: u16) {
        self.ports[0].store(port, Ordering::Relaxed);
    }

    pub(crate) fn set_cut(&self, is_cut: bool) {
        self.is_cut.store(is_cut, Ordering::Relaxed);
    }
}

fn forward(from: &TcpStream, to: &TcpStream, is_cut: Arc<AtomicBool>) {
    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
    _ = to.set_nodelay(true);
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        loop {
            let count = from.read(&mut buffer).unwrap_or(0);
            while is_cut.load(Ordering::Relaxed) {
                thread::sleep(Duration::from_millis(10));
            }
            if count == 0 || to.write_all(&buffer[..count]).is_err() {
                break;
            }
        }
        _ = to.shutdown(Shutdown::Write);
    });
}
