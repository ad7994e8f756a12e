//! The rows of `gigalife bench` for boards.

use std::{fs, io::Read, path::Path, process::Command, time::Duration};

use anyhow::{Result, ensure};
use gigalife::{
    ErrorKind, Kernel, Resources,
    life::{self, Algorithm, BoardInput, Edges, Format, Goal, Job, Rule, Size, Soup, Summary, reference},
};

use super::{Bench, timed};

const UPDATES: &str = "cell updates";

fn soup(width: u64, height: u64) -> BoardInput {
    BoardInput::soup(Soup::new(Size::new(width, height)))
}

/// Runs a bounded board with every cell computed, so that its rate is the kernel's.
fn run(
    input: BoardInput,
    generations: u64,
    output: Option<&Path>,
    resources: &Resources,
) -> gigalife::Result<(Summary, Duration)> {
    run_with(Algorithm::Dense, input, generations, output, resources)
}

fn run_with(
    algorithm: Algorithm,
    input: BoardInput,
    generations: u64,
    output: Option<&Path>,
    resources: &Resources,
) -> gigalife::Result<(Summary, Duration)> {
    let mut job = Job::new(input);
    job.goal = Some(Goal::Generations(generations));
    job.algorithm = algorithm;
    job.output = output.map(Path::to_owned);
    timed(|| life::run(&job, resources))
}

pub(super) fn measure(bench: &mut Bench) -> Result<()> {
    let mut kernels = vec![];
    for kernel in
        Kernel::NAMES.iter().filter_map(|name| name.parse().ok()).filter(|&kernel| kernel != Kernel::Auto)
    {
        let resources = bench.with(kernel, bench.resources.threads);
        match run(soup(1, 1), 0, None, &resources) {
            Err(error) if error.kind() == ErrorKind::Options => {}
            _ if ![Kernel::Auto, kernel].contains(&bench.resources.kernel) => {}
            _ => kernels.push(check_against_reference(bench, &resources).map(|()| kernel)?),
        }
    }
    // What the slowest kernel does on one thread in the time of one measurement.
    let slowest = kernels.first().copied().unwrap_or(bench.resources.kernel);
    let (trial, time) = run(soup(4096, 1024), 64, None, &bench.with(slowest, 1))?;
    let updates = trial.cell_updates * bench.each.div_duration_f64(time);
    in_memory(bench, &kernels, updates)?;
    out_of_core(bench, updates)?;
    beside_golly(bench)
}

fn check_against_reference(bench: &Bench, resources: &Resources) -> Result<()> {
    const SIZE: (usize, usize) = (331, 97);
    let cells_after = |generations| -> Result<Vec<Vec<bool>>> {
        let mut job = Job::new(soup(SIZE.0 as u64, SIZE.1 as u64));
        job.goal = Some(Goal::Generations(generations));
        job.algorithm = Algorithm::Dense;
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

fn in_memory(bench: &mut Bench, kernels: &[Kernel], updates: f64) -> Result<()> {
    const GENERATIONS: u64 = 256;
    let most_threads = bench.resources.threads;
    // Many cores get a larger board, and then skip the counts that would take too long on it.
    let fewest_threads = (most_threads / 16).max(1);
    let height = ((updates * fewest_threads as f64) as u64 / GENERATIONS / 32768).max(64);
    let workload = format!("32768x{height} torus, {GENERATIONS} generations");
    let mut first = None;
    for &kernel in kernels {
        let counts = std::iter::successors(Some(fewest_threads), |&threads| {
            (threads < most_threads).then(|| (2 * threads).min(most_threads))
        });
        for threads in counts {
            let (summary, time) = run(soup(32768, height), GENERATIONS, None, &bench.with(kernel, threads))?;
            let is_same = *first.get_or_insert(summary.clone()) == summary;
            ensure!(is_same, "the {kernel} kernel on {threads} threads gives another board");
            bench.report(["kernel", UPDATES], kernel, threads, &workload, summary.cell_updates, time)?;
        }
    }
    Ok(())
}

fn out_of_core(bench: &mut Bench, updates: f64) -> Result<()> {
    const GENERATIONS: u64 = 512;
    let threads = bench.resources.threads;
    let start = bench.path("start.pbm");
    // A board of up to 256 MiB, and a budget of a quarter of it or the least that runs.
    let height = ((4.0 * updates * threads as f64) as u64 / GENERATIONS / 32768).clamp(64, 65536);
    run(soup(32768, height), 0, Some(&start), &bench.resources)?;
    let budgets =
        [("in memory", bench.resources.memory_bytes), ("out of core", (1024 * height).max(16 << 20))];
    let mut first_header = None;
    for (job, memory_bytes) in budgets {
        let mut resources = bench.resources.clone();
        resources.memory_bytes = memory_bytes;
        let end = bench.path(&format!("{job}.pbm"));
        let (summary, time) = run(BoardInput::file(&start), GENERATIONS, Some(&end), &resources)?;
        // The header has the checksum of every cell.
        let mut header = [0; 4096];
        fs::File::open(end)?.read_exact(&mut header)?;
        ensure!(*first_header.get_or_insert(header) == header, "the board differs {job}");
        let flag = format!("--memory {}M", memory_bytes >> 20);
        let workload = format!("32768x{height} torus, {GENERATIONS} generations, file to file, {flag}");
        bench.report([job, UPDATES], resources.kernel, threads, &workload, summary.cell_updates, time)?;
    }
    Ok(())
}

/// A soup on the infinite plane, where Golly's QuickLife is at home.
fn beside_golly(bench: &mut Bench) -> Result<()> {
    let start = bench.path("start.rle");
    let mut input = soup(1024, 1024);
    input.edges = Some(Edges::Infinite);
    run_with(Algorithm::Auto, input, 0, Some(&start), &bench.resources)?;
    let generations = ((bench.each.as_secs_f64() * 2000.0) as u64).max(1);
    let workload = format!("1024x1024 soup, {generations} generations");
    let (summary, time) =
        run_with(Algorithm::Auto, BoardInput::file(&start), generations, None, &bench.resources)?;
    let job = ["infinite plane", "generations"];
    let Resources { kernel, threads, .. } = bench.resources;
    bench.report(job, kernel, threads, &workload, generations as f64, time)?;

    let end = bench.path("end.rle");
    let mut bgolly = Command::new("bgolly");
    bgolly.args(["-q", "-q", "-m", &generations.to_string(), "-o"]).args([&end, &start]);
    let Ok((_, time)) = timed(|| bgolly.output()) else { return Ok(()) };
    let ours = summary.population;
    let theirs = run_with(Algorithm::Auto, BoardInput::file(end), 0, None, &bench.resources)?.0.population;
    ensure!(theirs == ours, "bgolly ends with {theirs} cells, and gigalife with {ours}");
    Ok(bench.report(job, "bgolly", 1, &workload, generations as f64, time)?)
}
