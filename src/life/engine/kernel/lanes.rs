//! The lane layout, in which a cell's neighbours need no shifts.
//!
//! A row of a panel is m vectors, and lane k of vector j holds cell k m + j. So the cells to the left and
//! right are the same lane of vectors j - 1 and j + 1, and only the two guard columns of a row need a shift
//! (see `borders`). From PBM's bytes that is a transpose in two stages: 16x16 bytes, then 8x8 bits across eight vectors.

use std::ops::Range;

use crate::simd::{CacheLine, Isa, Task, Vector};

/// A row has at least this many vectors,
pub(crate) const LEAST_VECTORS: usize = 16;
/// and a multiple of this many.
pub(crate) const VECTORS_STEP: usize = 8;

#[inline(always)]
fn zip_round<V: Vector>(rows: [V; 16]) -> [V; 16] {
    let mut zipped = [[V::zeroed(); 2]; 8];
    for (index, pair) in zipped.iter_mut().enumerate() {
        *pair = rows[index].zip_bytes(rows[index + 8]);
    }
    bytemuck::cast(zipped)
}

/// Within each piece, byte c of vector r swaps with byte r of vector c.
#[inline(always)]
fn transpose_bytes<V: Vector>(rows: [V; 16]) -> [V; 16] {
    zip_round(zip_round(zip_round(zip_round(rows))))
}

#[inline(always)]
fn swap_round<V: Vector>(rows: &mut [V; 8], distance: usize, low_bits: u8, firsts: [usize; 4]) {
    let (mask, lanes) = (V::splat(low_bits), distance as i32);
    for first in firsts {
        let (a, b) = (rows[first], rows[first + distance]);
        (rows[first], rows[first + distance]) = if V::HAS_TERNARY {
            (V::ternary::<0xca>(mask, a, b.shift_up(lanes)), V::ternary::<0xca>(mask, a.shift_down(lanes), b))
        } else {
            let differ = (a.shift_down(lanes) ^ b) & mask;
            (a ^ differ.shift_up(lanes), b ^ differ)
        };
    }
}

/// Within each byte, bit c of vector r swaps with bit r of vector c.
#[inline(always)]
fn transpose_bits<V: Vector>(rows: &mut [V; 8]) {
    swap_round(rows, 4, 0x0f, [0, 1, 2, 3]);
    swap_round(rows, 2, 0x33, [0, 1, 4, 5]);
    swap_round(rows, 1, 0x55, [0, 2, 4, 6]);
}

/// Lays out `bytes` as row `side` of `pair`. `between` is working space of as many vectors.
#[inline(always)]
pub(super) fn from_bytes<V: Vector>(bytes: &[u8], between: &mut [V], pair: &mut [[V; 2]], side: usize) {
    let vectors = between.len();
    for block in 0..vectors.div_ceil(16) {
        // The last block may overlap the one before.
        let first = (16 * block).min(vectors - 16);
        let mut rows = [V::zeroed(); 16];
        for (index, row) in rows.iter_mut().enumerate() {
            *row = V::load_pieces(&bytes[index * vectors + first..], 16 * vectors);
        }
        between[first..first + 16].copy_from_slice(&transpose_bytes(rows));
    }
    for (group, columns) in pair.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let mut rows = [V::zeroed(); 8];
        for (index, row) in rows.iter_mut().enumerate() {
            *row = between[index * (vectors / 8) + group];
        }
        transpose_bits(&mut rows);
        for (index, column) in columns.iter_mut().enumerate() {
            column[side] = rows[7 - index];
        }
    }
}

/// The inverse of [`from_bytes`].
#[inline(always)]
pub(super) fn to_bytes<V: Vector>(pair: &[[V; 2]], side: usize, between: &mut [V], bytes: &mut [u8]) {
    let vectors = between.len();
    for (group, columns) in pair.as_chunks::<8>().0.iter().enumerate() {
        let mut rows = [V::zeroed(); 8];
        for (index, column) in columns.iter().enumerate() {
            rows[7 - index] = column[side];
        }
        transpose_bits(&mut rows);
        for (index, row) in rows.iter().enumerate() {
            between[index * (vectors / 8) + group] = *row;
        }
    }
    for block in 0..vectors.div_ceil(16) {
        let first = (16 * block).min(vectors - 16);
        let mut rows = [V::zeroed(); 16];
        rows.copy_from_slice(&between[first..first + 16]);
        for (index, row) in transpose_bytes(rows).iter().enumerate() {
            row.store_pieces(&mut bytes[index * vectors + first..], 16 * vectors);
        }
    }
}

/// A set of a panel's columns, in the lane layout.
pub(crate) struct Mask(Vec<CacheLine>);

impl Mask {
    /// The cells in `columns`, for a row of `vectors` vectors.
    pub fn new(isa: Isa, vectors: usize, columns: impl IntoIterator<Item = Range<usize>>) -> Self {
        struct Convert<'a>(&'a [u8]);
        impl Task for Convert<'_> {
            type Output = Mask;

            #[inline(always)]
            fn run<V: Vector>(self) -> Mask {
                let vectors = self.0.len() / size_of::<V>();
                let mut pair = vec![[V::zeroed(); 2]; vectors];
                from_bytes(self.0, &mut vec![V::zeroed(); vectors], &mut pair, 0);
                let row: Vec<V> = pair.iter().map(|column| column[0]).collect();
                Mask(bytemuck::pod_collect_to_vec(&row))
            }
        }

        let mut bytes = vec![0u8; vectors * isa.lanes() / 8];
        for range in columns.into_iter().filter(|range| !range.is_empty()) {
            for (index, byte) in
                bytes.iter_mut().enumerate().take(range.end.div_ceil(8)).skip(range.start / 8)
            {
                let from = |cell: usize| (0xffu32 >> cell.saturating_sub(8 * index).min(8)) as u8;
                *byte |= from(range.start) & !from(range.end);
            }
        }
        isa.run(Convert(&bytes))
    }

    #[inline(always)]
    pub(super) fn vectors<V: Vector>(&self) -> &[V] {
        bytemuck::cast_slice(&self.0)
    }
}

#[test]
fn cells_land_in_their_lanes_and_come_back() {
    struct RoundTrip(usize);
    impl Task for RoundTrip {
        type Output = ();

        fn run<V: Vector>(self) {
            let vectors = self.0;
            let bytes: Vec<u8> = (0..vectors * V::LANES / 8)
                .map(|n| crate::runtime::splitmix::split_mix(3, n as u64) as u8)
                .collect();
            let (mut pair, mut between) = (vec![[V::zeroed(); 2]; vectors], vec![V::zeroed(); vectors]);
            from_bytes(&bytes, &mut between, &mut pair, 1);
            for cell in 0..vectors * V::LANES {
                let (lane, vector) = (cell / vectors, bytemuck::bytes_of(&pair[cell % vectors][1]));
                assert_eq!(vector[lane / 8] >> (lane % 8) & 1, bytes[cell / 8] >> (7 - cell % 8) & 1);
            }
            let mut back = vec![0; bytes.len()];
            to_bytes(&pair, 1, &mut between, &mut back);
            assert_eq!(back, bytes);
        }
    }
    for isa in Isa::available() {
        [16, 24, 32, 72].into_iter().for_each(|vectors| isa.run(RoundTrip(vectors)));
    }
}
