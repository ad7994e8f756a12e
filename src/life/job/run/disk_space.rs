//! Checks, before the first pass, that the disks can hold all that the run will write.

use super::checked::OutputOptions;
use crate::{
    Message, Result, Setting,
    life::{
        format::{self, Format},
        store::{ScratchNeed, StoredBoard, checkpoint::Checkpoints},
    },
    runtime::{
        context::Context,
        io::{self, DiskSpace},
        message::message,
        paths, platform,
    },
};

pub(super) fn check(
    output: Option<OutputOptions>,
    format: Format,
    board: &mut StoredBoard,
    goal: u64,
    cx: &Context,
) -> Result<()> {
    let generations = goal - board.generation();
    let need = board.scratch_need(generations, cx)?;
    let Some((size, ScratchNeed { copies, copy_bytes: band_bytes })) = board.size().zip(need) else {
        return Ok(());
    };
    // The checkpoints of a sparse board are small.
    let is_saved = output.is_some_and(|output| output.saving.is_some()) && !board.stays_sparse(generations);
    let output = output.and_then(|output| Some((output.path, paths::folder_of_file(output.path)?)));
    let output_bytes = match &output {
        Some((path, _)) if !io::is_compressed_name(path) => format::bytes_needed(format, size).unwrap_or(0),
        _ => 0,
    };
    // At the peak there are two copies between passes, or one beside the output.
    let with_output =
        |copies: u64, copy_bytes: u64| (copies * copy_bytes).max(copies.min(1) * copy_bytes + output_bytes);

    let mut scratch_copies = copies;
    if let Some((output, folder)) = &output {
        let (what, file_bytes, bytes) = if is_saved {
            let board_bytes = format::bytes_needed(Format::Pbm, size).unwrap_or(0);
            let present_bytes = Checkpoints::path_for(output).metadata().map_or(0, |found| found.len());
            scratch_copies = 0;
            (
                " with its checkpoints".into(),
                board_bytes,
                with_output(2, board_bytes).saturating_sub(present_bytes),
            )
        } else if copies > 0 && platform::volume_of(folder) == platform::volume_of(cx.scratch.folder()) {
            (
                message!(
                    " with the scratch between passes (see ",
                    Setting::Scratch,
                    " and ",
                    Setting::InPlace,
                    ")"
                ),
                0,
                with_output(copies, band_bytes),
            )
        } else {
            (Message::default(), 0, output_bytes)
        };
        let what = message!(output.display(), what);
        cx.team.by_leader(|| {
            DiskSpace::of_folder(folder).check(&what, output_bytes.max(file_bytes), bytes.into())
        })?;
    }
    let what = message!(
        "the scratch between passes in ",
        cx.scratch.folder().display(),
        " (see ",
        Setting::Scratch,
        " and ",
        Setting::InPlace,
        ")"
    );
    DiskSpace::of_folder(cx.scratch.folder()).check(
        &what,
        scratch_copies.min(1) * band_bytes,
        (scratch_copies * band_bytes).into(),
    )
}
