//! The messages between the server and a client, and their bytes.

use anyhow::{Result, bail, ensure};
use bytes::{Buf, BufMut};

use crate::state::{Id, Patch};

/// An input repeats this many acks, so that losing one input has nothing sent again.
pub const ACKS_PER_INPUT: usize = 8;

#[derive(Clone, Copy, Debug)]
pub enum Event {
    GetOff(Id),
    Leave(Id),
    Enter(Patch),
    Board { id: Id, carrier: Id },
}

#[derive(Clone, Debug)]
pub enum Message {
    /// From the server, reliably and in order.
    Events { tick: u32, events: Vec<Event> },
    /// From the server, unreliably. `after` is the tick of its latest `Events` for this client.
    Updates { tick: u32, after: u32, patches: Vec<Patch> },
    /// From a client, unreliably. `acks` are the ticks of the last `Updates` that it applied.
    Input { heading: [i8; 2], acks: Vec<u32> },
}

impl Message {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        match self {
            Self::Events { tick, events } => {
                bytes.put_u8(b'E');
                bytes.put_u32(*tick);
                events.iter().for_each(|event| event.write(&mut bytes));
            }
            Self::Updates { tick, after, patches } => {
                bytes.put_u8(b'U');
                bytes.put_u32(*tick);
                bytes.put_u32(*after);
                patches.iter().for_each(|patch| patch.write(&mut bytes));
            }
            Self::Input { heading, acks } => {
                bytes.put_u8(b'I');
                heading.iter().for_each(|&value| bytes.put_i8(value));
                acks.iter().for_each(|&tick| bytes.put_u32(tick));
            }
        }
        bytes
    }

    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self> {
        Ok(match bytes.try_get_u8()? {
            b'E' => Self::Events { tick: bytes.try_get_u32()?, events: rest(bytes, Event::read)? },
            b'U' => {
                let (tick, after) = (bytes.try_get_u32()?, bytes.try_get_u32()?);
                Self::Updates { tick, after, patches: rest(bytes, Patch::read)? }
            }
            b'I' => {
                let heading = [bytes.try_get_i8()?, bytes.try_get_i8()?];
                let acks = rest(bytes, |bytes| Ok(bytes.try_get_u32()?))?;
                ensure!(acks.len() <= ACKS_PER_INPUT, "an input has too many acks: {}", acks.len());
                Self::Input { heading, acks }
            }
            kind => bail!("{kind:#x} is no kind of message"),
        })
    }
}

impl Event {
    fn write(&self, bytes: &mut Vec<u8>) {
        match *self {
            Self::GetOff(id) => {
                bytes.put_u8(b'g');
                bytes.put_u16(id);
            }
            Self::Leave(id) => {
                bytes.put_u8(b'l');
                bytes.put_u16(id);
            }
            Self::Enter(patch) => {
                bytes.put_u8(b'e');
                patch.write(bytes);
            }
            Self::Board { id, carrier } => {
                bytes.put_u8(b'b');
                bytes.put_u16(id);
                bytes.put_u16(carrier);
            }
        }
    }

    fn read(bytes: &mut &[u8]) -> Result<Self> {
        Ok(match bytes.try_get_u8()? {
            b'g' => Self::GetOff(bytes.try_get_u16()?),
            b'l' => Self::Leave(bytes.try_get_u16()?),
            b'e' => Self::Enter(Patch::read(bytes)?),
            b'b' => Self::Board { id: bytes.try_get_u16()?, carrier: bytes.try_get_u16()? },
            kind => bail!("{kind:#x} is no kind of event"),
        })
    }
}

fn rest<T>(mut bytes: &[u8], read: impl Fn(&mut &[u8]) -> Result<T>) -> Result<Vec<T>> {
    std::iter::from_fn(|| (!bytes.is_empty()).then(|| read(&mut bytes))).collect()
}
