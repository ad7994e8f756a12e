//! Squares of 32x32 cells as plain rows, to and from nodes. They are the leaves of HashLife.

use super::{EMPTY, LEAF_LEVEL, NodeId, NodeTable, Nodes, geometry::quarter_corner};
use crate::Result;

pub(crate) const BITMAP_LEVEL: u32 = 5;
pub(crate) const BITMAP_SIDE: usize = 1 << BITMAP_LEVEL;

/// Rows from the top, with the leftmost cell as the lowest bit.
pub(crate) type Bitmap = [u32; BITMAP_SIDE];

impl Nodes {
    /// The most nodes that one bitmap becomes.
    pub const MOST_PER_BITMAP: usize = 16 + 4 + 1;

    /// The cells of a node of [`BITMAP_LEVEL`].
    pub fn bitmap(&self, id: NodeId) -> Bitmap {
        let mut bitmap = [0; BITMAP_SIDE];
        self.draw(id, BITMAP_LEVEL, [0, 0], &mut bitmap);
        bitmap
    }

    fn draw(&self, id: NodeId, level: u32, corner: [i128; 2], bitmap: &mut Bitmap) {
        if level == LEAF_LEVEL {
            let [left, top] = corner;
            for (row, cells) in bitmap[top as usize..].iter_mut().zip(self.cells(id).to_le_bytes()) {
                *row |= u32::from(cells) << left;
            }
            return;
        }
        for (place, quarter) in self.quarters(id).into_iter().enumerate() {
            self.draw(quarter, level - 1, quarter_corner(corner, level, place), bitmap);
        }
    }

    /// Adds a node of [`BITMAP_LEVEL`], and those below it.
    pub fn add_bitmap(&mut self, bitmap: &Bitmap) -> Result<NodeId> {
        self.add_part(bitmap, BITMAP_LEVEL, [0, 0])
    }

    fn add_part(&mut self, bitmap: &Bitmap, level: u32, corner: [i128; 2]) -> Result<NodeId> {
        if level == LEAF_LEVEL {
            let [left, top] = corner;
            let cells =
                u64::from_le_bytes(std::array::from_fn(|row| (bitmap[top as usize + row] >> left) as u8));
            return if cells == 0 { Ok(EMPTY) } else { self.push_cells(level, cells) };
        }
        let mut quarters = [EMPTY; 4];
        for (place, quarter) in quarters.iter_mut().enumerate() {
            *quarter = self.add_part(bitmap, level - 1, quarter_corner(corner, level, place))?;
        }
        self.add_node(level, quarters)
    }
}
