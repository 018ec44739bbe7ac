//! What the command line accepts and refuses.

use anyhow::Result;
use clap::Parser;

use super::Task;
use crate::package::request::Kind;

fn parse(line: &str) -> Result<Task> {
    Ok(Task::try_parse_from(["xtask"].into_iter().chain(line.split(' ')))?)
}

/// The kinds and the platforms that a `package` command asks for.
fn request(line: &str) -> Result<(Vec<Kind>, Vec<&'static str>)> {
    let Task::Package(options) = parse(line)? else { panic!("`{line}` is another task") };
    let request = options.request()?;
    Ok((request.kinds, request.platforms.iter().map(|platform| platform.name).collect()))
}

#[test]
fn released_commands_are_accepted() {
    for line in [
        "demo",
        "test",
        "test --all",
        "test packages linux-x64 linux-arm64 win-x64 oldest-glibc",
        "replay core a.trace b.trace",
        "bench",
        "bench --all",
        "bench world mmo crowd",
        "bench --build",
        "bench --write-docs",
        "bench --write-counts",
        "fuzz world queue --seconds 60",
        "fuzz world --replay input",
        "fuzz world --save",
        "package",
        "package --all --branch upm",
        "package win-x64 linux-x64",
        "generate",
        "generate bindings metas api",
    ] {
        parse(line).unwrap_or_else(|error| panic!("{line}: {error}"));
    }
}

#[test]
fn mistakes_are_refused() {
    for line in [
        "demo now",
        "test rust typo",
        "bench --all world",
        "bench --write-counts --all",
        "fuzz --seconds 0",
        "package linux",
        "package --branch",
        "generate typo",
    ] {
        assert!(parse(line).is_err(), "{line}");
    }
    for line in [
        "package unity linux-arm64",
        "package godot --all",
        "package sdk --branch upm",
        "package unity sdk linux-musl-x64",
        "package linux-arm64 --branch upm",
    ] {
        assert!(request(line).is_err(), "{line}");
    }
}

#[test]
fn another_program_gets_its_options_as_they_are() {
    for options in ["--help", "--workers 4 --restart-broker"] {
        let Ok(Task::Mesh(passed)) = parse(&format!("mesh {options}")) else { panic!("{options}") };
        assert_eq!(passed.options.join(" "), options);
    }
}

#[test]
fn a_package_builds_only_the_libraries_that_it_holds() -> Result<()> {
    let for_unity = vec!["linux-x64", "win-x64", "osx-arm64", "osx-x64"];
    assert_eq!(request("package unity --all")?, (vec![Kind::Unity], for_unity));
    assert_eq!(request("package crate")?, (vec![Kind::Crate], vec![]));
    assert_eq!(request("package win-x64 win-x64")?, (Kind::USUAL.to_vec(), vec!["win-x64"]));
    assert_eq!(request("package linux-arm64")?.0, [Kind::Sdk, Kind::Nuget, Kind::Crate]);
    assert_eq!(request("package --all")?.1.len(), 7);
    Ok(())
}
