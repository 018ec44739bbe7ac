//! Float to integer, without the saturation that keeps a loop of `as` from being widened.

/// Cuts `value` toward zero. Gives 2^30 unless it is strictly between -2^30 and 2^30.
#[inline(always)]
pub(crate) fn truncate(value: f64) -> i32 {
    const LIMIT: f64 = (1 << 30) as f64;
    let bounded = if value.abs() < LIMIT { value } else { LIMIT };
    // SAFETY: it is not NaN, and is well within the range of `i32`.
    unsafe { bounded.to_int_unchecked() }
}
