//! Counts cells inside a pass, while a generation and the one before are both at hand.

use std::ops::Range;

use super::{Mask, Sum};
use crate::{life::model::board::Counts, runtime::splitmix::split_mix, simd::Vector};

/// What to count in one panel. It counts only the cells that the panel *owns*: never halos, guards or padding.
pub(crate) struct PanelCounter<'a> {
    /// For each generation of the pass, from 0: its place in `counts`, if it is counted.
    pub places: &'a [Option<u32>],
    /// Rows, and the columns that the panel owns in them.
    pub owned: [(Range<i64>, &'a Mask); 2],
    /// The key tells this panel's share of a signature from the others'.
    pub key: u64,
    /// These are not right until [`PanelCounter::derive_deaths`] has seen them.
    pub counts: &'a mut [Counts],
}

impl PanelCounter<'_> {
    /// Counts side `SIDE` of `pair`, which is row `row` of the band. The other side of `before` has that row
    /// one generation earlier; at generation 0 it is ignored.
    #[inline(always)]
    pub(super) fn count<V: Vector, const SIDE: usize>(
        &mut self,
        generation: usize,
        row: i64,
        pair: &[[V; 2]],
        before: &[[V; 2]],
    ) {
        let Some(place) = self.places[generation] else { return };
        let Some((_, owned)) = self.owned.iter().find(|(rows, _)| rows.contains(&row)) else { return };
        let owned: &[V] = owned.vectors();
        debug_assert!(owned.len() <= MOST_COUNTED_VECTORS);
        let (mut alive, mut born) = (LaneCount::new(), LaneCount::new());
        for ((now, before), owned) in eights(pair).iter().zip(eights(before)).zip(eights(owned)) {
            let (mut living, mut new) = (*owned, *owned);
            for index in 0..8 {
                living[index] = owned[index] & now[index][SIDE];
                new[index] = living[index].and_not(before[index][1 - SIDE]);
            }
            alive.add(living);
            born.add(new);
        }
        let population = alive.total();
        let signature = split_mix(self.key, row as u64).wrapping_mul(population);
        let mut counts = Counts { population, signature, ..Counts::default() };
        if generation > 0 {
            counts.births = born.total();
            if self.places[generation - 1].is_none() {
                counts.deaths = population_of(before, 1 - SIDE, owned) + counts.births - population;
            }
        }
        self.counts[place as usize] += counts;
    }

    /// Where two consecutive generations are counted, the deaths follow from the rest.
    pub fn derive_deaths(places: &[Option<u32>], counts: &mut [Counts]) {
        for pair in places.windows(2) {
            if let [Some(before), Some(now)] = *pair {
                let (before, now) = (counts[before as usize], &mut counts[now as usize]);
                now.deaths = before.population + now.births - now.population;
            }
        }
    }
}

/// A row has a multiple of eight vectors.
#[inline(always)]
fn eights<T>(row: &[T]) -> &[[T; 8]] {
    row.as_chunks().0
}

/// The owned live cells on one `side` of a pair.
#[inline(always)]
fn population_of<V: Vector>(pair: &[[V; 2]], side: usize, owned: &[V]) -> u64 {
    let mut alive = LaneCount::new();
    for (columns, mut living) in eights(pair).iter().zip(eights(owned).iter().copied()) {
        for index in 0..8 {
            living[index] = living[index] & columns[index][side];
        }
        alive.add(living);
    }
    alive.total()
}

/// With more, a byte of a [`LaneCount`]'s eights would overflow.
const MOST_COUNTED_VECTORS: usize = 8 * 31;

/// The set lanes of some vectors. Adders keep running ones, twos and fours in every lane, so only one vector in eight
/// has its bits counted.
struct LaneCount<V> {
    ones: V,
    twos: V,
    fours: V,
    /// These are summed in each byte.
    eights: V,
}

impl<V: Vector> LaneCount<V> {
    #[inline(always)]
    fn new() -> Self {
        Self { ones: V::zeroed(), twos: V::zeroed(), fours: V::zeroed(), eights: V::zeroed() }
    }

    #[inline(always)]
    fn add(&mut self, cells: [V; 8]) {
        let Self { ones, twos, fours, eights } = self;
        let (a, b) = (carry(ones, cells[0], cells[1]), carry(ones, cells[2], cells[3]));
        let first_four = carry(twos, a, b);
        let (a, b) = (carry(ones, cells[4], cells[5]), carry(ones, cells[6], cells[7]));
        *eights = eights.add_bytes(carry(fours, first_four, carry(twos, a, b)).count_in_bytes());
    }

    #[inline(always)]
    fn total(self) -> u64 {
        let (fours, twos) = (self.fours.count_in_bytes().shift_up(2), self.twos.count_in_bytes().shift_up(1));
        8 * self.eights.sum_of_bytes()
            + fours.add_bytes(twos).add_bytes(self.ones.count_in_bytes()).sum_of_bytes()
    }
}

/// Adds `a` and `b` to `digit`, and returns what carries over.
#[inline(always)]
fn carry<V: Vector>(digit: &mut V, a: V, b: V) -> V {
    let sum = Sum::of(*digit, a, b);
    *digit = sum.ones;
    sum.twos
}
