//! Writes a board without advancing it.

use std::path::Path;

use super::{BoardWriter, StoredBoard};
use crate::{
    Result,
    life::{
        format::Format,
        model::{
            board::Meta,
            source::{Board, Cells},
        },
    },
    runtime::{context::Context, io::Output},
};

/// A board file that has been created, and waits for its board.
pub(crate) struct BoardFile {
    output: Output,
    format: Format,
}

impl BoardFile {
    /// Its format is `to`, or else the one that its name says, or else the one that a board came in: `from`.
    pub fn create(path: &Path, to: Option<Format>, from: Format, meta: &Meta, cx: &Context) -> Result<Self> {
        let named = Format::of_output(path, to)?;
        if let (Some(format), None) = (named, to) {
            format.warn_of_losses(path, meta, cx);
        }
        Ok(Self { output: Output::create(path, cx)?, format: named.unwrap_or(from.written_as()) })
    }

    pub fn save(self, board: Board, cx: &Context) -> Result<()> {
        save(board, self.output, self.format, cx)
    }
}

/// Writes any board in any format.
pub(crate) fn save(board: Board, output: Output, format: Format, cx: &Context) -> Result<()> {
    let mut writer = BoardWriter::to(output, format, cx);
    match board.cells {
        Cells::Plane(pattern) => writer.take_pattern(board.meta, &*pattern, cx)?,
        Cells::Bounded(size, source) => {
            let board = Board { meta: board.meta, cells: Cells::Bounded(size, source) };
            StoredBoard::kept(board, cx).write(&mut writer, cx)?;
        }
    }
    writer.commit().map(drop)
}
