//! 256 lanes, on x86-64 with AVX2.

use std::arch::x86_64::*;

use bytemuck::{Pod, Zeroable};

use super::{
    Task, Vector,
    vector::{HasAvx2, bit_operators},
};

/// The number of set bits in each nibble.
pub(super) const NIBBLE_COUNTS: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];

pub(super) fn detected() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub(super) fn run<T: Task>(task: T) -> T::Output {
    task.run::<Avx2>()
}

/// Only [`run`] names this type, so wherever its methods run, the CPU has their instructions.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Avx2(__m256i);

bit_operators!(Avx2, _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256);

impl Vector for Avx2 {
    // SAFETY: see the type.
    const AVX2: Option<HasAvx2> = Some(unsafe { HasAvx2::new() });

    #[inline(always)]
    fn splat(byte: u8) -> Self {
        // SAFETY: see the type.
        unsafe { Self(_mm256_set1_epi8(byte as i8)) }
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: see the type.
        unsafe { Self(_mm256_andnot_si256(other.0, self.0)) }
    }

    #[inline(always)]
    fn shift_up(self, lanes: i32) -> Self {
        // SAFETY: see the type.
        unsafe { Self(_mm256_sll_epi64(self.0, _mm_cvtsi32_si128(lanes))) }
    }

    #[inline(always)]
    fn shift_down(self, lanes: i32) -> Self {
        // SAFETY: see the type.
        unsafe { Self(_mm256_srl_epi64(self.0, _mm_cvtsi32_si128(lanes))) }
    }

    #[inline(always)]
    fn rotate_words_up(self) -> Self {
        // SAFETY: see the type.
        unsafe { Self(_mm256_permute4x64_epi64::<0b10_01_00_11>(self.0)) }
    }

    #[inline(always)]
    fn rotate_words_down(self) -> Self {
        // SAFETY: see the type.
        unsafe { Self(_mm256_permute4x64_epi64::<0b00_11_10_01>(self.0)) }
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        // SAFETY: see the type.
        unsafe { [Self(_mm256_unpacklo_epi8(self.0, other.0)), Self(_mm256_unpackhi_epi8(self.0, other.0))] }
    }

    #[inline(always)]
    fn zip_u32s(self, other: Self) -> [Self; 2] {
        // SAFETY: see the type.
        unsafe {
            [Self(_mm256_unpacklo_epi32(self.0, other.0)), Self(_mm256_unpackhi_epi32(self.0, other.0))]
        }
    }

    #[inline(always)]
    fn load_pieces(bytes: &[u8], stride: usize) -> Self {
        let (low, high) = (&bytes[..16], &bytes[stride..][..16]);
        // SAFETY: see the type; each slice is 16 bytes long.
        unsafe { Self(_mm256_loadu2_m128i(high.as_ptr().cast(), low.as_ptr().cast())) }
    }

    #[inline(always)]
    fn store_pieces(self, bytes: &mut [u8], stride: usize) {
        let (low, high) = bytes.split_at_mut(stride);
        // SAFETY: see the type; each slice is 16 bytes long.
        unsafe { _mm256_storeu2_m128i(high[..16].as_mut_ptr().cast(), low[..16].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn count_in_bytes(self) -> Self {
        let (counts, nibble) = (bytemuck::cast([NIBBLE_COUNTS; 2]), Self::splat(15));
        let (low, high) = (self & nibble, self.shift_down(4) & nibble);
        // SAFETY: see the type.
        unsafe {
            Self(_mm256_shuffle_epi8(counts, low.0)).add_bytes(Self(_mm256_shuffle_epi8(counts, high.0)))
        }
    }

    #[inline(always)]
    fn add_bytes(self, other: Self) -> Self {
        // SAFETY: see the type.
        unsafe { Self(_mm256_add_epi8(self.0, other.0)) }
    }

    #[inline(always)]
    fn add_words(self, other: Self) -> Self {
        // SAFETY: see the type.
        unsafe { Self(_mm256_add_epi64(self.0, other.0)) }
    }

    #[inline(always)]
    fn sum_of_bytes(self) -> u64 {
        // SAFETY: see the type.
        unsafe { bytemuck::cast::<_, [u64; 4]>(_mm256_sad_epu8(self.0, _mm256_setzero_si256())).iter().sum() }
    }
}
