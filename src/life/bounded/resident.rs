//! A board that stays in memory while tiles advance it, so that sleeping tiles sleep on from pass to pass.

use crate::{
    Result,
    context::Context,
    life::{
        Algorithm, LastPass,
        board::{Counts, Meta},
        engine::Step,
        tiles::{Field, FieldShape, STEP},
    },
    memory::Lease,
};

pub(super) struct Resident {
    pub field: Field,
    pub lease: Lease,
}

impl Resident {
    pub fn new(shape: FieldShape, meta: &Meta, cells: &[u8], cx: &Context) -> Result<Self> {
        let lease = cx.memory.lease(shape.memory_bytes(), "the tiles of this board")?;
        Ok(Self { field: Field::new(shape, meta.rule, cells, 0..shape.size.height as usize, cx), lease })
    }

    /// Whether it can make a pass that needs a field of this shape.
    pub fn serves(&self, shape: FieldShape) -> bool {
        self.field.shape.counts || !shape.counts
    }

    /// Advances for a short while, by up to `most` generations. Returns how many, and what they used and counted.
    pub fn pass(
        &mut self,
        cells: &mut [u8],
        most: u64,
        step: &Step,
        cx: &Context,
    ) -> Result<(u64, LastPass, Vec<Counts>)> {
        let mut counts = vec![];
        let done = self.field.advance(cells, 0..most, step.samples, &mut counts, cx)?;
        (step.on_progress)(1.0, done);
        let used = LastPass {
            threads: self.field.take_used_threads(),
            depth: done.min(STEP),
            ..LastPass::none(Algorithm::Tiles, cx)
        };
        Ok((done, used, counts))
    }
}
