//! Sets cells of a tree, in a step for each node and for each level above an edit.

use super::{LEAF_LEVEL, NODES, Nodes, Tree};
use crate::{Result, context::Context};

/// The x and y of a cell, and whether it lives.
type Edit = (i64, i64, bool);

/// A square of the new tree, before its edits.
#[derive(Clone, Copy)]
enum Old {
    Node(u32),
    /// A square that is larger than any quarter of the old root, and has that one in its corner at the centre.
    Around {
        quarter: usize,
    },
}

impl Tree {
    /// The tree with these cells set. None is named twice, and all lie within the limit on coordinates.
    /// The root is above the leaves.
    pub fn edited(&self, mut edits: Vec<Edit>, cx: &Context) -> Result<Self> {
        // A root is centred, and its south-east quarter starts at (0, 1).
        let corner_at = |level: u32| [-(1i128 << (level - 1)), 1 - (1i128 << (level - 1))];
        let holds = |level: u32, &(x, y, _): &Edit| {
            let [left, top] = corner_at(level);
            [i128::from(x) - left, i128::from(y) - top].iter().all(|place| (0..1 << level).contains(place))
        };
        let mut level = self.level();
        while !edits.iter().all(|edit| holds(level, edit)) {
            level += 1;
        }
        let _lease = cx.memory.lease(4 * self.nodes.len() as u64, NODES)?;
        let mut editor = Editor { old: self, copies: vec![0; self.nodes.len()], nodes: Nodes::new(cx), cx };
        let quarters = std::array::from_fn(|quarter| editor.around(quarter, level - 1));
        editor.join(quarters, level, corner_at(level), &mut edits)?;
        editor.nodes.into_tree("the pattern", cx)
    }
}

/// Copies only the nodes that are still in use, so that edits leave no garbage.
struct Editor<'a> {
    old: &'a Tree,
    /// The new number of each old node that has been copied.
    copies: Vec<u32>,
    nodes: Nodes,
    cx: &'a Context,
}

impl Editor<'_> {
    /// The square of `level` that has this quarter of the old root at the centre of the plane.
    fn around(&self, quarter: usize, level: u32) -> Old {
        match level < self.old.level() {
            true => Old::Node(self.old.nodes.quarters(self.old.root())[quarter]),
            false => Old::Around { quarter },
        }
    }

    /// The new node for a square, whose top-left cell is at `corner`. All of `edits` lie in it.
    fn edit(&mut self, old: Old, level: u32, corner: [i128; 2], edits: &mut [Edit]) -> Result<u32> {
        let quarters = match old {
            Old::Node(number) if edits.is_empty() => return self.copy(number, level),
            Old::Node(number) if level == LEAF_LEVEL => {
                self.cx.check()?;
                let mut cells = self.old.nodes.cells(number);
                for &mut (x, y, alive) in edits {
                    let bit = 1 << (8 * (i128::from(y) - corner[1]) + i128::from(x) - corner[0]);
                    cells = if alive { cells | bit } else { cells & !bit };
                }
                return self.nodes.push_cells(level, cells);
            }
            Old::Node(number) => self.old.nodes.quarters(number).map(Old::Node),
            Old::Around { quarter } => {
                let mut quarters = [Old::Node(0); 4];
                quarters[3 - quarter] = self.around(quarter, level - 1);
                quarters
            }
        };
        self.join(quarters, level, corner, edits)
    }

    fn join(
        &mut self,
        quarters: [Old; 4],
        level: u32,
        corner: [i128; 2],
        mut edits: &mut [Edit],
    ) -> Result<u32> {
        let half = 1i128 << (level - 1);
        let quarter_of = |&(x, y, _): &Edit| {
            usize::from(i128::from(x) >= corner[0] + half)
                + 2 * usize::from(i128::from(y) >= corner[1] + half)
        };
        edits.sort_unstable_by_key(quarter_of);
        let mut parts = [0; 4];
        for (place, old) in quarters.into_iter().enumerate() {
            let own;
            (own, edits) = edits.split_at_mut(edits.partition_point(|edit| quarter_of(edit) == place));
            let corner = [corner[0] + half * (place % 2) as i128, corner[1] + half * (place / 2) as i128];
            parts[place] = self.edit(old, level - 1, corner, own)?;
        }
        self.nodes.push(level, parts)
    }

    fn copy(&mut self, number: u32, level: u32) -> Result<u32> {
        if number != 0 && self.copies[number as usize] == 0 {
            let mut parts = self.old.nodes.quarters(number);
            if level > LEAF_LEVEL {
                for part in &mut parts {
                    *part = self.copy(*part, level - 1)?;
                }
            }
            self.copies[number as usize] = self.nodes.push(level, parts)?;
        }
        Ok(self.copies[number as usize])
    }
}
