//! The results, in each format.

use std::fs::File;

use parquet::file::reader::{FileReader, SerializedFileReader};

use super::solve;

const TABLE: &str = "id,c0,c1,c2,note\n=1+1,3,2,2,\"a \"\"b\"\",\nc\"\n-3,x,,,@x\n007,0.1,0.3,0.2,\"\ty\"\n";

#[test]
fn text_formats_keep_labels_as_text_and_bad_arrays_in_place() {
    let csv = "index,id,winner,first_total,second_total,moves,note\n\
        0,'=1+1,first,5,2,LLL,\"a \"\"b\"\",\nc\"\n1,-3,invalid,,,,'@x\n2,007,draw,0.3,0.3,LLL,'\ty\n";
    let tsv = "index\tid\twinner\tnote\n0\t'=1+1\tfirst\t\"a \"\"b\"\",\nc\"\n1\t-3\tinvalid\t'@x\n2\t007\tdraw\t\"'\ty\"\n";
    let jsonl = r#"{"index":0,"id":"=1+1","winner":"first","first_total":5,"second_total":2,"note":"a \"b\",\nc"}
{"index":1,"id":"-3","winner":"invalid","first_total":null,"second_total":null,"note":"@x"}
{"index":2,"id":"007","winner":"draw","first_total":0.3,"second_total":0.3,"note":"\ty"}
"#;
    for (flags, expected) in [
        ("--keep note --moves", csv),
        ("--keep note --to tsv --method parity", tsv),
        ("--keep note --to jsonl", jsonl),
        ("--exclude note --to bool", "true\ninvalid\nfalse\n"),
    ] {
        let ran = solve(&format!("--keep-going {flags}"), TABLE);
        assert_eq!(ran.text(), expected);
        ran.assert_first_error(1, "stdin:4: \"x\"");
    }
}

#[test]
fn json_labels_keep_their_type() {
    let ran = solve(
        "--to jsonl --method parity --keep winner",
        "{\"id\":7,\"c\":[1],\"winner\":{\"a\":\n true}}{\"c\":[]}",
    );
    let expected = r#"{"index":0,"id":7,"winner":"first","kept_winner":{"a":true}}
{"index":1,"id":null,"winner":"draw","kept_winner":null}
"#;
    assert_eq!(ran.text(), expected);
    assert!(ran.stderr.contains("kept_winner"));
    solve("--to jsonl", &b"id,c0\ncaf\xe9,1"[..]).assert_first_error(1, "UTF-8");
}

#[test]
fn parquet_has_typed_columns_and_refuses_to_round() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("results.parquet");
    let rows = |flags: &str, stdin: &str| {
        solve(&format!("{flags} -o {}", path.display()), stdin);
        let reader = SerializedFileReader::new(File::open(&path).unwrap()).unwrap();
        reader.get_row_iter(None).unwrap().map(|row| row.unwrap().to_string()).collect::<Vec<_>>()
    };
    assert_eq!(
        rows("nulls.parquet --keep-going --decimals 2 --moves --keep weight,fair", "")[..2],
        [
            r#"{index: 0, id: 1, winner: "first", first_total: 2.00, second_total: 1.50, moves: "RL", weight: 0.5, fair: true}"#,
            r#"{index: 1, id: null, winner: "invalid", first_total: null, second_total: null, moves: null, weight: 1.0, fair: true}"#,
        ]
    );
    assert_eq!(rows("", ""), [""; 0]);
    let many = rows("--memory 18M", &"2.0 -7 3\n".repeat(30_000));
    assert_eq!(many[29_999], r#"{index: 29999, winner: "second", first_total: -4, second_total: 2}"#);
    solve("--to parquet", "1\n0.25 1")
        .assert_first_error(1, "stdin:2: the total 0.25 does not fit Parquet's int64; it needs --decimals 2");
    solve("--to parquet extremes.txt", "").assert_first_error(1, "--decimals 0");
}
