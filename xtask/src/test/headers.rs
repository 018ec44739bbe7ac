//! Holds the C and C++ headers to what engines ask of them.

use std::fs;

use anyhow::{Result, ensure};

use super::Tally;
use crate::generate::{HEADER, check_reach};
use crate::{files, native, shell};

/// Code that must not compile, and a word of the compiler's complaint.
const MISTAKES: [(&str, &str); 4] = [
    ("world.remove_entity(1);", "nodiscard"),
    ("world.tick();", "nodiscard"),
    ("nearcast::World copy = world;", "deleted"),
    ("if (nearcast::Index().contains(1)) return;", "ok() or value()"),
];

pub fn check(tally: &mut Tally) -> Result<()> {
    tally.check(check_reach("C++", &files::with_extension("include", &["hpp"])?))?;
    let header = files::root().join(HEADER);
    tally.check(shell::run(native::strict_syntax_check(false)?.arg(&header)))?;
    // Each file is compiled alone, so it must include what it needs.
    let all = files::with_extension("include", &["h", "hpp"])?;
    tally.check(shell::run(native::strict_syntax_check(true)?.args(all)))?;
    tally.check(check_mistakes_are_caught())
}

fn check_mistakes_are_caught() -> Result<()> {
    let source = files::target()?.join("mistake.cpp");
    for (mistake, complaint) in MISTAKES {
        let function = format!("void f(nearcast::World &world) {{ (void)world; {mistake} }}");
        fs::write(&source, format!("#include <nearcast.hpp>\n{function}\n"))?;
        let output = native::strict_syntax_check(true)?.arg(&source).output()?;
        let said = String::from_utf8_lossy(&output.stderr);
        ensure!(!output.status.success(), "`{mistake}` compiles");
        ensure!(said.contains(complaint), "`{mistake}` fails for another reason:\n{said}");
    }
    Ok(())
}
