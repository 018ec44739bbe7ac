//! World's layers import only from those below them, in the order in which its `mod.rs` lists them.

use std::fs;
use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(folder) => folder.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

/// What a file of a layer names outside that layer, without its comments and tests. `depth` is how
/// many `super`s lead out of it.
fn names(text: &str, depth: usize) -> Vec<String> {
    let code = text.lines().take_while(|line| *line != "#[cfg(test)]");
    let code: String = code.filter(|line| !line.trim_start().starts_with("//")).collect();
    let starts = ["world::".to_owned(), "super::".repeat(depth)];
    let paths = starts.iter().flat_map(|start| code.split(start).skip(1));
    paths
        .map(|path| path.chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect())
        .collect()
}

#[test]
fn imports_point_only_down() {
    let world = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/world");
    let root = fs::read_to_string(world.join("mod.rs")).unwrap();
    let layers: Vec<_> =
        root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert_eq!((layers[0], layers.len() + 1), ("api", fs::read_dir(&world).unwrap().count()));

    for (index, layer) in layers.iter().enumerate() {
        for file in sources(&world.join(layer)) {
            let depth = file.strip_prefix(&world).unwrap().iter().count()
                - usize::from(file.ends_with("mod.rs"));
            for name in names(&fs::read_to_string(&file).unwrap(), depth) {
                assert!(layers[index..].contains(&&*name), "{} imports `{name}`", file.display());
            }
        }
    }
}

#[test]
fn every_way_out_of_a_layer_is_seen() {
    let text = "use crate::world::tick::Tick;\nuse super::super::api;\nuse crate::world::{World};\nuse super::own;";
    assert_eq!(names(text, 2), ["tick", "", "api"]);
}
