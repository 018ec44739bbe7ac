//! The mesh's C# bindings, on Mono and on CoreCLR.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Built, nats};
use crate::csharp::{self, Assembly, Runtime};
use crate::native::Profile;
use crate::test::Tally;
use crate::{files, shell};

pub const SOURCES: &str = "mesh/csharp/Runtime";

pub fn bindings() -> Result<PathBuf> {
    Assembly::library("Nearcast.Mesh", &[SOURCES]).documented().reference([csharp::core()?]).build()
}

pub fn tests(tally: &mut Tally) -> Result<()> {
    let (references, runner) = ([csharp::core()?, bindings()?], csharp::runner()?);
    let example = Assembly::program("Example.Ferry", &["mesh/csharp/Example"]);
    let example = example.reference(references.clone()).build()?;
    let sources = ["mesh/csharp/Tests", "bindings/csharp/Tests/Memory.cs"];
    let tests = Assembly::library("Nearcast.Mesh.Tests", &sources).reference(references);
    let tests = tests.reference([runner.with_file_name("nunit.framework.dll")]).build()?;

    // As in a user's program, the library lies beside the assemblies. The core's is not needed.
    let built = Built::new(Profile::Debug)?;
    let name = built.library().file_name().context("the library has no name")?.to_owned();
    files::copy(&built.library(), &tests.with_file_name(name))?;
    for runtime in Runtime::BOTH {
        let broker = nats::start()?;
        let run = |program: &Path| -> Result<_> {
            let mut command = runtime.host()?;
            broker.introduce(command.arg(program).env("MESH_GAME", built.game()));
            Ok(command)
        };
        tally.count(run(&runner)?.arg(&tests))?;
        tally.check(shell::read(&mut run(&example)?).map(drop))?;
    }
    Ok(())
}
