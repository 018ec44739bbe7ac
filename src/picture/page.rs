//! Lays out the titles, the panels and the key.

use super::PictureOptions;
use super::chart::Chart;
use super::frame::{Frame, PANEL};
use super::panel::{DASHED, Panel};
use super::svg::{CHOSEN, ENTITY, FAINT_INK, INK, PAPER, Svg, WATCHER, counted, put};
use crate::Result;

const GAP: i32 = 24;
const TOP: i32 = 48;
const KEY_COLUMN: i32 = 194;
const KEY_ROW: i32 = 22;

enum Symbol {
    Dot(&'static str),
    Ring(&'static str, &'static str),
    Diamond,
}

const WORLD_KEY: [(Symbol, &str); 6] = [
    (Symbol::Dot(ENTITY), "entity"),
    (Symbol::Dot(CHOSEN), "held by the chosen one"),
    (Symbol::Diamond, "carrier, + riders"),
    (Symbol::Dot(WATCHER), "other observer"),
    (Symbol::Ring(INK, ""), "enter radius"),
    (Symbol::Ring(INK, DASHED), "leave radius"),
];

const INDEX_KEY: [(Symbol, &str); 4] = [
    (Symbol::Ring(WATCHER, ""), "wanted by a gateway"),
    (Symbol::Ring(INK, DASHED), "wanted by several"),
    (Symbol::Ring(CHOSEN, "stroke-width='2'"), "by the chosen one"),
    (Symbol::Diamond, "region with riders"),
];

pub(super) fn draw(chart: &Chart, options: &PictureOptions) -> Result<String> {
    let overview = Frame::overview(chart, options)?;
    let close_up = chart.close_up_title.as_ref().map(|_| Frame::close_up(chart)).transpose()?;
    let mut panels = vec![(&chart.title, Panel { chart, frame: overview, inset: close_up })];
    let second = close_up.map(|frame| Panel { chart, frame, inset: None });
    panels.extend(chart.close_up_title.as_ref().zip(second));

    let key = if chart.regions.is_some() { &INDEX_KEY[..] } else { &WORLD_KEY };
    let columns = 3 * panels.len() as i32;
    let key_top = TOP + PANEL + 48;
    let width = GAP + (PANEL + GAP) * panels.len() as i32;
    let height = key_top + KEY_ROW * (1 + (key.len() as i32 - 1) / columns);

    let mut svg = Svg::default();
    put!(svg, "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' ");
    put!(svg, "width='{width}' height='{height}' fill='{INK}' font-size='13' ");
    put!(svg, "font-family='system-ui,sans-serif'>\n<title>{}</title>\n", chart.title);
    put!(svg, "<rect width='{width}' height='{height}' rx='10' fill='{PAPER}'/>\n");
    for (number, (title, panel)) in (0..).zip(&panels) {
        put!(svg, "<g transform='translate({} {TOP})'>\n", GAP + number * (PANEL + GAP));
        svg.text([0, -15], "font-size='16' font-weight='bold'", title);
        panel.draw(&mut svg);
        put!(svg, "</g>\n");
    }

    let beyond = chart.marks.iter().filter(|mark| !overview.contains(mark.at));
    let beyond: usize = beyond.map(|mark| mark.load as usize).sum();
    if beyond > 0 {
        let note = format_args!("{} outside", counted(beyond, "entity", "entities"));
        svg.text([GAP + PANEL - 8, TOP + 18], "text-anchor='end'", note);
    }

    for (number, (symbol, meaning)) in (0..).zip(key) {
        let x = GAP + 8 + number % columns * KEY_COLUMN;
        let y = key_top + number / columns * KEY_ROW - 4;
        match *symbol {
            Symbol::Dot(colour) => svg.dots([[x, y]], colour, 8.0),
            Symbol::Ring(colour, style) => svg.circle([x, y], 7, colour, style),
            Symbol::Diamond => svg.diamonds([[x, y]], 6),
        }
        svg.text([x + 14, y + 4], &format!("fill='{FAINT_INK}'"), meaning);
    }
    put!(svg, "</svg>\n");
    Ok(svg.0)
}
