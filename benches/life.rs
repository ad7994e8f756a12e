//! Cell updates a second: each kernel on one core, and whole runs from file to file.

use criterion::{Criterion, Throughput};
use gigalife::{
    Kernel, Resources,
    life::{self, BoardInput, Edges, Goal, Job, Size, Soup},
};

fn job(input: BoardInput, generations: u64) -> Job {
    let mut job = Job::new(input);
    job.goal = Some(Goal::Generations(generations));
    job
}

fn soup(width: u64, height: u64) -> BoardInput {
    BoardInput::soup(Soup::new(Size::new(width, height)))
}

/// Deep passes over a board in memory, so that little but the kernel is timed.
fn kernels(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("kernel");
    group.sample_size(10).throughput(Throughput::Elements(32768 * 2048 * 128));
    for kernel in [Kernel::Portable, Kernel::Neon, Kernel::Avx2, Kernel::Avx512] {
        let mut resources = Resources::default();
        (resources.kernel, resources.threads) = (kernel, 1);
        if life::run(&job(soup(1, 1), 0), &resources).is_err() {
            continue;
        }
        for rule in ["B3S23", "B357S1348"] {
            let mut job = job(soup(32768, 2048), 128);
            job.input.rule = Some(rule.into());
            group.bench_function(format!("{kernel}/{rule}"), |bencher| {
                bencher.iter(|| life::run(&job, &resources).unwrap())
            });
        }
    }
}

fn whole_runs(criterion: &mut Criterion) {
    let (folder, resources) = (tempfile::tempdir().unwrap(), Resources::default());
    let mut group = criterion.benchmark_group("run");
    for (name, width, height, generations, edges, with_stats) in [
        ("torus", 32768, 16384, 256, Edges::Torus, false),
        ("odd-dead", 30001, 17001, 256, Edges::Dead, false),
        ("small", 3000, 3000, 10_000, Edges::Torus, false),
        ("wide", 1_000_000, 1000, 128, Edges::Torus, false),
        ("tall", 1000, 1_000_000, 128, Edges::Torus, false),
        ("one-generation", 32768, 32768, 1, Edges::Torus, false),
        ("statistics", 32768, 16384, 256, Edges::Torus, true),
        ("plane", 1024, 1024, 5000, Edges::Infinite, false),
    ] {
        let mut make = job(soup(width, height), 0);
        (make.input.edges, make.output) = (Some(edges), Some(folder.path().join("before.pbm")));
        life::run(&make, &resources).unwrap();
        let mut job = job(BoardInput::file(folder.path().join("before.pbm")), generations);
        (job.output, job.stats) =
            (Some(folder.path().join("after.pbm")), with_stats.then(|| folder.path().join("stats.csv")));
        group.sample_size(10).throughput(Throughput::Elements(width * height * generations));
        group.bench_function(name, |bencher| bencher.iter(|| life::run(&job, &resources).unwrap()));
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    kernels(&mut criterion);
    whole_runs(&mut criterion);
    criterion.final_summary();
}
