//! A run as one GIF. Every frame has the same view: the board, the crop, or all the plane that the pattern visits.

use std::{borrow::Cow, io};

use gif::{Encoder, EncodingError, Frame, Repeat};

use super::{
    log::{FrameContent, FrameLog, LoggedFrame, Replay},
    reel::Reel,
};
use crate::{
    Error, Message, Result, Setting,
    life::{
        model::{
            every::Every,
            size::Rect,
            source::{Board, Cells},
        },
        picture::scene::{
            Scene, View, WHITE,
            boxes::{self, Visit},
        },
    },
    runtime::{context::Context, io::Output, memory::Lease, message::lazy_message},
};

/// How long a frame is shown, in hundredths of a second.
const DELAY: u16 = 6;
fn for_a_frame() -> impl Into<Message> {
    lazy_message!("a frame of this GIF (see ", Setting::MaxSide, ")")
}

pub(super) struct Animation {
    name: String,
    /// The output waits here until the first frame gives the size, and then goes into the encoder.
    output: Option<Output>,
    encoder: Option<Encoder<Output>>,
    /// On the plane, the frames that wait for the view to be known.
    reel: Option<Reel>,
    max_side: usize,
    /// A run that can be stopped and finished by another process keeps its frames here too.
    pub log: Option<FrameLog>,
    /// The generation of the last frame.
    last_generation: Option<u64>,
}

impl Animation {
    pub fn new(output: Output, max_side: u32) -> Self {
        let name = output.name().to_owned();
        let max_side = max_side.min(u16::MAX.into()) as usize;
        Self {
            name,
            output: Some(output),
            encoder: None,
            reel: None,
            max_side,
            log: None,
            last_generation: None,
        }
    }

    /// Takes the log's frames from before generation `end`, in a run to `goal`. Returns whether none is missing.
    pub fn take_up(&mut self, every: Every, end: u64, goal: u64, cx: &Context) -> Result<bool> {
        let Some(mut log) = self.log.take() else { return Ok(false) };
        let mut due = None;
        let is_wanted = |generation: u64| {
            // The first frame shows where the run began, so it stays even if the run has come no further.
            let is_next = due.map_or(generation <= end, |due| generation == due && generation < end);
            if is_next {
                due = Some(every.next(generation, goal));
            }
            is_next
        };
        log.keep(
            is_wanted,
            &mut Restorer { animation: self, code: vec![], lease: cx.memory.empty_lease(), cx },
            cx,
        )?;
        self.log = Some(log);
        Ok(due.is_some_and(|due| due >= end))
    }

    /// Adds a frame, unless the animation already has that generation.
    pub fn add(&mut self, board: Board<'_>, crop: Option<Rect>, cx: &Context) -> Result<()> {
        let generation = board.meta.generation;
        if self.last_generation.is_some_and(|last| generation <= last) {
            return Ok(());
        }
        self.last_generation = Some(generation);
        if let (Cells::Plane(pattern), None) = (&board.cells, crop) {
            let reel = self.reel.get_or_insert_with(|| Reel::new(self.max_side, cx));
            let start = reel.spool.len();
            reel.record(&**pattern, cx)?;
            if let Some(log) = &mut self.log {
                let entry = LoggedFrame {
                    generation,
                    bytes: reel.spool.len() - start,
                    content: FrameContent::Boxes(reel.occupancy),
                };
                log.append(&entry, |offset, piece| reel.spool.read_at(start + offset, piece))?;
            }
            // A GIF that will be too large for the memory is refused now, not after the run.
            let view = reel.view();
            return self.lease(view, cx).map(drop);
        }
        let scene = Scene::of(board, crop, cx)?;
        let view = View::fit(scene.rect, self.max_side, self.max_side);
        let _lease = self.lease(view, cx)?;
        let frame = self.encode(view, |visit| boxes::count(scene.cells, view, visit, cx), cx)?;
        if let Some(log) = &mut self.log {
            let content = FrameContent::Picture { width: frame.width, height: frame.height };
            let entry = LoggedFrame { generation, bytes: frame.buffer.len() as u64, content };
            log.append(&entry, |offset, piece| {
                piece.copy_from_slice(&frame.buffer[offset as usize..][..piece.len()]);
                Ok(())
            })?;
        }
        self.write(&frame)
    }

    pub fn finish(mut self, cx: &Context) -> Result<()> {
        if let Some(reel) = self.reel.take() {
            let mut player = reel.play();
            while !player.is_at_end() {
                let _lease = self.lease(reel.view(), cx)?;
                let frame = self.encode(reel.view(), |visit| player.next_frame(visit), cx)?;
                self.write(&frame)?;
            }
        }
        match self.encoder.take().map(Encoder::into_inner) {
            Some(output) => output.map_err(|cause| failed(&self.name, cause))?.commit(),
            None => Ok(()),
        }
    }

    /// The memory for a frame that shows `rect`.
    pub fn frame_bytes(&self, rect: Rect) -> u64 {
        self.view_bytes(View::fit(rect, self.max_side, self.max_side))
    }

    /// The code of a frame can be half as large again as its pixels.
    fn view_bytes(&self, view: View) -> u64 {
        (view.columns() * view.rows() * view.zoom(self.max_side).pow(2)) as u64 * 5 / 2
    }

    fn lease(&self, view: View, cx: &Context) -> Result<Lease> {
        cx.memory.lease(self.view_bytes(view), for_a_frame())
    }

    /// A frame with its pixels as LZW code. That way the code is freed with the frame, and not kept by the encoder.
    fn encode(
        &self,
        view: View,
        count: impl FnOnce(Visit) -> Result<()>,
        cx: &Context,
    ) -> Result<Frame<'static>> {
        let zoom = view.zoom(self.max_side);
        let (width, height) = (view.columns() * zoom, view.rows() * zoom);
        let mut greys = vec![WHITE; width * height];
        count(&mut |row, counts| {
            let (first, copies) = greys[row * zoom * width..][..zoom * width].split_at_mut(width);
            view.shade(row, counts, zoom, first);
            for copy in copies.chunks_mut(width) {
                copy.copy_from_slice(first);
            }
            cx.check()
        })?;
        let mut frame = frame_of(width as u16, height as u16, greys);
        frame.make_lzw_pre_encoded();
        Ok(frame)
    }

    fn write(&mut self, frame: &Frame) -> Result<()> {
        if let Some(output) = self.output.take() {
            let palette: Vec<u8> = (0..=WHITE).flat_map(|grey| [grey; 3]).collect();
            let encoder = Encoder::new(output, frame.width, frame.height, &palette)
                .map_err(|cause| failed(&self.name, cause))?;
            self.encoder
                .insert(encoder)
                .set_repeat(Repeat::Infinite)
                .map_err(|cause| failed(&self.name, cause))?;
        }
        let encoder = self.encoder.as_mut().ok_or(EncodingError::WriterNotFound);
        let written = encoder.and_then(|encoder| encoder.write_lzw_pre_encoded_frame(frame));
        written.map_err(|cause| failed(&self.name, cause))
    }
}

/// Puts the frames of a log back into an animation.
struct Restorer<'a> {
    animation: &'a mut Animation,
    /// The code of the picture that is being read.
    code: Vec<u8>,
    lease: Lease,
    cx: &'a Context,
}

impl Restorer<'_> {
    fn reel(&mut self) -> &mut Reel {
        self.animation.reel.get_or_insert_with(|| Reel::new(self.animation.max_side, self.cx))
    }
}

impl Replay for Restorer<'_> {
    fn piece(&mut self, entry: &LoggedFrame, bytes: &[u8]) -> Result<()> {
        if let FrameContent::Boxes(_) = entry.content {
            return self.reel().spool.push(bytes);
        }
        self.lease.resize(entry.bytes, for_a_frame())?;
        self.code.reserve_exact(entry.bytes as usize - self.code.len());
        self.code.extend_from_slice(bytes);
        Ok(())
    }

    fn end(&mut self, entry: &LoggedFrame) -> Result<()> {
        self.animation.last_generation = Some(entry.generation);
        match entry.content {
            FrameContent::Boxes(occupancy) => self.reel().cover(occupancy),
            FrameContent::Picture { width, height } => {
                self.animation.write(&frame_of(width, height, std::mem::take(&mut self.code)))?;
            }
        }
        Ok(())
    }
}

fn frame_of(width: u16, height: u16, buffer: Vec<u8>) -> Frame<'static> {
    Frame { width, height, delay: DELAY, buffer: Cow::Owned(buffer), ..Frame::default() }
}

fn failed(name: &str, cause: EncodingError) -> Error {
    match cause {
        EncodingError::Io(cause) => Error::io("write", name, cause),
        cause => Error::io("write", name, io::Error::other(cause.to_string())),
    }
}
