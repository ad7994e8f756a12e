//! A run as one GIF. Every frame has the same view: the board, the crop, or all the plane that the pattern visits.

use std::{borrow::Cow, io};

use gif::{Encoder, EncodingError, Frame, Repeat};

use super::reel::Reel;
use crate::{
    Error, Result,
    context::Context,
    io::Output,
    life::{
        Rect,
        cells::{Board, Cells},
        observe::picture::{
            Scene, View, WHITE,
            boxes::{self, Visit},
        },
    },
    memory::Lease,
};

/// How long a frame is shown, in hundredths of a second.
const DELAY: u16 = 6;

pub(super) struct Animation {
    name: String,
    /// The output waits here until the first frame gives the size, and then goes into the encoder.
    output: Option<Output>,
    encoder: Option<Encoder<Output>>,
    /// On the plane, the frames that wait for the view to be known.
    reel: Option<Reel>,
    max_side: usize,
}

impl Animation {
    pub fn new(output: Output, max_side: u32) -> Self {
        let name = output.name().to_owned();
        let max_side = max_side.min(u16::MAX.into()) as usize;
        Self { name, output: Some(output), encoder: None, reel: None, max_side }
    }

    pub fn add(&mut self, board: Board<'_>, crop: Option<Rect>, cx: &Context) -> Result<()> {
        if let (Cells::Plane(pattern), None) = (&board.cells, crop) {
            let reel = self.reel.get_or_insert_with(|| Reel::new(self.max_side, cx));
            reel.record(&**pattern, cx)?;
            // A GIF that will be too large for the memory is refused now, not after the run.
            let view = reel.view();
            return self.lease(view, cx).map(drop);
        }
        let scene = Scene::of(board, crop, cx)?;
        let view = View::fit(scene.rect, self.max_side, self.max_side);
        self.write_frame(view, |visit| boxes::count(scene.cells, view, visit, cx), cx)
    }

    pub fn finish(mut self, cx: &Context) -> Result<()> {
        if let Some(reel) = self.reel.take() {
            let mut player = reel.play();
            while !player.is_at_end() {
                self.write_frame(reel.view(), |visit| player.next_frame(visit), cx)?;
            }
        }
        match self.encoder.take().map(Encoder::into_inner) {
            Some(output) => output.map_err(|cause| failed(&self.name, cause))?.commit(),
            None => Ok(()),
        }
    }

    /// Leases the memory for a frame and for its code, which can be half as large again.
    fn lease(&self, view: View, cx: &Context) -> Result<Lease> {
        let pixels = view.columns() * view.rows() * view.zoom(self.max_side).pow(2);
        cx.memory.lease(pixels as u64 * 5 / 2, "a frame of this GIF (see --max-side)")
    }

    fn write_frame(
        &mut self,
        view: View,
        count: impl FnOnce(Visit) -> Result<()>,
        cx: &Context,
    ) -> Result<()> {
        let zoom = view.zoom(self.max_side);
        let (width, height) = (view.columns() * zoom, view.rows() * zoom);
        let _lease = self.lease(view, cx)?;
        let mut greys = vec![WHITE; width * height];
        count(&mut |row, counts| {
            let (first, copies) = greys[row * zoom * width..][..zoom * width].split_at_mut(width);
            view.shade(row, counts, zoom, first);
            for copy in copies.chunks_mut(width) {
                copy.copy_from_slice(first);
            }
            cx.check()
        })?;

        let (width, height) = (width as u16, height as u16);
        if let Some(output) = self.output.take() {
            let palette: Vec<u8> = (0..=WHITE).flat_map(|grey| [grey; 3]).collect();
            let encoder =
                Encoder::new(output, width, height, &palette).map_err(|cause| failed(&self.name, cause))?;
            self.encoder
                .insert(encoder)
                .set_repeat(Repeat::Infinite)
                .map_err(|cause| failed(&self.name, cause))?;
        }
        let mut frame = Frame { width, height, delay: DELAY, buffer: Cow::Owned(greys), ..Frame::default() };
        // This way the code is freed with the frame, and not kept by the encoder.
        frame.make_lzw_pre_encoded();
        let encoder = self.encoder.as_mut().ok_or(EncodingError::WriterNotFound);
        let written = encoder.and_then(|encoder| encoder.write_lzw_pre_encoded_frame(&frame));
        written.map_err(|cause| failed(&self.name, cause))
    }
}

fn failed(name: &str, cause: EncodingError) -> Error {
    match cause {
        EncodingError::Io(cause) => Error::io("write", name, cause),
        cause => Error::io("write", name, io::Error::other(cause.to_string())),
    }
}
