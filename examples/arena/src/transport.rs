//! One end of a connection: renet's reliable and unreliable channels, over a UDP socket.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use renet::{ChannelConfig, ConnectionConfig, RenetClient, SendType};

use crate::bad_network::BadNetwork;
use crate::game::TICKS_PER_SECOND;
use crate::protocol::Message;

pub const UNRELIABLE: u8 = 0;
const RELIABLE: u8 = 1;
const TICK: Duration = Duration::from_nanos(1_000_000_000 / TICKS_PER_SECOND as u64);

/// A socket that only this machine can reach.
pub fn bind() -> Result<Rc<UdpSocket>> {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).context("cannot open a UDP socket")?;
    // Only so that a firewall gives an error, where it would hang the run.
    socket.set_read_timeout(Some(Duration::from_secs(60)))?;
    Ok(Rc::new(socket))
}

pub struct Connection {
    pub renet: RenetClient,
    pub network: BadNetwork,
    /// UDP payloads, lost ones included.
    pub bytes_sent: u64,
    socket: Rc<UdpSocket>,
    peer: SocketAddr,
    channels_in: usize,
}

impl Connection {
    /// The server's end and the client's. A real game learns the client's address in a handshake.
    pub fn pair(server: &Rc<UdpSocket>, networks: [BadNetwork; 2]) -> Result<(Self, Self)> {
        let channel = |channel_id, max_memory_usage_bytes, send_type| ChannelConfig {
            channel_id,
            max_memory_usage_bytes,
            send_type,
        };
        // Updates wait for lost events, so these are repeated without waiting for a round trip.
        let resend_time = TICK;
        let down = vec![
            channel(UNRELIABLE, 1 << 20, SendType::Unreliable),
            channel(RELIABLE, 1 << 20, SendType::ReliableOrdered { resend_time }),
        ];
        // Below renet's slice of 1,200 bytes, so that it drops every sliced message unread. Version
        // 2.0 panics on a slice whose index is out of range.
        let up = vec![channel(UNRELIABLE, 1000, SendType::Unreliable)];
        let (client, [downward, upward]) = (bind()?, networks);
        Ok((
            Self::new(server.clone(), client.local_addr()?, (down.clone(), up.clone()), downward),
            Self::new(client, server.local_addr()?, (up, down), upward),
        ))
    }

    fn new(
        socket: Rc<UdpSocket>,
        peer: SocketAddr,
        (outgoing, incoming): (Vec<ChannelConfig>, Vec<ChannelConfig>),
        network: BadNetwork,
    ) -> Self {
        let channels_in = incoming.len();
        let mut renet = RenetClient::new(ConnectionConfig {
            client_channels_config: outgoing,
            server_channels_config: incoming,
            ..Default::default()
        });
        renet.set_connected();
        Self { renet, network, bytes_sent: 0, socket, peer, channels_in }
    }

    pub fn send(&mut self, message: &Message) {
        let channel = if matches!(message, Message::Events { .. }) { RELIABLE } else { UNRELIABLE };
        self.renet.send_message(channel, message.to_bytes());
    }

    /// Lets one tick pass, and says how many datagrams it put on the socket.
    pub fn flush(&mut self) -> Result<usize> {
        self.renet.update(TICK);
        for packet in self.renet.get_packets_to_send() {
            self.bytes_sent += packet.len() as u64;
            self.network.push(packet);
        }
        let due = self.network.advance();
        for packet in &due {
            self.socket.send_to(packet, self.peer).context("cannot send a datagram")?;
        }
        Ok(due.len())
    }

    /// Waits for the datagrams that the peer has just flushed, so that timing changes no result. A
    /// real server reads until its socket would block, and picks the connection by the sender.
    pub fn wait_for(&mut self, mut datagrams: usize) -> Result<()> {
        let mut buffer = [0; 1500];
        while datagrams > 0 {
            match self.socket.recv_from(&mut buffer) {
                Ok((length, sender)) if sender == self.peer => {
                    self.renet.process_packet(&buffer[..length]);
                    datagrams -= 1;
                }
                Ok(_from_a_stranger) => {}
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => bail!("a datagram on loopback did not arrive: {error}"),
            }
        }
        Ok(())
    }

    /// An error means that the peer broke the protocol.
    pub fn receive(&mut self) -> Result<Vec<Message>> {
        if let Some(reason) = self.renet.disconnect_reason() {
            bail!("the transport gave up: {reason}");
        }
        let mut messages = Vec::new();
        for channel in (0..self.channels_in as u8).rev() {
            while let Some(bytes) = self.renet.receive_message(channel) {
                messages.push(Message::from_bytes(&bytes).context("a message is malformed")?);
            }
        }
        Ok(messages)
    }
}
