//! One job, from files of arrays to a file of results.

use std::path::PathBuf;

use super::{
    Breakdown, Check, CheckedResult, Method, OutputFormat, Solve, Summary,
    attempt::{self, Solved},
    claim::unreadable_warning,
    folder::{self, InputFile},
    inputs::Inputs,
    need::{self, Refused},
    ranks,
    setup::JobSetup,
    write::{self, ResultFile, RowEncoder},
};
use crate::{
    Error, Message, Resources, Result, Setting,
    runtime::{
        context::Context,
        guard::Guard,
        io::{self, Output},
        message::message,
        paths,
    },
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
    solve_and_count(job, resources).map(|breakdown| breakdown.all.summary)
}

/// Does what [`solve`] does, and returns the counts of each check and each group too.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let answers = folder.path().join("answers.csv");
/// use gigalife::coins::{self, Check, CheckedResult, GroupBy, Solve};
///
/// std::fs::write(&answers, "coins,play\n\"[1, 2]\",RL\n\"[1, 2]\",LL\n\"[3, 2, 2]\",LRL\n")?;
/// let mut job = Solve::new([answers], "-");
/// job.summary_only = true;
/// job.checks.push(Check::new(CheckedResult::Moves, "play"));
/// job.by = Some(GroupBy::Length);
/// let pairs = &coins::solve_and_count(&job, &gigalife::Resources::default())?.groups[0].counts;
/// assert_eq!((pairs.summary.arrays, pairs.checks[0].correct), (2, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn solve_and_count(job: &Solve, resources: &Resources) -> Result<Breakdown> {
    if let Some(twice) = job.checks.iter().enumerate().find(|(at, check)| job.checks[..*at].contains(check)) {
        let Check { result, column } = twice.1;
        return Err(Error::options(message!(
            Setting::Check.named(format!("{result}={column}")),
            " is given twice"
        )));
    }
    let cx = Context::small_if(is_small(job), resources, job.results_path())?;
    let files = folder::files_of(job);
    // Ranks go on together, or not at all.
    cx.team.all_gather(files.as_ref().map(drop).map_err(Error::clone))?;
    let files = &files?;
    let inputs = files.iter().map(|file| file.path.clone()).collect();
    // A column called `id` is still the id where the results are counted by it.
    let is_id = |name: &&String| name.eq_ignore_ascii_case("id") && !job.keep.contains(name);
    let id = job.id.as_ref().or(job.by_column().filter(is_id)).cloned();
    let job = &Solve { inputs, id, ..job.clone() };
    let cx = &cx.guarded_by(Guard::of(job.inputs.iter().map(PathBuf::as_path)));
    warn_of_idle_options(job, cx);
    cx.team.end_together(if cx.team.is_shared() {
        ranks::solve(job, files, cx)
    } else {
        solve_alone(job, files, cx)
    })
}

/// Whether the job is over before threads would pay. A small file that is compressed, as Parquet is, may hold many coins.
fn is_small(job: &Solve) -> bool {
    const MOST_BYTES: u64 = 16 << 10;
    let plain_bytes = |path: &PathBuf| {
        let is_plain = !io::is_compressed_name(path)
            && io::format_extension(path).is_some_and(|extension| !matches!(&*extension, "parquet" | "pq"));
        paths::file_bytes(path).filter(|_| is_plain)
    };
    let bytes = job
        .inputs
        .iter()
        .try_fold(0, |sum, path| Some(sum + plain_bytes(path)?).filter(|&sum| sum <= MOST_BYTES));
    job.method == Method::Auto && bytes.is_some()
}

fn warn_of_idle_options(job: &Solve, cx: &Context) {
    if job.draw_wins && job.to != Some(OutputFormat::Bool) && job.checks_of(CheckedResult::Winner) == 0 {
        cx.warn(message!(
            Setting::DrawWins,
            " changes nothing without ",
            Message::any_of([
                Setting::To.named(OutputFormat::Bool),
                Setting::Check.placeholder("winner=COLUMN")
            ])
        ));
    }
    io::warn_of_unused_level([job.results_path()], cx);
    let of_results = [
        (job.moves, Setting::Moves),
        (job.with_coins, Setting::WithCoins),
        (job.only.is_some(), Setting::Only),
        (job.to.is_some(), Setting::To),
    ];
    if let Some((_, setting)) = of_results.into_iter().find(|&(is_given, _)| is_given && job.summary_only) {
        let advice = message!("add ", Setting::Output.placeholder("FILE"), " for those of ", setting);
        cx.warn(message!(Setting::Summary, " alone writes no results").and(advice));
    }
}

fn solve_alone(job: &Solve, files: &[InputFile], cx: &Context) -> Result<Breakdown> {
    let (error, refused) = match solve_and_write(job, files, cx) {
        Ok(Solved { counts, groups, first_unreadable, failure: None, .. }) => {
            if let Some((origin, fault)) = first_unreadable {
                cx.warn(unreadable_warning(counts.unreadable(), origin.error(&fault).message()));
            }
            return Ok(Breakdown { all: counts.finish(job), groups: groups.into_sorted(job) });
        }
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
