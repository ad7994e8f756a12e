//! Takes arrays over from the capsules of Arrow's C interface, without copying their buffers.
#![allow(unsafe_code)]

use std::{collections::HashMap, ffi::CStr};

use arrow_array::{
    ArrayRef,
    ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi},
    ffi_stream::FFI_ArrowArrayStream,
    make_array,
};
use pyo3::{
    exceptions::{PyTypeError, PyValueError},
    prelude::*,
    types::PyCapsule,
};

/// A column or a table.
pub struct Chunks {
    pub arrays: Vec<ArrayRef>,
    /// It has what pandas says of a table, and the extension type of a column.
    pub metadata: HashMap<String, String>,
}

impl Chunks {
    fn new(arrays: Vec<ArrayRef>, schema: &FFI_ArrowSchema) -> Self {
        Self { arrays, metadata: schema.metadata().unwrap_or_default() }
    }
}

pub fn chunks_of(source: &Bound<'_, PyAny>) -> PyResult<Chunks> {
    if source.hasattr("__arrow_c_stream__")? {
        return chunks_of_stream(source.call_method0("__arrow_c_stream__")?.cast()?);
    }
    let (schema, array): (Bound<PyCapsule>, Bound<PyCapsule>) =
        source.call_method0("__arrow_c_array__")?.extract()?;
    let schema_pointer = schema.pointer_checked(Some(c"arrow_schema"))?.cast::<FFI_ArrowSchema>();
    let array_pointer = array.pointer_checked(Some(c"arrow_array"))?.cast();
    // SAFETY: capsules of these names hold these structs. The schema is only borrowed, while its capsule lives. The array
    // is moved out, which leaves its capsule nothing to release.
    let (array, schema) =
        unsafe { (FFI_ArrowArray::from_raw(array_pointer.as_ptr()), schema_pointer.as_ref()) };
    Ok(Chunks::new(vec![import(array, schema)?], schema))
}

fn chunks_of_stream(capsule: &Bound<'_, PyCapsule>) -> PyResult<Chunks> {
    let pointer = capsule.pointer_checked(Some(c"arrow_array_stream"))?.cast();
    // SAFETY: a capsule of this name holds a stream. It is moved out, which leaves the capsule nothing to release.
    let mut stream = unsafe { FFI_ArrowArrayStream::from_raw(pointer.as_ptr()) };
    let (Some(get_schema), Some(get_next), Some(_)) =
        (stream.get_schema(), stream.get_next(), stream.release())
    else {
        return Err(PyValueError::new_err("the Arrow stream of arrays has been used up"));
    };
    let mut schema = FFI_ArrowSchema::empty();
    // SAFETY: the stream is not released, and fills the empty schema.
    let status = unsafe { get_schema(&raw mut stream, &raw mut schema) };
    check(status, &mut stream)?;
    let mut chunks = vec![];
    loop {
        let mut array = FFI_ArrowArray::empty();
        // SAFETY: as above. At the end of the stream the array stays released.
        let status = unsafe { get_next(&raw mut stream, &raw mut array) };
        check(status, &mut stream)?;
        if array.is_released() {
            return Ok(Chunks::new(chunks, &schema));
        }
        chunks.push(import(array, &schema)?);
    }
}

fn check(status: i32, stream: &mut FFI_ArrowArrayStream) -> PyResult<()> {
    if status == 0 {
        return Ok(());
    }
    // SAFETY: after a failure the stream gives null, or a C string that lasts until its next call.
    let cause = unsafe {
        let text = stream.get_last_error().map(|get| get(stream)).filter(|text| !text.is_null());
        text.map(|text| CStr::from_ptr(text).to_string_lossy().into_owned())
    };
    Err(PyValueError::new_err(format!(
        "cannot read the Arrow stream of arrays: {}",
        cause.unwrap_or_default()
    )))
}

fn import(array: FFI_ArrowArray, schema: &FFI_ArrowSchema) -> PyResult<ArrayRef> {
    // SAFETY: both come from one producer, which the interface binds to describe its buffers truly.
    let data = unsafe { from_ffi(array, schema) };
    let unknown = |cause| {
        format!("cannot read arrays as Arrow ({cause}); cast its coins to int64, float64 or a decimal")
    };
    data.map(make_array).map_err(|cause| PyTypeError::new_err(unknown(cause)))
}
