//! The tools that build for other platforms: a Rust with their standard libraries, and Zig.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::platform::{Libraries, Platform, System};
use crate::tools::Missing;
use crate::{shell, tools};

pub const OLDEST_GLIBC: &str = "2.17";
pub const OLDEST_MACOS: &str = "11.0";

/// This Rust is the newest that conda-forge has all these standard libraries for.
const PACKAGES: [&str; 6] = [
    "rust=1.93.1",
    "rust-src=1.93.1",
    "rust-std-aarch64-unknown-linux-gnu=1.93.1",
    "rust-std-aarch64-apple-darwin=1.93.1",
    "rust-std-x86_64-apple-darwin=1.93.1",
    "zig=0.15.2",
];

pub enum Toolchain {
    /// A folder of [`PACKAGES`], with which releases are built.
    Pinned(PathBuf),
    /// The user's own Rust and Zig.
    Own,
}

impl Toolchain {
    /// The pinned one on x86-64 Linux, unless `ZIG` names a Zig. Anywhere else, the user's own.
    pub fn install() -> Result<Self> {
        let is_pinned = Platform::LINUX_X64.is_host() && env::var_os("ZIG").is_none();
        if is_pinned { Self::pinned() } else { Ok(Self::Own) }
    }

    pub fn pinned() -> Result<Self> {
        // More packages need a new name, or the old folder is taken for them.
        let by_hand = "To make packages with your own Rust, set ZIG to the path of Zig";
        Ok(Self::Pinned(tools::conda_prefix("cross-1", &PACKAGES, by_hand)?))
    }

    /// Finds or installs all that a platform needs, so that no long build fails at its end.
    pub fn prepare(&self, platform: Platform) -> Result<()> {
        self.zig()?;
        if platform.system == System::Windows {
            tools::system_program("x86_64-w64-mingw32-gcc", &["gcc-mingw-w64-x86-64-posix"])?;
        }
        if let Self::Own = self {
            if !self.rust_libraries(platform.triple)?.exists() {
                tools::rustup("target", platform.triple)?;
            }
            if !Path::new(self.llvm("llvm-readobj")?.get_program()).exists() {
                tools::rustup("component", "llvm-tools")?;
            }
        }
        Ok(())
    }

    pub fn cargo(&self) -> Command {
        let Self::Pinned(prefix) = self else { return shell::cargo(&[]) };
        let mut cargo = shell::cargo_at(prefix.join("bin/cargo"), &[]);
        let path = env::var("PATH").unwrap_or_default();
        cargo.env("PATH", format!("{path}:{}", prefix.join("bin").display()));
        cargo.env("RUSTC", prefix.join("bin/rustc"));
        cargo
    }

    /// `cargo rustc`, with a standard library for the platform.
    pub fn cargo_rustc(&self, platform: Platform) -> Result<Command> {
        let mut cargo = self.cargo();
        cargo.arg("rustc");
        if !self.rust_libraries(platform.triple)?.exists() {
            // conda-forge has none for MinGW or musl, so those are compiled from their source.
            cargo.env("RUSTC_BOOTSTRAP", "1").arg("-Zbuild-std=std,panic_unwind");
        }
        Ok(cargo)
    }

    /// Where a target's standard library is, if it is installed.
    pub fn rust_libraries(&self, triple: &str) -> Result<PathBuf> {
        let mut rustc = match self {
            Self::Pinned(prefix) => Command::new(prefix.join("bin/rustc")),
            Self::Own => shell::rustc(),
        };
        Ok(shell::read(rustc.args(["--print", "target-libdir", "--target", triple]))?.trim().into())
    }

    /// One of the LLVM tools that come with Rust.
    pub fn llvm(&self, tool: &str) -> Result<Command> {
        let folder = self.rust_libraries(env!("HOST_TARGET"))?.with_file_name("bin");
        Ok(Command::new(folder.join(format!("{tool}{EXE_SUFFIX}"))))
    }

    pub fn zig(&self) -> Result<Command> {
        let Self::Pinned(prefix) = self else {
            let advice =
                "Zig is missing. Install Zig 0.15, and put it on PATH or set ZIG to its path";
            let zig = which::which(env::var_os("ZIG").unwrap_or("zig".into()));
            return Ok(Command::new(std::path::absolute(zig.or(Err(Missing(advice.into())))?)?));
        };
        let mut zig = Command::new(prefix.join("bin/zig"));
        zig.env("ZIG_GLOBAL_CACHE_DIR", prefix.join("zig-cache"));
        zig.env("ZIG_LOCAL_CACHE_DIR", prefix.join("zig-cache"));
        Ok(zig)
    }

    /// Zig's `cc` or `c++`, set to link against musl or the oldest glibc that we support.
    pub fn linux_compiler(&self, compiler: &str, platform: Platform) -> Result<Command> {
        let libc = match platform.system {
            System::Musl => "musl".to_owned(),
            _ => format!("gnu.{OLDEST_GLIBC}"),
        };
        let mut zig = self.zig()?;
        zig.args([compiler, "-O2", "-target", &format!("{}-linux-{libc}", platform.processor())]);
        Ok(zig)
    }

    /// Makes the shared library from the static one. All our code is one object file in that, so
    /// asking for one function brings in the rest.
    pub fn link_shared(&self, libraries: &Libraries) -> Result<()> {
        let mut linker = match libraries.platform.system {
            System::MacOs => self.macos_linker(libraries)?,
            _ => self.linux_linker(libraries)?,
        };
        shell::run(linker.current_dir(&libraries.folder).args(["-o", libraries.shared_name()]))
    }

    fn linux_linker(&self, libraries: &Libraries) -> Result<Command> {
        fs::write(libraries.folder.join("exports.map"), "{ global: nearcast_*; local: *; };")?;
        let mut zig = self.linux_compiler("cc", libraries.platform)?;
        zig.args(["-shared", "libnearcast.a", "-Wl,-u,nearcast_abi_version", "-Wl,-z,defs"]);
        zig.arg(format!("-Wl,-soname,{}", libraries.shared_name()));
        zig.args(["-Wl,--version-script,exports.map", "-Wl,--gc-sections", "-Wl,-S"]);
        // As in build.rs.
        zig.arg("-Wl,-z,nodelete");
        // The unwinder goes inside, so that libgcc_s is not needed.
        zig.arg("-lunwind");
        Ok(zig)
    }

    /// Zig's own linker cannot limit the exports, but Zig has the list of macOS's functions.
    fn macos_linker(&self, libraries: &Libraries) -> Result<Command> {
        let about = shell::read(self.zig()?.arg("env"))?;
        let line = about.lines().find(|line| line.contains("lib_dir"));
        let zig_files = line.and_then(|line| line.rsplit('"').nth(1));
        let zig_files = Path::new(zig_files.context("`zig env` names no lib_dir")?);

        let mut lld = self.llvm("rust-lld")?;
        let processor = libraries.platform.processor().replace("aarch64", "arm64");
        lld.args(["-flavor", "darwin", "-dylib", "-arch", &processor]);
        lld.args(["-platform_version", "macos", OLDEST_MACOS, OLDEST_MACOS]);
        lld.arg("libnearcast.a")
            .arg(std::path::absolute(zig_files.join("libc/darwin/libSystem.tbd"))?);
        lld.args(["-install_name", &format!("@rpath/{}", libraries.shared_name())]);
        lld.args(["-u", "_nearcast_abi_version", "-exported_symbol", "_nearcast_*"]);
        lld.args(["-dead_strip", "-S", "-headerpad_max_install_names", "-adhoc_codesign"]);
        Ok(lld)
    }
}
