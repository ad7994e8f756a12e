//! Sorted runs, packed into a spool.
//!
//! A short run a short way after the one before is two bytes, `0ggggggg ggggllll`, with its gap and length less one.
//! Any other is [`LONG`] and three LEB128 numbers: rows down, columns along (zigzag), and length. Nearly every run of a soup
//! and of its ash is short, so the branch between the two is well predicted.

use std::{ops::Range, sync::Arc};

use super::{BATCH_RUNS, BUFFER_BYTES, Kept, end_of, pour};
use crate::{
    Error, Result,
    life::model::{
        board::Occupancy,
        cells::{Pattern, Run, RunReader},
        size::check_coordinates,
    },
    runtime::{
        compute::Compute,
        leb128,
        memory::{Lease, Share},
        spool::Spool,
    },
};

const LONG: u8 = 0x80;
const LONGEST_RUN_BYTES: usize = 31;
const BLOCK_BYTES: usize = 32 << 10;
/// So many single runs are packed together.
const PUSHED_RUNS: usize = 256;
/// A pattern may have as many live cells as the largest bounded board has cells.
const MOST_POPULATION: u64 = 1 << 60;

/// Packs one or more sequences of runs, each sorted by y and then x.
pub(crate) struct RunPacker {
    spool: Spool,
    block: Vec<u8>,
    /// Where the sequence starts in the spool.
    start: u64,
    /// The row and end of the last packed run.
    cursor: (i64, i64),
    /// The runs that were pushed last. The next may yet lengthen the last of them.
    pushed: Vec<Run>,
    occupancy: Occupancy,
    _lease: Lease,
}

impl RunPacker {
    pub fn new(cx: &Compute) -> Result<Self> {
        Ok(Self {
            _lease: cx.memory.lease(BUFFER_BYTES, "reading a pattern")?,
            spool: Spool::new(cx.memory.share(Share::SpooledRuns), cx),
            block: Vec::with_capacity(BLOCK_BYTES + LONGEST_RUN_BYTES),
            start: 0,
            cursor: (0, 0),
            pushed: vec![],
            occupancy: Occupancy::default(),
        })
    }

    /// Keeps all that `reader` has left. `name` is the file that it reads.
    pub fn all_of(reader: &mut dyn RunReader, name: &str, cx: &Compute) -> Result<PackedRuns> {
        let mut packer = Self::new(cx)?;
        pour(reader, cx, |runs| packer.extend(runs))?;
        packer.finish(name)
    }

    /// The same, with each run moved so many columns to the right and rows down.
    pub fn all_moved(
        reader: &mut dyn RunReader,
        (right, down): (i64, i64),
        name: &str,
        cx: &Compute,
    ) -> Result<PackedRuns> {
        let mut packer = Self::new(cx)?;
        pour(reader, cx, |runs| {
            for run in runs {
                let (x, y) = (run.x.saturating_add(right), run.y.saturating_add(down));
                check_coordinates(x, y)?;
                packer.push(Run { x, y, ..*run })?;
            }
            Ok(())
        })?;
        packer.finish(name)
    }

    /// The run may touch or overlap those before it.
    #[inline]
    pub fn push(&mut self, run: Run) -> Result<()> {
        match self.pushed.last_mut() {
            Some(last) if last.y == run.y && run.x <= end_of(last) => {
                last.len = last.len.max(end_of(&run).abs_diff(last.x));
            }
            _ => {
                if self.pushed.len() == PUSHED_RUNS {
                    self.pack_pushed()?;
                }
                self.pushed.push(run);
            }
        }
        Ok(())
    }

    fn pack_pushed(&mut self) -> Result<()> {
        let mut pushed = std::mem::take(&mut self.pushed);
        self.extend(&pushed)?;
        pushed.clear();
        self.pushed = pushed;
        Ok(())
    }

    /// The runs are as a [`RunReader`] gives them. A sequence is made by this or by [`Self::push`], not both.
    #[inline]
    pub fn extend(&mut self, runs: &[Run]) -> Result<()> {
        let (Some(first), Some(last)) = (runs.first(), runs.last()) else { return Ok(()) };
        let mut population = 0u64;
        let mut columns = first.x..end_of(first);
        let (mut y, mut x) = self.cursor;
        for run in runs {
            let along = run.x.wrapping_sub(x);
            if run.y == y && (1..=2048).contains(&along) && run.len <= 16 {
                self.block.extend_from_slice(&((along as u16 - 1) << 4 | (run.len as u16 - 1)).to_be_bytes());
            } else {
                self.block.push(LONG);
                for number in [run.y.wrapping_sub(y) as u64, (along << 1 ^ along >> 63) as u64, run.len] {
                    leb128::put(number, &mut self.block);
                }
            }
            (y, x) = (run.y, end_of(run));
            population = population.saturating_add(run.len);
            columns = columns.start.min(run.x)..columns.end.max(x);
            if self.block.len() >= BLOCK_BYTES {
                self.flush()?;
            }
        }
        self.cursor = (y, x);
        self.occupancy.merge(Occupancy::of(population, columns, first.y..last.y + 1));
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        self.spool.push(&self.block)?;
        self.block.clear();
        Ok(())
    }

    /// Ends the sequence, and says where it lies.
    pub(crate) fn end_sequence(&mut self) -> Result<Range<u64>> {
        self.pack_pushed()?;
        self.flush()?;
        self.cursor = (0, 0);
        let sequence = self.start..self.spool.len();
        self.start = sequence.end;
        Ok(sequence)
    }

    pub(crate) fn into_spool(self) -> Arc<Spool> {
        Arc::new(self.spool)
    }

    /// The one sequence, as a pattern.
    pub fn finish(mut self, name: &str) -> Result<PackedRuns> {
        self.end_sequence()?;
        if self.occupancy.population > MOST_POPULATION {
            return Err(Error::limit(format!("{name} has more live cells than the limit of 2^60")));
        }
        Ok(PackedRuns { occupancy: self.occupancy, spool: self.into_spool() })
    }
}

#[derive(Clone)]
pub(crate) struct PackedRuns {
    spool: Arc<Spool>,
    pub occupancy: Occupancy,
}

impl Pattern for PackedRuns {
    fn occupancy(&self, _: &Compute) -> Result<Occupancy> {
        Ok(self.occupancy)
    }

    fn runs(&self, cx: &Compute) -> Result<Box<dyn RunReader + '_>> {
        self.reader(cx)
    }
}

impl Kept for PackedRuns {
    fn reader(&self, cx: &Compute) -> Result<Box<dyn RunReader>> {
        Ok(Box::new(Unpacker::new(self.spool.clone(), 0..self.spool.len(), cx)?))
    }
}

/// Reads one sequence back.
pub(crate) struct Unpacker {
    spool: Arc<Spool>,
    unread: Range<u64>,
    block: Vec<u8>,
    at: usize,
    cursor: (i64, i64),
    pub runs: Vec<Run>,
    _lease: Lease,
}

impl Unpacker {
    pub fn new(spool: Arc<Spool>, unread: Range<u64>, cx: &Compute) -> Result<Self> {
        let _lease = cx.memory.lease(BUFFER_BYTES, "reading a pattern")?;
        Ok(Self { spool, unread, block: vec![], at: 0, cursor: (0, 0), runs: vec![], _lease })
    }

    fn number(&mut self) -> u64 {
        let bytes = self.block[self.at..].iter().copied().inspect(|_| self.at += 1);
        leb128::take(bytes).expect("the run lies wholly in the block")
    }
}

impl RunReader for Unpacker {
    fn read(&mut self) -> Result<&[Run]> {
        if self.block.len() - self.at <= LONGEST_RUN_BYTES && !self.unread.is_empty() {
            self.unread.start -= (self.block.len() - self.at) as u64;
            self.block.resize((self.unread.end - self.unread.start).min(BLOCK_BYTES as u64) as usize, 0);
            self.spool.read_at(self.unread.start, &mut self.block)?;
            self.unread.start += self.block.len() as u64;
            self.at = 0;
        }
        // A run that starts before this lies wholly in the block.
        let end = self.block.len() - if self.unread.is_empty() { 0 } else { LONGEST_RUN_BYTES };
        let (mut y, mut x) = self.cursor;
        self.runs.clear();
        while self.at < end && self.runs.len() < BATCH_RUNS {
            let byte = self.block[self.at];
            self.at += 1;
            let (along, len) = if byte < LONG {
                let short = u16::from_be_bytes([byte, self.block[self.at]]);
                self.at += 1;
                (i64::from(short >> 4) + 1, u64::from(short & 15) + 1)
            } else {
                y = y.wrapping_add_unsigned(self.number());
                let zigzag = self.number();
                ((zigzag >> 1) as i64 ^ -(zigzag as i64 & 1), self.number())
            };
            let run = Run { y, x: x.wrapping_add(along), len };
            x = end_of(&run);
            self.runs.push(run);
        }
        self.cursor = (y, x);
        Ok(&self.runs)
    }
}

#[test]
fn runs_at_the_limits_of_the_short_form_come_back() {
    let cx = crate::runtime::context::Context::for_test(1, 1 << 20);
    let (mut runs, mut x) = (vec![], -5000);
    for index in 0..40_000 {
        let run = Run {
            y: index / 9001,
            x: x + [1, 16, 17, 2048, 2049][index as usize % 5],
            len: [1, 16, 17][index as usize % 3],
        };
        runs.push(run);
        x = end_of(&run);
    }
    let mut packer = RunPacker::new(&cx).unwrap();
    packer.extend(&runs).unwrap();
    let mut found = vec![];
    let mut reader = packer.finish("the runs").unwrap().reader(&cx).unwrap();
    pour(&mut *reader, &cx, |runs| {
        found.extend_from_slice(runs);
        Ok(())
    })
    .unwrap();
    assert!(found == runs);
}
