//! Which square of the plane a panel shows.

use std::array;

use super::PictureOptions;
use super::chart::Chart;
use crate::{Error, Result, memory};

/// A panel's width and height in pixels.
pub(super) const PANEL: i32 = 560;

/// Keeps every sum and product in a picture finite.
pub(super) const MAX_COORDINATE: f64 = 1e18;
const MIN_SPAN: f64 = 1e-6;

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) min: [f64; 2],
    pub(super) span: f64,
}

impl Frame {
    pub(super) fn overview(chart: &Chart, options: &PictureOptions) -> Result<Self> {
        if !options.center.iter().all(|number| number.abs() <= MAX_COORDINATE) {
            return Err(Error::invalid("center", "must be finite and within 1e18"));
        }
        if (MIN_SPAN..=MAX_COORDINATE).contains(&options.span) {
            return Ok(Self::centred(options.center, options.span));
        }
        if options.span != 0.0 {
            return Err(Error::invalid("span", "must be 0, or from 1e-6 to 1e18"));
        }
        let marks = chart.marks.iter().map(|mark| mark.at);
        let points = marks.chain(chart.rings.iter().map(|ring| ring.at));
        let reach = chart.rings.iter().map(|ring| ring.leave).reduce(f64::min);
        Self::around(chart, points, 2.0 * reach.unwrap_or(0.0))
    }

    /// Around the chosen observer's radii, or else around the chosen marks.
    pub(super) fn close_up(chart: &Chart) -> Result<Self> {
        let rings = chart.rings.iter().filter(|ring| ring.is_chosen);
        let corners = rings.flat_map(|ring| {
            [-1.2, 1.2].map(|side| ring.at.map(|middle| middle + side * ring.leave))
        });
        if corners.clone().next().is_some() {
            return Self::around(chart, corners, 0.0);
        }
        Self::around(
            chart,
            chart.marks.iter().filter(|mark| mark.is_chosen).map(|mark| mark.at),
            0.0,
        )
    }

    fn around(
        chart: &Chart,
        points: impl Iterator<Item = [f64; 2]> + Clone,
        least_span: f64,
    ) -> Result<Self> {
        let along = |axis: usize| extent(points.clone().map(move |point| point[axis]));
        let extents = [along(0)?, along(1)?];
        let [width, height] = extents.map(|(low, high)| high - low);
        let border = chart.regions.map_or(0.0, |regions| regions.edge[0].max(regions.edge[1]));
        let span = 1.04 * (width.max(height).max(least_span) + 3.0 * border);
        let center = extents.map(|(low, high)| low.midpoint(high));
        Ok(Self::centred(center, if span > 0.0 { span.max(MIN_SPAN) } else { 100.0 }))
    }

    fn centred(center: [f64; 2], span: f64) -> Self {
        Self { min: center.map(|middle| middle - span / 2.0), span }
    }

    pub(super) fn contains(&self, at: [f64; 2]) -> bool {
        (0..2).all(|axis| (0.0..=self.span).contains(&(at[axis] - self.min[axis])))
    }

    /// A length on the panel.
    pub(super) fn pixels(&self, length: f64) -> i32 {
        (length / self.span * f64::from(PANEL)).round().clamp(-99_999.0, 99_999.0) as i32
    }

    /// A point on the panel, whose y runs down.
    pub(super) fn pixel(&self, at: [f64; 2]) -> [i32; 2] {
        let [right, up] = array::from_fn(|axis| self.pixels(at[axis] - self.min[axis]));
        [right, PANEL - up]
    }
}

/// The least and the greatest, without far outliers: a few parked entities must not shrink the map.
fn extent(numbers: impl Iterator<Item = f64>) -> Result<(f64, f64)> {
    let mut sorted = Vec::new();
    numbers.into_iter().try_for_each(|number| memory::push(&mut sorted, number))?;
    sorted.sort_unstable_by(f64::total_cmp);
    let Some(last) = sorted.len().checked_sub(1) else { return Ok((0.0, 0.0)) };
    let (low, high) = (sorted[last / 100], sorted[last - last / 100]);
    let slack = high - low;
    let first_kept = sorted.partition_point(|&number| number < low - slack);
    let past_kept = sorted.partition_point(|&number| number <= high + slack);
    Ok((sorted[first_kept], sorted[past_kept - 1]))
}

/// The least of 1, 2, 5, 10, 20 and so on, or of their tenths, that is at least `length`.
pub(super) fn round_length(length: f64) -> f64 {
    let lengths = (-9..40).flat_map(|power| [1, 2, 5].map(|digit| format!("{digit}e{power}")));
    lengths.filter_map(|text| text.parse().ok()).find(|&round| round >= length).unwrap_or(length)
}
