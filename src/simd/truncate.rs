//! Float to integer, without the saturation that keeps a loop of `as` from being widened.

/// A float, as positions come.
pub trait Truncate: Copy + Default {
    /// Multiplies by a power of two and cuts toward zero. Gives 2^30 or -2^30 unless the result is
    /// strictly between them.
    fn scale_and_truncate(self, power_of_two: f32) -> i32;
}

macro_rules! truncate {
    ($float:ty) => {
        impl Truncate for $float {
            #[inline(always)]
            fn scale_and_truncate(self, power_of_two: f32) -> i32 {
                const LIMIT: $float = (1 << 30) as $float;
                let scaled = self * <$float>::from(power_of_two);
                let below = if scaled < LIMIT { scaled } else { LIMIT };
                let bounded = if below > -LIMIT { below } else { -LIMIT };
                // SAFETY: it is not NaN, and is well within the range of `i32`.
                unsafe { bounded.to_int_unchecked() }
            }
        }
    };
}

truncate!(f32);
truncate!(f64);
