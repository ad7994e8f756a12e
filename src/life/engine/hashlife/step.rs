//! The recursion that finds a node's future.
//!
//! One node at a time, it would mostly wait for memory. Nodes of one level do not depend on each other, so it takes them
//! in *batches*, and makes each step for a whole batch before the next. Their misses in the cache then overlap.
//!
//! It uses one thread. Most patterns have only a few dozen new nodes of a level at a time, which is too few to share.

use std::ops::Range;

use super::{
    Halt, StopCheck,
    tables::{HashedNodes, Horizon, UNKNOWN},
};
use crate::{
    life::{
        engine::kernel::{AnyRule, StepSquare},
        model::quadtree::{BITMAP_LEVEL, EMPTY, NodeId, NodeTable, Root},
    },
    simd::prefetch_one,
};

/// The most nodes in a batch. The recursion holds 40 bytes for each, at each level.
const BATCH: usize = 128;
/// The future of a node that is in a batch. It keeps the node from being put there twice.
const PENDING: NodeId = UNKNOWN - 1;

/// A step of 2^`exponent` generations.
pub(super) struct Leap<'a, 'b> {
    pub tables: &'a mut HashedNodes,
    pub any_rule: Option<&'a mut AnyRule>,
    pub exponent: u32,
    pub stop: &'a mut StopCheck<'b>,
    /// Called with the fraction of the leap that is done.
    pub on_progress: &'a dyn Fn(f64),
}

impl Leap<'_, '_> {
    pub fn make(self, root: Root) -> Result<Root, Halt> {
        // The middle must hold all that the cells can reach.
        let root = self.tables.grown(root, (root.level + 2).max(self.exponent + 3))?;
        // Empty space stays empty.
        self.tables.nodes.get_mut(EMPTY).set_future(Horizon::Nearer(self.exponent), EMPTY);
        let mut recursion = Recursion { leap: self, squares: vec![] };
        let mut ids = [root.id];
        recursion.replace_by_futures(&mut ids, root.level, 0.0..1.0)?;
        recursion.leap.tables.smallest_root(Root { id: ids[0], level: root.level - 1 })
    }
}

/// Each call gets the `progress` of the leap at its start and at its end. That is a guess, which assumes that all nodes of
/// a level take the same time.
struct Recursion<'a, 'b> {
    leap: Leap<'a, 'b>,
    /// The quarters of the nodes that are looked up next.
    squares: Vec<[NodeId; 4]>,
}

impl Recursion<'_, '_> {
    /// A future is the middle of a node after the whole leap, or after as many generations as its level allows.
    fn horizon(&self, level: u32) -> Horizon {
        if self.leap.exponent >= level - 2 { Horizon::Farthest } else { Horizon::Nearer(self.leap.exponent) }
    }

    fn replace_by_futures(
        &mut self,
        ids: &mut [NodeId],
        level: u32,
        progress: Range<f64>,
    ) -> Result<(), Halt> {
        let horizon = self.horizon(level);
        let progress_at =
            |done: usize| progress.start + (progress.end - progress.start) * done as f64 / ids.len() as f64;
        let (mut seen, mut batch) = (0, Vec::with_capacity(BATCH.min(ids.len())));
        while seen < ids.len() {
            let first = seen;
            batch.clear();
            let nodes = self.leap.tables.nodes.items_mut();
            while seen < ids.len() && batch.len() < BATCH {
                let node = &mut nodes[ids[seen] as usize];
                if node.future(horizon) == UNKNOWN {
                    node.set_future(horizon, PENDING);
                    batch.push(ids[seen]);
                }
                seen += 1;
            }
            if !batch.is_empty() {
                self.work_out(&batch, level, progress_at(first)..progress_at(seen))?;
            }
        }
        let nodes = self.leap.tables.nodes.items();
        for id in ids {
            *id = nodes[*id as usize].future(horizon);
        }
        Ok(())
    }

    /// Finds and stores the futures of a `batch`. After a halt, none of them is left [`PENDING`].
    fn work_out(&mut self, batch: &[NodeId], level: u32, progress: Range<f64>) -> Result<(), Halt> {
        let outcome = self.futures_of(batch, level, progress);
        let horizon = self.horizon(level);
        let nodes = self.leap.tables.nodes.items_mut();
        for (index, &id) in batch.iter().enumerate() {
            nodes[id as usize]
                .set_future(horizon, outcome.as_ref().map_or(UNKNOWN, |futures| futures[index]));
        }
        outcome.map(drop)
    }

    fn futures_of(
        &mut self,
        batch: &[NodeId],
        level: u32,
        progress: Range<f64>,
    ) -> Result<Vec<NodeId>, Halt> {
        if self.leap.stop.tick_many(batch.len() as u32)? {
            (self.leap.on_progress)(progress.start);
        }
        if level - 1 == BITMAP_LEVEL {
            return batch.iter().map(|&id| self.future_of_leaves(id)).collect();
        }
        let mut parts = self.nine_parts_of(batch)?;
        let is_farthest = self.horizon(level) == Horizon::Farthest;
        let halfway = if is_farthest { progress.start.midpoint(progress.end) } else { progress.end };
        self.replace_by_futures(&mut parts, level - 1, progress.start..halfway)?;

        group_in_fours(&parts, &mut self.squares);
        let quarters = &mut parts[..4 * batch.len()];
        if is_farthest {
            self.leap.tables.join_all(&self.squares, quarters)?;
            self.replace_by_futures(quarters, level - 1, halfway..progress.end)?;
        } else {
            self.leap.tables.middles(&mut self.squares, level - 2, quarters)?;
        }
        let mut futures = vec![UNKNOWN; batch.len()];
        self.leap.tables.join_all(quarters.as_chunks().0, &mut futures)?;
        Ok(futures)
    }

    /// Finds nine overlapping parts of each node. The corners of all nodes come first, and then their other parts.
    ///
    /// ```text
    /// corner 0   other 0   corner 1
    /// other 1    other 2   other 3
    /// corner 2   other 4   corner 3
    /// ```
    fn nine_parts_of(&mut self, batch: &[NodeId]) -> Result<Vec<NodeId>, Halt> {
        let mut parts = vec![UNKNOWN; 9 * batch.len()];
        let (corners, others) = parts.split_at_mut(4 * batch.len());
        let corners = corners.as_chunks_mut::<4>().0;
        let nodes = self.leap.tables.nodes.items();
        for (&id, corners) in batch.iter().zip(&mut *corners) {
            *corners = nodes[id as usize].quarters;
            for &corner in &*corners {
                prefetch_one(&nodes[corner as usize]);
            }
        }
        let quarters_of = |id: NodeId| nodes[id as usize].quarters;
        self.squares.clear();
        for &[a, b, c, d] in &*corners {
            let [a, b, c, d] = [quarters_of(a), quarters_of(b), quarters_of(c), quarters_of(d)];
            self.squares.extend([
                [a[1], b[0], a[3], b[2]],
                [a[2], a[3], c[0], c[1]],
                [a[3], b[2], c[1], d[0]],
                [b[2], b[3], d[0], d[1]],
                [c[1], d[0], c[3], d[2]],
            ]);
        }
        self.leap.tables.join_all(&self.squares, others)?;
        Ok(parts)
    }

    fn future_of_leaves(&mut self, id: NodeId) -> Result<NodeId, Halt> {
        let Leap { tables, any_rule, exponent, stop, .. } = &mut self.leap;
        let cells = stop.cx.isa.run(StepSquare {
            quarters: tables.quarters(id).map(|leaf| tables.cells(leaf)),
            generations: 1 << (*exponent).min(BITMAP_LEVEL - 1),
            any_rule: any_rule.as_deref_mut(),
        });
        tables.leaf(&cells)
    }
}

/// Makes four overlapping `squares` of each node's [nine `parts`](Recursion::nine_parts_of).
fn group_in_fours(parts: &[NodeId], squares: &mut Vec<[NodeId; 4]>) {
    let (corners, others) = parts.split_at(parts.len() / 9 * 4);
    squares.clear();
    for (&[a, b, c, d], &[north, west, middle, east, south]) in
        corners.as_chunks().0.iter().zip(others.as_chunks().0)
    {
        squares.extend([
            [a, north, west, middle],
            [north, b, middle, east],
            [west, middle, c, south],
            [middle, east, south, d],
        ]);
    }
}
