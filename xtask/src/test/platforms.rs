//! Runs the libraries that ship: with glibc and musl, on arm64 under qemu and on Windows under Wine.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::{Tally, windows};
use crate::native::{GCC_OPTIONS, HEADER_FOLDERS};
use crate::package::build;
use crate::package::cross::{self, Toolchain};
use crate::package::platform::{Libraries, Platform, System};
use crate::{files, replay, shell, tools};

const MUSL_LOADER: &str = "/lib/ld-musl-x86_64.so.1";

/// Replays every suite of traces against one platform's library.
pub fn traces(tally: &mut Tally, platform: Platform) -> Result<()> {
    let library = &build::portable(&[platform])?[0];
    let machine = Machine::start(platform)?;
    files::copy(&library.shared(), &machine.folder.join(library.shared_name()))?;

    let simd = machine.compile("tests/platforms/simd.cpp", library)?;
    tally.check(shell::run(&mut machine.run(&simd)?).context("the SIMD kernels are not in use"))?;
    for suite in replay::suites()? {
        let replayer = machine.compile(&format!("tests/replay/{suite}.cpp"), library)?;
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
    let source = files::root().join("tests/platforms/unwind.rs");
    // With the library's own profile and folder, it finds the standard library built already.
    let manifest = format!(
        "package = {{ name = 'stand_in', edition = '2024' }}\n\
         lib = {{ path = {source:?}, crate-type = ['staticlib'] }}\n\
         profile.release = {{ lto = true, codegen-units = 1 }}\n\
         lints.rust.warnings = 'deny'\n\
         [workspace]\n"
    );
    fs::write(machine.folder.join("Cargo.toml"), manifest)?;
    let folder = platform.work_folder()?.join("cargo");
    let mut cargo = toolchain.cargo_rustc(platform)?;
    cargo.current_dir(&machine.folder).env("CARGO_ENCODED_RUSTFLAGS", "");
    cargo.args(["--quiet", "--release", "--target", platform.triple, "--target-dir"]);
    shell::run(cargo.arg(&folder))?;

    let stand_in = Libraries { platform, folder: machine.folder.clone() };
    let built = folder.join(platform.triple).join("release/libstand_in.a");
    files::copy(&built, &stand_in.static_library())?;
    toolchain.link_shared(&stand_in)?;
    let caller = machine.compile("tests/platforms/unwind.cpp", &stand_in)?;
    shell::run(&mut machine.run(&caller)?).context("a panic was not caught")
}

/// The demo, with glibc 2.17 itself in place of this machine's.
pub fn oldest_glibc(tally: &mut Tally) -> Result<()> {
    let (toolchain, platform) = (Toolchain::install()?, Platform::LINUX_X64);
    let library = &build::portable(&[platform])?[0];
    let folder = files::fresh_folder(platform.work_folder()?.join("oldest-glibc"))?;
    let mut zig = toolchain.linux_compiler("cc", platform)?;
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
        Ok(Self { platform, folder })
    }

    fn compile(&self, source: &str, libraries: &Libraries) -> Result<PathBuf> {
        let debian = |name, package| tools::system_program(name, &[package]).map(Command::new);
        let mut compiler = match self.platform {
            Platform::WINDOWS => Command::new(windows::mingw("g++")?),
            Platform::LINUX_ARM64 => debian("aarch64-linux-gnu-g++", "g++-aarch64-linux-gnu")?,
            Platform { system: System::Musl, .. } => {
                Toolchain::install()?.linux_compiler("c++", self.platform)?
            }
            _ => debian("g++", "build-essential")?,
        };
        let (library, linking) = match self.platform {
            // The import library that MSVC would take, so that it too is put to work.
            Platform::WINDOWS => (libraries.folder.join("nearcast.dll.lib"), Some("-static")),
            // Debian has musl's loader only for its own processor.
            Platform::MUSL_ARM64 => (libraries.static_library(), Some("-static")),
            Platform::MUSL_X64 => (libraries.shared(), Some("-dynamic")),
            _ => (libraries.shared(), None),
        };
        let extension = if self.platform == Platform::WINDOWS { "exe" } else { "" };
        let program = self.folder.join(files::stem(Path::new(source))).with_extension(extension);
        compiler.current_dir(files::root()).arg("-std=c++17").args(GCC_OPTIONS).args(linking);
        compiler.args(HEADER_FOLDERS.map(|headers| format!("-I{headers}")));
        shell::run(compiler.arg(source).arg(library).arg("-o").arg(&program))?;
        Ok(program)
    }

    fn run(&self, program: &Path) -> Result<Command> {
        let mut command = match self.platform {
            Platform::WINDOWS => return windows::wine(program, &[]),
            Platform::LINUX_ARM64 | Platform::MUSL_ARM64 => {
                let mut qemu = Command::new(tools::system_program("qemu-aarch64", &["qemu-user"])?);
                qemu.args(["-L", "/usr/aarch64-linux-gnu"]).arg(program);
                qemu
            }
            Platform::MUSL_X64 => {
                let mut loader = Command::new(tools::system_program(MUSL_LOADER, &["musl"])?);
                loader.arg(program);
                loader
            }
            _ => Command::new(program),
        };
        command.env("LD_LIBRARY_PATH", &self.folder);
        Ok(command)
    }
}
