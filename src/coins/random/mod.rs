//! Reproducible data sets. Every array and every coin is a function of the seed and its position, so any
//! thread can make any part.

#[cfg(feature = "parquet")]
mod parquet;

use std::{
    ops::{ControlFlow, Range, RangeInclusive},
    path::PathBuf,
};

use super::{InputFormat, Summary, number::print_each, sizes::workers_within, write::check_parquet_output};
use crate::{
    Error, Resources, Result, Setting,
    runtime::{
        context::Context,
        io::{
            self, Output,
            npy::{self, Order},
        },
        message::message,
        pipeline::{self, PIECES_PER_WORKER},
        splitmix::split_mix,
    },
};

/// A piece has about this many coins.
const PIECE_COINS: u64 = 8 << 10;
/// The most that a coin and its separator, or an empty array, take in a buffer that has doubled.
const COIN_BYTES: u64 = 48;

/// A job for [`random`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Random {
    /// How many arrays to make.
    pub arrays: u64,
    /// The least and the greatest number of coins in an array. By default `2..=100`.
    pub length: RangeInclusive<u64>,
    /// The least and the greatest value of a coin. By default `1..=1000`.
    pub values: RangeInclusive<i64>,
    /// The same seed, length and values give the same arrays, always and in every format.
    pub seed: u64,
    /// Where the arrays go. `-` is standard output.
    pub output: PathBuf,
    /// The output's format. By default the one that its extension names, else comma-separated lines.
    pub to: Option<InputFormat>,
}

impl Random {
    /// A job with the default options.
    pub fn new(arrays: u64, output: impl Into<PathBuf>) -> Self {
        Self { arrays, length: 2..=100, values: 1..=1000, seed: 0, output: output.into(), to: None }
    }

    /// The coins of the array with this index, as [`random`] would write them.
    ///
    /// ```
    /// let mut job = gigalife::coins::Random::new(3, "-");
    /// (job.length, job.values, job.seed) = (2..=4, -9..=9, 7);
    /// assert!(job.array(1).eq([5, 8, 7]));
    /// assert!(job.array_from(1, 2).eq([7]));
    /// ```
    ///
    /// # Panics
    ///
    /// If the range of lengths or of values is empty.
    pub fn array(&self, index: u64) -> impl ExactSizeIterator<Item = i64> {
        self.array_from(index, 0)
    }

    /// The same without its first `skipped` coins, which cost no time.
    ///
    /// # Panics
    ///
    /// As [`array`](Self::array) does.
    pub fn array_from(&self, index: u64, skipped: u64) -> impl ExactSizeIterator<Item = i64> {
        assert!(
            !self.length.is_empty() && !self.values.is_empty(),
            "a range must have its least value first"
        );
        self.coins_of(index, skipped..self.length_of(index))
    }

    fn length_of(&self, array: u64) -> u64 {
        let (least, most) = (*self.length.start(), *self.length.end());
        least + up_to(most - least, split_mix(split_mix(self.seed, array), 0))
    }

    fn coins_of(&self, array: u64, positions: Range<u64>) -> impl ExactSizeIterator<Item = i64> {
        let key = split_mix(self.seed, array);
        let (least, most) = (*self.values.start(), *self.values.end());
        let coin_at =
            move |at: u64| least.wrapping_add_unsigned(up_to(most.abs_diff(least), split_mix(key, at + 1)));
        (positions.start as usize..positions.end as usize).map(move |at| coin_at(at as u64))
    }

    /// The output takes no less than this, if it is not compressed.
    fn least_bytes(&self, format: InputFormat) -> u64 {
        let nearest_to_zero = 0.clamp(*self.values.start(), *self.values.end());
        let coin_bytes = match format {
            InputFormat::Npy => 8,
            InputFormat::Parquet => return 0,
            _ => nearest_to_zero.to_string().len() as u64 + 1,
        };
        self.arrays.saturating_mul(self.length.start().saturating_mul(coin_bytes))
    }

    /// Ranges of arrays with some of the positions in each: all, but for arrays longer than a piece.
    fn pieces(&self) -> impl Iterator<Item = (Range<u64>, Range<u64>)> {
        let step = (PIECE_COINS / (*self.length.end()).max(1)).max(1);
        (0..self.arrays).step_by(step as usize).flat_map(move |first| {
            let starts = (0..self.length_of(first).max(1)).step_by(PIECE_COINS as usize);
            starts.map(move |start| {
                (first..self.arrays.min(first.saturating_add(step)), start..start + PIECE_COINS)
            })
        })
    }
}

/// Scales 64 random bits to `0..=most`.
fn up_to(most: u64, bits: u64) -> u64 {
    (((u128::from(most) + 1) * u128::from(bits)) >> 64) as u64
}

/// Writes random arrays, with lengths and values drawn evenly from the job's ranges.
pub fn random(job: &Random, resources: &Resources) -> Result<Summary> {
    if job.length.is_empty() || job.values.is_empty() {
        let range = if job.length.is_empty() { Setting::Length } else { Setting::Values };
        return Err(Error::options(message!(range, " must have its least value first")));
    }
    let extension = io::format_extension(&job.output);
    let format = job.to.unwrap_or(match extension.as_deref() {
        Some("json") => InputFormat::Json,
        Some("jsonl" | "ndjson") => InputFormat::Jsonl,
        Some("npy") => InputFormat::Npy,
        Some("parquet" | "pq") => InputFormat::Parquet,
        _ => InputFormat::Lines,
    });
    if format == InputFormat::Npy && job.length.start() != job.length.end() {
        return Err(Error::options("the rows of a .npy file are equally long").and(message!(
            "give ",
            Setting::Length,
            " one number"
        )));
    } else if format == InputFormat::Column && job.arrays != 1 {
        return Err(Error::options(message!(
            "a column is one array, so ",
            Setting::To.named(format),
            " needs ",
            Setting::Arrays.with(1)
        )));
    } else if format == InputFormat::Parquet {
        check_parquet_output(&job.output)?;
    }
    let is_small = job.arrays.saturating_mul(*job.length.end()) <= PIECE_COINS;
    let cx = Context::small_if(is_small, resources, Some(&job.output))?;
    io::warn_of_unused_level([Some(&*job.output)], &cx);
    let mut output = Output::create(&job.output, &cx)?;
    output.reserve(job.least_bytes(format))?;
    let separator = if extension.as_deref() == Some("tsv") { b'\t' } else { b',' };
    match format {
        #[cfg(feature = "parquet")]
        InputFormat::Parquet => output = parquet::write(job, output, &cx)?,
        _ => write_stream(job, format, separator, &mut output, &cx)?,
    }
    output.commit()?;
    Ok(Summary { arrays: job.arrays, ..Summary::default() })
}

fn write_stream(
    job: &Random,
    format: InputFormat,
    separator: u8,
    output: &mut Output,
    cx: &Context,
) -> Result<()> {
    let worker_bytes = PIECES_PER_WORKER as u64 * PIECE_COINS * COIN_BYTES;
    cx.memory.foresee_all(worker_bytes);
    let workers = workers_within(cx.memory.available(), worker_bytes, cx.threads);
    let _lease = cx.memory.lease(workers as u64 * worker_bytes, "making arrays")?;
    if format == InputFormat::Npy {
        output.put(&npy::header_bytes("<i8", Order::C, &format!("{}, {}", job.arrays, job.length.end())))?;
    }
    if format == InputFormat::Json {
        output.put(b"[")?;
    }
    let make = |(arrays, positions): (Range<u64>, Range<u64>)| {
        let mut bytes = Vec::with_capacity(PIECE_COINS as usize * size_of::<i64>());
        for array in arrays.clone() {
            encode(job, format, separator, array, positions.clone(), &mut bytes);
        }
        Ok((bytes, arrays.end))
    };
    let mut pieces = job.pieces();
    let write = |(bytes, arrays): (Vec<u8>, u64), _: &mut _| {
        cx.progress(arrays as f64, Some(job.arrays as f64), "arrays");
        output.put(&bytes).map(ControlFlow::Continue)
    };
    pipeline::run(workers, cx, || Ok(pieces.next()), || make, write)?;
    match format {
        InputFormat::Json => output.put(b"\n]\n"),
        // A last count of 0 would be taken for the mark of the end, so that mark follows it.
        InputFormat::Judge if job.arrays > 0 && job.length_of(job.arrays - 1) == 0 => output.put(b"0\n"),
        _ => Ok(()),
    }
}

/// Adds what `array` has at `positions`, with what goes before its first coin and after its last.
fn encode(
    job: &Random,
    format: InputFormat,
    separator: u8,
    array: u64,
    positions: Range<u64>,
    out: &mut Vec<u8>,
) {
    let length = job.length_of(array);
    let coins = job.coins_of(array, positions.start..positions.end.min(length));
    let count;
    let (before, between, after) = match format {
        InputFormat::Npy => return out.extend(coins.flat_map(i64::to_le_bytes)),
        InputFormat::Json => (if array == 0 { "\n[" } else { ",\n[" }, b',', "]"),
        InputFormat::Column if length > 0 => ("", b'\n', "\n"),
        InputFormat::Judge => {
            count = format!("{length}\n");
            (count.as_str(), b' ', "\n")
        }
        _ if format == InputFormat::Jsonl || length == 0 => ("[", b',', "]\n"),
        _ => ("", separator, "\n"),
    };
    if positions.start == 0 {
        out.extend_from_slice(before.as_bytes());
    }
    print_each(coins, &[between], out);
    if positions.end >= length {
        out.truncate(out.len() - usize::from(length > 0));
        out.extend_from_slice(after.as_bytes());
    }
}
