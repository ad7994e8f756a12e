//! One circuit of 54 gates for all Life-like rules. That is twice the gates of a rule's own network, but their values
//! stay in registers, which those of an interpreter cannot.
//!
//! It counts all nine cells, in bits n0 to n3. The rule is a polynomial over GF(2) in those bits and the cell: an
//! exclusive or of ands. Only its coefficients depend on the rule, and each is a vector of all zeros or all ones.

use std::sync::atomic::{Ordering, compiler_fence};

use super::{
    circuit::{Sum, SumCircuit, step_pair_by_sums},
    step_triples_by_sums,
};
use crate::{
    life::model::rule::Rule,
    simd::{Vector, program::ThreeRows},
};

/// So many results are made at a time.
const STRETCH: usize = 32;

/// For the terms 1, n1, n2, n1 n2 and n3: the coefficients of 1, cell, n0 and cell n0.
#[derive(Clone, Copy)]
pub(crate) struct Polynomial([[u8; 4]; 5]);

impl Polynomial {
    /// `None` unless the rule is Life-like.
    pub fn of(rule: Rule) -> Option<Self> {
        let byte_of = |monomial: usize| if coefficient_of(rule, monomial as u32) { 0xff } else { 0 };
        let term_of = |term: usize| std::array::from_fn(|factor| byte_of(4 * term + factor));
        rule.is_life_like().then(|| Self(std::array::from_fn(term_of)))
    }

    /// The circuit for one kind of vector.
    #[inline(always)]
    pub fn terms<V: Vector>(&self) -> Terms<V> {
        let mut terms = [[V::zeroed(); 4]; 5];
        for (term, &byte) in terms.as_flattened_mut().iter_mut().zip(self.0.as_flattened()) {
            *term = V::splat(byte);
        }
        Terms(terms)
    }

    /// As [`super::Life::step_pair`]. Two rows at once share gates, and need no copy.
    #[inline(always)]
    pub fn step_pair<V: Vector>(&self, upper: &mut [[V; 2]], lower: &[[V; 2]]) {
        step_pair_by_sums(&self.terms(), upper, lower);
    }

    /// As [`AnyRule::step_row`](super::AnyRule::step_row).
    #[inline(always)]
    pub fn step_row<V: Vector>(&self, cells: &mut [V], ThreeRows { starts, stride, results }: ThreeRows) {
        let terms = self.terms();
        let [top, middle, bottom] = starts;
        let mut columns = [[V::zeroed(); 3]; STRETCH + 2];
        let mut made = [V::zeroed(); STRETCH + 2];
        let mut overwritten = cells[top];
        for first in (0..results).step_by(STRETCH) {
            let count = (results - first).min(STRETCH);
            for (index, column) in columns[..count + 2].iter_mut().enumerate() {
                let at = (first + index) * stride;
                *column = [cells[top + at], cells[middle + at], cells[bottom + at]];
            }
            columns[0][0] = overwritten;
            overwritten = columns[count][0];
            // The copies have a fixed size so that this loop checks no index. Otherwise the compiler would not turn the
            // portable kernel's words into vectors.
            step_triples_by_sums(
                &terms,
                count + 2,
                #[inline(always)]
                |index| columns[index],
                #[inline(always)]
                |index, next| {
                    made[index] = next;
                    // Without this the compiler puts words of two columns into one vector, and has to shuffle them.
                    compiler_fence(Ordering::SeqCst);
                },
            );
            for (index, &result) in made[1..count + 1].iter().enumerate() {
                cells[top + (first + index + 1) * stride] = result;
            }
        }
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
pub(crate) struct Terms<V>([[V; 4]; 5]);

impl<V: Vector> SumCircuit<V> for Terms<V> {
    #[inline(always)]
    fn next_cell(&self, [a, b, c]: [Sum<V>; 3], cell: V) -> V {
        let Self(terms) = self;
        let (of_ones, of_twos) = (Sum::of(a.ones, b.ones, c.ones), Sum::of(a.twos, b.twos, c.twos));
        let (n0, n1) = (of_ones.ones, of_ones.twos ^ of_twos.ones);
        let carry = of_ones.twos & of_twos.ones;
        let (n2, n3) = (carry ^ of_twos.twos, carry & of_twos.twos);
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
