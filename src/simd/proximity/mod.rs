//! Tests 32 points at once against an enter and a leave radius.
//!
//! Only 16 bits of a coordinate are kept, and differences wrap. So one multiply-add squares and
//! sums two axes. All kernels give
//! the same bits as [`portable`].

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod neon;
mod portable;
#[cfg(target_arch = "x86_64")]
mod sse2;

/// The points in a block, one for each bit of a mask.
pub(crate) const LANES: usize = 32;

/// The most that a point and a probe may differ on one axis: three such squares fit in an `i32`.
pub(crate) const MAX_DIFFERENCE: u32 = 26_000;

/// Points to test.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Block {
    pub(crate) planar: [[i16; 2]; LANES],
    /// The second number of each pair is 0.
    pub(crate) heights: [[i16; 2]; LANES],
    /// Each point's own bounds, as a probe's. The lesser of the two counts.
    pub(crate) enter: [i32; LANES],
    pub(crate) leave: [i32; LANES],
}

/// The place to measure from.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(16))]
pub(crate) struct Probe {
    pub(crate) planar: [i16; 2],
    pub(crate) height: [i16; 2],
    /// A point is within a radius if its squared distance is below this.
    pub(crate) enter: i32,
    pub(crate) leave: i32,
}

/// The lanes within each radius.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Within {
    pub(crate) enter: u32,
    pub(crate) leave: u32,
}

/// A value of such a type is proof that the processor has its instructions.
pub(crate) trait Kernel: Copy {
    /// Reads the block's heights only with `HEIGHT`, and its bounds only with `RADII`.
    fn within<const HEIGHT: bool, const RADII: bool>(self, block: &Block, probe: &Probe) -> Within;
}

/// Both halves of a pair as one number, to broadcast.
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")))]
#[inline(always)]
fn joined([low, high]: [i16; 2]) -> i32 {
    i32::from(high) << 16 | i32::from(low as u16)
}

/// A loop around a kernel. Mark `run` as `#[inline(always)]`, so that the whole loop is compiled
/// once for each instruction set.
pub(crate) trait Task {
    type Output;

    fn run(self, kernel: impl Kernel) -> Self::Output;
}

/// The instructions that test distances. All give the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InstructionSet {
    /// The fastest that the processor has.
    #[default]
    Auto,
    /// Plain Rust, which runs anywhere.
    Portable,
    /// On every x86-64 processor.
    Sse2,
    /// On most x86-64 processors since 2013.
    Avx2,
    /// On every 64-bit Arm processor.
    Neon,
}

impl InstructionSet {
    /// Whether this processor has it.
    pub fn is_available(self) -> bool {
        AnyKernel::new(self).is_some()
    }
}

/// A kernel chosen at run time.
#[derive(Clone, Copy, Debug)]
pub(crate) enum AnyKernel {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Sse2,
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    Neon,
}

impl AnyKernel {
    pub(crate) fn new(wanted: InstructionSet) -> Option<Self> {
        use InstructionSet::*;
        match wanted {
            Auto => [Avx2, Sse2, Neon, Portable].into_iter().find_map(Self::new),
            Portable => Some(Self::Portable),
            #[cfg(target_arch = "x86_64")]
            Sse2 => Some(Self::Sse2),
            #[cfg(target_arch = "x86_64")]
            Avx2 => avx2::Avx2::detect().map(Self::Avx2),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Neon => Some(Self::Neon),
            _ => None,
        }
    }

    pub(crate) fn instruction_set(self) -> InstructionSet {
        match self {
            Self::Portable => InstructionSet::Portable,
            #[cfg(target_arch = "x86_64")]
            Self::Sse2 => InstructionSet::Sse2,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => InstructionSet::Avx2,
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Self::Neon => InstructionSet::Neon,
        }
    }

    #[inline]
    pub(crate) fn run<T: Task>(self, task: T) -> T::Output {
        match self {
            Self::Portable => task.run(portable::Portable),
            #[cfg(target_arch = "x86_64")]
            Self::Sse2 => task.run(sse2::Sse2),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(kernel) => kernel.run(task),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Self::Neon => task.run(neon::Neon),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Task for (&Block, &Probe) {
        type Output = [Within; 4];

        fn run(self, kernel: impl Kernel) -> Self::Output {
            [
                kernel.within::<false, false>(self.0, self.1),
                kernel.within::<false, true>(self.0, self.1),
                kernel.within::<true, false>(self.0, self.1),
                kernel.within::<true, true>(self.0, self.1),
            ]
        }
    }

    #[test]
    fn every_kernel_gives_the_portable_bits() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let extent = (MAX_DIFFERENCE / 2) as i16 >> random.u32(..13);
            let mut bounds = |_| [(); LANES].map(|()| random.i32(0..=i32::from(2 * extent).pow(2)));
            let [enter, leave] = std::array::from_fn(&mut bounds);
            let mut pair =
                |second: i16| [random.i16(-extent..=extent), second * random.i16(-extent..=extent)];
            let (planar, heights) = ([1; LANES].map(&mut pair), [0; LANES].map(&mut pair));
            let block = Block { planar, heights, enter, leave };
            let probe =
                Probe { planar: pair(1), height: pair(0), enter: enter[0], leave: leave[0] };

            let expected = AnyKernel::Portable.run((&block, &probe));
            let sets = [InstructionSet::Sse2, InstructionSet::Avx2, InstructionSet::Neon];
            for kernel in sets.into_iter().filter_map(AnyKernel::new) {
                assert_eq!(kernel.run((&block, &probe)), expected, "{kernel:?}");
            }
        }
    }
}
