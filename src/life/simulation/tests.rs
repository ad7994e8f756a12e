//! A simulation against a set of live cells that the reference advances.

use std::{collections::HashSet, time::Instant};

use super::*;
use crate::{
    ErrorKind,
    life::{
        engine::{dense::tests::by_reference, tiles::tests::scattered},
        model::{reference, soup::Soup},
    },
    runtime::splitmix::split_mix,
    simd::Isa,
};

type Live = HashSet<(i64, i64)>;

fn rows_of(live: &Live, rect: Rect) -> Vec<u8> {
    let mut rows = vec![0; rect.size().bytes() as usize];
    for (x, y) in live.iter().map(|(x, y)| ((x - rect.x) as u64, (y - rect.y) as u64)) {
        if x < rect.width && y < rect.height {
            rows[(y * rect.size().row_bytes() + x / 8) as usize] |= 0x80 >> (x % 8);
        }
    }
    rows
}

fn stepped(live: &Live, size: Size, edges: Edges) -> Live {
    if edges == Edges::Infinite {
        return reference::step_live_cells(live, Rule::LIFE);
    }
    let row = |y| (0..size.width as i64).map(|x| live.contains(&(x, y))).collect();
    let mut grid: Vec<Vec<bool>> = (0..size.height as i64).map(row).collect();
    reference::step_rolling(&mut grid, Rule::LIFE, edges);
    let places = (0..size.width as i64).flat_map(|x| (0..size.height as i64).map(move |y| (x, y)));
    places.filter(|&(x, y)| grid[y as usize][x as usize]).collect()
}

#[test]
fn any_order_of_calls_follows_the_reference() {
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..36 {
        let mut draws = (0..).map(|index| split_mix(seed, index));
        let mut below = |end: u64| draws.next().unwrap() % end;
        let edges = [Edges::Dead, Edges::Torus, Edges::Infinite][seed as usize % 3];
        let size = Size::new(1 + below(70), 1 + below(30));
        let mut live: Live =
            (0..size.cells() / 2).map(|_| (below(size.width) as i64, below(size.height) as i64)).collect();
        let mut input = match seed % 2 {
            0 => BoardInput::cells(live.iter().copied()),
            _ => BoardInput::rows(size, rows_of(&live, Rect::new(0, 0, size.width, size.height))),
        };
        input.edges = Some(edges);
        input.size = Some(size).filter(|_| edges != Edges::Infinite);
        // The smaller budget leaves a bounded board in scratch.
        let cx = Context::for_test(2, [1 << 20, 32 << 20][below(2) as usize]);
        let mut simulation = Simulation::open_in(&input, &cx).unwrap();
        let mut generation = 0;
        for _ in 0..12 {
            match below(5) {
                0 => {
                    let cell = |_| (below(size.width) as i64, below(size.height) as i64, below(2) == 1);
                    let cells: Vec<_> = (0..20).map(cell).collect();
                    simulation.set_cells(cells.clone()).unwrap();
                    for (x, y, alive) in cells {
                        _ = if alive { live.insert((x, y)) } else { live.remove(&(x, y)) };
                    }
                }
                1 => {
                    let copy = simulation.try_clone().unwrap();
                    std::mem::replace(&mut simulation, copy).advance(3).unwrap();
                }
                2 => {
                    let path = folder.path().join(["a.pbm", "a.rle"][below(2) as usize]);
                    simulation.save(&path).unwrap();
                    simulation = Simulation::open_in(&BoardInput::file(path), &cx).unwrap();
                }
                _ => {
                    let generations = below(9);
                    simulation.advance(generations).unwrap();
                    live = (0..generations).fold(live, |live, _| stepped(&live, size, edges));
                    generation += generations;
                }
            }
            let (x, y) = (below(size.width), below(size.height));
            let rect = Rect::new(x as i64, y as i64, below(size.width - x + 1), below(size.height - y + 1));
            assert_eq!(simulation.rows(rect).unwrap(), rows_of(&live, rect), "seed {seed}");
            let listed = simulation.live_cells().unwrap();
            assert!(listed.is_sorted_by_key(|&(x, y)| (y, x)) && listed.len() == live.len(), "seed {seed}");
            assert_eq!(Live::from_iter(listed), live, "seed {seed}");
            assert_eq!((simulation.generation(), simulation.edges()), (generation, edges));
        }
    }
}

#[test]
fn edits_between_passes_of_any_algorithm_follow_the_reference() {
    let isas = Isa::available();
    for seed in 0..40 {
        let mut draws = (0..).map(|index| split_mix(seed, index));
        let mut below = |end: u64| draws.next().unwrap() % end;
        let edges = [Edges::Dead, Edges::Torus][seed as usize % 2];
        let size = Size::new(1 + below(130), 1 + below(100));
        let rule = ["B3/S23", "B3/S23", "B36/S23", "B3/S2-i34q", "B0123478/S01234678"][below(5) as usize];
        let mut rows = scattered(size, seed);
        let mut cx = Context::for_test(1 + below(3) as usize, 32 << 20);
        (cx.isa, cx.algorithm_seed) = (isas[below(isas.len() as u64) as usize], Some(seed));
        let mut input = BoardInput::rows(size, rows.clone());
        (input.edges, input.rule) = (Some(edges), Some(rule.into()));
        let mut simulation = Simulation::new(StoredBoard::kept(input.open(&cx).unwrap().0, &cx), &cx);
        for _ in 0..14 {
            let start = simulation.generation();
            let mut copy = (below(6) == 0).then(|| (simulation.try_clone().unwrap(), rows.clone()));
            let repeat = match below(4) {
                0 => simulation.settle(Some(below(40))).unwrap(),
                _ => simulation.advance(below(14)).map(|()| None).unwrap(),
            };
            let after = |rows: &[u8], generations| {
                by_reference(rows, size, rule.parse().unwrap(), edges, generations).0
            };
            let first_repeat = repeat.map(|repeat| after(&rows, repeat.stable_from - start));
            rows = after(&rows, simulation.generation() - start);
            assert!(first_repeat.is_none_or(|first| first == rows), "seed {seed}");

            let (x, y) = (below(size.width), below(size.height));
            for _ in 0..below(6) {
                let (x, y, alive) = ((x + below(3)) % size.width, (y + below(3)) % size.height, below(4) > 0);
                simulation.set_cells([(x as i64, y as i64, alive)]).unwrap();
                size.set_cell(&mut rows, x, y, alive);
            }
            let whole = Rect::new(0, 0, size.width, size.height);
            let population: u64 = rows.iter().map(|byte| u64::from(byte.count_ones())).sum();
            match below(3) {
                0 => assert_eq!(simulation.population().unwrap(), population, "seed {seed}"),
                1 => assert!(simulation.rows(whole).unwrap() == rows, "seed {seed}"),
                _ => {}
            }
            if let Some((copy, rows)) = &mut copy {
                assert!(copy.rows(whole).unwrap() == *rows, "seed {seed}");
            }
        }
        assert!(simulation.rows(Rect::new(0, 0, size.width, size.height)).unwrap() == rows, "seed {seed}");
    }
}

#[test]
fn edits_of_a_crowd_and_of_tiles_on_the_plane_are_kept() {
    let cx = Context::for_test(2, 32 << 20);
    for side in [20, 100] {
        let cells = (0..side * side).filter(|&index| split_mix(3, index as u64).is_multiple_of(2));
        let mut live: Live = cells.map(|index| (index % side, index / side)).collect();
        let mut simulation = Simulation::open_in(&BoardInput::cells(live.iter().copied()), &cx).unwrap();
        // The blinkers lie in the pattern, at the rim of a crowd's board, and beyond that.
        for (generations, x) in [(5, 10), (2, -63), (7, -64), (3, -300)] {
            simulation.advance(generations).unwrap();
            live = (0..generations).fold(live, |live, _| reference::step_live_cells(&live, Rule::LIFE));
            let blinker = [0, 1, 2].map(|y| (x, y + generations as i64 * 5));
            simulation.set_cells(blinker.map(|(x, y)| (x, y, true))).unwrap();
            live.extend(blinker);
            assert_eq!(simulation.population().unwrap(), live.len() as u64);
        }
        assert_eq!(Live::from_iter(simulation.live_cells().unwrap()), live);
    }
}

#[test]
fn what_lies_outside_or_cannot_fit_is_refused() {
    let cx = Context::for_test(1, 2 << 20);
    let mut board = Simulation::open_in(&BoardInput::soup(Soup::new(Size::new(5000, 5000))), &cx).unwrap();
    let errors = [
        (board.set_cells([(5000, 0, true)]).err(), "(5000, 0) lies outside"),
        (board.rows(Rect::new(-1, 0, 2, 2)).err(), "reaches outside"),
        (board.rows(Rect::new(0, 0, 5000, 5000)).err(), "of memory"),
        (board.live_cells().err(), "of memory"),
        (board.save("board.xyz").err(), "save_as"),
        (Simulation::open_in(&BoardInput::rows(Size::new(9, 2), [0; 3]), &cx).err(), "4 bytes"),
        (Simulation::open_in(&BoardInput::cells([(i64::MAX, 0)]), &cx).err(), "2^62"),
    ];
    for (error, cause) in errors {
        assert!(error.as_ref().is_some_and(|error| error.to_string().contains(cause)), "{error:?}");
    }
}

#[test]
fn a_board_in_scratch_goes_on_after_a_stop_and_takes_any_number_of_edits() {
    let input = BoardInput::soup(Soup::new(Size::new(4001, 4000)));
    let populations = [2 << 20, 64 << 20].map(|memory_bytes| {
        let cx = Context::for_test(2, memory_bytes);
        let mut simulation = Simulation::open_in(&input, &cx).unwrap();
        simulation.advance(3).unwrap();
        simulation.cx = cx.until(Some(Instant::now()));
        assert_eq!(simulation.advance(5).unwrap_err().kind(), ErrorKind::TimeLimit);
        simulation.cx = cx;
        simulation.set_cells((0..4000).map(|at| (at, at, true))).unwrap();
        simulation.advance(5).unwrap();
        (simulation.generation(), simulation.population().unwrap())
    });
    assert_eq!(populations[0], populations[1]);
}

/// A square of 2^20 live cells a side, around (0, 1).
fn solid_square(folder: &std::path::Path) -> BoardInput {
    let mut text = format!("[M2] (test)\n#R B3/S012345678\n{}\n", "********$".repeat(8));
    text.extend((4..=20).map(|level| format!("{level}{}\n", format!(" {}", level - 3).repeat(4))));
    std::fs::write(folder.join("solid.mc"), text).unwrap();
    BoardInput::file(folder.join("solid.mc"))
}

#[test]
fn a_pattern_too_large_to_list_is_edited_as_a_tree() {
    let folder = tempfile::tempdir().unwrap();
    let mut simulation = Simulation::open(&solid_square(folder.path()), &Resources::default()).unwrap();
    let half = 1 << 19;
    let far = 1 << 62;
    let edits = [
        (0, 0, false),
        (-half, 1 - half, false),
        (3, 3, true),
        (half, 0, true),
        (far, -far, true),
        (-far, 9, false),
    ];
    simulation.set_cells(edits).unwrap();
    assert_eq!(simulation.population().unwrap(), 1 << 40);
    for (x, y, alive) in edits {
        assert_eq!(simulation.rows(Rect::new(x, y, 1, 1)).unwrap(), [u8::from(alive) << 7], "{x}, {y}");
    }
    assert_eq!(simulation.rows(Rect::new(-2, -1, 4, 2)).unwrap(), [0b1111_0000, 0b1101_0000]);
    simulation.set_cells([(far, -far, false)]).unwrap();
    simulation.advance(1).unwrap();
    assert!(simulation.live_cells().is_err() && simulation.census().is_err());
    simulation.save(folder.path().join("edited.mc")).unwrap();
    let mut saved =
        Simulation::open(&BoardInput::file(folder.path().join("edited.mc")), &Resources::default()).unwrap();
    let [read, written] =
        [&mut saved, &mut simulation].map(|board| board.stored.fingerprint(&board.cx).unwrap());
    assert_eq!(read, written);
    assert!(saved.population().unwrap() > 1 << 40);
}

#[test]
fn edits_that_cannot_be_applied_can_still_be_saved() {
    let folder = tempfile::tempdir().unwrap();
    let mut cx = Context::for_test(1, 1 << 20);
    cx.scratch = crate::runtime::scratch::Scratch::none();
    let soup = crate::life::Soup { density: 0.0, ..crate::life::Soup::new(Size::new(4000, 4000)) };
    let mut simulation = Simulation::open_in(&BoardInput::soup(soup), &cx).unwrap();
    simulation.set_cells([(7, 3999, true)]).unwrap();
    assert!(simulation.advance(1).is_err());
    simulation.save(folder.path().join("a.pbm")).unwrap();
    let mut saved =
        Simulation::open(&BoardInput::file(folder.path().join("a.pbm")), &Resources::default()).unwrap();
    assert_eq!(saved.live_cells().unwrap(), [(7, 3999)]);
}

#[test]
fn a_crowded_plane_is_read_and_compared_as_its_live_cells_are() {
    use std::collections::BTreeSet;

    let mut input = BoardInput::soup(crate::life::Soup::new(Size::new(301, 203)));
    input.edges = Some(Edges::Infinite);
    let mut one = Simulation::open(&input, &Resources::default()).unwrap();
    for generations in [0, 9] {
        one.advance(generations).unwrap();
        let cells = BTreeSet::from_iter(one.live_cells().unwrap());
        for rect in [
            Rect::new(0, 0, 301, 203),
            Rect::new(13, 7, 70, 9),
            Rect::new(-3, -2, 90, 5),
            Rect::new(-900, 5, 999, 2),
        ] {
            let mut expected = vec![0; rect.size().bytes() as usize];
            let [columns, rows] = rect.spans();
            for (x, y) in cells.iter().filter(|(x, y)| columns.contains(x) && rows.contains(y)) {
                rect.size().set_cell(&mut expected, x.abs_diff(rect.x), y.abs_diff(rect.y), true);
            }
            assert_eq!(one.rows(rect).unwrap(), expected, "{rect} after {generations}");
        }
    }
    let mut other = one.try_clone().unwrap();
    let (x, y) = one.live_cells().unwrap()[5000];
    other.set_cells([(x, y, false), (-20, 210, true)]).unwrap();
    let difference = one.diff(&mut other).unwrap();
    assert_eq!((difference.only_a, difference.only_b), (1, 1));
    assert_eq!(difference.bounds, Some(Rect::new(-20, y, x.abs_diff(-20) + 1, y.abs_diff(210) + 1)));
}

#[test]
fn the_last_of_many_edits_of_a_cell_counts() {
    for edges in [Edges::Torus, Edges::Infinite] {
        for generations in [0, 3, 3000] {
            let mut input = BoardInput::soup(crate::life::Soup::new(Size::new(90, 70)));
            input.edges = Some(edges);
            let mut simulation = Simulation::open(&input, &Resources::default()).unwrap();
            simulation.advance(generations).unwrap();
            simulation.population().unwrap();
            let mut expected = std::collections::BTreeSet::from_iter(simulation.live_cells().unwrap());
            let random = (0..9000).map(|index| crate::runtime::splitmix::split_mix(generations, index));
            let edits: Vec<_> =
                random.map(|bits| ((bits % 90) as i64, (bits / 90 % 70) as i64, bits >> 63 == 1)).collect();
            for &(x, y, alive) in &edits {
                _ = if alive { expected.insert((x, y)) } else { expected.remove(&(x, y)) };
            }
            simulation.set_cells(edits).unwrap();
            assert_eq!(
                simulation.population().unwrap(),
                expected.len() as u64,
                "{edges} after {generations}"
            );
            assert!(expected == simulation.live_cells().unwrap().into_iter().collect());
        }
    }
}

#[test]
fn cells_are_set_up_to_the_first_that_lies_outside() {
    let size = Size::new(100, 70);
    for good_cells in [0, 1, edits::BATCH_CELLS - 1, edits::BATCH_CELLS, 2 * edits::BATCH_CELLS + 1] {
        let empty = BoardInput::rows(size, vec![0; size.bytes() as usize]);
        let mut board = Simulation::open(&empty, &Default::default()).unwrap();
        let good = || (0..good_cells as i64).map(|index| (index % 100, index / 100, true));
        let error = board.set_cells(good().chain([(3, 70, true), (99, 69, true)])).unwrap_err();
        assert!(error.to_string().contains("(3, 70) lies outside"), "{error}");
        assert_eq!(board.population().unwrap(), good_cells as u64);
        board.set_cells(good().map(|(x, y, _)| (x, y, false))).unwrap();
        assert_eq!(board.population().unwrap(), 0);
    }
}

#[test]
fn a_window_on_the_tiles_of_the_plane_has_their_live_cells() {
    let mut board = Simulation::open(&BoardInput::pattern("acorn"), &Default::default()).unwrap();
    for generations in [301, 1, 2, 4] {
        board.advance(generations).unwrap();
        board.set_cells([(-25, -24, true)]).unwrap();
        let StoredBoard::Plane(plane) = &mut board.stored else { panic!("it lies on the plane") };
        assert!(plane.tiles().is_some());
        let live = Live::from_iter(board.live_cells().unwrap());
        let windows = [
            (-61, -47, 131, 97),
            (-25, -24, 1, 1),
            (-3, 0, 27, 49),
            (1 << 62, -1 << 62, 9, 9),
            ((-1 << 62) - 2, 0, 3, 3),
        ];
        for rect in windows.map(|(x, y, width, height)| Rect::new(x, y, width, height)) {
            assert_eq!(board.rows(rect).unwrap(), rows_of(&live, rect), "{rect}");
        }
    }
}

#[test]
fn a_board_that_is_copied_without_a_pass_comes_back_from_its_bytes_and_its_file() {
    let (size, folder) = (Size::new(2307, 2011), tempfile::tempdir().unwrap());
    let mut board = Simulation::open(&BoardInput::soup(Soup::new(size)), &Default::default()).unwrap();
    board.advance(3).unwrap();
    let path = folder.path().join("a.pbm");
    board.save(&path).unwrap();
    let (bytes, mut file) = (board.to_bytes("a.pbm").unwrap(), std::fs::read(&path).unwrap());
    let mut copies = [BoardInput::bytes(&bytes[..]), BoardInput::bytes(&file[..]), BoardInput::file(&path)]
        .map(|input| Simulation::open(&input, &Default::default()).unwrap());
    board.advance(2).unwrap();
    for copy in &mut copies {
        copy.advance(2).unwrap();
        assert_eq!((copy.generation(), copy.diff(&mut board).unwrap().bounds), (5, None));
    }
    file[100_000] ^= 0x80;
    for (damaged, cause) in [(&bytes[..100_000], "cut short"), (&file[..], "checksum")] {
        let error = Simulation::open(&BoardInput::bytes(damaged), &Default::default()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
