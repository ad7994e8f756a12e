//! `--summary`, `--check`, `--first-move` and `--draw-wins`.

use super::solve;
use crate::shell::Folder;

const LABELLED: &str = "c0,c1,c2,label\n3,2,2,TRUE\n1,20,4,first\n5,5,,0\n";

#[test]
fn the_first_move_follows_the_totals_in_every_text() {
    let games = "3 2 2\n8 15 3 7\n5 5\n[]\nx\n";
    let ended = solve("--first-move --moves --keep-going", games);
    assert_eq!(ended.rows(), "first,5,2,L,LLL first,22,11,R,RLLL draw,5,5,both,LL draw,0,0,, invalid,,,,");
    let objects = solve("--first-move --method parity --to jsonl", "5 5\n[]\n").silent();
    assert_eq!(
        objects,
        "{\"index\":0,\"winner\":\"draw\",\"first_move\":\"both\"}\n{\"index\":1,\"winner\":\"draw\",\"first_move\":null}\n"
    );
    solve("--first-move --to bool", games).assert_failed(2, "no room for --first-move");
}

#[test]
fn a_summary_takes_the_place_of_the_results_unless_they_have_a_file() {
    let json =
        "{\"arrays\":3,\"first\":1,\"second\":1,\"draw\":1,\"invalid\":0,\"correct\":2,\"unreadable\":0}\n";
    assert_eq!(solve("--check winner=label --summary --json", LABELLED).silent(), json);
    let folder = Folder::new();
    folder.write("in.csv", LABELLED);
    assert_eq!(folder.gigalife("coins solve in.csv --check winner=label --summary --json -o out.csv"), json);
    assert!(
        folder.text("out.csv").ends_with("correct\n0,first,5,2,true\n1,second,5,20,false\n2,draw,5,5,true\n")
    );
    assert_eq!(
        folder.run("gigalife coins solve in.csv --exclude label --summary -o - 2> /dev/null").lines().count(),
        4
    );
    let with_bad = solve("--summary --json --keep-going", "1 2\nx\n");
    assert_eq!(with_bad.text(), "{\"arrays\":2,\"first\":1,\"second\":0,\"draw\":0,\"invalid\":1}\n");
    with_bad.assert_first_error(1, "is not a number");
}

#[test]
fn a_draw_can_count_as_true() {
    assert_eq!(solve("--to bool --draw-wins", "5 5\n1 20 4\n").silent(), "true\nfalse\n");
    assert!(solve("--check winner=label --draw-wins", LABELLED).silent().ends_with("2,draw,5,5,false\n"));
}

#[test]
fn a_label_may_be_kept_and_may_come_from_parquet_or_a_path() {
    let folder = Folder::new();
    folder.write("in.csv", "coins,correct\n\"[3,2,2]\",5\n\"[1,2]\",1\n");
    folder.run("gigalife coins solve in.csv --check first_total=correct --keep correct --first-move -o out.parquet 2> /dev/null");
    let again = "coins solve out.parquet --column kept_correct --check winner=correct --keep first_move";
    assert!(
        folder.gigalife(again).ends_with("first_move,correct\n0,first,5,0,L,true\n1,first,1,0,R,false\n")
    );
    folder.run("mkdir -p set/y=0 set/y=1; echo 1 20 4 > set/y=0/a.txt; echo 1 20 4 > set/y=1/a.txt");
    assert!(
        folder.gigalife("coins solve set --check winner=y").ends_with("5,20,true\n1,second,5,20,false\n")
    );
    assert!(solve("--check second_total=t", "c0;c1;t\n1,234;2,5;1,234\n").silent().ends_with("1.234,true\n"));
}

#[test]
fn a_label_that_cannot_be_read_is_wrong_and_one_warning_quotes_the_first() {
    for (check, sound, label, cause) in [
        ("winner", "1", "First.", "the label \"First.\" in \"y\" is not one of first"),
        ("winner", "1", "", "there is no label in \"y\""),
        ("first_move", "L", "up", "the label \"up\" in \"y\" is no move"),
        ("first_total", "1", "first", "the label \"first\" in \"y\" is not a number"),
        ("moves", "r", "left", "the label \"left\" in \"y\" is no sequence"),
    ] {
        let input = format!("x,y\n[1],{sound}\n[1],{label}\n[1],?\n");
        let ended = solve(&format!("--check {check}=y --summary --json -o -"), input);
        assert_eq!(ended.rows(), "first,1,0,true first,1,0,false first,1,0,false");
        let [warning, summary] = ended.stderr.lines().collect::<Vec<_>>()[..] else { panic!("{ended:?}") };
        assert!(
            warning.starts_with("warning: 2 labels") && warning.contains(&format!("stdin:3: {cause}")),
            "{warning}"
        );
        assert!(summary.ends_with("\"invalid\":0,\"correct\":1,\"unreadable\":2}"), "{summary}");
    }
    assert_eq!(
        solve("--check first_move=y", "x,y\n[],\n[],L\n[1],R\n").rows(),
        "draw,0,0,true draw,0,0,false first,1,0,true"
    );
    solve("--check winner=label --check winner=label", LABELLED).assert_failed(2, "given twice");
    solve("--check winner=z", LABELLED).assert_failed(1, "no column \"z\" for --check");
    solve("--check winner", LABELLED).assert_failed(2, "RESULT=COLUMN");
    solve("--check total=label", LABELLED).assert_failed(2, "first_total");
    solve("--check winner=label --to bool", LABELLED).assert_failed(2, "--summary");
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn a_summary_alone_does_not_speak_of_results() {
    let folder = Folder::new();
    folder.write("in.txt", "1 2\n");
    let warning = folder.run("gigalife coins solve in.txt --summary --moves 2>&1 > /dev/null");
    assert!(warning.contains("--summary alone writes no results"), "{warning}");
    folder.write("in.txt", "1 2\n3 x\n");
    let error = folder.run("! gigalife coins solve in.txt --summary --keep-going 2>&1 > /dev/null");
    assert!(error.ends_with("marked invalid in the summary\n"), "{error}");
}

#[test]
fn moves_are_a_letter_a_coin_however_they_are_spaced() {
    let labels = [r#""LRL""#, r#""l, l, r""#, r#"["L","R","R"]"#, r#""RLL""#, r#""LL""#, r#""LLLL""#];
    let objects = labels.map(|label| format!("{{\"coins\":[3,2,2],\"y\":{label}}}\n")).concat();
    let ended = solve("--check moves=y --method parity", objects + r#"{"coins":[]}"#);
    assert_eq!(
        ended.rows(),
        "first,true first,true first,true first,false first,false first,false draw,true"
    );
    ended.silent();
}

const ANSWERS: &str =
    "coins,kind,a,b,play\n[1],b10,1,1,L\n[1],b2,0,1,L\n[1],,1,0,L\nx,10,1,1,L\n[2 1],9.5,1,1,RL\n";

#[test]
fn several_checks_are_named_by_their_results() {
    let flags = "--check winner=a --check moves=play --check winner=b --keep-going";
    let ended = solve(flags, ANSWERS);
    assert!(ended.text().starts_with(
        "index,winner,first_total,second_total,correct_winner_a,correct_moves,correct_winner_b\n"
    ));
    assert!(ended.rows().ends_with("true,true,false invalid,,,,, first,2,1,true,false,true"));
    let summary =
        solve("--check first_total=a --check moves=play --keep-going --summary --json", ANSWERS).text();
    let counts = r#""correct_first_total":2,"correct_moves":3,"unreadable":0,"unreadable_first_total":0,"unreadable_moves":0}"#;
    assert!(summary.trim_end().ends_with(counts), "{summary}");
}

#[test]
fn a_summary_has_a_row_for_each_value_in_order() {
    let values = |flags: &str, key: &str, input: &str| {
        let ended = solve(&format!("--summary --json --keep-going {flags}"), input);
        let groups: Vec<serde_json::Value> = serde_json::from_slice(&ended.stdout).unwrap();
        groups.iter().map(|group| format!("{}:{} ", group[key], group["arrays"])).collect::<String>()
    };
    assert_eq!(values("--by length", "length", ANSWERS), "1:3 2:1 null:1 ");
    assert_eq!(values("--by kind", "kind", ANSWERS), r#""9.5":1 "10":1 "b2":1 "b10":1 null:1 "#);
    let objects =
        r#"{"x":[1],"first":true} {"x":[1],"first":-2} {"x":[1],"first":-10} {"x":[1],"first":"a\n"}"#;
    assert_eq!(values("--by first", "by_first", objects), r#"-10:1 -2:1 "a\n":1 true:1 "#);
    assert_eq!(values("--by length", "length", ""), "");
    assert_eq!(solve("--summary --by first", objects).silent().lines().count(), 5);
    let table = solve("--summary --by length --check winner=a --keep-going", ANSWERS).text();
    assert!(
        table.contains("\n1            3      3       0     0        0        2   66.67%           0\n"),
        "{table}"
    );
    let series = "c0,c1,c2\n1,20,4\n";
    solve("--summary --by c0", series).assert_first_error(1, "if it holds no coins, add --exclude c0");
    assert_eq!(values("--by c0 --exclude c0", "c0", series), "\"1\":1 ");
    solve("--summary --by kind", series).assert_first_error(1, "no column \"kind\" for --by");
    solve("--by length", series).assert_failed(2, "--summary");
    assert_eq!(solve("--summary --by id -o -", "id,c0,c1\nk,1,2\n").rows(), "k,first,2,1");
}

#[test]
fn the_first_bad_arrays_are_reported_and_then_their_number() {
    let ended = solve("--keep-going --only draw", "1 2\n5 5\n".to_owned() + &"1 x\n".repeat(30));
    assert!(ended.text().ends_with("second_total\n1,draw,5,5\n"));
    let lines: Vec<_> = ended.stderr.lines().collect();
    assert!(lines.len() == 21 && lines[19].starts_with("error: stdin:22: "), "{lines:?}");
    assert_eq!(
        lines[20],
        "error: bad arrays: 30 of 32, left out of the results; the first 20 are shown above"
    );
}
