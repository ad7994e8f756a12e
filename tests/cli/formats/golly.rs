//! Golly opens our files as the same boards, and we open its.

use crate::shell::Folder;

/// What bgolly counts at each generation from the file's own up to `last`. Its exit status means little.
fn populations(folder: &Folder, name: &str, last: u64) -> Vec<u64> {
    let algorithm = if name.ends_with(".mc") { "HashLife" } else { "QuickLife" };
    let printed = folder.run(&format!("bgolly -a {algorithm} -i 1 -m {last} {name}"));
    printed.lines().filter_map(|line| line.split_once(": ")?.1.replace(',', "").parse().ok()).collect()
}

#[test]
#[ignore = "needs bgolly"]
fn populations_agree_for_200_generations() {
    let folder = Folder::new();
    for rule in ["B3/S23", "B36/S23", "B3678/S34678", "B357/S1348"] {
        let bounded = ["dead", "torus"]
            .into_iter()
            .flat_map(|edges| ["40x30", "41x33", "64x17"].map(|size| (edges, size)));
        for (edges, size) in bounded.chain([("infinite", "21x20")]) {
            for name in ["a.rle", "a.mc"] {
                folder.gigalife(&format!("run --random {size} --edges {edges} --rule {rule} -g 3 -o {name}"));
                folder.gigalife(&format!("run {name} -g 200 --stats a.csv"));
                let stats = String::from_utf8(folder.read("a.csv")).unwrap();
                let ours: Vec<u64> = stats
                    .lines()
                    .skip(1)
                    .map(|row| row.split(',').nth(1).unwrap().parse().unwrap())
                    .collect();
                assert_eq!(ours.len(), 201);
                assert_eq!(populations(&folder, name, 203), ours, "{name} {rule} {edges} {size}");
            }
        }
    }
}

#[test]
#[ignore = "needs bgolly"]
fn other_rules_and_topologies_agree_cell_for_cell() {
    const TANGLED: &str =
        "MAPdkLq3BZofugW0H7oaIDog1ZofuhogOiAaID5gIAAgAAWaH7oaJDogGiA6ICAAIAAaIDogIAAgCCAAIAAABAAAA";
    let folder = Folder::new();
    for rule in ["B3/S23", "B3/S2-i34q", "B2/S34H", "B13/S012V", "MAPdmtrOg", TANGLED] {
        for suffix in [
            "",
            ":T20+3,14",
            ":T20,14-5",
            ":K20*,14",
            ":K20*+1,14",
            ":K21*,14",
            ":K20,14*+1",
            ":C20,14",
            ":S15",
            ":T0,14",
            ":T21,0",
            ":P0,15",
            ":P20,0",
        ] {
            folder.gigalife("random 14x14 --edges dead -o soup.cells");
            folder.gigalife(&format!("convert soup.cells a.rle --rule {rule}{suffix}"));
            folder.gigalife("convert a.rle a.mc");
            let ours = folder.gigalife("run a.rle -g 40 -o -");
            assert!(ours.contains(&format!("{rule}{suffix}\n")), "{ours}");
            for name in ["a.rle", "a.mc"] {
                // Unless it is told the rule again, bgolly turns a MAP rule upside down in macrocell, its own files too.
                let is_told = name == "a.mc" && rule.starts_with("MAP");
                let told = if is_told { format!("-r '{rule}{suffix}'") } else { String::new() };
                folder.run(&format!(
                    "rm -f theirs.mc; bgolly -a HashLife {told} -i 1 -m 40 -o theirs.mc {name}"
                ));
                assert_eq!(folder.gigalife("convert theirs.mc - --to rle"), ours, "{rule}{suffix} as {name}");
            }
        }
    }
}

#[test]
#[ignore = "needs bgolly"]
fn cells_lie_where_golly_puts_them() {
    let folder = Folder::new();
    for suffix in ["", ":P12,9", ":T11,10", ":T0,11", ":P12,0"] {
        for head in [
            "x = 5, y = 4",
            "x = 6, y = 5",
            "x = 0, y = 4",
            "x = 50, y = 4",
            "#CXRLE Pos=-3,-4 Gen=2\nx = 5, y = 4",
        ] {
            folder.write("a.rle", format!("{head}, rule = B3/S23{suffix}\nbo2bo$o$o3bo$4o!\n"));
            folder.gigalife("convert a.rle a.mc");
            folder.gigalife("convert a.rle b.rle");
            let ours = folder.gigalife("run a.rle --until 9 -o -");
            for name in ["a.rle", "a.mc", "b.rle"] {
                folder.run(&format!("rm -f theirs.mc; bgolly -a HashLife -i 1 -m 9 -o theirs.mc {name}"));
                assert_eq!(folder.gigalife("convert theirs.mc - --to rle"), ours, "{head}{suffix} as {name}");
            }
        }
    }
}

#[test]
#[ignore = "needs bgolly"]
fn golly_opens_far_apart_cells_and_empty_boards() {
    let folder = Folder::new();
    folder.write("a.lif", "#Life 1.06\n-4000000000000000000 5\n7 4000000000000000000\n7 -9");
    folder.gigalife("convert a.lif a.mc");
    folder.run("bgolly -a HashLife -m 0 -o theirs.mc a.mc");
    assert_eq!(folder.gigalife("convert theirs.mc - --to life106"), folder.gigalife("convert a.lif -"));
    for name in ["b.rle", "b.mc"] {
        folder.gigalife(&format!("run a.lif -o {name}"));
        assert_eq!(populations(&folder, name, 2), [0, 0], "{name}");
    }
}
