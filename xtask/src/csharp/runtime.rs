//! Runs C# on Mono and on CoreCLR, against the real native library.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::Assembly;
use crate::native::{self, Profile};
use crate::{dotnet, files, tools};

/// Where Debian keeps NUnit 2.6. Elsewhere, `NUNIT_FRAMEWORK` names the file.
const DEBIAN_NUNIT: &str = "/usr/lib/cli/nunit.framework-2.6.3/nunit.framework.dll";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runtime {
    Mono,
    CoreClr,
}

impl Runtime {
    pub const BOTH: [Self; 2] = [Self::Mono, Self::CoreClr];

    /// A command that runs a program against the native library.
    pub fn run(self, program: &Path, profile: Profile) -> Result<Command> {
        let mut command = with_library(self.host()?, profile)?;
        command.arg(program);
        Ok(command)
    }

    /// The bare runtime, which finds no native library.
    pub fn host(self) -> Result<Command> {
        let mut host = match self {
            Self::Mono => Command::new(mono()?),
            Self::CoreClr => dotnet::command()?,
        };
        if cfg!(unix) {
            host.env_remove(LIBRARY_PATH);
        }
        Ok(host)
    }
}

const LIBRARY_PATH: &str = if cfg!(windows) {
    "PATH"
} else if cfg!(target_os = "macos") {
    "DYLD_LIBRARY_PATH"
} else {
    "LD_LIBRARY_PATH"
};

/// Builds the native library, and tells the command where that and the traces are.
pub fn with_library(mut command: Command, profile: Profile) -> Result<Command> {
    let library = native::library(profile)?;
    let folder = library.parent().context("the library has no folder")?.to_owned();
    let others = env::var_os(LIBRARY_PATH).unwrap_or_default();
    let path = env::join_paths([folder].into_iter().chain(env::split_paths(&others)))?;
    command.env(LIBRARY_PATH, path).env("NEARCAST_ROOT", files::root());
    Ok(command)
}

fn mono() -> Result<PathBuf> {
    let mono = tools::system_program("mono", &["mono-devel"])?;
    if !libraries_of(&mono)?.join("Facades/netstandard.dll").exists() {
        tools::install_system_packages("Mono's class library", &["mono-devel"])?;
    }
    Ok(mono)
}

/// The folder of Mono's class libraries.
pub fn mono_libraries() -> Result<PathBuf> {
    libraries_of(&mono()?)
}

fn libraries_of(mono: &Path) -> Result<PathBuf> {
    let program = mono.canonicalize()?;
    Ok(program.ancestors().nth(2).context("mono has no prefix")?.join("lib/mono/4.5"))
}

pub fn nunit_console() -> Result<Command> {
    // Its package brings too little of Mono to load an assembly for .NET Standard.
    mono()?;
    Ok(Command::new(tools::system_program("nunit-console", &["nunit-console"])?))
}

/// NUnit's attributes and assertions, copied to where the test assemblies find them.
pub fn nunit() -> Result<PathBuf> {
    let copy = Assembly::folder()?.join("nunit.framework.dll");
    if !copy.exists() {
        let original = PathBuf::from(env::var_os("NUNIT_FRAMEWORK").unwrap_or(DEBIAN_NUNIT.into()));
        if !original.exists() {
            let purpose = "NUnit 2.6 (NUNIT_FRAMEWORK can name its nunit.framework.dll)";
            tools::install_system_packages(purpose, &["libnunit-cil-dev"])?;
        }
        fs::copy(&original, &copy)
            .with_context(|| format!("cannot copy {}", original.display()))?;
    }
    Ok(copy)
}
