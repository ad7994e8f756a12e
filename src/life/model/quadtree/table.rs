//! What can be done with any table of nodes: growing and shrinking a root, and copying a tree into another table.

use super::{EMPTY, NodeId, Root, geometry::inner_place};

/// Holds nodes above the leaves. What a leaf is, and whether equal nodes are stored once, is up to the table.
pub(crate) trait NodeTable {
    type Error;

    fn quarters(&self, id: NodeId) -> [NodeId; 4];

    /// A node of this `level` with these `quarters`. It is [`EMPTY`] if they all are.
    fn add_node(&mut self, level: u32, quarters: [NodeId; 4]) -> Result<NodeId, Self::Error>;

    /// The quarters of the square that lies in the middle of four nodes.
    #[inline(always)]
    fn middle_quarters(&self, nodes: [NodeId; 4]) -> [NodeId; 4] {
        std::array::from_fn(|place| self.quarters(nodes[place])[inner_place(place)])
    }

    /// The same cells in a root of at least this `level`. The old root must lie above the leaves.
    fn grown(&mut self, mut root: Root, level: u32) -> Result<Root, Self::Error> {
        while root.level < level {
            let mut quarters = self.quarters(root.id);
            for (place, quarter) in quarters.iter_mut().enumerate() {
                let mut parts = [EMPTY; 4];
                parts[inner_place(place)] = *quarter;
                *quarter = self.add_node(root.level, parts)?;
            }
            root = Root { id: self.add_node(root.level + 1, quarters)?, level: root.level + 1 };
        }
        Ok(root)
    }

    /// The same cells in the smallest root, but none below `least_level`, which must lie above the leaves.
    fn shrunk(&mut self, mut root: Root, least_level: u32) -> Result<Root, Self::Error> {
        while root.level > least_level {
            let quarters = self.quarters(root.id);
            let has_outer_cells = |place: usize| {
                let parts = self.quarters(quarters[place]);
                (0..4).any(|part| part != inner_place(place) && parts[part] != EMPTY)
            };
            if (0..4).any(has_outer_cells) {
                break;
            }
            let level = root.level - 1;
            root = Root { id: self.add_node(level, self.middle_quarters(quarters))?, level };
        }
        Ok(root)
    }
}

/// Copies a tree from an old table to a new one, in one step for each node, however often that node recurs.
pub(crate) trait CopyTree {
    type Error;
    /// The level of the squares that [`Self::copy_leaf`] gets.
    const LEAF_LEVEL: u32;

    fn old_quarters(&self, old: NodeId) -> [NodeId; 4];

    /// Where the id of a node's copy is kept. It is [`EMPTY`] at first.
    fn new_id(&mut self, old: NodeId) -> &mut NodeId;

    fn copy_leaf(&mut self, old: NodeId) -> Result<NodeId, Self::Error>;

    /// Adds to the new table.
    fn add_node(&mut self, level: u32, quarters: [NodeId; 4]) -> Result<NodeId, Self::Error>;

    /// Returns the id of the copy. Each node is added after its quarters.
    fn copy(&mut self, old: NodeId, level: u32) -> Result<NodeId, Self::Error> {
        if old != EMPTY && *self.new_id(old) == EMPTY {
            *self.new_id(old) = if level == Self::LEAF_LEVEL {
                self.copy_leaf(old)?
            } else {
                let mut quarters = self.old_quarters(old);
                for quarter in &mut quarters {
                    *quarter = self.copy(*quarter, level - 1)?;
                }
                self.add_node(level, quarters)?
            };
        }
        Ok(*self.new_id(old))
    }
}
