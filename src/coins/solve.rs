//! One job, from files of arrays to a file of results.

use std::path::{Path, PathBuf};

use super::{
    Solve, Summary,
    batch::Plan,
    collect::Collector,
    read::Source,
    share,
    write::{self, FieldType, Layout, Sink},
};
use crate::{Error, Resources, Result, context::Context, io::Output, paths};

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
    let cx = &Context::new(resources, Some(&job.output))?;
    cx.team.conclude(if cx.team.is_shared() { share::solve(job, cx) } else { solve_alone(job, cx) })
}

fn solve_alone(job: &Solve, cx: &Context) -> Result<Summary> {
    let format = write::format_of(job)?;
    let mut inputs = Inputs::survey(&job.inputs, job, cx)?;
    let layout = Layout::new(job, format, &inputs.field_types, cx);
    let mut sink = Sink::new(Output::create(&job.output, cx)?, &layout, cx)?;
    let plan = Plan::new(job, layout, cx)?;
    let mut collector = Collector::new(&plan, &mut sink, inputs.total_bytes);
    inputs.read(&mut collector)?;
    if let Some(fault) = &collector.failure {
        return Err(collector.origin.error(fault));
    }
    let summary = collector.summary;
    sink.commit().map(|()| summary)
}

/// The size of a regular file, which can be opened more than once.
pub(super) fn file_bytes(path: &Path) -> Option<u64> {
    let found = path.metadata().ok().filter(|found| found.is_file() && !paths::is_standard(path))?;
    Some(found.len())
}

/// The files that this process reads, after a first look at them.
pub(super) struct Inputs<'a> {
    paths: &'a [PathBuf],
    /// The first is open already, since it may be a pipe.
    pub first: Option<Source>,
    /// The type of the id and of each kept column, where any input has one.
    pub field_types: Vec<Option<FieldType>>,
    pub total_bytes: Option<u64>,
}

impl<'a> Inputs<'a> {
    /// Finds the columns that the output needs, and fails early on a file that is missing or makes no sense.
    pub fn survey(paths: &'a [PathBuf], job: &Solve, cx: &Context) -> Result<Self> {
        if paths.iter().filter(|path| paths::is_standard(path)).count() > 1 {
            return Err(Error::options("stdin can be read only once, and - is named more often"));
        }
        let mut field_types = vec![None; 1 + job.keep.len()];
        let mut first = None;
        for (index, path) in paths.iter().enumerate() {
            // Whoever feeds a later pipe may be waiting for the earlier ones to be read.
            if index > 0 && (paths::is_standard(path) || path.metadata().is_ok_and(|found| !found.is_file()))
            {
                let unseen: Vec<_> = (0..field_types.len())
                    .map(|slot| (slot > 0 || job.id.is_some()).then_some(FieldType::Text))
                    .collect();
                merge_types(&mut field_types, &unseen);
                continue;
            }
            let source = Source::open(path, job, cx)?;
            merge_types(&mut field_types, source.field_types());
            first.get_or_insert(source);
        }
        if job.id.is_some() {
            field_types[0].get_or_insert(FieldType::Text);
        }
        let total_bytes = paths.iter().map(|path| file_bytes(path)).sum();
        Ok(Self { paths, first, field_types, total_bytes })
    }

    /// Reads them in turn, up to a fault that ends the job.
    pub fn read(&mut self, collector: &mut Collector) -> Result<()> {
        let Plan { job, cx, .. } = *collector.plan;
        for path in self.paths {
            if collector.failure.is_none() {
                self.first.take().map_or_else(|| Source::open(path, job, cx), Ok)?.read(collector)?;
            }
        }
        Ok(())
    }
}

/// Makes `types` fit one more input. Text can hold any value.
pub(super) fn merge_types(types: &mut [Option<FieldType>], more: &[Option<FieldType>]) {
    for (known, &more) in types.iter_mut().zip(more) {
        *known = if known.zip(more).is_some_and(|(one, other)| one != other) {
            Some(FieldType::Text)
        } else {
            known.or(more)
        };
    }
}
