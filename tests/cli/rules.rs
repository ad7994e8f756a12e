//! Rules that are not Life-like, and boards that are no plain rectangle or torus.

use crate::shell::Folder;

#[test]
fn known_boards_come_out_by_way_of_every_format_that_records_them() {
    let folder = Folder::new();
    for (start, generations, rows) in [
        (
            "x = 11, y = 6, rule = tlife:T11,6\n2bob2obobob$\nbob6obo$\no4b2o2bob$\n3bob2o3bo$\n4bo3bobo$\no3b3o3bo!\n",
            9,
            ".oo.o...o.. .o....oo... ..o........ ........... ...oo.o.... .oo...oo...",
        ),
        (
            "x = 11, y = 6, rule = B2-a/S12:P11,6\n2bob2obobob$\nbob6obo$\no4b2o2bob$\n3bob2o3bo$\n4bo3bobo$\no3b3o3bo!\n",
            9,
            ".........oo ........... ..........o ..o.......o ..oo....o.o .......oo.o",
        ),
        (
            "x = 11, y = 6, rule = B2/S34H:T11,6\n2bob2obobob$\nbob6obo$\no4b2o2bob$\n3bob2o3bo$\n4bo3bobo$\no3b3o3bo!\n",
            9,
            "o...o.....o o.....o.oo. o.o....oo.o o.o.o...o.o o....o...oo o..o...o...",
        ),
        (
            "x = 11, y = 6, rule = MAPKEq0GQkQiwxiEFXeoFeYF+ALJK6GlpLQq0Fgyr4B7xPjZ5NIOLgGY93mSwppQiyIrJMWVxC2B5BrNoEGO6hG7w:T11,6\n2bob2obobob$\nbob6obo$\no4b2o2bob$\n3bob2o3bo$\n4bo3bobo$\no3b3o3bo!\n",
            9,
            "o..o....oo. .o..o..oo.. oo.ooo.o.o. ooo.o..oo.. ooo.o.o..oo o.oo.ooo..o",
        ),
        (
            "x = 11, y = 6, rule = B3/S23:T11+4,6\n2bob2obobob$\nbob6obo$\no4b2o2bob$\n3bob2o3bo$\n4bo3bobo$\no3b3o3bo!\n",
            3,
            "ooo.......o ..oo.....o. .o.o..oo.oo oo.o..o..oo o.......... ......ooo.o",
        ),
        (
            "x = 11, y = 6, rule = B3/S23:K11*,6\n2bob2obobob$\nbob6obo$\no4b2o2bob$\n3bob2o3bo$\n4bo3bobo$\no3b3o3bo!\n",
            3,
            "........ooo .......o... .o.o..o..o. .ooo..o..oo ...o.....o. oo.....oooo",
        ),
        (
            "x = 11, y = 6, rule = B3/S23:K11,6*\n2bob2obobob$\nbob6obo$\no4b2o2bob$\n3bob2o3bo$\n4bo3bobo$\no3b3o3bo!\n",
            3,
            ".oo...o.... ........... oo.o..o..oo oooo..oo.oo ...o....oo. ooo...o...o",
        ),
        (
            "x = 11, y = 6, rule = B3/S23:C11,6\n2bob2obobob$\nbob6obo$\no4b2o2bob$\n3bob2o3bo$\n4bo3bobo$\no3b3o3bo!\n",
            3,
            "o.......oo. .......o... oo.o..o..oo oooo..o.... o..o.....oo o......oo.o",
        ),
        (
            "x = 6, y = 6, rule = B3/S23:S6\n2bob2o$\nbob3o$\no4bo$\n3bobo$\n4bob$\no3b2o!\n",
            3,
            "...ooo ...oo. ..oo.. oooo.o ...o.. oo.o..",
        ),
    ] {
        folder.write("a.rle", start);
        folder.run("gigalife convert a.rle a.pbm; gigalife convert a.pbm a.mc");
        for name in ["a.rle", "a.pbm", "a.mc"] {
            let found = folder.gigalife(&format!("run {name} -g {generations} -o - --to grid"));
            let found = found.replace('0', ".").replace('1', "o").replace(' ', "");
            assert_eq!(Vec::from_iter(found.lines()).join(" "), rows, "{start} as {name}");
        }
    }
}

#[test]
fn the_summary_has_the_edges_and_the_whole_suffix() {
    let folder = Folder::new();
    for (flags, edges, topology) in [
        ("--random 8x6", "torus", Some(":T8,6")),
        ("--random 8x6 --rule tlife:T8+11,6", "torus", Some(":T8+3,6")),
        ("--random 8x6 --edges klein", "klein", Some(":K8,6*")),
        ("--random 8 --edges sphere", "sphere", Some(":S8")),
        ("--random 8x6 --rule Life:T0,6", "tube", Some(":T0,6")),
        ("--pattern glider", "infinite", None),
    ] {
        let summary = folder.summary(&format!("gigalife run {flags}"));
        assert_eq!((summary["edges"].as_str(), summary["topology"].as_str()), (Some(edges), topology));
    }
}

#[test]
fn a_tube_goes_on_from_its_files_and_from_a_checkpoint() {
    let folder = Folder::new();
    let run = "gigalife run --pattern glider --rule Life:T0,8";
    folder.run(&format!("{run} -g 4000 -o whole.rle; {run} -g 9 -o a.pbm; gigalife convert a.pbm a.mc"));
    folder.run("gigalife run a.mc --until 4000 -o parts.rle");
    folder.assert_same("whole.rle", "parts.rle");
    assert_eq!(folder.summary("gigalife info parts.rle")["bounds"]["x"], 999);
    folder.fails(75, "", &format!("{run} -g 1e15 -o b.rle --time-limit 300ms --resume"));
    let goal = folder.summary("gigalife info b.rle.checkpoint")["generation"].as_u64().unwrap() + 5;
    let end = folder.summary(&format!("{run} -g {goal} -o b.rle --resume"));
    assert!(end["population"] == 5 && end["topology"] == ":T0,8" && end["generation"] == goal);
}

#[test]
fn what_a_topology_cannot_do_is_refused_by_name() {
    let folder = Folder::new();
    folder.run("gigalife random 9 --edges cross-surface -o a.pbm");
    for (command, status, cause) in [
        ("run a.pbm --in-place", 2, "a cross-surface cannot stream"),
        ("run a.pbm --algorithm tiles", 2, "cannot run a cross-surface"),
        ("run a.pbm --census c.csv", 2, "census is not supported on a cross-surface"),
        ("census a.pbm --rule Life:T9+1,9", 2, "census is not supported on a shifted torus"),
        ("run a.pbm --rule Life:P0,9 --until-settled", 2, "not supported on a strip; use --until-stable"),
        ("run a.pbm --rule Life:P0,8", 1, "outside the strip, on which y is from -4 to 3"),
        ("run a.pbm --edges tube", 2, "--rule B3/S23:T0,100"),
        ("run --random 9x8 --edges sphere", 2, "a sphere is square"),
        ("run --pattern o9999999999bo --rule Life:T0,9", 1, "a tube cannot stream"),
        ("sweep --random 9 --seeds 2 -g 1 --edges strip", 2, "cannot run on a strip"),
    ] {
        folder.refuses(command, status, cause);
    }
    assert_eq!(folder.names(), "a.pbm");
}
