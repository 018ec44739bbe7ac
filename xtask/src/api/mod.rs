//! The listings in `api/`, which hold the public API to what has been released.
//!
//! A listing is a set of facts, one a line, worded so that a compatible change only adds lines. So a
//! struct that may grow has a line for each field, and one that may not has a line that names them all.

mod csharp;
mod headers;
mod rust;
mod samples;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::files;
use crate::test::Tally;
use headers::ABI_VERSION;

type Facts = BTreeSet<String>;

const HEADING: &str =
    "# Every line here stays true in every later release. `cargo xtask generate` adds new ones.\n";

struct Language {
    name: &'static str,
    /// Lists Nearcast as it is now.
    list: fn() -> Result<Facts>,
    /// Lists one source file.
    list_sample: fn(&Path) -> Result<Facts>,
    extension: &'static str,
}

const LANGUAGES: [Language; 4] = [
    Language { name: "c", list: headers::c, list_sample: headers::of_file, extension: "h" },
    Language { name: "cpp", list: headers::cpp, list_sample: headers::of_file, extension: "hpp" },
    Language { name: "csharp", list: csharp::list, list_sample: csharp::of_file, extension: "cs" },
    Language { name: "rust", list: rust::list, list_sample: rust::of_file, extension: "rs" },
];

/// Fails if a listed fact no longer holds.
pub fn check(tally: &mut Tally) -> Result<()> {
    for language in &LANGUAGES {
        tally.check(samples::check(language))?;
        let (listing, now) = (Listing::of(language), (language.list)()?);
        tally.check(listing.check(&now))?;
        let unlisted = now.difference(&listing.read()?).count();
        if unlisted > 0 {
            println!(
                "   {}: {unlisted} new lines for `cargo xtask generate` to list",
                language.name
            );
        }
    }
    Ok(())
}

/// Lists what is new.
pub fn extend() -> Result<()> {
    LANGUAGES.iter().try_for_each(|language| Listing::of(language).extend((language.list)()?))
}

/// A program tells by the ABI version whether a library has all that its header declares.
fn check_version_rises(listed: &Facts, now: &Facts) -> Result<()> {
    let is_version = |fact: &String| fact.starts_with(ABI_VERSION);
    if listed.iter().any(is_version)
        && let Some(addition) = now.difference(listed).next()
    {
        let has_risen = now.difference(listed).any(is_version);
        ensure!(has_risen, "raise {ABI_VERSION}, since the C API has grown: {addition}");
    }
    Ok(())
}

struct Listing(PathBuf);

impl Listing {
    fn of(language: &Language) -> Self {
        Self(files::root().join("api").join(language.name).with_extension("txt"))
    }

    fn read(&self) -> Result<Facts> {
        let text = fs::read_to_string(&self.0)
            .with_context(|| format!("cannot read {}", self.0.display()))?;
        let facts = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        Ok(facts.map(str::to_owned).collect())
    }

    fn check(&self, now: &Facts) -> Result<()> {
        let (listed, file) = (self.read()?, self.0.display());
        ensure!(!listed.is_empty(), "{file} is empty");
        let lost: String = listed.difference(now).map(|fact| format!("\n  {fact}")).collect();
        ensure!(lost.is_empty(), "{file} promises these, which are gone or changed:{lost}");
        check_version_rises(&listed, now)
    }

    /// Never drops a line, or running it would hide a break.
    fn extend(&self, mut facts: Facts) -> Result<()> {
        if self.0.exists() {
            let listed = self.read()?;
            check_version_rises(&listed, &facts)?;
            facts.extend(listed);
        }
        let lines: String = facts.iter().map(|fact| format!("{fact}\n")).collect();
        Ok(fs::write(&self.0, format!("{HEADING}{lines}"))?)
    }
}
