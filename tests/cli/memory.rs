//! Peak resident memory against `--memory`, on jobs that are larger than it.
#![allow(unsafe_code)]

use std::{hint::black_box, mem, process::Command};

use crate::shell::{self, Folder};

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
        "gigalife run a.pbm -g 2 -o b.pbm --io stream -j 64 BOUND",
        "cat a.pbm | gigalife run - -g 2 -o - BOUND | cmp - b.pbm -i 4096",
        "gigalife run b.pbm -g 2 --in-place BOUND",
        "gigalife run $PROJECT/data/acorn.rle --size 16384x32768 -g 60 --algorithm tiles -o c.pbm BOUND",
        "gigalife run c.pbm -g 60 --algorithm tiles --in-place --stats s.csv BOUND",
    ];
    assert_within(&folder, 16, &lines);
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
    assert_within(&folder, 16, &["gigalife run a.lif -g 2 -o b.rle BOUND"]);
    assert!(peak_bytes(&folder, "gigalife run a.lif -g 2 --memory 1G") > 40 * MIB);
}

#[test]
fn coins_as_text() {
    let folder = Folder::new();
    let lines = [
        "gigalife coins random --arrays 80000 --length 50 --values 1..1e15 -o a.csv BOUND",
        "gigalife coins solve a.csv -o results.csv BOUND",
        "cat a.csv | gigalife coins solve BOUND | cmp - results.csv",
    ];
    assert_within(&folder, 16, &lines);
    assert!(file_bytes(&folder, "a.csv") > 60 * MIB);
}

#[test]
fn coins_as_parquet() {
    let folder = Folder::new();
    let lines = [
        "gigalife coins random --arrays 160000 --length 50 --values 1..1e17 -o a.parquet BOUND",
        "gigalife coins solve a.parquet -o results.parquet BOUND",
    ];
    assert_within(&folder, 24, &lines);
    assert!(file_bytes(&folder, "a.parquet") > 56 * MIB);
}
