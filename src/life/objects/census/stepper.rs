//! Steps a patch under any rule, a block of rows at a time.

use std::sync::Arc;

use bytemuck::{bytes_of, cast_slice, cast_slice_mut, pod_read_unaligned};

use super::patch::CellPatch;
use crate::{
    life::{
        engine::kernel::{Life, Polynomial, Sum, SumCircuit, program_of, step_triples_by_sums},
        model::rule::Rule,
    },
    simd::{
        Isa, Task, Vector,
        program::{Interpreter, Program},
    },
};

/// The rows that are stepped together.
const BLOCK_ROWS: usize = 16;

/// A word of each of those rows, and of the row above and the row below.
type RowBlock = [u64; BLOCK_ROWS + 2];

/// A rule without B0. It needs no working space of its own, so threads can share it.
#[derive(Clone)]
pub(super) enum Stepper {
    Life,
    LifeLike(Polynomial),
    /// The program of the transposed rule, which is interpreted on words.
    Other(Arc<Program>),
    /// Every cell that is alive or beside a live one is alive next.
    Spreading,
}

impl Stepper {
    pub fn of(rule: Rule, isa: Isa) -> Self {
        if rule == Rule::LIFE {
            return Self::Life;
        }
        Polynomial::of(rule).map_or_else(|| Self::Other(program_of(rule.transposed(), isa)), Self::LifeLike)
    }

    /// Makes `next`, which has the same frame, the generation after `patch`. All beyond the frame counts as dead.
    pub fn step(&self, patch: &CellPatch, next: &mut CellPatch, isa: Isa) {
        isa.run(StepPatch { stepper: self, patch, next });
    }
}

/// The circuit of [`Stepper::Spreading`].
struct AnyAlive;

impl<V: Vector> SumCircuit<V> for AnyAlive {
    #[inline(always)]
    fn next_cell(&self, [a, b, c]: [Sum<V>; 3], _: V) -> V {
        a.ones | a.twos | b.ones | b.twos | c.ones | c.twos
    }
}

struct StepPatch<'a> {
    stepper: &'a Stepper,
    patch: &'a CellPatch,
    next: &'a mut CellPatch,
}

impl Task for StepPatch<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        match self.stepper {
            Stepper::Life => self.step_by_sums::<V>(&Life),
            Stepper::LifeLike(polynomial) => self.step_by_sums(&polynomial.terms::<V>()),
            Stepper::Spreading => self.step_by_sums::<V>(&AnyAlive),
            Stepper::Other(program) => self.interpret(&program.interpreter),
        }
    }
}

impl StepPatch<'_> {
    /// A vector holds consecutive rows. Its line of triples is the same vector a row higher, itself, and a row lower.
    #[inline(always)]
    fn step_by_sums<V: Vector>(self, circuit: &impl SumCircuit<V>) {
        let vector_rows = V::LANES / 64;
        self.step_blocks(
            #[inline(always)]
            |[west, own, east], next| {
                for first in (0..BLOCK_ROWS).step_by(vector_rows) {
                    step_triples_by_sums(
                        circuit,
                        3,
                        #[inline(always)]
                        |row| {
                            [
                                vector_at(west, first + row),
                                vector_at(own, first + row),
                                vector_at(east, first + row),
                            ]
                        },
                        #[inline(always)]
                        |_, cells| {
                            cast_slice_mut(&mut next[first..][..vector_rows])
                                .copy_from_slice(bytes_of(&cells))
                        },
                    );
                }
            },
        );
    }

    #[inline(always)]
    fn interpret(self, interpreter: &Interpreter) {
        let mut work = vec![0; interpreter.work_len()];
        self.step_blocks(
            #[inline(always)]
            |west_own_east, next| {
                for (row, words) in west_own_east.into_iter().enumerate() {
                    Interpreter::row(&mut work, row)[..words.len()].copy_from_slice(words);
                }
                next.copy_from_slice(interpreter.run::<_, { BLOCK_ROWS + 2 }>(&mut work, u64::MAX));
            },
        );
    }

    /// `step_block` makes a block's next generation from its cells' west neighbours, its cells and their east neighbours.
    /// It is not called where all of those are dead.
    #[inline(always)]
    fn step_blocks(self, mut step_block: impl FnMut([&RowBlock; 3], &mut [u64; BLOCK_ROWS])) {
        let Self { patch, next, .. } = self;
        for (number, new_stripe) in next.stripes_mut().enumerate() {
            let before = number.checked_sub(1).and_then(|number| patch.stripe(number));
            let [before, own, after] =
                [before, patch.stripe(number), patch.stripe(number + 1)].map(Option::unwrap_or_default);
            for (rows, first) in new_stripe.chunks_mut(BLOCK_ROWS).zip((0..).step_by(BLOCK_ROWS)) {
                let (before, own, after) =
                    (block_of(before, first), block_of(own, first), block_of(after, first));
                let (mut west, mut east) = ([0; BLOCK_ROWS + 2], [0; BLOCK_ROWS + 2]);
                let mut any_alive = 0;
                for row in 0..BLOCK_ROWS + 2 {
                    west[row] = own[row] << 1 | before[row] >> 63;
                    east[row] = own[row] >> 1 | after[row] << 63;
                    any_alive |= west[row] | own[row] | east[row];
                }
                let mut block = [0; BLOCK_ROWS];
                if any_alive != 0 {
                    step_block([&west, &own, &east], &mut block);
                }
                match rows.first_chunk_mut() {
                    Some(whole) => *whole = block,
                    None => rows.copy_from_slice(&block[..rows.len()]),
                }
            }
        }
    }
}

/// The block of a stripe whose own rows start at `first`.
#[inline(always)]
fn block_of(stripe: &[u64], first: usize) -> RowBlock {
    let above = first.wrapping_sub(1);
    match stripe.get(above..).and_then(<[u64]>::first_chunk) {
        Some(whole) => *whole,
        None if stripe.is_empty() => [0; BLOCK_ROWS + 2],
        None => std::array::from_fn(|row| stripe.get(above.wrapping_add(row)).copied().unwrap_or(0)),
    }
}

#[inline(always)]
fn vector_at<V: Vector>(block: &RowBlock, first_row: usize) -> V {
    pod_read_unaligned(cast_slice(&block[first_row..][..V::LANES / 64]))
}
