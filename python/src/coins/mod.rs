//! [`play_each`] on each kind of collection that Python has for coins.

mod arrow;
mod capsule;
mod frame;
mod labels;
mod lists;
mod matrix;
mod number;
mod random;
mod results;

use std::sync::Mutex;

use gigalife::coins::{Game, Games, Row, play_each};
use pyo3::{exceptions::PyValueError, prelude::*};

use self::results::Columns;
pub use self::{
    arrow::play_arrow, frame::coin_columns, labels::Labels, lists::play_lists, matrix::play_matrix,
    random::random_coins,
};
use crate::{call::locked, errors::parse, machine::MachineArguments, wording::Api};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct PlayArguments<'py> {
    first_move: bool,
    moves: bool,
    /// The name of each result that is checked, with its labels.
    checks: Vec<(String, Py<Labels>)>,
    draw_wins: bool,
    machine: MachineArguments,
    on_progress: Option<Bound<'py, PyAny>>,
}

fn play<'py>(
    py: Python<'py>,
    count: usize,
    read: &(dyn Fn(usize, &mut Row) + Sync),
    arguments: PlayArguments,
) -> PyResult<Columns<'py>> {
    let mut job = Games::new(count);
    job.first_move = arguments.first_move;
    job.moves = arguments.moves;
    job.draw_wins = arguments.draw_wins;
    let mut all_labels = vec![];
    for (result, labels) in &arguments.checks {
        let found = labels.get().len();
        if found != count {
            return Err(PyValueError::new_err(format!(
                "{result} must have a label for each of the {count} arrays, and has {found}"
            )));
        }
        job.checks.push(parse(result)?);
        all_labels.push(labels.get());
    }
    let read = |index: usize, row: &mut Row| {
        read(index, row);
        for (check, labels) in all_labels.iter().enumerate() {
            row.set_label(check, labels.get(index));
        }
    };
    let (resources, monitor) = arguments.machine.into_resources(Api::Coins)?;
    let mut columns = Columns::new(py, &job)?;
    columns.fill(|slices| {
        let slices = Mutex::new(slices);
        let take = |first: usize, games: &[Game]| locked(&slices).put(first, games);
        monitor.long_call(py, arguments.on_progress.as_ref(), || play_each(&job, read, take, &resources))
    })?;
    Ok(columns)
}
