//! Runs the libraries that ship: on x86-64 Linux, on arm64 under qemu and on Windows under Wine.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::Tally;
use crate::native::{GCC_OPTIONS, HEADER_FOLDERS};
use crate::package::build;
use crate::package::cross::{self, Toolchain};
use crate::package::platform::{Libraries, Platform};
use crate::{files, replay, shell, tools};

/// Replays every suite of traces against one platform's shared library.
pub fn traces(tally: &mut Tally, platform: Platform) -> Result<()> {
    let library = &build::portable(&[platform])?[0];
    let machine = Machine::start(platform)?;
    files::copy(&library.shared(), &machine.folder.join(library.shared_name()))?;
    // The import library that MSVC would take, so that it too is put to work.
    let linked = match platform {
        Platform::WINDOWS => library.folder.join("nearcast.dll.lib"),
        _ => library.shared(),
    };

    let simd = machine.compile("tests/platforms/simd.cpp", &linked)?;
    tally.check(shell::run(&mut machine.run(&simd)?).context("the SIMD kernels are not in use"))?;
    for suite in replay::suites()? {
        let replayer = machine.compile(&format!("tests/replay/{suite}.cpp"), &linked)?;
        tally.count(machine.run(&replayer)?.args(replay::traces_of(&suite)?))?;
    }
    if platform != Platform::WINDOWS {
        tally.check(catch_panic(&machine))?;
    }
    Ok(())
}

/// We link the Linux libraries ourselves, with another unwinder than Rust's usual one. Nothing in
/// the ABI panics, so a stand-in that does is linked in the same way.
fn catch_panic(machine: &Machine) -> Result<()> {
    let (toolchain, platform) = (Toolchain::install()?, machine.platform);
    let stand_in = Libraries { platform, folder: machine.folder.clone() };
    let mut rustc = toolchain.program("rustc");
    rustc.args(["--edition=2024", "--deny=warnings", "--crate-type=staticlib", "-Clto"]);
    rustc.args(["--crate-name=nearcast", "--target", platform.triple]);
    rustc.arg(files::root().join("tests/platforms/unwind.rs"));
    shell::run(rustc.arg("--out-dir").arg(&stand_in.folder))?;
    toolchain.link_shared(&stand_in)?;
    let caller = machine.compile("tests/platforms/unwind.cpp", &stand_in.shared())?;
    shell::run(&mut machine.run(&caller)?).context("a panic was not caught")
}

/// The demo, with glibc 2.17 itself in place of this machine's.
pub fn oldest_glibc(tally: &mut Tally) -> Result<()> {
    let (toolchain, platform) = (Toolchain::install()?, Platform::LINUX_X64);
    let library = &build::portable(&[platform])?[0];
    let folder = files::fresh_folder(platform.work_folder()?.join("oldest-glibc"))?;
    let mut zig = toolchain.zig(platform);
    zig.current_dir(files::root()).args(HEADER_FOLDERS.map(|headers| format!("-I{headers}")));
    zig.args(files::with_extension("examples/demo", &["c"])?).arg(library.shared());
    shell::run(zig.arg("-o").arg(folder.join("demo")))?;

    let version = cross::OLDEST_GLIBC;
    let (name, package) = (format!("glibc-{version}"), format!("sysroot_linux-64={version}"));
    let prefix = tools::conda_prefix(&name, &[&package], "Leave out this step")?;
    let glibc = prefix.join("x86_64-conda-linux-gnu/sysroot/lib64");
    let mut loader = Command::new(glibc.join("ld-linux-x86-64.so.2"));
    loader.arg("--library-path").arg(std::env::join_paths([&glibc, &library.folder])?);
    tally.check(shell::read(loader.arg(folder.join("demo")).current_dir(&folder)).map(drop))
}

/// Builds and runs C++ programs for a platform. They load the library that is in `folder`.
struct Machine {
    platform: Platform,
    folder: PathBuf,
}

impl Machine {
    fn start(platform: Platform) -> Result<Self> {
        let folder = files::fresh_folder(platform.work_folder()?.join("programs"))?;
        if platform == Platform::WINDOWS {
            let mut gcc = Command::new(cross::mingw("gcc")?);
            gcc.args(GCC_OPTIONS).arg(files::root().join("tests/platforms/bcryptprimitives.c"));
            gcc.args(["-shared", "-static", "-ladvapi32", "-o", "bcryptprimitives.dll"]);
            shell::run(gcc.current_dir(&folder))?;
        }
        Ok(Self { platform, folder })
    }

    fn compile(&self, source: &str, library: &Path) -> Result<PathBuf> {
        let mut program = self.folder.join(files::stem(Path::new(source)));
        let mut compiler = Command::new(match self.platform {
            Platform::WINDOWS => cross::mingw("g++")?,
            Platform::LINUX_ARM64 => {
                tools::system_program("aarch64-linux-gnu-g++", &["g++-aarch64-linux-gnu"])?
            }
            _ => tools::system_program("g++", &["build-essential"])?,
        });
        if self.platform == Platform::WINDOWS {
            program.set_extension("exe");
            compiler.arg("-static");
        }
        compiler.current_dir(files::root()).arg("-std=c++17").args(GCC_OPTIONS);
        compiler.args(HEADER_FOLDERS.map(|headers| format!("-I{headers}")));
        shell::run(compiler.arg(source).arg(library).arg("-o").arg(&program))?;
        Ok(program)
    }

    fn run(&self, program: &Path) -> Result<Command> {
        let mut command = match self.platform {
            Platform::WINDOWS => {
                let mut wine = Command::new(tools::system_program("wine", &["wine", "wine64"])?);
                wine.env("WINEPREFIX", tools::cache()?.join("wine")).env("WINEDEBUG", "-all");
                // Or its first start would offer to download Mono and Gecko.
                wine.env("WINEDLLOVERRIDES", "mscoree,mshtml=").arg(program);
                wine
            }
            Platform::LINUX_ARM64 => {
                let mut qemu = Command::new(tools::system_program("qemu-aarch64", &["qemu-user"])?);
                qemu.args(["-L", "/usr/aarch64-linux-gnu"]).arg(program);
                qemu
            }
            _ => Command::new(program),
        };
        command.env("LD_LIBRARY_PATH", &self.folder);
        Ok(command)
    }
}
