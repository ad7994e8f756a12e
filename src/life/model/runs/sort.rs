//! Sorts runs that come in any order: in memory while they fit, and by merging through scratch beyond that.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, binary_heap::PeekMut},
    ops::Range,
    sync::Arc,
};

use rayon::slice::ParallelSliceMut;

use super::{BATCH_RUNS, BUFFER_BYTES, PackedRuns, RunPacker, end_of, packed::Unpacker};
use crate::{
    Result,
    life::model::cells::{Run, RunReader},
    runtime::{
        compute::Compute,
        memory::{Lease, Share},
        spool::Spool,
    },
};

/// More runs would take over a second to sort, and a sort cannot be stopped.
const MOST_HELD_RUNS: u64 = 4 << 20;

pub(crate) struct Sorter {
    held: Vec<Run>,
    most_held: usize,
    lease: Lease,
    packer: RunPacker,
    /// The sorted sequences in `packer`.
    sequences: Vec<Range<u64>>,
    /// The y and x of the last run, while all have come in order. Those go straight to the packer.
    last_in_order: Option<(i64, i64)>,
    cx: Compute,
}

impl Sorter {
    pub fn new(cx: &Compute) -> Result<Self> {
        let packer = RunPacker::new(cx)?;
        let run_bytes = size_of::<Run>() as u64;
        let most_held =
            (cx.memory.share(Share::Sorting) / run_bytes).clamp(BATCH_RUNS as u64, MOST_HELD_RUNS);
        let lease = cx.memory.lease(most_held * run_bytes, "sorting a pattern")?;
        Ok(Self {
            held: vec![],
            most_held: most_held as usize,
            lease,
            packer,
            sequences: vec![],
            last_in_order: Some((i64::MIN, i64::MIN)),
            cx: cx.clone(),
        })
    }

    /// Runs may repeat, touch and overlap.
    #[inline]
    pub fn push(&mut self, run: Run) -> Result<()> {
        match &mut self.last_in_order {
            Some(last) if *last <= (run.y, run.x) => {
                *last = (run.y, run.x);
                self.packer.push(run)
            }
            _ => self.hold(run),
        }
    }

    fn hold(&mut self, run: Run) -> Result<()> {
        if self.last_in_order.take().is_some() {
            self.sequences.push(self.packer.end_sequence()?);
        }
        match self.held.last_mut() {
            Some(last) if last.y == run.y && end_of(last) == run.x => last.len += run.len,
            _ => {
                if self.held.len() == self.most_held {
                    self.spill()?;
                }
                self.held.push(run);
            }
        }
        Ok(())
    }

    fn spill(&mut self) -> Result<()> {
        if self.cx.threads > 1 && self.held.len() > BATCH_RUNS {
            self.cx.pool.install(|| self.held.par_sort_unstable_by_key(|run| (run.y, run.x)));
        } else {
            self.held.sort_unstable_by_key(|run| (run.y, run.x));
        }
        self.held.drain(..).try_for_each(|run| self.packer.push(run))?;
        self.sequences.push(self.packer.end_sequence()?);
        Ok(())
    }

    /// `name` is the file that the runs came from.
    pub fn finish(mut self, name: &str) -> Result<PackedRuns> {
        self.spill()?;
        let Self { held, lease, mut packer, mut sequences, cx, .. } = self;
        drop((held, lease));
        while sequences.len() > 1 {
            let spool = packer.into_spool();
            packer = RunPacker::new(&cx)?;
            let at_once = (cx.memory.share(Share::Sorting) / BUFFER_BYTES).clamp(2, 1024) as usize;
            let merged = sequences.chunks(at_once).map(|group| merge(&spool, group, &mut packer, &cx));
            sequences = merged.collect::<Result<_>>()?;
        }
        packer.finish(name)
    }
}

/// Adds to `packer` the one sequence that these make.
fn merge(
    spool: &Arc<Spool>,
    sequences: &[Range<u64>],
    packer: &mut RunPacker,
    cx: &Compute,
) -> Result<Range<u64>> {
    let mut readers = vec![];
    let mut heads = BinaryHeap::new();
    for sequence in sequences {
        let mut reader = Unpacker::new(spool.clone(), sequence.clone(), cx)?;
        heads.extend(reader.read()?.first().map(|run| Reverse((run.y, run.x, readers.len()))));
        readers.push((reader, 0));
    }
    while let Some(mut head) = heads.peek_mut() {
        let index = head.0.2;
        let (reader, at) = &mut readers[index];
        packer.push(reader.runs[*at])?;
        *at += 1;
        if *at == reader.runs.len() {
            cx.check()?;
            reader.read()?;
            *at = 0;
        }
        match reader.runs.get(*at) {
            Some(run) => head.0 = (run.y, run.x, index),
            None => drop(PeekMut::pop(head)),
        }
    }
    packer.end_sequence()
}
