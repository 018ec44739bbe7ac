//! One square map. It draws things one by one while they are few, and sums them up past that.

use std::collections::BTreeSet;

use super::cells::{Cell, Cells};
use super::chart::{Chart, Mark, Ring};
use super::frame::{Frame, PANEL, round_length};
use super::svg::{self, CARRIER, CHOSEN, ENTITY, FAINT_INK, GROUND, HEAT, INK, PAPER, WATCHER};
use super::svg::{Svg, counted, put};

const MOST_DOTS: usize = 3000;
const MOST_RINGS: usize = 16;
/// One observer may have thousands of views.
const MOST_CHOSEN_RINGS: usize = 200;
const MOST_CARRIERS: usize = 60;
pub(super) const DASHED: &str = "stroke-dasharray='4 4'";

pub(super) struct Panel<'a> {
    pub(super) chart: &'a Chart,
    pub(super) frame: Frame,
    /// Where the other panel looks.
    pub(super) inset: Option<Frame>,
}

impl Panel<'_> {
    pub(super) fn draw(&self, svg: &mut Svg) {
        put!(svg, "<svg width='{PANEL}' height='{PANEL}'>\n");
        put!(svg, "<rect width='{PANEL}' height='{PANEL}' fill='{GROUND}'/>\n");
        let is_sparse = self.chart.regions.is_none() && self.marks().count() <= MOST_DOTS;
        let cells = (!is_sparse).then(|| Cells::new(self.chart, self.frame));
        match &cells {
            Some(cells) => {
                draw_cells(svg, cells, self.chart.regions.is_some() || self.inset.is_none())
            }
            None => self.draw_entities(svg),
        }
        let carriers = self.draw_carriers(svg);
        let rings = self.draw_observers(svg);
        if let Some(Frame { min, span }) = self.inset {
            let [x, y] = self.frame.pixel([min[0], min[1] + span]);
            let size = self.frame.pixels(span).max(2);
            put!(svg, "<path d='M{x} {y}h{size}v{size}h-{size}z' fill='none' stroke='{INK}'/>\n");
        }
        self.draw_scale(svg);
        put!(svg, "</svg>\n");
        self.draw_caption(svg, cells.as_ref(), carriers, rings);
    }

    fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.chart.marks.iter().filter(|mark| self.frame.contains(mark.at))
    }

    fn draw_entities(&self, svg: &mut Svg) {
        for (is_chosen, colour, size) in [(false, ENTITY, 3.5), (true, CHOSEN, 4.5)] {
            let marks = self.marks().filter(|mark| mark.is_chosen == is_chosen);
            svg.dots(marks.map(|mark| self.frame.pixel(mark.at)), colour, size);
        }
    }

    /// Draws those with the most riders. Returns whether that is all of them.
    fn draw_carriers(&self, svg: &mut Svg) -> bool {
        let mut largest = BTreeSet::new();
        let mut is_all = true;
        for mark in self.marks().filter(|mark| mark.riders > 0) {
            largest.insert((mark.riders, self.frame.pixel(mark.at)));
            if largest.len() > MOST_CARRIERS {
                is_all = largest.pop_first().is_none();
            }
        }
        let are_few = largest.len() <= MOST_CARRIERS / 4 && self.chart.regions.is_none();
        // In a region, the middle is taken by its load.
        let lift = self.chart.regions.map_or(0, |regions| self.frame.pixels(regions.edge[1] * 0.3));
        let pixels = largest.iter().map(|&(_, [x, y])| [x, y - lift]);
        svg.diamonds(pixels, if are_few { 7 } else { 3 });
        let style = format!("fill='{CARRIER}' font-size='12' font-weight='bold'");
        for (riders, [x, y]) in largest.into_iter().filter(|_| are_few) {
            svg.text([x + 9, y - 3], &style, format_args!("+{riders}"));
        }
        is_all
    }

    /// Returns whether it drew the radii of the chosen one.
    fn draw_observers(&self, svg: &mut Svg) -> bool {
        let rings = |is_chosen| self.chart.rings.iter().filter(move |r| r.is_chosen == is_chosen);
        let others = || rings(false).filter(|ring| self.frame.contains(ring.at));
        let are_few = others().count() <= MOST_RINGS;
        let has_few_views = rings(true).count() <= MOST_CHOSEN_RINGS;
        for ring in others().filter(|_| are_few).chain(rings(true).filter(|_| has_few_views)) {
            let (colour, style) = match ring.is_chosen {
                true => (CHOSEN, "stroke-width='1.6'"),
                false => (WATCHER, "opacity='.45'"),
            };
            let at = self.frame.pixel(ring.at);
            svg.circle(at, self.frame.pixels(ring.enter), colour, style);
            svg.circle(at, self.frame.pixels(ring.leave), colour, &format!("{style} {DASHED}"));
        }

        svg.dots(self.spread(others()), WATCHER, if are_few { 8.0 } else { 2.5 });
        if has_few_views {
            let sizes = if self.inset.is_some() { [6.0, 4.0] } else { [15.0, 10.0] };
            for (colour, size) in [PAPER, INK].into_iter().zip(sizes) {
                svg.dots(rings(true).map(|ring| self.frame.pixel(ring.at)), colour, size);
            }
        } else {
            let inside = rings(true).filter(|ring| self.frame.contains(ring.at));
            svg.dots(self.spread(inside), INK, 2.5);
        }
        has_few_views
    }

    /// One dot stands for all the foci in a few pixels.
    fn spread<'a>(&self, rings: impl Iterator<Item = &'a Ring>) -> impl Iterator<Item = [i32; 2]> {
        let mut taken = BTreeSet::new();
        let pixels = rings.map(|ring| self.frame.pixel(ring.at));
        pixels.filter(move |pixel| taken.insert(pixel.map(|number| number / 8)))
    }

    fn draw_scale(&self, svg: &mut Svg) {
        let length = round_length(self.frame.span / 10.0);
        let (width, y) = (self.frame.pixels(length), PANEL - 10);
        put!(svg, "<path d='M0 {PANEL}v-32h{}v32' fill='{PAPER}' opacity='.8'/>", width + 20);
        put!(svg, "<path d='M10 {}v4h{width}v-4' fill='none' stroke='{INK}'/>\n", y - 4);
        svg.text([10 + width / 2, y - 6], "font-size='11' text-anchor='middle'", length);
    }

    fn draw_caption(
        &self,
        svg: &mut Svg,
        cells: Option<&Cells>,
        has_all_carriers: bool,
        has_radii: bool,
    ) {
        let (y, style) = (PANEL + 19, format!("fill='{FAINT_INK}' font-size='11'"));
        let middle = self.frame.min.map(|low| low + self.frame.span / 2.0);
        let scale = if self.frame.span < 100.0 { 100.0 } else { 1.0 };
        // Adding 0 turns -0 into 0.
        let [x, up_to] = middle.map(|number| (number * scale).round() / scale + 0.0);
        let up = self.chart.upward_axis;
        let mut notes = format!("centre x {x}, {up} {up_to}");
        if let Some(cells) = cells.filter(|cells| cells.peak > 0) {
            for (step, colour) in (0..).zip(HEAT) {
                let x = PANEL - 8 * (HEAT.len() as i32 - step);
                put!(svg, "<path d='M{x} {}h8v10h-8' fill='{colour}'/>", y - 9);
            }
            let peak = counted(cells.peak as usize, "entity", "entities");
            let [width, height] = cells.edge.map(svg::length);
            let key = format_args!("up to {peak} per {width} × {height}");
            svg.text([PANEL - 70, y], &format!("{style} text-anchor='end'"), key);
        }
        if !has_all_carriers {
            notes += "; fullest carriers only";
        }
        if !has_radii {
            notes += "; too many views for radii";
        }
        svg.text([0, y], &style, notes);
    }
}

fn draw_cells(svg: &mut Svg, cells: &Cells, outlines_chosen: bool) {
    let line = |colour, width| {
        format!("fill='none' stroke='{colour}' stroke-width='{width}' stroke-linecap='square'")
    };
    cells.shade(svg);
    svg.path(&cells.outline(|cell: Cell| cell.gateways > 0), line(WATCHER, 1));
    svg.path(&cells.outline(|cell| cell.gateways > 1), format_args!("{} {DASHED}", line(INK, 1)));
    svg.path(&cells.outline(|cell| outlines_chosen && cell.is_chosen), line(CHOSEN, 2));
    cells.label(svg);
}
