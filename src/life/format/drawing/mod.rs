//! A board that is drawn with a symbol for each cell.
//!
//! Dots with `O`, `*` or `X` are the plaintext format (`cells`): a pattern, whose rows may be ragged, and in which a
//! blank line is a dead row. Any other two symbols make a raster. A long drawing may show only late which it is, so
//! both are read in the same way.

mod alphabet;
mod head;
mod row;

use std::io::BufRead;

pub(super) use self::{
    alphabet::Alphabet,
    head::{Fit, Head},
    row::RowScanner,
};
use super::{
    cell_encoding::CellEncoding,
    text::{self, Text},
};
use crate::{
    Error, Result,
    context::Context,
    display,
    life::{
        Size,
        runs::{PackedRuns, RunPacker},
    },
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Pattern,
    Raster,
}

pub(super) struct Drawing {
    pub kind: Kind,
    pub extent: Size,
    pub runs: PackedRuns,
}

/// What the rows so far have been like.
#[derive(Default)]
struct Outline {
    width: u64,
    height: u64,
    first_width: u64,
    /// The line and the length of the first row that is not as long as the first.
    ragged: Option<(u64, u64)>,
    /// The blank lines since the last row.
    blank_lines: u64,
    /// The line of the first row that has a blank line above it, and whether any has counted as a dead row.
    after_blank: Option<u64>,
    has_blank_rows: bool,
}

impl Outline {
    /// The y of the row that starts in `line`.
    fn start_row(&mut self, line: u64, kind: Kind) -> u64 {
        let blank_lines = std::mem::take(&mut self.blank_lines);
        let blank_rows = if kind == Kind::Pattern { blank_lines } else { 0 };
        if blank_rows > 0 || blank_lines > 0 && self.height > 0 {
            self.after_blank.get_or_insert(line);
        }
        self.has_blank_rows |= blank_rows > 0;
        self.height + blank_rows
    }

    fn end_row(&mut self, line: u64, y: u64, width: u64) {
        if self.height == 0 {
            self.first_width = width;
        } else if width != self.first_width {
            self.ragged.get_or_insert((line, width));
        }
        self.width = self.width.max(width);
        self.height = y + 1;
    }

    fn check_raster(&self, name: &str) -> Result<()> {
        if let Some((line, width)) = self.ragged {
            let [width, first_width] = [width, self.first_width].map(display::count);
            let cause =
                format!("the rows differ in length: {width} here, and {first_width} in the first row");
            return Err(Error::at_line(name, line, cause));
        }
        match self.after_blank {
            Some(line) if self.has_blank_rows => {
                Err(Error::at_line(name, line, "the blank line above this row could be a dead row or none")
                    .and("say which with --from cells or --from grid"))
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn read(mut text: Text, head: Head, cx: &Context) -> Result<Drawing> {
    let mut scanner = RowScanner::new(Alphabet::new(head.alive));
    let mut packer = RunPacker::new(cx)?;
    let mut outline = Outline::default();
    let mut comment = vec![];
    while text.peek()?.is_some() {
        let indent = text.input.peek(256)?.iter().take_while(|&&byte| text::is_blank(byte)).count();
        let start = text.input.peek(indent + 1)?.get(indent).copied();
        if start.is_none_or(|start| start == b'\n') {
            text.input.consume(indent);
            outline.blank_lines += 1;
        } else if text.line < head.first_row_line || is_comment(&mut text, indent, &head, &scanner.alphabet)?
        {
            text.take_comment(&mut comment)?;
            // Blank lines among the opening comments are not rows.
            if outline.height == 0 {
                outline.blank_lines = 0;
            }
        } else {
            let y = outline.start_row(text.line, head.kind_with(&scanner.alphabet));
            match scanner.read(&mut text, 0, y as i64, |run| packer.push(run))? {
                0 => outline.blank_lines += y - outline.height + 1,
                width => outline.end_row(text.line, y, width),
            }
            if head.kind_with(&scanner.alphabet) == Kind::Raster {
                outline.check_raster(text.name())?;
            }
        }
        if let Some(line_end) = text.peek()? {
            text.pass(line_end);
        }
    }
    let name = text.name();
    let kind = head.kind_with(&scanner.alphabet);
    let extent = Size::new(outline.width, outline.height).checked(name)?;
    scanner.check_spacing(name)?;
    if !(head.is_marked_pattern && scanner.alphabet.is_plaintext()) {
        scanner.alphabet.check_dead_symbol(name)?;
    }
    if let Some(size_line) = &head.size_line {
        size_line.check(extent, name)?;
    }
    if let Some(titles) = text::skipped_titles(&head.title_lines) {
        cx.warn(format!("{name}: skipped {titles}"));
    }
    if let (Kind::Raster, Some(line)) = (kind, outline.after_blank) {
        cx.warn(text::blank_line_warning(name, line));
    }
    Ok(Drawing { kind, extent, runs: packer.finish(name)? })
}

/// Whether the line at the cursor, which is not blank, is a comment.
fn is_comment(text: &mut Text, indent: usize, head: &Head, alphabet: &Alphabet) -> Result<bool> {
    Ok(match text.input.peek(indent + 1)?[indent] {
        b'!' => !head.alphabet.has('!'),
        b'#' if !head.alphabet.has('#') && !alphabet.has('#') => {
            let line = text.input.peek(4096)?.split(|&byte| byte == b'\n').next().unwrap_or_default();
            head::is_remark(text::trim(line))
        }
        _ => false,
    })
}

/// Rows are written in full, so that a board's size is its pattern's extent.
pub(super) fn encoding(size: Size) -> CellEncoding {
    let head = if size.is_empty() { b"!\n".to_vec() } else { vec![] };
    CellEncoding { head, cells: *b".O", row_end: b"\n", last_row_end: b"\n", ..CellEncoding::default() }
}
