//! Counts a tree's live cells in squares of its own grid. Each such square is a node or a part of a leaf, so it costs one step.

use super::{EMPTY, LEAF_LEVEL, NODES, NodeId, Tree, quarter_corner};
use crate::{
    Result,
    runtime::{compute::Compute, memory::Lease},
};

pub(crate) struct NodeCounter<'a> {
    tree: &'a Tree,
    /// The live cells of each node.
    pub(super) populations: Vec<u64>,
    _lease: Lease,
}

/// Squares of `level`, row by row, with the first at (0, 0).
struct Squares<'a> {
    level: u32,
    columns: usize,
    /// The width and the height of all, in cells.
    sides: [i128; 2],
    counts: &'a mut [u64],
}

impl<'a> NodeCounter<'a> {
    pub fn new(tree: &'a Tree, cx: &Compute) -> Result<Self> {
        let _lease = cx.memory.lease(8 * tree.nodes.len() as u64, NODES)?;
        let mut populations = vec![0; tree.nodes.len()];
        tree.nodes.count_cells(&mut populations);
        Ok(Self { tree, populations, _lease })
    }

    /// Adds to the `counts` of squares of `level`, in rows of so many `columns`. The first has this `corner`, on the tree's grid.
    pub fn count(&self, corner: [i128; 2], level: u32, columns: usize, counts: &mut [u64]) {
        let sides = [columns, counts.len() / columns].map(|squares| (squares as i128) << level);
        let root_corner = [0, 1].map(|axis| i128::from(self.tree.corner[axis]) - corner[axis]);
        self.add(
            self.tree.root(),
            self.tree.level(),
            root_corner,
            &mut Squares { level, columns, sides, counts },
        );
    }

    fn add(&self, id: NodeId, level: u32, corner: [i128; 2], squares: &mut Squares) {
        let far_corner = corner.map(|at| at + (1 << level) - 1);
        if id == EMPTY || (0..2).any(|axis| far_corner[axis] < 0 || corner[axis] >= squares.sides[axis]) {
            return;
        }
        let [first, last] = [corner, far_corner].map(|cell| cell.map(|at| at >> squares.level));
        let is_inside = (0..2).all(|axis| corner[axis] >= 0 && far_corner[axis] < squares.sides[axis]);
        let is_whole_squares = level >= LEAF_LEVEL && corner == first.map(|at| at << squares.level);
        let first_index = || first[1] as usize * squares.columns + first[0] as usize;
        if first == last {
            squares.counts[first_index()] += self.populations[id as usize];
        } else if is_inside && is_whole_squares {
            self.add_whole_squares(id, level, first_index(), squares);
        } else if level <= LEAF_LEVEL {
            squares.add_leaf(self.tree.nodes.cells(id), corner);
        } else {
            for (place, quarter) in self.tree.nodes.quarters(id).into_iter().enumerate() {
                self.add(quarter, level - 1, quarter_corner(corner, level, place), squares);
            }
        }
    }

    /// The same for a node that covers whole squares, from the one at `index` on. Nearly all are such, and need no places.
    fn add_whole_squares(&self, id: NodeId, level: u32, index: usize, squares: &mut Squares) {
        if level == LEAF_LEVEL {
            return squares.add_whole_leaf(self.tree.nodes.cells(id), index);
        }
        let half = 1 << (level - 1 - squares.level);
        let indices = [0, 1, squares.columns, squares.columns + 1].map(|step| index + step * half);
        for (quarter, index) in self.tree.nodes.quarters(id).into_iter().zip(indices) {
            if half == 1 {
                squares.counts[index] += self.populations[quarter as usize];
            } else if quarter != EMPTY {
                self.add_whole_squares(quarter, level - 1, index, squares);
            }
        }
    }
}

impl Squares<'_> {
    fn add_whole_leaf(&mut self, cells: u64, index: usize) {
        /// The cells of a leaf's first square, by its level.
        const FIRST_SQUARE: [u64; 3] = [0x01, 0x0303, 0x0f0f_0f0f];
        let side = 8 >> self.level;
        for row in 0..side {
            for (column, count) in self.counts[index + row * self.columns..][..side].iter_mut().enumerate() {
                let square = cells >> ((8 * row + column) << self.level) & FIRST_SQUARE[self.level as usize];
                *count += u64::from(square.count_ones());
            }
        }
    }

    fn add_leaf(&mut self, mut cells: u64, corner: [i128; 2]) {
        while cells != 0 {
            let bit = cells.trailing_zeros();
            cells &= cells - 1;
            let (x, y) = (corner[0] + i128::from(bit % 8), corner[1] + i128::from(bit / 8));
            if (0..self.sides[0]).contains(&x) && (0..self.sides[1]).contains(&y) {
                self.counts[(y >> self.level) as usize * self.columns + (x >> self.level) as usize] += 1;
            }
        }
    }
}
