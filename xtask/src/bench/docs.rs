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
        let mut footnote = format!(
            "\nA lookup took {:.1} ns in this run, on {}.\n",
            figures.yardstick_ns,
            processor()
        );
        for table in (suite.tables)(&figures) {
            replace(&mut page, table.name, &(table.for_docs() + &std::mem::take(&mut footnote)))?;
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

/// Benchmarks are rewritten one at a time, so the page's tables may come from several machines.
fn processor() -> String {
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    name.map_or("a processor that was not named", |(_, name)| name.trim()).into()
}

/// Fails if a table has no place on the page, sooner than after a run of many minutes.
pub fn check(suites: &[Suite]) -> Result<()> {
    let mut page = fs::read_to_string(files::root().join(PAGE))?;
    let mut tables = suites.iter().flat_map(|suite| (suite.tables)(&Figures::new(f64::NAN)));
    tables.try_for_each(|table| replace(&mut page, table.name, ""))
}

fn replace(page: &mut String, name: &str, text: &str) -> Result<()> {
    let marker = format!("<!-- table {name} -->");
    let start =
        page.find(&marker).with_context(|| format!("{PAGE} has no `{marker}`"))? + marker.len();
    let length =
        page[start..].find("<!--").filter(|&length| page[start + length..].starts_with(END));
    let length = length.with_context(|| format!("{PAGE} has no `{END}` after `{marker}`"))?;
    page.replace_range(start..start + length, &format!("\n\n{text}\n"));
    Ok(())
}
