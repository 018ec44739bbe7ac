//! Adding and removing many entities in one call, which takes effect whole or not at all.

use super::{EntityOptions, ObserverId, World};
use crate::{EntityId, Error, ErrorKind, Result, memory};

impl World {
    /// [`Self::add_entity`] for each row: an id, a position and its fields.
    ///
    /// If a row is bad, or has the id of an earlier one, nothing is added. The error names the first
    /// such row.
    pub fn add_entities<I>(&mut self, rows: I) -> Result<()>
    where
        I: IntoIterator<Item = (EntityId, [f64; 3], EntityOptions)>,
        I::IntoIter: ExactSizeIterator + Clone,
    {
        let mut rows = rows.into_iter();
        memory::check_rows("ids", rows.len())?;
        let mut owned = 0;
        let bad_row = first_bad_row(rows.clone().map(|(id, position, options)| {
            owned += usize::from(options.owner != ObserverId::NONE);
            self.check_new_entity(id, position, &options).map(drop)
        }));
        self.batch_ids.check(rows.clone().map(|(id, ..)| id), bad_row, ErrorKind::Exists)?;
        self.reserve_additions(rows.len(), owned)?;
        rows.try_for_each(|(id, position, options)| self.add_entity(id, position, &options))
    }

    /// [`Self::remove_entity`] for each id, in order. A carrier and its riders may come in any order.
    ///
    /// If an id is unknown, or comes twice, nothing is removed. The error names the first such row.
    pub fn remove_entities(&mut self, ids: &[EntityId]) -> Result<()> {
        memory::check_rows("ids", ids.len())?;
        let bad_row = first_bad_row(ids.iter().map(|&id| self.entity(id).map(drop)));
        self.batch_ids.check(ids.iter().copied(), bad_row, ErrorKind::UnknownId)?;
        self.reserve_removals(ids)?;
        ids.iter().try_for_each(|&id| self.remove_entity(id))
    }
}

fn first_bad_row(outcomes: impl Iterator<Item = Result<()>>) -> Option<Error> {
    outcomes.enumerate().find_map(|(row, outcome)| Some(outcome.err()?.in_row(row)))
}

/// Scratch space for finding an id that a batch has twice: each id with its row.
#[derive(Debug, Default)]
pub(super) struct BatchIds(Vec<(EntityId, u32)>);

impl BatchIds {
    /// Fails with the earlier of `bad_row` and the first repeat. A repeat's error is of the `kind`
    /// that a second single call would get.
    fn check(
        &mut self,
        ids: impl ExactSizeIterator<Item = EntityId>,
        bad_row: Option<Error>,
        kind: ErrorKind,
    ) -> Result<()> {
        let good_rows = bad_row.and_then(|error| error.row()).unwrap_or(ids.len());
        self.0.clear();
        memory::reserve(&mut self.0, good_rows)?;
        // Unlike a hash set, this costs a small batch nothing for the room that a large one left.
        self.0.extend(ids.zip(0..).take(good_rows));
        self.0.sort_unstable();
        let repeats = self.0.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| pair[1]);
        let repeat = repeats.min_by_key(|&(_, row)| row).map(|(id, row)| {
            Error::new(kind, "entity", "is in an earlier row too")
                .with_id(id.0)
                .in_row(row as usize)
        });
        let Some(error) = repeat.or(bad_row) else { return Ok(()) };
        // No tick learns of a refused batch, so none would give its memory back.
        *self = Self::default();
        Err(error)
    }
}
