//! Says which crates a library links in, and under which licences.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::platform::Platform;
use crate::{files, shell};

/// `head`, and a table row for each crate that a `cargo tree` command finds on any platform. Each
/// must be under the Apache licence, unless `has_licence` says that the package holds its own.
pub fn notices(head: &str, mut tree: Command, has_licence: fn(&str) -> bool) -> Result<String> {
    tree.args(Platform::ALL.iter().flat_map(|platform| ["--target", platform.triple]));
    let mut text = head.to_owned();
    for row in crates(tree, "| {p} | {l} | {r} |")? {
        let is_covered = row.contains("Apache-2.0") || has_licence(&row);
        ensure!(is_covered, "packages need the licence text of {row}");
        text += &(row + "\n");
    }
    Ok(text)
}

/// For a library with crates under many licences: lists them in `folder`, with their licence files.
pub fn copy(cargo: fn(&[&str]) -> Result<Command>, package: &str, folder: &Path) -> Result<()> {
    let mut metadata = cargo(&["metadata", "--format-version=1", "--filter-platform"])?;
    let metadata = shell::read(metadata.arg(env!("HOST_TARGET")))?.replace("\\\\", "/");
    let sources = metadata.split('"').filter_map(|text| text.strip_suffix("/Cargo.toml"));
    let mut list = String::new();
    for row in crates(cargo(&["tree", "--package", package])?, "{p}: {l}")? {
        let name = row.split(':').next().unwrap_or_default().replace(" v", "-");
        let source = sources.clone().map(Path::new).find(|source| source.ends_with(&name));
        let source = source.with_context(|| format!("cannot find the source of {name}"))?;
        let mut licences = files::under(source)?;
        licences.retain(|file| {
            let name = files::stem(file).to_uppercase();
            ["LICENSE", "LICENCE", "COPYING", "NOTICE"].iter().any(|start| name.starts_with(start))
        });
        ensure!(!licences.is_empty() || row.contains("Apache-2.0"), "{row} has no licence text");
        for file in licences {
            files::copy(&file, &folder.join(&name).join(file.strip_prefix(source)?))?;
        }
        list += &(row + "\n");
    }
    Ok(fs::write(folder.join("crates.txt"), list)?)
}

/// A row in Cargo's `format` for each crate that is linked in, but for our own.
fn crates(mut tree: Command, format: &str) -> Result<BTreeSet<String>> {
    tree.args(["--prefix", "none", "--no-dedupe", "--edges", "normal,no-proc-macro"]);
    let rows = shell::read(tree.args(["--format", format]))?;
    let is_ours = |row: &str| row.trim_start_matches("| ").starts_with("nearcast");
    Ok(rows.lines().filter(|row| !row.is_empty() && !is_ours(row)).map(str::to_owned).collect())
}
