//! How long a generation and the disk take, as far as that can be known before the first pass.

use std::time::Instant;

use super::saver::Saver;
use crate::{
    Result,
    life::{engine::dense::DEEPEST, model::size::Size, store::StoredBoard},
    runtime::{context::Context, paths, platform, scratch::Scratch, splitmix::split_mix},
};

/// Cell updates a second on one core, with the slowest kernel and rule and with statistics.
const LEAST_RATE: f64 = 2e9;
/// Passes over a smaller board are short enough to learn from.
const LEAST_MEASURED_BYTES: u64 = 16 << 20;
/// The disk is timed on so many bytes.
const TRIAL_BYTES: u64 = 4 << 20;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Pace {
    pub generation_seconds: f64,
    /// What it takes to write the board, if each pass has to.
    pub disk_seconds: Option<f64>,
}

impl Pace {
    /// The pace of a board of `size`. It is measured on the first rows, unless even the slowest machine would make the
    /// `generations` that are left, or the deepest pass, in `pass_seconds`. The passes will count these `samples`.
    pub fn of(
        board: &mut StoredBoard,
        size: Size,
        (generations, samples): (u64, &[u64]),
        pass_seconds: f64,
        saver: &Saver,
        cx: &Context,
    ) -> Result<Self> {
        let cores = cx.threads.min(platform::cores());
        let slowest = size.cells() as f64 / (LEAST_RATE * (cores * cx.team.ranks()) as f64);
        let is_on_disk = board.waits_on_disk(cx);
        let band_bytes = size.bytes() / cx.team.ranks() as u64;
        if band_bytes < LEAST_MEASURED_BYTES || slowest * generations.min(DEEPEST) as f64 <= pass_seconds {
            return Ok(Self { generation_seconds: slowest, disk_seconds: is_on_disk.then_some(0.0) });
        }
        // A disk that fails is for the pass to report.
        let disk_seconds = || band_bytes as f64 * byte_seconds(saver, cx).unwrap_or(0.0);
        Ok(Self {
            generation_seconds: board.time_a_generation(samples, cx)?.unwrap_or(slowest),
            disk_seconds: is_on_disk.then(disk_seconds),
        })
    }
}

/// The time in which a pass makes one byte of the board last.
fn byte_seconds(saver: &Saver, cx: &Context) -> Result<f64> {
    let (path, writes) = match saver {
        Saver::Checkpoints(checkpointer) => (&checkpointer.checkpoints.path, 1),
        Saver::Journal(path) => (path, 2),
        Saver::Nothing | Saver::FinalBoard(_) => return Ok(0.0),
    };
    let file = Scratch::in_folder(paths::folder_of(path), cx.io, cx.storage.clone()).create_file(cx)?;
    // A file system may compress, and cannot make less of noise.
    let noise: Vec<u64> = (0..cx.memory.buffer_bytes() as u64 / 8).map(|index| split_mix(0, index)).collect();
    let noise: &[u8] = bytemuck::cast_slice(&noise);
    let time_from = |start: u64| -> Result<f64> {
        let began = Instant::now();
        (start..start + TRIAL_BYTES)
            .step_by(noise.len())
            .try_for_each(|offset| file.write_at(offset, noise))?;
        file.sync()?;
        Ok(began.elapsed().as_secs_f64())
    };
    // The first sync may have to wait for what others have written.
    Ok(time_from(0)?.min(time_from(2 * TRIAL_BYTES)?) * f64::from(writes) / TRIAL_BYTES as f64)
}
