//! Cells that have been set, and the board that they make of another.

use std::collections::BTreeMap;

use crate::{
    Error, Result,
    life::model::{
        board::Meta,
        cells::{Pattern, RowReader, Run},
        quadtree::Tree,
        runs::{Kept, PackedRuns, Sorter, end_of, pour},
        size::{Size, check_coordinates, is_coordinate},
        source::{Board, Cells, Source},
        topology::Topology,
    },
    runtime::{context::Context, memory::Share},
};

/// So many cells go to the engine at a time.
pub(super) const BATCH_CELLS: usize = 2048;
/// What an edit takes in a half-full tree, and in the copy that a reader gets.
const EDIT_BYTES: u64 = 80;

/// Whether each cell lives, by its y and x.
#[derive(Clone, Default)]
pub(super) struct Edits(pub BTreeMap<(i64, i64), bool>);

/// Drops all `cells` from the first on that lies outside the board, and fails if there is one. `size` is `None` on the
/// infinite plane.
pub(super) fn cut_at_first_outside(
    cells: &mut Vec<(i64, i64, bool)>,
    size: Option<Size>,
    topology: Topology,
) -> Result<()> {
    for index in 0..cells.len() {
        let (x, y, _) = cells[index];
        let checked = match size {
            Some(size) if (x as u64) < size.width && (y as u64) < size.height => continue,
            Some(size) => Err(Error::options(format!("the cell ({x}, {y}) lies outside the {size} board"))),
            None if topology == Topology::Plane && is_coordinate(&x) && is_coordinate(&y) => continue,
            None => {
                check_coordinates(x, y).and_then(|()| topology.check_holds("the edit", [x..x + 1, y..y + 1]))
            }
        };
        checked.inspect_err(|_| cells.truncate(index))?;
    }
    Ok(())
}

/// The quadtree of a board, if to edit that is cheaper than to list its cells.
pub(super) fn tree_of<'a>(board: &'a Board) -> Option<&'a Tree> {
    let Cells::Plane(pattern) = &board.cells else { return None };
    pattern.tree().filter(|tree| tree.is_repetitive() || tree.check_listable().is_err())
}

impl Edits {
    pub fn is_full(&self, cx: &Context) -> bool {
        self.0.len() as u64 * EDIT_BYTES > cx.memory.share(Share::Edits)
    }

    /// The x and y of each cell, and whether it lives.
    pub fn to_list(&self) -> Vec<(i64, i64, bool)> {
        self.0.iter().map(|(&(y, x), &alive)| (x, y, alive)).collect()
    }

    pub fn applied_to(&self, board: Board, cx: &Context) -> Result<Board<'static>> {
        if let Some(tree) = tree_of(&board) {
            let cells = Cells::Plane(Box::new(tree.edited(self.to_list(), cx)?));
            return Ok(Board { meta: Meta { soup: None, ..board.meta }, cells });
        }
        let cells = match board.cells {
            Cells::Plane(pattern) => Cells::Plane(Box::new(self.applied_to_pattern(&*pattern, cx)?)),
            Cells::Bounded(size, Source::Sparse(cells)) => {
                let runs = self.applied_to_pattern(&cells.runs, cx)?.reader(cx)?;
                Cells::Bounded(size, Source::of_runs("the board", runs, size, (0, 0), cx)?)
            }
            Cells::Bounded(size, source) => {
                let rows =
                    EditedRows { reader: source.in_order(size), edits: self.clone(), size, next_row: 0 };
                Cells::Bounded(size, Source::InOrder(Box::new(rows)))
            }
        };
        // The cells are no longer those of a soup.
        Ok(Board { meta: Meta { soup: None, ..board.meta }, cells })
    }

    fn applied_to_pattern(&self, pattern: &dyn Pattern, cx: &Context) -> Result<PackedRuns> {
        let mut reader = pattern.runs(cx)?;
        let mut sorter = Sorter::new(cx)?;
        pour(&mut *reader, cx, |runs| {
            for run in runs {
                let edited = self.0.range((run.y, run.x)..(run.y, end_of(run))).map(|(&(_, x), _)| x);
                let mut start = run.x;
                for end in edited.chain([end_of(run)]) {
                    if start < end {
                        sorter.push(Run { y: run.y, x: start, len: end.abs_diff(start) })?;
                    }
                    start = end + 1;
                }
            }
            Ok(())
        })?;
        for (&(y, x), &alive) in &self.0 {
            if alive {
                sorter.push(Run { y, x, len: 1 })?;
            }
        }
        sorter.finish("the plane")
    }
}

struct EditedRows {
    reader: Box<dyn RowReader>,
    edits: Edits,
    size: Size,
    next_row: i64,
}

impl RowReader for EditedRows {
    fn read(&mut self, rows: &mut [u8]) -> Result<()> {
        self.reader.read(rows)?;
        let row_bytes = self.size.row_bytes() as usize;
        let first_row = self.next_row;
        self.next_row += (rows.len() / row_bytes) as i64;
        for (&(y, x), &alive) in self.edits.0.range((first_row, 0)..(self.next_row, 0)) {
            self.size.set_cell(rows, x as u64, (y - first_row) as u64, alive);
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.reader.finish()
    }
}
