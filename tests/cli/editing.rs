//! `diff`, `paste`, fingerprints and typed patterns.

use std::collections::BTreeSet;

use gigalife::{
    Resources,
    life::{self, BoardInput, Diff, Edges, Paste, PasteMode, Rect, Simulation, Size},
};
use serde_json::json;

use crate::shell::{Dice, Folder};

type Cells = BTreeSet<(i64, i64)>;

const BOUNDED_FORMATS: [&str; 5] = ["pbm", "rle", "npy", "pbm.gz", "mc"];
const PLANE_FORMATS: [&str; 3] = ["rle", "lif", "mc"];

fn resources(dice: &mut Dice) -> Resources {
    let mut resources = Resources::default();
    resources.threads = dice.pick(&[1, 3]);
    resources
}

fn places(size: Size) -> impl Iterator<Item = (i64, i64)> {
    (0..size.height as i64).flat_map(move |y| (0..size.width as i64).map(move |x| (x, y)))
}

fn random_cells(dice: &mut Dice, size: Size) -> Cells {
    let one_in = dice.pick(&[1, 2, 2, 40]);
    places(size).filter(|_| dice.below(one_in) == 0).collect()
}

fn board(cells: &Cells, size: Size, edges: Edges) -> BoardInput {
    let mut input = BoardInput::cells(cells.iter().copied());
    input.size = Some(size).filter(|_| edges != Edges::Infinite);
    input.edges = Some(edges);
    input
}

/// The same board, by way of a file in some format.
fn saved(folder: &Folder, stem: &str, input: &BoardInput, dice: &mut Dice) -> BoardInput {
    let formats = if input.size.is_some() { &BOUNDED_FORMATS[..] } else { &PLANE_FORMATS };
    let path = folder.path(&format!("{stem}.{}", dice.pick(formats)));
    Simulation::open(input, &Resources::default()).unwrap().save(&path).unwrap();
    let mut saved = BoardInput::file(path);
    saved.edges = input.edges;
    saved
}

fn cells_in(folder: &Folder, name: &str) -> Cells {
    let mut simulation =
        Simulation::open(&BoardInput::file(folder.path(name)), &Resources::default()).unwrap();
    simulation.live_cells().unwrap().into_iter().collect()
}

fn box_around(cells: &Cells) -> Option<Rect> {
    let (left, right) = (cells.first()?.0, cells.last()?.0);
    let (top, bottom) = (cells.iter().map(|cell| cell.1).min()?, cells.iter().map(|cell| cell.1).max()?);
    Some(Rect::new(left, top, (right - left + 1) as u64, (bottom - top + 1) as u64))
}

#[test]
fn diff_agrees_with_plain_sets() {
    for seed in 0..60 {
        let (folder, dice) = (Folder::new(), &mut Dice::new(seed));
        let edges = dice.pick(&[Edges::Dead, Edges::Torus, Edges::Infinite]);
        let sizes = [0; 2].map(|_| Size::new(1 + dice.below(140), 1 + dice.below(20)));
        let sizes = if dice.below(4) > 0 { [sizes[0]; 2] } else { sizes };
        let a = random_cells(dice, sizes[0]);
        let b = if seed % 5 == 0 && sizes[0] == sizes[1] { a.clone() } else { random_cells(dice, sizes[1]) };
        let first = saved(&folder, "a", &board(&a, sizes[0], edges), dice);
        let second = saved(&folder, "b", &board(&b, sizes[1], edges), dice);
        let mut job = Diff::new(first, second);
        for output in [None, Some(folder.path("xor.rle"))] {
            job.output = output;
            let found = life::diff(&job, &resources(dice)).unwrap();
            let expected = ((&a - &b).len() as u64, (&b - &a).len() as u64, box_around(&(&a ^ &b)));
            assert_eq!((found.only_a, found.only_b, found.bounds), expected, "{seed}");
        }
        assert_eq!(cells_in(&folder, "xor.rle"), &a ^ &b, "{seed}");
    }
}

#[test]
fn paste_agrees_with_a_plain_loop() {
    for seed in 0..150 {
        let (folder, dice) = (Folder::new(), &mut Dice::new(seed));
        let edges = dice.pick(&[Edges::Dead, Edges::Torus, Edges::Infinite]);
        let size = Size::new(1 + dice.below(150), 1 + dice.below(12));
        let small = Size::new(1 + dice.below(size.width), 1 + dice.below(size.height));
        let (mut cells, pattern) = (random_cells(dice, size), random_cells(dice, small));
        let tile = edges != Edges::Infinite && dice.below(3) == 0;
        let mut start = |side: u64, part: u64| match edges {
            _ if tile => dice.below(side) as i64,
            Edges::Dead => dice.below(side - part + 1) as i64,
            _ => dice.below(4 * side) as i64 - 2 * side as i64,
        };
        let at = (start(size.width, small.width), start(size.height, small.height));
        let under = saved(&folder, "board", &board(&cells, size, edges), dice);
        let over = saved(&folder, "pattern", &board(&pattern, small, Edges::Dead), dice);
        let mut job = Paste::new(under, over, at, folder.path("out.rle"));
        job.mode = dice.pick(&[PasteMode::Or, PasteMode::Xor, PasteMode::Copy]);
        job.tile = tile;
        life::paste(&job, &resources(dice)).unwrap();

        let covered =
            if tile { Size::new(size.width - at.0 as u64, size.height - at.1 as u64) } else { small };
        for (x, y) in places(covered) {
            let is_alive = pattern.contains(&(x % small.width as i64, y % small.height as i64));
            let place = match edges {
                Edges::Torus => {
                    ((at.0 + x).rem_euclid(size.width as i64), (at.1 + y).rem_euclid(size.height as i64))
                }
                _ => (at.0 + x, at.1 + y),
            };
            let was_alive = cells.remove(&place);
            let lives = match job.mode {
                PasteMode::Or => was_alive || is_alive,
                PasteMode::Xor => was_alive != is_alive,
                _ => is_alive,
            };
            cells.extend(lives.then_some(place));
        }
        assert_eq!(cells_in(&folder, "out.rle"), cells, "{seed}");
    }
}

#[test]
fn diff_has_the_statuses_of_cmp() {
    let folder = Folder::new();
    folder.run("gigalife random 70x9 -o a.pbm; gigalife convert a.pbm a.rle");
    assert_eq!(folder.summary("gigalife diff a.pbm a.rle")["differences"], 0);
    folder.run("gigalife paste a.pbm --pattern o --at 68,3 --mode xor -o b.pbm");
    let ended = folder.attempt("cat a.rle | gigalife diff - b.pbm --json");
    let found: serde_json::Value = serde_json::from_slice(&ended.stdout).unwrap();
    assert_eq!((ended.status, &*ended.stderr), (Some(1), ""));
    assert_eq!(found["bounds"], json!({"x": 68, "y": 3, "width": 1, "height": 1}));
    folder.refuses("diff a.pbm missing.pbm", 2, "missing.pbm");
    folder.refuses("diff a.pbm b.pbm -o a.pbm", 2, "a.pbm");
    folder.refuses("diff - -", 2, "stdin");
}

#[test]
fn a_pattern_of_a_tube_is_pasted_whole_though_it_is_centred() {
    let folder = Folder::new();
    folder.write("tube.rle", "x = 5, y = 9, rule = B3/S23:T0,20\nbo$2bo$3o!");
    folder.run("gigalife random 30 --density 1 -o full.pbm");
    folder.run("gigalife paste full.pbm tube.rle --at 10,10 --mode copy -o a.pbm");
    let changed: serde_json::Value =
        serde_json::from_str(&folder.run("gigalife diff full.pbm a.pbm --json || true")).unwrap();
    assert_eq!(changed["differences"], 40);
    assert_eq!(changed["bounds"], serde_json::json!({ "x": 8, "y": 6, "width": 5, "height": 9 }));
}

#[test]
fn paste_refuses_what_would_lose_cells() {
    let folder = Folder::new();
    folder.run("gigalife random 20 --edges dead -o a.pbm; gigalife run --pattern block -o b.rle");
    folder.refuses("paste a.pbm --pattern glider --at 18,0 -o c.pbm", 1, "beyond the dead edges");
    folder.refuses("paste a.pbm --pattern 21o --at 0,0 -o c.pbm", 1, "does not fit");
    folder.refuses("paste b.rle a.pbm --at 0,0 --tile -o c.rle", 2, "--size");
}

#[test]
fn a_fingerprint_depends_on_the_size_and_the_cells_alone() {
    let folder = Folder::new();
    let fingerprint = |what: &str| folder.summary(&format!("gigalife info {what}"))["fingerprint"].clone();
    folder.run("gigalife random 77x31 -o a.pbm; gigalife run --random 77x31 --edges infinite -g 90 -o p.rle");
    for (board, formats) in
        [("a.pbm", &["rle", "mc", "npy", "txt", "pbm.gz"][..]), ("p.rle", &["mc", "lif", "pbm"])]
    {
        for format in formats {
            assert_eq!(folder.attempt(&format!("gigalife convert {board} copy.{format}")).status, Some(0));
            assert_eq!(fingerprint(&format!("copy.{format}")), fingerprint(board), "{format}");
        }
        assert_eq!(fingerprint(&format!("{board} --rule B36/S23 -j 1")), fingerprint(board));
        folder.run(&format!("gigalife paste {board} --pattern o --at 5,5 --mode xor -o other.rle"));
        assert_ne!(fingerprint("other.rle"), fingerprint(board));
    }
    assert_ne!(
        fingerprint("--pattern o --size 7x1 --at 0,0"),
        fingerprint("--pattern o --size 8x1 --at 0,0")
    );
    assert!(fingerprint("a.pbm").as_str().unwrap().bytes().all(|digit| digit.is_ascii_hexdigit()));
}

#[test]
fn a_pattern_is_typed_as_a_name_an_apgcode_or_rle() {
    let folder = Folder::new();
    let by_code = folder.gigalife("render --pattern xq4_153");
    assert_eq!(folder.gigalife("render --pattern Glider"), by_code);
    assert_eq!(folder.gigalife("render --pattern 3o$2bo$bo!"), by_code);
    folder.gigalife("convert --pattern glider glider.rle");
    assert_eq!(folder.gigalife("render glider.rle"), by_code);
    for (short, code) in
        [("lwss", "xq4_6frc"), ("MWSS", "xq4_27dee6"), ("hwss", "xq4_27deee6"), ("eater", "xs7_178c")]
    {
        let census = folder.gigalife(&format!("census --pattern {short}"));
        assert!(census.lines().count() == 2 && census.contains(code), "{census}");
    }
    for (pattern, cause) in
        [("glidr", "no known name"), ("xq4_1?3", "xq4_1?3"), ("xs4_", "xs4_"), ("3o2", "cut short")]
    {
        folder.refuses(&format!("run --pattern {pattern}"), 2, cause);
    }
    assert_eq!(folder.summary("gigalife run --random 12")["height"], 12);
}
