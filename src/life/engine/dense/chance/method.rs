//! Carries out a [`ChancePlan`].
//!
//! Random bits belong to the words of a row as it lies, so this wavefront has no lanes and no panels. A stream holds two
//! *windows* of whole rows, for the even and the odd generations. Each generation of a block ends a row above the one
//! before, and so spares the two rows of the generation before that which the next block needs:
//!
//! ```text
//! row of the windows   0 ....... T | T + 1 ........ T + block
//! generation 0             . . # # | new new new new new new
//! generation 1           . . # # x   x   x   x   x   x          # is left from the last block
//! generation T           x x x x x   x                          these are finished
//! ```
//!
//! Rows beyond the top or the bottom of a torus are those of the far side, as they are stored and with their random bits.
//! A shift or a twist only shows where a row looks across the edge.

use std::ops::Range;

use rayon::prelude::*;

use super::plan::ChancePlan;
use crate::{
    Result,
    life::{
        engine::{
            dense::bands::Bands,
            kernel::{BandCircuit, ChanceKernel, Rimmed, StepBand},
            pass::{Pass, PassMethod, PassShape, Surroundings, Tally, WriteRows},
        },
        model::{
            board::Counts,
            chance::Chance,
            rule::Rule,
            size::Size,
            survey::Survey,
            topology::{Seam, Topology},
        },
    },
    runtime::{compute::Compute, memory::Lease},
};

/// The buffers for one plan. They serve any number of passes.
pub(crate) struct ChanceMethod {
    plan: ChancePlan,
    size: Size,
    kernel: ChanceKernel,
    /// The generation that the next pass starts from.
    generation: u64,
    streams: Vec<ChanceStream>,
    _lease: Lease,
}

impl ChanceMethod {
    pub fn new(plan: ChancePlan, size: Size, rule: Rule, chance: Chance, cx: &Compute) -> Result<Self> {
        let lease = cx.memory.lease(plan.memory_bytes(), "a pass over this board")?;
        let new_stream = |_| {
            let windows = [(); 2].map(|()| Rimmed::new(plan.window()));
            ChanceStream {
                edge_rows: [(); 2].map(|()| vec![0; windows[0].pitch]),
                windows,
                block: vec![0; (plan.block_rows * size.row_bytes()) as usize],
                circuit: BandCircuit::of(rule, cx.isa),
            }
        };
        let streams = (0..plan.streams).map(new_stream).collect();
        Ok(Self { plan, size, kernel: ChanceKernel::new(chance), generation: 0, streams, _lease: lease })
    }
}

impl PassMethod for ChanceMethod {
    fn shape(&self) -> PassShape {
        let ChancePlan { depth, slab_rows, request, .. } = self.plan;
        let row_bytes = self.size.row_bytes() as usize;
        PassShape { depth, row_bytes, slab_rows, lead_rows: request.ends.lead_rows(depth) }
    }

    fn start_from(&mut self, generation: u64) {
        self.generation = generation;
    }

    fn advance(
        &mut self,
        rows: Range<u64>,
        pass: &Pass,
        source: &dyn Surroundings,
        sink: &WriteRows,
        cx: &Compute,
    ) -> Result<Tally> {
        let Self { ref plan, size, ref kernel, generation, ref mut streams, .. } = *self;
        let shared = ChancePass { plan, size, kernel, generation, pass, source, sink, cx };
        let bands = Bands::new(rows.end - rows.start, streams.len(), plan.depth);
        let run = |(number, stream): (usize, &mut ChanceStream)| {
            stream.run(number, &bands, rows.start as i64, &shared).inspect_err(|_| bands.abandon())
        };
        let tallies: Result<Vec<_>> = match &mut streams[..] {
            [only] => run((0, only)).map(|tally| vec![tally]),
            all => cx.pool.install(|| all.par_iter_mut().enumerate().with_max_len(1).map(run).collect()),
        };
        let mut tally = Tally::new(pass.samples.len());
        tallies?.iter().for_each(|part| tally.merge(part));
        Ok(tally)
    }
}

/// What the streams share.
struct ChancePass<'a> {
    plan: &'a ChancePlan,
    size: Size,
    kernel: &'a ChanceKernel,
    generation: u64,
    pass: &'a Pass<'a>,
    source: &'a dyn Surroundings,
    sink: &'a WriteRows<'a>,
    cx: &'a Compute,
}

struct ChanceStream {
    windows: [Rimmed; 2],
    /// Rows as bytes, on their way in or out.
    block: Vec<u8>,
    /// The words of the rows that are replaced for a moment by what lies beyond the top and the bottom.
    edge_rows: [Vec<u64>; 2],
    circuit: BandCircuit,
}

/// How far a stream has come in its band. Rows have the board's numbers, which go on beyond its edges.
struct Cursor {
    band: Range<i64>,
    /// The next row to be read.
    fed: i64,
    counts: Vec<Counts>,
}

impl ChanceStream {
    /// Works through bands, which count from `first_row`, until none is left.
    fn run(&mut self, number: usize, bands: &Bands, first_row: i64, shared: &ChancePass) -> Result<Tally> {
        let ChancePass { plan, pass, cx, .. } = *shared;
        let (depth, row_bytes) = (plan.depth as i64, shared.size.row_bytes() as usize);
        let mut survey = pass.takes_occupancy.then(|| Survey::new(row_bytes));
        let mut cursor = Cursor { band: 0..0, fed: 0, counts: vec![Counts::default(); pass.samples.len()] };
        while let Some(band) = bands.start(number) {
            cursor.band = first_row + band.start as i64..first_row + band.end as i64;
            cursor.fed = cursor.band.start - depth;
            while let missing @ 1.. = cursor.band.start + depth - cursor.fed {
                let count = plan.block_rows.min(missing as u64) as usize;
                self.feed(&mut cursor, count, shared)?;
                self.move_up(count, plan);
            }
            while let Some((rows, band_end)) = bands.claim(number, plan.block_rows) {
                cursor.band.end = first_row + band_end as i64;
                let (y, count) = (first_row as u64 + rows.start, (rows.end - rows.start) as usize);
                self.feed(&mut cursor, count, shared)?;
                let block = &mut self.block[..count * row_bytes];
                self.windows[depth as usize % 2].copy_rows(1, block);
                if let Some(survey) = &mut survey {
                    survey.add(cx.isa, y, block);
                }
                (shared.sink)(y, block)?;
                (pass.on_rows)(count as u64);
                self.move_up(count, plan);
            }
        }
        let occupancy = survey.map(|survey| survey.occupancy()).unwrap_or_default();
        Ok(Tally { occupancy, counts: cursor.counts, ..Tally::default() })
    }

    /// Makes room for the next block, after one of so many rows.
    fn move_up(&mut self, count: usize, plan: &ChancePlan) {
        for window in &mut self.windows {
            let pitch = window.pitch;
            window.rows_mut().copy_within(count * pitch..(count + plan.depth as usize + 1) * pitch, 0);
        }
    }

    /// Reads so many more rows, and makes all that they allow of every generation.
    fn feed(&mut self, cursor: &mut Cursor, count: usize, shared: &ChancePass) -> Result<()> {
        let ChancePass { plan, size, pass, cx, .. } = *shared;
        let (depth, height) = (plan.depth as i64, size.height as i64);
        let new = cursor.fed..cursor.fed + count as i64;
        let in_window = |y: i64| (y - (new.start - depth - 1)) as usize;
        cursor.fed = new.end;

        let block = &mut self.block[..count * size.row_bytes() as usize];
        shared.source.read(new.start, block)?;
        let is_joined = plan.request.topology.left_and_right() == Seam::Joined;
        self.windows[0].set_rows(in_window(new.start), block);
        self.windows[0].fill_sides(in_window(new.start)..in_window(new.end), is_joined);
        let owned = new.start.max(cursor.band.start)..new.end.min(cursor.band.end);
        if pass.samples.first() == Some(&0) && !owned.is_empty() {
            let rows = in_window(owned.start)..in_window(owned.end);
            cursor.counts[0].population += self.windows[0].population_of(rows);
        }

        for made in 1..=depth {
            // A block of a very wide board takes long.
            cx.check()?;
            let sample = pass.samples.binary_search(&(made as u64)).ok();
            let (mut y, end) = ((new.start - made).max(cursor.band.start - depth + made), new.end - made);
            while y < end {
                let borders = [cursor.band.start, cursor.band.end, (y.div_euclid(height) + 1) * height];
                let stop = borders.into_iter().filter(|&border| border > y).fold(end, i64::min);
                if is_joined || (0..height).contains(&y) {
                    let sample = sample.filter(|_| cursor.band.contains(&y));
                    let rows = in_window(y)..in_window(stop);
                    let counts =
                        self.step(rows, y.rem_euclid(height) as u64, made as u64, sample.is_some(), shared);
                    if let Some(sample) = sample {
                        cursor.counts[sample] += counts;
                    }
                }
                y = stop;
            }
        }
        Ok(())
    }

    /// Makes generation `made` of the pass in some `rows` of the windows. They are the board's from `first_y` on, and do not
    /// pass its bottom.
    fn step(
        &mut self,
        rows: Range<usize>,
        first_y: u64,
        made: u64,
        counts: bool,
        shared: &ChancePass,
    ) -> Counts {
        let (topology, height) = (shared.plan.request.topology, shared.size.height);
        let [even, odd] = &mut self.windows;
        let (board, next) = if made % 2 == 1 { (even, odd) } else { (odd, even) };
        let pitch = board.pitch;
        let above = (first_y == 0).then_some((rows.start - 1, -1));
        let below = (first_y + rows.len() as u64 == height).then_some((rows.end, height as i64));
        let across_edges = [above, below].map(|edge| edge.filter(|_| topology != Topology::Torus));
        for (edge, kept) in across_edges.iter().zip(&mut self.edge_rows) {
            if let Some((row, y)) = *edge {
                board.see_across_edge(row, y, topology, height, kept);
            }
        }
        let next_rows = &mut next.rows_mut()[rows.start * pitch..rows.end * pitch];
        let step = StepBand { board, first_row: rows.start, next_rows, circuit: &mut self.circuit, counts };
        let counts = shared.kernel.step(step, shared.generation + made - 1, first_y, shared.cx.isa);
        next.fill_sides(rows, topology.left_and_right() == Seam::Joined);
        for (edge, kept) in across_edges.iter().zip(&self.edge_rows) {
            if let Some((row, _)) = edge {
                board.rows_mut()[row * pitch..][..pitch].copy_from_slice(kept);
            }
        }
        counts
    }
}
