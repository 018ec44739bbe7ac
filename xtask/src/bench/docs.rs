//! Rewrites the tables and the chart of the performance page from each benchmark's last whole run.

use std::fs;

use anyhow::{Context, Result, ensure};

use super::figures::Figures;
use super::{Suite, chart, peers};
use crate::files;

const PAGE: &str = "docs/performance.md";
const CHART: &str = "docs/performance.svg";
const END: &str = "<!-- end -->";

#[derive(Clone, Copy, PartialEq)]
pub enum IfNotRun {
    Leave,
    Fail,
}

pub fn write(suites: &[Suite], if_not_run: IfNotRun) -> Result<()> {
    let mut page = fs::read_to_string(files::root().join(PAGE))?;
    let mut written = Vec::new();
    for suite in suites {
        let Some(figures) = Figures::read(suite.name)? else {
            ensure!(if_not_run == IfNotRun::Leave, "`{}` has had no whole run here", suite.name);
            println!("Left as it was: {}, which has had no whole run here", suite.name);
            continue;
        };
        for table in (suite.tables)(&figures) {
            if page.contains(&marker(table.name)) {
                replace(&mut page, table.name, &table.for_docs())?;
            }
        }
        if suite.name == peers::SUITE.name {
            fs::write(files::root().join(CHART), chart::draw(&figures)?)?;
        }
        written.push(suite.name);
    }
    ensure!(!written.is_empty(), "there are no figures yet: run `cargo xtask bench --all`");
    fs::write(files::root().join(PAGE), page)?;
    println!("Rewrote in {PAGE}: {}", written.join(", "));
    Ok(())
}

/// Fails if no benchmark fills some place on the page, whose figures would then go stale unseen.
pub fn check(suites: &[Suite]) -> Result<()> {
    let mut page = fs::read_to_string(files::root().join(PAGE))?;
    for table in suites.iter().flat_map(|suite| (suite.tables)(&Figures::new(f64::NAN))) {
        if page.contains(&marker(table.name)) {
            replace(&mut page, table.name, "")?;
            page = page.replacen(&marker(table.name), "", 1);
        }
    }
    let unfilled = page.lines().find(|line| line.starts_with("<!-- table"));
    ensure!(unfilled.is_none(), "no benchmark fills `{}` in {PAGE}", unfilled.unwrap_or_default());
    Ok(())
}

fn marker(name: &str) -> String {
    format!("<!-- table {name} -->")
}

fn replace(page: &mut String, name: &str, text: &str) -> Result<()> {
    let marker = marker(name);
    let start =
        page.find(&marker).with_context(|| format!("{PAGE} has no `{marker}`"))? + marker.len();
    let length =
        page[start..].find("<!--").filter(|&length| page[start + length..].starts_with(END));
    let length = length.with_context(|| format!("{PAGE} has no `{END}` after `{marker}`"))?;
    page.replace_range(start..start + length, &format!("\n\n{text}\n"));
    Ok(())
}
