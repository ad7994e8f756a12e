//! The methods, and the choice among them and among integer widths.

mod dp;
mod fusion;
mod parity;
mod table;
#[cfg(test)]
mod tests;

use std::{borrow::Cow, sync::Mutex};

use dp::Lanes;
pub(super) use fusion::Fusion;

use super::{
    Method,
    coin_buffer::{Array, CoinBuffer, Width},
};
use crate::{
    Error, Result,
    context::Context,
    display,
    simd::{Task, Vector},
};

/// This many coins are minutes of work for the quadratic methods. A few times more would be hours.
const MOST_QUADRATIC_COINS: usize = 1_000_000;
/// The longest arrays on which the DP beats fusion, in AVX2 lanes of 16, 32 and 64 bits.
const CROSSOVERS: [usize; 3] = [224, 128, 32];
/// A table up to this size is part of a worker's own memory.
const SMALL_TABLE_BYTES: u64 = 128 << 10;

/// A width to compute in.
pub(super) trait Integer: Copy + Ord + Default + Into<i128> {
    fn truncated(value: i128) -> Self;
    /// Adds, and wraps on overflow.
    fn plus(self, other: Self) -> Self;
    /// Subtracts, and wraps on overflow.
    fn minus(self, other: Self) -> Self;
}

macro_rules! integers {
    ($($integer:ty),+) => {$(
        impl Integer for $integer {
            #[inline(always)]
            fn truncated(value: i128) -> Self {
                value as Self
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
        }
    )+};
}
integers!(i16, i32, i64, i128);

/// An array's sum and margin. From [`Method::Parity`], only the margin's sign counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Score {
    pub sum: i128,
    pub margin: i128,
}

/// Refuses an array of at least `len` coins that `method` cannot solve in reasonable time or in `spare_bytes`.
#[inline(always)]
pub(super) fn admit(method: Method, len: usize, spare_bytes: u64, cx: &Context) -> Result<()> {
    match method {
        Method::Table => admit_quadratic(method, len, spare_bytes, cx),
        Method::Dp if len > MOST_QUADRATIC_COINS => admit_quadratic(method, len, spare_bytes, cx),
        _ => Ok(()),
    }
}

fn admit_quadratic(method: Method, len: usize, spare_bytes: u64, cx: &Context) -> Result<()> {
    let table_bytes = if method == Method::Table { table::bytes(len) } else { 0 };
    if len > MOST_QUADRATIC_COINS {
        Err(Error::limit(format!(
            "--method {method} takes time n², which grows to hours past its limit of {} coins in an array; use --method linear",
            display::count(MOST_QUADRATIC_COINS as u64)
        )))
    } else if table_bytes > spare_bytes.max(SMALL_TABLE_BYTES) {
        let what = format!("--method table on {} or more coins", display::count(len as u64));
        Err(or_linear(
            cx.memory.refusal(table_bytes.saturating_add(table_bytes / 4), &what).wanting(Some(table_bytes)),
        ))
    } else {
        Ok(())
    }
}

/// Adds to the refusal of a quadratic method that the linear one would do.
pub(super) fn or_linear(refusal: Error) -> Error {
    refusal.and("or use --method linear")
}

/// One worker's means of solving arrays.
pub(super) struct Solver<'a> {
    method: Method,
    cx: &'a Context,
    /// Large tables take turns, so that whether one fits does not depend on the other workers.
    large_table: &'a Mutex<()>,
    lanes: (Lanes<i16, 32>, Lanes<i32, 16>, Lanes<i64, 8>, Lanes<i128, 1>),
    narrow: Fusion<i64>,
    wide: Fusion<i128>,
}

impl<'a> Solver<'a> {
    pub fn new(method: Method, large_table: &'a Mutex<()>, cx: &'a Context) -> Self {
        Self {
            method,
            cx,
            large_table,
            lanes: Default::default(),
            narrow: Fusion::default(),
            wide: Fusion::default(),
        }
    }

    /// Adds a score for each of the `arrays`, which have been [admitted](admit).
    pub fn solve(
        &mut self,
        coin_buffer: &CoinBuffer,
        arrays: &[Array],
        scores: &mut Vec<Score>,
    ) -> Result<()> {
        self.cx.isa.run(SolveAll { solver: self, coin_buffer, arrays, scores })
    }

    /// Scores an array of the given `largest` absolute value and `sum`, or leaves its margin to the lanes.
    /// Returns `None` if 64 bits might overflow.
    #[inline(always)]
    fn narrow<S: Integer + Into<i64>>(
        &mut self,
        coins: &[S],
        (largest, sum): (u64, i64),
        array: &Array,
        slot: usize,
    ) -> Option<Score> {
        let len = coins.len() as u64;
        largest.checked_mul(len).filter(|&size| size < 1 << 63)?;
        let reach = len.div_ceil(2) * largest;
        let width = usize::from(reach > i16::MAX as u64) + usize::from(reach > i32::MAX as u64);
        let margin = match self.method {
            Method::Parity if len.is_multiple_of(2) => (!parity::is_draw(coins)).into(),
            Method::Auto | Method::Dp if self.method == Method::Dp || coins.len() <= CROSSOVERS[width] => {
                match width {
                    0 => self.lanes.0.add(array, slot),
                    1 => self.lanes.1.add(array, slot),
                    _ => self.lanes.2.add(array, slot),
                }
                0
            }
            _ => self.narrow.of(coins.iter().map(|&coin| coin.into())).margin(),
        };
        Some(Score { sum: sum.into(), margin })
    }

    /// Scores any array, or leaves its margin to the lanes.
    fn wide(&mut self, coin_buffer: &CoinBuffer, array: &Array, slot: usize) -> Result<Score> {
        let coins: Cow<[i128]> = match array.is_wide() {
            true => coin_buffer.wide[array.range.clone()].into(),
            false => coin_buffer.coins(array).collect(),
        };
        let margin = match self.method {
            Method::Parity if coins.len().is_multiple_of(2) => (!parity::is_draw(&coins)).into(),
            Method::Table => self.table(&coins)?,
            Method::Dp => {
                self.lanes.3.add(array, slot);
                0
            }
            _ => self.wide.of(coins.iter().copied()).margin(),
        };
        Ok(Score { sum: coins.iter().sum(), margin })
    }

    fn table(&self, coins: &[i128]) -> Result<i128> {
        let bytes = Some(table::bytes(coins.len())).filter(|&bytes| bytes > SMALL_TABLE_BYTES);
        let _turn = bytes.map(|_| self.large_table.lock());
        let what = "--method table on a long array";
        let _lease = self.cx.memory.lease(bytes.unwrap_or(0), what).map_err(or_linear)?;
        table::margin(coins, self.cx)
    }
}

/// A bound on the coins' absolute values, and their sum, which may wrap.
#[inline(always)]
fn largest_and_sum(coins: &[i64]) -> (u64, i64) {
    let (mut bits, mut sum) = (0, 0i64);
    for &coin in coins {
        (bits, sum) = (bits | coin.unsigned_abs(), sum.wrapping_add(coin));
    }
    // AVX2 has no maximum of 64 bits, and this rough bound mostly does.
    if (coins.len() as u64).div_ceil(2).saturating_mul(bits) <= i16::MAX as u64 {
        return (bits, sum);
    }
    (coins.iter().fold(0, |largest, coin| coin.unsigned_abs().max(largest)), sum)
}

#[inline(always)]
fn largest_and_sum_of_short(coins: &[i16]) -> (u64, i64) {
    let (mut largest, mut sum) = (0, 0);
    for &coin in coins {
        (largest, sum) = (largest.max(i32::from(coin)), sum + i32::from(coin));
    }
    (largest as u64, sum.into())
}

struct SolveAll<'a, 'b> {
    solver: &'b mut Solver<'a>,
    coin_buffer: &'b CoinBuffer,
    arrays: &'b [Array],
    scores: &'b mut Vec<Score>,
}

impl Task for SolveAll<'_, '_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Result<()> {
        let Self { solver, coin_buffer, arrays, scores } = self;
        for array in arrays {
            let slot = scores.len();
            let score = match array.width {
                _ if array.range.is_empty() => Some(Score::default()),
                _ if solver.method == Method::Table => None,
                Width::Short => {
                    let coins = &coin_buffer.short[array.range.clone()];
                    solver.narrow(coins, largest_and_sum_of_short(coins), array, slot)
                }
                Width::Narrow => {
                    let coins = &coin_buffer.narrow[array.range.clone()];
                    solver.narrow(coins, largest_and_sum(coins), array, slot)
                }
                Width::Wide => None,
            };
            scores.push(match score {
                Some(score) => score,
                None => solver.wide(coin_buffer, array, slot)?,
            });
        }
        let mut put =
            |slot: usize, first_total: i128| scores[slot].margin = 2 * first_total - scores[slot].sum;
        solver.lanes.0.solve(coin_buffer, solver.cx, &mut put)?;
        solver.lanes.1.solve(coin_buffer, solver.cx, &mut put)?;
        solver.lanes.2.solve(coin_buffer, solver.cx, &mut put)?;
        solver.lanes.3.solve(coin_buffer, solver.cx, &mut put)
    }
}
