//! The mesh's C library: its generated files, its exports, and its tests in C.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::{Built, nats, rust};
use crate::generate::declared_functions;
use crate::native::{self, Profile};
use crate::test::Tally;
use crate::{files, shell, tools};

pub const HEADER: &str = "mesh/ffi/include/nearcast_mesh.h";
const IMPORTS: &str = "mesh/csharp/Runtime/Native/MeshMethods.g.cs";
const TESTS: &str = "mesh/ffi/tests/mesh.c";

/// It compiles as strict C and C++, and the C# bindings call all that it declares.
pub fn header(tally: &mut Tally) -> Result<()> {
    let header = files::root().join(HEADER);
    for is_cpp in [false, true] {
        tally.check(shell::run(native::strict_syntax_check(is_cpp)?.arg(&header)))?;
    }
    let mut sources = files::with_extension("mesh/csharp/Runtime", &["cs"])?;
    sources.retain(|source| !source.ends_with(IMPORTS));
    let (words, header) = (files::words_of_code(&sources)?, fs::read_to_string(header)?);
    let mut missing = declared_functions(&header);
    missing.retain(|&name| !words.contains(name));
    ensure!(missing.is_empty(), "C# has no way to reach {missing:?}");
    tally.check(Ok(()))
}

pub fn generated(tally: &mut Tally) -> Result<()> {
    let read = || [HEADER, IMPORTS].map(|file| fs::read(files::root().join(file)).ok());
    let committed = read();
    shell::read(&mut shell::cargo_in(rust::GENERATOR, &["run", "--quiet"])?)?;
    ensure!(read() == committed, "{HEADER} or {IMPORTS} was stale. It is rewritten now: commit it");
    tally.check(Ok(()))
}

pub fn tests(tally: &mut Tally) -> Result<()> {
    let built = Built::new(Profile::Debug)?;
    tally.check(check_exports(&built.library()))?;
    let root = files::root();
    run_tests(tally, &[&root.join("mesh/ffi/include"), &root.join("include")], &built.folder)
}

/// Builds the C tests with those folders of headers and of the library, and runs them.
pub fn run_tests(tally: &mut Tally, headers: &[&Path], libraries: &Path) -> Result<()> {
    let (source, program) = (files::root().join(TESTS), files::target()?.join("mesh/c-tests"));
    let mut compiler = native::gcc_for(&source)?;
    // Unlike -I, this is searched before the project's own folder.
    for folder in headers {
        compiler.arg("-iquote").arg(folder);
    }
    compiler.arg(source).arg("-o").arg(&program).arg("-L").arg(libraries).arg("-lnearcast_mesh");
    shell::run(&mut compiler)?;

    let (broker, mut tests) = (nats::start()?, Command::new(program));
    broker.introduce(&mut tests);
    tally.count(tests.env("LD_LIBRARY_PATH", libraries))
}

/// The library exports just what both generated files declare, and so nothing of the core's.
fn check_exports(library: &Path) -> Result<()> {
    let mut nm = Command::new(tools::system_program("nm", &["binutils"])?);
    let symbols = shell::read(nm.args(["-D", "--defined-only", "--just-symbols"]).arg(library))?;
    let exported: BTreeSet<&str> = symbols.lines().collect();
    ensure!(
        exported.iter().all(|name| name.starts_with("nearcast_mesh_")),
        "it exports {exported:?}"
    );
    for file in [HEADER, IMPORTS] {
        let text = fs::read_to_string(files::root().join(file))?;
        let odd = &exported ^ &declared_functions(&text);
        ensure!(odd.is_empty(), "the mesh's library and {file} disagree about {odd:?}");
    }
    Ok(())
}
