//! The caller's units, and the model's whole steps.

use super::model::{EDGE, Point};

#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub(super) steps_per_unit: f64,
    /// Which axes count.
    pub(super) axes: [bool; 3],
    pub(super) origin: Point,
}

impl Scale {
    fn steps(&self, value: f64) -> Option<i64> {
        let steps = (value * self.steps_per_unit).trunc();
        (steps.abs() <= EDGE as f64).then_some(steps as i64)
    }

    pub(super) fn length(&self, value: f64) -> Option<i64> {
        self.steps(value).filter(|_| value >= 0.0)
    }

    /// 0 means none, so nothing else may be cut to 0.
    pub(super) fn own_radius(&self, value: f64) -> Option<i64> {
        self.length(value).filter(|&steps| steps > 0 || value == 0.0)
    }

    pub(super) fn point(&self, position: [f64; 3]) -> Option<Point> {
        let mut point = [0; 3];
        for (axis, steps) in position.map(|value| self.steps(value)).into_iter().enumerate() {
            // An axis that does not count has no origin, and matters only as a move to update.
            point[axis] =
                if self.axes[axis] { steps? + self.origin[axis] } else { steps.unwrap_or(0) };
        }
        point.iter().all(|steps| steps.abs() <= EDGE).then_some(point)
    }

    /// With 0 on an axis that does not count.
    pub(super) fn flattened(&self, point: Point) -> Point {
        [0, 1, 2].map(|axis| if self.axes[axis] { point[axis] } else { 0 })
    }

    pub(super) fn units(&self, steps: i64) -> f64 {
        steps as f64 / self.steps_per_unit
    }

    pub(super) fn position(&self, point: Point) -> [f64; 3] {
        [0, 1, 2].map(|axis| self.units(point[axis] - self.origin[axis]))
    }
}
