//! Plaintext (`.cells`): a picture in dots and letters, under `!` comments.

use std::io::BufRead;

use super::{
    cell_encoding::CellEncoding,
    place::Found,
    text::{self, Text, is_blank},
};
use crate::{
    Result,
    context::Context,
    life::{Size, board::COORDINATE_LIMIT, cells::Run, runs::RunPacker},
};

pub(super) fn is_alive(byte: u8) -> bool {
    matches!(byte, b'O' | b'o' | b'*' | b'X')
}

pub(super) fn read(mut text: Text, cx: &Context) -> Result<Found> {
    let (mut store, mut extent, mut y) = (RunPacker::new(cx)?, Size::new(0, 0), 0);
    let mut comment = vec![];
    while let Some(first) = text.peek()? {
        if matches!(first, b'!' | b'#') {
            text.take_comment(&mut comment)?;
            if first == b'#' && !comment.iter().any(u8::is_ascii_alphanumeric) && text::trim(&comment) != b"#"
            {
                return Err(text.expected("live cells written as O, o, * or X", &comment));
            }
            // Blank lines among the opening comments are not rows.
            y = if extent.is_empty() { 0 } else { y };
        } else {
            if let width @ 1.. = read_row(&mut text, 0, y, |run| store.push(run))? {
                extent = Size::new(extent.width.max(width), y as u64 + 1);
            }
            y += 1;
        }
        text.peek()?.inspect(|&line_end| text.pass(line_end));
    }
    Ok(Found { extent: Some(extent), ..Found::new(None, store.finish(text.name())?) })
}

/// Reads a row whose first cell is at (`left`, `y`) up to its line end, and returns its length.
pub(super) fn read_row(
    text: &mut Text,
    left: i64,
    y: i64,
    mut take: impl FnMut(Run) -> Result<()>,
) -> Result<u64> {
    let mut x = left;
    loop {
        let bytes = text.input.fill()?;
        let dead = bytes.iter().take_while(|&&byte| byte == b'.').count();
        let alive = bytes[dead..].iter().take_while(|&&byte| is_alive(byte)).count();
        if dead + alive == 0 {
            break;
        }
        text.input.consume(dead + alive);
        x += (dead + alive) as i64;
        if alive > 0 {
            if y.max(x - 1) > COORDINATE_LIMIT {
                return Err(text.error("a cell lies past the limit of ±2^62 on coordinates"));
            }
            take(Run { y, x: x - alive as i64, len: alive as u64 })?;
        }
    }
    let spaced = text.peek()?.is_some_and(is_blank);
    match text.skip_while(is_blank)? {
        None | Some(b'\n') => Ok(x.abs_diff(left)),
        Some(_) if spaced => Err(text.error("a row has a space before a cell; write a dead cell as a dot")),
        Some(_) => Err(text.expected_here("a dead cell (.) or a live one (O, o, * or X)")),
    }
}

/// Rows are written in full, so that a board's size is its pattern's extent.
pub(super) fn encoding(size: Size) -> CellEncoding {
    let head = if size.is_empty() { b"!\n".to_vec() } else { vec![] };
    CellEncoding { head, cells: *b".O", row_end: b"\n", last_row_end: b"\n", ..CellEncoding::default() }
}
