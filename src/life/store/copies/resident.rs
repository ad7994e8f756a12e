//! Takes a board into tiles, in which it stays from pass to pass.

use std::sync::Arc;

use super::{Copies, place::Held};
use crate::{
    Result,
    life::engine::{
        bounded::{BoundedEngine, Residence},
        tiles::TileField,
    },
    runtime::compute::Compute,
};

impl Copies {
    /// Whether the board can lie in tiles of its own.
    pub(super) fn residence(&mut self, engine: &BoundedEngine, cx: &Compute) -> Residence {
        if self.place.own_tiles().is_some() {
            return Residence::Begun;
        }
        let shape = engine.grid_shape(cx).filter(|_| !self.team.is_shared());
        let fits = shape
            .is_some_and(|shape| self.place.has_room_for_tiles(shape.memory_bytes(), engine.free_bytes(cx)));
        match self.place.held {
            Held::Tiles(_) if fits => Residence::Begun,
            _ if fits => Residence::Possible,
            _ => Residence::Impossible,
        }
    }

    /// Takes the board into tiles of its own, unless it is there. Its [`residence`](Self::residence) allows that.
    pub(super) fn reside(&mut self, engine: &mut BoundedEngine, cx: &Compute) -> Result<&mut TileField> {
        if self.place.own_tiles().is_none() {
            self.place.spare = None;
            self.leave_stream(engine, cx)?;
            engine.release();
            let field = match (&self.place.held, engine.grid_shape(cx)) {
                (Held::Tiles(shared), _) => shared.try_clone(cx)?,
                (_, shape) => {
                    engine.read_into_tiles(shape.expect("tiles can hold it"), &*self.place.rows(), cx)?
                }
            };
            self.place.held = Held::Tiles(Arc::new(field));
        }
        Ok(self.place.own_tiles().expect("the tiles are its own"))
    }

    /// Makes the rows of a board in tiles of its own quick to read.
    pub(super) fn catch_up(&mut self, cx: &Compute) {
        if let Some(field) = self.place.own_tiles() {
            field.catch_up(cx);
        }
    }
}
