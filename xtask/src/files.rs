//! Where things are, and whether a product is older than its sources.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::tokens;

pub fn root() -> PathBuf {
    // Read at run time, so that a checkout that was moved or copied still finds itself.
    let xtask = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&xtask).parent().expect("xtask is a folder of the project").to_owned()
}

/// Cargo's output folder, wherever the user has put it.
pub fn target() -> Result<PathBuf> {
    let xtask = env::current_exe()?;
    Ok(xtask.ancestors().nth(2).context("xtask is not in a target folder")?.to_owned())
}

/// The files at any depth under `folder`, in order of name. The path is from the project's root.
pub fn under(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let walk = WalkDir::new(root().join(folder)).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || entry.file_name() != "target") {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// Those of [`under`] with one of the extensions. Finding none is an error, never a silent skip.
pub fn with_extension(folder: impl AsRef<Path>, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let mut files = under(&folder)?;
    files.retain(|file| has_extension(file, extensions));
    ensure!(!files.is_empty(), "{} has no {extensions:?} files", folder.as_ref().display());
    Ok(files)
}

pub fn has_extension(file: &Path, extensions: &[&str]) -> bool {
    file.extension().is_some_and(|found| extensions.iter().any(|&wanted| found == wanted))
}

pub fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Makes an empty folder, in place of any that is there.
pub fn fresh_folder(folder: PathBuf) -> Result<PathBuf> {
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// Copies a file, and makes the folders that the copy needs.
pub fn copy(file: &Path, copy: &Path) -> Result<()> {
    fs::create_dir_all(copy.parent().context("the copy has no folder")?)?;
    fs::copy(file, copy).map(drop).with_context(|| format!("cannot copy {}", file.display()))
}

pub fn copy_folder(folder: &Path, to: &Path) -> Result<()> {
    under(folder)?.iter().try_for_each(|file| copy(file, &to.join(file.strip_prefix(folder)?)))
}

/// Whether `product` is missing, or older than a file under one of the `sources`.
pub fn is_stale(product: &Path, sources: &[PathBuf]) -> Result<bool> {
    let Ok(built) = product.metadata().and_then(|file| file.modified()) else { return Ok(true) };
    for source in sources {
        for file in under(source)? {
            if file.metadata()?.modified()? >= built {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// The names that source files use outside comments and strings.
pub fn words_of_code(sources: &[PathBuf]) -> Result<BTreeSet<String>> {
    let mut words = BTreeSet::new();
    for source in sources {
        words.extend(tokens::names(&fs::read_to_string(source)?).into_iter().map(str::to_owned));
    }
    Ok(words)
}
