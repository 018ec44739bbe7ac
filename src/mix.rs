//! SplitMix64. Its outputs are sent between machines, so they are fixed to the bit.

/// What SplitMix64 adds to its state at each step.
pub(crate) const GOLDEN_GAMMA: u64 = 0x9E37_79B9_7F4A_7C15;

/// SplitMix64's output function.
pub(crate) const fn mix(value: u64) -> u64 {
    let value = (value ^ value >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let value = (value ^ value >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ value >> 31
}

/// What SplitMix64 draws next from `state`.
pub(crate) const fn splitmix(state: u64) -> u64 {
    mix(state.wrapping_add(GOLDEN_GAMMA))
}
