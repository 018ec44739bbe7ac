//! Keeps the host's floating-point settings out of our arithmetic.
//!
//! A host may turn traps on, round in another way, or flush tiny numbers to zero. Rust code assumes
//! none of these: even a check for NaN may trap.

use std::hint::black_box;

/// Runs `work` with no traps and default rounding, and then gives the thread its settings back.
///
/// Every public call does all its float arithmetic and comparisons inside this. Copying needs none.
#[inline(always)]
pub(crate) fn with_default_floats<R>(work: impl FnOnce() -> R) -> R {
    let hosts = control::read();
    let _restore = (!control::is_default(hosts)).then(|| {
        control::write(control::DEFAULT);
        Restore(hosts)
    });
    // The compiler takes arithmetic to be pure, and would otherwise move it across the writes.
    black_box(black_box(work)())
}

struct Restore(control::Bits);

impl Drop for Restore {
    #[inline(always)]
    fn drop(&mut self) {
        control::write(self.0);
    }
}

#[cfg(target_feature = "sse2")]
mod control {
    use std::arch::asm;

    /// The register MXCSR.
    pub(super) type Bits = u32;

    pub(super) const DEFAULT: Bits = 0x1F80;
    /// These only record what has happened.
    const FLAGS: Bits = 0x3F;

    #[inline(always)]
    pub(super) fn is_default(bits: Bits) -> bool {
        bits & !FLAGS == DEFAULT
    }

    #[inline(always)]
    pub(super) fn read() -> Bits {
        let mut bits = 0;
        // SAFETY: it writes four bytes, to `bits`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits
    }

    #[inline(always)]
    pub(super) fn write(bits: Bits) {
        // SAFETY: `bits` is what Rust assumes, or what the thread had when it called us.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod control {
    use std::arch::asm;

    /// The register FPCR.
    pub(super) type Bits = u64;

    pub(super) const DEFAULT: Bits = 0;

    #[inline(always)]
    pub(super) fn is_default(bits: Bits) -> bool {
        bits == DEFAULT
    }

    #[inline(always)]
    pub(super) fn read() -> Bits {
        let bits;
        // SAFETY: it only reads a register that any thread may read.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    #[inline(always)]
    pub(super) fn write(bits: Bits) {
        // SAFETY: `bits` is what Rust assumes, or what the thread had when it called us.
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack)) };
    }
}

/// WebAssembly has no such settings. On other processors the host's stay in force.
#[cfg(not(any(target_feature = "sse2", target_arch = "aarch64")))]
mod control {
    pub(super) type Bits = u8;

    pub(super) const DEFAULT: Bits = 0;

    pub(super) fn is_default(_: Bits) -> bool {
        true
    }

    pub(super) fn read() -> Bits {
        DEFAULT
    }

    pub(super) fn write(_: Bits) {}
}

#[cfg(all(test, any(target_feature = "sse2", target_arch = "aarch64")))]
mod tests {
    use std::panic;
    use std::sync::{Arc, Barrier};

    use super::*;
    use crate::pool::Pool;

    /// Tiny numbers are flushed to zero.
    const FLUSHING: control::Bits = if cfg!(target_arch = "aarch64") { 1 << 24 } else { 0x9FC0 };

    fn keeps_tiny_numbers() -> bool {
        black_box(black_box(f64::MIN_POSITIVE) / 2.0).to_bits() != 0
    }

    #[test]
    fn the_hosts_settings_come_back_even_after_a_panic() {
        let _restore = Restore(control::read());
        control::write(FLUSHING);
        assert!(with_default_floats(keeps_tiny_numbers));
        assert!(!keeps_tiny_numbers());
        let fail = || with_default_floats(|| panic::resume_unwind(Box::new("planted")));
        assert!(panic::catch_unwind(fail).is_err());
        assert!(!keeps_tiny_numbers());
    }

    #[test]
    fn workers_do_not_inherit_the_hosts_float_settings() {
        let _restore = Restore(control::read());
        control::write(FLUSHING);
        let all_running = Barrier::new(3);
        let job = Arc::new(move |_, worker: usize| {
            all_running.wait();
            assert_eq!(keeps_tiny_numbers(), worker != 0);
        });
        Pool::new(3).unwrap().run(&job, 3);
    }
}
