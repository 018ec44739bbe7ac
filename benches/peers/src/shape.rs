//! Reads the table of workloads that the C benchmarks compile in.

use std::fmt;

use anyhow::{Context, Result, bail};

const TABLE: &str = include_str!("../../support/world_shapes.inc");

/// `world_workload.h` says what each one changes.
#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Plain,
    In3d,
    ManyScopes,
    TwoFociAndBudget,
    WideRadii,
    Teleports,
    LayerChanges,
    Shuffled,
    Fast,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Checksum {
    pub count: u64,
    pub sum: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Sums {
    pub enters: Checksum,
    pub leaves: Checksum,
}

impl fmt::Display for Sums {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [enters, leaves] = [self.enters, self.leaves]
            .map(|Checksum { count, sum }| format!("{count}, {sum:#018x}"));
        write!(formatter, "{{{enters}, {leaves}}}")
    }
}

pub struct Shape {
    pub entities: usize,
    pub observers: usize,
    pub half_width: i32,
    pub clusters: usize,
    pub ships: usize,
    pub one_mover_in: usize,
    pub respawns: usize,
    pub has_extras: bool,
    pub variant: Variant,
    pub expected: Sums,
}

impl Shape {
    pub fn named(name: &str) -> Result<Self> {
        let start = format!("{{\"{name}\",");
        let row = TABLE.lines().find_map(|line| line.strip_prefix(&start));
        let row = row.with_context(|| format!("`{name}` is not a workload"))?;
        let fields: Vec<&str> = row.split(',').map(|f| f.trim_matches([' ', '{', '}'])).collect();
        let checksum = |first: usize| -> Result<_> {
            let sum = u64::from_str_radix(fields[first + 1].trim_start_matches("0x"), 16)?;
            Ok(Checksum { count: fields[first].parse()?, sum })
        };
        Ok(Self {
            entities: fields[0].parse()?,
            observers: fields[1].parse()?,
            half_width: fields[2].parse()?,
            clusters: fields[3].parse()?,
            ships: fields[4].parse()?,
            one_mover_in: fields[5].parse()?,
            respawns: fields[6].parse()?,
            has_extras: fields[7] != "0",
            variant: match fields[8] {
                "PLAIN" | "ON_A_CORNER" | "BATCHED" => Variant::Plain,
                "IN_3D" => Variant::In3d,
                "MANY_SCOPES" => Variant::ManyScopes,
                "TWO_FOCI_AND_BUDGET" => Variant::TwoFociAndBudget,
                "WIDE_RADII" => Variant::WideRadii,
                "TELEPORTS" => Variant::Teleports,
                "LAYER_CHANGES" => Variant::LayerChanges,
                "SHUFFLED" => Variant::Shuffled,
                "FAST" => Variant::Fast,
                other => bail!("`{other}` is not a variant"),
            },
            expected: Sums { enters: checksum(9)?, leaves: checksum(11)? },
        })
    }

    pub fn is_ship(&self, actor: usize) -> bool {
        (self.observers..self.observers + self.ships).contains(&actor)
    }

    /// Each ship has a player and nine more passengers.
    pub fn carrier(&self, actor: usize) -> Option<usize> {
        let (players, ships) = (self.observers, self.ships);
        if actor < ships {
            return Some(players + actor);
        }
        let passengers = players + ships..players + 10 * ships;
        passengers.contains(&actor).then(|| players + (actor - players) % ships)
    }
}
