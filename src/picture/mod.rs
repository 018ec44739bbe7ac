//! Draws who sees what, from above, as SVG.
//!
//! A picture has an overview, and a close-up if you choose an observer or a gateway. Where there is
//! too much to draw one by one, it shades cells by their load, so its size has a fixed limit.
//! Drawing reads every entity and allocates: it is for people, not for every tick. The look may
//! change between releases.
//!
//! ```
//! use nearcast::picture::{self, PictureOptions};
//! use nearcast::world::{Focus, ObserverId, World};
//!
//! let mut world = World::new(&Default::default())?;
//! world.add_observer(ObserverId(1), &Default::default())?;
//! world.set_foci(ObserverId(1), &[Focus::at([0.0; 3])])?;
//!
//! let mut options = PictureOptions::default();
//! options.observer = ObserverId(1);
//! assert!(picture::of_world(&world, &options)?.starts_with("<svg"));
//! # Ok::<(), nearcast::Error>(())
//! ```

mod cells;
mod chart;
mod frame;
mod page;
mod panel;
mod sources;
mod svg;

pub use sources::{of_index, of_world};

use crate::region::Salt;
use crate::world::ObserverId;

/// Every picture has fewer bytes than this.
pub const MAX_BYTES: usize = 1 << 20;

/// What to show. Start from the default and set fields.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PictureOptions {
    /// For a world: the observer to show close up, with what it holds.
    pub observer: ObserverId,
    /// For a world: the scope to show. A chosen observer's own scope beats it.
    pub scope: u64,
    /// For an index: the gateway to show close up, with what it subscribes to.
    pub gateway: Option<i32>,
    /// For an index: the salt of the scope to show.
    pub salt: Salt,
    /// The middle of the overview, as x and z (or y, where the ground is x and y). Needs a `span`.
    pub center: [f64; 2],
    /// The overview's width. The default, 0, fits everything but far outliers.
    pub span: f64,
}
