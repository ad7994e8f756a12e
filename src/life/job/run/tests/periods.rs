//! `--until-stable` against a table of every board seen.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    time::Duration,
};

use super::{crashes::attempt, *};
use crate::{
    life::model::reference::step_live_cells,
    runtime::storage::faults::{DiskFault, FaultyDisk},
};

/// The first generation that recurs and the period, if they add up to no more than `limit`.
fn first_repeat<T: Clone + Eq + std::hash::Hash>(
    mut board: T,
    limit: u64,
    step: impl Fn(&T) -> T,
) -> Option<(u64, u64)> {
    let mut seen = HashMap::new();
    (0..=limit).find_map(|generation| {
        let next = step(&board);
        seen.insert(std::mem::replace(&mut board, next), generation)
            .map(|earlier| (earlier, generation - earlier))
    })
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn periods_and_statistics_equal_the_references(
        (width, height, seed) in (1..14u64, 1..14u64, 0..1000u64),
        edges in select(&[Edges::Dead, Edges::Torus, Edges::Infinite][..]),
        (max_period, limit) in (select(&[1, 2, 7, 60][..]), select(&[0, 3, 40, 250][..])),
        (depth, threads) in (proptest::option::of(1..9u64), 1..4usize),
    ) {
        let soup = Soup { size: Size::new(width, height), seed, density: 0.35 };
        let rows = soup_rows(soup);
        let found = if edges == Edges::Infinite {
            let alive = |&(x, y): &(i64, i64)| rows[y as usize * soup.size.row_bytes() as usize + x as usize / 8] >> (7 - x % 8) & 1 == 1;
            let cells: BTreeSet<_> = (0..width as i64).flat_map(|x| (0..height as i64).map(move |y| (x, y))).filter(alive).collect();
            first_repeat(cells, limit, |cells| step_live_cells(&cells.iter().copied().collect::<HashSet<_>>(), Rule::LIFE).into_iter().collect())
        } else {
            first_repeat(rows, limit, |rows| by_reference(rows, soup.size, Rule::LIFE, edges, 1).0)
        };
        let found = found.filter(|&(_, period)| period <= max_period);
        let end = found.map_or(limit, |(stable_from, period)| stable_from + period);

        let scene = Scene::new(soup, Rule::LIFE, if edges == Edges::Infinite { Edges::Dead } else { edges }, end);
        let mut job = scene.job();
        (job.input.edges, job.goal, job.max_period, job.depth) = (Some(edges), Some(Goal::Generations(limit)), Some(max_period), depth);
        let summary = run_in(&job, &Context::for_test(threads, 32 << 20)).unwrap();
        assert_eq!((summary.stable_from.zip(summary.period), summary.generation), (found, end));
        if edges == Edges::Infinite {
            assert_eq!(fs::read_to_string(scene.path("stats.csv")).unwrap().lines().count() as u64, end + 2);
        } else {
            scene.assert_finished("out.pbm", &summary, "");
        }
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    /// A glider on a torus comes back after four times the least common multiple of its sides.
    #[test]
    fn without_a_limit_any_period_is_found(
        (width, height, seed) in (9..18u64, 9..18u64, 0..1000u64),
        algorithm in select(&[Algorithm::Auto, Algorithm::Auto, Algorithm::Dense][..]),
        (memory_bytes, way) in (select(&[1 << 20, 32 << 20, 32 << 20][..]), 0..4),
    ) {
        let size = Size::new(width, height);
        let mut rows = soup_rows(Soup { size, seed, density: [0.03, 0.03, 0.3][seed as usize % 3] });
        draw(&mut rows, size, GLIDER, [2, 2], seed);
        let step = |rows: &Vec<u8>| by_reference(rows, size, Rule::LIFE, Edges::Torus, 1).0;
        let (stable_from, period) = first_repeat(rows.clone(), u64::MAX, step).unwrap();

        let scene = Scene::of_rows(rows, size, Rule::LIFE, Edges::Torus, stable_from + period);
        let mut job = Job { goal: None, max_period: Some(u64::MAX), algorithm, ..scene.job() };
        let frames = tempfile::tempdir().unwrap();
        if way == 0 {
            job.checkpoint_every = Some(Duration::from_secs(3600));
        } else if way == 1 {
            job.frames = Some(frames.path().join("{}.pbm"));
            job.frames_every = Every::Multiple(100.try_into().unwrap());
        }
        let summary = run_in(&job, &Context::for_test(1, memory_bytes)).unwrap();
        assert_eq!(summary.stable_from.zip(summary.period), Some((stable_from, period)));
        scene.assert_finished("out.pbm", &summary, "");
        let frames_due = if way == 1 { 1 + (stable_from + period).div_ceil(100) } else { 0 };
        assert_eq!(fs::read_dir(frames.path()).unwrap().count() as u64, frames_due);
    }
}

#[test]
fn a_checkpoint_past_the_first_repeat_does_not_mislead() {
    let scene = Scene::new(Soup::new(Size::new(12, 12)), Rule::LIFE, Edges::Dead, 0);
    let cx = Context::for_test(1, 32 << 20);
    let search = Job { goal: None, max_period: Some(u64::MAX), stats: None, ..scene.job() };
    let undisturbed = run_in(&search, &cx).unwrap();

    // A plain run is killed well after that.
    let every = Some(Duration::ZERO);
    let plain = Job {
        goal: Some(Goal::Generations(5000)),
        max_period: None,
        checkpoint_every: every,
        algorithm: Algorithm::Dense,
        ..search.clone()
    };
    let disk = FaultyDisk::new(scene.folder.path());
    let fault = Some((12 * undisturbed.generation, DiskFault::Crash));
    attempt(&Job { depth: Some(1), ..plain }, &cx, &disk, fault).unwrap_err();
    let saved = Job::new(BoardInput::file(scene.path("out.pbm.checkpoint")));
    assert!(run_in(&saved, &cx).unwrap().generation > undisturbed.generation + 1);

    assert_eq!(run_in(&Job { checkpoint_every: every, ..search }, &cx).unwrap(), undisturbed);
}

#[test]
fn a_ship_with_equal_counts_is_not_taken_for_a_repeat() {
    // Every fourth generation of a ship that flies along its rows has the same count in every row.
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("ship.rle"), "x = 5, y = 4, rule = B3/S23:T20,9\nbo2bo$o$o3bo$4o!").unwrap();
    let mut job = Job::new(BoardInput::file(folder.path().join("ship.rle")));
    for (max_period, period) in [(39, None), (40, Some(40)), (2000, Some(40))] {
        (job.goal, job.max_period) = (Some(Goal::Generations(100)), Some(max_period));
        assert_eq!(run_in(&job, &Context::for_test(1, 32 << 20)).unwrap().period, period);
    }
}
