//! The cells of one generation, counted in boxes or written as RLE.

use super::{rect_of, rows::ViewedRows};
use crate::{
    Error, Result, Setting,
    life::{
        format::{self, Format},
        model::{
            board::Meta,
            cells::Pattern,
            runs::{RunPacker, store_rows},
            size::{Rect, Size},
            source::{Board, Cells, Source, as_pattern},
            topology::Topology,
        },
        picture::scene::{
            View,
            boxes::{self, Visit},
        },
    },
    runtime::{
        context::Context,
        display,
        io::{MemoryFile, Output},
        message::message,
    },
};

const SELECTION: &str = "the selection";
/// A selection has at most so many live cells and, where it is read as rows, so many cells in all.
const MOST_SELECTED_LIVE_CELLS: u64 = 1 << 22;
const MOST_SELECTED_CELLS: u64 = 1 << 32;
/// What a live cell takes in RLE if it stands far from the last.
const RLE_BYTES_PER_CELL: u64 = 8;

pub(super) struct Snapshot<'a> {
    pub meta: Meta,
    /// This is the size of the whole board, even if only a part is at hand.
    pub board_size: Option<Size>,
    pub cells: SnapshotCells<'a>,
}

pub(super) enum SnapshotCells<'a> {
    Rows(ViewedRows),
    /// The plane, or a sparse board.
    Pattern(Box<dyn Pattern + 'a>),
}

impl Snapshot<'_> {
    /// Visits the rows of the `view`, with the live cells in each box.
    pub fn count(&self, view: View, visit: Visit, cx: &Context) -> Result<()> {
        let rect = rect_of(view);
        match &self.cells {
            _ if rect.size().is_empty() => Ok(()),
            SnapshotCells::Pattern(pattern) => {
                boxes::count(Cells::Plane(Box::new(&**pattern)), view, visit, cx)
            }
            SnapshotCells::Rows(rows) => {
                let cells = Cells::Bounded(rect.size(), Source::Anywhere(rows.window(rect, cx)?));
                boxes::count(cells, View { left: 0, top: 0, ..view }, visit, cx)
            }
        }
    }

    /// The live cells in `rect`, as a pattern on the plane.
    pub fn rle(&self, rect: Rect, cx: &Context) -> Result<Vec<u8>> {
        let population = self.selected_population(rect, cx)?;
        let _lease = cx.memory.lease(population * RLE_BYTES_PER_CELL, SELECTION)?;
        let meta =
            Meta { generation: self.meta.generation, rule: self.meta.rule, ..Meta::new(Topology::Plane) };
        let pattern: Box<dyn Pattern> = match &self.cells {
            _ if population == 0 => Box::new(RunPacker::new(cx)?.finish(SELECTION)?),
            SnapshotCells::Pattern(pattern) => {
                let whole = Board { meta, cells: Cells::Plane(Box::new(&**pattern)) };
                as_pattern(format::crop(whole, rect, cx)?.cells, cx)?
            }
            SnapshotCells::Rows(rows) => {
                let reader = Source::Anywhere(rows.window(rect, cx)?).in_order(rect.size());
                Box::new(store_rows(SELECTION, reader, rect.size(), (rect.x, rect.y), cx)?)
            }
        };
        let text = MemoryFile::default();
        format::write_plane(Output::in_memory(SELECTION, &text, cx)?, Format::Rle, &meta, &*pattern, cx)?;
        Ok(text.take())
    }

    /// The live cells in `rect`, unless it passes the limits of a selection.
    fn selected_population(&self, rect: Rect, cx: &Context) -> Result<u64> {
        let too_large = |count: u64, what: &str, most: u64| {
            let [count, most] = [count, most].map(display::count);
            Error::limit(format!("{SELECTION} has {count} {what}, and at most {most} can be copied"))
                .and(message!("select less, or cut it out with ", Setting::ConvertCrop))
        };
        if matches!(self.cells, SnapshotCells::Rows(_)) && rect.size().cells() > MOST_SELECTED_CELLS {
            return Err(too_large(rect.size().cells(), "cells", MOST_SELECTED_CELLS));
        }
        let mut population = 0;
        let mut add = |_, counts: &[u64]| {
            population += counts[0];
            Ok(())
        };
        if !rect.size().is_empty() {
            self.count(View::fit(rect, 1, 1), &mut add, cx)?;
        }
        if population > MOST_SELECTED_LIVE_CELLS {
            return Err(too_large(population, "live cells", MOST_SELECTED_LIVE_CELLS));
        }
        Ok(population)
    }
}
