//! The memory that a whole job needs, so that the size which a refusal advises works the first time.
//!
//! Parquet and .npy files state their sizes. To gather those takes a read of every page's header, so it is done only
//! once a job has been refused. The need is that of the smallest job, which is what [`attempt`](super::attempt) falls
//! back on.

use super::{
    OutputFormat, Solve,
    folder::InputFile,
    method::{self, Aim},
    read::ArrayFile,
    write,
};
use crate::{
    Error,
    runtime::{context::Context, paths},
};

/// One worker with its pieces and results, and the compression of the output.
const LEAST_JOB_BYTES: u64 = 5 << 20;
/// Advice covers the worst case if that takes no more than twice the likely one, and this.
const SPARE_BYTES: u64 = 64 << 20;

/// A size that the file states only in part. Its lists may be of one length, for example, or one may have most coins.
#[derive(Clone, Copy, Default)]
pub(super) struct Estimate {
    pub likely: u64,
    pub most: u64,
}

impl Estimate {
    pub fn exactly(size: u64) -> Self {
        Self { likely: size, most: size }
    }

    pub fn max(self, other: Self) -> Self {
        Self { likely: self.likely.max(other.likely), most: self.most.max(other.most) }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { likely: self.likely.saturating_add(other.likely), most: self.most.saturating_add(other.most) }
    }

    pub fn map(self, change: impl Fn(u64) -> u64) -> Self {
        Self { likely: change(self.likely), most: change(self.most) }
    }
}

/// What a file states of the memory that it takes to read.
#[derive(Default)]
pub(super) struct FileNeed {
    /// The memory that it takes to open the file.
    pub open_bytes: u64,
    /// What its reader holds beside that.
    pub reader_bytes: Estimate,
    /// The coins of its longest array.
    pub coins: Estimate,
    /// Whether those are copied to the results.
    pub are_coins_kept: bool,
    pub arrays: u64,
}

/// What did not fit in memory.
#[derive(PartialEq)]
pub(super) enum Refused {
    /// One array. Its refusal has been worked out from its coins, which no file states.
    Array,
    Other,
}

/// Restates a lack of memory as that of the whole job, if its files tell what that needs. The job holds no leases.
pub(super) fn for_whole_job(
    error: Error,
    refused: Refused,
    files: &[InputFile],
    job: &Solve,
    cx: &Context,
) -> Error {
    let Some(Estimate { likely, most }) = error.wanted_bytes().and_then(|_| job_bytes(files, job, cx)) else {
        return error;
    };
    let is_known = most <= likely.saturating_mul(2).saturating_add(SPARE_BYTES);
    let bytes = if is_known { most } else { likely };
    if bytes <= cx.memory.available_for_needs() || !is_known && refused == Refused::Array {
        return error;
    }
    if is_known {
        cx.memory.foresee_all(bytes);
    }
    let what = match files {
        [file] => format!("solving {}", file.path.display()),
        _ => "solving these files".into(),
    };
    let refusal = cx.memory.refusal(bytes, &what);
    if job.method.is_quadratic() && refused == Refused::Array { method::or_linear(refusal) } else { refusal }
}

/// It is `None` if a file is text or a pipe, or cannot be opened.
fn job_bytes(files: &[InputFile], job: &Solve, cx: &Context) -> Option<Estimate> {
    let (mut bytes, mut arrays, mut written_coins) = (Estimate::default(), 0u64, 0u64);
    for file in files {
        paths::file_bytes(&file.path)?;
        let need = match ArrayFile::open(file, job, cx) {
            Ok(file) => file.need(cx)?,
            Err(error) => FileNeed::of_unopened(error.wanted_bytes()?),
        };
        // The first file stays open while the others are looked at.
        let open_bytes = Estimate::exactly(need.open_bytes.saturating_mul(files.len().min(2) as u64));
        bytes = bytes.max(open_bytes.plus(need.reader_bytes).plus(array_bytes(&need, job)));
        arrays = arrays.saturating_add(need.arrays);
        let copies = u64::from(job.with_coins) + u64::from(need.are_coins_kept);
        written_coins = written_coins
            .saturating_add(need.arrays.saturating_mul(need.coins.likely).saturating_mul(copies));
    }
    let bytes = bytes.plus(Estimate::exactly(LEAST_JOB_BYTES));
    Some(match write::format_of(job).ok()? {
        #[cfg(feature = "parquet")]
        OutputFormat::Parquet => {
            bytes.map(|bytes| write::with_parquet_writer(bytes, arrays, written_coins, job))
        }
        _ => bytes,
    })
}

impl FileNeed {
    /// A file that takes more than the budget to open, and so has told nothing else.
    fn of_unopened(open_bytes: u64) -> Self {
        Self { open_bytes, reader_bytes: Estimate { likely: 0, most: u64::MAX }, ..Self::default() }
    }
}

/// What is kept of the array with the most coins. Its residue is likely to be tiny, but is all of a sorted array.
fn array_bytes(&FileNeed { coins, are_coins_kept, .. }: &FileNeed, job: &Solve) -> Estimate {
    const COIN_BYTES: u64 = size_of::<i128>() as u64;
    /// A move is found, encoded, and copied several times on its way to Parquet.
    const MOVE_BYTES: u64 = 8;
    /// The coins, three rows of the DP or as much for their text, and two copies for the moves.
    const KEPT_COPIES: u64 = 6;
    let move_bytes = if job.moves { MOVE_BYTES } else { 0 };
    let with_copies = |coins: u64, copies: u64| coins.saturating_mul(copies * COIN_BYTES + move_bytes);
    if job.method.is_quadratic() || job.needs_all_coins() || are_coins_kept {
        let table_bytes = |coins| method::table_bytes(job.method, coins as usize);
        return coins.map(|coins| with_copies(coins, KEPT_COPIES).saturating_add(table_bytes(coins)));
    }
    let residues = 1 + u64::from(job.moves) + u64::from(Aim::of(job).finds_first_move);
    Estimate { likely: with_copies(coins.likely, 0), most: with_copies(coins.most, residues) }
}
