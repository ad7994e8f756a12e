//! A range of a plain file of text, in which any thread can find the start of a line.

use std::{
    io::{self, Read},
    ops::{ControlFlow, Range},
    sync::Arc,
};

use super::{
    dialect::Dialect,
    frame::{Extent, Framer},
    read_arrays,
};
use crate::{
    Result,
    coins::{
        batch::{Batch, FinishedPiece},
        collect::Collector,
    },
    runtime::{io::DiskFile, pipeline},
};

#[derive(Clone)]
pub(super) struct Section {
    file: Arc<DiskFile>,
    pub file_bytes: u64,
    pub range: Range<u64>,
}

impl Section {
    pub fn new(file: Arc<DiskFile>, start: u64) -> Result<Self> {
        let file_bytes = file.len()?.max(start);
        Ok(Self { file, file_bytes, range: start..file_bytes })
    }

    pub fn extent_up_to(&self, end: u64) -> Extent {
        if end < self.file_bytes { Extent::Partial } else { Extent::ToTheEnd }
    }

    /// The offset after the first `byte` in `from..until`.
    pub fn after_next(&self, byte: u8, mut from: u64, until: u64) -> Result<Option<u64>> {
        let until = until.min(self.range.end);
        let mut buffer = vec![];
        while from < until {
            let most_bytes = (4 * buffer.len()).clamp(1 << 10, 64 << 10);
            buffer.resize((until - from).min(most_bytes as u64) as usize, 0);
            self.file.read_at(from, &mut buffer)?;
            if let Some(at) = memchr::memchr(byte, &buffer) {
                return Ok(Some(from + at as u64 + 1));
            }
            from += buffer.len() as u64;
        }
        Ok(None)
    }

    /// The first start of a line, or the section's end, from `offset` on and within `reach_bytes` of it.
    pub fn line_start(&self, offset: u64, reach_bytes: u64) -> Result<Option<u64>> {
        if offset == self.range.start {
            return Ok(Some(offset));
        }
        let until = offset.saturating_add(reach_bytes);
        Ok(self.after_next(b'\n', offset - 1, until)?.or((until >= self.range.end).then_some(self.range.end)))
    }

    /// Reads ranges of lines side by side. If a record does not end with its range, says where to go on.
    pub fn read_by_lines(
        &self,
        dialect: &Dialect,
        collector: &mut Collector,
    ) -> Result<Option<(u64, Framer)>> {
        let setup = collector.setup;
        let reach = setup.sizes.piece_bytes as u64 / 4;
        let step = 3 * reach;
        let mut offsets = self.range.clone().step_by(step as usize);
        let workers = collector.engage_workers(offsets.size_hint().0);
        let new_worker = || {
            let mut batch = Batch::new(setup);
            let mut buffer = vec![];
            move |offset: u64| {
                let start = self.line_start(offset, reach)?;
                let mut framer = dialect.framer();
                let end = self.line_start(self.range.end.min(offset + step), reach)?;
                let Some((start, end)) = start.zip(end) else {
                    // Without a start, the range before has had no end, and this one is never collected.
                    return Ok((batch.finish(0)?, Some((start.unwrap_or(offset), framer))));
                };
                let extent = self.extent_up_to(end);
                let read = |text: &[u8]| read_arrays(text, dialect, &mut framer, extent, &mut batch);
                let (done, len) =
                    self.file.with_bytes(start, end.saturating_sub(start) as usize, &mut buffer, read)?;
                let stop = start + len as u64;
                let done = FinishedPiece { stored_bytes: stop - self.range.start, ..done };
                Ok((done, (stop < end || framer.in_outer_list).then_some((stop, framer))))
            }
        };
        let mut unfinished = None;
        let take = |(done, rest): (_, Option<_>), chores: &mut _| {
            let flow = collector.take(done, chores)?;
            unfinished = rest.filter(|_| flow.is_continue());
            Ok(if unfinished.is_some() { ControlFlow::Break(()) } else { flow })
        };
        pipeline::run(workers, setup.cx, || Ok(offsets.next()), new_worker, take)?;
        Ok(unfinished)
    }
}

impl Read for Section {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let len = (self.range.end - self.range.start).min(bytes.len() as u64);
        self.file.read_at(self.range.start, &mut bytes[..len as usize])?;
        self.range.start += len;
        Ok(len as usize)
    }
}
