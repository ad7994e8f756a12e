//! Writes a board without advancing it.

use super::{
    Format,
    bounded::{Bounded, OldBoard, Tuning},
    cells::{Board, Cells},
    engine::Engine,
    outlet::Outlet,
};
use crate::{Result, context::Context, io::Output};

/// Writes any board in any format.
pub(crate) fn save(board: Board, output: Output, format: Format, cx: &Context) -> Result<()> {
    let mut outlet = Outlet::to(output, format);
    match board.cells {
        Cells::Plane(pattern) => outlet.take_pattern(board.meta, &*pattern, cx)?,
        Cells::Bounded(size, source) => {
            Bounded::new(board.meta, size, source, Tuning::default(), OldBoard::Kept, cx)
                .write(&mut outlet, cx)?;
        }
    }
    outlet.commit(cx).map(drop)
}
