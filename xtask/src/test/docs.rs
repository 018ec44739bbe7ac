//! Keeps the docs true: code in them is an excerpt of an example, and every example runs.

use std::fs;

use anyhow::{Result, ensure};

use super::{Step, Tally};
use crate::native::{self, Profile, Program};
use crate::{files, shell};

pub const STEPS: &[Step] = &[];

/// Folders whose every source file is compiled and run by some step.
const EXAMPLE_FOLDERS: &[&str] = &["examples", "unity-package/Samples~"];
const LANGUAGES: [&str; 5] = ["c", "cmake", "cpp", "csharp", "rust"];

pub fn run_examples(tally: &mut Tally) -> Result<()> {
    let mut programs = vec![native::demo(Profile::Debug)?];
    for source in files::with_extension("examples/c", &["c", "cpp"])? {
        programs.push(Program::from_file(source).build(Profile::Debug)?);
    }
    for source in files::with_extension("examples", &["rs"])? {
        if source.parent().is_some_and(|folder| folder.ends_with("examples")) {
            programs.push(shell::cargo(&["run", "--quiet", "--example", &files::stem(&source)]));
        }
    }
    programs.push(shell::cargo(&["run", "--quiet", "--example", "recipes"]));
    programs.iter_mut().try_for_each(|program| tally.check(shell::read(program).map(drop)))?;
    tally.check(check_picture())
}

/// The README's picture is the one that the demo has just drawn.
fn check_picture() -> Result<()> {
    let drawn = native::demo_picture()?;
    let is_fresh = fs::read(&drawn)? == fs::read(files::root().join("docs/picture.svg"))?;
    ensure!(is_fresh, "docs/picture.svg is stale: copy {} over it", drawn.display());
    Ok(())
}

pub fn check_code_blocks() -> Result<()> {
    let mut examples = String::new();
    for folder in EXAMPLE_FOLDERS {
        for source in files::with_extension(folder, &["c", "h", "cpp", "cs", "rs", "txt"])? {
            examples += &without_layout(&fs::read_to_string(source)?);
        }
    }
    for page in files::with_extension("", &["md"])? {
        let text = fs::read_to_string(&page)?;
        for block in text.split("```").skip(1).step_by(2) {
            let (language, code) = block.split_once('\n').unwrap_or_default();
            ensure!(
                !LANGUAGES.contains(&language.trim()) || examples.contains(&without_layout(code)),
                "{} shows code that is in no example:\n{code}",
                page.display()
            );
        }
    }
    Ok(())
}

fn without_layout(code: &str) -> String {
    code.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .flat_map(|line| ["\n", line])
        .collect()
}
