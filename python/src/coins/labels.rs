//! The labels of one check, copied as text so that workers can read them as they read those of a file.

use std::fmt::{Display, Write};

use arrow_array::{cast::AsArray, types::Int64Type};
use arrow_schema::DataType;
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArray};
use pyo3::{exceptions::PyMemoryError, prelude::*};

use super::capsule;

const LABELS_PER_SIGNAL_CHECK: usize = 1 << 16;

/// A missing label is empty.
#[pyclass(frozen, module = "gigalife._native")]
#[derive(Default)]
pub struct Labels {
    text: String,
    ends: Vec<usize>,
}

impl Labels {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[index]]
    }

    /// Ends the label whose text has been added.
    fn end(&mut self, py: Python<'_>) -> PyResult<()> {
        if self.ends.len().is_multiple_of(LABELS_PER_SIGNAL_CHECK) {
            py.check_signals()?;
            let more_bytes = self.text.len() / self.ends.len().max(1) * LABELS_PER_SIGNAL_CHECK;
            let reserved =
                self.ends.try_reserve(LABELS_PER_SIGNAL_CHECK).and(self.text.try_reserve(more_bytes));
            reserved.map_err(|_| PyMemoryError::new_err("the labels do not fit in memory"))?;
        }
        self.ends.push(self.text.len());
        Ok(())
    }

    fn extend(
        &mut self,
        py: Python<'_>,
        labels: impl IntoIterator<Item = Option<impl Display>>,
    ) -> PyResult<()> {
        for label in labels {
            if let Some(label) = label {
                let _ = write!(self.text, "{label}");
            }
            self.end(py)?;
        }
        Ok(())
    }
}

#[pymethods]
impl Labels {
    #[staticmethod]
    fn of_integers(integers: PyReadonlyArray1<i64>) -> PyResult<Self> {
        let mut labels = Self::default();
        labels.extend(integers.py(), integers.as_array().iter().map(Some))?;
        Ok(labels)
    }

    /// Each row has the code points of a label, and then zeros, as NumPy stores strings.
    #[staticmethod]
    fn of_code_points(rows: PyReadonlyArray2<u32>) -> PyResult<Self> {
        let mut labels = Self::default();
        for row in rows.as_array().rows() {
            let len = row.iter().rposition(|&code| code != 0).map_or(0, |last| last + 1);
            let symbol = |&code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
            labels.text.extend(row.iter().take(len).map(symbol));
            labels.end(rows.py())?;
        }
        Ok(labels)
    }

    /// It is `None` unless the column has strings or int64.
    #[staticmethod]
    fn of_arrow(column: &Bound<'_, PyAny>) -> PyResult<Option<Self>> {
        let (py, mut labels) = (column.py(), Self::default());
        for chunk in capsule::chunks_of(column)?.arrays {
            match chunk.data_type() {
                DataType::Utf8 => labels.extend(py, chunk.as_string::<i32>())?,
                DataType::LargeUtf8 => labels.extend(py, chunk.as_string::<i64>())?,
                DataType::Utf8View => labels.extend(py, chunk.as_string_view())?,
                DataType::Int64 => labels.extend(py, chunk.as_primitive::<Int64Type>())?,
                _ => return Ok(None),
            }
        }
        Ok(Some(labels))
    }

    /// Each object is read as it prints.
    #[staticmethod]
    fn of_objects(objects: &Bound<'_, PyAny>) -> PyResult<Self> {
        let mut labels = Self::default();
        for object in objects.try_iter()? {
            // NumPy would print only the ends of a long array of moves.
            let object = match object? {
                array if array.is_instance_of::<PyUntypedArray>() => array.call_method0("tolist")?,
                other => other,
            };
            labels.text.push_str(&object.str()?.to_string_lossy());
            labels.end(objects.py())?;
        }
        Ok(labels)
    }
}
