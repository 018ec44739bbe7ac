//! Counts instructions with Callgrind: for scaling, and as a guard against regressions with no clock.

use std::env::consts::ARCH;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use anyhow::{Context, Result, bail, ensure};

use super::figures::{self, Figures};
use super::ticks::Entrant;
use crate::native::{self, Profile, Program};
use crate::package::git;
use crate::test::Tally;
use crate::{files, shell, tools};

/// Hash seeds and the C library move a count by a little.
const TOLERANCE: f64 = 0.05;
const REWRITE: &str = "cargo xtask bench --write-counts";

type Counts = Vec<(String, u64)>;

/// Adds the mean instructions of a few ticks of each entrant's workload.
pub(super) fn count_workloads(entrants: &[Entrant], figures: &mut Figures) -> Result<()> {
    if !cfg!(target_os = "linux") {
        eprintln!("  instructions are not counted, since that needs Linux");
        return Ok(());
    }
    eprintln!("  counting instructions");
    let program = &program(Profile::Release)?;
    // No clock is involved, so they can all run at once.
    thread::scope(|scope| {
        let start = |entrant: &Entrant| {
            let workload = entrant.key.case.clone();
            scope.spawn(move || count(program, &workload, Some(&workload)))
        };
        for (entrant, job) in entrants.iter().zip(entrants.iter().map(start).collect::<Vec<_>>()) {
            let ticks = job.join().expect("a count panicked")?;
            let total: u64 = ticks.iter().map(|(_, count)| count).sum();
            figures.add(&entrant.key, "instructions", total as f64 / ticks.len() as f64);
        }
        Ok(())
    })
}

/// Holds the counts of small workloads against those of the commit that wrote the table.
pub fn guard(tally: &mut Tally, profile: Profile) -> Result<()> {
    let table = fs::read_to_string(table_file(profile))?;
    let (recorded_with, rows) = table.split_once('\n').unwrap_or_default();
    let expected = if recorded_with.trim_end() == build_description()? {
        let counts: Option<Counts> = rows.lines().map(parse_row).collect();
        counts.with_context(|| format!("the table is damaged: run `{REWRITE}`"))?
    } else {
        // Another compiler moves counts by more than many a regression does.
        let commit = commit_of_table(profile)?;
        println!("   the table is from {recorded_with}, so {commit} is counted again here");
        median_counts(&program_at(&commit, profile)?)?
    };
    let found = median_counts(&program(profile)?)?;
    let names = |counts: &Counts| counts.iter().map(|(name, _)| name.clone()).collect::<Vec<_>>();
    ensure!(names(&found) == names(&expected), "the cases have changed: run `{REWRITE}`");

    let failed_before = tally.failed;
    for ((name, found), (_, expected)) in found.iter().zip(&expected) {
        let change = *found as f64 / *expected as f64 - 1.0;
        // A gain is recorded too, or it could be lost again unnoticed.
        if change.abs() <= TOLERANCE {
            tally.passed += 1;
        } else {
            println!("   {name}: {found} instructions, {:+.1}% from {expected}", 100.0 * change);
            tally.failed += 1;
        }
    }
    ensure!(tally.failed == failed_before, "counts have moved. If that is meant, run `{REWRITE}`");
    Ok(())
}

pub(super) fn write_tables() -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the counts need Linux");
    for profile in [Profile::Debug, Profile::Release] {
        let mut table = build_description()? + "\n";
        for (name, count) in median_counts(&program(profile)?)? {
            writeln!(table, "{name} {count}")?;
        }
        fs::write(table_file(profile), table)?;
        println!("Wrote {}", table_file(profile).display());
    }
    Ok(())
}

/// Of three runs, since a rare hash seed moves a count by more than the tolerance.
fn median_counts(program: &Path) -> Result<Counts> {
    let runs =
        shell::side_by_side(&["guard-1", "guard-2", "guard-3"], |name| count(program, name, None))?;
    let [mut counts, second, third] = <[Counts; 3]>::try_from(runs).expect("there are three runs");
    for (((_, first), (_, second)), (_, third)) in counts.iter_mut().zip(second).zip(third) {
        *first = (*first).clamp(second.min(third), second.max(third));
    }
    Ok(counts)
}

fn commit_of_table(profile: Profile) -> Result<String> {
    let mut log = git::git()?;
    log.current_dir(files::root()).args(["log", "-1", "--format=%h %p", "--"]);
    let answer = String::from_utf8(log.arg(table_file(profile)).output()?.stdout)?;
    // A shallow clone's oldest commit seems to write every file, and has no parent.
    let [commit, _parent, ..] = answer.split_whitespace().collect::<Vec<_>>()[..] else {
        bail!(
            "the table is another compiler's, and this copy lacks the history to count it again. \
             Run `git fetch --unshallow`, or take today's code as the standard with `{REWRITE}`"
        );
    };
    Ok(commit.to_owned())
}

/// The counting program of a commit, beside that commit's library as today's compiler builds it.
fn program_at(commit: &str, profile: Profile) -> Result<PathBuf> {
    tools::system_program("valgrind", &["valgrind"])?;
    // Builds go by dates, which would not tell them that these are another commit's files.
    let folder = files::target()?.join("counted").join(commit);
    let tree = git::export(commit, folder.join("tree"))?;
    let (mut build, library) = native::library_build(profile);
    shell::run(build.current_dir(&tree).arg("--target-dir").arg(&folder))?;

    let sources = Program::from_folder(tree.join("benches/instructions"))?.with_headers_of(&tree);
    let program = folder.join(library).with_file_name("instructions");
    files::copy(sources.build(profile)?.get_program().as_ref(), &program)?;
    Ok(program)
}

fn table_file(profile: Profile) -> PathBuf {
    let name = if profile == Profile::Debug { "debug.txt" } else { "release.txt" };
    files::root().join("benches/instructions").join(name)
}

fn parse_row(line: &str) -> Option<(String, u64)> {
    let (name, count) = line.trim_end().split_once(' ')?;
    Some((name.into(), count.parse().ok()?))
}

/// The compiler, and whatever else changes the code that runs.
fn build_description() -> Result<String> {
    let version = shell::read(shell::rustc().arg("--version"))?;
    let mut settings: Vec<String> = env::vars_os()
        .map(|(name, _)| format!(", with {}", name.to_string_lossy()))
        .filter(|name| {
            ["RUSTFLAGS", "INCREMENTAL", "CARGO_PROFILE_"].iter().any(|part| name.contains(part))
        })
        .collect();
    settings.sort();
    let kernels = if has_avx2() { "" } else { " without AVX2" };
    Ok(format!("{} on {ARCH}{kernels}{}", version.trim(), settings.concat()))
}

/// Valgrind shows every such processor to a program as the same one, so the same kernels are chosen.
fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return std::arch::is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

fn program(profile: Profile) -> Result<PathBuf> {
    // The program includes Valgrind's header.
    tools::system_program("valgrind", &["valgrind"])?;
    Ok(Program::from_folder("benches/instructions")?.build(profile)?.get_program().into())
}

/// Counts only inside the library's functions, so the C compiler plays no part.
fn count(program: &Path, name: &str, workload: Option<&str>) -> Result<Counts> {
    let report = figures::folder()?.join(format!("{name}.callgrind"));
    let mut valgrind = Command::new("valgrind");
    valgrind.args([
        "--quiet",
        "--tool=callgrind",
        "--instr-atstart=no",
        "--toggle-collect=nearcast_*",
    ]);
    valgrind.args(["--combine-dumps=yes", "--read-inline-info=no"]);
    valgrind.arg(format!("--callgrind-out-file={}", report.display()));
    shell::read(valgrind.arg(program).args(workload))?;

    let text = fs::read_to_string(&report)?;
    let parts = text.split("\ndesc: Trigger: Client Request: ").skip(1).map(|part| {
        let total = part.lines().find_map(|line| line.strip_prefix("totals: "))?;
        Some((part.lines().next()?.to_owned(), total.parse().ok().filter(|&total| total > 0)?))
    });
    let counts = parts.collect::<Option<Counts>>().filter(|counts| !counts.is_empty());
    counts.with_context(|| format!("{} lacks a count", report.display()))
}
