//! HashLife against the plain reference and against tiles.

use std::{cell::Cell, collections::HashSet, time::Instant};

use super::{Halt, StopCheck, Universe};
use crate::{
    ErrorKind,
    life::{
        engine::{Step, algorithm::Algorithm, bounded::Tuning},
        format::{Format, input::BoardInput},
        model::{
            board::{Counts, Meta},
            quadtree::BoxCounter,
            reference::step_live_cells,
            rule::Rule,
            size::COORDINATE_LIMIT,
            source::{Board, Cells},
            topology::Topology,
        },
        simulation::Simulation,
        store::{OldBoard, StoredBoard},
    },
    runtime::{context::Context, splitmix::split_mix},
    simd::Isa,
};

type CellSet = HashSet<(i64, i64)>;

const FILLING: &str = "B12345678/S012345678";

fn soup(seed: u64, side: i64, (left, top): (i64, i64)) -> CellSet {
    let alive = (0..side * side).filter(|&index| split_mix(seed, index as u64).is_multiple_of(3));
    alive.map(|index| (left + index % side, top + index / side)).collect()
}

fn simulation_of(live: &CellSet, rule: Rule, algorithm: Algorithm, cx: &Context) -> Simulation {
    let (board, _) = BoardInput::cells(live.iter().copied()).open(cx).unwrap();
    let board = Board { meta: Meta { rule, ..board.meta }, ..board };
    Simulation::new(StoredBoard::new(board, Tuning { algorithm, depth: None }, OldBoard::Kept, cx), cx)
}

fn live_of(simulation: &mut Simulation) -> CellSet {
    let mut live = CellSet::new();
    simulation.for_each_live_cell(|x, y| live.extend([(x, y)])).unwrap();
    live
}

fn algorithm_of(simulation: &Simulation) -> Algorithm {
    simulation.findings().last_pass.algorithm
}

#[test]
fn it_equals_the_reference_under_any_rule_and_anywhere() {
    let far = COORDINATE_LIMIT - 100;
    for seed in 0..36 {
        let isas = Isa::available();
        let mut cx = Context::for_test(1, 16 << 20);
        cx.isa = isas[(seed / 4) as usize % isas.len()];
        let tangled = Rule::tangled(seed);
        let rule = match seed % 4 {
            0 => Rule::LIFE,
            1 => Rule::from_masks(split_mix(seed, 1) as u16 & !1, split_mix(seed, 2) as u16),
            _ => Rule::from_fn(|block| block != 0 && tangled.next_of_block(block)),
        };
        let corner = [(-9, -7), (31, 1), (far, -far), (-far, far), (1 << 40, -3)][seed as usize % 5];
        let mut live = soup(seed, 1 + seed as i64 % 23, corner);
        let mut simulation = simulation_of(&live, rule, Algorithm::HashLife, &cx);
        for generations in [1 + seed % 7, 16, 1 + split_mix(seed, 3) % 38] {
            let mut before = CellSet::new();
            for _ in 0..generations {
                let next = step_live_cells(&live, rule);
                before = std::mem::replace(&mut live, next);
            }
            if generations == 16 {
                simulation.advance(generations).unwrap();
            } else {
                simulation.advance(generations - 1).unwrap();
                let [population, births, deaths] =
                    [live.len(), (&live - &before).len(), (&before - &live).len()].map(|count| count as u64);
                let (_, counts) = simulation.pass(Step::plain(1, &[1])).unwrap()[0];
                assert_eq!(counts, Counts { population, births, deaths, signature: 0 }, "{seed}");
            }
            assert!(live_of(&mut simulation) == live, "{seed}: {rule}");
            assert_eq!(algorithm_of(&simulation), Algorithm::HashLife);
            simulation = simulation.try_clone().unwrap();
        }
    }
}

#[test]
fn it_equals_tiles_while_it_collects_garbage_and_after_it_has_outgrown_its_memory() {
    let roomy = Context::for_test(1, 64 << 20);
    for (seed, rule, generations, last_algorithm) in [
        (1, "B3/S23", 20_001, Algorithm::HashLife),
        (2, "B36/S23", 4096, Algorithm::HashLife),
        (3, "tlife", 3333, Algorithm::HashLife),
        (4, "B2/S", 701, Algorithm::Tiles),
    ] {
        let (live, rule) = (soup(seed, 130, (-77, 12_345)), rule.parse().unwrap());
        let mut tiles = simulation_of(&live, rule, Algorithm::Tiles, &roomy);
        tiles.advance(generations).unwrap();
        let expected = live_of(&mut tiles);
        for algorithm in [Algorithm::HashLife, Algorithm::Auto] {
            let mut simulation = simulation_of(&live, rule, algorithm, &Context::for_test(1, 2 << 20));
            simulation.advance(generations).unwrap();
            assert!(live_of(&mut simulation) == expected, "{rule} with {algorithm}");
            assert!(algorithm == Algorithm::Auto || algorithm_of(&simulation) == last_algorithm, "{rule}");
        }
    }
}

#[test]
fn a_leap_of_many_batches_that_is_cut_short_again_and_again_equals_the_reference() {
    let cx = Context::for_test(1, 64 << 20);
    let small_soups = (0..400).map(|index| soup(index as u64, 6, (index % 20 * 91, index / 20 * 77)));
    let mut live: CellSet = small_soups.flatten().collect();
    let (board, _) = BoardInput::cells(live.iter().copied()).open(&cx).unwrap();
    let Cells::Plane(pattern) = board.cells else { panic!("it is on the plane") };
    let mut universe = Universe::load(&*pattern, Rule::LIFE, &mut StopCheck::new(None, &cx)).unwrap();

    // Each attempt ends when it first reads the clock, and keeps the futures that it has finished.
    let mut attempts = 1;
    while let Err(halt) = universe.advance(64, &|_, _| {}, &mut StopCheck::new(Some(Instant::now()), &cx)) {
        assert!(matches!(halt, Halt::Late) && attempts < 1000);
        attempts += 1;
    }
    let done = Cell::new(0.0);
    let on_progress = |fraction, _| assert!((done.replace(fraction)..1.0).contains(&fraction));
    assert_eq!(universe.advance(64, &on_progress, &mut StopCheck::new(None, &cx)).unwrap(), 64);
    assert!(attempts > 2 && done.get() > 0.0, "{attempts}");

    for _ in 0..128 {
        live = step_live_cells(&live, Rule::LIFE);
    }
    let cells = Cells::Plane(Box::new(universe.tree(&cx).unwrap().clone()));
    let board = StoredBoard::kept(Board { meta: Meta::new(Topology::Plane), cells }, &cx);
    assert!(live_of(&mut Simulation::new(board, &cx)) == live);
}

#[test]
fn a_limit_is_an_error_that_leaves_the_board_whole() {
    let cx = Context::for_test(1, 16 << 20);
    let glider = |shift: i64| [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(|(x, y)| (x + shift, y + shift));
    let mut simulation = simulation_of(&glider(0).into(), Rule::LIFE, Algorithm::Auto, &cx);
    let farthest = COORDINATE_LIMIT - 2;
    simulation.advance(4 * farthest as u64).unwrap();
    assert_eq!(simulation.live_cells().unwrap(), glider(farthest));
    assert_eq!(simulation.advance(4).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(simulation.population().unwrap(), 5);

    let mut square = simulation_of(&[(0, 0)].into(), FILLING.parse().unwrap(), Algorithm::Auto, &cx);
    square.advance((1 << 31) - 1).unwrap();
    assert_eq!(square.population().unwrap(), u64::from(u32::MAX).pow(2));
    let counted = square.pass(Step::plain(1, &[1]));
    assert!(counted.unwrap_err().to_string().contains("limit of 2^64"));
    square.advance(1 << 40).unwrap();
    assert_eq!(square.population().unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_tree_is_cropped_and_counted_as_its_cells_are() {
    let cx = Context::for_test(1, 16 << 20);
    for seed in 0..20 {
        let start = soup(seed, 9, (-20, 3));
        let mut simulation = simulation_of(&start, "B1357/S1357".parse().unwrap(), Algorithm::HashLife, &cx);
        simulation.advance(90 + seed).unwrap();
        let live = live_of(&mut simulation);
        let Cells::Plane(pattern) = simulation.board().unwrap().0.cells else { panic!("it is on the plane") };
        let tree = pattern.tree().unwrap();
        let draw = |index, limit: u64| (split_mix(seed, index) % limit) as i64;
        let [columns, rows] = [0, 2].map(|index| -draw(index, 150)..1 + draw(index + 1, 150));
        let inside: CellSet =
            live.into_iter().filter(|(x, y)| columns.contains(x) && rows.contains(y)).collect();
        let spans = [&columns, &rows].map(|span| span.start.into()..span.end.into());

        let cells = Cells::Plane(Box::new(tree.cropped(&spans, &cx).unwrap()));
        let board = Board { meta: Meta::new(Topology::Plane), cells };
        assert!(
            live_of(&mut Simulation::new(
                StoredBoard::new(board, Tuning::default(), OldBoard::Kept, &cx),
                &cx
            )) == inside
        );

        let width = 1 + draw(4, 70);
        let mut expected = vec![0; 300];
        for (x, _) in inside {
            expected[((x - columns.start) / width) as usize] += 1;
        }
        let mut counts = vec![0; 300];
        BoxCounter::new(tree, &cx).unwrap().count_row(&spans, width.into(), &mut counts).unwrap();
        assert_eq!(counts, expected, "{seed}");
    }
}

#[test]
fn a_tree_is_edited_as_its_cells_are() {
    let cx = Context::for_test(1, 16 << 20);
    for seed in 0..12 {
        let mut simulation = simulation_of(&soup(seed, 40, (-20, 3)), Rule::LIFE, Algorithm::HashLife, &cx);
        simulation.advance(1).unwrap();
        let mut live = live_of(&mut simulation);
        let Cells::Plane(pattern) = simulation.board().unwrap().0.cells else { panic!("it is on the plane") };
        // The last case kills every cell, and the others set cells further and further outside the root.
        let killed = if seed == 11 { live.clone() } else { soup(seed + 1, 30, (-9, -9)) };
        let born =
            if seed == 11 { CellSet::new() } else { &soup(seed + 2, 9, (1 << (5 * seed), -70)) - &killed };
        let edits = killed.iter().map(|&(x, y)| (x, y, false)).chain(born.iter().map(|&(x, y)| (x, y, true)));
        let tree = pattern.tree().unwrap().edited(edits.collect(), &cx).unwrap();
        live = &(&live - &killed) | &born;
        let board = Board { meta: Meta::new(Topology::Plane), cells: Cells::Plane(Box::new(tree)) };
        assert!(live_of(&mut Simulation::new(StoredBoard::kept(board, &cx), &cx)) == live, "{seed}");
    }
}

#[test]
fn a_macrocell_file_does_not_depend_on_the_engine() {
    let (cx, folder) = (Context::for_test(1, 64 << 20), tempfile::tempdir().unwrap());
    for (rule, corner) in [(FILLING, (0, 0)), ("B1/S12", (-300, 1000)), ("B2/S345", (1 << 61, -5))] {
        let [hashed, tiled] = [Algorithm::HashLife, Algorithm::Tiles].map(|algorithm| {
            let mut simulation = simulation_of(&soup(5, 12, corner), rule.parse().unwrap(), algorithm, &cx);
            simulation.advance(333).unwrap();
            assert!(simulation.population().unwrap() > 1 << 16, "{rule}");
            let path = folder.path().join("board");
            simulation.save_as(&path, Format::Macrocell).unwrap();
            std::fs::read(path).unwrap()
        });
        assert!(hashed == tiled, "{rule}");
    }
}
