//! Draws two runs as SVG: their bytes as bars, and their staleness by distance as lines.

use std::fmt::Write;

use anyhow::Result;

use crate::figures::{BAND_WIDTH, BANDS, Figures, SUBJECTS};

const COLOURS: [&str; 2] = ["#0969da", "#6e7781"];
const LONGEST_BAR: f64 = 230.0;
/// The plot of staleness, in pixels.
const LEFT: f64 = 380.0;
const BOTTOM: f64 = 250.0;
const WIDTH: f64 = 400.0;
const HEIGHT: f64 = 170.0;

pub fn draw(title: &str, runs: [&Figures; 2]) -> Result<String> {
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 810 300" width="810" height="300" font-family="sans-serif" font-size="12" fill="#24292f">
<rect width="810" height="300" fill="#ffffff"/>
<text x="16" y="28" font-size="15" font-weight="bold">{title}</text>
<text x="16" y="60" font-weight="bold">Bytes to each client, each tick</text>
<text x="350" y="60" font-weight="bold">Mean staleness of a moving entity, in milliseconds</text>
<text x="580" y="288" text-anchor="middle">distance from the player, in metres</text>
"##
    );
    draw_bars(&mut svg, runs)?;
    draw_lines(&mut svg, runs)?;
    Ok(svg + "</svg>\n")
}

fn draw_bars(svg: &mut String, runs: [&Figures; 2]) -> Result<()> {
    let bytes = runs.map(Figures::bytes_per_tick);
    for (row, y) in [110, 180].into_iter().enumerate() {
        let (subject, colour, value) = (SUBJECTS[row], COLOURS[row], bytes[row]);
        let length = LONGEST_BAR * value / bytes[0].max(bytes[1]);
        writeln!(svg, r#"<text x="16" y="{}" fill="{colour}">{subject}</text>"#, y - 8)?;
        writeln!(svg, r#"<rect x="16" y="{y}" width="{length:.1}" height="24" fill="{colour}"/>"#)?;
        writeln!(svg, r#"<text x="{:.1}" y="{}">{value:.0}</text>"#, length + 22.0, y + 16)?;
    }
    Ok(())
}

fn draw_lines(svg: &mut String, runs: [&Figures; 2]) -> Result<()> {
    let means = runs.map(|figures| {
        let mean = |band| Some((band as f64 + 0.5, figures.staleness(band..band + 1)?.0));
        (0..BANDS).filter_map(mean).collect::<Vec<_>>()
    });
    // Four lines of the grid, at a multiple of 25 ms.
    let highest = means.iter().flatten().fold(1.0, |highest, &(_, mean)| mean.max(highest));
    let top = (highest / 100.0).ceil() * 100.0;
    let (x, y) = (|band| LEFT + WIDTH * band / BANDS as f64, |time| BOTTOM - HEIGHT * time / top);
    for time in (0..=4).map(|line| top * f64::from(line) / 4.0) {
        writeln!(svg, r##"<path d="M{LEFT} {:.1}h{WIDTH}" stroke="#d0d7de"/>"##, y(time))?;
        let (x, y) = (LEFT - 6.0, y(time) + 4.0);
        writeln!(svg, r#"<text x="{x}" y="{y:.1}" text-anchor="end">{time}</text>"#)?;
    }
    for band in (0..=BANDS).step_by(3) {
        let (x, y, metres) = (x(band as f64), BOTTOM + 18.0, band * BAND_WIDTH);
        writeln!(svg, r#"<text x="{x:.1}" y="{y}" text-anchor="middle">{metres}</text>"#)?;
    }
    for ((means, colour), subject) in means.iter().zip(COLOURS).zip(SUBJECTS) {
        if let Some(&(band, mean)) = means.last() {
            let place = format!(r#"x="{:.1}" y="{:.1}""#, x(band), y(mean) + 16.0);
            writeln!(svg, r#"<text {place} text-anchor="end" fill="{colour}">{subject}</text>"#)?;
        }
        write!(svg, r#"<polyline fill="none" stroke="{colour}" stroke-width="2.5" points=""#)?;
        means.iter().try_for_each(|&(band, mean)| write!(svg, "{:.1},{:.1} ", x(band), y(mean)))?;
        writeln!(svg, r#""/>"#)?;
    }
    Ok(())
}
