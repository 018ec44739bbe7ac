//! Draws a tick of World and of each peer as bars, with a panel and a scale for each workload.

use std::fmt::Write;

use anyhow::Result;

use super::figures::{Figures, Key, OURS};
use super::peers::{SUBJECTS, WORKLOADS};
use super::table::time;

const LABELS: [&str; SUBJECTS.len()] =
    ["Nearcast", "sorted grid, Rust", "flat_spatial", "kiddo", "HashSet grid, C#"];
const MARGIN: usize = 16;
const LABELS_WIDTH: usize = 136;
const PANEL_WIDTH: usize = 152;
/// The rest of a panel is for the figure after the longest bar.
const LONGEST_BAR: f64 = 88.0;
const FIRST_ROW: usize = 84;
const ROW_HEIGHT: usize = 24;

pub fn draw(figures: &Figures) -> Result<String> {
    let width = LABELS_WIDTH + WORKLOADS.len() * PANEL_WIDTH;
    let height = FIRST_ROW + SUBJECTS.len() * ROW_HEIGHT;
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" font-family="sans-serif" font-size="12" fill="#24292f">
<rect width="100%" height="100%" fill="#ffffff"/>
<text x="{MARGIN}" y="28" font-size="15"><tspan font-weight="bold">Time for a tick on one thread.</tspan> Shorter is better, and each workload has its own scale.</text>
"##
    );
    for (row, label) in LABELS.iter().enumerate() {
        write_text(
            &mut svg,
            MARGIN as f64,
            FIRST_ROW + row * ROW_HEIGHT,
            label,
            SUBJECTS[row] == OURS,
        )?;
    }
    for (panel, (workload, _)) in WORKLOADS.iter().enumerate() {
        let left = (LABELS_WIDTH + panel * PANEL_WIDTH) as f64;
        write_text(&mut svg, left, FIRST_ROW - ROW_HEIGHT, workload, true)?;
        let times = SUBJECTS.map(|subject| figures.ns(&Key::new(workload, subject)));
        let slowest = times.into_iter().fold(0.0, f64::max);
        for (row, ns) in times.into_iter().enumerate() {
            let (baseline, is_ours) = (FIRST_ROW + row * ROW_HEIGHT, SUBJECTS[row] == OURS);
            if ns.is_nan() {
                write_text(&mut svg, left, baseline, "not run", false)?;
                continue;
            }
            let (top, length) = (baseline - 12, (LONGEST_BAR * ns / slowest).max(1.0));
            let colour = if is_ours { "#0969da" } else { "#afb8c1" };
            writeln!(
                svg,
                r#"<rect x="{left}" y="{top}" width="{length:.1}" height="16" fill="{colour}"/>"#
            )?;
            write_text(&mut svg, left + length + 4.0, baseline, &time(ns).to_string(), is_ours)?;
        }
    }
    Ok(svg + "</svg>\n")
}

fn write_text(svg: &mut String, x: f64, y: usize, text: &str, is_bold: bool) -> Result<()> {
    let weight = if is_bold { r#" font-weight="bold""# } else { "" };
    Ok(writeln!(svg, r#"<text x="{x:.1}" y="{y}"{weight}>{text}</text>"#)?)
}
