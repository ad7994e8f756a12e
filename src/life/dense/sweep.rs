//! What the streams share while they advance one range of rows.

use std::ops::Range;

use super::{layout::Panel, plan::Plan};
use crate::{
    context::Context,
    life::{
        Size,
        kernel::Mask,
        pass::{Pass, Surroundings, WriteRows},
        topology::Seam,
    },
};

pub(super) struct WalledPanel {
    pub place: Panel,
    /// See [`Walls::columns`](crate::life::kernel::Walls::columns).
    pub walls: Option<(Vec<usize>, Mask)>,
}

/// A panel's masks that depend on the range of rows.
pub(super) struct SweepMasks {
    pub wall_rows: Vec<(i64, Mask)>,
    /// If anything is counted: the owned columns of all strips, and of all but the last, which may be shorter.
    pub owned: Option<[Mask; 2]>,
}

pub(super) struct Sweep<'a> {
    pub plan: &'a Plan,
    pub pass: &'a Pass<'a>,
    pub cx: &'a Context,
    pub size: Size,
    pub rows: Range<u64>,
    pub strips: usize,
    pub strip_rows: u64,
    pub panels: &'a [WalledPanel],
    pub masks: Vec<SweepMasks>,
    /// See [`Counter::places`](crate::life::kernel::Counter::places).
    pub places: Vec<Option<u32>>,
    pub source: &'a dyn Surroundings,
    pub sink: &'a WriteRows<'a>,
}

impl Sweep<'_> {
    pub fn first_row_of(&self, strip: usize) -> u64 {
        self.rows.start + strip as u64 * self.strip_rows
    }

    pub fn last_strip_rows(&self) -> u64 {
        self.rows.end - self.first_row_of(self.strips - 1)
    }

    pub fn masks_of(&self, panel: &Panel) -> SweepMasks {
        let mask = |columns: Range<u64>, keep: &dyn Fn(usize) -> bool| {
            let strips = (0..self.strips).filter(|&strip| keep(strip));
            Mask::new(self.cx.isa, panel.vectors, strips.map(|strip| panel.columns(strip, columns.clone())))
        };
        let (depth, height) = (self.plan.depth as i64, self.size.height as i64);
        let first_rows = (0..self.strips).map(|strip| self.first_row_of(strip) as i64);
        let wall_rows = first_rows.flat_map(|first_row| [-1 - first_row, height - first_row]);
        let reached = |row: &i64| match self.plan.request.topology.top_and_bottom() {
            Seam::Wall => (-depth..self.strip_rows as i64 + depth).contains(row),
            Seam::Joined => false,
        };
        let inside = |row: i64| {
            mask(0..self.size.width, &|strip| (0..height).contains(&(self.first_row_of(strip) as i64 + row)))
        };
        let owned = 8 * panel.owned.start as u64..self.size.width.min(8 * panel.owned.end as u64);
        SweepMasks {
            wall_rows: wall_rows.filter(reached).map(|row| (row, inside(row))).collect(),
            owned: (!self.pass.samples.is_empty()).then(|| {
                [self.strips, self.strips - 1].map(|strips| mask(owned.clone(), &|strip| strip < strips))
            }),
        }
    }
}
