//! The files of a job, as one data set.

use super::{
    Solve, collect::Collector, folder::InputFile, read::ArrayFile, setup::JobSetup, write::FieldType,
};
use crate::{
    Error, Result, Setting,
    runtime::{context::Context, message::message, paths, team::Team},
};

/// The files that this process reads, after a first look at them.
pub(super) struct Inputs<'a> {
    files: &'a [InputFile],
    /// The first file is open already, since it may be a pipe.
    first: Option<ArrayFile>,
    /// Whether there is one file, of which each rank reads a part.
    is_shared: bool,
    /// The type of the id and of each kept column, where any input has one.
    pub field_types: Vec<Option<FieldType>>,
    pub total_bytes: Option<u64>,
    /// For each column that the job excludes, whether any of these files may have it.
    has_excluded: Vec<bool>,
}

impl<'a> Inputs<'a> {
    /// Finds the columns that the output needs, and fails early on a file that is missing or makes no sense.
    pub fn survey(files: &'a [InputFile], job: &Solve, cx: &Context) -> Result<Self> {
        paths::check_one_stdin(files.iter().map(|file| &*file.path))?;
        let mut field_types = vec![None; job.slots()];
        let mut has_excluded = vec![false; job.exclude.len()];
        let mut first = None;
        for (index, file) in files.iter().enumerate() {
            let path = &file.path;
            // Whoever feeds a later pipe may be waiting for the earlier ones to be read.
            if index > 0 && paths::is_stream(path) {
                let first_slot = if job.id.is_some() || field_types[0].is_some() { 0 } else { 1 };
                field_types[first_slot..].fill(Some(FieldType::TEXT));
                has_excluded.fill(true);
                continue;
            }
            let opened = ArrayFile::open(file, job, cx)?;
            merge_types(&mut field_types, &opened.field_types);
            for (has, name) in has_excluded.iter_mut().zip(&job.exclude) {
                *has = *has
                    || opened.has_column(name)
                    || file.path_columns.iter().any(|column| column.name.eq_ignore_ascii_case(name));
            }
            first.get_or_insert(opened);
        }
        if job.id.is_some() {
            field_types[0].get_or_insert(FieldType::TEXT);
        }
        let total_bytes = files.iter().map(|file| paths::file_bytes(&file.path)).sum();
        Ok(Self { files, first, is_shared: false, field_types, total_bytes, has_excluded })
    }

    /// Refuses to exclude a column that no file of any rank has. The name is likely mistyped, and the column that was
    /// meant might be read as coins. The reader of a lone file has judged that already.
    pub fn check_excluded(&self, job: &Solve, cx: &Context) -> Result<()> {
        let of_ranks = cx.team.all_gather(Ok(self.has_excluded.clone()))?;
        let is_unseen = |index: usize| job.inputs.len() > 1 && !of_ranks.iter().any(|has| has[index]);
        match job.exclude.iter().enumerate().find(|&(index, _)| is_unseen(index)) {
            Some((_, name)) => {
                Err(Error::input(message!("no input has a column {name:?} for ", Setting::Exclude)))
            }
            None => Ok(()),
        }
    }

    /// Narrows the only file to this rank's part of it.
    pub fn keep_share(&mut self, team: &Team) -> Result<()> {
        self.is_shared = true;
        self.total_bytes = self.total_bytes.map(|bytes| bytes.div_ceil(team.ranks() as u64));
        self.first.as_mut().map_or(Ok(()), |file| file.keep_share(team))
    }

    pub fn can_be_read_again(&self) -> bool {
        self.total_bytes.is_some()
    }

    fn open(&mut self, file: &InputFile, job: &Solve, cx: &Context) -> Result<ArrayFile> {
        if let Some(first) = self.first.take() {
            return Ok(first);
        }
        let mut file = ArrayFile::open(file, job, cx)?;
        if self.is_shared {
            file.keep_share(&cx.team)?;
        }
        Ok(file)
    }

    /// Reads the files in turn, up to a fault that ends the job.
    pub fn read(&mut self, collector: &mut Collector) -> Result<()> {
        let JobSetup { job, cx, .. } = *collector.setup;
        for file in self.files {
            if collector.failure.is_none() {
                self.open(file, job, cx)?.read(collector)?;
            }
        }
        Ok(())
    }
}

/// Makes `types` fit one more input. Text can hold any value.
pub(super) fn merge_types(types: &mut [Option<FieldType>], more: &[Option<FieldType>]) {
    for (known, &more) in types.iter_mut().zip(more) {
        match (*known, more) {
            (Some(one), Some(other)) if one != other => *known = Some(FieldType::TEXT),
            _ => *known = known.or(more),
        }
    }
}
