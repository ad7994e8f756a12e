//! Passes over a board that stays in memory while tiles advance it, so that sleeping tiles sleep on from pass to pass.

use super::{choice::Residence, passes::BoundedEngine};
use crate::{
    Result,
    life::{
        engine::{
            Step,
            algorithm::{Algorithm, LastPass},
            tiles::{STEP, TileField, TileFieldShape},
        },
        model::board::Counts,
    },
    runtime::{compute::Compute, memory::Lease},
};

pub(super) struct Resident {
    pub field: TileField,
    pub lease: Lease,
}

impl Resident {
    /// Whether it can make a pass that needs a field of this shape.
    fn serves(&self, shape: TileFieldShape) -> bool {
        self.field.shape.counts || !shape.counts
    }
}

impl BoundedEngine {
    fn field_shape(&self, step: &Step, cx: &Compute) -> TileFieldShape {
        let topology = self.meta.topology;
        let (sides, ends) = (topology.left_and_right(), topology.top_and_bottom());
        TileFieldShape { size: self.size, sides, ends, workers: cx.threads, counts: !step.samples.is_empty() }
    }

    /// The memory that its resident tiles hold now.
    pub fn resident_bytes(&self) -> u64 {
        self.resident.as_ref().map_or(0, |resident| resident.lease.bytes())
    }

    /// The memory that they would hold for `step`, beside the board.
    pub fn resident_bytes_for(&self, step: &Step, cx: &Compute) -> u64 {
        self.field_shape(step, cx).memory_bytes().max(self.resident_bytes())
    }

    /// Whether tiles could make `step` on a board that is all in memory.
    pub fn residence(&self, step: &Step, cx: &Compute) -> Residence {
        match &self.resident {
            _ if !self.meta.topology.is_plain() => Residence::Impossible,
            Some(resident) if resident.serves(self.field_shape(step, cx)) => Residence::Begun,
            _ => Residence::Possible,
        }
    }

    /// Forgets which tiles sleep. This comes before any other change to the rows.
    pub fn end_residence(&mut self) {
        self.resident = None;
    }

    /// Advances all `rows` where they lie. It goes on for a short while, by up to `most` generations, and returns them
    /// with their counts. The caller moves the generation on.
    pub fn advance_resident(
        &mut self,
        rows: &mut [u8],
        most: u64,
        step: &Step,
        cx: &Compute,
    ) -> Result<(u64, Vec<Counts>)> {
        self.release();
        let shape = self.field_shape(step, cx);
        let resident = match self.resident.take().filter(|resident| resident.serves(shape)) {
            Some(resident) => resident,
            None => {
                let lease = cx.memory.lease(shape.memory_bytes(), "the tiles of this board")?;
                Resident {
                    field: TileField::new(shape, self.meta.rule, rows, 0..shape.size.height as usize, cx),
                    lease,
                }
            }
        };
        let field = &mut self.resident.insert(resident).field;
        let mut counts = vec![];
        let done = field.advance(rows, 0..most, step.samples, &mut counts, cx)?;
        (step.on_progress)(1.0, done);
        let threads = field.take_used_threads();
        self.last_pass =
            Some(LastPass { threads, depth: done.min(STEP), ..LastPass::none(Algorithm::Tiles, cx) });
        let period = field.cycle().map(|cycle| cycle.period);
        self.chooser.learn(self.meta.generation + done, field.activity(), period);
        Ok((done, counts))
    }
}
