//! Flags, exit statuses, and what is left on disk.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use super::{coins, solve};

#[test]
fn several_files_are_one_data_set() {
    let ran = solve("judge.txt - polars.parquet --method parity", "5 5");
    assert_eq!(
        ran.text(),
        "index,id,winner\n0,,first\n1,,draw\n2,7,first\n3,8,second\n4,9,draw\n5,10,first\n"
    );
    solve("spaces.txt typo.txt", "").assert_first_error(1, "typo.txt:2: \"2O\"");
}

#[test]
fn an_output_appears_whole_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("games.txt");
    let results = folder.path().join("results.txt");
    let flags = format!("{} -o {}", path.display(), results.display());
    fs::write(&path, "1 2\nx 2 3").unwrap();
    fs::write(&results, "earlier").unwrap();
    solve(&flags, "").assert_first_error(1, "games.txt:2");
    assert_eq!((fs::read(&results).unwrap(), fs::read_dir(&folder).unwrap().count()), (b"earlier".into(), 2));
    solve(&format!("{flags} --keep-going --to bool"), "").assert_first_error(1, "games.txt:2");
    assert_eq!(fs::read_to_string(&results).unwrap(), "true\ninvalid\n");

    let packed = folder.path().join("results.tsv.zst");
    solve(&format!("--method parity -o {}", packed.display()), "1").silent();
    assert_eq!(zstd::decode_all(fs::File::open(packed).unwrap()).unwrap(), b"index\twinner\n0\tfirst\n");
}

#[test]
fn flags_that_make_no_sense_exit_2() {
    for (flags, cause) in [
        ("--to bool --moves", "--moves"),
        ("--decimals 2", "Parquet"),
        ("--to parquet --decimals 39", "38"),
        ("-o results.parquet.gz", ".gz"),
        ("-o results.xlsx", "--to"),
        ("--header --no-header", "--no-header"),
        ("- -", "stdin"),
        ("with-target.csv --keep target --exclude target", "twice"),
    ] {
        solve(flags, "").assert_first_error(2, cause);
    }
    coins(&["random", "--arrays", "1", "--values", "5..1"], "").assert_first_error(2, "--values");
    coins(&["random", "--arrays", "1", "--to", "npy"], "").assert_first_error(2, "--length");
}

#[test]
fn quadratic_methods_name_the_linear_one() {
    solve("--method dp --keep-going", "1 ".repeat(1_000_001)).assert_first_error(1, "--method linear");
    solve("--method table --memory 32M", "1 ".repeat(5000)).assert_first_error(1, "--method linear");
}

/// Project Euler's problem 477 publishes these totals.
#[test]
fn known_totals() {
    let sequence = std::iter::successors(Some(0u64), |coin| Some((coin * coin + 45) % 1_000_000_007));
    for (len, total) in [(2, 45u64), (4, 4_284_990), (100, 26_365_463_243), (10_000, 2_495_838_522_951)] {
        let text: String = sequence.clone().take(len).map(|coin| format!("{coin} ")).collect();
        for method in ["auto", "dp", "linear"] {
            let rows = solve(&format!("--method {method} --memory 18M"), text.clone()).rows();
            assert_eq!(rows.split(',').nth(1).unwrap(), total.to_string());
        }
    }
}

#[test]
fn random_arrays_follow_the_manual() {
    let args = ["random", "--arrays", "3", "--length", "2..4", "--values", "-9..9", "--seed", "7"];
    assert_eq!(coins(&args, "").silent(), "3,1,2,-3\n5,8,7\n9,-4,-3\n");
}

#[test]
fn the_sample_reads_cleanly() {
    assert!(solve("../../../../data/coins.csv", "").silent().contains("\n1,peak,second,5,20\n"));
}

#[test]
fn a_reader_that_leaves_is_no_error() {
    let spawn = |args: &[&str], stdin: Stdio| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gigalife"));
        command
            .arg("coins")
            .args(args)
            .stdin(stdin)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let mut random = spawn(&["random", "--arrays", "1e15"], Stdio::null());
    let mut solve = spawn(&["solve"], random.stdout.take().unwrap().into());
    assert!(BufReader::new(solve.stdout.take().unwrap()).lines().nth(5).unwrap().unwrap().starts_with("4,"));
    for output in [solve, random].map(|child| child.wait_with_output().unwrap()) {
        assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
    }
}
