//! Tiles against the reference, in memory and slab by slab.

use proptest::{prelude::*, sample::select};

use super::*;
use crate::{
    life::{
        engine::{
            dense::tests::{after_pass, by_reference, by_single_steps, seeded, soup_rows},
            pass::{Pass, Request, Tally, Wrapped},
        },
        model::{
            board::Counts,
            cells::RowSource,
            rule::Rule,
            size::{Rect, Size},
            soup::Soup,
            topology::{Edges, Topology},
        },
    },
    runtime::{context::Context, splitmix::split_mix},
    simd::Isa,
};

pub(crate) const GLIDER: &str = ".o./..o/ooo";
const SPACESHIP: &str = "o..o./....o/o...o/.oooo";
const BLOCK: &str = "oo/oo";
const BLINKER: &str = "ooo";
/// Its period is 15.
pub(crate) const PENTADECATHLON: &str = "..o....o../oo.oooo.oo/..o....o..";
/// Its period is 8.
pub(crate) const FIGURE_EIGHT: &str = "ooo.../ooo.../ooo.../...ooo/...ooo/...ooo";

/// Adds rows of `o` and `.` between slashes, at `corner`. The low three bits of `turn` flip and transpose them.
pub(crate) fn draw(rows: &mut [u8], size: Size, picture: &str, corner: [i64; 2], turn: u64) {
    for (line, down) in picture.split('/').zip(0i64..) {
        for (_, across) in line.chars().zip(0i64..).filter(|(cell, _)| *cell == 'o') {
            let [x, y] = if turn & 4 == 0 { [across, down] } else { [down, across] };
            let x = (corner[0] + if turn & 1 == 0 { x } else { -x }).rem_euclid(size.width as i64) as u64;
            let y = (corner[1] + if turn & 2 == 0 { y } else { -y }).rem_euclid(size.height as i64) as u64;
            rows[(y * size.row_bytes() + x / 8) as usize] |= 0x80 >> (x % 8);
        }
    }
}

/// A board that mostly sleeps: ships, still lifes and oscillators, many of them where tiles or edges meet.
pub(crate) fn scattered(size: Size, seed: u64) -> Vec<u8> {
    let kinds = [GLIDER, GLIDER, GLIDER, SPACESHIP, BLOCK, BLINKER, PENTADECATHLON, FIGURE_EIGHT];
    let mut rows = vec![0; size.bytes() as usize];
    for object in 0..1 + split_mix(seed, 0) % (2 + size.cells() / 2000) {
        let random = |index: u64| split_mix(seed, 1 + 8 * object + index);
        let place = |side: u64, index: u64| match random(index) % 3 {
            0 => (random(index + 1) % side) as i64,
            _ => (24 * (random(index + 1) % side.div_ceil(24)) + random(index) / 3 % 25) as i64 - 12,
        };
        let corner = [place(size.width, 0), place(size.height, 2)];
        draw(&mut rows, size, kinds[random(4) as usize % kinds.len()], corner, random(5));
    }
    rows
}

struct Rows<'a>(&'a [u8], Size);

impl RowSource for Rows<'_> {
    fn read(&self, first_row: u64, rows: &mut [u8]) -> crate::Result<()> {
        rows.copy_from_slice(&self.0[(first_row * self.1.row_bytes()) as usize..][..rows.len()]);
        Ok(())
    }
}

#[derive(Debug, Clone)]
struct Case {
    size: Size,
    edges: Edges,
    rule: Rule,
    seed: u64,
    isa: Isa,
    threads: usize,
}

fn cases() -> impl Strategy<Value = Case> {
    // A last tile of 1 to 3 cells borrows from the one before.
    let side = || prop_oneof![1 => 1..14u64, 4 => (1..9u64, 0..12u64).prop_map(|(tiles, more)| 24 * tiles + more - 3), 1 => 14..200u64];
    let named =
        select(&["B0123478/S01234678", "B0/S8", "B017/S1", "B1/S1", "B2/S", "B36/S23", "B3/S012345678"][..]);
    let rule = prop_oneof![
        5 => Just(Rule::LIFE),
        1 => any::<u64>().prop_map(Rule::tangled),
        3 => named.prop_map(|name| name.parse().unwrap()),
        1 => any::<(u16, u16)>().prop_map(|(births, survivals)| Rule::from_masks(births, survivals)),
    ];
    let edges = select(&[Edges::Dead, Edges::Torus][..]);
    (side(), side(), edges, rule, any::<u64>(), select(Isa::available()), 1..4usize).prop_map(
        |(width, height, edges, rule, seed, isa, threads)| Case {
            size: Size::new(width, height),
            edges,
            rule,
            seed,
            isa,
            threads,
        },
    )
}

impl Case {
    fn plain(size: Size, edges: Edges) -> Self {
        Self { size, edges, rule: Rule::LIFE, seed: 0, isa: *Isa::available().last().unwrap(), threads: 2 }
    }

    fn context(&self) -> Context {
        let mut cx = Context::for_test(self.threads, 64 << 20);
        cx.isa = self.isa;
        cx
    }

    fn rows(&self) -> Vec<u8> {
        match self.seed % 5 {
            0 => soup_rows(Soup { size: self.size, seed: self.seed, density: 0.4 }),
            _ => scattered(self.size, self.seed),
        }
    }

    fn grid(&self, rows: &[u8], cx: &Context) -> TileField {
        let topology = Topology::of(self.edges).unwrap();
        let shape = GridShape::of_board(self.size, topology.left_and_right(), topology.top_and_bottom(), cx);
        let rows = Rows(rows, self.size);
        TileField::of_board(shape, self.rule, &|first_row, block| rows.read(first_row, block), cx).unwrap()
    }

    /// A field on either index.
    fn field(&self, rows: &[u8], cx: &Context) -> TileField {
        if self.rule.has_b0() || (self.seed / 5).is_multiple_of(2) {
            return self.grid(rows, cx);
        }
        let seam = Topology::of(self.edges).unwrap().top_and_bottom();
        let map =
            TileMap::new(TileAxis::bounded(self.size.width, seam), TileAxis::bounded(self.size.height, seam));
        let mut field = TileField::on_map(map, self.rule, cx);
        field.add_tiles(self.grid(rows, cx).live_tiles(), cx);
        field
    }

    fn rows_of(&self, field: &TileField) -> Vec<u8> {
        field.rows_in(Rect::new(0, 0, self.size.width, self.size.height))
    }

    /// Sets a few cells that depend on `seed`, in the field and in its `rows`.
    fn edit(&self, field: &mut TileField, rows: &mut [u8], seed: u64, cx: &Context) {
        let cell = |index: u64| {
            let random = split_mix(seed, index);
            let near = |side: u64, shift: u32| ((seed >> shift) % side + (random >> shift) % 3) % side;
            (near(self.size.width, 8) as i64, near(self.size.height, 32) as i64, !random.is_multiple_of(4))
        };
        let cells: Vec<_> = (0..seed % 7).map(cell).collect();
        let gained =
            cells.iter().map(|&(x, y, alive)| self.size.set_cell(rows, x as u64, y as u64, alive)).sum();
        assert_eq!(field.set_cells(&cells, cx), Some(gained));
    }

    /// The board after one pass, and its tally.
    fn pass(&self, rows: &[u8], depth: u64, slab_rows: u64, samples: &[u64]) -> (Vec<u8>, Tally) {
        let Self { size, rule, threads, .. } = *self;
        let cx = self.context();
        let topology = Topology::of(self.edges).unwrap();
        let request = Request::for_test(size, topology, 128, threads);
        let plan = TilePlan { depth, slab_rows, workers: threads, request };
        let source = Wrapped { source: &Rows(rows, size), size, seam: topology.top_and_bottom() };
        let pass = Pass { rule, samples, takes_occupancy: true, on_rows: &|_| {} };
        after_pass(TileMethod::new(plan, size, &cx).unwrap(), &pass, &source, &cx)
    }
}

fn advance(field: &mut TileField, generations: u64, samples: &[u64], cx: &Context) -> Vec<Counts> {
    let mut counts = vec![];
    let mut reached = 0;
    while reached < generations {
        reached = field.advance(reached..generations, samples, &mut counts, cx).unwrap();
    }
    counts
}

/// The multiples of `gap` from 1 to `generations`. A gap of 0 has none.
fn every(gap: u64, generations: u64) -> Vec<u64> {
    (1..=generations).filter(|generation| generation.is_multiple_of(gap)).collect()
}

fn gaps() -> impl Strategy<Value = u64> {
    select(&[0, 0, 1, 1, 7, 20][..])
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_field_follows_the_reference_through_legs_of_any_length_and_edits_between_them(
        case in cases(),
        legs in prop::collection::vec((prop_oneof![1..4u64, Just(16), 4..30u64], gaps(), any::<u64>()), 1..7),
    ) {
        let cx = case.context();
        let mut rows = case.rows();
        let mut field = case.field(&rows, &cx);
        for (generations, gap, seed) in legs {
            let (expected, occupancy, counts) = by_reference(&rows, case.size, case.rule, case.edges, generations);
            let samples = every(gap, generations);
            let found = advance(&mut field, generations, &samples, &cx);
            rows = expected;
            assert_eq!(found, samples.iter().map(|&sample| counts[sample as usize]).collect::<Vec<_>>());
            assert_eq!(field.occupancy(), occupancy);
            case.edit(&mut field, &mut rows, seed, &cx);
            match seed / 7 % 4 {
                0 => assert!(field.catch_up(&cx)),
                1 => field = field.try_clone(&cx).unwrap(),
                2 => assert_eq!(field.population(&cx), rows.iter().map(|byte| u64::from(byte.count_ones())).sum::<u64>()),
                _ => {}
            }
            assert!(case.rows_of(&field) == rows);
        }
    }

    #[test]
    fn settling_finds_the_first_generation_that_recurs_and_the_least_period(
        case in cases(),
        rounds in prop::collection::vec((0..6u64, any::<u64>(), prop_oneof![0..12u64, Just(400)]), 1..5),
    ) {
        // Smaller boards settle sooner.
        let size = Size::new(1 + case.size.width % 53, 1 + case.size.height % 60);
        let case = Case { size, ..case };
        let cx = case.context();
        let mut rows = case.rows();
        let mut field = case.grid(&rows, &cx);
        let after = |rows: &[u8], generations| by_single_steps(rows, size, case.rule, case.edges, generations).0;
        for (generations, seed, limit) in rounds {
            advance(&mut field, generations, &[], &cx);
            rows = by_reference(&rows, size, case.rule, case.edges, generations).0;
            case.edit(&mut field, &mut rows, seed, &cx);
            let mut seen = vec![rows];
            let mut expected = None;
            while expected.is_none() && seen.len() as u64 <= limit {
                let next = after(&seen[seen.len() - 1], 1);
                let from = seen.iter().position(|rows| *rows == next);
                expected = from.map(|from| Settling::Repeats { from: from as u64, period: (seen.len() - from) as u64 });
                seen.push(next);
            }
            let generation = match field.settle(limit, &|_| {}, &cx).unwrap() {
                found @ Settling::Repeats { from, .. } => {
                    assert_eq!(Some(found), expected);
                    from
                }
                Settling::Unsettled { generation } => {
                    assert_eq!(None, expected);
                    generation
                }
                Settling::GivenUp => panic!("the board is small"),
            };
            rows = seen.swap_remove(generation as usize);
            assert!(case.rows_of(&field) == rows);
            assert_eq!(field.population(&cx), rows.iter().map(|byte| u64::from(byte.count_ones())).sum::<u64>());
        }
    }

    #[test]
    fn any_rectangle_is_read_as_the_rows_have_it(case in cases(), corner in any::<[u64; 4]>(), generations in 0..4u64) {
        let (cx, size) = (case.context(), case.size);
        let mut field = case.grid(&case.rows(), &cx);
        advance(&mut field, generations, &[], &cx);
        let (x, y) = (corner[0] % size.width, corner[1] % size.height);
        let rect = Rect::new(x as i64, y as i64, 1 + corner[2] % (size.width - x), 1 + corner[3] % (size.height - y));
        let found = field.rows_in(rect);
        let mut rows = vec![0xff; size.bytes() as usize];
        if case.seed.is_multiple_of(2) {
            field.catch_up(&cx);
        }
        field.read(0, &mut rows).unwrap();
        assert!(rows == by_reference(&case.rows(), size, case.rule, case.edges, generations).0);
        let mut expected = vec![0; found.len()];
        for (across, down) in (0..rect.width).flat_map(|across| (0..rect.height).map(move |down| (across, down))) {
            let was_alive = size.set_cell(&mut rows, x + across, y + down, true) == 0;
            rect.size().set_cell(&mut expected, across, down, was_alive);
        }
        assert!(found == expected);
    }

    /// These runs are long enough for ships to cross tiles, and for cycles to be found and skipped.
    #[test]
    fn long_runs_equal_dense_steps(case in cases(), generations in 100..700u64, gap in select(&[0, 1, 50, 333][..]), slab_rows in 20..120u64) {
        let cx = case.context();
        let rows = case.rows();
        let (expected, occupancy, counts) = by_single_steps(&rows, case.size, case.rule, case.edges, generations);
        let samples = every(gap, generations);
        let counts: Vec<_> = samples.iter().map(|&sample| counts[sample as usize]).collect();

        let (made, tally) = case.pass(&rows, generations, slab_rows, &samples);
        assert!(made == expected);
        assert_eq!((tally.occupancy, &tally.counts), (occupancy, &counts));
        let mut field = case.field(&rows, &cx);
        assert_eq!(advance(&mut field, generations, &samples, &cx), counts);
        let rows = case.rows_of(&field);
        assert!(rows == expected);
        let periods = [tally.cycles.period(case.size.height, generations), field.cycle().map(|cycle| cycle.period)];
        for period in periods.into_iter().flatten() {
            assert!(by_single_steps(&rows, case.size, case.rule, case.edges, period).0 == rows, "{period} is no period");
        }
    }

    #[test]
    fn slabs_of_any_height_give_the_references_board(case in cases(), depth in 1..40u64, slab_rows in prop_oneof![1..9u64, 40..110u64], gap in gaps()) {
        let rows = case.rows();
        let (expected, occupancy, counts) = by_reference(&rows, case.size, case.rule, case.edges, depth);
        let samples = [vec![0], every(gap, depth)].concat();
        let (made, tally) = case.pass(&rows, depth, slab_rows, &samples);
        assert!(made == expected);
        assert_eq!(tally.occupancy, occupancy);
        assert_eq!(tally.counts, samples.iter().map(|&sample| counts[sample as usize]).collect::<Vec<_>>());
    }
}

#[test]
fn only_the_tiles_around_a_glider_are_awake() {
    let case = Case::plain(Size::new(1000, 1000), Edges::Torus);
    let cx = case.context();
    let mut rows = vec![0; case.size.bytes() as usize];
    draw(&mut rows, case.size, GLIDER, [900, 900], 0);
    for place in (20..900).step_by(30) {
        draw(&mut rows, case.size, BLINKER, [place, place + 40], 0);
    }
    let mut field = case.field(&rows, &cx);
    for _ in 0..70 {
        // To read the board in the middle of a step wakes no blinker either.
        advance(&mut field, 3, &[], &cx);
        field.catch_up(&cx);
        advance(&mut field, 9, &[], &cx);
        assert!((1..=4).contains(&field.activity().awake_tiles));
    }
}

#[test]
fn oscillators_of_other_periods_are_skipped_by_their_common_one() {
    let case = Case::plain(Size::new(150, 300), Edges::Dead);
    let cx = case.context();
    let mut rows = vec![0; case.size.bytes() as usize];
    draw(&mut rows, case.size, PENTADECATHLON, [44, 47], 0);
    draw(&mut rows, case.size, FIGURE_EIGHT, [93, 237], 0);
    assert_eq!(case.pass(&rows, 600, 100, &[]).1.cycles.period(300, 600), Some(120));

    let far = 1_000_000_000_000;
    let (expected, _, counts) = by_reference(&rows, case.size, Rule::LIFE, Edges::Dead, far % 120);
    let mut field = case.field(&rows, &cx);
    assert_eq!(advance(&mut field, far, &[far], &cx), counts[counts.len() - 1..]);
    assert!(case.rows_of(&field) == expected);
}

#[test]
fn an_avalanche_moves_only_the_tiles_around_it() {
    let case = Case::plain(Size::new(500, 500), Edges::Torus);
    let cx = case.context();
    let mut rows = vec![0; case.size.bytes() as usize];
    for place in 0..50 * 50 {
        draw(&mut rows, case.size, BLINKER, [place % 50 * 10, place / 50 * 10], 0);
    }
    let mut field = case.grid(&rows, &cx);
    assert_eq!(field.settle(100, &|_| {}, &cx).unwrap(), Settling::Repeats { from: 0, period: 2 });
    advance(&mut field, 4, &[], &cx);
    assert!(field.take_moved().is_none());
    for round in 1..9 {
        field.set_cells(&[(256, 255, true)], &cx);
        assert_eq!(
            field.settle(100, &|_| {}, &cx).unwrap(),
            Settling::Repeats { from: 1, period: 2 },
            "{round}"
        );
        assert_eq!(field.population(&cx), 3 * 50 * 50);
        assert_eq!(field.take_moved().unwrap().len(), 9);
    }
}

#[test]
fn a_map_drops_the_tiles_behind_a_glider_and_sees_it_come_round() {
    let cx = Context::for_test(1, 1 << 20);
    let side = TileAxis::bounded(1001, Topology::Torus.top_and_bottom());
    let mut field = TileField::on_map(TileMap::new(side, side), Rule::LIFE, &cx);
    field.set_cells(&[(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(|(x, y)| (x, y, true)), &cx);
    advance(&mut field, 4004 * 1_000_000_000 + 4 * 500, &[], &cx);
    assert_eq!(field.occupancy().bounds(), Some(Rect::new(500, 500, 3, 3)));
    assert!(field.tiles() < 30);
}

#[test]
fn a_probe_tells_a_soup_from_what_sleeps() {
    let size = Size::new(500, 3000);
    let cx = Context::for_test(1, 1 << 20);
    let share = |rows: &[u8]| {
        let sides = Topology::Torus.left_and_right();
        probe(&Rows(rows, size), size.width, 0..size.height, Rule::LIFE, sides, &cx).unwrap().awake_share()
    };
    assert_eq!(share(&soup_rows(Soup::new(size))), 1.0);
    let mut blinkers = vec![0; size.bytes() as usize];
    for place in 0..50 * 300 {
        draw(&mut blinkers, size, BLINKER, [place % 50 * 10, place / 50 * 10 + 3], 0);
    }
    assert_eq!(share(&blinkers), 0.0);
}
