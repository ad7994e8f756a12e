//! Steps a patch under any rule, in loops over rows that the compiler turns into vector code.

use std::sync::Arc;

use super::patch::Patch;
use crate::{
    life::{Rule, kernel::program_of},
    simd::{
        Isa, Task, Vector,
        program::{Interpreter, Program},
    },
};

/// The rows that are stepped together.
const BLOCK_ROWS: usize = 16;

/// A rule without B0.
#[derive(Clone)]
pub(super) enum Stepper {
    /// For a Life-like rule, the totals of a block of nine cells at which its middle one is alive next.
    Totals(Vec<Total>),
    /// For any other, a program whose columns are a patch's rows.
    Gates(Arc<Program>),
}

/// Each word is all ones or all zeros.
#[derive(Clone)]
pub(super) struct Total {
    bits: [u64; 4],
    if_dead: u64,
    if_alive: u64,
}

/// The words of some rows, with the row above and the row below.
type Block = [u64; BLOCK_ROWS + 2];

impl Stepper {
    pub fn of(rule: Rule, isa: Isa) -> Self {
        if rule.is_life_like() {
            Self::by_totals(rule)
        } else {
            Self::Gates(program_of(rule.transposed(), isa))
        }
    }

    fn by_totals(rule: Rule) -> Self {
        let word = |is_set: bool| if is_set { u64::MAX } else { 0 };
        let total = |total: u32| Total {
            bits: std::array::from_fn(|bit| word(total >> bit & 1 == 1)),
            if_dead: word(rule.next(false, total)),
            if_alive: word(total > 0 && rule.next(true, total - 1)),
        };
        Self::Totals((0..=9).map(total).filter(|total| total.if_dead | total.if_alive != 0).collect())
    }

    /// Every cell that is alive or beside a live one.
    pub fn spreading() -> Self {
        Self::by_totals(const { Rule::from_masks(!1, !0) })
    }

    /// Makes `next`, which has the same frame, the generation after `patch`. All beyond the frame counts as dead.
    pub fn step(&self, patch: &Patch, next: &mut Patch, isa: Isa) {
        isa.run(Step { stepper: self, patch, next });
    }

    #[inline(always)]
    fn step_blocks(&self, patch: &Patch, next: &mut Patch) {
        let mut work = match self {
            Self::Totals(_) => vec![],
            Self::Gates(program) => vec![0; program.interpreter.work_len()],
        };
        for (number, new) in next.stripes_mut().enumerate() {
            let before = number.checked_sub(1).and_then(|number| patch.stripe(number));
            let [before, own, after] =
                [before, patch.stripe(number), patch.stripe(number + 1)].map(Option::unwrap_or_default);
            for (rows, first) in new.chunks_mut(BLOCK_ROWS).zip((0..).step_by(BLOCK_ROWS)) {
                let block = self.next(
                    &block_of(before, first),
                    &block_of(own, first),
                    &block_of(after, first),
                    &mut work,
                );
                match rows.first_chunk_mut() {
                    Some(whole) => *whole = block,
                    None => rows.copy_from_slice(&block[..rows.len()]),
                }
            }
        }
    }

    #[inline(always)]
    fn next(&self, before: &Block, own: &Block, after: &Block, work: &mut [u64]) -> [u64; BLOCK_ROWS] {
        let mut next = [0; BLOCK_ROWS];
        let (mut west, mut east) = ([0; BLOCK_ROWS + 2], [0; BLOCK_ROWS + 2]);
        let mut any = 0;
        for row in 0..BLOCK_ROWS + 2 {
            west[row] = own[row] << 1 | before[row] >> 63;
            east[row] = own[row] >> 1 | after[row] << 63;
            any |= west[row] | own[row] | east[row];
        }
        let totals = match self {
            _ if any == 0 => return next,
            Self::Totals(totals) => totals,
            Self::Gates(program) => {
                for (row, words) in [&west, own, &east].into_iter().enumerate() {
                    Interpreter::row(work, row)[..words.len()].copy_from_slice(words);
                }
                next.copy_from_slice(program.interpreter.run::<_, { BLOCK_ROWS + 2 }>(work, u64::MAX));
                return next;
            }
        };
        let (mut low, mut high) = ([0; BLOCK_ROWS + 2], [0; BLOCK_ROWS + 2]);
        for row in 0..BLOCK_ROWS + 2 {
            [low[row], high[row]] = add(west[row], own[row], east[row]);
        }
        let mut bits = [[0; BLOCK_ROWS]; 4];
        for row in 0..BLOCK_ROWS {
            let [ones, carry] = add(low[row], low[row + 1], low[row + 2]);
            let [twos, fours] = add(high[row], high[row + 1], high[row + 2]);
            bits[0][row] = ones;
            bits[1][row] = twos ^ carry;
            bits[2][row] = fours ^ twos & carry;
            bits[3][row] = fours & twos & carry;
        }
        for total in totals {
            for row in 0..BLOCK_ROWS {
                let differing = (0..4).fold(0, |differing, bit| differing | bits[bit][row] ^ total.bits[bit]);
                next[row] |= !differing & (own[row + 1] & total.if_alive | !own[row + 1] & total.if_dead);
            }
        }
        next
    }
}

struct Step<'a> {
    stepper: &'a Stepper,
    patch: &'a Patch,
    next: &'a mut Patch,
}

impl Task for Step<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        self.stepper.step_blocks(self.patch, self.next);
    }
}

/// The block of a stripe whose own rows start at `first`.
#[inline(always)]
fn block_of(stripe: &[u64], first: usize) -> Block {
    let above = first.wrapping_sub(1);
    match stripe.get(above..).and_then(<[u64]>::first_chunk) {
        Some(whole) => *whole,
        None if stripe.is_empty() => [0; BLOCK_ROWS + 2],
        None => std::array::from_fn(|row| stripe.get(above.wrapping_add(row)).copied().unwrap_or(0)),
    }
}

/// The two bits of the sum of three.
#[inline(always)]
fn add(a: u64, b: u64, c: u64) -> [u64; 2] {
    [a ^ b ^ c, a & b | (a ^ b) & c]
}
