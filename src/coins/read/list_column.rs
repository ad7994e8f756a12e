//! Which column of a table holds whole arrays, if any does.

use super::{
    columns::{Column, Lists, listed},
    series,
};
use crate::{
    Error, Result, Setting,
    runtime::{display, message::message},
};

/// So many numbered columns beside a column of lists may be the coins themselves. Two may be the players' scores.
const LEAST_RIVAL_COLUMNS: usize = 3;

/// Looks among the `free` columns, which have no other role, and refuses a table whose coins could be in two places.
pub(super) fn find(columns: &[Column], free: &[usize], file: &str) -> Result<Option<usize>> {
    let surest = free.iter().map(|&index| columns[index].lists).max().filter(|&lists| lists > Lists::No);
    let mut candidates: Vec<_> =
        free.iter().copied().filter(|&index| Some(columns[index].lists) == surest).collect();
    let indices: Vec<_> = candidates.iter().filter_map(|&index| sparse_indices(columns, index)).collect();
    candidates.retain(|index| !indices.contains(index));
    let names = |indexes: &[usize]| listed(indexes.iter().map(|&index| &columns[index].name));
    let say_which = || message!("say which holds the coins with ", Setting::Column);
    let list = match candidates[..] {
        [] => return Ok(None),
        [only] => only,
        _ => {
            let lists = names(&candidates);
            return Err(Error::input(format!("{file} has lists in {lists}")).and(say_which()));
        }
    };
    let others: Vec<_> = free.iter().copied().filter(|&index| index != list).collect();
    let is_series = |indexes: &[usize]| series::is_one(indexes.iter().map(|&index| &columns[index].name));
    // Columns without a header are all numbered, the one of lists too.
    let are_rivals = others.len() >= LEAST_RIVAL_COLUMNS && is_series(&others) && !is_series(free);
    if are_rivals {
        return Err(Error::input(format!(
            "{file} could have its coins in the lists of {} or in {}",
            names(&[list]),
            names(&others)
        ))
        .and(message!(say_which(), ", or leave the lists out with ", Setting::Exclude)));
    }
    Ok(Some(list))
}

/// Refuses a column of `lists` that are the values of sparse vectors, since those leave out their zeros.
pub(super) fn refuse_sparse(columns: &[Column], lists: usize, file: &str) -> Result<()> {
    if sparse_indices(columns, lists).is_none() {
        return Ok(());
    }
    Err(Error::input(format!(
        "{file}: {} holds the values of sparse vectors, without their zeros; expand them to lists first, as Spark's \
         vector_to_array does",
        display::quoted(columns[lists].name.as_bytes())
    )))
}

/// The lists `indices` beside the column `values` of a sparse vector. That is a struct, or has a `size` too.
pub(super) fn sparse_indices(columns: &[Column], values: usize) -> Option<usize> {
    let indices =
        sibling(columns, values, "indices").filter(|&indices| columns[indices].lists > Lists::No)?;
    (columns[values].is_member || sibling(columns, values, "size").is_some()).then_some(indices)
}

/// The column called `name` beside one that is called `values`.
pub(super) fn sibling(columns: &[Column], values: usize, name: &str) -> Option<usize> {
    let parent = columns[values]
        .name
        .strip_suffix("values")
        .filter(|parent| parent.is_empty() || parent.ends_with('.'))?;
    columns.iter().position(|column| column.name.strip_prefix(parent) == Some(name))
}
