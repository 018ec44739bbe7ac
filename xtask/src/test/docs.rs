//! Keeps the docs true: code in them is an excerpt of an example, and every example runs.

mod markdown;
mod site;
mod starts;

use std::fs;

use anyhow::{Result, ensure};

use super::{Step, Tally};
use crate::native::{self, Profile, Program};
use crate::{files, shell};

pub const STEPS: &[Step] = &[
    Step::new("site", |tally| tally.check(site::build_and_check())),
    Step::new("start-pages", starts::follow_each).slow().linux_only(),
];

/// Folders whose source files are compiled and run by some step.
const EXAMPLE_FOLDERS: [&str; 4] = ["examples", "integrations", "mesh", "unity-package/Samples~"];
const EXTENSIONS: [&str; 8] = ["c", "h", "cpp", "hpp", "cs", "gd", "rs", "txt"];
const LANGUAGES: [&str; 10] =
    ["c", "cmake", "cpp", "c++", "csharp", "cs", "gdscript", "gd", "rust", "rs"];

/// A tag after a block's language excuses code that no step can run. Readers do not see tags, so
/// the page's text must name what the code needs.
const EXCUSES: [(&str, &str); 2] =
    [("needs-unreal", "Unreal"), ("needs-unity-editor", "Unity editor")];

pub fn run_examples(tally: &mut Tally) -> Result<()> {
    let mut programs = vec![native::demo(Profile::Debug)?];
    for source in files::with_extension("examples/c", &["c", "cpp"])? {
        programs.push(Program::from_file(source).build(Profile::Debug)?);
    }
    programs.push(Program::from_folder("examples/start")?.build(Profile::Debug)?);
    for source in files::with_extension("examples", &["rs"])? {
        if source.parent().is_some_and(|folder| folder.ends_with("examples")) {
            programs.push(shell::cargo(&["run", "--quiet", "--example", &files::stem(&source)]));
        }
    }
    for folder in ["recipes", "start"] {
        programs.push(shell::cargo(&["run", "--quiet", "--example", folder]));
    }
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
    let folders = EXAMPLE_FOLDERS.map(|folder| files::root().join(folder));
    let mut examples = String::new();
    for source in files::with_extension("", &EXTENSIONS)? {
        if folders.iter().any(|folder| source.starts_with(folder)) {
            examples += &without_layout(&fs::read_to_string(source)?);
        }
    }
    for page in files::with_extension("", &["md"])? {
        let (text, page) = (fs::read_to_string(&page)?, page.display());
        for block in markdown::blocks(&text) {
            let code = block.code;
            if let Some((_, need)) = EXCUSES.iter().find(|(tag, _)| block.tags.contains(tag)) {
                let says_so = markdown::prose(&text).contains(need);
                ensure!(says_so, "{page} does not say that this needs {need}:\n{code}");
            } else if LANGUAGES.contains(&block.language) {
                let is_excerpt = examples.contains(&without_layout(code));
                ensure!(is_excerpt, "{page} shows code that is in no example:\n{code}");
            }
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
