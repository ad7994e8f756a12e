//! Patterns that only HashLife can run, and that have too many cells to list.

use crate::shell::Folder;

/// At generation g it is a full square of 2g + 1 cells a side.
const SQUARE: &str = "gigalife run --pattern 'o!' --rule B12345678/S012345678";

#[test]
fn a_gun_runs_for_a_trillion_generations_without_a_flag() {
    let folder = Folder::new();
    let run = "gigalife run $PROJECT/data/gosper-glider-gun.rle";
    let early = folder.summary(&format!("{run} -g 3000 --algorithm tiles"))["population"].as_u64().unwrap();
    let late = folder.summary(&format!("{run} -g 3000000003000"));
    // It fires five cells in 30 generations.
    assert!(late["population"] == early + 500_000_000_000 && late["algorithm"] == "hashlife", "{late}");
}

#[test]
fn no_file_depends_on_the_algorithm() {
    let folder = Folder::new();
    for algorithm in ["tiles", "hashlife", "auto"] {
        folder.run(&format!(
            "gigalife run --pattern acorn -g 30001 --algorithm {algorithm} -o {algorithm}.rle --stats {algorithm}.csv \
             --stats-every log --frames {algorithm}.gif --frames-every 7001 --census {algorithm}-ash.csv"
        ));
        for ending in [".rle", ".csv", ".gif", "-ash.csv"] {
            folder.assert_same(&format!("tiles{ending}"), &format!("{algorithm}{ending}"));
        }
    }
    folder.refuses("run --random 9 --algorithm hashlife", 2, "only the infinite plane");
    folder.refuses("run --pattern glider --rule Life:T0,9 --algorithm hashlife", 2, "this is a tube");
}

#[test]
fn a_pattern_of_ten_trillion_cells_is_never_listed() {
    let folder = Folder::new();
    folder.run(&format!("{SQUARE} -g 2e6 -o a.mc"));
    assert_eq!(folder.summary("gigalife info a.mc")["population"], 4_000_001u64.pow(2));
    folder.run(&format!(
        "gigalife run a.mc -g 2e6 -o b.mc --stats s.csv --stats-every 1e6 --frames f.gif --frames-every 1e6 \
         --max-side 40; {SQUARE} -g 4e6 -o whole.mc"
    ));
    folder.assert_same("b.mc", "whole.mc");
    let row = format!("\n3000000,{},,{},0", 6_000_001u64.pow(2), 8 * 3_000_000);
    assert!(folder.text("s.csv").contains(&row), "{}", folder.text("s.csv"));

    folder.run("gigalife convert a.mc corner.rle --crop 1999998,-2000002,10x4");
    assert!(folder.text("corner.rle").ends_with("3o$3o!\n"));
    folder.run("gigalife convert a.mc half.mc --crop 1,-5000000,5000000x10000000");
    assert_eq!(folder.summary("gigalife info half.mc")["population"], 2_000_000 * 4_000_001u64);
    folder.run("gigalife render a.mc -o a.png --max-side 50");
    assert!(folder.read("a.png").starts_with(b"\x89PNG"));

    for output in ["c.rle", "c.lif", "c.pbm"] {
        folder.refuses(&format!("convert a.mc {output}"), 1, "written only as macrocell");
    }
    folder.refuses("run a.mc --algorithm tiles", 1, "runs only in HashLife");
}

#[test]
fn a_time_limit_stops_a_long_leap_and_the_run_goes_on_from_a_macrocell_checkpoint() {
    let folder = Folder::new();
    folder.run(&format!("{SQUARE} -g 1e6 -o a.mc"));
    // Statistics of every generation keep the run from ending.
    let run = "gigalife run a.mc -o b.mc --resume";
    folder.fails(75, "", &format!("{run} -g 1e9 --time-limit 2s --stats s.csv"));
    let checkpoint = folder.text("b.mc.checkpoint");
    assert!(checkpoint.starts_with("[M2]"));
    folder.write("b.mc.checkpoint", checkpoint.replace("#G 1", "#G 2"));
    folder.fails(1, "fails its checksum", &format!("{run} -g 1e9"));
    folder.write("b.mc.checkpoint", checkpoint);
    assert_eq!(folder.summary(&format!("{run} -g 1e9"))["population"], 2_002_000_001u64.pow(2));

    let chaos = "gigalife run --random 999 --edges infinite --algorithm hashlife --rule B3/S1234678 -g 1e18";
    folder.fails(75, "is saved in", &format!("{chaos} -o c.rle --resume --time-limit 3s"));
}

#[test]
fn a_result_that_is_too_large_for_its_output_is_kept_as_macrocell() {
    let folder = Folder::new();
    folder.run(&format!("{SQUARE} -g 2e6 -o whole.mc"));
    for (flags, kept) in [
        ("-o a.rle", "a.rle.2000000.mc"),
        ("-o a.pbm", "a.pbm.2000000.mc"),
        ("-o b.mc --census c.csv", "b.mc.2000000.mc"),
    ] {
        folder.fails(
            1,
            &format!("generation 2,000,000 is saved in {kept}"),
            &format!("{SQUARE} -g 2e6 {flags}"),
        );
        folder.assert_same(kept, "whole.mc");
    }
    folder.fails(1, "is saved in", &format!("{SQUARE} -g 2e6 -o - --scratch ."));
    assert!(folder.names().contains("gigalife-"), "{}", folder.names());

    // Its gliders make the bounding box too large for any disk.
    folder.fails(1, "is saved in far.pbm.1000000000.mc", "gigalife run --pattern acorn -g 1e9 -o far.pbm");
    assert_eq!(folder.summary("gigalife info far.pbm.1000000000.mc")["population"], 633);
}

#[test]
fn a_pattern_that_is_too_large_for_its_output_from_the_start_gets_a_warning() {
    let folder = Folder::new();
    folder.run(&format!("{SQUARE} -g 2e6 -o a.mc"));
    folder.run("gigalife run a.mc --rule B/S -o b.rle 2> errors");
    assert!(folder.text("errors").contains("unless most of them die"), "{}", folder.text("errors"));
}
