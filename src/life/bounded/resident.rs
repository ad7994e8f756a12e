//! A board that stays in memory while tiles advance it, so that sleeping tiles sleep on from pass to pass.

use crate::{
    Result,
    context::Context,
    life::{
        board::Meta,
        tiles::{Field, FieldShape},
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
}
