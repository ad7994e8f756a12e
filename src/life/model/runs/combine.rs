//! Two patterns, cell by cell.

use super::end_of;
use crate::{
    Result,
    life::model::cells::{Pattern, Run, RunReader},
    runtime::compute::Compute,
};

/// The y and x of a cell, which sort in reading order.
type Spot = (i64, i64);

/// The spots at which a pattern's cells change from dead to alive and back, moved by an offset.
struct RunEnds<'a> {
    reader: Box<dyn RunReader + 'a>,
    offset: (i64, i64),
    /// The spots that have been read and not yet passed, with the next one last.
    waiting: Vec<Spot>,
    has_ended: bool,
    is_alive: bool,
}

impl<'a> RunEnds<'a> {
    /// The cells go `offset` columns to the right and rows down, which keeps them on the plane.
    fn new(reader: Box<dyn RunReader + 'a>, offset: (i64, i64)) -> Self {
        Self { reader, offset, waiting: vec![], has_ended: false, is_alive: false }
    }

    fn peek(&mut self, cx: &Compute) -> Result<Option<Spot>> {
        if self.waiting.is_empty() && !self.has_ended {
            cx.check()?;
            let (right, down) = self.offset;
            let runs = self.reader.read()?.iter().rev();
            self.waiting.extend(runs.flat_map(|run| [end_of(run), run.x].map(|x| (run.y + down, x + right))));
            self.has_ended = self.waiting.is_empty();
        }
        Ok(self.waiting.last().copied())
    }

    fn pass(&mut self, spot: Spot) {
        self.is_alive ^= self.waiting.pop_if(|next| *next == spot).is_some();
    }
}

/// Calls `visit`, in reading order, with each stretch of cells that is alive in either pattern, and in which.
/// The `other` is moved by `offset`.
pub(crate) fn combine(
    one: &dyn Pattern,
    other: &dyn Pattern,
    offset: (i64, i64),
    cx: &Compute,
    mut visit: impl FnMut(Run, [bool; 2]) -> Result<()>,
) -> Result<()> {
    let mut one = RunEnds::new(one.runs(cx)?, (0, 0));
    let mut other = RunEnds::new(other.runs(cx)?, offset);
    let mut last_x = 0;
    while let Some(spot @ (y, x)) = one.peek(cx)?.into_iter().chain(other.peek(cx)?).min() {
        if one.is_alive || other.is_alive {
            visit(Run { y, x: last_x, len: x.abs_diff(last_x) }, [one.is_alive, other.is_alive])?;
        }
        one.pass(spot);
        other.pass(spot);
        last_x = x;
    }
    Ok(())
}
