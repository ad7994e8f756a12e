//! A rectangle of cells in memory, a bit each.

use std::ops::Range;

use super::area::Area;
use crate::life::{engine::kernel::WINDOW_SIDE, model::apgcode::Cell};

/// The box and the number of some live cells.
#[derive(Clone, Copy)]
pub(super) struct PatchOccupancy {
    pub area: Area,
    pub population: usize,
}

/// Some cells of one word of a patch.
#[derive(Clone, Copy)]
pub(super) struct WordCells {
    /// The cell of the word's lowest bit.
    pub start: Cell,
    pub bits: u64,
}

impl WordCells {
    /// The leftmost of them. There is at least one.
    #[inline]
    pub fn first(self) -> Cell {
        (self.start.0, self.start.1 + self.bits.trailing_zeros() as i32)
    }

    #[inline]
    pub fn last(self) -> Cell {
        (self.start.0, self.start.1 + self.bits.ilog2() as i32)
    }

    /// From left to right.
    #[inline]
    pub fn cells(mut self) -> impl Iterator<Item = Cell> {
        std::iter::from_fn(move || {
            let cell = (self.bits != 0).then(|| self.first())?;
            self.bits &= self.bits - 1;
            Some(cell)
        })
    }
}

/// The cells lie in stripes of 64 columns. A stripe has a word for each row, with the leftmost cell as its lowest bit.
#[derive(Clone, PartialEq)]
pub(super) struct CellPatch {
    pub frame: Area,
    words: Vec<u64>,
}

impl CellPatch {
    pub const NONE: Self = Self { frame: Area::NONE, words: vec![] };

    /// A dead patch that covers `area`, which is not empty.
    pub fn covering(area: Area) -> Self {
        let mut patch = Self::NONE;
        patch.reframe(area);
        patch
    }

    /// Makes it cover `area` instead, in the memory that it has. Its cells are then any.
    pub fn reframe(&mut self, area: Area) {
        let stripes = (area.width() + 63) / 64;
        let len = (stripes * area.height()) as usize;
        self.frame = Area { right: area.left + 64 * stripes, ..area };
        self.words.reserve_exact(len.saturating_sub(self.words.len()));
        self.words.resize(len, 0);
    }

    pub fn of(cells: &[Cell], area: Area) -> Self {
        let mut patch = Self::covering(area);
        for &cell in cells {
            patch.set(cell);
        }
        patch
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.words.capacity() * size_of::<u64>()
    }

    fn height(&self) -> usize {
        self.frame.height() as usize
    }

    /// The index of a cell's word, and its bit there.
    #[inline]
    fn place(&self, (y, x): Cell) -> (usize, u32) {
        let column = (x - self.frame.left) as usize;
        (column / 64 * self.height() + (y - self.frame.top) as usize, column as u32 % 64)
    }

    #[inline]
    pub fn has(&self, cell: Cell) -> bool {
        let (index, bit) = self.place(cell);
        self.words[index] >> bit & 1 == 1
    }

    #[inline]
    pub fn set(&mut self, cell: Cell) {
        let (index, bit) = self.place(cell);
        self.words[index] |= 1 << bit;
    }

    /// The number and the first column of each stripe that has a part of `area`, which lies in the `frame`.
    #[inline(always)]
    fn stripes_of(frame: Area, area: Area) -> impl Iterator<Item = (i32, i32)> {
        let is_empty = area.width() <= 0 || area.height() <= 0;
        let numbers =
            if is_empty { 0..0 } else { (area.left - frame.left) / 64..(area.right - frame.left + 63) / 64 };
        numbers.map(move |number| (number, frame.left + 64 * number))
    }

    /// The words that a stripe has in the rows of `area`.
    #[inline(always)]
    fn indices_of(&self, stripe: i32, area: Area) -> Range<usize> {
        let first = (stripe * self.frame.height() + area.top - self.frame.top) as usize;
        first..first + area.height() as usize
    }

    /// Calls `visit` with the index of each word that has a part of `area`, the cell of its lowest bit, and the
    /// bits of that part.
    #[inline(always)]
    fn for_each_word(frame: Area, area: Area, mut visit: impl FnMut(usize, Cell, u64)) {
        let area = area.within(frame);
        for (stripe, left) in Self::stripes_of(frame, area) {
            let columns = area.columns_from(left);
            for y in area.top..area.bottom {
                visit((stripe * frame.height() + y - frame.top) as usize, (y, left), columns);
            }
        }
    }

    /// Adds the live cells of `area` to `cells`, in reading order.
    pub fn list(&self, area: Area, cells: &mut Vec<Cell>) {
        self.for_each_live_word(area, |live| list_bits(live.bits, live.start, cells));
    }

    /// Calls `visit` with the live cells of `area`, word by word in reading order.
    #[inline(always)]
    pub fn for_each_live_word(&self, area: Area, mut visit: impl FnMut(WordCells)) {
        let area = area.within(self.frame);
        for y in area.top..area.bottom {
            for (stripe, left) in Self::stripes_of(self.frame, area) {
                let word = self.words[(stripe * self.frame.height() + y - self.frame.top) as usize];
                visit(WordCells { start: (y, left), bits: word & area.columns_from(left) });
            }
        }
    }

    /// Clears the live cells of `area`, and adds them to `cells` in no order.
    #[inline]
    pub fn take(&mut self, area: Area, cells: &mut Vec<Cell>) {
        Self::for_each_word(self.frame, area, |index, first, columns| {
            list_bits(self.words[index] & columns, first, cells);
            self.words[index] &= !columns;
        });
    }

    /// A cell of the frame, by its word.
    #[inline]
    pub fn word_cell(&self, (y, x): Cell) -> WordCells {
        let bit = self.place((y, x)).1;
        WordCells { start: (y, x - bit as i32), bits: 1 << bit }
    }

    /// Those of some `cells` of the frame that are alive.
    #[inline]
    pub fn live_among(&self, cells: WordCells) -> WordCells {
        WordCells { bits: cells.bits & self.words[self.place(cells.start).0], ..cells }
    }

    /// Clears the live cells within 2 of some cells of the frame, and adds them to `taken`.
    #[inline(always)]
    pub fn take_near(&mut self, WordCells { start: (y, left), bits }: WordCells, taken: &mut Vec<WordCells>) {
        let rows = Area { top: y - 2, bottom: y + 3, ..self.frame }.within(self.frame);
        let mut take_columns = |left: i32, columns: u64| {
            if columns == 0 || !(rows.left..rows.right).contains(&left) {
                return;
            }
            let indices = self.indices_of((left - rows.left) / 64, rows);
            // Which words have such cells is hard to predict, so each is listed, and counted only if it has any.
            let (mut found, mut count) = ([WordCells { start: (y, left), bits: 0 }; 5], 0);
            for (word, y) in self.words[indices].iter_mut().zip(rows.top..) {
                found[count] = WordCells { start: (y, left), bits: *word & columns };
                count += usize::from(*word & columns != 0);
                *word &= !columns;
            }
            taken.extend_from_slice(&found);
            taken.truncate(taken.len() - found.len() + count);
        };
        take_columns(left, bits | bits << 1 | bits << 2 | bits >> 1 | bits >> 2);
        take_columns(left - 64, bits << 62 | bits << 63);
        take_columns(left + 64, bits >> 62 | bits >> 63);
    }

    pub fn is_dead_in(&self, area: Area) -> bool {
        let mut alive = 0;
        Self::for_each_word(self.frame, area, |index, _, columns| alive |= self.words[index] & columns);
        alive == 0
    }

    #[inline(always)]
    pub fn occupancy_in(&self, area: Area) -> PatchOccupancy {
        let area = area.within(self.frame);
        let mut live = PatchOccupancy { area: Area::NONE, population: 0 };
        for (stripe, left) in Self::stripes_of(self.frame, area) {
            let words = &self.words[self.indices_of(stripe, area)];
            let inside = area.columns_from(left);
            let Some(first) = words.iter().position(|word| word & inside != 0) else { continue };
            let last = words.iter().rposition(|word| word & inside != 0).unwrap_or(first);
            let mut columns = 0;
            for word in words.iter().map(|word| word & inside) {
                columns |= word;
                live.population += word.count_ones() as usize;
            }
            live.area = live.area.with((area.top + first as i32, left + columns.trailing_zeros() as i32));
            live.area = live.area.with((area.top + last as i32, left + columns.ilog2() as i32));
        }
        live
    }

    /// Copies the square with this top-left `corner`, with its leftmost cells as the lowest bits. Returns whether any is alive.
    #[inline(always)]
    pub fn read_window(&self, corner: Cell, window: &mut [u32; WINDOW_SIDE]) -> bool {
        let area = Area::square(corner, WINDOW_SIDE as i32).within(self.frame);
        *window = [0; WINDOW_SIDE];
        let mut any = 0;
        for (stripe, left) in Self::stripes_of(self.frame, area) {
            let (up, down) = ((left - corner.1).max(0), (corner.1 - left).max(0));
            let rows = &mut window[(area.top - corner.0) as usize..];
            for (row, word) in rows.iter_mut().zip(&self.words[self.indices_of(stripe, area)]) {
                *row |= (word >> down << up) as u32;
                any |= *row;
            }
        }
        any != 0
    }

    /// Sets those live cells of such a square that lie in `area`, which lies in the frame.
    #[inline(always)]
    pub fn add_window(&mut self, corner: Cell, window: &[u32], area: Area) {
        for (stripe, left) in Self::stripes_of(self.frame, area) {
            let (down, up) = ((left - corner.1).max(0), (corner.1 - left).max(0));
            let (indices, columns) = (self.indices_of(stripe, area), area.columns_from(left));
            for (word, &row) in self.words[indices].iter_mut().zip(&window[(area.top - corner.0) as usize..])
            {
                *word |= u64::from(row) >> down << up & columns;
            }
        }
    }

    /// Makes `spread`, which has the same frame, the cells that are alive or beside a live one.
    pub fn spread_into(&self, spread: &mut Self) {
        let height = self.height();
        // The rows of a stripe, spread to the left and right, between two dead ones.
        let mut wide = vec![0; height + 2];
        for (number, new) in spread.stripes_mut().enumerate() {
            let own = &self.words[number * height..][..height];
            // At the frame's sides the stripe stands in for its neighbour, and none of its bits is taken.
            let beside = |number: Option<usize>| {
                number.and_then(|number| self.stripe(number)).map_or((own, 0), |words| (words, 1))
            };
            let ((west, west_bit), (east, east_bit)) =
                (beside(number.checked_sub(1)), beside(Some(number + 1)));
            for (((wide, own), west), east) in wide[1..].iter_mut().zip(own).zip(west).zip(east) {
                *wide = west >> 63 & west_bit | own << 1 | own | own >> 1 | (east & east_bit) << 63;
            }
            for (((new, above), own), below) in new.iter_mut().zip(&wide).zip(&wide[1..]).zip(&wide[2..]) {
                *new = above | own | below;
            }
        }
    }

    /// Takes the cells of `other`, which has the same frame.
    pub fn copy_from(&mut self, other: &Self) {
        self.words.copy_from_slice(&other.words);
    }

    /// Makes each word `combine` of itself and that of `other`, which has the same frame.
    pub fn combine(&mut self, other: &Self, combine: impl Fn(u64, u64) -> u64) {
        for (word, &other) in self.words.iter_mut().zip(&other.words) {
            *word = combine(*word, other);
        }
    }

    /// Flips the cells that are alive in `area` of `other`, which may have any frame. Both frames hold `area`.
    pub fn flip(&mut self, other: &Self, area: Area) {
        for (stripe, left) in Self::stripes_of(self.frame, area) {
            let first = left.max(area.left);
            let (cells, columns) = (other.window(first).expect("it holds the area"), area.columns_from(left));
            let indices = self.indices_of(stripe, area);
            for (word, y) in self.words[indices].iter_mut().zip(area.top..) {
                *word ^= cells.row(y) << (first - left) & columns;
            }
        }
    }

    /// Whether a cell is alive both here and in `other`, which has the same frame.
    pub fn meets(&self, other: &Self) -> bool {
        self.words.iter().zip(&other.words).fold(0, |shared, (own, other)| shared | own & other) != 0
    }

    /// Its cells in another `frame`.
    pub fn part(&self, frame: Area) -> Self {
        let mut part = Self::covering(frame);
        part.flip(self, frame.within(self.frame));
        part
    }

    #[inline(always)]
    pub fn clear_all(&mut self) {
        self.words.fill(0);
    }

    /// Clears all that lies outside `area`.
    pub fn keep(&mut self, area: Area) {
        let (frame, height) = (self.frame, self.height());
        for (stripe, left) in self.words.chunks_mut(height).zip((frame.left..).step_by(64)) {
            let columns = area.columns_from(left);
            for (word, y) in stripe.iter_mut().zip(frame.top..) {
                *word &= if (area.top..area.bottom).contains(&y) { columns } else { 0 };
            }
        }
    }

    /// The words of a stripe, if there is one with this number.
    pub fn stripe(&self, number: usize) -> Option<&[u64]> {
        self.words.get(number * self.height()..)?.get(..self.height())
    }

    pub fn stripes_mut(&mut self) -> impl Iterator<Item = &mut [u64]> {
        let height = self.height();
        self.words.chunks_mut(height)
    }

    /// The 64 columns from `left` on, if the frame has the first. Those that lie beyond the frame are any.
    #[inline]
    pub fn window(&self, left: i32) -> Option<PatchColumns<'_>> {
        let column = usize::try_from(left - self.frame.left).ok()?;
        let first = self.stripe(column / 64)?;
        let stripes = [first, self.stripe(column / 64 + 1).unwrap_or(first)];
        Some(PatchColumns { stripes, shift: column as u32 % 64, top: self.frame.top })
    }

    #[inline(always)]
    pub fn clear(&mut self, area: Area) {
        Self::for_each_word(self.frame, area, |index, _, columns| self.words[index] &= !columns);
    }

    /// The first live cell of `area`, which lies in one stripe and is not empty.
    #[inline]
    pub fn first_in(&self, area: Area) -> Option<Cell> {
        let (index, bit) = self.place((area.top, area.left));
        let left = area.left - bit as i32;
        let columns = area.columns_from(left);
        let words = &self.words[index..][..area.height() as usize];
        let row = words.iter().position(|word| word & columns != 0)?;
        Some((area.top + row as i32, left + (words[row] & columns).trailing_zeros() as i32))
    }
}

/// Some 64 columns of a patch.
pub(super) struct PatchColumns<'a> {
    stripes: [&'a [u64]; 2],
    shift: u32,
    top: i32,
}

impl PatchColumns<'_> {
    #[inline]
    pub fn row(&self, y: i32) -> u64 {
        let index = (y - self.top) as usize;
        // The shift has two steps, since it may be by all 64 bits.
        self.stripes[0][index] >> self.shift | self.stripes[1][index] << 1 << (63 - self.shift)
    }
}

#[inline]
pub(super) fn list_bits(bits: u64, start: Cell, cells: &mut Vec<Cell>) {
    WordCells { start, bits }.cells().for_each(|cell| cells.push(cell));
}
