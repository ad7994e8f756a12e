//! A folder is one table in parts.

use std::path::MAIN_SEPARATOR_STR;

use crate::shell::Folder;

/// A new folder with these files, each after its path.
fn with_files(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    for (path, text) in files {
        std::fs::create_dir_all(folder.path(path).parent().unwrap()).unwrap();
        folder.write(path, text);
    }
    folder
}

fn rows(folder: &Folder, arguments: &str) -> String {
    let ran = folder.call(&format!("coins solve {arguments}"), b"");
    assert_eq!((ran.status, &*ran.stderr), (Some(0), ""), "{arguments}");
    ran.rows()
}

#[test]
fn files_and_partitions_come_in_natural_order() {
    let folder = with_files(&[
        ("d/day=10/part.1", "4 0"),
        ("d/day=9/part.10", "3 0"),
        ("d/day=9/part.2", "2 0"),
        ("d/day=9/part.01", "1 0"),
        ("d/day=9/part.3._COPYING_", "9"),
        ("d/_SUCCESS", "done"),
    ]);
    assert_eq!(rows(&folder, "d --id day"), "9,first,1,0 9,first,2,0 9,first,3,0 10,first,4,0");
}

#[test]
fn only_folders_below_the_named_one_are_partitions() {
    let folder = with_files(&[("c1=x/id=7/_y=1/a.csv", "c0,c1,c2\n1,20,4\n")]);
    assert_eq!(rows(&folder, "c1=x/id=7 --keep _y"), "second,5,20,1");
    assert_eq!(rows(&folder, "c1=x --keep _y"), "7,second,5,20,1");
}

#[test]
fn a_partition_that_belongs_among_the_coins_is_refused() {
    let folder = with_files(&[("d/c1=20/a.csv", "c0,c2\n1,4\n")]);
    folder.refuses("coins solve d", 1, "the partition \"c1\"");
    assert_eq!(rows(&folder, "d --exclude c1"), "first,4,1");
    assert_eq!(rows(&folder, "d --keep c1"), "first,4,1,20");
}

#[test]
fn columns_are_matched_by_name() {
    let folder = with_files(&[
        ("d/0.csv", ""),
        ("d/1.csv", "left,middle,right\n1,20,4\n"),
        ("d/2.csv", "middle,id,left,right\n20,x,1,4\n"),
        ("d/3.jsonl", r#"{"right":4,"left":1,"middle":20}"#),
        ("d/4.csv", "middle,left\n20,1\n"),
    ]);
    assert_eq!(rows(&folder, "d --all-columns"), ",second,5,20 x,second,5,20 ,second,5,20 ,first,20,1");
}

#[test]
fn a_file_whose_coins_are_in_other_columns_is_refused() {
    for (first, other, alone) in [
        ("c0,c1,c2\n1,20,4\n", "c0,c2\n1,4\n", "first,4,1"),
        ("c0,c1,c2\n1,20,4\n", "label\n1\n", "first,1,0"),
        (r#"{"coins":[1,20,4]}"#, r#"{"moves":[0,1]}"#, "first,1,0"),
    ] {
        let folder = with_files(&[("d/a.csv", first), ("d/b.csv", other)]);
        folder.refuses(
            "coins solve d",
            1,
            "matched by name; to read each file by its own columns, name the files",
        );
        assert_eq!(rows(&folder, "d/a.csv d/b.csv"), format!("second,5,20 {alone}"));
    }
}

#[test]
fn a_part_without_the_header_is_refused_if_it_needs_that() {
    let folder = with_files(&[
        ("d/a", "id,c0,c1\n7,1,2\n"),
        ("d/b", "8,3,4\n"),
        ("e/a", "c0,c1\n1,2\n"),
        ("e/b", "3,4\n"),
    ]);
    folder.refuses("coins solve d", 1, &"d/b has no header, unlike d/a".replace('/', MAIN_SEPARATOR_STR));
    assert_eq!(rows(&folder, "e"), "first,2,1 first,4,3");
}

#[test]
fn a_table_with_a_log_is_refused_by_name() {
    for (log, name) in [
        ("_delta_log/00000000000000000000.json", "a Delta table"),
        ("metadata/v1.metadata.json", "an Iceberg table"),
        (".hoodie/hoodie.properties", "a Hudi table"),
        ("_spark_metadata/0", "the output of a Spark stream"),
    ] {
        let folder = with_files(&[(&format!("lake/t/{log}"), "{}"), ("lake/t/data/day=1/part-0", "3 2 2")]);
        for input in ["lake", "lake/t", "lake/t/data", "lake/t/data/day=1"] {
            let [input, cause] =
                [input, &format!("lake/t is {name}")].map(|text| text.replace('/', MAIN_SEPARATOR_STR));
            folder.refuses(&format!("coins solve {input}"), 1, &cause);
        }
        assert_eq!(rows(&folder, "lake/t/data/day=1/part-0"), "first,5,2");
    }
}

#[test]
fn an_excluded_column_must_be_in_some_file() {
    let folder = with_files(&[("d/test.csv", "c0,c1\n1,2\n"), ("d/train.csv", "c0,c1,c2\n1,2,9\n")]);
    folder.refuses("coins solve d --exclude c02", 1, "no input has a column \"c02\"");
    assert_eq!(folder.call("coins solve d --exclude c2", b"").rows(), "first,2,1 first,2,1");
}

#[test]
fn the_ids_of_a_later_pipe_are_not_lost() {
    let folder = with_files(&[("a.txt", "1 2\n")]);
    let piped = |arguments: &str| folder.call(&format!("coins solve {arguments}"), b"id,c0,c1\nx,3,4\n");
    piped("a.txt -").assert_first_error(1, "put it first to keep them, or pass --exclude id");
    assert_eq!(piped("- a.txt").rows(), "x,first,4,3 ,first,2,1");
    assert_eq!(piped("a.txt - --exclude id").rows(), "first,2,1 first,4,3");
}
