//! The C and C++ tests, with both them and the library instrumented.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::Tally;
use crate::package::cross::Toolchain;
use crate::package::platform::Platform;
use crate::{files, native, shell};

const TRIPLE: &str = Platform::LINUX_X64.triple;

pub struct Sanitizer {
    name: &'static str,
    runtime: &'static str,
    /// Without it, the standard library's locks would be invisible.
    rebuilds_std: bool,
    /// Arguments of `planted.c`, and what the report must say.
    planted: &'static [(&'static str, &'static str)],
}

impl Sanitizer {
    /// LeakSanitizer is part of it.
    pub const ADDRESS: Self = Self {
        name: "address",
        runtime: "asan",
        rebuilds_std: false,
        planted: &[("overflow", "heap-buffer-overflow"), ("leak", "detected memory leaks")],
    };
    pub const THREAD: Self = Self {
        name: "thread",
        runtime: "tsan",
        rebuilds_std: true,
        planted: &[("race", "data race")],
    };

    pub fn run(&self, tally: &mut Tally) -> Result<()> {
        let folder = files::target()?.join(format!("{}-sanitizer", self.name));
        let libraries = self.build_libraries(&folder)?;
        let build = |source: &Path| self.build_program(source, &folder, &libraries);

        let planted = build(&files::root().join("tests/faults/planted.c"))?;
        for (fault, words) in self.planted {
            let run = Command::new(&planted).arg(fault).output()?;
            let report = String::from_utf8_lossy(&run.stderr);
            let is_found = !run.status.success() && report.contains(words);
            ensure!(is_found, "the sanitizer missed a planted {fault}:\n{report}");
            tally.passed += 1;
        }
        for source in files::with_extension("tests/c", &["c", "cpp"])? {
            let mut test = Command::new(build(&source)?);
            // That program ticks too often for a check by brute force after each tick.
            match files::stem(&source).as_str() {
                "threads" => test.env_remove(native::VALIDATE),
                _ => test.env(native::VALIDATE, "1"),
            };
            tally.count(&mut test)?;
        }
        Ok(())
    }

    /// Returns the sanitizer's runtime and the static library.
    fn build_libraries(&self, folder: &Path) -> Result<[PathBuf; 2]> {
        let toolchain = Toolchain::pinned()?;
        let mut cargo = toolchain.cargo();
        cargo.env("RUSTC_BOOTSTRAP", "1");
        cargo.env("CARGO_ENCODED_RUSTFLAGS", format!("-Zsanitizer={}", self.name));
        // Quick to build, and no access is optimised away.
        cargo.env("CARGO_PROFILE_DEV_OPT_LEVEL", "0");
        cargo.args(["rustc", "--quiet", "--locked", "--package", "nearcast", "--lib"]);
        cargo.args(self.rebuilds_std.then_some("-Zbuild-std=std,panic_unwind"));
        cargo.args(["--target", TRIPLE, "--crate-type", "staticlib", "--target-dir"]);
        shell::run(cargo.arg(folder))?;

        let runtime = format!("librustc-stable_rt.{}.a", self.runtime);
        let runtime = toolchain.rust_libraries(TRIPLE)?.join(runtime);
        Ok([runtime, folder.join(TRIPLE).join("debug/libnearcast.a")])
    }

    /// Links Rust's runtime, since the C compiler's may be too old for Rust's instrumentation.
    fn build_program(
        &self,
        source: &Path,
        folder: &Path,
        libraries: &[PathBuf; 2],
    ) -> Result<PathBuf> {
        let program = folder.join(files::stem(source));
        let object = program.with_extension("o");
        let mut compile = native::gcc_for(source)?;
        compile.arg(format!("-fsanitize={}", self.name)).arg("-c").arg(source);
        shell::run(compile.arg("-o").arg(&object))?;

        let [runtime, library] = libraries;
        let mut link = native::gcc_for(source)?;
        link.arg("-Wl,--whole-archive").arg(runtime).arg("-Wl,--no-whole-archive");
        link.arg(object).arg(library).args(["-Wl,--gc-sections", "-ldl", "-lrt", "-lm"]);
        shell::run(link.arg("-o").arg(&program))?;
        Ok(program)
    }
}
