//! Sets cells of a tree, in a step for each node and for each level above an edit.

use super::{
    CopyTree, EMPTY, LEAF_LEVEL, NODES, NodeId, NodeTable, Nodes, Root, Tree,
    geometry::{quarter_corner, root_corner},
};
use crate::{Error, Result, runtime::compute::Compute};

/// The x and y of a cell, and whether it lives.
type Edit = (i64, i64, bool);

impl Tree {
    /// The tree with these cells set. None is named twice, and all lie within the limit on coordinates.
    /// The root is above the leaves.
    pub fn edited(&self, mut edits: Vec<Edit>, cx: &Compute) -> Result<Self> {
        let holds = |level: u32, &(x, y, _): &Edit| {
            let [left, top] = root_corner(level);
            [i128::from(x) - left, i128::from(y) - top].iter().all(|place| (0..1 << level).contains(place))
        };
        let mut level = self.level();
        while !edits.iter().all(|edit| holds(level, edit)) {
            level += 1;
        }
        let (mut nodes, root) = self.nodes_in_use(cx)?;
        let root = nodes.grown(root, level)?;
        let root = nodes.edit(root.id, level, root_corner(level), &mut edits, cx)?;
        nodes.end_with(root)?;
        nodes.into_tree("the pattern", cx)
    }

    /// A copy without the nodes that earlier edits have replaced, so that those do not pile up.
    fn nodes_in_use(&self, cx: &Compute) -> Result<(Nodes, Root)> {
        let _lease = cx.memory.lease(4 * self.nodes.len() as u64, NODES)?;
        let mut copier =
            CopyNodes { old: &self.nodes, new: Nodes::new(cx), new_ids: vec![EMPTY; self.nodes.len()] };
        let id = copier.copy(self.root(), self.level())?;
        Ok((copier.new, Root { id, level: self.level() }))
    }
}

impl Nodes {
    /// Adds the edited form of a node, whose top-left cell is at `corner`. All of `edits` lie in it.
    fn edit(
        &mut self,
        id: NodeId,
        level: u32,
        corner: [i128; 2],
        mut edits: &mut [Edit],
        cx: &Compute,
    ) -> Result<NodeId> {
        if edits.is_empty() {
            return Ok(id);
        } else if level == LEAF_LEVEL {
            cx.check()?;
            let mut cells = self.cells(id);
            for &mut (x, y, alive) in edits {
                let bit = 1 << (8 * (i128::from(y) - corner[1]) + i128::from(x) - corner[0]);
                cells = if alive { cells | bit } else { cells & !bit };
            }
            return self.push_cells(level, cells);
        }
        let [centre_x, centre_y] = quarter_corner(corner, level, 3);
        let place_of = |&(x, y, _): &Edit| {
            usize::from(i128::from(x) >= centre_x) + 2 * usize::from(i128::from(y) >= centre_y)
        };
        edits.sort_unstable_by_key(place_of);
        let mut quarters = self.quarters(id);
        for (place, quarter) in quarters.iter_mut().enumerate() {
            let own;
            (own, edits) = edits.split_at_mut(edits.partition_point(|edit| place_of(edit) == place));
            *quarter = self.edit(*quarter, level - 1, quarter_corner(corner, level, place), own, cx)?;
        }
        self.add_node(level, quarters)
    }
}

struct CopyNodes<'a> {
    old: &'a Nodes,
    new: Nodes,
    new_ids: Vec<NodeId>,
}

impl CopyTree for CopyNodes<'_> {
    type Error = Error;
    const LEAF_LEVEL: u32 = LEAF_LEVEL;

    fn old_quarters(&self, old: NodeId) -> [NodeId; 4] {
        self.old.quarters(old)
    }

    fn new_id(&mut self, old: NodeId) -> &mut NodeId {
        &mut self.new_ids[old as usize]
    }

    fn copy_leaf(&mut self, old: NodeId) -> Result<NodeId> {
        self.new.push_cells(LEAF_LEVEL, self.old.cells(old))
    }

    fn add_node(&mut self, level: u32, quarters: [NodeId; 4]) -> Result<NodeId> {
        self.new.add_node(level, quarters)
    }
}
