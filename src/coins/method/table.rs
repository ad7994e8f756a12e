//! The plain reference: a table of the mover's best total on every stretch of coins.

use super::{FirstMove, Score};
use crate::{Result, runtime::context::Context};

/// The memory that [`score`] takes for `len` coins.
pub(super) fn bytes(len: usize) -> u64 {
    (len as u64).saturating_mul(len as u64 + 9).saturating_mul(size_of::<i128>() as u64 / 2)
}

pub(super) fn score(coins: &[i128], cx: &Context) -> Result<Score> {
    let (len, sum) = (coins.len(), coins.iter().sum());
    let best = best_totals(coins, cx)?;
    let first_move = (len > 0).then(|| FirstMove::by_gain(sum - best[1][len - 1], sum - best[0][len - 1]));
    Ok(Score { sum, margin: best[0][len] - (sum - best[0][len]), first_move })
}

/// Whether each of the `moves`, an `L` or `R` for each coin, leaves the other player no more than the other end would.
pub(super) fn is_best(coins: &[i128], moves: &[u8], cx: &Context) -> Result<bool> {
    let best = best_totals(coins, cx)?;
    let mut first = 0;
    Ok(moves.iter().zip((0..coins.len()).rev()).all(|(&letter, count)| {
        let left_to_other = best[first + 1][count].min(best[first][count]);
        first += usize::from(letter == b'L');
        best[first][count] == left_to_other
    }))
}

/// `best[first][count]` is for `coins[first..first + count]`.
fn best_totals(coins: &[i128], cx: &Context) -> Result<Vec<Vec<i128>>> {
    let len = coins.len();
    let mut prefix = vec![0; len + 1];
    for (index, coin) in coins.iter().enumerate() {
        prefix[index + 1] = prefix[index] + coin;
    }
    let mut best = vec![vec![0]; len + 1];
    for first in (0..len).rev() {
        cx.check()?;
        best[first] = vec![0; len - first + 1];
        for count in 1..=len - first {
            let left_to_other = best[first + 1][count - 1].min(best[first][count - 1]);
            best[first][count] = prefix[first + count] - prefix[first] - left_to_other;
        }
    }
    Ok(best)
}
