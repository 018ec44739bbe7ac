//! Eight lanes at a time.

use std::arch::x86_64::*;

use super::{Kernel, Lanes, Points, Probe, Task, Within};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        is_x86_feature_detected!("avx2").then_some(Self(()))
    }

    #[inline]
    pub(super) fn run<T: Task>(self, task: T) -> T::Output {
        #[target_feature(enable = "avx2")]
        fn run_with_avx2<T: Task>(kernel: Avx2, task: T) -> T::Output {
            task.run(kernel)
        }
        // SAFETY: `self` exists only where AVX2 was detected.
        unsafe { run_with_avx2(self, task) }
    }

    /// The `index`th 32 bytes.
    #[inline(always)]
    fn load<T>(self, lanes: &Lanes<T>, index: usize) -> __m256i {
        assert!(index < size_of_val(lanes) / size_of::<__m256i>());
        // SAFETY: AVX2 was detected, the index is in bounds, and `Lanes` is aligned.
        unsafe { _mm256_load_si256(std::ptr::from_ref(lanes).cast::<__m256i>().add(index)) }
    }

    /// Packing works on each half by itself, which puts lanes in the order 0 1 4 5 2 3 6 7.
    #[inline(always)]
    fn as_packed(self, lanes: __m256i) -> __m256i {
        // SAFETY: `self` exists only where AVX2 was detected.
        unsafe { _mm256_permute4x64_epi64::<0b11_01_10_00>(lanes) }
    }

    /// Sets the sign of the lanes of one group that are beyond each radius, in packed order.
    #[inline(always)]
    fn beyond(self, points: Points<'_>, probe: &Probe, group: usize) -> [__m256i; 2] {
        // SAFETY: `self` exists only where AVX2 was detected.
        unsafe {
            let [first, second, third] = probe.at;
            let centre = _mm256_set1_epi64x(i64::from(second) << 32 | i64::from(first as u32));
            let shift = _mm256_set1_epi32(probe.shift as i32);
            let mut low = _mm256_sub_epi32(centre, self.load(points.planar, 2 * group));
            let mut high = _mm256_sub_epi32(centre, self.load(points.planar, 2 * group + 1));
            // With radii of their own the shift varies from block to block, and would be mispredicted.
            if points.radii.is_some() || probe.shift != 0 {
                (low, high) = (_mm256_srav_epi32(low, shift), _mm256_srav_epi32(high, shift));
            }
            let pairs = _mm256_packs_epi32(low, high);
            let planar = _mm256_madd_epi16(pairs, pairs);

            let (enter, leave) = if let Some(radii) = points.radii {
                let both = self.as_packed(self.load(radii, group));
                let enter =
                    _mm256_madd_epi16(both, _mm256_and_si256(both, _mm256_set1_epi32(0xFFFF)));
                (enter, _mm256_sub_epi32(_mm256_madd_epi16(both, both), enter))
            } else {
                let [enter, leave] = probe.radii.map(|radius| i32::from(radius).pow(2));
                (_mm256_set1_epi32(enter), _mm256_set1_epi32(leave))
            };
            let (enter, leave) = (_mm256_sub_epi32(enter, planar), _mm256_sub_epi32(leave, planar));
            let Some(heights) = points.heights else { return [enter, leave] };

            let rise = _mm256_sub_epi32(
                _mm256_set1_epi32(third),
                self.as_packed(self.load(heights, group)),
            );
            let rise = _mm256_srav_epi32(rise, shift);
            let rise =
                _mm256_unpacklo_epi16(_mm256_packs_epi32(rise, rise), _mm256_setzero_si256());
            let height = _mm256_madd_epi16(rise, rise);
            // The subtraction can wrap only where the sign is set already.
            [
                _mm256_or_si256(enter, _mm256_sub_epi32(enter, height)),
                _mm256_or_si256(leave, _mm256_sub_epi32(leave, height)),
            ]
        }
    }

    #[inline(always)]
    fn signs(self, [a, b, c, d]: [__m256i; 4]) -> u32 {
        // SAFETY: `self` exists only where AVX2 was detected.
        unsafe {
            let bytes = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
            // Each half now has every other pair of lanes. Two shuffles interleave them.
            let pairs = _mm256_permute4x64_epi64::<0b11_01_10_00>(bytes);
            let order = _mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15);
            _mm256_movemask_epi8(_mm256_shuffle_epi8(pairs, _mm256_broadcastsi128_si256(order)))
                as u32
        }
    }
}

impl Kernel for Avx2 {
    // No closure may hold an intrinsic: it would be compiled without AVX2, and not be inlined.
    #[inline(always)]
    fn within(self, points: Points<'_>, probe: &Probe) -> Within {
        let (a, b) = (self.beyond(points, probe, 0), self.beyond(points, probe, 1));
        let (c, d) = (self.beyond(points, probe, 2), self.beyond(points, probe, 3));
        Within {
            enter: !self.signs([a[0], b[0], c[0], d[0]]),
            leave: !self.signs([a[1], b[1], c[1], d[1]]),
        }
    }
}
