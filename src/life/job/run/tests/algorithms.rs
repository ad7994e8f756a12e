//! Whole jobs that change their algorithm from pass to pass, and jobs that skip to their end.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use super::{ranks::run_shared, *};
use crate::{Monitor, Progress};

#[derive(Debug, Clone, Copy)]
pub(super) enum Way {
    Files,
    Streams,
    InPlace,
    Checkpoints,
    Frames,
    Ranks(usize),
}

/// Runs the scene's job in one way, and returns its summary and the name of its board.
pub(super) fn run_one_way(scene: &Scene, mut job: Job, way: Way, cx: &Context) -> (Summary, &'static str) {
    let frames = tempfile::tempdir().unwrap();
    match way {
        Way::Files => {}
        Way::Streams => gzip(&scene.path("in.pbm")),
        Way::InPlace => (job.in_place, job.output) = (true, None),
        Way::Checkpoints => job.checkpoint_every = Some(Duration::from_secs(3600)),
        Way::Frames => {
            job.frames = Some(frames.path().join("{}.pbm"));
            job.frames_every = Every::Multiple((1 + scene.meta.generation / 3).try_into().unwrap());
        }
        Way::Ranks(ranks) => {
            let mut summaries = run_shared(&job, ranks, |_, own| own.algorithm_seed = cx.algorithm_seed);
            return (summaries.pop().unwrap().unwrap(), "out.pbm");
        }
    }
    (run_in(&job, cx).unwrap(), if job.in_place { "in.pbm" } else { "out.pbm" })
}

pub(super) const WAYS: [Way; 7] =
    [Way::Files, Way::Streams, Way::InPlace, Way::Checkpoints, Way::Frames, Way::Ranks(2), Way::Ranks(5)];

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn no_file_depends_on_the_algorithms(
        (width, height, generations, seed) in (1..160u64, 1..200u64, 1..120u64, any::<u64>()),
        rule in select(&["B3/S23", "B3/S23", "B3/S23", "B0123478/S01234678", "B1/S1", "B2/S"][..]),
        edges in select(&[Edges::Dead, Edges::Torus][..]),
        algorithm in select(&[None, None, None, Some(Algorithm::Auto), Some(Algorithm::Tiles)][..]),
        (way, isa, threads) in (select(&WAYS[..]), select(Isa::available()), 1..4usize),
        // The least leaves no space for a board between passes.
        memory_bytes in select(&[1 << 20, 64 << 20][..]),
    ) {
        let size = Size::new(width, height);
        let scene = Scene::of_rows(scattered(size, seed), size, rule.parse().unwrap(), edges, generations);
        let mut cx = Context::for_test(threads, if let Way::Frames = way { 64 << 20 } else { memory_bytes });
        cx.isa = isa;
        cx.algorithm_seed = algorithm.is_none().then_some(seed);
        let job = Job { algorithm: algorithm.unwrap_or_default(), ..scene.job() };
        let (summary, board) = run_one_way(&scene, job, way, &cx);
        scene.assert_finished(board, &summary, "");
    }
}

#[test]
fn slabs_that_are_cut_by_the_memory_meet_exactly() {
    let size = Size::new(4001, 1500);
    let folder = tempfile::tempdir().unwrap();
    for (edges, name, output_bytes) in [(Edges::Dead, "out.pbm", 0), (Edges::Torus, "out.pbm.gz", GZIP_BYTES)]
    {
        let mut job = Job::new(BoardInput::rows(size, scattered(size, 3)));
        job.input.edges = Some(edges);
        job.goal = Some(Goal::Generations(250));
        job.output = Some(folder.path().join(name));
        let [dense, tiles] = [(Algorithm::Dense, 64 << 20), (Algorithm::Tiles, (1 << 20) + output_bytes)]
            .map(|(algorithm, memory_bytes)| {
                let summary =
                    run_in(&Job { algorithm, ..job.clone() }, &Context::for_test(2, memory_bytes)).unwrap();
                assert_eq!(summary.last_pass.algorithm, algorithm);
                let mut written = vec![];
                let mut input =
                    io::Input::open(&folder.path().join(name), &Context::for_test(1, 64 << 20)).unwrap();
                std::io::Read::read_to_end(&mut input, &mut written).unwrap();
                (summary, written)
            });
        assert!(dense == tiles);
    }
}

/// Without skipping, none of these would end.
#[test]
fn oscillators_skip_to_the_end_in_every_way() {
    const FAR: u64 = 1_000_000_000_000;
    let size = Size::new(100, 150);
    let mut rows = vec![0; size.bytes() as usize];
    draw(&mut rows, size, PENTADECATHLON, [44, 73], 0);
    draw(&mut rows, size, FIGURE_EIGHT, [95, 146], 0);
    let mut scene = Scene::of_rows(rows, size, Rule::LIFE, Edges::Torus, FAR % 120);
    scene.meta.generation = FAR;
    for (way, memory_bytes) in WAYS.into_iter().flat_map(|way| [(way, 1 << 20), (way, 64 << 20)]) {
        scene.reset();
        let job = Job { stats_every: Every::Multiple((FAR / 4).try_into().unwrap()), ..scene.job() };
        let (_, board) = run_one_way(&scene, job, way, &Context::for_test(2, memory_bytes));
        assert!(fs::read(scene.path(board)).unwrap() == scene.expected_file(true), "{way:?}");
        let Counts { population, births, deaths, .. } = scene.counts[(FAR % 120) as usize];
        let last_row = format!("{FAR},{population},{},{births},{deaths}", population as f64 / 15000.0);
        assert_eq!(
            fs::read_to_string(scene.path("stats.csv")).unwrap().lines().nth(5),
            Some(&*last_row),
            "{way:?}"
        );
    }
}

#[test]
fn a_board_full_of_oscillators_skips_too() {
    let size = Size::new(400, 400);
    let mut rows = vec![0; size.bytes() as usize];
    for place in 0..20 * 20 {
        draw(&mut rows, size, PENTADECATHLON, [place % 20 * 20 + 5, place / 20 * 20 + 8], 0);
    }
    let population_at = |generations| {
        let job = Job {
            goal: Some(Goal::Generations(generations)),
            ..Job::new(BoardInput::rows(size, rows.clone()))
        };
        run_in(&job, &Context::for_test(1, 64 << 20)).unwrap().population
    };
    assert_eq!(population_at(15_000_000_000_004), population_at(4));
}

#[derive(Default)]
struct Listener(Mutex<Vec<Progress>>);

impl Monitor for Listener {
    fn progress(&self, progress: Progress) {
        self.0.lock().unwrap().push(progress);
    }
}

/// The summary of a torus, and all that was heard of its progress.
fn listen_to(rows: Vec<u8>, size: Size, rule: &str, generations: u64) -> (Summary, Vec<Progress>) {
    let mut job = Job::new(BoardInput::rows(size, rows));
    job.input.rule = Some(rule.into());
    job.input.edges = Some(Edges::Torus);
    job.goal = Some(Goal::Generations(generations));
    job.depth = Some(120);
    let listener = Arc::new(Listener::default());
    let resources = Resources { monitor: Some(listener.clone()), threads: 1, ..Resources::default() };
    let summary = run(&job, &resources).unwrap();
    (summary, listener.0.lock().unwrap().clone())
}

#[test]
fn auto_follows_activity_down_and_up() {
    let size = Size::new(1024, 1024);
    let (ash, heard) = listen_to(soup_rows(Soup::new(size)), size, "B3/S23", 9000);
    assert_eq!(ash.last_pass.algorithm, Algorithm::Tiles);
    let last = heard.iter().rfind(|progress| progress.generation.is_some()).unwrap();
    assert_eq!(last.generation, Some(9000));
    assert!(last.awake_share.unwrap() < 0.2 && last.population.unwrap().abs_diff(ash.population) < 1000);
    assert!(heard.iter().all(|progress| progress.generation > Some(600) || progress.population.is_none()));

    let mut seed = vec![0; size.bytes() as usize];
    draw(&mut seed, size, "oo/o.o", [500, 500], 0);
    let (explosion, heard) = listen_to(seed, size, "B2/S", 1800);
    assert!(heard.iter().any(|progress| progress.population.is_some()));
    assert_eq!(explosion.last_pass.algorithm, Algorithm::Dense);
}
