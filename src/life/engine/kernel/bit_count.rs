//! Counts the cells in each window of a batch.

use super::Sum;
use crate::simd::Vector;

/// The set bits in each byte of some rows. An adder keeps the ones, so only every other vector is counted.
pub(super) struct BitCount<V> {
    ones: V,
    /// The carries, summed in each byte. The bits of 31 rows fit.
    twos: V,
}

impl<V: Vector> BitCount<V> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { ones: V::zeroed(), twos: V::zeroed() }
    }

    /// Adds the `counted` cells of two rows that are set in `to` and not in `from`.
    #[inline(always)]
    pub fn add_gained(&mut self, from: [V; 2], to: [V; 2], counted: [V; 2]) {
        let sum =
            Sum::of(self.ones, to[0].and_not(from[0]) & counted[0], to[1].and_not(from[1]) & counted[1]);
        self.ones = sum.ones;
        self.twos = self.twos.add_bytes(sum.twos.count_in_bytes());
    }

    #[inline(always)]
    pub fn in_bytes(self) -> V {
        self.twos.add_bytes(self.twos).add_bytes(self.ones.count_in_bytes())
    }
}
