//! Two plain words, which compilers turn into whatever 128-bit vectors the target has.

use std::{
    array,
    ops::{BitAnd, BitOr, BitXor},
};

use bytemuck::{Pod, Zeroable};

use super::{Task, Vector};

pub(super) fn run<T: Task>(task: T) -> T::Output {
    task.run::<Portable>()
}

/// The words are little-endian on every target.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub(super) struct Portable([u64; 2]);

impl Portable {
    #[inline(always)]
    fn bytes(self) -> [u8; 16] {
        bytemuck::cast(self)
    }

    #[inline(always)]
    fn map(self, change: impl Fn(u64) -> u64) -> Self {
        let Self([low, high]) = self;
        Self([change(u64::from_le(low)).to_le(), change(u64::from_le(high)).to_le()])
    }
}

macro_rules! word_by_word {
    ($($operator:ident $method:ident),+) => {$(
        impl $operator for Portable {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self([self.0[0].$method(other.0[0]), self.0[1].$method(other.0[1])])
            }
        }
    )+};
}
word_by_word!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Vector for Portable {
    #[inline(always)]
    fn splat(byte: u8) -> Self {
        bytemuck::cast([byte; 16])
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        self & other.map(|word| !word)
    }

    #[inline(always)]
    fn shift_up(self, lanes: i32) -> Self {
        self.map(|word| word << lanes)
    }

    #[inline(always)]
    fn shift_down(self, lanes: i32) -> Self {
        self.map(|word| word >> lanes)
    }

    #[inline(always)]
    fn rotate_words_up(self) -> Self {
        Self([self.0[1], self.0[0]])
    }

    #[inline(always)]
    fn rotate_words_down(self) -> Self {
        self.rotate_words_up()
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        let both = [self.bytes(), other.bytes()];
        bytemuck::cast::<[u8; 32], _>(array::from_fn(|k| both[k % 2][k / 2]))
    }

    #[inline(always)]
    fn zip_u32s(self, other: Self) -> [Self; 2] {
        let [a, b]: [[u32; 4]; 2] = bytemuck::cast([self, other]);
        bytemuck::cast([a[0], b[0], a[1], b[1], a[2], b[2], a[3], b[3]])
    }

    #[inline(always)]
    fn load_pieces(bytes: &[u8], _stride: usize) -> Self {
        bytemuck::pod_read_unaligned(&bytes[..16])
    }

    #[inline(always)]
    fn store_pieces(self, bytes: &mut [u8], _stride: usize) {
        bytes[..16].copy_from_slice(&self.bytes());
    }

    #[inline(always)]
    fn count_in_bytes(self) -> Self {
        bytemuck::cast(self.bytes().map(|byte| byte.count_ones() as u8))
    }

    #[inline(always)]
    fn add_bytes(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1]])
    }

    #[inline(always)]
    fn add_words(self, other: Self) -> Self {
        let sum = |a: u64, b: u64| u64::from_le(a).wrapping_add(u64::from_le(b)).to_le();
        Self([sum(self.0[0], other.0[0]), sum(self.0[1], other.0[1])])
    }

    #[inline(always)]
    fn sum_of_bytes(self) -> u64 {
        self.bytes().iter().map(|&byte| u64::from(byte)).sum()
    }
}
