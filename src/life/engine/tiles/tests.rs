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
            size::Size,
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
            _ => (48 * (random(index + 1) % side.div_ceil(48)) + random(index) / 3 % 25) as i64 - 12,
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
    // A last tile of 1 to 5 cells borrows from the one before.
    let side = || prop_oneof![1 => 1..14u64, 4 => (1..5u64, 0..14u64).prop_map(|(tiles, more)| 48 * tiles + more - 3), 1 => 14..200u64];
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

    fn field(&self, rows: &[u8], cx: &Context) -> TileField {
        let topology = Topology::of(self.edges).unwrap();
        let (sides, ends) = (topology.left_and_right(), topology.top_and_bottom());
        let shape = TileFieldShape { size: self.size, sides, ends, workers: self.threads, counts: true };
        TileField::new(shape, self.rule, rows, 0..self.size.height as usize, cx)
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

fn advance(
    field: &mut TileField,
    rows: &mut [u8],
    generations: u64,
    samples: &[u64],
    cx: &Context,
) -> Vec<Counts> {
    let mut counts = vec![];
    let mut reached = 0;
    while reached < generations {
        reached = field.advance(rows, reached..generations, samples, &mut counts, cx).unwrap();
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
    fn a_field_follows_the_reference_through_legs_of_any_length(
        case in cases(),
        legs in prop::collection::vec((prop_oneof![1..6u64, Just(18), 6..30u64], gaps()), 1..5),
    ) {
        let cx = case.context();
        let mut rows = case.rows();
        let mut field = case.field(&rows, &cx);
        for (generations, gap) in legs {
            let (expected, occupancy, counts) = by_reference(&rows, case.size, case.rule, case.edges, generations);
            let samples = every(gap, generations);
            let found = advance(&mut field, &mut rows, generations, &samples, &cx);
            assert!(rows == expected);
            assert_eq!(field.population(), occupancy.population);
            assert_eq!(found, samples.iter().map(|&sample| counts[sample as usize]).collect::<Vec<_>>());
        }
    }

    /// These runs are long enough for ships to cross tiles, and for cycles to be found and skipped.
    #[test]
    fn long_runs_equal_dense_steps(case in cases(), generations in 100..700u64, gap in select(&[0, 1, 50, 333][..]), slab_rows in 20..120u64) {
        let cx = case.context();
        let mut rows = case.rows();
        let (expected, occupancy, counts) = by_single_steps(&rows, case.size, case.rule, case.edges, generations);
        let samples = every(gap, generations);
        let counts: Vec<_> = samples.iter().map(|&sample| counts[sample as usize]).collect();

        let (made, tally) = case.pass(&rows, generations, slab_rows, &samples);
        assert!(made == expected);
        assert_eq!((tally.occupancy, &tally.counts), (occupancy, &counts));
        let mut field = case.field(&rows, &cx);
        assert_eq!(advance(&mut field, &mut rows, generations, &samples, &cx), counts);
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
        advance(&mut field, &mut rows, 12, &[], &cx);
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
    assert_eq!(advance(&mut field, &mut rows, far, &[far], &cx), counts[counts.len() - 1..]);
    assert!(rows == expected);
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
