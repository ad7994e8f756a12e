//! The engine against the plain reference.

use std::{collections::HashSet, time::Instant};

use super::{packed::PackedPlane, tiled::TiledPlane};
use crate::{
    ErrorKind, Result,
    life::{
        engine::{Step, algorithm::Algorithm, bounded::Tuning},
        model::{
            board::{Counts, Meta, Occupancy},
            cells::{Pattern, Run, RunReader},
            reference::step_live_cells,
            rule::Rule,
            size::COORDINATE_LIMIT,
            source::{Board, Cells},
            topology::Topology,
        },
        simulation::Simulation,
        store::{OldBoard, StoredBoard},
    },
    runtime::compute::Compute,
    runtime::{context::Context, splitmix::split_mix},
    simd::Isa,
};

type Live = HashSet<(i64, i64)>;

struct Listed(Vec<Run>);

impl Listed {
    fn of(live: &Live) -> Self {
        let mut cells: Vec<_> = live.iter().map(|&(x, y)| (y, x)).collect();
        cells.sort_unstable();
        let runs = cells.chunk_by(|a, b| (a.0, a.1 + 1) == *b);
        Self(runs.map(|run| Run { y: run[0].0, x: run[0].1, len: run.len() as u64 }).collect())
    }
}

impl Pattern for Listed {
    fn occupancy(&self, _: &Compute) -> Result<Occupancy> {
        let mut occupancy = Occupancy::default();
        for run in &self.0 {
            occupancy.merge(Occupancy::of(run.len, run.x..run.x + run.len as i64, run.y..run.y + 1));
        }
        Ok(occupancy)
    }

    fn runs(&self, _: &Compute) -> Result<Box<dyn RunReader + '_>> {
        Ok(Box::new(self.0.chunks(100)))
    }
}

impl RunReader for std::slice::Chunks<'_, Run> {
    fn read(&mut self) -> Result<&[Run]> {
        Ok(self.next().unwrap_or_default())
    }
}

/// Rows of `o` and `.`, between slashes.
fn drawn(picture: &str, left: i64, top: i64) -> Live {
    let rows = picture.split('/').zip(top..);
    rows.flat_map(|(row, y)| row.chars().zip(left..).filter(|cell| cell.0 == 'o').map(move |(_, x)| (x, y)))
        .collect()
}

/// It moves down and to the right.
const GLIDER: &str = ".o./..o/ooo";

fn assert_holds(plane: &dyn Pattern, live: &Live, cx: &Context) {
    let expected = Listed::of(live);
    let (mut reader, mut runs) = (plane.runs(cx).unwrap(), vec![]);
    while let more @ [_, ..] = reader.read().unwrap() {
        runs.extend_from_slice(more);
    }
    assert!(runs == expected.0, "the cells differ");
    assert_eq!(plane.occupancy(cx).unwrap(), expected.occupancy(cx).unwrap());
}

fn advance_fully(plane: &mut TiledPlane, generations: u64, samples: &[u64], cx: &Context) -> Vec<Counts> {
    advance_by(|most, samples| plane.advance(most, samples, cx), generations, samples)
}

fn advance_by(
    mut advance: impl FnMut(u64, &[u64]) -> Result<(u64, Vec<Counts>)>,
    generations: u64,
    samples: &[u64],
) -> Vec<Counts> {
    let (mut done, mut counts) = (0, vec![]);
    while done < generations {
        let ahead: Vec<_> = samples[counts.len()..].iter().map(|sample| sample - done).collect();
        let (advanced, more) = advance(generations - done, &ahead).unwrap();
        assert!((1..=generations - done).contains(&advanced));
        done += advanced;
        counts.extend(more);
    }
    counts
}

/// Runs legs of (generations, the gap between samples or 0) in every context, and returns the planes.
fn check(start: &Live, rule: Rule, legs: &[(u64, u64)], contexts: &[Context]) -> Vec<TiledPlane> {
    let mut planes: Vec<_> =
        contexts.iter().map(|cx| TiledPlane::load(&Listed::of(start), rule, cx).unwrap()).collect();
    // A plane that fits in memory is resident, so the passes over packed tiles are tried apart from it.
    let packed_cx = &Context::for_test(2, 2 << 20);
    let mut packed = PackedPlane::load(&Listed::of(start), rule, packed_cx).unwrap();
    let mut live = start.clone();
    for &(generations, gap) in legs {
        let samples: Vec<_> = (1..=generations).filter(|generation| generation.is_multiple_of(gap)).collect();
        let mut expected = vec![];
        for generation in 1..=generations {
            let next = step_live_cells(&live, rule);
            if generation.is_multiple_of(gap) {
                let (births, deaths) =
                    (next.difference(&live).count() as u64, live.difference(&next).count() as u64);
                expected.push(Counts { population: next.len() as u64, births, deaths, signature: 0 });
            }
            live = next;
        }
        for (plane, cx) in planes.iter_mut().zip(contexts) {
            assert_eq!(advance_fully(plane, generations, &samples, cx), expected, "{rule}");
            assert_holds(plane, &live, cx);
        }
        let counts =
            advance_by(|most, samples| packed.advance(most, samples, packed_cx), generations, &samples);
        assert_eq!(counts, expected, "{rule}");
        assert_holds(&packed, &live, packed_cx);
    }
    planes
}

/// Each instruction set, with large blocks and with the smallest.
fn every_kernel() -> Vec<Context> {
    let with = |isa, threads, memory_bytes| {
        let mut cx = Context::for_test(threads, memory_bytes);
        cx.isa = isa;
        cx
    };
    Isa::available().into_iter().flat_map(|isa| [with(isa, 1, 64 << 20), with(isa, 2, 300 << 10)]).collect()
}

#[test]
fn soups_across_borders_follow_the_reference_under_any_rule() {
    let contexts = every_kernel();
    for seed in 0..60 {
        let random = |index| split_mix(seed, index);
        let rule = match seed % 4 {
            0 if seed % 8 == 0 => Rule::tangled(seed),
            0 => Rule::from_masks(random(0) as u16 & !1, random(1) as u16),
            1 => Rule::from_masks(random(0) as u16 & !7, random(1) as u16),
            _ => Rule::LIFE,
        };
        let (left, top) = ((random(2) % 80) as i64 - 60, (random(3) % 80) as i64 - 60);
        let (width, height, eighths) = (1 + random(4) % 45, 1 + random(5) % 45, 1 + random(6) % 8);
        let alive = (0..width * height).filter(|index| random(100 + index) % 8 < eighths);
        let start =
            alive.map(|index| (left + (index % width) as i64, top + (index / width) as i64)).collect();
        let most = if rule == Rule::LIFE { 60 } else { 26 };
        let legs =
            [7, 9, 11].map(|index| (1 + random(index) % most, [0, 0, 1, 7][random(index + 1) as usize % 4]));
        check(&start, rule, &legs[..if rule == Rule::LIFE { 3 } else { 2 }], &contexts);
    }
}

#[test]
fn growth_at_the_speed_of_light_reaches_every_neighbour() {
    let contexts = every_kernel();
    for (x, y) in [(0, 0), (3, 3), (4, 4), (19, 20), (20, 11), (-1, -1)] {
        check(&drawn("o", x, y), "B1/S".parse().unwrap(), &[(36, 0)], &contexts);
        check(&drawn("oo/oo", x, y), "B2/S".parse().unwrap(), &[(36, 1)], &contexts);
    }
}

#[test]
fn a_whole_tile_can_die_in_one_generation() {
    let full = (-40..40).flat_map(|x| (-40..40).map(move |y| (x, y))).collect();
    check(&full, Rule::LIFE, &[(14, 1)], &every_kernel());
}

#[test]
fn a_glider_wakes_settled_tiles() {
    let contexts = every_kernel();
    for (shift, gap) in (0..32).zip([0, 1, 30].into_iter().cycle()) {
        let mut start = drawn(GLIDER, shift - 40, -40);
        start.extend(drawn("oo/oo", shift + 1, 0));
        start.extend(drawn("ooo", shift + 9, 0));
        start.extend((0..12).flat_map(|index| drawn("ooo", 32 * index - 200, 31)));
        check(&start, Rule::LIFE, &[(264, gap)], &contexts);
    }
}

/// Gliders, still lifes, blinkers and a few unruly seeds, on a grid with gaps.
fn field(columns: i64, rows: i64) -> Live {
    let kinds = [GLIDER, "oo/oo", "ooo", "o/o/o", "oo/oo", ".oo/oo./.o.", "", ".oo./o..o/.oo."];
    let objects = (0..columns * rows).flat_map(|index| {
        // Whole stretches are still, so that passes skip their blocks.
        let kind = if index / 150 % 2 == 0 { split_mix(5, index as u64) as usize % kinds.len() } else { 1 };
        drawn(kinds[kind], (index % columns - columns / 2) * 41, (index / columns - rows / 2) * 37)
    });
    objects.collect()
}

#[test]
fn threads_and_spilling_change_nothing() {
    let contexts = [(1, 64 << 20), (3, 64 << 20), (1, 800 << 10), (4, 1200 << 10)]
        .map(|(threads, bytes)| Context::for_test(threads, bytes));
    for (columns, rows) in [(4900, 1), (1, 4900), (70, 70)] {
        let planes = check(&field(columns, rows), Rule::LIFE, &[(36, 0), (26, 1)], &contexts);
        let spilled = |index: usize| planes[index].packed(&contexts[index]).unwrap().is_spilled();
        assert!(!spilled(0) && spilled(2));
    }
}

#[test]
fn a_row_of_tiles_may_be_larger_than_memory() {
    let cx = Context::for_test(2, 2 << 20);
    let start: Live = (0..30_000).flat_map(|index| drawn("ooo", index * 32 - 1, 0)).collect();
    let planes = check(&start, Rule::LIFE, &[(3, 1)], std::slice::from_ref(&cx));
    assert!(planes[0].packed(&cx).unwrap().is_spilled());
}

#[test]
fn clones_go_their_own_ways_and_give_their_memory_back() {
    let cx = Context::for_test(2, 600 << 10);
    let mut live = field(40, 40);
    let mut planes = vec![(TiledPlane::load(&Listed::of(&live), Rule::LIFE, &cx).unwrap(), live.clone())];
    for _ in 0..3 {
        let mut plane = planes.last().unwrap().0.try_clone(&cx).unwrap();
        advance_fully(&mut plane, 1, &[], &cx);
        live = step_live_cells(&live, Rule::LIFE);
        planes.push((plane, live.clone()));
    }
    planes.drain(..).for_each(|(plane, live)| assert_holds(&plane, &live, &cx));
    assert_eq!(cx.memory.available(), 600 << 10);
}

#[test]
fn settled_and_empty_planes_skip_ahead() {
    let cx = Context::for_test(1, 8 << 20);
    let far = 1_000_000_000_000;
    let mut blinker = TiledPlane::load(&Listed::of(&drawn("ooo", -1, 0)), Rule::LIFE, &cx).unwrap();
    let counts = advance_fully(&mut blinker, far + 1, &[1000, far], &cx);
    assert_eq!(counts, [Counts { population: 3, births: 2, deaths: 2, signature: 0 }; 2]);
    assert_holds(&blinker, &drawn("o/o/o", 0, -1), &cx);
    let mut spark = TiledPlane::load(&Listed::of(&drawn("oo", 0, 0)), Rule::LIFE, &cx).unwrap();
    assert_eq!(advance_fully(&mut spark, u64::MAX, &[far], &cx), [Counts::default()]);
    // The populations of a beacon and of a pulsar differ from phase to phase.
    let mut start = drawn("oo../o.../...o/..oo", 30, 30);
    start.extend(drawn("..o../.ooo./o.o.o/o.o.o/.ooo./..o..", -34, -3));
    check(&start, Rule::LIFE, &[(200, 1), (131, 7), (100, 0), (77, 11)], &[cx]);
}

#[test]
fn the_plane_ends_at_two_to_the_62() {
    let cx = Context::for_test(1, 8 << 20);
    let flipped = |live: Live, [x_sign, y_sign]: [i64; 2]| -> Live {
        live.iter().map(|(x, y)| (x * x_sign, y * y_sign)).collect()
    };
    for signs in [[1, 1], [-1, 1], [1, -1], [-1, -1]] {
        for (left, top) in [(COORDINATE_LIMIT - 50, 0), (0, COORDINATE_LIMIT - 50)] {
            let mut live = flipped(drawn(GLIDER, left, top), signs);
            let mut plane = TiledPlane::load(&Listed::of(&live), Rule::LIFE, &cx).unwrap();
            while let Ok((advanced, _)) = plane.advance(1000, &[], &cx) {
                (0..advanced).for_each(|_| live = step_live_cells(&live, Rule::LIFE));
            }
            assert_eq!(plane.advance(1000, &[], &cx).unwrap_err().kind(), ErrorKind::Limit);
            assert_holds(&plane, &live, &cx);
            let beyond = |live: &Live| live.iter().any(|(x, y)| x.abs().max(y.abs()) > COORDINATE_LIMIT);
            assert!(!beyond(&live) && beyond(&step_live_cells(&live, Rule::LIFE)));
        }
    }
}

#[test]
fn what_cannot_fit_or_run_is_refused_at_once() {
    let cx = Context::for_test(1, 8 << 20);
    let line = Listed(vec![Run { y: 0, x: -COORDINATE_LIMIT / 2, len: 1_000_000_000_000_000_000 }]);
    assert_eq!(TiledPlane::load(&line, Rule::LIFE, &cx).err().unwrap().kind(), ErrorKind::Limit);
    let b0 = TiledPlane::load(&Listed(vec![]), "B03/S23".parse().unwrap(), &cx).err().unwrap();
    assert!(b0.to_string().contains("B0"), "{b0}");
}

#[test]
fn a_stopped_plane_is_whole() {
    let cx = Context::for_test(2, 8 << 20);
    let live = field(40, 40);
    let mut plane = TiledPlane::load(&Listed::of(&live), Rule::LIFE, &cx).unwrap();
    let stopped = cx.until(Some(Instant::now()));
    let mut packed = PackedPlane::load(&Listed::of(&live), Rule::LIFE, &cx).unwrap();
    assert_eq!(packed.pass(24, false, &stopped).unwrap_err().kind(), ErrorKind::TimeLimit);
    assert_eq!(packed.occupancy(&cx).unwrap(), plane.occupancy(&cx).unwrap());
    assert_eq!(plane.advance(5, &[], &stopped).unwrap_err().kind(), ErrorKind::TimeLimit);
    assert_holds(&plane, &live, &cx);
}

/// A soup that is crowded enough to run as a bounded board.
fn crowd(left: i64, top: i64) -> Live {
    (0..100 * 90)
        .filter(|&index| split_mix(8, index as u64).is_multiple_of(2))
        .map(|index| (left + index % 100, top + index / 100))
        .collect()
}

fn simulation_of(live: &Live, rule: Rule, algorithm: Algorithm, cx: &Context) -> Simulation {
    let meta = Meta { rule, ..Meta::new(Topology::Plane) };
    let board = Board { meta, cells: Cells::Plane(Box::new(Listed::of(live))) };
    Simulation::new(StoredBoard::new(board, Tuning { algorithm, depth: None }, OldBoard::Kept, cx), cx)
}

#[test]
fn a_crowd_equals_the_list_of_tiles_as_it_grows_thins_and_is_copied() {
    let cx = Context::for_test(2, 64 << 20);
    // Under B1 and B2 the margin is used up at the speed of light. Under Life, gliders leave and the crowd thins.
    for (rule, legs) in [
        ("B1/S1", &[5, 64, 70][..]),
        ("B2/S", &[300]),
        ("B2/S34H", &[90]),
        ("MAPdmtrOg", &[70]),
        ("B3/S23", &[1, 63, 700, 3000]),
    ] {
        let rule = rule.parse().unwrap();
        let start = crowd(-1003, 77);
        let mut plane = TiledPlane::load(&Listed::of(&start), rule, &cx).unwrap();
        let mut boards =
            [Algorithm::Auto, Algorithm::Tiles].map(|algorithm| simulation_of(&start, rule, algorithm, &cx));
        for &generations in legs {
            let samples: Vec<u64> = (1..=generations).collect();
            let counts = advance_fully(&mut plane, generations, &samples, &cx);
            for board in &mut boards {
                let mut found = vec![];
                while let left @ 1.. = generations - found.len() as u64 {
                    let counted = board.pass(Step::plain(left, &samples[..left as usize])).unwrap();
                    found.extend(counted.into_iter().map(|(_, counts)| Counts { signature: 0, ..counts }));
                }
                assert_eq!(found, counts, "{rule}");
                *board = board.try_clone().unwrap();
                assert_holds(&plane, &board.live_cells().unwrap().into_iter().collect(), &cx);
                assert_eq!(board.bounds().unwrap(), plane.occupancy(&cx).unwrap().bounds());
            }
        }
    }
}

#[test]
fn only_a_crowd_that_has_room_and_fits_on_the_plane_is_a_board() {
    let is_board = |live: &Live, memory_bytes| {
        let mut board =
            simulation_of(live, Rule::LIFE, Algorithm::Dense, &Context::for_test(1, memory_bytes));
        board.advance(24).unwrap();
        board.findings().last_pass.algorithm == Algorithm::Dense
    };
    assert!(is_board(&crowd(0, 0), 8 << 20));
    assert!(!is_board(&crowd(COORDINATE_LIMIT - 160, 0), 8 << 20));
    assert!(!is_board(&(&crowd(0, 0) | &crowd(9000, 9000)), 64 << 20));
    let large = (0..16).flat_map(|index| crowd(index % 4 * 1000, index / 4 * 1000)).collect();
    assert!(is_board(&large, 16 << 20) && !is_board(&large, 2 << 20));
}

#[test]
fn a_crowd_in_scratch_equals_one_in_memory() {
    use crate::life::{BoardInput, Edges, Every, Size, Soup};

    let mut soup = BoardInput::soup(Soup::new(Size::new(3001, 2903)));
    soup.edges = Some(Edges::Infinite);
    let [tight, ample] = [3 << 20, 256 << 20].map(|memory_bytes| {
        let mut board = Simulation::unverified(&soup, &Context::for_test(2, memory_bytes)).unwrap();
        let mut rows = vec![];
        // The first frame has a narrow margin, so the pattern outgrows it.
        board.advance(5).unwrap();
        board.set_cells([(-40, 7, true), (-40, 8, true), (-40, 9, true)]).unwrap();
        board.record(170, Every::default(), |row| rows.push(row)).unwrap();
        assert_eq!(board.findings().last_pass.algorithm, Algorithm::Dense);
        let mut copy = board.try_clone().unwrap();
        copy.advance(33).unwrap();
        (rows, board.to_bytes("a.pbm").unwrap(), copy.to_bytes("a.rle").unwrap())
    });
    assert!(tight == ample);
}
