//! Owner resolution.

use std::mem::offset_of;

use super::boundary::{
    Kind, Options, Table, array, buffer, call, init_options, optional_out, options_or_defaults,
    out, read_options,
};
use super::library::{NEARCAST_UP_AXIS_Y, nearcast_status, up_axis_of};
use crate::Result;
use crate::owners::{
    OwnerCandidate, OwnerDefinition, OwnerMatch, OwnerResult, Resolver, ResolverOptions,
};

static TABLE: Table<Resolver> = Table::new(Kind::Owners);

/// Matches parts to their owners. It holds only options, scratch memory and threads.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_resolver {
    /// Opaque. 0 is no resolver.
    pub bits: u64,
}

/// Flag of an owner or a definition: it belongs to a tool's preview copy. Temp rows match only
/// each other.
pub const NEARCAST_OWNER_TEMP: u32 = 1;
/// Flag of an owner: it is a curve, with two ends and no transform.
pub const NEARCAST_OWNER_CURVE: u32 = 2;

/// No rule found an owner, and the part keeps its current one, which may be 0.
pub const NEARCAST_OWNER_MATCH_NONE: u32 = 0;
/// The owner is a transform whose seven numbers equal the definition's.
pub const NEARCAST_OWNER_MATCH_TRANSFORM: u32 = 1;
/// The owner is a curve whose start and end equal the definition's.
pub const NEARCAST_OWNER_MATCH_CURVE: u32 = 2;
/// The owner is the nearest curve, however far. Only for a part with no current owner.
pub const NEARCAST_OWNER_MATCH_NEAREST: u32 = 3;

/// A resolver's settings. Fill it with `nearcast_resolver_options_init` first.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct nearcast_resolver_options {
    /// The size of this struct in bytes.
    pub size: u32,
    /// How many threads work on a large batch, the caller's included: 1 to `NEARCAST_MAX_THREADS`.
    /// The default, 1, starts none. Never changes an answer.
    pub threads: u32,
    /// What a difference in height is multiplied by in a distance: 0 to 1, by default 0.001.
    pub y_scale: f32,
    /// The `NEARCAST_UP_AXIS_*` that `y_scale` applies to, by default Y.
    pub up_axis: u32,
}

/// Something that can own parts: a transform, such as a building, or a curve, such as a road.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct nearcast_owner_candidate {
    /// Its id, which is not 0. Ids are not checked for repeats.
    pub entity: u64,
    /// Its prefab: any value.
    pub prefab: u64,
    /// Its position, or a curve's start.
    pub position: [f32; 3],
    /// Its quaternion as x, y, z, w. A curve has its end in x, y and z, and its w is ignored.
    pub rotation: [f32; 4],
    /// Any of `NEARCAST_OWNER_TEMP` and `NEARCAST_OWNER_CURVE`.
    pub flags: u32,
}

/// A part's description of its owner.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct nearcast_owner_definition {
    /// The owner that the part has now, or 0. Only an exact match replaces one.
    pub current_owner: u64,
    /// The prefab wanted.
    pub prefab: u64,
    /// The position wanted, or the curve's start.
    pub position: [f32; 3],
    /// The rotation wanted, or the curve's end in x, y and z. All four must be valid numbers.
    pub rotation: [f32; 4],
    /// 0 or `NEARCAST_OWNER_TEMP`.
    pub flags: u32,
}

/// The answer to one definition.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct nearcast_owner_result {
    /// The part's owner from now on, or 0.
    pub owner: u64,
    /// How it was found: a `NEARCAST_OWNER_MATCH_*`.
    pub matched: u32,
    /// Set to 0. It makes the size the same on every platform.
    pub reserved: u32,
}

/// Input rows are read in place, as the core's types.
macro_rules! assert_same_layout {
    ($c:ty, $rust:ty, $($field:ident),*) => {
        const _: () = {
            assert!(size_of::<$c>() == size_of::<$rust>() && align_of::<$c>() == align_of::<$rust>());
            $(assert!(offset_of!($c, $field) == offset_of!($rust, $field));)*
        };
    };
}
assert_same_layout!(
    nearcast_owner_candidate,
    OwnerCandidate,
    entity,
    prefab,
    position,
    rotation,
    flags
);
assert_same_layout!(
    nearcast_owner_definition,
    OwnerDefinition,
    current_owner,
    prefab,
    position,
    rotation,
    flags
);
const _: () = assert!(NEARCAST_OWNER_TEMP == OwnerCandidate::TEMP);
const _: () = assert!(NEARCAST_OWNER_CURVE == OwnerCandidate::CURVE);

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers.
unsafe impl Options for nearcast_resolver_options {
    const FIRST_SIZE: usize = 12;

    fn defaults() -> Self {
        let ResolverOptions { y_scale, threads, .. } = ResolverOptions::default();
        Self { size: 0, threads: threads as u32, y_scale, up_axis: NEARCAST_UP_AXIS_Y }
    }
}

impl nearcast_resolver_options {
    fn to_core(self) -> Result<ResolverOptions> {
        let Self { y_scale, threads, up_axis, .. } = self;
        Ok(ResolverOptions { y_scale, up_axis: up_axis_of(up_axis)?, threads: threads as usize })
    }
}

fn to_c(result: &OwnerResult) -> nearcast_owner_result {
    let matched = match result.matched {
        OwnerMatch::None => NEARCAST_OWNER_MATCH_NONE,
        OwnerMatch::Transform => NEARCAST_OWNER_MATCH_TRANSFORM,
        OwnerMatch::Curve => NEARCAST_OWNER_MATCH_CURVE,
        OwnerMatch::Nearest => NEARCAST_OWNER_MATCH_NEAREST,
    };
    nearcast_owner_result { owner: result.owner.0, matched, reserved: 0 }
}

/// Fills `options` with the defaults. Pass `sizeof *options` as `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_resolver_options_init(
    options: *mut nearcast_resolver_options,
    size: usize,
) -> nearcast_status {
    // SAFETY: the pointer rules.
    call(|| unsafe { init_options(options, size) })
}

/// Makes a resolver, and starts its threads. If the system refuses a thread, it works with fewer.
///
/// `options` may be null, for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_resolver_create(
    options: *const nearcast_resolver_options,
    resolver: *mut nearcast_resolver,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let (options, resolver) =
            unsafe { (options_or_defaults(options)?.to_core()?, out("resolver", resolver)?) };
        resolver.set(nearcast_resolver { bits: TABLE.create(|| Resolver::new(&options))? });
        Ok(())
    })
}

/// Frees a resolver, and joins its threads. Waits for a call that is in progress on it.
#[unsafe(no_mangle)]
pub extern "C" fn nearcast_resolver_destroy(resolver: nearcast_resolver) -> nearcast_status {
    call(|| TABLE.destroy("resolver", resolver.bits))
}

/// Replaces a resolver's options. Threads are started or joined only if their count changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_resolver_configure(
    resolver: nearcast_resolver,
    options: *const nearcast_resolver_options,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules.
        let options = unsafe { read_options(options)? };
        Ok(TABLE.lock("resolver", resolver.bits)?.configure(&options.to_core()?)?)
    })
}

/// Answers `definitions[i]` in `results[i]`. No answer depends on an earlier call.
///
/// The candidates are the owners with the definition's prefab and temp flag. An equal transform
/// wins, then an equal curve, then, for a part with no current owner, the nearest curve. Ties go
/// to the first in `owners`.
///
/// There is one result for each definition, so `count` may be null. The call is
/// `NEARCAST_ERROR_INVALID`, and writes no result, if a row has an unknown flag, an owner's id of 0,
/// or a number that is NaN or beyond 2^60 in magnitude. The message names the array and the row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nearcast_resolver_find(
    resolver: nearcast_resolver,
    owners: *const nearcast_owner_candidate,
    owner_count: usize,
    definitions: *const nearcast_owner_definition,
    definition_count: usize,
    results: *mut nearcast_owner_result,
    capacity: usize,
    count: *mut usize,
) -> nearcast_status {
    call(|| {
        // SAFETY: the pointer rules. The core's rows have the same layouts, and accept any bits.
        let (owners, definitions, mut results, count) = unsafe {
            (
                array("owners", owners.cast::<OwnerCandidate>(), owner_count)?,
                array("definitions", definitions.cast::<OwnerDefinition>(), definition_count)?,
                buffer("results", results, capacity)?,
                optional_out("count", count)?,
            )
        };
        let mut resolver = TABLE.lock("resolver", resolver.bits)?;
        if capacity < definition_count {
            return results.require(definition_count, count);
        }
        let append = &mut |next: &[OwnerResult]| results.extend(next.iter().map(to_c));
        resolver.find_into(owners, definitions, capacity, append)?;
        count.set(definition_count);
        Ok(())
    })
}
