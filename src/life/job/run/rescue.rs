//! Keeps the result of a run on the plane whose output turns out to be too large.
//!
//! Only a run's end shows how far its cells reach and how many they are. Macrocell holds any of them in little space, so
//! a run without checkpoints falls back on that.

use std::{
    io::ErrorKind::StorageFull,
    path::{Path, PathBuf},
    process,
};

use crate::{
    Error, ErrorKind, Result,
    life::{
        format::Format,
        model::source::Cells,
        store::{BoardWriter, StoredBoard},
    },
    runtime::{context::Context, display, io::Output, message::message, paths},
};

pub(super) struct Rescue {
    output: PathBuf,
    first_generation: u64,
}

impl Rescue {
    pub fn new(output: &Path, first_generation: u64) -> Self {
        Self { output: output.to_owned(), first_generation }
    }

    /// Saves a `board` that has come to its `goal`, if the `error` is one of size, and adds to that where it is.
    pub fn keep(&self, error: Error, board: &mut StoredBoard, goal: u64, cx: &Context) -> Error {
        let is_too_large = error.kind() == ErrorKind::Limit || error.io_kind() == Some(StorageFull);
        if !is_too_large || board.generation() != goal || goal == self.first_generation {
            return error;
        }
        let path = self.path_for(goal, cx);
        match save(board, &path, cx) {
            Ok(()) => {
                error.and(message!("generation ", display::count(goal), " is saved in ", path.display()))
            }
            // A second failure most likely has the same cause.
            Err(_) => error,
        }
    }

    /// It lies beside a file, and for a pipe or a device in the folder for scratch.
    fn path_for(&self, generation: u64, cx: &Context) -> PathBuf {
        let suffix = format!(".{generation}.mc");
        match paths::is_file_target(&self.output) {
            true => paths::with_suffix(&self.output, &suffix),
            false => cx.scratch.folder().join(format!("gigalife-{}{suffix}", process::id())),
        }
    }
}

fn save(board: &mut StoredBoard, path: &Path, cx: &Context) -> Result<()> {
    let mut writer = BoardWriter::to(Output::create(path, cx)?, Format::Macrocell, cx);
    board.write(&mut writer, cx)?;
    writer.commit().map(drop)
}

/// Warns before the first pass if the pattern has too many cells for the `format` already. They may yet die.
pub(super) fn warn_if_too_large(format: Format, board: &mut StoredBoard, cx: &Context) -> Result<()> {
    if format != Format::Macrocell
        && let Cells::Plane(pattern) = board.board(cx)?.cells
        && let Some(Err(refusal)) = pattern.tree().map(|tree| tree.check_listable())
    {
        cx.warn(message!(
            refusal.problem(),
            ", so unless most of them die, the result can be written only as macrocell (.mc), and not as {format}"
        ));
    }
    Ok(())
}
