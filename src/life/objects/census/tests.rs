//! The census against known objects, and against itself on other machines.

use std::collections::BTreeMap;

use super::{evolution::phases_of, *};
use crate::{
    life::{
        format::input::BoardInput,
        model::{
            apgcode::{self, Cell},
            orientation::Orientation,
            reference::step_live_cells,
            rule::Rule,
            size::{Rect, Size},
            soup::Soup,
            topology::Edges,
        },
        simulation::Simulation,
    },
    runtime::{context::Context, splitmix::split_mix},
    simd::Isa,
};

struct Known {
    code: &'static str,
    name: &'static str,
    cells: Vec<Cell>,
    counts_as: Vec<&'static str>,
}

pub(super) fn open(input: &BoardInput, threads: usize, memory_bytes: u64) -> Simulation {
    Simulation::unverified(input, &Context::for_test(threads, memory_bytes)).unwrap()
}

fn known_objects() -> Vec<Known> {
    let known = |line: &'static str| {
        let [code, name, rle, counts_as] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let cells = open(&BoardInput::pattern(rle), 1, 64 << 20).live_cells().unwrap();
        let cells = cells.into_iter().map(|(x, y)| (y as i32, x as i32)).collect();
        Known { code, name, cells, counts_as: counts_as.split(' ').collect() }
    };
    include_str!("../../model/objects.tsv").lines().skip(2).map(known).collect()
}

pub(super) fn counts(census: &Census) -> BTreeMap<&str, u64> {
    census.kinds.iter().map(|kind| (&*kind.apgcode, kind.count)).collect()
}

pub(super) fn board_of(cells: impl IntoIterator<Item = (i64, i64)>, edges: Edges, size: Size) -> BoardInput {
    let inside = |(x, y): (i64, i64)| (x.rem_euclid(size.width as i64), y.rem_euclid(size.height as i64));
    let mut input = match edges {
        Edges::Torus => BoardInput::cells(cells.into_iter().map(inside)),
        _ => BoardInput::cells(cells),
    };
    input.edges = Some(edges);
    input.size = Some(size).filter(|_| edges != Edges::Infinite);
    input
}

pub(super) fn census_of(rle: &str, change: impl FnOnce(&mut BoardInput)) -> Census {
    let mut input = BoardInput::pattern(rle);
    change(&mut input);
    open(&input, 1, 64 << 20).census().unwrap()
}

#[test]
fn every_known_object_has_its_code_in_every_phase_and_orientation_across_all_seams() {
    const PITCH: i64 = 83;
    let plane = World::plane(Rule::LIFE, Isa::available()[0]);
    let (mut cells, mut expected, mut places) = (vec![], BTreeMap::new(), 0..);
    for known in known_objects() {
        let period = if known.code.starts_with("xs") {
            1
        } else {
            known.code[2..].split('_').next().unwrap().parse().unwrap()
        };
        let phases: Vec<_> = phases_of(&known.cells, &plane, period).collect();
        let mut encoder = apgcode::Encoder::new(&plane.orientations);
        phases.iter().for_each(|phase| encoder.add_phase(phase));
        assert_eq!(encoder.code(period, known.code.starts_with("xq")), known.code);
        assert!(known.counts_as.len() > 1 || apgcode::name_of(known.code) == Some(known.name));
        let decoded = apgcode::decode(known.code).unwrap();
        let mut decodes = false;
        for (phase, orientation) in
            phases.iter().flat_map(|phase| Orientation::square().map(move |orientation| (phase, orientation)))
        {
            let mut turned = orientation.of_cells(phase);
            turned.sort_unstable();
            decodes |= turned == decoded;
            let place: i64 = places.next().unwrap();
            cells.extend(
                turned
                    .iter()
                    .map(|&(y, x)| (place % 32 * PITCH + i64::from(x), place / 32 * PITCH + i64::from(y))),
            );
            for code in &known.counts_as {
                *expected.entry(*code).or_insert(0) += 1;
            }
        }
        assert!(decodes, "{}", known.code);
    }
    let size = Size::new(32 * PITCH as u64 + 3, (places.next().unwrap() / 32 + 1) as u64 * PITCH as u64 + 3);
    for (edges, shift, threads, memory_bytes) in [
        (Edges::Torus, -2, 2, 64 << 20),
        (Edges::Torus, -88, 1, 12 << 20),
        (Edges::Dead, 15, 3, 30 << 20),
        (Edges::Infinite, -999, 2, 20 << 20),
    ] {
        let input = board_of(cells.iter().map(|&(x, y)| (x + shift, y + shift)), edges, size);
        assert_eq!(counts(&open(&input, threads, memory_bytes).census().unwrap()), expected, "{edges}");
    }
}

#[test]
fn an_object_that_leans_on_a_dead_edge_has_no_code() {
    // A table needs something on its flat side.
    let census = census_of("4o3b2o$o2bo3b2o3$bo$bo$bo!", |input| {
        input.size = Some(Size::new(9, 8));
        input.at = Some((0, 0));
    });
    assert_eq!(counts(&census), BTreeMap::from([("edge", 1), ("xp2_7", 1), ("xs4_33", 1)]));
    assert_eq!(census.kinds.iter().map(|kind| kind.first_at).collect::<Vec<_>>(), [(0, 0), (1, 4), (7, 0)]);
}

#[test]
fn what_does_not_repeat_is_unsettled_and_a_passing_ship_is_not() {
    assert_eq!(counts(&census_of("r-pentomino", |_| {})), BTreeMap::from([("unsettled", 1)]));
    assert_eq!(counts(&census_of("2o$2o2$3b2o$3bobo$3bo!", |_| {})).get("unsettled"), Some(&1));
    assert_eq!(
        counts(&census_of("2o$2o$4bo$5bo$3b3o!", |_| {})),
        BTreeMap::from([("xq4_153", 1), ("xs4_33", 1)])
    );
    let stripe = census_of("9o!", |input| input.rule = Some("B/S2:T9,9".into()));
    assert_eq!(counts(&stripe), BTreeMap::from([("unsettled", 1)]));
    let mut pulsar = open(&BoardInput::pattern("pulsar"), 1, 64 << 20);
    let mut census_up_to = |max_period| {
        let (board, cx) = pulsar.board().unwrap();
        count(board, max_period, cx).unwrap()
    };
    assert!(census_up_to(2).count("unsettled") > 0 && census_up_to(3).count("pulsar") == 1);
}

#[test]
fn a_code_turns_an_object_only_as_its_rule_allows() {
    // On a hexagonal grid, cells that lie from top-right to bottom-left are no neighbours.
    let pairs = "2o3bo3bo6bo$5bo4bo4bo!";
    let under = |rule: &str| census_of(pairs, |input| input.rule = Some(rule.into()));
    assert_eq!(counts(&under("B/S1")), BTreeMap::from([("xs2_3", 2), ("xs2_12", 2)]));
    assert_eq!(counts(&under("B/S1H")), BTreeMap::from([("xs2_3", 3), ("unsettled", 1)]));
    // Only a cell with one on its left or its right lives.
    let sideways = Rule::from_fn(|block| block & 0o020 != 0 && block & 0o050 != 0).to_string();
    assert_eq!(
        counts(&census_of("2o!", |input| input.rule = Some(sideways))),
        BTreeMap::from([("xs2_11", 1)])
    );
}

#[test]
fn a_patch_steps_as_the_reference_does_under_any_rule() {
    for seed in 0..60 {
        let life_like = Rule::from_masks(split_mix(seed, 0) as u16 & !1, split_mix(seed, 1) as u16);
        let rule = if seed % 4 == 0 { Rule::tangled(seed) } else { life_like };
        let mut cells: Vec<_> = (0..9 + seed as i32).flat_map(|y| (0..70).map(move |x| (y, x))).collect();
        cells.retain(|&(y, x)| split_mix(seed, (2 + 70 * y + x) as u64).is_multiple_of(2));
        if seed % 3 == 0 {
            // A far corner makes the patch sparse.
            cells.extend([(700, 901), (700, 902), (701, 900), (701, 901), (702, 901)]);
        }
        let as_set = |cells: &[Cell]| cells.iter().map(|&(y, x)| (i64::from(x), i64::from(y))).collect();
        let isas = Isa::available();
        let world = World::plane(rule, isas[seed as usize / 4 % isas.len()]);
        for two in phases_of(&cells, &world, 9).collect::<Vec<_>>().windows(2) {
            assert_eq!(step_live_cells(&as_set(&two[0]), rule), as_set(&two[1]), "{rule}");
        }
    }
}

#[test]
fn the_census_depends_neither_on_the_machine_nor_on_a_shift_of_the_torus() {
    for seed in 0..12 {
        let size = [Size::new(700, 301), Size::new(19, 23), Size::new(130, 1300)][seed as usize % 3];
        let mut soup = BoardInput::soup(Soup { size, seed, density: 0.4 });
        soup.rule = Some(["B3/S23", "B3/S23", "B36/S23", "B36/S125"][seed as usize % 4].into());
        let mut board = open(&soup, 1, 64 << 20);
        board.advance([20_000, 3000, 20_000, 900, 30][seed as usize % 5]).unwrap();
        let plain = board.census().unwrap();
        let cells = board.live_cells().unwrap();
        let on = |(right, down): (i64, i64), threads, memory_bytes| {
            let mut input = board_of(cells.iter().map(|&(x, y)| (x + right, y + down)), Edges::Torus, size);
            input.rule.clone_from(&soup.rule);
            open(&input, threads, memory_bytes).census().unwrap()
        };
        assert_eq!(on((0, 0), 3, 7 << 20), plain, "{seed}");
        let shift = [0, 1].map(|axis| split_mix(seed, axis) as i64 % 2000);
        assert_eq!(counts(&on(shift.into(), 2, 9 << 20)), counts(&plain), "{seed}");
    }
}

#[test]
fn a_cluster_has_the_cells_that_lie_within_2_of_each_other() {
    for (seed, share) in [(0, 40), (1, 25), (2, 12), (3, 7)] {
        let area = area::Area { left: -70, top: -9, right: 131, bottom: 50 };
        let places = (area.top..area.bottom).flat_map(|y| (area.left..area.right).map(move |x| (y, x)));
        let cells: Vec<Cell> = places
            .zip(0..)
            .filter(|&(_, index)| split_mix(seed, index).is_multiple_of(share))
            .map(|(cell, _)| cell)
            .collect();
        let mut region = region::Region::new(World::plane(Rule::LIFE, Isa::fastest()));
        (region.now, region.limit) = (patch::CellPatch::of(&cells, area.grown(4, 4)), (256, 256));
        region.begin(area);
        let mut found: Vec<_> =
            region.clusters_of(&cells).into_iter().map(|number| region.cells_of(number)).collect();
        found.sort();

        let next = phases_of(&cells, &region.world, 2).nth(1).unwrap();
        let (mut rest, mut expected) = ([&cells[..], &next].concat(), vec![]);
        while let Some(first) = rest.pop() {
            let (mut cluster, mut done) = (vec![first], 0);
            while let Some(&(y, x)) = cluster.get(done) {
                cluster.extend(
                    rest.extract_if(.., |other| other.0.abs_diff(y) <= 2 && other.1.abs_diff(x) <= 2),
                );
                done += 1;
            }
            expected.push(Vec::from_iter(cells.iter().copied().filter(|cell| cluster.contains(cell))));
        }
        expected.sort();
        assert!(found == expected, "one cell in {share}");
    }
}

#[test]
fn groups_are_apart_just_if_their_lists_of_cells_say_so() {
    let (world, mut verdicts) = (World::plane(Rule::LIFE, Isa::fastest()), [0; 2]);
    for seed in 0..400 {
        // The last of these gaps makes a sparse evolution.
        let gap = [0, 5, 7, 9, 61, 700][seed as usize % 6];
        let groups = [0, 1].map(|group| {
            let alive = (0..25).filter(|index| split_mix(seed, group as u64) >> index & 1 == 1);
            Vec::from_iter(alive.map(|index| (index / 5 + group * gap / 2, index % 5 + group * (gap + 5))))
        });
        let mut together = groups.concat();
        together.sort();
        let alone = phases_of(&groups[0], &world, 7).zip(phases_of(&groups[1], &world, 7));
        let expected = phases_of(&together, &world, 7).zip(alone).all(|(together, (mut cells, more))| {
            cells.extend(more);
            cells.sort();
            cells == together
        });
        assert_eq!(world.are_apart(&groups, 6), expected, "{seed}");
        verdicts[usize::from(expected)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 30), "{verdicts:?}");
}

#[test]
fn a_burning_board_is_counted_in_haste() {
    let size = Size::new(600, 400);
    let mut soup = open(&BoardInput::soup(Soup { size, seed: 1, density: 0.4 }), 2, 64 << 20);
    soup.advance(200).unwrap();
    let census = soup.census().unwrap();
    assert!(census.count("unsettled") > 100 && census.count("block") > 100 && census.count("glider") > 0);
}

fn empty_board(size: Size, edges: Edges, threads: usize) -> Simulation {
    let mut input = BoardInput::rows(size, vec![0; size.bytes() as usize]);
    input.edges = Some(edges);
    open(&input, threads, 256 << 20)
}

/// The census of a new board with the same cells. The height is a multiple of 10.
fn fresh_census(board: &mut Simulation) -> Census {
    let size = board.size().unwrap();
    // To read all rows at once could take the board out of its tiles.
    let strip = |top| board.rows(Rect::new(0, top as i64, size.width, 10)).unwrap();
    let mut input = BoardInput::rows(size, (0..size.height).step_by(10).flat_map(strip).collect::<Vec<_>>());
    input.rule = Some(board.rule().to_string());
    input.edges = Some(board.edges());
    let mut fresh = open(&input, 1, 64 << 20);
    let (board, cx) = fresh.stored().unwrap();
    count(board.board_in_rows(cx).unwrap(), USUAL_MAX_PERIOD, cx).unwrap()
}

#[test]
fn a_census_after_edits_is_that_of_a_fresh_board() {
    // Some of these are groups, one is oversized, and one burns for a while.
    let names =
        ["blinker", "block", "toad", "pulsar", "pentadecathlon", "glider", "4o$o2bo!", "2o$obo$bo$2b2o!"];
    let mut shapes =
        names.map(|name| open(&BoardInput::pattern(name), 1, 64 << 20).live_cells().unwrap()).to_vec();
    shapes.push(
        (0..90).flat_map(|block| [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| (3 * block + x, y))).collect(),
    );
    for (size, edges, threads) in
        [(Size::new(4101, 140), Edges::Torus, 2), (Size::new(131, 4100), Edges::Dead, 1)]
    {
        let mut draws = (0..).map(|index| split_mix(size.width, index));
        let mut pick = |end: u64| draws.next().unwrap() % end;
        let mut board = empty_board(size, edges, threads);
        board.settle(None).unwrap();
        for round in 0..16 {
            // The first round strews calm objects. All lie at the borders of cores more often than not.
            for _ in 0..if round == 0 { 150 } else { pick(2) } {
                let shape = &shapes[pick(if round == 0 { 3 } else { shapes.len() as u64 }) as usize];
                let [x, y] =
                    [size.width, size.height].map(|side| (pick(side) / 64 * 64 + side - pick(6)) as i64);
                let on_board = |&(right, down): &(i64, i64)| {
                    (
                        (x + right).rem_euclid(size.width as i64),
                        (y + down).rem_euclid(size.height as i64),
                        true,
                    )
                };
                board.set_cells(shape.iter().map(on_board)).unwrap();
            }
            match pick(3) {
                0 => _ = board.settle(Some(200)).unwrap(),
                _ => board.advance(pick(7)).unwrap(),
            }
            assert_eq!(board.census().unwrap(), fresh_census(&mut board), "{edges}, round {round}");
        }
        assert!(board.surveyed_cores() > 0, "{edges}");
    }
}

#[test]
fn a_second_census_surveys_only_the_cores_that_have_moved() {
    let blinkers =
        (0..900).flat_map(|number| (0..3).map(move |x| (number % 30 * 32 + 31 + x, number / 30 * 32)));
    let mut board = empty_board(Size::new(1000, 1000), Edges::Torus, 1);
    board.set_cells(blinkers.map(|(x, y)| (x, y, true))).unwrap();
    board.settle(None).unwrap();
    assert_eq!((board.census().unwrap().count("blinker"), board.surveyed_cores()), (900, 64));
    for (edit, x) in [200, 330, 460, 590].into_iter().enumerate() {
        board.set_cells([(x, 208, true), (x + 1, 208, true), (x, 209, true)]).unwrap();
        board.settle(None).unwrap();
        board.advance(1).unwrap();
        let surveyed_before = board.surveyed_cores();
        let census = board.census().unwrap();
        assert!((1..=4).contains(&(board.surveyed_cores() - surveyed_before)));
        assert_eq!((census.count("block"), &census), (edit as u64 + 1, &fresh_census(&mut board)));
    }
}
