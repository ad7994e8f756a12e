//! A run as one GIF or one stream of video. Every frame has the same view: the board, the crop, or all the plane that the
//! pattern visits.

use super::{
    FrameOptions,
    gif_writer::{self, GifWriter},
    greys::Greys,
    log::{FrameContent, FrameLog, LoggedFrame, Replay},
    lzw,
    reel::Reel,
    video_writer::{self, VideoWriter},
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
            Scene, View,
            boxes::{self, Visit},
        },
    },
    runtime::{
        context::Context,
        io::Output,
        memory::Lease,
        message::{lazy_message, message},
    },
};

const LEAST_FPS: f64 = 0.01;

fn for_a_frame() -> impl Into<Message> {
    lazy_message!("a frame of this animation (see ", Setting::MaxSide, ")")
}

pub(super) struct Animation {
    writer: Writer,
    /// The memory of the last frame, with which a GIF compares the next.
    last_frame_lease: Lease,
    /// On the plane, the frames that wait for the view to be known.
    reel: Option<Reel>,
    max_side: usize,
    /// A run that can be stopped and finished by another process keeps its frames here too.
    pub log: Option<FrameLog>,
    /// The generation of the last frame.
    last_generation: Option<u64>,
}

enum Writer {
    Gif(Box<GifWriter>),
    Video(Box<VideoWriter>),
}

impl Animation {
    pub fn gif(options: &FrameOptions, cx: &Context) -> Result<Self> {
        let fps = checked_fps(options.fps.unwrap_or(gif_writer::USUAL_FPS), gif_writer::MOST_FPS, "a GIF")?;
        let writer = Writer::Gif(Box::new(GifWriter::new(Output::create(options.path, cx)?, fps)));
        Ok(Self::new(writer, options.max_side.min(u16::MAX.into()), cx))
    }

    pub fn video(options: &FrameOptions, cx: &Context) -> Result<Self> {
        let fps =
            checked_fps(options.fps.unwrap_or(video_writer::USUAL_FPS), video_writer::MOST_FPS, "video")?;
        let writer = Writer::Video(Box::new(VideoWriter::new(Output::create(options.path, cx)?, fps)));
        // Its sides are made even, which must not take them past the limit.
        Ok(Self::new(writer, (options.max_side / 2 * 2).clamp(1, u16::MAX.into()), cx))
    }

    fn new(writer: Writer, max_side: u32, cx: &Context) -> Self {
        Self {
            writer,
            last_frame_lease: cx.memory.empty_lease(),
            reel: None,
            max_side: max_side as usize,
            log: None,
            last_generation: None,
        }
    }

    pub fn is_gif(&self) -> bool {
        matches!(self.writer, Writer::Gif(_))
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
            // Frames that will be too large for the memory are refused now, not after the run.
            let view = reel.view();
            return self.lease(self.pixels_of(view), cx).map(drop);
        }
        let scene = Scene::of(board, crop, cx)?;
        let view = View::fit(scene.rect, self.max_side, self.max_side);
        let _lease = self.lease(self.pixels_of(view), cx)?;
        let count = |visit: Visit| boxes::count(scene.cells, view, visit, cx);
        let greys = Greys::draw(view, view.zoom(self.max_side), count, cx)?;
        if let Some(log) = &mut self.log {
            let code = lzw::encode(&greys.pixels);
            let content = FrameContent::Picture { width: greys.width as u16, height: greys.height as u16 };
            let entry = LoggedFrame { generation, bytes: code.len() as u64, content };
            log.append(&entry, |offset, piece| {
                piece.copy_from_slice(&code[offset as usize..][..piece.len()]);
                Ok(())
            })?;
        }
        self.write(greys)
    }

    pub fn finish(mut self, cx: &Context) -> Result<()> {
        if let Some(reel) = self.reel.take() {
            let view = reel.view();
            let _lease = self.lease(self.pixels_of(view), cx)?;
            let mut player = reel.play();
            while !player.is_at_end() {
                let count = |visit: Visit| player.next_frame(visit);
                self.write(Greys::draw(view, view.zoom(self.max_side), count, cx)?)?;
            }
        }
        match self.writer {
            Writer::Gif(writer) => writer.commit(),
            Writer::Video(writer) => writer.commit(),
        }
    }

    /// The memory for the frames that show `rect`.
    pub fn frame_bytes(&self, rect: Rect) -> u64 {
        self.bytes_for(self.pixels_of(View::fit(rect, self.max_side, self.max_side))).iter().sum()
    }

    fn pixels_of(&self, view: View) -> u64 {
        (view.columns() * view.rows() * view.zoom(self.max_side).pow(2)) as u64
    }

    /// The bytes that stay from frame to frame, and those for making one. The code of a GIF's frame can be half as large
    /// again as its pixels.
    fn bytes_for(&self, pixels: u64) -> [u64; 2] {
        if self.is_gif() { [pixels, pixels * 5 / 2] } else { [0, pixels] }
    }

    /// Takes the memory for making a frame.
    fn lease(&mut self, pixels: u64, cx: &Context) -> Result<Lease> {
        let [kept_bytes, passing_bytes] = self.bytes_for(pixels);
        self.last_frame_lease.shrink_to(0);
        // One lease asks for both, so that the advice of a refusal covers both.
        let mut lease = cx.memory.lease(kept_bytes + passing_bytes, for_a_frame())?;
        lease.shrink_to(passing_bytes);
        self.last_frame_lease.resize(kept_bytes, for_a_frame())?;
        Ok(lease)
    }

    fn write(&mut self, greys: Greys) -> Result<()> {
        match &mut self.writer {
            Writer::Gif(writer) => writer.write(greys),
            Writer::Video(writer) => writer.write(&greys),
        }
    }
}

fn checked_fps(fps: f64, most: f64, kind: &str) -> Result<f64> {
    if (LEAST_FPS..=most).contains(&fps) {
        return Ok(fps);
    }
    Err(Error::options(message!(
        Setting::Fps,
        " of {kind} must lie between {LEAST_FPS} and {most}, not {fps}"
    )))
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
                self.lease.shrink_to(0);
                let _lease = self.animation.lease(u64::from(width) * u64::from(height), self.cx)?;
                let (width, height) = (usize::from(width), usize::from(height));
                let mut pixels = vec![0; width * height];
                let decoded = lzw::decode(&std::mem::take(&mut self.code), &mut pixels);
                decoded.map_err(|cause| Error::io("read", "the log of frames", cause))?;
                self.animation.write(Greys { width, height, pixels })?;
            }
        }
        Ok(())
    }
}
