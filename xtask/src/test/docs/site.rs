//! Builds the manual as a site in `target/book`, and checks links there and between the files.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::markdown;
use crate::{files, shell, tools};

const SUMMARY: &str = "docs/SUMMARY.md";

pub fn build_and_check() -> Result<()> {
    check_links(&files::with_extension("", &["md"])?)?;

    let source = files::fresh_folder(files::target()?.join("book-source"))?;
    write_summary(&source, &copy_with_links(&source)?)?;
    let site = files::target()?.join("book");
    let mut mdbook = Command::new(tools::conda_program("mdbook", "0.5")?);
    mdbook.env("MDBOOK_BOOK__SRC", &source).env("MDBOOK_LOG", "warn");
    shell::run(mdbook.arg("build").arg(files::root()).arg("--dest-dir").arg(&site))?;
    // mdBook makes anchors in its own way, so a link can hold in the files and fail in the site.
    check_links(&files::with_extension(&site, &["html"])?)?;
    println!("   The manual is at {}", site.join("index.html").display());
    Ok(())
}

/// Copies the README, the manual and all that they link to, since a site has only what is in its
/// source folder. Returns the pages among them, as paths from the project's root.
fn copy_with_links(source: &Path) -> Result<BTreeSet<String>> {
    let root = files::root().canonicalize()?;
    let mut waiting = files::with_extension("docs", &["md"])?;
    waiting.push(root.join("README.md"));
    let mut pages = BTreeSet::new();
    while let Some(file) = waiting.pop() {
        let file = file.canonicalize()?;
        let name = file.strip_prefix(&root)?.to_string_lossy().replace('\\', "/");
        files::copy(&file, &source.join(&name))?;
        if files::has_extension(&file, &["md"]) && pages.insert(name.clone()) {
            let page = files::root().join(name);
            for path in markdown::linked_paths(&fs::read_to_string(&page)?) {
                waiting.extend(files::under(page.with_file_name(path))?);
            }
        }
    }
    Ok(pages)
}

/// The site's contents are the README, the manual's chapters, and the pages outside `docs`.
fn write_summary(source: &Path, pages: &BTreeSet<String>) -> Result<()> {
    let manual = fs::read_to_string(files::root().join(SUMMARY))?.replace("](", "](docs/");
    let (_title, chapters) = manual.split_once('\n').context("the summary is empty")?;
    let mut summary = format!("[Nearcast](README.md)\n{chapters}\n# The project\n\n");
    for page in pages {
        if !summary.contains(&format!("]({page})")) {
            ensure!(page == SUMMARY || !page.starts_with("docs/"), "{SUMMARY} lacks {page}");
            let text = fs::read_to_string(source.join(page))?;
            let title = text.lines().find_map(|line| line.strip_prefix("# ")).unwrap_or(page);
            summary += &format!("- [{title}]({page})\n");
        }
    }
    Ok(fs::write(source.join("SUMMARY.md"), summary)?)
}

/// Checks files and anchors. Links to other sites are left out, so that no network is needed.
fn check_links(pages: &[PathBuf]) -> Result<()> {
    let mut lychee = Command::new(tools::conda_program("lychee", "0.23")?);
    lychee.args(["--offline", "--include-fragments", "--no-progress"]).args(pages);
    shell::read(&mut lychee).map(drop).ok().context("the links above are broken")
}
