//! The methods, and the choice among them and among integer widths.
//!
//! With `parity`, an odd array goes to `linear`, and one whose totals, moves or first move are needed goes to `auto`.
//! `cargo bench --bench coins` shows the lengths at which `dp` and `linear` cross.

mod dp;
mod fusion;
mod integer;
mod parity;
mod replay;
mod score;
mod sequences;
mod table;
#[cfg(test)]
mod tests;
mod walks;

use std::sync::Mutex;

use self::{
    dp::{Lanes, Sources},
    integer::Integer,
    replay::Replay,
};
pub(super) use self::{
    fusion::Fusion,
    score::{Aim, Score},
    sequences::MoveSequences,
};
use super::{
    FirstMove, Method,
    coin_buffer::{Array, CoinBuffer, Width, pack_short},
};
use crate::{
    Error, Result, Setting,
    runtime::{
        context::Context,
        display,
        message::{lazy_message, message},
    },
    simd::{Task, Vector},
};

/// This many coins are minutes of work for the quadratic methods. A few times more would be hours.
const MOST_QUADRATIC_COINS: usize = 1_000_000;
/// The longest arrays on which the DP beats fusion, in AVX2 lanes of 16, 32 and 64 bits.
const CROSSOVERS: [usize; 3] = [224, 128, 32];
/// A table up to this size is part of a worker's own memory.
const SMALL_TABLE_BYTES: u64 = 128 << 10;

/// Refuses an array of at least `len` coins that `method` cannot solve in reasonable time or in `spare_bytes`.
#[inline(always)]
pub(super) fn admit(method: Method, len: usize, spare_bytes: u64, cx: &Context) -> Result<()> {
    match method {
        Method::Table => admit_quadratic(method, len, spare_bytes, cx),
        Method::Dp if len > MOST_QUADRATIC_COINS => admit_quadratic(method, len, spare_bytes, cx),
        _ => Ok(()),
    }
}

/// The table that `method` fills for an array of `len` coins. No array past the limit is admitted.
pub(super) fn table_bytes(method: Method, len: usize) -> u64 {
    if method == Method::Table { table::bytes(len.min(MOST_QUADRATIC_COINS)) } else { 0 }
}

fn admit_quadratic(method: Method, len: usize, spare_bytes: u64, cx: &Context) -> Result<()> {
    let table_bytes = table_bytes(method, len);
    if len > MOST_QUADRATIC_COINS {
        let most = display::count(MOST_QUADRATIC_COINS as u64);
        let problem = message!(
            Setting::Method.named(method),
            " takes time n², which grows to hours past its limit of {most} coins in an array"
        );
        Err(Error::limit(problem).and(message!("use ", Setting::Method.named(Method::Linear))))
    } else if table_bytes > spare_bytes.max(SMALL_TABLE_BYTES) {
        let coins = display::count(len as u64);
        let what = message!(Setting::Method.named(method), " on {coins} or more coins");
        Err(or_linear(
            cx.memory.refusal(table_bytes.saturating_add(table_bytes / 4), &what).wanting(Some(table_bytes)),
        ))
    } else {
        Ok(())
    }
}

/// Adds to the refusal of a quadratic method that the linear one would do.
pub(super) fn or_linear(refusal: Error) -> Error {
    refusal.and(message!("or use ", Setting::Method.named(Method::Linear)))
}

/// One worker's means of solving arrays.
pub(super) struct Solver<'a> {
    aim: Aim,
    cx: &'a Context,
    /// Large tables take turns, so that whether one fits does not depend on the other workers.
    large_table: &'a Mutex<()>,
    lanes: (Lanes<i16, 32>, Lanes<i32, 16>, Lanes<i64, 8>, Lanes<i128, 1>),
    /// The narrow coins of the batch in 16 bits, if all fit.
    packed: Vec<i16>,
    narrow: Fusion<i64>,
    wide: Fusion<i128>,
    replay: Replay,
}

impl<'a> Solver<'a> {
    pub fn new(aim: Aim, large_table: &'a Mutex<()>, cx: &'a Context) -> Self {
        Self {
            aim,
            cx,
            large_table,
            lanes: Default::default(),
            packed: vec![],
            narrow: Fusion::default(),
            wide: Fusion::default(),
            replay: Replay::default(),
        }
    }

    /// Makes `scores` those of the `arrays`, which have been [admitted](admit), and judges their `sequences`.
    pub fn solve(
        &mut self,
        coin_buffer: &CoinBuffer,
        arrays: &[Array],
        sequences: &mut MoveSequences,
        scores: &mut Vec<Score>,
    ) -> Result<()> {
        // Every score is overwritten, so the old ones may stay until then.
        scores.resize(arrays.len(), Score::default());
        self.cx.isa.run(SolveAll { solver: self, coin_buffer, arrays, sequences, scores })?;
        // The lanes have judged the sequences of their own arrays.
        sequences.judge_rest(|array, moves| {
            let array = &arrays[array];
            match self.aim.method {
                Method::Table => {
                    self.with_table(coin_buffer.coins(array), |coins| table::is_best(coins, moves, self.cx))
                }
                _ => self.replay.is_best(|index| coin_buffer.coin(array, index), moves, self.cx),
            }
        })
    }

    /// Up to this length, arrays with no coin above `largest` go to the narrowest lanes without a closer look.
    fn longest_in_16_bits(&self, largest: u64) -> usize {
        match self.aim.method {
            Method::Auto | Method::Dp => {
                (2 * (i16::MAX as usize / largest.max(1) as usize)).min(CROSSOVERS[0])
            }
            Method::Table | Method::Linear | Method::Parity => 0,
        }
    }

    /// Scores an array of up to 64 bits a coin, or leaves it to the lanes.
    #[inline(always)]
    fn narrow<S: Integer + Into<i64>>(
        &mut self,
        coins: &[S],
        array: &Array,
        slot: usize,
        scores: &mut [Score],
    ) -> Result<()> {
        let (len, largest) = (coins.len() as u64, largest_of(coins));
        if largest.saturating_mul(len) >= 1 << 63 {
            return self.wide(coins, array, slot, scores);
        }
        let reach = len.div_ceil(2) * largest;
        let width = usize::from(reach > i16::MAX as u64) + usize::from(reach > i32::MAX as u64);
        match self.aim.method {
            Method::Table => return self.wide(coins, array, slot, scores),
            Method::Parity if len.is_multiple_of(2) => scores[slot] = parity::score(coins),
            method if method == Method::Dp || method == Method::Auto && coins.len() <= CROSSOVERS[width] => {
                match width {
                    0 => self.lanes.0.add(array, slot),
                    1 => self.lanes.1.add(array, slot),
                    _ => self.lanes.2.add(array, slot),
                }
            }
            _ => scores[slot] = self.narrow.score(coins, self.aim),
        }
        Ok(())
    }

    /// Scores any array, or leaves it to the lanes.
    fn wide<S: Integer>(
        &mut self,
        coins: &[S],
        array: &Array,
        slot: usize,
        scores: &mut [Score],
    ) -> Result<()> {
        match self.aim.method {
            Method::Parity if coins.len().is_multiple_of(2) => scores[slot] = parity::score(coins),
            Method::Table => {
                let coins = coins.iter().map(|&coin| coin.into());
                let score = self.with_table(coins, |coins| table::score(coins, self.cx))?;
                let first_move = score.first_move.filter(|_| self.aim.finds_first_move);
                scores[slot] = Score { first_move, ..score };
            }
            Method::Dp => self.lanes.3.add(array, slot),
            _ => scores[slot] = self.wide.score(coins, self.aim),
        }
        Ok(())
    }

    /// Runs `fill` with the memory for a table of the `coins`.
    fn with_table<T>(
        &self,
        coins: impl Iterator<Item = i128>,
        fill: impl FnOnce(&[i128]) -> Result<T>,
    ) -> Result<T> {
        let coins = Vec::from_iter(coins);
        let bytes = Some(table::bytes(coins.len())).filter(|&bytes| bytes > SMALL_TABLE_BYTES);
        let _turn = bytes.map(|_| self.large_table.lock());
        let what = lazy_message!(Setting::Method.named(Method::Table), " on a long array");
        let _lease = self.cx.memory.lease(bytes.unwrap_or(0), what).map_err(or_linear)?;
        fill(&coins)
    }
}

/// The greatest absolute value.
#[inline(always)]
fn largest_of<S: Integer + Into<i64>>(coins: &[S]) -> u64 {
    let (mut least, mut most) = (S::default(), S::default());
    for &coin in coins {
        least = least.min(coin);
        most = most.max(coin);
    }
    let size = |coin: S| Into::<i64>::into(coin).unsigned_abs();
    size(least).max(size(most))
}

/// Makes `packed` the `coins` in 16 bits, and returns whether all fit.
#[inline(always)]
fn pack(coins: &[i64], packed: &mut Vec<i16>) -> bool {
    if coins.first().is_some_and(|&first| i16::try_from(first).is_err()) {
        return false;
    }
    packed.resize(coins.len(), 0);
    pack_short(coins, packed)
}

struct SolveAll<'a, 'b> {
    solver: &'b mut Solver<'a>,
    coin_buffer: &'b CoinBuffer,
    arrays: &'b [Array],
    sequences: &'b mut MoveSequences,
    scores: &'b mut [Score],
}

impl Task for SolveAll<'_, '_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Result<()> {
        let Self { solver, coin_buffer, arrays, sequences, scores } = self;
        let CoinBuffer { short, narrow, wide, .. } = coin_buffer;
        let mut packed = std::mem::take(&mut solver.packed);
        let is_packed = arrays.len() > 1 && pack(narrow, &mut packed);
        let most_short = solver.longest_in_16_bits(largest_of(short));
        let most_narrow = if is_packed { solver.longest_in_16_bits(largest_of(&packed)) } else { 0 };
        for (slot, array) in arrays.iter().enumerate() {
            let range = array.range.clone();
            match array.width {
                _ if range.is_empty() => scores[slot] = Score::default(),
                Width::Short if range.len() <= most_short => solver.lanes.0.add(array, slot),
                Width::Narrow if range.len() <= most_narrow => solver.lanes.0.add(array, slot),
                Width::Short => solver.narrow(&short[range], array, slot, scores)?,
                Width::Narrow => solver.narrow(&narrow[range], array, slot, scores)?,
                Width::Wide => solver.wide(&wide[range], array, slot, scores)?,
            }
        }
        let sources = Sources { coin_buffer, packed: is_packed.then_some(&packed) };
        let (aim, cx) = (solver.aim, solver.cx);
        solver.lanes.0.solve::<V>(sources, aim, sequences, scores, cx)?;
        solver.lanes.1.solve::<V>(sources, aim, sequences, scores, cx)?;
        solver.lanes.2.solve::<V>(sources, aim, sequences, scores, cx)?;
        solver.lanes.3.solve::<V>(sources, aim, sequences, scores, cx)?;
        solver.packed = packed;
        Ok(())
    }
}
