//! A pass that takes a board from one place to another.

use std::sync::Arc;

use super::{
    Copies,
    copy::BoardCopy,
    place::{Held, Vacancy},
};
use crate::{
    Result,
    life::{
        engine::{
            Step,
            bounded::{BoundedEngine, Course, PassWork},
            pass::{Ends, Patched, Request, SlabSink, SlabSource, Surroundings, Tally, Wrapped},
        },
        model::{
            board::{Counts, Meta},
            cells::{RowReader, RowSource},
            size::Size,
        },
        store::{
            BoardWriter, Exits,
            ranks::{self, Halos},
        },
    },
    runtime::{compute::Compute, task_queue},
};

/// Where a pass puts the board.
enum PassTarget<'a> {
    Writer(SlabSink<'a>),
    Copy(SlabSink<'a>),
    /// The sink overwrites these rows, which are the board.
    Over(&'a dyn RowSource, SlabSink<'a>),
}

impl Copies {
    /// Makes a pass on `course`, into one of the `exits` or into a new copy. Returns its depth and the counts.
    pub(super) fn pass(
        &mut self,
        engine: &mut BoundedEngine,
        mut course: Course,
        step: &Step,
        exits: Exits,
        cx: &Compute,
    ) -> Result<(u64, Vec<Counts>)> {
        let depth = course.depth();
        self.catch_up(cx);
        engine.end_residence();
        if self.must_leave_stream(engine, depth) {
            self.leave_stream(engine, cx)?;
        }
        if let Some(output) = exits.output.filter(|_| depth == step.left) {
            self.place.spare = None;
            let fitting_depth = self.prepare_for(engine, output, course, step, cx)?;
            if fitting_depth == depth {
                // The output is written however long that takes, or a slow one would never be.
                let untimed = &Compute { deadline: None, ..cx.clone() };
                let old_engine = engine.for_copy();
                let counts = self.pass_into(engine, output, depth, step, untimed)?;
                self.before_output = self.place.leave().map(|held| (held, old_engine));
                return Ok((depth, counts));
            }
            // The output's writer leaves less memory, so only what fits beside it is left for the last pass.
            course = course.with_depth(depth - fitting_depth);
        }
        self.pass_to_next_copy(engine, course, step, exits.checkpoint, cx)
    }

    /// A torus reads its last rows first, which a stream cannot.
    pub(super) fn must_leave_stream(&self, engine: &BoundedEngine, depth: u64) -> bool {
        self.place.is_stream() && engine.meta.topology.top_and_bottom().wrapped(depth) > 0
    }

    /// Makes sure that the board can be read more than once.
    pub(super) fn leave_stream(&mut self, engine: &mut BoundedEngine, cx: &Compute) -> Result<()> {
        if self.place.is_stream() { self.copy(engine, cx) } else { Ok(()) }
    }

    /// Takes the board as it is to a copy of its own.
    pub(in crate::life::store) fn copy(&mut self, engine: &mut BoundedEngine, cx: &Compute) -> Result<()> {
        self.pass_to_next_copy(engine, Course::Dense(0), &Step::plain(0, &[]), None, cx).map(drop)
    }

    /// Prepares a pass, and says how much of its depth fits.
    fn prepare(
        &mut self,
        engine: &mut BoundedEngine,
        course: Course,
        step: &Step,
        mut ends: Ends,
        cx: &Compute,
    ) -> Result<u64> {
        if engine.size.is_empty() {
            return Ok(course.depth());
        }
        ends.ordered_source |= self.place.is_stream();
        ends.holds_halos |= self.team.is_shared();
        let request = Request { counts: !step.samples.is_empty(), ..engine.request(ends, cx) };
        // A stream that is compressed or in RLE needs memory to use all threads, but the depth comes first.
        let streams = u64::from(self.place.is_stream()) + u64::from(ends.ordered_sink);
        if let Some(_set_aside) = task_queue::set_aside(streams, cx) {
            match ranks::prepare(engine, request, course, &self.team, cx) {
                Ok(shape) if shape.depth == course.depth() => return Ok(shape.depth),
                _ => engine.release(),
            }
        }
        Ok(ranks::prepare(engine, request, course, &self.team, cx)?.depth)
    }

    /// Starts `writer` for the board at the end of `course`, and prepares a pass into it.
    pub(super) fn prepare_for(
        &mut self,
        engine: &mut BoundedEngine,
        writer: &mut BoardWriter,
        course: Course,
        step: &Step,
        cx: &Compute,
    ) -> Result<u64> {
        if writer.is_unstarted() {
            engine.release();
        }
        let meta = Meta { generation: engine.meta.generation + course.depth(), ..engine.meta };
        let ordered_sink = writer.start(meta, engine.size)?;
        self.prepare(engine, course, step, Ends { ordered_sink, ..Ends::default() }, cx)
    }

    /// Makes the pass that was prepared for `writer`.
    pub(super) fn pass_into(
        &mut self,
        engine: &mut BoundedEngine,
        writer: &mut BoardWriter,
        depth: u64,
        step: &Step,
        cx: &Compute,
    ) -> Result<Vec<Counts>> {
        let tally = writer.with_sink(|sink| self.make(engine, depth, step, PassTarget::Writer(sink), cx))?;
        writer.occupancy = Some(tally.occupancy);
        Ok(tally.counts)
    }

    /// Makes a pass to wherever the board can wait. Returns its depth and the counts.
    fn pass_to_next_copy(
        &mut self,
        engine: &mut BoundedEngine,
        course: Course,
        step: &Step,
        checkpoint: Option<&mut BoardWriter>,
        cx: &Compute,
    ) -> Result<(u64, Vec<Counts>)> {
        let own_rows = self.place.own_rows.clone();
        let fits_in_memory = ranks::least(self.place.copies_fitting(engine.free_bytes(cx)), &self.team)? > 0;
        let mut ends = Ends::default();
        let mut copy = match (self.place.vacancy(fits_in_memory), checkpoint) {
            (Vacancy::Spare(copy), _) => copy,
            (Vacancy::Memory, _) => {
                engine.release();
                BoardCopy::in_memory(engine.size, own_rows, cx)?
            }
            (Vacancy::Same(copy), _) => {
                ends = Ends { ordered_source: true, holds_halos: true, ..ends };
                copy
            }
            (Vacancy::Disk, None) => BoardCopy::in_scratch(engine.size, own_rows, cx)?,
            (Vacancy::Disk, Some(checkpoint)) => {
                // The checkpoint's header names the generation, so the depth is settled first.
                let depth = self.prepare(engine, course, step, ends, cx)?;
                let fitting_depth =
                    self.prepare_for(engine, checkpoint, course.with_depth(depth), step, cx)?;
                assert_eq!(fitting_depth, depth, "a checkpoint's writer takes no memory");
                let counts = self.pass_into(engine, checkpoint, depth, step, cx)?;
                self.place.move_to(Held::Gone);
                return Ok((depth, counts));
            }
        };
        let depth = self.prepare(engine, course, step, ends, cx)?;
        let open = copy.open();
        let write = |first_row, rows: &[u8]| open.write(first_row, rows);
        let sink = SlabSink::Anywhere(&write);
        let target = if ends.ordered_source { PassTarget::Over(&open, sink) } else { PassTarget::Copy(sink) };
        let counts = self.make(engine, depth, step, target, cx)?.counts;
        drop(open);
        self.place.move_to(Held::Copy(Arc::new(copy)));
        Ok((depth, counts))
    }

    /// Makes the pass of `depth` that was prepared, and returns the whole team's tally.
    fn make(
        &mut self,
        engine: &mut BoundedEngine,
        depth: u64,
        step: &Step,
        target: PassTarget,
        cx: &Compute,
    ) -> Result<Tally> {
        let size = engine.size;
        let work = PassWork {
            takes_occupancy: matches!(target, PassTarget::Writer(_)),
            ..PassWork::of_rows(self.place.own_rows.clone(), step.samples_within(depth), step.on_progress)
        };
        let (overwritten, sink) = match target {
            PassTarget::Writer(sink) | PassTarget::Copy(sink) => (None, sink),
            PassTarget::Over(rows, sink) => (Some(rows), sink),
        };
        let mut tally = Tally::new(work.samples.len());
        if let Held::Stream(reader) = &mut self.place.held {
            if !size.is_empty() {
                let mut read =
                    |first_row, rows: &mut [u8]| read_between_walls(&mut **reader, size, first_row, rows);
                tally = engine.make(&work, SlabSource::InOrder(&mut read), sink, cx)?;
            }
            reader.finish()?;
        } else if !size.is_empty() {
            let held;
            let source = match overwritten {
                Some(rows) => rows,
                None => {
                    held = self.place.rows();
                    &*held
                }
            };
            let whole = Wrapped { source, size, seam: engine.meta.topology.top_and_bottom() };
            let needs_halos = overwritten.is_some() || self.team.is_shared();
            let halos = needs_halos.then(|| Halos::exchange(&whole, depth, &self.team)).transpose()?;
            let band = halos.as_ref().map(|halos| Patched { base: &whole, patches: halos.patches() });
            let rows: &dyn Surroundings = band.as_ref().map_or(&whole, |band| band);
            let mut read_in_order = |first_row, bytes: &mut [u8]| rows.read(first_row, bytes);
            let from = match overwritten {
                Some(_) => SlabSource::InOrder(&mut read_in_order),
                None => SlabSource::Anywhere(rows),
            };
            let mine = engine.make(&work, from, sink, cx)?;
            ranks::verify(source, &self.team)?;
            tally = ranks::total(mine, &self.team)?;
        }
        engine.conclude(&tally, cx);
        Ok(tally)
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
