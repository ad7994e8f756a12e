//! Whole jobs and simulations with chance, which no shortcut for a board without it may touch.

use std::{cell::Cell, time::Duration};

use super::{
    algorithms::{WAYS, Way, run_one_way},
    crashes::finishes_after_every_change,
    topologies::{bounded_topologies, rules},
    *,
};
use crate::life::{
    engine::dense::chance::tests::chances,
    model::{chance::Chance, reference::step_with_chance, size::Rect},
    simulation::Simulation,
};

fn scene_with(
    chance: Chance,
    topology: Topology,
    rows: Vec<u8>,
    size: Size,
    rule: Rule,
    generations: u64,
) -> Scene {
    let mut scene = Scene::on(topology, rows, size, rule, 0);
    let generation = Cell::new(0);
    (scene.rows, scene.occupancy, scene.counts) = history_of(&scene.first_rows, size, generations, |grid| {
        let from = generation.replace(generation.get() + 1);
        step_with_chance(grid, chance, from, |grid| topologies::step(grid, rule, topology));
    });
    scene.meta = Meta { chance: Some(chance), generation: generations, ..scene.meta };
    scene
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn every_topology_gives_the_references_files_in_every_way(
        (width, height) in prop_oneof![(1..9u64, 1..9u64), (55..140u64, 1..140u64), (505..520u64, 1..20u64), (1..9u64, 1300..1400u64)],
        (generations, seed, rule, chance) in (1..25u64, any::<u64>(), rules(), chances()),
        topology in prop_oneof![1 => select(&[Topology::Walled, Topology::Torus][..]), 3 => bounded_topologies()],
        (way, isa, threads) in (select(&WAYS[..]), select(Isa::available()), 1..4usize),
        (depth, memory_bytes) in (proptest::option::of(1..30u64), select(&[1 << 20, 64 << 20][..])),
    ) {
        let size = Size::new(width, if topology == Topology::Sphere { width.min(140) } else { height });
        let size = if topology == Topology::Sphere { Size::new(size.height, size.height) } else { size };
        let topology = topology.on_board(size.width, size.height).unwrap();
        let scene = scene_with(chance, topology, soup_rows(Soup { size, seed, density: 0.35 }), size, rule, generations);
        let way = match way {
            Way::InPlace | Way::Ranks(_) if topology.joins_far_rows() => Way::Files,
            way => way,
        };
        let mut cx = Context::for_test(threads, if let Way::Frames = way { 64 << 20 } else { memory_bytes });
        cx.isa = isa;
        let (summary, board) = run_one_way(&scene, Job { depth, ..scene.job() }, way, &cx);
        scene.assert_finished(board, &summary, "");
    }
}

#[test]
fn a_run_goes_on_after_a_crash_at_any_write() {
    let (size, chance) = (Size::new(203, 40), Chance { update_rate: 0.7, noise: 0.01, noise_seed: 5 });
    let scene = scene_with(chance, Topology::Torus, soup_rows(Soup::new(size)), size, Rule::LIFE, 7);
    let job = Job { depth: Some(3), goal: Some(Goal::Until(7)), ..scene.job() };
    let cx = &Context::for_test(2, 1 << 20);
    let in_place = Job { in_place: true, output: None, ..job.clone() };
    assert!(finishes_after_every_change(&scene, &in_place, cx, || {}) > 15);
    let with_checkpoints = Job { checkpoint_every: Some(Duration::ZERO), ..job };
    assert!(finishes_after_every_change(&scene, &with_checkpoints, cx, || {}) > 15);
}

#[test]
fn a_board_that_is_empty_or_stands_still_is_not_skipped() {
    // A noise this rare leaves the board as it is for thousands of generations.
    let (size, generations) = (Size::new(12, 10), 20_000);
    let chance = Chance { noise: 1e-6, ..Chance::default() };
    let mut input = BoardInput::rows(size, vec![0; size.bytes() as usize]);
    (input.rule, input.noise) = (Some("B/S012345678".into()), Some(chance.noise));
    let mut stepped = Simulation::open(&input, &Resources::default()).unwrap();
    for _ in 0..generations {
        stepped.advance(1).unwrap();
    }
    let population = stepped.population().unwrap();
    assert!(population > 0);
    for depth in [None, Some(7)] {
        let job = Job { goal: Some(Goal::Generations(generations)), depth, ..Job::new(input.clone()) };
        let summary = run_in(&job, &Context::for_test(2, 64 << 20)).unwrap();
        assert_eq!((summary.population, summary.bounds), (population, stepped.bounds().unwrap()));
    }
}

#[test]
fn a_few_cells_on_a_large_board_meet_noise_everywhere() {
    let size = Size::new(4000, 3000);
    let mut rows = vec![0; size.bytes() as usize];
    size.set_cell(&mut rows, 5, 5, true);
    let mut sparse = BoardInput::cells([(5, 5)]);
    sparse.size = Some(size);
    let [from_rows, from_cells] = [BoardInput::rows(size, rows), sparse].map(|mut input| {
        input.noise = Some(1e-3);
        let mut board = Simulation::open(&input, &Resources::default()).unwrap();
        board.advance(2).unwrap();
        // An edit and a copy keep the chance.
        board.set_cells([(0, 0, true)]).unwrap();
        let mut copy = board.try_clone().unwrap();
        copy.advance(1).unwrap();
        assert!(copy.population().unwrap().abs_diff(12_000) < 600);
        assert!(copy.settle(Some(5)).unwrap_err().to_string().contains("`noise` = 0.001"));
        copy.rows(Rect::new(0, 0, size.width, size.height)).unwrap()
    });
    assert!(from_rows == from_cells);
}

#[test]
fn a_large_board_is_the_same_in_any_memory_on_any_threads() {
    let folder = tempfile::tempdir().unwrap();
    for edges in [Edges::Torus, Edges::CrossSurface] {
        let mut job = Job::new(BoardInput::soup(Soup::new(Size::new(3001, 1500))));
        (job.input.edges, job.input.update_rate, job.input.noise) = (Some(edges), Some(0.9), Some(1e-4));
        (job.goal, job.output) = (Some(Goal::Generations(9)), Some(folder.path().join("out.pbm")));
        let least_bytes = if edges == Edges::Torus { 700 << 10 } else { 4 << 20 };
        let [one, other] = [(1, least_bytes), (3, 64 << 20)].map(|(threads, memory_bytes)| {
            let summary = run_in(&job, &Context::for_test(threads, memory_bytes)).unwrap();
            assert_eq!(summary.last_pass.threads, threads);
            fs::read(folder.path().join("out.pbm")).unwrap()
        });
        assert!(one == other);
    }
}
