//! The regions that a box or a disc touches, in an exact order.

use std::array;

use super::key::{clamp, far_coordinate};
use super::{InterestGrid, RegionKey};
use crate::system::with_default_floats;
use crate::{Error, ErrorKind, Result, memory};

/// The most regions that the box of one collect call may touch: 2^24.
pub const MAX_COLLECTED_REGIONS: usize = 1 << 24;

/// The far coordinates whose cells all have near keys.
const FAR_INSIDE_NEAR: Span = Span {
    first: RegionKey::MIN_COORDINATE / RegionKey::FAR_SCALE,
    last: RegionKey::MAX_COORDINATE / RegionKey::FAR_SCALE,
};

impl InterestGrid {
    /// Appends the regions that the box between two corners touches.
    ///
    /// Near regions come first, by rising x, then y, then z; then far ones likewise. A grid that is
    /// not valid appends nothing. A box past [`MAX_COLLECTED_REGIONS`] is refused.
    pub fn collect_box(
        &self,
        corner: [f64; 3],
        opposite: [f64; 3],
        into: &mut Vec<RegionKey>,
    ) -> Result<()> {
        Cover::of_box(self, corner, opposite)?.append_to(into)
    }

    /// Appends those regions of the box around `center` that are within `radius` of it.
    ///
    /// The order and the limit are those of [`Self::collect_box`]. A negative radius appends nothing.
    pub fn collect_disc(
        &self,
        center: [f64; 3],
        radius: f64,
        into: &mut Vec<RegionKey>,
    ) -> Result<()> {
        Cover::of_disc(self, center, radius)?.append_to(into)
    }
}

/// Coordinates along one axis, with both ends included.
#[derive(Clone, Copy, Debug)]
struct Span {
    first: i32,
    last: i32,
}

impl Span {
    const EMPTY: Self = Self { first: 0, last: -1 };

    fn len(self) -> u64 {
        (self.last - self.first + 1).max(0) as u64
    }

    fn overlap(self, other: Self) -> Self {
        Self { first: self.first.max(other.first), last: self.last.min(other.last) }
    }

    fn contains(self, coordinate: i32) -> bool {
        (self.first..=self.last).contains(&coordinate)
    }
}

/// At most 2^63, since a span has at most 2^21 coordinates.
fn volume(spans: [Span; 3]) -> u64 {
    spans.into_iter().map(Span::len).product()
}

/// A checked request, whose size is known before any region is listed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cover<'a> {
    grid: &'a InterestGrid,
    near: [Span; 3],
    far: [Span; 3],
    center: [f64; 3],
    /// Infinite for a box, which keeps every region.
    sqr_radius: f64,
}

impl<'a> Cover<'a> {
    pub(crate) fn of_box(
        grid: &'a InterestGrid,
        corner: [f64; 3],
        opposite: [f64; 3],
    ) -> Result<Self> {
        with_default_floats(|| {
            grid.check_position("corner", corner)?;
            grid.check_position("corner", opposite)?;
            Self::between(grid, "corner", [corner, opposite])
        })
    }

    pub(crate) fn of_disc(grid: &'a InterestGrid, center: [f64; 3], radius: f64) -> Result<Self> {
        with_default_floats(|| {
            grid.check_position("center", center)?;
            if radius.is_nan() {
                return Err(Error::invalid("radius", "must not be NaN"));
            }
            if radius < 0.0 {
                return Ok(Self::empty(grid));
            }
            // An infinite radius spans every axis, even from an infinite center.
            let corner =
                |reach: f64| center.map(|at| if reach.is_finite() { at + reach } else { reach });
            let around = Self::between(grid, "radius", [corner(-radius), corner(radius)])?;
            Ok(Self { center, sqr_radius: radius * radius, ..around })
        })
    }

    /// How many regions the box has. A disc keeps fewer.
    pub(crate) fn candidates(&self) -> u64 {
        let inside_near = self.far.map(|span| span.overlap(FAR_INSIDE_NEAR));
        volume(self.near).saturating_add(volume(self.far) - volume(inside_near))
    }

    #[inline]
    pub(crate) fn for_each(&self, mut visit: impl FnMut(RegionKey)) {
        with_default_floats(|| {
            self.for_each_in(self.near, false, |coordinates| visit(RegionKey::pack(coordinates)));
            self.for_each_in(self.far, true, |coordinates| {
                if !coordinates.iter().all(|&coordinate| FAR_INSIDE_NEAR.contains(coordinate)) {
                    visit(RegionKey::pack_far(coordinates));
                }
            });
        })
    }

    fn empty(grid: &'a InterestGrid) -> Self {
        let nothing = [Span::EMPTY; 3];
        Self { grid, near: nothing, far: nothing, center: [0.0; 3], sqr_radius: f64::INFINITY }
    }

    fn between(
        grid: &'a InterestGrid,
        argument: &'static str,
        corners: [[f64; 3]; 2],
    ) -> Result<Self> {
        let mut cover = Self::empty(grid);
        if !grid.is_valid() {
            return Ok(cover);
        }
        let (one, other) = (grid.cells(argument, corners[0])?, grid.cells(argument, corners[1])?);
        let cells: [_; 3] =
            array::from_fn(|axis| (one[axis].min(other[axis]), one[axis].max(other[axis])));

        cover.near = cells.map(|(low, high)| {
            let span = Span { first: clamp(low), last: clamp(high) };
            if high < i64::from(span.first) || low > i64::from(span.last) {
                Span::EMPTY
            } else {
                span
            }
        });
        let is_far = |cell: i64| cell != i64::from(clamp(cell));
        if cells.iter().any(|&(low, high)| is_far(low) || is_far(high)) {
            cover.far = cells
                .map(|(low, high)| Span { first: far_coordinate(low), last: far_coordinate(high) });
        }
        if cover.candidates() > MAX_COLLECTED_REGIONS as u64 {
            return Err(Error::new(
                ErrorKind::Limit,
                argument,
                "makes a box of more than 2^24 regions",
            ));
        }
        Ok(cover)
    }

    #[inline]
    fn for_each_in(&self, spans: [Span; 3], far: bool, mut visit: impl FnMut([i32; 3])) {
        // Two long axes and an empty third would loop for ages over nothing.
        if volume(spans) == 0 {
            return;
        }
        let gaps = |axis: usize| {
            let gap = self.grid.sqr_gaps(axis, far, self.center[axis]);
            (spans[axis].first..spans[axis].last + 1)
                .map(move |coordinate| (coordinate, gap(coordinate)))
        };
        // Every row needs the same gaps along z, so the first few are worked out once.
        let (mut known_gaps, mut other_gaps) = ([0.0; 16], gaps(2));
        let known = known_gaps
            .iter_mut()
            .zip(&mut other_gaps)
            .map(|(known, (_, gap))| *known = gap)
            .count();
        for (x, x_gap) in gaps(0) {
            for (y, y_gap) in gaps(1) {
                let z_gaps = (spans[2].first..).zip(known_gaps[..known].iter().copied());
                z_gaps.chain(other_gaps.clone()).for_each(|(z, z_gap)| {
                    if (x_gap + y_gap) + z_gap <= self.sqr_radius {
                        visit([x, y, z]);
                    }
                });
            }
        }
    }

    fn append_to(&self, regions: &mut Vec<RegionKey>) -> Result<()> {
        memory::reserve(regions, self.candidates() as usize)?;
        self.for_each(|region| regions.push(region));
        Ok(())
    }
}
