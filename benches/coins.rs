//! Whole coin jobs on one thread, in coins a second: each method by length and width, and each input format.
//! Where `dp` and `linear` cross is where `auto` changes from one to the other.

use std::path::Path;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use gigalife::{
    Resources,
    coins::{self, InputFormat, Method, Random, Solve},
};

const COINS: u64 = 2_000_000;

fn resources() -> Resources {
    let mut resources = Resources::default();
    resources.threads = 1;
    resources
}

/// Writes arrays of `length` coins up to `most`, and returns the job that solves them.
fn job(folder: &Path, format: InputFormat, length: u64, most: i64) -> Solve {
    let mut arrays = Random::new(COINS / length, folder.join("arrays"));
    (arrays.length, arrays.values, arrays.to) = (length..=length, 1..=most, Some(format));
    coins::random(&arrays, &resources()).unwrap();
    let mut job = Solve::new([arrays.output], if cfg!(windows) { "NUL" } else { "/dev/null" });
    job.from = Some(format);
    job
}

fn methods(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    for (bits, most) in [(16, 50), (32, 1_000_000), (64, 1_000_000_000_000)] {
        let mut group = criterion.benchmark_group(format!("coins in {bits} bits"));
        group.throughput(Throughput::Elements(COINS)).sample_size(10);
        for length in [16, 64, 256, 1024] {
            let mut job = job(folder.path(), InputFormat::Npy, length, most);
            for method in [Method::Auto, Method::Dp, Method::Linear, Method::Parity] {
                job.method = method;
                let id = BenchmarkId::new(method.to_string(), length);
                group
                    .bench_function(id, |bencher| bencher.iter(|| coins::solve(&job, &resources()).unwrap()));
            }
        }
    }
}

fn formats(criterion: &mut Criterion) {
    let (folder, mut group) = (tempfile::tempdir().unwrap(), criterion.benchmark_group("coins from"));
    group.throughput(Throughput::Elements(COINS)).sample_size(10);
    for name in InputFormat::NAMES.iter().filter(|&&name| name != "column") {
        let job = job(folder.path(), name.parse().unwrap(), 50, 1000);
        group.bench_function(*name, |bencher| bencher.iter(|| coins::solve(&job, &resources()).unwrap()));
    }
}

criterion_group!(benches, methods, formats);
criterion_main!(benches);
