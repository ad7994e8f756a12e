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
            std::iter::once(count)
        }),
    )?;
    if count > isize::MAX as i64 / size_of::<i64>() as i64 {
        return Err(PyMemoryError::new_err("the coins do not fit in memory"));
    }
    let coins = zeros(py, count as usize)?;
    fill(&coins, all())?;
    Ok((coins, ends))
}

/// Fills a column with the items of all `arrays`, which are as many as it has room for.
fn fill<A: ExactSizeIterator<Item = i64> + Send>(
    column: &Column,
    arrays: impl Iterator<Item = A> + Send,
) -> PyResult<()> {
    let mut arrays = arrays.peekable();
    for mut part in column.readwrite().as_slice_mut()?.chunks_mut(ITEMS_PER_SIGNAL_CHECK) {
        column.py().detach(|| {
            while !part.is_empty()
                && let Some(array) = arrays.peek_mut()
            {
                let cells = part.split_off_mut(..array.len().min(part.len())).unwrap_or_default();
                cells.iter_mut().zip(array).for_each(|(cell, item)| *cell = item);
                arrays.next_if(|array| array.len() == 0);
            }
        });
        column.py().check_signals()?;
    }
    Ok(())
}
