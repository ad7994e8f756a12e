//! What the streams share while they advance one range of rows.

use std::ops::Range;

use rayon::prelude::*;

use super::{
    layout::{Panel, PanelLayout},
    plan::DensePlan,
};
use crate::{
    Result,
    life::{
        engine::{
            kernel::{AnyRule, Mask, Wrap},
            pass::{Pass, Surroundings, WriteRows},
        },
        model::{size::Size, topology::Seam},
    },
    runtime::compute::Compute,
    simd::Isa,
};

/// A panel, with what lies to the left and right of its cells.
pub(super) struct BorderedPanel {
    pub place: Panel,
    /// See [`Walls::columns`](crate::life::engine::kernel::Walls::columns).
    pub walls: Option<(Vec<usize>, Mask)>,
    pub wrap: Wrap,
}

impl BorderedPanel {
    pub fn new(layout: &PanelLayout, index: usize, isa: Isa) -> Self {
        let place = layout.panel(index);
        let mask_of = |columns: Range<u64>| {
            let in_strips = (0..layout.strips).map(|strip| place.columns(strip, columns.clone()));
            Mask::new(isa, place.vectors, in_strips)
        };
        let after_last = place.columns(0, 0..layout.width_cells).end;
        let (walls, wrap) = match layout.sides {
            Seam::Wall if after_last < 8 * place.pitch_bytes => {
                // A wall stands after a strip's last column, and another before the next strip's first.
                let mut vectors = vec![after_last % place.vectors];
                vectors.extend((layout.strips > 1).then_some(place.vectors - 1));
                (Some((vectors, mask_of(0..layout.width_cells))), Wrap::Never)
            }
            _ if !layout.wraps() => (None, Wrap::Never),
            _ if after_last == place.vectors * layout.lanes => (None, Wrap::Panel),
            _ => (None, Wrap::Strips { width_cells: after_last, first_cells: mask_of(0..1) }),
        };
        Self { place, walls, wrap }
    }
}

/// A panel's masks that depend on the range of rows.
pub(super) struct PassMasks {
    pub wall_rows: Vec<(i64, Mask)>,
    /// If anything is counted: the owned columns of all strips, and of all but the last, which may be shorter.
    pub owned: Option<[Mask; 2]>,
}

pub(super) struct DensePass<'a> {
    pub plan: &'a DensePlan,
    pub pass: &'a Pass<'a>,
    /// The circuit that each panel takes a copy of, unless the rule is B3/S23.
    pub any_rule: Option<AnyRule>,
    pub cx: &'a Compute,
    pub size: Size,
    pub rows: Range<u64>,
    pub strips: usize,
    pub strip_rows: u64,
    pub panels: &'a [BorderedPanel],
    pub masks: Vec<PassMasks>,
    /// See [`PanelCounter::places`](crate::life::engine::kernel::PanelCounter::places).
    pub places: Vec<Option<u32>>,
    pub source: &'a dyn Surroundings,
    pub sink: &'a WriteRows<'a>,
}

impl DensePass<'_> {
    pub fn first_row_of(&self, strip: usize) -> u64 {
        self.rows.start + strip as u64 * self.strip_rows
    }

    pub fn last_strip_rows(&self) -> u64 {
        self.rows.end - self.first_row_of(self.strips - 1)
    }

    /// See [`Walls::within`](crate::life::engine::kernel::Walls::within).
    pub fn rows_within_walls(&self) -> Range<i64> {
        match self.plan.request.topology.top_and_bottom() {
            Seam::Joined => i64::MIN..i64::MAX,
            Seam::Wall => {
                let top_wall = -1 - self.first_row_of(self.strips - 1) as i64;
                let bottom_wall = (self.size.height - self.first_row_of(0)) as i64;
                top_wall..bottom_wall + 1
            }
        }
    }

    /// Hands a `block` of rows to the sink. The threads that have shared its panels share the writing too.
    pub fn write(&self, first_row: u64, block: &[u8]) -> Result<()> {
        let helpers = self.plan.helpers();
        if helpers == 1 {
            return (self.sink)(first_row, block);
        }
        let row_bytes = self.plan.layout.row_bytes();
        let part_rows = (block.len() / row_bytes).div_ceil(helpers);
        let parts = block.par_chunks(part_rows * row_bytes).enumerate();
        parts.try_for_each(|(index, part)| (self.sink)(first_row + (index * part_rows) as u64, part))
    }

    pub fn masks_of(&self, panel: &Panel) -> PassMasks {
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
        PassMasks {
            wall_rows: wall_rows.filter(reached).map(|row| (row, inside(row))).collect(),
            owned: (!self.pass.samples.is_empty()).then(|| {
                [self.strips, self.strips - 1].map(|strips| mask(owned.clone(), &|strip| strip < strips))
            }),
        }
    }
}
