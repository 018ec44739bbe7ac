//! The platforms that packages are made for, and the files that each one's libraries are in.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::files;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum System {
    /// With glibc.
    Linux,
    /// Linux with musl, as Alpine is.
    Musl,
    Windows,
    MacOs,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Platform {
    /// .NET's runtime identifier, which names the SDK archive too.
    pub name: &'static str,
    pub triple: &'static str,
    pub system: System,
}

impl Platform {
    pub const LINUX_X64: Self = Self::new("linux-x64", "x86_64-unknown-linux-gnu", System::Linux);
    pub const LINUX_ARM64: Self =
        Self::new("linux-arm64", "aarch64-unknown-linux-gnu", System::Linux);
    pub const MUSL_X64: Self =
        Self::new("linux-musl-x64", "x86_64-unknown-linux-musl", System::Musl);
    pub const MUSL_ARM64: Self =
        Self::new("linux-musl-arm64", "aarch64-unknown-linux-musl", System::Musl);
    pub const WINDOWS: Self = Self::new("win-x64", "x86_64-pc-windows-gnu", System::Windows);
    pub const ALL: [Self; 7] = [
        Self::LINUX_X64,
        Self::LINUX_ARM64,
        Self::MUSL_X64,
        Self::MUSL_ARM64,
        Self::WINDOWS,
        Self::new("osx-arm64", "aarch64-apple-darwin", System::MacOs),
        Self::new("osx-x64", "x86_64-apple-darwin", System::MacOs),
    ];

    const fn new(name: &'static str, triple: &'static str, system: System) -> Self {
        Self { name, triple, system }
    }

    /// Whether this machine is one. On Windows, either compiler counts.
    pub fn is_host(self) -> bool {
        self.triple == env!("HOST_TARGET").replace("windows-msvc", "windows-gnu")
    }

    /// This machine, if its own Rust makes a shared library, which by default musl's does not.
    pub fn host() -> Result<Self> {
        let triple = env!("HOST_TARGET");
        let platform =
            Self::ALL.into_iter().find(|one| one.is_host() && one.system != System::Musl);
        let platform = platform.with_context(|| {
            format!("there are no packages for {triple}. Name a platform, or build with CMake")
        })?;
        Ok(Self { triple, ..platform })
    }

    pub fn processor(self) -> &'static str {
        self.triple.split('-').next().unwrap_or_default()
    }

    /// For whatever is made on the way to this platform's packages.
    pub fn work_folder(self) -> Result<PathBuf> {
        Ok(files::target()?.join("platforms").join(self.name))
    }
}

/// The shared and static libraries of one platform, under the names that Cargo gives them.
pub struct Libraries {
    pub platform: Platform,
    pub folder: PathBuf,
}

impl Libraries {
    pub fn shared_name(&self) -> &'static str {
        match self.platform.system {
            System::Linux | System::Musl => "libnearcast.so",
            System::Windows => "nearcast.dll",
            System::MacOs => "libnearcast.dylib",
        }
    }

    /// Not for MSVC, which has another name for it.
    pub fn static_library(&self) -> PathBuf {
        self.folder.join("libnearcast.a")
    }

    pub fn shared(&self) -> PathBuf {
        self.folder.join(self.shared_name())
    }
}
