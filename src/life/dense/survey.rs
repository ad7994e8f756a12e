//! The population and extent of rows as they leave the engine.

use crate::{
    life::board::Occupancy,
    simd::{Isa, Task, Vector},
};

pub(crate) struct Survey {
    population: u64,
    /// The OR of all rows seen.
    columns: Vec<u8>,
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
