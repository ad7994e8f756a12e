//! A board that a program holds, advances, reads and edits.

mod advance;
mod edits;
mod growth;
mod objects;
mod read;
mod save;
#[cfg(test)]
mod tests;

use std::{fmt, sync::Arc};

pub use self::advance::Statistics;
use self::edits::Edits;
use super::{
    engine::{Step, algorithm::Algorithm},
    format::input::BoardInput,
    model::{
        board::Occupancy,
        chance::Chance,
        rule::Rule,
        size::{Rect, Size},
        source::Board,
        topology::Edges,
    },
    objects::census::Recounter,
    store::StoredBoard,
};
use crate::{
    Monitor, Resources, Result,
    runtime::{context::Context, guard::Guard},
};

/// A board that is ready to advance. It keeps its threads and its plan from call to call.
///
/// It stays within its [`Resources`]: a board that does not fit in memory waits in scratch. After an error,
/// or a stop that the [`Monitor`](crate::Monitor) asked for, it is whole at some generation, and can go on.
/// The child of a fork can go on with it too, unless some of it was in scratch.
///
/// ```
/// use gigalife::life::{BoardInput, Rect, Simulation};
///
/// let blinker = BoardInput::cells([(-1, 0), (0, 0), (1, 0)]);
/// let mut simulation = Simulation::open(&blinker, &gigalife::Resources::default())?;
/// simulation.advance(1)?;
/// assert_eq!(simulation.live_cells()?, [(0, -1), (0, 0), (0, 1)]);
/// simulation.set_cells([(0, 0, false), (1, 1, true)])?;
/// assert_eq!(simulation.rows(Rect::new(0, 0, 2, 2))?, [0b0000_0000, 0b1100_0000]);
/// # Ok::<(), gigalife::Error>(())
/// ```
pub struct Simulation {
    /// The engine, and the store of its cells.
    stored: StoredBoard,
    /// The engine has yet to see these.
    edits: Edits,
    /// This is kept from when it is first asked for until the board changes.
    occupancy: Option<Occupancy>,
    /// The same for the live cells before the edits that wait. Edits keep it up to date.
    population: Option<u64>,
    /// What the last census has left for the next.
    recounter: Option<Box<Recounter>>,
    cx: Context,
    /// The generation up to which a small context is known to do.
    small_until: u64,
}

impl Simulation {
    /// Opens a board. A file is read and verified now, and must not be overwritten before the first
    /// [`advance`](Self::advance); [`save`](Self::save) may replace it.
    pub fn open(input: &BoardInput, resources: &Resources) -> Result<Self> {
        let mut cx = Context::alone_and_small_if(input.is_small(), resources, None, "a Simulation")?;
        cx.guard = Guard::of(input.path());
        let simulation = if cx.is_small() { Self::open_small(input, cx) } else { Self::open_in(input, &cx) }?;
        simulation.stored.meta().check_chance()?;
        Ok(simulation)
    }

    fn open_in(input: &BoardInput, cx: &Context) -> Result<Self> {
        let mut simulation = Self::unverified(input, cx)?;
        if !input.is_soup() {
            simulation.occupancy()?;
        }
        Ok(simulation)
    }

    /// A board whose file is verified only as it is read.
    pub(crate) fn unverified(input: &BoardInput, cx: &Context) -> Result<Self> {
        Ok(Self::new(StoredBoard::kept(input.open(cx)?.0, cx), cx))
    }

    pub(crate) fn new(stored: StoredBoard, cx: &Context) -> Self {
        Self {
            stored,
            edits: Edits::default(),
            occupancy: None,
            population: None,
            recounter: None,
            cx: cx.clone(),
            small_until: 0,
        }
    }

    /// The generation, counted on from the one that the input records.
    pub fn generation(&self) -> u64 {
        self.stored.meta().generation
    }

    /// The size of a bounded board, or `None` on the infinite plane.
    pub fn size(&self) -> Option<Size> {
        self.stored.size()
    }

    /// The rule that it runs under.
    pub fn rule(&self) -> Rule {
        self.stored.meta().rule
    }

    /// What lies beyond the board.
    pub fn edges(&self) -> Edges {
        self.stored.meta().topology.edges()
    }

    /// Its update rate and noise, if it has either.
    pub fn chance(&self) -> Option<Chance> {
        self.stored.meta().chance
    }

    /// The number of live cells.
    pub fn population(&mut self) -> Result<u64> {
        self.apply_edits()?;
        match self.population.or_else(|| self.stored.quick_population(&self.cx)) {
            Some(population) => Ok(*self.population.insert(population)),
            None => Ok(self.occupancy()?.population),
        }
    }

    /// The box around the live cells, if there are any.
    pub fn bounds(&mut self) -> Result<Option<Rect>> {
        Ok(self.occupancy()?.bounds())
    }

    /// The cells of a rectangle, laid out as for [`BoardInput::rows`]. On a bounded board it must lie inside.
    pub fn rows(&mut self, rect: Rect) -> Result<Vec<u8>> {
        let (stored, cx) = self.stored()?;
        read::rows(stored, rect, cx)
    }

    /// The x and y of the live cells, row by row. A list that is too long for the memory is refused.
    pub fn live_cells(&mut self) -> Result<Vec<(i64, i64)>> {
        let population = self.population()?;
        let bytes = population.saturating_mul(size_of::<(i64, i64)>() as u64);
        let _lease = self.cx.memory.lease(bytes, "the list of live cells")?;
        let mut cells = Vec::with_capacity(population as usize);
        self.for_each_live_cell(|x, y| cells.push((x, y)))?;
        Ok(cells)
    }

    /// Calls `visit` with the x and y of each live cell, row by row.
    pub fn for_each_live_cell(&mut self, mut visit: impl FnMut(i64, i64)) -> Result<()> {
        let (board, cx) = self.board()?;
        read::live_cells(board, &mut visit, cx)
    }

    /// Sets cells, each given as x, y and whether it lives. One that lies outside the board is an error, and
    /// those before it stay set. A board in memory is edited where it lies, at the cost of these cells. Of any
    /// other, the next read or advance makes one copy for all of them.
    ///
    /// A pattern that is too large to list is edited as a quadtree, before this returns. If that does not fit in the
    /// memory, the cells of this call are not set.
    pub fn set_cells(&mut self, cells: impl IntoIterator<Item = (i64, i64, bool)>) -> Result<()> {
        let is_tree = self.edits.0.is_empty() && self.is_tree()?;
        let mut outcome = self.set_in_batches(cells.into_iter());
        // Edits that wait must not be able to fail for good, or the board could never be saved.
        if is_tree && let Err(error) = self.apply_edits() {
            self.edits = Edits::default();
            outcome = Err(error);
        }
        outcome
    }

    fn set_in_batches(&mut self, mut cells: impl Iterator<Item = (i64, i64, bool)>) -> Result<()> {
        let mut batch = vec![];
        loop {
            cells.by_ref().take(edits::BATCH_CELLS).for_each(|cell| batch.push(cell));
            let is_last = batch.len() < edits::BATCH_CELLS;
            let checked = edits::cut_at_first_outside(&mut batch, self.size(), self.stored.meta().topology);
            self.set_batch(&mut batch).and(checked)?;
            if is_last {
                return Ok(());
            }
        }
    }

    /// Whether the cells are edited as a quadtree.
    fn is_tree(&mut self) -> Result<bool> {
        // Tiles hold no tree, and to ask them for their board may cost a pass over it.
        let last_pass = self.stored.findings(&self.cx).last_pass;
        let may_be_tree =
            self.size().is_none() && (last_pass.depth == 0 || last_pass.algorithm == Algorithm::HashLife);
        Ok(may_be_tree && edits::tree_of(&self.board()?.0).is_some())
    }

    /// Sets the cells where they lie if it can, and else leaves them to wait. The `batch` is empty afterwards.
    fn set_batch(&mut self, batch: &mut Vec<(i64, i64, bool)>) -> Result<()> {
        if batch.is_empty() {
            return Ok(());
        }
        self.cx.pool.restart_if_forked()?;
        self.occupancy = None;
        if self.edits.0.is_empty() && self.set_in_place(batch) {
            batch.clear();
        }
        batch.drain(..).try_for_each(|(x, y, alive)| {
            if self.edits.is_full(&self.cx) {
                self.apply_edits()?;
            }
            self.edits.0.insert((y, x), alive);
            Ok(())
        })
    }

    /// Returns whether the engine could set the cells. If not, some of them may be set.
    fn set_in_place(&mut self, cells: &[(i64, i64, bool)]) -> bool {
        let gained_cells = self.stored.set_cells(cells, &self.cx);
        self.population =
            self.population.zip(gained_cells).map(|(before, gained)| before.wrapping_add_signed(gained));
        gained_cells.is_some()
    }

    /// See [`Engine::rows_to_edit`](super::engine::Engine::rows_to_edit).
    pub(crate) fn rows_to_edit(&mut self, rect: Rect) -> Result<Option<(Rect, &mut [u8])>> {
        self.apply_edits()?;
        let rows = self.stored.rows_to_edit(rect);
        if rows.is_some() {
            (self.occupancy, self.population) = (None, None);
        }
        Ok(rows)
    }

    /// Goes on with `board`, which may be made from the one that it has.
    pub(crate) fn replace(&mut self, board: Board<'static>) -> Result<()> {
        let mut stored = StoredBoard::kept(board, &self.cx);
        // A pass of no generations copies the rows, so that edits do not pile up on the old ones.
        stored.advance(Step::plain(0, &[]), &self.cx)?;
        self.stored = stored;
        (self.occupancy, self.population) = (None, None);
        Ok(())
    }

    /// A copy that goes its own way. The two share their threads and their bound on memory.
    pub fn try_clone(&mut self) -> Result<Self> {
        let (stored, cx) = self.stored()?;
        Ok(Self::new(stored.try_clone(cx)?, cx))
    }

    /// Replaces the monitor that it has from its [`Resources`], or from the simulation that it is a copy of.
    pub fn set_monitor(&mut self, monitor: Option<Arc<dyn Monitor>>) {
        self.cx.set_monitor(monitor);
    }

    /// The board, with all edits applied.
    pub(crate) fn stored(&mut self) -> Result<(&mut StoredBoard, &Context)> {
        self.apply_edits()?;
        Ok((&mut self.stored, &self.cx))
    }

    /// The same, for a caller that will change the cells.
    fn stored_to_advance(&mut self) -> Result<(&mut StoredBoard, &Context)> {
        self.apply_edits()?;
        (self.occupancy, self.population) = (None, None);
        Ok((&mut self.stored, &self.cx))
    }

    pub(crate) fn board(&mut self) -> Result<(Board<'_>, &Context)> {
        let (stored, cx) = self.stored()?;
        Ok((stored.board(cx)?, cx))
    }

    fn occupancy(&mut self) -> Result<Occupancy> {
        if let Some(occupancy) = self.occupancy {
            return Ok(occupancy);
        }
        let (stored, cx) = self.stored()?;
        let occupancy = stored.occupancy(cx)?;
        self.population = Some(occupancy.population);
        Ok(*self.occupancy.insert(occupancy))
    }

    /// All work on the engine starts here.
    fn apply_edits(&mut self) -> Result<()> {
        self.cx.pool.restart_if_forked()?;
        if self.edits.0.is_empty() {
            return Ok(());
        }
        if !self.set_in_place(&self.edits.to_list()) {
            let edited = self.edits.applied_to(self.stored.board(&self.cx)?, &self.cx)?;
            self.replace(edited)?;
        }
        self.edits = Edits::default();
        Ok(())
    }
}

/// The tests of engines go through a simulation, and look at single passes.
#[cfg(test)]
impl Simulation {
    pub(crate) fn pass(&mut self, step: Step) -> Result<super::engine::Samples> {
        let (stored, cx) = self.stored_to_advance()?;
        stored.advance(step, cx)
    }

    pub(crate) fn findings(&self) -> super::engine::Findings {
        self.stored.findings(&self.cx)
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Simulation")
            .field("generation", &self.generation())
            .field("size", &self.size())
            .field("rule", &self.rule())
            .field("edges", &self.edges())
            .finish_non_exhaustive()
    }
}
