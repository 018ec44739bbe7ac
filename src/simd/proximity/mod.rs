//! Tests 32 points at once against an enter and a leave radius.
//!
//! Differences are shifted right, then saturated to 16 bits, so that one multiply-add squares and
//! sums two axes. A saturated difference is beyond every radius, so no distance can wrap. All
//! kernels give the same bits as [`portable`].

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod neon;
mod portable;
#[cfg(target_arch = "x86_64")]
mod sse2;

/// The points in a block, one for each bit of a mask.
pub(crate) const LANES: usize = 32;

/// The largest radius that a kernel takes.
pub(crate) const MAX_RADIUS: u32 = i16::MAX as u32 - 1;

/// An enter and a leave radius, in shifted units.
pub(crate) type Radii = [i16; 2];

/// One value for each lane, starting on a pair of cache lines.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(128))]
pub(crate) struct Lanes<T>(pub(crate) [T; LANES]);

impl<T> Lanes<T> {
    /// The lanes of many blocks, end to end.
    #[inline(always)]
    pub(crate) fn flatten(blocks: &[Self]) -> &[T] {
        const { assert!(size_of::<Self>() == size_of::<[T; LANES]>()) };
        // SAFETY: a block is its array, with no padding.
        unsafe { std::slice::from_raw_parts(blocks.as_ptr().cast(), blocks.len() * LANES) }
    }

    #[inline(always)]
    pub(crate) fn flatten_mut(blocks: &mut [Self]) -> &mut [T] {
        let len = Self::flatten(blocks).len();
        // SAFETY: as in `flatten`, and the borrow is exclusive.
        unsafe { std::slice::from_raw_parts_mut(blocks.as_mut_ptr().cast(), len) }
    }
}

/// The points to test.
#[derive(Clone, Copy)]
pub(crate) struct Points<'a> {
    pub(crate) planar: &'a Lanes<[i32; 2]>,
    /// The third axis, if it counts.
    pub(crate) heights: Option<&'a Lanes<i32>>,
    /// Radii that replace the probe's.
    pub(crate) radii: Option<&'a Lanes<Radii>>,
}

/// The place to measure from.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Probe {
    pub(crate) at: [i32; 3],
    /// How many low bits each difference loses.
    pub(crate) shift: u32,
    pub(crate) radii: Radii,
}

/// The lanes within each radius.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Within {
    pub(crate) enter: u32,
    pub(crate) leave: u32,
}

impl Within {
    pub(crate) const ALL: Self = Self { enter: u32::MAX, leave: u32::MAX };

    #[inline(always)]
    pub(crate) fn only(self, lanes: u32) -> Self {
        Self { enter: self.enter & lanes, leave: self.leave & lanes }
    }
}

impl std::ops::BitOr for Within {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self { enter: self.enter | other.enter, leave: self.leave | other.leave }
    }
}

/// A value of such a type is proof that the processor has its instructions.
pub(crate) trait Kernel: Copy {
    fn within(self, points: Points<'_>, probe: &Probe) -> Within;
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

    impl Task for (Points<'_>, &Probe) {
        type Output = Within;

        fn run(self, kernel: impl Kernel) -> Within {
            kernel.within(self.0, self.1)
        }
    }

    #[test]
    fn every_kernel_gives_the_portable_bits() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let extent = 1 << random.u32(2..=30);
            let shift = random.u32(0..3) * random.u32(0..9);
            let largest = (extent as u32 >> shift).min(MAX_RADIUS) as i16;
            let radii = Lanes([(); LANES].map(|()| [(); 2].map(|()| random.i16(0..=largest))));
            let mut coordinate = |()| random.i32(1 - extent..extent);
            let planar = Lanes([(); LANES].map(|()| [(); 2].map(&mut coordinate)));
            let heights = Lanes([(); LANES].map(&mut coordinate));
            let probe = Probe { at: [(); 3].map(coordinate), shift, radii: radii.0[0] };
            let points = Points {
                planar: &planar,
                heights: random.bool().then_some(&heights),
                radii: random.bool().then_some(&radii),
            };

            let expected = AnyKernel::Portable.run((points, &probe));
            let sets = [InstructionSet::Sse2, InstructionSet::Avx2, InstructionSet::Neon];
            for kernel in sets.into_iter().filter_map(AnyKernel::new) {
                assert_eq!(kernel.run((points, &probe)), expected, "{kernel:?}");
            }
        }
    }
}
