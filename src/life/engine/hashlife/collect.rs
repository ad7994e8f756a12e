//! Garbage collection. It comes between steps, so the root is all that must stay.

use super::tables::{HashedNode, HashedNodes, LEAF_BIT, UNKNOWN};
use crate::life::model::quadtree::{EMPTY, NodeId, Root};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Futures {
    Kept,
    Forgotten,
}

/// A number for each node and leaf, which is 0 at first.
pub(super) struct NodeMarks {
    nodes: Vec<u32>,
    leaves: Vec<u32>,
}

impl NodeMarks {
    pub fn new(tables: &HashedNodes) -> Self {
        Self { nodes: vec![0; tables.nodes.len()], leaves: vec![0; tables.leaves.len()] }
    }

    /// NodeMarks all that `root` leads to.
    pub fn reached_from(root: Root, futures: Futures, tables: &HashedNodes) -> Self {
        let mut marks = Self::new(tables);
        marks.reach(root.id, futures, tables);
        marks
    }

    pub fn of(&mut self, id: NodeId) -> &mut u32 {
        let marks = if id & LEAF_BIT == 0 { &mut self.nodes } else { &mut self.leaves };
        &mut marks[(id & !LEAF_BIT) as usize]
    }

    /// The number of marked nodes, and of marked leaves.
    pub fn counts(&self) -> [usize; 2] {
        [&self.nodes, &self.leaves].map(|marks| marks.iter().filter(|&&mark| mark != 0).count())
    }

    fn reach(&mut self, id: NodeId, futures: Futures, tables: &HashedNodes) {
        if id == EMPTY || id == UNKNOWN || std::mem::replace(self.of(id), 1) != 0 || id & LEAF_BIT != 0 {
            return;
        }
        let node = tables.nodes.get(id);
        for quarter in node.quarters {
            self.reach(quarter, futures, tables);
        }
        if futures == Futures::Kept {
            self.reach(node.farthest, futures, tables);
            self.reach(node.nearer, futures, tables);
        }
    }

    /// Numbers the marked ones of each kind, from 1 on.
    fn number(&mut self) {
        for marks in [&mut self.nodes, &mut self.leaves] {
            for (mark, number) in marks.iter_mut().filter(|mark| **mark != 0).zip(1..) {
                *mark = number;
            }
        }
    }

    fn new_id(&self, id: NodeId) -> NodeId {
        match id {
            UNKNOWN => UNKNOWN,
            ..LEAF_BIT => self.nodes[id as usize],
            LEAF_BIT.. => self.leaves[(id & !LEAF_BIT) as usize] | LEAF_BIT,
        }
    }
}

impl HashedNodes {
    /// Drops all that `root` does not lead to, and returns it with its new id. Futures are kept only if they leave half of
    /// each table free.
    pub fn collect(&mut self, root: Root, mut futures: Futures) -> Root {
        let mut marks = NodeMarks::reached_from(root, futures, self);
        let [nodes, leaves] = marks.counts();
        let is_crowded = nodes > self.nodes.capacity() / 2 || leaves > self.leaves.capacity() / 2;
        if futures == Futures::Kept && is_crowded {
            drop(marks);
            futures = Futures::Forgotten;
            marks = NodeMarks::reached_from(root, futures, self);
        }
        marks.number();
        self.leaves.retain(&marks.leaves, |leaf| leaf);
        self.nodes.retain(&marks.nodes, |node| {
            let quarters = node.quarters.map(|id| marks.new_id(id));
            match futures {
                Futures::Forgotten => HashedNode::of(quarters),
                Futures::Kept => HashedNode {
                    quarters,
                    farthest: marks.new_id(node.farthest),
                    nearer: marks.new_id(node.nearer),
                    ..node
                },
            }
        });
        Root { id: marks.new_id(root.id), ..root }
    }
}
