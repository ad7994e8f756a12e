//! What one period of a pattern shows: its populations, its heat, its volatility and its code.

use super::identity::Identity;
use crate::{
    Result,
    life::{
        model::{apgcode::Encoder, every::Every, names::name_of, orientation::Cell},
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

    /// Advances a `board` that comes back whole by its `period`, once its phases are counted. Sets the volatility of an
    /// oscillator, and on the plane the code and the name.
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
        let mut encoder = board.size().is_none().then(|| Encoder::new(&orientations));
        // The cells of the phases so far, in reading order, each with the number of those in which it lives.
        let mut ever_alive: Vec<(Cell, u32)> = vec![];
        let mut cells = vec![];
        let mut lease = cx.memory.empty_lease();
        for _ in 0..period {
            lease.resize(
                (population + ever_alive.len() as u64) * LISTED_CELL_BYTES,
                "the phases of this pattern",
            )?;
            cells.clear();
            board.for_each_live_cell(|x, y| cells.push(((y - bounds.y) as i32, (x - bounds.x) as i32)))?;
            if let Some(encoder) = &mut encoder {
                encoder.add_phase(&cells);
            }
            if is_oscillator {
                add_phase(&mut ever_alive, &cells);
            }
            board.advance(1)?;
        }
        let changing = ever_alive.iter().filter(|&&(_, phases)| u64::from(phases) < period).count();
        self.volatility = is_oscillator.then(|| changing as f64 / ever_alive.len() as f64);
        self.set_code(encoder.map(|encoder| encoder.code(period, is_ship)));
        Ok(())
    }

    pub(super) fn set_code(&mut self, code: Option<String>) {
        self.name = code.as_deref().and_then(name_of);
        self.apgcode = code;
    }
}

/// Counts the `cells` of one more phase. Both lists are in reading order.
fn add_phase(ever_alive: &mut Vec<(Cell, u32)>, cells: &[Cell]) {
    let (mut index, mut new_cells) = (0, vec![]);
    for &cell in cells {
        index += ever_alive[index..].iter().take_while(|&&(known, _)| known < cell).count();
        match ever_alive.get_mut(index) {
            Some((known, phases)) if *known == cell => *phases += 1,
            _ => new_cells.push((cell, 1)),
        }
    }
    if !new_cells.is_empty() {
        ever_alive.append(&mut new_cells);
        // This sort only merges the two parts.
        ever_alive.sort_by_key(|&(cell, _)| cell);
    }
}
