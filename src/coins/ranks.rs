//! A job shared among ranks. Each solves its part of the input into scratch, since the indexes and line
//! numbers that it starts from are not known yet. Then all exchange their counts, and write at their places.

use std::{
    collections::HashSet,
    io::{BufWriter, Write},
    ops::Range,
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::{
    Breakdown, OutputFormat, Solve,
    attempt::{self, Solved},
    claim::unreadable_warning,
    counts::GameCounts,
    fault::{ArrayFault, FileLabel, Report},
    folder::InputFile,
    inputs::{Inputs, merge_types},
    setup::JobSetup,
    write::{self, Recipient, ResultRows, RowEncoder, SavedRows},
};
use crate::{
    Error, Result, Setting,
    runtime::{
        context::Context,
        io::{Appender, DiskFile, Input, Output},
        message::message,
        paths,
        pipeline::Chore,
    },
};

/// Reports travel to rank 0 this many at a time.
const REPORTS_AT_ONCE: usize = 512;

/// What a rank tells the others of its part.
#[derive(Serialize, Deserialize)]
struct RankSummary {
    counts: GameCounts,
    first_unreadable: Option<(FileLabel, ArrayFault)>,
    /// The lines or rows that the rank has read of a file that all share.
    places: u64,
    reports: u64,
    failure: Option<(FileLabel, ArrayFault)>,
}

pub(super) fn solve(job: &Solve, files: &[InputFile], cx: &Context) -> Result<Breakdown> {
    let format = write::format_of(job)?;
    if format == OutputFormat::Parquet {
        return Err(Error::options(message!(
            "ranks cannot share a Parquet output; with ",
            Setting::Mpi,
            ", write csv, tsv, jsonl or bool"
        )));
    }
    let one_file = job.inputs.len() == 1;
    let sizes = input_sizes(job)?;
    let mine = if one_file { 0..1 } else { files_of_rank(cx.team.rank(), cx.team.ranks(), &sizes) };
    let mut inputs = Inputs::survey(&files[mine], job, cx)?;
    if one_file {
        inputs.keep_share(&cx.team)?;
    }
    for types in cx.team.all_gather(Ok(inputs.field_types.clone()))? {
        merge_types(&mut inputs.field_types, &types);
    }
    inputs.check_excluded(job, cx)?;
    let output = job.results_path().map(|path| Output::create_for_team(path, cx)).transpose()?;
    let mut setup = JobSetup::new(job, RowEncoder::new(job, format, &inputs.field_types, cx), cx)?;
    let mut scratch = RankScratch::new(cx)?;
    let Solved { counts, groups, first_unreadable, places, failure } =
        attempt::solve_all(&mut inputs, &mut setup, &mut scratch)?;
    let places = if one_file { places } else { 0 };
    let account = RankSummary { counts, first_unreadable, places, reports: scratch.report_count, failure };
    let accounts = cx.team.all_gather(Ok(account))?;
    let first_unreadable = scratch.deliver_reports(&accounts, cx)?;
    // The workers' memory is free for the groups of the other ranks.
    let encoder = setup.into_encoder();
    let groups = groups.of_all_ranks(job, cx)?;
    if let Some(output) = output {
        let first_index = accounts[..cx.team.rank()].iter().map(|account| account.counts.arrays()).sum();
        scratch.write_rows(output, first_index, &encoder, cx)?;
    }
    let mut all = GameCounts::default();
    for account in &accounts {
        all += &account.counts;
    }
    if let Some(first) = first_unreadable.filter(|_| cx.team.is_leader()) {
        cx.warn(unreadable_warning(all.unreadable(), first.message()));
    }
    Ok(Breakdown { all: all.finish(job), groups: groups.into_sorted(job) })
}

fn input_sizes(job: &Solve) -> Result<Vec<u64>> {
    let size = |path: &std::path::PathBuf| match (paths::file_bytes(path), path.metadata()) {
        (Some(bytes), _) => Ok(bytes),
        (_, Err(cause)) if !paths::is_standard(path) => Err(Error::io("open", path.display(), cause)),
        _ => {
            let name = if paths::is_standard(path) { "stdin".as_ref() } else { path.as_path() }.display();
            Err(Error::options(message!(
                "ranks cannot share {name}: ",
                Setting::Mpi,
                " reads files, not a pipe or a device"
            )))
        }
    };
    job.inputs.iter().map(size).collect()
}

/// The consecutive files that `rank` reads: those whose middle lies in its part of all the bytes.
fn files_of_rank(rank: usize, ranks: usize, sizes: &[u64]) -> Range<usize> {
    let total: u128 = sizes.iter().map(|&size| u128::from(size) + 1).sum();
    let owners = sizes.iter().scan(0, |before, &size| {
        let middle = *before + u128::from(size / 2);
        *before += u128::from(size) + 1;
        Some((middle * ranks as u128 / total) as usize)
    });
    owners.clone().filter(|&owner| owner < rank).count()..owners.filter(|&owner| owner <= rank).count()
}

/// A rank's results and reports, in scratch files.
struct RankScratch {
    rows: DiskFile,
    /// The length of the file of `rows`.
    saved_bytes: u64,
    reports: BufWriter<Appender>,
    report_count: u64,
}

impl RankScratch {
    fn new(cx: &Context) -> Result<Self> {
        let reports = BufWriter::new(Appender { file: Arc::new(DiskFile::scratch(cx)?), offset: 0 });
        Ok(Self { rows: DiskFile::scratch(cx)?, saved_bytes: 0, reports, report_count: 0 })
    }

    /// Writes this rank's results, whose arrays start at `first_index`, after those of the earlier ranks, and commits.
    fn write_rows(&self, output: Output, first_index: u64, encoder: &RowEncoder, cx: &Context) -> Result<()> {
        let header = encoder.header();
        let numbering = encoder.numbering();
        let file = output.file().expect("a team's output is a plain file");
        if cx.team.is_leader() {
            file.write_at(0, &header)?;
        }
        let mut own_bytes = 0;
        self.for_each_saved(cx, |saved| {
            own_bytes += saved.numbered_bytes(numbering, first_index)?;
            Ok(())
        })?;
        let earlier_bytes: u64 = cx.team.all_gather(Ok(own_bytes))?[..cx.team.rank()].iter().sum();
        let mut offset = header.len() as u64 + earlier_bytes;
        self.for_each_saved(cx, |saved| {
            offset = numbering.write_at(&saved.load(cx)?, first_index + saved.first_index, file, offset)?;
            Ok(())
        })?;
        output.commit()
    }

    fn for_each_saved(&self, cx: &Context, mut visit: impl FnMut(&SavedRows) -> Result<()>) -> Result<()> {
        let mut offset = 0;
        while offset < self.saved_bytes {
            cx.check()?;
            visit(&SavedRows::at(&self.rows, &mut offset)?)?;
        }
        Ok(())
    }

    /// Has rank 0 tell of every rank's reports in order, up to the first failure, which all ranks return.
    /// Without one, returns what is wrong with the first label that cannot be read.
    fn deliver_reports(&mut self, accounts: &[RankSummary], cx: &Context) -> Result<Option<Error>> {
        self.reports.flush().map_err(|cause| Error::io("write", "scratch", cause))?;
        let saved = Input::from_file(self.reports.get_ref().file.clone(), cx)?;
        let mut mine = serde_json::Deserializer::from_reader(saved).into_iter::<Report>();
        let mut places_before = 0;
        let mut first_unreadable = None;
        let mut warned = HashSet::new();
        for (rank, account) in accounts.iter().enumerate() {
            let error = |origin: &FileLabel, fault: &ArrayFault| {
                origin.error(&ArrayFault { place: places_before + fault.place, ..fault.clone() })
            };
            for _ in 0..account.reports.div_ceil(REPORTS_AT_ONCE as u64) {
                let count = if rank == cx.team.rank() { REPORTS_AT_ONCE } else { 0 };
                let some = mine.by_ref().take(count).collect::<Result<Vec<_>, _>>();
                let all =
                    cx.team.all_gather(some.map_err(|cause| Error::io("read", "scratch", cause.into())))?;
                for report in all.into_iter().flatten().filter(|_| cx.team.is_leader()) {
                    match report {
                        // Ranks that share a file all find the same things to say of it.
                        Report::Warning(message) if warned.insert(message.clone()) => cx.warn(message),
                        Report::Warning(_) => {}
                        Report::BadArray(origin, fault) => cx.bad_record(&error(&origin, &fault)),
                    }
                }
            }
            if let Some((origin, fault)) = &account.failure {
                return Err(error(origin, fault));
            }
            if let Some((origin, fault)) = &account.first_unreadable {
                first_unreadable.get_or_insert_with(|| error(origin, fault));
            }
            places_before += account.places;
        }
        Ok(first_unreadable)
    }
}

impl Recipient for RankScratch {
    fn rows(&mut self, rows: ResultRows, first_index: u64, _chores: &mut Vec<Chore>) -> Result<()> {
        self.saved_bytes = SavedRows::save(&rows, first_index, &self.rows, self.saved_bytes)?;
        Ok(())
    }

    fn report(&mut self, report: Report) -> Result<()> {
        self.report_count += 1;
        serde_json::to_writer(&mut self.reports, &report)
            .map_err(|cause| Error::io("write", "scratch", cause.into()))
    }
}

#[test]
fn every_file_goes_to_one_rank_in_order() {
    let parts =
        |ranks, sizes: &[u64]| (0..ranks).map(|rank| files_of_rank(rank, ranks, sizes)).collect::<Vec<_>>();
    assert_eq!(parts(2, &[10, 10, 10, 10]), [0..2, 2..4]);
    assert_eq!(parts(2, &[1000, 10, 0, 10]), [0..1, 1..4]);
    assert_eq!(parts(4, &[10, 10]), [0..1, 1..1, 1..2, 2..2]);
}
