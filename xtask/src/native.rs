//! Builds the library, and C and C++ programs that link it.

use std::collections::BTreeSet;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::tools::Missing;
use crate::{files, shell, tools};

/// Headers that programs of any folder may include.
pub const HEADER_FOLDERS: [&str; 2] = ["include", "benches/support"];

/// For GCC and Clang. Fused arithmetic would round differently from one processor to the next.
pub const GCC_OPTIONS: [&str; 6] =
    ["-Wall", "-Wextra", "-Werror", "-pedantic", "-ffp-contract=off", "-pthread"];

/// Has a world check its invariants after each tick, in a build with debug assertions.
pub const VALIDATE: &str = "NEARCAST_VALIDATE";

/// C++ programs whose names start so are built without exceptions and RTTI.
const ENGINE_FOLDERS: [&str; 2] = ["tests-c-", "examples-"];
const AS_ENGINES_BUILD: [&str; 2] = ["-fno-exceptions", "-fno-rtti"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Profile {
    /// Quick to build, and checks for overflow.
    Debug,
    Release,
}

/// Builds the library, and returns the path of the shared one.
pub fn library(profile: Profile) -> Result<PathBuf> {
    static BUILT: Mutex<BTreeSet<Profile>> = Mutex::new(BTreeSet::new());
    let (mut build, product) = library_build(profile);
    let mut built = BUILT.lock().expect("no build panics");
    if !built.contains(&profile) {
        shell::run(&mut build)?;
        built.insert(profile);
    }
    Ok(files::target()?.join(product))
}

/// The command that builds the shared library, and where in the target folder it leaves that.
pub fn library_build(profile: Profile) -> (Command, PathBuf) {
    let (build, folder) = match profile {
        Profile::Debug => (shell::cargo(&["build", "--package", "nearcast"]), "debug"),
        Profile::Release => {
            let mut build = shell::cargo(&["rustc"]);
            as_shipped(&mut build, "cdylib");
            (build, "release")
        }
    };
    (build, Path::new(folder).join(format!("{DLL_PREFIX}nearcast{DLL_SUFFIX}")))
}

/// Sets `cargo rustc` to build the library as the packages have it, which is also what we time.
pub fn as_shipped(cargo: &mut Command, crate_types: &str) {
    // The user's own flags, such as `target-cpu=native`, must not reach other people's machines.
    cargo.env("CARGO_ENCODED_RUSTFLAGS", "");
    // Cargo optimises across crates only when it makes no Rust library, hence the crate types.
    cargo.args(["--package", "nearcast", "--lib", "--release", "--crate-type", crate_types]);
}

pub fn demo(profile: Profile) -> Result<Command> {
    let mut demo = Program::demo()?.build(profile)?;
    demo.arg(demo_picture()?);
    Ok(demo)
}

/// Where the demo writes its picture.
pub fn demo_picture() -> Result<PathBuf> {
    Ok(files::target()?.join("picture.svg"))
}

/// A C99 or C++17 program. Every warning is an error.
pub struct Program {
    name: String,
    sources: Vec<PathBuf>,
    /// The tree whose [`HEADER_FOLDERS`] it includes.
    tree: PathBuf,
}

impl Program {
    /// One source file, named by its path from the project's root.
    pub fn from_file(source: impl AsRef<Path>) -> Self {
        let source = files::root().join(source);
        Self { name: program_name(&source), sources: vec![source], tree: files::root() }
    }

    /// All the C files of a folder, or all its C++ files.
    pub fn from_folder(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = files::root().join(folder);
        let sources = files::with_extension(&folder, &["c", "cpp"])?;
        Ok(Self { name: program_name(&folder), sources, tree: files::root() })
    }

    pub fn demo() -> Result<Self> {
        Self::from_folder("examples/demo")
    }

    /// Takes the headers of another copy of the project.
    pub fn with_headers_of(self, tree: &Path) -> Self {
        Self { tree: tree.to_owned(), ..self }
    }

    /// Builds several side by side.
    pub fn build_all(programs: &[Self], profile: Profile) -> Result<Vec<Command>> {
        // Two threads must not install at once.
        install_compilers()?;
        shell::side_by_side(programs, |program| program.build(profile))
    }

    /// Builds it beside the shared library, where every system's loader finds that.
    pub fn build(&self, profile: Profile) -> Result<Command> {
        self.link(profile, format!("{}{EXE_SUFFIX}", self.name), false).map(Command::new)
    }

    /// Builds it as a shared library, in the same folder.
    pub fn build_library(&self, profile: Profile) -> Result<PathBuf> {
        self.link(profile, format!("{DLL_PREFIX}{}{DLL_SUFFIX}", self.name), true)
    }

    fn link(&self, profile: Profile, file: String, is_library: bool) -> Result<PathBuf> {
        let library = library(profile)?;
        let folder = library.parent().context("the library has no folder")?;
        let product = folder.join(file);

        let own_folders = self.sources.iter().filter_map(|source| source.parent());
        let mut inputs: Vec<PathBuf> = own_folders.map(Path::to_owned).collect();
        inputs.extend(HEADER_FOLDERS.iter().chain(&["xtask/src/native.rs"]).map(PathBuf::from));
        if files::is_stale(&product, &inputs)? {
            let mut compile = self.compile_command(profile, folder, &product)?;
            let shared = if cfg!(target_env = "msvc") { "/LD" } else { "-shared" };
            shell::read(compile.args(is_library.then_some(shared)))?;
        }
        Ok(product)
    }

    fn compile_command(&self, profile: Profile, folder: &Path, program: &Path) -> Result<Command> {
        let is_cpp = files::has_extension(&self.sources[0], &["cpp"]);
        let compiler = compiler(is_cpp, profile)?;
        let mut command = compiler.to_command();
        for headers in HEADER_FOLDERS {
            command.arg("-I").arg(self.tree.join(headers));
        }
        if compiler.is_like_msvc() {
            let objects = folder.join("objects").join(&self.name);
            fs::create_dir_all(&objects)?;
            command.current_dir(objects).args(["/WX", "/EHsc", "/D_CRT_SECURE_NO_WARNINGS"]);
            command.arg(if is_cpp { "/std:c++17" } else { "/std:c11" }).args(&self.sources);
            command.arg(format!("/Fe{}", program.display())).arg(folder.join("nearcast.dll.lib"));
        } else {
            add_gcc_options(&mut command, is_cpp, &self.name);
            command.args(&self.sources).arg("-o").arg(program);
            command.arg("-L").arg(folder).args(["-lnearcast", "-lm"]);
            if cfg!(unix) {
                let origin = if cfg!(target_os = "macos") { "@loader_path" } else { "$ORIGIN" };
                // The older kind of path wins over LD_LIBRARY_PATH, where Cargo lists debug builds.
                command.args(cfg!(target_os = "linux").then_some("-Wl,--disable-new-dtags"));
                command.arg(format!("-Wl,-rpath,{origin}"));
            }
        }
        Ok(command)
    }
}

/// Compiles one Rust file against the library, runs it, and returns what it printed.
pub fn run_rust(source: &Path) -> Result<String> {
    let program = source.with_extension(env::consts::EXE_EXTENSION);
    let library = library(Profile::Debug)?.with_file_name("libnearcast.rlib");
    let mut rustc = shell::rustc();
    rustc.args(["--edition", "2024", "--extern"]);
    rustc.arg(format!("nearcast={}", library.display()));
    rustc.arg("-L").arg(library.with_file_name("deps"));
    shell::run(rustc.arg(source).arg("-o").arg(&program))?;
    shell::read(&mut Command::new(program))
}

fn add_gcc_options(command: &mut Command, is_cpp: bool, program_name: &str) {
    command.arg(if is_cpp { "-std=c++17" } else { "-std=c99" }).args(GCC_OPTIONS);
    if is_cpp && ENGINE_FOLDERS.iter().any(|folder| program_name.starts_with(folder)) {
        command.args(AS_ENGINES_BUILD);
    }
}

/// GCC or Clang, set as for a [`Program`] of this source, for steps that link in their own way.
pub fn gcc_for(source: &Path) -> Result<Command> {
    let is_cpp = files::has_extension(source, &["cpp"]);
    let mut command = compiler(is_cpp, Profile::Debug)?.to_command();
    add_gcc_options(
        command.arg("-I").arg(files::root().join("include")),
        is_cpp,
        &program_name(source),
    );
    Ok(command)
}

/// GCC or Clang, set to check the files that you add, under the warnings that strict engines use.
pub fn strict_syntax_check(is_cpp: bool) -> Result<Command> {
    let mut command = compiler(is_cpp, Profile::Debug)?.to_command();
    command.args(["-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-pedantic"]);
    command.args(["-Wconversion", "-Wsign-conversion", "-Wshadow", "-Wundef", "-Wcast-qual"]);
    command.arg("-I").arg(files::root().join("include"));
    if is_cpp {
        command.args(["-std=c++17", "-Wold-style-cast"]).args(AS_ENGINES_BUILD).arg("-xc++");
    } else {
        command.args(["-std=c99", "-Wstrict-prototypes", "-xc"]);
    }
    Ok(command)
}

/// For builds that look for the C and C++ compilers themselves, such as CMake's and libFuzzer's.
pub fn install_compilers() -> Result<()> {
    compiler(false, Profile::Debug).and(compiler(true, Profile::Debug)).map(drop)
}

fn compiler(is_cpp: bool, profile: Profile) -> Result<cc::Tool> {
    let mut build = cc::Build::new();
    build.host(env!("HOST_TARGET")).target(env!("HOST_TARGET")).out_dir(files::target()?);
    build.cargo_metadata(false).cargo_warnings(false).cpp(is_cpp);
    build
        .opt_level(if profile == Profile::Release { 3 } else { 0 })
        .debug(profile == Profile::Debug);
    let compiler =
        build.try_get_compiler().context(Missing("a C and C++ compiler is missing".into()))?;
    tools::system_program(&compiler.path().to_string_lossy(), &["build-essential"])?;
    Ok(compiler)
}

/// `tests/c/index.c` becomes `tests-c-index`.
fn program_name(source: &Path) -> String {
    let relative = source.strip_prefix(files::root()).unwrap_or(source).with_extension("");
    let parts = relative.components().filter(|part| matches!(part, Component::Normal(_)));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("-")
}
