//! The job that counts the objects of one board.

use std::path::PathBuf;

use crate::{
    Error, Resources, Result, Setting,
    life::{
        format::input::BoardInput,
        model::source::Cells,
        objects::census::{self, Census, FirstBy, USUAL_MAX_PERIOD, create_table, least_bytes},
        simulation::Simulation,
        store::{StoredBoard, small_generations},
    },
    runtime::{context::Context, guard::Guard, io, message::message},
};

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
    check_max_period(job.max_period)?;
    let cx =
        &mut Context::alone_and_small_if(job.input.is_small(), resources, job.output.as_deref(), "a census")?
            .guarded_by(Guard::of(job.input.path()));
    io::warn_of_unused_level([job.output.as_deref()], cx);
    let output = job.output.as_deref().map(|path| create_table(path, cx)).transpose()?;
    let (board, _) = job.input.open(cx)?;
    if cx.is_small() && small_generations(&board, cx)? < Some(job.max_period) {
        cx.grow()?;
    }
    if let Cells::Bounded(size, _) = board.cells {
        let bytes = least_bytes(size, board.meta.topology);
        cx.memory.foresee(bytes);
        cx.memory.foresee_all(bytes + MOST_OTHER_BYTES);
    }
    let census = census::count(StoredBoard::kept(board, cx).board_in_rows(cx)?, job.max_period, cx)?;
    if let Some(output) = output {
        census.write(output, FirstBy::Place)?;
    }
    Ok(census)
}

impl Simulation {
    /// Counts its objects as [`census`](Self::census) does, but with periods of up to `max_period`.
    pub fn census_up_to(&mut self, max_period: u64) -> Result<Census> {
        if max_period == USUAL_MAX_PERIOD {
            return self.census();
        }
        check_max_period(max_period)?;
        let (board, cx) = self.stored()?;
        census::count(board.board_in_rows(cx)?, max_period, cx)
    }
}

fn check_max_period(max_period: u64) -> Result<()> {
    if max_period == 0 {
        return Err(Error::options(message!(Setting::MaxPeriod, " must be at least 1")));
    }
    Ok(())
}
