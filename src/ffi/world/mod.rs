//! The world: its handle, its options, and the calls that make and destroy one.

pub mod entity_options;

pub mod entities;

pub mod batches;

pub mod observers;

pub mod views;

pub mod tick;

pub mod updates;

pub mod queries;

pub mod find;

use std::sync::{Arc, PoisonError, RwLock};

use super::boundary::{
    Kind, Options, Outcome, Table, call, init_options, options_or_defaults, out,
};
use super::library::nearcast_status;
use crate::world::{Axes, InstructionSet, ObserverId, World, WorldOptions};
use crate::{EntityId, Error, ErrorKind, Result};

static TABLE: Table<Hosted> = Table::new(Kind::World);

/// Entities, observers, and who holds what.
///
/// Change it with any number of calls, then call `nearcast_world_tick` and
/// `nearcast_world_read_changes`, which tell each observer what to forget and what to spawn. An
/// observer *holds* an entity from its enter to its leave. Ids are any numbers but 0, and entities
/// and observers have separate ones.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_world {
    /// Opaque. 0 is no world.
    pub bits: u64,
}

/// Distance is measured along x and z: the ground where y is up, as in Unity.
pub const NEARCAST_AXES_XZ: u32 = 0;
/// Distance is measured along x and y: a 2D game, or the ground where z is up.
pub const NEARCAST_AXES_XY: u32 = 1;
/// Distance is measured along all three axes.
pub const NEARCAST_AXES_XYZ: u32 = 2;

/// The fastest instructions that the processor has.
pub const NEARCAST_INSTRUCTION_SET_AUTO: u32 = 0;
/// Plain code, which runs anywhere.
pub const NEARCAST_INSTRUCTION_SET_PORTABLE: u32 = 1;
/// On every x86-64 processor.
pub const NEARCAST_INSTRUCTION_SET_SSE2: u32 = 2;
/// On most x86-64 processors since 2013.
pub const NEARCAST_INSTRUCTION_SET_AVX2: u32 = 3;
/// On every 64-bit Arm processor.
pub const NEARCAST_INSTRUCTION_SET_NEON: u32 = 4;

/// In the order of their constants.
const INSTRUCTION_SETS: [InstructionSet; 5] = {
    use InstructionSet::*;
    [Auto, Portable, Sse2, Avx2, Neon]
};

/// A world's settings, fixed at creation. Fill it with `nearcast_world_options_init` first.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct nearcast_world_options {
    /// The size of this struct in bytes.
    pub size: u32,
    /// A `NEARCAST_AXES_*`, by default XZ. An axis that is left out is not even checked.
    pub axes: u32,
    /// The world measures in whole steps of 2^-precision units, and reaches 2^30 steps each way.
    /// From -16 to 16. The default, 6, makes a step 1.6 cm if the unit is a metre.
    pub precision: i32,
    /// For how many ticks an entity is kept beyond the margin: up to 65,535, by default 0. Past
    /// twice the leave radius, which is the enter radius plus the margin, it leaves at once.
    pub linger: u32,
    /// The enter radius where neither entity nor focus has one. The default is 120.
    pub radius: f64,
    /// How far beyond the enter radius a held entity is kept. The default is 16.
    pub margin: f64,
    /// The width of the grid's cells. The default, 0, follows the radii of the foci. Never changes
    /// a result.
    pub cell_size: f64,
    /// How many threads work on a tick, the caller's included: 1 to `NEARCAST_MAX_THREADS`. The
    /// default, 1, starts none. Never changes a result.
    pub threads: u32,
    /// A `NEARCAST_INSTRUCTION_SET_*` that the processor has, by default AUTO. Never changes a result.
    pub instruction_set: u32,
    /// A tick that would list more enters than this shares them between the observers that have
    /// arrivals instead, as a budget. Claims and whole ships can exceed it. The default is 2^25.
    pub max_enters: u32,
    /// Leave it 0. It makes the size the same on every platform.
    pub reserved: u32,
}

// SAFETY: it is `repr(C)`, starts with its size, and has only numbers.
unsafe impl Options for nearcast_world_options {
    const FIRST_SIZE: usize = 56;

    fn defaults() -> Self {
        let defaults = WorldOptions::default();
        Self {
            size: 0,
            axes: NEARCAST_AXES_XZ,
            precision: defaults.precision,
            linger: defaults.linger,
            radius: defaults.radius,
            margin: defaults.margin,
            cell_size: defaults.cell_size,
            threads: defaults.threads as u32,
            instruction_set: NEARCAST_INSTRUCTION_SET_AUTO,
            max_enters: defaults.max_enters,
            reserved: 0,
        }
    }
}

/// The choice that a constant stands for.
fn choose<T: Copy>(argument: &'static str, choices: &[T], constant: u32) -> Result<T> {
    let choice = choices.get(constant as usize).copied();
    choice
        .ok_or(Error::invalid(argument, "is not one of the constants that the header lists for it"))
}

/// The inverse of [`choose`].
fn constant_of<T: PartialEq>(choices: &[T], choice: T) -> u32 {
    choices.iter().position(|other| *other == choice).expect("every choice has a constant") as u32
}

/// Refused unless 0, so that a later release can give it a meaning.
fn check_reserved(reserved: u32) -> Result<()> {
    if reserved == 0 { Ok(()) } else { Err(Error::invalid("reserved", "must be 0")) }
}

/// What a handle stands for.
struct Hosted {
    /// Nothing during a split tick.
    idle: Option<World>,
    /// Has the world during a split tick, where parts reach it without the handle's lock.
    split: Arc<RwLock<Option<World>>>,
    // Queries collect their answers here, since the caller's buffer may prove too small.
    entities: Vec<EntityId>,
    observers: Vec<ObserverId>,
    lists: Vec<queries::nearcast_world_list>,
}

const BUSY: Error =
    Error::new(ErrorKind::Busy, "world", "is in a split tick: call nearcast_world_end_tick first");

impl Hosted {
    /// Gives the queries' memory back whenever the world does its own.
    fn shrink_with_world(&mut self) {
        if self.idle.as_ref().is_some_and(World::has_shrunk) {
            (self.entities, self.observers, self.lists) = Default::default();
        }
    }

    /// Waits for the parts that are running.
    fn take_split(&self) -> Option<World> {
        self.split.write().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl Drop for Hosted {
    fn drop(&mut self) {
        self.take_split();
    }
}

#[inline(always)]
pub(super) fn with_world<T>(
    world: nearcast_world,
    body: impl FnOnce(&mut World) -> Result<T>,
) -> Outcome<T> {
    Ok(body(TABLE.lock("world", world.bits)?.idle.as_mut().ok_or(BUSY)?)?)
}

/// Fills `options` with the defaults. `size` is its `sizeof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_options_init(
    options: *mut nearcast_world_options,
    size: usize,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    call(|| unsafe { init_options(options, size) })
}

/// Makes an empty world. `options` may be null, for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_world_create(
    options: *const nearcast_world_options,
    world: *mut nearcast_world,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (options, world) = unsafe { (options_or_defaults(options)?, out("world", world)?) };
        check_reserved(options.reserved)?;
        let options = WorldOptions {
            axes: choose("axes", &[Axes::Xz, Axes::Xy, Axes::Xyz], options.axes)?,
            precision: options.precision,
            radius: options.radius,
            margin: options.margin,
            linger: options.linger,
            max_enters: options.max_enters,
            threads: options.threads as usize,
            cell_size: options.cell_size,
            instruction_set: choose("instruction_set", &INSTRUCTION_SETS, options.instruction_set)?,
        };
        let bits = TABLE.create(|| {
            Ok(Hosted {
                split: Arc::default(),
                idle: Some(World::new(&options)?),
                entities: Vec::new(),
                observers: Vec::new(),
                lists: Vec::new(),
            })
        })?;
        world.set(nearcast_world { bits });
        Ok(())
    })
}

/// Frees a world and joins its threads. In a split tick, it waits only for parts that are running.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_world_destroy(world: nearcast_world) -> nearcast_status {
    call(|| TABLE.destroy("world", world.bits))
}

/// Returns 1 if this processor has a `NEARCAST_INSTRUCTION_SET_*`, and otherwise 0.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_instruction_set_available(instruction_set: u32) -> u32 {
    INSTRUCTION_SETS.get(instruction_set as usize).is_some_and(|set| set.is_available()).into()
}
