//! `--update-rate` and `--noise`, the statistics of sweeps, and `render --block`.

use std::fs;

use crate::shell::{Folder, PROJECT};

#[test]
fn the_test_vectors_of_the_manual_hold() {
    let (folder, page) = (Folder::new(), fs::read_to_string(format!("{PROJECT}/docs/layouts.md")).unwrap());
    let rows = page.split("## Chance").nth(1).unwrap().lines().filter(|line| line.starts_with("| `--"));
    let mut vectors = 0;
    for row in rows {
        let fields: Vec<_> = row.split('|').map(|field| field.trim().trim_matches('`')).collect();
        let run =
            format!("gigalife run --random 200 --density 0 --rule B012345678/S {} -o out.pbm", fields[1]);
        let population = folder.summary(&run)["population"].to_string();
        let first_cells: String =
            folder.read("out.pbm")[4096..4104].iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!([first_cells, population], [fields[2].into(), fields[3].replace(',', "")], "{row}");
        vectors += 1;
    }
    assert!(vectors >= 4);
}

#[test]
fn soups_come_to_the_known_densities() {
    let folder = Folder::new();
    for (flag, density) in [
        ("--update-rate 0.5", 0.385),
        ("--update-rate 0.8", 0.210),
        ("--noise 0.01", 0.137),
        ("--noise 0.05", 0.320),
    ] {
        let summary = folder.summary(&format!("gigalife run --random 512 -g 2500 {flag}"));
        let found = summary["population"].as_f64().unwrap() / 512.0 / 512.0;
        assert!((found - density).abs() < 0.004, "{flag}: {found}");
    }
}

#[test]
fn a_board_records_its_chance_so_that_two_runs_equal_one() {
    let folder = Folder::new();
    let soup = "gigalife run --random 300x200 --seed 9";
    folder.run(&format!(
        "{soup} --update-rate 0.9 --noise 1e-3 -g 30 -o one.pbm
         {soup} --update-rate 0.9 --noise 1e-3 -g 11 -o - | gigalife run - -g 12 -o two.pbm
         gigalife run two.pbm --in-place --until 30
         {soup} -g 5 -o plain.pbm; {soup} -g 5 --update-rate 1 --noise 0 --noise-seed 3 -o none.pbm"
    ));
    folder.assert_same("one.pbm", "two.pbm");
    folder.assert_same("plain.pbm", "none.pbm");
    let keys = |line: &str| {
        let summary = folder.summary(line);
        ["update_rate", "noise", "noise_seed"].map(|key| summary[key].to_string()).join(" ")
    };
    assert_eq!(keys("gigalife info one.pbm"), "0.9 0.001 null");
    assert_eq!(keys("gigalife run one.pbm --noise 0 --noise-seed 4"), "0.9 null 4");
    assert_eq!(keys("gigalife run one.pbm --noise 0 --update-rate 1"), "null null null");
    let warned = folder.attempt("gigalife convert one.pbm one.rle").stderr;
    assert!(
        warned.contains("cannot record --update-rate 0.9 with --noise 0.001 or --noise-seed 9"),
        "{warned}"
    );
}

#[test]
fn what_cannot_have_chance_is_refused_by_name() {
    let folder = Folder::new();
    for (arguments, words) in [
        ("run --random 9 --noise 1.5", "--noise must lie between 0 and 1, not 1.5"),
        ("run --random 9 --update-rate -0.1", "--update-rate must lie between 0 and 1"),
        ("run --random 9 --noise nan", "--noise must lie between 0 and 1"),
        ("run --pattern glider --noise 0.1", "the infinite plane does not go with --noise 0.1"),
        (
            "run --pattern glider --rule B3/S23:T0,9 --update-rate 0",
            "a tube does not go with --update-rate 0",
        ),
        ("run --random 9 --noise 0.1 --until-stable", "--until-stable does not go with --noise 0.1"),
        ("run --random 9 --noise 0.1 --until-settled", "--until-settled does not go with --noise 0.1"),
        ("run --random 9 --noise 0.1 --algorithm hashlife", "--algorithm hashlife does not go with --noise"),
        ("run --random 9 --noise 0.1 --algorithm tiles", "--algorithm tiles does not go with --noise"),
        ("sweep --random 9 --seeds 2 -g 1 --noise 0..2:3", "--noise must lie between 0 and 1, not 2"),
        (
            "sweep --random 9 --seeds 2 --until-settled --update-rate 1,0.5",
            "does not go with --update-rate 0.5",
        ),
        (
            "sweep --random 9 --seeds 2 -g 1 --edges infinite --noise 0.1",
            "the infinite plane does not go with",
        ),
        ("sweep --random 9 --seeds 2 -g 1 --edges infinite --stats s.csv", "--stats gives mean densities"),
        ("sweep --random 9 --seeds 2 -g 1 --stats -", "--stats names the same file or stream"),
        ("sweep --random 9 --seeds 2 -g 1 --census c.csv --stats c.csv", "--stats names the same file"),
    ] {
        folder.refuses(arguments, 2, words);
    }
    folder.refuses("sweep --random 9 --seeds 2 -g 1e12 --stats s.csv", 1, "--stats-every");
}

#[test]
fn a_checkpoint_a_journal_or_rows_of_other_chance_are_refused() {
    let folder = Folder::new();
    folder.run("gigalife random 200 -o board.pbm");
    for (run, words) in [
        ("gigalife run board.pbm -o out.pbm", "is another run's checkpoint"),
        ("gigalife run board.pbm --in-place", "is half updated by another command"),
    ] {
        let run = format!("{run} -g 1e12 --time-limit 0.3s");
        assert_eq!(folder.attempt(&format!("{run} --noise 0.01")).status, Some(75));
        for other in
            ["--noise 0.02", "--noise 0", "--noise 0.01 --update-rate 0.5", "--noise 0.01 --noise-seed 1"]
        {
            folder.fails(1, words, &format!("{run} {other}"));
        }
    }
    let sweep = "gigalife sweep --random 40 --seeds 2 -g 9 --noise 0,0.1 -o runs.csv --resume";
    folder.run(&format!("{sweep}; {sweep}"));
    folder.fails(1, "row 3 of the output is not what this sweep gives", &format!("{sweep} --noise-seed 8"));
    folder.fails(1, "runs.csv:4", &sweep.replace("0.1", "0.2"));
}

#[test]
fn a_sweep_has_the_columns_of_chance_and_statistics_that_can_be_drawn() {
    let folder = Folder::new();
    let sweep = "gigalife sweep --random 8 --seeds 2 --density 1 -g 5 --stats s.csv --stats-every 3 -o r.csv";
    let means = folder.run(&format!("{sweep} --update-rate 0..1:2 --noise 0,1"));
    assert!(means.starts_with("width,height,rule,density,update_rate,noise,runs,"));
    assert!(folder.text("r.csv").starts_with(
        "width,height,rule,density,update_rate,noise,seed,generation,population,stable_from,period\n\
         8,8,B3/S23,1,0,0,0,5,64,,\n"
    ));
    let stats = folder.text("s.csv");
    let lines: Vec<_> = stats.lines().collect();
    assert_eq!(
        lines[0],
        "width,height,rule,density,update_rate,noise,generation,runs,mean_density,mean_density_error"
    );
    assert_eq!(
        lines[4..7],
        ["8,8,B3/S23,1,0,1,0,2,1,0", "8,8,B3/S23,1,0,1,3,2,0,0", "8,8,B3/S23,1,0,1,5,2,0,0"]
    );
    assert_eq!(lines.len(), 13);
    assert!(folder.run("gigalife plot s.csv -o -").contains("update rate 0, noise 1"));
    for (axis, line) in [("update_rate", "noise 1"), ("noise", "update rate 1")] {
        let svg = folder.run(&format!("gigalife plot r.csv --x {axis} --y final_density -o -"));
        assert!(svg.contains(&format!("\n{line}\n")));
        assert_eq!(svg, folder.run(&format!("gigalife plot s.csv --x {axis} -o -")));
    }
    folder.run(&format!("{sweep} --noise 0,1e-4,0.1"));
    assert!(folder.run("gigalife plot r.csv --y final_density -o -").contains("noise (log scale)"));
    assert!(folder.attempt("gigalife plot r.csv --y density -o -").stderr.contains("final_density"));
    folder.run(sweep);
    assert!(folder.text("s.csv").starts_with("width,height,rule,density,generation,runs,"));
    folder.fails(1, "has no column \"noise\"", "gigalife plot r.csv --x noise -o -");
}

#[test]
fn blocks_are_counted_as_unsigned_numbers() {
    let folder = Folder::new();
    folder.write("board.txt", "11011\n10001\n00111\n");
    for (flags, dtype, shape, counts) in [
        ("board.txt --block 2", "|u1", "(2, 3)", &[3, 1, 2, 0, 2, 1][..]),
        ("- --block 2 --crop 1,1,4x2 < board.txt", "|u1", "(1, 2)", &[1, 3]),
        ("board.txt --block 16", "<u2", "(1, 1)", &[9, 0]),
        ("board.txt --block 256", "<u4", "(1, 1)", &[9, 0, 0, 0]),
        ("board.txt --block 18446744073709551615", "<u8", "(1, 1)", &[9, 0, 0, 0, 0, 0, 0, 0]),
        ("--pattern '3o$obo!' --block 2", "|u1", "(1, 2)", &[3, 2]),
        ("--pattern b! --block 2", "|u1", "(0, 0)", &[]),
    ] {
        let array = folder.bytes(&format!("gigalife render {flags} -o -"));
        let header = String::from_utf8_lossy(&array[..128]);
        assert!(header.contains(dtype) && header.contains(shape), "{flags}: {header}");
        assert_eq!(&array[128..], counts, "{flags}");
    }
    folder.refuses("render board.txt --block 2 -o counts.png", 2, "end the name in .npy");
    folder.refuses("render --pattern glider --crop 0,0,1e9x1e9 --block 2 -o c.npy", 1, "raise --block");
}
