//! Writes a GIF. Each frame covers only the rectangle that has changed, and is clear where a pixel has not.

use std::{io, ops::Range};

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use super::{greys::Greys, lzw};
use crate::{Error, Result, life::picture::scene::WHITE, runtime::io::Output};

/// A frame is shown for 6 hundredths of a second.
pub(super) const USUAL_FPS: f64 = 100.0 / 6.0;
/// Browsers slow a frame down that asks for less than 2 hundredths of a second.
pub(super) const MOST_FPS: f64 = 50.0;

/// The palette starts with these two, and goes on with the greys from black. So the codes of a frame in black and
/// white are short. No [shade](crate::life::picture::scene::View::shade) is so light that it would find no room.
const CLEAR_INDEX: u8 = 0;
const WHITE_INDEX: u8 = 1;
const BLACK_INDEX: u8 = 2;

pub(super) struct GifWriter {
    name: String,
    /// The output waits here until the first frame gives the size, and then goes into the encoder.
    output: Option<Output>,
    encoder: Option<Encoder<Output>>,
    fps: f64,
    written_frames: u64,
    /// What the frames so far add up to.
    shown: Option<Greys>,
}

impl GifWriter {
    pub fn new(output: Output, fps: f64) -> Self {
        let name = output.name().to_owned();
        Self { name, output: Some(output), encoder: None, fps, written_frames: 0, shown: None }
    }

    pub fn write(&mut self, greys: Greys) -> Result<()> {
        self.encode(greys).map_err(|cause| failed(&self.name, cause))
    }

    fn encode(&mut self, greys: Greys) -> Result<(), EncodingError> {
        if let Some(output) = self.output.take() {
            let greys_by_index = [WHITE, WHITE].into_iter().chain(0..=WHITE - BLACK_INDEX);
            let palette: Vec<u8> = greys_by_index.flat_map(|grey| [grey; 3]).collect();
            let encoder = Encoder::new(output, greys.width as u16, greys.height as u16, &palette)?;
            self.encoder.insert(encoder).set_repeat(Repeat::Infinite)?;
        }
        let mut frame = match self.shown.take() {
            Some(before) => changes(before, &greys),
            None => frame_of(0..greys.width, 0..greys.height, greys.pixels.iter().map(index_of).collect()),
        };
        self.shown = Some(greys);
        frame.delay = self.next_delay();
        self.encoder.as_mut().ok_or(EncodingError::WriterNotFound)?.write_lzw_pre_encoded_frame(&frame)
    }

    /// In hundredths of a second. Delays differ by one where that keeps the rate.
    fn next_delay(&mut self) -> u16 {
        let start_of = |frame: u64| (frame as f64 * 100.0 / self.fps).round();
        let delay = start_of(self.written_frames + 1) - start_of(self.written_frames);
        self.written_frames += 1;
        delay as u16
    }

    pub fn commit(self) -> Result<()> {
        match self.encoder.map(Encoder::into_inner) {
            Some(output) => output.map_err(|cause| failed(&self.name, cause))?.commit(),
            None => Ok(()),
        }
    }
}

fn index_of(&grey: &u8) -> u8 {
    if grey == WHITE { WHITE_INDEX } else { grey.saturating_add(BLACK_INDEX) }
}

/// The frame that turns `before` into `now`. If they are the same, it is one clear pixel.
fn changes(before: Greys, now: &Greys) -> Frame<'static> {
    let mut indices = before.pixels;
    for (pixel, grey) in indices.iter_mut().zip(&now.pixels) {
        *pixel = if pixel == grey { CLEAR_INDEX } else { index_of(grey) };
    }
    let (columns, rows) = changed_part(&indices, now.width).unwrap_or((0..1, 0..1));
    for (kept_rows, y) in rows.clone().enumerate() {
        let row_start = y * now.width;
        indices.copy_within(row_start + columns.start..row_start + columns.end, kept_rows * columns.len());
    }
    indices.truncate(columns.len() * rows.len());
    frame_of(columns, rows, indices)
}

/// The columns and rows around all pixels that are not clear.
fn changed_part(indices: &[u8], width: usize) -> Option<(Range<usize>, Range<usize>)> {
    let mut in_any_row = vec![CLEAR_INDEX; width];
    let mut in_any_column = vec![];
    for row in indices.chunks(width) {
        in_any_row.iter_mut().zip(row).for_each(|(any, index)| *any |= index);
        in_any_column.push(row.iter().fold(CLEAR_INDEX, |any, index| any | index));
    }
    let span = |line: &[u8]| {
        let is_changed = |&index: &u8| index != CLEAR_INDEX;
        Some(line.iter().position(is_changed)?..line.iter().rposition(is_changed)? + 1)
    };
    span(&in_any_row).zip(span(&in_any_column))
}

/// A frame with its pixels as LZW code.
fn frame_of(columns: Range<usize>, rows: Range<usize>, indices: Vec<u8>) -> Frame<'static> {
    Frame {
        left: columns.start as u16,
        top: rows.start as u16,
        width: columns.len() as u16,
        height: rows.len() as u16,
        dispose: DisposalMethod::Keep,
        transparent: Some(CLEAR_INDEX),
        buffer: lzw::encode(&indices).into(),
        ..Frame::default()
    }
}

fn failed(name: &str, cause: EncodingError) -> Error {
    match cause {
        EncodingError::Io(cause) => Error::io("write", name, cause),
        cause => Error::io("write", name, io::Error::other(cause.to_string())),
    }
}
