//! The live cells of the plane, or of a sparse board, with a pattern on them.

use std::ops::Range;

use super::{NAME, Paste, PasteMode, RESULT, placement::Placement};
use crate::{
    Result,
    life::model::{
        cells::{Pattern, Run},
        runs::{PackedRuns, RunPacker, Sorter, combine, end_of, pour},
        size::Rect,
    },
    runtime::context::Context,
};

/// The columns and the rows that a pattern's box covers. Each are ascending ranges.
type Covered = [Vec<Range<i64>>; 2];

/// The pattern's box goes to `placed`.
pub(super) fn on_plane(
    board: &dyn Pattern,
    pattern: &dyn Pattern,
    placed: Rect,
    job: &Paste,
    cx: &Context,
) -> Result<PackedRuns> {
    joined(board, pattern, job.at, placed.spans().map(|span| vec![span]), job.mode, cx)
}

pub(super) fn on_board(
    board: &dyn Pattern,
    pattern: &dyn Pattern,
    placement: Placement,
    job: &Paste,
    cx: &Context,
) -> Result<PackedRuns> {
    let Placement { rect, size, repeats, .. } = placement;
    let (right, down) = job.at;
    let live = pattern.occupancy(cx)?.bounds();
    placement.check_live(live.map(|live| Rect { x: live.x + right, y: live.y + down, ..live }))?;

    let [lefts, tops] = placement.starts();
    let mut stamp = Sorter::new(cx)?;
    pour(&mut *pattern.runs(cx)?, cx, |runs| {
        for run in runs {
            // These count from the corner of the box.
            let (x, y) = (run.x + right - rect.x, run.y + down - rect.y);
            for y in
                tops.clone().map(|top| top.saturating_add(y)).filter(|y| (0..size.height as i64).contains(y))
            {
                cx.check()?;
                for x in lefts.clone().map(|left| left.saturating_add(x)) {
                    let (x, end) = (x.max(0), x.saturating_add_unsigned(run.len).min(size.width as i64));
                    if x < end {
                        stamp.push(Run { y, x, len: end.abs_diff(x) })?;
                    }
                }
            }
        }
        Ok(())
    })?;
    let covered =
        [(lefts, rect.x, rect.width), (tops, rect.y, rect.height)].map(
            |(starts, first, len)| match repeats {
                true => std::iter::once(first..i64::MAX).collect(),
                false => starts.map(|start| start..start + len as i64).collect(),
            },
        );
    joined(board, &stamp.finish(NAME)?, (0, 0), covered, job.mode, cx)
}

/// The `pattern` is moved by `offset`.
fn joined(
    board: &dyn Pattern,
    pattern: &dyn Pattern,
    offset: (i64, i64),
    [columns, rows]: Covered,
    mode: PasteMode,
    cx: &Context,
) -> Result<PackedRuns> {
    let mut packer = RunPacker::new(cx)?;
    combine(board, pattern, offset, cx, |run, alive| match (mode, alive) {
        (PasteMode::Xor, [true, true]) => Ok(()),
        (PasteMode::Copy, [true, false]) if rows.iter().any(|rows| rows.contains(&run.y)) => {
            let mut x = run.x;
            for gap in columns.iter().chain([&(i64::MAX..i64::MAX)]) {
                let end = end_of(&run).min(gap.start);
                if x < end {
                    packer.push(Run { x, len: end.abs_diff(x), ..run })?;
                }
                x = x.max(gap.end);
            }
            Ok(())
        }
        _ => packer.push(run),
    })?;
    packer.finish(RESULT)
}
