//! Carries out a [`Plan`]: advances a range of rows, on all its streams.

use std::ops::Range;

use rayon::prelude::*;

use super::{
    bands::Bands,
    layout::Panel,
    plan::Plan,
    stream::Stream,
    sweep::{Sweep, WalledPanel},
};
use crate::{
    Result,
    context::Context,
    life::{
        Size,
        kernel::Mask,
        pass::{Method, Pass, Shape, Surroundings, Tally, WriteRows},
        topology::Seam,
    },
    memory::Lease,
};

/// The buffers for one plan. They serve any number of passes.
pub(crate) struct Dense {
    plan: Plan,
    size: Size,
    panels: Vec<WalledPanel>,
    streams: Vec<Stream>,
    _lease: Lease,
}

impl Dense {
    pub fn new(plan: Plan, size: Size, cx: &Context) -> Result<Self> {
        let lease = cx.memory.lease(plan.memory_bytes(), "a pass over this board")?;
        let walled = |place: Panel| {
            let inside = || (0..plan.layout.strips).map(|strip| place.columns(strip, 0..size.width));
            // The cell after the last column, and the one before the next strip's first.
            let (after, pitch_cells) = (place.columns(0, 0..size.width).end, 8 * place.pitch_bytes);
            let mut vectors = vec![after % place.vectors];
            vectors.extend((plan.layout.strips > 1).then_some(place.vectors - 1));
            let walled = match plan.layout.sides {
                Seam::Wall => after < pitch_cells,
                Seam::Joined => false,
            };
            WalledPanel {
                walls: walled.then(|| (vectors, Mask::new(cx.isa, place.vectors, inside()))),
                place,
            }
        };
        let panels = (0..plan.panels()).map(|index| walled(plan.layout.panel(index))).collect();
        let streams = (0..plan.streams).map(|_| Stream::new(&plan)).collect::<Result<_>>()?;
        Ok(Self { plan, size, panels, streams, _lease: lease })
    }
}

impl Method for Dense {
    fn shape(&self) -> Shape {
        let Plan { depth, slab_rows, layout, request, .. } = self.plan;
        Shape { depth, row_bytes: layout.row_bytes(), slab_rows, lead_rows: request.ends.lead_rows(depth) }
    }

    fn advance(
        &mut self,
        rows: Range<u64>,
        pass: &Pass,
        source: &dyn Surroundings,
        sink: &WriteRows,
        cx: &Context,
    ) -> Result<Tally> {
        let mut tally = Tally::new(pass.samples.len());
        if rows.is_empty() || self.size.is_empty() {
            return Ok(tally);
        }
        let Self { plan, size, panels, streams, .. } = self;
        let strip_rows = (rows.end - rows.start).div_ceil(plan.layout.strips as u64);
        let strips = (rows.end - rows.start).div_ceil(strip_rows) as usize;
        let mut places = vec![None; plan.depth as usize + 1];
        for (&generation, place) in pass.samples.iter().zip(0..) {
            places[generation as usize] = Some(place);
        }
        let mut sweep = Sweep {
            plan,
            pass,
            cx,
            size: *size,
            rows,
            strips,
            strip_rows,
            panels,
            masks: vec![],
            places,
            source,
            sink,
        };
        sweep.masks = panels.iter().map(|panel| sweep.masks_of(&panel.place)).collect();

        let bands = Bands::new(strip_rows, streams.len(), plan.depth);
        let run = |(number, stream): (usize, &mut Stream)| {
            stream.run(number, &bands, &sweep).inspect_err(|_| bands.abandon())
        };
        let tallies: Result<Vec<_>> = if streams.len() == 1 && !plan.shares_panels {
            streams.iter_mut().enumerate().map(run).collect()
        } else {
            cx.pool.install(|| streams.par_iter_mut().enumerate().with_max_len(1).map(run).collect())
        };
        for part in tallies? {
            tally.merge(&part);
        }
        Ok(tally)
    }
}
