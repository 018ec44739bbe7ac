//! The figures of one run of a benchmark, and their CSV files.

use std::fmt::{self, Write};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::files;

pub const OURS: &str = "nearcast";
/// The figure that every result has: its time.
pub const NS: &str = "ns";

/// Names one result.
#[derive(Clone, PartialEq)]
pub struct Key {
    pub case: String,
    pub subject: String,
    pub threads: u32,
}

impl Key {
    pub fn new(case: &str, subject: &str) -> Self {
        Self { case: case.into(), subject: subject.into(), threads: 1 }
    }

    pub fn ours(case: &str) -> Self {
        Self::new(case, OURS)
    }

    pub fn on_two_threads(case: &str) -> Self {
        Self { threads: 2, ..Self::ours(case) }
    }

    /// Returns the rest of the line too.
    fn parse(line: &str) -> Option<(Self, &str)> {
        let mut fields = line.splitn(4, ',');
        let key = Self::new(fields.next()?, fields.next()?);
        Some((Self { threads: fields.next()?.parse().ok()?, ..key }, fields.next()?))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{},{},{}", self.case, self.subject, self.threads)
    }
}

/// A figure that was not measured reads as NaN, and so does all that is worked out from it.
pub struct Figures {
    rows: Vec<(Key, String, f64)>,
    checksums: Vec<(Key, String)>,
    pub yardstick_ns: f64,
}

impl Figures {
    pub fn new(yardstick_ns: f64) -> Self {
        Self { rows: Vec::new(), checksums: Vec::new(), yardstick_ns }
    }

    /// The case of each figure.
    pub fn cases(&self) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().map(|(key, ..)| key.case.as_str())
    }

    pub fn get(&self, key: &Key, figure: &str) -> f64 {
        let row = self.rows.iter().find(|row| row.0 == *key && row.1 == figure);
        row.map_or(f64::NAN, |row| row.2)
    }

    pub fn ns(&self, key: &Key) -> f64 {
        self.get(key, NS)
    }

    pub fn lookups(&self, key: &Key) -> f64 {
        self.ns(key) / self.yardstick_ns
    }

    pub fn add(&mut self, key: &Key, figure: &str, value: f64) {
        self.rows.push((key.clone(), figure.into(), value));
    }

    /// Adds the note's words of the form `name=number`. No bytes means that the system did not say.
    pub fn add_note(&mut self, key: &Key, note: &str) {
        self.add_checksum(key, note);
        for (figure, value) in note.split(' ').filter_map(|word| word.split_once('=')) {
            if let Some(value) =
                value.parse().ok().filter(|&value| figure != "bytes" || value > 0.0)
            {
                self.add(key, figure, value);
            }
        }
    }

    /// Keeps the note's `checksum=`, if it has one.
    pub fn add_checksum(&mut self, key: &Key, note: &str) {
        let found = note.split(' ').filter_map(|word| word.strip_prefix("checksum="));
        self.checksums.extend(found.map(|checksum| (key.clone(), checksum.into())));
    }

    /// Fails unless each checksum is also another subject's, and that of everyone in its case.
    pub fn ensure_agreement(&self) -> Result<()> {
        for (key, checksum) in &self.checksums {
            let mut of_case = self.checksums.iter().filter(|(other, _)| other.case == key.case);
            for (other, theirs) in of_case.clone() {
                ensure!(
                    theirs == checksum,
                    "{key} has the checksum {checksum}, but {other} {theirs}"
                );
            }
            let has_peer = of_case.any(|(other, _)| other.subject != key.subject);
            ensure!(has_peer, "no peer gave a checksum to compare with that of {key}");
        }
        Ok(())
    }

    /// Adds a line of the form `case,subject,threads,ns[,note]`.
    pub fn add_result(&mut self, line: &str) -> Option<()> {
        let (key, rest) = Key::parse(line)?;
        let (ns, note) = rest.split_once(',').unwrap_or((rest, ""));
        self.add(&key, NS, ns.parse().ok()?);
        self.add_note(&key, note);
        Some(())
    }

    /// Writes the times, and returns their path. A whole run also keeps every figure, for the docs.
    pub fn write(&self, suite: &str, is_whole: bool) -> Result<PathBuf> {
        let mut times = String::from("case,subject,threads,ns,yardstick_ns\n");
        let mut all = String::from("case,subject,threads,figure,value,yardstick_ns\n");
        for (key, figure, value) in &self.rows {
            writeln!(all, "{key},{figure},{value:.2},{:.2}", self.yardstick_ns)?;
            if figure == NS {
                writeln!(times, "{key},{value:.2},{:.2}", self.yardstick_ns)?;
            }
        }
        if is_whole {
            fs::write(file(&format!("{suite}-figures"))?, all)?;
        }
        fs::write(file(suite)?, times)?;
        file(suite)
    }

    /// The last whole run, if there has been one.
    pub fn read(suite: &str) -> Result<Option<Self>> {
        let file = file(&format!("{suite}-figures"))?;
        if !file.exists() {
            return Ok(None);
        }
        let mut figures = Self::new(f64::NAN);
        for line in fs::read_to_string(&file)?.lines().skip(1) {
            let added = figures.add_stored(line);
            added.with_context(|| format!("{}: `{line}` is not a figure", file.display()))?;
        }
        Ok(Some(figures))
    }

    fn add_stored(&mut self, line: &str) -> Option<()> {
        let (key, rest) = Key::parse(line)?;
        let [figure, value, yardstick_ns] = rest.split(',').collect::<Vec<_>>().try_into().ok()?;
        self.add(&key, figure, value.parse().ok()?);
        self.yardstick_ns = yardstick_ns.parse().ok()?;
        Some(())
    }
}

fn file(name: &str) -> Result<PathBuf> {
    Ok(folder()?.join(format!("{name}.csv")))
}

pub fn folder() -> Result<PathBuf> {
    let folder = files::target()?.join("bench");
    fs::create_dir_all(&folder)?;
    Ok(folder)
}
