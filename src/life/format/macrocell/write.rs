//! Builds a quadtree from runs, from the top of the plane down, and writes each node as it is finished.

use std::{collections::HashMap, io::Write};

use crate::{
    Error, Result,
    context::Context,
    io::Output,
    life::{
        Rect,
        board::Meta,
        cells::Run,
        quadtree::{LEAF_LEVEL, MOST_LEVEL, NODES},
        rule::Suffix,
        runs::RunWriter,
    },
    memory::Lease,
};

/// Once this many nodes are known they are forgotten, and written again if they recur. The number is fixed
/// so that the file does not depend on `--memory`.
const MOST_KNOWN: usize = 7 << 14;
/// A known node's share of a table that is 7/8 full.
const KNOWN_BYTES: usize = 24;
const LEAST_PIECES: usize = 1024;

/// A column of nodes, and a node's number or a leaf's cells.
type Placed = (u64, u64);

/// Nodes of one level that lie side by side. Rows and columns count nodes, from the root's corner.
#[derive(Default)]
struct Strip {
    row: u64,
    nodes: Vec<Placed>,
}

pub(crate) struct Writer {
    output: Output,
    root_level: u32,
    /// The rows of cells, in pieces of leaves, of the strip of leaves being read.
    pieces: Strip,
    /// By level: a strip that waits for the one below it.
    waiting: Vec<Strip>,
    /// Numbers by quarters. A leaf's key is its cells and a mark.
    known: HashMap<[u32; 4], u32>,
    table_bytes: usize,
    written: u32,
    /// The room for `pieces`, which are merged when they fill it.
    most_pieces: usize,
    lease: Lease,
    cx: Context,
}

impl Writer {
    /// All runs will lie within `frame`.
    pub fn new(mut output: Output, meta: &Meta, suffix: Suffix, frame: Rect, cx: &Context) -> Result<Self> {
        let version = env!("CARGO_PKG_VERSION");
        let head = format!("[M2] (gigalife {version})\n#R {}{suffix}\n#G {}\n", meta.rule, meta.generation);
        output.put(head.as_bytes())?;
        let (left, top) = (i128::from(frame.x), i128::from(frame.y) - 1);
        let reach = (-left).max(-top).max(left + i128::from(frame.width)).max(top + i128::from(frame.height));
        // Golly takes no leaf as the root.
        let root_level =
            (LEAF_LEVEL + 1..MOST_LEVEL).find(|level| reach <= 1 << (level - 1)).unwrap_or(MOST_LEVEL);
        let leaves = (frame.width / 8 + 2).saturating_mul(frame.height / 8 + 2);
        let most_known =
            leaves.saturating_mul(2).saturating_add(4 * u64::from(MOST_LEVEL)).min(MOST_KNOWN as u64);
        let table_bytes = (2 * most_known as usize).min(MOST_KNOWN) * KNOWN_BYTES;
        // A bounded board's engine takes all the memory that is left, so its strips are leased now.
        let strip_nodes = suffix.size.map_or(0, |size| 8 * (size.width / 8 + 2) + 4 * u64::from(MOST_LEVEL));
        let strip_bytes = (strip_nodes + LEAST_PIECES as u64) * size_of::<Placed>() as u64;
        Ok(Self {
            lease: cx.memory.lease(table_bytes as u64 + strip_bytes, NODES)?,
            output,
            root_level,
            pieces: Strip::default(),
            waiting: (0..=root_level).map(|_| Strip::default()).collect(),
            known: HashMap::with_capacity(most_known as usize),
            table_bytes,
            written: 0,
            most_pieces: LEAST_PIECES,
            cx: cx.clone(),
        })
    }

    /// Leases for all that is held, and for `more` nodes with their parents.
    fn make_room(&mut self, more: usize) -> Result<()> {
        let waiting: usize = self.waiting.iter().map(|strip| strip.nodes.len()).sum();
        let bytes = self.table_bytes + (self.most_pieces + waiting + 2 * more) * size_of::<Placed>();
        self.lease.resize(self.lease.bytes().max(bytes as u64), NODES)
    }

    /// Leaves one piece for each leaf, from left to right.
    fn merge_pieces(&mut self) {
        self.pieces.nodes.sort_unstable_by_key(|&(column, _)| column);
        self.pieces.nodes.dedup_by(|next, kept| {
            kept.1 |= if next.0 == kept.0 { next.1 } else { 0 };
            next.0 == kept.0
        });
    }

    fn add_piece(&mut self, column: u64, cells: u64) -> Result<()> {
        match self.pieces.nodes.last_mut() {
            Some(last) if last.0 == column => last.1 |= cells,
            _ => {
                if self.pieces.nodes.len() == self.most_pieces {
                    self.cx.check()?;
                    self.merge_pieces();
                    self.most_pieces = self.most_pieces.max(2 * self.pieces.nodes.len());
                    self.make_room(0)?;
                }
                self.pieces.nodes.push((column, cells));
            }
        }
        Ok(())
    }

    /// The number of the node with this key, which `write` writes if it is new.
    fn number(
        &mut self,
        key: [u32; 4],
        write: impl FnOnce(&mut Output) -> std::io::Result<()>,
    ) -> Result<u64> {
        if let Some(&id) = self.known.get(&key) {
            return Ok(id.into());
        } else if self.known.len() == MOST_KNOWN {
            self.known.clear();
        }
        if self.written == u32::MAX - 1 {
            return Err(Error::limit(format!("{NODES} passes the limit of 2^32 nodes; write RLE instead")));
        }
        write(&mut self.output).map_err(|cause| self.output.error(cause))?;
        self.written += 1;
        self.known.insert(key, self.written);
        Ok(self.written.into())
    }

    /// Ends the strip of leaves, and every strip above it that does not reach down to the leaves of `next_row`.
    fn end_strips(&mut self, next_row: Option<u64>) -> Result<()> {
        self.cx.check()?;
        self.merge_pieces();
        let mut strip = std::mem::take(&mut self.pieces);
        for (_, node) in &mut strip.nodes {
            let cells = *node;
            *node =
                self.number([cells as u32, (cells >> 32) as u32, u32::MAX, 0], |out| write_leaf(out, cells))?;
        }
        for level in LEAF_LEVEL..self.root_level {
            if next_row.is_some_and(|row| row >> (level - LEAF_LEVEL) >> 1 == strip.row >> 1) {
                self.waiting[level as usize] = strip;
                break;
            }
            let other = std::mem::take(&mut self.waiting[level as usize]);
            if other.nodes.len() + strip.nodes.len() > 64 {
                self.make_room(other.nodes.len() + strip.nodes.len())?;
            }
            let halves = if strip.row.is_multiple_of(2) {
                [&strip.nodes[..], &[]]
            } else {
                [&other.nodes[..], &strip.nodes]
            };
            strip = Strip { row: strip.row >> 1, nodes: self.join(level + 1, halves)? };
        }
        Ok(())
    }

    /// The nodes of `level` that an upper and a lower strip make.
    fn join(&mut self, level: u32, mut halves: [&[Placed]; 2]) -> Result<Vec<Placed>> {
        let mut nodes = vec![];
        while let Some(column) = halves.iter().filter_map(|half| Some(half.first()?.0 >> 1)).min() {
            let mut quarters = [0; 4];
            for (half, pair) in halves.iter_mut().zip(quarters.chunks_mut(2)) {
                while let Some(&(at, id)) = half.first().filter(|(at, _)| at >> 1 == column) {
                    pair[at as usize % 2] = id as u32;
                    *half = &half[1..];
                }
            }
            let [a, b, c, d] = quarters;
            nodes.push((column, self.number(quarters, |out| writeln!(out, "{level} {a} {b} {c} {d}"))?));
        }
        Ok(nodes)
    }
}

fn write_leaf(output: &mut Output, mut cells: u64) -> std::io::Result<()> {
    let (mut line, mut len) = ([b'\n'; 73], 0);
    while cells != 0 {
        for x in 0..8 - (cells as u8).leading_zeros() {
            (line[len], len) = (b".*"[(cells >> x & 1) as usize], len + 1);
        }
        (line[len], len, cells) = (b'$', len + 1, cells >> 8);
    }
    output.write_all(&line[..=len])
}

impl RunWriter for Writer {
    fn write(&mut self, runs: &[Run]) -> Result<()> {
        let half = 1u64 << (self.root_level - 1);
        for run in runs {
            let (mut x, y) = (half.wrapping_add_signed(run.x), half.wrapping_add_signed(run.y - 1));
            if y / 8 != self.pieces.row && !self.pieces.nodes.is_empty() {
                self.end_strips(Some(y / 8))?;
            }
            self.pieces.row = y / 8;
            let end = x + run.len;
            while x < end {
                let len = (end - x).min(8 - x % 8);
                self.add_piece(x / 8, ((1 << len) - 1) << (8 * (y % 8) + x % 8))?;
                x += len;
            }
        }
        Ok(())
    }

    fn commit(mut self: Box<Self>) -> Result<()> {
        self.end_strips(None)?;
        self.output.commit()
    }
}
