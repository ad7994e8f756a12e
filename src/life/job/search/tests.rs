//! Each soup's objects are those of a run, however the search is shared out or stopped.

use std::{
    collections::BTreeMap,
    fs,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use super::*;
use crate::{
    Monitor,
    life::{BoardInput, Simulation, Symmetry},
    runtime::{
        storage::faults::{DiskFault, FaultyDisk, fault_places},
        team::on_threads,
    },
    simd::Isa,
};

fn searched(job: &Search, cx: &Context) -> SearchSummary {
    search_in(job, &mut |_| {}, cx).unwrap()
}

/// For each apgcode, its count and its first soups.
type Objects = BTreeMap<String, (u64, Vec<u64>)>;

fn objects_of(summary: SearchSummary) -> Objects {
    summary.kinds.into_iter().map(|kind| (kind.apgcode, (kind.count, kind.soups))).collect()
}

fn objects_of_runs(job: &Search) -> Objects {
    let mut objects = Objects::new();
    for number in job.first..job.end() {
        let mut input = BoardInput::search_soup(&job.root, number, job.symmetry);
        input.rule = job.rule.map(|rule| rule.to_string());
        let mut board = Simulation::open(&input, &Resources { threads: 1, ..Resources::default() }).unwrap();
        board.settle(None).unwrap();
        for kind in board.census().unwrap().kinds {
            let (count, soups) = objects.entry(kind.apgcode).or_default();
            *count += kind.count;
            soups.extend((soups.len() < 10).then_some(number));
        }
    }
    objects
}

#[test]
fn each_soup_has_the_objects_of_its_run() {
    let cases = [
        ("C1", "B3/S23", 0..16),
        // These have a lightweight spaceship, a pentadecathlon, and clusters that are too large to look up.
        ("C1", "B3/S23", 1058..1059),
        ("C1", "B3/S23", 25_627..25_628),
        ("D8_1", "B3/S23", 14_070..14_080),
        ("D8_1", "B3/S23", 19_256..19_257),
        ("D4_x4", "B3/S23", 0..3),
        ("1x256", "B3/S23", 0..2),
        ("C1", "B36/S23", 0..6),
        ("C2_2", "tlife", 0..6),
        ("C1", "B2/S34H", 0..6),
        ("D2_x", "B3678/S34678", 0..6),
        (
            "C1",
            "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAQ",
            0..3,
        ),
    ];
    for ((symmetry, rule, numbers), isa) in cases.into_iter().zip(Isa::available().into_iter().rev().cycle())
    {
        let mut job = Search::new(numbers.end - numbers.start);
        (job.first, job.symmetry, job.rule) = (numbers.start, symmetry.parse().unwrap(), rule.parse().ok());
        let mut cx = Context::for_test(2, 64 << 20);
        cx.isa = isa;
        assert!(job.rule.is_some());
        assert_eq!(objects_of(searched(&job, &cx)), objects_of_runs(&job), "{symmetry} {rule} {isa:?}");
    }
}

fn job_in(folder: &Path, soups: u64) -> Search {
    let mut job = Search::new(soups);
    (job.first, job.symmetry) = (370, Symmetry::D8_1);
    job.output = Some(folder.join("census.csv"));
    job
}

fn files_in(folder: &Path) -> Vec<(std::ffi::OsString, String)> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name(), fs::read_to_string(entry.path()).unwrap())).collect()
}

/// Asks for a stop once it has heard of progress so often.
struct StopsAfter(AtomicU64);

impl Monitor for StopsAfter {
    fn progress(&self, _: crate::Progress) {
        let _ = self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1));
    }

    fn stop_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed) == 0
    }
}

#[test]
fn the_result_depends_on_neither_threads_ranks_kernel_nor_interruptions() {
    let whole = tempfile::tempdir().unwrap();
    let mut finds = vec![];
    let on_find = &mut |find: &RareFind| finds.push((find.apgcode.clone(), find.soup));
    let expected = search_in(&job_in(whole.path(), 60), on_find, &Context::for_test(1, 64 << 20)).unwrap();
    assert_eq!(finds, [("xs36_ca97079acz359e0e953".to_owned(), 381)]);
    for (isa, threads) in Isa::available().into_iter().zip(2..) {
        let folder = tempfile::tempdir().unwrap();
        let (mut cx, mut stops) = (Context::for_test(threads, 64 << 20), 0);
        cx.isa = isa;
        let summary = loop {
            cx.set_monitor(Some(Arc::new(StopsAfter(1.into()))));
            match search_in(&job_in(folder.path(), 60), &mut |_| {}, &cx) {
                Ok(summary) => break summary,
                Err(error) => assert_eq!(error.kind(), ErrorKind::Interrupted),
            }
            stops += 1;
        };
        assert!(stops > 0 && summary.resumed_soups > 0 && summary.kinds == expected.kinds);
        assert_eq!(files_in(folder.path()), files_in(whole.path()));
    }
    for ranks in [1, 3] {
        let folder = tempfile::tempdir().unwrap();
        let attempt = |progress: u64| {
            on_threads(ranks, |link| {
                let monitor: Arc<dyn Monitor> = Arc::new(StopsAfter(progress.into()));
                let resources =
                    Resources { link: Some(link), monitor: Some(monitor), ..Resources::default() };
                search(&job_in(folder.path(), 60), &resources)
            })
        };
        assert!(attempt(2).iter().all(Result::is_err));
        let summaries = attempt(u64::MAX);
        assert!(summaries.iter().all(Result::is_ok) && summaries[0].as_ref().unwrap().resumed_soups > 0);
        assert_eq!(files_in(folder.path()), files_in(whole.path()));
    }
}

#[test]
fn it_goes_on_after_a_crash_at_any_write() {
    let cx = Context::for_test(1, 64 << 20);
    let job_in = |folder: &Path| Search { checkpoint_every: Some(Duration::ZERO), ..job_in(folder, 3) };
    let whole = tempfile::tempdir().unwrap();
    searched(&job_in(whole.path()), &cx);
    for (at, round) in fault_places().flat_map(|at| (0..3).map(move |round| (at, round))) {
        let folder = tempfile::tempdir().unwrap();
        let disk = FaultyDisk::new(folder.path());
        disk.arm(Some((at, [DiskFault::Crash, DiskFault::Crash, DiskFault::DiskFull][round])));
        let mut failing = cx.clone();
        failing.set_storage(disk.clone());
        let first = search_in(&job_in(folder.path()), &mut |_| {}, &failing);
        if !disk.has_struck() && at > 10 {
            assert!(first.is_ok());
            break;
        } else if round == 0 {
            disk.cut_power(at);
        }
        searched(&job_in(folder.path()), &cx);
        assert_eq!(files_in(folder.path()), files_in(whole.path()), "change {at}, round {round}");
    }
}

#[test]
fn ranks_share_a_file_of_patterns() {
    let folder = tempfile::tempdir().unwrap();
    let mut job = Search::new(None);
    job.patterns = Some(folder.path().join("soups.rle"));
    job.first = 2;
    fs::write(folder.path().join("soups.rle"), "3o!\nxq4_153\n5o!\n".repeat(9)).unwrap();
    let alone = search(&job, &Resources::default()).unwrap();
    assert_eq!((alone.soups, alone.count("glider"), alone.count("blinker")), (25, 8, 8 + 4 * 9));
    let shared = on_threads(4, |link| search(&job, &Resources { link: Some(link), ..Resources::default() }));
    assert_eq!(shared[0].as_ref().unwrap(), &alone);
}
