//! The circuit of B3/S23. Every lane of a vector is a cell of its own, so nothing here shifts.
//!
//! A cell's 3x3 block is three columns of three. The circuit adds up each column once, and makes a cell
//! from three sums. Rows and columns may swap roles, since the rule is symmetric.
//!
//! Where two rows are made at once, and neighbouring cells share gates, a cell takes 15.5 gates of two inputs, or 8 of
//! the gates of three inputs that AVX-512 has. Most of them mean nothing on their own; the test tries every input.

use std::sync::atomic::{Ordering, compiler_fence};

use crate::simd::Vector;

/// The sum of three cells, as `ones + 2 * twos`.
#[derive(Clone, Copy)]
pub(crate) struct Sum<V> {
    pub ones: V,
    pub twos: V,
}

impl<V: Vector> Sum<V> {
    /// Sums that differ only in `w` share their first two gates.
    #[inline(always)]
    pub fn of(w: V, x: V, y: V) -> Self {
        if V::HAS_TERNARY {
            return Self { ones: V::ternary::<0x96>(w, x, y), twos: V::ternary::<0xe8>(w, x, y) };
        }
        let (odd, both) = (x ^ y, x & y);
        Self { ones: odd ^ w, twos: both | odd & w }
    }

    /// For a column of four cells: the sums about the second and about the third.
    #[inline(always)]
    fn of_column([w, x]: [V; 2], [y, z]: [V; 2]) -> [Self; 2] {
        [Self::of(w, x, y), Self::of(z, x, y)]
    }
}

/// A circuit that needs only a cell and the sums of its block's three columns.
pub(crate) trait SumCircuit<V> {
    fn next_cell(&self, sums: [Sum<V>; 3], cell: V) -> V;
}

/// As [`Life::step_pair`], for any such circuit.
#[inline(always)]
pub(super) fn step_pair_by_sums<V: Vector>(
    circuit: &impl SumCircuit<V>,
    upper: &mut [[V; 2]],
    lower: &[[V; 2]],
) {
    let ([first, behind, upper @ ..], [first_lower, behind_lower, lower @ ..]) = (upper, lower) else {
        return;
    };
    let (mut a, mut b) = (Sum::of_column(*first, *first_lower), Sum::of_column(*behind, *behind_lower));
    let (mut cells, mut behind) = ([behind[1], behind_lower[0]], behind);
    for ([left, right], [left_lower, right_lower]) in
        upper.as_chunks_mut().0.iter_mut().zip(lower.as_chunks().0)
    {
        let c = Sum::of_column(*left, *left_lower);
        *behind = [
            circuit.next_cell([a[0], b[0], c[0]], cells[0]),
            circuit.next_cell([a[1], b[1], c[1]], cells[1]),
        ];
        let d = Sum::of_column(*right, *right_lower);
        *left = [
            circuit.next_cell([b[0], c[0], d[0]], left[1]),
            circuit.next_cell([b[1], c[1], d[1]], left_lower[0]),
        ];
        (a, b, cells, behind) = (c, d, [right[1], right_lower[0]], right);
    }
}

/// B3/S23.
pub(crate) struct Life;

impl<V: Vector> SumCircuit<V> for Life {
    #[inline(always)]
    fn next_cell(&self, [a, b, c]: [Sum<V>; 3], cell: V) -> V {
        Self::next(a, b, c, cell)
    }
}

/// Of four consecutive column sums A, B, C and D, the cells at B and C share the gates on B and C.
/// This is the state of a row that has come as far as a B.
#[derive(Clone, Copy)]
struct AtB<V> {
    a_twos: V,
    b: Sum<V>,
    /// Whether the ones of A and B differ.
    ab_differ: V,
}

/// The state of a row that has come as far as a C.
#[derive(Clone, Copy)]
struct AtC<V> {
    twos_differ: V,
    twos_differ_xor_b: V,
    both_twos: V,
    /// Whether the ones of B and C differ.
    bc_differ: V,
    c: Sum<V>,
}

impl<V: Vector> AtB<V> {
    #[inline(always)]
    fn new(a: Sum<V>, b: Sum<V>) -> Self {
        Self { a_twos: a.twos, b, ab_differ: a.ones ^ b.ones }
    }

    /// Moves on to `c`, which gives the next state of the `cell` at B.
    #[inline(always)]
    fn step(self, c: Sum<V>, cell: V) -> (V, AtC<V>) {
        let at_c = AtC::new(self.b, c);
        (at_c.decide(self.ab_differ, self.ab_differ ^ c.ones, self.a_twos, cell), at_c)
    }
}

impl<V: Vector> AtC<V> {
    #[inline(always)]
    fn new(b: Sum<V>, c: Sum<V>) -> Self {
        let twos_differ = b.twos ^ c.twos;
        Self {
            twos_differ,
            twos_differ_xor_b: twos_differ ^ b.ones,
            both_twos: b.twos & c.twos,
            bc_differ: b.ones ^ c.ones,
            c,
        }
    }

    /// Moves on to `d`, which is the next B, and gives the next state of the `cell` at C.
    #[inline(always)]
    fn step(self, d: Sum<V>, cell: V) -> (V, AtB<V>) {
        let at_b = AtB::new(self.c, d);
        (self.decide(at_b.ab_differ, self.bc_differ ^ d.ones, d.twos, cell), at_b)
    }

    /// The block's third column is the outer one: A or D. `odd` is the parity of all nine cells.
    #[inline(always)]
    fn decide(self, outer_differs: V, odd: V, outer_twos: V, cell: V) -> V {
        let mixed = outer_differs | self.bc_differ;
        let may_live = ((self.twos_differ_xor_b | mixed) ^ self.both_twos) & (odd | cell);
        let must_die = mixed ^ self.twos_differ ^ outer_twos;
        may_live.and_not(must_die)
    }
}

impl Life {
    /// The next state of `cell`, from the sums of the column before it, its own, and the one after it.
    #[inline(always)]
    fn next<V: Vector>(a: Sum<V>, b: Sum<V>, c: Sum<V>, cell: V) -> V {
        if !V::HAS_TERNARY {
            return AtB::new(a, b).step(c, cell).0;
        }
        let odd = V::ternary::<0x96>(a.ones, b.ones, c.ones);
        let mixed = V::ternary::<0x7e>(a.ones, b.ones, odd);
        let t2 = V::ternary::<0x48>(a.twos, b.ones, c.twos);
        let t3 = V::ternary::<0x1a>(b.twos, t2, mixed);
        V::ternary::<0x54>(cell, odd, V::ternary::<0xd6>(a.twos, c.twos, t3))
    }

    /// [`Self::next`] for the `cells` at the middle two of four consecutive sums.
    #[inline(always)]
    pub fn next_two<V: Vector>([a, b, c, d]: [Sum<V>; 4], cells: [V; 2]) -> [V; 2] {
        if V::HAS_TERNARY {
            return [Self::next(a, b, c, cells[0]), Self::next(b, c, d, cells[1])];
        }
        let (at_b, at_c) = AtB::new(a, b).step(c, cells[0]);
        [at_b, at_c.step(d, cells[1]).0]
    }

    /// Takes four rows as two pairs, column by column, and writes the next generation of the middle two
    /// over `upper`. The number of columns is even, and at least two. The first and the last are only read.
    ///
    /// One row is at a B while the other is at a C. In step they would need more than 16 registers.
    #[inline(always)]
    pub fn step_pair<V: Vector>(upper: &mut [[V; 2]], lower: &[[V; 2]]) {
        if V::HAS_TERNARY {
            return step_pair_by_sums(&Self, upper, lower);
        }
        let ([first, behind, upper @ ..], [first_lower, behind_lower, lower @ ..]) = (upper, lower) else {
            return;
        };
        let (a, b) = (Sum::of_column(*first, *first_lower), Sum::of_column(*behind, *behind_lower));
        let (mut top, mut bottom) = (AtB::new(a[0], b[0]), AtC::new(a[1], b[1]));
        let (mut behind, mut behind_lower) = (behind, behind_lower);
        for ([left, right], [left_lower, right_lower]) in
            upper.as_chunks_mut().0.iter_mut().zip(lower.as_chunks().0)
        {
            // In each column the row at a C goes first, as its step frees two registers. The fences cost
            // nothing, and keep the compiler from starting on the next column while this one needs them all.
            let (top_between, bottom_between);
            let ([w, x], [y, z], top_cell) = (*left, *left_lower, behind[1]);
            (behind[1], bottom_between) = bottom.step(Sum::of(z, x, y), behind_lower[0]);
            (behind[0], top_between) = top.step(Sum::of(w, x, y), top_cell);
            compiler_fence(Ordering::SeqCst);
            let ([w, x], [y, z]) = (*right, *right_lower);
            (left[0], top) = top_between.step(Sum::of(w, x, y), left[1]);
            (left[1], bottom) = bottom_between.step(Sum::of(z, x, y), left_lower[0]);
            compiler_fence(Ordering::SeqCst);
            (behind, behind_lower) = (right, right_lower);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        life::model::rule::Rule,
        simd::{Isa, Task},
    };

    /// Steps every pattern of 4x4 cells, a lane each, and checks the middle four against the rule.
    struct EveryBlock;

    impl Task for EveryBlock {
        type Output = ();

        fn run<V: Vector>(self) {
            for first in (0..1 << 16).step_by(V::LANES) {
                let mut pairs = [[[V::zeroed(); 2]; 4]; 2];
                for (place, lane) in (0..16).flat_map(|place| (0..V::LANES).map(move |lane| (place, lane))) {
                    let (x, y) = (place % 4, place / 4);
                    bytemuck::bytes_of_mut(&mut pairs[y / 2][x][y % 2])[lane / 8] |=
                        (((first + lane) >> place & 1) as u8) << (lane % 8);
                }
                let [mut upper, lower] = pairs;
                Life::step_pair(&mut upper, &lower);
                for (lane, (x, y)) in
                    (0..V::LANES).flat_map(|lane| [(1, 1), (2, 1), (1, 2), (2, 2)].map(|place| (lane, place)))
                {
                    let block = (first + lane) >> (4 * (y - 1) + x - 1);
                    let made = bytemuck::bytes_of(&upper[x][y - 1])[lane / 8] >> (lane % 8) & 1 == 1;
                    assert_eq!(made, Rule::LIFE.next(block & 0x20 != 0, (block & 0x757).count_ones()));
                }
            }
        }
    }

    #[test]
    fn the_circuit_follows_its_rule_on_every_block() {
        for isa in Isa::available() {
            isa.run(EveryBlock);
        }
    }
}
