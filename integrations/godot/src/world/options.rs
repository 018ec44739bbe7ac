//! A world's dictionaries and constants, as the library's types.

use godot::prelude::*;
use nearcast::world::{Axes, Override, Reach, UpdateOptions, WorldOptions};

use crate::arguments::{Options, unsigned};
use crate::errors::{Refusal, Result};

pub fn axes(use_height: bool) -> Axes {
    if use_height { Axes::Xyz } else { Axes::Xz }
}

pub fn world(options: &VarDictionary) -> Result<WorldOptions> {
    let keys = ["radius", "margin", "use_height", "linger", "precision", "threads"];
    let (given, mut options) = (Options::new(options, &keys)?, WorldOptions::default());
    options.radius = given.get("radius", options.radius)?;
    options.margin = given.get("margin", options.margin)?;
    options.axes = axes(given.get("use_height", false)?);
    options.linger = given.unsigned("linger", options.linger)?;
    options.precision = given.get("precision", options.precision)?;
    options.threads = given.unsigned("threads", 1)? as usize;
    Ok(options)
}

pub fn updates(options: &VarDictionary) -> Result<UpdateOptions> {
    let keys = ["moved_fields", "owner_fields", "header_bytes", "field_bytes"];
    let (given, mut options) = (Options::new(options, &keys)?, UpdateOptions::default());
    options.moved_fields = given.unsigned("moved_fields", options.moved_fields)?;
    options.owner_fields = given.unsigned("owner_fields", options.owner_fields)?;
    options.header_bytes = given.unsigned("header_bytes", options.header_bytes)?;
    let sizes = given.get("field_bytes", PackedInt64Array::new())?;
    if sizes.len() > options.field_bytes.len() {
        return Err(Refusal::invalid("`field_bytes` must have at most 32 sizes"));
    }
    for (bytes, &size) in options.field_bytes.iter_mut().zip(sizes.as_slice()) {
        *bytes = unsigned("field_bytes", size)?;
    }
    Ok(options)
}

pub fn reach(constant: i64) -> Result<Reach> {
    choose(
        &[Reach::Near, Reach::Scope, Reach::World],
        constant,
        "`reach` must be a REACH_ constant",
    )
}

pub fn rule(constant: i64) -> Result<Option<Override>> {
    let rules = [None, Some(Override::Always), Some(Override::Allow), Some(Override::Never)];
    choose(&rules, constant, "`rule` must be an OVERRIDE_ constant")
}

fn choose<T: Copy>(values: &[T], constant: i64, otherwise: &str) -> Result<T> {
    let value = usize::try_from(constant).ok().and_then(|number| values.get(number));
    value.copied().ok_or_else(|| Refusal::invalid(otherwise))
}
