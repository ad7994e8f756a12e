//! A NumPy array with a game a row, read where it lies.

use gigalife::coins::Row;
use half::f16;
use numpy::{Element, PyReadonlyArray2};
use pyo3::prelude::*;

use super::{PlayArguments, number::Number, play, results::Columns};

/// It is aligned, and in the machine's byte order.
#[derive(FromPyObject)]
pub enum Matrix<'py> {
    I64(PyReadonlyArray2<'py, i64>),
    I32(PyReadonlyArray2<'py, i32>),
    I16(PyReadonlyArray2<'py, i16>),
    I8(PyReadonlyArray2<'py, i8>),
    U64(PyReadonlyArray2<'py, u64>),
    U32(PyReadonlyArray2<'py, u32>),
    U16(PyReadonlyArray2<'py, u16>),
    U8(PyReadonlyArray2<'py, u8>),
    F64(PyReadonlyArray2<'py, f64>),
    F32(PyReadonlyArray2<'py, f32>),
    F16(PyReadonlyArray2<'py, f16>),
}

#[pyfunction]
pub fn play_matrix<'py>(matrix: Matrix<'py>, arguments: PlayArguments) -> PyResult<Columns<'py>> {
    match matrix {
        Matrix::I64(matrix) => play_rows(matrix, arguments),
        Matrix::I32(matrix) => play_rows(matrix, arguments),
        Matrix::I16(matrix) => play_rows(matrix, arguments),
        Matrix::I8(matrix) => play_rows(matrix, arguments),
        Matrix::U64(matrix) => play_rows(matrix, arguments),
        Matrix::U32(matrix) => play_rows(matrix, arguments),
        Matrix::U16(matrix) => play_rows(matrix, arguments),
        Matrix::U8(matrix) => play_rows(matrix, arguments),
        Matrix::F64(matrix) => play_rows(matrix, arguments),
        Matrix::F32(matrix) => play_rows(matrix, arguments),
        Matrix::F16(matrix) => play_rows(matrix, arguments),
    }
}

fn play_rows<'py, T: Number + Element>(
    matrix: PyReadonlyArray2<'py, T>,
    arguments: PlayArguments,
) -> PyResult<Columns<'py>> {
    let rows = matrix.as_array();
    let read = |index: usize, row: &mut Row| {
        let coins = rows.row(index);
        match coins.as_slice() {
            Some(coins) => T::add_slice(coins, row),
            None => T::add((0..coins.len()).map(|at| coins[at]), row),
        }
    };
    play(matrix.py(), rows.nrows(), &read, arguments)
}
