//! A board that is drawn with a symbol for each cell.
//!
//! Dots with `O`, `*` or `X` are the plaintext format (`cells`): a pattern, whose rows may be ragged, and in which a
//! blank line is a dead row. Any other two symbols make a raster (`grid`). A long drawing may show only late which it
//! is, so both are read in the same way.

mod alphabet;
mod layout;
mod row;

pub(super) use self::{
    alphabet::{Alphabet, symbols},
    layout::{DrawingLayout, is_title},
    row::RowScanner,
};
use super::{
    Format,
    cell_encoding::CellEncoding,
    life105,
    outline::Outline,
    text::{self, Text},
};
use crate::{
    Result, Setting,
    life::model::{
        runs::{PackedRuns, RunPacker},
        size::Size,
    },
    runtime::{context::Context, layout::ambiguous},
};

pub(super) struct Drawing {
    /// `Cells` or `Grid`.
    pub format: Format,
    pub extent: Size,
    pub runs: PackedRuns,
}

pub(super) fn read(mut text: Text, layout: DrawingLayout, cx: &Context) -> Result<Drawing> {
    let DrawingLayout { head, alphabet, is_marked_plaintext, is_asked_pattern, .. } = layout;
    let may_be_pattern = head.size.is_none() && !head.is_one_grid;
    let is_pattern = |alphabet: &Alphabet| is_asked_pattern || may_be_pattern && alphabet.is_plaintext();
    let (mut scanner, mut packer) = (RowScanner::new(alphabet), RunPacker::new(cx)?);
    let (mut outline, mut height) = (Outline::default(), 0);
    text.skip_lines(head.last_line)?;
    while text.peek()?.is_some() {
        let y = height + if is_pattern(&scanner.alphabet) { outline.blank_lines } else { 0 };
        if !is_at_comment(&mut text, &scanner.alphabet)? {
            match scanner.read(&mut text, 0, y as i64, |runs| packer.extend(runs))? {
                0 => outline.blank_lines += u64::from(height > 0 || head.last_line == 0),
                width => {
                    outline.add_row(&text, width);
                    height = y + 1;
                }
            }
        } else if height == 0 {
            // Blank lines among the opening comments are no rows.
            outline.blank_lines = 0;
        }
        if let Some(ragged) = outline.ragged.take_if(|_| !is_pattern(&scanner.alphabet)) {
            return Err(ragged);
        }
        text.skip_lines(text.line)?;
    }
    let (name, alphabet) = (text.name(), &scanner.alphabet);
    let format = if is_pattern(alphabet) { Format::Cells } else { Format::Grid };
    let extent = Size::new(outline.width, height).checked(name)?;
    scanner.check_spacing(name)?;
    if !(is_marked_plaintext && alphabet.is_plaintext()) {
        alphabet.check_live_symbol(name)?;
    }
    // A blank line may have counted as a dead row in what turned out to be a raster. Between rows that spell out all
    // their dead cells, it could part two boards.
    let is_spelled_out = outline.ragged.is_none() && alphabet.has('.') && !is_marked_plaintext;
    let is_in_doubt = match format {
        Format::Cells => is_spelled_out && outline.first_row_apart.is_some(),
        _ => height > outline.rows,
    };
    if is_in_doubt {
        let line = outline.first_row_apart.unwrap_or(2);
        let readings = [
            ("a dead row", Setting::From.named(Format::Cells)),
            ("no row", Setting::From.named(Format::Grid)),
        ];
        return Err(ambiguous(format_args!("{name}:{line}: the blank line above this row"), readings));
    } else if format == Format::Grid || head.size.is_some() {
        outline.check_one_board(name, &head, extent, cx)?;
    }
    Ok(Drawing { format, extent, runs: packer.finish(name)? })
}

fn is_at_comment(text: &mut Text, alphabet: &Alphabet) -> Result<bool> {
    match text.input.peek(256)?.iter().find(|&&byte| !text::is_blank(byte)) {
        Some(b'!') => Ok(!alphabet.has('!')),
        Some(b'#') if !alphabet.has('#') => {
            let line = text::trim(text.peek_line()?);
            if !life105::is_instruction(line) {
                return Ok(alphabet.is_comment(line));
            }
            Err(text.error("this line of Life 1.05 gives a place or a rule, which a drawing cannot have"))
        }
        _ => Ok(false),
    }
}

/// Rows are written in full, so that a board's size is its pattern's extent.
pub(super) fn encoding(size: Size) -> CellEncoding {
    let head = if size.is_empty() { b"!\n".to_vec() } else { vec![] };
    CellEncoding { head, cells: *b".O", row_end: b"\n", last_row_end: b"\n", ..CellEncoding::default() }
}
