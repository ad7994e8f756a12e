//! One generation of a line of vectors: the inner loop of every kernel that makes one row at a time.
//!
//! A *triple* is three vectors: some cells, in the middle, and their neighbours on either side of the line. Three
//! consecutive triples are thus the 3x3 blocks around the cells of the second:
//!
//! ```text
//! index     0   1   2  ...  len - 1
//!           .   .   .         .
//! cells     .   x   x  ...    .        x is computed; the first and the last triple are only read
//!           .   .   .         .
//! ```
//!
//! The line may run along a board's row or down it. A kernel says only where its triples come from and where the
//! results go, in two closures that must be `#[inline(always)]`. Each triple is read once, and before the result for
//! its index is given, so a kernel can step its cells in place.

use super::{AnyRule, Life, Sum, SumCircuit};
use crate::simd::Vector;

/// A rule, in the form that steps a line of triples.
pub(super) trait TripleCircuit {
    /// Gives `put` each index from 1 to `len - 2`, with the next generation of its cells.
    fn step_triples<V: Vector>(
        &mut self,
        len: usize,
        triple_at: impl FnMut(usize) -> [V; 3],
        put: impl FnMut(usize, V),
    );
}

impl TripleCircuit for Life {
    #[inline(always)]
    fn step_triples<V: Vector>(
        &mut self,
        len: usize,
        triple_at: impl FnMut(usize) -> [V; 3],
        put: impl FnMut(usize, V),
    ) {
        step_triples_by_sums(self, len, triple_at, put);
    }
}

impl TripleCircuit for AnyRule {
    #[inline(always)]
    fn step_triples<V: Vector>(
        &mut self,
        len: usize,
        triple_at: impl FnMut(usize) -> [V; 3],
        mut put: impl FnMut(usize, V),
    ) {
        for (index, &[next, ..]) in self.next_of_triples(len, triple_at).iter().enumerate() {
            put(index + 1, next);
        }
    }
}

/// [`TripleCircuit::step_triples`] for a circuit that needs only the sum of each triple, which is made once.
#[inline(always)]
pub(crate) fn step_triples_by_sums<V: Vector>(
    circuit: &impl SumCircuit<V>,
    len: usize,
    mut triple_at: impl FnMut(usize) -> [V; 3],
    mut put: impl FnMut(usize, V),
) {
    let (first, second) = (triple_at(0), triple_at(1));
    let mut before = Sum::of(first[0], first[1], first[2]);
    let mut own = Sum::of(second[0], second[1], second[2]);
    let mut cells = second[1];
    for index in 2..len {
        let triple = triple_at(index);
        let after = Sum::of(triple[0], triple[1], triple[2]);
        put(index - 1, circuit.next_cell([before, own, after], cells));
        (before, own, cells) = (own, after, triple[1]);
    }
}

/// For rows of one word each, with the leftmost cell as the lowest bit: each cell between its west and east neighbours.
#[inline(always)]
pub(super) fn triple_across<V: Vector>(rows: V) -> [V; 3] {
    [rows.shift_up(1), rows, rows.shift_down(1)]
}
