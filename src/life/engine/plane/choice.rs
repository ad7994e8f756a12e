//! Chooses between tiles and HashLife as a run goes, by the clock.
//!
//! HashLife is slow to start and may then be faster without bound. So it gets turns of up to a quarter of the time that
//! tiles would still need, and stays for as long as it would end the run sooner. It gets none while the population is
//! falling: a soup that burns out has nothing for it to remember.

use std::time::{Duration, Instant};

use crate::{Result, life::model::runs::MOST_LISTED_CELLS};

/// No shorter turn is worth loading the pattern for.
const LEAST_TURN_SECONDS: f64 = 0.004;
/// A turn may take this long, or a quarter of the run so far.
const LONG_TURN_SECONDS: f64 = 2.0;
/// HashLife is still gaining after its first turn, so it gets a second if it is less than so many times slower.
const FIRST_TURN_ALLOWANCE: f64 = 2.0;
/// Tiles get so many times the time of a turn that HashLife has lost.
const TILE_TURNS: f64 = 5.0;
/// What tiles are taken to need until they have been timed: for any generation, and in it for each live cell.
const GENERATION_SECONDS: f64 = 1e-7;
const CELL_SECONDS: f64 = 5e-11;
/// The time to move a live cell from HashLife to tiles.
const MOVING_SECONDS: f64 = 3e-8;
/// The time to take a live cell from tiles into HashLife and to read it there. Tiles finish a run that they need
/// no more than so many of those for.
const LOADING_SECONDS: f64 = 1.7e-7;
const LEAST_LOADINGS: f64 = 12.0;
/// Between two counts of the population, tiles make a third as many generations as they have made, and at least these.
const LEAST_COUNT_GAP: u64 = 64;
/// A count leaves a multiple of these generations ahead, so that neither tiles nor HashLife need short passes.
const ROUND_GENERATIONS: u64 = 192;
/// A population is falling if a count finds less than this part of the one before. For a soup of B3/S23 that holds
/// until about generation 5,000, when a tenth of it still moves.
const FALLEN_SHARE: f64 = 0.955;
/// Leaps of no more than so many generations gain little from what HashLife remembers.
const MOST_COUNTED_LEAP: u64 = 4;

/// Who makes the next pass.
pub(super) enum Runner {
    HashLife { deadline: Instant },
    Tiles { most_generations: u64 },
}

#[derive(Clone, Copy, Default)]
struct Turn {
    is_hashlife: bool,
    most_seconds: f64,
    seconds: f64,
    generations: u64,
    /// The time that a generation took in its last pass.
    latest_seconds: Option<f64>,
}

impl Turn {
    /// This is infinite if the turn has made no generation.
    fn seconds_per_generation(self) -> f64 {
        if self.generations == 0 { f64::INFINITY } else { self.seconds / self.generations as f64 }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Race {
    turn: Turn,
    /// HashLife's turn before this one, if it has stayed.
    won_turn: Turn,
    /// The time that a generation took in the last pass in tiles.
    tile_seconds: Option<f64>,
    tile_generations: u64,
    total_seconds: f64,
    /// The population at the last count.
    population: u64,
    /// While the population is falling, the generations that tiles make before the next count.
    generations_to_count: u64,
    /// Whether the last pass had to stop every few generations, to count them.
    is_counted: bool,
}

impl Race {
    /// A race in which HashLife may have the first turn. A quadtree can have far too many cells to list.
    pub fn for_tree() -> Self {
        Self::default()
    }

    /// A race that tiles start, to see whether the population falls.
    pub fn for_listed_cells() -> Self {
        Self { population: u64::MAX, ..Self::default() }
    }

    /// So many `generations` lie ahead without a stop, and so many are `left` in all.
    pub fn runner(
        &mut self,
        generations: u64,
        left: u64,
        population: impl FnOnce() -> Result<u64>,
    ) -> Result<Runner> {
        let is_counted = generations <= MOST_COUNTED_LEAP && left > generations;
        let was_counted = std::mem::replace(&mut self.is_counted, is_counted);
        if is_counted && !was_counted && self.turn.is_hashlife {
            // What HashLife has won by long leaps says nothing of single generations.
            self.won_turn = Turn::default();
            self.turn = Turn { is_hashlife: true, most_seconds: LEAST_TURN_SECONDS, ..Turn::default() };
        }
        if self.turn.seconds >= self.turn.most_seconds && self.generations_to_count == 0 {
            match self.turn.is_hashlife {
                true => self.judge(left as f64, population()?),
                false => self.challenge(generations, population)?,
            }
        }
        Ok(if self.turn.is_hashlife {
            let left = Duration::from_secs_f64((self.turn.most_seconds - self.turn.seconds).max(0.0));
            Runner::HashLife { deadline: Instant::now() + left }
        } else if self.generations_to_count > 0 {
            Runner::Tiles { most_generations: self.generations_to_count }
        } else {
            Runner::Tiles { most_generations: u64::MAX }
        })
    }

    /// Gives HashLife a turn, if the run is long enough for one and the population is not falling.
    fn challenge(&mut self, generations: u64, population: impl FnOnce() -> Result<u64>) -> Result<()> {
        let longest_seconds = LONG_TURN_SECONDS.max(self.total_seconds / 4.0);
        let turn_seconds = |tile_seconds: f64| (generations as f64 * tile_seconds / 4.0).min(longest_seconds);
        if self.tile_seconds.is_some_and(|timed| turn_seconds(timed) < LEAST_TURN_SECONDS) {
            return Ok(());
        }
        let population = population()?;
        let can_be_listed = population <= MOST_LISTED_CELLS;
        let guessed = if can_be_listed { guessed_tile_seconds(population) } else { f64::INFINITY };
        let most_seconds = turn_seconds(self.tile_seconds.unwrap_or(guessed));
        let loading_seconds = population as f64 * LOADING_SECONDS;
        let is_soon_over = self
            .tile_seconds
            .is_some_and(|timed| generations as f64 * timed < LEAST_LOADINGS * loading_seconds);
        if most_seconds < LEAST_TURN_SECONDS || is_soon_over {
            return Ok(());
        }
        if can_be_listed && (population as f64) < FALLEN_SHARE * self.population as f64 {
            let gap = (self.tile_generations / 3).max(LEAST_COUNT_GAP);
            self.generations_to_count = gap + generations.saturating_sub(gap) % ROUND_GENERATIONS;
        } else {
            self.turn = Turn { is_hashlife: true, most_seconds, ..Turn::default() };
        }
        self.population = population;
        Ok(())
    }

    /// Ends a turn of HashLife.
    fn judge(&mut self, generations: f64, population: u64) {
        // The pattern may have grown since tiles were timed.
        let guessed = guessed_tile_seconds(population);
        let tile_seconds = self.tile_seconds.map_or(guessed, |timed| timed.max(guessed / 8.0));
        let moving_seconds = population as f64 * MOVING_SECONDS;
        // A turn may end in the middle of a long leap, so the one before it counts too. So does its last whole leap,
        // which has had the use of all that the first ones found.
        let mean_seconds = self.turn.seconds_per_generation().min(self.won_turn.seconds_per_generation());
        let own_seconds = mean_seconds.min(self.turn.latest_seconds.unwrap_or(f64::INFINITY));
        let allowance = if self.won_turn.is_hashlife { 1.0 } else { FIRST_TURN_ALLOWANCE };
        let stays = generations * own_seconds < allowance * generations * tile_seconds + moving_seconds
            || self.turn.seconds < moving_seconds
            || population > MOST_LISTED_CELLS;
        if stays {
            self.won_turn = self.turn;
            let most_seconds =
                (2.0 * self.turn.most_seconds).min(LONG_TURN_SECONDS.max(self.total_seconds / 2.0));
            self.turn = Turn { is_hashlife: true, most_seconds, ..Turn::default() };
        } else {
            self.population = population;
            self.give_up();
        }
    }

    /// Gives the turn to tiles.
    pub fn give_up(&mut self) {
        let seconds = self.turn.seconds.max(self.turn.most_seconds);
        self.won_turn = Turn::default();
        self.turn = Turn { most_seconds: TILE_TURNS * seconds, ..Turn::default() };
    }

    /// A pass of the present turn has made so many `generations`, perhaps none.
    pub fn note(&mut self, generations: u64, time: Duration) {
        let seconds = time.as_secs_f64();
        self.turn.generations += generations;
        self.turn.seconds += seconds;
        self.total_seconds += seconds;
        if generations == 0 {
            return;
        }
        self.turn.latest_seconds = Some(seconds / generations as f64);
        if !self.turn.is_hashlife {
            self.tile_seconds = self.turn.latest_seconds;
            self.tile_generations += generations;
            self.generations_to_count = self.generations_to_count.saturating_sub(generations);
        }
    }
}

fn guessed_tile_seconds(population: u64) -> f64 {
    GENERATION_SECONDS + population as f64 * CELL_SECONDS
}

#[cfg(test)]
mod tests {
    use super::*;

    const TILE_GENERATIONS_A_SECOND: f64 = 20_000.0;
    const PASS_SECONDS: f64 = 0.01;

    struct SimulatedRun {
        generations: u64,
        /// The population at a generation.
        population: fn(u64) -> u64,
        /// The generations of a pass of HashLife, from the time that it has had since tiles last ran.
        leap: fn(f64) -> f64,
    }

    /// The time of the whole race, and the generation at which HashLife first ran.
    fn run(mut race: Race, course: SimulatedRun) -> (f64, Option<u64>) {
        let mut generation = 0;
        let mut hashlife_seconds = 0.0;
        let mut first_leap = None;
        while generation < course.generations {
            let left = course.generations - generation;
            let (made, seconds) =
                match race.runner(left, left, || Ok((course.population)(generation))).unwrap() {
                    Runner::HashLife { .. } => {
                        first_leap.get_or_insert(generation);
                        hashlife_seconds += PASS_SECONDS;
                        ((course.leap)(hashlife_seconds) as u64, PASS_SECONDS)
                    }
                    Runner::Tiles { most_generations } => {
                        hashlife_seconds = 0.0;
                        let made = most_generations.min((PASS_SECONDS * TILE_GENERATIONS_A_SECOND) as u64);
                        (made, made as f64 / TILE_GENERATIONS_A_SECOND)
                    }
                };
            race.note(made.min(left), Duration::from_secs_f64(seconds));
            generation += made.min(left);
        }
        (race.total_seconds, first_leap)
    }

    #[test]
    fn a_race_takes_little_longer_than_its_winner() {
        for race in [Race::for_tree(), Race::for_listed_cells()] {
            let seconds = |generations, leap| {
                run(race, SimulatedRun { generations, population: |_| 1_000_000, leap }).0
            };
            assert!(seconds(1_000_000, |_| 1.0) < 1.25 * 50.0);
            assert!(seconds(1 << 40, |time| (20.0 * time).exp2()) < 2.0);
            assert!(seconds(1 << 40, |time| if time < 10.0 { 1.0 } else { 1e12 }) < 200.0);
        }
    }

    #[test]
    fn hashlife_waits_while_the_population_falls() {
        let first_leap =
            |race, population| run(race, SimulatedRun { generations: 50_000, population, leap: |_| 1e6 }).1;
        let soup: fn(u64) -> u64 = |generation| 8_000_000 / (generation.min(4000) + 1).isqrt();
        assert!(
            first_leap(Race::for_listed_cells(), soup).is_some_and(|first| (4000..8000).contains(&first))
        );
        assert_eq!(first_leap(Race::for_listed_cells(), |_| 1_000_000), Some(50_000 % ROUND_GENERATIONS));
        assert_eq!(first_leap(Race::for_listed_cells(), |_| MOST_LISTED_CELLS + 1), Some(0));
        assert_eq!(first_leap(Race::for_tree(), soup), Some(0));
    }

    #[test]
    fn hashlife_gives_way_soon_when_every_generation_is_counted() {
        let mut race = Race::for_tree();
        let mut pass = |stretch, made, seconds| {
            let is_hashlife =
                matches!(race.runner(stretch, 1 << 20, || Ok(20_000)).unwrap(), Runner::HashLife { .. });
            race.note(made, Duration::from_secs_f64(seconds));
            is_hashlife
        };
        assert!((0..100).all(|_| pass(1 << 20, 1 << 19, PASS_SECONDS)));
        assert!((0..100).take_while(|_| pass(1, 1, 0.003)).count() < 5);
    }

    #[test]
    fn hashlife_stays_if_its_last_leap_beats_tiles() {
        // The first turn is of 0.25 s, and its mean rate is below that of tiles.
        let leap = |time| if time < 0.2 { 10.0 } else { 400.0 };
        let (seconds, _) =
            run(Race::for_tree(), SimulatedRun { generations: 20_000, population: |_| 1_000_000, leap });
        assert!(seconds < 0.75, "{seconds}");
    }
}
