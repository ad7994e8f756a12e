//! A pass that takes a board from one place to another.

use std::sync::Arc;

use super::{
    board::Bounded,
    choice::Course,
    passes::Work,
    place::{Held, Vacancy},
    ranks::{self, Halos},
    store::Store,
};
use crate::{
    Result,
    context::Context,
    life::{
        Size,
        board::{Counts, Meta},
        cells::{RowReader, RowSource, Sink},
        engine::Step,
        outlet::Outlet,
        pass::{Ends, Patched, Request, Slab, SlabSink, SlabSource, Surroundings, Tally, Wrapped},
    },
};

/// Where a pass puts the board.
pub(super) enum Target<'a> {
    Outlet(SlabSink<'a>),
    Store(SlabSink<'a>),
    /// The sink overwrites these rows, which are the board.
    Over(&'a dyn RowSource, SlabSink<'a>),
}

impl Bounded {
    /// A torus reads its last rows first, which a stream cannot.
    pub(super) fn must_leave_stream(&self, depth: u64) -> bool {
        self.place.is_stream() && self.meta.topology.top_and_bottom().wrapped(depth) > 0
    }

    /// Makes sure that the board can be read more than once.
    pub(super) fn leave_stream(&mut self, cx: &Context) -> Result<()> {
        if self.place.is_stream() {
            self.copy(cx)?;
        }
        Ok(())
    }

    /// Takes the board as it is to a store of its own.
    pub(super) fn copy(&mut self, cx: &Context) -> Result<()> {
        self.sweep_onward(Course::Dense(0), &mut Step::plain(0, &[]), cx).map(drop)
    }

    /// Prepares a pass, and says how much of its depth fits.
    pub(super) fn prepare(
        &mut self,
        course: Course,
        step: &Step,
        mut ends: Ends,
        cx: &Context,
    ) -> Result<u64> {
        if self.size.is_empty() {
            return Ok(course.depth());
        }
        ends.ordered_source |= self.place.is_stream();
        ends.holds_halos |= cx.team.is_shared();
        let request = Request { counts: !step.samples.is_empty(), ..self.passes.request(ends, cx) };
        Ok(self.passes.prepare(request, course, u64::MAX, cx)?.depth)
    }

    /// Starts `outlet` for the board at the end of `course`, and prepares a pass into it.
    pub(super) fn prepare_for(
        &mut self,
        outlet: &mut Outlet,
        course: Course,
        step: &Step,
        cx: &Context,
    ) -> Result<u64> {
        if outlet.is_unstarted() {
            self.passes.release();
        }
        let ordered_sink = matches!(self.sink_of(outlet, course.depth(), cx)?, Some(Sink::InOrder(_)));
        self.prepare(course, step, Ends { ordered_sink, ..Ends::default() }, cx)
    }

    fn sink_of<'a>(&self, outlet: &'a mut Outlet, depth: u64, cx: &Context) -> Result<Option<&'a mut Sink>> {
        outlet.sink(Meta { generation: self.meta.generation + depth, ..self.meta }, self.size, cx)
    }

    pub(super) fn sweep_to(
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

    /// Makes the prepared pass into `outlet`, which then alone has the board. Returns its depth and the counts.
    fn sweep_away(
        &mut self,
        outlet: &mut Outlet,
        depth: u64,
        step: &Step,
        cx: &Context,
    ) -> Result<(u64, Vec<Counts>)> {
        let counts = self.sweep_to(outlet, depth, step, cx)?;
        self.place.move_to(Held::Gone);
        Ok((depth, counts))
    }

    /// Makes a pass to wherever the board can wait. Returns its depth and the counts.
    fn sweep_onward(&mut self, course: Course, step: &mut Step, cx: &Context) -> Result<(u64, Vec<Counts>)> {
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
                let depth = self.prepare(course, step, ends, cx)?;
                let fitting_depth = self.prepare_for(checkpoint, course.with_depth(depth), step, cx)?;
                assert_eq!(fitting_depth, depth, "a checkpoint's writer takes no memory");
                return self.sweep_away(checkpoint, depth, step, cx);
            }
        };
        let depth = self.prepare(course, step, ends, cx)?;
        let open = store.open();
        let write = |first_row, rows: &[u8]| open.write(first_row, rows);
        let sink = SlabSink::Anywhere(&write);
        let target = if ends.ordered_source { Target::Over(&open, sink) } else { Target::Store(sink) };
        let counts = self.sweep(depth, step, target, cx)?.counts;
        drop(open);
        self.place.move_to(Held::Store(Arc::new(store)));
        Ok((depth, counts))
    }

    /// Makes the pass of `depth` that was prepared, and returns the whole team's tally.
    pub(super) fn sweep(&mut self, depth: u64, step: &Step, target: Target, cx: &Context) -> Result<Tally> {
        let size = self.size;
        let work = Work {
            rows: self.place.own_rows.clone(),
            first_row: self.place.own_rows.start,
            most_slab_rows: u64::MAX,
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
            reader.finish()?;
            self.passes.conclude(self.meta.generation, &tally, cx);
            return Ok(tally);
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
        let total = ranks::total(mine, cx)?;
        self.passes.conclude(self.meta.generation, &total, cx);
        Ok(total)
    }

    /// Makes a pass from one place to another. Returns its depth and the counts.
    pub(super) fn advance(
        &mut self,
        mut course: Course,
        step: &mut Step,
        cx: &Context,
    ) -> Result<(u64, Vec<Counts>)> {
        let depth = course.depth();
        self.resident = None;
        if self.must_leave_stream(depth) {
            self.leave_stream(cx)?;
        }
        if let Some(output) = step.output.take().filter(|_| depth == step.left) {
            self.place.spare = None;
            let fitting_depth = self.prepare_for(output, course, step, cx)?;
            if fitting_depth == depth {
                return self.sweep_away(output, depth, step, cx);
            }
            // The output's writer leaves less memory, so only what fits beside it is left for the last pass.
            course = course.with_depth(depth - fitting_depth);
        }
        self.sweep_onward(course, step, cx)
    }
}

/// Reads the next `rows` of a stream. Those above and below the board are dead.
fn read_between_walls(reader: &mut dyn RowReader, size: Size, first_row: i64, rows: &mut [u8]) -> Result<()> {
    let place = |row: i64| ((row - first_row).max(0) as usize * size.row_bytes() as usize).min(rows.len());
    let inside = place(0)..place(size.height as i64);
    rows[..inside.start].fill(0);
    rows[inside.end..].fill(0);
    if inside.is_empty() { Ok(()) } else { reader.read(&mut rows[inside]) }
}
