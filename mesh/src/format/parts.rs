//! Splits a message to fit the broker's limit, and puts it together again.

use std::borrow::Cow;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::wire::Address;
use super::{Malformed, after_header, append, as_bytes, decode, require};

/// The last byte is the version of the whole wire format.
const HEADER: [u8; 3] = *b"NW\x01";
const MOST_UNFINISHED: usize = 1024;

#[derive(Serialize, Deserialize)]
struct Part<'a> {
    sender: u64,
    /// Counts the sender's messages.
    message: u64,
    length: u64,
    offset: u64,
    #[serde(serialize_with = "as_bytes")]
    bytes: &'a [u8],
}

pub(crate) fn split(
    sender: u64,
    message: u64,
    whole: &[u8],
    part_bytes: usize,
) -> impl Iterator<Item = Vec<u8>> {
    whole.chunks(part_bytes).enumerate().map(move |(index, bytes)| {
        let (length, offset) = (whole.len() as u64, (index * part_bytes) as u64);
        let mut part = Vec::with_capacity(bytes.len() + 48);
        part.extend(HEADER);
        append(&mut part, &Part { sender, message, length, offset, bytes });
        part
    })
}

/// NATS keeps the order of one sender's parts on one subject, so each such pair has at most one
/// unfinished message.
#[derive(Debug)]
pub(crate) struct Assembler {
    /// Oldest first, each with its number.
    unfinished: IndexMap<(u64, Address), (u64, Vec<u8>), RandomState>,
    held_bytes: usize,
    most_bytes: usize,
}

impl Assembler {
    pub(crate) fn new(most_bytes: usize) -> Self {
        Self { unfinished: IndexMap::default(), held_bytes: 0, most_bytes }
    }

    /// Returns the message that this part completes. One that misses a part is lost.
    pub(crate) fn add<'a>(
        &mut self,
        address: Address,
        part: &'a [u8],
    ) -> Result<Option<Cow<'a, [u8]>>, Malformed> {
        let Part { sender, message, length, offset, bytes } = decode(after_header(part, HEADER)?)?;
        if length > self.most_bytes as u64 {
            return Err(Malformed::Oversized);
        }
        require(offset.saturating_add(bytes.len() as u64) <= length)?;
        let earlier = self.unfinished.shift_remove(&(sender, address));
        self.held_bytes -= earlier.as_ref().map_or(0, |(_, start)| start.len());
        let mut whole = match earlier {
            _ if bytes.len() as u64 == length => return Ok(Some(Cow::Borrowed(bytes))),
            _ if offset == 0 => Vec::new(),
            Some((number, start)) if number == message && start.len() as u64 == offset => start,
            _ => return Ok(None),
        };
        whole.extend_from_slice(bytes);
        if whole.len() as u64 == length {
            return Ok(Some(Cow::Owned(whole)));
        }
        self.held_bytes += whole.len();
        self.unfinished.insert((sender, address), (message, whole));
        while (self.held_bytes > self.most_bytes || self.unfinished.len() > MOST_UNFINISHED)
            && let Some((_, (_, oldest))) = self.unfinished.shift_remove_index(0)
        {
            self.held_bytes -= oldest.len();
        }
        Ok(None)
    }
}
