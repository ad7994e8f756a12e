//! The arrays of `coins random`, in memory.

use gigalife::coins::Random;
use numpy::{PyArray1, PyArrayMethods};
use pyo3::{exceptions::PyMemoryError, prelude::*};

use super::results::zeros;

const ITEMS_PER_SIGNAL_CHECK: usize = 1 << 22;

type Column<'py> = Bound<'py, PyArray1<i64>>;

/// The coins of all arrays in a row, and where each array ends. Each range has its least value first.
#[pyfunction]
pub fn random_coins(
    py: Python<'_>,
    arrays: usize,
    length: (u64, u64),
    values: (i64, i64),
    seed: u64,
) -> PyResult<(Column<'_>, Column<'_>)> {
    let mut job = Random::new(arrays as u64, "-");
    job.length = length.0..=length.1;
    job.values = values.0..=values.1;
    job.seed = seed;
    let all = || (0..job.arrays).map(|index| job.array(index));
    let ends = zeros(py, arrays)?;
    let mut count = 0i64;
    fill(
        &ends,
        all().map(|array| {
            count = count.saturating_add_unsigned(array.len() as u64);
            count
        }),
    )?;
    if count > isize::MAX as i64 / size_of::<i64>() as i64 {
        return Err(PyMemoryError::new_err("the coins do not fit in memory"));
    }
    let coins = zeros(py, count as usize)?;
    fill(&coins, all().flatten())?;
    Ok((coins, ends))
}

fn fill(column: &Column, mut items: impl Iterator<Item = i64> + Send) -> PyResult<()> {
    for part in column.readwrite().as_slice_mut()?.chunks_mut(ITEMS_PER_SIGNAL_CHECK) {
        column.py().detach(|| part.iter_mut().zip(&mut items).for_each(|(cell, item)| *cell = item));
        column.py().check_signals()?;
    }
    Ok(())
}
