//! Cell updates a second: each kernel on one core, and whole runs from file to file.

use criterion::{Criterion, Throughput};
use gigalife::{
    Kernel, Resources,
    life::{self, Algorithm, BoardInput, Edges, Goal, Job, Simulation, Size, Soup},
};

fn job(input: BoardInput, generations: u64) -> Job {
    let mut job = Job::new(input);
    // These rates are of cells that are all computed.
    job.algorithm = Algorithm::Dense;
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

/// Runs whose cost follows what moves in them. Their rates include the cells that are skipped.
fn settling_runs(criterion: &mut Criterion) {
    let resources = Resources::default();
    let mut group = criterion.benchmark_group("settling");
    for (name, side, generations, edges, rule) in [
        ("long-soup", 4096, 50_000, Edges::Torus, "B3/S23"),
        ("plane", 1024, 5000, Edges::Infinite, "B3/S23"),
        ("tiny", 16, 100_000, Edges::Torus, "B357/S1348"),
        ("small", 64, 100_000, Edges::Torus, "B357/S1348"),
    ] {
        let mut job = job(soup(side, side), generations);
        job.algorithm = Algorithm::Auto;
        job.input.edges = Some(edges);
        job.input.rule = Some(rule.into());
        group.sample_size(10).throughput(Throughput::Elements(side * side * generations));
        group.bench_function(name, |bencher| bencher.iter(|| life::run(&job, &resources).unwrap()));
    }
}

fn runs_with_chance(criterion: &mut Criterion) {
    let resources = Resources::default();
    let mut group = criterion.benchmark_group("chance");
    for (side, generations) in [(8192, 100), (64, 100_000)] {
        for (update_rate, noise) in [(0.5, 0.0), (0.906, 0.0), (1.0, 1e-4), (1.0, 0.05)] {
            let mut job = job(soup(side, side), generations);
            (job.input.update_rate, job.input.noise) = (Some(update_rate), Some(noise));
            group.sample_size(10).throughput(Throughput::Elements(side * side * generations));
            group.bench_function(format!("{side}/rate-{update_rate}-noise-{noise}"), |bencher| {
                bencher.iter(|| life::run(&job, &resources).unwrap())
            });
        }
    }
}

/// One generation at a time, as a program with its own loop takes them.
fn single_steps(criterion: &mut Criterion) {
    let mut input = soup(64, 64);
    input.rule = Some("B357/S1348".into());
    let mut simulation = Simulation::open(&input, &Resources::default()).unwrap();
    criterion.bench_function("simulation/step", |bencher| bencher.iter(|| simulation.advance(1).unwrap()));
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    kernels(&mut criterion);
    whole_runs(&mut criterion);
    settling_runs(&mut criterion);
    runs_with_chance(&mut criterion);
    single_steps(&mut criterion);
    criterion.final_summary();
}
