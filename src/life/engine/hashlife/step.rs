//! The recursion that finds a node's future.

use super::{
    Halt, StopCheck,
    tables::{HashedNodes, UNKNOWN},
};
use crate::life::{
    engine::kernel::{AnyRule, StepSquare},
    model::quadtree::{BITMAP_LEVEL, EMPTY, MOST_LEVEL, NodeId, NodeTable, Root},
};

/// A root is grown by two levels, or to three above the exponent.
const LEVELS: usize = MOST_LEVEL as usize + 3;
/// A node's future takes those of nine overlapping parts, and then of four.
const PARTS: u8 = 13;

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
        let mut recursion = Recursion { leap: self, root_level: root.level, parts_done: [0; LEVELS] };
        let id = recursion.future(root.id, root.level)?;
        recursion.leap.tables.smallest_root(Root { id, level: root.level - 1 })
    }
}

struct Recursion<'a, 'b> {
    leap: Leap<'a, 'b>,
    root_level: u32,
    /// For each level, how many parts are done of the node that is being worked out there.
    parts_done: [u8; LEVELS],
}

impl Recursion<'_, '_> {
    /// The middle of a node after the whole leap, or after as many generations as its level allows if that is fewer.
    #[inline(always)]
    fn future(&mut self, id: NodeId, level: u32) -> Result<NodeId, Halt> {
        // Empty space has the node 0, whose futures are empty.
        let node = self.leap.tables.nodes.get(id);
        let exponent = self.leap.exponent;
        let known = match exponent >= level - 2 || id == EMPTY {
            true => node.farthest,
            false if node.nearer_exponent == u64::from(exponent) => node.nearer,
            false => UNKNOWN,
        };
        if known == UNKNOWN { self.work_out(id, level) } else { Ok(known) }
    }

    fn work_out(&mut self, id: NodeId, level: u32) -> Result<NodeId, Halt> {
        if self.leap.stop.tick()? {
            (self.leap.on_progress)(self.fraction_done(level));
        }
        let quarters = self.leap.tables.quarters(id);
        let future = match level - 1 {
            BITMAP_LEVEL => self.future_of_leaves(quarters)?,
            _ => self.future_of_nodes(quarters, level)?,
        };
        let node = self.leap.tables.nodes.get_mut(id);
        if self.leap.exponent >= level - 2 {
            node.farthest = future;
        } else {
            node.nearer = future;
            node.nearer_exponent = self.leap.exponent.into();
        }
        Ok(future)
    }

    fn future_of_leaves(&mut self, quarters: [NodeId; 4]) -> Result<NodeId, Halt> {
        let Leap { tables, any_rule, exponent, stop, .. } = &mut self.leap;
        let cells = stop.cx.isa.run(StepSquare {
            quarters: quarters.map(|leaf| tables.cells(leaf)),
            generations: 1 << (*exponent).min(BITMAP_LEVEL - 1),
            any_rule: any_rule.as_deref_mut(),
        });
        tables.leaf(&cells)
    }

    fn future_of_nodes(&mut self, quarters: [NodeId; 4], level: u32) -> Result<NodeId, Halt> {
        let [north_west, north_east, south_west, south_east] = quarters;
        let [a, b, c, d] = quarters.map(|quarter| self.leap.tables.quarters(quarter));
        let [north, west, middle, east, south] = self.leap.tables.join_each([
            [a[1], b[0], a[3], b[2]],
            [a[2], a[3], c[0], c[1]],
            [a[3], b[2], c[1], d[0]],
            [b[2], b[3], d[0], d[1]],
            [c[1], d[0], c[3], d[2]],
        ])?;
        let mut nine = [north_west, north, north_east, west, middle, east, south_west, south, south_east];
        self.parts_done[level as usize] = 0;
        self.replace_by_futures(&mut nine, level)?;
        let overlapping = [0, 1, 3, 4].map(|first| [0, 1, 3, 4].map(|offset| nine[first + offset]));
        let mut four = [EMPTY; 4];
        if self.leap.exponent >= level - 2 {
            four = self.leap.tables.join_each(overlapping)?;
            self.replace_by_futures(&mut four, level)?;
        } else {
            for (quarter, parts) in four.iter_mut().zip(overlapping) {
                *quarter = self.leap.tables.middle(parts, level - 2)?;
            }
        }
        self.leap.tables.join(four)
    }

    /// The `parts` are of a node of this `level`.
    #[inline(always)]
    fn replace_by_futures(&mut self, parts: &mut [NodeId], level: u32) -> Result<(), Halt> {
        for part in parts {
            *part = self.future(*part, level - 1)?;
            self.parts_done[level as usize] += 1;
        }
        Ok(())
    }

    /// A guess, which assumes that all parts of a node take the same time. The recursion is now at this `level`.
    fn fraction_done(&self, level: u32) -> f64 {
        let above = &self.parts_done[level as usize + 1..=self.root_level as usize];
        above.iter().fold(0.0, |fraction, &done| (f64::from(done) + fraction) / f64::from(PARTS))
    }
}
