//! Work on a board that stays in memory as tiles, so that sleeping tiles sleep on from pass to pass.

use super::passes::BoundedEngine;
use crate::{
    Result,
    life::{
        engine::{
            Step,
            algorithm::{Algorithm, LastPass},
            tiles::{GridShape, STEP, Settling, TileField},
        },
        model::{board::Counts, cells::RowSource},
    },
    runtime::compute::Compute,
};

/// The population is counted for a monitor at most once in so many generations.
const COUNT_GAP: u64 = 128;

/// What the tiles said of the board when they had last worked on it.
#[derive(Clone, Copy)]
pub(super) struct Resident {
    /// A recent generation with its population, for a monitor to show.
    pub population: Option<(u64, u64)>,
    pub is_watching: bool,
}

impl BoundedEngine {
    /// The grid for the whole board, if tiles can hold it.
    pub fn grid_shape(&self, cx: &Compute) -> Option<GridShape> {
        let topology = self.meta.topology;
        let (sides, ends) = (topology.left_and_right(), topology.top_and_bottom());
        (topology.is_plain() && !self.size.is_empty() && self.meta.chance.is_none())
            .then(|| GridShape::of_board(self.size, sides, ends, cx))
    }

    /// Takes all rows of the board into tiles, and verifies them.
    pub fn read_into_tiles(
        &mut self,
        shape: GridShape,
        rows: &dyn RowSource,
        cx: &Compute,
    ) -> Result<TileField> {
        self.release();
        let field =
            TileField::of_board(shape, self.meta.rule, &|first_row, block| rows.read(first_row, block), cx)?;
        rows.finish()?;
        Ok(field)
    }

    /// Takes note that the board has left its tiles.
    pub fn end_residence(&mut self) {
        self.resident = None;
    }

    /// Takes note that cells have been set.
    pub fn forget_past(&mut self) {
        self.meta.soup = None;
        self.chooser.period = None;
        self.resident = None;
    }

    /// Advances the board for a short while, by up to `most` generations, and returns them with their counts. The
    /// caller moves the generation on.
    pub fn advance_resident(
        &mut self,
        field: &mut TileField,
        most: u64,
        step: &Step,
        cx: &Compute,
    ) -> Result<(u64, Vec<Counts>)> {
        self.release();
        let mut counts = vec![];
        let done = field.advance(0..most, step.samples, &mut counts, cx)?;
        (step.on_progress)(1.0, done);
        let period = field.cycle().map(|cycle| cycle.period);
        self.learn_from(field, done, period, cx);
        Ok((done, counts))
    }

    /// Has the tiles [settle](TileField::settle). The board is then at the end of its first period, or wherever they have left it.
    pub fn settle_resident(
        &mut self,
        field: &mut TileField,
        limit: u64,
        on_progress: &(dyn Fn(u64) + Sync),
        cx: &Compute,
    ) -> Result<Settling> {
        self.release();
        let settling = field.settle(limit, on_progress, cx)?;
        let (generations, period) = match settling {
            Settling::Repeats { from, period } => (from + period, Some(period)),
            Settling::Unsettled { generation } => (generation, None),
            Settling::GivenUp => (0, None),
        };
        self.learn_from(field, generations, period, cx);
        self.meta.generation += generations;
        Ok(settling)
    }

    fn learn_from(&mut self, field: &mut TileField, generations: u64, period: Option<u64>, cx: &Compute) {
        if generations > 0 {
            let (threads, depth) = (field.take_used_threads(), generations.min(STEP));
            self.last_pass = Some(LastPass { threads, depth, ..LastPass::none(Algorithm::Tiles, cx) });
        }
        let generation = self.meta.generation + generations;
        let counted = self.resident.and_then(|resident| resident.population);
        let population = match counted.filter(|&(counted_at, _)| generation - counted_at < COUNT_GAP) {
            None if cx.monitor.is_some() => Some((generation, field.edited_population())),
            recent => recent,
        };
        self.resident = Some(Resident { population, is_watching: field.is_watching() });
        self.chooser.learn(generation, field.activity(), period);
    }
}
