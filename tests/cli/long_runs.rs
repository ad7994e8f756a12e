//! Checkpoints, `--resume`, `--time-limit` and `--in-place`.

use crate::shell::{Folder, PROJECT};

/// A goal that takes many time limits to reach, on any machine, unless the board settles. A soup of B357/S1348
/// never does.
const FAR: &str = "1e15";

fn generation(folder: &Folder, board: &str) -> u64 {
    folder.summary(&format!("gigalife info {board}"))["generation"].as_u64().unwrap()
}

/// Repeats a command with a time limit until it has saved some progress.
fn run_for_a_while(folder: &Folder, command: &str, words: &str) {
    let attempts = (1..8).map(|power| folder.attempt(&format!("{command} --time-limit {}ms", 100 << power)));
    attempts
        .into_iter()
        .find(|ended| !ended.stderr.contains("before any progress"))
        .unwrap()
        .assert_failed(75, words);
}

#[test]
fn a_time_limit_leaves_a_checkpoint_that_resumes() {
    for (start, output) in [
        ("--random 700x500 --rule B357/S1348", "b.pbm"),
        ("--random 700x500 --rule B357/S1348 --edges dead --to npy", "b.npy.gz"),
        ("$PROJECT/data/gosper-glider-gun.rle", "b.rle"),
    ] {
        let folder = Folder::new();
        let run = format!("gigalife run {start} --stats-every 1000");
        let mut reached = 0;
        for _ in 0..2 {
            run_for_a_while(
                &folder,
                &format!("{run} -g {FAR} -o {output} --stats b.csv --resume"),
                "--resume",
            );
            assert_eq!(folder.names(), format!("b.csv {output}.checkpoint"));
            let before =
                std::mem::replace(&mut reached, generation(&folder, &format!("{output}.checkpoint")));
            assert!(reached > before);
        }
        folder.fails(1, "past this run's", &format!("gigalife run {start} -g 0 -o {output} --resume"));
        folder.run(&format!("{run} -g {} -o {output} --stats b.csv --resume", reached + 1500));
        folder.run(&format!("{run} -g {} -o a{output} --stats a.csv", reached + 1500));
        folder.assert_same(output, &format!("a{output}"));
        folder.assert_same("a.csv", "b.csv");
        assert!(!folder.has(&format!("{output}.checkpoint")));
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs ulimit")]
fn a_run_whose_output_fails_keeps_its_final_board() {
    // The limit on files lets the checkpoint through, but not the output, whose size is not known beforehand.
    for edges in ["torus", "infinite"] {
        let folder = Folder::new();
        let run = format!("gigalife run --random 600x600 --edges {edges} -g 7");
        let saved = format!("{run} -o b.lif --checkpoint-every 10m --resume");
        folder.fails(1, "generation 7 is saved in b.lif.checkpoint", &format!("ulimit -f 600; {saved}"));
        assert_eq!(folder.names(), "b.lif.checkpoint");
        folder.run(&format!("{saved} --to life106; {run} -o a.lif --to life106"));
        folder.assert_same("a.lif", "b.lif");
    }
}

#[test]
fn a_search_for_a_period_goes_on_from_its_checkpoint() {
    let folder = Folder::new();
    let search = "gigalife run --random 200x200 --rule B357/S1348 --until-stable -o b.pbm";
    run_for_a_while(&folder, search, "repeat the command to go on");
    let goal = generation(&folder, "b.pbm.checkpoint") + 10;
    folder.run(&format!("{search} --until {goal} --resume"));
    assert_eq!(generation(&folder, "b.pbm"), goal);
}

#[test]
fn forgetting_resume_loses_nothing() {
    let folder = Folder::new();
    let run =
        |flags: &str| format!("gigalife run --random 700x500 --rule B357/S1348 --stats-every 1000 {flags}");
    run_for_a_while(&folder, &run(&format!("-g {FAR} -o b.pbm --stats b.csv")), "--resume");
    let goal = generation(&folder, "b.pbm.checkpoint") + 10;
    folder.run(&run(&format!("-g {goal} -o a.pbm --stats a.csv; cp b.pbm.checkpoint c.pbm.checkpoint")));
    assert!(
        folder.attempt(&run("-o b.pbm --stats d.csv")).stderr.contains("warning: b.pbm.checkpoint is left")
    );
    // The second has no rows to go on from, so it must make them.
    for (name, words) in [("b", "goes on from there"), ("c", "makes them again")] {
        let ended = folder
            .attempt(&run(&format!("-g {goal} -o {name}.pbm --stats {name}.csv --checkpoint-every 1h")));
        assert!(ended.status == Some(0) && ended.stderr.contains(words), "{ended:?}");
        folder.assert_same("a.pbm", &format!("{name}.pbm"));
        folder.assert_same("a.csv", &format!("{name}.csv"));
    }
}

#[test]
fn repeating_a_finished_command_keeps_what_it_recorded() {
    for flags in ["--in-place", "-o a.pbm --resume"] {
        let folder = Folder::new();
        let command =
            format!("gigalife run a.pbm --until 10 --stats s.csv --frames f.gif --max-side 30 {flags}");
        folder
            .run(&format!("gigalife random 30x20 -o a.pbm; {command}; mkdir first; cp *.* first; {command}"));
        ["a.pbm", "s.csv", "f.gif"]
            .iter()
            .for_each(|name| folder.assert_same(name, &format!("first/{name}")));
    }
}

#[test]
fn a_run_that_saves_no_progress_fails() {
    let folder = Folder::new();
    folder.run("gigalife random 500x500 -o a.pbm");
    folder.fails(1, "--time-limit", "gigalife run a.pbm -g 1e6 -o b.pbm --time-limit 0s");
    folder.fails(1, "--time-limit", "gigalife run a.pbm -g 1e6 --in-place --time-limit 0s");
    assert_eq!(folder.names(), "a.pbm");
}

#[test]
fn another_runs_checkpoint_or_a_damaged_one_is_refused() {
    for flags in ["--rule B357/S1348", "--edges infinite"] {
        let folder = Folder::new();
        folder.run(&format!("gigalife random 300x200 {flags} -o a.pbm"));
        run_for_a_while(
            &folder,
            &format!("gigalife run a.pbm -g {FAR} --algorithm tiles -o b.pbm"),
            "b.pbm.checkpoint",
        );
        let saved = folder.read("b.pbm.checkpoint");
        folder.run("gigalife run a.pbm -o later.pbm");
        for other in [
            &format!("--random 300x200 --seed 1 {flags}"),
            "a.pbm --rule B36/S23",
            "a.pbm --edges dead",
            "later.pbm",
        ] {
            folder.fails(
                1,
                "another run's checkpoint",
                &format!("gigalife run {other} -g {FAR} -o b.pbm --resume"),
            );
        }
        assert!(folder.read("b.pbm.checkpoint") == saved);
        let mut damaged = saved;
        let at = damaged.len() - 20;
        damaged[at] ^= 1;
        folder.write("b.pbm.checkpoint", damaged);
        folder.fails(
            1,
            "remove the checkpoint",
            &format!("gigalife run a.pbm -g {FAR} -o b.pbm --resume --ignore-checksum"),
        );
    }
}

#[test]
fn a_damaged_checkpoint_is_named_in_full_and_without_advice_that_cannot_help() {
    let folder = Folder::new();
    folder.run("mkdir 'x; y'");
    for (name, edges, old, new, problem) in [
        ("bounded.pbm", "torus", "# generation ", "# generation 1", " fails its checksum"),
        ("bounded.pbm", "torus", "# gigalife 1", "# gigalife 2", " has format version 2"),
        ("bounded.pbm", "torus", "P4", "J4", " is half updated"),
        ("bounded.pbm", "torus", "P4", "Q4", ":"),
        ("bounded.pbm", "torus", "B3/", "B9/", ": the rule"),
        ("plane.rle", "infinite", "Gen=", "Gen=1", " fails its checksum"),
        ("plane.rle", "infinite", "B3/", "B9/", ":3: the rule"),
    ] {
        let stored = std::fs::read(format!("{PROJECT}/tests/stored/checkpoint-1/{name}.checkpoint")).unwrap();
        let at = memchr::memmem::find(&stored, old.as_bytes()).unwrap();
        let damaged = [&stored[..at], new.as_bytes(), &stored[at + old.len()..]].concat();
        folder.write(&format!("x; y/{name}.checkpoint"), damaged);
        let soup = format!("--random 45x30 --seed 1 --edges {edges}");
        let ended = folder.attempt(&format!("gigalife run {soup} -g {FAR} -o 'x; y/{name}' --resume"));
        ended.assert_failed(1, &format!("cannot resume: x; y/{name}.checkpoint{problem}"));
        let advice: Vec<_> = ended.stderr.split("; ").skip(2).collect();
        assert_eq!(advice, ["remove the checkpoint to start afresh\n"]);
    }
}

#[test]
fn in_place_a_time_limit_leaves_a_whole_board_that_remembers_its_goal() {
    let folder = Folder::new();
    folder.run("gigalife random 700x500 --rule B357/S1348 -o a.pbm; cp a.pbm b.pbm");
    for _ in 0..2 {
        run_for_a_while(
            &folder,
            &format!("gigalife run b.pbm --in-place -g {FAR}"),
            "of 1,000,000,000,000,000;",
        );
    }
    assert!(folder.read("b.pbm.journal").len() < 20_000);
    folder.run(&format!("gigalife run a.pbm --until {} -o c.pbm", generation(&folder, "b.pbm")));
    folder.assert_same("b.pbm", "c.pbm");
    folder.run("cp b.pbm d.pbm; cp b.pbm.journal d.pbm.journal; gigalife run a.pbm -g 0 --stats s.csv");
    folder.run(&format!(
        "gigalife run d.pbm --in-place --until {} --stats s.csv --stats-every 1e9",
        generation(&folder, "d.pbm") + 1
    ));
    assert!(
        folder.run("cat s.csv; rm s.csv d.pbm").contains("deaths\n0,"),
        "a new goal must keep the earlier rows"
    );
    assert!(
        folder
            .attempt("gigalife run b.pbm --in-place -g 2")
            .stderr
            .contains("warning: b.pbm.journal is from another run")
    );
    assert_eq!(folder.names(), "a.pbm b.pbm c.pbm");
}

#[test]
fn in_place_any_header_becomes_ours_and_until_can_be_repeated() {
    let folder = Folder::new();
    let rows: Vec<u8> = (0..6000u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 11) as u8).collect();
    for (size, generations) in [("5 6000", 0), ("21 2000", 9), ("48000 1", 3)] {
        folder.write("a.pbm", [format!("P4\n{size}\n").as_bytes(), &rows].concat());
        folder.run(&format!("gigalife run a.pbm -g {generations} --edges torus -o b.pbm --stats b.csv"));
        for _ in 0..2 {
            folder.run(&format!(
                "gigalife run a.pbm --until {generations} --edges torus --in-place --stats a.csv"
            ));
            folder.assert_same("a.pbm", "b.pbm");
            folder.assert_same("a.csv", "b.csv");
        }
    }
    // A header longer than ours is padded over, so no row has to move toward the start.
    folder.write("a.pbm", [format!("P4\n#{}\n21 2000\n", "x".repeat(5000)).as_bytes(), &rows].concat());
    folder.run(
        "gigalife run a.pbm -g 5 -o b.pbm; gigalife run a.pbm -g 5 --in-place; gigalife convert a.pbm a.pbm",
    );
    folder.assert_same("a.pbm", "b.pbm");
    folder.fails(1, "raw PBM", "gigalife convert a.pbm a.pbm.gz; gigalife run a.pbm.gz --in-place");
}
