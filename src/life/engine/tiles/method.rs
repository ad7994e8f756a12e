//! Tiles as a way to make a pass: each slab is read with its halos, advanced in memory, and written.

use std::ops::Range;

use rayon::prelude::*;

use super::{
    field::{TileField, TileFieldShape},
    plan::TilePlan,
};
use crate::{
    Result, Setting,
    life::{
        engine::{
            algorithm::Algorithm,
            pass::{Cycles, Pass, PassMethod, PassShape, Surroundings, Survey, Tally, WriteRows},
        },
        model::{board::Occupancy, size::Size, topology::Seam},
    },
    runtime::{
        compute::Compute,
        memory::{Lease, Pages},
        message::message,
    },
};

/// The buffer for one plan. It serves any number of passes.
pub(crate) struct TileMethod {
    plan: TilePlan,
    size: Size,
    cells: Pages,
    _lease: Lease,
}

impl TileMethod {
    pub fn new(plan: TilePlan, size: Size, cx: &Compute) -> Result<Self> {
        let lease = cx.memory.lease(plan.memory_bytes(), "a pass in tiles over this board");
        let lease = lease.map_err(|error| {
            error.and(message!(Setting::Algorithm.named(Algorithm::Auto), " may need less"))
        })?;
        Ok(Self { plan, size, cells: Pages::new(plan.field().size.bytes())?, _lease: lease })
    }

    /// `rows` with their halos, as far as the board has them. The halos end in walls that are not the board's, but
    /// what is wrong there does not get to `rows`.
    fn with_halos(&self, rows: &Range<u64>) -> Range<i64> {
        let first = rows.start as i64 - self.plan.depth as i64;
        let end = (rows.end + self.plan.depth) as i64;
        match self.plan.request.topology.top_and_bottom() {
            Seam::Wall => first.max(0)..end.min(self.size.height as i64),
            Seam::Joined => first..end,
        }
    }

    fn advance_slab(
        &mut self,
        rows: Range<u64>,
        pass: &Pass,
        source: &dyn Surroundings,
        sink: &WriteRows,
        cx: &Compute,
    ) -> Result<Tally> {
        let held = self.with_halos(&rows);
        let size = Size::new(self.size.width, (held.end - held.start) as u64);
        let row_bytes = size.row_bytes() as usize;
        let block_rows = self.plan.block_rows();
        let least_blocks_a_thread = match self.plan.copying_threads() {
            threads if threads < cx.threads => (size.height as usize).div_ceil(block_rows * threads),
            _ => 1,
        };
        let cells = &mut self.cells[..size.bytes() as usize];
        cx.pool.install(|| {
            cells
                .par_chunks_mut(block_rows * row_bytes)
                .with_min_len(least_blocks_a_thread)
                .enumerate()
                .try_for_each(|(number, block)| {
                    cx.check()?;
                    source.read(held.start + (number * block_rows) as i64, block)
                })
        })?;

        let own_rows = (rows.start as i64 - held.start) as usize..(rows.end as i64 - held.start) as usize;
        let mut field = TileField::new(
            TileFieldShape { size, ..self.plan.field() },
            pass.rule,
            cells,
            own_rows.clone(),
            cx,
        );
        let depth = self.plan.depth;
        let rows_done_at = |generation: u64| own_rows.len() as u64 * generation / depth;
        let mut counts = vec![];
        let mut reached = 0;
        while reached < depth {
            let before = reached;
            reached = field.advance(cells, reached..depth, pass.samples, &mut counts, cx)?;
            (pass.on_rows)(rows_done_at(reached) - rows_done_at(before));
        }

        let write = |(number, block): (usize, &[u8])| {
            cx.check()?;
            let first_row = rows.start + (number * block_rows) as u64;
            sink(first_row, block)?;
            let mut survey = Survey::new(row_bytes);
            if pass.takes_occupancy {
                survey.add(cx.isa, first_row, block);
            }
            Ok(survey.occupancy())
        };
        let blocks = cells[own_rows.start * row_bytes..own_rows.end * row_bytes]
            .par_chunks(block_rows * row_bytes)
            .with_min_len(least_blocks_a_thread);
        let merge = |mut all: Occupancy, part| {
            all.merge(part);
            Ok(all)
        };
        let occupancy =
            cx.pool.install(|| blocks.enumerate().map(write).try_reduce(Occupancy::default, merge))?;
        Ok(Tally {
            occupancy,
            counts,
            activity: field.activity(),
            cycles: Cycles::of(field.cycle(), rows.end - rows.start),
        })
    }
}

impl PassMethod for TileMethod {
    fn shape(&self) -> PassShape {
        let TilePlan { depth, slab_rows, .. } = self.plan;
        let lead_rows = self.plan.request.ends.lead_rows(depth);
        PassShape { depth, row_bytes: self.size.row_bytes() as usize, slab_rows, lead_rows }
    }

    fn advance(
        &mut self,
        rows: Range<u64>,
        pass: &Pass,
        source: &dyn Surroundings,
        sink: &WriteRows,
        cx: &Compute,
    ) -> Result<Tally> {
        let mut tally = Tally::new(pass.samples.len());
        for start in rows.clone().step_by(self.plan.slab_rows as usize) {
            let slab = start..rows.end.min(start + self.plan.slab_rows);
            tally.merge(&self.advance_slab(slab, pass, source, sink, cx)?);
        }
        Ok(tally)
    }
}
