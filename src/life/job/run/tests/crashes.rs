//! Stops a run at each of its writes, syncs and renames in turn, and then the recovery too. Each time the
//! same job, repeated, must give the reference's files.

use std::{sync::Arc, time::Duration};

use super::*;
use crate::{
    ErrorKind,
    runtime::{
        splitmix::split_mix,
        storage::faults::{DiskFault, FaultyDisk, fault_places},
    },
};

pub(super) fn attempt(
    job: &Job,
    cx: &Context,
    disk: &Arc<FaultyDisk>,
    fault: Option<(u64, DiskFault)>,
) -> Result<Summary> {
    let mut cx = cx.clone();
    cx.set_storage(disk.clone());
    disk.arm(fault);
    run_in(job, &cx)
}

/// Calls `check` with the result of the repeated job, for each place of a first fault. Returns their number.
fn at_every_change(
    scene: &Scene,
    job: &Job,
    cx: &Context,
    between: impl Fn(),
    check: impl Fn(&Summary, &str),
) -> u64 {
    for at in fault_places() {
        for (round, fault) in
            [DiskFault::Crash, DiskFault::Crash, DiskFault::DiskFull].into_iter().enumerate()
        {
            scene.reset();
            let (mut disk, seed) = (FaultyDisk::new(scene.folder.path()), 3 * at + round as u64);
            let first = attempt(job, cx, &disk, Some((at, fault)));
            if !disk.has_struck() {
                check(&first.unwrap(), "undisturbed");
                return at;
            }
            if let DiskFault::DiskFull = fault {
                assert!(first.unwrap_err().to_string().contains("No space left"), "change {at}");
            }
            // A power cut; or a kill, which loses nothing until the power fails during the recovery.
            if round == 0 {
                disk = disk.cut_power(seed);
            }
            between();
            for again in 0..2 {
                let second = attempt(job, cx, &disk, Some((split_mix(seed, again) % 9, DiskFault::Crash)));
                assert!(disk.has_struck() || second.is_ok(), "{second:?} after {fault:?} at change {at}");
                disk = disk.cut_power(split_mix(seed, 9 + again));
                between();
            }
            let when = format!("after {fault:?} at change {at}, round {round}");
            check(&attempt(job, cx, &disk, None).unwrap_or_else(|error| panic!("{error} {when}")), &when);
            disk.cut_power(seed);
            check(&run_in(job, cx).unwrap(), &when);
        }
    }
    unreachable!()
}

/// The same for a job that must end with the scene's files.
pub(super) fn finishes_after_every_change(scene: &Scene, job: &Job, cx: &Context, between: impl Fn()) -> u64 {
    let board = if job.in_place { "in.pbm" } else { "out.pbm" };
    at_every_change(scene, job, cx, between, |summary, when| scene.assert_finished(board, summary, when))
}

/// A job in place, and a context with so little memory that each pass takes several slabs.
fn in_place(scene: &Scene) -> (Job, Context) {
    let mut job = scene.job();
    (job.in_place, job.output, job.depth, job.goal) =
        (true, None, Some(3), Some(Goal::Until(scene.meta.generation)));
    let mut cx = Context::for_test(2, 200 << 10);
    cx.isa = Isa::available()[0];
    (job, cx)
}

fn info(path: PathBuf) -> Result<Summary> {
    let mut job = Job::new(BoardInput::file(path));
    job.goal = Some(Goal::Generations(0));
    run_in(&job, &Context::for_test(1, 1 << 24))
}

fn in_place_survives(topology: Topology) {
    let size = Size::new(2003, 400);
    let scene = Scene::on(topology, soup_rows(Soup::new(size)), size, Rule::LIFE, 7);
    let (job, cx) = in_place(&scene);
    let whole_or_refused = || match info(scene.path("in.pbm")) {
        Ok(summary) => assert_eq!(summary.population, scene.counts[summary.generation as usize].population),
        Err(error) => assert!(error.to_string().contains("Job::in_place"), "{error}"),
    };
    let changes = finishes_after_every_change(&scene, &job, &cx, whole_or_refused);
    assert!(changes > 60, "only {changes} changes: the passes should take several slabs each");
}

#[test]
fn in_place_with_dead_edges() {
    in_place_survives(Topology::Walled);
}

#[test]
fn in_place_on_a_torus() {
    in_place_survives(Topology::Torus);
}

#[test]
fn in_place_on_a_shifted_torus() {
    in_place_survives(Topology::Shifted(crate::life::model::topology::Side::Width, -77));
}

#[test]
fn in_place_on_a_torus_lower_than_the_depth() {
    let scene = Scene::new(Soup::new(Size::new(9, 2)), "B1/S25".parse().unwrap(), Edges::Torus, 7);
    let (job, cx) = in_place(&scene);
    finishes_after_every_change(&scene, &job, &cx, || {});
}

#[test]
fn in_place_in_tiles_and_changing_between_algorithms() {
    let size = Size::new(1003, 300);
    for (edges, algorithm_seed) in [(Edges::Dead, None), (Edges::Torus, Some(4))] {
        let scene = Scene::of_rows(scattered(size, 1), size, Rule::LIFE, edges, 20);
        let (mut job, mut cx) = in_place(&scene);
        job.algorithm = Algorithm::Tiles;
        job.depth = Some(12);
        cx.algorithm_seed = algorithm_seed;
        assert!(finishes_after_every_change(&scene, &job, &cx, || {}) > 30);
    }
}

#[test]
fn in_place_with_a_copy_in_memory() {
    // Statistics end a pass after 4096 generations, so the board is saved twice.
    let scene = Scene::new(Soup::new(Size::new(21, 9)), Rule::LIFE, Edges::Torus, 4200);
    let job = Job { depth: None, ..in_place(&scene).0 };
    let changes = finishes_after_every_change(&scene, &job, &Context::for_test(1, 64 << 20), || {});
    assert!(changes < 50, "{changes} changes: the board should be saved only twice");
}

#[test]
fn a_pass_in_tiles_that_is_too_deep_for_the_dense_method_is_finished() {
    let size = Size::new(64, 60_000);
    let mut scene = Scene::of_rows(vec![0; size.bytes() as usize], size, Rule::LIFE, Edges::Torus, 0);
    draw(&mut scene.first_rows, size, GLIDER, [5, 58_000], 0);
    draw(&mut scene.rows, size, GLIDER, [5 + 5000, 58_000 + 5000], 0);
    scene.meta.generation = 20_000;
    let job = Job { algorithm: Algorithm::Tiles, depth: None, stats: None, ..in_place(&scene).0 };
    let cx = Context::for_test(1, 2 << 20);
    let deep_record_at = |change| {
        scene.reset();
        attempt(&job, &cx, &FaultyDisk::new(scene.folder.path()), Some((change, DiskFault::Crash)))
            .unwrap_err();
        let journal = fs::read(scene.path("in.pbm.journal")).ok()?;
        let records = memchr::memmem::find_iter(&journal, b"{\"generations\"").filter_map(|at| {
            serde_json::Deserializer::from_slice(&journal[at..]).into_iter::<serde_json::Value>().next()?.ok()
        });
        let starts: Vec<_> = records
            .map(|record| (record["pass"]["depth"].as_u64(), record["board"]["generation"].as_u64()))
            .collect();
        starts.iter().all(|&(depth, _)| depth > Some(4096)).then_some(starts.first()?.1?)
    };
    let generation = (10..).step_by(3).find_map(deep_record_at).unwrap();

    let summary = run_in(&Job { algorithm: Algorithm::Auto, ..job }, &cx).unwrap();
    assert!(fs::read(scene.path("in.pbm")).unwrap() == scene.expected_file(true));
    assert!(
        summary.cell_updates < ((20_000 - generation) * size.cells()) as f64,
        "only the rest is its work"
    );
}

#[test]
fn checkpoints_while_the_algorithm_changes() {
    let size = Size::new(131, 100);
    for (edges, memory_bytes) in [(Edges::Dead, 64 << 20), (Edges::Torus, 1 << 20)] {
        let scene = Scene::of_rows(scattered(size, 2), size, Rule::LIFE, edges, 3);
        let mut cx = Context::for_test(1, memory_bytes);
        cx.algorithm_seed = Some(memory_bytes);
        finishes_after_every_change(&scene, &with_checkpoints(scene.job()), &cx, || {});
    }
}

pub(super) fn with_checkpoints(mut job: Job) -> Job {
    (job.depth, job.resume, job.checkpoint_every) = (Some(1), true, Some(Duration::ZERO));
    job
}

#[test]
fn checkpoints_from_memory_and_from_disk() {
    for (edges, memory_bytes) in [(Edges::Dead, 64 << 20), (Edges::Torus, 1 << 20)] {
        let scene = Scene::new(Soup::new(Size::new(131, 40)), Rule::LIFE, edges, 4);
        let (job, cx) = (with_checkpoints(scene.job()), Context::for_test(1, memory_bytes));
        let absent_or_whole = || {
            assert!(
                fs::read(scene.path("out.pbm")).ok().is_none_or(|bytes| bytes == scene.expected_file(true))
            )
        };
        assert!(finishes_after_every_change(&scene, &job, &cx, absent_or_whole) > 30);
    }
}

#[test]
fn a_last_pass_that_goes_straight_to_the_output() {
    for memory_bytes in checkpoints::BUDGETS {
        let (scene, job) = checkpoints::resumable(Edges::Torus);
        assert!(finishes_after_every_change(&scene, &job, &Context::for_test(1, memory_bytes), || {}) > 10);
    }
}

#[test]
fn checkpoints_on_the_infinite_plane() {
    let scene = Scene::new(Soup::new(Size::new(20, 20)), Rule::LIFE, Edges::Dead, 0);
    let (mut job, cx) = (scene.job(), Context::for_test(1, 16 << 20));
    (job.input.edges, job.goal, job.output) =
        (Some(Edges::Infinite), Some(Goal::Generations(30)), Some(scene.path("out.lif")));
    // Frames end a pass, so there is a checkpoint for each.
    let frames = tempfile::tempdir().unwrap();
    (job.frames, job.frames_every) =
        (Some(frames.path().join("{}.rle")), Every::Multiple(12.try_into().unwrap()));
    let files = || {
        (scene.names(), ["out.lif", "stats.csv"].map(|name| fs::read_to_string(scene.path(name)).unwrap()))
    };
    run_in(&job, &cx).unwrap();
    let undisturbed = files();
    let check = |_: &Summary, when: &str| assert_eq!(files(), undisturbed, "{when}");
    assert!(at_every_change(&scene, &with_checkpoints(job), &cx, || {}, check) > 20);
}

#[test]
fn a_gif_has_all_its_frames_after_any_crash() {
    for (edges, is_in_place) in [(Edges::Torus, false), (Edges::Infinite, false), (Edges::Dead, true)] {
        let scene = Scene::new(Soup::new(Size::new(20, 20)), Rule::LIFE, Edges::Dead, 5);
        let mut job = if is_in_place { in_place(&scene).0 } else { scene.job() };
        job.input.edges = Some(edges);
        job.stats = None;
        job.frames = Some(scene.path("all.gif"));
        job.frames_every = Every::Multiple(2.try_into().unwrap());
        job.max_side = 20;
        let cx = Context::for_test(1, 16 << 20);
        let files =
            || scene.names().into_iter().map(|name| (fs::read(scene.path(&name)).unwrap(), name)).collect();
        run_in(&job, &cx).unwrap();
        let undisturbed: Vec<_> = files();
        if !is_in_place {
            job.checkpoint_every = Some(Duration::ZERO);
        }
        let check = |_: &Summary, when: &str| assert!(files() == undisturbed, "{:?} {when}", scene.names());
        assert!(at_every_change(&scene, &job, &cx, || {}, check) > 20);
    }
}

/// Runs in place whose records grow from pass to pass: in slabs, and with a copy in memory.
fn growing_runs_in_place() -> [(Scene, Job, Context); 2] {
    let size = Size::new(1003, 300);
    let large = Scene::of_rows(scattered(size, 1), size, Rule::LIFE, Edges::Torus, 40);
    let (job, mut cx) = in_place(&large);
    cx.algorithm_seed = Some(4);
    let in_slabs = (large, Job { depth: Some(12), ..job }, cx);
    let small = Scene::new(Soup::new(Size::new(21, 9)), Rule::LIFE, Edges::Torus, 4200);
    let job = Job { depth: None, ..in_place(&small).0 };
    [in_slabs, (small, job, Context::for_test(1, 64 << 20))]
}

#[test]
fn a_disk_that_fills_during_a_run_in_place_leaves_a_whole_board() {
    for (scene, job, cx) in growing_runs_in_place() {
        for (at, has_stats) in fault_places().flat_map(|at| [(at, false), (at, true)]) {
            scene.reset();
            let job = Job { stats: job.stats.clone().filter(|_| has_stats), ..job.clone() };
            let disk = FaultyDisk::new(scene.folder.path());
            let first = attempt(&job, &cx, &disk, Some((at, DiskFault::StaysFull)));
            let left = info(scene.path("in.pbm")).unwrap_or_else(|error| panic!("{error} at change {at}"));
            assert_eq!(left.population, scene.counts[left.generation as usize].population);
            if !has_stats {
                assert!(
                    first.is_ok() || left.generation == 0,
                    "a run that has begun needs no more space: {at}"
                );
            } else if disk.has_struck() {
                scene.assert_finished(
                    "in.pbm",
                    &attempt(&job, &cx, &disk, None).unwrap(),
                    &format!("at change {at}"),
                );
            } else {
                break;
            }
        }
    }
}

#[test]
fn recovery_in_place_needs_no_more_disk() {
    for (scene, job, cx) in growing_runs_in_place() {
        let job = Job { stats: None, ..job };
        for at in fault_places() {
            scene.reset();
            let disk = FaultyDisk::new(scene.folder.path());
            if attempt(&job, &cx, &disk, Some((at, DiskFault::Crash))).is_ok() {
                break;
            } else if fs::read(scene.path("in.pbm")).unwrap().starts_with(b"J4") {
                // With more memory, it would like larger slabs.
                let ample = Context::for_test(2, 64 << 20);
                attempt(&job, &ample, &disk, Some((0, DiskFault::StaysFull)))
                    .unwrap_or_else(|error| panic!("{error}: {at}"));
                assert!(
                    fs::read(scene.path("in.pbm")).unwrap() == scene.expected_file(true),
                    "at change {at}"
                );
            }
        }
    }
}

/// A board that a killed run has left in the middle of its second pass.
fn half_updated() -> (Scene, Job, Context) {
    let scene = Scene::new(Soup::new(Size::new(2003, 400)), Rule::LIFE, Edges::Torus, 9);
    let (mut job, cx) = in_place(&scene);
    job.goal = Some(Goal::Generations(9));
    attempt(&job, &cx, &FaultyDisk::new(scene.folder.path()), Some((45, DiskFault::Crash))).unwrap_err();
    assert!(fs::read(scene.path("in.pbm")).unwrap().starts_with(b"J4"));
    (scene, job, cx)
}

#[test]
fn the_same_command_goes_to_the_old_goal_with_other_resources() {
    let (scene, mut job, _) = half_updated();
    let cx = Context::for_test(3, 64 << 20);
    job.depth = None;
    let mut other = job.clone();
    other.goal = Some(Goal::Generations(10));
    assert!(run_in(&other, &cx).unwrap_err().to_string().contains("another command"));
    (other.goal, other.input.rule) = (job.goal, Some("B2/S".into()));
    assert!(run_in(&other, &cx).unwrap_err().to_string().contains("another command"));
    scene.assert_finished("in.pbm", &run_in(&job, &cx).unwrap(), "");
}

#[test]
fn a_flipped_bit_is_harmless_or_refused_with_nothing_changed() {
    let (scene, job, cx) = half_updated();
    let names = ["in.pbm", "in.pbm.journal", "stats.csv"];
    let (left, mut refusals) = (names.map(|name| fs::read(scene.path(name)).unwrap()), 0);
    for trial in 0..80 {
        let (mut files, random) = (left.clone(), split_mix(5, trial) as usize);
        let file = &mut files[trial as usize % 2];
        let at = if trial % 8 == 1 {
            4096 * (random % 2) + random / 2 % 64
        } else {
            2 + random % (file.len() - 2)
        };
        file[at] ^= 1 << (trial % 7);
        names.iter().zip(&files).for_each(|(name, bytes)| fs::write(scene.path(name), bytes).unwrap());
        match run_in(&job, &cx) {
            Ok(summary) => scene.assert_finished("in.pbm", &summary, &format!("in trial {trial}")),
            Err(error) => {
                assert!(error.kind() == ErrorKind::Input && error.to_string().contains("damaged"), "{error}");
                assert!(names.map(|name| fs::read(scene.path(name)).unwrap()) == files);
                refusals += 1;
            }
        }
    }
    assert!(refusals > 20);
}

#[test]
fn a_missing_or_ruined_journal_is_named() {
    let (scene, job, cx) = half_updated();
    fs::write(scene.path("in.pbm.journal"), "not a journal").unwrap();
    assert!(run_in(&job, &cx).unwrap_err().to_string().contains("in.pbm.journal is damaged"));
    fs::remove_file(scene.path("in.pbm.journal")).unwrap();
    assert!(run_in(&job, &cx).unwrap_err().to_string().contains("in.pbm.journal is missing"));
}

#[test]
fn a_board_restored_from_a_copy_ignores_the_journal() {
    let (scene, job, cx) = half_updated();
    let journal = fs::read(scene.path("in.pbm.journal")).unwrap();
    scene.reset();
    fs::write(scene.path("in.pbm.journal"), journal).unwrap();
    scene.assert_finished("in.pbm", &run_in(&job, &cx).unwrap(), "");
}

#[test]
fn the_journal_is_bounded_by_the_memory_and_not_by_the_height() {
    for height in [1000, 8000] {
        let scene = Scene::new(Soup::new(Size::new(2003, height)), Rule::LIFE, Edges::Torus, 0);
        let (mut job, cx) = in_place(&scene);
        job.goal = Some(Goal::Generations(30));
        attempt(&job, &cx, &FaultyDisk::new(scene.folder.path()), Some((100, DiskFault::Crash))).unwrap_err();
        assert!(fs::metadata(scene.path("in.pbm.journal")).unwrap().len() < cx.memory.available());
    }
}
