//! A JSON array of rows, also as Python, NumPy and programming exercises print one.

use std::io::BufRead;

use super::{
    cell_encoding::CellEncoding,
    rows::RowStore,
    text::{self, Text},
};
use crate::{
    Result,
    life::model::{size::Size, source::Source},
    runtime::{context::Context, display},
};

/// The length of what stands before the array's `[`, if that is nothing or something like `board = `.
fn label_len(start: &[u8]) -> Option<usize> {
    let is_label = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_ \t:.".contains(byte);
    let len = start.iter().take(80).take_while(is_label).count();
    let rest = if len == 0 { start } else { start[len..].strip_prefix(b"=")?.trim_ascii_start() };
    rest.starts_with(b"[").then_some(start.len() - rest.len())
}

/// Whether `start` is meant as JSON or as a printed array, even if it cannot be read.
pub(super) fn is_array(start: &[u8]) -> bool {
    let has_brackets = |line: text::PeekedLine| {
        line.text.starts_with(b"{") || line.text.windows(3).any(|three| three == b"([[")
    };
    label_len(start).is_some() || text::lines(start).next().is_some_and(has_brackets)
}

pub(super) fn read(mut text: Text, cx: &Context) -> Result<(Size, Source)> {
    while text.skip_space()? == Some(b'#') || text.input.peek(2)? == b"//" {
        text.take_comment(&mut vec![])?;
    }
    let Some(label_len) = label_len(text.input.peek(1024)?) else {
        return Err(text.expected_here("an array of rows, such as [[0,1],[1,0]]"));
    };
    for _ in 0..=label_len {
        if let Some(byte) = text.peek()? {
            text.pass(byte);
        }
    }
    let mut rows = RowStore::new(cx);
    let mut word = vec![];
    while !accept(&mut text, b']')? {
        if text.peek()? != Some(b'[') {
            return Err(text.expected_here("a row in brackets, such as [0,1,0],"));
        }
        text.pass(b'[');
        read_row(&mut text, &mut rows, &mut word)?;
        if !rows.row_fits() {
            let Size { width, height } = rows.size();
            let [row, cells, width] = [height + 1, rows.cells(), width].map(display::count);
            return Err(text.error(format!("row {row} has {cells} cells, and the first row has {width}")));
        }
        rows.keep_row()?;
        // NumPy leaves the commas out.
        accept(&mut text, b',')?;
    }
    text.skip_while(|byte| byte == b';')?;
    match text.skip_space()? {
        None => rows.finish(text.name()),
        Some(_) => Err(text.expected_here("nothing after the board's last ]")),
    }
}

/// Passes `byte` if it comes next after any space, and says whether it did.
#[inline]
fn accept(text: &mut Text, byte: u8) -> Result<bool> {
    let is_next = text.skip_space()? == Some(byte);
    if is_next {
        text.pass(byte);
    }
    Ok(is_next)
}

fn read_row(text: &mut Text, rows: &mut RowStore, word: &mut Vec<u8>) -> Result<()> {
    while !accept(text, b']')? {
        let taken = rows.push_digits(text.input.fill()?, Some(b','))?;
        text.input.consume(taken);
        if taken == 0 {
            text.take_word(word, |byte| byte.is_ascii_alphanumeric() || b".+-\"'".contains(&byte))?;
            let what = "a cell (0, 1, true or false)";
            let cell = match &word[..] {
                [] => return Err(text.expected_here(what)),
                b"..." => return Err(text.error("cells are left out (...); save the array with numpy.save")),
                [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] | inner => text::cell(inner),
            };
            rows.push(cell.ok_or_else(|| text.expected(what, word))?.into(), 1)?;
            accept(text, b',')?;
        }
    }
    Ok(())
}

pub(super) fn encoding(size: Size) -> CellEncoding {
    CellEncoding {
        head: if size.height == 0 { b"[]\n".to_vec() } else { b"[".to_vec() },
        row_start: b"[",
        cells: *b"01",
        separator: Some(b','),
        row_end: b"],",
        last_row_end: b"]]\n",
    }
}
