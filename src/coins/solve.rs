//! One job, from files of arrays to a file of results.

use std::path::PathBuf;

use super::{
    CheckedResult, OutputFormat, Solve, Summary,
    attempt::{self, Solved},
    folder::{self, InputFile},
    inputs::Inputs,
    need::{self, Refused},
    ranks,
    setup::JobSetup,
    write::{self, ResultFile, RowEncoder},
};
use crate::{
    Error, Message, Resources, Result, Setting,
    runtime::{context::Context, guard::Guard, io::Output, message::message},
};

/// Solves every array of the job's inputs, and writes the results in the same order.
///
/// An output file appears whole or not at all. With [`Solve::keep_going`], bad arrays are no error: they are
/// counted in the summary.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let (arrays, results) = (folder.path().join("arrays.txt"), folder.path().join("results.csv"));
/// use gigalife::{Resources, coins};
///
/// std::fs::write(&arrays, "3 2 2\n0.1 0.3 0.2\n")?;
/// let summary = coins::solve(&coins::Solve::new([arrays], &results), &Resources::default())?;
/// assert_eq!(summary.arrays, 2);
/// assert!(std::fs::read_to_string(results)?.ends_with("0,first,5,2\n1,draw,0.3,0.3\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn solve(job: &Solve, resources: &Resources) -> Result<Summary> {
    let cx = Context::new(resources, job.results_path())?;
    let files = folder::files_of(job);
    // Ranks go on together, or not at all.
    cx.team.all_gather(files.as_ref().map(drop).map_err(Error::clone))?;
    let files = &files?;
    let job = &Solve { inputs: files.iter().map(|file| file.path.clone()).collect(), ..job.clone() };
    let cx = &cx.guarded_by(Guard::of(job.inputs.iter().map(PathBuf::as_path)));
    if job.draw_wins && job.to != Some(OutputFormat::Bool) && !job.checks(CheckedResult::Winner) {
        cx.warn(message!(
            Setting::DrawWins,
            " changes nothing without ",
            Message::any_of([
                Setting::To.named(OutputFormat::Bool),
                Setting::Check.placeholder("winner=COLUMN")
            ])
        ));
    }
    if job.summary_only && (job.moves || job.to.is_some()) {
        cx.warn(message!(Setting::Summary, " alone writes no results").and(message!(
            "add ",
            Setting::Output.placeholder("FILE"),
            " for those of ",
            Message::any_of([Setting::Moves, Setting::To])
        )));
    }
    cx.team.end_together(if cx.team.is_shared() {
        ranks::solve(job, files, cx)
    } else {
        solve_alone(job, files, cx)
    })
}

fn solve_alone(job: &Solve, files: &[InputFile], cx: &Context) -> Result<Summary> {
    let (error, refused) = match solve_and_write(job, files, cx) {
        Ok(Solved { counts, failure: None, .. }) => return Ok(counts.summary(job)),
        Ok(Solved { failure: Some((origin, fault)), .. }) => (origin.error(&fault), Refused::Array),
        Err(error) => (error, Refused::Other),
    };
    Err(need::for_whole_job(error, refused, files, job, cx))
}

fn solve_and_write(job: &Solve, files: &[InputFile], cx: &Context) -> Result<Solved> {
    let format = write::format_of(job)?;
    let mut inputs = Inputs::survey(files, job, cx)?;
    inputs.check_excluded(job, cx)?;
    let encoder = RowEncoder::new(job, format, &inputs.field_types, cx);
    let output = job.results_path().map(|path| Output::create(path, cx)).transpose()?;
    let mut results = ResultFile::new(output, &encoder, cx)?;
    let mut setup = JobSetup::new(job, encoder, cx)?;
    let solved = attempt::solve_all(&mut inputs, &mut setup, &mut results)?;
    if solved.failure.is_none() {
        results.commit()?;
    }
    Ok(solved)
}
