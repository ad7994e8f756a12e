//! Many soups, over sizes, rules, densities and seeds.

mod checkpoint;
mod job;
mod plane;
#[cfg(test)]
mod plane_tests;
mod recorder;
mod side_by_side;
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
    sweep_in(job, &mut on_run, &Context::new(resources, job.output.as_deref())?)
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
    let Some((output, census)) = output.zip(job.census.as_deref()) else { return Ok(()) };
    let with_partial = |path: &Path| [path.to_owned(), io::partial_path(path)];
    let mut own = with_partial(&SweepCheckpoint::path_for(output)).into_iter().chain([output.to_owned()]);
    let is_census =
        |path: std::path::PathBuf| with_partial(census).iter().any(|census| paths::same_file(census, &path));
    if own.any(is_census) || paths::is_stdout(output) && paths::is_stdout(census) {
        return Err(Error::options(message!(
            Setting::Census,
            " names the same file or stream as the rows; give it a file of its own"
        )));
    }
    Ok(())
}

fn run_the_rest(job: &Sweep, recorder: &mut Recorder, cx: &Context) -> Result<()> {
    // So many runs in a row have the same size and rule.
    let alike = job.seeds * job.densities.len() as u64;
    let mut next = cx.team.by_leader(|| Ok(recorder.next_run()))?;
    while next < job.runs() {
        let numbers = next..(next / alike + 1) * alike;
        if cx.team.is_shared() {
            next = run_round(job, numbers, recorder, cx)?;
        } else {
            next = numbers.end;
            work::run_all(job, numbers, |done| recorder.take(done), cx)?;
        }
    }
    Ok(())
}

/// Has the ranks share the first of these runs, and returns the number after them.
fn run_round(job: &Sweep, numbers: Range<u64>, recorder: &mut Recorder, cx: &Context) -> Result<u64> {
    let at_once = work::usual_runs_at_once(job, job.start_of(numbers.start).0.size, cx);
    let most =
        cx.team.by_leader(|| Ok(at_once * PIECES_PER_ROUND * (cx.threads * cx.team.ranks()) as u64))?;
    let count = most.min(numbers.end - numbers.start);
    let part = cx.team.part(cx.team.rank(), count);
    let mut mine = vec![];
    let keep = |done| {
        mine.push(done);
        Ok(())
    };
    work::run_all(job, numbers.start + part.start..numbers.start + part.end, keep, cx)?;
    for done in cx.team.all_gather(Ok(mine))?.into_iter().flatten().filter(|_| cx.team.is_leader()) {
        recorder.take(done)?;
    }
    Ok(numbers.start + count)
}
