//! Large bounded boards with few live cells. From a pattern file they stay runs, and from PBM they are rows.

use crate::shell::{Dice, Folder, Signal};

/// This is just large enough to be held as runs, and no multiple of a byte or a tile.
const WIDTH: u64 = 2101;
const HEIGHT: u64 = 2003;
const VAST: &str = "x = 3, y = 3, rule = B3/S23:T2000000,2000000\nbo$2bo$3o!\n";

/// Writes `NAME.rle` and `NAME.pbm`: a board with so many `cells` around each of its corners, and a whole row.
fn write_board(folder: &Folder, name: &str, edges: &str, cells: u64, dice: &mut Dice) {
    let mut near_an_end = |side: u64| (side - 30 + dice.below(60)) % side;
    let mut places: Vec<_> = (0..4 * cells).map(|_| (near_an_end(WIDTH), near_an_end(HEIGHT))).collect();
    let y = dice.below(HEIGHT);
    places.extend((0..WIDTH).map(|x| (x, y)));
    let lines: String = places.iter().map(|(x, y)| format!("{x} {y}\n")).collect();
    folder.write("cells.lif", format!("#Life 1.06\n{lines}"));
    folder
        .gigalife(&format!("convert cells.lif {name}.pbm --size {WIDTH}x{HEIGHT} --at 0,0 --edges {edges}"));
    folder.gigalife(&format!("convert {name}.pbm {name}.rle"));
}

/// Runs `command` with `EXT` as rle and as pbm. Both must end alike, print the same, and write the same `output`.
#[track_caller]
fn assert_same_as_from_rows(folder: &Folder, command: &str, output: Option<&str>) {
    let [from_runs, from_rows] = ["rle", "pbm"].map(|extension| {
        let ended = folder.call(&command.replace("EXT", extension), b"");
        let written =
            output.filter(|_| ended.status != Some(2)).and_then(|name| std::fs::read(folder.path(name)).ok());
        output.inspect(|name| _ = std::fs::remove_file(folder.path(name)));
        (ended.status, ended.stdout, ended.stderr, written)
    });
    assert!(
        from_runs.3.is_some() == output.is_some() || from_runs.2.contains("the pattern is"),
        "{}",
        from_runs.2
    );
    assert!(from_runs == from_rows, "{command}: {} {}", from_runs.2, from_rows.2);
}

#[test]
fn runs_are_described_converted_and_compared_as_rows_are() {
    // The last has too many runs, so that its rows come after some runs have been kept.
    for (seed, (edges, cells)) in (0..).zip([("torus", 100), ("dead", 0), ("klein", 1000)]) {
        let (folder, dice) = (Folder::new(), &mut Dice::new(seed));
        write_board(&folder, "a", edges, cells, dice);
        write_board(&folder, "b", edges, 50, dice);
        assert_same_as_from_rows(&folder, "info a.EXT --json", None);
        for format in ["rle", "macrocell", "life106", "pbm"] {
            assert_same_as_from_rows(&folder, &format!("convert a.EXT out --to {format}"), Some("out"));
        }
        for crop in ["2090,1980,11x23", "1,2,2100x2001"] {
            assert_same_as_from_rows(
                &folder,
                &format!("convert a.EXT out.rle --crop {crop}"),
                Some("out.rle"),
            );
        }
        assert_same_as_from_rows(&folder, "diff a.EXT b.EXT --json -o out.rle", Some("out.rle"));
        assert_same_as_from_rows(&folder, "render a.EXT -o out.png --max-side 300", Some("out.png"));
    }
}

#[test]
fn a_pattern_is_pasted_on_runs_as_on_rows() {
    for (seed, edges) in (0..).zip(["torus", "dead"]) {
        let (folder, dice) = (Folder::new(), &mut Dice::new(seed));
        write_board(&folder, "a", edges, 200, dice);
        folder.write("stamp.rle", "x = 20, y = 15\n5$5b9o$6bobo3$7b3o!");
        folder.write("tile.rle", "x = 333, y = 700\n20o3$300b33o!");
        for mode in ["or", "xor", "copy"] {
            for place in ["stamp.rle --at -3,-4", "stamp.rle --at 2091,1996", "tile.rle --at 1500,3 --tile"] {
                assert_same_as_from_rows(
                    &folder,
                    &format!("paste a.EXT {place} --mode {mode} -o out.rle"),
                    Some("out.rle"),
                );
            }
        }
    }
}

#[test]
fn a_vast_board_goes_from_pattern_to_pattern() {
    let folder = Folder::new();
    folder.write("a.rle", VAST);
    let summary = folder.summary("gigalife info a.rle");
    assert_eq!((&summary["population"], &summary["bounds"]["x"]), (&5.into(), &999_999.into()));
    folder.gigalife("convert a.rle a.mc");
    folder.gigalife("convert a.mc a.lif --to life106");
    assert_eq!(
        folder.summary("gigalife info a.lif --size 2000000x2000000")["fingerprint"],
        summary["fingerprint"]
    );
    folder.gigalife("paste a.mc a.lif --at 0,0 -o b.rle");
    assert_eq!(folder.summary("gigalife info b.rle")["bounds"]["width"], 2_000_000);
    assert_eq!(folder.call("diff a.rle b.rle -o c.rle", b"").status, Some(1));
    assert_eq!(folder.summary("gigalife info c.rle")["population"], 5);
    folder.refuses("info a.lif --size 2000000x2000000 --at 1999999,1999999", 1, "a live cell falls outside");
}

#[test]
fn runs_are_advanced_as_rows_are() {
    for (seed, edges, rule) in
        [(0, "torus", "B3/S23"), (1, "dead", "B3/S23"), (2, "torus", "B03/S23"), (3, "klein", "B3/S23")]
    {
        let (folder, dice) = (Folder::new(), &mut Dice::new(seed));
        write_board(&folder, "a", edges, 200, dice);
        let run = format!("run a.EXT --rule {rule} -g 9 -q --stats - -o out.pbm");
        let [from_runs, from_rows] = ["rle", "pbm"].map(|extension| {
            let ended = folder.call(&run.replace("EXT", extension), b"");
            assert_eq!(ended.status, Some(0), "{}", ended.stderr);
            (ended.stdout, folder.read("out.pbm"))
        });
        assert!(from_runs == from_rows, "{edges} {rule}");
    }
}

#[test]
fn a_glider_crosses_the_seams_of_a_vast_torus() {
    let folder = Folder::new();
    // It starts 600 cells from the last row and column.
    folder.write("a.rle", format!("#CXRLE Pos=999400,999400\n{VAST}"));
    folder.gigalife("run a.rle -g 2800 -o b.rle --stats s.csv --stats-every 700");
    let bounds = &folder.summary("gigalife info b.rle")["bounds"];
    assert_eq!(*bounds, serde_json::json!({"x": 100, "y": 100, "width": 3, "height": 3}));
    assert_eq!(folder.text("s.csv").lines().filter(|row| row.split(',').nth(1) == Some("5")).count(), 5);
    // In a corner it becomes a block, which stays for ever.
    assert_eq!(folder.summary("gigalife run a.rle --edges dead -g 1e15")["population"], 4);
    assert_eq!(folder.summary("gigalife run a.rle --edges dead --until-stable")["period"], 1);
}

#[test]
fn a_sparse_run_goes_on_from_a_checkpoint_of_runs_or_of_rows() {
    let folder = Folder::new();
    folder.write("a.rle", "x = 3, y = 3, rule = B3/S23:T2101,2003\nb2o$2o$bo!\n");
    for (algorithm, start) in [("auto", "#CXRLE"), ("dense", "P4")] {
        let running = folder.start(&format!("gigalife run a.rle -g 1e15 -o out.rle --algorithm {algorithm} --checkpoint-every 0.01s --stats s.csv"));
        folder.wait_until(|folder| folder.has("out.rle.checkpoint"));
        running.stop(Signal::TERM);
        assert!(folder.read("out.rle.checkpoint").starts_with(start.as_bytes()));
        let saved = folder.summary("gigalife info out.rle.checkpoint")["generation"].as_u64().unwrap();
        let run = format!("gigalife run a.rle -g {}", saved + 5);
        folder.run(&format!("{run} -o out.rle --resume --stats s.csv; {run} -o due.rle --stats due.csv"));
        folder.assert_same("out.rle", "due.rle");
        folder.assert_same("s.csv", "due.csv");
    }
}
