//! One frame of an animation, as pixels.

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
}
