//! The rows of `gigalife bench` for boards.

use std::{fs, process::Command};

use anyhow::{Result, ensure};
use gigalife::{
    Kernel, Resources,
    life::{self, Algorithm, BoardInput, Edges, Format, Goal, Job, Rule, Size, Soup, Summary, reference},
};

use super::{
    hardware,
    measurement::{Measurement, Scaling},
    workbench::{Workbench, timed},
};

const USUAL_SIZE: Size = Size::new(32768, 16384);
const KERNEL_GENERATIONS: u64 = 256;
const FILE_GENERATIONS: u64 = 512;
/// A shallow depth runs for this many passes, so that making the soup and counting the result are a small part.
const LEAST_PASSES: u64 = 32;
const SETTLING_SIZE: Size = Size::new(4096, 4096);
const SETTLING_GENERATIONS: u64 = 20_000;
const PLANE_SIZE: Size = Size::new(1024, 1024);
const PLANE_GENERATIONS: u64 = 3000;
const CELLS_PER_BYTE: f64 = 8.0;

pub fn measure(bench: &mut Workbench) -> Result<()> {
    let mut kernels = hardware::kernels(&bench.resources);
    kernels.retain(|&kernel| [Kernel::Auto, kernel].contains(&bench.resources.kernel));
    for &kernel in &kernels {
        check_against_reference(bench, &bench.with(kernel, bench.resources.threads))?;
    }
    let scale = scale(bench, kernels.first().copied().unwrap_or_default())?;
    let scaled = |count: u64, least: u64| ((count as f64 * scale) as u64).max(least);
    let mut sizes = bench.workloads.sizes.clone();
    if sizes.is_empty() {
        sizes.push(Size::new(USUAL_SIZE.width, scaled(USUAL_SIZE.height, 64)));
    }
    for size in sizes {
        by_kernel(bench, size, &kernels)?;
        life::run(&with_output(dense_job(soup(size), 0), bench, "start.pbm"), &bench.resources)?;
        by_memory(bench, size)?;
        by_depth(bench, size)?;
    }
    with_skipping(bench, Size::new(SETTLING_SIZE.width, scaled(SETTLING_SIZE.height, 16)))?;
    beside_golly(bench, scaled(PLANE_GENERATIONS, 1))
}

/// By how much the usual workloads grow or shrink for `--each`.
fn scale(bench: &Workbench, slowest: Kernel) -> Result<f64> {
    let Some(each) = bench.workloads.each else { return Ok(1.0) };
    let trial = dense_job(soup(Size::new(4096, 1024)), 64);
    let (trial, time) = timed(|| life::run(&trial, &bench.with(slowest, 1)))?;
    let usual_updates = (USUAL_SIZE.width * USUAL_SIZE.height * KERNEL_GENERATIONS) as f64;
    Ok(trial.cell_updates * each.div_duration_f64(time) / usual_updates)
}

fn soup(size: Size) -> BoardInput {
    BoardInput::soup(Soup::new(size))
}

fn job(input: BoardInput, generations: u64) -> Job {
    let mut job = Job::new(input);
    job.goal = Some(Goal::Generations(generations));
    job
}

/// A job with every cell computed, so that its rate is the kernel's.
fn dense_job(input: BoardInput, generations: u64) -> Job {
    let mut job = job(input, generations);
    job.algorithm = Algorithm::Dense;
    job
}

fn with_output(mut job: Job, bench: &Workbench, name: &str) -> Job {
    job.output = Some(bench.path(name));
    job
}

/// A dense job from the saved soup to another file.
fn file_job(bench: &Workbench, generations: u64) -> Job {
    with_output(dense_job(BoardInput::file(bench.path("start.pbm")), generations), bench, "end.pbm")
}

/// Times a job. Its row has what the run has really used, and lacks only its names and its limit.
fn time(bench: &Workbench, job: &Job, resources: &Resources) -> Result<(Summary, Measurement)> {
    let (summary, times) = bench.repeat(resources.threads, || life::run(job, resources))?;
    let length = match summary.generation {
        1 => "1 generation".into(),
        several => format!("{several} generations"),
    };
    let row = Measurement {
        workload: summary.size.map(|size| format!("{size} torus, {length}")).unwrap_or_default(),
        width: summary.size.map(|size| size.width),
        height: summary.size.map(|size| size.height),
        generations: Some(summary.generation),
        algorithm: Some(summary.last_pass.algorithm.to_string()),
        kernel: Some(summary.last_pass.kernel.to_string()),
        threads: summary.last_pass.threads,
        depth: Some(summary.last_pass.depth),
        ..match summary.size {
            Some(_) => Measurement::of(summary.cell_updates, "cell updates", times),
            None => Measurement::of(summary.generation as f64, "generations", times),
        }
    };
    Ok((summary, row))
}

fn check_against_reference(bench: &Workbench, resources: &Resources) -> Result<()> {
    const SIZE: (usize, usize) = (331, 97);
    let cells_after = |generations| -> Result<Vec<Vec<bool>>> {
        let mut job = dense_job(soup(Size::new(SIZE.0 as u64, SIZE.1 as u64)), generations);
        job.output = Some(bench.path("small.txt"));
        job.to = Some(Format::Grid);
        life::run(&job, resources)?;
        let row = |line: &str| line.chars().filter(char::is_ascii_digit).map(|digit| digit == '1').collect();
        Ok(fs::read_to_string(bench.path("small.txt"))?.lines().map(row).collect())
    };
    let mut expected = cells_after(0)?;
    for _ in 0..40 {
        reference::step_rolling(&mut expected, Rule::LIFE, Edges::Torus);
    }
    let is_right = expected.len() == SIZE.1 && cells_after(40)? == expected;
    ensure!(is_right, "the {} kernel gives a wrong board", resources.kernel);
    Ok(())
}

fn by_kernel(bench: &mut Workbench, size: Size, kernels: &[Kernel]) -> Result<()> {
    let counts = bench.workloads.threads.clone();
    let limits = counts.iter().map(|&threads| bench.limits.logic(threads)).collect::<Result<Vec<_>>>()?;
    let mut first = None;
    for &kernel in kernels {
        let mut job = dense_job(soup(size), KERNEL_GENERATIONS);
        // All counts of threads get the depth that suits the most, rounded down to one that divides the generations.
        let chosen_depth = life::run(&job, &bench.with(kernel, bench.resources.threads))?.last_pass.depth;
        job.depth = Some(1 << chosen_depth.max(1).ilog2());
        let mut scaling = Scaling::over(&counts);
        for (&threads, &limit) in counts.iter().zip(&limits) {
            let (summary, row) = time(bench, &job, &bench.with(kernel, threads))?;
            let is_same = *first.get_or_insert(summary.clone()) == summary;
            ensure!(is_same, "the {kernel} kernel on {threads} threads gives another board");
            let name = format!("kernel-{kernel}-j{threads}");
            let row = Measurement { name, job: "kernel", variant: kernel.to_string(), ..row };
            bench.report.add(scaling.add(row).against(limit))?;
        }
    }
    Ok(())
}

fn board_bytes(size: Size) -> u64 {
    size.width.div_ceil(8) * size.height
}

/// The titles of the rows that run a board from file to file, and their memory: all that is `allowed`, and a quarter of
/// the board or the least that runs. Only a board that is larger than its memory is out of core.
fn memory_rows(board_bytes: u64, allowed_bytes: u64) -> Vec<(&'static str, u64)> {
    let row = |title, bytes| (if board_bytes >= bytes { "out of core" } else { title }, bytes);
    let little_bytes = (board_bytes / 4).max(16 << 20);
    let little = (little_bytes < allowed_bytes).then(|| row("little memory", little_bytes));
    [row("in memory", allowed_bytes)].into_iter().chain(little).collect()
}

fn by_memory(bench: &mut Workbench, size: Size) -> Result<()> {
    let job = file_job(bench, FILE_GENERATIONS);
    let limit = bench.limits.logic(bench.resources.threads)?;
    let limit = limit.min(bench.limits.disk(CELLS_PER_BYTE * FILE_GENERATIONS as f64));
    let plain = life::run(&dense_job(soup(size), FILE_GENERATIONS), &bench.resources)?;
    let mut first = None;
    for (title, memory_bytes) in memory_rows(board_bytes(size), bench.resources.memory_bytes) {
        let mut resources = bench.resources.clone();
        resources.memory_bytes = memory_bytes;
        let (summary, row) = time(bench, &job, &resources)?;
        let end = life::info(&BoardInput::file(bench.path("end.pbm")), &bench.resources)?.fingerprint;
        ensure!(
            summary == plain && *first.get_or_insert(end) == end,
            "the row {title:?} gives another board"
        );
        let row = Measurement {
            name: title.replace(' ', "-"),
            job: title,
            variant: resources.kernel.to_string(),
            workload: format!("{}, file to file, --memory {}M", row.workload, memory_bytes >> 20),
            ..row
        };
        bench.report.add(row.against(limit))?;
    }
    Ok(())
}

/// A pass reads and writes the board once, so its depth is the work that a byte of traffic buys.
fn by_depth(bench: &mut Workbench, size: Size) -> Result<()> {
    let logic = bench.limits.logic(bench.resources.threads)?;
    for (title, is_on_disk) in [("depth in memory", false), ("depth on disk", true)] {
        if !is_on_disk && board_bytes(size) >= bench.resources.memory_bytes {
            continue;
        }
        for asked in bench.workloads.depths.clone() {
            let asked = asked as u64;
            let passes = if is_on_disk { 1 } else { KERNEL_GENERATIONS.div_ceil(asked).min(LEAST_PASSES) };
            let plain = dense_job(soup(size), passes * asked);
            let mut job = if is_on_disk { file_job(bench, asked) } else { plain.clone() };
            job.depth = Some(asked);
            let (summary, row) = time(bench, &job, &bench.resources)?;
            let expected = life::run(&plain, &bench.resources)?;
            ensure!(summary == expected, "the depth {asked} gives another board");
            let traffic = match is_on_disk {
                true => bench.limits.disk(CELLS_PER_BYTE * asked as f64),
                false => bench.limits.memory(CELLS_PER_BYTE * summary.last_pass.depth as f64 / 2.0),
            };
            let name = format!("{}-{asked}", title.replace(' ', "-"));
            let row = Measurement { name, job: title, variant: bench.resources.kernel.to_string(), ..row };
            bench.report.add(row.against(logic.min(traffic)))?;
        }
    }
    Ok(())
}

/// A soup that settles, with every cell computed and with what has settled skipped.
fn with_skipping(bench: &mut Workbench, size: Size) -> Result<()> {
    let limit = bench.limits.logic(bench.resources.threads)?;
    let mut first = None;
    for (variant, algorithm) in [("dense", Algorithm::Dense), ("skipping", Algorithm::Auto)] {
        let mut job = job(soup(size), SETTLING_GENERATIONS);
        job.algorithm = algorithm;
        let (summary, row) = time(bench, &job, &bench.resources)?;
        ensure!(*first.get_or_insert(summary.clone()) == summary, "skipping gives another board");
        let row = Measurement {
            name: format!("settling-{variant}"),
            job: "settling",
            variant: variant.into(),
            ..row
        };
        bench.report.add(row.against(limit))?;
    }
    Ok(())
}

/// A soup on the infinite plane, where Golly's QuickLife is at home.
fn beside_golly(bench: &mut Workbench, generations: u64) -> Result<()> {
    let mut input = soup(PLANE_SIZE);
    input.edges = Some(Edges::Infinite);
    life::run(&with_output(job(input, 0), bench, "start.rle"), &bench.resources)?;
    let start = bench.path("start.rle");
    let described = |name: &str, variant: String, row| Measurement {
        name: name.into(),
        job: "infinite plane",
        variant,
        workload: format!("{PLANE_SIZE} soup, {generations} generations"),
        width: Some(PLANE_SIZE.width),
        height: Some(PLANE_SIZE.height),
        generations: Some(generations),
        ..row
    };
    let (summary, row) = time(bench, &job(BoardInput::file(&start), generations), &bench.resources)?;
    bench.report.add(described("plane", bench.resources.kernel.to_string(), row))?;

    let end = bench.path("end.rle");
    let mut bgolly = Command::new("bgolly");
    bgolly.args(["-q", "-q", "-m", &generations.to_string(), "-o"]).args([&end, &start]);
    let Ok((_, times)) = bench.repeat(1, || bgolly.output()) else { return Ok(()) };
    let ours = summary.population;
    let theirs = life::info(&BoardInput::file(end), &bench.resources)?.population;
    ensure!(theirs == ours, "bgolly ends with {theirs} cells, and gigalife with {ours}");
    let row = Measurement { threads: 1, ..Measurement::of(generations as f64, "generations", times) };
    Ok(bench.report.add(described("plane-bgolly", "bgolly".into(), row))?)
}

#[test]
fn a_row_is_out_of_core_only_if_its_board_does_not_fit() {
    const M: u64 = 1 << 20;
    assert_eq!(memory_rows(64 * M, 1024 * M), [("in memory", 1024 * M), ("out of core", 16 * M)]);
    assert_eq!(memory_rows(2 * M, 1024 * M), [("in memory", 1024 * M), ("little memory", 16 * M)]);
    assert_eq!(memory_rows(128 * M, 64 * M), [("out of core", 64 * M), ("out of core", 32 * M)]);
    assert_eq!(memory_rows(128 * M, 16 * M), [("out of core", 16 * M)]);
}
