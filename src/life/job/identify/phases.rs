//! What one period of a pattern shows: its populations, its heat, its volatility and its code.

use rustc_hash::FxHashMap;

use super::identity::Identity;
use crate::{
    Result,
    life::{
        model::{apgcode::Encoder, every::Every, names::name_of},
        simulation::Simulation,
    },
    runtime::compute::Compute,
};

/// A longer period is not gone through.
const MOST_COUNTED_PERIOD: u64 = 100_000;
/// A pattern with more live cells in all its phases, or a longer side, gets no code and no volatility.
const MOST_LISTED_CELLS: u64 = 1 << 24;
const MOST_LISTED_SIDE: u64 = 1 << 16;
/// What a cell takes in the lists of a phase, and in the table of those that are ever alive.
const LISTED_CELL_BYTES: u64 = 64;

impl Identity {
    /// Advances `board` by a `period`, and sets the populations and the heat.
    pub(super) fn count_phases(&mut self, board: &mut Simulation, period: u64) -> Result<()> {
        if period > MOST_COUNTED_PERIOD {
            return Ok(());
        }
        let (mut least, mut most, mut changes) = (u64::MAX, 0, 0);
        board.record(period, Every::default(), |row| {
            (least, most) = (least.min(row.population), most.max(row.population));
            changes += row.births + row.deaths;
        })?;
        (self.min_population, self.max_population) = (Some(least), Some(most));
        self.heat = Some(changes as f64 / period as f64);
        Ok(())
    }

    /// Advances a `board` that comes back whole by its `period`, once its phases are counted. Sets the code and the name,
    /// and for an oscillator the volatility.
    pub(super) fn list_phases(&mut self, board: &mut Simulation, period: u64, cx: &Compute) -> Result<()> {
        let (Some(population), Some(bounds)) = (self.max_population, board.bounds()?) else { return Ok(()) };
        if population.saturating_mul(period) > MOST_LISTED_CELLS
            || bounds.width.max(bounds.height) > MOST_LISTED_SIDE
        {
            return Ok(());
        }
        let is_ship = self.speed.is_some();
        let is_oscillator = !is_ship && period > 1;
        let orientations = board.rule().orientations();
        let mut encoder = Encoder::new(&orientations);
        let mut generations_alive = FxHashMap::<_, u64>::default();
        let mut lease = cx.memory.empty_lease();
        for _ in 0..period {
            lease.resize(
                (population + generations_alive.len() as u64) * LISTED_CELL_BYTES,
                "the phases of this pattern",
            )?;
            let mut cells = vec![];
            board.for_each_live_cell(|x, y| cells.push(((y - bounds.y) as i32, (x - bounds.x) as i32)))?;
            encoder.add_phase(&cells);
            for cell in cells.into_iter().filter(|_| is_oscillator) {
                *generations_alive.entry(cell).or_default() += 1;
            }
            board.advance(1)?;
        }
        let changing = generations_alive.values().filter(|&&generations| generations < period).count();
        self.volatility = is_oscillator.then(|| changing as f64 / generations_alive.len() as f64);
        self.set_code(Some(encoder.code(period, is_ship)));
        Ok(())
    }

    pub(super) fn set_code(&mut self, code: Option<String>) {
        self.name = code.as_deref().and_then(name_of);
        self.apgcode = code;
    }
}
