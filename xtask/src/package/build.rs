//! Builds the libraries that ship.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use anyhow::{Context, Result};

use super::cross::{self, Toolchain};
use super::platform::{Libraries, Platform, System};
use super::{audit, exported_functions};
use crate::{native, shell};

/// With this machine's own Rust and linker, so a Linux library needs this machine's glibc.
pub fn for_host() -> Result<Libraries> {
    let platform = Platform::host()?;
    let folder = compile(shell::cargo(&["rustc"]), platform, "host", "staticlib,cdylib")?;
    Ok(Libraries { platform, folder })
}

/// With the cross toolchain, side by side, since optimising one library keeps one core busy.
pub fn portable(platforms: &[Platform]) -> Result<Vec<Libraries>> {
    let toolchain = &Toolchain::install()?;
    if platforms.contains(&Platform::WINDOWS) {
        cross::mingw("gcc")?;
    }
    thread::scope(|scope| {
        let start = |&platform| scope.spawn(move || cross_build(toolchain, platform));
        let builds: Vec<_> = platforms.iter().map(start).collect();
        builds.into_iter().map(|build| build.join().expect("a build panicked")).collect()
    })
}

fn cross_build(toolchain: &Toolchain, platform: Platform) -> Result<Libraries> {
    let mut cargo = toolchain.cargo();
    cargo.arg("rustc");
    let folder = if platform.system == System::Windows {
        // conda-forge has no standard library for MinGW, so it is compiled from its source.
        cargo.env("RUSTC_BOOTSTRAP", "1").arg("-Zbuild-std=std,panic_unwind");
        compile(cargo, platform, "cargo", "staticlib,cdylib")?
    } else {
        compile(cargo, platform, "cargo", "staticlib")?
    };

    let libraries = Libraries { platform, folder };
    if platform.system == System::Windows {
        write_msvc_import_library(toolchain, &libraries.folder)?;
    } else {
        toolchain.link_shared(&libraries)?;
    }
    audit::check(toolchain, &libraries)
        .with_context(|| format!("{} is not fit to ship", libraries.shared().display()))?;
    Ok(libraries)
}

fn compile(mut cargo: Command, platform: Platform, folder: &str, types: &str) -> Result<PathBuf> {
    eprintln!("Building the library for {}", platform.name);
    let folder = platform.work_folder()?.join(folder);
    native::as_shipped(&mut cargo, types);
    if platform.system == System::MacOs {
        cargo.env("MACOSX_DEPLOYMENT_TARGET", cross::OLDEST_MACOS);
    }
    cargo.args(["--quiet", "--locked", "--target", platform.triple]);
    shell::run(cargo.arg("--target-dir").arg(&folder))?;
    Ok(folder.join(platform.triple).join("release"))
}

fn write_msvc_import_library(toolchain: &Toolchain, folder: &Path) -> Result<()> {
    let exports = exported_functions()?.join("\n");
    fs::write(folder.join("nearcast.def"), format!("LIBRARY nearcast.dll\nEXPORTS\n{exports}\n"))?;
    let mut dlltool = toolchain.program("llvm-dlltool");
    dlltool.args(["-m", "i386:x86-64", "-d", "nearcast.def", "-l", "nearcast.dll.lib"]);
    shell::run(dlltool.current_dir(folder))
}
