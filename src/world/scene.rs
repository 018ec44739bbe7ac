//! All that a world knows. The parts of a tick read it together, and write none of it.

use super::due::Tiers;
use super::entities::{Entities, Role};
use super::grid::Grid;
use super::observers::Observers;
use super::rows::Rows;
use super::rules::View;
use super::steps::{Point, Scale};
use super::ties::Ties;
use super::{Axes, WorldOptions};
use crate::forest::Forest;
use crate::simd::proximity::AnyKernel;
use crate::storage::{NONE, Slot};
use crate::{Error, Result};

/// [`WorldOptions`], checked and in steps.
#[derive(Clone, Copy, Debug)]
pub(super) struct Settings {
    pub(super) radius: u32,
    pub(super) margin: u32,
    pub(super) linger: u16,
    pub(super) max_enters: u32,
    pub(super) kernel: AnyKernel,
}

pub(super) struct Scene {
    pub(super) settings: Settings,
    pub(super) scale: Scale,
    pub(super) tiers: Tiers,
    pub(super) entities: Entities,
    pub(super) forest: Forest<()>,
    pub(super) observers: Observers,
    pub(super) ties: Ties,
    pub(super) grid: Grid,
    pub(super) rows: Rows,
    pub(super) ticks: u64,
    pub(super) rows_skipped: u64,
    /// Whether any call may have changed something since the last tick.
    pub(super) is_edited: bool,
}

impl Scene {
    pub(super) fn new(options: &WorldOptions) -> Result<Self> {
        let scale = Scale::new(options.axes, options.precision)?;
        let settings = Settings {
            radius: match scale.length("radius", options.radius)? {
                0 => return Err(Error::invalid("radius", "must be at least one step")),
                steps => steps,
            },
            margin: scale.length("margin", options.margin)?,
            linger: u16::try_from(options.linger)
                .map_err(|_| Error::invalid("linger", "must be at most 65,535"))?,
            max_enters: match options.max_enters {
                0 => return Err(Error::invalid("max_enters", "must be at least 1")),
                count => count,
            },
            kernel: AnyKernel::new(options.instruction_set)
                .ok_or(Error::invalid("instruction_set", "is not one that this processor has"))?,
        };
        let cell_size = scale.own_radius("cell_size", options.cell_size)?;
        Ok(Self {
            settings,
            scale,
            tiers: Tiers::default(),
            entities: Entities::default(),
            forest: Forest::default(),
            observers: Observers::default(),
            ties: Ties::default(),
            grid: Grid::new(options.axes == Axes::Xyz, cell_size, settings.radius, settings.margin),
            rows: Rows::default(),
            ticks: 0,
            rows_skipped: 0,
            is_edited: false,
        })
    }

    #[inline]
    pub(super) fn root(&self, slot: Slot) -> Slot {
        if self.entities[slot].role == Role::Passenger { self.forest.root(slot) } else { slot }
    }

    /// An observer, with its eyes as of the last tick or the one under way.
    #[inline(always)]
    pub(super) fn view(&self, number: u32) -> View<'_> {
        View { scene: self, observer: &self.observers[number], eyes: self.observers.eyes(number) }
    }

    /// Where a root is now.
    #[inline]
    pub(super) fn position(&self, root: Slot) -> Point {
        let entity = &self.entities[root];
        match entity.pending {
            NONE => self.grid.position(entity.seat),
            index => self.entities.pending[index as usize].at,
        }
    }
}
