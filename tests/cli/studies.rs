//! `census`, `--until-settled`, `sweep` and its plots.

use crate::shell::{Folder, Signal};

#[test]
fn methuselahs_settle_when_they_are_known_to() {
    let folder = Folder::new();
    for (pattern, stable_from, population) in [
        ("r-pentomino", 1103, 116),
        ("acorn", 5206, 633),
        ("rabbits", 17_331, 1744),
        ("diehard", 130, 0),
        ("'ob2o$3o$bo!'", 148, 28),
    ] {
        let end = folder.summary(&format!("gigalife run --pattern {pattern} --until-settled"));
        assert_eq!(
            (&end["stable_from"], &end["population"]),
            (&stable_from.into(), &population.into()),
            "{pattern}"
        );
    }
}

#[test]
fn a_run_does_not_end_before_its_objects_are_there() {
    let folder = Folder::new();
    folder.run("gigalife run --random 16 --seed 98 --edges infinite --until-settled --census c.csv");
    assert!(folder.text("c.csv").contains(",beehive,1,1,"));
    let long = folder.summary("gigalife run --pattern pentadecathlon --until-settled");
    assert_eq!((&long["stable_from"], &long["period"]), (&0.into(), &15.into()));
}

#[test]
fn a_glider_that_is_yet_to_hit_something_is_not_settled() {
    let folder = Folder::new();
    // The glider flies down and to the right.
    let with_block_at = |x: i64, y: i64| {
        let cells = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2), (x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)];
        folder.write(
            "a.lif",
            cells.iter().fold("#Life 1.06\n".to_owned(), |all, (x, y)| all + &format!("{x} {y}\n")),
        );
        folder.attempt("gigalife run a.lif --until-settled -g 3000 --json")
    };
    for distance in [1000, 1_000_000, 1 << 60] {
        let ahead = with_block_at(distance, distance);
        assert!(
            ahead.text().contains(r#""stable_from":null"#) && ahead.stderr.contains("warning:"),
            "{ahead:?}"
        );
        for (x, y) in [(-distance, -distance), (distance + 40, distance)] {
            assert!(with_block_at(x, y).silent().contains(r#""stable_from":0"#), "{x},{y}");
        }
    }
    let hit: serde_json::Value = serde_json::from_str(&with_block_at(100, 100).silent()).unwrap();
    assert!(hit["stable_from"].as_u64().unwrap() > 380, "{hit}");
}

#[test]
fn settling_goes_on_from_a_checkpoint_and_out_of_core() {
    let folder = Folder::new();
    for (start, output) in [("--random 200x150 --seed 3", "pbm"), ("--pattern acorn", "rle")] {
        let whole = folder
            .summary(&format!("gigalife run {start} --until-settled -o whole.{output} --census whole.csv"));
        let run = format!(
            "gigalife run {start} --until-settled -o parts.{output} --census parts.csv --resume --json"
        );
        let mut attempts =
            (0..).map(|step| folder.attempt(&format!("{run} --time-limit {}ms", 10 + 15 * step)));
        let ended = attempts.find(|ended| !ended.stderr.contains("time limit")).unwrap();
        let parts: serde_json::Value = serde_json::from_slice(&ended.clean()).unwrap();
        assert_eq!((&parts["stable_from"], &parts["period"]), (&whole["stable_from"], &whole["period"]));
        folder.assert_same(&format!("whole.{output}"), &format!("parts.{output}"));
        folder.assert_same("whole.csv", "parts.csv");
    }
    let large = "gigalife run --pattern diehard --size 8000x9000 --until-settled --memory 18M";
    assert_eq!(folder.summary(large)["stable_from"], 130);
}

#[test]
fn a_census_is_a_csv_in_a_pipe_and_warns_of_what_burns() {
    let folder = Folder::new();
    folder.run("gigalife run --pattern r-pentomino --until-settled -o ash.rle --census run.csv");
    let census = folder.gigalife("census ash.rle");
    assert_eq!(census, folder.text("run.csv"));
    let counts: Vec<_> = census.lines().map(|line| line.rsplitn(3, ',').last().unwrap()).collect();
    assert_eq!(
        counts,
        [
            "apgcode,name,period,count",
            "xs4_33,block,1,8",
            "xq4_153,glider,4,6",
            "xp2_7,blinker,2,4",
            "xs6_696,beehive,1,4",
            "xs5_253,boat,1,1",
            "xs6_356,ship,1,1",
            "xs7_2596,loaf,1,1"
        ]
    );
    let burning = folder.attempt("gigalife run --random 300 -g 300 -o - 2> /dev/null | gigalife census -");
    assert!(burning.status == Some(0) && burning.stderr.contains("warning:"), "{burning:?}");
    assert!(burning.text().contains("\nunsettled,") && burning.text().contains(",block,"));
    folder.refuses("census ash.rle -o ash.rle", 2, "ash.rle");
    folder.refuses("run ash.rle --census ash.rle", 2, "same file");
}

#[test]
fn a_killed_sweep_goes_on_to_the_same_files() {
    let folder = Folder::new();
    let sweep = "gigalife sweep --random 16,40x30 --density 0.2..0.6:3 --seeds 1000 --until-settled";
    let means = folder.run(&format!("{sweep} -o a.csv --census a-ash.csv"));
    assert_eq!((means.lines().count(), folder.text("a.csv").lines().count()), (7, 6001));
    let again = format!("{sweep} -o b.csv --census b-ash.csv --resume");
    let running = folder.start(&again);
    folder.wait_until(|folder| folder.has("b.csv") && folder.read("b.csv").len() > 200);
    running.stop(Signal::KILL);
    assert_eq!(folder.run(&again), means);
    folder.assert_same("a.csv", "b.csv");
    folder.assert_same("a-ash.csv", "b-ash.csv");
    assert_eq!(folder.names(), "a-ash.csv a.csv b-ash.csv b.csv");
    folder.fails(1, "--edges", &format!("{again} --edges dead"));
    folder.fails(1, "b.csv:2", "gigalife sweep --random 17 --seeds 60 --until-settled -o b.csv --resume");
    folder.assert_same("a.csv", "b.csv");
}

#[test]
fn a_bad_sweep_is_refused_at_once() {
    let folder = Folder::new();
    for (flags, status, cause) in [
        ("--density 0.1..0.9 --seeds 2", 2, "0.1..0.9:9"),
        ("--density 0.1..0.9:1 --seeds 2", 2, "from 2 to"),
        ("--density 0.5..1.5:3 --seeds 2", 2, "density"),
        ("--seeds 1e13", 1, "2^40"),
        ("--seeds 2 --rule B0/S8 --edges infinite", 2, "B0"),
    ] {
        folder.refuses(&format!("sweep --random 16 -g 5 -o s.csv {flags}"), status, cause);
    }
}

#[test]
fn plots_take_several_files_any_column_and_sweeps() {
    let folder = Folder::new();
    let (name, escaped) = if cfg!(unix) { ("a<b&.csv", "a&lt;b&amp;.csv") } else { ("b&.csv", "b&amp;.csv") };
    folder.gigalife(&format!("run --random 60 -g 99 --stats {name}"));
    folder.gigalife("run --random 70 -g 80 --stats c.csv");
    let two = folder.gigalife(&format!("plot {name} c.csv --y births -o -"));
    assert!(two.contains("Births of 2 runs") && two.contains(escaped), "{two}");
    assert!(folder.gigalife("plot c.csv --y density --scale linear -o -").contains("\n0.3\n"));
    folder.refuses("plot c.csv --y brths -o -", 1, "\"births\"");

    folder.run("gigalife sweep --random 8,16,64 --density 0.3,0.5 --seeds 5 --until-settled -o s.csv");
    let by_density = folder.gigalife("plot s.csv --y final_density -o -");
    assert!(by_density.contains("starting density") && by_density.contains("64x64"));
    assert_eq!(by_density.matches("<circle").count(), 6);
    let by_size = folder.gigalife("plot s.csv --y stable_from --x size -o -");
    assert!(
        by_size.contains("side (log scale)") && by_size.contains("density 0.3") && !by_size.contains("NaN")
    );
    folder.refuses("plot s.csv c.csv -o -", 1, "runs or of sweeps");
}
