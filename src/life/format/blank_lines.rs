//! The blank lines between the rows of a raster. Unless there are as many after every row, they may part two boards.

use super::Format;
use crate::{
    Error, Result, Setting,
    runtime::{context::Context, message::message},
};

#[derive(Default)]
pub(super) struct BlankLines {
    /// How many lie between the first two rows.
    first_gap: Option<u64>,
    /// The line of the first row with any above it.
    pub first_row_under: Option<u64>,
    is_uneven: bool,
}

impl BlankLines {
    /// The row in `line`, which is not the first, has `count` above it.
    pub fn add(&mut self, line: u64, count: u64) {
        self.is_uneven |= *self.first_gap.get_or_insert(count) != count;
        self.first_row_under = self.first_row_under.or((count > 0).then_some(line));
    }

    /// Fails unless the rows are surely one board, or the user `has_said_grid`. In one column, a blank may be a cell.
    pub fn check(&self, name: &str, width: u64, has_said_grid: bool, cx: &Context) -> Result<()> {
        let Some(line) = self.first_row_under.filter(|_| self.is_uneven || width == 1) else { return Ok(()) };
        let cause =
            "a blank line lies above this row, so the file may hold two boards, or a row of empty cells";
        if !has_said_grid {
            let advice =
                message!("to skip blank lines and read one board, use ", Setting::From.named(Format::Grid));
            return Err(Error::at_line(name, line, cause).and(advice));
        }
        cx.warn(format!("{name}:{line}: {cause}; it is read as one grid, as asked"));
        Ok(())
    }
}
