//! Follows each start page as a reader does, in a folder that holds only a copy of the checkout.

use std::path::Path;
use std::process::{self, Command};
use std::{env, fs, iter};

use anyhow::{Context, Result, bail, ensure};

use super::markdown;
use crate::test::Tally;
use crate::{dotnet, files, native, package, shell};

const PAGES: [&str; 3] = ["docs/rust.md", "docs/cpp.md", "docs/dotnet.md"];

/// Optimising would take minutes, and would show nothing about the pages.
const QUICK_BUILDS: [(&str, &str); 4] = [
    ("CARGO_PROFILE_DEV_OPT_LEVEL", "0"),
    ("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"),
    ("CARGO_PROFILE_RELEASE_LTO", "false"),
    ("CARGO_TERM_QUIET", "true"),
];

pub fn follow_each(tally: &mut Tally) -> Result<()> {
    native::install_compilers()?;
    package::cmake()?;
    let folder = env::temp_dir().join(format!("nearcast-starts-{}", process::id()));
    for page in PAGES {
        println!("   {page}");
        let outcome = follow(page, &files::fresh_folder(folder.clone())?);
        tally.check(outcome.with_context(|| format!("{page}, kept in {}", folder.display())))?;
    }
    Ok(fs::remove_dir_all(folder)?)
}

fn follow(page: &str, folder: &Path) -> Result<()> {
    let root = files::root();
    for file in files::under("")?.iter().filter(|file| !file.starts_with(root.join(".git"))) {
        files::copy(file, &folder.join("nearcast").join(file.strip_prefix(&root)?))?;
    }
    let text = fs::read_to_string(root.join(page))?;
    let (script, expected) = script_and_output(&text)?;
    fs::write(folder.join("page.sh"), script)?;
    let printed = shell::read(readers_shell(folder)?.args(["-e", "page.sh"]))?;
    ensure!(printed.ends_with(expected), "the page shows another output than:\n{printed}");
    Ok(())
}

/// Runs the `sh` blocks and saves those tagged `file=NAME`, up to the `text` block with the output.
fn script_and_output(page: &str) -> Result<(String, &str)> {
    let mut script = String::new();
    for block in markdown::blocks(page) {
        if let Some(name) = block.tags.iter().find_map(|tag| tag.strip_prefix("file=")) {
            script += &format!("cat > {name} <<'END'\n{}END\n", block.code);
        } else if block.language == "sh" {
            script += block.code;
        } else if block.language == "text" {
            return Ok((script, block.code));
        }
    }
    bail!("the page shows no output")
}

/// Has `dotnet` on its `PATH`, with no package source and an empty package cache.
fn readers_shell(folder: &Path) -> Result<Command> {
    let dotnet = dotnet::command()?;
    let home = Path::new(dotnet.get_program()).parent().context("dotnet has no folder")?;
    let path = env::var_os("PATH").unwrap_or_default();
    files::copy(&files::root().join("nuget.config"), &folder.join("nuget.config"))?;

    let mut sh = Command::new("sh");
    sh.current_dir(folder).envs(QUICK_BUILDS).env_remove("CARGO_TARGET_DIR");
    sh.env("PATH", env::join_paths(iter::once(home.to_owned()).chain(env::split_paths(&path)))?);
    sh.envs(dotnet.get_envs().filter_map(|(name, value)| Some((name, value?))));
    sh.env("NUGET_PACKAGES", folder.join("nuget-cache"));
    // No update check reaches the network, and no build server outlives the step.
    sh.env("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "true");
    sh.env("MSBUILDDISABLENODEREUSE", "1").env("UseSharedCompilation", "false");
    Ok(sh)
}
