//! The grid's levels, which keep a large radius from widening the search for everything else.

use std::hash::{Hash, Hasher};

use crate::bits::bits;
use crate::simd::proximity::{MAX_RADIUS, Radii};
use crate::world::Reach;
use crate::world::steps::{Bounds, Point};

/// Cells are at most 2^30 steps wide.
const MAX_SHIFT: u8 = 30;
const SHIFTS: usize = MAX_SHIFT as usize + 1;

/// A kind of root. Each has cells of its own, 2^`shift` steps wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::world) enum Level {
    /// Seen from within the focus's radius. One such level is in use at a time.
    Plain { shift: u8 },
    /// Seen from within a radius of its own, which is smaller than a cell.
    Own { shift: u8 },
    /// One cell for each scope.
    Scope,
    /// One cell.
    World,
}

impl Level {
    /// The level for a radius of an entity's own, given as its leave radius.
    fn own(leave: u32) -> Self {
        let shift = (u64::from(leave) * 3 / 2).next_power_of_two().ilog2();
        Self::Own { shift: (shift as u8).min(MAX_SHIFT) }
    }

    pub(in crate::world) fn shift(self) -> u8 {
        match self {
            Self::Plain { shift } | Self::Own { shift } => shift,
            Self::Scope | Self::World => MAX_SHIFT,
        }
    }

    /// Where [`Levels`] counts it.
    fn index(self) -> Option<usize> {
        match self {
            Self::Plain { .. } => None,
            Self::Own { shift } => Some(shift.into()),
            Self::Scope => Some(SHIFTS),
            Self::World => Some(SHIFTS + 1),
        }
    }

    fn from_index(index: usize) -> Self {
        match index.checked_sub(SHIFTS) {
            None => Self::Own { shift: index as u8 },
            Some(0) => Self::Scope,
            Some(_) => Self::World,
        }
    }
}

/// The number of the cell that has `coordinate`.
#[inline(always)]
pub(super) fn cell_number(coordinate: i64, shift: u8) -> i64 {
    coordinate >> shift
}

/// Whether two points have the same [`cell_number`]s, without working those out.
#[inline(always)]
pub(super) fn is_same_cell(a: Point, b: Point, shift: u8) -> bool {
    let plane = |point: Point| u64::from(point[0] as u32) | u64::from(point[1] as u32) << 32;
    let differing = plane(a) ^ plane(b) | u64::from((a[2] ^ b[2]) as u32);
    differing & NUMBER_BITS[usize::from(shift)] == 0
}

/// For each shift, the bits of two coordinates side by side that make their cell numbers.
static NUMBER_BITS: [u64; 256] = {
    let (mut masks, mut shift) = ([0; _], 0);
    while shift < SHIFTS {
        masks[shift] = (u32::MAX << shift) as u64 * (1 << 32 | 1);
        shift += 1;
    }
    masks
};

/// The least coordinate in a cell.
pub(super) fn cell_start(number: i64, shift: u8) -> i64 {
    number << shift
}

/// Names a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::world) struct CellKey {
    pub(super) scope: u64,
    pub(super) numbers: [i32; 3],
    pub(super) level: Level,
}

impl CellKey {
    #[inline]
    pub(super) fn new(level: Level, scope: u64, at: Point) -> Self {
        let numbers = at.map(|coordinate| cell_number(coordinate.into(), level.shift()) as i32);
        match level {
            Level::Plain { .. } | Level::Own { .. } => Self { scope, numbers, level },
            Level::Scope => Self { scope, numbers: [0; 3], level },
            Level::World => Self { scope: 0, numbers: [0; 3], level },
        }
    }

    /// The space that a cell covers, if its level is measured by distance.
    #[inline]
    pub(super) fn bounds(&self) -> Bounds {
        let start = |number: i32| cell_start(number.into(), self.level.shift());
        Bounds {
            min: self.numbers.map(|number| start(number) as i32),
            max: self.numbers.map(|number| (start(number + 1) - 1) as i32),
        }
    }
}

/// As three words, which is half the work of a word for each field.
impl Hash for CellKey {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let [first, second, third] = self.numbers.map(|number| u64::from(number as u32));
        let level = self.level.index().unwrap_or(SHIFTS + 2) as u64;
        for word in [self.scope, first | second << 32, third | level << 32] {
            state.write_u64(word);
        }
    }
}

/// How many low bits the kernel must drop for a radius to fit it.
#[derive(Clone, Copy, Debug)]
pub(in crate::world) struct Coarseness(pub(in crate::world) u32);

impl Coarseness {
    /// Dropping bits moves a point by less than √3 units, and a radius by less than 1.
    const SLOP: u32 = 3;

    #[inline]
    pub(in crate::world) fn for_radius(leave: u32) -> Self {
        Self(u32::BITS - (leave / (MAX_RADIUS - Self::SLOP)).leading_zeros())
    }

    /// One value for all the radii of [`Level::Own`] with this shift.
    #[inline]
    pub(in crate::world) fn for_level(shift: u8) -> Self {
        Self::for_radius(if shift == MAX_SHIFT { 1 << 31 } else { (3 << shift) / 4 })
    }

    /// Radii for the kernel, if they fit it with no bits dropped.
    #[inline]
    pub(in crate::world) fn exact_radii(enter: u32, margin: u32) -> Option<Radii> {
        (enter + margin <= MAX_RADIUS).then(|| Self(0).radii(enter, enter + margin))
    }

    /// Radii that miss no crossing: the enter radius errs outward, and the leave radius inward.
    #[inline]
    pub(in crate::world) fn radii(self, enter: u32, leave: u32) -> Radii {
        let slop = if self.0 == 0 { 0 } else { Self::SLOP };
        [((enter >> self.0) + slop) as i16, ((leave >> self.0) - slop) as i16]
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Usage {
    roots: u32,
    /// How far observers look into the level. 0 if they do not watch it.
    reach: u32,
}

/// Which levels observers must watch, and how far.
#[derive(Clone, Debug)]
pub(in crate::world) struct Levels {
    plain_shift: u8,
    /// Whether the caller chose the plain cells' width.
    is_fixed: bool,
    /// How many foci would like each width.
    votes: [u32; SHIFTS],
    votes_last_counted: u32,
    usage: [Usage; SHIFTS + 2],
    /// A bit for each usage with a reach.
    watched: u64,
    changed: bool,
}

impl Levels {
    /// Only every so many ticks are levels retired or resized, since that disturbs every observer.
    const REVIEW_PERIOD: u64 = 1024;

    /// `cell_size` is the caller's choice, or 0.
    pub(super) fn new(cell_size: u32, leave: u32) -> Self {
        Self {
            plain_shift: nearest_shift(if cell_size == 0 { leave } else { cell_size }),
            is_fixed: cell_size != 0,
            votes: [0; _],
            votes_last_counted: 0,
            usage: [Usage::default(); _],
            watched: 0,
            changed: false,
        }
    }

    pub(in crate::world) fn plain(&self) -> Level {
        Level::Plain { shift: self.plain_shift }
    }

    /// The level for a root. `own_leave` is its own leave radius, if it has one.
    #[inline]
    pub(super) fn for_root(&self, reach: Reach, own_leave: Option<u32>) -> Level {
        match reach {
            Reach::Near => own_leave.map_or(self.plain(), Level::own),
            Reach::Scope => Level::Scope,
            Reach::World => Level::World,
        }
    }

    #[inline]
    pub(super) fn admit(&mut self, level: Level, own_leave: Option<u32>) {
        if let Some(index) = level.index() {
            // Rounded up, so that radii which creep upward change it only a few times.
            let step = (1 << level.shift() >> 4).max(1);
            let is_own = matches!(level, Level::Own { .. });
            let reach = own_leave.filter(|_| is_own).unwrap_or(1).next_multiple_of(step);
            let usage = &mut self.usage[index];
            self.changed |= reach > usage.reach;
            self.watched |= 1 << index;
            *usage = Usage { roots: usage.roots + 1, reach: usage.reach.max(reach) };
        }
    }

    pub(super) fn dismiss(&mut self, level: Level) {
        if let Some(index) = level.index() {
            self.usage[index].roots -= 1;
        }
    }

    /// The levels to watch beside the plain one, each with its reach.
    pub(super) fn others(&self) -> impl Iterator<Item = (Level, u32)> {
        bits(self.watched).map(|index| (Level::from_index(index), self.usage[index].reach))
    }

    pub(in crate::world) fn add_focus(&mut self, leave: u32) {
        self.votes[usize::from(nearest_shift(leave))] += 1;
    }

    pub(in crate::world) fn remove_focus(&mut self, leave: u32) {
        self.votes[usize::from(nearest_shift(leave))] -= 1;
    }

    /// Retires empty levels, and fits the plain cells to the median focus when they are far off.
    /// Returns whether their width changed.
    pub(in crate::world) fn review(&mut self, tick: u64) -> bool {
        let is_due = tick.is_multiple_of(Self::REVIEW_PERIOD);
        if is_due {
            for index in bits(self.watched) {
                if self.usage[index].roots == 0 {
                    (self.usage[index].reach, self.changed) = (0, true);
                    self.watched &= !(1 << index);
                }
            }
        }
        let foci: u32 = self.votes.iter().sum();
        if self.is_fixed || foci == 0 || !(is_due || foci / 2 >= self.votes_last_counted) {
            return false;
        }
        self.votes_last_counted = foci;
        let mut seen = 0;
        let median = self.votes.iter().position(|votes| {
            seen += votes;
            seen > foci / 2
        });
        let far_off =
            median.map(|shift| shift as u8).filter(|shift| shift.abs_diff(self.plain_shift) > 1);
        self.plain_shift = far_off.unwrap_or(self.plain_shift);
        self.changed |= far_off.is_some();
        far_off.is_some()
    }

    /// Whether every observer's window has gone stale since the last call.
    pub(in crate::world) fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.changed)
    }
}

/// The power of two nearest to a width that is not 0.
fn nearest_shift(width: u32) -> u8 {
    ((u64::from(width) * 3 / 2).ilog2() as u8).min(MAX_SHIFT)
}
