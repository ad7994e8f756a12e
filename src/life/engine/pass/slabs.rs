//! A pass with an end that needs rows in order: a pipe, a compressor, a journal, or the board itself.
//!
//! The board goes through in slabs. While all streams compute one, another thread reads the next and a
//! third writes the last.

use std::{
    mem,
    ops::Range,
    thread::{self, ScopedJoinHandle},
};

use super::{Pass, PassMethod, PassShape, Patch, SharedRows, Surroundings, Tally, WriteRows};
use crate::{
    Result,
    runtime::{compute::Compute, memory::Pages},
};

/// Reads rows from the given one on. Each call starts where the last ended.
type ReadInOrder<'a> = dyn FnMut(i64, &mut [u8]) -> Result<()> + Send + 'a;

pub(crate) enum SlabSource<'a> {
    Anywhere(&'a dyn Surroundings),
    /// This is asked for the rows from the depth above the first to [`PassShape::lead_rows`] below the last. A row is
    /// always read before the sink gets it.
    InOrder(&'a mut ReadInOrder<'a>),
}

pub(crate) enum SlabSink<'a> {
    Anywhere(&'a WriteRows<'a>),
    InOrder(&'a mut (dyn FnMut(Slab) -> Result<()> + Send + 'a)),
}

/// Finished rows.
pub(crate) struct Slab<'a> {
    pub rows: Range<u64>,
    pub bytes: &'a [u8],
    /// This covers the slab and all before it.
    pub tally: &'a Tally,
    /// From an ordered source: the old rows that have been read and that later slabs need, from the
    /// depth above this slab's end on.
    pub carried: &'a [u8],
}

/// [`PassMethod::advance`] for any pair of ends. The method must have been planned for them.
pub(crate) fn advance_between(
    method: &mut dyn PassMethod,
    rows: Range<u64>,
    most_slab_rows: u64,
    pass: &Pass,
    mut source: SlabSource,
    mut sink: SlabSink,
    cx: &Compute,
) -> Result<Tally> {
    let PassShape { depth, row_bytes, slab_rows, lead_rows } = method.shape();
    let slab_rows = slab_rows.min(most_slab_rows);
    let mut tally = Tally::new(pass.samples.len());
    match (&source, &sink) {
        _ if rows.is_empty() || row_bytes == 0 => return Ok(tally),
        (SlabSource::Anywhere(source), SlabSink::Anywhere(sink)) => {
            return method.advance(rows, pass, *source, *sink, cx);
        }
        _ => {}
    }
    let bytes_of = |rows: &Range<u64>| (rows.end - rows.start) as usize * row_bytes;
    let carried_bytes = (depth + lead_rows) as usize * row_bytes;
    let slab_bytes = slab_rows as usize * row_bytes;
    let window_bytes = if let SlabSource::InOrder(_) = source { slab_bytes + carried_bytes } else { 0 };
    let made_bytes = if let SlabSink::InOrder(_) = sink { slab_bytes } else { 0 };
    let (mut window, mut next_window) = (Pages::new(window_bytes as u64)?, Pages::new(window_bytes as u64)?);
    let (mut made, mut last_made) = (Pages::new(made_bytes as u64)?, Pages::new(made_bytes as u64)?);
    let slab_from = |start: u64| start..rows.end.min(start + slab_rows);

    let mut last = 0..0;
    let mut slab = slab_from(rows.start);
    if let SlabSource::InOrder(read) = &mut source {
        read(slab.start as i64 - depth as i64, &mut window[..bytes_of(&slab) + carried_bytes])?;
    }
    while !(slab.is_empty() && last.is_empty()) {
        let next = slab_from(slab.end);
        let part = thread::scope(|scope| {
            let (window, next_window, last_made, tally) =
                (&window[..], &mut next_window[..], &last_made[..], &tally);
            let held = Patch { first_row: slab.start as i64 - depth as i64, bytes: window, row_bytes };
            let (surroundings, reading): (&dyn Surroundings, _) = match &mut source {
                SlabSource::Anywhere(source) => (*source, None),
                SlabSource::InOrder(_) if next.is_empty() => (&held, None),
                SlabSource::InOrder(read) => {
                    let (carried, fresh) =
                        next_window[..bytes_of(&next) + carried_bytes].split_at_mut(carried_bytes);
                    let still_needed = &window[bytes_of(&slab)..][..carried_bytes];
                    let first_row = next.start + lead_rows;
                    let reading = scope.spawn(move || {
                        carried.copy_from_slice(still_needed);
                        read(first_row as i64, fresh)
                    });
                    (&held, Some(reading))
                }
            };
            let made = SharedRows::new(&mut made, slab.start, row_bytes);
            let collect = |first_row: u64, bytes: &[u8]| {
                made.write(first_row, bytes);
                Ok(())
            };
            let (write, writing): (&WriteRows, _) = match &mut sink {
                SlabSink::Anywhere(write) => (*write, None),
                SlabSink::InOrder(_) if last.is_empty() => (&collect, None),
                SlabSink::InOrder(write) => {
                    let carried =
                        window.get(..carried_bytes).filter(|_| !slab.is_empty()).unwrap_or_default();
                    let finished =
                        Slab { rows: last.clone(), bytes: &last_made[..bytes_of(&last)], tally, carried };
                    // Nothing is left to compute beside the last slab.
                    if slab.is_empty() {
                        return write(finished).map(|()| Tally::new(pass.samples.len()));
                    }
                    (&collect, Some(scope.spawn(move || write(finished))))
                }
            };
            let part = method.advance(slab.clone(), pass, surroundings, write, cx);
            joined(writing).and(joined(reading)).and(part)
        })?;
        tally.merge(&part);
        (last, slab) = (slab, next);
        mem::swap(&mut window, &mut next_window);
        mem::swap(&mut made, &mut last_made);
    }
    Ok(tally)
}

fn joined(thread: Option<ScopedJoinHandle<Result<()>>>) -> Result<()> {
    thread.map_or(Ok(()), |thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}
