//! The checks of what surrounds the code: the hosted workflows, and the dependencies' terms.

use std::process::Command;

use anyhow::Result;

use super::Tally;
use crate::{files, shell, tools};

pub fn workflows(tally: &mut Tally) -> Result<()> {
    let mut actionlint = Command::new(tools::conda_program("actionlint", "1.7")?);
    actionlint.current_dir(files::root());
    tally.check(shell::run(actionlint.args(files::with_extension(".github/workflows", &["yml"])?)))
}

/// Leaves out the advisories, which change with no commit of ours. The hosted workflow has those.
pub fn dependencies(tally: &mut Tally) -> Result<()> {
    let cargo_deny = tools::conda_program("cargo-deny", "0.19")?;
    let mut manifests = files::with_extension("", &["lock"])?;
    manifests.retain(|file| file.ends_with("Cargo.lock"));
    for manifest in manifests.iter().map(|lock| lock.with_extension("toml")) {
        let mut deny = shell::cargo_at(&cargo_deny, &["--locked", "--all-features", "--workspace"]);
        deny.arg("--manifest-path").arg(manifest);
        deny.args(["check", "--config", "deny.toml", "licenses", "bans", "sources"]);
        tally.check(shell::read(&mut deny).map(drop))?;
    }
    Ok(())
}
