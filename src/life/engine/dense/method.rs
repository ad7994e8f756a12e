//! Carries out a [`DensePlan`]: advances a range of rows, on all its streams.

use std::ops::Range;

use rayon::prelude::*;

use super::{
    bands::Bands,
    plan::DensePlan,
    shared::{BorderedPanel, DensePass},
    stream::DenseStream,
};
use crate::{
    Result,
    life::{
        engine::{
            kernel::AnyRule,
            pass::{Pass, PassMethod, PassShape, Surroundings, Tally, WriteRows},
        },
        model::{rule::Rule, size::Size},
    },
    runtime::{compute::Compute, memory::Lease},
};

/// The buffers for one plan. They serve any number of passes.
pub(crate) struct Dense {
    plan: DensePlan,
    size: Size,
    panels: Vec<BorderedPanel>,
    streams: Vec<DenseStream>,
    _lease: Lease,
}

impl Dense {
    pub fn new(plan: DensePlan, size: Size, cx: &Compute) -> Result<Self> {
        let lease = cx.memory.lease(plan.memory_bytes(), "a pass over this board")?;
        let panels =
            (0..plan.panels()).map(|index| BorderedPanel::new(&plan.layout, index, cx.isa)).collect();
        let streams = (0..plan.streams).map(|_| DenseStream::new(&plan)).collect::<Result<_>>()?;
        Ok(Self { plan, size, panels, streams, _lease: lease })
    }
}

impl PassMethod for Dense {
    fn shape(&self) -> PassShape {
        let DensePlan { depth, slab_rows, layout, request, .. } = self.plan;
        PassShape {
            depth,
            row_bytes: layout.row_bytes(),
            slab_rows,
            lead_rows: request.ends.lead_rows(depth),
        }
    }

    fn advance(
        &mut self,
        rows: Range<u64>,
        pass: &Pass,
        source: &dyn Surroundings,
        sink: &WriteRows,
        cx: &Compute,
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
        let mut shared = DensePass {
            plan,
            pass,
            any_rule: (pass.rule != Rule::LIFE && plan.depth > 0).then(|| AnyRule::of(pass.rule, cx.isa)),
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
        shared.masks = panels.iter().map(|panel| shared.masks_of(&panel.place)).collect();

        let bands = Bands::new(strip_rows, streams.len(), plan.depth);
        let run = |(number, stream): (usize, &mut DenseStream)| {
            stream.run(number, &bands, &shared).inspect_err(|_| bands.abandon())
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
