//! The mesh's archive for this machine: the C library, its headers and the C# bindings.

use std::env::consts::{ARCH, OS};

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Built, c, cargo, csharp};
use crate::native::Profile;
use crate::package::licences;
use crate::test::Tally;
use crate::{archive, files, generate};

pub fn package(dist: &Path) -> Result<()> {
    println!("{}", write(dist, Profile::Release)?.0.display());
    Ok(())
}

/// Runs the C tests against an unpacked archive alone. The debug build saves minutes, and links alike.
pub fn check(tally: &mut Tally) -> Result<()> {
    let folder = files::fresh_folder(files::target()?.join("mesh/unpacked"))?;
    let (archive, name) = write(&folder, Profile::Debug)?;
    archive::unpack(&archive, &folder)?;
    c::run_tests(tally, &[&folder.join(&name).join("include")], &folder.join(&name).join("lib"))
}

/// Returns the archive, and the name of the one folder in it.
fn write(dist: &Path, profile: Profile) -> Result<(PathBuf, String)> {
    let version = crate::package::version_from(cargo(&["pkgid", "--package", "nearcast-mesh"])?)?;
    let name = format!("nearcast-mesh-{version}-{OS}-{ARCH}");
    let stage = files::fresh_folder(files::target()?.join("mesh/stage"))?.join(&name);
    let add = |file: &Path, folder: &str| {
        let name = file.file_name().context("a file has no name")?;
        files::copy(&files::root().join(file), &stage.join(folder).join(name))
    };

    let (library, assembly) = (Built::new(profile)?.library(), csharp::bindings()?);
    add(&library, "lib")?;
    if cfg!(windows) {
        add(&library.with_extension("dll.lib"), "lib")?;
    }
    add(c::HEADER.as_ref(), "include")?;
    add(generate::HEADER.as_ref(), "include")?;
    for file in [&assembly, &assembly.with_extension("xml"), &library] {
        add(file, "dotnet")?;
    }
    files::copy_folder(&files::root().join(csharp::SOURCES), &stage.join("unity/NearcastMesh"))?;
    add(&library, "unity/NearcastMesh/Plugins")?;
    add("LICENSE-APACHE".as_ref(), "")?;
    add("LICENSE-MIT".as_ref(), "")?;
    licences::copy(cargo, "nearcast-mesh-ffi", &stage.join("third-party"))?;

    let archive = dist.join(format!("{name}.{}", if cfg!(windows) { "zip" } else { "tar.gz" }));
    archive::pack(&stage, &archive)?;
    Ok((archive, name))
}
