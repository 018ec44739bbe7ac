//! The bytes that nodes send and store, in postcard's encoding. The order of fields and variants in
//! this module's types is the format, so a change needs a new version.

pub(crate) mod parts;
pub(crate) mod record;
pub(crate) mod stored;
pub(crate) mod wire;

use std::{fmt, iter};

use serde::{Deserialize, Serialize};

/// Why bytes were not accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Malformed {
    Version(u8),
    Oversized,
    Content,
}

impl fmt::Display for Malformed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Version(version) => write!(formatter, "it has the unknown version {version}"),
            Self::Oversized => formatter.write_str("it is larger than `queue_bytes`"),
            Self::Content => formatter.write_str("it is malformed"),
        }
    }
}

fn require(is_met: bool) -> Result<(), Malformed> {
    is_met.then_some(()).ok_or(Malformed::Content)
}

pub(crate) fn append(list: &mut Vec<u8>, item: &impl Serialize) {
    postcard::to_io(item, list).expect("these types always encode, and a vector takes any bytes");
}

/// How many bytes [`append`] would add.
pub(crate) fn encoded_size(item: &impl Serialize) -> usize {
    postcard::serialize_with_flavor(item, postcard::ser_flavors::Size::default())
        .expect("these types always encode")
}

fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Malformed> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(Malformed::Content),
    }
}

/// Splits off the two letters that name a format, and its version.
fn after_header(bytes: &[u8], header: [u8; 3]) -> Result<&[u8], Malformed> {
    let (found, rest) = bytes.split_first_chunk::<3>().ok_or(Malformed::Content)?;
    require(found[..2] == header[..2])?;
    if found[2] == header[2] { Ok(rest) } else { Err(Malformed::Version(found[2])) }
}

/// The items of a list that [`append`] made. It ends after the first bad one.
fn try_items<'a, T: Deserialize<'a>>(
    mut list: &'a [u8],
) -> impl Iterator<Item = Result<T, Malformed>> {
    iter::from_fn(move || {
        let taken = (!list.is_empty()).then(|| postcard::take_from_bytes(list))?;
        list = taken.as_ref().map_or(&[], |&(_, rest)| rest);
        Some(taken.map(|(item, _)| item).map_err(|_| Malformed::Content))
    })
}

/// The same, for a list that has been checked.
pub(crate) fn items<'a, T: Deserialize<'a>>(list: &'a [u8]) -> impl Iterator<Item = T> {
    try_items(list).flatten()
}

/// Serde would otherwise write a slice a byte at a time.
fn as_bytes<S: serde::Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}
