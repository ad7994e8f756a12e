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
    let json = "{\"arrays\":3,\"first\":1,\"second\":1,\"draw\":1,\"invalid\":0,\"correct\":2}\n";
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
    folder.run("mkdir -p set/y=0 set/y=1; echo 1 20 4 | tee set/y=0/a.txt > set/y=1/a.txt");
    assert!(
        folder.gigalife("coins solve set --check winner=y").ends_with("5,20,true\n1,second,5,20,false\n")
    );
    assert!(solve("--check second_total=t", "c0;c1;t\n1,234;2,5;1,234\n").silent().ends_with("1.234,true\n"));
}

#[test]
fn a_label_that_cannot_be_read_is_a_bad_array() {
    for (check, label, cause) in [
        ("winner", "2", "stdin:3: \"2\" is no winner"),
        ("winner", "", "stdin:3: the array has no label in \"y\""),
        ("first_move", "up", "stdin:3: \"up\" is no move"),
        ("first_total", "first", "stdin:3: \"first\" is not a number"),
    ] {
        let sound = if check == "first_move" { "L" } else { "1" };
        solve(&format!("--check {check}=y"), format!("x,y\n[1],{sound}\n[1],{label}\n"))
            .assert_first_error(1, cause);
    }
    assert_eq!(
        solve("--check first_move=y", "x,y\n[],\n[],L\n[1],R\n").rows(),
        "draw,0,0,true draw,0,0,false first,1,0,true"
    );
    solve("--check winner=z", LABELLED).assert_failed(1, "no column \"z\" for --check");
    solve("--check winner", LABELLED).assert_failed(2, "RESULT=COLUMN");
    solve("--check total=label", LABELLED).assert_failed(2, "first_total");
    solve("--check winner=label --to bool", LABELLED).assert_failed(2, "--summary");
}

#[test]
fn a_summary_alone_does_not_speak_of_results() {
    let folder = Folder::new();
    folder.write("in.txt", "1 2\n");
    let warning = folder.run("gigalife coins solve in.txt --summary --moves 2>&1 > /dev/null");
    assert!(warning.contains("--summary alone writes no results"), "{warning}");
    folder.write("in.txt", "1 2\n3 x\n");
    let error = folder.run("! gigalife coins solve in.txt --summary --keep-going 2>&1 > /dev/null");
    assert!(error.ends_with("marked invalid in the summary\n"), "{error}");
}
