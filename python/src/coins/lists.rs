//! Rows of Python objects. They are copied first, since workers run without the GIL.

use gigalife::coins::Row;
use numpy::{PyArray1, PyArrayMethods};
use pyo3::{
    exceptions::{PyMemoryError, PyTypeError},
    prelude::*,
    types::{PyBool, PyFloat, PyInt},
};

use super::{PlayArguments, play, results::Columns};

const COINS_PER_SIGNAL_CHECK: usize = 1 << 16;

enum Coin {
    Whole(i64),
    Float(f64),
    /// Any other number is read as it prints, which is exact for a Decimal, a large int and NumPy's floats.
    Text(Box<str>),
    Missing,
}

impl Coin {
    #[inline(always)]
    fn of(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        if object.is_exact_instance_of::<PyInt>()
            && let Ok(whole) = object.extract()
        {
            Ok(Self::Whole(whole))
        } else if object.is_none() {
            Ok(Self::Missing)
        } else if let Ok(float) = object.cast::<PyFloat>() {
            Ok(Self::Float(float.value()))
        } else if !object.is_instance_of::<PyBool>()
            && let Ok(whole) = object.extract()
        {
            Ok(Self::Whole(whole))
        } else {
            Ok(Self::Text(object.str()?.to_str()?.into()))
        }
    }

    fn add_to(&self, row: &mut Row) {
        match self {
            Self::Whole(coin) => row.extend([*coin]),
            Self::Float(coin) => row.extend_f64([*coin]),
            Self::Text(text) => row.push_text(text),
            Self::Missing => row.push_missing(),
        }
    }
}

#[pyfunction]
pub fn play_lists<'py>(rows: &Bound<'py, PyAny>, arguments: PlayArguments) -> PyResult<Columns<'py>> {
    let py = rows.py();
    let mut coins = vec![];
    // The whole numbers that a row starts with take a third of the memory here.
    let mut wholes = vec![];
    let mut ends = vec![(0, 0)];
    let no_memory = |_| PyMemoryError::new_err("the coins do not fit in memory");
    for (index, row) in rows.try_iter()?.enumerate() {
        let row = row?;
        let no_list = |_| PyTypeError::new_err(format!("row {index} (counted from 0) is no list of coins"));
        if let Ok(array) = row.cast::<PyArray1<i64>>()
            && let Ok(array) = array.try_readonly()?.as_slice()
        {
            wholes.try_reserve(array.len()).map_err(no_memory)?;
            wholes.extend_from_slice(array);
        } else {
            let coins_before = coins.len();
            for object in row.try_iter().map_err(no_list)? {
                if (coins.len() + wholes.len()) % COINS_PER_SIGNAL_CHECK == 0 {
                    py.check_signals()?;
                    coins.try_reserve(COINS_PER_SIGNAL_CHECK).map_err(no_memory)?;
                    wholes.try_reserve(COINS_PER_SIGNAL_CHECK).map_err(no_memory)?;
                }
                match Coin::of(&object?)? {
                    Coin::Whole(coin) if coins.len() == coins_before => wholes.push(coin),
                    coin => coins.push(coin),
                }
            }
        }
        ends.push((coins.len(), wholes.len()));
    }
    let read = |index: usize, row: &mut Row| {
        let ((coins_start, wholes_start), (coins_end, wholes_end)) = (ends[index], ends[index + 1]);
        row.extend_from_slice(&wholes[wholes_start..wholes_end]);
        for coin in &coins[coins_start..coins_end] {
            coin.add_to(row);
        }
    };
    play(py, ends.len() - 1, &read, arguments)
}
