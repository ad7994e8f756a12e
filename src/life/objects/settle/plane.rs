//! What a search for a period does on the plane, where it is the objects that repeat, and the population with them.

use super::{
    escape::{self, Look, Outlook},
    period::Repeat,
    populations::Populations,
    search::FoundRepeat,
};
use crate::{
    Result,
    life::{
        model::size::Rect,
        objects::{
            census::{ObjectScanner, USUAL_MAX_PERIOD},
            motion::{Motion, comes_back},
        },
        store::StoredBoard,
    },
    runtime::compute::Compute,
};

/// The first look for objects of long periods. Most small patterns have settled by then.
const FIRST_THOROUGH_LOOK: u64 = 4096;
/// The next comes when the run is so many times as long.
const THOROUGH_LOOK_FACTOR: u64 = 4;
/// A whole pattern is seen to come back, whatever its objects are, if its period is no more than this.
const MOST_WHOLE_PERIOD: u64 = 1 << 14;

pub(super) struct PlaneSearch {
    /// This knows more objects from probe to probe.
    pub scanner: ObjectScanner,
    /// The board as it was when a probe last found it burning.
    burning: Option<StoredBoard>,
    /// The length of the run when a thorough look was last due, and the population then.
    thorough_at: u64,
    thorough_population: Option<u64>,
    spread: Spread,
}

impl PlaneSearch {
    pub fn new() -> Self {
        Self {
            scanner: ObjectScanner::new(USUAL_MAX_PERIOD),
            burning: None,
            thorough_at: 0,
            thorough_population: None,
            spread: Spread::default(),
        }
    }

    /// The populations to come, if a board has settled after so many `elapsed` generations.
    pub fn probe(
        &mut self,
        board: &mut StoredBoard,
        elapsed: u64,
        is_last: bool,
        cx: &Compute,
    ) -> Result<Option<Populations>> {
        let mut outlook = escape::outlook(&board.board(cx)?, Look::Quick, &mut self.scanner, cx)?;
        let occupancy = board.occupancy(cx)?;
        self.spread.note(board.generation(), occupancy.bounds());
        let is_due = elapsed >= FIRST_THOROUGH_LOOK && elapsed / THOROUGH_LOOK_FACTOR >= self.thorough_at;
        if !matches!(outlook, Outlook::Settled(_)) && (is_due || is_last) {
            self.thorough_at = elapsed;
            // The census of a pattern that grows is slow. If it has just stopped growing, the next look will tell.
            let earlier_population = self.thorough_population.replace(occupancy.population);
            let grows = earlier_population.is_some_and(|earlier| occupancy.population / 3 > earlier / 2);
            // The whole pattern comes first. It may be past the limits of a census.
            let max_period = if is_last { elapsed } else { elapsed / 16 };
            let max_period = max_period.min(MOST_WHOLE_PERIOD);
            let motion = if self.spread.is_steady() { None } else { Motion::of(board, max_period, cx)? };
            outlook = match motion {
                Some(motion) => Outlook::Settled(Populations::of(&motion.populations)),
                None if grows && !is_last => outlook,
                None => escape::outlook(&board.board(cx)?, Look::Thorough, &mut self.scanner, cx)?,
            };
        }
        Ok(match outlook {
            Outlook::Burning => {
                // The old copy frees its memory first.
                self.burning = None;
                self.burning = Some(board.try_clone(cx)?);
                None
            }
            Outlook::MayMeet => None,
            Outlook::Settled(populations) => Some(populations),
        })
    }

    /// Finds the generation from which the population repeats, now that generation `stable` has settled and has these
    /// `populations`. `board` becomes one that is no later. The run began with the board `start`, and ends by `limit`.
    pub fn first_repeat(
        &mut self,
        board: &mut StoredBoard,
        (start, limit): (&mut StoredBoard, u64),
        (stable, populations): (u64, &Populations),
        cx: &Compute,
    ) -> Result<FoundRepeat> {
        let mut last_misfit = None;
        for earlier in self.burning.iter_mut().chain([start]) {
            last_misfit = populations.last_misfit(earlier, stable, cx)?;
            *board = earlier.try_clone(cx)?;
            if last_misfit.is_some() {
                break;
            }
        }
        let stable_from = last_misfit.map_or(board.generation(), |generation| generation + 1);
        let mut repeat = Repeat::new(stable_from, populations.common_period());
        // If the limit has no room for the common period, it is enough that each object has come back.
        let step = if repeat.end <= limit { repeat.period } else { populations.longest_period() };
        repeat.end = stable_from.saturating_add(step);
        let mut later = board.try_clone(cx)?;
        later.advance_to(stable_from, cx)?;
        // The population can be final before the objects are: six cells in a box become a beehive.
        let mut scout = later.try_clone(cx)?;
        while repeat.end < stable {
            scout.advance_to(repeat.end, cx)?;
            if self.has_only_objects(&mut scout, repeat.period, cx)? {
                break;
            }
            repeat.end = repeat.end.saturating_add(step);
        }
        Ok(FoundRepeat { repeat, later })
    }

    fn has_only_objects(&mut self, board: &mut StoredBoard, period: u64, cx: &Compute) -> Result<bool> {
        Ok(period <= MOST_WHOLE_PERIOD && comes_back(board, period, cx)?
            || !escape::is_burning(&board.board(cx)?, &mut self.scanner, cx)?)
    }
}

/// How the box of the live cells grows from probe to probe. A pattern that keeps spreading does not come back as a whole,
/// which is slow to find out by running it.
#[derive(Default)]
struct Spread {
    /// The generation of the last probe, and the width plus the height then.
    last: Option<(u64, u64)>,
    /// How many probes in a row have found it much larger than the one before.
    rises: u32,
}

impl Spread {
    /// A rise is at least so many cells, and one for each so many generations.
    const LEAST_CELLS: u64 = 64;
    const GENERATIONS_A_CELL: u64 = 16;

    fn note(&mut self, generation: u64, bounds: Option<Rect>) {
        let extent = bounds.map_or(0, |bounds| bounds.width.saturating_add(bounds.height));
        let has_risen = self.last.is_some_and(|(then, old_extent)| {
            let least = Self::LEAST_CELLS.max(generation.saturating_sub(then) / Self::GENERATIONS_A_CELL);
            extent.saturating_sub(old_extent) >= least
        });
        self.rises = if has_risen { self.rises + 1 } else { 0 };
        self.last = Some((generation, extent));
    }

    fn is_steady(&self) -> bool {
        self.rises >= 3
    }
}
