//! Life 1.05: blocks of `.` and `*`, each placed by a `#P x y` line.

use super::{
    drawing::{Alphabet, RowScanner},
    life106::{Comments, coordinates, place_in, rule_in},
    place::{CheckedOverrides, FilePattern},
    text::{self, Text, is_blank},
};
use crate::{
    Result,
    life::model::{cells::Run, runs::Sorter},
    runtime::context::Context,
};

/// Whether a line places a block or gives a rule, and so is more than a comment.
pub(super) fn is_instruction(line: &[u8]) -> bool {
    place_in(line).is_some()
        || rule_in(line).is_some_and(|rule| line.starts_with(b"#R ") || rule.contains(&b'/'))
}

pub(super) fn read(mut text: Text, checked: &CheckedOverrides, cx: &Context) -> Result<FilePattern> {
    let mut sorter = Sorter::new(cx)?;
    let mut comments = Comments::default();
    let mut line = vec![];
    let (mut left, mut y) = (0, 0);
    let mut scanner = RowScanner::new(Alphabet::plaintext());
    while text.peek()?.is_some() {
        if text.input.peek(256)?.iter().find(|&&byte| !is_blank(byte)) == Some(&b'#') {
            text.take_comment(&mut line)?;
            comments.add(text::trim(&line), &text)?;
            match place_in(text::trim(&line)) {
                Some([]) => (left, y) = (0, 0),
                Some(place) => (left, y) = coordinates(place, &text)?,
                None => {}
            }
        } else {
            let sort = |runs: &[Run]| runs.iter().try_for_each(|&run| sorter.push(run));
            let width = scanner.read(&mut text, left, y, sort)?;
            // As in Golly, an empty line is no row. The format writes a dead row as a dot.
            y += i64::from(width > 0);
        }
        text.skip_lines(text.line)?;
    }
    scanner.check_spacing(text.name())?;
    Ok(FilePattern::new(checked.only_rule(text.name(), comments.rules)?, sorter.finish(text.name())?))
}
