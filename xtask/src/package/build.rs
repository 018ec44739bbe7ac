//! Builds the libraries that ship.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::cross::{self, Toolchain};
use super::platform::{Libraries, Platform, System};
use super::{audit, exported_functions};
use crate::{native, shell};

/// With this machine's own Rust and linker, so a Linux library needs this machine's glibc.
pub fn for_host() -> Result<Libraries> {
    compile(shell::cargo(&["rustc"]), Platform::host()?, "host", "staticlib,cdylib")
}

/// Builds them side by side, since optimising one library keeps one core busy.
pub fn portable(platforms: &[Platform]) -> Result<Vec<Libraries>> {
    // Windows has its own linker for its own library, and needs nothing else.
    let is_own = |platform: Platform| cfg!(windows) && platform.is_host();
    let toolchain = Toolchain::install()?;
    for &platform in platforms.iter().filter(|&&platform| !is_own(platform)) {
        toolchain.prepare(platform)?;
    }
    shell::side_by_side(platforms, |&platform| {
        if is_own(platform) { for_host() } else { cross_build(&toolchain, platform) }
    })
}

fn cross_build(toolchain: &Toolchain, platform: Platform) -> Result<Libraries> {
    let is_windows = platform.system == System::Windows;
    let types = if is_windows { "staticlib,cdylib" } else { "staticlib" };
    let libraries = compile(toolchain.cargo_rustc(platform)?, platform, "cargo", types)?;
    if is_windows {
        write_msvc_import_library(toolchain, &libraries.folder)?;
    } else {
        toolchain.link_shared(&libraries)?;
    }
    audit::check(toolchain, &libraries)
        .with_context(|| format!("{} is not fit to ship", libraries.shared().display()))?;
    Ok(libraries)
}

fn compile(mut cargo: Command, platform: Platform, folder: &str, types: &str) -> Result<Libraries> {
    eprintln!("Building the library for {}", platform.name);
    let folder = platform.work_folder()?.join(folder);
    native::as_shipped(&mut cargo, types);
    if platform.system == System::MacOs {
        cargo.env("MACOSX_DEPLOYMENT_TARGET", cross::OLDEST_MACOS);
    } else if platform.triple.ends_with("msvc") {
        // Or the DLL would need the Visual C++ Redistributable on players' machines.
        cargo.env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+crt-static");
    }
    cargo.args(["--quiet", "--locked", "--target", platform.triple]);
    shell::run(cargo.arg("--target-dir").arg(&folder))?;
    Ok(Libraries { platform, folder: folder.join(platform.triple).join("release") })
}

fn write_msvc_import_library(toolchain: &Toolchain, folder: &Path) -> Result<()> {
    let exports = exported_functions()?.join("\n");
    fs::write(folder.join("nearcast.def"), format!("LIBRARY nearcast.dll\nEXPORTS\n{exports}\n"))?;
    let mut zig = toolchain.zig()?;
    zig.args(["dlltool", "-m", "i386:x86-64", "-d", "nearcast.def", "-l", "nearcast.dll.lib"]);
    shell::run(zig.current_dir(folder))
}
