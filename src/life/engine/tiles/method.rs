//! Tiles as a way to make a pass: each slab is read with its halos, advanced in memory, and written.
//!
//! In tiles a board takes 1.8 times the memory of its rows. One that does not fit goes through in slabs, up to
//! thousands of generations a pass, and each pass starts with all occupied tiles awake.

use std::{
    ops::Range,
    sync::atomic::{AtomicU64, Ordering},
};

use super::{buffer::TileBuffer, field::TileField, grid::GridShape, plan::TilePlan};
use crate::{
    Result, Setting,
    life::{
        engine::{
            algorithm::Algorithm,
            pass::{Cycles, Pass, PassMethod, PassShape, Surroundings, Tally, WriteRows},
        },
        model::{board::Occupancy, cells::RowSource, size::Size, survey::Survey, topology::Seam},
    },
    runtime::{compute::Compute, memory::Lease, message::message},
};

/// The buffer for one plan. It serves any number of passes.
pub(crate) struct TileMethod {
    plan: TilePlan,
    size: Size,
    /// The field of one slab leaves this for the next.
    tiles: Option<TileBuffer>,
    _lease: Lease,
}

impl TileMethod {
    pub fn new(plan: TilePlan, size: Size, cx: &Compute) -> Result<Self> {
        let lease = cx.memory.lease(plan.memory_bytes(), "a pass in tiles over this board");
        let lease = lease.map_err(|error| {
            error.and(message!(Setting::Algorithm.named(Algorithm::Auto), " may need less"))
        })?;
        Ok(Self { plan, size, tiles: None, _lease: lease })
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
        let own_rows = (rows.start as i64 - held.start) as u64..(rows.end as i64 - held.start) as u64;
        let shape = GridShape { size, ..self.plan.field() };
        let tiles =
            self.tiles.take().map_or_else(|| TileBuffer::new(self.plan.field().tiles() as usize + 1), Ok)?;
        let read = |first_row, block: &mut [u8]| source.read(held.start + first_row as i64, block);
        let mut field = TileField::of_rows(shape, own_rows.clone(), pass.rule, tiles, &read, cx)?;

        let depth = self.plan.depth;
        let rows_done_at = |generation: u64| (rows.end - rows.start) * generation / depth;
        let mut counts = vec![];
        let mut reached = 0;
        while reached < depth {
            let before = reached;
            reached = field.advance(reached..depth, pass.samples, &mut counts, cx)?;
            (pass.on_rows)(rows_done_at(reached) - rows_done_at(before));
        }
        field.catch_up(cx);

        let occupancy = self.write(&field, rows.clone(), own_rows.start, pass, sink, cx)?;
        let cycles = Cycles::of(field.cycle(), rows.end - rows.start);
        let tally = Tally { occupancy, counts, activity: field.activity(), cycles };
        self.tiles = Some(field.into_buffer());
        Ok(tally)
    }

    /// Gives these `rows` of the board to `sink`. In the field they start at `first_own_row`.
    fn write(
        &self,
        field: &TileField,
        rows: Range<u64>,
        first_own_row: u64,
        pass: &Pass,
        sink: &WriteRows,
        cx: &Compute,
    ) -> Result<Occupancy> {
        let (row_bytes, block_rows) = (self.size.row_bytes() as usize, self.plan.block_rows());
        let next_row = AtomicU64::new(rows.start);
        let work = || {
            let mut block = vec![];
            let mut survey = Survey::new(row_bytes);
            loop {
                let first_row = next_row.fetch_add(block_rows, Ordering::Relaxed);
                if first_row >= rows.end {
                    return Ok(survey.occupancy());
                }
                cx.check()?;
                block.resize(block_rows.min(rows.end - first_row) as usize * row_bytes, 0);
                field.read(first_row - rows.start + first_own_row, &mut block)?;
                sink(first_row, &block)?;
                if pass.takes_occupancy {
                    survey.add(cx.isa, first_row, &block);
                }
            }
        };
        let mut occupancy = Occupancy::default();
        let parts: Vec<Result<Occupancy>> = cx.pool.run_on(self.plan.workers, work);
        for part in parts {
            occupancy.merge(part?);
        }
        Ok(occupancy)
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
