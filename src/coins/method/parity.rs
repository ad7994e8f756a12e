//! The winner of an even row, in constant memory. The first player can have all odd or all even places, so
//! never loses, and only a draw needs ruling out.
//!
//! Unequal sums in the odd and the even places prove a win. Equal ones do not prove a draw (`3 2 1 2` is a win), so the
//! records of the alternating sum are then compared from both ends. That last test is not proved; the tests hold it
//! against the table.

use super::{Integer, Score};

/// The score of a row of an even number of coins, whose margin is 1 for any win.
pub(super) fn score<T: Integer>(coins: &[T]) -> Score {
    Score { margin: (!is_draw(coins)).into(), ..Score::default() }
}

fn is_draw<T: Integer>(coins: &[T]) -> bool {
    let coins_wide = || coins.iter().map(|&coin| coin.into());
    let alternating_sum: i128 = coins.as_chunks().0.iter().map(|&[odd, even]| odd.into() - even.into()).sum();
    alternating_sum == 0 && swings(coins_wide()).eq(swings(coins_wide().rev()))
}

/// Follows the alternating sum, with its least value at an odd length and its greatest at an even one. Gives
/// their difference whenever the kind of record changes, and at the end.
fn swings(mut coins: impl Iterator<Item = i128>) -> impl Iterator<Item = i128> {
    let mut sum = coins.next().unwrap_or(0);
    let (mut least_odd, mut greatest_even) = (sum, 0);
    let (mut odd, mut last_record_odd, mut ended) = (true, true, false);
    std::iter::from_fn(move || {
        for coin in coins.by_ref() {
            let swing = least_odd - greatest_even;
            odd = !odd;
            sum += if odd { coin } else { -coin };
            match odd {
                true if sum < least_odd => least_odd = sum,
                false if sum > greatest_even => greatest_even = sum,
                _ => continue,
            }
            if std::mem::replace(&mut last_record_odd, odd) != odd {
                return Some(swing);
            }
        }
        (!std::mem::replace(&mut ended, true)).then_some(least_odd - greatest_even)
    })
}
