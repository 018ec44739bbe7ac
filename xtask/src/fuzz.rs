//! `cargo xtask fuzz`, and the checks of its crate, which is outside the workspace.

#[path = "../../fuzz/corpus.rs"]
mod corpus;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use crate::test::Tally;
use crate::{files, native, shell, tools};

const CARGO_FUZZ_VERSION: &str = "0.13.2";

/// Set while Cargo runs xtask in place of the compiler.
pub const AS_COMPILER: &str = "NEARCAST_FUZZ_COMPILER";

/// Has a world check its invariants after each tick, in a build with debug assertions.
const VALIDATE: &str = "NEARCAST_VALIDATE";

pub fn run(options: &[&str]) -> Result<()> {
    let all: Vec<String> = files::under("fuzz/targets")?.iter().map(|f| files::stem(f)).collect();
    let (mut targets, mut seconds, mut saves, mut replay) = (Vec::new(), 600_u32, false, None);
    let mut options = options.iter().copied();
    while let Some(option) = options.next() {
        match option {
            "--save" => saves = true,
            "--replay" => replay = Some(options.next().context("--replay needs a file")?),
            "--seconds" => {
                let number = options.next().and_then(|number| number.parse().ok());
                seconds = number.filter(|&n| n > 0).context("--seconds needs a number above 0")?;
            }
            _ if all.iter().any(|target| target == option) => targets.push(option),
            _ => bail!("`{option}` is not an option or a target: {}", all.join(", ")),
        }
    }
    if let Some(file) = replay {
        let [target] = targets[..] else { bail!("--replay needs one target") };
        ensure!(Path::new(file).is_file(), "{file} is not a file");
        let mut replay = libfuzzer(target, &[&std::path::absolute(file)?])?;
        return shell::run(replay.env("NEARCAST_TRACE", "1"));
    }
    if targets.is_empty() {
        targets.extend(all.iter().map(String::as_str));
    }
    for target in targets {
        let found = unpack(target)?;
        let mut fuzz = libfuzzer(target, &[&found])?;
        fuzz.args(["-max_len=1024", "-len_control=0", "-timeout=60", "-print_final_stats=1"]);
        fuzz.arg("-entropic_scale_per_exec_time=1");
        shell::run(fuzz.arg(format!("-max_total_time={seconds}"))).with_context(|| {
            format!("to see the calls of a failing input: cargo xtask fuzz {target} --replay FILE")
        })?;
        if saves {
            save(target, &found)?;
        }
    }
    Ok(())
}

/// Compiles the drivers without instrumentation, which cargo-fuzz cannot be asked for. The models
/// do most of the work, and their branches would only distract the fuzzer from the library's.
pub fn compile(command: &[&str]) -> Result<ExitCode> {
    let (compiler, arguments) = command.split_first().context("no compiler is named")?;
    let is_drivers = arguments.contains(&"nearcast_drivers");
    let instruments = |flag: &str| {
        ["-Cpasses=sancov", "-Cllvm-args=-sanitizer", "-Zsanitizer"]
            .iter()
            .any(|s| flag.starts_with(s))
    };
    let kept = arguments.iter().filter(|flag| !(is_drivers && instruments(flag)));
    let status = Command::new(compiler).args(kept).status()?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Plays the corpus through the drivers, which needs no fuzzer.
pub fn replay_corpus(tally: &mut Tally) -> Result<()> {
    let mut test = shell::cargo(&["test", "--quiet", "--package", "nearcast-drivers"]);
    tally.count(test.env(VALIDATE, "1"))
}

pub fn format(tally: &mut Tally) -> Result<()> {
    tools::rust_component("fmt", "rustfmt")?;
    tally.check(shell::run(&mut cargo(&["fmt", "--check"])?))
}

/// The workspace's own run has seen the drivers already. This adds the targets.
pub fn clippy(tally: &mut Tally) -> Result<()> {
    tools::rust_component("clippy", "clippy")?;
    native::install_compilers()?;
    tally.check(shell::run(&mut cargo(&["clippy", "--quiet", "--", "--deny", "warnings"])?))
}

fn folder() -> Result<PathBuf> {
    Ok(files::target()?.join("fuzz"))
}

fn cargo(arguments: &[&str]) -> Result<Command> {
    let mut cargo = shell::cargo(arguments);
    cargo.current_dir(files::root().join("fuzz")).env("CARGO_TARGET_DIR", folder()?);
    Ok(cargo)
}

/// Builds a target with AddressSanitizer and runs it. Further arguments go to libFuzzer.
fn libfuzzer(target: &str, inputs: &[&Path]) -> Result<Command> {
    native::install_compilers()?;
    let mut command = Command::new(cargo_fuzz()?);
    // Sanitizers are unstable, and this lets a stable compiler use them.
    command.current_dir(files::root()).env("RUSTC_BOOTSTRAP", "1");
    command.env("RUSTC_WRAPPER", env::current_exe()?).env(AS_COMPILER, "1");
    // Recording who made each allocation would take most of the time.
    command.env("ASAN_OPTIONS", "malloc_context_size=0:quarantine_size_mb=16");
    // An input is a list of choices, with no magic numbers for traced comparisons to find.
    command.args(["run", "--no-trace-compares", "--codegen-units=16"]);
    command.env(VALIDATE, "1").args(["--release", "--debug-assertions", "--target-dir"]);
    command.arg(folder()?).arg(target).args(inputs).arg("--");
    Ok(command)
}

pub fn cargo_fuzz() -> Result<PathBuf> {
    let root = tools::cache()?.join("cargo-fuzz");
    let find = || which::which("cargo-fuzz").or_else(|_| which::which(root.join("bin/cargo-fuzz")));
    if find().is_err() {
        eprintln!("Installing cargo-fuzz into {}", root.display());
        let mut install = shell::cargo(&["install", "--locked", "--debug", "cargo-fuzz"]);
        shell::run(install.args(["--version", CARGO_FUZZ_VERSION, "--root"]).arg(&root))?;
    }
    Ok(find()?)
}

fn corpus_file(target: &str) -> PathBuf {
    files::root().join("fuzz/corpus").join(target).with_extension("hex")
}

/// The folder of all that has been found so far, the committed corpus included.
fn unpack(target: &str) -> Result<PathBuf> {
    let (found, file) = (folder()?.join("found").join(target), corpus_file(target));
    fs::create_dir_all(&found)?;
    let read = || anyhow::Ok(corpus::decode(&fs::read_to_string(&file)?)?);
    let inputs = read().with_context(|| format!("cannot read {}", file.display()))?;
    for (number, input) in inputs.iter().enumerate() {
        fs::write(found.join(format!("committed-{number}")), input)?;
    }
    Ok(found)
}

/// Commits few inputs that between them take every branch that any input has taken.
fn save(target: &str, found: &Path) -> Result<()> {
    let kept = files::fresh_folder(folder()?.join("kept").join(target))?;
    shell::run(
        libfuzzer(target, &[&kept, found])?.args(["-set_cover_merge=1", "-use_counters=0"]),
    )?;
    let mut text = String::new();
    for input in files::under(&kept)? {
        text.extend(fs::read(input)?.iter().map(|byte| format!("{byte:02x}")));
        text.push('\n');
    }
    Ok(fs::write(corpus_file(target), text)?)
}
