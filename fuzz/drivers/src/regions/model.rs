//! The rules of grids and keys, in floating point throughout.

use nearcast::ffi::grid::{nearcast_double3, nearcast_grid};

const HALF: f64 = 1_048_576.0;
const FAR_BIT: u64 = 1 << 63;

pub(crate) type Triple = [f64; 3];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Grid {
    pub(crate) edge: Triple,
    pub(crate) offset: Triple,
    /// Only 0 and 1 are legal.
    pub(crate) planar: u32,
}

pub(crate) fn triple(nearcast_double3 { x, y, z }: nearcast_double3) -> Triple {
    [x, y, z]
}

pub(crate) fn pack(coordinates: [i32; 3]) -> u64 {
    coordinates.iter().fold(0, |key, &field| key << 21 | field.rem_euclid(1 << 21) as u64)
}

pub(crate) fn unpack(key: u64) -> [i32; 3] {
    [42, 21, 0].map(|shift| ((key >> shift) as i32) << 11 >> 11)
}

pub(crate) fn clamp(cell: f64) -> i32 {
    cell.clamp(-HALF, HALF - 1.0) as i32
}

fn far(cell: f64) -> i32 {
    clamp((cell / 32.0).floor())
}

fn is_near(cell: &f64) -> bool {
    (-HALF..HALF).contains(cell)
}

pub(crate) fn splitmix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let value = (value ^ value >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let value = (value ^ value >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ value >> 31
}

impl From<nearcast_grid> for Grid {
    fn from(grid: nearcast_grid) -> Self {
        Self { edge: triple(grid.edge), offset: triple(grid.offset), planar: grid.planar }
    }
}

impl Grid {
    pub(crate) fn raw(self) -> nearcast_grid {
        let (edge, offset) = (self.edge.into(), self.offset.into());
        nearcast_grid { edge, offset, planar: self.planar, reserved: 0 }
    }

    pub(crate) fn axes(&self) -> &'static [usize] {
        match (self.planar, self.edge[2]) {
            (1, f64::INFINITY) => &[0, 1],
            (1, _) => &[0, 2],
            _ => &[0, 1, 2],
        }
    }

    pub(crate) fn is_valid(&self) -> bool {
        let is_good = |&axis: &usize| {
            self.edge[axis] > 0.0 && self.edge[axis].is_finite() && self.offset[axis].is_finite()
        };
        self.planar <= 1 && self.axes().iter().all(is_good)
    }

    pub(crate) fn is_position(&self, position: Triple) -> bool {
        self.axes().iter().all(|&axis| !position[axis].is_nan())
    }

    pub(crate) fn matches(&self, other: &Self, tolerance: f64) -> bool {
        let gaps = |&axis: &usize| {
            [self.edge[axis] - other.edge[axis], self.offset[axis] - other.offset[axis]]
        };
        self.axes() == other.axes()
            && self.axes().iter().flat_map(gaps).all(|gap| gap.abs() <= tolerance)
    }

    /// As the wire carries it.
    pub(crate) fn rounded(self) -> Self {
        let round = |values: Triple| values.map(|value| f64::from(value as f32));
        Self { edge: round(self.edge), offset: round(self.offset), ..self }
    }

    fn on_axes(&self, otherwise: f64, value: impl Fn(usize) -> f64) -> Triple {
        [0, 1, 2].map(|axis| if self.axes().contains(&axis) { value(axis) } else { otherwise })
    }

    pub(crate) fn cells(&self, position: Triple) -> Triple {
        self.on_axes(0.0, |axis| ((position[axis] - self.offset[axis]) / self.edge[axis]).floor())
    }

    pub(crate) fn region_of(&self, position: Triple) -> u64 {
        let cells = self.cells(position);
        if cells.iter().all(is_near) {
            pack(cells.map(clamp))
        } else {
            pack(cells.map(far)) | FAR_BIT
        }
    }

    pub(crate) fn bounds(&self, key: u64) -> (Triple, Triple) {
        let scale = if key & FAR_BIT == 0 { 1.0 } else { 32.0 };
        let min = self.on_axes(f64::NEG_INFINITY, |axis| {
            self.offset[axis] + f64::from(unpack(key)[axis]) * scale * self.edge[axis]
        });
        (min, self.on_axes(f64::INFINITY, |axis| min[axis] + scale * self.edge[axis]))
    }

    pub(crate) fn center(&self, key: u64) -> Triple {
        let (min, max) = self.bounds(key);
        self.on_axes(0.0, |axis| (min[axis] + max[axis]) / 2.0)
    }

    pub(crate) fn sqr_distance(&self, key: u64, at: Triple) -> f64 {
        let (min, max) = self.bounds(key);
        let [x, y, z] = self.on_axes(0.0, |axis| match at[axis] {
            value if value < min[axis] => min[axis] - value,
            value if value > max[axis] => value - max[axis],
            _ => 0.0,
        });
        (x * x + y * y) + z * z
    }

    /// The regions between two corners, or if they are more than `most`, how many they are.
    pub(crate) fn collect(&self, corners: [Triple; 2], most: u128) -> Result<Vec<u64>, u128> {
        let [a, b] = corners.map(|corner| self.cells(corner));
        let cells = [0, 1, 2].map(|axis| (a[axis].min(b[axis]), a[axis].max(b[axis])));
        let near = cells.map(|(low, high)| (low.max(-HALF) as i64, high.min(HALF - 1.0) as i64));
        let outer = cells.map(|(low, high)| (i64::from(far(low)), i64::from(far(high))));
        let inner = outer.map(|(low, high)| (low.max(-32_768), high.min(32_767)));
        let volume = |ranges: [(i64, i64); 3]| -> u128 {
            let length =
                |&(low, high): &(i64, i64)| (i128::from(high) - i128::from(low) + 1).max(0);
            ranges.iter().map(length).product::<i128>() as u128
        };
        let count = volume(near) + volume(outer) - volume(inner);
        if count > most {
            return Err(count);
        }
        let mut keys = Vec::new();
        for (ranges, bit) in [(near, 0), (outer, FAR_BIT)] {
            let [xs, ys, zs] = ranges.map(|(low, high)| low as i32..=high as i32);
            for x in xs.filter(|_| volume(ranges) > 0) {
                for y in ys.clone() {
                    let is_listed = |&z: &i32| {
                        bit == 0 || ![x, y, z].iter().all(|far| (-32_768..32_768).contains(far))
                    };
                    keys.extend(zs.clone().filter(is_listed).map(|z| pack([x, y, z]) | bit));
                }
            }
        }
        Ok(keys)
    }
}
