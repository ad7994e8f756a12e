//! The tiles of the plane from pass to pass: resident while the memory has room for that, and else packed.
//!
//! Resident tiles take up to 384 bytes each, and three fifths of the memory in all. Packed ones take 36 to 128 bytes,
//! and only those with a live cell are kept.

use std::sync::{Arc, OnceLock};

use super::packed::{BlockPool, PackedPlane};
use crate::{
    Result,
    life::{
        engine::tiles::{SIDE, STEP, TileAxis, TileField, TileMap},
        model::{
            board::{Counts, Occupancy},
            cells::{Pattern, RunReader},
            rule::Rule,
        },
    },
    runtime::{compute::Compute, memory::Share},
};

/// For each tile with a live cell, a map is taken to need so many, with its room to grow.
const MAP_TILES_FOR_EACH_LIVE: u64 = 3;

/// A pattern on the infinite plane, and its rule. At least one of its two forms is there.
pub(super) struct TiledPlane {
    pub rule: Rule,
    resident: Option<Box<TileField>>,
    /// Resident tiles are packed when they are read or copied, and this is kept until they move on.
    packed: OnceLock<PackedPlane>,
    pool: Arc<BlockPool>,
    /// With so many live tiles or more, it has been found not to fit.
    too_many_tiles: u64,
    /// The generations of the last pass over its tiles, or 0 before the first.
    pub last_depth: u64,
    pub last_workers: usize,
}

impl TiledPlane {
    pub fn load(pattern: &dyn Pattern, rule: Rule, cx: &Compute) -> Result<Self> {
        Ok(Self::of(PackedPlane::load(pattern, rule, cx)?))
    }

    fn of(packed: PackedPlane) -> Self {
        let (rule, pool) = (packed.rule, packed.store.clone());
        Self {
            rule,
            resident: None,
            packed: packed.into(),
            pool,
            too_many_tiles: u64::MAX,
            last_depth: 0,
            last_workers: 1,
        }
    }

    /// Whether a pattern with this `occupancy` would be resident, however its cells lie.
    pub fn has_room_for(occupancy: Occupancy, cx: &Compute) -> bool {
        has_room(PackedPlane::most_tiles_of(occupancy), cx)
    }

    /// The clone shares the packed tiles, in memory or in scratch, until one of the two moves on.
    pub fn try_clone(&self, cx: &Compute) -> Result<Self> {
        let Self { too_many_tiles, last_depth, last_workers, .. } = *self;
        Ok(Self { too_many_tiles, last_depth, last_workers, ..Self::of(self.packed(cx)?.try_clone(cx)?) })
    }

    pub fn packed(&self, cx: &Compute) -> Result<&PackedPlane> {
        if let (Some(field), None) = (&self.resident, self.packed.get()) {
            _ = self.packed.set(PackedPlane::of_field(field, self.rule, &self.pool, cx)?);
        }
        Ok(self.packed.get().expect("the tiles are resident or packed"))
    }

    /// The cells in the resident tiles that are awake.
    pub fn awake_cells(&mut self) -> Option<u64> {
        Some(self.resident.as_mut()?.activity().awake_tiles * (SIDE * SIDE) as u64)
    }

    /// The live cells of resident tiles.
    pub fn population(&mut self, cx: &Compute) -> Option<u64> {
        Some(self.resident.as_mut()?.population(cx))
    }

    /// Sets cells in resident tiles, as [`TileField::set_cells`] does.
    pub fn set_cells(&mut self, cells: &[(i64, i64, bool)], cx: &Compute) -> Option<i64> {
        self.field()?.set_cells(cells, cx)
    }

    /// The resident tiles, to be read or advanced.
    pub fn field(&mut self) -> Option<&mut TileField> {
        let field = self.resident.as_mut()?;
        self.packed.take();
        Some(field)
    }

    /// Advances by 1 to `most` generations, and returns how many, with the counts of the `samples` that it
    /// has reached. These are ascending offsets from the present generation, from 1 on.
    /// After an error the plane is as it was.
    pub fn advance(&mut self, most: u64, samples: &[u64], cx: &Compute) -> Result<(u64, Vec<Counts>)> {
        cx.check()?;
        self.unpack_if_it_fits(cx)?;
        if let Some(field) = &mut self.resident {
            self.packed.take();
            let mut counts = vec![];
            let done = field.advance(0..most, samples, &mut counts, cx)?;
            if done > 0 {
                (self.last_depth, self.last_workers) = (done.min(STEP), field.take_used_threads());
                return Ok((done, counts));
            }
            self.too_many_tiles = self.packed(cx)?.tiles() / 2;
            self.resident = None;
        }
        let packed = self.packed.get_mut().expect("the tiles are resident or packed");
        let made = packed.advance(most, samples, cx)?;
        (self.last_depth, self.last_workers) = (packed.last_depth, packed.last_workers);
        Ok(made)
    }

    pub fn unpack_if_it_fits(&mut self, cx: &Compute) -> Result<()> {
        let Some(packed) = self.packed.get().filter(|_| self.resident.is_none()) else { return Ok(()) };
        let tiles = packed.tiles();
        if tiles < self.too_many_tiles && has_room(tiles, cx) {
            let mut field =
                TileField::on_map(TileMap::new(TileAxis::ENDLESS, TileAxis::ENDLESS), self.rule, cx);
            packed.unpack_into(&mut field, cx)?;
            match field.is_full() {
                true => self.too_many_tiles = tiles / 2,
                false => self.resident = Some(Box::new(field)),
            }
        }
        Ok(())
    }
}

fn has_room(live_tiles: u64, cx: &Compute) -> bool {
    live_tiles.saturating_mul(MAP_TILES_FOR_EACH_LIVE * TileField::MAP_TILE_BYTES)
        <= cx.memory.share(Share::Tiles)
}

impl Pattern for TiledPlane {
    fn occupancy(&self, cx: &Compute) -> Result<Occupancy> {
        match &self.resident {
            Some(field) => Ok(field.occupancy()),
            None => self.packed(cx)?.occupancy(cx),
        }
    }

    fn runs(&self, cx: &Compute) -> Result<Box<dyn RunReader + '_>> {
        self.packed(cx)?.runs(cx)
    }
}
