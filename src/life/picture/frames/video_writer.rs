//! Writes frames as a YUV4MPEG2 stream, which ffmpeg and mpv read from a pipe with no further options.
//!
//! The stream is in 4:2:0, since that is what ffmpeg then encodes and all players show. That takes even sides, so an odd
//! one gains a line of white.

use std::io::{self, Read, Write};

use super::greys::Greys;
use crate::{Result, life::picture::scene::WHITE, runtime::io::Output};

pub(super) const USUAL_FPS: f64 = 30.0;
pub(super) const MOST_FPS: f64 = 1000.0;
/// The value of both colour planes in a grey pixel.
const NO_COLOUR: u8 = 128;

pub(super) struct VideoWriter {
    output: Output,
    fps: f64,
    has_header: bool,
}

impl VideoWriter {
    pub fn new(output: Output, fps: f64) -> Self {
        Self { output, fps, has_header: false }
    }

    pub fn write(&mut self, greys: &Greys) -> Result<()> {
        self.encode(greys).map_err(|cause| self.output.error(cause))
    }

    fn encode(&mut self, greys: &Greys) -> io::Result<()> {
        let output = &mut self.output;
        let [width, height] = [greys.width, greys.height].map(|side| side.next_multiple_of(2));
        if !std::mem::replace(&mut self.has_header, true) {
            let frames = (self.fps * 1000.0).round();
            writeln!(
                output,
                "YUV4MPEG2 W{width} H{height} F{frames}:1000 Ip A1:1 C420jpeg XCOLORRANGE=FULL"
            )?;
        }
        let repeat = |output: &mut Output, byte: u8, count: usize| {
            io::copy(&mut io::repeat(byte).take(count as u64), output)
        };
        output.write_all(b"FRAME\n")?;
        for row in greys.pixels.chunks(greys.width) {
            output.write_all(row)?;
            output.write_all(&[WHITE][..width - greys.width])?;
        }
        repeat(output, WHITE, (height - greys.height) * width)?;
        repeat(output, NO_COLOUR, width * height / 2)?;
        // A player shows each frame as it is made.
        output.flush()
    }

    pub fn commit(self) -> Result<()> {
        self.output.commit()
    }
}
