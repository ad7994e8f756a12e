//! The slabs of the infinite plane, held as runs. Only places with live cells get a core.

use std::{
    collections::{BTreeSet, VecDeque},
    sync::Mutex,
};

use super::{CoreSizes, Slabs, WHAT, area_of};
use crate::{
    Result,
    life::{
        model::{
            apgcode::Cell,
            cells::{Run, RunReader},
            runs::end_of,
            size::Rect,
        },
        objects::census::{area::Area, patch::CellPatch},
    },
    runtime::{compute::Compute, memory::Lease},
};

pub(in crate::life::objects::census) struct PlaneSlabs<'a> {
    reader: Mutex<Box<dyn RunReader + 'a>>,
    has_ended: bool,
    left: i64,
    cut: CoreSizes,
    /// The first row that no core has had.
    next_top: i64,
    runs: VecDeque<Run>,
    lease: Lease,
}

impl<'a> PlaneSlabs<'a> {
    pub fn new(reader: Box<dyn RunReader + 'a>, bounds: Rect, cut: CoreSizes, cx: &Compute) -> Self {
        let runs = VecDeque::new();
        let lease = cx.memory.empty_lease();
        Self { reader: reader.into(), has_ended: false, left: bounds.x, cut, next_top: bounds.y, runs, lease }
    }

    /// Reads until it holds a run of row `y` or below.
    fn read_to(&mut self, y: i64, cx: &Compute) -> Result<()> {
        while !self.has_ended && self.runs.back().is_none_or(|run| run.y < y) {
            cx.check()?;
            let runs = self.reader.get_mut().expect("nothing panics under this lock").read()?;
            self.has_ended = runs.is_empty();
            self.runs.extend(runs);
            self.lease.resize((self.runs.capacity() * size_of::<Run>()) as u64, WHAT)?;
        }
        Ok(())
    }
}

impl Slabs for PlaneSlabs<'_> {
    fn next(&mut self, cx: &Compute) -> Result<Vec<Rect>> {
        self.read_to(self.next_top, cx)?;
        let first = self.runs.partition_point(|run| run.y < self.next_top);
        let Some(top) = self.runs.get(first).map(|run| run.y) else { return Ok(vec![]) };
        let side = self.cut.side;
        let margin = i64::from(self.cut.margin_rows);
        self.next_top = top + side as i64;
        self.runs.drain(..self.runs.partition_point(|run| run.y < top - margin));
        self.read_to(self.next_top + margin, cx)?;
        self.runs.make_contiguous();
        let mut columns = BTreeSet::new();
        for run in self.runs.iter().filter(|run| (top..self.next_top).contains(&run.y)) {
            let [first, last] = [run.x, end_of(run) - 1].map(|x| x.abs_diff(self.left) / side);
            // The middle of a long run is oversized, as its ends are. Whatever else lies there brings its own core.
            columns.extend([first, last]);
        }
        Ok(columns
            .into_iter()
            .map(|column| Rect::new(self.left.wrapping_add_unsigned(column * side), top, side, side))
            .collect())
    }

    fn copy_cells(&self, core: Rect, margin: Cell, patch: &mut CellPatch) -> bool {
        let area = area_of(core).grown(margin.0, margin.1);
        let (left, right) = (core.x + i64::from(area.left), core.x + i64::from(area.right));
        let mut rest = self.runs.as_slices().0;
        let mut pieces = vec![];
        let mut occupied = Area::NONE;
        while let Some(y) = rest.first().map(|run| run.y).filter(|&y| y < core.y + i64::from(area.bottom)) {
            let (row, later) = rest.split_at(rest.partition_point(|run| run.y == y));
            let inside = &row
                [row.partition_point(|run| end_of(run) <= left)..row.partition_point(|run| run.x < right)];
            if let (Some(first), Some(last)) = (inside.first(), inside.last()) {
                let y = (y - core.y) as i32;
                occupied = occupied.with((y, (first.x.max(left) - core.x) as i32));
                occupied = occupied.with((y, (end_of(last).min(right) - 1 - core.x) as i32));
                pieces.push((y, inside));
            }
            rest = later;
        }
        if pieces.is_empty() {
            return false;
        }
        patch.reframe(occupied.grown(2, 2));
        patch.clear_all();
        for (y, runs) in pieces {
            for x in runs.iter().flat_map(|run| run.x.max(left)..end_of(run).min(right)) {
                patch.set((y, (x - core.x) as i32));
            }
        }
        true
    }
}
