//! Tables of figures. The terminal shows each target beside its figure, and the docs show neither
//! targets nor what rests on quoted figures.

use std::fmt;
use std::iter::once;

#[derive(Clone, Copy)]
enum Unit {
    Nanoseconds,
    Bytes,
    Count,
    Times,
}

#[derive(Clone, Copy)]
enum Target {
    AtLeast(f64),
    AtMost(f64),
}

/// A figure, which is NaN if it was not measured.
#[derive(Clone, Copy)]
pub struct Cell {
    value: f64,
    unit: Unit,
    target: Option<Target>,
}

pub fn time(value: f64) -> Cell {
    Cell { value, unit: Unit::Nanoseconds, target: None }
}

pub fn memory(value: f64) -> Cell {
    Cell { unit: Unit::Bytes, ..time(value) }
}

pub fn count(value: f64) -> Cell {
    Cell { unit: Unit::Count, ..time(value) }
}

pub fn times(value: f64) -> Cell {
    Cell { unit: Unit::Times, ..time(value) }
}

impl Cell {
    pub fn at_least(self, least: impl Into<Option<f64>>) -> Self {
        Self { target: least.into().map(Target::AtLeast), ..self }
    }

    pub fn at_most(self, most: impl Into<Option<f64>>) -> Self {
        Self { target: most.into().map(Target::AtMost), ..self }
    }

    /// `None` if there is no target.
    fn is_met(&self) -> Option<bool> {
        Some(match self.target? {
            Target::AtLeast(least) => self.value >= least,
            Target::AtMost(most) => self.value <= most,
        })
    }
}

impl Unit {
    fn show(self, value: f64) -> String {
        let scaled = |units: &[&str]| {
            let power =
                (0..units.len() as i32).rfind(|&power| value >= 0.9995 * 1e3_f64.powi(power));
            let power = power.unwrap_or(0);
            format!("{}{}", three_digits(value / 1e3_f64.powi(power)), units[power as usize])
        };
        match self {
            Self::Nanoseconds => scaled(&[" ns", " µs", " ms", " s"]),
            Self::Bytes => scaled(&[" B", " kB", " MB", " GB"]),
            Self::Count if value >= 1e6 => scaled(&["", " k", " M", " G"]),
            Self::Count => three_digits(value),
            Self::Times => three_digits(value) + "×",
        }
    }
}

fn three_digits(value: f64) -> String {
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    match rounded {
        1e3.. => format!("{},{:03}", rounded as u64 / 1000, rounded as u64 % 1000),
        _ => rounded.to_string(),
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.value.is_nan() {
            return Ok(());
        }
        formatter.write_str(&self.unit.show(self.value))?;
        let (sign, bound) = match self.target {
            Some(Target::AtLeast(least)) => ('≥', least),
            Some(Target::AtMost(most)) => ('≤', most),
            None => return Ok(()),
        };
        let verdict = if self.is_met() == Some(true) { "met" } else { "missed" };
        write!(formatter, " ({sign} {}: {verdict})", self.unit.show(bound))
    }
}

pub struct Table {
    /// The docs show it if they have a place of this name.
    pub name: &'static str,
    /// The first is that of the rows' names.
    headings: Vec<&'static str>,
    rows: Vec<(String, Vec<Cell>)>,
}

impl Table {
    pub fn new(name: &'static str, headings: &[&'static str]) -> Self {
        Self { name, headings: headings.to_vec(), rows: Vec::new() }
    }

    pub fn row(&mut self, name: &str, cells: &[Cell]) {
        assert_eq!(1 + cells.len(), self.headings.len(), "row `{name}` of `{}`", self.name);
        self.rows.push((name.into(), cells.to_vec()));
    }

    pub fn for_terminal(&self) -> String {
        let lines = self.texts(str::to_owned, |cell| cell);
        if lines.len() == 1 {
            return String::new();
        }
        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
        let pad = |(column, text)| format!("{text:0$}", width(column).unwrap_or(0));
        let padded = lines.iter().map(|line| line.iter().enumerate().map(pad).collect::<Vec<_>>());
        padded.map(|line| line.join("   ").trim_end().to_owned() + "\n").collect::<String>() + "\n"
    }

    pub fn for_docs(&self) -> String {
        let mut lines =
            self.texts(|name| format!("`{name}`"), |cell| Cell { target: None, ..cell });
        lines.insert(1, vec!["---".into(); self.headings.len()]);
        for line in &mut lines {
            let mut headings = self.headings.iter();
            line.retain(|_| headings.next().is_some_and(|heading| !is_quoted(heading)));
        }
        lines.iter().map(|line| format!("| {} |\n", line.join(" | "))).collect()
    }

    /// The headings, and the rows in which something was measured.
    fn texts(&self, show_name: fn(&str) -> String, shown: fn(Cell) -> Cell) -> Vec<Vec<String>> {
        let rows = self.rows.iter().filter(|(_, cells)| cells.iter().any(|c| !c.value.is_nan()));
        let rows = rows.map(|(name, cells)| {
            once(show_name(name)).chain(cells.iter().map(|&cell| shown(cell).to_string())).collect()
        });
        once(self.headings.iter().map(|&heading| heading.into()).collect()).chain(rows).collect()
    }
}

/// Lookups serve only to compare with figures from another machine.
fn is_quoted(heading: &str) -> bool {
    heading.ends_with("quoted") || heading == "in lookups"
}

/// Counts the targets, and lists those not met. In a whole run, one without a figure is among them.
pub fn summary(tables: &[Table], is_whole: bool) -> String {
    let (mut targets, mut shortfalls) = (0, Vec::new());
    for table in tables {
        for (row, cells) in &table.rows {
            for (cell, heading) in cells.iter().zip(&table.headings[1..]) {
                let is_measured = !cell.value.is_nan();
                let Some(is_met) = cell.is_met().filter(|_| is_whole || is_measured) else {
                    continue;
                };
                targets += 1;
                if !is_met {
                    let figure = if is_measured { cell.to_string() } else { "not measured".into() };
                    shortfalls.push(format!("\n  {}, {row}, {heading}: {figure}", table.name));
                }
            }
        }
    }
    format!("{} of {targets} targets met{}", targets - shortfalls.len(), shortfalls.concat())
}
