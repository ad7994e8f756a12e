//! The values of digits, many at a time.
//!
//! Numbers of 1 to 4 digits take two steps. Between them each is a *word* of four bytes: with
//! AVX2 its digits after leading zero bytes, and otherwise the text at its start.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use super::Vector;

/// The shuffle that makes the words of the numbers that start in eight bytes. The bits of its index say which
/// bytes are digits, from the one before those eight to the third after them.
#[cfg(target_arch = "x86_64")]
static SHUFFLES: [[u32; 4]; 1 << 12] = {
    let (mut shuffles, mut index) = ([[0; 4]; _], 0);
    while index < shuffles.len() {
        let digits = index as u32 >> 1;
        let (mut starts, mut place) = (digits & !(index as u32) & 0xff, 0);
        while starts != 0 {
            let start = starts.trailing_zeros();
            let len = (digits >> start & 0xf).trailing_ones();
            let sources = (0x0302_0100 + 0x0101_0101 * start as u64) << 32 | 0x8080_8080;
            shuffles[index][place] = (sources >> (8 * len)) as u32;
            (starts, place) = (starts & (starts - 1), place + 1);
        }
        index += 1;
    }
    shuffles
};

/// Puts first in `words` the numbers that start in the first 64 bytes of `text`; the rest is junk. `digits` says
/// which of those bytes are digits, and `after_digit` which follow one.
#[inline(always)]
pub(crate) fn gather_words<V: Vector>(text: &[u8; 72], digits: u64, after_digit: u64, words: &mut [u32; 36]) {
    let mut starts = digits & !after_digit;
    #[cfg(target_arch = "x86_64")]
    if V::AVX2.is_some() {
        // SAFETY: `V` holds the proof that the CPU has AVX2. A prefetch never faults.
        unsafe {
            // The processor's own prefetching stops at each page.
            _mm_prefetch::<_MM_HINT_T0>(text.as_ptr().wrapping_add(3072).cast());
            let sixteen = |first: usize| -> __m128i { bytemuck::pod_read_unaligned(&text[first..][..16]) };
            // This makes the digits the ten least of the signed bytes.
            let moved = _mm_add_epi8(sixteen(56), _mm_set1_epi8((0x80 - b'0') as i8));
            let last_digits = _mm_movemask_epi8(_mm_cmplt_epi8(moved, _mm_set1_epi8(i8::MIN + 10))) as u64;
            for eighth in 0..8 {
                let index = if eighth < 7 {
                    after_digit >> (8 * eighth)
                } else {
                    last_digits << 1 | digits >> 55 & 1
                };
                let four = _mm_shuffle_epi8(
                    sixteen(8 * eighth),
                    bytemuck::cast(SHUFFLES[index as usize % (1 << 12)]),
                );
                let count = (starts & ((1 << (8 * eighth)) - 1)).count_ones() as usize;
                words[count % 32..][..4].copy_from_slice(&bytemuck::cast::<_, [u32; 4]>(four));
            }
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

/// The numbers that [`gather_words`] has put in `words`.
#[inline(always)]
pub(crate) fn numbers_of<V: Vector>(words: &[u32; 16]) -> [i16; 16] {
    #[cfg(target_arch = "x86_64")]
    if V::AVX2.is_some() {
        let mut halves: [__m256i; 2] = bytemuck::cast(*words);
        // SAFETY: as above.
        unsafe {
            for half in &mut halves {
                let digits = _mm256_and_si256(*half, _mm256_set1_epi8(0x0f));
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

/// The values of words of eight digits from 0 to 9, each with its last digit as the lowest byte.
#[inline(always)]
pub(crate) fn values_of_eight<V: Vector>(digits: [u64; 8]) -> [u64; 8] {
    #[cfg(target_arch = "x86_64")]
    if V::AVX512.is_some() {
        // SAFETY: `V` holds the proof that the CPU has AVX-512 BW.
        return bytemuck::cast(unsafe {
            let pairs = _mm512_maddubs_epi16(bytemuck::cast(digits), _mm512_set1_epi16(10 << 8 | 1));
            let fours = _mm512_madd_epi16(pairs, _mm512_set1_epi32(100 << 16 | 1));
            let both = _mm512_or_si512(fours, _mm512_srli_epi64::<16>(fours));
            _mm512_madd_epi16(both, _mm512_set1_epi64(10_000 << 16 | 1))
        });
    }
    #[cfg(target_arch = "x86_64")]
    if V::AVX2.is_some() {
        let mut halves: [__m256i; 2] = bytemuck::cast(digits);
        for half in &mut halves {
            // SAFETY: `V` holds the proof that the CPU has AVX2.
            *half = unsafe {
                let pairs = _mm256_maddubs_epi16(*half, _mm256_set1_epi16(10 << 8 | 1));
                let fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(100 << 16 | 1));
                let both = _mm256_or_si256(fours, _mm256_srli_epi64::<16>(fours));
                _mm256_madd_epi16(both, _mm256_set1_epi64x(10_000 << 16 | 1))
            };
        }
        return bytemuck::cast(halves);
    }
    let mut values = digits;
    for value in &mut values {
        let pairs = (*value + 10 * (*value >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs + 100 * (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        *value = (fours + 10_000 * (fours >> 32)) & 0xffff_ffff;
    }
    values
}
