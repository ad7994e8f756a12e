//! One frame of an animation, as pixels.

use std::io;

use weezl::{BitOrder, decode::Decoder};

use crate::{
    Result,
    life::picture::scene::{View, WHITE, boxes::Visit},
    runtime::context::Context,
};

pub(super) struct Greys {
    pub width: usize,
    pub height: usize,
    /// Row by row.
    pub pixels: Vec<u8>,
}

impl Greys {
    /// Draws each box of the `view` as `zoom` pixels a side. Rows that `count` does not visit are white.
    pub fn draw(
        view: View,
        zoom: usize,
        count: impl FnOnce(Visit) -> Result<()>,
        cx: &Context,
    ) -> Result<Self> {
        let (width, height) = (view.columns() * zoom, view.rows() * zoom);
        let mut pixels = vec![WHITE; width * height];
        count(&mut |row, counts| {
            let (first, copies) = pixels[row * zoom * width..][..zoom * width].split_at_mut(width);
            view.shade(row, counts, zoom, first);
            for copy in copies.chunks_mut(width) {
                copy.copy_from_slice(first);
            }
            cx.check()
        })?;
        Ok(Self { width, height, pixels })
    }

    /// The pixels as a GIF would hold them: the bits of a symbol, and then the LZW code.
    pub fn to_lzw(&self) -> Vec<u8> {
        let mut frame = gif::Frame { buffer: self.pixels[..].into(), ..gif::Frame::default() };
        frame.make_lzw_pre_encoded();
        frame.buffer.into_owned()
    }

    /// Undoes [`to_lzw`](Self::to_lzw).
    pub fn from_lzw(width: usize, height: usize, code: &[u8]) -> io::Result<Self> {
        let [symbol_bits @ 2..=8, code @ ..] = code else { return Err(io::ErrorKind::InvalidData.into()) };
        let mut pixels = vec![WHITE; width * height];
        Decoder::new(BitOrder::Lsb, *symbol_bits).into_stream(&mut pixels[..]).decode_all(code).status?;
        Ok(Self { width, height, pixels })
    }
}
