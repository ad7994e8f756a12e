//! What checkpoints cost a board that does not fit in memory, and what they keep when its output fails.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use super::{crashes::attempt, *};
use crate::{
    Monitor, Progress,
    runtime::storage::faults::{DiskFault, FaultyDisk},
};

/// The least leaves no room for a board between passes.
pub(super) const BUDGETS: [u64; 2] = [1 << 20, 64 << 20];

/// Three passes of three generations, with a checkpoint only where the board has to wait on disk.
pub(super) fn resumable(edges: Edges) -> (Scene, Job) {
    let scene = Scene::new(Soup::new(Size::new(131, 40)), Rule::LIFE, edges, 9);
    let job = Job { depth: Some(3), resume: true, ..scene.job() };
    (scene, job)
}

#[test]
fn the_final_board_is_written_once() {
    let (scene, job) = resumable(Edges::Torus);
    for (memory_bytes, boards) in BUDGETS.into_iter().zip([3, 1]) {
        for job in [job.clone(), Job { checkpoint_every: Some(Duration::from_secs(3600)), ..job.clone() }] {
            scene.reset();
            let disk = FaultyDisk::new(scene.folder.path());
            attempt(&Job { stats: None, ..job }, &Context::for_test(1, memory_bytes), &disk, None).unwrap();
            assert_eq!(disk.written_bytes(), boards * scene.expected_file(true).len() as u64);
        }
    }
}

#[test]
fn if_the_output_fails_the_final_board_is_in_the_checkpoint() {
    for (edges, memory_bytes) in [Edges::Dead, Edges::Torus].into_iter().zip(BUDGETS) {
        let (scene, job) = resumable(edges);
        let cx = Context::for_test(1, memory_bytes);
        let mut failures = 0;
        for at in 0.. {
            scene.reset();
            let disk = FaultyDisk::new(scene.folder.path());
            let Err(error) = attempt(&job, &cx, &disk, Some((at, DiskFault::DiskFull))) else { break };
            if error.to_string().contains("out.pbm: No space") && error.to_string().contains("cannot write") {
                failures += 1;
                assert!(error.to_string().contains("generation 9 is saved"), "{error} at change {at}");
                let saved = fs::read(scene.path("out.pbm.checkpoint")).unwrap();
                assert!(saved.ends_with(&scene.rows), "at change {at}");
            }
            scene.assert_finished("out.pbm", &run_in(&job, &cx).unwrap(), &format!("after change {at}"));
        }
        assert!(failures >= 5, "its length, rows, header, sync and rename can each fail");
    }
}

#[derive(Default)]
struct Reports(Mutex<Vec<Progress>>);

impl Monitor for Reports {
    fn progress(&self, progress: Progress) {
        self.0.lock().unwrap().push(progress);
    }
}

#[test]
fn progress_has_the_generation_that_a_stop_would_save() {
    let scene = Scene::new(Soup::new(Size::new(8001, 300)), Rule::LIFE, Edges::Dead, 0);
    for resume in [false, true] {
        let job =
            Job { goal: Some(Goal::Generations(20)), depth: Some(10), resume, stats: None, ..scene.job() };
        let (mut cx, reports) = (Context::for_test(1, 400 << 10), Arc::new(Reports::default()));
        cx.monitor = Some(reports.clone());
        run_in(&job, &cx).unwrap();
        let reports = reports.0.lock().unwrap();
        let pairs: Vec<_> =
            reports.iter().filter_map(|report| Some((report.generation?, report.saved_generation))).collect();
        assert!(pairs.iter().any(|(reached, _)| reached % 10 != 0));
        assert!(
            pairs.iter().all(|&(reached, saved)| saved == resume.then_some(reached / 10 * 10)),
            "{pairs:?}"
        );
    }
}

#[test]
fn timing_the_first_rows_changes_no_result() {
    let folder = tempfile::tempdir().unwrap();
    let mut job = Job::new(BoardInput::soup(Soup::new(Size::new(16_391, 8200))));
    (job.goal, job.output) = (Some(Goal::Generations(1)), Some(folder.path().join("out.pbm")));
    let cx = &Context::for_test(2, 8 << 20);
    let [(plain, plain_bytes), (timed, timed_bytes)] = [None, Some(Duration::ZERO)].map(|checkpoint_every| {
        let disk = FaultyDisk::new(folder.path());
        attempt(&Job { checkpoint_every, ..job.clone() }, cx, &disk, None).unwrap();
        (fs::read(folder.path().join("out.pbm")).unwrap(), disk.written_bytes())
    });
    assert!(plain == timed && fs::read_dir(folder.path()).unwrap().count() == 1);
    assert_eq!(timed_bytes - plain_bytes, 8 << 20, "the disk is timed twice");
}
