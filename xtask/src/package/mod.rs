//! `cargo xtask package`: the SDK archives, the Unity package, the NuGet package and the crate.

mod audit;
pub mod build;
pub mod cross;
pub mod git;
pub mod licences;
pub mod platform;
pub mod request;
mod upm;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::generate::{HEADER, declared_functions};
use crate::{archive, dotnet, files, godot, mesh, shell, tools};
use git::Branch;
use platform::{Libraries, Platform, System};
use request::{Kind, Options, Request};

pub fn run(options: &Options) -> Result<()> {
    let Request { kinds, platforms } = options.request()?;
    let open = |name| Branch::open(&files::root(), name);
    let branch = options.branch.as_deref().map(open).transpose()?;
    // A missing tool is better found before the long builds than after them.
    if kinds.contains(&Kind::Sdk) {
        cmake()?;
    }
    if kinds.contains(&Kind::Nuget) {
        dotnet::standard_packs()?;
    }

    let holds_libraries = kinds.iter().any(|kind| kind.holds(Platform::LINUX_X64));
    let built = match (holds_libraries, platforms.is_empty()) {
        (false, _) => Vec::new(),
        (true, true) => vec![build::for_host()?],
        (true, false) => build::portable(&platforms)?,
    };
    let packages = Packages::write(&kinds, &built)?;
    if let Some((name, branch)) = options.branch.as_ref().zip(branch) {
        packages.commit_unity_package(branch)?;
        println!("The Unity package is on the branch `{name}`.");
    }
    if kinds.contains(&Kind::Unity) {
        describe_plugins(&built);
    }
    if let ([], [host]) = (&platforms[..], &built[..])
        && host.platform.system == System::Linux
    {
        let (name, oldest) = (host.platform.name, cross::OLDEST_GLIBC);
        println!("These may need this machine's glibc. Name `{name}` to build for {oldest}.");
    }
    Ok(())
}

/// Unity says nothing of a missing plug-in until the game calls it.
fn describe_plugins(built: &[Libraries]) {
    let names = built.iter().filter(|one| Kind::Unity.holds(one.platform));
    let names: Vec<_> = names.map(|one| one.platform.name).collect();
    println!("The Unity package runs only on: {}.", names.join(", "));
    let host = Platform::ALL.into_iter().find(|&one| one.is_host() && Kind::Unity.holds(one));
    if let Some(host) = host.filter(|host| !names.contains(&host.name)) {
        println!("Name `{}` too, if it is to run in this machine's editor.", host.name);
    }
}

/// The packages in `target/dist`.
pub struct Packages {
    pub folder: PathBuf,
    pub version: String,
    /// Where each package is laid out before it is packed.
    stage: PathBuf,
}

impl Packages {
    /// Packages of other kinds stay, so that they can be made one at a time.
    pub fn write(kinds: &[Kind], built: &[Libraries]) -> Result<Self> {
        let packages = Self {
            version: version()?,
            folder: files::target()?.join("dist"),
            stage: files::fresh_folder(files::target()?.join("platforms/stage"))?,
        };
        fs::create_dir_all(&packages.folder)?;
        if !built.is_empty() {
            packages.write_notices()?;
        }
        for kind in kinds {
            match kind {
                Kind::Unity => packages.write_unity(built),
                Kind::Sdk => built.iter().try_for_each(|libraries| packages.write_sdk(libraries)),
                Kind::Nuget => packages.write_nuget(built),
                Kind::Crate => packages.write_crate(),
                Kind::Godot => godot::package(&packages.folder),
                Kind::Mesh => mesh::package(&packages.folder),
            }?;
        }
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
        let tree = shell::cargo(&["tree", "--package", "nearcast"]);
        let text = licences::notices(include_str!("notices.md"), tree, |_| false)?;
        Ok(fs::write(self.notices(), text)?)
    }

    fn write_unity(&self, built: &[Libraries]) -> Result<()> {
        upm::assemble(&self.unity_package(), built, &self.version, &self.notices())?;
        archive::pack(&self.unity_package(), &self.upm_tarball())?;
        announce(&self.upm_tarball())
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
        archive::pack(&sdk, &self.sdk_archive(platform))?;
        announce(&self.sdk_archive(platform))
    }

    fn write_nuget(&self, built: &[Libraries]) -> Result<()> {
        let content = self.stage.join("nuget");
        for libraries in built {
            let folder = content.join("runtimes").join(libraries.platform.name).join("native");
            files::copy(&libraries.shared(), &folder.join(libraries.shared_name()))?;
        }
        files::copy(&self.notices(), &content.join("THIRD-PARTY-NOTICES.md"))?;
        files::copy(&files::root().join("LICENSE-APACHE"), &content.join("LICENSE-APACHE.txt"))?;
        // `dotnet pack` keeps a package that is newer than its content, even with other platforms.
        let package = self.folder.join(format!("Nearcast.{}.nupkg", self.version));
        if package.exists() {
            fs::remove_file(&package)?;
        }
        let mut pack = dotnet::bindings_project("pack")?;
        pack.arg(format!("-property:Version={}", self.version));
        pack.arg(format!("-property:PackageContent={}", content.display()));
        shell::read(pack.arg("--output").arg(&self.folder))?;
        announce(&package)
    }

    fn write_crate(&self) -> Result<()> {
        let folder = self.stage.join("crate");
        let mut package = shell::cargo(&["package", "--quiet", "--package", "nearcast"]);
        shell::run(package.args(["--allow-dirty", "--no-verify", "--target-dir"]).arg(&folder))?;
        let name = format!("package/nearcast-{}.crate", self.version);
        files::copy(&folder.join(name), &self.crate_file())?;
        announce(&self.crate_file())
    }
}

pub fn version() -> Result<String> {
    version_from(shell::cargo(&["pkgid", "--package", "nearcast"]))
}

/// The version in what a `cargo pkgid` command prints.
pub fn version_from(mut pkgid: Command) -> Result<String> {
    let id = shell::read(&mut pkgid)?;
    Ok(id.trim().rsplit(['#', '@']).next().unwrap_or_default().to_owned())
}

fn announce(package: &Path) -> Result<()> {
    ensure!(package.is_file(), "{} was not written", package.display());
    println!("{}", package.display());
    Ok(())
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
