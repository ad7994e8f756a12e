//! Parquet files that are made by the tests.

use std::sync::Arc;

use parquet::{
    basic::Compression,
    data_type::{ByteArray, ByteArrayType, DataType, Int64Type},
    file::{
        properties::WriterProperties,
        writer::{SerializedFileWriter, SerializedRowGroupWriter},
    },
    schema::parser::parse_message_type,
};

pub struct RowGroup<'a>(SerializedRowGroupWriter<'a, Vec<u8>>);

impl RowGroup<'_> {
    /// Writes the next column, which has no nulls and no lists.
    pub fn flat<T: DataType>(&mut self, values: &[T::T]) {
        self.nested::<T>(values, None, None);
    }

    pub fn nested<T: DataType>(
        &mut self,
        values: &[T::T],
        defined: Option<&[i16]>,
        repeated: Option<&[i16]>,
    ) {
        let mut column = self.0.next_column().unwrap().unwrap();
        column.typed::<T>().write_batch(values, defined, repeated).unwrap();
        column.close().unwrap();
    }
}

/// A file with these `fields`, of so many equal `groups`.
pub fn file(
    fields: &str,
    properties: WriterProperties,
    groups: usize,
    fill: impl Fn(&mut RowGroup),
) -> Vec<u8> {
    let schema = parse_message_type(&format!("message schema {{ {fields} }}")).unwrap();
    let mut file = SerializedFileWriter::new(vec![], Arc::new(schema), Arc::new(properties)).unwrap();
    for _ in 0..groups {
        let mut group = RowGroup(file.next_row_group().unwrap());
        fill(&mut group);
        group.0.close().unwrap();
    }
    file.into_inner().unwrap()
}

pub fn gzip_columns(columns: usize) -> Vec<u8> {
    let fields: String = (0..columns).map(|column| format!("required int64 c{column};")).collect();
    let gzip = WriterProperties::builder().set_compression(Compression::GZIP(Default::default()));
    file(&fields, gzip.build(), 1, |group| {
        for _ in 0..columns {
            group.flat::<Int64Type>(&[1, 2, 3]);
        }
    })
}

/// A small file with large results: its one long id is stored once in each group.
#[cfg_attr(windows, expect(dead_code, reason = "the tests of memory need Unix"))]
pub fn long_ids(groups: usize, rows: usize, id_bytes: usize) -> Vec<u8> {
    file("required binary id (STRING); required int64 c0;", WriterProperties::default(), groups, |group| {
        group.flat::<ByteArrayType>(&vec![ByteArray::from(vec![b'k'; id_bytes]); rows]);
        group.flat::<Int64Type>(&vec![1; rows]);
    })
}

#[test]
fn random_arrays_make_the_same_parquet_file_on_any_number_of_threads() {
    let folder = crate::shell::Folder::new();
    for threads in [1, 3] {
        folder.gigalife(&format!(
            "coins random --arrays 2100 --length 0..1000 -j {threads} -o {threads}.parquet"
        ));
    }
    folder.assert_same("1.parquet", "3.parquet");
    folder.gigalife("coins random --arrays 2100 --length 0..1000 -o a.jsonl");
    assert_eq!(folder.gigalife("coins solve 3.parquet"), folder.gigalife("coins solve a.jsonl"));
}
