//! Shows that the check fails for each kind of break, and for no compatible change.
//!
//! A sample in `tests/api` is a small library in two releases: lines that start with `-` are only in
//! the first, and those that start with `+` only in the second. Each break has a name that starts
//! with "broken", and the check must complain of just those.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result, ensure};

use super::{ABI_VERSION, Language, Listing};
use crate::{files, tokens};

pub fn check(language: &Language) -> Result<()> {
    let name = format!("tests/api/{}.diff", language.name);
    let sample = fs::read_to_string(files::root().join(&name))?;
    let folder = files::target()?.join("api");
    fs::create_dir_all(&folder)?;
    let release = |stem: &str, mark: char| {
        let lines = sample.lines().filter(|line| line.starts_with([' ', mark]));
        let source = folder.join(stem).with_extension(language.extension);
        fs::write(&source, lines.map(|line| format!("{}\n", &line[1..])).collect::<String>())?;
        (language.list_sample)(&source)
    };
    let (first, second) = (release("first", '-')?, release("second", '+')?);

    let listing = Listing(folder.join("listing.txt"));
    fs::write(&listing.0, "")?;
    ensure!(listing.check(&first).is_err(), "an empty listing passes");
    listing.extend(first.clone())?;
    listing.check(&first)?;
    listing.check(&first.union(&second).cloned().collect())?;

    if first.iter().any(|fact| fact.starts_with(ABI_VERSION)) {
        let mut grown = first.clone();
        grown.insert("void added(void)".into());
        ensure!(listing.check(&grown).is_err(), "{name}: the API grows under one ABI version");
        ensure!(listing.extend(grown).is_err(), "{name}: growth is listed under one ABI version");
    }

    // Listing the second release must not excuse it.
    listing.extend(second.clone())?;
    let complaint = listing.check(&second).err().with_context(|| format!("{name} passes"))?;
    let mut missed = breaks_in(&sample);
    let complaint = complaint.to_string();
    for fact in complaint.lines().skip(1) {
        let named = breaks_in(fact);
        ensure!(!named.is_empty(), "{name}: a compatible change is refused:{fact}");
        missed.retain(|name| !named.contains(name));
    }
    ensure!(missed.is_empty(), "{name}: these breaks go unnoticed: {missed:?}");
    Ok(())
}

fn breaks_in(text: &str) -> BTreeSet<&str> {
    let is_break = |word: &&str| word.to_lowercase().starts_with("broken");
    let words = tokens::split(text).into_iter().map(|word| word.trim_start_matches("set_"));
    words.filter(is_break).collect()
}
