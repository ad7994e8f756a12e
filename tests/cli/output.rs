//! How outputs appear: whole or not at all, with the right permissions, and without litter.

use std::{
    io::Read,
    process::{Command, Stdio},
};

use crate::shell::{Folder, NULL_DEVICE, PROGRAM, Signal};

#[test]
#[cfg(unix)]
fn permissions_and_links_are_kept() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::new();
    let mode = |name| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
    folder.run("umask 027; gigalife random 9x9 -o a.pbm");
    assert_eq!(mode("a.pbm"), 0o640);
    folder.run("chmod 604 a.pbm; mkdir d; ln -s ../a.pbm d/link.pbm; ln -s new.pbm d/dangling.pbm");
    folder.run("gigalife run a.pbm -g 3 -o d/link.pbm; gigalife run d/link.pbm --in-place; gigalife run a.pbm -o d/dangling.pbm");
    assert!(
        mode("a.pbm") == 0o604
            && folder.path("d/link.pbm").is_symlink()
            && folder.path("d/dangling.pbm").is_symlink()
    );
    assert_eq!(folder.summary("gigalife info d/new.pbm")["generation"], 5);
}

#[test]
#[cfg_attr(windows, ignore = "needs mkfifo")]
fn devices_and_named_pipes_are_written_directly() {
    let folder = Folder::new();
    folder.run("gigalife random 9x9 -o - > a.pbm; gigalife random 9x9 -o /dev/null; gigalife random 9x9 -o /dev/stdout > b.pbm");
    folder.run("mkfifo pipe; cat pipe > c.pbm & gigalife random 9x9 -o pipe; wait; test -p pipe");
    folder.assert_same("a.pbm", "b.pbm");
    folder.assert_same("a.pbm", "c.pbm");
}

#[test]
fn no_record_of_a_run_replaces_another_of_its_files() {
    let folder = Folder::new();
    folder.run("gigalife random 30x20 -o f0.pbm; cp f0.pbm start.pbm; gigalife run f0.pbm -g 2 -o end.pbm");
    folder.run("gigalife run f0.pbm -g 2 -o f2.pbm --frames 'f{}.pbm'");
    for flags in [
        "- --stats f0.pbm < f0.pbm",
        "f0.pbm -o a.pbm --stats a.pbm.checkpoint",
        if cfg!(unix) { "f0.pbm -o - --stats /dev/stdout" } else { "f0.pbm -o - --stats -" },
    ] {
        folder.fails(2, "same file", &format!("gigalife run {flags}"));
    }
    folder.fails(2, "another use", "gigalife run f0.pbm --stats a.gif --frames a.gif");
    folder.assert_same("f0.pbm", "start.pbm");
    folder.assert_same("f2.pbm", "end.pbm");
    folder.run(&format!("gigalife run f0.pbm -o {NULL_DEVICE} --stats {NULL_DEVICE}"));
}

#[test]
fn a_reader_that_leaves_is_no_error() {
    let mut command = Command::new(PROGRAM);
    command.args(["random", "20000x20000", "-o", "-"]).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (mut child, mut start) = (command.spawn().unwrap(), [0; 2]);
    child.stdout.take().unwrap().read_exact(&mut start).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert!(start == *b"P4" && ended.status.success() && ended.stderr.is_empty(), "{ended:?}");
}

#[test]
fn a_second_writer_is_refused_and_a_killed_one_is_cleared_away() {
    let folder = Folder::new();
    folder.run("gigalife random 500x500 --rule B357/S1348 -o a.pbm");
    let first = folder.start("gigalife run a.pbm -g 1e15 -o a.pbm --stats s.csv --stats-every log");
    folder.wait_until(|folder| folder.has("s.csv"));
    folder.fails(1, "another run", "gigalife run a.pbm -o a.pbm");
    folder.fails(1, "another run", "gigalife run a.pbm --in-place");
    first.stop(Signal::KILL);
    assert!(folder.has("a.pbm.partial"));
    folder.run("gigalife run a.pbm -o a.pbm");
    assert_eq!(folder.names(), "a.pbm s.csv");

    let _first = folder.start("gigalife run a.pbm -g 1e15 --in-place");
    folder.wait_until(|folder| folder.has("a.pbm.journal"));
    folder.fails(1, "another run", "gigalife run a.pbm -g 1e15 --in-place");
    folder.fails(1, "another run", "gigalife random 5x5 -o a.pbm");
}

#[test]
#[cfg_attr(windows, ignore = "needs ulimit")]
fn a_file_size_limit_is_an_error_and_not_a_signal() {
    let folder = Folder::new();
    folder.run("gigalife random 4000x4000 -o a.pbm; cp a.pbm b.pbm; cp a.pbm c.rle; cp a.pbm copy.pbm");
    folder.fails(1, "ulimit -f", "ulimit -f 100; gigalife run a.pbm -g 1e15 -o b.pbm");
    folder.fails(1, "too large", "ulimit -f 100; gigalife run a.pbm -o c.rle");
    folder.fails(1, "ulimit -f", "ulimit -f 100; gigalife run a.pbm --in-place");
    ["a.pbm", "b.pbm", "c.rle"].iter().for_each(|name| folder.assert_same(name, "copy.pbm"));
    assert_eq!(folder.names(), "a.pbm b.pbm c.rle copy.pbm");
}

#[test]
fn an_output_that_no_disk_holds_is_refused_at_once() {
    Folder::new().fails(1, "free space", "gigalife run --random 1e9x1e8 -g 1e6 -o a.pbm");
}

#[test]
#[ignore = "needs unshare, and the right to mount a small file system"]
fn a_full_disk_loses_nothing() {
    let folder = Folder::new();
    folder.run("gigalife random 8000x8000 -o a.pbm; gigalife run a.pbm -g 40 -o expected.pbm; mkdir small");
    // The board takes 7.7 of the 12 MiB.
    let on_small_disk = |script: &str| {
        folder.write("script", format!("mount -t tmpfs -o size=12m none small; cd small; cp ../a.pbm .; echo earlier > b.rle\n{script}"));
        "unshare -rm sh -e script"
    };
    let intact = "cmp a.pbm ../a.pbm && grep -q earlier b.rle && test \"$(ls | xargs)\" = 'a.pbm b.rle'";
    for (flags, words) in [
        ("-g 1e15 -o b.pbm", "free space"),
        ("-o b.rle", "No space left"),
        ("-g 1e15 --memory 18M --scratch .", "free space"),
    ] {
        folder.fails(
            1,
            words,
            on_small_disk(&format!("gigalife run a.pbm {flags} || {{ {intact} && exit 1; exit 9; }}")),
        );
    }
    folder.run(on_small_disk("gigalife run a.pbm -g 40 --in-place; cmp a.pbm ../expected.pbm"));
    let crowded = "cat /dev/zero > filler 2> /dev/null || true; gigalife run a.pbm --in-place || { cmp a.pbm ../a.pbm && test ! -e a.pbm.journal && exit 1; exit 9; }";
    folder.fails(1, "space", on_small_disk(crowded));
}

#[test]
fn a_name_that_promises_another_format_is_pointed_out() {
    let folder = Folder::new();
    folder.refuses("run --random 9x9 -o a.gif", 2, "--frames");
    let ended = folder.attempt("gigalife run --random 9x9 --stats s.parquet");
    assert!(
        ended.status == Some(0) && ended.stderr.contains("warning: --stats always writes CSV"),
        "{ended:?}"
    );
}

#[test]
fn an_extension_that_loses_the_torus_or_the_rule_warns() {
    let folder = Folder::new();
    for (flags, lost) in [
        ("-o t.npy", "--edges torus,"),
        ("--edges dead --rule B36/S23 -o t.txt.gz", "--rule B36/S23,"),
        ("--rule B36/S23 -o t.cells", "--edges torus --rule B36/S23,"),
    ] {
        let ended = folder.attempt(&format!("gigalife run --random 64x64 {flags}"));
        assert!(
            ended.status == Some(0) && ended.stderr.contains(&format!("cannot record {lost}")),
            "{ended:?}"
        );
    }
    for flags in
        ["-o t.npy --to npy", "-o t.npy --edges dead", "-o t.rle", "-o t.mc", "-o t.pbm --rule B36/S23"]
    {
        folder.run(&format!("gigalife run --random 64x64 {flags}"));
    }
}

#[test]
#[cfg(unix)]
fn a_non_blocking_stdout_is_waited_for() {
    use std::{io::Write, time::Duration};
    for line in
        ["random 4000x4000 -o -", "coins random --arrays 1e4", "man", "run --random 9x9 -g 1e5 --stats -"]
    {
        let (mut reader, mut writer) = std::io::pipe().unwrap();
        rustix::io::ioctl_fionbio(&writer, true).unwrap();
        let mut filler_bytes = 0;
        while let Ok(written) = writer.write(&[0; 4096]) {
            filler_bytes += written;
        }
        let mut command = Command::new(PROGRAM);
        let mut child = command.args(line.split(' ')).stdout(writer).stderr(Stdio::null()).spawn().unwrap();
        drop(command);
        std::thread::sleep(Duration::from_millis(300));
        let mut printed = vec![];
        reader.read_to_end(&mut printed).unwrap();
        assert!(child.wait().unwrap().success(), "{line}");
        assert!(printed[filler_bytes..] == Folder::new().call(line, b"").stdout, "{line}");
    }
}

#[test]
fn random_coins_that_cannot_fit_the_disk_are_refused_at_once() {
    for name in ["a.npy", "a.csv", "a.jsonl"] {
        Folder::new().refuses(&format!("coins random --arrays 1e15 --length 50 -o {name}"), 1, "free space");
    }
}

#[test]
fn a_level_is_taken_wherever_an_output_is_compressed() {
    let folder = Folder::new();
    folder.run(
        "gigalife run --random 300 --edges dead -g 50 -o a.pbm; gigalife coins random --arrays 3000 -o a.csv",
    );
    for (command, name) in [
        ("run a.pbm -o", "b.rle"),
        ("convert a.pbm", "b.npy"),
        ("random 300 --edges dead -o", "b.txt"),
        ("coins random --arrays 3000 -o", "b.csv"),
        ("coins solve a.csv -o", "b.jsonl"),
    ] {
        for (extension, highest) in [("gz", 9), ("zst", 22)] {
            let write = |level| format!("{command} {name}.{extension} --level {level}");
            let [quick, small] = [1, highest].map(|level| {
                folder.gigalife(&write(level));
                folder.read(&format!("{name}.{extension}")).len()
            });
            assert!(small < quick, "{command} {name}.{extension}");
            folder.refuses(&write(highest + 1), 2, &format!("--level {} does not suit", highest + 1));
        }
        let ended = folder.attempt(&format!("gigalife {command} {name} --level 5"));
        assert!(ended.status == Some(0) && ended.stderr.contains("--level changes nothing"), "{ended:?}");
    }
}

#[test]
fn a_crop_of_the_final_board_is_left_to_convert() {
    Folder::new().refuses("run --random 9 --crop 0,0,3x3 -o a.pbm", 2, "`gigalife convert IN OUT --crop");
}

#[test]
fn names_may_be_long_and_in_any_script() {
    let folder = Folder::new();
    let deep =
        ["жизнь 生命 🙂".repeat(6), "x".repeat(120), "y".repeat(120)].join(std::path::MAIN_SEPARATOR_STR);
    std::fs::create_dir_all(folder.path(&deep)).unwrap();
    let name = |last: &str| std::path::Path::new(&deep).join(last).display().to_string();
    let [board, frames, rows] = ["ä.pbm", "é{}ß.rle", "行.csv"].map(name);
    folder.run("gigalife random 9x9 -o a.pbm; gigalife run a.pbm -g 4 -o b.pbm");
    folder
        .run(&format!("gigalife run a.pbm -g 2 -o '{board}' --frames '{frames}' --stats '{rows}' --resume"));
    folder.run(&format!("gigalife run '{board}' --in-place; gigalife run '{board}' -o '{board}'"));
    folder.assert_same(&board, "b.pbm");
    assert!(folder.has(&name("é2ß.rle")) && folder.has(&rows));
}

#[test]
fn a_board_that_was_moved_aside_when_its_run_died_is_put_back() {
    let folder = Folder::new();
    folder.run("gigalife random 9x9 -o a.pbm; gigalife run a.pbm -o b.pbm");
    folder.run("cp b.pbm a.pbm.partial; mv a.pbm a.pbm.partial.old1; gigalife run a.pbm -o a.pbm");
    folder.assert_same("a.pbm", "b.pbm");
    assert_eq!(folder.names(), "a.pbm b.pbm");
}
