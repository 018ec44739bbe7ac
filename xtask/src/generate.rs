//! Rewrites the generated files, and checks the committed bindings.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::native::{self, Profile};
use crate::{api, files, shell, tools, unity};

pub const HEADER: &str = "include/nearcast.h";
pub const IMPORTS: &str = "unity-package/Runtime/Core/Native/NativeMethods.g.cs";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Part {
    /// The C header and the raw C# imports
    Bindings,
    /// Unity's .meta files
    Metas,
    /// The listings in api/
    Api,
}

/// With no part named, all are rewritten.
pub fn run(parts: &[Part]) -> Result<()> {
    for part in
        Part::value_variants().iter().filter(|part| parts.is_empty() || parts.contains(part))
    {
        match part {
            Part::Bindings => write_bindings(),
            Part::Metas => unity::write_metas(&unity::package()),
            Part::Api => api::extend(),
        }?;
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

/// Fails unless the code of these sources names every function of the C header.
pub fn check_reach(language: &str, sources: &[PathBuf]) -> Result<()> {
    let words = files::words_of_code(sources)?;
    let header = fs::read_to_string(files::root().join(HEADER))?;
    let mut missing = declared_functions(&header);
    ensure!(!missing.is_empty(), "{HEADER} has no functions");
    missing.retain(|&name| !words.contains(name));
    ensure!(missing.is_empty(), "{language} has no way to reach {missing:?}");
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
