//! Numbers of 1 to 4 digits, many at a time. A *word* is the four bytes of text at which one starts.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use super::Vector;

/// For each set of starts in eight bytes, the shuffle that lines up their words.
#[cfg(target_arch = "x86_64")]
static SHUFFLES: [[u32; 4]; 256] = {
    let (mut shuffles, mut index) = ([[0; 4]; 256], 0);
    while index < 256 {
        let (mut starts, mut place) = (index as u32, 0);
        while starts != 0 && place < 4 {
            shuffles[index][place] = 0x0302_0100 + 0x0101_0101 * starts.trailing_zeros();
            (starts, place) = (starts & (starts - 1), place + 1);
        }
        index += 1;
    }
    shuffles
};

/// Puts first in `words` those at the `starts` of `text`, of which no two are neighbours. The rest is junk.
#[inline(always)]
pub(crate) fn gather_words<V: Vector>(text: &[u8; 72], mut starts: u64, words: &mut [u32; 36]) {
    #[cfg(target_arch = "x86_64")]
    if V::LANES >= 256 {
        let mut count = 0;
        for (eighth, starts) in starts.to_le_bytes().into_iter().enumerate() {
            let bytes = bytemuck::pod_read_unaligned(&text[8 * eighth..][..16]);
            // SAFETY: on x86-64, a vector this wide is only named on a CPU with AVX2.
            let four = unsafe { _mm_shuffle_epi8(bytes, bytemuck::cast(SHUFFLES[usize::from(starts)])) };
            words[count % 32..][..4].copy_from_slice(&bytemuck::cast::<_, [u32; 4]>(four));
            count += starts.count_ones() as usize;
        }
        return;
    }
    // A few loads too many cost less than a loop whose end is hard to predict.
    for some in words.as_chunks_mut::<6>().0 {
        for word in some {
            *word =
                u32::from_le(bytemuck::pod_read_unaligned(&text[starts.trailing_zeros() as usize..][..4]));
            starts &= starts.wrapping_sub(1);
        }
        if starts == 0 {
            break;
        }
    }
}

/// The numbers that `words` start with. The byte that ends one must be ASCII.
#[inline(always)]
pub(crate) fn numbers_of<V: Vector>(words: &[u32; 16]) -> [i16; 16] {
    #[cfg(target_arch = "x86_64")]
    if V::LANES >= 256 {
        let mut halves: [__m256i; 2] = bytemuck::cast(*words);
        // SAFETY: as above.
        unsafe {
            for half in &mut halves {
                let digits = _mm256_xor_si256(*half, _mm256_set1_epi8(0x30));
                let mut past_end = _mm256_cmpgt_epi8(digits, _mm256_set1_epi8(9));
                past_end = _mm256_or_si256(past_end, _mm256_slli_epi32(past_end, 8));
                past_end = _mm256_or_si256(past_end, _mm256_slli_epi32(past_end, 16));
                let spare_bits = _mm256_maddubs_epi16(_mm256_set1_epi8(8), past_end);
                let digits = _mm256_sllv_epi32(digits, _mm256_madd_epi16(spare_bits, _mm256_set1_epi16(-1)));
                *half = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
            }
            let pairs = _mm256_packus_epi16(halves[0], halves[1]);
            let numbers = _mm256_maddubs_epi16(pairs, _mm256_set1_epi16(1 << 8 | 100));
            return bytemuck::cast(_mm256_permute4x64_epi64(numbers, 0b11_01_10_00));
        }
    }
    let mut numbers = [0; 16];
    for (number, word) in numbers.iter_mut().zip(words) {
        let digits = word ^ 0x3030_3030;
        let others = ((digits & 0x7f7f_7f7f) + 0x7676_7676) & 0x8080_8080;
        let past_end = others | others << 8 | others << 16;
        let digits = digits << ((past_end >> 12 & 8) + (past_end >> 20 & 8) + (past_end >> 28 & 8));
        let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff;
        *number = (pairs.wrapping_mul(100 << 16 | 1) >> 16) as i16;
    }
    numbers
}
