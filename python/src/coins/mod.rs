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
use crate::{call::locked, machine::Machine};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Orders<'py> {
    first_move: bool,
    moves: bool,
    machine: Machine,
    on_progress: Option<Bound<'py, PyAny>>,
}

fn play<'py>(
    py: Python<'py>,
    count: usize,
    read: &(dyn Fn(usize, &mut Row) + Sync),
    orders: Orders,
) -> PyResult<Columns<'py>> {
    let mut job = Games::new(count);
    job.first_move = orders.first_move;
    job.moves = orders.moves;
    let (resources, mailbox) = orders.machine.lend(py)?;
    let mut columns = Columns::new(py, &job)?;
    columns.fill(|sheet| {
        let sheet = Mutex::new(sheet);
        let take = |first: usize, games: &[Game]| locked(&sheet).put(first, games);
        mailbox.long_call(py, orders.on_progress.as_ref(), || play_each(&job, read, take, &resources))
    })?;
    Ok(columns)
}
