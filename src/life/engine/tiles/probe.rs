//! Estimates how much of a board is awake, from one step of a few strips of it.

use std::ops::Range;

use super::{
    buffer::TileBuffer,
    field::TileField,
    grid::GridShape,
    tile::{SIDE, STEP},
};
use crate::{
    Result,
    life::{
        engine::pass::Activity,
        model::{cells::RowSource, rule::Rule, size::Size, topology::Seam},
    },
    runtime::compute::Compute,
};

const MOST_STRIPS: u64 = 16;
const ROWS_PER_STRIP: u64 = 1024;
/// A strip is two rows of tiles, with one above and one below.
const STRIP_ROWS: u64 = 4 * SIDE as u64;
/// One step of a strip takes about as long as so many rows do for one generation of the dense method.
const STRIP_COST_ROWS: u64 = 1500;

fn strips_of(height: u64) -> u64 {
    (height / ROWS_PER_STRIP).clamp(1, MOST_STRIPS)
}

/// What a probe of so many rows costs, in dense generations on one thread.
pub(crate) fn probe_generations(height: u64) -> f64 {
    (strips_of(height) * STRIP_COST_ROWS) as f64 / height as f64
}

/// The activity in `rows` of a board. It is unknown if a strip does not fit in memory.
pub(crate) fn probe(
    source: &dyn RowSource,
    width: u64,
    rows: Range<u64>,
    rule: Rule,
    sides: Seam,
    cx: &Compute,
) -> Result<Activity> {
    let height = rows.end - rows.start;
    let size = Size::new(width, height.min(STRIP_ROWS));
    let shape = GridShape { size, sides, ends: Seam::Wall, workers: 1, counts: false };
    let mut activity = Activity::default();
    let lease = cx.memory.try_lease(size.bytes() + shape.memory_bytes());
    if height == 0 || lease.is_none() {
        return Ok(activity);
    }
    let own_rows = if size.height == STRIP_ROWS { SIDE as u64..3 * SIDE as u64 } else { 0..size.height };
    let strips = strips_of(height);
    for strip in 0..strips {
        let top = rows.start + (height - size.height) * (2 * strip + 1) / (2 * strips);
        let read = |first_row, rows: &mut [u8]| source.read(top + first_row, rows);
        let tiles = TileBuffer::new(shape.tiles() as usize + 1)?;
        let mut field = TileField::of_rows(shape, own_rows.clone(), rule, tiles, &read, cx)?;
        field.advance(0..STEP, &[], &mut vec![], cx)?;
        activity.merge(field.activity());
    }
    // The rows of tiles above and below a strip would have woken some more.
    Ok(Activity { awake_tiles: activity.tiles.min(activity.awake_tiles * 9 / 8), ..activity })
}
