//! The steps that hold the library to `docs/limits.md`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::Tally;
use crate::native::{self, Profile, Program};
use crate::{files, shell, tools};

const PAGE: &str = "docs/limits.md";
const TESTS: &str = "tests/guarantees.txt";
const SHAPES: &str = "tests/faults/shapes.cpp";
const SMALLEST_SIZE: u64 = 1000;

/// Ten times the size may cost this much more than a power of ten. A sort takes about 1.3.
const SLACK: f64 = 1.8;

/// Each table row and list item of the page is quoted in [`TESTS`], beside tests that exist.
pub fn check_named_tests() -> Result<()> {
    let mut sources = files::with_extension("tests", &["rs", "c", "cpp"])?;
    sources.extend(files::with_extension("src", &["rs"])?);
    let mut code = String::new();
    for source in sources {
        code += &fs::read_to_string(source)?.split_whitespace().collect::<String>();
    }
    let exists = |name: &str| {
        let forms = [format!("]fn{name}()"), format!("RUN({name});"), format!("{{\"{name}\",")];
        forms.iter().any(|form| code.contains(form))
    };

    let page = fs::read_to_string(files::root().join(PAGE))?.replace("\n  ", " ");
    let list = fs::read_to_string(files::root().join(TESTS))?;
    let mut quotes = Vec::new();
    for entry in list.split("\n\n").filter(|entry| !entry.starts_with('#')) {
        let (quote, names) = entry.trim().split_once('\n').unwrap_or((entry, ""));
        ensure!(page.contains(quote), "{TESTS} quotes `{quote}`, which {PAGE} does not say");
        ensure!(!names.is_empty(), "{TESTS} names no test for `{quote}`");
        for name in names.split_whitespace() {
            ensure!(exists(name), "{TESTS} names `{name}`, which is not a test");
        }
        quotes.push(quote);
    }
    for part in page.split("\n\n") {
        let heading_lines = if part.starts_with('|') { 2 } else { 0 };
        for line in part.lines().skip(heading_lines).filter(|line| line.starts_with(['|', '-'])) {
            let is_tested = quotes.iter().any(|quote| line.contains(quote));
            ensure!(is_tested, "{TESTS} has no test for this line of {PAGE}:\n{line}");
        }
    }
    Ok(())
}

/// Loads, uses and unloads a module that is linked with each library.
pub fn unload(tally: &mut Tally) -> Result<()> {
    let shared = native::library(Profile::Debug)?;
    let libraries = shared.parent().context("the library has no folder")?;
    let folder = files::fresh_folder(files::target()?.join("unload"))?;
    let build = |source: &str, product: &str, options: &[&str]| {
        let (source, product) = (files::root().join(source), folder.join(product));
        let mut gcc = native::gcc_for(&source)?;
        gcc.arg(source).arg("-L").arg(libraries).args(options).args(["-ldl", "-lm", "-o"]);
        shell::run(gcc.arg(&product)).map(|()| product)
    };

    let plugin = "tests/faults/plugin.c";
    let with_shared = build(plugin, "shared.so", &["-shared", "-lnearcast"])?;
    let hidden = "-Wl,--gc-sections,--exclude-libs=ALL,--strip-debug";
    let with_static = build(plugin, "static.so", &["-shared", "-l:libnearcast.a", hidden])?;
    let mut host = Command::new(build("tests/faults/unload.c", "host", &[])?);
    // Blocks in that cache would count as in use.
    host.env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0");
    tally.count(host.args([with_shared, with_static]).env("LD_LIBRARY_PATH", libraries))
}

pub fn soak(tally: &mut Tally) -> Result<()> {
    let mut test = shell::cargo(&["test", "--quiet", "--package", "nearcast", "--test", "faults"]);
    tally.count(test.args(["--", "--ignored"]))
}

/// Checks the answers alone.
pub fn small_shapes(tally: &mut Tally) -> Result<()> {
    let mut shapes = Program::from_file(SHAPES).build(Profile::Debug)?;
    tally.check(shell::run(shapes.arg("all").arg(SMALLEST_SIZE.to_string())))
}

/// Counts instructions and reads no clock, so a busy machine gives the same verdict.
pub fn shapes(tally: &mut Tally) -> Result<()> {
    let mut list = Program::from_file(SHAPES).build(Profile::Release)?;
    let program = Path::new(list.get_program()).to_owned();
    let start_up = instructions(&program, &[])?;
    let mut too_steep = Vec::new();
    for line in shell::read(&mut list)?.lines() {
        let [name, largest, power] = line.split(' ').collect::<Vec<_>>()[..] else {
            anyhow::bail!("{SHAPES} listed `{line}`");
        };
        let (largest, limit): (u64, _) = (largest.parse()?, SLACK * 10_f64.powi(power.parse()?));
        let cost = |size: u64| {
            instructions(&program, &[name, &size.to_string()]).map(|count| count - start_up)
        };
        // It stops at the first steep step, since the next might take days.
        let mut size = SMALLEST_SIZE.min(largest / 10);
        let (mut last_cost, mut growth) = (cost(size)?, 0.0);
        while size < largest && growth <= limit {
            size *= 10;
            let next_cost = cost(size)?;
            (growth, last_cost) = (next_cost / last_cost, next_cost);
        }
        let each = last_cost / size as f64;
        println!("   {name}: {growth:.1} times the cost at {size}, {each:.0} instructions each");
        if growth <= limit { tally.passed += 1 } else { too_steep.push(name.to_owned()) }
    }
    ensure!(too_steep.is_empty(), "these grow too fast: {}", too_steep.join(", "));
    Ok(())
}

fn instructions(program: &Path, arguments: &[&str]) -> Result<f64> {
    let counts = program.with_extension("counts");
    let mut valgrind = Command::new(tools::system_program("valgrind", &["valgrind"])?);
    valgrind.args(["--tool=cachegrind", "--cache-sim=no"]);
    valgrind.arg(format!("--log-file={}", program.with_extension("log").display()));
    valgrind.arg(format!("--cachegrind-out-file={}", counts.display()));
    shell::read(valgrind.arg(program).args(arguments))?;
    let counts = fs::read_to_string(counts)?;
    Ok(counts.rsplit_once("summary:").context("Cachegrind gave no total")?.1.trim().parse()?)
}
