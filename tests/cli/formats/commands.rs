//! What the flags and extensions of `run` and `convert` do with formats.

use crate::shell::Folder;

#[test]
fn standard_output_keeps_the_format_of_the_input() {
    let folder = Folder::new();
    for (input, expected) in [
        ("[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]\n", "[[0,0,0],[1,0,1],[0,1,1],[0,1,0]]\n"),
        ("[]", "[]\n"),
        ("11\n10\n", "1 1\n1 1\n"),
        ("x = 3, y = 1\n3o!", "#CXRLE Pos=1,-1 Gen=1\nx = 1, y = 3, rule = B3/S23\no$o$o!\n"),
        (
            "x = 3, y = 1, rule = 23/36:T5,4\n3o!",
            "#CXRLE Pos=-2,-2 Gen=1\nx = 5, y = 4, rule = B36/S23:T5,4\n$2bo$2bo$2bo!\n",
        ),
        ("!\nO\nO\nO\n", "OOO\n"),
        ("#Life 1.05\n#P -1 7\n***\n", "#Life 1.06\n0 6\n0 7\n0 8\n"),
    ] {
        assert_eq!(String::from_utf8(folder.call("run - -o -", input.as_bytes()).clean()).unwrap(), expected);
    }
}

#[test]
fn a_board_goes_through_every_format_and_back() {
    let folder = Folder::new();
    folder.gigalife("random 301x77 --seed 3 --edges dead -o 0.json");
    let names = [
        "0.json",
        "1.pbm",
        "2.pgm.gz",
        "3.npy",
        "4.csv",
        "5.rle.zst",
        "6.mc",
        "7.lif",
        "8.cells",
        "9.tsv",
        "10.json",
    ];
    for pair in names.windows(2) {
        folder.gigalife(&format!("convert {} {} --size 301x77 --memory 18M", pair[0], pair[1]));
    }
    assert!(folder.read("0.json") == folder.read("10.json"));
    assert_eq!((folder.read("4.csv")[1], folder.read("9.tsv")[1]), (b',', b'\t'));
}

#[test]
fn every_format_runs_to_the_same_board_on_a_torus() {
    let folder = Folder::new();
    let expected = folder.gigalife("run --random 70x41 -g 30 -o - --to grid");
    for format in ["pbm", "pgm", "npy", "json", "grid", "rle", "cells", "life106", "macrocell"] {
        let start = folder.call(&format!("random 70x41 -o - --to {format}"), b"").clean();
        let end = folder.call("run - -g 30 --rule B3/S23:T70,41 -o - --to grid", &start).clean();
        assert!(end == expected.as_bytes(), "{format}");
    }
}

#[test]
fn crops_of_a_board_and_of_the_plane() {
    let folder = Folder::new();
    folder.write("a", "[[0,1,0],[0,0,1],[1,1,1]]");
    assert_eq!(folder.gigalife("convert a - --crop 1,1,2x2"), "[[0,1],[1,1]]\n");
    assert_eq!(
        folder.gigalife("convert a - --edges infinite --crop 2,-5,9x7 --to life106"),
        "#Life 1.06\n2 1\n"
    );
}

#[test]
fn refusals_have_their_status_and_leave_no_file() {
    let folder = Folder::new();
    for (input, flags, status, cause) in [
        ("x = 3, y = 1, rule = 345/2/4\n3A!", "", 1, "stdin:1: the rule \"345/2/4\" is a Generations"),
        ("x = 9, y = 1\n9o!", " --size 5x5", 1, "outside"),
        ("#Life 1.06\n0 0\n900000000 900000000", "", 1, "RLE"),
        ("3o!", " --rule B2/S37H", 2, "a cell has 6"),
        ("3o!", " --edges torus", 2, "--size"),
    ] {
        folder.call(&format!("convert - out.pbm{flags}"), input.as_bytes()).assert_failed(status, cause);
        assert_eq!(folder.names(), "");
    }
}
