//! The recursion that finds a node's future.

use super::{
    Halt, Watch,
    store::{EMPTY, Id, LEAF_LEVEL, Root, Store, UNKNOWN},
};
use crate::life::{
    kernel::{AnyRule, StepSquare},
    quadtree::MOST_LEVEL,
};

/// A root is padded by two levels, or to three above the exponent.
const LEVELS: usize = MOST_LEVEL as usize + 3;
/// A node's future takes those of nine overlapping parts, and then of four.
const PARTS: u8 = 13;

/// A step of 2^`exponent` generations.
pub(super) struct Leap<'a, 'b> {
    pub store: &'a mut Store,
    pub any_rule: Option<&'a mut AnyRule>,
    pub exponent: u32,
    pub watch: &'a mut Watch<'b>,
    /// This hears how far the leap is, as a fraction.
    pub on_progress: &'a dyn Fn(f64),
}

impl Leap<'_, '_> {
    pub fn make(self, root: Root) -> Result<Root, Halt> {
        // The middle must hold all that the cells can reach.
        let root = self.store.padded(root, (root.level + 2).max(self.exponent + 3))?;
        let mut recursion = Recursion { leap: self, root_level: root.level, parts_done: [0; LEVELS] };
        let id = recursion.future(root.id, root.level)?;
        recursion.leap.store.trimmed(Root { id, level: root.level - 1 })
    }
}

struct Recursion<'a, 'b> {
    leap: Leap<'a, 'b>,
    root_level: u32,
    /// How far the node of each level has come that is being worked out.
    parts_done: [u8; LEVELS],
}

impl Recursion<'_, '_> {
    /// The middle of a node, by the whole leap on, or as far as its level allows.
    #[inline(always)]
    fn future(&mut self, id: Id, level: u32) -> Result<Id, Halt> {
        // Empty space has the node 0, whose futures are empty.
        let node = self.leap.store.nodes.get(id);
        let exponent = self.leap.exponent;
        let known = match exponent >= level - 2 || id == EMPTY {
            true => node.farthest,
            false if node.nearer_exponent == u64::from(exponent) => node.nearer,
            false => UNKNOWN,
        };
        if known == UNKNOWN { self.work_out(id, level) } else { Ok(known) }
    }

    fn work_out(&mut self, id: Id, level: u32) -> Result<Id, Halt> {
        if self.leap.watch.tick()? {
            (self.leap.on_progress)(self.fraction_done(level));
        }
        let quarters = self.leap.store.quarters(id);
        let future = match level - 1 {
            LEAF_LEVEL => self.future_of_leaves(quarters)?,
            _ => self.future_of_nodes(quarters, level)?,
        };
        let node = self.leap.store.nodes.get_mut(id);
        if self.leap.exponent >= level - 2 {
            node.farthest = future;
        } else {
            node.nearer = future;
            node.nearer_exponent = self.leap.exponent.into();
        }
        Ok(future)
    }

    fn future_of_leaves(&mut self, quarters: [Id; 4]) -> Result<Id, Halt> {
        let Leap { store, any_rule, exponent, watch, .. } = &mut self.leap;
        let cells = watch.cx.isa.run(StepSquare {
            quarters: quarters.map(|leaf| store.cells(leaf)),
            generations: 1 << (*exponent).min(LEAF_LEVEL - 1),
            any_rule: any_rule.as_deref_mut(),
        });
        store.leaf(&cells)
    }

    fn future_of_nodes(&mut self, quarters: [Id; 4], level: u32) -> Result<Id, Halt> {
        let [north_west, north_east, south_west, south_east] = quarters;
        let [a, b, c, d] = quarters.map(|quarter| self.leap.store.quarters(quarter));
        let [north, west, middle, east, south] = self.leap.store.join_each([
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
            four = self.leap.store.join_each(overlapping)?;
            self.replace_by_futures(&mut four, level)?;
        } else {
            for (quarter, parts) in four.iter_mut().zip(overlapping) {
                *quarter = self.leap.store.middle(parts, level - 2)?;
            }
        }
        self.leap.store.join(four)
    }

    /// The `parts` are of a node of this `level`.
    #[inline(always)]
    fn replace_by_futures(&mut self, parts: &mut [Id], level: u32) -> Result<(), Halt> {
        for part in parts {
            *part = self.future(*part, level - 1)?;
            self.parts_done[level as usize] += 1;
        }
        Ok(())
    }

    /// A guess, by which all parts of a node take the same time. The work has come down to this `level`.
    fn fraction_done(&self, level: u32) -> f64 {
        let above = &self.parts_done[level as usize + 1..=self.root_level as usize];
        above.iter().fold(0.0, |fraction, &done| (f64::from(done) + fraction) / f64::from(PARTS))
    }
}
