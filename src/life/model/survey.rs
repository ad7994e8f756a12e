//! The population and extent of rows as they leave the engine, or as they lie.

use std::ops::Range;

use rayon::prelude::*;

use crate::{
    Result,
    life::model::{board::Occupancy, cells::RowSource, row_buffer::ROW, size::Size},
    runtime::{compute::Compute, memory::Share},
    simd::{Isa, Task, Vector},
};

/// Reads `rows` of a board on all threads. Returns their occupancy, and the XOR of what `share_of` makes of each
/// block of them.
pub(crate) fn scan(
    source: &dyn RowSource,
    size: Size,
    rows: Range<u64>,
    share_of: &(dyn Fn(u64, &[u8]) -> u64 + Sync),
    cx: &Compute,
) -> Result<(Occupancy, u64)> {
    if size.is_empty() {
        return Ok(Default::default());
    }
    let row_bytes = size.row_bytes();
    let block_rows = (cx.memory.buffer_bytes() as u64 / row_bytes).max(1);
    let part_bytes = 3 * block_rows * row_bytes;
    let blocks = (rows.end - rows.start).div_ceil(block_rows);
    let parts = (cx.memory.share(Share::Verifying) / part_bytes).min(blocks).clamp(1, cx.threads as u64);
    let _lease = cx.memory.lease(parts * part_bytes, ROW)?;
    let scan_part = |part: u64| {
        let [first, end] = [part, part + 1].map(|part| rows.start + (rows.end - rows.start) * part / parts);
        let mut survey = Survey::new(row_bytes as usize);
        let mut block = vec![];
        let mut share = 0;
        for first_row in (first..end).step_by(block_rows as usize) {
            cx.check()?;
            block.resize((block_rows.min(end - first_row) * row_bytes) as usize, 0);
            source.read(first_row, &mut block)?;
            share ^= share_of(first_row, &block);
            survey.add(cx.isa, first_row, &block);
        }
        Ok((survey.occupancy(), share))
    };
    if parts == 1 {
        return scan_part(0);
    }
    let merge = |(mut occupancy, share): (Occupancy, u64), (other_occupancy, other_share)| {
        occupancy.merge(other_occupancy);
        Ok((occupancy, share ^ other_share))
    };
    cx.pool.install(|| (0..parts).into_par_iter().map(scan_part).try_reduce(Default::default, merge))
}

pub(crate) struct Survey {
    pub population: u64,
    /// The OR of all rows seen.
    pub columns: Vec<u8>,
    top: u64,
    bottom: u64,
}

impl Survey {
    pub fn new(row_bytes: usize) -> Self {
        Self { population: 0, columns: vec![0; row_bytes], top: u64::MAX, bottom: 0 }
    }

    pub fn add(&mut self, isa: Isa, first_row: u64, rows: &[u8]) {
        isa.run(Add { survey: self, first_row, rows });
    }

    pub fn occupancy(&self) -> Occupancy {
        let occupied = || self.columns.iter().enumerate().filter(|&(_, &byte)| byte != 0);
        let Some(((first, left), (last, right))) = occupied().next().zip(occupied().next_back()) else {
            return Occupancy::default();
        };
        let columns = 8 * first as i64 + i64::from(left.leading_zeros())
            ..8 * last as i64 + 8 - i64::from(right.trailing_zeros());
        Occupancy::of(self.population, columns, self.top as i64..self.bottom as i64 + 1)
    }
}

struct Add<'a> {
    survey: &'a mut Survey,
    first_row: u64,
    rows: &'a [u8],
}

/// Plain loops, which the compiler vectorises for each instruction set.
impl Task for Add<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { survey, first_row, rows } = self;
        for (row, y) in rows.chunks_exact(survey.columns.len()).zip(first_row..) {
            let (words, rest) = row.as_chunks();
            let mut population = 0;
            for &word in words {
                population += u64::from(u64::from_ne_bytes(word).count_ones());
            }
            for byte in rest {
                population += u64::from(byte.count_ones());
            }
            if population > 0 {
                for (column, byte) in survey.columns.iter_mut().zip(row) {
                    *column |= byte;
                }
                survey.population += population;
                (survey.top, survey.bottom) = (survey.top.min(y), survey.bottom.max(y));
            }
        }
    }
}
