//! Writing SVG. No text of the caller's ever reaches it, so nothing needs escaping.

use std::fmt::{self, Arguments, Display, Write};

pub(super) const PAPER: &str = "#0d1320";
pub(super) const GROUND: &str = "#131b2c";
pub(super) const INK: &str = "#e6edf7";
pub(super) const FAINT_INK: &str = "#93a1b8";
pub(super) const ENTITY: &str = "#5b86c4";
pub(super) const WATCHER: &str = "#4fe0b0";
pub(super) const CARRIER: &str = "#ff7ac8";
pub(super) const CHOSEN: &str = "#ffb82e";
/// From the lightest load to the heaviest.
pub(super) const HEAT: [&str; 8] =
    ["#18243e", "#1d3158", "#234278", "#2b5699", "#3a70ba", "#5a93d6", "#8bb9ea", "#c9e2fb"];

#[derive(Default)]
pub(super) struct Svg(pub(super) String);

/// `write!`, for an [`Svg`].
macro_rules! put {
    ($svg:expr, $($format:tt)*) => { $svg.append(format_args!($($format)*)) };
}
pub(super) use put;

impl Svg {
    pub(super) fn append(&mut self, text: Arguments<'_>) {
        self.0.write_fmt(text).expect("a string takes any text");
    }

    pub(super) fn path(&mut self, shape: &Self, style: impl Display) {
        if !shape.0.is_empty() {
            put!(self, "<path {style} d='{shape}'/>\n");
        }
    }

    pub(super) fn text(&mut self, [x, y]: [i32; 2], style: &str, text: impl Display) {
        put!(self, "<text x='{x}' y='{y}' {style}>{text}</text>\n");
    }

    /// A dot is a stroke of no length with round ends, which takes the fewest bytes.
    pub(super) fn dots(
        &mut self,
        pixels: impl IntoIterator<Item = [i32; 2]>,
        colour: &str,
        size: f32,
    ) {
        let mut shape = Self::default();
        pixels.into_iter().for_each(|[x, y]| put!(shape, "M{x} {y}h0"));
        self.path(
            &shape,
            format_args!("stroke='{colour}' stroke-width='{size}' stroke-linecap='round'"),
        );
    }

    pub(super) fn diamonds(&mut self, pixels: impl IntoIterator<Item = [i32; 2]>, radius: i32) {
        let mut shape = Self::default();
        for [x, y] in pixels {
            put!(
                shape,
                "M{x} {}l{radius} {radius}-{radius} {radius}-{radius}-{radius}z",
                y - radius
            );
        }
        self.path(&shape, format_args!("fill='none' stroke='{CARRIER}' stroke-width='1.3'"));
    }

    pub(super) fn circle(&mut self, [x, y]: [i32; 2], radius: i32, colour: &str, style: &str) {
        put!(
            self,
            "<circle cx='{x}' cy='{y}' r='{radius}' fill='none' stroke='{colour}' {style}/>\n"
        );
    }
}

impl Display for Svg {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// A number with commas between its thousands, and its noun.
pub(super) fn counted(count: usize, one: &str, many: &str) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    format!("{digits} {}", if count == 1 { one } else { many })
}

/// A length to three significant digits.
pub(super) fn length(length: f64) -> f64 {
    format!("{length:.2e}").parse().unwrap_or(length)
}
