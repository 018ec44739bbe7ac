//! Runs the last release's examples, built with its headers and its C#, on today's library.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::Tally;
use crate::csharp::{self, Assembly, Runtime};
use crate::native::{Profile, Program};
use crate::package::git;
use crate::{files, shell};

const COMMIT: &str = "da255ea575479f2661def980019bc278db1801ac";

pub fn examples(tally: &mut Tally) -> Result<()> {
    let tree = git::export(COMMIT, files::target()?.join("last-release"))?;
    renew_checksums(&tree)?;

    let sources = files::with_extension(tree.join("examples/c"), &["c", "cpp"])?;
    let mut programs: Vec<_> = sources.iter().map(Program::from_file).collect();
    programs.push(Program::from_folder(tree.join("examples/demo"))?);
    let programs: Vec<_> = programs.into_iter().map(|one| one.with_headers_of(&tree)).collect();
    let mut examples = Program::build_all(&programs, Profile::Debug)?;

    for source in files::with_extension(tree.join("examples/csharp"), &["cs"])? {
        let name = format!("LastRelease.{}", files::stem(&source));
        let sources = [source, tree.join(csharp::CORE_SOURCES)];
        let example = Assembly::program(&name, &sources).against_mono().build()?;
        examples.push(Runtime::Mono.run(&example, Profile::Debug)?);
    }
    let mut run =
        |example: &mut Command| tally.check(shell::read(example.current_dir(&tree)).map(drop));
    examples.iter_mut().try_for_each(&mut run)
}

/// The demo checks its lists against recorded checksums, which a changed rule changes. Each of the
/// release's workloads gets today's.
fn renew_checksums(tree: &Path) -> Result<()> {
    const SHAPES: &str = "benches/support/world_shapes.inc";
    let today = fs::read_to_string(files::root().join(SHAPES))?;
    let released = fs::read_to_string(tree.join(SHAPES))?;
    let mut renewed = String::new();
    for line in released.lines().filter(|line| line.starts_with('{')) {
        let (shape, _) = line.rsplit_once('{').context("a workload has checksums")?;
        let same = today.lines().find(|line| line.starts_with(shape));
        renewed += same.with_context(|| format!("a released workload has changed: {shape}"))?;
        renewed.push('\n');
    }
    Ok(fs::write(tree.join(SHAPES), renewed)?)
}
