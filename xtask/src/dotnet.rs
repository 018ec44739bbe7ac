//! The .NET SDK, and builds of the C# projects.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result};

use crate::{files, shell, tools};

/// `dotnet`, of SDK 10.
pub fn command() -> Result<Command> {
    static FOUND: OnceLock<PathBuf> = OnceLock::new();
    let program = match FOUND.get() {
        Some(program) => program,
        None => {
            let program = find()?;
            FOUND.get_or_init(|| program)
        }
    };
    let mut command = Command::new(program);
    command.env("DOTNET_ROOT", program.parent().context("dotnet has no folder")?);
    command.env("DOTNET_CLI_TELEMETRY_OPTOUT", "1").env("DOTNET_NOLOGO", "1");
    command.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    Ok(command)
}

fn find() -> Result<PathBuf> {
    if let Ok(program) = which::which("dotnet") {
        let sdks = Command::new(&program).arg("--list-sdks").output()?.stdout;
        if String::from_utf8_lossy(&sdks).lines().any(|sdk| sdk.starts_with("10.")) {
            // Windows has no link to follow, and its canonical paths are of a form that MSBuild refuses.
            return Ok(if cfg!(windows) { program } else { program.canonicalize()? });
        }
    }
    let prefix = tools::conda_prefix("dotnet-10", &["dotnet-sdk=10"], "Install the .NET 10 SDK")?;
    Ok(prefix.join(if cfg!(windows) { "dotnet/dotnet.exe" } else { "lib/dotnet/dotnet" }))
}

/// The folder of SDK 10 itself, which holds the compiler and the analyzers.
pub fn sdk() -> Result<PathBuf> {
    newest(&home()?.join("sdk"), "10.")
}

/// The folder that holds the reference pack of .NET Standard 2.1. SDK 8 is the last to carry it.
pub fn standard_packs() -> Result<PathBuf> {
    let own = home()?.join("packs");
    if own.join("NETStandard.Library.Ref").exists() {
        return Ok(own);
    }
    let by_hand = "Install the .NET 8 SDK beside SDK 10";
    let prefix = tools::conda_prefix("dotnet-8", &["dotnet-sdk=8"], by_hand)?;
    Ok(prefix.join(if cfg!(windows) { "dotnet/packs" } else { "lib/dotnet/packs" }))
}

fn home() -> Result<PathBuf> {
    Ok(Path::new(command()?.get_program()).parent().context("dotnet has no folder")?.to_owned())
}

fn newest(folder: &Path, version: &str) -> Result<PathBuf> {
    let entries = fs::read_dir(folder)?.filter_map(Result::ok);
    let matching = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(version));
    let newest = matching.map(|entry| entry.path()).max();
    newest.with_context(|| format!("{} has no version {version}", folder.display()))
}

/// `dotnet build` or `dotnet pack` of the bindings' project, with its output in `target/dotnet`.
pub fn bindings_project(verb: &str) -> Result<Command> {
    let mut build = command()?;
    build.args([verb, "--configuration", "Release", "--disable-build-servers"]);
    build.arg(format!("-property:NetCoreTargetingPackRoot={}", standard_packs()?.display()));
    build.arg("--artifacts-path").arg(files::target()?.join("dotnet"));
    build.arg(files::root().join("bindings/csharp/Nearcast.Core.csproj"));
    Ok(build)
}

/// Builds a project whose sources are all in its folder, and returns a command that runs it.
///
/// Analyzers run in every build, and their warnings are errors: see `Directory.Build.props`.
pub fn program(project: &str) -> Result<Command> {
    let project = files::root().join(project);
    let name = files::stem(&project);
    let artifacts = files::target()?.join("dotnet");
    let assembly = artifacts.join(format!("bin/{name}/release/{name}.dll"));
    let sources = [project.parent().unwrap_or(Path::new("")), Path::new("Directory.Build.props")];
    if files::is_stale(&assembly, &sources.map(Path::to_owned))? {
        let mut build = command()?;
        build.args([
            "build",
            "--configuration",
            "Release",
            "--disable-build-servers",
            "--no-incremental",
        ]);
        shell::read(build.arg("--artifacts-path").arg(artifacts).arg(project))?;
    }
    let mut run = command()?;
    run.arg(assembly);
    Ok(run)
}
