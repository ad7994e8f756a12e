//! `NAME.gif.frames`: the frames that a run has made so far, for the GIF of the run that finishes it.
//!
//! ```text
//! a line of JSON      the version, and all that the frames depend on
//! for each frame      a line of JSON, so many bytes as that says, and the CRC-64 of both
//! ```

use std::{
    io::{BufRead, Read},
    path::{Path, PathBuf},
};

use crc_fast::{CrcAlgorithm, Digest};
use serde::{Deserialize, Serialize};

use crate::{
    Result,
    life::model::{board::Occupancy, every::Every, size::Rect},
    runtime::{
        context::Context,
        io::{GrowingFile, Input},
        paths,
    },
};

const VERSION: u32 = 1;
const MOST_LINE_BYTES: u64 = 1024;
const PIECE_BYTES: u64 = 64 << 10;

pub(super) struct FrameLog {
    file: GrowingFile,
    first_line: Vec<u8>,
}

/// What stands before the bytes of a frame.
#[derive(Serialize, Deserialize)]
pub(super) struct LoggedFrame {
    pub generation: u64,
    pub bytes: u64,
    pub content: FrameContent,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum FrameContent {
    /// The LZW code of a picture.
    Picture { width: u16, height: u16 },
    /// A frame of a [`Reel`](super::reel::Reel), with the occupancy of all frames up to it.
    Boxes(Occupancy),
}

/// Takes the frames of a log as it is read back.
pub(super) trait Replay {
    /// The next bytes of a frame.
    fn piece(&mut self, entry: &LoggedFrame, bytes: &[u8]) -> Result<()>;
    fn end(&mut self, entry: &LoggedFrame) -> Result<()>;
}

impl FrameLog {
    pub fn path_for(gif: &Path) -> PathBuf {
        paths::with_suffix(gif, ".frames")
    }

    /// Changes nothing in an existing file yet. `lineage` is the fingerprint of the run's first board, if that is known.
    pub fn open(
        gif: &Path,
        lineage: Option<u64>,
        every: Every,
        crop: Option<Rect>,
        max_side: u32,
        cx: &Context,
    ) -> Result<Self> {
        let every = match every {
            Every::Multiple(generations) => generations.to_string(),
            Every::Log => "log".to_owned(),
        };
        let crop = crop.map(|Rect { x, y, width, height }| (x, y, width, height));
        let settings = serde_json::json!([lineage, every, crop, max_side]);
        let first_line = format!("{{\"gigalife_frames\":{VERSION},\"settings\":{settings}}}\n").into_bytes();
        Ok(Self { file: GrowingFile::open(&Self::path_for(gif), cx)?, first_line })
    }

    /// Keeps the whole frames at the file's start for as long as their generations are wanted, and replays them.
    pub fn keep(
        &mut self,
        mut is_wanted: impl FnMut(u64) -> bool,
        replay: &mut dyn Replay,
        cx: &Context,
    ) -> Result<()> {
        // A frame is known to be whole only at its end, so one reader checks it before the other replays it.
        let mut readers = [self.file.contents()?, self.file.contents()?];
        for reader in &mut readers {
            if read_line(reader)? != self.first_line {
                return Ok(());
            }
        }
        let [checker, player] = &mut readers;
        while let Some(entry) = read_frame(checker, &mut |_, _| cx.check())?
            && is_wanted(entry.generation)
        {
            read_frame(player, &mut |entry, bytes| replay.piece(entry, bytes))?;
            replay.end(&entry)?;
            self.file.keep(checker.position());
        }
        Ok(())
    }

    /// Adds a frame. `read` fills a buffer with its bytes from an offset on.
    pub fn append(&mut self, entry: &LoggedFrame, read: impl Fn(u64, &mut [u8]) -> Result<()>) -> Result<()> {
        if self.file.is_empty() {
            self.file.append(&self.first_line)?;
        }
        let mut piece = serde_json::to_vec(entry).expect("plain data serialises");
        piece.push(b'\n');
        let mut digest = Digest::new(CrcAlgorithm::Crc64Nvme);
        digest.update(&piece);
        self.file.append(&piece)?;
        for offset in (0..entry.bytes).step_by(PIECE_BYTES as usize) {
            piece.resize(PIECE_BYTES.min(entry.bytes - offset) as usize, 0);
            read(offset, &mut piece)?;
            digest.update(&piece);
            self.file.append(&piece)?;
        }
        self.file.append(&digest.finalize().to_le_bytes())
    }

    pub fn sync(&mut self) -> Result<()> {
        self.file.sync()
    }
}

fn read_line(input: &mut Input) -> Result<Vec<u8>> {
    let mut line = vec![];
    input.take(MOST_LINE_BYTES).read_until(b'\n', &mut line).map_err(|cause| input.error(cause))?;
    Ok(line)
}

/// The next so many bytes, or fewer at the end of the file.
fn read_bytes(input: &mut Input, len_bytes: u64) -> Result<Vec<u8>> {
    let mut bytes = vec![];
    input.take(len_bytes).read_to_end(&mut bytes).map_err(|cause| input.error(cause))?;
    Ok(bytes)
}

/// Gives the next frame to `visit` in pieces. Returns its entry if it is whole.
fn read_frame(
    input: &mut Input,
    visit: &mut dyn FnMut(&LoggedFrame, &[u8]) -> Result<()>,
) -> Result<Option<LoggedFrame>> {
    let line = read_line(input)?;
    let Ok(entry) = serde_json::from_slice::<LoggedFrame>(&line) else { return Ok(None) };
    let mut digest = Digest::new(CrcAlgorithm::Crc64Nvme);
    digest.update(&line);
    for offset in (0..entry.bytes).step_by(PIECE_BYTES as usize) {
        let piece = read_bytes(input, PIECE_BYTES.min(entry.bytes - offset))?;
        if piece.is_empty() {
            return Ok(None);
        }
        digest.update(&piece);
        visit(&entry, &piece)?;
    }
    Ok((read_bytes(input, 8)? == digest.finalize().to_le_bytes()).then_some(entry))
}
