//! The Godot add-on's package, checks and benchmark.

use anyhow::{Result, bail};

use crate::test::Step;

pub const STEPS: &[Step] = &[];

pub fn bench() -> Result<()> {
    bail!("there is no such benchmark yet")
}

pub fn package(_dist: &std::path::Path) -> Result<()> {
    bail!("there is no such package yet")
}
