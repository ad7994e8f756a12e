//! The job that takes one board from its input to its output.
//!
//! ```text
//! checked   refuses options that contradict each other
//! start     opens the board, the output and the observers; `resume` looks for a checkpoint
//! advance   the loop: a pass, its statistics, a checkpoint, a frame
//! clock     fits the passes to the checkpoint interval and the time limit, by the `pace` of the board and the disk
//! ```

mod advance;
mod checked;
mod clock;
mod disk_space;
mod job;
mod memory_need;
mod observers;
mod pace;
mod progress;
mod rescue;
mod resume;
mod saver;
mod start;
mod stats;
#[cfg(test)]
mod tests;

use std::time::Instant;

pub use job::{Job, Summary};

use self::checked::CheckedJob;
use crate::{
    Resources, Result,
    life::{
        format::input::BoardInput,
        model::goal::Goal,
        store::{BoardWriter, Fingerprint},
    },
    runtime::{context::Context, guard::Guard},
};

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
    let may_be_small = job.input.is_small() && !job.in_place && job.frames.is_none();
    run_in(job, &Context::small_if(may_be_small, resources, beside)?)
}

/// Reads and verifies a board, and describes it, with its [fingerprint](Summary::fingerprint).
pub fn info(input: &BoardInput, resources: &Resources) -> Result<Summary> {
    let cx = &Context::alone_and_small_if(input.is_small(), resources, None, "a fingerprint")?;
    let job = Job { goal: Some(Goal::Generations(0)), ..Job::new(input.clone()) };
    let mut started = start::start(&CheckedJob::of(&job, cx)?, Instant::now(), cx)?;
    let fingerprint = Fingerprint::default();
    started.run.output = BoardWriter::to_fingerprint(fingerprint.clone());
    let summary = started.run_to_end()?;
    Ok(Summary { fingerprint: Some(fingerprint.value()), ..summary })
}

fn run_in(job: &Job, cx: &Context) -> Result<Summary> {
    let began = Instant::now();
    let input = job.input.path();
    let cx = &cx.guarded_by(Guard::of(input).allow_replacing(input, job.output.as_deref()));
    let started = CheckedJob::of(job, cx).and_then(|job| start::start(&job, began, cx));
    cx.team.end_together(started).map_err(saver::unsaved)?.run_to_end()
}
