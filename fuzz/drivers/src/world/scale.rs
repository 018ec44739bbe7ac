//! The caller's units, and the model's whole steps.

use super::model::Point;

pub(super) const EDGE: i64 = (1 << 30) - 1;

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
        for axis in (0..3).filter(|&axis| self.axes[axis]) {
            point[axis] = self.steps(position[axis])? + self.origin[axis];
        }
        point.iter().all(|steps| steps.abs() <= EDGE).then_some(point)
    }

    pub(super) fn units(&self, steps: i64) -> f64 {
        steps as f64 / self.steps_per_unit
    }

    pub(super) fn position(&self, point: Point) -> [f64; 3] {
        [0, 1, 2].map(|axis| self.units(point[axis] - self.origin[axis]))
    }
}
