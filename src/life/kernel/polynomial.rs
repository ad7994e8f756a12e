//! One circuit for all Life-like rules. It takes twice the gates of a rule's own, but keeps them in registers, which an
//! interpreter cannot.
//!
//! It counts all nine cells, in bits n0 to n3, and evaluates the rule as a polynomial over GF(2) in those bits and the
//! cell, whose coefficients are all zeros or all ones.

use std::sync::atomic::{Ordering, compiler_fence};

use super::circuit::{OnSums, Sum, sweep_plainly};
use crate::{
    life::Rule,
    simd::{Vector, program::Rows},
};

/// So many results are made at a time.
const STRETCH: usize = 32;

/// For the terms 1, n1, n2, n1 n2 and n3: the coefficients of 1, cell, n0 and cell n0.
#[derive(Clone, Copy)]
pub(super) struct Polynomial([[u8; 4]; 5]);

impl Polynomial {
    /// `None` unless the rule is Life-like.
    pub fn of(rule: Rule) -> Option<Self> {
        let byte_of = |monomial: usize| if coefficient_of(rule, monomial as u32) { 0xff } else { 0 };
        let term_of = |term: usize| std::array::from_fn(|factor| byte_of(4 * term + factor));
        rule.is_life_like().then(|| Self(std::array::from_fn(term_of)))
    }

    #[inline(always)]
    fn terms<V: Vector>(&self) -> Terms<V> {
        let mut terms = [[V::zeroed(); 4]; 5];
        for (term, &byte) in terms.as_flattened_mut().iter_mut().zip(self.0.as_flattened()) {
            *term = V::splat(byte);
        }
        Terms(terms)
    }

    /// As [`super::Life::sweep`]. Two rows at once share gates, and need no copy.
    #[inline(always)]
    pub fn sweep_pairs<V: Vector>(&self, upper: &mut [[V; 2]], lower: &[[V; 2]]) {
        sweep_plainly(&self.terms(), upper, lower);
    }

    /// Writes each result over the first row, in the middle one of its three columns.
    #[inline(always)]
    pub fn sweep<V: Vector>(&self, cells: &mut [V], Rows { starts, stride, results }: Rows) {
        let terms = self.terms();
        let [top, middle, bottom] = starts;
        let mut columns = [[V::zeroed(); 3]; STRETCH + 2];
        let mut made = [V::zeroed(); STRETCH];
        let mut overwritten = cells[top];
        for first in (0..results).step_by(STRETCH) {
            let count = (results - first).min(STRETCH);
            for (index, column) in columns[..count + 2].iter_mut().enumerate() {
                let at = (first + index) * stride;
                *column = [cells[top + at], cells[middle + at], cells[bottom + at]];
            }
            columns[0][0] = overwritten;
            overwritten = columns[count][0];
            sweep_stretch(&terms, &columns, &mut made[..count]);
            for (index, &result) in made[..count].iter().enumerate() {
                cells[top + (first + index + 1) * stride] = result;
            }
        }
    }
}

/// This loop checks no index, or the portable kernel's words would not become vectors.
#[inline(always)]
fn sweep_stretch<V: Vector>(terms: &Terms<V>, columns: &[[V; 3]; STRETCH + 2], made: &mut [V]) {
    let [first, second, rest @ ..] = columns;
    let mut before = Sum::of(first[0], first[1], first[2]);
    let (mut own, mut cell) = (Sum::of(second[0], second[1], second[2]), second[1]);
    for (result, &[above, level, below]) in made.iter_mut().zip(rest) {
        let after = Sum::of(above, level, below);
        *result = terms.next_cell([before, own, after], cell);
        // Without this the compiler puts words of two columns into one vector, and has to shuffle them.
        compiler_fence(Ordering::SeqCst);
        (before, own, cell) = (own, after, level);
    }
}

/// The coefficient of the product of the variables in `monomial`: bit 0 is the cell, and the rest the count.
fn coefficient_of(rule: Rule, monomial: u32) -> bool {
    let value = |inputs: u32| rule.next(inputs & 1 == 1, (inputs >> 1).wrapping_sub(inputs & 1));
    let by_subsets = |monomial: u32| {
        (0..=monomial).filter(|&inputs| inputs & !monomial == 0 && value(inputs)).count() % 2 == 1
    };
    // With n3, n0 implies the cell, so the coefficients of n0 and of cell n0 act as one.
    by_subsets(monomial) ^ (monomial == 0b10011 && by_subsets(0b10010))
}

/// A [`Polynomial`]'s coefficients, each in all lanes.
struct Terms<V>([[V; 4]; 5]);

impl<V: Vector> OnSums<V> for Terms<V> {
    #[inline(always)]
    fn next_cell(&self, [a, b, c]: [Sum<V>; 3], cell: V) -> V {
        let Self(terms) = self;
        let (ones, twos) = (Sum::of(a.p, b.p, c.p), Sum::of(a.q, b.q, c.q));
        let (n0, n1) = (ones.p, ones.q ^ twos.p);
        let carry = ones.q & twos.p;
        let (n2, n3) = (carry ^ twos.q, carry & twos.q);
        let low = n1 & term(terms[1], cell, n0) ^ term(terms[0], cell, n0);
        let high = n1 & term(terms[3], cell, n0) ^ term(terms[2], cell, n0);
        let [one, of_cell, _, of_n0] = terms[4];
        let crowded = n0 & of_n0 ^ cell & of_cell ^ one;
        n3 & crowded ^ n2 & high ^ low
    }
}

#[inline(always)]
fn term<V: Vector>([one, of_cell, of_n0, of_both]: [V; 4], cell: V, n0: V) -> V {
    n0 & (cell & of_both ^ of_n0) ^ cell & of_cell ^ one
}
