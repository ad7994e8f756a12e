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
        let owned = owned.vectors();
        let population = count_lanes::<V, SIDE, true, false>(pair, before, owned);
        let mut counts = Counts {
            population,
            signature: split_mix(self.key, row as u64).wrapping_mul(population),
            ..Counts::default()
        };
        if generation > 0 {
            counts.births = count_lanes::<V, SIDE, true, true>(pair, before, owned);
            if self.places[generation - 1].is_none() {
                counts.deaths = count_lanes::<V, SIDE, false, true>(pair, before, owned);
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

/// The owned cells that are `ALIVE` now, or dead; with `CHANGED`, only those that were not before.
///
/// Adders keep running ones, twos and fours in every lane, so only one vector in eight has its bits counted.
#[inline(always)]
fn count_lanes<V: Vector, const SIDE: usize, const ALIVE: bool, const CHANGED: bool>(
    now: &[[V; 2]],
    before: &[[V; 2]],
    owned: &[V],
) -> u64 {
    // A byte of `eights` must not overflow.
    debug_assert!(owned.len() <= 8 * 31);
    let ([mut ones, mut twos, mut fours], mut eights) = ([V::zeroed(); 3], V::zeroed());
    for ((now, before), owned) in
        now.as_chunks::<8>().0.iter().zip(before.as_chunks::<8>().0).zip(owned.as_chunks::<8>().0)
    {
        let mut cells = *owned;
        for (index, cells) in cells.iter_mut().enumerate() {
            let (now, before) = (now[index][SIDE], before[index][1 - SIDE]);
            *cells = *cells
                & if !CHANGED {
                    now
                } else if ALIVE {
                    now.and_not(before)
                } else {
                    before.and_not(now)
                };
        }
        let (a, b) = (carry(&mut ones, cells[0], cells[1]), carry(&mut ones, cells[2], cells[3]));
        let first_four = carry(&mut twos, a, b);
        let (a, b) = (carry(&mut ones, cells[4], cells[5]), carry(&mut ones, cells[6], cells[7]));
        eights = eights.add_bytes(carry(&mut fours, first_four, carry(&mut twos, a, b)).count_in_bytes());
    }
    let rest = fours
        .count_in_bytes()
        .shift_up(2)
        .add_bytes(twos.count_in_bytes().shift_up(1))
        .add_bytes(ones.count_in_bytes());
    8 * eights.sum_of_bytes() + rest.sum_of_bytes()
}

/// Adds `a` and `b` to `digit`, and returns what carries over.
#[inline(always)]
fn carry<V: Vector>(digit: &mut V, a: V, b: V) -> V {
    let sum = Sum::of(*digit, a, b);
    *digit = sum.ones;
    sum.twos
}
