//! Files as people and programs really save them.

use std::fs;

use serde_json::Value;

use super::{CASES, coins, solve};
use crate::shell::Folder;

#[test]
fn the_saved_cases_hold() {
    for line in fs::read_to_string(format!("{CASES}/cases.jsonl")).unwrap().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let words = |key: &str| case[key].as_array().into_iter().flatten().map(|word| word.as_str().unwrap());
        let ran = coins(&["solve"].into_iter().chain(words("args")).collect::<Vec<_>>(), "");
        match case["stdout"].as_str() {
            Some(stdout) => assert_eq!((ran.status, &ran.text()[..]), (Some(0), stdout), "{ran:?}"),
            None => {
                assert!(
                    ran.status == Some(1) && words("refused").any(|word| ran.stderr.contains(word)),
                    "{ran:?}"
                )
            }
        }
        if let Some(warns) = case.get("warns").map_or(Some(false), Value::as_bool) {
            assert_eq!(ran.stderr.contains("warning:"), warns, "{ran:?}");
        }
    }
}

#[test]
fn the_same_arrays_in_every_spelling() {
    for (flags, text) in [
        ("", "  3 2 2  # first\n\n\t1.5 -4\u{a0}\n"),
        ("", "(3, 2, 2),\n{1.5, \u{2212}4}"),
        ("", "3;2;2;\r1,5;-4;;\r"),
        ("", "array([3, 2,\n       2], dtype=int8)\narray([ 1.5, -4. ,  nan])"),
        ("", "\"3\",\"2\",\"2\"\n\"1,5\",\"-4\",\"\"\n"),
        ("", "\"[3, 2, 2]\"\n\"[1.5 -4]\"\n"),
        ("", "0\n\"[3, 2, 2]\"\n\"[1.5, -4]\"\n"),
        ("", "Games, by day\n\nRows,2\n#,c1,c2,c3\n1,3,2,2\n,,,\n2,1.5,-4\n"),
        ("", "sep=|\nUnnamed: 0|V1|V2|V3\n0|3|2|2\n1|1.5|-4|NA\n"),
        ("", "\t0\t1\t2\n0\t3\t2\t2\n1\t1.5\t-4\t\n"),
        ("", "name,row,tags\nx,3 2 2,\"['a']\"\n# note\ny,1.5 -4,\"['b']\"\n"),
        ("", "[[3 2 2]\n [1.5 -4]]"),
        ("", "[[3,\"2\",2,null],[15e-1,-4,NaN]]"),
        ("", "{\"c10\":2,\"c1\":3,\"c2\":2}\n{\"c2\":-4,\"c1\":1.5}"),
        ("", "{\n \"x\": {\"y\": \"]}\"},\n \"c\\u00f6\": [3,2,2]\n}\n{\"c\u{f6}\": \"[1.5, -4]\"}"),
        ("--column b", "a,b\n[9],\"[3,2,2]\"\n[9],[1.5,-4]\n"),
        ("--header", "A title\n3 2 2\n1.5 -4"),
        ("--no-header --exclude 0", "x,3,2,2\ny,1.5,-4\n"),
        ("", "Input: nums = [3,2,\n2]\nint[] a = {1.5, -4};"),
        ("", "games = [[3,2,2],\n[1.5,-4]]"),
        ("", "\"V1\",\"V2\",\"V3\"\n\"a\",3,2,2\n\"b\",1.5,-4,NA\n"),
        ("", "\"V1\" \"V2\" \"V3\"\n\"1\" 3 2 2\n\"2\" 1.5 -4 NA\n"),
        ("--from judge", "3 3 2 2\n2 1.5 -4\n0\n"),
        ("--from judge", "2\n3\n3 2 2\n2\n1.5 -4\n"),
        ("--from judge", "3 3 2 2\n2\n1.5\n-4"),
        ("", "3 # coins\n3;2;2\n2\n1,5;-4"),
        ("", "2\n3 3 2 2\n2 1.5 -4"),
        ("", "[1] 3 2\n[3] 2\n [1]  1.5 -4.0 NA"),
        ("", "     0    1    2\n0  3.0  2.0  2.0\n7  1.5 -4.0  NaN"),
        ("", "   V1 V2 V3\n1   3  2  2\n2 1.5 -4 NA"),
        ("", "c0,c1,c2\n1,3,2,2\n2,1.5,-4,"),
        ("", "#\tc0\tc1\tc2\n1\t3\t2\t2\n2\t1.5\t-4"),
        ("", ",0,1,2\n0,3,2,2\n,0,1\n0,1.5,-4"),
        ("", "c0;c1;c2\n3;2;2\n\u{feff}c0;c1;c2\n1.5;-4\n;;\n\n;;"),
        ("", "```csv\nc0,c1,c2\n3,2,2\n1.5,-4\n```\n"),
        ("", "```json\n[[3,2,2],\n[1.5,-4]]\n```"),
        ("", "| c0 | c1 | c2 |\n|---|---|--:|\n| 3 | 2 | 2 |\n| 1.5 | -4 | |"),
        ("", "name,coins\na,3|2|2\nb,1.5|-4"),
        ("", "name,input\na,\"piles = [3,2,2]\"\nb,\"Input: piles = [1.5,-4]\""),
        ("", "{\"input\":\"piles = [3,2,2]\"}\n{\"input\":\"piles \\u003d [1.5,\\n-4]\"}"),
        ("", "[\"3 2 2\", \"piles = [1.5,-4]\"]"),
        ("", "Exported on 2 May\nby hand\n[{\"a\":[3,2,2]},\n{\"a\":[1.5,-4]}]"),
        ("", "My games\n[3, 2, 2]\n[1.5, -4]"),
        ("", "coins\n3 2 2\n1.5 -4"),
        ("", "0\t[3,2,2]\n1\t[1.5,-4]"),
        ("", "tensor([3., 2., 2.], device='cuda:0')\ntensor([1.5, -4.], grad_fn=<AddBackward0>)"),
        ("--thousands .", "3;2;2\n1,5;-4"),
        ("--exclude name", "Exported on 2 May 2024\nname, coins\na, \"[3,2,2]\"\nb, \"[1.5,-4]\""),
        ("", "\"coins\"\n\"a\"\t\"[3, 2, 2]\"\n\"b\"\t\"[1.5, -4]\""),
    ] {
        let ran = solve(flags, text);
        assert_eq!((ran.rows(), &ran.stderr[..]), ("first,5,2 first,1.5,-4".into(), ""), "{text}");
        let utf16: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(solve(flags, utf16).silent(), ran.text(), "{text}");
    }
}

#[test]
fn inputs_without_arrays_give_a_header_alone() {
    for (flags, text) in [
        ("", ""),
        ("", "\n# nothing\n"),
        ("", "c0,c1\n"),
        ("", "Games\n\t0\t1\n"),
        ("--from json", "[]"),
        ("--from jsonl", ""),
    ] {
        let ran = solve(flags, text);
        assert_eq!(
            (ran.status, &*ran.text()),
            (Some(0), "index,winner,first_total,second_total\n"),
            "{text}"
        );
        assert_eq!(ran.stderr.contains("warning: stdin has no arrays"), !text.is_empty(), "{text}");
    }
    assert_eq!(solve("", "[]").rows(), "draw,0,0");
}

#[test]
fn a_first_id_may_be_longer_than_the_sample() {
    let id = "k".repeat(70_000);
    assert_eq!(solve("", format!("{{\"id\":\"{id}\",\"coins\":[1]}}")).rows(), id + ",first,1,0");
}

/// Flags that a message names, and what follows them on the command line; and the results that they give.
type Advice = (&'static str, &'static str, &'static str);

const COUNTS: &str = "--from judge or --from lines";
const THOUSANDS: &str = "--thousands MARK|none";

/// Texts that are refused with these words, and each way to follow them.
const DOUBTS: &[(&str, &str, &[Advice])] = &[
    (
        "2 1 2\n1 5",
        COUNTS,
        &[("--from judge", "", "first,2,1 first,5,0"), ("--from lines", "", "first,3,2 first,5,1")],
    ),
    ("2,1,2\n1,5", COUNTS, &[("--from judge", "", "first,2,1 first,5,0")]),
    ("2,,\n7,5,", COUNTS, &[("--from judge", "", "first,7,5"), ("--from lines", "", "first,2,0 first,7,5")]),
    ("1\n5\n2 7 8", COUNTS, &[("--from judge", "", "first,5,0 first,8,7")]),
    (
        "1\n2\n3\n4",
        "could be counts with their values, one array or games of one coin each",
        &[
            ("--from column", "", "first,6,4"),
            ("--from lines", "", "first,1,0 first,2,0 first,3,0 first,4,0"),
            ("--from judge", "", "first,4,3"),
        ],
    ),
    (
        "coins\n1\n20\n4",
        "stdin:2: \"1\" and the lines below",
        &[("--from column", "", "second,5,20"), ("--from csv", "", "first,1,0 first,20,0 first,4,0")],
    ),
    (",0\n0,1\n1,20\n2,4", "on that column alone", &[("--from csv", "", "first,1,0 first,20,0 first,4,0")]),
    (
        "2\n1 5\n0",
        "the count of the first array or the number of arrays",
        &[("--from judge --no-header", "", "first,5,1"), ("--from judge --header", "", "first,5,0 draw,0,0")],
    ),
    (
        "0;1\n2;3",
        "a header or an array",
        &[("--header", "", "first,3,2"), ("--no-header", "", "first,1,0 first,3,2")],
    ),
    ("0\t1\n2\t3", "a header or an array", &[("--header", "", "first,3,2")]),
    ("0 1\n0 6 1\n1 2 9", "a header or an array", &[("--header", "", "first,6,1 first,9,2")]),
    (",a,b\nx,1,2\n0,6,1", "second row of the header", &[("--header", "", "first,2,1 first,6,1")]),
    ("My games\n1 5 3\n2 7 7", "if the first line is a title", &[("--header", "", "second,4,5 first,9,7")]),
    (
        "x,1,5\ny,2,7",
        "give its number",
        &[("--id", "0", "x,first,5,1 y,first,7,2"), ("--exclude", "0", "first,5,1 first,7,2")],
    ),
    ("[1,5],0\n[2],1", "follows the array's closing bracket", &[("--exclude", "1", "first,5,1 first,2,0")]),
    (
        "c0,c1\n1 2,3",
        "\"1 2\" is not a number",
        &[("--column", "c0", "first,2,1"), ("--keep", "c0", "first,3,0,1 2")],
    ),
    ("1,2\n,,\n3", "stdin:2: a row of separators alone", &[("--from lines", "", "first,2,1 first,3,0")]),
    ("c0,c1\n,\n1,2", "stdin:2: a row of separators alone", &[("--from csv", "", "first,2,1")]),
    (
        "id,c0\na,1\nTotal,1",
        "stdin:3: \"Total\" starts a row of totals",
        &[("--from csv", "", "a,first,1,0 Total,first,1,0")],
    ),
    ("id,c0\na,1\nBy hand,", "could be a remark", &[("--from csv", "", "a,first,1,0 By hand,draw,0,0")]),
    ("Games\ncoins\n5\n7", "if the first line is a title", &[("--header", "", "first,5,0 first,7,0")]),
    (
        "1.400;870",
        THOUSANDS,
        &[("--thousands", ".", "first,1400,870"), ("--thousands", "none", "first,870,1.4")],
    ),
    ("1.400;2.000", THOUSANDS, &[("--thousands", "none", "first,2,1.4")]),
    (
        "1,400;870",
        THOUSANDS,
        &[("--thousands", ",", "first,1400,870"), ("--thousands", "none", "first,870,1.4")],
    ),
    (
        "1.400\t870",
        THOUSANDS,
        &[("--thousands", ".", "first,1400,870"), ("--thousands", "none", "first,870,1.4")],
    ),
    ("c0\tc1\n1.400\t870", THOUSANDS, &[("--thousands", ".", "first,1400,870")]),
    ("Games, May\n6;1;3", "if the first line is a title", &[("--header", "", "first,7,3")]),
    ("Games, May\n1\n2 6 1", "if the first line is a title", &[("--header", "", "first,6,1")]),
    ("A title\n6,1,3", "if the first line is a title", &[("--header", "", "first,7,3")]),
    ("Input\n2\n2 6 1\n1 3", "if the first line is a title", &[("--header", "", "first,6,1 first,3,0")]),
    ("1;2\n1.400", THOUSANDS, &[("--thousands", ".", "first,2,1 first,1400,0")]),
    (
        "c0;c1\n1.400;2,5",
        THOUSANDS,
        &[("--thousands", ".", "first,1400,2.5"), ("--thousands", "none", "first,2.5,1.4")],
    ),
    ("c0\tc1\n1.400\t2,5", THOUSANDS, &[("--thousands", ".", "first,1400,2.5")]),
    ("{\"a\":\"1.400;870\"}", THOUSANDS, &[("--thousands", ".", "first,1400,870")]),
    (
        "1,000,2,050",
        THOUSANDS,
        &[("--thousands", ",", "first,2050,1000"), ("--thousands", "none", "first,51,2")],
    ),
    ("[[-1,000.5, 2,400]]", THOUSANDS, &[("--thousands", ",", "first,2400,-1000.5")]),
    ("c0,c1\n1,000,2\n2,050,7", THOUSANDS, &[("--thousands", ",", "first,1000,2 first,2050,7")]),
    ("c2,c1,c0\n1,000,2", THOUSANDS, &[("--thousands", "none", "first,2,1")]),
    (
        "1,2\n\"1,400\",2",
        THOUSANDS,
        &[("--thousands", ",", "first,2,1 first,1400,2"), ("--thousands", "none", "first,2,1 first,2,1.4")],
    ),
    ("2\n1,000 2,400", THOUSANDS, &[("--thousands", ",", "first,2400,1000")]),
    (
        "1 400\t870",
        THOUSANDS,
        &[("--thousands", "space", "first,1400,870"), ("--thousands", "none", "first,871,400")],
    ),
    ("9\t2\n2 500", THOUSANDS, &[("--thousands", "space", "first,9,2 first,2500,0")]),
    (
        "1 400, 870",
        THOUSANDS,
        &[("--thousands", "space", "first,1400,870"), ("--thousands", "none", "first,871,400")],
    ),
    (
        "1 000 2 050",
        THOUSANDS,
        &[("--thousands", "space", "first,2050,1000"), ("--thousands", "none", "first,51,2")],
    ),
    ("1.400,5;2", "--thousands MARK", &[("--thousands", ".", "first,1400.5,2")]),
    ("1\u{202f}400,5;2", "--thousands MARK", &[("--thousands", "space", "first,1400.5,2")]),
    ("1'400;2", "--thousands MARK", &[("--thousands", "'", "first,1400,2")]),
];

#[test]
fn doubts_are_refused_with_advice_that_works() {
    for (text, cause, all_advice) in DOUBTS {
        let refused = solve("", *text);
        refused.assert_first_error(1, cause);
        for (flags, value, rows) in *all_advice {
            assert!(refused.stderr.contains(flags), "{refused:?}");
            let ran = solve(&format!("{flags} {value}"), *text);
            assert_eq!((&*ran.rows(), &*ran.stderr), (*rows, ""), "{text:?} with {flags}");
        }
    }
}

#[test]
fn a_table_that_two_separators_split_is_refused_until_one_is_stated() {
    let text = "name,first|coins\na,5|7\n";
    let refused = solve("", text);
    refused.assert_first_error(1, "could be commas or bars");
    assert!(refused.stderr.contains("a first line \"sep=,\" or a first line \"sep=|\""), "{refused:?}");
    solve("--id 0", "a,5;7").assert_first_error(1, "could be semicolons or commas");
    assert_eq!(solve("", format!("sep=,\n{text}")).rows(), "first,7,5");
    assert_eq!(solve("--column coins", format!("sep=|\n{text}")).rows(), "first,7,0");
}

#[test]
fn what_has_one_reading_needs_no_flag() {
    for (text, rows) in [
        ("3\n1\n20\n4", "second,5,20"),
        ("3\n2\n1 2\n2\n3 4\n1\n5", "first,2,1 first,4,3 first,5,0"),
        ("5\n1 2 3 4", "first,5,0 first,6,4"),
        ("3 1 2 3", "first,5,4"),
        ("5\n7", "first,5,0 first,7,0"),
        ("[5]\n[7]\n[1]", "first,5,0 first,7,0 first,1,0"),
        ("id,coin\na,5\nb,7\nc,1", "a,first,5,0 b,first,7,0 c,first,1,0"),
        ("0 1 2\n3 4 5", "first,2,1 first,8,4"),
        ("1.400;2.5", "first,2.5,1.4"),
        ("0.400;2", "first,2,0.4"),
        ("1,400;2,000", "first,2,1.4"),
        ("1,400;2,5", "first,2.5,1.4"),
        ("1.400\t2.000", "first,2,1.4"),
        ("1.400 2", "first,2,1.4"),
        ("id,c0\na,\nb,1", "a,draw,0,0 b,first,1,0"),
        ("name,coins\na,\"1|2\"\nb,\"3|4\"", "first,2,1 first,4,3"),
        ("size 5\",coins\na,[1,2]", "first,2,1"),
        ("id;c0\nDoe, J;1,5", "\"Doe, J\",first,1.5,0"),
        ("Coin 1, EUR;Coin 2, EUR\n1,5;2,5", "first,2.5,1.5"),
        ("2\n1 7\n2 2\n3", "first,7,0 first,3,2"),
        ("1 100 2 250", "first,350,3"),
        ("5 120 300", "first,305,120"),
        ("1.400\t2\t3.5", "first,4.9,2"),
        ("Games, by day\n;0;1\n0;1,5;2", "first,2,1.5"),
        ("\"Coin 1, EUR\";\"Coin 2, EUR\"\n1,5;2,5", "first,2.5,1.5"),
        ("Coin 1, EUR\tCoin 2, EUR\n1,5\t2,5", "first,2.5,1.5"),
        ("id,coins\n7,1;2", "7,first,2,1"),
        ("1.400,2.000", "first,2,1.4"),
        ("1,400,2", "second,3,400"),
        ("007,08,0,009", "first,17,7"),
        ("12 400 7\n1\t2", "second,19,400 first,2,1"),
        ("[1,5;2]", "first,2,1.5"),
        ("id,c0,c1\na,1,2\n,,\nb,3,4", "a,first,2,1 b,first,4,3"),
        ("1,2\nNaN,\n3", "first,2,1 draw,0,0 first,3,0"),
    ] {
        let ran = solve("", text);
        assert_eq!((&*ran.rows(), &*ran.stderr), (rows, ""), "{text:?}");
    }
}

#[test]
fn a_column_takes_its_mark_of_thousands() {
    for (text, mark) in [("1 400\n870", "space"), ("1,400\n870", ","), ("1.400\n870", ".")] {
        assert_eq!(solve(&format!("--from column --thousands {mark}"), text).rows(), "first,1400,870");
    }
}

#[test]
fn bad_input_is_refused_with_its_place_and_cause() {
    for (flags, text, cause) in [
        ("", "1 2O 4\n1 2", "stdin:1: \"2O\" is not a number"),
        ("", "3,x,2\n1,2,3", "stdin:1: \"x\" is not a number"),
        ("", "A title\n1 2 3", "--header"),
        ("", "1\t\t3", "stdin:1: \"3\" follows an empty cell"),
        ("", "[1,\n2,\n-inf]", "stdin:3: \"-inf\" is infinite"),
        ("", "1,5 2,5", "one kind of separator"),
        ("", "3;2\n1,5", "stdin:2: \"1,5\" could be one coin or two"),
        ("", "1,2\n1,\"2,000\"", "thousands"),
        ("", "c0,c1\n\"1,000\",2", "thousands"),
        ("", "c0,c1\n1,2\n1,2,3", "stdin:3: \"3\" is in column 3"),
        ("", "€12;€40\n3;2", "stdin:1: \"€12\" is not a number"),
        ("", "R$5,R$6\n3,2", "stdin:1: \"R$5\" is not a number"),
        ("--from column", "1,5\n2,5\n", "one kind of separator"),
        ("", "id,c0\na,1\nThe end", "stdin:3: \"The end\" ends before"),
        ("", "id,coins\na,\"[1]\nb,[2]", "no closing quote"),
        ("", "id,coins\na,[1]\nb,", "stdin:3: the row has no list"),
        ("", "1e-30 1e30", "2^126"),
        ("", "42535295865117307932921825928971026432 -42535295865117307932921825928971026432", "2^126"),
        ("", "[[1,2],[3]", "cut short"),
        ("", "{\"coins\":[1]}\n{\"coins\":[1", "stdin:2: "),
        ("", "{\"a\":[1],\"b\":[2]}", "--column"),
        ("", "{\"coins\":{\"0\":[1,2]}}", "orient=\"records\""),
        ("", "PK\x03\x04", ".xlsx"),
        ("--from judge", "3\n1 2\n", "the count is 3"),
        ("--from judge --header", "3\n1 5\n1 7", "the number of its arrays, 3, but has 2"),
        ("--from column", "x 5\n6\n7", "stdin:1: \"x\" is not a number"),
        ("--from column", "1 400\n870", "--thousands"),
        ("--from column", "```\n1\n2\n```", "stdin:4: \"```\" is a Markdown code fence"),
        ("--thousands ,", "1,000,250,3", "could be one coin or two"),
        ("--thousands .", "1.400;2.5", "\"2.5\" has the mark of thousands where it separates none"),
        ("--header", "0,1\n5,6\n0,1\n3,4", "stdin:3: \"0,1\" could be the header again"),
        ("--all-columns", ",a,a\nplace,1,2\n1,6,1", "stdin:2: \"place,1,2\" could be a second row"),
        ("", "NaN,1,2\n3,4,5", "stdin:1: \"1\" follows an empty cell or NaN"),
        ("", "nan 1 2", "stdin:1: \"1\" follows an empty cell or NaN"),
        ("", "[1] 6 1 3\n[5] 5 5", "stdin:2: \"[5] 5 5\" should go on with R's vector at [4]"),
        ("", "[2] 6 1 3", "\"6 1 3\" follows the array's closing bracket"),
        ("", "A = [6,1,3;\n2,30,5];", "could be a matrix"),
        ("", "array([1, 2], 5, 6)", "follows the array's closing bracket"),
        ("", "Case 1: [1,2]\n[3,4]", "stdin:1: "),
        ("", "a;1;2\nThe end, thanks", "stdin:1: \"a\" is not a number"),
        ("", "1 2O 4\nc0,c1\n1,2", "stdin:1: \"2O\" is not a number"),
        ("", "x 1 2\n3 4 5", "stdin:1: \"x\" is not a number"),
        ("", "coins\n1,5\n2,7", "stdin:1: \"coins\" is not a number"),
        ("", "id coins\n7 1 2 3", "stdin:2: \"2\" is in column 3"),
        ("", "id,coins\na,\nb,", "stdin:1: \"id\" is not a number"),
        ("", "c0,c1\n1,2,3", "stdin:2: \"3\" is in column 3"),
        ("", "a,b,c\n1,2,3\n4,[5],6", "stdin:3: \"[5]\" is not a number"),
        ("", "phone,c0,c1\n555 1234,1,2", "leaves out \"phone\""),
        ("", "1 2 3\n{\"coins\":[1]}", "stdin:2: "),
        ("", "\"coins\":[2]}\n{\"coins\":[1]}", "stdin:1: "),
        ("", "{\"coins\":[1],\"x\":2 3}", "\"2 3\" is not a JSON value"),
        ("--column values", "{\"size\":5,\"indices\":[1,3],\"values\":[5,6]}", "sparse vector"),
        ("", "{\"y\":1,\"x\":{\"size\":5,\"indices\":[1,3],\"values\":[5,6]}}", "sparse vector"),
        ("--exclude targt", "c0,target\n1,2", "no column \"targt\""),
        ("--id coins", "{\"name\":\"a\",\"coins\":[1]}", "\"coins\" are not read as coins, because of --id"),
        ("--keep name", "[1, 2]", "no named columns"),
        ("two-lists.parquet", "", "\"coins\", \"text\"; say which holds the coins with --column"),
        ("--from csv padded.npy", "", "binary"),
        ("spaces.txt absent.txt", "", "cannot open absent.txt"),
    ] {
        solve(flags, text).assert_first_error(1, cause);
    }
}

#[test]
fn parquet_in_its_many_types() {
    assert_eq!(solve("two-lists.parquet --column coins", "").rows(), "first,5,2 second,5,20");
    assert_eq!(solve("two-lists.parquet --exclude coins", "").rows(), "draw,5,5 first,1,0");
    let wide = solve("wide.parquet --id target", "");
    assert_eq!((&wide.rows()[..], &wide.stderr[..]), ("x,first,18446744073709551615.1,2 y,draw,5,5", ""));
    let nulls = solve("nulls.parquet --keep-going --keep day,weight --method parity", "");
    let expected = "1,first,2024-01-02,0.5 ,invalid,2024-01-02,1.0 3,draw,2024-01-02, 4,invalid,2024-01-02,2.0 5,second,2024-01-02,3.0";
    assert_eq!(nulls.rows(), expected);
    nulls.assert_first_error(1, "nulls.parquet: row 1 (counted from 0)");
}

#[test]
fn wide_numbers_in_parquet_are_coins_and_ids() {
    let expected =
        "340282366920938463463374607431768211455,second,-1267650600228229401496703205373,2 3,first,258,0";
    assert_eq!(solve("int128.parquet", "").rows(), expected);
    let all_but = |kept: &str| {
        let others = ["meta", "moment", "score", "half", "wide", "blob", "day"]
            .into_iter()
            .filter(|&name| name != kept);
        format!("exact.parquet --exclude {} --id {kept}", others.collect::<Vec<_>>().join(","))
    };
    let wide = format!("1{}.25", "0".repeat(60));
    for (column, first, second) in [
        ("moment", "2023-11-14T22:13:20.123456789", "1969-12-31T23:59:59.999999999"),
        ("score", "inf", "NaN"),
        ("half", "'-inf", "0.5"),
        ("wide", &wide, "-7"),
    ] {
        assert_eq!(solve(&all_but(column), "").rows(), format!("{first},first,3,1 {second},first,2,-0.5"));
    }
    assert!(solve(&(all_but("score") + " --to jsonl"), "").silent().starts_with(r#"{"index":0,"id":"inf","#));
    solve(&all_but("blob"), "").assert_first_error(1, "row 1 (counted from 0): \"\u{fffd}\\0\" is binary");
    solve(&all_but("day"), "").assert_first_error(1, "outside the range");
}

#[test]
fn a_range_index_is_a_column_and_a_map_is_no_list() {
    assert_eq!(solve("falling-index.parquet --id game", "").rows(), "9,first,5,1 6,first,5,2 3,first,5,3");
    assert_eq!(solve("falling-index.parquet", "").rows(), "first,5,1 first,5,2 first,5,3");
    assert_eq!(solve("map-beside.parquet --exclude tags", "").silent().lines().nth(1), Some("0,first,5,2"));
    solve("map-beside.parquet --column tags", "").assert_first_error(1, "is a map");
}

#[test]
fn a_folder_is_one_data_set_with_the_columns_of_its_paths() {
    let folder = Folder::new();
    folder.run(
        "mkdir -p d/year=2024/city=a%2Fb d/year=2023/city=__HIVE_DEFAULT_PARTITION__ d/_temporary empty",
    );
    folder.write("d/year=2024/city=a%2Fb/part-1.csv", "c0,c1,year\n5,5,2024\n");
    folder.write("d/year=2024/city=a%2Fb/part-0.txt", "3 2 2\n".repeat(9));
    folder.write("d/year=2023/city=__HIVE_DEFAULT_PARTITION__/part-0.jsonl", "{\"coins\":[1,20,4]}");
    folder.write("d/_temporary/part-0.txt", "no coins");
    let results = folder.gigalife("coins solve d --id year --keep city");
    let rows: Vec<_> = results.lines().collect();
    assert_eq!(rows[1..3], ["0,2023,second,5,20,", "1,2024,first,5,2,a/b"]);
    assert_eq!(rows[10..], ["9,2024,first,5,2,a/b", "10,2024,draw,5,5,a/b"]);
    folder.gigalife("coins solve d -o d/results.csv");
    folder.refuses("coins solve d -o d/results.csv", 2, "among the files");
    folder.refuses("coins solve empty", 1, "no files");
}

#[test]
fn json_keeps_its_types_in_parquet_if_that_is_asked_for() {
    let folder = Folder::new();
    let object = |fields: &str| format!("{{\"coins\":[1],{fields}}}\n");
    let first = object(r#""id":7,"won":true,"p":1,"name":5"#);
    let second = object(r#""id":null,"won":false,"p":0.5,"name":"x""#);
    folder.write("a.jsonl", first.clone() + &second);
    let through_parquet = |flags: &str| {
        folder.gigalife(&format!("coins solve a.jsonl --keep won,p,name -o a.parquet{flags}"));
        folder.gigalife("coins solve a.parquet --keep won,p,name --column first_total --to jsonl")
    };
    let typed = through_parquet(" --keep-types");
    assert!(typed.contains(r#""id":7,"#) && typed.contains(r#""won":true,"p":1.0,"name":"5"}"#), "{typed}");
    assert!(through_parquet("").contains(r#""won":"true","p":"1","name":"5"}"#));
    folder.write("b.jsonl", first.repeat(9000) + &object(r#""id":"7""#));
    folder.refuses("coins solve b.jsonl --keep-types -o b.parquet", 1, "b.jsonl:9001:");
    folder.refuses("coins solve b.jsonl --keep-types", 2, "Parquet");
}

#[test]
fn binary_files_come_through_pipes_and_are_refused_when_cut() {
    for name in ["padded.npy", "pandas.parquet", "polars.parquet"] {
        let bytes = fs::read(format!("{CASES}/{name}")).unwrap();
        let expected = solve(name, "").silent();
        assert_eq!(solve("", bytes.clone()).silent(), expected);
        assert_eq!(solve("", zstd::encode_all(&bytes[..], 1).unwrap()).silent(), expected);
        for len in [9, bytes.len() / 2 + 9, bytes.len() - 1] {
            solve("", &bytes[..len]).assert_first_error(1, "cut short");
        }
    }
}

#[test]
fn damaged_parquet_never_shows_a_panic() {
    let sound = fs::read(format!("{CASES}/wide.parquet")).unwrap();
    let mut caught_panics = 0;
    // These bytes are in pages and their headers.
    for at in 100..300 {
        let mut bytes = sound.clone();
        bytes[at] = 0;
        let ran = solve("", bytes);
        assert!(matches!(ran.status, Some(0 | 1)) && !ran.stderr.contains("panicked"), "{at}: {ran:?}");
        caught_panics += usize::from(ran.stderr.contains("contradicts itself"));
    }
    assert!(caught_panics > 0);
}

#[test]
fn a_spreadsheets_error_in_a_first_cell_is_no_comment() {
    for error in ["#DIV/0!", "#VALUE!", "#NAME?", "#WERT!"] {
        for before in ["", "4,5,6\n", "c0,c1,c2\n4,5,6\n"] {
            solve("", format!("{before}{error},2,2\n3,2,2\n")).assert_first_error(1, error);
        }
    }
    assert_eq!(solve("", "#NOTE two games\n#!x\n3,2,2\n").rows(), "first,5,2");
}
