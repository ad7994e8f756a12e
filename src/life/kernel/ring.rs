//! The wavefront: a chain of rolling buffers that takes one panel through many generations in one sweep.
//!
//! Rows go in pairs. At generation g, pair p holds rows 2p + g and 2p + g + 1 of those fed in. So a circuit
//! reads pairs p and p + 1 of one generation, and writes the next over pair p:
//!
//! ```text
//! pair            lo - T ............... lo - 1   lo ....... hi
//! before a step   generation T - 1 ..... 0        new rows
//! after it        done: T ... T   T - 1 ..................... 0
//! ```
//!
//! A pair has a guard column at each end: the column at the other end, moved by one lane.

use super::{AnyRule, Counter, Life, Mask, lanes};
use crate::simd::{Task, Vector, program::Rows};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct RingShape {
    pub lanes: usize,
    /// Vectors in a row.
    pub vectors: usize,
    pub depth: usize,
    /// Pairs that go through the generations together, and so should fit in a cache.
    pub step_pairs: usize,
}

impl RingShape {
    fn pairs(self) -> usize {
        self.depth + self.step_pairs
    }

    /// Columns from one pair to the next. A store stalls a later load that is a multiple of 4 KiB away.
    fn stride(self) -> usize {
        let column_bytes = self.lanes / 4;
        (self.vectors + 2..)
            .find(|columns| (512..=3584).contains(&(columns * column_bytes % 4096)))
            .unwrap_or(0)
    }

    /// The ring, and two more pairs of working space; in whole cache lines.
    pub fn bytes(self) -> usize {
        ((self.pairs() + 2) * self.stride() * self.lanes / 4).next_multiple_of(64)
    }
}

/// A panel's rows in flight.
pub(crate) struct Ring<'a> {
    pub shape: RingShape,
    /// [`RingShape::bytes`] of them, aligned to a cache line.
    pub bytes: &'a mut [u8],
    /// The band's number for the first row that was fed.
    pub first_row: i64,
    pub fed_pairs: usize,
}

/// Cells that must stay dead. One dead cell is wall enough, if it is cleared in every generation.
pub(crate) struct Walls<'a> {
    /// Whether the two ends of a row are neighbours.
    pub wraps: bool,
    /// The vectors with a wall in them, and the columns that may live.
    pub columns: Option<(&'a [usize], &'a Mask)>,
    /// The band's rows with a wall in them, each with the columns that may live there.
    pub rows: &'a [(i64, Mask)],
}

/// Where a panel's rows come from and go to, as PBM bytes. Rows count from the start of one [`Feed`].
pub(crate) trait Traffic {
    fn fetch(&mut self, row: usize, bytes: &mut [u8]);
    fn deliver(&mut self, row: usize, bytes: &[u8]);
}

/// Feeds `pairs` more pairs to a ring. For each pair after the first `depth`, a finished one comes out.
pub(crate) struct Feed<'a> {
    pub ring: Ring<'a>,
    pub pairs: usize,
    /// B3/S23 has none, as it has a circuit of its own.
    pub any_rule: Option<AnyRule>,
    pub walls: Walls<'a>,
    pub counter: Option<Counter<'a>>,
    pub traffic: &'a mut dyn Traffic,
}

impl Task for Feed<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(mut self) {
        match self.any_rule.take() {
            None => self.run_with::<V>(&mut Life),
            Some(mut any_rule) => self.run_with::<V>(&mut any_rule),
        }
    }
}

trait PairCircuit {
    /// Takes the pairs that start at these `places` of the ring, and writes the next generation of their middle two rows
    /// over the first. Each has so many `vectors` between its guards.
    fn sweep_pairs<V: Vector>(&mut self, ring: &mut [[V; 2]], places: [usize; 2], vectors: usize);
}

impl PairCircuit for Life {
    #[inline(always)]
    fn sweep_pairs<V: Vector>(&mut self, ring: &mut [[V; 2]], places: [usize; 2], vectors: usize) {
        let [upper, lower] = pairs_at(ring, places, vectors);
        Self::sweep(upper, lower);
    }
}

impl PairCircuit for AnyRule {
    #[inline(always)]
    fn sweep_pairs<V: Vector>(&mut self, ring: &mut [[V; 2]], [upper, lower]: [usize; 2], vectors: usize) {
        if let Some(polynomial) = &self.polynomial {
            let [upper, lower] = pairs_at(ring, [upper, lower], vectors);
            return polynomial.sweep_pairs(upper, lower);
        }
        for starts in [[2 * upper, 2 * upper + 1, 2 * lower], [2 * upper + 1, 2 * lower, 2 * lower + 1]] {
            self.sweep(ring.as_flattened_mut(), Rows { starts, stride: 2, results: vectors });
        }
    }
}

#[inline(always)]
fn pairs_at<V>(ring: &mut [[V; 2]], [upper, lower]: [usize; 2], vectors: usize) -> [&mut [[V; 2]]; 2] {
    let Ok(pairs) = ring.get_disjoint_mut([upper..upper + vectors + 2, lower..lower + vectors + 2]) else {
        unreachable!("a ring has at least two pairs")
    };
    pairs
}

impl Feed<'_> {
    #[inline(always)]
    fn run_with<V: Vector>(self, circuit: &mut impl PairCircuit) {
        let Self {
            ring: Ring { shape, bytes, first_row, fed_pairs },
            pairs,
            walls,
            mut counter,
            traffic,
            ..
        } = self;
        let (vectors, stride, ring_pairs) = (shape.vectors, shape.stride(), shape.pairs());
        let (ring, rest) = bytemuck::cast_slice_mut::<u8, [V; 2]>(bytes).split_at_mut(ring_pairs * stride);
        let (overwritten, rest) = rest.split_at_mut(vectors);
        let (between, staging) = rest[..vectors].as_flattened_mut().split_at_mut(vectors);
        let staging: &mut [u8] = bytemuck::cast_slice_mut(staging);
        let guards = Guards::new(&walls);

        for low in (fed_pairs..fed_pairs + pairs).step_by(shape.step_pairs) {
            let high = (low + shape.step_pairs).min(fed_pairs + pairs);
            for index in low..high {
                let pair = &mut ring[index % ring_pairs * stride..][..vectors + 2];
                for side in 0..2 {
                    traffic.fetch(2 * (index - fed_pairs) + side, staging);
                    lanes::from_bytes(staging, between, &mut pair[1..=vectors], side);
                }
                if let Some(counter) = &mut counter {
                    let (row, pair) = (first_row + 2 * index as i64, &pair[1..=vectors]);
                    counter.count::<V, 0>(0, row, pair, pair);
                    counter.count::<V, 1>(0, row + 1, pair, pair);
                }
                guards.set(pair);
            }

            let mut first_at = low % ring_pairs * stride;
            for generation in 1..=shape.depth.min(high - 1) {
                if generation <= low {
                    first_at = if first_at == 0 { ring.len() } else { first_at } - stride;
                }
                let mut counter = counter.as_mut().filter(|counter| counter.places[generation].is_some());
                let mut at = first_at;
                for index in low.saturating_sub(generation)..high - generation {
                    let below = if at + stride == ring.len() { 0 } else { at + stride };
                    let row = first_row + (2 * index + generation) as i64;
                    if counter.is_some() {
                        for (kept, column) in overwritten.iter_mut().zip(&ring[at + 1..]) {
                            kept[1] = column[1];
                        }
                    }
                    circuit.sweep_pairs(ring, [at, below], vectors);
                    let [upper, lower] = pairs_at(ring, [at, below], vectors);
                    walls.clear(row, &mut upper[1..=vectors]);
                    guards.set(upper);
                    if let Some(counter) = &mut counter {
                        counter.count::<V, 0>(generation, row, &upper[1..=vectors], overwritten);
                        counter.count::<V, 1>(generation, row + 1, &upper[1..=vectors], &lower[1..=vectors]);
                    }
                    at = below;
                }
            }

            for index in low.max(shape.depth)..high {
                let pair = &ring[(index - shape.depth) % ring_pairs * stride..][1..=vectors];
                for side in 0..2 {
                    lanes::to_bytes(pair, side, between, staging);
                    traffic.deliver(2 * (index - fed_pairs) + side, staging);
                }
            }
        }
    }
}

impl Walls<'_> {
    /// `pair` holds `row` and the next.
    #[inline(always)]
    fn clear<V: Vector>(&self, row: i64, pair: &mut [[V; 2]]) {
        if let Some((vectors, inside)) = self.columns {
            let inside = inside.vectors::<V>();
            for &index in vectors {
                pair[index] = [pair[index][0] & inside[index], pair[index][1] & inside[index]];
            }
        }
        for (wall, inside) in self.rows {
            if let side @ 0..2 = wall - row {
                for (column, &inside) in pair.iter_mut().zip(inside.vectors()) {
                    column[side as usize] = column[side as usize] & inside;
                }
            }
        }
    }
}

/// The lanes that each guard keeps: all of them, or all but the one that came round from the other end.
struct Guards<V> {
    left: V,
    right: V,
}

impl<V: Vector> Guards<V> {
    #[inline(always)]
    fn new(walls: &Walls) -> Self {
        let mut left = V::splat(0xff);
        bytemuck::bytes_of_mut(&mut left)[0] ^= u8::from(!walls.wraps);
        Self { left, right: left.rotate_down() }
    }

    #[inline(always)]
    fn set(&self, pair: &mut [[V; 2]]) {
        if let [left, first, .., last, right] = pair {
            *left = [last[0].rotate_up() & self.left, last[1].rotate_up() & self.left];
            *right = [first[0].rotate_down() & self.right, first[1].rotate_down() & self.right];
        }
    }
}
