//! What the caller has said, and what of that has changed since the last tick.
//!
//! Calls between ticks write only here. Each reserves before it changes anything.

mod entities;
mod exceptions;
mod observers;
mod positions;
mod shares;
mod tiers;

pub(crate) use entities::{Entities, Entity, Role, unknown_entity};
pub(crate) use exceptions::{Exception, Exceptions};
pub(crate) use observers::{Cap, Edits, Observer, Observers, StoredView};
pub(crate) use positions::{ChangeLog, Positions};
pub(crate) use shares::Shares;
pub(crate) use tiers::Tiers;

use crate::simd::proximity::AnyKernel;
use crate::world::options::{Axes, WorldOptions};
use crate::world::units::Scale;
use crate::{Error, Result};

/// [`WorldOptions`], checked and in steps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub(crate) scale: Scale,
    pub(crate) radius: u32,
    pub(crate) margin: u32,
    pub(crate) linger: u32,
    pub(crate) max_enters: u32,
    /// 0 if it is left to the world.
    pub(crate) cell_size: u32,
    pub(crate) kernel: AnyKernel,
    pub(crate) tiers: Tiers,
}

impl Settings {
    pub(crate) fn new(options: &WorldOptions) -> Result<Self> {
        let scale = Scale::new(options.axes, options.precision)?;
        Ok(Self {
            scale,
            radius: match scale.length("radius", options.radius)? {
                0 => return Err(Error::invalid("radius", "must be at least one step")),
                steps => steps,
            },
            margin: scale.length("margin", options.margin)?,
            linger: match options.linger {
                ticks @ ..=65_535 => ticks,
                _ => return Err(Error::invalid("linger", "must be at most 65,535")),
            },
            max_enters: match options.max_enters {
                0 => return Err(Error::invalid("max_enters", "must be at least 1")),
                count => count,
            },
            kernel: AnyKernel::new(options.instruction_set)
                .ok_or(Error::invalid("instruction_set", "is not one that this processor has"))?,
            cell_size: scale.own_radius("cell_size", options.cell_size)?,
            tiers: Tiers::default(),
        })
    }

    #[inline]
    pub(crate) fn has_height(&self) -> bool {
        self.scale.axes == Axes::Xyz
    }
}

pub(crate) struct Store {
    pub(crate) settings: Settings,
    pub(crate) entities: Entities,
    pub(crate) observers: Observers,
    pub(crate) exceptions: Exceptions,
    pub(crate) shares: Shares,
}

impl Store {
    pub(crate) fn new(settings: Settings) -> Result<Self> {
        Ok(Self {
            settings,
            entities: Entities::new(settings.has_height())?,
            observers: Observers::new()?,
            exceptions: Exceptions::default(),
            shares: Shares::default(),
        })
    }

    /// Whether more than positions has changed since the last tick.
    pub(crate) fn has_edits(&self) -> bool {
        !(self.entities.changed().is_empty()
            && self.observers.changed().is_empty()
            && !self.exceptions.has_changed())
    }
}
