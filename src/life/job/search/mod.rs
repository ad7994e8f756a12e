//! The soup search: many small soups, each run to its end on the plane, with one census of them all.
//!
//! ```text
//! soups ─ pieces, on all threads and ranks ─ worker ─┬ it repeats in its field: look its clusters up ─┬ tally ─ recorder
//!                                                    └ anything else: settle and count it as a run ───┘
//! ```

mod checkpoint;
mod job;
mod patterns;
mod recorder;
mod soups;
mod tally;
#[cfg(test)]
mod tests;
mod work;
mod worker;

use std::time::Instant;

pub use self::job::{RareFind, Search, SearchKind, SearchSummary};
use self::{recorder::Recorder, soups::Soups, work::Workers, worker::Orders};
use crate::{
    Error, ErrorKind, Resources, Result, Setting,
    life::model::rule::Rule,
    runtime::{context::Context, guard::Guard, io, message::message, paths},
};

/// So many soups under B3/S23 are done before threads would pay.
const FEW_SOUPS: u64 = 16;

/// Runs all soups of a search, and counts their objects. In a shared job, rank 0 alone gets the census.
///
/// ```
/// use gigalife::life::{Search, search};
///
/// let summary = search(&Search::new(20), &gigalife::Resources::default())?;
/// let pulsars = summary.kinds.iter().find(|kind| kind.name == Some("pulsar")).unwrap();
/// assert_eq!((summary.soups, &pulsars.soups[..]), (20, &[14][..]));
/// # Ok::<(), gigalife::Error>(())
/// ```
pub fn search(job: &Search, resources: &Resources) -> Result<SearchSummary> {
    search_each(job, resources, |_| {})
}

/// The same as [`search`], and calls `on_find` with each rare find as it is made.
pub fn search_each(
    job: &Search,
    resources: &Resources,
    mut on_find: impl FnMut(&RareFind) + Send,
) -> Result<SearchSummary> {
    job.check()?;
    let is_small = job.patterns.is_none()
        && job.rule.is_none_or(|rule| rule == Rule::LIFE)
        && job.soups.is_some_and(|soups| soups <= FEW_SOUPS);
    let cx = Context::small_if(is_small, resources, job.output.as_deref())?
        .guarded_by(Guard::of(job.patterns.as_deref()));
    io::warn_of_unused_level([job.output.as_deref()], &cx);
    search_in(job, &mut on_find, &cx)
}

fn search_in(
    job: &Search,
    on_find: &mut (dyn FnMut(&RareFind) + Send),
    cx: &Context,
) -> Result<SearchSummary> {
    let timed = cx.until(job.time_limit.and_then(|limit| Instant::now().checked_add(limit)));
    let (mut soups, rule) = cx.team.end_together(open_soups(job, cx))?;
    let mut recorder = cx.team.end_together(Recorder::open(job, rule, &mut soups, on_find, cx))?;
    let file_name = soups.file.as_ref().map(|file| file.name().to_owned()).unwrap_or_default();
    let orders = Orders { search: job, rule, file_name: &file_name };
    let outcome = Workers::new(orders, &timed).and_then(|workers| workers.run(&mut soups, &mut recorder));
    cx.team.end_together(match cx.team.end_together(outcome) {
        Ok(()) => recorder.finish(false),
        Err(error) if error.kind() == ErrorKind::TimeLimit && job.soups.is_none() => recorder.finish(true),
        Err(error) => Err(recorder.stop(error)),
    })
}

fn open_soups(job: &Search, cx: &Context) -> Result<(Soups, Rule)> {
    if cx.team.is_shared()
        && job
            .patterns
            .as_deref()
            .is_some_and(|path| !path.is_file() && (path.exists() || paths::is_standard(path)))
    {
        return Err(Error::options(message!(
            "every rank reads ",
            Setting::Patterns,
            ", so it must be a file"
        )));
    }
    let soups = Soups::open(job, cx)?;
    let rule = match (job.rule, &soups.file) {
        (None, Some(file)) => file.rule(cx)?,
        (rule, _) => rule.unwrap_or(Rule::LIFE),
    };
    Ok((soups, rule))
}
