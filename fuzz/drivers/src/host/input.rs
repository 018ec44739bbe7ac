//! Turns the fuzzer's bytes into choices. Zero bytes, and running out, give the plainest choice.

use fastrand::Rng;

use super::{Host, blank};

/// As the odds of [`Input::one_in`].
pub(crate) const NEVER: usize = 0;

const EXTREME_F64: [f64; 14] = [
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::MAX,
    f64::MIN,
    f64::MIN_POSITIVE,
    5e-324,
    -5e-324,
    -0.0,
    -1.0,
    2_147_483_648.0,
    -2_147_483_648.0,
    4_294_967_296.0,
    9_223_372_036_854_775_808.0,
];

pub(crate) struct Input {
    bytes: std::vec::IntoIter<u8>,
    /// While set, it stands in for the bytes.
    pub(super) expansion: Option<Rng>,
}

impl Input {
    pub(super) fn new(bytes: &[u8]) -> Self {
        Self { bytes: Vec::from(bytes).into_iter(), expansion: None }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.bytes.len() == 0
    }

    #[inline(never)]
    pub(crate) fn byte(&mut self) -> u8 {
        match &mut self.expansion {
            Some(random) => random.u8(..),
            None => self.bytes.next().unwrap_or(0),
        }
    }

    /// From 0 to `most`, using as few bytes as that takes.
    #[inline(never)]
    pub(crate) fn up_to(&mut self, most: u64) -> u64 {
        if let Some(random) = &mut self.expansion {
            return random.u64(..=most);
        }
        let bytes = (u64::BITS - most.leading_zeros()).div_ceil(8);
        let value = (0..bytes).fold(0, |value, _| value << 8 | u64::from(self.byte()));
        most.checked_add(1).map_or(value, |count| value % count)
    }

    pub(crate) fn below(&mut self, count: usize) -> usize {
        self.up_to(count as u64 - 1) as usize
    }

    /// From `-spread` to `spread`.
    #[inline(never)]
    pub(crate) fn within(&mut self, spread: i64) -> i64 {
        let zigzag = self.up_to(2 * spread as u64);
        (zigzag / 2) as i64 * if zigzag.is_multiple_of(2) { 1 } else { -1 } - (zigzag % 2) as i64
    }

    #[inline(never)]
    pub(crate) fn one_in(&mut self, count: usize) -> bool {
        count != NEVER && self.below(count) == count - 1
    }

    pub(crate) fn pick<T: Copy>(&mut self, values: &[T]) -> T {
        values[self.below(values.len())]
    }

    /// `usual`, but for one time in `count`.
    pub(crate) fn rarely<T: Copy>(&mut self, count: usize, usual: T, others: &[T]) -> T {
        if self.one_in(count) { self.pick(others) } else { usual }
    }

    /// One of the items, if there are any.
    pub(crate) fn among<T>(&mut self, mut items: impl ExactSizeIterator<Item = T>) -> Option<T> {
        items.nth(self.below(items.len().max(1)))
    }

    /// Mostly a few rows, and at times enough to name most of `ids`.
    #[inline(never)]
    pub(crate) fn batch_length(&mut self, ids: usize) -> usize {
        let most = self.rarely(4, 4, &[ids, ids + 70]);
        self.below(most)
    }

    /// An output that the caller may decline, and sometimes does.
    pub(crate) fn optional<T: Copy>(&mut self) -> Option<T> {
        (!self.one_in(8)).then(blank)
    }

    pub(crate) fn optional_column<T: Copy>(&mut self, rows: usize) -> Option<Vec<T>> {
        self.optional().map(|blank| vec![blank; rows])
    }

    #[inline(never)]
    pub(crate) fn extreme_f64(&mut self) -> f64 {
        if self.one_in(4) { f64::from_bits(self.up_to(u64::MAX)) } else { self.pick(&EXTREME_F64) }
    }
}

/// Ids or keys to draw from: few enough that calls often meet, and spread over the 64 bits in one
/// of several ways. The first is always 0.
#[derive(Clone, Copy)]
pub(crate) struct Pool {
    pub(crate) count: usize,
    spacing: u64,
}

impl Pool {
    pub(crate) fn new(input: &mut Input, count: usize) -> Self {
        Self { count, spacing: input.pick(&[1, 0xD1B5_4A32_D192_ED03, 1 << 32, 1 << 48, u64::MAX]) }
    }

    pub(crate) fn nth(self, number: usize) -> u64 {
        (number as u64).wrapping_mul(self.spacing)
    }

    #[inline(never)]
    pub(crate) fn any(self, input: &mut Input) -> u64 {
        self.nth(input.below(self.count))
    }

    #[inline(never)]
    pub(crate) fn few(self, input: &mut Input) -> Vec<u64> {
        (0..input.below(4)).map(|_| self.any(input)).collect()
    }

    #[inline(never)]
    pub(crate) fn some(self, host: &mut Host) -> Vec<u64> {
        let count = host.batch_length(self.count);
        host.rows(count, |host| self.any(host))
    }
}
