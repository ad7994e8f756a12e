//! The frames that a run writes as it goes: a board or a PNG for each frame, one GIF, or a stream of video.

mod animation;
mod gif_writer;
mod greys;
mod log;
mod lzw;
mod names;
mod reel;
mod video_writer;

use std::path::{Path, PathBuf};

use self::{animation::Animation, log::FrameLog, names::FrameNames};
use super::scene::{self, DEFAULT_MAX_SIDE, Scene};
use crate::{
    Error, ErrorKind, Result, Setting,
    life::{
        format::{self, Format},
        model::{
            every::Every,
            size::{Rect, Size},
            source::Board,
        },
        store,
    },
    runtime::{
        context::Context,
        io::{self, Output},
        message::message,
        paths,
    },
};

/// The side of a GIF unless the user sets it. A larger one is slow to make, and too heavy for a page.
pub(crate) const GIF_MAX_SIDE: u32 = 800;
/// Names that ask for a movie, which is ffmpeg's work.
const MOVIE_EXTENSIONS: [&str; 6] = ["mp4", "m4v", "mov", "mkv", "webm", "avi"];

pub(crate) struct FrameOptions<'a> {
    pub path: &'a Path,
    pub every: Every,
    pub crop: Option<Rect>,
    pub max_side: u32,
    pub fps: Option<f64>,
    /// The other files of the run, which no frame may replace.
    pub spared: Vec<PathBuf>,
}

fn is_gif(path: &Path) -> bool {
    io::format_extension(path).is_some_and(|extension| extension == "gif")
}

/// The most pixels a side of frames with this name, unless the user says.
pub(crate) fn usual_max_side(path: &Path) -> u32 {
    if is_gif(path) { GIF_MAX_SIDE } else { DEFAULT_MAX_SIDE }
}

/// Whether frames with this name are a stream of video.
pub(crate) fn is_video(path: &Path) -> bool {
    !is_gif(path) && !paths::is_file_target(path) && !paths::is_folder(path)
}

pub(crate) struct Frames {
    path: PathBuf,
    kind: FrameOutput,
    pub every: Every,
    crop: Option<Rect>,
    max_side: u32,
    spared: Vec<PathBuf>,
    /// The generations whose frames would be the run's input or output, which hold those very boards.
    given: Vec<u64>,
    has_log: bool,
}

enum FrameOutput {
    Boards(FrameNames, Format),
    Pictures(FrameNames),
    Animation(Box<Animation>),
    /// An earlier run has finished the GIF.
    Finished,
}

impl Frames {
    pub fn new(options: &FrameOptions, cx: &Context) -> Result<Self> {
        let &FrameOptions { path, every, crop, max_side, fps, ref spared } = options;
        scene::check_options(crop, max_side)?;
        let bad = |cause| Error::options(message!(Setting::Frames.named(path.display()), ": {cause}"));
        let kind = match (
            io::format_extension(path).as_deref(),
            Format::of_name(path),
            FrameNames::parse(path).map_err(bad)?,
        ) {
            _ if spared.iter().any(|file| paths::same_file(path, file)) => {
                return Err(bad("the run has another use for that file"));
            }
            (Some("gif"), _, None) => FrameOutput::Animation(Box::new(Animation::gif(options, cx)?)),
            (_, _, None) if is_video(path) => {
                FrameOutput::Animation(Box::new(Animation::video(options, cx)?))
            }
            (Some(extension), ..) if MOVIE_EXTENSIONS.contains(&extension) => {
                return Err(bad("movies are made by ffmpeg").and(message!(
                    "pipe the frames to it: ",
                    Setting::Frames.named("-"),
                    " | ffmpeg -i - ",
                    path.display()
                )));
            }
            (Some("gif"), _, Some(_)) => {
                return Err(bad("a GIF holds all the frames, so its name takes no {}"));
            }
            (Some("png"), _, Some(names)) => FrameOutput::Pictures(names),
            (_, Some(format), Some(names)) => FrameOutput::Boards(names, format),
            (_, _, Some(_)) => {
                return Err(bad("end the name in .png, or in the extension of a board such as .pbm or .rle"));
            }
            (_, _, None) => {
                return Err(bad("put {} or {:06} in the file's name for the generation, or end it in .gif"));
            }
        };
        if fps.is_some() && !matches!(kind, FrameOutput::Animation(_)) {
            return Err(Error::options(message!(
                Setting::Fps,
                " is the speed of a GIF or of ",
                Setting::Frames.named("-"),
                ", and numbered frames have none"
            )));
        }
        let folder = paths::folder_of(path);
        if !folder.is_dir() {
            let message =
                message!(Setting::Frames.named(path.display()), ": there is no folder ", folder.display());
            return Err(Error::new(ErrorKind::Io, message));
        }
        let spared = spared.clone();
        Ok(Self { path: path.to_owned(), kind, every, crop, max_side, spared, given: vec![], has_log: false })
    }

    fn names(&self) -> Option<&FrameNames> {
        match &self.kind {
            FrameOutput::Boards(names, _) | FrameOutput::Pictures(names) => Some(names),
            FrameOutput::Animation(_) | FrameOutput::Finished => None,
        }
    }

    /// The memory that a frame of a board of this size needs, beyond a few rows.
    pub fn least_bytes(&self, size: Size) -> u64 {
        let FrameOutput::Animation(animation) = &self.kind else { return 0 };
        animation.frame_bytes(self.crop.unwrap_or(Rect::new(0, 0, size.width, size.height)))
    }

    /// Refuses a run from `start` to `goal` in which a frame has the name of a spared file. The first frame may be the
    /// input and the last the output, if frames are whole boards.
    pub fn check_names(&mut self, start: u64, goal: u64, [input, output]: [Option<&Path>; 2]) -> Result<()> {
        let Some(names) = self.names() else { return Ok(()) };
        let are_whole_boards = matches!(self.kind, FrameOutput::Boards(..)) && self.crop.is_none();
        let given: Vec<u64> = [(start, input), (goal, output)]
            .into_iter()
            .filter(|&(generation, file)| {
                are_whole_boards && file.is_some_and(|file| paths::same_file(&names.of(generation), file))
            })
            .map(|(generation, _)| generation)
            .collect();
        let is_due = |generation: &u64| match *generation {
            generation if generation <= start => generation == start,
            generation => self.every.next(generation - 1, goal) == generation,
        };
        let mut clashes = self.spared.iter().filter_map(|file| names.generation_of(file)).filter(is_due);
        if let Some(generation) = clashes.find(|generation| !given.contains(generation)) {
            self.check_name(generation)?;
        }
        self.given = given;
        Ok(())
    }

    /// Refuses a frame that would replace or remove a spared file.
    fn check_name(&self, generation: u64) -> Result<()> {
        let Some(frame) = self.names().map(|names| names.of(generation)) else { return Ok(()) };
        let partial = io::partial_path(&frame);
        match self
            .spared
            .iter()
            .find(|file| paths::same_file(&frame, file) || paths::same_file(&partial, file))
        {
            Some(file) => Err(Error::options(format!(
                "the frame of generation {generation} would replace {}, for which the run has another use; rename one of them",
                file.display()
            ))),
            None => Ok(()),
        }
    }

    /// Makes a GIF keep its frames in a log too, for a run that another process may finish. `lineage` is the
    /// fingerprint of the run's first board, if that is known.
    pub fn keep_log(&mut self, lineage: Option<u64>, cx: &Context) -> Result<()> {
        if let FrameOutput::Animation(animation) = &mut self.kind {
            animation.log =
                Some(FrameLog::open(&self.path, lineage, self.every, self.crop, self.max_side, cx)?);
            self.has_log = true;
        }
        Ok(())
    }

    pub fn log_path(&self) -> Option<PathBuf> {
        self.has_log.then(|| FrameLog::path_for(&self.path))
    }

    pub fn sync_log(&mut self) -> Result<()> {
        let FrameOutput::Animation(animation) = &mut self.kind else { return Ok(()) };
        animation.log.as_mut().map_or(Ok(()), FrameLog::sync)
    }

    /// Takes over the frames that another process has made before generation `end`, in a run to `goal`. Returns whether
    /// none is missing. Numbered frames are only looked for if the run's `start` is known.
    pub fn take_up(&mut self, start: Option<u64>, end: u64, goal: u64, cx: &Context) -> Result<bool> {
        if let FrameOutput::Animation(animation) = &mut self.kind {
            return animation.take_up(self.every, end, goal, cx);
        }
        let Some((names, start)) = self.names().zip(start) else { return Ok(true) };
        let due = [start].into_iter().chain(self.every.after(start, goal));
        Ok(due.take_while(|&generation| generation < end).all(|generation| names.of(generation).exists()))
    }

    /// Leaves a GIF that is there as it is, in a finished run that is repeated.
    pub fn keep_finished_gif(&mut self) {
        if matches!(&self.kind, FrameOutput::Animation(animation) if animation.is_gif()) && self.path.exists()
        {
            self.kind = FrameOutput::Finished;
        }
    }

    pub fn add(&mut self, board: Board<'_>, cx: &Context) -> Result<()> {
        let generation = board.meta.generation;
        if self.given.contains(&generation) {
            return Ok(());
        }
        self.check_name(generation)?;
        match &mut self.kind {
            FrameOutput::Boards(names, format) => {
                let board = match self.crop {
                    Some(crop) => format::crop(board, crop, cx)?,
                    None => board,
                };
                store::save(board, Output::create(&names.of(generation), cx)?, *format, cx)
            }
            FrameOutput::Pictures(names) => {
                let scene = Scene::of(board, self.crop, cx)?;
                scene.write_png(Output::create(&names.of(generation), cx)?, self.max_side, &|_, _| {}, cx)
            }
            FrameOutput::Animation(animation) => animation.add(board, self.crop, cx),
            FrameOutput::Finished => Ok(()),
        }
    }

    /// Ends the frames. A GIF gets its final name only now.
    pub fn commit(self, cx: &Context) -> Result<()> {
        match self.kind {
            FrameOutput::Animation(animation) => animation.finish(cx),
            FrameOutput::Boards(..) | FrameOutput::Pictures(_) | FrameOutput::Finished => Ok(()),
        }
    }
}
