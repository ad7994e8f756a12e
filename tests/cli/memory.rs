//! Peak resident memory against `--memory`, on jobs that are larger than it.
#![allow(unsafe_code)]

use std::{hint::black_box, mem, process::Command};

use crate::{
    coins::parquet_files,
    shell::{self, Dice, Folder},
};

const MIB: u64 = 1 << 20;
/// The budget counts on the code of a release build. A debug build keeps up to 8 MiB more resident.
const DEBUG_BUILD_BYTES: u64 = if cfg!(debug_assertions) { 10 * MIB } else { 0 };

/// The peak of the largest process that a command line starts.
///
/// On Linux a child's peak starts at its parent's, and this process holds the data of other tests. So a new
/// and small process starts the line, and reports on its children.
fn peak_bytes(folder: &Folder, line: &str) -> u64 {
    folder.in_new_process("memory::the_measure_is_of_the_child_alone", line).clean();
    folder.text("peak").parse().unwrap()
}

fn run_and_report(line: &str) {
    assert!(Command::new("sh").args(["-ec", line]).status().unwrap().success(), "{line}");
    // SAFETY: all zeros is a valid `rusage`, and the call only fills it.
    let usage = unsafe {
        let mut usage: libc::rusage = mem::zeroed();
        assert_eq!(libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), 0);
        usage
    };
    let unit_bytes = if cfg!(target_os = "macos") { 1 } else { 1024 };
    std::fs::write("peak", (usage.ru_maxrss * unit_bytes).to_string()).unwrap();
}

/// Runs each line with the flag for a bound of `mebibytes` in place of `BOUND`.
#[track_caller]
fn assert_within(folder: &Folder, mebibytes: u64, lines: &[&str]) {
    for line in lines {
        let peak = peak_bytes(folder, &line.replace("BOUND", &format!("--memory {mebibytes}M")));
        println!("{:.1} MiB: {line}", peak as f64 / MIB as f64);
        assert!(peak <= mebibytes * MIB + DEBUG_BUILD_BYTES, "{line} took {peak} bytes of {mebibytes} MiB");
    }
}

fn file_bytes(folder: &Folder, name: &str) -> u64 {
    folder.path(name).metadata().unwrap().len()
}

#[test]
fn the_measure_is_of_the_child_alone() {
    if let Some(line) = shell::errand() {
        return run_and_report(&line);
    }
    let folder = Folder::new();
    let _ballast = black_box(vec![1u8; 64 << 20]);
    assert!(peak_bytes(&folder, "true") < 16 * MIB);
    assert!(peak_bytes(&folder, "true | dd if=/dev/zero of=/dev/null bs=33554432 count=1") > 32 * MIB);
}

#[test]
fn a_bounded_board() {
    let folder = Folder::new();
    let lines = [
        "gigalife random 16384x32768 --edges dead -o a.pbm BOUND",
        "gigalife run a.pbm -g 4 --depth 2 -o b.pbm --io map BOUND",
        "gigalife run a.pbm -g 4 --depth 2 -o b.pbm --rule tlife BOUND",
        "gigalife run a.pbm -g 2 -o b.pbm --io stream -j 64 BOUND",
        "cat a.pbm | gigalife run - -g 2 -o - BOUND | cmp - b.pbm -i 4096",
        "gigalife run b.pbm -g 2 --in-place BOUND",
        "gigalife run $PROJECT/data/acorn.rle --size 16384x32768 -g 60 --algorithm tiles -o c.pbm BOUND",
        "gigalife run c.pbm -g 60 --algorithm tiles --in-place --stats s.csv BOUND",
        "gigalife paste c.pbm --pattern pulsar --at 9000,20000 -o d.pbm BOUND",
        "gigalife diff c.pbm d.pbm -o e.pbm BOUND || test $? = 1",
    ];
    assert_within(&folder, 18, &lines);
    assert_within(&folder, 21, &["gigalife census e.pbm BOUND | grep pulsar"]);
    assert!(file_bytes(&folder, "a.pbm") > 60 * MIB);
}

#[test]
fn the_infinite_plane() {
    let folder = Folder::new();
    let mut blinkers = String::from("#Life 1.06\n");
    for top in (0..500).map(|row| 256 * row + 30) {
        for y in top..top + 3 {
            blinkers.extend((0..500).map(|column| format!("{} {y}\n", 256 * column + 30)));
        }
    }
    folder.write("a.lif", blinkers);
    assert_within(&folder, 21, &["gigalife run a.lif -g 2 -o b.rle BOUND"]);
    assert_within(&folder, 18, &["gigalife run --random 16384 --edges infinite -g 70 -o c.pbm BOUND"]);
    folder.gigalife("random 20000x50 --density 0.97 --edges infinite -o full.rle");
    assert_within(&folder, 32, &["gigalife census full.rle BOUND 2>&1 | grep 'a closer look'"]);
    assert!(peak_bytes(&folder, "gigalife run a.lif -g 2 --memory 1G") > 40 * MIB);
}

#[test]
fn coins_as_text() {
    let folder = Folder::new();
    let lines = [
        "gigalife coins random --arrays 80000 --length 50 --values 1..1e15 -o a.csv BOUND",
        "gigalife coins solve a.csv -o results.csv BOUND",
        "cat a.csv | gigalife coins solve BOUND | cmp - results.csv",
        "gigalife coins solve a.csv --with-coins --moves -o problems.jsonl BOUND",
        "gigalife coins solve problems.jsonl --check moves=moves --check winner=winner --summary --by length BOUND",
    ];
    assert_within(&folder, 18, &lines);
    assert!(file_bytes(&folder, "a.csv") > 60 * MIB);
}

#[test]
fn coins_as_parquet() {
    let folder = Folder::new();
    let lines = [
        "gigalife coins random --arrays 160000 --length 50 --values 1..1e17 -o a.parquet BOUND",
        "gigalife coins solve a.parquet -o results.parquet BOUND",
        "gigalife coins solve a.parquet --keep coins -o problems.parquet BOUND",
    ];
    assert_within(&folder, 26, &lines);
    assert!(file_bytes(&folder, "a.parquet") > 56 * MIB);
}

/// What a refusal advises.
struct Advice {
    mebibytes: u64,
    is_lower_bound: bool,
}

/// Runs a job, which must keep within its bound whether it ends well or is refused.
fn try_within(folder: &Folder, job: &str, mebibytes: u64, threads: u64) -> Result<(), Advice> {
    let line = format!("gigalife {job} -j {threads} --memory {mebibytes}M > /dev/null 2> errors || true");
    let peak = peak_bytes(folder, &line);
    assert!(peak <= mebibytes * MIB + DEBUG_BUILD_BYTES, "{line} took {peak} bytes");
    let errors = folder.text("errors");
    let last = errors.lines().last().unwrap_or_default();
    if !last.starts_with("error: ") || last.contains("marked invalid") {
        assert!(!errors.contains("panicked"), "{line}: {last}");
        return Ok(());
    }
    let (before, _) = last.split_once("M would do").unwrap_or_else(|| panic!("{line}: {last}"));
    let mebibytes = before.rsplit(' ').next().unwrap().parse().unwrap();
    Err(Advice { mebibytes, is_lower_bound: last.contains("lower bound") })
}

/// Tries each job on a seeded climb through budgets and threads. The advice of a lower bound may be followed by
/// `further_refusals`, and any other by none.
fn assert_advice_holds(folder: &Folder, seed: u64, further_refusals: usize, jobs: &[&str]) {
    let mut dice = Dice::new(seed);
    for job in jobs {
        let (mut mebibytes, mut threads, mut has_run) = (16 + dice.below(3), 1, false);
        for _ in 0..4 {
            let mut outcome = try_within(folder, job, mebibytes, threads);
            assert!(outcome.is_ok() || !has_run, "{job} ran in less than {mebibytes}M and {threads} threads");
            has_run = outcome.is_ok();
            for refusals in 0.. {
                let Err(advice) = outcome else { break };
                outcome = try_within(folder, job, advice.mebibytes, threads);
                let is_excused = advice.is_lower_bound && refusals < further_refusals;
                assert!(
                    outcome.is_ok() || is_excused,
                    "{job} is refused at the advised {}M",
                    advice.mebibytes
                );
            }
            mebibytes += dice.below(mebibytes);
            threads += dice.below(4);
        }
    }
}

#[test]
fn boards_run_or_are_refused_with_a_size_that_does() {
    let folder = Folder::new();
    folder.write("line.rle", "300000o!");
    folder.run("gigalife random 6000000x3 -o wide.pbm.zst; gigalife random 1200x1200 -o soup.mc");
    let jobs = [
        "run --random 6000000x3 -g 2",
        "run wide.pbm.zst -g 2 -o out.pbm.zst",
        "run --random 3000000x3 --algorithm tiles --stats s.csv",
        "run line.rle -g 3 -o out.mc",
        "run --random 1500x1500 --edges infinite -o out.mc",
        "convert soup.mc out.npy --to npy",
        "run --random 200000x1200 --density 0.001 --census c.csv",
        "run --random 2000x2000 --frames a.gif",
    ];
    assert_advice_holds(&folder, 1, 0, &jobs);
}

#[test]
fn texts_of_coins_run_or_are_refused_with_a_size_that_does() {
    let folder = Folder::new();
    folder.write("bad.txt", "3 2\n".repeat(20_000) + &"x\n".repeat(60_000));
    folder.write("long-id.csv", format!("id,c0\na,1\n{},2\n", "k".repeat(500_000)));
    let valley: Vec<_> = (-150_000..150_000i32).map(|coin| coin.abs().to_string()).collect();
    folder.write("valley.txt", valley.join(" "));
    let names: Vec<_> = (0..20_000).map(|column| format!("c{column}")).collect();
    folder.write("wide.csv", format!("{}\n{}\n", names.join(","), ["12345"; 20_000].join(",")));
    let jobs = [
        "coins solve bad.txt --keep-going",
        "coins solve long-id.csv -o out.parquet",
        "coins solve valley.txt --moves",
        "coins solve valley.txt --with-coins -o out.parquet",
        "coins solve wide.csv -o out.csv.zst",
    ];
    assert_advice_holds(&folder, 2, 0, &jobs);
}

#[test]
fn parquet_runs_or_is_refused_with_a_size_that_does() {
    let folder = Folder::new();
    folder.write("wide.parquet", parquet_files::gzip_columns(600));
    folder.write("long-ids.parquet", parquet_files::long_ids(4, 1500, 8000));
    assert_advice_holds(&folder, 3, 1, &["coins solve wide.parquet", "coins solve long-ids.parquet"]);
    assert!(try_within(&folder, "coins solve long-ids.parquet", 32, 2).is_ok());
}

#[test]
fn a_census_that_cannot_fit_is_refused_before_the_run() {
    let endless = "run --random 200000x1200 --rule B357/S1348 -g 1e12 --memory 18M";
    Folder::new().refuses(&format!("{endless} --census c.csv"), 1, "a census needs");
}

#[test]
fn a_macrocell_file_does_not_depend_on_what_spills() {
    let folder = Folder::new();
    let soup = "gigalife random 300001x19 --density 0.1";
    folder.run(&format!("{soup} -o spilled.mc --memory 16M; {soup} -o held.mc; {soup} -o a.rle"));
    folder.assert_same("spilled.mc", "held.mc");
    folder.run("gigalife convert spilled.mc b.rle");
    folder.assert_same("a.rle", "b.rle");
}

#[test]
fn macrocell_is_written_in_the_least_memory_however_a_pattern_grows() {
    let folder = Folder::new();
    for run in [
        "--pattern acorn -g 20000",
        "--random 300 --edges infinite --rule B2/S -g 900",
        "--random 600000x8 -g 5 --depth 2",
        // HashLife makes this, and it has too many cells to list in good time.
        "--random 20 --edges infinite --rule B1357/S1357 -g 1234567",
    ] {
        assert_within(&folder, 16, &[&format!("gigalife run {run} -o tight.mc BOUND")]);
        folder.run(&format!("gigalife run {run} -o roomy.mc"));
        folder.assert_same("tight.mc", "roomy.mc");
    }
}

#[test]
fn a_writer_that_cannot_fit_beside_the_last_pass_is_refused_before_the_run() {
    let endless = "run --random 1000000x8 --rule B357/S1348 -g 1e12 --memory 16M";
    Folder::new().refuses(&format!("{endless} -o a.mc"), 1, "writing this board as macrocell needs");
}

#[test]
fn a_tree_of_many_distinct_nodes_is_written_in_the_least_memory() {
    let folder = Folder::new();
    // Some 20,000 nodes, with 10^11 cells and more.
    folder.run("gigalife run --random 1000 --edges infinite --rule B1357/S1357 -g 4190208 -o roomy.mc");
    assert_within(&folder, 16, &["gigalife convert roomy.mc tight.mc BOUND"]);
    folder.assert_same("tight.mc", "roomy.mc");
}
