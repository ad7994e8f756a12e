//! Times the dense method on the first rows of a board, and throws the new rows away.

use std::time::Instant;

use crate::{
    Result,
    life::{
        engine::{
            bounded::{BoundedEngine, Course, PassWork, Tuning},
            pass::{Ends, Request, SlabSink, SlabSource, Wrapped},
        },
        model::{
            board::Meta,
            cells::RowSource,
            size::Size,
            topology::{Seam, Topology},
        },
    },
    runtime::compute::Compute,
};

/// At this depth, reading the rows is a small part of the time.
const DEPTH: u64 = 64;
/// Each thread gets this many rows, or so many bytes if that is more. Its halos are then a small part too.
const THREAD_ROWS: u64 = 8 * DEPTH;
const THREAD_BYTES: u64 = 2 << 20;
/// A trial takes at most one row in so many.
const LEAST_ROWS_PER_TRIED_ROW: u64 = 16;

/// The seconds that one generation of a `band` of rows takes, if it is counted as often as the first `samples` say.
pub(super) fn generation_seconds(
    meta: Meta,
    band: Size,
    source: &dyn RowSource,
    samples: &[u64],
    cx: &Compute,
) -> Result<f64> {
    let wanted_rows = THREAD_ROWS.max(THREAD_BYTES / band.row_bytes()) * cx.threads as u64;
    let size = Size::new(band.width, wanted_rows.min(band.height.div_ceil(LEAST_ROWS_PER_TRIED_ROW)));
    let mut engine =
        BoundedEngine::new(Meta { topology: Topology::Walled, ..meta }, size, 1, Tuning::default());
    let request = Request { counts: !samples.is_empty(), ..engine.request(Ends::default(), cx) };
    let depth = DEPTH.min(size.height.div_ceil(8));
    let depth = engine.prepare(request, Course::Dense(depth), depth, cx)?.depth;
    let samples = &samples[..samples.partition_point(|&offset| offset <= depth)];
    let work = PassWork::of_rows(0..size.height, samples, &|_, _| {});
    let rows = Wrapped { source, size, seam: Seam::Wall };
    let mut time = || -> Result<f64> {
        let began = Instant::now();
        engine.make(&work, SlabSource::Anywhere(&rows), SlabSink::Anywhere(&|_, _| Ok(())), cx)?;
        Ok(began.elapsed().as_secs_f64())
    };
    // The first time, it also waits for the threads, the buffers and the disk.
    Ok(time()?.min(time()?) / depth as f64 * band.height as f64 / size.height as f64)
}
