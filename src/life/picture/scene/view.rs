//! Which cells a picture shows, how they fall into pixels, and how dark a pixel is.

use crate::life::model::size::Rect;

/// No cell is drawn larger than this many pixels a side.
const MOST_ZOOM: usize = 16;
/// How dark a pixel is at least, if it has any live cell: a lone glider must not vanish.
const LEAST_DARKNESS: f64 = 0.3;
pub(crate) const WHITE: u8 = u8::MAX;

/// A rectangle of cells, cut into square boxes from its top-left corner on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct View {
    pub left: i128,
    pub top: i128,
    pub width: i128,
    pub height: i128,
    /// The side of a box, in cells.
    pub shrink: i128,
}

impl View {
    /// The finest view of `rect` in so many boxes. An empty rectangle is shown as one cell.
    pub fn fit(rect: Rect, columns: usize, rows: usize) -> Self {
        let (width, height) = (rect.width.max(1), rect.height.max(1));
        let shrink = width.div_ceil(columns.max(1) as u64).max(height.div_ceil(rows.max(1) as u64));
        Self {
            left: rect.x.into(),
            top: rect.y.into(),
            width: width.into(),
            height: height.into(),
            shrink: shrink.into(),
        }
    }

    /// The whole boxes that `rect` touches, in a grid over all the plane. With `shrink` a power of two, a box
    /// of one such view lies within a box of any coarser one.
    pub fn on_grid(rect: Rect, shrink: i128) -> Self {
        let outward = |start: i64, len: u64| {
            let before = (i128::from(start) - i128::from(i64::MIN)) % shrink;
            (i128::from(start) - before, (before + i128::from(len) + shrink - 1) / shrink * shrink)
        };
        let ((left, width), (top, height)) = (outward(rect.x, rect.width), outward(rect.y, rect.height));
        Self { left, top, width, height, shrink }
    }

    pub fn columns(&self) -> usize {
        ((self.width + self.shrink - 1) / self.shrink) as usize
    }

    pub fn rows(&self) -> usize {
        ((self.height + self.shrink - 1) / self.shrink) as usize
    }

    /// The side of a box in pixels, in a picture of at most `max_side`.
    pub fn zoom(&self, max_side: usize) -> usize {
        let most = if self.shrink == 1 { MOST_ZOOM } else { 1 };
        (max_side / self.columns().max(self.rows())).clamp(1, most)
    }

    /// Turns the live cells in each box of a row into `zoom` greys.
    pub fn shade(&self, row: usize, counts: &[u64], zoom: usize, greys: &mut [u8]) {
        let last = counts.len() - 1;
        let areas = [0, last].map(|column| self.area(column, row));
        for (column, (&count, greys)) in counts.iter().zip(greys.chunks_exact_mut(zoom)).enumerate() {
            let grey = grey_of(count, areas[usize::from(column == last)]);
            match greys {
                [only] => *only = grey,
                _ => greys.fill(grey),
            }
        }
    }

    /// The cells in a box. Those at the right and the bottom may be cut.
    fn area(&self, column: usize, row: usize) -> f64 {
        let side = |len: i128, index: usize| (len - index as i128 * self.shrink).min(self.shrink) as f64;
        side(self.height, row) * side(self.width, column)
    }
}

/// The square root of the density keeps ash, at 3%, well apart from both empty space and fresh soup.
fn grey_of(count: u64, area: f64) -> u8 {
    if count == 0 {
        return WHITE;
    }
    (f64::from(WHITE) * (1.0 - LEAST_DARKNESS) * (1.0 - (count as f64 / area).sqrt())) as u8
}

/// Shades as [`View::shade`] does without zoom, but looks the greys of small boxes up.
pub(crate) struct Shader {
    view: View,
    /// The grey of a whole box, by its count. It is empty if boxes are large.
    table: Vec<u8>,
}

impl Shader {
    pub fn new(view: View) -> Self {
        const MOST_SIDE: i128 = 64;
        let cells = (view.shrink <= MOST_SIDE).then(|| view.shrink.pow(2) as u64);
        let table = cells.map(|cells| (0..=cells).map(|count| grey_of(count, cells as f64)).collect());
        Self { view, table: table.unwrap_or_default() }
    }

    pub fn shade(&self, row: usize, counts: &[u64], greys: &mut [u8]) {
        if self.table.is_empty() || row + 1 == self.view.rows() {
            return self.view.shade(row, counts, 1, greys);
        }
        for (grey, &count) in greys.iter_mut().zip(counts) {
            *grey = self.table[count as usize];
        }
        let last = counts.len() - 1;
        greys[last] = grey_of(counts[last], self.view.area(last, row));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ash_and_lone_cells_stand_out() {
        let view = View::fit(Rect::new(0, 0, 4500, 1000), 5, 1);
        let mut greys = [0; 5];
        view.shade(0, &[0, 1, 30_000, 500_000, 500_000], 1, &mut greys);
        assert_eq!(greys, [255, 178, 147, 52, 0]);
    }

    #[test]
    fn the_whole_plane_fits_one_box() {
        let plane = Rect::new(-1 << 62, -1 << 62, (1 << 63) + 1, (1 << 63) + 1);
        for view in [View::fit(plane, 1, 1), View::on_grid(plane, 1 << 64)] {
            assert_eq!((view.columns(), view.rows()), (1, 1));
        }
    }
}
