//! The Bevy plug-in's checks and benchmark.

use anyhow::{Result, bail};

use crate::test::Step;

pub const STEPS: &[Step] = &[];

pub fn bench() -> Result<()> {
    bail!("there is no such benchmark yet")
}
