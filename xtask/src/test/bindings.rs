//! Holds the C# bindings against the C ABI.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;

use anyhow::{Result, ensure};

use crate::csharp::{Assembly, Runtime};
use crate::generate::{self, HEADER, IMPORTS};
use crate::native::{self, Profile, Program};
use crate::{files, shell};

/// Calls the functions that C# repeats for speed, and tests that both give the same answers.
const TWIN_TESTS: &str = "bindings/csharp/Tests/NativeTwinTests.cs";

/// Every C function is called by the bindings, or has a managed twin that is tested against it.
pub fn check_reach() -> Result<()> {
    let mut sources = files::with_extension("unity-package/Runtime", &["cs"])?;
    sources.retain(|source| !source.ends_with(IMPORTS));
    sources.push(files::root().join(TWIN_TESTS));
    generate::check_reach("C#", &sources)
}

/// Each language's compiler prints the size of every struct, and the offset and size of each field.
pub fn check_layouts() -> Result<()> {
    let header = fs::read_to_string(files::root().join(HEADER))?;
    let structs = structs_of(&header);
    ensure!(!structs.is_empty(), "{HEADER} has no structs");
    let in_c = layouts_in_c(&structs)?;
    let mut others = vec![("Rust", layouts_in_rust(&structs)?)];
    let printer = Assembly::program("Layouts", &["bindings/csharp/Layouts", IMPORTS]).build()?;
    for runtime in Runtime::BOTH {
        others.push(("C#", shell::read(runtime.host()?.arg(&printer))?));
    }
    let expected: BTreeSet<&str> = in_c.lines().collect();
    for (language, layouts) in &others {
        let found = layouts.lines().collect();
        let odd: Vec<_> = expected.symmetric_difference(&found).collect();
        ensure!(odd.is_empty(), "C and {language} disagree about these offsets and sizes: {odd:?}");
    }
    Ok(())
}

/// A struct's name, and those of its fields.
type Struct<'a> = (&'a str, Vec<&'a str>);

fn structs_of(header: &str) -> Vec<Struct<'_>> {
    fn field_name(line: &str) -> Option<&str> {
        let declaration =
            line.trim().strip_suffix(';').filter(|code| !code.starts_with(['*', '/']))?;
        declaration.split('[').next()?.rsplit([' ', '*']).next()
    }
    let definitions = header.split("\ntypedef struct ").skip(1);
    definitions
        .filter_map(|definition| definition.split_once("\n}")?.0.split_once(" {"))
        .map(|(name, body)| (name, body.lines().filter_map(field_name).collect()))
        .collect()
}

fn layouts_in_c(structs: &[Struct]) -> Result<String> {
    let mut code = String::from("#include <nearcast.h>\n#include <stdio.h>\nint main(void) {\n");
    for (name, fields) in structs {
        writeln!(code, r#"printf("{name} %zu\n", sizeof({name}));"#)?;
        for field in fields {
            let numbers = format!("offsetof({name}, {field}), sizeof((({name} *)0)->{field})");
            writeln!(code, r#"printf("{name}.{field} %zu %zu\n", {numbers});"#)?;
        }
    }
    let folder = files::target()?.join("layouts");
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("layouts.c"), code + "return 0;\n}\n")?;
    shell::read(&mut Program::from_file(folder.join("layouts.c")).build(Profile::Debug)?)
}

fn layouts_in_rust(structs: &[Struct]) -> Result<String> {
    let mut code = String::new();
    let exports = files::root().join("src/ffi");
    for file in files::with_extension(&exports, &["rs"])? {
        if fs::read_to_string(&file)?.contains("pub struct nearcast_") {
            let path = file.strip_prefix(&exports)?.with_extension("");
            let modules =
                path.iter().filter(|&part| part != "mod").map(|part| part.to_string_lossy());
            writeln!(code, "use nearcast::ffi::{}::*;", modules.collect::<Vec<_>>().join("::"))?;
        }
    }
    code += "fn size<S, F>(_: fn(&S) -> &F) -> usize { size_of::<F>() }\nfn main() {\n";
    for (name, fields) in structs {
        writeln!(code, r#"println!("{name} {{}}", size_of::<{name}>());"#)?;
        for field in fields {
            let numbers =
                format!("std::mem::offset_of!({name}, r#{field}), size(|s: &{name}| &s.r#{field})");
            writeln!(code, r#"println!("{name}.{field} {{}} {{}}", {numbers});"#)?;
        }
    }
    let source = files::target()?.join("layouts/layouts.rs");
    fs::write(&source, code + "}\n")?;
    native::run_rust(&source)
}
