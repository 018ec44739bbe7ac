//! The messages between nodes. Any of them may be lost.

use std::fmt;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::record::{Handover, Record};
use super::{Malformed, as_bytes, decode, require, try_items};
use crate::MAX_STATE_BYTES;
use crate::layout::{Layout, View};

/// Who a message is for: the end of its subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Address {
    /// The worker that holds a zone.
    Zone(u32),
    /// The gateways that watch a zone.
    Near(u32),
    /// Every gateway.
    Wide,
    Gateway(u64),
    /// The gateway that serves a player.
    Player(u64),
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Zone(zone) => write!(formatter, "zone.{zone}"),
            Self::Near(zone) => write!(formatter, "near.{zone}"),
            Self::Wide => formatter.write_str("wide"),
            Self::Gateway(gateway) => write!(formatter, "gateway.{gateway}"),
            Self::Player(player) => write!(formatter, "player.{player}"),
        }
    }
}

/// A numbered series of frames. Each zone has one for what is seen from afar, and one for the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Channel {
    pub(crate) zone: u32,
    pub(crate) is_wide: bool,
}

impl Channel {
    pub(crate) fn near(zone: u32) -> Self {
        Self { zone, is_wide: false }
    }

    pub(crate) fn both(zone: u32) -> [Self; 2] {
        [false, true].map(|is_wide| Self { zone, is_wide })
    }

    /// Below twice the count of zones.
    pub(crate) fn index(self) -> usize {
        self.zone as usize * 2 + usize::from(self.is_wide)
    }

    pub(crate) fn address(self) -> Address {
        if self.is_wide { Address::Wide } else { Address::Near(self.zone) }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Message {
    Frame(Frame),
    /// A player owns something in this zone.
    Locate {
        zone: u32,
    },
    /// A gateway wants the zone's frames for a while longer.
    Watch {
        zone: u32,
    },
    /// A gateway wants a snapshot.
    Resync {
        channel: Channel,
        gateway: u64,
    },
    Input {
        player: u64,
        entity: u64,
        bytes: Bytes,
    },
    Handover(Handover),
    /// Zone `to` has stored the handovers from zone `from` up to this number.
    Receipt {
        from: u32,
        to: u32,
        number: u64,
    },
    /// A worker's radius and margin, which say how far from a zone its near channel can matter.
    View(View),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Frame {
    pub(crate) channel: Channel,
    pub(crate) term: u64,
    /// Counts within a term. A snapshot has the number of the last frame that it includes.
    pub(crate) number: u64,
    pub(crate) is_snapshot: bool,
    /// A list of [`Event`].
    pub(crate) events: Bytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Event<'a> {
    Put(#[serde(borrow)] Record<'a>),
    Move {
        id: u64,
        steps: [i32; 3],
    },
    State {
        id: u64,
        #[serde(serialize_with = "as_bytes")]
        state: &'a [u8],
    },
    /// It has gone to another channel, of the zone `to`.
    Left {
        id: u64,
        to: u32,
    },
    /// It has gone from the game.
    Removed {
        id: u64,
    },
}

impl Message {
    /// Checks all of it, so that no later step can meet half a message.
    pub(crate) fn decode(bytes: &[u8], layout: &Layout) -> Result<Self, Malformed> {
        let message = decode(bytes)?;
        let check_zone = |zone| require(zone < layout.zone_count());
        match &message {
            Self::Frame(frame) => {
                check_zone(frame.channel.zone)?;
                try_items::<Event>(&frame.events).try_for_each(|event| event?.check(layout))
            }
            Self::Locate { zone } | Self::Watch { zone } => check_zone(*zone),
            Self::Resync { channel, .. } => check_zone(channel.zone),
            Self::Input { bytes, .. } => require(bytes.len() <= MAX_STATE_BYTES),
            Self::Handover(handover) => handover.check(layout),
            Self::Receipt { from, to, .. } => check_zone(*from.max(to)),
            Self::View(View { radius, margin }) => {
                require([radius, margin].iter().all(|value| (0.0..f64::INFINITY).contains(value)))
            }
        }?;
        Ok(message)
    }

    /// About how much memory it takes in a queue.
    pub(crate) fn size(&self) -> usize {
        let payload = match self {
            Self::Frame(frame) => frame.events.len(),
            Self::Input { bytes, .. } => bytes.len(),
            Self::Handover(handover) => handover.records.len(),
            _ => 0,
        };
        size_of::<Self>() + payload
    }
}

impl Event<'_> {
    fn check(&self, layout: &Layout) -> Result<(), Malformed> {
        match self {
            Self::Put(record) => record.check(layout),
            Self::Move { steps, .. } => {
                require(layout.check_position(layout.position(*steps)).is_ok())
            }
            Self::State { state, .. } => require(state.len() <= MAX_STATE_BYTES),
            Self::Left { to, .. } => require(*to < layout.zone_count()),
            Self::Removed { .. } => Ok(()),
        }
    }
}
