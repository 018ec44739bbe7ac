//! A workload's ticks, from `benches/plan/plan.c`, which describes these structs.

#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::slice;

use anyhow::Result;

pub const WHOLE_SCOPE: i32 = -1;

#[repr(C)]
pub struct Spawn {
    pub id: u64,
    pub old_id: u64,
    pub carrier: u64,
    pub position: [f32; 3],
    pub second_focus: [f32; 3],
    pub scope: u32,
    pub radius: i32,
    pub layers: u32,
    pub observer: u32,
    pub observer_layers: u32,
    pub budget: u32,
}

#[repr(C)]
struct RawTick {
    spawns: *const Spawn,
    layers: *const [u64; 2],
    ids: *const u64,
    positions: *const [f32; 3],
    spawn_count: usize,
    layers_count: usize,
    row_count: usize,
}

unsafe extern "C" {
    fn plan_open(name: *const c_char, start: *mut RawTick) -> *mut c_void;
    fn plan_next(plan: *mut c_void, tick: *mut RawTick) -> c_int;
    fn plan_tally(plan: *mut c_void, observer: u64, ids: *const u64, count: usize, leaves: c_int);
    fn plan_close(plan: *mut c_void);
}

pub struct Tick<'a> {
    pub spawns: &'a [Spawn],
    /// Ids, each with its new layers.
    pub layers: &'a [[u64; 2]],
    pub ids: &'a [u64],
    pub positions: &'a [[f32; 3]],
}

pub struct Plan {
    raw: *mut c_void,
    tick: RawTick,
}

impl Plan {
    pub fn open(workload: &str) -> Result<Self> {
        let (name, mut tick) = (CString::new(workload)?, MaybeUninit::uninit());
        // SAFETY: the name outlives the call, which fills the tick.
        unsafe {
            Ok(Self { raw: plan_open(name.as_ptr(), tick.as_mut_ptr()), tick: tick.assume_init() })
        }
    }

    /// Returns whether there was another tick. After the last, it checks the checksums.
    pub fn advance(&mut self) -> bool {
        // SAFETY: the plan is open, and no slice of the last tick is left.
        unsafe { plan_next(self.raw, &raw mut self.tick) != 0 }
    }

    /// Before the first [`advance`](Self::advance), this spawns every entity.
    pub fn tick(&self) -> Tick<'_> {
        let tick = &self.tick;
        // SAFETY: the arrays have these lengths, and only `advance` changes them.
        unsafe {
            Tick {
                spawns: slice::from_raw_parts(tick.spawns, tick.spawn_count),
                layers: slice::from_raw_parts(tick.layers, tick.layers_count),
                ids: slice::from_raw_parts(tick.ids, tick.row_count),
                positions: slice::from_raw_parts(tick.positions, tick.row_count),
            }
        }
    }

    pub fn tally(&mut self, observer: u64, leaves: &[u64], enters: &[u64]) {
        for (ids, are_leaves) in [(leaves, 1), (enters, 0)] {
            // SAFETY: the plan is open, and the call only reads the ids.
            unsafe { plan_tally(self.raw, observer, ids.as_ptr(), ids.len(), are_leaves) }
        }
    }
}

impl Drop for Plan {
    fn drop(&mut self) {
        // SAFETY: the plan is open, and is never used again.
        unsafe { plan_close(self.raw) }
    }
}
