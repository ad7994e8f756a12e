//! Counts cells inside a pass, while a generation and the one before are both at hand.

use std::ops::Range;

use super::Mask;
use crate::{life::board::Counts, mix::split_mix, simd::Vector};

/// What to count in one panel. It sees owned cells only, never halos, guards or padding.
pub(crate) struct Observer<'a> {
    /// For each generation of the pass, from 0: its place in `counts`, if it is counted.
    pub places: &'a [Option<u32>],
    /// Rows, and the columns that the panel owns in them.
    pub owned: [(Range<i64>, &'a Mask); 2],
    /// Tells this panel's share of a signature from the others'.
    pub key: u64,
    pub counts: &'a mut [Counts],
}

impl Observer<'_> {
    /// Counts row `side` of `pair`, which is row `row` of the band. `before` has it one generation
    /// earlier, on the other side of the pair.
    #[inline(always)]
    pub(super) fn count<V: Vector>(
        &mut self,
        place: u32,
        row: i64,
        pair: &[[V; 2]],
        side: usize,
        before: Option<&[[V; 2]]>,
    ) {
        // A byte holds the sum of 31 counts of up to 8.
        const BATCH: usize = 31;
        let Some((_, owned)) = self.owned.iter().find(|(rows, _)| rows.contains(&row)) else { return };
        let (before, before_side) = before.map_or((pair, side), |before| (before, 1 - side));
        let (mut alive, mut was_alive, mut stayed) = (0, 0, 0);
        for ((now, before), owned) in
            pair.chunks(BATCH).zip(before.chunks(BATCH)).zip(owned.vectors::<V>().chunks(BATCH))
        {
            let mut sums = [V::zeroed(); 3];
            for ((now, before), &owned) in now.iter().zip(before).zip(owned) {
                let (now, before) = (now[side] & owned, before[before_side] & owned);
                sums[0] = sums[0].add_bytes(now.count_in_bytes());
                sums[1] = sums[1].add_bytes(before.count_in_bytes());
                sums[2] = sums[2].add_bytes((now & before).count_in_bytes());
            }
            alive += sums[0].sum_of_bytes();
            was_alive += sums[1].sum_of_bytes();
            stayed += sums[2].sum_of_bytes();
        }
        let signature = split_mix(self.key, row as u64).wrapping_mul(alive);
        self.counts[place as usize] +=
            Counts { population: alive, births: alive - stayed, deaths: was_alive - stayed, signature };
    }
}
