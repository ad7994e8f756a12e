//! Which columns are coins, and in which order, in every format that has columns.

use parquet::{data_type::Int64Type, file::properties::WriterProperties};

use super::{coins, parquet_files, solve};

/// One row with these comma-separated `names`, as CSV, JSON Lines and Parquet.
fn in_each_format(names: &str, row: &[i64]) -> [Vec<u8>; 3] {
    let cells: Vec<_> = row.iter().map(i64::to_string).collect();
    let members: Vec<_> = names.split(',').zip(row).map(|(name, coin)| format!("{name:?}:{coin}")).collect();
    let fields: String = names.split(',').map(|name| format!("required int64 {name};")).collect();
    let parquet = parquet_files::file(&fields, WriterProperties::default(), 1, |group| {
        row.iter().for_each(|&coin| group.flat::<Int64Type>(&[coin]));
    });
    [format!("{names}\n{}\n", cells.join(",")).into(), format!("{{{}}}\n", members.join(",")).into(), parquet]
}

#[test]
fn a_series_is_read_in_its_order_wherever_it_stands() {
    for (flags, names, row, expected) in [
        ("", "c1,c0,c2", &[20, 1, 4][..], "second,5,20"),
        ("", "c1,c10,c2", &[1, 4, 20], "second,5,20"),
        ("", "b,id,c,a", &[20, 7, 4, 1], "7,second,5,20"),
        ("--exclude b", "c,b,a,d", &[20, 7, 1, 4], "second,5,20"),
        ("--all-columns", "c1,c0,c2", &[20, 1, 4], "second,5,20"),
    ] {
        for file in in_each_format(names, row) {
            let ran = solve(flags, file);
            assert_eq!((&*ran.rows(), &*ran.stderr), (expected, ""), "{names}");
        }
    }
}

#[test]
fn other_names_are_refused_with_advice_that_works() {
    for (names, odd) in [("c0,c1,c2,label", "label"), ("a,b,c,y", "y"), ("x1,x2,x3,y1", "y1")] {
        for file in in_each_format(names, &[1, 20, 4, 0]) {
            let cause = format!(
                "leaves out \"{odd}\"; name those that hold no coins with --keep or --exclude, or pass --all-columns"
            );
            solve("", file.clone()).assert_first_error(1, &cause);
            assert_eq!(solve(&format!("--keep {odd}"), file.clone()).rows(), "second,5,20,0");
            assert_eq!(solve(&format!("--exclude {odd}"), file.clone()).rows(), "second,5,20");
            assert_eq!(solve("--all-columns", file).rows(), "first,20,5");
        }
    }
}

#[test]
fn padding_follows_the_order_of_the_series() {
    assert_eq!(solve("", "c2,c0,c1\n,1,20\n4,1,20\n").rows(), "first,20,1 second,5,20");
    solve("", "c2,c0,c1\n4,1\n").assert_first_error(1, "follows an empty cell");
}

#[test]
fn a_column_without_a_name_holds_no_coins() {
    assert_eq!(solve("", ",,c0,c1,c2\n7,8,1,20,4\n").rows(), "second,5,20");
    assert_eq!(solve("", "c0,c1,c2,,\n1,20,4,,\n").rows(), "second,5,20");
    assert_eq!(solve("", "c0,c1,c2,\n1,20,4,\n1,20,4,25\n").status, Some(1));
}

#[test]
fn any_name_can_be_excluded_as_a_message_quotes_it() {
    let text = "c0,,c1,\"sum, net\"\n1,7,2,3\n";
    solve("", text).assert_first_error(1, r#"leaves out "", "sum, net";"#);
    assert_eq!(coins(&["solve", "--exclude", r#""","sum, net""#], text).rows(), "first,2,1");
    assert_eq!(coins(&["solve", "--exclude", "", "--keep", r#""sum, net""#], text).rows(), "first,2,1,3");
}

#[test]
fn a_list_beside_a_series_could_be_either() {
    let text = "c0,c1,c2,moves\n1,20,4,\"[0, 1, 1]\"\n";
    solve("", text).assert_first_error(1, "with --column, or leave the lists out with --exclude");
    assert_eq!(solve("--exclude moves", text).rows(), "second,5,20");
    assert_eq!(solve("--column moves", text).rows(), "draw,1,1");
    assert_eq!(solve("", "score1,score2,coins\n5,2,\"[3, 2, 2]\"\n").rows(), "first,5,2");
}

#[test]
fn columns_of_one_name_are_excluded_together_and_never_picked_from() {
    let text = "note,c0,c1,note\n7,1,2,8\n";
    assert_eq!(solve("--exclude note", text).rows(), "first,2,1");
    solve("--keep note", text).assert_first_error(1, "has 2 columns \"note\"");
}
