//! Pictures, names and selections against a `Simulation` of the whole board.

use std::path::Path;

use super::*;
use crate::{
    ErrorKind,
    life::{Simulation, Soup},
    runtime::splitmix::split_mix,
};

/// A viewer that runs boards whole only up to `most_board_bytes`.
fn viewer(most_board_bytes: u64) -> Viewer {
    let mut viewer = Viewer::within(Context::for_test(2, 256 << 20)).unwrap();
    viewer.player_lease = Arc::new(viewer.cx.memory.lease(3 * most_board_bytes, "the test").unwrap());
    viewer
}

fn surveyed(input: &BoardInput, most_board_bytes: u64) -> ViewedBoard {
    let board = viewer(most_board_bytes).open(input).unwrap();
    board.survey().unwrap();
    board
}

fn soup(width: u64, height: u64, edges: Edges) -> BoardInput {
    let mut input = BoardInput::soup(Soup { density: 0.3, ..Soup::new(Size::new(width, height)) });
    input.edges = Some(edges);
    input
}

fn simulated(input: &BoardInput, generations: u64) -> Simulation {
    let mut simulation = Simulation::open(input, &Resources::default()).unwrap();
    simulation.advance(generations).unwrap();
    simulation
}

fn saved(input: &BoardInput, generations: u64, path: &Path) -> BoardInput {
    simulated(input, generations).save(path).unwrap();
    BoardInput::file(path)
}

/// Asks until the generation is reached.
fn picture_at(board: &ViewedBoard, rect: Rect, level: u32, generation: u64) -> Picture {
    let mut pictures = std::iter::repeat_with(|| board.picture(rect, level, generation).unwrap());
    pictures.find(|picture| picture.generation == generation).unwrap()
}

fn holds(rect: Rect, (x, y): (i64, i64)) -> bool {
    let [columns, rows] = rect.spans();
    columns.contains(&x) && rows.contains(&y)
}

/// Checks that a picture shows all of `rect` that is on the board, and shows the `live` cells.
fn check(board: &ViewedBoard, rect: Rect, level: u32, generation: u64, live: &[(i64, i64)]) {
    let picture = picture_at(board, rect, level, generation);
    let (asked, case) =
        (board.within_board(rect), format!("{rect} at level {level} and generation {generation}"));
    assert!(asked.size().is_empty() || rows::overlap(asked, picture.rect) == asked, "{case}");
    let Rect { x: left, y: top, width, height } = picture.rect;
    let view =
        View { left: 0, top: 0, width: width.into(), height: height.into(), shrink: 1 << picture.level };
    let mut counts = vec![0; view.columns() * view.rows()];
    for &(x, y) in live.iter().filter(|&&cell| holds(picture.rect, cell)) {
        counts[(y.abs_diff(top) >> picture.level) as usize * view.columns()
            + (x.abs_diff(left) >> picture.level) as usize] += 1;
    }
    let mut greys = vec![0; counts.len()];
    for (row, (counts, greys)) in
        counts.chunks(view.columns().max(1)).zip(greys.chunks_mut(view.columns().max(1))).enumerate()
    {
        view.shade(row, counts, 1, greys);
    }
    assert!(picture.greys == greys && picture.columns == view.columns(), "{case}");
    assert!(picture.population.is_none_or(|population| population == live.len() as u64), "{case}");
    assert!(
        picture.population_in_view.is_none_or(|population| population == counts.iter().sum::<u64>()),
        "{case}"
    );
}

#[test]
fn pictures_of_every_kind_of_board_show_its_cells_at_every_level() {
    let folder = tempfile::tempdir().unwrap();
    let torus = soup(333, 211, Edges::Torus);
    let plane = soup(150, 90, Edges::Infinite);
    let mut sparse = BoardInput::pattern("acorn");
    (sparse.size, sparse.at) = (Some(Size::new(5000, 4000)), Some((100, 100)));
    let mut inputs =
        vec![torus.clone(), soup(70, 300, Edges::Klein), plane.clone(), sparse, BoardInput::cells([])];
    inputs.extend(["a.pbm", "a.pbm.zst", "a.rle"].map(|name| saved(&torus, 3, &folder.path().join(name))));
    inputs.push(saved(&plane, 3, &folder.path().join("a.mc")));
    for (seed, input) in (0..).zip(&inputs) {
        let board = surveyed(input, 1 << 20);
        assert!(board.facts().runs_whole);
        // It goes back as well as forward.
        for ahead in [0, 1, 40, 7, 0] {
            let live = simulated(input, ahead).live_cells().unwrap();
            for level in [0, 1, 2, 3, 4, 5, 6, 8, 13, 60] {
                let random = |index: u64| split_mix(seed, (ahead * 64 + u64::from(level)) * 4 + index) % 400;
                let rect =
                    Rect::new(random(0) as i64 - 150, random(1) as i64 - 150, 1 + random(2), 1 + random(3));
                for rect in [rect, Rect::new(-20, -20, 400, 400)] {
                    check(&board, rect, level, board.facts().generation + ahead, &live);
                }
            }
            let picture = picture_at(&board, Rect::new(0, 0, 1, 1), 0, board.facts().generation + ahead);
            assert_eq!(picture.population, Some(live.len() as u64));
        }
    }
}

#[test]
fn a_part_of_a_large_board_runs_exactly_at_its_edges_too() {
    let folder = tempfile::tempdir().unwrap();
    for edges in [Edges::Torus, Edges::Dead] {
        let input = saved(&soup(1003, 901, edges), 0, &folder.path().join("a.pbm"));
        // The margin of the smaller is soon used up.
        let boards = [100_000, 6000].map(|bytes| surveyed(&input, bytes));
        for generation in [1, 2, 30, 31, 70, 5] {
            let live = simulated(&input, generation).live_cells().unwrap();
            for (x, y) in [(-5, -5), (500, 401), (503, 399), (970, 880), (970, 3), (2000, 0)] {
                for board in &boards {
                    assert!(!board.facts().runs_whole);
                    check(board, Rect::new(x, y, 41, 37), (generation % 3) as u32, generation, &live);
                }
            }
        }
        let refusal = boards[0].picture(Rect::new(0, 0, 1003, 901), 3, 1).unwrap_err();
        assert!(refusal.kind() == ErrorKind::Limit && refusal.to_string().contains("zoom in"));
        assert!(boards[0].picture(Rect::new(0, 0, 9, 9), 0, u64::MAX).is_err());
    }
}

#[test]
fn a_part_is_refused_where_a_twisted_seam_would_reach_it() {
    let input = soup(600, 500, Edges::Klein);
    let (board, rect) = (surveyed(&input, 30_000), Rect::new(20, 200, 30, 30));
    check(&board, rect, 0, 20, &simulated(&input, 20).live_cells().unwrap());
    assert!(board.picture(rect, 0, 21).unwrap_err().to_string().contains("seams of a Klein bottle"));
}

#[test]
fn a_board_with_chance_runs_whole_or_not_at_all() {
    let mut sparse = BoardInput::pattern("acorn");
    sparse.size = Some(Size::new(1100, 1000));
    for mut input in [soup(333, 211, Edges::Torus), sparse] {
        (input.update_rate, input.noise) = (Some(0.7), Some(0.001));
        let (board, rect) = (surveyed(&input, 1 << 20), Rect::new(130, 70, 50, 40));
        for generation in [9, 3] {
            check(&board, rect, 0, generation, &simulated(&input, generation).live_cells().unwrap());
        }
        let too_large = surveyed(&input, 5000);
        check(&too_large, rect, 0, 0, &simulated(&input, 0).live_cells().unwrap());
        assert!(too_large.picture(rect, 0, 1).unwrap_err().to_string().contains("cannot run with chance"));
    }
}

#[test]
fn a_vast_quadtree_is_drawn_at_every_level_without_listing_it() {
    // Blocks, 4 cells apart, over 2^30 cells a side.
    let mut text = "[M2]\n#R B3/S23\n**..**$**..**$$$**..**$**..**$\n".to_owned();
    text.extend((4..=30).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.mc"), text).unwrap();
    let board = surveyed(&BoardInput::file(folder.path().join("a.mc")), 1 << 20);
    for (level, generation) in [(2, 0), (11, 0), (22, 0), (22, 1 << 40)] {
        let picture =
            picture_at(&board, Rect::new(-100 << level, 1, 200 << level, 50 << level), level, generation);
        assert_eq!((picture.population, picture.greys), (Some(1 << 58), vec![89; 200 * 50]));
    }
    let block = board.object_at((1 << 28, 1), 0, 0).unwrap();
    assert_eq!(block.map(|block| block.bounds.x), Some(1 << 28));
    assert!(board.rle(Rect::new(0, 0, 1 << 20, 1 << 20), 0).unwrap_err().to_string().contains("select less"));
    assert!(board.rle(Rect::new(4, 5, 3, 3), 0).unwrap().ends_with(b"2o$2o!\n"));
}

#[test]
fn of_a_pattern_that_is_too_much_to_run_the_part_in_view_runs() {
    // No two squares of this tree are likely to have the same neighbours, so HashLife finds no repeats.
    const NODES_A_LEVEL: u64 = 256;
    let mut text = "[M2]\n#R B3/S23\n".to_owned();
    for leaf in 0..NODES_A_LEVEL {
        let cell = |bit: u64| [".", "*"][(split_mix(1, leaf) >> bit & 1) as usize];
        text.extend((0..8).flat_map(|y| (0..8).map(move |x| cell(8 * y + x)).chain(["$"])).chain(["\n"]));
    }
    let (mut first_below, mut count_below) = (1, NODES_A_LEVEL);
    for level in 4..=24 {
        let count = NODES_A_LEVEL.min(1 << (2 * (24 - level)));
        for node in 0..count {
            // The first quarters use every node of the level below.
            let quarter = |place: u64| match count < count_below {
                true => first_below + 4 * node + place,
                false if place == 0 => first_below + node,
                false => first_below + split_mix(level, 4 * node + place) % count_below,
            };
            text += &format!("{level} {} {} {} {}\n", quarter(0), quarter(1), quarter(2), quarter(3));
        }
        (first_below, count_below) = (first_below + count_below, count);
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.mc"), text).unwrap();
    let mut input = BoardInput::file(folder.path().join("a.mc"));
    let (board, rect) = (surveyed(&input, 100_000), Rect::new(-1000, 77, 50, 40));
    input.crop = Some(Rect::new(-1020, 57, 90, 80));
    for generation in [1, 15] {
        let mut live = simulated(&input, generation).live_cells().unwrap();
        live.retain(|&cell| holds(rect, cell));
        check(&board, rect, 0, generation, &live);
    }
    assert!(!board.facts().runs_whole);
}

#[test]
fn each_cell_of_ash_is_named_as_the_census_counts_it() {
    for (edges, most_board_bytes) in
        [(Edges::Torus, 1 << 20), (Edges::Dead, 1 << 20), (Edges::Infinite, 1 << 20)]
    {
        let input = soup(60, 50, edges);
        let mut simulation = simulated(&input, 0);
        simulation.settle(None).unwrap().unwrap();
        let (board, generation) = (surveyed(&input, most_board_bytes), simulation.generation());
        let census = board.census(generation, None).unwrap();
        assert_eq!(census, simulation.census().unwrap());
        let wrapped = |rect: Rect| {
            if edges == Edges::Torus {
                (rect.x.rem_euclid(60), rect.y.rem_euclid(50))
            } else {
                (rect.x, rect.y)
            }
        };
        let mut objects = vec![];
        for cell in simulation.live_cells().unwrap().into_iter().step_by(2) {
            let object = board.object_at(cell, 0, generation).unwrap().unwrap();
            assert!(holds(object.bounds, cell));
            objects.extend(object.apgcode.map(|code| (code, wrapped(object.bounds))));
        }
        objects.sort();
        objects.dedup();
        for kind in census.kinds.iter().filter(|kind| kind.period.is_some()) {
            let places: Vec<_> =
                objects.iter().filter(|(code, _)| *code == kind.apgcode).map(|found| found.1).collect();
            assert!(places.len() as u64 <= kind.count && 2 * places.len() as u64 > kind.count, "{kind:?}");
        }
        assert!(objects.iter().all(|(code, _)| census.count(code) > 0));
    }
}

#[test]
fn a_piece_of_an_object_is_not_named_for_what_it_looks_like() {
    let cells_of = |name: &str, left: i64| {
        let cells = simulated(&BoardInput::pattern(name), 0).live_cells().unwrap();
        cells.into_iter().map(move |(x, y)| (x + left, y))
    };
    let names = ["pulsar", "blinker", "beacon", "block", "trans-queen bee shuttle", "glider", "r-pentomino"];
    let places = (0..).step_by(70);
    let input =
        BoardInput::cells(names.iter().zip(places.clone()).flat_map(|(name, left)| cells_of(name, left)));
    let board = surveyed(&input, 1 << 20);
    for generation in 0..3 {
        for (x, y) in simulated(&input, generation).live_cells().unwrap().into_iter().step_by(3) {
            let expected = Some(names[(x + 20) as usize / 70]).filter(|&name| name != "r-pentomino");
            assert_eq!(board.object_at((x, y), 0, generation).unwrap().unwrap().name, expected, "{x},{y}");
        }
    }
    assert_eq!(board.object_at((210, -3), 2, 0).unwrap(), None);
    assert_eq!(board.object_at((210, -3), 3, 0).unwrap().unwrap().bounds, Rect::new(210, 0, 2, 2));
}

#[test]
fn a_selection_holds_its_cells_in_their_places() {
    for (edges, most_board_bytes) in
        [(Edges::Torus, 1 << 20), (Edges::Torus, 5000), (Edges::Infinite, 1 << 20)]
    {
        let mut input = soup(301, 200, edges);
        input.rule = Some("B36/S23".into());
        let board = surveyed(&input, most_board_bytes);
        for (rect, generation) in
            [(Rect::new(-3, 5, 30, 20), 0), (Rect::new(283, 181, 50, 50), 9), (Rect::new(900, 0, 5, 5), 9)]
        {
            let text = String::from_utf8(board.rle(rect, generation).unwrap()).unwrap();
            let mut copy = simulated(&BoardInput::pattern(text), 0);
            let mut live = simulated(&input, generation).live_cells().unwrap();
            live.retain(|&cell| holds(rect, cell));
            assert_eq!((copy.live_cells().unwrap(), copy.rule()), (live, board.facts().rule));
        }
    }
}

#[test]
fn absurd_requests_are_refused_and_far_ones_are_empty() {
    for input in
        [soup(100, 100, Edges::Torus), BoardInput::pattern("glider"), BoardInput::rows(Size::new(0, 0), [])]
    {
        let board = surveyed(&input, 1 << 20);
        for (rect, level) in [
            (Rect::new(0, 0, 0, 5), 0),
            (Rect::new(0, 0, 1 << 15, 1), 0),
            (Rect::new(0, 0, 4096, 4096), 0),
            (Rect::new(i64::MAX, 0, 5, 5), 0),
            (Rect::new(0, 0, u64::MAX, u64::MAX), 60),
            (Rect::new(0, 0, 5, 5), 61),
        ] {
            assert!(board.picture(rect, level, 0).is_err(), "{rect}");
        }
        assert!(board.object_at((i64::MIN, 0), 0, 0).is_err() && board.object_at((0, 0), 33, 0).is_err());
        for (generation, far) in [(0, -1 << 62), (1, 1 << 62)] {
            assert_eq!(board.object_at((far, far), 0, generation).unwrap(), None);
            assert!(
                picture_at(&board, Rect::new(far, far, 9, 9), 0, generation)
                    .greys
                    .iter()
                    .all(|&grey| grey == WHITE)
            );
            picture_at(&board, Rect::new(i64::MIN, i64::MIN, u64::MAX, u64::MAX), 60, generation);
        }
    }
}
