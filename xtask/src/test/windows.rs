//! Runs Windows programs under Wine, the task runner among them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};

use super::Tally;
use crate::native::GCC_OPTIONS;
use crate::package::cross::Toolchain;
use crate::package::platform::Platform;
use crate::{archive, files, shell, tools};

/// MinGW's `gcc` or `g++`, of the kind that has threads.
pub fn mingw(compiler: &str) -> Result<PathBuf> {
    let package = format!("{compiler}-mingw-w64-x86-64-posix");
    tools::system_program(&format!("x86_64-w64-mingw32-{compiler}-posix"), &[&package])
}

/// Runs a program, with `folders` on its `PATH`.
pub fn wine(program: &Path, folders: &[PathBuf]) -> Result<Command> {
    let stand_ins = Platform::WINDOWS.work_folder()?.join("stand-ins");
    let source = files::root().join("tests/platforms/bcryptprimitives.c");
    let library = stand_ins.join("bcryptprimitives.dll");
    if files::is_stale(&library, std::slice::from_ref(&source))? {
        fs::create_dir_all(&stand_ins)?;
        let mut gcc = Command::new(mingw("gcc")?);
        gcc.args(GCC_OPTIONS).arg(source).args(["-shared", "-static", "-ladvapi32", "-o"]);
        shell::run(gcc.arg(library))?;
    }

    let mut wine = shell::cargo_at(tools::system_program("wine", &["wine", "wine64"])?, &[]);
    wine.env("WINEPREFIX", tools::cache()?.join("wine")).env("WINEDEBUG", "-all");
    let path: Vec<_> = folders.iter().chain([&stand_ins]).map(|one| in_wine(one)).collect();
    // Without the overrides, its first start would offer to download Mono and Gecko.
    wine.env("WINEPATH", path.join(";")).env("WINEDLLOVERRIDES", "mscoree,mshtml=").arg(program);
    Ok(wine)
}

fn in_wine(path: &Path) -> String {
    format!("Z:{}", path.display()).replace('/', "\\")
}

/// The Windows build of the task runner, with Rust for Windows. Wine lacks Microsoft's linker, so
/// that Rust gets no standard library either, and these are the tasks that compile nothing.
pub fn task_runner(tally: &mut Tally) -> Result<()> {
    let (toolchain, platform) = (Toolchain::pinned()?, Platform::WINDOWS);
    toolchain.prepare(platform)?;
    let folder = platform.work_folder()?.join("xtask");
    let mut build = toolchain.cargo_rustc(platform)?;
    build.env("CARGO_PROFILE_DEV_OPT_LEVEL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false");
    build.args(["--quiet", "--locked", "--package", "xtask", "--target", platform.triple]);
    shell::run(build.arg("--target-dir").arg(&folder).args(["--", "--deny", "warnings"]))?;
    // It will have no network.
    shell::run(toolchain.cargo().args(["fetch", "--quiet", "--locked"]))?;

    let packages = ["--platform=win-64", "--no-deps", "rust=1.93.1"];
    let rust = tools::conda_prefix("rust-windows", &packages, "Leave out this step")?;
    let output = folder.join(platform.triple);
    let xtask = |arguments: &[&str]| {
        let mut xtask = wine(&output.join("debug/xtask.exe"), &[rust.join("Library/bin")])?;
        let home = env::home_dir().unwrap_or_default().join(".cargo");
        let home = env::var_os("CARGO_HOME").map_or(home, PathBuf::from);
        xtask.env("CARGO_HOME", in_wine(&home)).env("CARGO_NET_OFFLINE", "true");
        xtask.env("CARGO_MANIFEST_DIR", in_wine(&files::root().join("xtask")));
        xtask.env_remove("CARGO").env_remove("RUSTC").args(arguments);
        anyhow::Ok(xtask)
    };
    tally.count(&mut xtask(&["test", "rustfmt", "csharp-reach", "metas", "limits"])?)?;

    let dist = files::fresh_folder(output.join("dist"))?;
    shell::read(&mut xtask(&["package", "crate"])?)?;
    tally.check(archive::unpack(&files::with_extension(&dist, &["crate"])?[0], &dist))?;

    for (arguments, complaint) in [
        (&["test", "valgrind"][..], "it needs Linux"),
        (&["package", "unity", "win-x64", "linux-x64"], "Zig is missing"),
        (&["package", "sdk"], "cmake is missing"),
    ] {
        let run = xtask(arguments)?.env_remove("ZIG").output()?;
        let said = String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).into_owned();
        ensure!(!run.status.success() && said.contains(complaint), "{arguments:?} said:\n{said}");
        tally.passed += 1;
    }
    Ok(())
}
