//! Files as each format version stored them. Every later release must open them whole.
//!
//! Most boards come from the soup 45x30 with seed 1. Never regenerate these; a new version adds files of its own.

use crate::shell::Folder;

const SOUP: &str = "--random 45x30 --seed 1";

fn with_stored(version: &str) -> Folder {
    let folder = Folder::new();
    folder.run(&format!("cp \"$PROJECT\"/tests/stored/{version}/* ."));
    folder
}

#[test]
fn a_board_of_version_1() {
    let folder = with_stored("board-1");
    folder.run(&format!(
        "gigalife run {SOUP} -g 10 --rule B36/S23 -o now.pbm; gigalife convert board.pbm copy.pbm"
    ));
    folder.assert_same("now.pbm", "copy.pbm");
    folder.run(&format!(
        "gigalife run {SOUP} -g 10 --edges infinite -o now.rle; gigalife convert plane.pbm copy.rle"
    ));
    folder.assert_same("now.rle", "copy.rle");
}

#[test]
fn boards_of_version_1_with_a_topology() {
    let folder = with_stored("board-1-topology");
    for (name, rule) in [("klein.pbm", "tlife:K45*,30"), ("tube.pbm", "B2/S34H:T0,30")] {
        folder.run(&format!(
            "gigalife run {SOUP} -g 10 --rule '{rule}' -o now.rle; gigalife convert {name} copy.rle"
        ));
        folder.assert_same("now.rle", "copy.rle");
    }
}

#[test]
fn checkpoints_of_version_1() {
    let folder = with_stored("checkpoint-1");
    for (output, flags) in [("bounded.pbm", ""), ("plane.rle", "--edges infinite")] {
        let saved =
            folder.summary(&format!("gigalife info {output}.checkpoint"))["generation"].as_u64().unwrap();
        let run = format!("gigalife run {SOUP} {flags} -g {}", saved + 5);
        // Statistics in a pipe start where the run is taken up.
        folder.run(&format!("{run} -o {output} --resume --stats - > s.csv; {run} -o now-{output}"));
        folder.assert_same(output, &format!("now-{output}"));
        assert!(folder.text("s.csv").lines().nth(1).unwrap().starts_with(&format!("{saved},")));
    }
}

#[test]
fn checkpoints_of_a_large_macrocell_pattern_in_versions_1_and_2() {
    for (version, output) in [("checkpoint-1-tree", "old.mc"), ("checkpoint-2", "new.mc")] {
        let folder = with_stored(version);
        let saved = folder.summary(&format!("gigalife info {output}.checkpoint"))["generation"].clone();
        let run = "gigalife run start.mc --until 1e6";
        folder
            .run(&format!("{run} -o {output} --resume --stats - --stats-every 1e6 > s.csv; {run} -o now.mc"));
        folder.assert_same(output, "now.mc");
        assert!(folder.text("s.csv").lines().nth(1).unwrap().starts_with(&format!("{saved},")));
    }
}

#[test]
fn a_checkpoint_of_a_sparse_board_in_version_1() {
    let folder = with_stored("checkpoint-1-sparse");
    let saved = folder.summary("gigalife info sparse.rle.checkpoint")["generation"].as_u64().unwrap();
    let run = format!("gigalife run {SOUP} --size 3000x2000 --at 0,0 --edges dead -g {}", saved + 5);
    folder.run(&format!("{run} -o sparse.rle --resume --stats - > s.csv; {run} -o now.rle"));
    folder.assert_same("sparse.rle", "now.rle");
    assert!(folder.text("s.csv").lines().nth(1).unwrap().starts_with(&format!("{saved},")));
}

#[test]
fn journals_of_version_1() {
    // The second is of a board that was advanced in memory and saved whole.
    for version in ["journal-1", "journal-1-whole"] {
        let folder = with_stored(version);
        folder.run(&format!("gigalife run board.pbm --in-place; gigalife run {SOUP} -g 5000 -o now.pbm"));
        folder.assert_same("board.pbm", "now.pbm");
        assert_eq!(folder.names(), "board.pbm now.pbm");
    }
}

#[test]
fn a_sweep_checkpoint_of_version_1() {
    let folder = with_stored("sweep-1");
    let rows = folder.text("runs.csv").lines().count();
    let sweep = format!("gigalife sweep {SOUP} --seeds {} --until-settled", rows + 3);
    folder.run(&format!(
        "{sweep} -o runs.csv --census ash.csv --resume; {sweep} -o now.csv --census now-ash.csv"
    ));
    folder.assert_same("runs.csv", "now.csv");
    folder.assert_same("ash.csv", "now-ash.csv");
    assert_eq!(folder.names(), "ash.csv now-ash.csv now.csv runs.csv");
}

#[test]
fn search_checkpoints_of_version_1() {
    let folder = with_stored("search-1");
    let patterns = "--patterns soups.rle";
    for (name, flags) in
        [("root", "--root stored --symmetry C2_4 --rule B36/S23 --first 5 --soups 60"), ("own", patterns)]
    {
        folder.run(&format!("gigalife search {flags} -o {name}.csv; gigalife search {flags} -o now.csv"));
        folder.assert_same(&format!("{name}.csv"), "now.csv");
    }
    assert_eq!(folder.names(), "now.csv own.csv root.csv soups.rle");
    let edited = with_stored("search-1");
    edited.write("soups.rle", format!("o!{}", edited.text("soups.rle")));
    edited.refuses(&format!("search {patterns} -o own.csv"), 1, "is of a search of other patterns");
}

#[test]
fn logs_of_frames_of_version_1() {
    let folder = with_stored("frames-1");
    for (name, edges) in [("bounded", "torus"), ("plane", "infinite")] {
        let run = format!("gigalife run {SOUP} --edges {edges} -g 40 --frames-every 10 --max-side 45");
        // A run that had to make the frames again would warn.
        folder.run(&format!("{run} -o {name}.rle --frames {name}.gif --resume; {run} --frames now.gif"));
        folder.assert_same(&format!("{name}.gif"), "now.gif");
    }
    assert_eq!(folder.names(), "bounded.gif bounded.rle now.gif plane.gif plane.rle");
}

#[test]
fn reports_of_the_benchmark_without_cpu_times() {
    let folder = with_stored("bench-1");
    let pairs = folder.summary("gigalife bench --compare report.json report.csv");
    let pairs = pairs["results"].as_array().unwrap();
    assert!(pairs.iter().any(|pair| pair["name"] == "kernel-portable-j2"));
    assert!(pairs.iter().all(|pair| pair["ratio"].as_f64() > Some(0.0)));
    for name in ["report.json", "report.csv"] {
        assert!(folder.run(&format!("gigalife plot {name} -o -")).contains("Workload: 64x64 torus"));
        assert!(folder.run(&format!("gigalife plot {name} --x depth -o -")).contains("limit on disk"));
        folder.refuses(&format!("plot {name} --y speedup -o -"), 1, "has no rows with a speedup");
    }
}

#[test]
fn files_of_version_1_with_chance() {
    let flags = format!("{SOUP} --update-rate 0.9 --noise 0.001 --noise-seed 7");
    let folder = with_stored("board-1-chance");
    folder.run(&format!("gigalife run board.pbm -g 5 -o later.pbm; gigalife run {flags} -g 15 -o now.pbm"));
    folder.assert_same("later.pbm", "now.pbm");

    let folder = with_stored("checkpoint-1-chance");
    let saved = folder.summary("gigalife info out.pbm.checkpoint")["generation"].as_u64().unwrap();
    let run = format!("gigalife run {flags} -g {}", saved + 5);
    folder.run(&format!("{run} -o out.pbm --resume --stats - > s.csv; {run} -o now.pbm"));
    folder.assert_same("out.pbm", "now.pbm");
    assert!(folder.text("s.csv").lines().nth(1).unwrap().starts_with(&format!("{saved},")));

    let folder = with_stored("journal-1-chance");
    folder.fails(1, "--noise 0.001 and --noise-seed 7", "gigalife run board.pbm --in-place --noise-seed 8");
    folder.run(&format!("gigalife run board.pbm --in-place; gigalife run {flags} -g 5000 -o now.pbm"));
    folder.assert_same("board.pbm", "now.pbm");

    let folder = with_stored("sweep-1-chance");
    let sweep = format!("gigalife sweep {flags} --seeds 3 -g 1e5 --stats-every 5e4");
    let other = sweep.replace("--noise-seed 7", "");
    folder.fails(1, "--noise-seed", &format!("{other} -o runs.csv --stats stats.csv"));
    folder.run(&format!("{sweep} -o runs.csv --stats stats.csv; {sweep} -o now.csv --stats now-stats.csv"));
    folder.assert_same("runs.csv", "now.csv");
    folder.assert_same("stats.csv", "now-stats.csv");
}
