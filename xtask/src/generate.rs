//! Rewrites the generated files, and checks the committed bindings.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::native::{self, Profile};
use crate::{api, files, shell, tools, unity};

pub const HEADER: &str = "include/nearcast.h";
pub const IMPORTS: &str = "unity-package/Runtime/Core/Native/NativeMethods.g.cs";

/// With no part named, all are rewritten.
pub fn run(parts: &[&str]) -> Result<()> {
    const PARTS: [&str; 3] = ["bindings", "metas", "api"];
    for part in parts {
        ensure!(PARTS.contains(part), "`{part}` is not generated: {}", PARTS.join(", "));
    }
    let is_wanted = |part| parts.is_empty() || parts.contains(&part);
    if is_wanted("bindings") {
        write_bindings()?;
    }
    if is_wanted("metas") {
        unity::write_metas(&unity::package())?;
    }
    if is_wanted("api") {
        api::extend()?;
    }
    Ok(())
}

fn write_bindings() -> Result<()> {
    shell::run(&mut shell::cargo(&["check", "--package", "nearcast", "--features", "generate"]))
}

pub fn check_fresh() -> Result<()> {
    let read = || [HEADER, IMPORTS].map(|file| fs::read(files::root().join(file)).ok());
    let committed = read();
    write_bindings()?;
    ensure!(read() == committed, "{HEADER} or {IMPORTS} was stale. It is rewritten now: commit it");
    Ok(())
}

/// The generators skip some exports without a word, so their output is held against the library's.
pub fn check_exports() -> Result<()> {
    let mut list = Command::new(tools::system_program("nm", &["binutils"])?);
    let symbols =
        shell::read(list.args(["-D", "--defined-only"]).arg(native::library(Profile::Debug)?))?;
    let exported: BTreeSet<&str> =
        symbols.lines().filter_map(|line| line.rsplit(' ').next()).collect();
    for file in [HEADER, IMPORTS] {
        let text = fs::read_to_string(files::root().join(file))?;
        let declared = declared_functions(&text);
        let odd: Vec<_> = exported.symmetric_difference(&declared).collect();
        ensure!(odd.is_empty(), "the library and {file} disagree about {odd:?}");
    }
    Ok(())
}

/// The `nearcast_*` names that stand before an opening bracket, outside comments.
pub fn declared_functions(source: &str) -> BTreeSet<&str> {
    source
        .lines()
        .filter(|line| !line.trim_start().starts_with(['*', '/']))
        .filter_map(|line| line.split_once('(')?.0.rsplit(' ').next())
        .filter(|name| name.starts_with("nearcast_"))
        .collect()
}
