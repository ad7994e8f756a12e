//! `--algorithm`, and runs that end because little moves in them.

use serde_json::json;

use crate::shell::Folder;

#[test]
fn the_summary_names_what_the_last_pass_used_and_no_file_depends_on_it() {
    let folder = Folder::new();
    let run = "gigalife run --random 300x200 -g 480 -j 1 --kernel portable --depth 24";
    for (algorithm, depth) in [("dense", 24), ("tiles", 4)] {
        let summary = folder
            .summary(&format!("{run} --algorithm {algorithm} -o {algorithm}.pbm --stats {algorithm}.csv"));
        let used = ["algorithm", "kernel", "threads", "depth"].map(|key| summary[key].clone());
        assert_eq!(used, [json!(algorithm), json!("portable"), json!(1), json!(depth)]);
    }
    folder.assert_same("dense.pbm", "tiles.pbm");
    folder.assert_same("dense.csv", "tiles.csv");
    assert_eq!(folder.summary("gigalife run $PROJECT/data/acorn.rle -g 24")["algorithm"], "tiles");
    assert!(folder.summary("gigalife info dense.pbm").get("algorithm").is_none());
}

#[test]
fn the_plane_cannot_be_dense() {
    let folder = Folder::new();
    folder.refuses(
        "run --random 9x9 --edges infinite --algorithm dense -o a.rle",
        2,
        "cannot run the infinite plane",
    );
    folder.refuses("run --random 9x9 --algorithm quick", 2, "tiles");
}

#[test]
fn a_board_of_oscillators_skips_to_its_end() {
    let folder = Folder::new();
    let repeat = folder.summary("gigalife run --random 64x64 --until-stable");
    let [stable_from, period] = ["stable_from", "period"].map(|key| repeat[key].as_u64().unwrap());
    let same_phase = stable_from + (1_000_000_000_000 - stable_from) % period;
    let far = folder.run("gigalife run --random 64x64 -g 1e12 -o - --to grid 2> /dev/null");
    let near =
        format!("gigalife run --random 64x64 -g {same_phase} --algorithm dense -o - --to grid 2> /dev/null");
    assert_eq!(far, folder.run(&near));
}

#[test]
fn any_period_counts() {
    let folder = Folder::new();
    let run = "gigalife run --random 32x32 --seed 1 --until-stable";
    let summary = folder.summary(run);
    assert_eq!(summary["period"], 128);
    assert_eq!(summary, {
        let mut limited = folder.summary(&format!("{run} -g 1e4 --max-period 128"));
        for key in ["seconds", "cell_updates_per_second", "algorithm", "depth"] {
            limited[key] = summary[key].clone();
        }
        limited
    });
    assert!(folder.summary(&format!("{run} -g 1e12 --max-period 60"))["period"].is_null());
    assert_eq!(folder.summary(&format!("{run} -g 1e12"))["period"], 128);

    // Rows in a pipe cannot be taken back, so none is written past the end.
    let rows = folder.run(&format!("{run} --stats - 2> /dev/null"));
    assert_eq!(rows.lines().count() as u64, summary["generation"].as_u64().unwrap() + 2);
}
