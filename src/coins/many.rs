//! Many games that lie in memory.

use std::sync::Mutex;

use rayon::prelude::*;

use super::{
    Outcome,
    batch::{BATCH_ARRAYS, BATCH_COINS},
    coin_buffer::{Array, CoinBuffer},
    method::{Aim, Solver},
    play,
};
use crate::{Error, Resources, Result, context::Context};

/// Plays many rows of coins out, on the vector units and on all threads. Row `k` is `values[offsets[k]..offsets[k + 1]]`,
/// as in an Arrow list.
///
/// [`Resources::memory_bytes`] does not count the outcomes, nor the residue of a long row, which is at most twice the
/// row's size.
///
/// ```
/// use gigalife::coins::{Winner, play_all};
///
/// let outcomes = play_all(&[3, 2, 2, 1, 20, 4], &[0, 3, 6], &gigalife::Resources::default())?;
/// assert_eq!([outcomes[0].winner, outcomes[1].winner], [Winner::First, Winner::Second]);
/// # Ok::<(), gigalife::Error>(())
/// ```
pub fn play_all(values: &[i64], offsets: &[usize], resources: &Resources) -> Result<Vec<Outcome>> {
    check_offsets(offsets, values.len())?;
    let cx = &Context::alone(resources, None, "games in memory")?;
    let mut outcomes = vec![play(&[]); offsets.len().saturating_sub(1)];
    let mut batches = vec![];
    let (mut rest, mut first) = (&mut outcomes[..], 0);
    while !rest.is_empty() {
        let ends = &offsets[first + 1..][..rest.len().min(BATCH_ARRAYS)];
        let count = ends.partition_point(|&end| end - offsets[first] <= BATCH_COINS).max(1);
        let outcomes = rest.split_off_mut(..count).expect("there are as many outcomes as ends");
        batches.push((&offsets[first..=first + count], outcomes));
        first += count;
    }
    let large_table = Mutex::new(());
    let new_worker = || (Solver::new(Aim::default(), &large_table, cx), CoinBuffer::default());
    let work = |(solver, coin_buffer): &mut (Solver, CoinBuffer),
                (offsets, outcomes): (&[usize], &mut [Outcome])| {
        cx.check()?;
        play_batch(values, offsets, outcomes, solver, coin_buffer)
    };
    cx.pool.install(|| batches.into_par_iter().try_for_each_init(new_worker, work))?;
    Ok(outcomes)
}

fn check_offsets(offsets: &[usize], len: usize) -> Result<()> {
    if let Some(index) = offsets.windows(2).position(|pair| pair[0] > pair[1]) {
        return Err(Error::input(format!("offset {} is less than the one before it", index + 1)));
    }
    match offsets.last() {
        Some(&last) if last > len => {
            Err(Error::input(format!("the last offset is {last}, past the {len} values")))
        }
        _ => Ok(()),
    }
}

fn play_batch(
    values: &[i64],
    offsets: &[usize],
    outcomes: &mut [Outcome],
    solver: &mut Solver,
    coin_buffer: &mut CoinBuffer,
) -> Result<()> {
    let start = offsets[0];
    let coins = &values[start..offsets[outcomes.len()]];
    if coins.len() > BATCH_COINS {
        outcomes[0] = play(coins);
        return Ok(());
    }
    coin_buffer.clear();
    coin_buffer.narrow.extend_from_slice(coins);
    let array = |ends: &[usize]| Array { range: ends[0] - start..ends[1] - start, ..Array::default() };
    let arrays: Vec<_> = offsets.windows(2).map(array).collect();
    let mut scores = Vec::with_capacity(arrays.len());
    solver.solve(coin_buffer, &arrays, &mut scores)?;
    for (outcome, score) in outcomes.iter_mut().zip(scores) {
        *outcome = score.outcome();
    }
    Ok(())
}
