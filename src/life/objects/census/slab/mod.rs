//! Goes down a board, and holds the rows that the next regions are made of.

mod board;
mod plane;

pub(super) use self::{board::BoardSlabs, plane::PlaneSlabs};
use super::{area::Area, patch::CellPatch};
use crate::{
    Result,
    life::model::{
        apgcode::Cell,
        size::{Rect, Size},
    },
    runtime::compute::Compute,
};

const WHAT: &str = "the rows that a census looks at together";

/// The sizes of cores, and of what lies around them.
#[derive(Clone, Copy)]
pub(super) struct CoreSizes {
    pub side: u64,
    /// The rows of a slab's cores, a multiple of `side`.
    pub rows: u64,
    pub margin_rows: i32,
    pub margin_columns: i32,
}

pub(super) trait Slabs: Sync {
    /// Loads the next slab, and returns its cores. There are none at the end.
    fn next(&mut self, cx: &Compute) -> Result<Vec<Rect>>;

    /// Makes `patch` the cells of a core and of a `margin` of so many rows and columns, with the core's top-left cell at
    /// (0, 0). Returns whether there are any.
    fn copy_cells(&self, core: Rect, margin: Cell, patch: &mut CellPatch) -> bool;
}

pub(super) fn area_of(core: Rect) -> Area {
    Area { left: 0, top: 0, right: core.width as i32, bottom: core.height as i32 }
}

/// A rectangle near a `core`, moved by a `shift` of x and y, in the coordinates of that core.
pub(super) fn area_near(core: Rect, rect: Rect, shift: (i64, i64)) -> Area {
    Area::of_rect(rect, (core.x - shift.0, core.y - shift.1))
}

/// The board in the coordinates of a core, as far as a region can tell.
pub(super) fn walls_around(core: Rect, size: Size) -> Area {
    let near = |distance: i64| distance.clamp(-1 << 29, 1 << 29) as i32;
    Area {
        left: near(-core.x),
        top: near(-core.y),
        right: near(size.width as i64 - core.x),
        bottom: near(size.height as i64 - core.y),
    }
}
