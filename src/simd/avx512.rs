//! 512 lanes and gates of three inputs, on x86-64 with AVX-512 F and BW.

use std::arch::x86_64::*;

use bytemuck::{Pod, Zeroable};

use super::{
    Task, Vector,
    vector::{HasAvx2, HasAvx512, bit_operators},
};

pub(super) fn detected() -> bool {
    super::avx2::detected() && is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bw")
}

#[target_feature(enable = "avx512f,avx512bw,avx2,bmi1,bmi2,lzcnt,popcnt")]
pub(super) fn run<T: Task>(task: T) -> T::Output {
    task.run::<Avx512>()
}

/// Only [`run`] names this type, so wherever its methods run, the CPU has their instructions.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Avx512(__m512i);

bit_operators!(Avx512, _mm512_and_si512, _mm512_or_si512, _mm512_xor_si512);

impl Vector for Avx512 {
    const HAS_TERNARY: bool = true;
    // SAFETY: see the type; `detected` asks for AVX2 too.
    const AVX2: Option<HasAvx2> = Some(unsafe { HasAvx2::new() });
    // SAFETY: see the type.
    const AVX512: Option<HasAvx512> = Some(unsafe { HasAvx512::new() });

    #[inline(always)]
    fn splat(byte: u8) -> Self {
        // SAFETY: see the type.
        unsafe { Self(_mm512_set1_epi8(byte as i8)) }
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: see the type.
        unsafe { Self(_mm512_andnot_si512(other.0, self.0)) }
    }

    #[inline(always)]
    fn shift_up(self, lanes: i32) -> Self {
        // SAFETY: see the type.
        unsafe { Self(_mm512_sll_epi64(self.0, _mm_cvtsi32_si128(lanes))) }
    }

    #[inline(always)]
    fn shift_down(self, lanes: i32) -> Self {
        // SAFETY: see the type.
        unsafe { Self(_mm512_srl_epi64(self.0, _mm_cvtsi32_si128(lanes))) }
    }

    #[inline(always)]
    fn rotate_words_up(self) -> Self {
        // SAFETY: see the type.
        unsafe { Self(_mm512_alignr_epi64::<7>(self.0, self.0)) }
    }

    #[inline(always)]
    fn rotate_words_down(self) -> Self {
        // SAFETY: see the type.
        unsafe { Self(_mm512_alignr_epi64::<1>(self.0, self.0)) }
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        // SAFETY: see the type.
        unsafe { [Self(_mm512_unpacklo_epi8(self.0, other.0)), Self(_mm512_unpackhi_epi8(self.0, other.0))] }
    }

    #[inline(always)]
    fn zip_u32s(self, other: Self) -> [Self; 2] {
        // SAFETY: see the type.
        unsafe {
            [Self(_mm512_unpacklo_epi32(self.0, other.0)), Self(_mm512_unpackhi_epi32(self.0, other.0))]
        }
    }

    #[inline(always)]
    fn load_pieces(bytes: &[u8], stride: usize) -> Self {
        let start = bytes[..stride.saturating_mul(3).saturating_add(16)].as_ptr();
        // SAFETY: see the type; `bytes` has just been cut to reach the end of the last piece.
        unsafe {
            let low = _mm256_loadu2_m128i(start.add(stride).cast(), start.cast());
            let high = _mm256_loadu2_m128i(start.add(3 * stride).cast(), start.add(2 * stride).cast());
            Self(_mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high))
        }
    }

    #[inline(always)]
    fn store_pieces(self, bytes: &mut [u8], stride: usize) {
        let start = bytes[..stride.saturating_mul(3).saturating_add(16)].as_mut_ptr();
        // SAFETY: see the type; `bytes` has just been cut to reach the end of the last piece.
        unsafe {
            _mm256_storeu2_m128i(start.add(stride).cast(), start.cast(), _mm512_castsi512_si256(self.0));
            let high = _mm512_extracti64x4_epi64::<1>(self.0);
            _mm256_storeu2_m128i(start.add(3 * stride).cast(), start.add(2 * stride).cast(), high);
        }
    }

    #[inline(always)]
    fn count_in_bytes(self) -> Self {
        let (counts, nibble) = (bytemuck::cast([super::avx2::NIBBLE_COUNTS; 4]), Self::splat(15));
        let (low, high) = (self & nibble, self.shift_down(4) & nibble);
        // SAFETY: see the type.
        unsafe {
            Self(_mm512_shuffle_epi8(counts, low.0)).add_bytes(Self(_mm512_shuffle_epi8(counts, high.0)))
        }
    }

    #[inline(always)]
    fn add_bytes(self, other: Self) -> Self {
        // SAFETY: see the type.
        unsafe { Self(_mm512_add_epi8(self.0, other.0)) }
    }

    #[inline(always)]
    fn add_words(self, other: Self) -> Self {
        // SAFETY: see the type.
        unsafe { Self(_mm512_add_epi64(self.0, other.0)) }
    }

    #[inline(always)]
    fn sum_of_bytes(self) -> u64 {
        // SAFETY: see the type.
        unsafe { _mm512_reduce_add_epi64(_mm512_sad_epu8(self.0, _mm512_setzero_si512())) as u64 }
    }

    #[inline(always)]
    fn ternary<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        // SAFETY: see the type.
        unsafe { Self(_mm512_ternarylogic_epi64::<TABLE>(a.0, b.0, c.0)) }
    }
}
