//! For tests: a vector with the 512 lanes and the gates of three inputs that AVX-512 has, in plain Rust.

use std::ops::{BitAnd, BitOr, BitXor};

use bytemuck::{Pod, Zeroable, cast};

use super::{Task, Vector, portable::Portable};

pub(super) fn run<T: Task>(task: T) -> T::Output {
    task.run::<Simulated512>()
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Simulated512([Portable; 4]);

impl Simulated512 {
    #[inline]
    fn map(self, change: impl Fn(Portable) -> Portable) -> Self {
        let Self([a, b, c, d]) = self;
        Self([change(a), change(b), change(c), change(d)])
    }

    #[inline]
    fn combine(Self(one): Self, Self(other): Self, pieces: impl Fn(Portable, Portable) -> Portable) -> Self {
        Self([
            pieces(one[0], other[0]),
            pieces(one[1], other[1]),
            pieces(one[2], other[2]),
            pieces(one[3], other[3]),
        ])
    }

    /// [`Vector::ternary`], for a table that is known only at run time.
    #[inline]
    pub fn gate_of_three(table: u8, a: Self, b: Self, c: Self) -> Self {
        let entry = |inputs: u8| 0u64.wrapping_sub(u64::from(table >> inputs & 1));
        let [a, b, c]: [[u64; 8]; 3] = cast([a, b, c]);
        let mut result = [0u64; 8];
        for word in 0..8 {
            let (a, b, c) = (a[word], b[word], c[word]);
            let by_c = |inputs: u8| choose(c, entry(inputs), entry(inputs + 1));
            result[word] = choose(a, choose(b, by_c(0), by_c(2)), choose(b, by_c(4), by_c(6)));
        }
        cast(result)
    }
}

/// Bit by bit, takes `if_clear` or `if_set` as the `selector` says.
#[inline(always)]
fn choose(selector: u64, if_clear: u64, if_set: u64) -> u64 {
    if_clear ^ selector & (if_clear ^ if_set)
}

macro_rules! piece_by_piece {
    ($($operator:ident $method:ident),+) => {$(
        impl $operator for Simulated512 {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self::combine(self, other, Portable::$method)
            }
        }
    )+};
}
piece_by_piece!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Vector for Simulated512 {
    const HAS_TERNARY: bool = true;

    #[inline]
    fn splat(byte: u8) -> Self {
        cast([byte; 64])
    }

    #[inline]
    fn and_not(self, other: Self) -> Self {
        Self::combine(self, other, Portable::and_not)
    }

    #[inline]
    fn shift_up(self, lanes: i32) -> Self {
        self.map(|piece| piece.shift_up(lanes))
    }

    #[inline]
    fn shift_down(self, lanes: i32) -> Self {
        self.map(|piece| piece.shift_down(lanes))
    }

    fn rotate_words_up(mut self) -> Self {
        bytemuck::bytes_of_mut(&mut self).rotate_right(8);
        self
    }

    fn rotate_words_down(mut self) -> Self {
        bytemuck::bytes_of_mut(&mut self).rotate_left(8);
        self
    }

    fn zip_bytes(self, other: Self) -> [Self; 2] {
        let zipped = [0, 1, 2, 3].map(|piece| self.0[piece].zip_bytes(other.0[piece]));
        [0, 1].map(|half| Self(zipped.map(|halves| halves[half])))
    }

    fn zip_u32s(self, other: Self) -> [Self; 2] {
        let zipped = [0, 1, 2, 3].map(|piece| self.0[piece].zip_u32s(other.0[piece]));
        [0, 1].map(|half| Self(zipped.map(|halves| halves[half])))
    }

    fn load_pieces(bytes: &[u8], stride: usize) -> Self {
        Self(std::array::from_fn(|piece| Portable::load_pieces(&bytes[piece * stride..], stride)))
    }

    fn store_pieces(self, bytes: &mut [u8], stride: usize) {
        for (index, piece) in self.0.into_iter().enumerate() {
            piece.store_pieces(&mut bytes[index * stride..], stride);
        }
    }

    fn count_in_bytes(self) -> Self {
        self.map(Portable::count_in_bytes)
    }

    #[inline]
    fn add_bytes(self, other: Self) -> Self {
        Self::combine(self, other, Portable::add_bytes)
    }

    fn add_words(self, other: Self) -> Self {
        Self::combine(self, other, Portable::add_words)
    }

    fn sum_of_bytes(self) -> u64 {
        self.0.into_iter().map(Portable::sum_of_bytes).sum()
    }

    #[inline]
    fn ternary<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        Self::gate_of_three(TABLE as u8, a, b, c)
    }
}

#[test]
fn a_gate_of_three_follows_any_table() {
    // The lanes of each byte hold the eight combinations of inputs in order.
    let [a, b, c] = [0xf0, 0xcc, 0xaa].map(Simulated512::splat);
    for table in 0..=u8::MAX {
        assert_eq!(bytemuck::bytes_of(&Simulated512::gate_of_three(table, a, b, c)), [table; 64]);
    }
}
