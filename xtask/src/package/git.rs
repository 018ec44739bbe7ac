//! Commits a folder to a branch, and touches neither the checkout nor its index.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{archive, files, shell, tools};

pub fn git() -> Result<Command> {
    Ok(Command::new(tools::system_program("git", &["git"])?))
}

/// Writes the files of one of the checkout's commits into `folder`, in place of what is there.
pub fn export(commit: &str, folder: PathBuf) -> Result<PathBuf> {
    let folder = files::fresh_folder(folder)?;
    let packed = folder.with_extension("tar.gz");
    let mut git = git()?;
    git.current_dir(files::root()).args(["archive", commit, "--output"]).arg(&packed);
    shell::run(&mut git).context("this needs a clone with its history")?;
    archive::unpack(&packed, &folder)?;
    Ok(folder)
}

pub struct Branch {
    git_folder: PathBuf,
    reference: String,
    tip: Option<String>,
    /// The tip, or in a new clone that of `origin`, so that the result can be pushed there.
    parent: Option<String>,
}

impl Branch {
    /// The branch must be new, or hold the Unity package: any other would lose its files.
    pub fn open(repository: &Path, name: &str) -> Result<Self> {
        let ask = |arguments: &[&str]| -> Result<Option<String>> {
            let answer = git()?.current_dir(repository).args(arguments).output()?;
            let text = String::from_utf8_lossy(&answer.stdout).trim().to_owned();
            Ok(answer.status.success().then_some(text))
        };
        let git_folder = ask(&["rev-parse", "--absolute-git-dir"])?
            .with_context(|| format!("{} is not a git repository", repository.display()))?;
        let checked = ask(&["check-ref-format", "--branch", name])?;
        ensure!(checked.as_deref() == Some(name), "`{name}` is not a valid name for a branch");

        let reference = format!("refs/heads/{name}");
        let find = |reference: &str| ask(&["rev-parse", "--verify", "--quiet", reference]);
        let tip = find(&reference)?;
        let parent = tip.clone().or(find(&format!("refs/remotes/origin/{name}"))?);
        if let Some(parent) = &parent {
            let manifest = ask(&["show", &format!("{parent}:package.json")])?.unwrap_or_default();
            ensure!(
                manifest.contains(&format!(r#""name": "{}""#, super::upm::NAME)),
                "the branch `{name}` holds something other than the Unity package. Name a new one"
            );
            let checkouts = ask(&["worktree", "list", "--porcelain"])?.unwrap_or_default();
            ensure!(
                !checkouts.lines().any(|line| line.strip_prefix("branch ") == Some(&reference)),
                "the branch `{name}` is checked out. Switch that checkout to another branch"
            );
        }
        Ok(Self { git_folder: git_folder.into(), reference, tip, parent })
    }

    /// Makes the folder's files the whole content of the branch, unless they are that already.
    pub fn commit(self, folder: &Path, message: &str) -> Result<()> {
        let index = files::fresh_folder(files::target()?.join("platforms/git"))?.join("index");
        let run = |arguments: &[&str]| -> Result<String> {
            let mut git = git()?;
            git.current_dir(folder).env("GIT_DIR", &self.git_folder);
            git.env("GIT_WORK_TREE", folder).env("GIT_INDEX_FILE", &index);
            Ok(shell::read(git.args(arguments))?.trim().to_owned())
        };
        // Many people's own settings ignore `*.dll` and `*~`, or hand large files to Git LFS.
        run(&["-c", "core.autocrlf=false", "-c", "core.attributesFile=", "add", "--force", "."])?;
        let tree = run(&["write-tree"])?;
        let mut commit = vec!["commit-tree", &tree, "-m", message];
        commit.extend(self.parent.iter().flat_map(|parent| ["-p", parent]));
        let new_tip = match &self.parent {
            Some(parent) if run(&["rev-parse", &format!("{parent}^{{tree}}")])? == tree => {
                parent.clone()
            }
            _ => run(&commit)?,
        };
        let expected = self.tip.as_deref().unwrap_or_default();
        run(&["update-ref", &self.reference, &new_tip, expected]).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn only_the_unity_package_is_continued() -> Result<()> {
        let folder = files::fresh_folder(files::target()?.join("branch-test"))?;
        let run = |line: &str| shell::read(git()?.current_dir(&folder).args(line.split(' ')));
        run("init --quiet --initial-branch=main")?;
        run("config user.name xtask")?;
        run("config user.email xtask@localhost")?;
        let content = files::fresh_folder(folder.join("content"))?;
        let commit = |branch: &str, manifest: &str| {
            fs::write(content.join("package.json"), manifest)?;
            Branch::open(&folder, branch)?.commit(&content, "Release")
        };
        let ours = |version| format!(r#"{{ "name": "com.nearcast.core", "version": {version} }}"#);

        commit("game", r#"{ "name": "game", "dependencies": { "com.nearcast.core": "1" } }"#)?;
        assert!(commit("game", &ours(1)).is_err());
        run("update-ref refs/remotes/origin/theirs game")?;
        assert!(commit("theirs", &ours(1)).is_err());

        commit("upm", &ours(1))?;
        run("update-ref refs/remotes/origin/upm upm")?;
        for (version, commits) in [(1, "1"), (2, "2")] {
            // As in a new clone.
            run("update-ref -d refs/heads/upm")?;
            commit("upm", &ours(version))?;
            commit("upm", &ours(version))?;
            assert_eq!(run("rev-list --count refs/heads/upm")?.trim(), commits);
        }
        Ok(())
    }
}
