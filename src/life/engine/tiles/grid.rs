//! Where the tiles of a board lie, and which are neighbours.

use std::ops::Range;

use crate::life::model::{size::Size, topology::Seam};

/// The side of a tile, in cells. It is a whole number of bytes.
pub(super) const SIDE: usize = 48;
/// The generations of a full step.
pub(crate) const STEP: u64 = 6;
/// How far a cell can act in one step.
pub(super) const REACH: usize = STEP as usize;

/// A tile's row and column in one number. Tiles sort in reading order.
pub(super) type TileId = usize;

/// One side of a board, cut into tiles. No tile is thinner than [`REACH`] unless it is the only one, so a cell
/// acts on no tile beyond the next.
#[derive(Clone, Copy)]
pub(super) struct TileAxis {
    pub len_cells: usize,
    pub tiles: usize,
    pub seam: Seam,
    last_start: usize,
}

impl TileAxis {
    fn new(len_cells: usize, seam: Seam) -> Self {
        let tiles = len_cells.div_ceil(SIDE);
        let mut last_start = (tiles - 1) * SIDE;
        if tiles > 1 && len_cells - last_start < REACH {
            last_start -= 8;
        }
        Self { len_cells, tiles, seam, last_start }
    }

    #[inline(always)]
    pub fn cells_of(&self, tile: usize) -> Range<usize> {
        if self.is_last(tile) {
            self.last_start..self.len_cells
        } else {
            tile * SIDE..(tile * SIDE + SIDE).min(self.last_start)
        }
    }

    #[inline(always)]
    pub fn is_last(&self, tile: usize) -> bool {
        tile + 1 == self.tiles
    }

    /// The tiles that hold any of `cells`, which are not empty.
    pub fn tiles_over(&self, cells: Range<usize>) -> Range<usize> {
        let tile_of = |cell: usize| if cell >= self.last_start { self.tiles - 1 } else { cell / SIDE };
        tile_of(cells.start)..tile_of(cells.end - 1) + 1
    }

    /// The tile itself, and those beside it that its cells from `first` to `last` can reach in a step.
    #[inline(always)]
    fn reached(&self, tile: usize, [first, last]: [usize; 2]) -> [Option<usize>; 3] {
        let (beyond_first, beyond_last) = match self.seam {
            Seam::Wall => (None, None),
            Seam::Joined => (Some(self.tiles - 1), Some(0)),
        };
        let before = if tile == 0 { beyond_first } else { Some(tile - 1) };
        let after = if self.is_last(tile) { beyond_last } else { Some(tile + 1) };
        let reaches_after = last + REACH >= self.cells_of(tile).len();
        [before.filter(|_| first < REACH), Some(tile), after.filter(|_| reaches_after)]
    }

    /// Whether a wall lies before the tile, and whether one lies after it.
    #[inline(always)]
    pub fn walls_of(&self, tile: usize) -> [bool; 2] {
        match self.seam {
            Seam::Wall => [tile == 0, self.is_last(tile)],
            Seam::Joined => [false; 2],
        }
    }
}

/// The box around some cells of a tile, counted from the tile's corner: the first and the last on each axis.
#[derive(Clone, Copy)]
pub(super) struct CellSpan {
    pub rows: [usize; 2],
    pub columns: [usize; 2],
}

impl CellSpan {
    pub const WHOLE_TILE: Self = Self { rows: [0, SIDE - 1], columns: [0, SIDE - 1] };
}

#[derive(Clone, Copy)]
pub(super) struct TileGrid {
    pub rows: TileAxis,
    pub columns: TileAxis,
    pub row_bytes: usize,
    /// The low bits of a [`TileId`], which hold its column.
    column_bits: u32,
}

impl TileGrid {
    /// The board has cells.
    pub fn new(size: Size, sides: Seam, ends: Seam) -> Self {
        let columns = TileAxis::new(size.width as usize, sides);
        Self {
            rows: TileAxis::new(size.height as usize, ends),
            columns,
            row_bytes: size.row_bytes() as usize,
            column_bits: columns.tiles.next_power_of_two().ilog2(),
        }
    }

    #[inline(always)]
    pub fn tile(&self, row: usize, column: usize) -> TileId {
        row << self.column_bits | column
    }

    #[inline(always)]
    pub fn row_of(&self, tile: TileId) -> usize {
        tile >> self.column_bits
    }

    #[inline(always)]
    pub fn column_of(&self, tile: TileId) -> usize {
        tile & ((1 << self.column_bits) - 1)
    }

    /// Every tile is less than this.
    pub fn end(&self) -> TileId {
        self.tile(self.rows.tiles, 0)
    }

    /// The part of a sorted list that lies in these rows of tiles.
    pub fn within<'a>(&self, tiles: &'a [TileId], rows: &Range<usize>) -> &'a [TileId] {
        let start = tiles.partition_point(|&tile| self.row_of(tile) < rows.start);
        let end = tiles.partition_point(|&tile| self.row_of(tile) < rows.end);
        &tiles[start..end]
    }

    /// Calls `visit` with each tile that the cells in `extent` of `tile` can reach in a step.
    #[inline(always)]
    pub fn for_each_reached(&self, tile: TileId, extent: CellSpan, mut visit: impl FnMut(TileId)) {
        let columns = self.columns.reached(self.column_of(tile), extent.columns);
        for row in self.rows.reached(self.row_of(tile), extent.rows) {
            for column in columns {
                if let (Some(row), Some(column)) = (row, column) {
                    visit(self.tile(row, column));
                }
            }
        }
    }
}
