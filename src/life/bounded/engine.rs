//! A bounded board as an [`Engine`].

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use super::{board::Bounded, choice::Course, resident::Resident, sweep::Target};
use crate::{
    Result,
    context::Context,
    life::{
        Size,
        board::Meta,
        cells::{Board, Cells, RowSource, Source},
        engine::{Engine, Findings, Recurrence, Samples, ScratchNeed, Step},
        format::pbm,
        outlet::Outlet,
        pass::{Ends, SlabSink},
    },
    memory::Share,
};

impl Bounded {
    /// A copy, which shares the cells until one of the two moves on.
    pub fn share(&mut self, cx: &Context) -> Result<Self> {
        self.rows(cx)?;
        Ok(Self { place: self.place.share(), passes: self.passes.for_copy(), resident: None, ..*self })
    }

    /// The board as it is now.
    pub fn rows(&mut self, cx: &Context) -> Result<(Size, Arc<dyn RowSource>)> {
        self.leave_stream(cx)?;
        self.make_way(cx);
        Ok((self.size, self.place.rows()))
    }

    /// Frees large buffers, since whoever reads the board may need their memory. Small ones stay for the next pass.
    fn make_way(&mut self, cx: &Context) {
        let idle_bytes = cx.memory.share(Share::IdleEngine);
        // Ranks must all prepare their next pass, or none.
        if self.passes.leased_bytes() > idle_bytes || cx.team.is_shared() {
            self.passes.release();
        }
        self.resident.take_if(|resident| resident.lease.bytes() > 4 * idle_bytes);
    }
}

impl Engine for Bounded {
    fn meta(&self) -> Meta {
        self.meta
    }

    fn size(&self) -> Option<Size> {
        Some(self.size)
    }

    fn pass(&mut self, mut step: Step, cx: &Context) -> Result<Samples> {
        let generation = self.meta.generation;
        if let Some(skipped) = self.passes.chooser.skippable(&step) {
            self.meta.generation += skipped;
            (step.on_progress)(1.0, skipped);
            return Ok(vec![]);
        }
        let (depth, counts) = if self.meta.topology.joins_far_rows() && step.left > 0 {
            self.advance_stitched(&step, cx)?
        } else {
            match self.next_course(&step, cx)? {
                Course::Resident(most) => self.advance_resident(most, &step, cx)?,
                course => self.advance(course, &mut step, cx)?,
            }
        };
        self.meta.generation += depth;
        Ok(step.dated(generation, counts))
    }

    fn board(&mut self, cx: &Context) -> Result<Board<'_>> {
        let (size, rows) = self.rows(cx)?;
        Ok(Board { meta: self.meta, cells: Cells::Bounded(size, Source::Anywhere(rows)) })
    }

    fn write(&mut self, outlet: &mut Outlet, cx: &Context) -> Result<()> {
        let step = Step::plain(0, &[]);
        self.make_way(cx);
        self.prepare_for(outlet, Course::Dense(0), &step, cx)?;
        self.sweep_to(outlet, 0, &step, cx).map(drop)
    }

    /// This is the checksum that the board has as a native file.
    fn fingerprint(&mut self, cx: &Context) -> Result<u64> {
        let header = pbm::Header::new(self.size, self.meta);
        let share = AtomicU64::new(0);
        let add = |first_row, rows: &[u8]| {
            share.fetch_xor(header.share_of_rows(first_row, rows), Ordering::Relaxed);
            Ok(())
        };
        let step = Step::plain(0, &[]);
        self.prepare(Course::Dense(0), &step, Ends::default(), cx)?;
        self.sweep(0, &step, Target::Store(SlabSink::Anywhere(&add)), cx)?;
        Ok(header.checksum_with(cx.team.xor(share.into_inner())?))
    }

    fn try_clone(&mut self, cx: &Context) -> Result<Box<dyn Engine>> {
        Ok(Box::new(self.share(cx)?))
    }

    fn findings(&self, cx: &Context) -> Findings {
        let mut findings = self.passes.findings(self.meta.generation, cx);
        if let Some(Resident { field, .. }) = &self.resident {
            findings.population = Some(field.population());
            if findings.recurrence == Recurrence::Unknown && field.is_watching() {
                findings.recurrence = Recurrence::Watched;
            }
        }
        findings
    }

    fn go_on_from(&mut self, board: Board<'static>, cx: &Context) {
        if let Cells::Bounded(_, source) = board.cells {
            self.place.hold(source, cx);
        }
    }

    fn scratch_need(&mut self, generations: u64, cx: &Context) -> Result<Option<ScratchNeed>> {
        if self.size.is_empty() || self.meta.topology.joins_far_rows() {
            return Ok(Some(ScratchNeed { copies: 0, copy_bytes: 0 }));
        }
        let step = Step::plain(generations, &[]);
        let situation = self.situation(&step, cx);
        let depth = self.passes.chooser.dense_depth(&situation, &step, cx)?;
        let leaves_stream = self.must_leave_stream(depth) || self.stores_stream(&situation, generations);
        let waits = generations.div_ceil(depth.max(1)).saturating_sub(1) + u64::from(leaves_stream);
        let copies = self.place.copies_on_disk(waits.min(2), self.passes.free_bytes(cx), cx);
        Ok(Some(ScratchNeed { copies, copy_bytes: self.place.band_bytes(cx) }))
    }
}
