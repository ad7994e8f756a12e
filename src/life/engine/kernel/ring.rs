//! The wavefront: a chain of rolling buffers that takes one panel through many generations in one pass over its
//! rows. A *panel* is as many of a board's columns as fit in the cache, and a *band* is the rows that one thread does.
//!
//! Each generation lies one row lower than the one before, and overwrites it. So T generations compute nothing twice,
//! except for T rows at the ends of a band and T cells at the sides of a panel.
//!
//! Rows go in pairs. At generation g, pair p holds rows 2p + g and 2p + g + 1 of those fed in. So a circuit
//! reads pairs p and p + 1 of one generation, and writes the next over pair p:
//!
//! ```text
//! pair            lo - T ............... lo - 1   lo ....... hi
//! before a step   generation T - 1 ..... 0        new rows
//! after it        done: T ... T   T - 1 ..................... 0
//! ```

use std::ops::Range;

use super::{AnyRule, Life, PanelCounter, Walls, Wrap, borders::Guards, lanes};
use crate::simd::{Task, Vector, program::ThreeRows};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct RingShape {
    pub lanes: usize,
    /// Vectors in a row.
    pub vectors: usize,
    /// The generations of a pass, which is T above.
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

/// Where a panel's rows come from and go to, as PBM bytes. Rows count from the start of one [`FeedRing`].
pub(crate) trait PanelIo {
    fn fetch(&mut self, row: usize, bytes: &mut [u8]);
    fn deliver(&mut self, row: usize, bytes: &[u8]);
}

/// Feeds `pairs` more pairs to a ring. For each pair after the first `depth`, a finished one comes out.
pub(crate) struct FeedRing<'a> {
    pub ring: Ring<'a>,
    pub pairs: usize,
    /// B3/S23 has none, as it has a circuit of its own.
    pub any_rule: Option<AnyRule>,
    pub walls: Walls<'a>,
    pub wrap: &'a Wrap,
    pub counter: Option<PanelCounter<'a>>,
    pub io: &'a mut dyn PanelIo,
}

impl Task for FeedRing<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(mut self) {
        match self.any_rule.take() {
            None => self.run_with::<V>(&mut Life),
            Some(mut any_rule) => self.run_with::<V>(&mut any_rule),
        }
    }
}

/// A rule, in the form that makes two rows at once.
trait PairCircuit {
    /// Takes the pairs that start at these `places` of the ring, and writes the next generation of their middle two rows
    /// over the first. Each has so many `vectors` between its guards.
    fn step_pair<V: Vector>(&mut self, ring: &mut [[V; 2]], places: [usize; 2], vectors: usize);
}

impl PairCircuit for Life {
    #[inline(always)]
    fn step_pair<V: Vector>(&mut self, ring: &mut [[V; 2]], places: [usize; 2], vectors: usize) {
        let [upper, lower] = pairs_at(ring, places, vectors);
        Self::step_pair(upper, lower);
    }
}

impl PairCircuit for AnyRule {
    #[inline(always)]
    fn step_pair<V: Vector>(&mut self, ring: &mut [[V; 2]], [upper, lower]: [usize; 2], vectors: usize) {
        if let Some(polynomial) = &self.polynomial {
            let [upper, lower] = pairs_at(ring, [upper, lower], vectors);
            return polynomial.step_pair(upper, lower);
        }
        for starts in [[2 * upper, 2 * upper + 1, 2 * lower], [2 * upper + 1, 2 * lower, 2 * lower + 1]] {
            self.step_row(ring.as_flattened_mut(), ThreeRows { starts, stride: 2, results: vectors });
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

impl FeedRing<'_> {
    #[inline(always)]
    fn run_with<V: Vector>(self, circuit: &mut impl PairCircuit) {
        let Ring { shape, bytes, first_row, fed_pairs } = self.ring;
        let stride = shape.stride();
        let (ring, rest) = bytemuck::cast_slice_mut::<u8, [V; 2]>(bytes).split_at_mut(shape.pairs() * stride);
        let (overwritten, rest) = rest.split_at_mut(shape.vectors);
        let (between, staging) = rest[..shape.vectors].as_flattened_mut().split_at_mut(shape.vectors);
        let mut wave = Wavefront {
            shape,
            stride,
            first_row,
            ring,
            overwritten,
            between,
            staging: bytemuck::cast_slice_mut(staging),
            walls: self.walls,
            guards: Guards::new(self.wrap, shape.vectors),
            counter: self.counter,
            io: self.io,
        };
        let end = fed_pairs + self.pairs;
        for low in (fed_pairs..end).step_by(shape.step_pairs) {
            let high = end.min(low + shape.step_pairs);
            for index in low..high {
                wave.take_in(index, 2 * (index - fed_pairs));
            }
            wave.step(low..high, circuit);
            for index in low.max(shape.depth)..high {
                wave.give_out(index - shape.depth, 2 * (index - fed_pairs));
            }
        }
    }
}

/// A ring as vectors, with all that a [`FeedRing`] needs. A pair's *place* is its first column in `ring`.
struct Wavefront<'a, V> {
    shape: RingShape,
    stride: usize,
    first_row: i64,
    ring: &'a mut [[V; 2]],
    /// The cells that the last pair of new rows replaced, if that is counted.
    overwritten: &'a mut [[V; 2]],
    /// A row that is halfway between bytes and lanes.
    between: &'a mut [V],
    /// A row as bytes.
    staging: &'a mut [u8],
    walls: Walls<'a>,
    guards: Guards<V>,
    counter: Option<PanelCounter<'a>>,
    io: &'a mut dyn PanelIo,
}

impl<V: Vector> Wavefront<'_, V> {
    #[inline(always)]
    fn place_of(&self, index: usize) -> usize {
        index % self.shape.pairs() * self.stride
    }

    #[inline(always)]
    fn place_below(&self, place: usize) -> usize {
        if place + self.stride == self.ring.len() { 0 } else { place + self.stride }
    }

    #[inline(always)]
    fn place_above(&self, place: usize) -> usize {
        if place == 0 { self.ring.len() - self.stride } else { place - self.stride }
    }

    /// Fills pair `index` with `row` and the next, which it fetches.
    #[inline(always)]
    fn take_in(&mut self, index: usize, row: usize) {
        let vectors = self.shape.vectors;
        let place = self.place_of(index);
        let pair = &mut self.ring[place..][..vectors + 2];
        let cells = &mut pair[1..=vectors];
        for side in 0..2 {
            self.io.fetch(row + side, self.staging);
            lanes::from_bytes(self.staging, self.between, cells, side);
        }
        if let Some(counter) = &mut self.counter {
            let band_row = self.first_row + 2 * index as i64;
            counter.count::<V, 0>(0, band_row, cells, cells);
            counter.count::<V, 1>(0, band_row + 1, cells, cells);
        }
        self.guards.set(pair);
    }

    /// Delivers pair `index` as `row` and the next.
    #[inline(always)]
    fn give_out(&mut self, index: usize, row: usize) {
        let cells = &self.ring[self.place_of(index)..][1..=self.shape.vectors];
        for side in 0..2 {
            lanes::to_bytes(cells, side, self.between, self.staging);
            self.io.deliver(row + side, self.staging);
        }
    }

    /// Makes all that the `new` pairs allow, of every generation.
    #[inline(always)]
    fn step(&mut self, new: Range<usize>, circuit: &mut impl PairCircuit) {
        let mut top = self.place_of(new.start);
        for generation in 1..=self.shape.depth.min(new.end - 1) {
            if generation <= new.start {
                top = self.place_above(top);
            }
            let indices = new.start.saturating_sub(generation)..new.end - generation;
            let mut place = top;
            for index in indices.clone() {
                let below = self.place_below(place);
                let row = self.first_row + (2 * index + generation) as i64;
                if !self.walls.are_beyond(row) {
                    self.step_pair([place, below], row, generation, circuit);
                }
                place = below;
            }
            // If a pair's guards were set straight after its step, they would wait for its last gates and delay the next.
            let mut place = top;
            for _ in indices {
                self.guards.set(&mut self.ring[place..][..self.shape.vectors + 2]);
                place = self.place_below(place);
            }
        }
    }

    /// Makes `generation` of the band's `row` and the next, from the pairs at two `places` and over the first.
    #[inline(always)]
    fn step_pair(&mut self, places: [usize; 2], row: i64, generation: usize, circuit: &mut impl PairCircuit) {
        let vectors = self.shape.vectors;
        let counter = self.counter.as_mut().filter(|counter| counter.places[generation].is_some());
        if counter.is_some() {
            for (kept, column) in self.overwritten.iter_mut().zip(&self.ring[places[0] + 1..]) {
                kept[1] = column[1];
            }
        }
        circuit.step_pair(self.ring, places, vectors);
        let [upper, lower] = pairs_at(self.ring, places, vectors);
        let made = &mut upper[1..=vectors];
        self.walls.clear(row, made);
        if let Some(counter) = counter {
            counter.count::<V, 0>(generation, row, made, self.overwritten);
            counter.count::<V, 1>(generation, row + 1, made, &lower[1..=vectors]);
        }
    }
}
