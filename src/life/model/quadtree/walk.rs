//! Lists the runs of a quadtree, in a few steps for each live leaf.

use std::sync::Arc;

use super::{LEAF_LEVEL, MOST_LEVEL, Nodes, Tree};
use crate::{
    Error, Message, Result, Setting,
    life::model::{
        cells::{Run, RunReader},
        runs::{BATCH_RUNS, BUFFER_BYTES, Kept, MOST_LISTED_CELLS, end_of},
    },
    runtime::{
        compute::Compute,
        display,
        memory::{Lease, Share},
        message::message,
    },
};

const PLACED_BYTES: u64 = size_of::<(i64, u32)>() as u64;

impl Tree {
    pub fn check_listable(&self) -> Result<()> {
        if self.population() > MOST_LISTED_CELLS {
            let population = display::count(self.population());
            let refusal =
                Error::limit(format!("{population} live cells pass the limit of 2^36 that can be listed"));
            return Err(refusal.and(
                message!("such a pattern runs only in HashLife, and is written only as macrocell (.mc)").and(
                    message!(
                        "for another format, ",
                        Message::any_of([
                            Message::from("a census"),
                            Setting::UntilSettled.into(),
                            Setting::Diff.into(),
                            Setting::Paste.into()
                        ]),
                        ", cut out a part with ",
                        Setting::ConvertCrop
                    ),
                ),
            ));
        }
        Ok(())
    }
}

impl Kept for Tree {
    fn reader(&self, cx: &Compute) -> Result<Box<dyn RunReader>> {
        self.check_listable()?;
        let strip = NodeStrip { level: self.level(), y: self.corner[1], start: 0, step: 0 };
        // A bounded board's engine takes all the memory that is left, so the strips are leased now: two nodes
        // for each column of leaves, and room to halve the last.
        let columns =
            self.occupancy.bounds().map_or(0, |bounds| bounds.width / 8 + u64::from(2 * MOST_LEVEL));
        let strip_bytes = columns.saturating_mul(3 * PLACED_BYTES).min(cx.memory.share(Share::QuadtreeWalk));
        Ok(Box::new(Walk {
            lease: cx.memory.lease(BUFFER_BYTES + strip_bytes, "reading a pattern")?,
            nodes: self.nodes.clone(),
            strips: if self.population() > 0 { vec![strip] } else { vec![] },
            placed: vec![(self.corner[0], self.root())],
            next_leaf: 0,
            runs: vec![],
            open: None,
            cx: cx.clone(),
        }))
    }
}

/// The live nodes of one level that lie side by side: `placed[start..]`, up to the next strip's start.
struct NodeStrip {
    level: u32,
    y: i64,
    start: usize,
    /// The half, or in a strip of leaves the row, that comes next.
    step: u32,
}

/// Goes down the plane. Each strip on the stack is a half of the one before.
struct Walk {
    nodes: Arc<Nodes>,
    strips: Vec<NodeStrip>,
    /// The x and the number of each node.
    placed: Vec<(i64, u32)>,
    /// In a strip of leaves, how many have given their row.
    next_leaf: usize,
    runs: Vec<Run>,
    /// The last run, which the next leaf may lengthen.
    open: Option<Run>,
    lease: Lease,
    cx: Compute,
}

impl Walk {
    /// Stacks the upper (0) or lower (1) half of the strip that starts at `start`.
    fn halve(&mut self, level: u32, y: i64, start: usize, half: u32) -> Result<()> {
        let end = self.placed.len();
        let side = 1u64 << (level - 1);
        let most_bytes = BUFFER_BYTES + (end + 2 * (end - start)) as u64 * PLACED_BYTES;
        if most_bytes > self.lease.bytes() {
            self.lease.resize(most_bytes, "a row of this macrocell pattern")?;
        }
        for at in start..end {
            let (x, id) = self.placed[at];
            let quarters = &self.nodes.parts[id as usize][2 * half as usize..];
            let both = [(x, quarters[0]), (x.wrapping_add_unsigned(side), quarters[1])];
            self.placed.extend(both.into_iter().filter(|&(_, id)| id != 0));
        }
        if self.placed.len() > end {
            let y = y.wrapping_add_unsigned(u64::from(half) * side);
            self.strips.push(NodeStrip { level: level - 1, y, start: end, step: 0 });
        }
        Ok(())
    }

    /// Adds the runs of one row of some of the leaves from `start` on, and says if it has reached the last.
    fn trace(&mut self, y: i64, start: usize, row: u32) -> bool {
        let leaves = &self.placed[start + self.next_leaf..];
        for &(left, id) in leaves.iter().take(BATCH_RUNS / 4) {
            let mut cells = (self.nodes.cells(id) >> (8 * row) & 0xff) as u32;
            while cells != 0 {
                let dead = cells.trailing_zeros();
                let alive = (cells >> dead).trailing_ones();
                cells &= !0 << (dead + alive);
                let run = Run { y: y + i64::from(row), x: left + i64::from(dead), len: alive.into() };
                match &mut self.open {
                    Some(open) if open.y == run.y && end_of(open) == run.x => open.len += run.len,
                    open => self.runs.extend(open.replace(run)),
                }
            }
        }
        self.next_leaf = if leaves.len() > BATCH_RUNS / 4 { self.next_leaf + BATCH_RUNS / 4 } else { 0 };
        self.next_leaf == 0
    }
}

impl RunReader for Walk {
    fn read(&mut self) -> Result<&[Run]> {
        self.runs.clear();
        while self.runs.len() < BATCH_RUNS {
            let Some(&NodeStrip { level, y, start, step }) = self.strips.last() else {
                self.runs.extend(self.open.take());
                break;
            };
            let top = self.strips.len() - 1;
            if step == if level > LEAF_LEVEL { 2 } else { 8 } {
                self.cx.check()?;
                self.strips.pop();
                self.placed.truncate(start);
            } else if level > LEAF_LEVEL {
                self.strips[top].step += 1;
                self.halve(level, y, start, step)?;
            } else if self.trace(y, start, step) {
                self.strips[top].step += 1;
            }
        }
        Ok(&self.runs)
    }
}
