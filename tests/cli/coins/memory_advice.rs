//! Parquet and .npy files state their sizes, so the memory that a refusal advises works the first time.

use parquet::{
    basic::Compression,
    data_type::{ByteArray, ByteArrayType, Int64Type},
    file::properties::{EnabledStatistics, WriterProperties},
};

use super::parquet_files;
use crate::shell::Folder;

/// Runs a job that 18 MiB are too little for, and again as it is advised. Returns the advice.
#[track_caller]
fn follow_advice(folder: &Folder, job: &str) -> String {
    let run = |mebibytes: &str| folder.call(&format!("coins solve {job} -j 3 --memory {mebibytes}M"), b"");
    let refused = run("18");
    let (before, _) =
        refused.stderr.split_once("M would do").unwrap_or_else(|| panic!("{job}: {}", refused.stderr));
    let advised = run(before.rsplit(' ').next().unwrap());
    assert_eq!(advised.status, Some(0), "{job}: {}{}", refused.stderr, advised.stderr);
    refused.stderr
}

#[track_caller]
fn assert_whole_need_is_advised(folder: &Folder, job: &str) {
    let advice = follow_advice(folder, job);
    assert!(!advice.contains("lower bound"), "{job}: {advice}");
}

/// The first column has a short page, and the last has a long one.
fn wide_file(columns: usize, groups: usize, compression: Compression) -> Vec<u8> {
    let fields: String = (0..columns).map(|column| format!("required int64 c{column};")).collect();
    let properties = WriterProperties::builder().set_compression(compression).build();
    parquet_files::file(&fields, properties, groups, |group| {
        for column in 0..columns as i64 {
            group.flat::<Int64Type>(&Vec::from_iter((0..200).map(|row| row * column)));
        }
    })
}

#[test]
fn many_columns_in_any_codec() {
    let folder = Folder::new();
    for compression in [
        Compression::UNCOMPRESSED,
        Compression::SNAPPY,
        Compression::GZIP(Default::default()),
        Compression::ZSTD(Default::default()),
        Compression::LZ4_RAW,
        Compression::BROTLI(Default::default()),
    ] {
        folder.write("a.parquet", wide_file(400, 1, compression));
        assert_whole_need_is_advised(&folder, "a.parquet --summary");
    }
    folder.write("b.parquet", parquet_files::gzip_columns(2000));
    assert_whole_need_is_advised(&folder, "b.parquet -o out.parquet");
}

#[test]
fn the_largest_file_of_a_folder_counts() {
    let folder = Folder::new();
    folder.run("mkdir d");
    folder.write("d/0.parquet", parquet_files::gzip_columns(100));
    folder.write("d/1.parquet", parquet_files::gzip_columns(900));
    assert_whole_need_is_advised(&folder, "d -o out.csv.zst");
}

#[test]
fn a_footer_that_is_too_large_to_read_still_tells_its_columns() {
    let folder = Folder::new();
    folder.write("a.parquet", wide_file(1500, 4, Compression::GZIP(Default::default())));
    assert!(follow_advice(&folder, "a.parquet --summary").contains("lower bound"));
}

#[test]
fn long_kept_texts() {
    let folder = Folder::new();
    let fields = "required binary note (STRING); required int64 c0;";
    let file = parquet_files::file(fields, WriterProperties::default(), 1, |group| {
        group.flat::<ByteArrayType>(&vec![ByteArray::from(vec![b'k'; 900_000]); 40]);
        group.flat::<Int64Type>(&[1; 40]);
    });
    folder.write("a.parquet", file);
    for output in ["out.csv", "out.parquet"] {
        assert_whole_need_is_advised(&folder, &format!("a.parquet --keep note -o {output}"));
    }
}

#[test]
fn a_long_list_as_text() {
    let folder = Folder::new();
    let list = format!("{:?}", Vec::from_iter(0..300_000));
    let properties = WriterProperties::builder().set_statistics_enabled(EnabledStatistics::None).build();
    let file = parquet_files::file("required binary coins (STRING);", properties, 1, |group| {
        group.flat::<ByteArrayType>(&[list.as_str().into()]);
    });
    folder.write("a.parquet", file);
    follow_advice(&folder, "a.parquet --moves");
}

#[test]
fn long_arrays_and_the_writers() {
    let folder = Folder::new();
    for format in ["npy", "parquet"] {
        folder.gigalife(&format!("coins random --arrays 1 --length 2000000 -o long.{format}"));
        folder.gigalife(&format!("coins random --arrays 2 --length 1500 -o short.{format}"));
        assert_whole_need_is_advised(&folder, &format!("long.{format} --moves -o out.parquet"));
        assert_whole_need_is_advised(&folder, &format!("short.{format} --method table -o out.csv.zst"));
    }
}
