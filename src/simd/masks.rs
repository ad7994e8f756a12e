//! Which of 64 bytes pass a test, as the bits of a word.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;
use std::marker::PhantomData;

use super::Vector;

/// Bytes to test with the instruction set of `V`. Bit `k` of a mask is for byte `k`.
#[derive(Clone, Copy)]
pub(crate) struct ByteMasks<'a, V>(&'a [u8; 64], PhantomData<V>);

impl<'a, V: Vector> ByteMasks<'a, V> {
    #[inline(always)]
    pub fn of(bytes: &'a [u8; 64]) -> Self {
        Self(bytes, PhantomData)
    }

    #[inline(always)]
    pub fn equal(self, byte: u8) -> u64 {
        self.within(byte, byte)
    }

    /// The bytes from `least` to `most`, both included.
    #[inline(always)]
    pub fn within(self, least: u8, most: u8) -> u64 {
        let span = most - least;
        #[cfg(target_arch = "x86_64")]
        if V::AVX512.is_some() {
            // SAFETY: `V` holds the proof that the CPU has AVX-512 BW.
            return unsafe {
                let above = _mm512_sub_epi8(bytemuck::cast(*self.0), _mm512_set1_epi8(least as i8));
                _mm512_cmple_epu8_mask(above, _mm512_set1_epi8(span as i8))
            };
        }
        #[cfg(target_arch = "x86_64")]
        if V::AVX2.is_some() {
            let mut mask = 0;
            for (half, bytes) in self.0.as_chunks::<32>().0.iter().enumerate() {
                // SAFETY: `V` holds the proof that the CPU has AVX2.
                let passed = unsafe {
                    let above = _mm256_sub_epi8(bytemuck::cast(*bytes), _mm256_set1_epi8(least as i8));
                    let clamped = _mm256_min_epu8(above, _mm256_set1_epi8(span as i8));
                    _mm256_movemask_epi8(_mm256_cmpeq_epi8(above, clamped))
                };
                mask |= u64::from(passed as u32) << (32 * half);
            }
            return mask;
        }
        let mut passed = [0; 64];
        for (passed, byte) in passed.iter_mut().zip(self.0) {
            *passed = u8::from(byte.wrapping_sub(least) <= span);
        }
        // The product gathers the low bits of eight bytes in its top byte.
        let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        passed.as_chunks().0.iter().rev().fold(0, |mask, eight| mask << 8 | gather(eight))
    }
}

#[test]
fn every_instruction_set_finds_the_same_bytes() {
    struct CheckMasks;
    impl super::Task for CheckMasks {
        type Output = ();

        fn run<V: Vector>(self) {
            let bytes = std::array::from_fn(|k| (k * 37) as u8);
            for (least, most) in [(0, 0), (37, 37), (b'0', b'9'), (100, 200), (0, 255)] {
                let expected: u64 = (0..64).map(|k| u64::from((least..=most).contains(&bytes[k])) << k).sum();
                assert_eq!(ByteMasks::<V>::of(&bytes).within(least, most), expected);
            }
        }
    }
    super::Isa::available().into_iter().for_each(|isa| isa.run(CheckMasks));
}
