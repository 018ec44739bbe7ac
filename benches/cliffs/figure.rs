//! What a case measures.

use std::fmt;
use std::time::Instant;

use nearcast::Result;

pub(crate) struct Figure {
    name: &'static str,
    pub(crate) value: f64,
    base: Option<f64>,
}

impl Figure {
    pub(crate) fn alone(name: &'static str, value: f64) -> Self {
        Self { name, value, base: None }
    }

    pub(crate) fn against(name: &'static str, value: f64, base: f64) -> Self {
        Self { name, value, base: Some(base) }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, value, base } = self;
        write!(formatter, "{name}={value:.0}")?;
        base.map_or(Ok(()), |base| {
            write!(formatter, " {name}-base={base:.0} {name}-ratio={:.2}", value / base)
        })
    }
}

/// In nanoseconds.
pub(crate) fn time(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_nanos() as f64)
}

/// Of `count` samples. Unlike their mean, it ignores a busy moment on the machine.
pub(crate) fn median(count: usize, mut sample: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut samples = (0..count).map(|_| sample()).collect::<Result<Vec<_>>>()?;
    samples.sort_by(f64::total_cmp);
    Ok(samples[count / 2])
}

/// A count at a case's scale.
pub(crate) fn scaled(count: usize, scale: f64) -> usize {
    (count as f64 * scale).round().max(1.0) as usize
}
