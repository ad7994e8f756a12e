//! What the algorithms ask of a vector.

use std::ops::{BitAnd, BitOr, BitXor};

use bytemuck::{Pod, Zeroable};

/// Buffers are made of these, so that they can be cast to slices of any [`Vector`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct CacheLine(pub [u8; 64]);

/// The proof that the CPU has AVX2. Only the vector types that need AVX2 hold one.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
pub(crate) struct HasAvx2(());

#[cfg(target_arch = "x86_64")]
impl HasAvx2 {
    /// # Safety
    /// Only code that runs on a CPU with AVX2 may be able to reach the result.
    pub(super) const unsafe fn new() -> Self {
        Self(())
    }
}

/// The same for AVX-512 F and BW.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
pub(crate) struct HasAvx512(());

#[cfg(target_arch = "x86_64")]
impl HasAvx512 {
    /// # Safety
    /// Only code that runs on a CPU with AVX-512 F and BW may be able to reach the result.
    pub(super) const unsafe fn new() -> Self {
        Self(())
    }
}

/// A vector of one-bit lanes. In memory, lane `k` is bit `k % 8` of byte `k / 8`. A *word* is 64 lanes,
/// and a *piece* is 16 bytes.
pub(crate) trait Vector:
    Pod + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    const LANES: usize = 8 * size_of::<Self>();
    /// Whether [`Vector::ternary`] is one instruction.
    const HAS_TERNARY: bool = false;
    /// The proof that code which names this vector may use AVX2, if it may.
    #[cfg(target_arch = "x86_64")]
    const AVX2: Option<HasAvx2> = None;
    #[cfg(target_arch = "x86_64")]
    const AVX512: Option<HasAvx512> = None;

    fn splat(byte: u8) -> Self;
    /// `self & !other`.
    fn and_not(self, other: Self) -> Self;
    /// Moves the lanes of each word up by fewer than 64.
    fn shift_up(self, lanes: i32) -> Self;
    /// Moves the lanes of each word down by fewer than 64.
    fn shift_down(self, lanes: i32) -> Self;
    /// Word `k` moves to `k + 1`, and the last to the first.
    fn rotate_words_up(self) -> Self;
    /// Word `k` moves to `k - 1`, and the first to the last.
    fn rotate_words_down(self) -> Self;
    /// Within each piece, interleaves the bytes of the two vectors' low halves, and those of their high halves.
    fn zip_bytes(self, other: Self) -> [Self; 2];
    /// The same as [`Vector::zip_bytes`], for numbers of 32 bits.
    fn zip_u32s(self, other: Self) -> [Self; 2];
    /// Piece `k` comes from `bytes[k * stride..]`.
    fn load_pieces(bytes: &[u8], stride: usize) -> Self;
    /// Piece `k` goes to `bytes[k * stride..]`.
    fn store_pieces(self, bytes: &mut [u8], stride: usize);
    /// The number of set lanes in each byte.
    fn count_in_bytes(self) -> Self;
    /// Adds byte to byte. No sum may pass 255.
    fn add_bytes(self, other: Self) -> Self;
    fn sum_of_bytes(self) -> u64;
    /// Adds word to word, modulo 2^64.
    fn add_words(self, other: Self) -> Self;

    /// Any gate of three inputs: the result is bit `4a + 2b + c` of `TABLE`.
    #[inline(always)]
    fn ternary<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        let mut result = Self::zeroed();
        for inputs in 0..8 {
            if TABLE >> inputs & 1 == 1 {
                result = result
                    | a.equals(inputs & 4 != 0) & b.equals(inputs & 2 != 0) & c.equals(inputs & 1 != 0);
            }
        }
        result
    }

    /// The lanes that hold `value`.
    #[inline(always)]
    fn equals(self, value: bool) -> Self {
        if value { self } else { self ^ Self::splat(0xff) }
    }

    /// Lane `k` moves to `k + lanes`, and those that pass the last come round to the first.
    #[inline(always)]
    fn rotate_up(mut self, lanes: usize) -> Self {
        for _ in 0..lanes / 64 {
            self = self.rotate_words_up();
        }
        match (lanes % 64) as i32 {
            0 => self,
            rest => self.shift_up(rest) | self.rotate_words_up().shift_down(64 - rest),
        }
    }

    /// The inverse of [`Vector::rotate_up`].
    #[inline(always)]
    fn rotate_down(mut self, lanes: usize) -> Self {
        for _ in 0..lanes / 64 {
            self = self.rotate_words_down();
        }
        match (lanes % 64) as i32 {
            0 => self,
            rest => self.shift_down(rest) | self.rotate_words_down().shift_up(64 - rest),
        }
    }
}

/// Implements `&`, `|` and `^` for a wrapper of a register, from three intrinsics.
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
macro_rules! bit_operators {
    ($vector:ident, $and:ident, $or:ident, $xor:ident) => {
        bit_operators!($vector: BitAnd bitand $and, BitOr bitor $or, BitXor bitxor $xor);
    };
    ($vector:ident: $($operator:ident $method:ident $intrinsic:ident),+) => {$(
        impl std::ops::$operator for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: this type is only named by code that runs on a CPU with its instructions.
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        }
    )+};
}
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
pub(super) use bit_operators;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Isa, Task};

    /// Checks each operation against its definition, lane by lane.
    struct Definitions;

    impl Task for Definitions {
        type Output = ();

        fn run<V: Vector>(self) {
            let bytes: Vec<u8> = (0..256u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
            let [a, b, c] = [0, 1, 2].map(|start| V::load_pieces(&bytes[start..], 19));
            let lane = |vector: V, k: usize| bytemuck::bytes_of(&vector)[k % V::LANES / 8] >> (k % 8) & 1;
            for k in 0..V::LANES {
                assert_eq!(lane(a, k), bytes[k / 128 * 19 + k % 128 / 8] >> (k % 8) & 1);
                for lanes in [0, 1, 63, 64, 65, V::LANES - 1] {
                    assert_eq!(lane(a.rotate_up(lanes), k + lanes), lane(a, k));
                    assert_eq!(lane(a.rotate_down(lanes), k), lane(a, k + lanes));
                }
                assert_eq!(lane(a.and_not(b), k), lane(a, k) & !lane(b, k));
                let inputs = 4 * lane(a, k) + 2 * lane(b, k) + lane(c, k);
                assert_eq!(lane(V::ternary::<0x1a>(a, b, c), k), 0x1a >> inputs & 1);
                let (piece, byte) = (k / 128 * 128, k % 128 / 8);
                let zipped = a.zip_bytes(b)[byte / 8];
                assert_eq!(lane(zipped, piece + byte % 8 * 16 + k % 8), lane(a, k));
                assert_eq!(lane(zipped, piece + byte % 8 * 16 + 8 + k % 8), lane(b, k));
                let (zipped, place) = (a.zip_u32s(b)[byte / 8], piece + byte % 8 / 4 * 64 + k % 32);
                assert_eq!([lane(zipped, place), lane(zipped, place + 32)], [lane(a, k), lane(b, k)]);
            }
            let set_lanes: u64 = (0..V::LANES).map(|k| u64::from(lane(a, k) + lane(b, k))).sum();
            assert_eq!(a.count_in_bytes().add_bytes(b.count_in_bytes()).sum_of_bytes(), set_lanes);
            let words = |vector: V| bytemuck::pod_collect_to_vec::<V, u64>(&[vector]).into_iter();
            assert!(words(a.add_words(b)).eq(words(a).zip(words(b)).map(|(a, b)| a.wrapping_add(b))));
            let mut stored = vec![0; 256];
            a.store_pieces(&mut stored, 23);
            assert_eq!(bytemuck::bytes_of(&V::load_pieces(&stored, 23)), bytemuck::bytes_of(&a));
        }
    }

    #[test]
    fn every_instruction_set_meets_the_definitions() {
        Isa::available().into_iter().for_each(|isa| isa.run(Definitions));
    }
}
