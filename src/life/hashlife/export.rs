//! Turns a root into the quadtree that formats and pictures read.

use super::{
    collect::{Futures, Marks},
    store::{EMPTY, Id, LEAF_LEVEL, Root, Store},
};
use crate::{
    Result,
    context::Context,
    life::{
        kernel::Leaf,
        quadtree::{self, Nodes, Tree},
    },
};

/// The nodes of the tree that a leaf becomes at most.
const NODES_PER_LEAF: usize = 16 + 4 + 1;

/// Whether the tree of `root` can be made in so many bytes.
pub(super) fn fits(root: Root, store: &Store, most_bytes: u64) -> bool {
    let are_few = |[nodes, leaves]: [usize; 2]| {
        (nodes + NODES_PER_LEAF * leaves) as u64 * Nodes::PEAK_NODE_BYTES <= most_bytes
    };
    are_few([store.nodes.len(), store.leaves.len()])
        || are_few(Marks::reached_from(root, Futures::Forgotten, store).counts())
}

pub(super) fn tree_of(root: Root, store: &Store, cx: &Context) -> Result<Tree> {
    let mut export = Export { store, numbers: Marks::new(store), nodes: Nodes::new(cx) };
    export.square(root.id, root.level)?;
    export.nodes.into_tree("the pattern", cx)
}

struct Export<'a> {
    store: &'a Store,
    numbers: Marks,
    nodes: Nodes,
}

impl Export<'_> {
    fn square(&mut self, id: Id, level: u32) -> Result<u32> {
        if id == EMPTY || *self.numbers.of(id) != 0 {
            return Ok(*self.numbers.of(id));
        }
        let number = if level == LEAF_LEVEL {
            self.part_of_leaf(self.store.cells(id), [0, 0], level)?
        } else {
            let mut parts = self.store.quarters(id);
            for part in &mut parts {
                *part = self.square(*part, level - 1)?;
            }
            self.nodes.push(level, parts)?
        };
        *self.numbers.of(id) = number;
        Ok(number)
    }

    fn part_of_leaf(&mut self, leaf: &Leaf, [left, top]: [usize; 2], level: u32) -> Result<u32> {
        if level == quadtree::LEAF_LEVEL {
            let cells = u64::from_le_bytes(std::array::from_fn(|row| (leaf[top + row] >> left) as u8));
            return if cells == 0 { Ok(0) } else { self.nodes.push_cells(level, cells) };
        }
        let half = 1 << (level - 1);
        let mut parts = [0; 4];
        for (place, part) in parts.iter_mut().enumerate() {
            *part = self.part_of_leaf(leaf, [left + place % 2 * half, top + place / 2 * half], level - 1)?;
        }
        if parts == [0; 4] { Ok(0) } else { self.nodes.push(level, parts) }
    }
}
