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
    CheckedResult, FirstMove, Method, Outcome, Verdict,
    batch::{BATCH_ARRAYS, BATCH_COINS},
    claim::{Claims, unreadable_warning},
    coin_buffer::Array,
    method::{Aim, Fusion, Score, Solver},
    number::NumberMark,
};
use crate::{
    Error, Message, Resources, Result,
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
    /// Asks for [`Game::verdicts`]: each row has a [label](Row::set_label) for each of these results. One warning quotes
    /// the first that cannot be read.
    pub checks: Vec<CheckedResult>,
    /// As [`Solve::draw_wins`](super::Solve::draw_wins).
    pub draw_wins: bool,
}

impl Games {
    /// So many games, of which only the outcomes are wanted.
    pub fn new(count: usize) -> Self {
        Self { count, first_move: false, moves: false, checks: vec![], draw_wins: false }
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
    /// One for each of [`Games::checks`].
    pub verdicts: Vec<Verdict>,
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
    let is_one_game = job.count == 1;
    let cx = &Context::alone_and_small_if(is_one_game, resources, None, "games in memory")?;
    let task_rows = (job.count / (TASKS_PER_THREAD * cx.threads)).clamp(1, BATCH_ARRAYS);
    let large_table = Mutex::new(());
    let played = AtomicUsize::new(0);
    let unreadable = Mutex::new(UnreadableLabels::default());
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
        if player.unreadable.count > 0 {
            unreadable
                .lock()
                .expect("nothing panics under this lock")
                .add(std::mem::take(&mut player.unreadable));
        }
        Ok(())
    };
    let new_buffers = || GameBuffers::new(job, &large_table, cx);
    if is_one_game {
        work(&mut new_buffers(), 0)?;
    } else {
        let results = (0..job.count).into_par_iter().step_by(task_rows).map_init(new_buffers, work);
        cx.pool.install(|| results.find_map_first(Result::err)).map_or(Ok(()), Err)?;
    }
    if let Ok(UnreadableLabels { count, first: Some((index, cause)) }) = unreadable.into_inner() {
        cx.warn(unreadable_warning(count, in_row(index, cause)));
    }
    Ok(())
}

fn in_row(index: usize, cause: Message) -> Message {
    message!("row {index} (counted from 0): ", cause)
}

#[derive(Default)]
struct UnreadableLabels {
    count: u64,
    /// The index of its row, and what is wrong with it.
    first: Option<(usize, Message)>,
}

impl UnreadableLabels {
    fn add(&mut self, more: Self) {
        self.count += more.count;
        self.first = self.first.take().into_iter().chain(more.first).min_by_key(|&(index, _)| index);
    }
}

/// One thread's buffers.
struct GameBuffers<'a> {
    job: &'a Games,
    solver: Solver<'a>,
    fusion: Fusion<i128>,
    row: Row,
    arrays: Vec<Array>,
    scores: Vec<Score>,
    claims: Claims,
    unreadable: UnreadableLabels,
    games: Vec<Game>,
}

impl<'a> GameBuffers<'a> {
    fn new(job: &'a Games, large_table: &'a Mutex<()>, cx: &'a Context) -> Self {
        Self {
            job,
            solver: Solver::new(Aim::new(Method::Auto, job.first_move, &job.checks), large_table, cx),
            fusion: Fusion::with_moves(),
            row: Row::new(job.checks.len(), cx.isa),
            arrays: vec![],
            scores: vec![],
            claims: Claims::new(job.checks.clone(), job.draw_wins),
            unreadable: UnreadableLabels::default(),
            games: vec![],
        }
    }

    /// Plays as many of the first of these rows as make a batch.
    fn play_some(&mut self, rows: Range<usize>, read: impl Fn(usize, &mut Row)) -> Result<&[Game]> {
        self.row.coin_buffer.clear();
        self.arrays.clear();
        self.claims.clear();
        for index in rows {
            read(index, &mut self.row);
            let array = self.row.close().map_err(|flaw| Error::input(in_row(index, flaw.cause)))?;
            if !self.job.checks.is_empty() {
                self.read_labels(index, array.range.len() as u64);
            }
            self.arrays.push(array);
            if self.row.coin_buffer.len() >= BATCH_COINS {
                break;
            }
        }
        self.solver.solve(
            &self.row.coin_buffer,
            &self.arrays,
            &mut self.claims.sequences,
            &mut self.scores,
        )?;
        self.games.clear();
        for (index, (array, score)) in self.arrays.iter().zip(&self.scores).enumerate() {
            let mut moves = vec![];
            if self.job.moves {
                self.fusion.of(self.row.coin_buffer.coins(array)).moves(&mut moves);
            }
            let mut verdicts = vec![];
            if !self.job.checks.is_empty() {
                verdicts.extend(self.claims.verdicts(index, *score, array.places));
                self.unreadable.count +=
                    verdicts.iter().filter(|&&own| own == Verdict::Unreadable).count() as u64;
            }
            self.games.push(Game {
                outcome: score.outcome(),
                places: array.places,
                first_move: score.first_move.filter(|_| self.job.first_move),
                moves,
                verdicts,
            });
        }
        Ok(&self.games)
    }

    /// Takes the labels out of the row with this `index`, which has `length` coins.
    fn read_labels(&mut self, index: usize, length: u64) {
        let labels = &mut self.row.labels;
        if let Some((check, why)) = self.claims.add(length, |check| (&labels[check], NumberMark::Point)) {
            let cause = || (index, why.cause(&labels[check], &format!("for {}", self.job.checks[check])));
            self.unreadable.first.get_or_insert_with(cause);
        }
        labels.iter_mut().for_each(Vec::clear);
    }
}
