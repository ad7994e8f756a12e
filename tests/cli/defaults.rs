//! With no safety flag at all, nothing is lost and no answer is wrong.

use std::{thread, time::Duration};

use crate::shell::{Folder, Signal};

fn len_of(folder: &Folder, name: &str) -> u64 {
    folder.path(name).metadata().map_or(0, |found| found.len())
}

#[test]
fn a_sweep_that_is_repeated_goes_on_from_its_checkpoint() {
    let folder = Folder::new();
    let sweep = "gigalife sweep --random 20 --until-settled -o r.csv --seeds";
    let running = folder.start(&format!("{sweep} 1e6"));
    folder.wait_until(|folder| len_of(folder, "r.csv") > 500);
    running.stop(Signal::INT).assert_failed(130, "repeat the command to go on");
    // A row that no run gives shows that the rows are kept, and not made again.
    let mut rows: Vec<_> = folder.text("r.csv").lines().map(str::to_owned).collect();
    rows[2] = "20,20,B3/S23,0.5,1,3,77777,1,2".into();
    let kept = rows.join("\n") + "\n";
    folder.write("r.csv", &kept);

    for other in ["--random 21 --until-settled", "--random 20 --until-settled --edges dead"] {
        folder.fails(
            1,
            "remove r.csv to start afresh",
            &format!("gigalife sweep {other} -o r.csv --seeds 1e6"),
        );
    }
    folder.run(&format!("{sweep} {}", rows.len() + 2));
    assert!(folder.text("r.csv").starts_with(&kept));
    assert_eq!(folder.text("r.csv").lines().count(), rows.len() + 3);
    assert_eq!(folder.names(), "r.csv");

    folder.write("r.csv.checkpoint", "that of another sweep, whose rows are gone");
    folder.run(&format!("rm r.csv; {sweep} 2"));
}

#[test]
fn a_run_with_frames_that_is_stopped_and_repeated_gives_the_same_gif() {
    for board in ["--random 60x40", "--pattern r-pentomino", "--pattern acorn --crop -9,-9,30x30"] {
        for resume in ["", "--resume"] {
            let folder = Folder::new();
            let run = format!("gigalife run {board} -g 600 --frames-every 3 --max-side 40");
            folder.run(&format!("{run} -o whole.rle --frames whole.gif"));
            let run = format!("{run} -o b.rle --frames a.gif --checkpoint-every 1ms {resume}");
            let running = folder.start(&run);
            folder.wait_until(|folder| folder.has("b.rle.checkpoint") || folder.has("b.rle"));
            running.stop(Signal::KILL);
            let ended = folder.attempt(&run);
            assert!(ended.status == Some(0) && !ended.stderr.contains("missing"), "{ended:?}");
            folder.assert_same("a.gif", "whole.gif");
            folder.assert_same("b.rle", "whole.rle");
            assert_eq!(folder.names(), "a.gif b.rle whole.gif whole.rle");
        }
    }
}

#[test]
fn missing_records_are_made_again_and_the_checkpoint_never_goes_back() {
    for records in ["--stats R.csv", "--frames R.gif --max-side 40", "--frames 'R{}.rle' --frames-every 7"] {
        let folder = Folder::new();
        let run = "gigalife run --random 40x30 -g 50 --checkpoint-every 0 -o b.pbm";
        folder.run(&format!("{run} {}; mv b.pbm whole.pbm", records.replace('R', "whole")));
        folder.run("mkdir -p stop/40.rle.partial");
        folder.fails(1, "is saved in", &format!("{run} --frames 'stop/{{}}.rle' --frames-every 10"));
        let checkpoint = folder.read("b.pbm.checkpoint");

        folder.run("mkdir -p early/20.rle.partial");
        folder.fails(1, "is saved in", &format!("{run} --frames 'early/{{}}.rle' --frames-every 10"));
        assert!(folder.read("b.pbm.checkpoint") == checkpoint);

        let ended = folder.attempt(&format!("{run} --resume {}", records.replace('R', "again")));
        assert!(ended.status == Some(0) && ended.stderr.contains("makes them again"), "{ended:?}");
        folder.assert_same("b.pbm", "whole.pbm");
        for name in folder.names().split(' ').filter(|name| name.starts_with("whole") && *name != "whole.pbm")
        {
            folder.assert_same(name, &name.replace("whole", "again"));
        }
    }
}

#[test]
fn the_checkpoint_of_another_run_is_never_replaced() {
    let folder = Folder::new();
    folder.write("b.pbm.checkpoint", "P1 1 1 1");
    folder.refuses("run --random 9x9 -g 5 -o b.pbm --checkpoint-every 0", 1, "another run's checkpoint");
    assert_eq!(folder.text("b.pbm.checkpoint"), "P1 1 1 1");
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn only_a_board_may_replace_the_board_that_it_came_from() {
    let folder = Folder::new();
    folder.write("c.csv", "3,2,2\n");
    folder.run("gigalife convert --pattern glider g.rle; gigalife random 20 -o a.pbm; ln -s c.csv link.csv");
    let glider = folder.text("g.rle");
    for line in [
        "coins solve c.csv -o c.csv",
        "coins solve c.csv -o link.csv --summary",
        "coins solve -o c.csv < c.csv",
        "coins solve c.csv >> c.csv",
        "paste a.pbm g.rle --at 3,3 -o g.rle",
        "paste a.pbm - --at 3,3 -o g.rle < g.rle",
        "convert g.rle - >> g.rle",
    ] {
        folder.fails(2, "the same file as its input", &format!("gigalife {line}"));
        assert_eq!((folder.text("c.csv").as_str(), folder.text("g.rle")), ("3,2,2\n", glider.clone()));
    }
    folder.run("gigalife paste a.pbm g.rle --at 3,3 -o a.pbm; gigalife paste g.rle g.rle --at 9,9 -o g.rle");
    assert_eq!(folder.summary("gigalife info g.rle")["population"], 10);
}

#[test]
fn a_frame_is_left_out_only_if_the_input_or_the_output_is_that_board() {
    let folder = Folder::new();
    folder.run("gigalife random 9x9 -o f0.pbm; gigalife run f0.pbm -g 2 --frames 'f{}.pbm' -o f2.pbm");
    assert_eq!(folder.names(), "f0.pbm f1.pbm f2.pbm");
    folder.refuses(
        "run f0.pbm -g 9 --frames f{}.pbm -o f5.pbm",
        2,
        "the frame of generation 5 would replace f5.pbm",
    );
    folder.refuses("run f0.pbm -g 9 --frames f{}.pbm --crop 0,0,2x2", 2, "the frame of generation 0");
}

#[test]
#[cfg_attr(windows, ignore = "needs ulimit")]
fn a_run_in_place_keeps_within_a_limit_on_its_files() {
    let folder = Folder::new();
    folder.run("gigalife random 1000 --density 0.02 -o a.pbm; gigalife run a.pbm --until 3000 -o b.pbm");
    // The board has 253 blocks of 512 bytes.
    folder.run("ulimit -f 280; gigalife run a.pbm --in-place --until 3000 --algorithm tiles --depth 3000");
    folder.assert_same("a.pbm", "b.pbm");
}

#[test]
fn a_failure_between_passes_leaves_a_whole_board_in_place() {
    let folder = Folder::new();
    folder.run("gigalife random 40 -o a.pbm; gigalife run a.pbm -g 30 -o b.pbm; mkdir 20.rle.partial");
    let run = "gigalife run a.pbm --in-place -g 30 --frames '{}.rle' --frames-every 10";
    folder.fails(1, "the board is whole, at generation 20 of 30", run);
    assert_eq!(folder.summary("gigalife info a.pbm")["generation"], 20);
    folder.run(&format!("rmdir 20.rle.partial; {run}"));
    folder.assert_same("a.pbm", "b.pbm");
    assert_eq!(folder.names(), "0.rle 10.rle 20.rle 30.rle a.pbm b.pbm");
}

#[test]
fn with_a_limit_any_period_counts() {
    let folder = Folder::new();
    let repeat = |flags: &str| {
        let summary = folder.summary(&format!("gigalife run --until-stable {flags}"));
        ["generation", "period", "stable_from"].map(|key| summary[key].as_u64())
    };
    for limit in ["-g 100000", "--until 511", "-g 600 --algorithm dense"] {
        assert_eq!(repeat(&format!("--random 32 --seed 1 {limit}")), [511, 128, 383].map(Some));
    }
    assert_eq!(repeat("--random 32 --seed 1 -g 510"), [Some(510), None, None]);
    assert_eq!(repeat("--random 32 --seed 1 -g 600 --max-period 127"), [Some(600), None, None]);
    // A glider needs 4 × 20 × 21 generations to go round both ways.
    let torus = "--pattern glider --size 20x21 --edges torus --algorithm dense";
    assert_eq!(repeat(&format!("{torus} -g 1680")), [1680, 1680, 0].map(Some));
    assert_eq!(repeat(&format!("{torus} -g 1679")), [Some(1679), None, None]);
    assert_eq!(repeat("--pattern glider -g 100000"), [Some(100_000), None, None]);
}

#[test]
fn a_pattern_is_compared_where_it_would_be_placed() {
    let folder = Folder::new();
    for size in ["20x20", "21x17"] {
        folder.run(&format!("gigalife convert --pattern glider g.pbm --size {size}"));
        folder.run("gigalife convert g.pbm g.lif; echo 'x = 3, y = 3\n3o$2bo$bo!' > g.rle");
        folder.run("gigalife diff g.pbm g.lif; gigalife diff - g.pbm < g.lif; gigalife diff g.rle g.pbm");
    }
    folder.run("gigalife convert --pattern blinker b.rle; gigalife diff b.rle g.pbm -o x.pbm || true");
    folder.run("gigalife diff b.rle g.pbm --size 21x17 -o y.pbm || true");
    folder.assert_same("x.pbm", "y.pbm");
    folder.run("gigalife convert --pattern 30o long.rle");
    folder.fails(2, "long.rle", "gigalife diff g.pbm long.rle");
}

#[test]
#[cfg(target_os = "linux")]
fn the_program_leaves_its_own_code_alone() {
    let folder = Folder::new();
    let running =
        folder.start("gigalife run --random 99 --rule B357/S1348 -g 1e15 --stats s.csv --stats-every log");
    folder.wait_until(|folder| len_of(folder, "s.csv") > 0);
    // Advice on single pieces of the code, such as to drop them, would split its mapping.
    let maps = std::fs::read_to_string(format!("/proc/{}/maps", running.id())).unwrap();
    let is_code = |line: &&str| line.contains(" r-xp ") && line.ends_with("/gigalife");
    assert_eq!(maps.lines().filter(is_code).count(), 1, "{maps}");
}

#[test]
#[cfg_attr(windows, ignore = "needs mkfifo")]
fn a_run_that_has_reached_its_goal_is_finished_whatever_the_time() {
    let folder = Folder::new();
    folder.run("mkfifo 2.pbm");
    let running = folder.start("gigalife run --random 9x9 -g 2 -o end.rle --frames '{}.pbm' --time-limit 3s");
    // The last frame waits for its reader until the time is up.
    folder.wait_until(|folder| folder.has("1.pbm"));
    thread::sleep(Duration::from_secs(3));
    assert!(folder.read("2.pbm").starts_with(b"P4"));
    running.wait().clean();
    assert_eq!(folder.names(), "0.pbm 1.pbm 2.pbm end.rle");
}

#[test]
fn flags_may_stand_between_the_names_of_convert() {
    let folder = Folder::new();
    folder.run("gigalife convert --pattern glider --size 5x5 a.pbm; gigalife convert a.pbm a.rle");
    assert_eq!(folder.run("gigalife convert a.pbm --to rle -"), folder.text("a.rle"));
    folder.run("gigalife convert a.pbm -q b.pbm; gigalife convert c.pbm --pattern glider --size 5x5");
    folder.assert_same("a.pbm", "b.pbm");
    folder.assert_same("a.pbm", "c.pbm");
    folder.refuses("convert a.pbm", 2, "two names");
    folder.refuses("convert a.pbm b.pbm --pattern glider", 2, "one name");
    folder.run("gigalife run a.pbm -o b.pbm --time-limit 1h30min");
}

#[test]
fn a_census_runs_in_the_least_memory_whatever_the_threads() {
    let folder = Folder::new();
    folder.refuses("census --pattern glider --memory 15.9M", 1, "the program itself");
    folder.run("gigalife run --random 600 -g 9000 -o ash.pbm");
    for job in [
        "census ash.pbm",
        "run ash.pbm --census c.csv",
        "sweep --random 600 --density 0.01 --seeds 3 -g 300 --census c.csv",
        "sweep --random 8 --edges infinite --seeds 3 --until-settled --census c.csv",
    ] {
        let ended = folder.attempt(&format!("gigalife {job} -j 7 --memory 18M"));
        assert_eq!(ended.status, Some(0), "{ended:?}");
    }
}
