//! Many games that lie in memory.

mod row;

use std::{
    ops::Range,
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use rayon::prelude::*;

pub use self::row::Row;
use super::{
    FirstMove, Outcome,
    batch::{BATCH_ARRAYS, BATCH_COINS},
    coin_buffer::Array,
    method::{Aim, Fusion, Score, Solver},
};
use crate::{
    Error, Resources, Result,
    runtime::{context::Context, message::message},
};

/// So many tasks for each thread even out rows of unlike lengths.
const TASKS_PER_THREAD: usize = 8;

/// A job for [`play_each`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Games {
    /// The number of rows.
    pub count: usize,
    /// Asks for [`Game::first_move`].
    pub first_move: bool,
    /// Asks for [`Game::moves`].
    pub moves: bool,
}

impl Games {
    /// So many games, of which only the outcomes are wanted.
    pub fn new(count: usize) -> Self {
        Self { count, first_move: false, moves: false }
    }
}

/// What [`play_each`] has found of one row.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Game {
    /// Its totals are in units of `10^-places`.
    pub outcome: Outcome,
    /// The most decimal places that a coin of the row has.
    pub places: u32,
    /// The best first move, if it was asked for and the row has coins.
    pub first_move: Option<FirstMove>,
    /// If it was asked for, one best line for both players: `b'L'` or `b'R'` for each coin.
    pub moves: Vec<u8>,
}

/// Plays many rows of coins out, on the vector units and on all threads. `read` is asked for each row by its index.
/// `take` gets the games in batches, each with the index of its first, and in any order.
///
/// [`Resources::memory_bytes`] does not count the row that each thread holds, which takes up to 48 bytes a coin.
///
/// ```
/// use std::sync::Mutex;
///
/// use gigalife::coins::{Games, play_each};
///
/// let rows = [vec![3, 2, 2], vec![1, 20, 4]];
/// let totals = Mutex::new([0; 2]);
/// play_each(
///     &Games::new(rows.len()),
///     |index, row| row.extend_from_slice(&rows[index]),
///     |first, games| {
///         for (total, game) in totals.lock().unwrap()[first..].iter_mut().zip(games) {
///             *total = game.outcome.second_total;
///         }
///     },
///     &gigalife::Resources::default(),
/// )?;
/// assert_eq!(totals.into_inner().unwrap(), [2, 20]);
/// # Ok::<(), gigalife::Error>(())
/// ```
pub fn play_each(
    job: &Games,
    read: impl Fn(usize, &mut Row) + Sync,
    take: impl Fn(usize, &[Game]) + Sync,
    resources: &Resources,
) -> Result<()> {
    let cx = &Context::alone(resources, None, "games in memory")?;
    let task_rows = (job.count / (TASKS_PER_THREAD * cx.threads)).clamp(1, BATCH_ARRAYS);
    let large_table = Mutex::new(());
    let played = AtomicUsize::new(0);
    let work = |player: &mut GameBuffers, first: usize| {
        let mut rest = first..job.count.min(first + task_rows);
        while !rest.is_empty() {
            cx.check()?;
            let games = player.play_some(rest.clone(), &read)?;
            take(rest.start, games);
            rest.start += games.len();
            let done = played.fetch_add(games.len(), Ordering::Relaxed) + games.len();
            cx.progress(done as f64, Some(job.count as f64), "arrays");
        }
        Ok(())
    };
    let tasks = (0..job.count).into_par_iter().step_by(task_rows);
    let results = tasks.map_init(|| GameBuffers::new(job, &large_table, cx), work);
    cx.pool.install(|| results.find_map_first(Result::err)).map_or(Ok(()), Err)
}

/// One thread's buffers.
struct GameBuffers<'a> {
    job: &'a Games,
    solver: Solver<'a>,
    fusion: Fusion<i128>,
    row: Row,
    arrays: Vec<Array>,
    scores: Vec<Score>,
    games: Vec<Game>,
}

impl<'a> GameBuffers<'a> {
    fn new(job: &'a Games, large_table: &'a Mutex<()>, cx: &'a Context) -> Self {
        Self {
            job,
            solver: Solver::new(Aim { finds_first_move: job.first_move, ..Aim::default() }, large_table, cx),
            fusion: Fusion::with_moves(),
            row: Row::new(cx.isa),
            arrays: vec![],
            scores: vec![],
            games: vec![],
        }
    }

    /// Plays as many of the first of these rows as make a batch.
    fn play_some(&mut self, rows: Range<usize>, read: impl Fn(usize, &mut Row)) -> Result<&[Game]> {
        self.row.coin_buffer.clear();
        self.arrays.clear();
        for index in rows {
            read(index, &mut self.row);
            let array = self.row.close();
            let array =
                array.map_err(|flaw| Error::input(message!("row {index} (counted from 0): ", flaw.cause)))?;
            self.arrays.push(array);
            if self.row.coin_buffer.len() >= BATCH_COINS {
                break;
            }
        }
        self.solver.solve(&self.row.coin_buffer, &self.arrays, &mut self.scores)?;
        self.games.clear();
        for (array, score) in self.arrays.iter().zip(&self.scores) {
            let mut moves = vec![];
            if self.job.moves {
                self.fusion.of(self.row.coin_buffer.coins(array)).moves(&mut moves);
            }
            self.games.push(Game {
                outcome: score.outcome(),
                places: array.places,
                first_move: score.first_move,
                moves,
            });
        }
        Ok(&self.games)
    }
}
