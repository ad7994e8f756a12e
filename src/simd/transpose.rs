//! Turns sixteen rows of eight 16-bit numbers into columns.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use super::Vector;

#[inline(always)]
pub(crate) fn transpose<V: Vector>(rows: [&[i16; 8]; 16]) -> [[i16; 16]; 8] {
    let mut pairs = [[[0; 8]; 2]; 8];
    for (index, pair) in pairs.iter_mut().enumerate() {
        *pair = [*rows[index], *rows[index + 8]];
    }
    let columns = zip_round::<V>(zip_round::<V>(zip_round::<V>(pairs)));
    // Otherwise the compiler sees through the rounds, and moves the numbers one by one.
    bytemuck::cast(std::hint::black_box(columns))
}

/// Two squares side by side.
type Squares = [[[i16; 8]; 2]; 8];

/// Interleaves each row of the upper half with the same row of the lower. Three rounds turn both squares.
#[inline(always)]
fn zip_round<V: Vector>(rows: Squares) -> Squares {
    let mut zipped = [[[0; 8]; 2]; 8];
    for (index, pair) in zipped.as_chunks_mut().0.iter_mut().enumerate() {
        *pair = zip::<V>(rows[index], rows[index + 4]);
    }
    zipped
}

#[inline(always)]
fn zip<V: Vector>(one: [[i16; 8]; 2], other: [[i16; 8]; 2]) -> [[[i16; 8]; 2]; 2] {
    #[cfg(target_arch = "x86_64")]
    if V::AVX2.is_some() {
        let [one, other] = bytemuck::cast::<_, [__m256i; 2]>([one, other]);
        // SAFETY: `V` holds the proof that the CPU has AVX2.
        return bytemuck::cast(unsafe {
            [_mm256_unpacklo_epi16(one, other), _mm256_unpackhi_epi16(one, other)]
        });
    }
    let mut zipped = [[[0; 8]; 2]; 2];
    for square in 0..2 {
        for place in 0..16 {
            zipped[place / 8][square][place % 8] = [one, other][place % 2][square][place / 2];
        }
    }
    zipped
}

#[test]
fn rows_become_columns() {
    struct CheckTranspose;
    impl super::Task for CheckTranspose {
        type Output = ();

        fn run<V: Vector>(self) {
            let at = |row: usize, column: usize| (1000 * row + column) as i16;
            let rows: [[i16; 8]; 16] =
                std::array::from_fn(|row| std::array::from_fn(|column| at(row, column)));
            let columns = std::array::from_fn(|column| std::array::from_fn(|row| at(row, column)));
            assert_eq!(transpose::<V>(rows.each_ref()), columns);
        }
    }
    for isa in super::Isa::available() {
        isa.run(CheckTranspose);
    }
}
