//! The engine against the reference, under plans that the planner would never pick too.

use std::sync::Mutex;

use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use super::{layout::PanelLayout, *};
use crate::{
    life::{
        engine::{Step, algorithm::Algorithm, bounded::Tuning, pass::*},
        format::input::BoardInput,
        model::{
            board::{Counts, Occupancy},
            cells::RowSource,
            reference::step_rolling,
            rule::Rule,
            size::{Rect, Size},
            soup::Soup,
            topology::{Edges, Seam, Topology},
        },
        simulation::Simulation,
        store::{OldBoard, StoredBoard},
    },
    runtime::context::Context,
    simd::Isa,
};

pub(crate) fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2026),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    }
}

pub(crate) fn soup_rows(soup: Soup) -> Vec<u8> {
    let mut rows = vec![0; soup.size.bytes() as usize];
    soup.read(0, &mut rows).unwrap();
    rows
}

/// The last board and its occupancy, and the counts of every generation from 0.
type History = (Vec<u8>, Occupancy, Vec<Counts>);

pub(crate) fn by_reference(rows: &[u8], size: Size, rule: Rule, edges: Edges, generations: u64) -> History {
    history_of(rows, size, generations, |grid| step_rolling(grid, rule, edges))
}

pub(crate) fn history_of(
    rows: &[u8],
    size: Size,
    generations: u64,
    step: impl Fn(&mut [Vec<bool>]),
) -> History {
    let unpack = |row: &[u8]| (0..size.width as usize).map(|x| row[x / 8] >> (7 - x % 8) & 1 == 1).collect();
    let mut grid: Vec<Vec<bool>> = rows.chunks(size.row_bytes() as usize).map(unpack).collect();
    let mut counts = vec![];
    for generation in 0..=generations {
        let before = grid.concat();
        if generation > 0 {
            step(&mut grid);
        }
        let count = |wanted: fn(bool, bool) -> bool| {
            before.iter().zip(grid.iter().flatten()).filter(|&(&before, &now)| wanted(before, now)).count()
                as u64
        };
        let (births, deaths) = (count(|before, now| now && !before), count(|before, now| before && !now));
        counts.push(Counts { population: count(|_, now| now), births, deaths, signature: 0 });
    }
    let mut occupancy = Occupancy::default();
    for (row, y) in grid.iter().zip(0..) {
        row.iter()
            .zip(0..)
            .filter(|(alive, _)| **alive)
            .for_each(|(_, x)| occupancy.merge(Occupancy::of(1, x..x + 1, y..y + 1)));
    }
    let pack =
        |cells: &[bool]| cells.iter().zip(0..).map(|(&alive, bit)| u8::from(alive) << (7 - bit)).sum::<u8>();
    (grid.iter().flat_map(|row| row.chunks(8).map(pack)).collect(), occupancy, counts)
}

/// The board after one pass of `method` over all of `source`, and its tally.
pub(crate) fn after_pass(
    mut method: impl PassMethod,
    pass: &Pass,
    source: &Wrapped,
    cx: &Context,
) -> (Vec<u8>, Tally) {
    let mut made = vec![0xaa; source.size.bytes() as usize];
    let store = SharedRows::new(&mut made, 0, source.size.row_bytes() as usize);
    let write = |first_row, rows: &[u8]| {
        store.write(first_row, rows);
        Ok(())
    };
    let tally = method.advance(0..source.size.height, pass, source, &write, cx).unwrap();
    (made, tally)
}

#[derive(Debug, Clone)]
struct Case {
    isa: Isa,
    soup: Soup,
    rule: Rule,
    plan: DensePlan,
}

fn cases(
    isas: Vec<Isa>,
    depths: impl Strategy<Value = u64>,
    vectors: &'static [usize],
    most_cells: u64,
) -> impl Strategy<Value = Case> {
    let rule = prop_oneof![3 => Just(Rule::LIFE), 1 => any::<u64>().prop_map(Rule::tangled), 1 => any::<(u16, u16)>().prop_map(|(b, s)| Rule::from_masks(b, s))];
    let board =
        (select(isas), 0..13u64, -9..=9i64, 0..1000u64, rule, select(&[Edges::Dead, Edges::Torus][..]));
    let plan = (
        depths,
        select(vectors),
        1..40usize,
        1..4usize,
        1..5usize,
        1..9usize,
        1..50u64,
        any::<(bool, bool)>(),
    );
    (board, plan).prop_map(
        move |(
            (isa, border, beside, seed, rule, edges),
            (depth, vectors, most_strips, streams, step_pairs, block_pairs, slab_rows, ends),
        )| {
            let (lanes, panel, halo) =
                (isa.lanes() as i64, (isa.lanes() * vectors) as i64, 8 * depth.div_ceil(8) as i64);
            let borders = [
                1,
                8,
                64,
                lanes,
                panel / 4,
                panel / 3,
                panel / 2 - 2 * halo,
                panel - 2 * halo,
                panel,
                2 * panel - 4 * halo,
                2 * panel - 2 * halo,
                5 * panel / 2,
            ];
            let width = borders.get(border as usize).map_or(panel, |border| (border + beside).max(1)) as u64;
            let height = 1 + seed % (most_cells / width).clamp(9, 500);
            let soup = Soup {
                size: Size::new(width, height),
                seed,
                density: if seed % 7 == 0 { 0.02 } else { 0.4 },
            };
            let topology = Topology::of(edges).unwrap();
            let (ordered_source, ordered_sink) = ends;
            let ends = Ends { ordered_source, ordered_sink, least_lead_rows: seed % 5, holds_halos: false };
            let request = Request { ends, ..Request::for_test(soup.size, topology, isa.lanes(), 3) };
            let most_strips = if depth == 0 { 1 } else { most_strips };
            let sides = topology.left_and_right();
            let plan = DensePlan {
                layout: PanelLayout::new(width, sides, depth, isa.lanes(), vectors, most_strips).unwrap(),
                step_pairs,
                block_rows: 2 * block_pairs,
                streams,
                shares_panels: streams < 3,
                slab_rows,
                ..request.smallest(depth)
            };
            Case { isa, soup, rule, plan }
        },
    )
}

/// The same as [`by_reference`], from passes of one generation. It is quick enough for deep and wide plans.
pub(crate) fn by_single_steps(
    rows: &[u8],
    size: Size,
    rule: Rule,
    edges: Edges,
    generations: u64,
) -> History {
    let cx = Context::for_test(1, 1 << 30);
    let mut input = BoardInput::rows(size, rows);
    (input.rule, input.edges) = (Some(rule.to_string()), Some(edges));
    let mut board = Simulation::new(
        StoredBoard::new(
            input.open(&cx).unwrap().0,
            Tuning { depth: Some(1), algorithm: Algorithm::Dense },
            OldBoard::Kept,
            &cx,
        ),
        &cx,
    );
    let mut counts = vec![];
    for generation in 0..generations {
        let samples = board.pass(Step::plain(1, &[0, 1][usize::from(generation > 0)..])).unwrap();
        counts.extend(samples.into_iter().map(|(_, counts)| Counts { signature: 0, ..counts }));
    }
    let rows = board.rows(Rect::new(0, 0, size.width, size.height)).unwrap();
    let (_, occupancy, _) = by_reference(&rows, size, rule, edges, 0);
    (rows, occupancy, counts)
}

fn check(case: Case, truth: fn(&[u8], Size, Rule, Edges, u64) -> History) {
    let Case { isa, soup, rule, plan } = case;
    let Request { size, topology, ends: Ends { ordered_source, ordered_sink, .. }, .. } = plan.request;
    let depth = plan.depth;
    let mut cx = Context::for_test(3, 1 << 30);
    cx.isa = isa;
    let samples: Vec<u64> = (0..=depth).filter(|generation| soup.seed >> (generation % 4) & 1 == 1).collect();
    let pass = Pass { rule, samples: &samples, takes_occupancy: true, on_rows: &|_| {} };

    let (source, made) = (
        Wrapped { source: &soup, size, seam: topology.top_and_bottom() },
        Mutex::new(vec![0xaa; size.bytes() as usize]),
    );
    let write = |first_row: u64, rows: &[u8]| {
        made.lock().unwrap()[(first_row * size.row_bytes()) as usize..][..rows.len()].copy_from_slice(rows);
        Ok(())
    };
    let (mut next_read, mut next_written) = (-(depth as i64), 0);
    let mut read_in_order = |first_row: i64, rows: &mut [u8]| {
        assert_eq!(first_row, next_read);
        next_read += rows.len() as i64 / size.row_bytes() as i64;
        source.read(first_row, rows)
    };
    let mut write_in_order = |slab: Slab| {
        assert_eq!(std::mem::replace(&mut next_written, slab.rows.end), slab.rows.start);
        write(slab.rows.start, slab.bytes)
    };
    let from =
        if ordered_source { SlabSource::InOrder(&mut read_in_order) } else { SlabSource::Anywhere(&source) };
    let to = if ordered_sink { SlabSink::InOrder(&mut write_in_order) } else { SlabSink::Anywhere(&write) };
    let tally = advance_between(
        &mut Dense::new(plan, size, &cx).unwrap(),
        0..size.height,
        u64::MAX,
        &pass,
        from,
        to,
        &cx,
    )
    .unwrap();

    let (rows, occupancy, counts) = truth(&soup_rows(soup), size, rule, topology.edges(), depth);
    assert!(made.into_inner().unwrap() == rows, "wrong cells under {plan:?}");
    assert_eq!(tally.occupancy, occupancy);
    for (&generation, &found) in samples.iter().zip(&tally.counts) {
        assert_eq!(
            Counts { signature: 0, ..found },
            counts[generation as usize],
            "generation {generation} under {plan:?}"
        );
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_plan_gives_the_references_board_and_counts(case in cases(Isa::available(), 0..24u64, &[16, 24, 40], 60_000)) {
        check(case, by_reference);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn deep_and_wide_plans_equal_single_steps(case in cases(Isa::available(), 24..400u64, &[24, 64, 136, 192], 1_000_000)) {
        check(case, by_single_steps);
    }
}

proptest! {
    #![proptest_config(seeded(3))]

    /// The simulation of AVX-512 would take minutes at this size.
    #[test]
    fn the_deepest_and_widest_plan_equals_single_steps(case in cases(Isa::detected(), Just(1024), &[192], 500_000)) {
        let plan = DensePlan { streams: case.plan.streams.min(2), shares_panels: true, ..case.plan };
        check(Case { plan, ..case }, by_single_steps);
    }
}

#[test]
fn a_torus_in_one_panel_meets_itself_wherever_its_strips_end() {
    for isa in Isa::available() {
        for strip_lanes in [1, 2, 64, 65, 66, isa.lanes() as u64] {
            for last_vector in [0, 1, 14, 15] {
                let width = 16 * (strip_lanes - 1) + last_vector + 1;
                let soup = Soup { seed: width, ..Soup::new(Size::new(width, 13)) };
                let request = Request::for_test(soup.size, Topology::Torus, isa.lanes(), 1);
                let layout = PanelLayout::new(width, Seam::Joined, 5, isa.lanes(), 16, 3).unwrap();
                assert!(layout.wraps());
                let plan = DensePlan { layout, ..request.smallest(5) };
                check(Case { isa, soup, rule: Rule::LIFE, plan }, by_reference);
            }
        }
    }
}

#[test]
fn bands_that_change_hands_lose_no_row_and_count_none_twice() {
    // With one thread, the first stream finishes its band before the others start, and takes over theirs.
    for (edges, depth) in [(Edges::Dead, 5), (Edges::Torus, 12)] {
        let (soup, cx) = (Soup::new(Size::new(70, 2001)), Context::for_test(1, 1 << 30));
        let (size, topology) = (soup.size, Topology::of(edges).unwrap());
        let request = Request::for_test(size, topology, cx.isa.lanes(), 1);
        let layout = PanelLayout::new(70, topology.left_and_right(), depth, cx.isa.lanes(), 16, 2).unwrap();
        let plan = DensePlan { layout, streams: 3, block_rows: 6, ..request.smallest(depth) };
        let pass = Pass { rule: Rule::LIFE, samples: &[1, depth], takes_occupancy: true, on_rows: &|_| {} };
        let source = Wrapped { source: &soup, size, seam: topology.top_and_bottom() };
        let (made, tally) = after_pass(Dense::new(plan, size, &cx).unwrap(), &pass, &source, &cx);
        let (rows, occupancy, counts) = by_reference(&soup_rows(soup), size, Rule::LIFE, edges, depth);
        assert!(made == rows && tally.occupancy == occupancy);
        assert_eq!(
            [tally.counts[0].births, tally.counts[1].births],
            [counts[1].births, counts[depth as usize].births]
        );
    }
}
