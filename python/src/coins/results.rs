//! The results of many games, column by column.

use gigalife::coins::{FirstMove, Game, Games, Verdict, Winner};
use numpy::{Element, PyArray1, PyArrayMethods, dtype};
use pyo3::prelude::*;

/// A row whose totals do not both fit 64 bits: its index, and those totals.
type Wide = (usize, i128, i128);

/// What Python gets. Columns that were not asked for stay empty.
#[derive(IntoPyObject)]
pub struct Columns<'py> {
    /// These are indices of first, second and draw.
    winners: Bound<'py, PyArray1<u8>>,
    /// The totals are in units of `10^-places`.
    places: Bound<'py, PyArray1<u16>>,
    first_totals: Bound<'py, PyArray1<i64>>,
    second_totals: Bound<'py, PyArray1<i64>>,
    /// These are indices of none, L, R and both.
    first_moves: Bound<'py, PyArray1<u8>>,
    wide: Vec<Wide>,
    /// Each line of play comes with the index of its row.
    moves: Vec<(usize, String)>,
    /// For each row in turn, whether each of its labels is right.
    correct: Bound<'py, PyArray1<bool>>,
}

/// The same columns as plain slices, which workers can fill without the GIL.
pub struct ColumnSlices<'a> {
    winners: &'a mut [u8],
    places: &'a mut [u16],
    first_totals: &'a mut [i64],
    second_totals: &'a mut [i64],
    first_moves: &'a mut [u8],
    wide: &'a mut Vec<Wide>,
    moves: &'a mut Vec<(usize, String)>,
    correct: &'a mut [bool],
}

impl<'py> Columns<'py> {
    pub fn new(py: Python<'py>, job: &Games) -> PyResult<Self> {
        Ok(Self {
            winners: zeros(py, job.count)?,
            places: zeros(py, job.count)?,
            first_totals: zeros(py, job.count)?,
            second_totals: zeros(py, job.count)?,
            first_moves: zeros(py, if job.first_move { job.count } else { 0 })?,
            wide: vec![],
            moves: vec![],
            correct: zeros(py, job.count * job.checks.len())?,
        })
    }

    pub fn fill(&mut self, fill: impl FnOnce(ColumnSlices) -> PyResult<()>) -> PyResult<()> {
        fill(ColumnSlices {
            winners: self.winners.readwrite().as_slice_mut()?,
            places: self.places.readwrite().as_slice_mut()?,
            first_totals: self.first_totals.readwrite().as_slice_mut()?,
            second_totals: self.second_totals.readwrite().as_slice_mut()?,
            first_moves: self.first_moves.readwrite().as_slice_mut()?,
            wide: &mut self.wide,
            moves: &mut self.moves,
            correct: self.correct.readwrite().as_slice_mut()?,
        })
    }
}

impl ColumnSlices<'_> {
    pub fn put(&mut self, first_index: usize, games: &[Game]) {
        for (index, Game { outcome, places, first_move, moves, verdicts, .. }) in (first_index..).zip(games) {
            self.winners[index] =
                u8::from(outcome.winner != Winner::First) + u8::from(outcome.winner == Winner::Draw);
            self.places[index] = *places as u16;
            match (outcome.first_total.try_into(), outcome.second_total.try_into()) {
                (Ok(first), Ok(second)) => {
                    self.first_totals[index] = first;
                    self.second_totals[index] = second;
                }
                _ => self.wide.push((index, outcome.first_total, outcome.second_total)),
            }
            if let Some(first_move) = first_move {
                self.first_moves[index] = match first_move {
                    FirstMove::Left => 1,
                    FirstMove::Right => 2,
                    _ => 3,
                };
            }
            for (correct, &verdict) in self.correct[index * verdicts.len()..].iter_mut().zip(verdicts) {
                *correct = verdict == Verdict::Right;
            }
            if !moves.is_empty() {
                self.moves.push((index, String::from_utf8_lossy(moves).into_owned()));
            }
        }
    }
}

/// NumPy's own function raises MemoryError where Rust would end the process, and asks for huge pages.
pub fn zeros<T: Element>(py: Python<'_>, len: usize) -> PyResult<Bound<'_, PyArray1<T>>> {
    Ok(py.import("numpy")?.call_method1("zeros", (len, dtype::<T>(py)))?.cast_into()?)
}
