//! The next generations of a simulation, as a GIF.

use std::path::PathBuf;

use super::{
    frames::{FrameOptions, Frames, GIF_MAX_SIDE},
    scene,
};
use crate::{
    Result,
    life::{
        model::{every::Every, goal::Goal, size::Rect},
        simulation::Simulation,
    },
};

/// What [`Simulation::animate`] is to draw.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Animate {
    /// How far it goes.
    pub generations: u64,
    /// The GIF file.
    pub output: PathBuf,
    /// Which generations get a frame, beside the first and the last.
    pub every: Every,
    /// The part of the board that it shows. By default the board or, on the plane, all that the pattern visits.
    pub crop: Option<Rect>,
    /// The most pixels a side.
    pub max_side: u32,
    /// The frames that it shows in a second. By default about 17.
    pub fps: Option<f64>,
}

impl Animate {
    /// A frame for each generation, of at most 800 pixels a side.
    pub fn new(generations: u64, output: impl Into<PathBuf>) -> Self {
        let output = output.into();
        Self { generations, output, every: Every::default(), crop: None, max_side: GIF_MAX_SIDE, fps: None }
    }
}

impl Simulation {
    /// Draws a GIF of the next generations, as [`Job::frames`](crate::life::Job::frames) does. It is a copy that advances, so
    /// this simulation stays as it is.
    pub fn animate(&mut self, animate: &Animate) -> Result<()> {
        let &Animate { generations, ref output, every, crop, max_side, fps } = animate;
        scene::check_extension(output, "gif")?;
        let start = self.generation();
        let goal = Goal::Generations(generations).generation(start)?;
        let mut copy = self.try_clone()?;
        let (board, cx) = copy.stored()?;
        let options = FrameOptions { path: output, every, crop, max_side, fps, spared: vec![] };
        let mut frames = Frames::new(&options, cx)?;
        for generation in [start].into_iter().chain(every.after(start, goal)) {
            board.advance_to(generation, cx)?;
            frames.add(board.board(cx)?, cx)?;
            cx.progress((generation - start) as f64, Some(generations as f64), "generations");
        }
        frames.commit(cx)
    }
}
