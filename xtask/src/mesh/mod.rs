//! `cargo xtask mesh`, and the checks of `mesh/`, which is a workspace of its own.

mod c;
mod compose;
mod csharp;
mod nats;
mod package;
mod rust;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::Result;

use crate::native::Profile;
use crate::test::Step;
use crate::{files, shell};
pub use package::package;

pub const STEPS: &[Step] = &[
    Step::new("mesh-rustfmt", rust::format),
    Step::new("mesh-header", c::header).linux_only(),
    Step::new("mesh-generated", c::generated).slow(),
    Step::new("mesh-clippy", rust::clippy).slow(),
    Step::new("mesh", rust::library_tests).slow(),
    Step::new("mesh-faults", rust::fault_tests).slow().linux_only(),
    Step::new("mesh-fuzz", rust::fuzz).slow().linux_only(),
    Step::new("mesh-game", rust::game_tests).slow(),
    Step::new("mesh-c", c::tests).slow().linux_only(),
    Step::new("mesh-csharp", csharp::tests).slow(),
    Step::new("mesh-compose", compose::check).slow(),
    Step::new("mesh-package", package::check).slow().linux_only(),
];

pub fn run(options: &[&str]) -> Result<ExitCode> {
    let mut game = Command::new(Built::new(Profile::Debug)?.game());
    // A node that runs by itself uses the user's broker.
    if !options.iter().any(|word| ["worker", "gateway", "--help", "-h"].contains(word)) {
        game.env("NATS_SERVER", nats::program()?);
    }
    Ok(if game.args(options).status()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn bench() -> Result<()> {
    let mut game = Command::new(Built::new(Profile::Release)?.game());
    shell::run(game.arg("bench").env("NATS_SERVER", nats::program()?))
}

fn cargo(arguments: &[&str]) -> Result<Command> {
    shell::cargo_in("mesh", arguments)
}

/// The game and the C library.
struct Built {
    folder: PathBuf,
}

impl Built {
    /// Both at once, since apart they would differ in features and compile their dependencies twice.
    fn new(profile: Profile) -> Result<Self> {
        let mut build = cargo(&["build", "--workspace"])?;
        if profile == Profile::Release {
            // The user's own flags, such as `target-cpu=native`, must not reach a package.
            build.arg("--release").env("CARGO_ENCODED_RUSTFLAGS", "");
        }
        shell::run(&mut build)?;
        let folder = if profile == Profile::Release { "mesh/release" } else { "mesh/debug" };
        Ok(Self { folder: files::target()?.join(folder) })
    }

    fn game(&self) -> PathBuf {
        self.folder.join(format!("mesh-game{EXE_SUFFIX}"))
    }

    fn library(&self) -> PathBuf {
        self.folder.join(format!("{DLL_PREFIX}nearcast_mesh{DLL_SUFFIX}"))
    }
}
