//! The circuit of B3/S23. Every lane of a vector is a cell of its own, so nothing here shifts.
//!
//! A cell's 3x3 block is three columns of three. The circuit adds up each column once, and makes a cell
//! from three sums. Rows and columns may swap roles, since the rule is symmetric.

use std::sync::atomic::{Ordering, compiler_fence};

use crate::simd::Vector;

/// The sum of three cells, as `p + 2q`.
#[derive(Clone, Copy)]
pub(crate) struct Sum<V> {
    pub(super) p: V,
    pub(super) q: V,
}

impl<V: Vector> Sum<V> {
    /// Sums that differ only in `w` share their first two gates.
    #[inline(always)]
    pub fn of(w: V, x: V, y: V) -> Self {
        if V::HAS_TERNARY {
            return Self { p: V::ternary::<0x96>(w, x, y), q: V::ternary::<0xe8>(w, x, y) };
        }
        let (odd, both) = (x ^ y, x & y);
        Self { p: odd ^ w, q: both | odd & w }
    }

    /// For a column of four cells: the sums about the second and about the third.
    #[inline(always)]
    fn of_column([w, x]: [V; 2], [y, z]: [V; 2]) -> [Self; 2] {
        [Self::of(w, x, y), Self::of(z, x, y)]
    }
}

/// A circuit that needs only a cell and the sums of its block's three columns.
pub(super) trait OnSums<V> {
    fn next_cell(&self, sums: [Sum<V>; 3], cell: V) -> V;
}

/// As [`Life::sweep`], for any such circuit.
#[inline(always)]
pub(super) fn sweep_plainly<V: Vector>(circuit: &impl OnSums<V>, upper: &mut [[V; 2]], lower: &[[V; 2]]) {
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

/// B3/S23, in 15.5 gates of two inputs a cell, or 8 gates of three.
pub(crate) struct Life;

impl<V: Vector> OnSums<V> for Life {
    #[inline(always)]
    fn next_cell(&self, [a, b, c]: [Sum<V>; 3], cell: V) -> V {
        Self::next(a, b, c, cell)
    }
}

/// Of four consecutive column sums A, B, C and D, the cells at B and C share the gates on B and C.
/// This is the state of a row that has come as far as a B.
#[derive(Clone, Copy)]
struct AtB<V> {
    a_q: V,
    b: Sum<V>,
    ab_differ: V,
}

/// The state of a row that has come as far as a C.
#[derive(Clone, Copy)]
struct AtC<V> {
    s: V,
    t: V,
    g: V,
    bc_differ: V,
    c: Sum<V>,
}

impl<V: Vector> AtB<V> {
    #[inline(always)]
    fn new(a: Sum<V>, b: Sum<V>) -> Self {
        Self { a_q: a.q, b, ab_differ: a.p ^ b.p }
    }

    /// Moves on to `c`, which gives the next state of the `cell` at B.
    #[inline(always)]
    fn step(self, c: Sum<V>, cell: V) -> (V, AtC<V>) {
        let at_c = AtC::new(self.b, c);
        (at_c.decide(self.ab_differ, self.ab_differ ^ c.p, self.a_q, cell), at_c)
    }
}

impl<V: Vector> AtC<V> {
    #[inline(always)]
    fn new(b: Sum<V>, c: Sum<V>) -> Self {
        let s = b.q ^ c.q;
        Self { s, t: s ^ b.p, g: b.q & c.q, bc_differ: b.p ^ c.p, c }
    }

    /// Moves on to `d`, which is the next B, and gives the next state of the `cell` at C.
    #[inline(always)]
    fn step(self, d: Sum<V>, cell: V) -> (V, AtB<V>) {
        let at_b = AtB::new(self.c, d);
        (self.decide(at_b.ab_differ, self.bc_differ ^ d.p, d.q, cell), at_b)
    }

    /// The block's third column is the outer one: A or D. `odd` is the parity of all nine cells.
    #[inline(always)]
    fn decide(self, outer_differs: V, odd: V, outer_q: V, cell: V) -> V {
        let mixed = outer_differs | self.bc_differ;
        let may_live = ((self.t | mixed) ^ self.g) & (odd | cell);
        let must_die = mixed ^ self.s ^ outer_q;
        may_live.and_not(must_die)
    }
}

impl Life {
    /// The next state of `cell`, from the sums of the column before it, its own, and the one after it.
    #[inline(always)]
    pub fn next<V: Vector>(a: Sum<V>, b: Sum<V>, c: Sum<V>, cell: V) -> V {
        if !V::HAS_TERNARY {
            return AtB::new(a, b).step(c, cell).0;
        }
        let odd = V::ternary::<0x96>(a.p, b.p, c.p);
        let mixed = V::ternary::<0x7e>(a.p, b.p, odd);
        let t2 = V::ternary::<0x48>(a.q, b.p, c.q);
        let t3 = V::ternary::<0x1a>(b.q, t2, mixed);
        V::ternary::<0x54>(cell, odd, V::ternary::<0xd6>(a.q, c.q, t3))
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
    pub fn sweep<V: Vector>(upper: &mut [[V; 2]], lower: &[[V; 2]]) {
        if V::HAS_TERNARY {
            return sweep_plainly(&Self, upper, lower);
        }
        let a = Sum::of_column(upper[0], lower[0]);
        let b = Sum::of_column(upper[1], lower[1]);
        let mut top = AtB::new(a[0], b[0]);
        let mut bottom = AtC::new(a[1], b[1]);
        #[cfg(target_arch = "x86_64")]
        if let Some(has_avx2) = V::AVX2 {
            let top = [top.a_q, top.b.p, top.b.q, top.ab_differ];
            let bottom = [bottom.s, bottom.t, bottom.g, bottom.bc_differ, bottom.c.p, bottom.c.q];
            return crate::simd::life_loop(has_avx2, top, bottom, &mut upper[1..], &lower[1..]);
        }
        let ([_, behind, upper @ ..], [_, behind_lower, lower @ ..]) = (upper, lower) else {
            return;
        };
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
        life::Rule,
        simd::{Isa, Task},
    };

    /// Sweeps every pattern of 4x4 cells, a lane each, and holds the middle four against the rule.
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
                Life::sweep(&mut upper, &lower);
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
