//! One job, from source to sink.

mod clock;
mod disk_space;
mod drive;
mod job;
mod keeper;
mod memory_need;
mod observers;
mod orders;
mod resume;
mod start;
#[cfg(test)]
mod tests;

use std::time::Instant;

pub use job::{Job, Summary};

use self::orders::Orders;
use super::{BoardInput, Goal, fingerprint::Fingerprint, outlet::Outlet};
use crate::{Resources, Result, context::Context, guard::Guard};

/// Runs a job, and describes its final board.
///
/// ```
/// use gigalife::life::{BoardInput, Goal, Job, Size, Soup, run};
///
/// let mut job = Job::new(BoardInput::soup(Soup::new(Size::new(500, 500))));
/// job.goal = Some(Goal::Generations(100));
/// let summary = run(&job, &gigalife::Resources::default())?;
/// assert_eq!(summary.generation, 100);
/// assert!(summary.population < 500 * 500 / 8);
/// # Ok::<(), gigalife::Error>(())
/// ```
///
/// # Errors
///
/// Whatever fails, the input and an earlier output are intact, or in place the same job can finish the run.
pub fn run(job: &Job, resources: &Resources) -> Result<Summary> {
    let beside = if job.in_place { job.input.path() } else { job.output.as_deref() };
    run_in(job, &Context::new(resources, beside)?)
}

/// Reads and verifies a board, and describes it, with its [fingerprint](Summary::fingerprint).
pub fn info(input: &BoardInput, resources: &Resources) -> Result<Summary> {
    let cx = &Context::alone(resources, None, "a fingerprint")?;
    let job = Job { goal: Some(Goal::Generations(0)), ..Job::new(input.clone()) };
    let mut drive = start::start(&Orders::of(&job, cx)?, Instant::now(), cx)?;
    let fingerprint = Fingerprint::default();
    drive.outlet = Outlet::to_fingerprint(fingerprint.clone());
    let summary = drive.run(cx)?;
    Ok(Summary { fingerprint: Some(fingerprint.value()), ..summary })
}

fn run_in(job: &Job, cx: &Context) -> Result<Summary> {
    let began = Instant::now();
    let input = job.input.path();
    let cx = &cx.guarded_by(Guard::of(input).letting_replace(input, job.output.as_deref()));
    let started = Orders::of(job, cx).and_then(|orders| start::start(&orders, began, cx));
    cx.team.conclude(started).map_err(keeper::unsaved)?.run(cx)
}
