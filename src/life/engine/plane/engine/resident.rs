//! The plane in resident tiles, where settling and a census can see what has moved.

use super::{LiveCells, PlaneEngine};
use crate::{
    Result,
    life::{
        engine::{
            algorithm::Algorithm,
            plane::tiled::TiledPlane,
            tiles::{RewindableField, STEP, SearchStop, TileField},
        },
        model::topology::Topology,
    },
    runtime::compute::Compute,
};

impl PlaneEngine {
    /// The resident tiles, if the cells lie in them. They are lent to be read, and not changed.
    pub fn tiles(&mut self) -> Option<&mut TileField> {
        match &mut self.cells {
            LiveCells::Tiled(plane) if self.meta.topology == Topology::Plane => plane.field(),
            _ => None,
        }
    }

    /// The live cells, even if it has to read them all.
    pub fn count_cells(&mut self, cx: &Compute) -> Result<u64> {
        self.cells.population(cx)
    }

    /// Lays the cells out in resident tiles, if they are sure to fit.
    pub fn move_into_tiles(&mut self, cx: &Compute) -> Result<()> {
        if self.meta.topology != Topology::Plane || self.tuning.algorithm == Algorithm::HashLife {
            return Ok(());
        }
        if !matches!(self.cells, LiveCells::Tiled(_)) {
            let pattern = self.cells.pattern(cx)?;
            let is_listable = pattern.tree().is_none_or(|tree| tree.check_listable().is_ok());
            if !is_listable || !TiledPlane::has_room_for(pattern.occupancy(cx)?, cx) {
                return Ok(());
            }
            let plane = TiledPlane::load(&*pattern, self.meta.rule, cx)?;
            drop(pattern);
            (self.cells, self.reviewed_at) = (LiveCells::Tiled(Box::new(plane)), self.meta.generation);
        }
        let LiveCells::Tiled(plane) = &mut self.cells else { unreachable!("the cells are in tiles") };
        plane.unpack_if_it_fits(cx)
    }

    /// Lends the resident tiles to a [search](TileField::search), if there are any. The board is then where that has left it.
    pub fn search_in_tiles<T: Send>(
        &mut self,
        on_progress: &(dyn Fn(u64) + Sync),
        cx: &Compute,
        search: impl FnOnce(&mut RewindableField) -> Result<T, SearchStop> + Send,
    ) -> Result<Option<T>> {
        let Some(field) = self.tiles() else { return Ok(None) };
        let outcome = field.search(on_progress, cx, |field| Ok((search(field)?, field.elapsed())))?;
        let Some((found, generations)) = outcome else { return Ok(None) };
        let threads = field.take_used_threads();
        if let LiveCells::Tiled(plane) = &mut self.cells {
            (plane.last_depth, plane.last_workers) = (STEP, threads);
        }
        self.meta.generation += generations;
        Ok(Some(found))
    }
}
