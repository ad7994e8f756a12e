//! SplitMix64, used by position: any part of a random stream can be made without the rest.

const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// Output number `index`, from 0, of the SplitMix64 generator whose state starts at `seed`.
#[inline(always)]
pub(crate) fn split_mix(seed: u64, index: u64) -> u64 {
    let state = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(GOLDEN_GAMMA));
    let state = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ state >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ state >> 31
}

#[test]
fn matches_the_published_sequence() {
    assert_eq!([0, 1].map(|index| split_mix(0, index)), [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4]);
}
