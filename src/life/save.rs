//! Writes a board without advancing it.

use super::{
    Format,
    cells::{Board, Cells},
    dense::Grid,
    step::Outlet,
};
use crate::{Result, context::Context, io::Output};

/// Any board, in any format.
pub(crate) fn save(board: Board, output: Output, format: Format, cx: &Context) -> Result<()> {
    let mut outlet = Outlet::to(output, format);
    match board.cells {
        Cells::Plane(pattern) => outlet.take_pattern(board.meta, &*pattern, cx),
        Cells::Bounded(size, source) => {
            Grid::new(board.meta, size, source, None, true, cx).write(&mut outlet, cx)
        }
    }?;
    outlet.commit().map(drop)
}
