//! The objects of a board, under their apgcodes.
//!
//! ```text
//! scan ─ slabs of rows ─ regions, on all threads ─ survey ─┬ a shape that stands alone: look it up
//!                                                          └ any other: grow a group, and part it again
//! ```

mod area;
mod counts;
mod effort;
mod evolution;
mod growth;
mod kinds;
mod object;
mod parting;
mod patch;
mod region;
mod scan;
mod shapes;
mod slab;
mod stepper;
mod survey;

#[cfg(test)]
mod tests;
mod trial;

use std::path::PathBuf;

pub use self::kinds::{Census, ObjectKind};
pub(crate) use self::{
    area::moved,
    counts::{Count, KindCounts},
    effort::Effort,
    evolution::World,
    kinds::{FirstBy, create_table},
    object::Object,
    scan::least_bytes,
    scan::{Finder, Place, scan},
};
pub(crate) use super::pass::common_period;
use super::{
    BoardInput, Simulation,
    bounded::{OldBoard, Tuning},
    cells::Cells,
};
use crate::{Error, Resources, Result, context::Context, guard::Guard};

/// The longest period that a census looks for, unless it is told another.
pub(crate) const USUAL_MAX_PERIOD: u64 = 256;

/// Reading a board and holding the kinds of its objects take no more than this, but for a board of endless variety.
const MOST_OTHER_BYTES: u64 = 4 << 20;

/// What [`census`] is to count.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CensusJob {
    /// The board.
    pub input: BoardInput,
    /// A CSV file, or `-`, for the table.
    pub output: Option<PathBuf>,
    /// A cluster that does not repeat within so many generations is unsettled. By default 256.
    pub max_period: u64,
}

impl CensusJob {
    /// A job that writes nothing.
    pub fn new(input: BoardInput) -> Self {
        Self { input, output: None, max_period: USUAL_MAX_PERIOD }
    }
}

/// Counts the still lifes, oscillators and ships of a board.
///
/// ```
/// use gigalife::life::{BoardInput, CensusJob, census};
///
/// let bi_block = CensusJob::new(BoardInput::pattern("2ob2o$2ob2o!"));
/// assert_eq!(census(&bi_block, &gigalife::Resources::default())?.count("block"), 2);
/// # Ok::<(), gigalife::Error>(())
/// ```
pub fn census(job: &CensusJob, resources: &Resources) -> Result<Census> {
    if job.max_period == 0 {
        return Err(Error::options("--max-period must be at least 1"));
    }
    let cx = &Context::alone(resources, job.output.as_deref(), "a census")?
        .guarded_by(Guard::of(job.input.path()));
    let output = job.output.as_deref().map(|path| create_table(path, cx)).transpose()?;
    let (board, _) = job.input.open(cx)?;
    if let Cells::Bounded(size, _) = board.cells {
        let bytes = least_bytes(size, board.meta.topology);
        cx.memory.foresee(bytes);
        cx.memory.foresee_all(bytes + MOST_OTHER_BYTES);
    }
    let census =
        Simulation::of_board(board, Tuning::default(), OldBoard::Kept, cx).census_up_to(job.max_period)?;
    if let Some(output) = output {
        census.write(output, FirstBy::Place)?;
    }
    Ok(census)
}

impl Simulation {
    /// Counts its objects, with periods of up to 256.
    pub fn census(&mut self) -> Result<Census> {
        self.census_up_to(USUAL_MAX_PERIOD)
    }

    fn census_up_to(&mut self, max_period: u64) -> Result<Census> {
        let (board, cx) = self.board()?;
        Ok(KindCounts::of(board, max_period, cx)?.finish(max_period, cx))
    }
}
