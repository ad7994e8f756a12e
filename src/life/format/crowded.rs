//! Keeps a crowded pattern on the plane as rows. They are smaller than its runs, and far quicker to read and to run.

use std::sync::Arc;

use crate::{
    Result,
    life::model::{
        cells::{DrawBits, Pattern, RowReader, RowSource, Run, RunReader},
        placed_rows::PlacedRows,
        row_buffer::RowBuffer,
        runs::{Kept, RunsToRows, Sorter, pour, store_rows},
        size::{COORDINATE_LIMIT, Rect, Size},
        source::Source,
        spooled_rows::SpooledRows,
    },
    runtime::{compute::Compute, memory::Share},
};

/// A pattern is crowded if it has a live cell, or its text a byte, for every so many cells of its box.
const MOST_CELLS_PER_LIVE: u64 = 32;
/// A file that can be read anywhere is judged by so many rows.
const SAMPLED_ROWS: u64 = 16;
/// A stream is held for a look if it fits in memory, and in so many bytes.
const MOST_HELD_BYTES: u64 = 256 << 20;
/// A longer row is not worth its memory.
const MOST_ROW_BYTES: u64 = 128 << 10;

/// The cells of a raster whose top-left one is at `corner`.
pub(super) fn keep_raster(
    name: &str,
    source: Source,
    size: Size,
    corner: (i64, i64),
    cx: &Compute,
) -> Result<Box<dyn Kept>> {
    let can_be_held = size.bytes() <= MOST_HELD_BYTES.min(cx.memory.share(Share::SpooledRows));
    let source = match source {
        Source::Anywhere(rows) if rows.is_worth_keeping() => {
            return Ok(Box::new(PlacedRows::new(rows, size, corner)));
        }
        source if size.is_empty() || size.row_bytes() > MOST_ROW_BYTES => source,
        Source::Anywhere(rows) if looks_crowded(&*rows, size, cx)? => {
            return Ok(Box::new(spooled(&mut *Source::Anywhere(rows).in_order(size), size, corner, cx)?));
        }
        Source::InOrder(mut reader) if can_be_held => {
            let rows = spooled(&mut *reader, size, corner, cx)?;
            if looks_crowded(&*rows.source, size, cx)? {
                return Ok(Box::new(rows));
            }
            Source::Anywhere(rows.source)
        }
        source => source,
    };
    Ok(Box::new(store_rows(name, source.in_order(size), size, corner, cx)?))
}

fn spooled(reader: &mut dyn RowReader, size: Size, corner: (i64, i64), cx: &Compute) -> Result<PlacedRows> {
    Ok(PlacedRows::new(Arc::new(SpooledRows::of(reader, size, cx)?), size, corner))
}

fn looks_crowded(rows: &dyn RowSource, size: Size, cx: &Compute) -> Result<bool> {
    let mut buffer = RowBuffer::new(Size::new(size.width, 1), cx)?;
    let mut population = 0;
    for sample in 0..SAMPLED_ROWS {
        let y = u128::from(size.height) * u128::from(2 * sample + 1) / u128::from(2 * SAMPLED_ROWS);
        buffer.cover(1, |_, row| {
            rows.read(y as u64, row)?;
            population += row.iter().map(|byte| u64::from(byte.count_ones())).sum::<u64>();
            Ok(())
        })?;
    }
    Ok(population * MOST_CELLS_PER_LIVE >= SAMPLED_ROWS * size.width)
}

/// Whether a text of so many bytes, which says that its cells lie in `rect`, is best read by [`keep_runs`].
pub(super) fn is_crowded_text(text_bytes: u64, rect: Rect) -> bool {
    /// The runs of a shorter one are few enough.
    const LEAST_TEXT_BYTES: u64 = if cfg!(test) { 16 } else { 32 << 10 };
    let is_on_plane =
        |start: i64, len: u64| start.checked_add_unsigned(len).is_some_and(|end| end <= COORDINATE_LIMIT);
    let cells = rect.width.checked_mul(rect.height).filter(|&cells| cells > 0);
    text_bytes >= LEAST_TEXT_BYTES
        && cells.is_some_and(|cells| cells / MOST_CELLS_PER_LIVE <= text_bytes)
        && rect.size().row_bytes() <= MOST_ROW_BYTES
        && is_on_plane(rect.x, rect.width)
        && is_on_plane(rect.y, rect.height)
}

/// The cells of `reader`. If some lie outside `rect` after all, they are kept as runs.
pub(super) fn keep_runs(
    name: &str,
    reader: &mut dyn RunReader,
    rect: Rect,
    cx: &Compute,
) -> Result<Box<dyn Kept>> {
    let (mut outside, corner) = (None, (rect.x, rect.y));
    let inside = RunsInside { reader, rect, runs: vec![], outside: &mut outside, cx };
    let rows = spooled(
        &mut RunsToRows::new(name, Box::new(inside), rect.size(), corner, cx)?,
        rect.size(),
        corner,
        cx,
    )?;
    let Some(mut all) = outside else { return Ok(Box::new(rows)) };
    pour(&mut *rows.runs(cx)?, cx, |runs| runs.iter().try_for_each(|&run| all.push(run)))?;
    Ok(Box::new(all.finish(name)?))
}

/// Gives the runs that lie wholly in a rectangle, and sets the others aside.
struct RunsInside<'a> {
    reader: &'a mut dyn RunReader,
    rect: Rect,
    runs: Vec<Run>,
    outside: &'a mut Option<Sorter>,
    cx: &'a Compute,
}

impl RunReader for RunsInside<'_> {
    fn read(&mut self) -> Result<&[Run]> {
        self.read_or_draw(&mut |_, _| false)
    }

    fn read_or_draw(&mut self, draw: &mut DrawBits) -> Result<&[Run]> {
        self.runs.clear();
        while self.runs.is_empty()
            && let runs @ [_, ..] = self.reader.read_or_draw(draw)?
        {
            self.cx.check()?;
            for &run in runs {
                if Rect::new(run.x, run.y, run.len, 1).within(self.rect).is_some() {
                    self.runs.push(run);
                    continue;
                }
                match self.outside {
                    Some(outside) => outside.push(run)?,
                    None => self.outside.insert(Sorter::new(self.cx)?).push(run)?,
                }
            }
        }
        Ok(&self.runs)
    }
}

#[test]
fn a_crowded_rle_file_is_read_as_its_text_is_whatever_its_header_says() {
    use crate::{
        life::{BoardInput, Edges, Simulation, Soup, model::source::Cells},
        runtime::context::Context,
    };

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.rle");
    let mut soup = BoardInput::soup(Soup::new(Size::new(701, 403)));
    soup.edges = Some(Edges::Infinite);
    let text = Simulation::open(&soup, &Default::default()).unwrap().to_bytes("a.rle").unwrap();
    let text = String::from_utf8(text).unwrap();
    let body = text.split_once("B3/S23\n").unwrap().1;
    for (header, stays_rows) in [
        ("x = 701, y = 403", true),
        ("#CXRLE Pos=-77,-5\nx = 800, y = 404", true),
        ("x = 700, y = 403", false),
        ("#CXRLE Pos=3,-900\nx = 701, y = 100", false),
        ("x = 1, y = 1", false),
    ] {
        let text = format!("{header}\n{body}");
        std::fs::write(&path, &text).unwrap();
        for (threads, memory_bytes) in [(1, 2 << 20), (2, 1 << 30)] {
            let cx = Context::for_test(threads, memory_bytes);
            let [mut of_file, mut of_text] = [BoardInput::file(&path), BoardInput::bytes(text.as_bytes())]
                .map(|input| Simulation::unverified(&input, &cx).unwrap());
            let is_rows =
                matches!(of_file.board().unwrap().0.cells, Cells::Plane(cells) if cells.rows().is_some());
            assert_eq!(is_rows, stays_rows, "{header}");
            assert!(of_file.to_bytes("a.rle").unwrap() == of_text.to_bytes("a.rle").unwrap(), "{header}");
        }
    }
}
