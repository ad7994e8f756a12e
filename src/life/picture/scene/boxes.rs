//! Counts the live cells in each box of a view, one row of boxes after the other.

use std::{ops::Range, sync::Mutex};

use rayon::prelude::*;

use super::View;
use crate::{
    Result,
    life::model::{
        cells::Pattern,
        quadtree::{BoxCounter, NodeCounter, Tree},
        size::Size,
        source::{Cells, Source},
    },
    runtime::{
        context::Context,
        memory::{Lease, Share},
    },
    simd::{Task, Vector},
};

/// A worker reads this much at a time, so that it is still in cache when it is counted.
const READ_BYTES: u64 = 512 << 10;
/// The most memory for the rows of counts that the workers fill at one time.
const WAVE_BYTES: u64 = 8 << 20;
/// A 64-bit word that is read at a cell's byte holds at least this many cells from that one on.
const WORD_CELLS: u64 = 57;
/// Where boxes are whole bytes wide, so many bytes of so many rows are added up at a time. Their counts fit in a byte.
const STRETCH_BYTES: usize = 2048;
const MOST_SUMMED_ROWS: u64 = 16;

/// Takes the index of a row of boxes, and their counts.
pub(crate) type Visit<'a> = &'a mut dyn FnMut(usize, &[u64]) -> Result<()>;

/// A bounded board's view is all of it.
pub(crate) fn count(cells: Cells, view: View, visit: Visit, cx: &Context) -> Result<()> {
    match cells {
        Cells::Plane(pattern) => match pattern.tree() {
            Some(tree) if is_on_quadtree_grid(view) => count_tree_nodes(tree, view, visit, cx),
            Some(tree) if tree.is_repetitive() => count_tree(tree, view, visit, cx),
            _ => count_runs(&*pattern, view, visit, cx),
        },
        Cells::Bounded(_, Source::Sparse(cells)) => count_runs(&cells.runs, view, visit, cx),
        Cells::Bounded(size, _) if size.is_empty() => {
            let _lease = lease_row(view, cx)?;
            let counts = vec![0; view.columns()];
            (0..view.rows()).try_for_each(|row| visit(row, &counts))
        }
        Cells::Bounded(size, Source::Anywhere(source)) => {
            count_rows(size, view, cx.threads, &|first, rows| source.read(first, rows), visit, cx)?;
            source.finish()
        }
        Cells::Bounded(size, Source::InOrder(reader)) => {
            let reader = Mutex::new(reader);
            let locked = || reader.lock().expect("only one thread reads");
            count_rows(size, view, 1, &|_, rows| locked().read(rows), visit, cx)?;
            locked().finish()
        }
    }
}

fn lease_row(view: View, cx: &Context) -> Result<Lease> {
    cx.memory.lease(8 * view.columns() as u64, "a row of this picture")
}

/// Whether each box is a whole square of the grid on which the nodes of any quadtree lie.
fn is_on_quadtree_grid(view: View) -> bool {
    view.shrink.count_ones() == 1
        && [view.left, view.top - 1, view.width, view.height].iter().all(|cells| cells % view.shrink == 0)
}

fn count_tree_nodes(tree: &Tree, view: View, visit: Visit, cx: &Context) -> Result<()> {
    /// The tree is walked from its root once for so many rows of boxes.
    const BAND_ROWS: usize = 32;
    let columns = view.columns();
    let band_rows = (cx.memory.share(Share::Picture) as usize / (8 * columns)).clamp(1, BAND_ROWS);
    let _lease = cx.memory.lease((8 * columns * band_rows) as u64, "a row of this picture")?;
    let counter = NodeCounter::new(tree, cx)?;
    let mut counts = vec![];
    for first in (0..view.rows()).step_by(band_rows) {
        cx.check()?;
        counts.clear();
        counts.resize(band_rows.min(view.rows() - first) * columns, 0);
        counter.count(
            [view.left, view.top + first as i128 * view.shrink],
            view.shrink.ilog2(),
            columns,
            &mut counts,
        );
        (first..).zip(counts.chunks(columns)).try_for_each(|(row, counts)| visit(row, counts))?;
    }
    Ok(())
}

fn count_tree(tree: &Tree, view: View, visit: Visit, cx: &Context) -> Result<()> {
    let _lease = lease_row(view, cx)?;
    let mut counts = vec![0; view.columns()];
    let mut counter = BoxCounter::new(tree, cx)?;
    for row in 0..view.rows() {
        cx.check()?;
        let top = view.top + row as i128 * view.shrink;
        let bottom = (top + view.shrink).min(view.top + view.height);
        counts.fill(0);
        counter.count_row(&[view.left..view.left + view.width, top..bottom], view.shrink, &mut counts)?;
        visit(row, &counts)?;
    }
    Ok(())
}

fn count_runs(pattern: &dyn Pattern, view: View, visit: Visit, cx: &Context) -> Result<()> {
    let _lease = lease_row(view, cx)?;
    let mut counts = vec![0; view.columns()];
    let mut row = 0;
    let mut reader = pattern.runs(cx)?;
    'runs: while let runs @ [_, ..] = reader.read()? {
        cx.check()?;
        for run in runs {
            let (x, y) = (i128::from(run.x) - view.left, i128::from(run.y) - view.top);
            if y >= view.height {
                break 'runs;
            }
            while y >= (row as i128 + 1) * view.shrink {
                visit(row, &counts)?;
                counts.fill(0);
                row += 1;
            }
            let (mut x, end) = (x.max(0), (x + i128::from(run.len)).min(view.width));
            while y >= 0 && x < end {
                // A division of 128 bits is slow, and no view is 2^64 cells wide.
                let column = x as u64 / view.shrink.min(u64::MAX.into()) as u64;
                let next = end.min((i128::from(column) + 1) * view.shrink);
                counts[column as usize] += (next - x) as u64;
                x = next;
            }
        }
    }
    for row in row..view.rows() {
        visit(row, &counts)?;
        counts.fill(0);
    }
    Ok(())
}

type ReadRows<'a> = &'a (dyn Fn(u64, &mut [u8]) -> Result<()> + Sync);

/// A single worker reads the rows in order, from the top down.
fn count_rows(
    size: Size,
    view: View,
    workers: usize,
    read: ReadRows,
    visit: Visit,
    cx: &Context,
) -> Result<()> {
    let columns = view.columns();
    let shrink = view.shrink as u64;
    let row_bytes = size.row_bytes();
    let share = cx.memory.share(Share::Picture);
    let counts_bytes = 8 * columns as u64;
    let workers =
        (workers as u64).min(size.bytes() / READ_BYTES).min(share / row_bytes.max(counts_bytes)).max(1);
    let read_rows = ((share / workers).min(READ_BYTES) / row_bytes).clamp(1, size.height);
    let wave_rows = (share.min(WAVE_BYTES) / counts_bytes).max(workers).min(view.rows() as u64) as usize;
    let bytes = workers * read_rows * row_bytes + wave_rows as u64 * counts_bytes;
    let _lease = cx.memory.lease(bytes, "a row of this board and of its picture")?;
    // A word is read from any byte, the last included.
    let mut buffers: Vec<_> = (0..workers).map(|_| vec![0; (read_rows * row_bytes) as usize + 8]).collect();
    let mut wave = vec![0; wave_rows * columns];

    let count_band = |first_box_row: usize, counts: &mut [u64], buffer: &mut [u8]| {
        let start = first_box_row as u64 * shrink;
        let end = size.height.min(start + (counts.len() / columns) as u64 * shrink);
        counts.fill(0);
        for first in (start..end).step_by(read_rows as usize) {
            cx.check()?;
            let last = end.min(first + read_rows);
            read(first, &mut buffer[..((last - first) * row_bytes) as usize])?;
            cx.isa.run(CountBoxes { cells: buffer, size, shrink, rows: first - start..last - start, counts });
        }
        Ok(())
    };
    for first in (0..view.rows()).step_by(wave_rows) {
        let wave = &mut wave[..wave_rows.min(view.rows() - first) * columns];
        if let [buffer] = &mut buffers[..] {
            count_band(first, wave, buffer)?;
        } else {
            let band_rows = (wave.len() / columns).div_ceil(buffers.len());
            let bands = wave.par_chunks_mut(band_rows * columns).zip(&mut buffers).enumerate();
            cx.pool.install(|| {
                bands.try_for_each(|(band, (counts, buffer))| {
                    count_band(first + band * band_rows, counts, buffer)
                })
            })?;
        }
        (first..).zip(wave.chunks(columns)).try_for_each(|(row, counts)| visit(row, counts))?;
    }
    Ok(())
}

/// Adds `rows` of cells, counted from the top of the first row of `counts`, to their boxes.
struct CountBoxes<'a> {
    cells: &'a [u8],
    size: Size,
    shrink: u64,
    rows: Range<u64>,
    counts: &'a mut [u64],
}

impl Task for CountBoxes<'_> {
    type Output = ();

    /// The instruction sets bring a fast `count_ones`, and the compiler makes vectors of the count of bytes.
    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { cells, size, shrink, rows, counts } = self;
        let (row_bytes, columns) = (size.row_bytes() as usize, size.width.div_ceil(shrink) as usize);
        let mut y = rows.start;
        while y < rows.end {
            let cells = &cells[(y - rows.start) as usize * row_bytes..];
            let counts = &mut counts[(y / shrink) as usize * columns..][..columns];
            y += match (rows.end - y).min(shrink - y % shrink) {
                left if shrink.is_power_of_two() && (8..=8 * STRETCH_BYTES as u64).contains(&shrink) => {
                    let rows = left.min(MOST_SUMMED_ROWS);
                    add_byte_rows(
                        &cells[..rows as usize * row_bytes],
                        row_bytes,
                        shrink as usize / 8,
                        counts,
                    );
                    rows
                }
                left if shrink == 4 => add_byte_parts::<2>(cells, row_bytes, left, counts),
                left if shrink == 2 => add_byte_parts::<4>(cells, row_bytes, left, counts),
                4.. => add_rows::<4>(cells, size, shrink, counts),
                2.. => add_rows::<2>(cells, size, shrink, counts),
                _ => add_rows::<1>(cells, size, shrink, counts),
            };
        }
    }
}

/// Adds whole rows to a row of boxes that are `box_bytes` wide, which divides [`STRETCH_BYTES`].
#[inline(always)]
fn add_byte_rows(cells: &[u8], row_bytes: usize, box_bytes: usize, counts: &mut [u64]) {
    for (start, counts) in
        (0..row_bytes).step_by(STRETCH_BYTES).zip(counts.chunks_mut(STRETCH_BYTES / box_bytes))
    {
        let mut sums = [0u8; STRETCH_BYTES];
        for row in cells.chunks_exact(row_bytes) {
            for (sum, byte) in sums.iter_mut().zip(&row[start..]) {
                *sum = sum.wrapping_add(byte.count_ones() as u8);
            }
        }
        // With a constant width, the loop over the boxes becomes one of vectors too.
        match box_bytes {
            1 => add_sums(&sums, 1, counts),
            2 => add_sums(&sums, 2, counts),
            4 => add_sums(&sums, 4, counts),
            8 => add_sums(&sums, 8, counts),
            _ => add_sums(&sums, box_bytes, counts),
        }
    }
}

#[inline(always)]
fn add_sums(sums: &[u8], box_bytes: usize, counts: &mut [u64]) {
    for (count, sums) in counts.iter_mut().zip(sums.chunks_exact(box_bytes)) {
        *count += u64::from(sums.iter().map(|&sum| u32::from(sum)).sum::<u32>());
    }
}

/// Adds the first `rows` of `cells` to a row of boxes, `BOXES` of which lie in a byte. Returns `rows`.
#[inline(always)]
fn add_byte_parts<const BOXES: usize>(cells: &[u8], row_bytes: usize, rows: u64, counts: &mut [u64]) -> u64 {
    let masks: [u8; BOXES] = std::array::from_fn(|index| !(u8::MAX >> (8 / BOXES)) >> (index * 8 / BOXES));
    for (start, counts) in (0..row_bytes).step_by(STRETCH_BYTES).zip(counts.chunks_mut(BOXES * STRETCH_BYTES))
    {
        let mut sums = [[0u8; BOXES]; STRETCH_BYTES];
        for row in cells.chunks_exact(row_bytes).take(rows as usize) {
            for (sums, byte) in sums.iter_mut().zip(&row[start..]) {
                for (sum, mask) in sums.iter_mut().zip(masks) {
                    *sum = sum.wrapping_add((byte & mask).count_ones() as u8);
                }
            }
        }
        add_sums(sums.as_flattened(), 1, counts);
    }
    rows
}

/// Adds the first `ROWS` rows of `cells` to a row of boxes, and returns `ROWS`. They share each word's mask.
#[inline(always)]
fn add_rows<const ROWS: usize>(cells: &[u8], size: Size, shrink: u64, counts: &mut [u64]) -> u64 {
    let row_bytes = size.row_bytes() as usize;
    let rows: [&[u8]; ROWS] = std::array::from_fn(|row| &cells[row * row_bytes..][..row_bytes + 8]);
    let mut x = 0;
    for count in counts {
        let (end, mut sum) = (size.width.min(x + shrink), 0);
        while x < end {
            let (len, byte) = (WORD_CELLS.min(end - x), x as usize / 8);
            let mask = u64::from_ne_bytes((u64::MAX << (64 - len) >> (x % 8)).to_be_bytes());
            for row in rows {
                let word: u64 = bytemuck::pod_read_unaligned(&row[..row_bytes + 8][byte..byte + 8]);
                sum += u64::from((word & mask).count_ones());
            }
            x += len;
        }
        *count += sum;
    }
    ROWS as u64
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{
        life::model::{cells::RowSource, size::Rect, soup::Soup},
        simd::Isa,
    };

    #[test]
    fn boxes_hold_the_cells_that_fall_in_them() {
        let cases = [
            (1, 1, 5),
            (13, 70, 100),
            (70, 13, 9),
            (1001, 333, 17),
            (999, 5, 3),
            (3, 5000, 40),
            (3001, 2903, 700),
            (797, 75, 100),
            (5003, 31, 1251),
            (5003, 31, 2502),
            (16_500, 70, 516),
            (17_000, 300, 133),
        ];
        for (width, height, side) in cases {
            let (size, view) =
                (Size::new(width, height), View::fit(Rect::new(0, 0, width, height), side, side));
            let (soup, shrink) = (Arc::new(Soup { seed: width, ..Soup::new(size) }), view.shrink as u64);
            let mut rows = vec![0; size.bytes() as usize];
            soup.read(0, &mut rows).unwrap();
            let mut expected = vec![0; view.columns() * view.rows()];
            for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
                expected[(y / shrink) as usize * view.columns() + (x / shrink) as usize] +=
                    u64::from(rows[(y * size.row_bytes() + x / 8) as usize] >> (7 - x % 8) & 1);
            }
            for (isa, in_order) in Isa::available().into_iter().flat_map(|isa| [(isa, false), (isa, true)]) {
                let mut cx = Context::for_test(3, 200 << 10);
                cx.isa = isa;
                let source = Source::Anywhere(soup.clone());
                let source = if in_order { Source::InOrder(source.in_order(size)) } else { source };
                let mut found = vec![];
                let mut visit = |_, counts: &[u64]| {
                    found.extend_from_slice(counts);
                    Ok(())
                };
                count(Cells::Bounded(size, source), view, &mut visit, &cx).unwrap();
                assert!(found == expected, "{size}");
            }
        }
    }
}
