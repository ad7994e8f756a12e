//! Between a byte for each of 64 values and a bit for each, with the first in the most significant bit.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use super::{ByteMasks, Vector};

/// A bit is set if its byte is 1.
#[inline(always)]
pub(crate) fn pack_64<V: Vector>(bytes: &[u8; 64]) -> [u8; 8] {
    ByteMasks::<V>::of(bytes).equal(1).reverse_bits().to_be_bytes()
}

/// Each byte is 0 or 1.
#[inline(always)]
pub(crate) fn unpack_64<V: Vector>(bits: [u8; 8]) -> [u8; 64] {
    /// Byte `k` has the bit that value `k` of eight is in.
    const PLACES: u64 = 0x0102_0408_1020_4080;
    const ONES: u64 = 0x0101_0101_0101_0101;
    #[cfg(target_arch = "x86_64")]
    if V::AVX2.is_some() {
        let ones = ONES as i64;
        // SAFETY: `V` holds the proof that the CPU has AVX2.
        return unsafe {
            let all = _mm256_set1_epi64x(i64::from_le_bytes(bits));
            let low = _mm256_shuffle_epi8(all, _mm256_setr_epi64x(0, ones, 2 * ones, 3 * ones));
            let high = _mm256_shuffle_epi8(all, _mm256_setr_epi64x(4 * ones, 5 * ones, 6 * ones, 7 * ones));
            let (places, one) = (_mm256_set1_epi64x(PLACES as i64), _mm256_set1_epi8(1));
            bytemuck::cast([
                _mm256_min_epu8(_mm256_and_si256(low, places), one),
                _mm256_min_epu8(_mm256_and_si256(high, places), one),
            ])
        };
    }
    // The sum carries into the top bit of each byte that is not 0.
    let spread = |byte: u8| ((((u64::from(byte) * ONES) & PLACES) + 0x7f * ONES) >> 7 & ONES).to_le_bytes();
    bytemuck::cast(bits.map(spread))
}
