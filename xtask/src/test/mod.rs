//! `cargo xtask test`: every linter and test, as a list of steps.

mod bindings;
mod consumers;
mod csharp;
mod dependent;
mod docs;
mod headers;
mod last_release;
mod limits;
mod metas;
mod native;
mod platforms;
mod project;
mod rust;
mod sanitizers;
mod tally;
mod windows;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, bail};
use clap::Args;
use clap::builder::PossibleValuesParser;

use crate::native::Profile;
use crate::package::platform::Platform;
use crate::tools::Missing;
use crate::{api, bench, bevy, generate, godot, mesh};
use sanitizers::Sanitizer;
pub use tally::Tally;

pub struct Step {
    name: &'static str,
    /// Runs only with `--all`, or when it is named.
    slow: bool,
    /// The machine that it needs, if this one is another.
    lacks: Option<&'static str>,
    run: fn(&mut Tally) -> Result<()>,
}

impl Step {
    pub const fn new(name: &'static str, run: fn(&mut Tally) -> Result<()>) -> Self {
        Self { name, slow: false, lacks: None, run }
    }

    pub const fn slow(self) -> Self {
        Self { slow: true, ..self }
    }

    pub const fn linux_only(self) -> Self {
        if cfg!(target_os = "linux") { self } else { Self { lacks: Some("Linux"), ..self } }
    }

    /// For steps that use the pinned toolchain, or run what it builds.
    const fn linux_x64_only(self) -> Self {
        let is_here = cfg!(all(target_os = "linux", target_arch = "x86_64"));
        if is_here { self } else { Self { lacks: Some("x86-64 Linux"), ..self } }
    }

    fn attempt(&self, tally: &mut Tally) -> Result<()> {
        if let Some(machine) = self.lacks {
            bail!(Missing(format!("it needs {machine}")));
        }
        (self.run)(tally)
    }
}

const STEPS: &[Step] = &[
    Step::new("rustfmt", rust::format),
    Step::new("fuzz-rustfmt", crate::fuzz::format),
    Step::new("generated", |tally| tally.check(generate::check_fresh())),
    Step::new("clippy", rust::clippy),
    Step::new("rustdoc", rust::documentation),
    Step::new("rust", rust::tests),
    Step::new("xtask", rust::task_runner),
    Step::new("fuzz-corpus", crate::fuzz::replay_corpus),
    Step::new("exports", |tally| tally.check(generate::check_exports())).linux_only(),
    Step::new("dependent", dependent::shared_library).linux_only(),
    Step::new("headers", headers::check).linux_only(),
    Step::new("c", native::tests),
    Step::new("host", native::hosts).linux_only(),
    Step::new("traces", native::traces),
    Step::new("valgrind", native::tests_under_valgrind).linux_only(),
    Step::new("small-shapes", limits::small_shapes),
    Step::new("csharp", csharp::tests),
    Step::new("csharp-traces", csharp::core_traces),
    Step::new("csharp-examples", csharp::examples),
    Step::new("csharp-reach", |tally| tally.check(bindings::check_reach())),
    Step::new("layouts", |tally| tally.check(bindings::check_layouts())),
    Step::new("api", api::check),
    Step::new("unity", csharp::unity_builds),
    Step::new("metas", metas::check),
    Step::new("examples", docs::run_examples),
    Step::new("docs", |tally| tally.check(docs::check_code_blocks())),
    Step::new("limits", |tally| tally.check(limits::check_named_tests())),
    Step::new("benches", bench::check),
    Step::new("peers-rustfmt", bench::peers::format),
    Step::new("instructions", |t| bench::instructions::guard(t, Profile::Debug)).linux_only(),
    Step::new("release-instructions", |t| bench::instructions::guard(t, Profile::Release))
        .slow()
        .linux_only(),
    Step::new("peers", bench::peers::check).slow(),
    Step::new("peers-checksums", bench::peers::check_sums).slow(),
    Step::new("release", native::release_build).slow(),
    Step::new("valgrind-traces", native::traces_under_valgrind).slow().linux_only(),
    Step::new("address-sanitizer", |tally| Sanitizer::ADDRESS.run(tally)).slow().linux_x64_only(),
    Step::new("thread-sanitizer", |tally| Sanitizer::THREAD.run(tally)).slow().linux_x64_only(),
    Step::new("unload", limits::unload).slow().linux_only(),
    Step::new("soak", limits::soak).slow(),
    Step::new("shapes", limits::shapes).slow().linux_only(),
    Step::new("csharp-project", csharp::project).slow(),
    Step::new("full-aot", csharp::full_aot).slow().linux_only(),
    Step::new("packages", consumers::run).slow().linux_x64_only(),
    Step::new("linux-x64", |t| platforms::traces(t, Platform::LINUX_X64)).slow().linux_x64_only(),
    Step::new("linux-arm64", |t| platforms::traces(t, Platform::LINUX_ARM64))
        .slow()
        .linux_x64_only(),
    Step::new("linux-musl-x64", |t| platforms::traces(t, Platform::MUSL_X64))
        .slow()
        .linux_x64_only(),
    Step::new("linux-musl-arm64", |t| platforms::traces(t, Platform::MUSL_ARM64))
        .slow()
        .linux_x64_only(),
    Step::new("win-xtask", windows::task_runner).slow().linux_x64_only(),
    Step::new("win-x64", |t| platforms::traces(t, Platform::WINDOWS)).slow().linux_x64_only(),
    Step::new("oldest-glibc", platforms::oldest_glibc).slow().linux_x64_only(),
    Step::new("wasm", dependent::webassembly).slow().linux_x64_only(),
    Step::new("last-release", last_release::examples).slow(),
    Step::new("arena", crate::arena::check).slow(),
    Step::new("fuzz-clippy", crate::fuzz::clippy).slow(),
    Step::new("workflows", project::workflows).slow(),
    Step::new("deny", project::dependencies).slow(),
    Step::new("oldest-rust", rust::oldest_supported).slow().linux_only(),
];

fn steps() -> impl Iterator<Item = &'static Step> {
    [STEPS, docs::STEPS, mesh::STEPS, godot::STEPS, bevy::STEPS].into_iter().flatten()
}

#[derive(Args)]
pub struct Options {
    /// Only these steps, slow or not
    #[arg(value_name = "STEP", value_parser = PossibleValuesParser::new(steps().map(|step| step.name)))]
    named: Vec<String>,
    /// Add the slow steps
    #[arg(long, conflicts_with = "named")]
    all: bool,
}

pub fn run(Options { named, all }: &Options) -> Result<ExitCode> {
    let mut tally = Tally::default();
    let (mut failed_steps, mut left_out) = (Vec::new(), Vec::new());
    for step in steps() {
        let is_named = named.iter().any(|name| name == step.name);
        if !(is_named || named.is_empty() && (*all || !step.slow)) {
            continue;
        }
        // Linux is where everything must run, so there a missing tool is a failure.
        let may_skip = !is_named && (step.lacks.is_some() || !cfg!(target_os = "linux"));
        println!("== {}", step.name);
        let (start, failed_before) = (Instant::now(), tally.failed);
        match step.attempt(&mut tally) {
            Ok(()) => println!("   {} took {:.0} s", step.name, start.elapsed().as_secs_f64()),
            Err(error) if may_skip && error.is::<Missing>() => {
                println!("   skipped: {error}");
                tally.skipped += 1;
                left_out.push(format!("   {}: {error}", step.name));
            }
            Err(error) => {
                println!("error: {error:#}");
                tally.failed = tally.failed.max(failed_before + 1);
                failed_steps.push(step.name);
            }
        }
    }

    if !left_out.is_empty() {
        println!(
            "Steps that this machine cannot run, or not to their end:\n{}",
            left_out.join("\n")
        );
    }
    if !failed_steps.is_empty() {
        println!("Failed steps: {}", failed_steps.join(", "));
    }
    println!("{tally}");
    Ok(if tally.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
