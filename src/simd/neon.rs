//! 128 lanes, on 64-bit Arm.

use std::arch::aarch64::*;

use bytemuck::{Pod, Zeroable};

use super::{Task, Vector, vector::bit_operators};

#[target_feature(enable = "neon")]
pub(super) fn run<T: Task>(task: T) -> T::Output {
    task.run::<Neon>()
}

/// Only [`run`] names this type, so wherever its methods run, the CPU has their instructions.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Neon(uint8x16_t);

bit_operators!(Neon, vandq_u8, vorrq_u8, veorq_u8);

impl Vector for Neon {
    #[inline(always)]
    fn splat(byte: u8) -> Self {
        // SAFETY: see the type.
        unsafe { Self(vdupq_n_u8(byte)) }
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: see the type.
        unsafe { Self(vbicq_u8(self.0, other.0)) }
    }

    #[inline(always)]
    fn shift_up(self, lanes: i32) -> Self {
        // SAFETY: see the type.
        unsafe {
            Self(vreinterpretq_u8_u64(vshlq_u64(vreinterpretq_u64_u8(self.0), vdupq_n_s64(lanes.into()))))
        }
    }

    #[inline(always)]
    fn rotate_words_up(self) -> Self {
        // SAFETY: see the type.
        unsafe { Self(vextq_u8::<8>(self.0, self.0)) }
    }

    #[inline(always)]
    fn zip_bytes(self, other: Self) -> [Self; 2] {
        // SAFETY: see the type.
        unsafe { [Self(vzip1q_u8(self.0, other.0)), Self(vzip2q_u8(self.0, other.0))] }
    }

    #[inline(always)]
    fn zip_u32s(self, other: Self) -> [Self; 2] {
        let [a, b]: [uint32x4_t; 2] = bytemuck::cast([self, other]);
        // SAFETY: see the type.
        bytemuck::cast(unsafe { [vzip1q_u32(a, b), vzip2q_u32(a, b)] })
    }

    #[inline(always)]
    fn count_in_bytes(self) -> Self {
        // SAFETY: see the type.
        unsafe { Self(vcntq_u8(self.0)) }
    }

    #[inline(always)]
    fn add_bytes(self, other: Self) -> Self {
        // SAFETY: see the type.
        unsafe { Self(vaddq_u8(self.0, other.0)) }
    }

    #[inline(always)]
    fn add_words(self, other: Self) -> Self {
        // SAFETY: see the type.
        unsafe {
            Self(vreinterpretq_u8_u64(vaddq_u64(vreinterpretq_u64_u8(self.0), vreinterpretq_u64_u8(other.0))))
        }
    }

    #[inline(always)]
    fn sum_of_bytes(self) -> u64 {
        // SAFETY: see the type.
        unsafe { vaddlvq_u8(self.0).into() }
    }

    #[inline(always)]
    fn shift_down(self, lanes: i32) -> Self {
        self.shift_up(-lanes)
    }

    #[inline(always)]
    fn rotate_words_down(self) -> Self {
        self.rotate_words_up()
    }

    #[inline(always)]
    fn load_pieces(bytes: &[u8], _stride: usize) -> Self {
        bytemuck::pod_read_unaligned(&bytes[..16])
    }

    #[inline(always)]
    fn store_pieces(self, bytes: &mut [u8], _stride: usize) {
        bytes[..16].copy_from_slice(bytemuck::bytes_of(&self));
    }
}
