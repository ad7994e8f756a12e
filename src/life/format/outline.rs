//! The lengths of the rows of a grid or a drawing and the blank lines between them, and whether they make one board.

use super::{Format, head::Head, rows::ragged, text::Text};
use crate::{
    Error, Result, Setting,
    life::model::size::Size,
    runtime::{context::Context, message::message},
};

#[derive(Default)]
pub(super) struct Outline {
    pub rows: u64,
    /// The length of the longest row.
    pub width: u64,
    /// The error for the first row that is not as long as the first.
    pub ragged: Option<Error>,
    /// The blank lines since the last row.
    pub blank_lines: u64,
    /// The line of the first row that blank lines part from the row above.
    pub first_row_apart: Option<u64>,
    /// How many blank lines lie between the first two rows, and whether another number lies between two others.
    first_gap: Option<u64>,
    has_uneven_gaps: bool,
}

impl Outline {
    /// Adds a row of `width` cells, at whose end `text` stands.
    pub fn add_row(&mut self, text: &Text, width: u64) {
        let gap = std::mem::take(&mut self.blank_lines);
        if self.rows > 0 {
            self.has_uneven_gaps |= *self.first_gap.get_or_insert(gap) != gap;
            self.first_row_apart = self.first_row_apart.or((gap > 0).then_some(text.line));
            if width != self.width && self.ragged.is_none() {
                self.ragged = Some(text.error(ragged(width, self.width, "the first row")));
            }
        }
        (self.rows, self.width) = (self.rows + 1, self.width.max(width));
    }

    /// Fails unless the rows surely make one board of the size `found`. A given size shows that. Without one, there
    /// must be as many blank lines after every row, and none in a single column, where they could be cells.
    pub fn check_one_board(&self, name: &str, head: &Head, found: Size, cx: &Context) -> Result<()> {
        let Size { width, height } = found;
        if let Some(([one, other], line)) = head.size {
            if [one, other] != [width, height] && [other, one] != [width, height] {
                let rows = format!("{height} rows of {width} cells");
                let cause = format!("the size is given as {one} by {other}, but {rows} follow");
                return Err(Error::at_line(name, line, cause));
            }
        } else if let Some(line) = self.first_row_apart.filter(|_| self.has_uneven_gaps || self.width == 1) {
            let cause =
                "a blank line lies above this row, so the file may hold two boards, or a row of empty cells";
            if !head.is_one_grid {
                let as_grid = Setting::From.named(Format::Grid);
                let advice = message!("to skip blank lines and read one board, use ", as_grid);
                return Err(Error::at_line(name, line, cause).and(advice));
            }
            cx.warn(format!("{name}:{line}: {cause}; it is read as one grid, as asked"));
        }
        Ok(())
    }
}
