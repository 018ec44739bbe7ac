//! Float to integer, without the saturation that makes `as` three times as slow.

/// Cuts `value` toward zero. Gives nothing unless it is strictly between -2^30 and 2^30.
#[inline(always)]
pub(crate) fn truncate(value: f64) -> Option<i32> {
    const LIMIT: f64 = (1 << 30) as f64;
    // SAFETY: it is not NaN, and is well within the range of `i32`.
    (value.abs() < LIMIT).then(|| unsafe { value.to_int_unchecked() })
}
