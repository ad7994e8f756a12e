//! Random boards. Each cell is a function of its place, so a soup is never stored.

use std::ops::Range;

use super::{cells::RowSource, chance::probability, size::Size};
use crate::{Error, Result, Setting, runtime::splitmix::split_mix};

/// A random board. The same size, seed and density give the same cells in every release.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Soup {
    /// At least one cell each way.
    pub size: Size,
    /// Picks one of the soups of this size and density.
    pub seed: u64,
    /// The chance that a cell is alive, from 0 to 1.
    pub density: f64,
}

impl Soup {
    /// The soup of this size with seed 0 and density ½.
    pub fn new(size: Size) -> Self {
        Self { size, seed: 0, density: 0.5 }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        if self.size.checked("the soup")?.is_empty() {
            Err(Error::options(format!("a soup needs at least one cell each way, not {}", self.size)))
        } else {
            probability(Setting::Density, self.density).map(|_| self)
        }
    }
}

/// 64 cells. Each has a number of 32 random bits, one from each of 32 words, and lives if that is below
/// `threshold`. The comparison goes from the top bit down, and a few words settle all 64.
fn cells(key: u64, group: u64, threshold: u64) -> u64 {
    let (mut alive, mut tied) = if threshold >> 32 == 1 { (!0, 0) } else { (0, !0) };
    let (mut digits, mut index) = (threshold as u32, group.wrapping_mul(32));
    while digits != 0 && tied != 0 {
        let random = split_mix(key, index);
        let digit = 0u64.wrapping_sub(u64::from(digits >> 31));
        alive |= tied & digit & !random;
        tied &= !(digit ^ random);
        (digits, index) = (digits << 1, index + 1);
    }
    alive
}

impl RowSource for Soup {
    fn is_worth_keeping(&self) -> bool {
        !self.size.is_empty() && self.density >= 0.05
    }

    fn read(&self, first_row: u64, rows: &mut [u8]) -> Result<()> {
        self.read_columns(first_row, 0..self.size.row_bytes(), rows)?;
        self.size.clear_pad_bits(rows);
        Ok(())
    }

    fn read_columns(&self, first_row: u64, bytes: Range<u64>, parts: &mut [u8]) -> Result<bool> {
        let key = split_mix(self.seed, 0);
        let threshold = (self.density * 2f64.powi(32)).round() as u64;
        let bytes_of = |group| cells(key, group, threshold).to_be_bytes();
        // A part is the end of one group of 64 cells, some whole groups, and the start of another.
        let head_bytes = (bytes.start.next_multiple_of(8).min(bytes.end) - bytes.start) as usize;
        for (part, y) in parts.chunks_exact_mut((bytes.end - bytes.start) as usize).zip(first_row..) {
            let first_group = y * self.size.width.div_ceil(64) + bytes.start.div_ceil(8);
            let (head, rest) = part.split_at_mut(head_bytes);
            if head_bytes > 0 {
                head.copy_from_slice(&bytes_of(first_group - 1)[bytes.start as usize % 8..][..head_bytes]);
            }
            let (words, tail) = rest.as_chunks_mut();
            for (word, group) in words.iter_mut().zip(first_group..) {
                *word = bytes_of(group);
            }
            tail.copy_from_slice(&bytes_of(first_group + words.len() as u64)[..tail.len()]);
        }
        Ok(true)
    }
}

#[test]
fn every_cell_follows_the_definition() {
    for (seed, density) in [(0, 0.5), (7, 0.3), (u64::MAX, 0.001), (1, 0.0), (1, 1.0)] {
        let soup = Soup { size: Size::new(133, 9), seed, density };
        let mut rows = vec![0; 17 * 5];
        soup.read(4, &mut rows).unwrap();
        for (y, x) in (4..9).flat_map(|y| (0..136).map(move |x| (y, x))) {
            let bit = |k: u64| split_mix(split_mix(seed, 0), (y * 3 + x / 64) * 32 + k) >> (63 - x % 64) & 1;
            let number = (0..32).fold(0, |number, k| 2 * number + bit(k));
            let alive = x < 133 && (number as f64) < (density * 4_294_967_296.0).round();
            assert_eq!(rows[((y - 4) * 17 + x / 8) as usize] >> (7 - x % 8) & 1 == 1, alive);
        }
    }
}
