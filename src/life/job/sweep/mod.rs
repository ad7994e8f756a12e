//! Many soups, over sizes, rules, densities, chance and seeds.

mod checkpoint;
mod job;
mod measured;
mod plane;
#[cfg(test)]
mod plane_tests;
mod recorder;
mod side_by_side;
mod stats;
mod table;
#[cfg(test)]
mod tests;
mod work;

use std::{ops::Range, path::Path};

pub use self::job::{Sweep, SweepGroup, SweepRun, SweepSummary};
use self::{checkpoint::SweepCheckpoint, recorder::Recorder};
use crate::{
    Error, Resources, Result, Setting,
    runtime::{context::Context, io, message::message, paths},
};

/// Between two meetings of the ranks, each thread takes about so many pieces of work.
const PIECES_PER_ROUND: u64 = 16;

/// Makes all runs of a sweep, and sums them up. In a shared job, rank 0 alone gets the whole summary.
///
/// ```
/// use gigalife::life::{Size, Sweep, sweep};
///
/// let mut job = Sweep::new([Size::new(64, 64)], 100);
/// job.generations = Some(1);
/// let population = sweep(&job, &gigalife::Resources::default())?.groups[0].population;
/// assert!((population.value().unwrap() - 4096.0 * 140.0 / 512.0).abs() < 4.0 * population.standard_error().unwrap());
/// # Ok::<(), gigalife::Error>(())
/// ```
pub fn sweep(job: &Sweep, resources: &Resources) -> Result<SweepSummary> {
    sweep_each(job, resources, |_| {})
}

/// The same as [`sweep`], and calls `on_run` with each run in order.
pub fn sweep_each(
    job: &Sweep,
    resources: &Resources,
    mut on_run: impl FnMut(&SweepRun) + Send,
) -> Result<SweepSummary> {
    job.check()?;
    check_files(job)?;
    sweep_in(job, &mut on_run, &Context::small_if(job.is_small(), resources, job.output.as_deref())?)
}

fn sweep_in(job: &Sweep, on_run: &mut (dyn FnMut(&SweepRun) + Send), cx: &Context) -> Result<SweepSummary> {
    let mut recorder = cx.team.end_together(Recorder::open(job, on_run, cx))?;
    cx.team.end_together(run_the_rest(job, &mut recorder, cx)).map_err(|error| recorder.stop(error))?;
    cx.team.end_together(recorder.finish())
}

fn check_files(job: &Sweep) -> Result<()> {
    let output = job.output.as_deref();
    if job.resume && !output.is_some_and(paths::is_file_target) {
        return Err(Error::options(message!(
            Setting::Resume,
            " goes on after the rows of a file, so it needs ",
            Setting::Output,
            " with one"
        )));
    }
    let with_partial = |path: &Path| [path.to_owned(), io::partial_path(path)];
    let mut taken: Vec<_> = output.into_iter().map(Path::to_owned).collect();
    taken.extend(output.into_iter().flat_map(|output| with_partial(&SweepCheckpoint::path_for(output))));
    for (setting, path, others) in
        [(Setting::Census, &job.census, "the rows"), (Setting::Stats, &job.stats, "the rows or the census")]
    {
        let Some(path) = path else { continue };
        let is_same = |own: &Path, other: &Path| {
            paths::same_file(own, other) || paths::is_stdout(own) && paths::is_stdout(other)
        };
        if with_partial(path).iter().any(|own| taken.iter().any(|other| is_same(own, other))) {
            return Err(Error::options(message!(
                setting,
                " names the same file or stream as {others}; give it a file of its own"
            )));
        }
        taken.extend(with_partial(path));
    }
    Ok(())
}

fn run_the_rest(job: &Sweep, recorder: &mut Recorder, cx: &Context) -> Result<()> {
    let alike = job.alike_runs();
    let mut next = cx.team.by_leader(|| Ok(recorder.next_run()))?;
    while next < job.runs() {
        let numbers = next..(next / alike + 1) * alike;
        if cx.team.is_shared() {
            next = run_round(job, numbers, recorder, cx)?;
        } else {
            next = numbers.end;
            measured::run_all(job, numbers, |done| recorder.take(done), cx)?;
        }
    }
    Ok(())
}

/// Has the ranks share the first of these runs, and returns the number after them.
fn run_round(job: &Sweep, numbers: Range<u64>, recorder: &mut Recorder, cx: &Context) -> Result<u64> {
    let at_once = measured::usual_runs_at_once(job, job.start_of(numbers.start).0.size, cx);
    let most =
        cx.team.by_leader(|| Ok(at_once * PIECES_PER_ROUND * (cx.threads * cx.team.ranks()) as u64))?;
    let count = most.min(numbers.end - numbers.start);
    let part = cx.team.part(cx.team.rank(), count);
    let mut mine = vec![];
    let keep = |done| {
        mine.push(done);
        Ok(())
    };
    measured::run_all(job, numbers.start + part.start..numbers.start + part.end, keep, cx)?;
    for done in cx.team.all_gather(Ok(mine))?.into_iter().flatten().filter(|_| cx.team.is_leader()) {
        recorder.take(done)?;
    }
    Ok(numbers.start + count)
}
