//! What all nodes of a mesh must agree on: where the zones are, and how numbers become whole steps.
//! With it go the node's own radius and margin, which are not stored.

use nearcast::world::{Axes, Reach, World, WorldOptions};
use serde::{Deserialize, Serialize};

use crate::format::record::Rules;
use crate::map::{MAX_ZONES, ZoneBounds};
use crate::{Error, Options, Result};

/// A `World` takes fewer steps than this.
const STEP_LIMIT: f64 = (1 << 30) as f64;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Layout {
    origin: [f64; 2],
    zone_size: f64,
    pub(crate) columns: u32,
    pub(crate) rows: u32,
    /// Which of x, y and z count for distance.
    axes: [bool; 3],
    steps_per_unit: f64,
    #[serde(skip)]
    pub(crate) view: View,
}

/// The settings of a world that may differ between nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct View {
    pub(crate) radius: f64,
    pub(crate) margin: f64,
}

impl Layout {
    pub(crate) fn new(options: &Options) -> Result<Self> {
        let (map, world) = (options.map, options.world);
        let mut unthreaded: WorldOptions = world;
        unthreaded.threads = 1;
        World::new(&unthreaded)?;
        if !(map.zone_size.is_finite() && map.zone_size > 0.0) {
            return Err(Error::invalid("`zone_size` must be finite and above 0"));
        }
        if !map.origin.iter().all(|value| value.is_finite()) {
            return Err(Error::invalid("`origin` must be finite"));
        }
        if !(1..=MAX_ZONES).contains(&map.columns.saturating_mul(map.rows)) {
            return Err(Error::invalid(format!("`columns` times `rows` must be 1 to {MAX_ZONES}")));
        }
        Ok(Self {
            origin: map.origin,
            zone_size: map.zone_size,
            columns: map.columns,
            rows: map.rows,
            axes: [true, world.axes != Axes::Xz, world.axes != Axes::Xy],
            steps_per_unit: f64::from(1_u32 << world.precision.max(0))
                / f64::from(1_u32 << (-world.precision).max(0)),
            view: View { radius: world.radius, margin: world.margin },
        })
    }

    pub(crate) fn with_view(self, view: View) -> Self {
        Self { view, ..self }
    }

    pub(crate) fn zone_count(&self) -> u32 {
        self.columns * self.rows
    }

    fn ground(&self, position: [f64; 3]) -> [f64; 2] {
        [position[0], if self.axes[2] { position[2] } else { position[1] }]
    }

    /// The cast saturates, which puts what lies before the origin in the first cell.
    fn cell(&self, axis: usize, value: f64) -> u32 {
        let last = [self.columns, self.rows][axis] - 1;
        (((value - self.origin[axis]) / self.zone_size) as u32).min(last)
    }

    pub(crate) fn zone_of(&self, position: [f64; 3]) -> u32 {
        let [x, y] = self.ground(position);
        self.cell(1, y) * self.columns + self.cell(0, x)
    }

    /// The zones that touch a square around a position.
    pub(crate) fn zones_near(&self, position: [f64; 3], range: f64) -> impl Iterator<Item = u32> {
        let point = self.ground(position);
        let span =
            |axis| self.cell(axis, point[axis] - range)..=self.cell(axis, point[axis] + range);
        let (columns, rows, width) = (span(0), span(1), self.columns);
        rows.flat_map(move |row| columns.clone().map(move |column| row * width + column))
    }

    pub(crate) fn bounds(&self, zone: u32) -> ZoneBounds {
        let cell = [zone % self.columns, zone / self.columns];
        let corner = |offset| {
            [0, 1].map(|axis| self.origin[axis] + f64::from(cell[axis] + offset) * self.zone_size)
        };
        ZoneBounds { min: corner(0), max: corner(1) }
    }

    /// Cuts toward zero, as a `World` does, so a gateway's world decides as one with all entities would.
    pub(crate) fn steps(&self, position: [f64; 3]) -> [i32; 3] {
        position.map(|value| (value * self.steps_per_unit) as i32)
    }

    pub(crate) fn position(&self, steps: [i32; 3]) -> [f64; 3] {
        steps.map(|value| f64::from(value) / self.steps_per_unit)
    }

    pub(crate) fn check_position(&self, position: [f64; 3]) -> Result<()> {
        if position.iter().all(|value| (value * self.steps_per_unit).abs() < STEP_LIMIT) {
            return Ok(());
        }
        Err(Error::invalid(
            "`position` must be finite and within 2^30 steps of 0; a lower precision reaches farther",
        ))
    }

    pub(crate) fn check_rules(&self, rules: &Rules) -> Result<()> {
        if rules.radius == 0.0 || (1.0..STEP_LIMIT).contains(&(rules.radius * self.steps_per_unit))
        {
            return Ok(());
        }
        Err(Error::invalid("`radius` must be 0, or from one step to 2^30 steps"))
    }

    /// Whether a root may be seen by players whose gateway does not watch its zone.
    pub(crate) fn is_wide(&self, rules: &Rules) -> bool {
        rules.reach != Reach::Near || rules.radius > self.view.radius
    }
}
