//! Shared jobs, with threads as ranks.

use std::time::Duration;

use super::{crashes::with_checkpoints, *};
use crate::runtime::{
    storage::faults::{DiskFault, FaultyDisk},
    team::{Team, on_threads},
};

/// Each rank's result. `prepare` may change a rank's context.
pub(super) fn run_shared(
    job: &Job,
    ranks: usize,
    prepare: impl Fn(usize, &mut Context) + Sync,
) -> Vec<Result<Summary>> {
    on_threads(ranks, |link| {
        let (rank, mut cx) = (link.rank(), Context::for_test(2, 32 << 20));
        cx.team = Team::new(Some(link));
        prepare(rank, &mut cx);
        run_in(job, &cx)
    })
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn ranks_write_the_references_files(
        (width, height, generations) in (1..200u64, prop_oneof![1..6u64, 6..90u64], 0..40u64),
        edges in select(&[Edges::Dead, Edges::Torus][..]),
        (ranks, depth, checkpoints) in (1..7usize, proptest::option::of(1..25u64), any::<bool>()),
    ) {
        let scene = Scene::new(Soup::new(Size::new(width, height)), "B36/S23".parse().unwrap(), edges, generations);
        let mut job = scene.job();
        (job.depth, job.checkpoint_every) = (depth, checkpoints.then_some(Duration::from_millis(1)));
        // The ranks differ in kernel, and one may have no room for its band.
        let unlike = |rank: usize, cx: &mut Context| {
            cx.isa = Isa::available()[rank % Isa::available().len()];
            if rank as u64 == width % 8 {
                cx.memory = crate::runtime::memory::Budget::exactly(1 << 20);
            }
        };
        for summary in run_shared(&job, ranks, unlike) {
            scene.assert_finished("out.pbm", &summary.unwrap(), "");
        }
    }
}

#[test]
fn a_failure_on_one_rank_ends_all_and_other_ranks_resume() {
    let scene = Scene::new(Soup::new(Size::new(90, 50)), Rule::LIFE, Edges::Torus, 6);
    let job = with_checkpoints(scene.job());
    for (failing_rank, at) in (0..2).flat_map(|rank| (0..12).map(move |at| (rank, at))) {
        scene.reset();
        let disk = FaultyDisk::new(scene.folder.path());
        disk.arm(Some((at, DiskFault::DiskFull)));
        let results = run_shared(&job, 3, |rank, cx| {
            if rank == failing_rank {
                cx.set_storage(disk.clone());
            }
        });
        let errors: Vec<_> = results.into_iter().map(|result| result.unwrap_err().to_string()).collect();
        assert!(
            errors.iter().all(|error| *error == errors[0] && error.contains("No space left")),
            "{errors:?}"
        );
        assert!(
            !scene.names().iter().any(|name| name == "out.pbm" || name.ends_with(".partial")),
            "{:?}",
            scene.names()
        );
        scene.assert_finished("out.pbm", &run_shared(&job, 2, |_, _| {}).remove(0).unwrap(), "");
    }
}

#[test]
fn ranks_verify_the_checksum_together() {
    let scene = Scene::new(Soup::new(Size::new(90, 50)), Rule::LIFE, Edges::Torus, 2);
    let mut damaged = scene.expected_file(true);
    *damaged.last_mut().unwrap() ^= 0x80;
    fs::write(scene.path("in.pbm"), damaged).unwrap();
    assert!(
        run_shared(&scene.job(), 3, |_, _| {})
            .into_iter()
            .all(|result| result.unwrap_err().to_string().contains("checksum"))
    );
    assert_eq!(scene.names(), ["in.pbm"]);
}
