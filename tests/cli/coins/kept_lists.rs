//! `--with-coins`, and `--keep` of lists and of the coins themselves.

use parquet::{
    data_type::{ByteArrayType, Int64Type},
    file::{reader::FileReader, serialized_reader::SerializedFileReader},
};

use super::{parquet_types::file, solve};

/// The rows of a Parquet file, as the library's own reader shows them.
fn parquet_rows(bytes: Vec<u8>) -> Vec<String> {
    let folder = crate::shell::Folder::new();
    folder.write("a.parquet", bytes);
    let reader = SerializedFileReader::new(std::fs::File::open(folder.path("a.parquet")).unwrap()).unwrap();
    reader.get_row_iter(None).unwrap().map(|row| row.unwrap().to_string()).collect()
}

#[test]
fn the_coins_are_a_list_in_every_format() {
    let games = "3 2 2\n-0.50\n[]\nx\n";
    let with = |flags: &str| solve(&format!("--with-coins --keep-going --method parity {flags}"), games);
    assert_eq!(with("").rows(), "first,3,\"[3, 2, 2]\" second,1,[-0.5] draw,0,[] invalid,,");
    assert_eq!(
        with("--to jsonl --only second").text(),
        "{\"index\":1,\"winner\":\"second\",\"length\":1,\"coins\":[-0.5]}\n"
    );
    assert_eq!(
        parquet_rows(with("--to parquet --decimals 1").stdout)[1..],
        [
            r#"{index: 1, winner: "second", length: 1, coins: [-0.5]}"#,
            r#"{index: 2, winner: "draw", length: 0, coins: []}"#,
            r#"{index: 3, winner: "invalid", length: null, coins: null}"#
        ]
    );
    assert_eq!(parquet_rows(with("--to parquet --decimals 1 --only draw").stdout).len(), 1);
    with("--to parquet")
        .assert_first_error(1, "stdin:2: the coin -0.5 does not fit Parquet's int64; it needs --decimals 1");
    with("--to bool").assert_failed(2, "no room for --with-coins");
}

#[test]
fn kept_columns_are_the_coins_if_no_others_are() {
    for (flags, input, expected) in [
        ("--keep piles", "piles,label\n\"[1,20,4]\",7\n", "second,5,20,\"[1,20,4]\""),
        ("--keep piles", "name,piles\na,1 20 4\n", "second,5,20,1 20 4"),
        ("--keep piles", "{\"piles\": [1,\n 20, 4, NaN]}", "second,5,20,\"[1,20, 4, NaN]\""),
        ("--keep a --column a", "a,b\n[1],[2]\n", "first,1,0,[1]"),
        ("--keep a", "a,b\n[1],[2]\n", "first,2,0,[1]"),
        ("--keep tags", "c0,c1,tags\n1,2,[9]\n", "first,2,1,[9]"),
        ("--keep coins", "guess1,guess2,coins\n1,2,[9]\n", "first,9,0,[9]"),
        ("--keep c2,c0,c1,y", "c0,c1,c2,y\n1,20,4.0,a\n", "second,5,20,4.0,1,20,a"),
        ("--keep c0,c1,c2", "c0,c1,c2\n1,20,4\n1,20,4\n", "second,5,20,1,20,4 second,5,20,1,20,4"),
        (
            "--keep c0,c1,c2",
            r#"{"c1":20,"c0":1,"c2":4} {"c0":1,"c1":2}"#,
            "second,5,20,1,20,4 first,2,1,1,2,",
        ),
    ] {
        assert_eq!(solve(flags, input).rows(), expected, "{flags} on {input}");
    }
    solve("--keep coins", "coins,odds\n[1],[2]\n")
        .assert_first_error(1, "say which holds the coins with --column");
    solve("--keep c0,c1,c2", "c0,c1,c2,y\n1,20,4,0\n").assert_first_error(1, "leaves out \"y\"");
    let objects =
        solve("--keep piles --keep-going --method parity --to jsonl", "piles\n\"[1, +2]\"\n\"[1, x]\"\n")
            .text();
    assert!(objects.contains("\"piles\":[1,2]}") && objects.contains("\"piles\":\"[1, x]\"}"), "{objects}");
}

#[test]
fn lists_from_json_keep_their_types_in_parquet_if_that_is_asked_for() {
    let objects = r#"{"coins":[1],"odds":[1,0.5,null],"tags":["a\"b"]} {"coins":[2],"odds":[],"tags":null}"#;
    let flags = "--column coins --keep coins,odds,tags --method parity --to parquet";
    let typed = solve(&format!("{flags} --keep-types"), objects).clean();
    let expected = [
        r#"{index: 0, winner: "first", coins: [1], odds: [1.0, 0.5, null], tags: ["a"b"]}"#,
        r#"{index: 1, winner: "first", coins: [2], odds: [], tags: null}"#,
    ];
    assert_eq!(parquet_rows(typed.clone()), expected);
    assert_eq!(parquet_rows(solve(flags, typed).clean()), expected);
    assert!(parquet_rows(solve(flags, objects).clean())[0].contains(r#"coins: [1], odds: "[1,0.5,null]""#));
}

#[test]
fn nested_columns_of_parquet_are_copied_as_json() {
    let fields = "required int64 c0;
        optional group grid (LIST) { repeated group list { optional group element (LIST) { repeated int64 array; } } }
        optional group chat (LIST) { repeated group list { required group element { required binary role (STRING); optional int64 tokens; } } }
        required group meta { optional group sizes (MAP) { repeated group key_value { required binary key (STRING); required int64 value; } } }";
    let file = file(fields, |group| {
        group.flat::<Int64Type>(&[1, 1]);
        group.nested::<Int64Type>(&[1, 2, 3], Some(&[4, 4, 3, 2, 4, 0]), Some(&[0, 2, 1, 1, 1, 0]));
        group.nested::<ByteArrayType>(&["user".into(), "\"".into()], Some(&[2, 2, 1]), Some(&[0, 1, 0]));
        group.nested::<Int64Type>(&[5], Some(&[3, 2, 1]), Some(&[0, 1, 0]));
        group.nested::<ByteArrayType>(&["a".into()], Some(&[0, 2]), Some(&[0, 0]));
        group.nested::<Int64Type>(&[7], Some(&[0, 2]), Some(&[0, 0]));
    });
    for (name, expected) in [
        ("grid", "[[1,2],[],null,[3]] null"),
        ("chat", r#"[{"role":"user","tokens":5},{"role":"\"","tokens":null}] []"#),
        ("chat.tokens", "[5,null] []"),
        ("meta", r#"{"sizes":null} {"sizes":[{"key":"a","value":7}]}"#),
        ("meta.sizes", r#"null [{"key":"a","value":7}]"#),
    ] {
        let objects = solve(&format!("--column c0 --keep {name} --to jsonl"), file.clone()).silent();
        let value = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()[name].to_string();
        assert_eq!(objects.lines().map(value).collect::<Vec<_>>().join(" "), expected);
    }
}
