//! The spatial indexes, behind what the glue asks of them.

mod flat;
mod grid;
mod kd_tree;

use std::num::NonZeroUsize;

use anyhow::Result;

pub use flat::FlatSpatial;
pub use grid::SortedGrid;
pub use kd_tree::Kiddo;

/// In metres, on the ground.
pub type Point = [f32; 2];

/// Slots are small numbers, and are used again.
pub trait Index {
    fn insert(&mut self, slot: u32, point: Point);

    fn remove(&mut self, slot: u32);

    fn set_position(&mut self, slot: u32, point: Point);

    /// Called once a tick, between the changes and the queries.
    fn commit(&mut self) -> Result<()>;

    /// Appends the slots within the radius.
    fn find(&self, centre: Point, radius: f32, found: &mut Vec<u32>);
}

/// An index that can also give the nearest few.
pub trait Nearest: Index {
    /// Appends the nearest `most` slots within the radius, nearest first.
    fn find_nearest(
        &mut self,
        centre: Point,
        radius: f32,
        most: NonZeroUsize,
        found: &mut Vec<u32>,
    );
}

fn squared_distance(point: Point, centre: Point) -> f32 {
    let (x, y) = (point[0] - centre[0], point[1] - centre[1]);
    x * x + y * y
}

/// Keeps those within the radius with no branch, which the processor could not predict.
fn append_within(
    entries: impl ExactSizeIterator<Item = (u32, Point)>,
    centre: Point,
    radius: f32,
    found: &mut Vec<u32>,
) {
    let mut count = found.len();
    found.resize(count + entries.len(), 0);
    for (slot, point) in entries {
        found[count] = slot;
        count += usize::from(squared_distance(point, centre) <= radius * radius);
    }
    found.truncate(count);
}

/// Sets a slot's value, and lengthens the column if it must.
fn put<T: Clone + Default>(column: &mut Vec<T>, slot: u32, value: T) {
    column.resize(column.len().max(slot as usize + 1), T::default());
    column[slot as usize] = value;
}
