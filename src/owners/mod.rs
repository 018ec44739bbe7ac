//! Matches parts to their owners by transform or by curve.
//!
//! A part that is queued in the same frame as its owner cannot hold the owner's id, so it holds an
//! [`OwnerDefinition`]: "my owner is this prefab, at this place". Once everything exists, one call
//! to [`Resolver::find`] turns definitions into ids.
//!
//! ```
//! use nearcast::EntityId;
//! use nearcast::owners::{OwnerCandidate, OwnerDefinition, OwnerMatch, OwnerResult, Resolver};
//!
//! const ROAD: u64 = 7;
//! let roads = [
//!     OwnerCandidate::from_curve(EntityId(1), ROAD, [0.0, 0.0, 0.0], [50.0, 0.0, 0.0]),
//!     OwnerCandidate::from_curve(EntityId(2), ROAD, [50.0, 3.0, 0.0], [90.0, 4.0, 0.0]),
//! ];
//! // The lamp was described before its road was fitted to the terrain.
//! let lamp = OwnerDefinition::for_curve(ROAD, [50.0, 0.0, 0.0], [90.0, 0.0, 0.0]);
//!
//! let mut results = [OwnerResult::default()];
//! Resolver::default().find(&roads, &[lamp], &mut results)?;
//! assert_eq!(results[0].owner, EntityId(2));
//! assert_eq!(results[0].matched, OwnerMatch::Nearest);
//! # Ok::<(), nearcast::Error>(())
//! ```

mod check;
mod exact;
mod index;
mod metric;
mod nearest;
mod rows;
mod scan;
mod split;
mod tree;

use std::fmt;

use crate::memory::{check_rows, reserve};
use crate::pool::Pool;
use crate::system::with_default_floats;
use crate::{Error, Result, UpAxis};
use index::Index;
pub use rows::{OwnerCandidate, OwnerDefinition, OwnerMatch, OwnerResult};

/// The settings of a [`Resolver`]. Start from the default.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ResolverOptions {
    /// What a difference in height is multiplied by in a distance: 0 to 1, by default 0.001.
    pub y_scale: f32,
    /// The axis that `y_scale` applies to. The default is [`UpAxis::Y`].
    pub up_axis: UpAxis,
    /// How many threads work on a large batch, the caller's included: 1 to
    /// [`MAX_THREADS`](crate::MAX_THREADS). The default, 1, starts none. Never changes an answer.
    pub threads: usize,
}

impl Default for ResolverOptions {
    fn default() -> Self {
        Self { y_scale: 0.001, up_axis: UpAxis::Y, threads: 1 }
    }
}

/// Scratch memory and threads for [`find`](Self::find). No answer depends on an earlier call.
#[derive(Default)]
pub struct Resolver {
    options: ResolverOptions,
    pool: Pool,
    index: Index,
}

impl Resolver {
    /// Makes a resolver, and starts its threads.
    ///
    /// # Errors
    ///
    /// If an option is out of range.
    pub fn new(options: &ResolverOptions) -> Result<Self> {
        let mut resolver = Self::default();
        resolver.configure(options)?;
        Ok(resolver)
    }

    /// Replaces the options. Threads are started or joined only if their count changes.
    ///
    /// # Errors
    ///
    /// If an option is out of range. Nothing changes then.
    pub fn configure(&mut self, options: &ResolverOptions) -> Result<()> {
        if !with_default_floats(|| (0.0..=1.0).contains(&options.y_scale)) {
            return Err(Error::invalid("y_scale", "must be from 0 to 1"));
        }
        if options.threads != self.options.threads {
            self.pool = Pool::new(options.threads)?;
        }
        self.options = *options;
        Ok(())
    }

    /// The options in force.
    pub fn options(&self) -> ResolverOptions {
        self.options
    }

    /// Answers `definitions[i]` in `results[i]`, by the first rule of [`OwnerMatch`] that finds an
    /// owner. Ties go to the first in `owners`. Results past the last definition are left alone.
    ///
    /// # Errors
    ///
    /// No result is written if `results` is too short, an array has more than
    /// [`MAX_BATCH_ROWS`](crate::MAX_BATCH_ROWS), or memory runs out. Nor if a row has an unknown
    /// flag, an owner's id is 0, or a number is NaN or beyond ±2^60; the error then names the row.
    pub fn find(
        &mut self,
        owners: &[OwnerCandidate],
        definitions: &[OwnerDefinition],
        results: &mut [OwnerResult],
    ) -> Result<()> {
        let mut written = 0;
        self.find_into(owners, definitions, results.len(), &mut |next| {
            results[written..][..next.len()].copy_from_slice(next);
            written += next.len();
        })
    }

    /// [`Self::find`] for a buffer with `capacity` for results, which `append` is given in order.
    pub(crate) fn find_into(
        &mut self,
        owners: &[OwnerCandidate],
        definitions: &[OwnerDefinition],
        capacity: usize,
        append: &mut dyn FnMut(&[OwnerResult]),
    ) -> Result<()> {
        with_default_floats(|| {
            check_rows("owners", owners.len())?;
            check_rows("definitions", definitions.len())?;
            if capacity < definitions.len() {
                return Err(Error::invalid("results", "must be at least as long as `definitions`"));
            }
            check::definitions(definitions)?;

            if scan::is_faster(owners.len(), definitions.len()) {
                self.index.note_demand(0);
                return scan::find(owners, definitions, &self.options, append);
            }
            check::owners(owners)?;
            self.index.note_demand(owners.len() + definitions.len());
            append(self.index.find(owners, definitions, &self.options, &mut self.pool)?);
            Ok(())
        })
    }
}

impl fmt::Debug for Resolver {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Resolver").field("options", &self.options).finish_non_exhaustive()
    }
}

/// Readies a scratch vector for up to `capacity` items.
fn empty_with_capacity<T>(items: &mut Vec<T>, capacity: usize) -> Result<()> {
    items.clear();
    reserve(items, capacity)
}
