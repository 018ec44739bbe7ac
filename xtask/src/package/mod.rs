//! `cargo xtask package`: the SDK archives, the Unity package, the NuGet package and the crate.

mod audit;
pub mod build;
pub mod cross;
pub mod git;
pub mod platform;
mod upm;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::generate::{HEADER, declared_functions};
use crate::{archive, dotnet, files, shell, tools};
use git::Branch;
use platform::{Libraries, Platform, System};

pub fn run(options: &[&str]) -> Result<()> {
    let (mut platforms, mut branch) = (Vec::new(), None);
    let mut options = options.iter().copied();
    while let Some(option) = options.next() {
        match option {
            "--all" => platforms.extend(Platform::ALL),
            "--branch" => {
                let name = options.next().context("--branch needs the name of a branch")?;
                branch = Some((name, Branch::open(&files::root(), name)?));
            }
            _ if option.starts_with('-') => bail!("`{option}` is not an option: --all, --branch"),
            name => platforms.push(Platform::named(name)?),
        }
    }
    platforms.sort_by_key(|platform| platform.name);
    platforms.dedup();

    let built =
        if platforms.is_empty() { vec![build::for_host()?] } else { build::portable(&platforms)? };
    let packages = Packages::write(&built)?;
    files::under(&packages.folder)?.iter().for_each(|file| println!("{}", file.display()));
    if let Some((name, branch)) = branch {
        packages.commit_unity_package(branch)?;
        println!("The Unity package is on the branch `{name}`.");
    }
    if platforms.is_empty() && built[0].platform.system == System::Linux {
        let oldest = cross::OLDEST_GLIBC;
        println!("These may need this machine's glibc. `package linux-x64` builds for {oldest}.");
    }
    Ok(())
}

/// The packages in `target/dist`.
pub struct Packages {
    pub folder: PathBuf,
    pub version: String,
    /// Where each package is laid out before it is packed.
    stage: PathBuf,
}

impl Packages {
    pub fn write(built: &[Libraries]) -> Result<Self> {
        let id = shell::read(&mut shell::cargo(&["pkgid", "--package", "nearcast"]))?;
        let packages = Self {
            version: id.trim().rsplit(['#', '@']).next().unwrap_or_default().to_owned(),
            folder: files::fresh_folder(files::target()?.join("dist"))?,
            stage: files::fresh_folder(files::target()?.join("platforms/stage"))?,
        };
        packages.write_notices()?;
        built.iter().try_for_each(|libraries| packages.write_sdk(libraries))?;
        upm::assemble(&packages.unity_package(), built, &packages.version, &packages.notices())?;
        archive::pack(&packages.unity_package(), &packages.upm_tarball())?;
        packages.write_nuget(built)?;
        packages.write_crate()?;
        Ok(packages)
    }

    /// The name of an SDK's archive, and of the one folder in it.
    pub fn sdk_name(&self, platform: Platform) -> String {
        format!("nearcast-{}-{}", self.version, platform.name)
    }

    pub fn sdk_archive(&self, platform: Platform) -> PathBuf {
        let extension = if platform.system == System::Windows { "zip" } else { "tar.gz" };
        self.folder.join(format!("{}.{extension}", self.sdk_name(platform)))
    }

    pub fn upm_tarball(&self) -> PathBuf {
        self.folder.join(format!("{}-{}.tgz", upm::NAME, self.version))
    }

    pub fn crate_file(&self) -> PathBuf {
        self.folder.join(format!("nearcast-{}.crate", self.version))
    }

    pub fn commit_unity_package(&self, branch: Branch) -> Result<()> {
        branch.commit(&self.unity_package(), &format!("Release {} {}", upm::NAME, self.version))
    }

    /// A UPM tarball's one folder must have this name.
    fn unity_package(&self) -> PathBuf {
        self.stage.join("package")
    }

    fn notices(&self) -> PathBuf {
        self.stage.join("THIRD-PARTY-NOTICES.md")
    }

    fn write_notices(&self) -> Result<()> {
        let mut tree = shell::cargo(&["tree", "--package", "nearcast", "--prefix", "none"]);
        tree.args(["--edges", "normal,no-proc-macro", "--format", "| {p} | {l} | {r} |"]);
        tree.args(Platform::ALL.iter().flat_map(|platform| ["--target", platform.triple]));
        let tree = shell::read(tree.arg("--no-dedupe"))?;
        let mut crates: Vec<&str> = tree.lines().collect();
        crates.retain(|row| !row.is_empty() && !row.starts_with("| nearcast "));
        crates.sort_unstable();
        crates.dedup();
        for row in &crates {
            ensure!(row.contains("Apache-2.0"), "packages need the licence text of {row}");
        }
        let text = include_str!("notices.md").to_owned() + &crates.join("\n") + "\n";
        Ok(fs::write(self.notices(), text)?)
    }

    /// An SDK is what `cmake --install` makes.
    fn write_sdk(&self, libraries: &Libraries) -> Result<()> {
        let platform = libraries.platform;
        let (name, build) = (self.sdk_name(platform), self.stage.join(platform.name));
        let mut configure = cmake()?;
        configure.arg("-S").arg(files::root()).arg("-B").arg(&build);
        configure.arg(format!("-DNEARCAST_RUST_TARGET={}", platform.triple));
        shell::read(configure.arg(format!("-DNEARCAST_PREBUILT={}", libraries.folder.display())))?;
        let sdk = self.stage.join(&name);
        shell::read(cmake()?.arg("--install").arg(build).arg("--prefix").arg(&sdk))?;
        files::copy(&self.notices(), &sdk.join("share/doc/nearcast/THIRD-PARTY-NOTICES.md"))?;
        archive::pack(&sdk, &self.sdk_archive(platform))
    }

    fn write_nuget(&self, built: &[Libraries]) -> Result<()> {
        let content = self.stage.join("nuget");
        for libraries in built {
            let folder = content.join("runtimes").join(libraries.platform.name).join("native");
            files::copy(&libraries.shared(), &folder.join(libraries.shared_name()))?;
        }
        files::copy(&self.notices(), &content.join("THIRD-PARTY-NOTICES.md"))?;
        files::copy(&files::root().join("LICENSE-APACHE"), &content.join("LICENSE-APACHE.txt"))?;
        let mut pack = dotnet::bindings_project("pack")?;
        pack.arg(format!("-property:Version={}", self.version));
        pack.arg(format!("-property:PackageContent={}", content.display()));
        shell::read(pack.arg("--output").arg(&self.folder)).map(drop)
    }

    fn write_crate(&self) -> Result<()> {
        let folder = self.stage.join("crate");
        let mut package = shell::cargo(&["package", "--quiet", "--package", "nearcast"]);
        shell::run(package.args(["--allow-dirty", "--no-verify", "--target-dir"]).arg(&folder))?;
        let name = format!("package/nearcast-{}.crate", self.version);
        files::copy(&folder.join(name), &self.crate_file())
    }
}

pub fn cmake() -> Result<Command> {
    if cfg!(unix) {
        tools::system_program("make", &["make"])?;
    }
    Ok(Command::new(tools::system_program("cmake", &["cmake"])?))
}

fn exported_functions() -> Result<Vec<String>> {
    let header = fs::read_to_string(files::root().join(HEADER))?;
    Ok(declared_functions(&header).into_iter().map(str::to_owned).collect())
}
