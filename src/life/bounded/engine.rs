//! Joins the place where a board lies to the passes that advance it.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use super::{
    passes::{Passes, Tuning, Work},
    place::{Held, OldBoard, Place, Vacancy},
    ranks::{self, Halos},
    store::Store,
};
use crate::{
    Result,
    context::Context,
    life::{
        Size,
        board::{Counts, Meta},
        cells::{Board, Cells, RowReader, RowSource, Sink, Source},
        dense::Request,
        engine::{Engine, Samples, ScratchNeed, Step},
        format::pbm,
        outlet::Outlet,
        pass::{Ends, Patched, Slab, SlabSink, SlabSource, Surroundings, Tally, Wrapped},
    },
    memory::Share,
};

/// No writer takes more than this, whatever its share.
const MOST_WRITER_BYTES: u64 = 64 << 20;
/// The buffers of readers and writers that have no share.
const SMALL_BUFFERS_BYTES: u64 = 1 << 20;

pub(crate) struct Bounded {
    meta: Meta,
    size: Size,
    place: Place,
    passes: Passes,
}

/// Where a pass puts the board.
enum Target<'a> {
    Outlet(SlabSink<'a>),
    Store(SlabSink<'a>),
    /// The sink overwrites these rows, which are the board.
    Over(&'a dyn RowSource, SlabSink<'a>),
}

impl Bounded {
    pub fn new(
        meta: Meta,
        size: Size,
        source: Source,
        tuning: Tuning,
        old_board: OldBoard,
        cx: &Context,
    ) -> Self {
        let passes = Passes::new(size, &meta, tuning);
        let writer_bytes = cx.memory.share(Share::Writer).min(MOST_WRITER_BYTES);
        let working_bytes = passes.usual_bytes(cx) + writer_bytes + SMALL_BUFFERS_BYTES;
        Self { meta, size, place: Place::new(size, source, old_board, working_bytes, cx), passes }
    }

    fn next_depth(&mut self, step: &Step, cx: &Context) -> Result<u64> {
        let free_bytes = self.passes.free_bytes(cx);
        let held = self.place.copies_in_memory();
        let to_come = self.place.copies_fitting(free_bytes, cx).min(2 - held);
        let request = Request { on_disk: held + to_come == 0, ..self.passes.request(Ends::default(), cx) };
        let memory_bytes = free_bytes - to_come * self.place.band_bytes(cx);
        self.passes.depth(&request, self.meta.generation, step, memory_bytes, cx)
    }

    /// A torus reads its last rows first, which a stream cannot.
    fn must_leave_stream(&self, depth: u64) -> bool {
        self.place.is_stream() && self.meta.topology.top_and_bottom().wrapped(depth) > 0
    }

    /// Makes sure that the board can be read more than once.
    fn leave_stream(&mut self, cx: &Context) -> Result<()> {
        if self.place.is_stream() {
            self.pass(Step::plain(0, &[]), cx)?;
        }
        Ok(())
    }

    /// Prepares a pass of `depth`, and says how much of that fits.
    fn prepare(&mut self, depth: u64, step: &Step, mut ends: Ends, cx: &Context) -> Result<u64> {
        if self.size.is_empty() {
            return Ok(depth);
        }
        ends.ordered_source |= self.place.is_stream();
        ends.holds_halos |= cx.team.is_shared();
        let request = Request { counts: !step.samples.is_empty(), ..self.passes.request(ends, cx) };
        Ok(self.passes.prepare(request, depth, u64::MAX, cx)?.depth)
    }

    /// Starts `outlet` for the board of `depth` generations on, and prepares a pass into it.
    fn prepare_for(&mut self, outlet: &mut Outlet, depth: u64, step: &Step, cx: &Context) -> Result<u64> {
        if outlet.is_unstarted() {
            self.passes.release();
        }
        let ordered_sink = matches!(self.sink_of(outlet, depth, cx)?, Some(Sink::InOrder(_)));
        self.prepare(depth, step, Ends { ordered_sink, ..Ends::default() }, cx)
    }

    fn sink_of<'a>(&self, outlet: &'a mut Outlet, depth: u64, cx: &Context) -> Result<Option<&'a mut Sink>> {
        outlet.sink(Meta { generation: self.meta.generation + depth, ..self.meta }, self.size, cx)
    }

    fn sweep_to(
        &mut self,
        outlet: &mut Outlet,
        depth: u64,
        step: &Step,
        cx: &Context,
    ) -> Result<Vec<Counts>> {
        let sink = self.sink_of(outlet, depth, cx)?;
        let mut sweep = |sink: SlabSink| self.sweep(depth, step, Target::Outlet(sink), cx);
        let tally = match sink {
            None => sweep(SlabSink::Anywhere(&|_, _| Ok(()))),
            Some(Sink::Anywhere(sink)) => {
                sweep(SlabSink::Anywhere(&|first_row, rows| sink.write(first_row, rows)))
            }
            Some(Sink::InOrder(writer)) => {
                sweep(SlabSink::InOrder(&mut |slab: Slab| writer.write(slab.bytes)))
            }
        }?;
        outlet.occupancy = Some(tally.occupancy);
        Ok(tally.counts)
    }

    /// Makes a pass of up to `depth` to wherever the board can wait. Returns its depth, and the board's new place.
    fn sweep_onward(
        &mut self,
        depth: u64,
        step: &mut Step,
        cx: &Context,
    ) -> Result<(u64, Held, Vec<Counts>)> {
        let own_rows = self.place.own_rows.clone();
        let mut ends = Ends::default();
        let mut store = match (self.place.vacancy(self.passes.free_bytes(cx), cx)?, step.checkpoint.take()) {
            (Vacancy::Store(store), _) => store,
            (Vacancy::Memory, _) => {
                self.passes.release();
                Store::in_memory(self.size, own_rows, cx)?
            }
            (Vacancy::Same(store), _) => {
                ends = Ends { ordered_source: true, holds_halos: true, ..ends };
                store
            }
            (Vacancy::Disk, None) => Store::in_scratch(self.size, own_rows, cx)?,
            (Vacancy::Disk, Some(checkpoint)) => {
                // The checkpoint's header names the generation, so the depth is settled first.
                let depth = self.prepare(depth, step, ends, cx)?;
                let fitting_depth = self.prepare_for(checkpoint, depth, step, cx)?;
                assert_eq!(fitting_depth, depth, "a checkpoint's writer takes no memory");
                return Ok((depth, Held::Gone, self.sweep_to(checkpoint, depth, step, cx)?));
            }
        };
        let depth = self.prepare(depth, step, ends, cx)?;
        let open = store.open();
        let write = |first_row, rows: &[u8]| open.write(first_row, rows);
        let sink = SlabSink::Anywhere(&write);
        let target = if ends.ordered_source { Target::Over(&open, sink) } else { Target::Store(sink) };
        let counts = self.sweep(depth, step, target, cx)?.counts;
        drop(open);
        Ok((depth, Held::Store(Arc::new(store)), counts))
    }

    /// Makes the pass of `depth` that was prepared, and returns the whole team's tally.
    fn sweep(&mut self, depth: u64, step: &Step, target: Target, cx: &Context) -> Result<Tally> {
        let size = self.size;
        let work = Work {
            rows: self.place.own_rows.clone(),
            first_row: self.place.own_rows.start,
            samples: step.samples_within(depth),
            takes_occupancy: matches!(target, Target::Outlet(_)),
            on_progress: step.on_progress,
        };
        let (overwritten, sink) = match target {
            Target::Outlet(sink) | Target::Store(sink) => (None, sink),
            Target::Over(rows, sink) => (Some(rows), sink),
        };
        let mut tally = Tally::new(work.samples.len());
        if let Held::Stream(reader) = &mut self.place.held {
            if !size.is_empty() {
                let mut read =
                    |first_row, rows: &mut [u8]| read_between_walls(&mut **reader, size, first_row, rows);
                tally = self.passes.make(&work, SlabSource::InOrder(&mut read), sink, cx)?;
            }
            return reader.finish().map(|()| tally);
        }
        if size.is_empty() {
            return Ok(tally);
        }
        let held;
        let source = match overwritten {
            Some(rows) => rows,
            None => {
                held = self.place.rows();
                &*held
            }
        };
        let whole = Wrapped { source, size, seam: self.meta.topology.top_and_bottom() };
        let needs_halos = overwritten.is_some() || cx.team.is_shared();
        let halos = needs_halos.then(|| Halos::exchange(&whole, depth, cx)).transpose()?;
        let band = halos.as_ref().map(|halos| Patched { base: &whole, patches: halos.patches() });
        let rows: &dyn Surroundings = band.as_ref().map_or(&whole, |band| band);
        let mut read_in_order = |first_row, bytes: &mut [u8]| rows.read(first_row, bytes);
        let from = match overwritten {
            Some(_) => SlabSource::InOrder(&mut read_in_order),
            None => SlabSource::Anywhere(rows),
        };
        let mine = self.passes.make(&work, from, sink, cx)?;
        ranks::verify(source, cx)?;
        ranks::total(mine, cx)
    }

    /// Makes one pass. Returns its depth, the board's new place and the counts.
    fn advance(&mut self, step: &mut Step, cx: &Context) -> Result<(u64, Held, Vec<Counts>)> {
        let mut depth = if self.size.is_empty() { step.left } else { self.next_depth(step, cx)? };
        if self.must_leave_stream(depth) {
            self.leave_stream(cx)?;
        }
        if let Some(output) = step.output.take().filter(|_| depth == step.left) {
            self.place.spare = None;
            let fitting_depth = self.prepare_for(output, depth, step, cx)?;
            if fitting_depth == depth {
                return Ok((depth, Held::Gone, self.sweep_to(output, depth, step, cx)?));
            }
            // The output's writer leaves less memory, so only what fits beside it is left for the last pass.
            depth -= fitting_depth;
        }
        self.sweep_onward(depth, step, cx)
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
        let (depth, held, counts) = self.advance(&mut step, cx)?;
        let samples = step.dated(self.meta.generation, counts);
        self.meta.generation += depth;
        self.place.move_to(held);
        Ok(samples)
    }

    fn board(&mut self, cx: &Context) -> Result<Board<'_>> {
        self.leave_stream(cx)?;
        // Whoever reads the board may need the memory of large buffers. Small ones stay for the next pass.
        if self.passes.leased_bytes() > cx.memory.share(Share::IdleEngine) {
            self.passes.release();
        }
        Ok(Board { meta: self.meta, cells: Cells::Bounded(self.size, Source::Anywhere(self.place.rows())) })
    }

    fn write(&mut self, outlet: &mut Outlet, cx: &Context) -> Result<()> {
        let step = Step::plain(0, &[]);
        self.prepare_for(outlet, 0, &step, cx)?;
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
        self.prepare(0, &step, Ends::default(), cx)?;
        self.sweep(0, &step, Target::Store(SlabSink::Anywhere(&add)), cx)?;
        Ok(header.checksum_with(cx.team.xor(share.into_inner())?))
    }

    fn try_clone(&mut self, cx: &Context) -> Result<Box<dyn Engine>> {
        self.board(cx)?;
        let passes = Passes::new(self.size, &self.meta, self.passes.tuning);
        Ok(Box::new(Self { place: self.place.share(), passes, ..*self }))
    }

    fn scratch_need(&mut self, generations: u64, cx: &Context) -> Result<Option<ScratchNeed>> {
        let depth = self.next_depth(&Step::plain(generations, &[]), cx)?;
        let waits =
            generations.div_ceil(depth.max(1)).saturating_sub(1) + u64::from(self.must_leave_stream(depth));
        let copies = self.place.copies_on_disk(waits.min(2), self.passes.free_bytes(cx), cx);
        Ok(Some(ScratchNeed { copies, copy_bytes: self.place.band_bytes(cx) }))
    }
}

fn read_between_walls(reader: &mut dyn RowReader, size: Size, first_row: i64, rows: &mut [u8]) -> Result<()> {
    let place = |row: i64| ((row - first_row).max(0) as usize * size.row_bytes() as usize).min(rows.len());
    let inside = place(0)..place(size.height as i64);
    rows[..inside.start].fill(0);
    rows[inside.end..].fill(0);
    if inside.is_empty() { Ok(()) } else { reader.read(&mut rows[inside]) }
}
