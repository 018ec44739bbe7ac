//! Prints a benchmark's results, holds them against its targets, and writes them as CSV.

use std::fmt::Write;
use std::fs;

use anyhow::Result;

use crate::files;

/// Names one result.
#[derive(Clone, PartialEq)]
pub struct Key {
    pub case: String,
    pub subject: String,
    pub threads: u32,
}

impl Key {
    /// Nearcast on one thread.
    pub fn ours(case: &str) -> Self {
        Self { case: case.into(), subject: "nearcast".into(), threads: 1 }
    }
}

pub struct Row {
    key: Key,
    ns: f64,
    note: String,
}

impl Row {
    pub fn parse(line: &str) -> Option<Self> {
        let mut fields = line.splitn(5, ',');
        let (case, subject) = (fields.next()?.into(), fields.next()?.into());
        let key = Key { case, subject, threads: fields.next()?.parse().ok()? };
        Some(Self {
            key,
            ns: fields.next()?.parse().ok()?,
            note: fields.next().unwrap_or("").into(),
        })
    }
}

/// What a result is compared with.
pub enum Baseline {
    /// A figure in yardstick lookups that is not measured here: a peer's, or a budget.
    Quoted { name: &'static str, lookups: f64 },
    /// Likewise, in the lookups of a yardstick that is a result of the same run.
    QuotedIn { name: &'static str, lookups: f64, yardstick: Key },
    /// Another result of the same run.
    Measured(Key),
}

/// `result` should be at least `gain` times as fast as `baseline`.
pub struct Target {
    pub result: Key,
    pub baseline: Baseline,
    pub gain: f64,
}

pub struct Report {
    pub rows: Vec<Row>,
    pub yardstick_ns: f64,
}

impl Report {
    pub fn print(&self, suite: &str, targets: &[Target]) {
        println!("\n{suite}: one yardstick lookup takes {:.1} ns\n", self.yardstick_ns);
        println!(
            "{:<26} {:<14} {:>7} {:>14} {:>12}",
            "case", "subject", "threads", "ns", "lookups"
        );
        for Row { key: Key { case, subject, threads }, ns, note } in &self.rows {
            let lookups = ns / self.yardstick_ns;
            println!("{case:<26} {subject:<14} {threads:>7} {ns:>14.1} {lookups:>12.1}  {note}");
        }

        println!("\n{:<44} {:<38} {:>9} {:>8}", "result", "against", "gain", "target");
        for target in targets {
            let (against, baseline_ns) = match &target.baseline {
                Baseline::Quoted { name, lookups } => {
                    (format!("{name}, quoted"), Some(lookups * self.yardstick_ns))
                }
                Baseline::QuotedIn { name, lookups, yardstick } => {
                    (format!("{name}, quoted"), self.ns(yardstick).map(|ns| lookups * ns))
                }
                Baseline::Measured(key) => (describe(key), self.ns(key)),
            };
            // A run of chosen cases has no result for the others.
            let (Some(ns), Some(baseline_ns)) = (self.ns(&target.result), baseline_ns) else {
                continue;
            };
            let gain = baseline_ns / ns;
            let verdict = if gain >= target.gain { "met" } else { "MISSED" };
            let result = describe(&target.result);
            println!("{result:<44} {against:<38} {gain:>8.2}x {:>7.2}x  {verdict}", target.gain);
        }
    }

    pub fn write_csv(&self, suite: &str) -> Result<()> {
        let mut text = String::from("case,subject,threads,ns,yardstick_ns\n");
        for Row { key: Key { case, subject, threads }, ns, .. } in &self.rows {
            writeln!(text, "{case},{subject},{threads},{ns:.2},{:.2}", self.yardstick_ns)?;
        }
        let folder = files::target()?.join("bench");
        fs::create_dir_all(&folder)?;
        let file = folder.join(format!("{suite}.csv"));
        fs::write(&file, text)?;
        println!("\nWritten to {}", file.display());
        Ok(())
    }

    fn ns(&self, key: &Key) -> Option<f64> {
        self.rows.iter().find(|row| row.key == *key).map(|row| row.ns)
    }
}

fn describe(Key { case, subject, threads }: &Key) -> String {
    match threads {
        1 => format!("{case}, {subject}"),
        _ => format!("{case}, {subject}, {threads} threads"),
    }
}
