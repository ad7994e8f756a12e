//! A kept column holds no coins, unless the coins can be nowhere else. It is then solved, and copied too.

use super::{
    columns::{Column, Role},
    file_job::FileJob,
    list_column, series,
};
use crate::Result;

/// So many kept columns of a series are likelier to be the coins than one other column is.
const LEAST_SERIES_BESIDE_ONE: usize = 3;

/// Where the coins are, in a table whose job names no column of lists.
pub(super) enum FoundCoins {
    Lists(usize),
    /// A coin a column: in those that have no role yet, and in these kept ones.
    CoinEach {
        kept: Vec<usize>,
    },
}

pub(super) fn find_coins(
    columns: &[Column],
    roles: &[Option<Role>],
    file: &str,
    job: FileJob,
) -> Result<FoundCoins> {
    let free: Vec<_> = (0..columns.len()).filter(|&index| roles[index].is_none()).collect();
    let kept = only_kept(columns, roles, job);
    // A column of this name is a candidate whatever else the table has.
    let called_coins =
        kept.iter().filter(|&&index| columns[index].has_lists() && columns[index].is_called("coins"));
    let mut candidates: Vec<_> = free.iter().chain(called_coins).copied().collect();
    candidates.sort_unstable();
    if let Some(index) = list_column::find(columns, &candidates, file)? {
        return Ok(FoundCoins::Lists(index));
    }
    if kept.is_empty() {
        return Ok(FoundCoins::CoinEach { kept });
    }
    let names: Vec<_> = columns.iter().map(|column| column.name.clone()).collect();
    let free: Vec<_> = free.into_iter().filter(|&index| !columns[index].is_blank).collect();
    let free_are_coins = match series::longest(&names, &free)[..] {
        _ if job.all_columns => !free.is_empty(),
        [] => false,
        [only] => series::is_numbered(&names[only]),
        _ => true,
    };
    if free_are_coins {
        return Ok(FoundCoins::CoinEach { kept: vec![] });
    }
    let kept_lists: Vec<_> = kept.iter().copied().filter(|&index| columns[index].has_lists()).collect();
    if let Some(index) = list_column::find(columns, &kept_lists, file)? {
        return Ok(FoundCoins::Lists(index));
    }
    let series = series::longest(&names, &kept);
    let least = match free.len() {
        0 => 2,
        1 => LEAST_SERIES_BESIDE_ONE,
        _ => usize::MAX,
    };
    Ok(FoundCoins::CoinEach { kept: if series.len() >= least { series } else { vec![] } })
}

/// The columns that are kept by their own names, and are neither labels nor counted by.
fn only_kept(columns: &[Column], roles: &[Option<Role>], job: FileJob) -> Vec<usize> {
    let counted_slots = job.counted_slots();
    let is_only_kept = |&index: &usize| match roles[index] {
        Some(Role::Field(slot @ 1..)) if job.is_copied(slot) && !counted_slots.contains(&slot) => {
            !columns[index].has_no_coins && columns[index].is_called(&job.keep[slot - 1])
        }
        _ => false,
    };
    (0..columns.len()).filter(is_only_kept).collect()
}
