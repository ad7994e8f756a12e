//! NumPy's arrays of cells, to and from the library's rows of bits.

use gigalife::life::{Size, array};
use numpy::{
    Element, PyArray2, PyArrayDescrMethods, PyArrayMethods, PyReadonlyArray1, PyReadwriteArray2,
    PyUntypedArray, PyUntypedArrayMethods,
    ndarray::{ArrayView2, Axis},
};
use pyo3::{intern, prelude::*};

use crate::errors::preallocated;

/// An array is packed in slabs of about so many cells, between which Ctrl-C is seen.
const SLAB_CELLS: usize = 1 << 21;
/// Of an array that lies by columns, a slab has at least so much of each. The CPU does not fetch ahead in shorter pieces.
const LEAST_COLUMN_BYTES: usize = 4096;

/// A type in which 0 and 1 can be told from all else.
trait Cell: Element + Copy + PartialEq + From<bool> + Sync {}
impl<T: Element + Copy + PartialEq + From<bool> + Sync> Cell for T {}

/// `None` unless the array has two dimensions, a common dtype, and only 0 and 1.
pub fn packed(cells: &Bound<'_, PyUntypedArray>) -> PyResult<Option<(Size, Vec<u8>)>> {
    let dtype = cells.dtype();
    if cells.ndim() != 2
        || cells.is_empty()
        || !cells.is_aligned()
        || dtype.is_native_byteorder() == Some(false)
    {
        return Ok(None);
    }
    match (dtype.kind(), dtype.itemsize()) {
        (b'b' | b'i' | b'u', 1) => packed_as::<u8>(cells),
        (b'i' | b'u', 2) => packed_as::<u16>(cells),
        (b'i' | b'u', 4) => packed_as::<u32>(cells),
        (b'i' | b'u', 8) => packed_as::<u64>(cells),
        (b'f', 4) => packed_as::<f32>(cells),
        (b'f', 8) => packed_as::<f64>(cells),
        _ => Ok(None),
    }
}

/// Booleans and signed integers have the 0 and 1 of the unsigned `T` of their size.
fn packed_as<T: Cell>(cells: &Bound<'_, PyUntypedArray>) -> PyResult<Option<(Size, Vec<u8>)>> {
    let py = cells.py();
    let typed = match cells.cast::<PyArray2<T>>() {
        Ok(typed) => typed.clone(),
        Err(_) => cells.call_method1(intern!(py, "view"), (T::get_dtype(py),))?.cast_into()?,
    };
    let typed = typed.try_readonly()?;
    let cells = typed.as_array();
    let size = size_of_view(cells);
    let mut rows =
        preallocated(size.width.div_ceil(8) * size.height, "bytes of cells", "take a part of the array")?;
    let least_rows = if lies_by_columns(cells) { LEAST_COLUMN_BYTES / size_of::<T>() } else { 1 };
    let slab_rows = (SLAB_CELLS / cells.ncols()).max(least_rows).next_multiple_of(8);
    for slab in cells.axis_chunks_iter(Axis(0), slab_rows) {
        py.check_signals()?;
        if !py.detach(|| pack_slab(slab, &mut rows)) {
            return Ok(None);
        }
    }
    Ok(Some((size, rows)))
}

fn size_of_view<T>(cells: ArrayView2<T>) -> Size {
    Size::new(cells.ncols() as u64, cells.nrows() as u64)
}

fn lies_by_columns<T>(cells: ArrayView2<T>) -> bool {
    let [down, across] = [0, 1].map(|axis| cells.stride_of(Axis(axis)));
    down == 1 && across != 1
}

/// Appends its rows, and returns whether it has only 0 and 1.
fn pack_slab<T: Cell>(slab: ArrayView2<T>, rows: &mut Vec<u8>) -> bool {
    let size = size_of_view(slab);
    if let Some(cells) = slab.as_slice() {
        return array::pack(size, cells, rows);
    }
    if lies_by_columns(slab) {
        let mut columns = vec![];
        let is_valid = pack_slab(slab.t(), &mut columns);
        array::transpose(size, &columns, rows);
        return is_valid;
    }
    let mut gathered = vec![T::from(false); slab.ncols()];
    slab.rows().into_iter().all(|row| {
        let cells = row.to_slice().unwrap_or_else(|| {
            row.assign_to(&mut gathered[..]);
            &gathered
        });
        array::pack(Size::new(size.width, 1), cells, rows)
    })
}

/// Fills a new array of `cells` from their `rows`.
#[pyfunction]
pub fn unpack(
    py: Python<'_>,
    rows: PyReadonlyArray1<'_, u8>,
    mut cells: PyReadwriteArray2<'_, u8>,
) -> PyResult<()> {
    let size = size_of_view(cells.as_array());
    let (rows, cells) = (rows.as_slice()?, cells.as_slice_mut()?);
    py.detach(|| array::unpack(size, rows, cells));
    Ok(())
}
