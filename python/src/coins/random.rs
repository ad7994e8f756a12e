//! The arrays of `coins random`, in memory.

use std::{io, thread};

use gigalife::{Resources, coins::Random};
use numpy::{PyArray1, PyArrayMethods};
use pyo3::{exceptions::PyMemoryError, prelude::*};

use super::results::zeros;

/// A thread makes so many coins, or the ends of so many arrays, between two looks for Ctrl-C.
const PART_ITEMS: usize = 1 << 21;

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
    let ends = zeros(py, arrays)?;
    let count = fill_ends(py, &job, ends.readwrite().as_slice_mut()?)?;
    if count > isize::MAX as i64 / size_of::<i64>() as i64 {
        return Err(PyMemoryError::new_err("the coins do not fit in memory"));
    }
    let coins = zeros(py, count as usize)?;
    fill_coins(py, &job, ends.readonly().as_slice()?, coins.readwrite().as_slice_mut()?)?;
    Ok((coins, ends))
}

/// Returns the number of all coins.
fn fill_ends(py: Python<'_>, job: &Random, ends: &mut [i64]) -> PyResult<i64> {
    let (mut count, mut indices) = (0i64, 0..);
    for part in ends.chunks_mut(PART_ITEMS) {
        py.detach(|| {
            for (end, index) in part.iter_mut().zip(&mut indices) {
                count = count.saturating_add_unsigned(job.array(index).len() as u64);
                *end = count;
            }
        });
        py.check_signals()?;
    }
    Ok(count)
}

fn fill_coins(py: Python<'_>, job: &Random, ends: &[i64], coins: &mut [i64]) -> PyResult<()> {
    let threads = if coins.len() > PART_ITEMS { Resources::detected().threads } else { 1 };
    let mut parts = coins.chunks_mut(PART_ITEMS).zip((0..).step_by(PART_ITEMS));
    while let Some((own_part, own_start)) = parts.next() {
        py.detach(|| {
            thread::scope(|scope| {
                for (part, start) in parts.by_ref().take(threads - 1) {
                    thread::Builder::new().spawn_scoped(scope, move || fill_part(job, ends, start, part))?;
                }
                fill_part(job, ends, own_start, own_part);
                io::Result::Ok(())
            })
        })?;
        py.check_signals()?;
    }
    Ok(())
}

/// Fills a `part` of all coins, which may `start` and end in the middle of an array.
fn fill_part(job: &Random, ends: &[i64], start: i64, mut part: &mut [i64]) {
    let mut index = ends.partition_point(|&end| end <= start);
    let mut skipped = start - ends[..index].last().unwrap_or(&0);
    while !part.is_empty() {
        let array = job.array_from(index as u64, skipped as u64);
        let places = part.split_off_mut(..array.len().min(part.len())).unwrap_or_default();
        places.iter_mut().zip(array).for_each(|(place, coin)| *place = coin);
        (index, skipped) = (index + 1, 0);
    }
}
