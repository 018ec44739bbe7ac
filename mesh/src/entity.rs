//! What the mesh knows of an entity.

use nearcast::EntityId;
use nearcast::world::EntityOptions;

use crate::{Error, ErrorKind, Result};

/// The most bytes of state that one entity may have, or one message to it.
pub const MAX_STATE_BYTES: usize = 16 << 20;

/// An entity, as it is added to a worker and as it is read back from a worker or a gateway.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entity<'a> {
    /// Its name in the whole mesh. The game must not give it to another entity on any worker.
    pub id: EntityId,
    /// Where it is. A rider has its outermost carrier's position, so keep its place aboard in `state`.
    pub position: [f64; 3],
    /// What it rides in, or [`EntityId::NONE`].
    pub carrier: EntityId,
    /// Who may see it, as in a `World`. A rider has its outermost carrier's scope.
    pub options: EntityOptions,
    /// The game's bytes. They go to its next worker, into checkpoints, and to gateways.
    pub state: &'a [u8],
}

impl<'a> Entity<'a> {
    /// An entity with no carrier and the default options.
    pub fn new(id: EntityId, position: [f64; 3], state: &'a [u8]) -> Self {
        Self { id, position, carrier: EntityId::NONE, options: EntityOptions::default(), state }
    }
}

pub(crate) fn check_size(bytes: &[u8]) -> Result<()> {
    if bytes.len() <= MAX_STATE_BYTES {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Limit,
        format!("{} bytes are more than {MAX_STATE_BYTES}", bytes.len()),
    ))
}
