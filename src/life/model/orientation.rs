//! The ways to turn and mirror a pattern on the square grid and on the hexagonal one.

/// The y and x of a cell, so that cells sort in reading order.
pub(crate) type Cell = (i32, i32);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Orientation {
    is_hexagonal: bool,
    /// Rows and columns are swapped first, which mirrors either grid.
    is_mirrored: bool,
    /// Then come so many turns by 90°, or on the hexagonal grid by 60°.
    turns: u8,
}

impl Orientation {
    /// The eight of a square.
    pub fn square() -> impl Iterator<Item = Self> + Clone {
        Self::all(false, 4)
    }

    /// The twelve of a hexagon, on the grid in which the top-right and bottom-left cells are no neighbours.
    pub fn hexagonal() -> impl Iterator<Item = Self> + Clone {
        Self::all(true, 6)
    }

    fn all(is_hexagonal: bool, sides: u8) -> impl Iterator<Item = Self> + Clone {
        (0..2 * sides).map(move |number| Self {
            is_hexagonal,
            is_mirrored: number >= sides,
            turns: number % sides,
        })
    }

    pub fn of_cell(self, (y, x): Cell) -> Cell {
        let mirrored = if self.is_mirrored { (x, y) } else { (y, x) };
        (0..self.turns).fold(mirrored, |(y, x), _| if self.is_hexagonal { (x, x - y) } else { (x, -y) })
    }

    /// The `cells` in this orientation, moved so that their box starts at (0, 0).
    pub fn of_cells(self, cells: &[Cell]) -> Vec<Cell> {
        let (down, right) = (self.of_cell((1, 0)), self.of_cell((0, 1)));
        let turn = |&(y, x): &Cell| (y * down.0 + x * right.0, y * down.1 + x * right.1);
        let mut turned: Vec<_> = cells.iter().map(turn).collect();
        let top = turned.iter().map(|&(y, _)| y).min().unwrap_or(0);
        let left = turned.iter().map(|&(_, x)| x).min().unwrap_or(0);
        for (y, x) in &mut turned {
            (*y, *x) = (*y - top, *x - left);
        }
        turned
    }
}
