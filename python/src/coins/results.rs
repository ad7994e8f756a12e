//! The results of many games, column by column.

use gigalife::coins::{FirstMove, Game, Games, Winner};
use numpy::{IntoPyArray, PyArray1};
use pyo3::{exceptions::PyMemoryError, prelude::*};

/// A row whose totals are not both whole numbers of 64 bits: its index, its totals in units of `10^-places`, and those
/// places.
type Exact = (usize, i128, i128, u32);

/// Columns that were not asked for stay empty.
#[derive(Default)]
pub struct Results {
    /// These are indices of first, second and draw.
    winners: Vec<u8>,
    first_totals: Vec<i64>,
    second_totals: Vec<i64>,
    exact: Vec<Exact>,
    /// These are indices of none, L, R and both.
    first_moves: Vec<u8>,
    moves: Vec<String>,
}

/// The same, for Python.
#[derive(IntoPyObject)]
pub struct Columns<'py> {
    winners: Bound<'py, PyArray1<u8>>,
    first_totals: Bound<'py, PyArray1<i64>>,
    second_totals: Bound<'py, PyArray1<i64>>,
    exact: Vec<Exact>,
    first_moves: Bound<'py, PyArray1<u8>>,
    moves: Vec<String>,
}

impl Results {
    pub fn new(job: &Games) -> PyResult<Self> {
        Ok(Self {
            winners: column(job.count)?,
            first_totals: column(job.count)?,
            second_totals: column(job.count)?,
            exact: vec![],
            first_moves: column(if job.first_move { job.count } else { 0 })?,
            moves: column(if job.moves { job.count } else { 0 })?,
        })
    }

    pub fn put(&mut self, first_index: usize, games: &[Game]) {
        for (index, Game { outcome, places, first_move, moves, .. }) in (first_index..).zip(games) {
            self.winners[index] =
                u8::from(outcome.winner != Winner::First) + u8::from(outcome.winner == Winner::Draw);
            match (outcome.first_total.try_into(), outcome.second_total.try_into(), places) {
                (Ok(first), Ok(second), 0) => {
                    self.first_totals[index] = first;
                    self.second_totals[index] = second;
                }
                _ => self.exact.push((index, outcome.first_total, outcome.second_total, *places)),
            }
            if let Some(first_move) = first_move {
                self.first_moves[index] = match first_move {
                    FirstMove::Left => 1,
                    FirstMove::Right => 2,
                    _ => 3,
                };
            }
            if !moves.is_empty() {
                self.moves[index] = String::from_utf8_lossy(moves).into_owned();
            }
        }
    }

    pub fn into_columns(self, py: Python<'_>) -> Columns<'_> {
        Columns {
            winners: self.winners.into_pyarray(py),
            first_totals: self.first_totals.into_pyarray(py),
            second_totals: self.second_totals.into_pyarray(py),
            exact: self.exact,
            first_moves: self.first_moves.into_pyarray(py),
            moves: self.moves,
        }
    }
}

/// Rust ends the process if a plain allocation fails, so room is tried for first. Fresh zeros then cost nothing until the
/// workers write to them.
fn column<T: Clone + Default>(len: usize) -> PyResult<Vec<T>> {
    let tried = Vec::<T>::new().try_reserve_exact(len);
    tried.map_err(|_| PyMemoryError::new_err(format!("the results of {len} arrays do not fit in memory")))?;
    Ok(vec![T::default(); len])
}
