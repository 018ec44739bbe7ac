//! The C# assemblies, and the two runtimes that they are tested on.

mod compile;
mod runtime;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use compile::Assembly;
pub use runtime::{Runtime, mono_libraries, nunit_console, with_library};

pub const CORE_SOURCES: &str = "unity-package/Runtime/Core";
pub const ENGINE_SOURCES: &str = "unity-package/Runtime/Engine";

/// The engine-free bindings, for .NET Standard 2.1.
pub fn core() -> Result<PathBuf> {
    Assembly::library("Nearcast.Core", &[CORE_SOURCES]).documented().build()
}

/// Our stand-ins for UnityEngine and UnityEditor.
pub fn unity_stand_ins() -> Result<PathBuf> {
    Assembly::library("UnityStandIns", &["bindings/csharp/UnityStandIns"]).build()
}

/// The layer that touches UnityEngine, as the editor compiles it.
pub fn engine() -> Result<PathBuf> {
    let engine = Assembly::library("Nearcast.Engine", &[ENGINE_SOURCES]).documented();
    engine.define("UNITY_EDITOR").reference([core()?, unity_stand_ins()?]).build()
}

/// The inspectors.
pub fn editor() -> Result<PathBuf> {
    let editor = Assembly::library("Nearcast.Editor", &["unity-package/Editor"]);
    editor.reference([core()?, unity_stand_ins()?, engine()?]).build()
}

/// The networking frameworks: each has an adapter in the package, and stand-ins here.
const FRAMEWORKS: [&str; 3] = ["Mirror", "FishNet", "Netcode"];

/// A framework's stand-ins, and its adapter.
fn framework(name: &str) -> Result<[PathBuf; 2]> {
    let sources = [format!("bindings/csharp/{name}StandIns")];
    let stand_ins = Assembly::library(&format!("{name}StandIns"), &sources);
    let stand_ins = stand_ins.reference([unity_stand_ins()?]).build()?;
    let sources = [format!("unity-package/Runtime/{name}")];
    let adapter = Assembly::library(&format!("Nearcast.{name}"), &sources).documented();
    let adapter = adapter.reference([core()?, unity_stand_ins()?, engine()?, stand_ins.clone()]);
    Ok([stand_ins, adapter.build()?])
}

/// What a Unity project with every framework has: the package's assemblies, and the stand-ins under them.
pub fn unity_project() -> Result<Vec<PathBuf>> {
    let mut assemblies = vec![core()?, unity_stand_ins()?, engine()?, editor()?];
    for name in FRAMEWORKS {
        assemblies.extend(framework(name)?);
    }
    Ok(assemblies)
}

/// The Unity package's samples. They see only the public API.
pub fn samples() -> Result<PathBuf> {
    let samples = Assembly::library("Nearcast.Samples", &["unity-package/Samples~"]);
    samples.reference(unity_project()?).build()
}

/// Every NUnit test: those that ship in the Unity package, and those that need this repository.
pub fn tests() -> Result<PathBuf> {
    Assembly::library("Nearcast.Tests", &["unity-package/Tests", "bindings/csharp/Tests"])
        .reference(unity_project()?)
        .reference([samples()?, runtime::nunit()?])
        .build()
}

/// Runs NUnit tests where NUnit's own engine cannot load.
pub fn runner() -> Result<PathBuf> {
    Assembly::program("Runner", &["bindings/csharp/Runner"]).reference([runtime::nunit()?]).build()
}

/// A program that uses the bindings' public API, from one file or a folder.
pub fn program(name: &str, source: impl AsRef<Path>) -> Result<PathBuf> {
    Assembly::program(name, &[source]).reference([core()?]).build()
}

/// A program that was written against Nebula, compiled with our sources against Mono's libraries.
pub fn ported_program(name: &str, source: &str) -> Result<PathBuf> {
    Assembly::program(name, &[source, CORE_SOURCES]).against_mono().build()
}
