//! `run`, `random` and `info` on raw PBM.

use serde_json::json;

use crate::shell::Folder;

/// A glider at the top-left of 8x5 cells.
const GLIDER: &[u8] = b"P4\n8 5\n\x40\x20\xe0\0\0";

fn cells(file: &[u8]) -> &[u8] {
    &file[4096..]
}

#[test]
fn a_glider_moves_and_the_generations_count_on() {
    let folder = Folder::new();
    folder.write("a.pbm", GLIDER);
    let mut summary = folder.summary("gigalife run a.pbm -g 4 -o b.pbm");
    assert_eq!(cells(&folder.read("b.pbm")), b"\0\x20\x10\x70\0");
    let fields = summary.as_object_mut().unwrap();
    assert!(
        ["seconds", "cell_updates_per_second"].iter().all(|key| fields
            .remove(*key)
            .unwrap()
            .as_f64()
            .unwrap()
            > 0.0)
    );
    for key in ["algorithm", "kernel", "threads", "depth"] {
        fields.remove(key).unwrap();
    }
    let bounds = json!({"x": 1, "y": 1, "width": 3, "height": 3});
    let expected = json!({"generation": 4, "population": 5, "width": 8, "height": 5, "rule": "B3/S23", "edges": "dead", "topology": ":P8,5", "bounds": bounds});
    let mut info = folder.summary("gigalife info b.pbm");
    // The CRC-64/NVME of "8x5\n" and the rows.
    assert_eq!(info.as_object_mut().unwrap().remove("fingerprint").unwrap(), "2c7367f7395d44d9");
    assert_eq!((&summary, &info), (&expected, &expected));
    assert_eq!(folder.summary("gigalife run b.pbm")["generation"], 5);
    assert_eq!(folder.summary("gigalife run b.pbm --until 4")["generation"], 4);
    assert_eq!(folder.summary("gigalife run b.pbm --until 1e3")["generation"], 1000);
    folder.fails(1, "past --until 3", "gigalife run b.pbm --until 3");
    folder.fails(1, "2^64", "gigalife run b.pbm -g 18446744073709551615");
}

#[test]
fn no_result_depends_on_the_machine_flags_or_the_way_in() {
    let folder = Folder::new();
    for edges in ["dead", "torus"] {
        folder.run(&format!("gigalife random 9001x700 --seed 3 --density 0.3 --edges {edges} -o a.pbm"));
        folder.run(&format!(
            "gigalife run --random 9_001x7e2 --seed 3 --density 0.3 --edges {edges} -g 50 -o b.pbm"
        ));
        for flags in [
            "a.pbm -j 1",
            "a.pbm -j 7 --io map",
            "a.pbm --io stream --depth 1",
            "- --memory 18M",
            "a.pbm --kernel portable --depth 99",
        ] {
            folder.run(&format!("cat a.pbm | gigalife run {flags} -g 50 -o c.pbm 2>&1"));
            folder.assert_same("b.pbm", "c.pbm");
        }
        folder
            .run("gigalife run - -g 20 -o - < a.pbm | gigalife run - -g 30 -o - | gigalife convert - c.pbm");
        folder.assert_same("b.pbm", "c.pbm");
    }
    let summary = folder.summary("gigalife info c.pbm");
    assert_eq!((&summary["seed"], &summary["density"]), (&json!(3), &json!(0.3)));
}

#[test]
#[cfg_attr(windows, ignore = "needs TMPDIR")]
fn one_pass_from_a_pipe_needs_no_scratch() {
    let folder = Folder::new();
    folder.run("gigalife random 16000x8000 --edges dead -o a.pbm; gigalife run a.pbm -g 9 -o - > b.pbm");
    folder.run("cat a.pbm | TMPDIR=/nonexistent gigalife run - -g 9 -o - --memory 19M > c.pbm");
    folder.assert_same("b.pbm", "c.pbm");
    folder.fails(
        1,
        "--scratch",
        "cat a.pbm | TMPDIR=/nonexistent gigalife run - --edges torus -o - --memory 19M",
    );
}

#[test]
fn other_programs_headers() {
    let folder = Folder::new();
    for (file, expected) in [
        (&b"P4 #one\n#two\r8\t2#three\n\x0a\x20"[..], &b"\x0a\x20"[..]),
        (b"P4\n8 2\n# ", b"# "),
        (b"P4\n# rule B2/S\n# generation 5\n3 2\n\xff\x5f", b"\xe0\x40"),
        (b"P4\n# gigalife 1\n# colour blue\n8 1\n\x01", b"\x01"),
    ] {
        folder.write("a.pbm", file);
        let summary = folder.summary("gigalife convert a.pbm b.pbm");
        assert_eq!(
            (cells(&folder.read("b.pbm")), &summary["generation"], &summary["rule"]),
            (expected, &json!(0), &json!("B3/S23"))
        );
    }
}

#[test]
fn bad_input_is_named_and_costs_nothing() {
    let folder = Folder::new();
    folder.write("out.pbm", "earlier");
    folder.write("stats.csv", "earlier");
    for (file, words) in [
        (&b""[..], "empty"),
        (b"P4\n8", "cut short"),
        (b"P4\n8 5\n\x40\x20", "ends in row 3"),
        (b"P4\n99999 9999999\n\x40\x20", "cut short"),
        (b"P4\n4000000000 4000000000\n\0", "too large"),
        (b"P4\n99999999999999999999999 1\n\0", "too large"),
        (b"P4\n-8 1\n\0", "not a number"),
        (b"P4\r\n8 1\r\n\x40", "CRLF"),
        (&[GLIDER, GLIDER].concat(), "second image"),
        (b"P4\n# gigalife 2\n8 1\n\0", "version 2"),
        (b"P4\n# gigalife 1\n# edges klein\n8 1\n\0", "klein"),
        (b"P4\n# gigalife 1\n# edges moebius\n8 1\n\0", "moebius"),
    ] {
        folder.write("a.pbm", file);
        folder.fails(1, words, "gigalife run a.pbm -o out.pbm --stats stats.csv");
        folder.fails(1, words, "cat a.pbm | gigalife run -");
        assert_eq!(
            (folder.text("out.pbm") + &folder.text("stats.csv"), folder.names()),
            ("earlier".repeat(2), "a.pbm out.pbm stats.csv".into())
        );
    }
    folder.fails(1, "missing.pbm", "gigalife run missing.pbm");
    folder.fails(1, "directory", "gigalife run .");
}

#[test]
fn an_edited_board_fails_its_checksum() {
    let folder = Folder::new();
    folder.run("gigalife run --random 500x300 -g 7 -o a.pbm");
    let file = folder.read("a.pbm");
    let generation = file.windows(12).position(|words| words == b"generation 7").unwrap() + 11;
    for at in [generation, 4096, file.len() - 1] {
        let mut edited = file.clone();
        edited[at] ^= 1;
        folder.write("b.pbm", &edited);
        for command in
            ["run b.pbm -g 2000 -o c.pbm", "info b.pbm", "run b.pbm --in-place", "convert b.pbm c.rle"]
        {
            folder.fails(1, "--ignore-checksum", &format!("gigalife {command}"));
        }
        folder.fails(1, "checksum", "cat b.pbm | gigalife run - -o c.pbm");
        assert!(folder.names() == "a.pbm b.pbm" && folder.read("b.pbm") == edited);
        folder.run("gigalife run b.pbm --ignore-checksum --in-place; gigalife info b.pbm");
    }
}

#[test]
fn bad_flags_exit_with_2() {
    let folder = Folder::new();
    folder.write("a.pbm", GLIDER);
    let lacking = if cfg!(target_arch = "aarch64") { "avx2" } else { "neon" };
    for (flags, words) in [
        ("", "INPUT"),
        ("a.pbm --random 5x5", "--random"),
        ("a.pbm --seed 1", "--seed"),
        ("--random 0x5", "at least 1"),
        ("--random 5x5 --density 1.5", "--density"),
        ("a.pbm -g 1 --until 2", "--until"),
        ("a.pbm -g 1.5", "whole number"),
        ("a.pbm --memory lots", "256M"),
        ("a.pbm -j 0", "at least 1"),
        ("a.pbm -o b.xyz", "--to"),
        (&format!("a.pbm --kernel {lacking}"), lacking),
        ("a.pbm --in-place -o b.pbm", "-o"),
        ("a.pbm --in-place --edges infinite", "bounded"),
        ("- --in-place", "pipe"),
        ("a.pbm --resume", "-o"),
        ("a.pbm --until-stable --in-place", "--until-stable"),
        ("a.pbm --until-stable --edges infinite", "limit"),
        ("a.pbm --stats ./a.pbm", "same file"),
    ] {
        folder.fails(2, words, &format!("gigalife run {flags}"));
    }
    assert!(folder.names() == "a.pbm" && folder.read("a.pbm") == GLIDER);
}

#[test]
fn a_row_that_does_not_fit_is_refused_with_a_size_that_does() {
    let folder = Folder::new();
    let ended = folder.attempt("gigalife run --random 40000000x3 --memory 18M");
    ended.assert_failed(1, "would do");
    let size = ended.stderr.split(' ').rev().nth(2).unwrap();
    folder.run(&format!("gigalife run --random 40000000x3 --memory {size}"));
}

#[test]
fn statistics_and_periods() {
    let folder = Folder::new();
    folder.write("a.pbm", GLIDER);
    folder.run("gigalife run a.pbm -g 5 --stats s.csv --stats-every 2");
    assert_eq!(
        folder.text("s.csv"),
        "generation,population,density,births,deaths\n0,5,0.125,,\n2,5,0.125,2,2\n4,5,0.125,2,2\n5,5,0.125,2,2\n"
    );
    assert!(folder.run("gigalife run a.pbm --edges infinite --stats -").ends_with("\n0,5,,,\n1,5,,2,2\n"));
    let period = |flags: &str| {
        let summary = folder.summary(&format!("gigalife run a.pbm --edges torus --until-stable {flags}"));
        json!([summary["period"], summary["stable_from"], summary["generation"]])
    };
    assert_eq!(period("--max-period 160"), json!([160, 0, 160]));
    assert_eq!(period("-g 159 --max-period 1e15"), json!([null, null, 159]));
    assert_eq!(period("-g 500 --max-period 60"), json!([null, null, 500]));
    assert_eq!(period("-g 500"), json!([160, 0, 160]));
}

#[test]
fn the_summary_makes_way_for_a_board_on_stdout() {
    let folder = Folder::new();
    folder.write("a.pbm", GLIDER);
    let ended = folder.attempt("gigalife run a.pbm -g 0 -o - --json");
    assert!(cells(&ended.stdout) == &GLIDER[7..] && ended.stderr.starts_with("{\"generation\":0,"));
}
