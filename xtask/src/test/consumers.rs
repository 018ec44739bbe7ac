//! Uses each package as a stranger would, from a folder outside the checkout.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::Tally;
use crate::archive::unpack;
use crate::csharp::{Assembly, Runtime};
use crate::package::git::{Branch, git};
use crate::package::platform::Platform;
use crate::package::{Packages, build, cmake};
use crate::{dotnet, files, native, shell, tools, unity};

/// What the programs in `examples/install` print.
const ANSWER: &str = "The player sees 2 of 3 entities.";
const CSHARP_PROGRAM: &str = "examples/csharp/World.cs";

type Consumer = fn(&Sandbox, &Path) -> Result<()>;

const CONSUMERS: [(&str, Consumer); 7] = [
    ("sdk-archive", Sandbox::sdk_archive),
    ("fetch-content", Sandbox::fetch_content),
    ("rust-from-git", Sandbox::rust_from_git),
    ("crate", Sandbox::packaged_crate),
    ("nuget", Sandbox::nuget),
    ("upm-tarball", Sandbox::upm_tarball),
    ("upm-branch", Sandbox::upm_branch),
];

pub fn run(tally: &mut Tally) -> Result<()> {
    native::install_compilers()?;
    let sandbox = Sandbox::new(Packages::write(&build::portable(&Platform::ALL)?)?)?;
    for (name, consumer) in CONSUMERS {
        println!("   {name}");
        let folder = sandbox.folder.join(name);
        files::copy_folder(&files::root().join("examples/install"), &folder)?;
        let outcome = consumer(&sandbox, &folder);
        tally.check(outcome.with_context(|| format!("{name}, kept in {}", folder.display())))?;
    }
    Ok(fs::remove_dir_all(sandbox.folder)?)
}

struct Sandbox {
    packages: Packages,
    folder: PathBuf,
    /// Stands for the published repository. Its main branch has the checkout's files as they are.
    repository: PathBuf,
}

impl Sandbox {
    fn new(packages: Packages) -> Result<Self> {
        let folder = env::temp_dir().join(format!("nearcast-consumers-{}", process::id()));
        let repository = files::fresh_folder(folder.join("nearcast.git"))?;
        let run = |arguments: &[&str]| shell::read(git()?.current_dir(&repository).args(arguments));
        run(&["init", "--quiet", "--bare", "--initial-branch=main"])?;
        run(&["config", "user.name", "xtask"])?;
        run(&["config", "user.email", "xtask@localhost"])?;
        run(&["config", "commit.gpgSign", "false"])?;
        let checkout = format!("--work-tree={}", files::root().display());
        run(&[&checkout, "add", "--all"])?;
        run(&[&checkout, "commit", "--quiet", "--no-verify", "--message=Copy the checkout"])?;
        Ok(Self { packages, folder, repository })
    }

    fn url(&self) -> String {
        format!("file://{}", self.repository.display())
    }

    fn sdk_archive(&self, folder: &Path) -> Result<()> {
        unpack(&self.packages.sdk_archive(Platform::LINUX_X64), folder)?;
        let sdk = folder.join(self.packages.sdk_name(Platform::LINUX_X64));
        build_with_pkg_config(&sdk, folder)?;
        let prefix = format!("-DCMAKE_PREFIX_PATH={}", sdk.display());
        build_shared_and_static(&folder.join("find-package"), &[&prefix])
    }

    fn fetch_content(&self, folder: &Path) -> Result<()> {
        let url = format!("-DNEARCAST_URL={}", self.url());
        let options = [&url, "-DNEARCAST_CARGO_PROFILE=dev"];
        build_shared_and_static(&folder.join("fetch-content"), &options)
    }

    fn rust_from_git(&self, folder: &Path) -> Result<()> {
        shell::run(&mut self.cargo(folder, &["init", "--vcs=none", "--name=server"]))?;
        shell::run(&mut self.cargo(folder, &["add", "nearcast", "--git", &self.url()]))?;
        expect_answer(&mut self.cargo(folder, &["run"]))
    }

    /// Fails if the `include` list of Cargo.toml leaves out a file that the build reads.
    fn packaged_crate(&self, folder: &Path) -> Result<()> {
        unpack(&self.packages.crate_file(), folder)?;
        let unpacked = folder.join(format!("nearcast-{}", self.packages.version));
        shell::run(&mut self.cargo(&unpacked, &["check", "--all-targets"]))
    }

    fn cargo(&self, folder: &Path, arguments: &[&str]) -> Command {
        let mut cargo = shell::cargo(&[&["--quiet"], arguments].concat());
        cargo.current_dir(folder).env("CARGO_TARGET_DIR", self.folder.join("target"));
        cargo.env("CARGO_PROFILE_DEV_OPT_LEVEL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false");
        cargo
    }

    fn nuget(&self, folder: &Path) -> Result<()> {
        let project = folder.join("dotnet");
        files::copy(&files::root().join(CSHARP_PROGRAM), &project.join("Program.cs"))?;
        let mut build = dotnet::command()?;
        // An empty cache, or an earlier package of the same version would be taken.
        build.current_dir(&project).env("NUGET_PACKAGES", folder.join("cache"));
        build.args(["build", "--disable-build-servers", "--output=out"]);
        build.args(["-property:NuGetAudit=false", "-property:UseAppHost=false"]);
        shell::read(build.arg("--source").arg(&self.packages.folder))?;
        shell::read(Runtime::CoreClr.host()?.current_dir(project).arg("out/Server.dll")).map(drop)
    }

    fn upm_tarball(&self, folder: &Path) -> Result<()> {
        unpack(&self.packages.upm_tarball(), folder)?;
        run_on_mono(folder)
    }

    fn upm_branch(&self, folder: &Path) -> Result<()> {
        ensure!(Branch::open(&self.repository, "main").is_err(), "main could be overwritten");
        self.packages.commit_unity_package(Branch::open(&self.repository, "upm")?)?;
        let clone = ["clone", "--quiet", "--branch=upm", &self.url(), "package"];
        shell::run(git()?.current_dir(folder).args(clone))?;
        run_on_mono(folder)
    }
}

fn build_shared_and_static(project: &Path, options: &[&str]) -> Result<()> {
    let server = project.join("build/server");
    for (linking, is_shared) in [("-DNEARCAST_STATIC=OFF", true), ("-DNEARCAST_STATIC=ON", false)] {
        shell::read(cmake()?.current_dir(project).args(["-B", "build", linking]).args(options))?;
        let mut build = cmake()?;
        build.env("CARGO_PROFILE_DEV_OPT_LEVEL", "0").env("CARGO_TERM_QUIET", "true");
        shell::read(build.current_dir(project).args(["--build", "build"]))?;
        expect_answer(Command::new(&server).env_remove("LD_LIBRARY_PATH"))?;
        let needs = shell::read(Command::new("ldd").arg(&server))?;
        ensure!(needs.contains("libnearcast.so") == is_shared, "{linking} linked to:\n{needs}");
    }
    Ok(())
}

fn build_with_pkg_config(sdk: &Path, folder: &Path) -> Result<()> {
    let mut pkg_config = Command::new(tools::system_program("pkg-config", &["pkg-config"])?);
    pkg_config.env("PKG_CONFIG_PATH", sdk.join("lib/pkgconfig"));
    let flags = shell::read(pkg_config.args(["--cflags", "--libs", "nearcast"]))?;
    let mut cc = Command::new("cc");
    cc.current_dir(folder).args(["-std=c99", "main.c", "-o", "server"]);
    shell::run(cc.args(native::GCC_OPTIONS).args(flags.split_whitespace()))?;
    expect_answer(Command::new(folder.join("server")).env("LD_LIBRARY_PATH", sdk.join("lib")))
}

/// Compiles a program with the sources in `folder/package`, and runs it with that package's plug-in.
fn run_on_mono(folder: &Path) -> Result<()> {
    let package = folder.join("package");
    unity::check_metas(&package)?;
    let plugins = files::with_extension(package.join("Runtime/Plugins"), &["so", "dll", "dylib"])?;
    let names: Vec<&OsStr> = plugins.iter().filter_map(|plugin| plugin.file_name()).collect();
    ensure!(names == ["libnearcast.so", "libnearcast.dylib", "nearcast.dll"], "it has {names:?}");

    let sources = [PathBuf::from(CSHARP_PROGRAM), package.join("Runtime/Core")];
    let program = folder.join("Server.exe");
    files::copy(&Assembly::program("Consumer", &sources).against_mono().build()?, &program)?;
    let mut mono = Runtime::Mono.host()?;
    mono.current_dir(folder).env("LD_LIBRARY_PATH", package.join("Runtime/Plugins/linux-x64"));
    shell::read(mono.arg(program)).map(drop)
}

fn expect_answer(program: &mut Command) -> Result<()> {
    let answer = shell::read(program)?;
    ensure!(answer.trim() == ANSWER, "the program said `{}`, not `{ANSWER}`", answer.trim());
    Ok(())
}
