//! A new Godot project outside the checkout, with the packaged add-on, and programs run in it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{self, Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, bail, ensure};

use super::{CRATE, addon, engine};
use crate::{archive, files, shell};

/// A script that fails leaves Godot running, so nothing is waited for longer than this.
const PATIENCE: Duration = Duration::from_secs(600);

pub struct Project {
    folder: PathBuf,
    godot: Command,
}

impl Project {
    /// The example, with one more of the crate's folders inside it.
    pub fn new(extra: &str) -> Result<Self> {
        let zip = addon::write(&files::target()?.join("godot"))?;
        let godot = engine::find()?;
        let folder = env::temp_dir().join(format!("nearcast-godot-{}", process::id()));
        let project = Self { folder: files::fresh_folder(folder)?, godot };
        let source = files::root().join(CRATE);
        files::copy_folder(&source.join("example"), &project.folder)?;
        files::copy_folder(&source.join(extra), &project.folder.join(extra))?;
        archive::unpack(&zip, &project.folder)?;
        // With `--import`, Godot 4.6 quits while it writes a new extension's help, and crashes.
        project.start("import", &["--editor", "--quit-after", "1000"])?.finish()?;
        Ok(project)
    }

    pub fn start(&self, name: &str, arguments: &[&str]) -> Result<Run> {
        let log = self.folder.join(format!("{name}.log"));
        let file = File::create(&log)?;
        let mut godot = shell::copy(&self.godot);
        // The editor would otherwise write to the user's own settings. It skips a hidden folder.
        for variable in ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "APPDATA"] {
            godot.env(variable, self.folder.join(".home"));
        }
        godot.current_dir(&self.folder).arg("--headless").args(arguments);
        godot.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file);
        Ok(Run { child: godot.spawn().context("cannot start Godot")?, log })
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.folder).ok();
    }
}

/// A running Godot, which ends with this.
pub struct Run {
    child: Child,
    log: PathBuf,
}

impl Run {
    /// Waits for it to succeed, and returns what it printed.
    pub fn finish(mut self) -> Result<String> {
        self.wait_until(|_| false)
    }

    /// The same, but it may also just have printed enough.
    pub fn wait_until(&mut self, is_enough: impl Fn(&str) -> bool) -> Result<String> {
        let (start, name) = (Instant::now(), files::stem(&self.log));
        loop {
            let status = self.child.try_wait()?;
            let text = read(&self.log)?;
            ensure!(!text.contains("SCRIPT ERROR"), "a script of `{name}` failed:\n{text}");
            match status {
                Some(status) if !status.success() => bail!("`{name}` failed ({status}):\n{text}"),
                Some(_) => return Ok(text),
                None if is_enough(&text) => return Ok(text),
                None => ensure!(start.elapsed() < PATIENCE, "`{name}` is stuck:\n{text}"),
            }
            thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

fn read(log: &Path) -> Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(log)?).replace('\r', ""))
}
