//! Eight lanes at a time.

use std::arch::x86_64::*;

use super::{Block, Kernel, LANES, Probe, Task, Within, joined};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        // Every processor with AVX2 has the others, but a virtual machine may hide them.
        let has_all = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        has_all.then_some(Self(()))
    }

    #[inline]
    pub(super) fn run<T: Task>(self, task: T) -> T::Output {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn run_with_avx2<T: Task>(kernel: Avx2, task: T) -> T::Output {
            task.run(kernel)
        }
        // SAFETY: `self` exists only where these were detected.
        unsafe { run_with_avx2(self, task) }
    }

    /// Four lanes from each half of the block. Packing works on each half of a register by itself,
    /// so this is the order that comes out straight.
    #[inline(always)]
    fn load<T>(self, lanes: &[T; LANES], group: usize) -> __m256i {
        const { assert!(size_of::<T>() == 4) };
        let (low, high) = (&lanes[4 * group..][..4], &lanes[LANES / 2 + 4 * group..][..4]);
        // SAFETY: AVX2 was detected, and each slice has 16 bytes.
        unsafe { _mm256_loadu2_m128i(high.as_ptr().cast(), low.as_ptr().cast()) }
    }

    #[inline(always)]
    fn square(self, lanes: __m256i, centre: [i16; 2]) -> __m256i {
        // SAFETY: `self` exists only where AVX2 was detected.
        unsafe {
            let offset = _mm256_sub_epi16(lanes, _mm256_set1_epi32(joined(centre)));
            _mm256_madd_epi16(offset, offset)
        }
    }

    #[inline(always)]
    fn group<const HEIGHT: bool, const RADII: bool>(
        self,
        block: &Block,
        probe: &Probe,
        group: usize,
    ) -> [__m256i; 2] {
        // SAFETY: `self` exists only where AVX2 was detected.
        unsafe {
            let mut squared = self.square(self.load(&block.planar, group), probe.planar);
            if HEIGHT {
                let height = self.square(self.load(&block.heights, group), probe.height);
                squared = _mm256_add_epi32(squared, height);
            }
            let mut enter = _mm256_set1_epi32(probe.enter);
            let mut leave = _mm256_set1_epi32(probe.leave);
            if RADII {
                enter = _mm256_min_epi32(enter, self.load(&block.enter, group));
                leave = _mm256_min_epi32(leave, self.load(&block.leave, group));
            }
            [_mm256_cmpgt_epi32(enter, squared), _mm256_cmpgt_epi32(leave, squared)]
        }
    }

    #[inline(always)]
    fn mask(self, [a, b, c, d]: [__m256i; 4]) -> u32 {
        // SAFETY: `self` exists only where AVX2 was detected.
        unsafe {
            let bytes = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
            _mm256_movemask_epi8(bytes) as u32
        }
    }
}

impl Kernel for Avx2 {
    // No closure may hold an intrinsic: it would be compiled without AVX2, and not be inlined.
    #[inline(always)]
    fn within<const HEIGHT: bool, const RADII: bool>(self, block: &Block, probe: &Probe) -> Within {
        let a = self.group::<HEIGHT, RADII>(block, probe, 0);
        let b = self.group::<HEIGHT, RADII>(block, probe, 1);
        let c = self.group::<HEIGHT, RADII>(block, probe, 2);
        let d = self.group::<HEIGHT, RADII>(block, probe, 3);
        Within {
            enter: self.mask([a[0], b[0], c[0], d[0]]),
            leave: self.mask([a[1], b[1], c[1], d[1]]),
        }
    }
}
