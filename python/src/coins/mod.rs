//! [`play_each`] on each kind of collection that Python has for coins.

mod arrow;
mod capsule;
mod frame;
mod lists;
mod matrix;
mod number;
mod results;

use std::sync::Mutex;

use gigalife::coins::{Game, Games, Row, play_each};
use pyo3::prelude::*;

use self::results::Columns;
pub use self::{arrow::play_arrow, frame::coin_columns, lists::play_lists, matrix::play_matrix};
use crate::{call::locked, machine::MachineArguments, wording::Api};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct PlayArguments<'py> {
    first_move: bool,
    moves: bool,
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
    let (resources, monitor) = arguments.machine.into_resources(Api::Coins)?;
    let mut columns = Columns::new(py, &job)?;
    columns.fill(|slices| {
        let slices = Mutex::new(slices);
        let take = |first: usize, games: &[Game]| locked(&slices).put(first, games);
        monitor.long_call(py, arguments.on_progress.as_ref(), || play_each(&job, read, take, &resources))
    })?;
    Ok(columns)
}
