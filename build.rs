//! Sets how the shared library links and, with the `generate` feature, rewrites the generated bindings.

use std::env;
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    // Cargo passes these arguments on to every `cdylib` that depends on this crate.
    if cfg!(feature = "ffi") {
        name_shared_library()?;
        keep_shared_library_loaded()?;
    }
    #[cfg(feature = "generate")]
    generate::all()?;
    Ok(())
}

/// Without a name of its own, programs would record the path that the library was linked from.
fn name_shared_library() -> Result<(), Box<dyn Error>> {
    let argument = match env::var("CARGO_CFG_TARGET_OS")?.as_str() {
        "linux" | "android" | "freebsd" => "-Wl,-soname,libnearcast.so",
        "macos" | "ios" => "-Wl,-install_name,@rpath/libnearcast.dylib",
        _ => return Ok(()),
    };
    println!("cargo::rustc-cdylib-link-arg={argument}");
    Ok(())
}

/// The handle tables cannot be freed, since a thread may be calling while the process exits. A
/// library that stays loaded leaks none of them, and never gives out an old handle again.
fn keep_shared_library_loaded() -> Result<(), Box<dyn Error>> {
    if matches!(env::var("CARGO_CFG_TARGET_OS")?.as_str(), "linux" | "android" | "freebsd") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
    Ok(())
}

#[cfg(feature = "generate")]
mod generate {
    use std::error::Error;
    use std::path::{Path, PathBuf};
    use std::{env, fs};

    const EXPORTS: &str = "src/ffi";
    const HEADER: &str = "include/nearcast.h";
    const IMPORTS: &str = "unity-package/Runtime/Core/Native/NativeMethods.g.cs";

    pub(super) fn all() -> Result<(), Box<dyn Error>> {
        for path in [EXPORTS, HEADER, IMPORTS] {
            println!("cargo::rerun-if-changed={path}");
        }
        write_if_changed(HEADER, &header()?)?;
        write_if_changed(IMPORTS, &imports()?)
    }

    fn header() -> Result<Vec<u8>, Box<dyn Error>> {
        let preamble = fs::read_to_string(format!("{EXPORTS}/preamble.h"))?;
        let config = cbindgen::Config {
            language: cbindgen::Language::C,
            style: cbindgen::Style::Both,
            cpp_compat: true,
            usize_is_size_t: true,
            no_includes: true,
            sys_includes: vec!["stddef.h".into(), "stdint.h".into()],
            include_guard: Some("NEARCAST_H".into()),
            header: Some(preamble.trim_end().into()),
            ..Default::default()
        };

        let mut text = Vec::new();
        let builder = cbindgen::Builder::new().with_config(config);
        builder.with_src(format!("{EXPORTS}/mod.rs")).generate()?.write(&mut text);
        Ok(text)
    }

    fn imports() -> Result<Vec<u8>, Box<dyn Error>> {
        // csbindgen follows no `mod`, so it is given every file.
        let mut builder = csbindgen::Builder::default();
        for file in export_files(Path::new(EXPORTS))? {
            builder = builder.input_extern_file(file);
        }
        let scratch = Path::new(&env::var("OUT_DIR")?).join("imports.cs");
        builder
            .csharp_namespace("Nearcast.Native")
            .csharp_dll_name("nearcast")
            // No library ships for these, and without one a client that names `__Internal` does not link.
            .csharp_dll_name_if(
                "(UNITY_IOS || UNITY_WEBGL) && NEARCAST_STATIC && !UNITY_EDITOR",
                "__Internal",
            )
            // Function pointers crash Mono.
            .csharp_use_function_pointer(false)
            .csharp_generate_const_filter(|name| name.starts_with("NEARCAST_"))
            .generate_csharp_file(&scratch)?;
        Ok(fs::read(scratch)?)
    }

    fn export_files(folder: &Path) -> Result<Vec<PathBuf>, Box<dyn Error>> {
        let mut files = Vec::new();
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.is_dir() && !path.ends_with("boundary") {
                files.extend(export_files(&path)?);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                files.push(path);
            }
        }
        files.sort();
        Ok(files)
    }

    /// An untouched file keeps its date, so nothing that includes it is rebuilt.
    fn write_if_changed(path: &str, text: &[u8]) -> Result<(), Box<dyn Error>> {
        if fs::read(path).ok().as_deref() != Some(text) {
            fs::create_dir_all(Path::new(path).parent().ok_or("no folder")?)?;
            fs::write(path, text)?;
        }
        Ok(())
    }
}
