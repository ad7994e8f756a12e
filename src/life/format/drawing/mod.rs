//! A board that is drawn with a symbol for each cell.
//!
//! Dots with `O`, `*` or `X` are the plaintext format (`cells`): a pattern, whose rows may be ragged, and in which a
//! blank line is a dead row. Any other two symbols make a raster. A long drawing may show only late which it is, so
//! both are read in the same way.

mod alphabet;
mod layout;
mod row;

pub(super) use self::{
    alphabet::{Alphabet, symbols},
    layout::{Layout, is_title},
    row::RowScanner,
};
use super::{
    Format,
    blank_lines::BlankLines,
    cell_encoding::CellEncoding,
    life105,
    rows::ragged,
    text::{self, Text},
};
use crate::{
    Error, Result, Setting,
    life::model::{
        runs::{PackedRuns, RunPacker},
        size::Size,
    },
    runtime::{
        context::Context,
        layout::{Reading, only_reading},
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
    blanks_above: u64,
    blank_lines: BlankLines,
    /// The line of the first row above which a blank line has counted as a dead row.
    under_dead_row: Option<u64>,
}

impl Outline {
    fn next_y(&self, kind: Kind) -> u64 {
        self.height + if kind == Kind::Pattern { self.blanks_above } else { 0 }
    }

    fn add_row(&mut self, line: u64, y: u64, width: u64) {
        let blanks = std::mem::take(&mut self.blanks_above);
        if self.height == 0 {
            self.first_width = width;
        } else {
            self.blank_lines.add(line, blanks);
            self.ragged = self.ragged.or((width != self.first_width).then_some((line, width)));
        }
        self.under_dead_row = self.under_dead_row.or((y > self.height).then_some(line));
        self.width = self.width.max(width);
        self.height = y + 1;
    }

    /// The row above which a blank line has counted as a dead row, though it may be none: in what has turned out to be
    /// a raster, or between rows that spell out all their dead cells, with no sign that they are plaintext.
    fn doubtful_row(&self, kind: Kind, layout: &Layout) -> Option<u64> {
        let is_spelled_out = self.ragged.is_none() && layout.alphabet.has('.');
        match kind {
            Kind::Raster => self.under_dead_row,
            Kind::Pattern => {
                self.blank_lines.first_row_under.filter(|_| is_spelled_out && !layout.is_marked_pattern)
            }
        }
    }
}

pub(super) fn read(mut text: Text, layout: &Layout, cx: &Context) -> Result<Drawing> {
    let mut scanner = RowScanner::new(layout.alphabet.emptied());
    let mut packer = RunPacker::new(cx)?;
    let mut outline = Outline::default();
    let has_head = layout.head.last_line > 0;
    text.skip_lines(layout.head.last_line)?;
    while text.peek()?.is_some() {
        if pass_comment(&mut text, layout, &scanner.alphabet)? {
            // Blank lines among the opening comments are not rows.
            if outline.height == 0 {
                outline.blanks_above = 0;
            }
        } else {
            let y = outline.next_y(layout.kind_with(&scanner.alphabet));
            match scanner.read(&mut text, 0, y as i64, |run| packer.push(run))? {
                0 if has_head && outline.height == 0 => {}
                0 => outline.blanks_above += 1,
                width => outline.add_row(text.line, y, width),
            }
        }
        if let (Some((line, width)), Kind::Raster) = (outline.ragged, layout.kind_with(&scanner.alphabet)) {
            return Err(Error::at_line(
                text.name(),
                line,
                ragged(width, outline.first_width, "the first row"),
            ));
        }
        if let Some(line_end) = text.peek()? {
            text.pass(line_end);
        }
    }
    let name = text.name();
    let kind = layout.kind_with(&scanner.alphabet);
    let extent = Size::new(outline.width, outline.height).checked(name)?;
    scanner.check_spacing(name)?;
    if !(layout.is_marked_pattern && scanner.alphabet.is_plaintext()) {
        scanner.alphabet.check_dead_symbol(name)?;
    }
    if let Some(line) = outline.doubtful_row(kind, layout) {
        let readings = [
            Reading::new("a dead row", Setting::From.named(Format::Cells), Kind::Pattern),
            Reading::new("no row", Setting::From.named(Format::Grid), Kind::Raster),
        ];
        only_reading(format_args!("{name}:{line}: the blank line above this row"), readings)?;
    } else if kind == Kind::Raster && layout.head.size_line.is_none() {
        outline.blank_lines.check(name, extent.width, layout.asked.is_some(), cx)?;
    }
    layout.head.check_size(extent, name)?;
    Ok(Drawing { kind, extent, runs: packer.finish(name)? })
}

/// Passes the line at the cursor if it is a comment, given the symbols `seen` so far, and says whether it is.
fn pass_comment(text: &mut Text, layout: &Layout, seen: &Alphabet) -> Result<bool> {
    let first = text.input.peek(256)?.iter().copied().find(|&byte| !text::is_blank(byte));
    let is_comment = match first {
        Some(b'!') => !layout.alphabet.has('!'),
        Some(b'#') if !layout.alphabet.has('#') && !seen.has('#') => {
            let line = text::trim(text.peek_line()?);
            if life105::is_instruction(line) {
                return Err(
                    text.error("this line of Life 1.05 gives a place or a rule, which a drawing cannot have")
                );
            }
            seen.is_remark(line) || layout.alphabet.is_remark(line)
        }
        _ => false,
    };
    if is_comment {
        text.take_comment(&mut vec![])?;
    }
    Ok(is_comment)
}

/// Rows are written in full, so that a board's size is its pattern's extent.
pub(super) fn encoding(size: Size) -> CellEncoding {
    let head = if size.is_empty() { b"!\n".to_vec() } else { vec![] };
    CellEncoding { head, cells: *b".O", row_end: b"\n", last_row_end: b"\n", ..CellEncoding::default() }
}
