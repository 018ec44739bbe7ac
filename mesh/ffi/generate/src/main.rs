//! Rewrites the C header and the raw C# imports of the mesh's library. Run it in its own folder.

use std::error::Error;
use std::fs;

const EXPORTS: &str = "../src/ffi";
/// The file and the types that `nearcast.h` and the core's C# imports declare.
const CORE_FILE: &str = "library.rs";
const CORE_TYPES: [&str; 5] = [
    "nearcast_status",
    "nearcast_entity_options",
    "nearcast_batch_report",
    "nearcast_focus",
    "nearcast_tier",
];

fn main() -> Result<(), Box<dyn Error>> {
    header("../include/nearcast_mesh.h")?;
    imports("../../csharp/Runtime/Native/MeshMethods.g.cs")
}

fn header(path: &str) -> Result<(), Box<dyn Error>> {
    let preamble = fs::read_to_string(format!("{EXPORTS}/preamble.h"))?;
    let mut config = cbindgen::Config::default();
    (config.language, config.style) = (cbindgen::Language::C, cbindgen::Style::Both);
    (config.cpp_compat, config.usize_is_size_t, config.no_includes) = (true, true, true);
    config.includes = vec!["nearcast.h".into()];
    config.include_guard = Some("NEARCAST_MESH_H".into());
    config.header = Some(preamble.trim_end().into());
    config.export.exclude = CORE_TYPES.map(String::from).into();
    let builder = cbindgen::Builder::new().with_config(config);
    builder.with_src(format!("{EXPORTS}/mod.rs")).generate()?.write_to_file(path);
    Ok(())
}

fn imports(path: &str) -> Result<(), Box<dyn Error>> {
    let entries = fs::read_dir(EXPORTS)?.map(|entry| Ok(entry?.path()));
    let mut files = entries.collect::<std::io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension() == Some("rs".as_ref()) && !file.ends_with(CORE_FILE));
    files.sort();
    (files.iter().fold(csbindgen::Builder::default(), csbindgen::Builder::input_extern_file))
        .csharp_namespace("Nearcast.Native")
        .csharp_class_name("MeshMethods")
        .csharp_dll_name("nearcast_mesh")
        .csharp_type_rename(|name| if name == "nearcast_status" { "int".into() } else { name })
        .csharp_generate_const_filter(|name| name.starts_with("NEARCAST_"))
        .generate_csharp_file(path)
}
