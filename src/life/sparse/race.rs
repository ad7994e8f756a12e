//! Chooses between tiles and HashLife as a run goes, by the clock.
//!
//! HashLife is slow to start and may then be faster without bound. So it gets turns of up to an eighth of the time that
//! tiles would still need, and stays for as long as it would end the run sooner.

use std::time::{Duration, Instant};

use crate::{Result, life::runs::MOST_LISTED_CELLS};

/// No shorter turn is worth loading the pattern for.
const LEAST_TURN_SECONDS: f64 = 0.004;
/// A turn may take this long, or a quarter of the run so far.
const LONG_TURN_SECONDS: f64 = 2.0;
/// Tiles get so many times the time of a turn that HashLife has lost.
const TILE_TURNS: f64 = 5.0;
/// What tiles are taken to need until they have been timed: for any generation, and in it for each live cell.
const GENERATION_SECONDS: f64 = 1e-7;
const CELL_SECONDS: f64 = 5e-11;
/// The time to move a live cell from HashLife to tiles.
const MOVING_SECONDS: f64 = 3e-8;

#[derive(Clone, Copy, Default)]
struct Turn {
    is_hashlife: bool,
    most_seconds: f64,
    seconds: f64,
    generations: u64,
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
    total_seconds: f64,
}

impl Race {
    /// When HashLife's turn ends, or `None` if the next pass is for tiles. So many `generations` lie ahead without a stop.
    pub fn hashlife_deadline(
        &mut self,
        generations: u64,
        population: impl FnOnce() -> Result<u64>,
    ) -> Result<Option<Instant>> {
        if self.turn.seconds >= self.turn.most_seconds {
            match self.turn.is_hashlife {
                true => self.judge(generations as f64, population()?),
                false => self.challenge(generations as f64, population)?,
            }
        }
        let left = Duration::from_secs_f64((self.turn.most_seconds - self.turn.seconds).max(0.0));
        Ok(self.turn.is_hashlife.then(|| Instant::now() + left))
    }

    /// Gives HashLife a turn, if the run is long enough for one.
    fn challenge(&mut self, generations: f64, population: impl FnOnce() -> Result<u64>) -> Result<()> {
        let tile_seconds = match self.tile_seconds {
            Some(seconds) => seconds,
            None => match population()? {
                population @ ..=MOST_LISTED_CELLS => guessed_tile_seconds(population),
                _ => f64::INFINITY,
            },
        };
        let seconds = (generations * tile_seconds / 8.0).min(LONG_TURN_SECONDS.max(self.total_seconds / 4.0));
        if seconds >= LEAST_TURN_SECONDS {
            self.turn = Turn { is_hashlife: true, most_seconds: seconds, ..Turn::default() };
        }
        Ok(())
    }

    /// Ends a turn of HashLife.
    fn judge(&mut self, generations: f64, population: u64) {
        // The pattern may have grown since tiles were timed.
        let guessed = guessed_tile_seconds(population);
        let tile_seconds = self.tile_seconds.map_or(guessed, |timed| timed.max(guessed / 8.0));
        let moving_seconds = population as f64 * MOVING_SECONDS;
        // A turn may end in the middle of a long leap, so the one before it counts too.
        let own_seconds = self.turn.seconds_per_generation().min(self.won_turn.seconds_per_generation());
        let stays = generations * own_seconds < generations * tile_seconds + moving_seconds
            || self.turn.seconds < moving_seconds
            || population > MOST_LISTED_CELLS;
        if stays {
            self.won_turn = self.turn;
            let most_seconds =
                (2.0 * self.turn.most_seconds).min(LONG_TURN_SECONDS.max(self.total_seconds / 2.0));
            self.turn = Turn { is_hashlife: true, most_seconds, ..Turn::default() };
        } else {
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
        if !self.turn.is_hashlife && generations > 0 {
            self.tile_seconds = Some(seconds / generations as f64);
        }
    }
}

fn guessed_tile_seconds(population: u64) -> f64 {
    GENERATION_SECONDS + population as f64 * CELL_SECONDS
}

#[test]
fn a_race_takes_little_longer_than_its_winner() {
    /// Each function gives the generations of a pass of 10 ms, from the time that its algorithm has had.
    fn seconds(mut left: u64, tiles: fn(f64) -> f64, hashlife: fn(f64) -> f64) -> f64 {
        let (mut race, mut hashlife_seconds) = (Race::default(), 0.0);
        while left > 0 {
            let is_hashlife = race.hashlife_deadline(left, || Ok(1_000_000)).unwrap().is_some();
            hashlife_seconds = if is_hashlife { hashlife_seconds + 0.01 } else { 0.0 };
            let made = if is_hashlife { hashlife(hashlife_seconds) } else { tiles(race.total_seconds) };
            let made = left.min(made as u64);
            race.note(made, Duration::from_millis(10));
            left -= made;
        }
        race.total_seconds
    }
    assert!(seconds(1_000_000, |_| 200.0, |_| 1.0) < 1.25 * 50.0);
    assert!(seconds(1 << 40, |_| 200.0, |time| (20.0 * time).exp2()) < 2.0);
    assert!(seconds(1 << 40, |_| 200.0, |time| if time < 10.0 { 1.0 } else { 1e12 }) < 200.0);
}
