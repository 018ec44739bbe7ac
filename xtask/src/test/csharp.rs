//! The steps that compile and run C#.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Tally;
use crate::csharp::{self, Assembly, Runtime};
use crate::native::Profile;
use crate::{dotnet, files, shell};

/// NUnit's own console runs the tests on Mono, and our runner on CoreCLR.
pub fn tests(tally: &mut Tally) -> Result<()> {
    let (tests, runner) = (csharp::tests()?, csharp::runner()?);
    let on_core_clr = |options: &[&str]| -> Result<_> {
        let mut command = Runtime::CoreClr.run(&runner, Profile::Debug)?;
        command.arg(&tests).args(options);
        Ok(command)
    };
    tally.count(&mut on_core_clr(&["--exclude=AppDomains"])?)?;

    let mut console = csharp::with_library(csharp::nunit_console()?, Profile::Debug)?;
    let report =
        shell::read(console.args(["-nologo", "-nodots", "-noresult", "-noshadow"]).arg(&tests))?;
    let ran = report.split_once("Tests run: ").and_then(|(_, rest)| rest.split(',').next());
    let ran: usize = ran.context("nunit-console printed no count")?.parse()?;
    let found: usize = shell::read(&mut on_core_clr(&["--count"])?)?.trim().parse()?;
    ensure!(ran == found, "nunit-console ran {ran} tests, but our runner finds {found}:\n{report}");
    println!("   passes: {ran}, failures: 0");
    tally.passed += ran;
    Ok(())
}

/// Both programs were written against Nebula's own classes, so they show that ported code compiles.
pub fn core_traces(tally: &mut Tally) -> Result<()> {
    let replay = csharp::ported_program("Replay", "bindings/csharp/Replay")?;
    csharp::ported_program("Bench", "benches/csharp/index/Bench.cs")?;
    let traces = files::with_extension("tests/traces/core", &["trace"])?;
    Runtime::BOTH
        .iter()
        .try_for_each(|runtime| tally.count(runtime.run(&replay, Profile::Debug)?.args(&traces)))
}

/// Runs each example on both runtimes, and the first also without the native library.
pub fn examples(tally: &mut Tally) -> Result<()> {
    for (number, source) in files::with_extension("examples/csharp", &["cs"])?.iter().enumerate() {
        let example = csharp::program(&format!("Example.{}", files::stem(source)), source)?;
        for runtime in Runtime::BOTH {
            tally.check(shell::read(&mut runtime.run(&example, Profile::Debug)?).map(drop))?;
            if number == 0 && cfg!(unix) {
                let complaint = runtime.host()?.arg(&example).output()?.stderr;
                let complaint = String::from_utf8_lossy(&complaint);
                ensure!(complaint.contains("beside your program"), "no advice in: {complaint}");
                tally.passed += 1;
            }
        }
    }
    Ok(())
}

/// The package's other branches: players without the editor, which link the library only if asked.
pub fn unity_builds(tally: &mut Tally) -> Result<()> {
    for (platform, is_static) in [("UNITY_WEBGL", false), ("UNITY_IOS", true)] {
        let sources = [csharp::CORE_SOURCES, csharp::ENGINE_SOURCES];
        let player = Assembly::library(&platform.replace('_', "."), &sources).define(platform);
        let player = if is_static { player.define("NEARCAST_STATIC") } else { player };
        let player = fs::read(player.reference([csharp::unity_stand_ins()?]).build()?)?;
        let has = |name: &[u8]| player.windows(name.len()).any(|bytes| bytes == name);
        ensure!(has(b"\0__Internal\0") == is_static, "{platform} imports from the wrong place");
        ensure!(!has(b"UnityEditor\0"), "{platform} refers to UnityEditor");
        tally.passed += 1;
    }
    Ok(())
}

pub fn project(tally: &mut Tally) -> Result<()> {
    tally.check(shell::read(&mut dotnet::bindings_project("build")?).map(drop))
}

/// With no JIT at all, which is the nearest thing to IL2CPP that runs without Unity.
pub fn full_aot(tally: &mut Tally) -> Result<()> {
    const CLASS_LIBRARIES: [&str; 9] = [
        "mscorlib",
        "System",
        "System.Core",
        "System.Configuration",
        "System.Xml",
        "System.Numerics",
        "System.Security",
        "Mono.Security",
        "Facades/netstandard",
    ];
    let folder = files::target()?.join("csharp-aot");
    fs::create_dir_all(&folder)?;
    let replay = csharp::ported_program("Replay", "bindings/csharp/Replay")?;
    let ours = csharp::unity_project()?;
    let tests = [
        csharp::samples()?,
        csharp::tests()?,
        csharp::runner()?,
        Assembly::folder()?.join("nunit.framework.dll"),
        replay,
    ];
    let libraries = csharp::mono_libraries()?;
    let libraries = CLASS_LIBRARIES.map(|name| libraries.join(format!("{name}.dll")));

    let mono = |arguments: [&str; 2]| -> Result<_> {
        let mut mono = csharp::with_library(Runtime::Mono.host()?, Profile::Release)?;
        mono.env("MONO_PATH", &folder).arg(arguments[0]).arg(folder.join(arguments[1]));
        Ok(mono)
    };
    let name =
        |assembly: &Path| assembly.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let assemblies = [&libraries[..], &ours, &tests].concat();
    for assembly in &assemblies {
        fs::copy(assembly, folder.join(name(assembly)))?;
    }
    for assembly in &assemblies {
        // Mono's default numbers of trampolines are too few for these tests.
        let aot = "--aot=full,ntrampolines=32768,nrgctx-trampolines=32768,nimt-trampolines=4096,\
                   ngsharedvt-trampolines=8192";
        shell::read(&mut mono([aot, &name(assembly)])?)?;
    }
    let traces = files::with_extension("tests/traces/core", &["trace"])?;
    tally.count(mono(["--full-aot", "Replay.exe"])?.args(traces))?;
    let tests = folder.join("Nearcast.Tests.dll");
    tally.count(mono(["--full-aot", "Runner.exe"])?.arg(tests).arg("--exclude=AppDomains"))
}
