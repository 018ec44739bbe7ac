//! Lists the C# API from its compiled assemblies.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Facts;
use crate::csharp::{self, Assembly, Runtime};
use crate::{files, shell};

pub fn list() -> Result<Facts> {
    let mut assemblies = csharp::unity_project()?;
    assemblies.retain(|assembly| files::stem(assembly).starts_with("Nearcast."));
    let mut facts = of_assemblies(&assemblies)?;
    // Scenes find a component by its GUID, and a user's assembly may find ours so.
    for meta in files::with_extension("unity-package/Runtime", &["meta"])? {
        let asset = files::stem(&meta);
        let is_component = |name| {
            let is_a = |base| facts.contains(&format!("Nearcast.{name}: is a {base}"));
            is_a("MonoBehaviour") || is_a("ScriptableObject")
        };
        if asset.ends_with(".asmdef") || asset.strip_suffix(".cs").is_some_and(is_component) {
            let text = fs::read_to_string(&meta)?;
            let guid = text.lines().find(|line| line.starts_with("guid: ")).unwrap_or_default();
            facts.insert(format!("{asset}: {guid}"));
        }
    }
    Ok(facts)
}

pub fn of_file(source: &Path) -> Result<Facts> {
    // Both releases have one name, so each gets a folder. A sample is not held to our analyzers.
    let name = format!("{}/Sample", files::stem(source));
    fs::create_dir_all(Assembly::folder()?.join(files::stem(source)))?;
    of_assemblies(&[Assembly::library(&name, &[source]).against_mono().build()?])
}

fn of_assemblies(assemblies: &[PathBuf]) -> Result<Facts> {
    let lister = Assembly::program("Listing", &["bindings/csharp/Listing"]).build()?;
    let listing = shell::read(Runtime::CoreClr.host()?.arg(lister).args(assemblies))?;
    Ok(listing.lines().map(str::to_owned).collect())
}
