//! Whether a column holds lists of coins, judged by some of its cells.

use memchr::memchr3;

use super::list::opening;
use crate::coins::{
    number::{self, Mark},
    read::columns::Lists,
};

/// What some cells of a column show about whether it holds lists.
#[derive(Default)]
pub(super) struct Evidence {
    bracketed: Lists,
    bare_lists: usize,
    others: usize,
}

impl Evidence {
    pub fn add(&mut self, cell: &[u8]) {
        self.bracketed = self.bracketed.max(bracketed(cell));
        match is_bare_list(cell) {
            true => self.bare_lists += 1,
            false => self.others += usize::from(!cell.is_empty()),
        }
    }

    /// One slip in a column of single coins must not make it a column of lists.
    pub fn lists(&self) -> Lists {
        self.bracketed.max(if self.bare_lists > self.others { Lists::Perhaps } else { Lists::No })
    }
}

fn tokens(items: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    items.split(|byte| b",;".contains(byte) || byte.is_ascii_whitespace()).filter(|token| !token.is_empty())
}

/// Whether `cell`, which may be cut short, is a list of numbers in brackets.
pub(in crate::coins::read) fn bracketed(cell: &[u8]) -> Lists {
    let Some((start, closer)) = opening(cell) else { return Lists::No };
    let items = match memchr::memrchr(closer, cell) {
        Some(end) if start > 1 || end + 1 == cell.len() => &cell[start..end],
        Some(_) => return Lists::No,
        None => &cell[start..],
    };
    match tokens(items).next().map(|first| number::parse(first, Mark::Point)) {
        // Accountants write minus five as `(5)`.
        Some(_) if closer == b')' && memchr3(b',', b' ', b';', items).is_none() => Lists::No,
        Some(Ok(Some(_))) => Lists::Surely,
        Some(Err(_)) => Lists::No,
        _ => Lists::Perhaps,
    }
}

/// Whether `cell` has several numbers, and cannot be one that is written in groups or with a decimal comma.
fn is_bare_list(cell: &[u8]) -> bool {
    let some = tokens(cell).take(8);
    let in_thousands = |token: &[u8]| token.iter().take_while(|byte| byte.is_ascii_digit()).count() == 3;
    some.clone().all(|token| number::parse(token, Mark::Point).is_ok())
        && number::parse(cell, Mark::Either).is_err()
        && (some.clone().count() > 4 || cell.contains(&b';') || !some.skip(1).all(in_thousands))
}
