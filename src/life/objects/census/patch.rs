//! A rectangle of cells in memory, a bit each.

use super::area::Area;
use crate::life::model::apgcode::Cell;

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

    /// Calls `visit` with the index of each word that has a part of `area`, the cell of its lowest bit, and the
    /// bits of that part.
    #[inline]
    fn for_each_word(frame: Area, area: Area, mut visit: impl FnMut(usize, Cell, u64)) {
        let area = area.within(frame);
        if area.width() <= 0 {
            return;
        }
        for stripe in (area.left - frame.left) / 64..=(area.right - 1 - frame.left) / 64 {
            let left = frame.left + 64 * stripe;
            let columns = area.columns_from(left);
            for y in area.top..area.bottom {
                visit((stripe * frame.height() + y - frame.top) as usize, (y, left), columns);
            }
        }
    }

    /// Adds the live cells of `area` to `cells`, in no order.
    pub fn list(&self, area: Area, cells: &mut Vec<Cell>) {
        Self::for_each_word(self.frame, area, |index, first, columns| {
            list_bits(self.words[index] & columns, first, cells)
        });
    }

    /// The same, and clears them.
    #[inline]
    pub fn take(&mut self, area: Area, cells: &mut Vec<Cell>) {
        Self::for_each_word(self.frame, area, |index, first, columns| {
            list_bits(self.words[index] & columns, first, cells);
            self.words[index] &= !columns;
        });
    }

    /// All live cells, in reading order.
    pub fn cells(&self) -> Vec<Cell> {
        let mut cells = vec![];
        self.list(self.frame, &mut cells);
        cells.sort_unstable();
        cells
    }

    pub fn population(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether a live cell lies in the outermost rows or columns.
    pub fn touches_rim(&self) -> bool {
        let height = self.height();
        let all_of = |words: &[u64]| words.iter().fold(0, |all, word| all | word);
        self.words.chunks(height).any(|stripe| stripe[0] | stripe[height - 1] != 0)
            || all_of(&self.words[..height]) & 1 == 1
            || all_of(&self.words[self.words.len() - height..]) >> 63 == 1
    }

    /// Makes each word `combine` of itself and that of `other`, which has the same frame.
    pub fn combine(&mut self, other: &Self, combine: impl Fn(u64, u64) -> u64) {
        for (word, &other) in self.words.iter_mut().zip(&other.words) {
            *word = combine(*word, other);
        }
    }

    /// Sets the live cells of `other`, which has the same frame, and adds those that were dead to `cells`.
    pub fn add_all(&mut self, other: &Self, cells: &mut Vec<Cell>) {
        let (frame, height) = (self.frame, self.height());
        let stripes = self.words.chunks_mut(height).zip(other.words.chunks(height));
        for ((own, others), left) in stripes.zip((frame.left..).step_by(64)) {
            for ((word, other), y) in own.iter_mut().zip(others).zip(frame.top..) {
                list_bits(other & !*word, (y, left), cells);
                *word |= other;
            }
        }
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

    #[inline]
    pub fn clear(&mut self, area: Area) {
        Self::for_each_word(self.frame, area, |index, _, columns| self.words[index] &= !columns);
    }

    /// The first live cell of `area`, which lies in one stripe and is not empty.
    #[inline]
    pub fn first_in(&self, area: Area) -> Option<Cell> {
        let (index, bit) = self.place((area.top, area.left));
        let left = area.left - bit as i32;
        let columns = area.columns_from(left);
        let mut rows = (area.top..area.bottom).zip(&self.words[index..]);
        rows.find(|&(_, word)| word & columns != 0)
            .map(|(y, word)| (y, left + (word & columns).trailing_zeros() as i32))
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
        let [low, high] = self.stripes.map(|words| u128::from(words[(y - self.top) as usize]));
        ((high << 64 | low) >> self.shift) as u64
    }
}

#[inline]
pub(super) fn list_bits(mut bits: u64, (y, left): Cell, cells: &mut Vec<Cell>) {
    while bits != 0 {
        cells.push((y, left + bits.trailing_zeros() as i32));
        bits &= bits - 1;
    }
}
