//! Life 1.05: blocks of `.` and `*`, each placed by a `#P x y` line.

use super::{
    drawing::{Alphabet, RowScanner},
    life106::{coordinates, note_rule},
    place::Found,
    text::{self, Text, is_blank},
};
use crate::{Result, context::Context, life::runs::Sorter};

pub(super) fn read(mut text: Text, cx: &Context) -> Result<Found> {
    let mut sorter = Sorter::new(cx)?;
    let mut rule = None;
    let mut line = vec![];
    let (mut left, mut y) = (0, 0);
    let mut scanner = RowScanner::new(Alphabet::plaintext());
    while let Some(first) = text.skip_while(is_blank)? {
        match first {
            // As in Golly, an empty line is no row. The format writes a dead row as a dot.
            b'\n' => text.pass(first),
            b'#' => {
                text.take_line(&mut line)?;
                note_rule(&line, &text, &mut rule);
                match text::trim(&line) {
                    b"#P" => (left, y) = (0, 0),
                    [b'#', b'P', place @ ..] if !place[0].is_ascii_alphabetic() => {
                        (left, y) = coordinates(place, &text)?;
                    }
                    _ => {}
                }
            }
            _ => {
                scanner.read(&mut text, left, y, |run| sorter.push(run))?;
                y += 1;
            }
        }
    }
    scanner.check_spacing(text.name())?;
    Ok(Found::new(rule, sorter.finish(text.name())?))
}
