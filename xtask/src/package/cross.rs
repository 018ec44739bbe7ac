//! The tools that build for every platform from Linux.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};

use super::platform::{Libraries, Platform, System};
use crate::{shell, tools};

pub const OLDEST_GLIBC: &str = "2.17";
pub const OLDEST_MACOS: &str = "11.0";

/// This Rust is the newest that conda-forge has all these standard libraries for.
const PACKAGES: [&str; 7] = [
    "rust=1.93.1",
    "rust-src=1.93.1",
    "rust-std-aarch64-unknown-linux-gnu=1.93.1",
    "rust-std-aarch64-apple-darwin=1.93.1",
    "rust-std-x86_64-apple-darwin=1.93.1",
    "zig=0.15.2",
    "llvm-tools=22",
];

pub struct Toolchain {
    prefix: PathBuf,
}

impl Toolchain {
    pub fn install() -> Result<Self> {
        ensure!(
            Platform::host().is_ok_and(|host| host == Platform::LINUX_X64),
            "other platforms are built from x86-64 Linux. Name none, to build for this machine"
        );
        // A new list of packages needs a new name, or the old folder is taken for it.
        let by_hand = "Run `cargo xtask package` to build for this machine alone";
        Ok(Self { prefix: tools::conda_prefix("cross-1", &PACKAGES, by_hand)? })
    }

    pub fn program(&self, name: &str) -> Command {
        Command::new(self.prefix.join("bin").join(name))
    }

    pub fn cargo(&self) -> Command {
        let programs = self.prefix.join("bin");
        let mut cargo = shell::cargo_at(programs.join("cargo"), &[]);
        let path = env::var("PATH").unwrap_or_default();
        cargo.env("PATH", format!("{path}:{}", programs.display()));
        cargo.env("RUSTC", programs.join("rustc"));
        cargo
    }

    /// Zig's C compiler, set to link against the oldest glibc that we support.
    pub fn zig(&self, platform: Platform) -> Command {
        let mut zig = self.program("zig");
        zig.env("ZIG_GLOBAL_CACHE_DIR", self.prefix.join("zig-cache"));
        zig.env("ZIG_LOCAL_CACHE_DIR", self.prefix.join("zig-cache"));
        let target = format!("{}-linux-gnu.{OLDEST_GLIBC}", platform.processor());
        zig.args(["cc", "-O2", "-target", &target]);
        zig
    }

    /// Makes the shared library from the static one. All our code is one object file in that, so
    /// asking for one function brings in the rest.
    pub fn link_shared(&self, libraries: &Libraries) -> Result<()> {
        let mut linker = match libraries.platform.system {
            System::MacOs => self.macos_linker(libraries),
            _ => self.linux_linker(libraries)?,
        };
        shell::run(linker.current_dir(&libraries.folder).args(["-o", libraries.shared_name()]))
    }

    fn linux_linker(&self, libraries: &Libraries) -> Result<Command> {
        fs::write(libraries.folder.join("exports.map"), "{ global: nearcast_*; local: *; };")?;
        let mut zig = self.zig(libraries.platform);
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
    fn macos_linker(&self, libraries: &Libraries) -> Command {
        let lld = "lib/rustlib/x86_64-unknown-linux-gnu/bin/rust-lld";
        let mut lld = Command::new(self.prefix.join(lld));
        let processor = libraries.platform.processor().replace("aarch64", "arm64");
        lld.args(["-flavor", "darwin", "-dylib", "-arch", &processor]);
        lld.args(["-platform_version", "macos", OLDEST_MACOS, OLDEST_MACOS]);
        lld.arg("libnearcast.a").arg(self.prefix.join("lib/zig/libc/darwin/libSystem.tbd"));
        lld.args(["-install_name", &format!("@rpath/{}", libraries.shared_name())]);
        lld.args(["-u", "_nearcast_abi_version", "-exported_symbol", "_nearcast_*"]);
        lld.args(["-dead_strip", "-S", "-headerpad_max_install_names", "-adhoc_codesign"]);
        lld
    }
}

/// MinGW's `gcc` or `g++`, of the kind that has threads.
pub fn mingw(compiler: &str) -> Result<PathBuf> {
    let package = format!("{compiler}-mingw-w64-x86-64-posix");
    tools::system_program(&format!("x86_64-w64-mingw32-{compiler}-posix"), &[&package])
}
