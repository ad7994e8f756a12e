//! A bounded board from pass to pass: where its cells are now, and where the next pass puts them.

use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use super::{
    Ends, Pass, Patched, Planner, Request, Slab, SlabSink, SlabSource, Store, Surroundings, Tally, Wrapped,
    halos::Halos, planner::least,
};
use crate::{
    Result,
    context::Context,
    life::{
        Edges, Size,
        board::{Counts, Meta},
        cells::{Board, Cells, RowReader, RowSource, Sink, Source},
        format::pbm,
        step::{Outlet, Step},
    },
    memory::Share,
};

/// In a shared job each rank has a `Grid` for its own band, and all call each method together.
pub(crate) struct Grid {
    pub meta: Meta,
    pub size: Size,
    own_rows: Range<u64>,
    held: Held,
    /// The store that the pass before last filled, for the next to reuse.
    spare: Option<Store>,
    planner: Planner,
    /// Whether a pass that fails must leave the board as it was.
    keeps_old: bool,
    /// The memory that stores must leave, for the engine and the output.
    working_bytes: u64,
}

enum Held {
    Stream(Box<dyn RowReader>),
    File(Arc<dyn RowSource>),
    Store(Arc<Store>),
    /// It went to an outlet.
    Gone,
}

impl Held {
    fn rows(&self) -> Option<Arc<dyn RowSource>> {
        match self {
            Self::File(source) => Some(source.clone()),
            Self::Store(store) => Some(store.clone()),
            Self::Stream(_) | Self::Gone => None,
        }
    }
}

impl Grid {
    pub fn new(
        meta: Meta,
        size: Size,
        source: Source,
        asked_depth: Option<u64>,
        keeps_old: bool,
        cx: &Context,
    ) -> Self {
        let own_rows = cx.team.part(cx.team.rank(), size.height);
        let held = match source {
            Source::InOrder(reader) => Held::Stream(reader),
            Source::Anywhere(source) => {
                if cx.team.is_shared() {
                    source.share(own_rows.clone());
                }
                Held::File(source)
            }
        };
        let request = Request::new(size, &meta, Ends::default(), false, cx);
        let engine_bytes =
            request.plan(asked_depth.unwrap_or(128), cx.memory.share(Share::DenseEngine)).memory_bytes();
        let working_bytes = engine_bytes + cx.memory.share(Share::Writer).min(64 << 20) + (1 << 20);
        Self {
            meta,
            size,
            own_rows,
            held,
            spare: None,
            planner: Planner::new(asked_depth),
            keeps_old,
            working_bytes,
        }
    }

    /// The bytes of the largest band.
    pub fn band_bytes(&self, cx: &Context) -> u64 {
        self.size.row_bytes() * self.size.height.div_ceil(cx.team.ranks() as u64)
    }

    /// The memory that is free, or would be without the engine.
    fn free_bytes(&self, cx: &Context) -> u64 {
        cx.memory.available() + self.planner.leased_bytes()
    }

    /// How many copies of the board are in memory, and how many more would fit.
    fn copies_in_memory(&self, cx: &Context) -> (u64, u64) {
        let current = matches!(&self.held, Held::Store(store) if store.is_in_memory());
        let held = u64::from(current) + u64::from(self.spare.as_ref().is_some_and(Store::is_in_memory));
        (held, self.free_bytes(cx).saturating_sub(self.working_bytes) / self.band_bytes(cx).max(1))
    }

    /// How many copies of the board `generations` will put on disk between passes: 0, 1 or 2.
    pub fn copies_on_disk(&mut self, generations: u64, cx: &Context) -> Result<u64> {
        let depth = self.next_depth(&Step::plain(generations, &[]), cx)?;
        let copies = (generations.div_ceil(depth.max(1)).saturating_sub(1)
            + u64::from(self.needs_stash(depth)))
        .min(2);
        Ok(match self.copies_in_memory(cx) {
            (_, 1..) if !self.keeps_old => 0,
            (_, in_memory) => copies.saturating_sub(in_memory),
        })
    }

    fn next_depth(&mut self, step: &Step, cx: &Context) -> Result<u64> {
        let (held, more) = self.copies_in_memory(cx);
        let to_come = more.min(2u64.saturating_sub(held)) * self.band_bytes(cx);
        let request = Request::new(self.size, &self.meta, Ends::default(), held + more == 0, cx);
        self.planner.depth(&request, self.meta.generation, step, self.free_bytes(cx) - to_come, cx)
    }

    /// A torus reads its last rows first, which a stream cannot.
    fn needs_stash(&self, depth: u64) -> bool {
        depth > 0 && self.meta.edges == Edges::Torus && matches!(self.held, Held::Stream(_))
    }

    /// Makes sure that the board can be read more than once.
    fn stash(&mut self, cx: &Context) -> Result<Arc<dyn RowSource>> {
        if matches!(self.held, Held::Stream(_)) {
            self.pass(Step::plain(0, &[]), cx)?;
        }
        Ok(self.held.rows().expect("a board that has gone to an outlet is not read again"))
    }

    /// The board as it is now. The engine's memory is freed for whoever reads it.
    pub fn board(&mut self, cx: &Context) -> Result<Board<'static>> {
        let source = Source::Anywhere(self.stash(cx)?);
        self.planner.release();
        Ok(Board { meta: self.meta, cells: Cells::Bounded(self.size, source) })
    }

    /// The two share their cells until one moves on.
    pub fn try_clone(&mut self, cx: &Context) -> Result<Self> {
        let source = self.stash(cx)?;
        self.planner.release();
        let held =
            if let Held::Store(store) = &self.held { Held::Store(store.clone()) } else { Held::File(source) };
        let planner = Planner::new(self.planner.asked_depth);
        Ok(Self { own_rows: self.own_rows.clone(), held, spare: self.spare.take(), planner, ..*self })
    }

    /// The checksum that the board has as a native file. A stream is used up by this, unless it is to be `kept`.
    pub fn checksum(&mut self, kept: bool, cx: &Context) -> Result<u64> {
        if kept {
            self.stash(cx)?;
        }
        let (header, share) = (pbm::Header::new(self.size, self.meta), AtomicU64::new(0));
        let add = |first_row, rows: &[u8]| {
            share.fetch_xor(header.share_of_rows(first_row, rows), Ordering::Relaxed);
            Ok(())
        };
        self.sweep(0, &Step::plain(0, &[]), SlabSink::Anywhere(&add), false, false, cx)?;
        Ok(header.checksum_with(
            cx.team.share(Ok(share.into_inner()))?.into_iter().fold(0, |all, share| all ^ share),
        ))
    }

    /// Copies the board to `outlet`, and keeps it unless it is a stream.
    pub fn write(&mut self, outlet: &mut Outlet, cx: &Context) -> Result<()> {
        self.sweep_to_outlet(0, &Step::plain(0, &[]), outlet, cx).map(drop)
    }

    /// Makes one pass, and returns the counts of the samples that it reached.
    pub fn pass(&mut self, mut step: Step, cx: &Context) -> Result<Vec<Counts>> {
        let mut depth = if self.size.is_empty() { step.left } else { self.next_depth(&step, cx)? };
        if self.needs_stash(depth) {
            self.stash(cx)?;
        }
        if let Some(finale) = step.finale.take().filter(|_| depth == step.left) {
            self.spare = None;
            match self.sweep_to_outlet(depth, &step, finale, cx)? {
                Ok(counts) => return Ok(self.moved(depth, Held::Gone, counts)),
                Err(fitting_depth) => depth -= fitting_depth,
            }
        }

        let (_, more_in_memory) = self.copies_in_memory(cx);
        let in_memory = least(more_in_memory, cx)? > 0;
        let store = match (self.spare.take(), &self.held, step.refuge.take()) {
            (Some(spare), ..) => Arc::new(spare),
            _ if in_memory => {
                self.planner.release();
                Arc::new(Store::in_memory(self.size, self.own_rows.clone(), cx)?)
            }
            (_, Held::Store(store), _) if store.is_in_memory() && !self.keeps_old => store.clone(),
            (.., Some(refuge)) => {
                // Its header names the generation, so the depth is settled first.
                let depth = self.engine_depth(depth, self.request(&step, false, false, cx), cx)?;
                let counts =
                    self.sweep_to_outlet(depth, &step, refuge, cx)?.expect("this depth was just seen to fit");
                return Ok(self.moved(depth, Held::Gone, counts));
            }
            _ => Arc::new(Store::in_scratch(self.size, self.own_rows.clone(), cx)?),
        };
        let overwrites = Arc::strong_count(&store) > 1;
        let write = |first_row, rows: &[u8]| store.write(first_row, rows);
        let (depth, tally) = self.sweep(depth, &step, SlabSink::Anywhere(&write), overwrites, false, cx)?;
        Ok(self.moved(depth, Held::Store(store), tally.counts))
    }

    fn moved(&mut self, depth: u64, held: Held, counts: Vec<Counts>) -> Vec<Counts> {
        self.meta.generation += depth;
        if let Held::Store(old) = std::mem::replace(&mut self.held, held) {
            self.spare = Arc::into_inner(old);
        }
        counts
    }

    /// A pass of exactly `depth` into `outlet`; or, if that does not fit, nothing but the depth that would.
    fn sweep_to_outlet(
        &mut self,
        depth: u64,
        step: &Step,
        outlet: &mut Outlet,
        cx: &Context,
    ) -> Result<Result<Vec<Counts>, u64>> {
        if outlet.is_unstarted() {
            self.planner.release();
        }
        let sink =
            outlet.sink(Meta { generation: self.meta.generation + depth, ..self.meta }, self.size, cx)?;
        let request = self.request(step, matches!(sink, Some(Sink::InOrder(_))), false, cx);
        let fitting_depth = self.engine_depth(depth, request, cx)?;
        if fitting_depth < depth {
            return Ok(Err(fitting_depth));
        }
        let mut sweep = |sink: SlabSink| self.sweep(depth, step, sink, false, true, cx);
        let (_, tally) = match sink {
            None => sweep(SlabSink::Anywhere(&|_, _| Ok(()))),
            Some(Sink::Anywhere(sink)) => {
                sweep(SlabSink::Anywhere(&|first_row, rows| sink.write(first_row, rows)))
            }
            Some(Sink::InOrder(writer)) => {
                sweep(SlabSink::InOrder(&mut |slab: Slab| writer.write(slab.bytes)))
            }
        }?;
        outlet.occupancy = Some(tally.occupancy);
        Ok(Ok(tally.counts))
    }

    fn request(&self, step: &Step, ordered_sink: bool, overwrites: bool, cx: &Context) -> Request {
        let ordered_source = overwrites || matches!(self.held, Held::Stream(_));
        let ends = Ends {
            ordered_source,
            ordered_sink,
            least_lead_rows: 0,
            holds_halos: overwrites || cx.team.is_shared(),
        };
        Request { counts: !step.samples.is_empty(), ..Request::new(self.size, &self.meta, ends, false, cx) }
    }

    fn engine_depth(&mut self, depth: u64, request: Request, cx: &Context) -> Result<u64> {
        if self.size.is_empty() {
            return Ok(depth);
        }
        Ok(self.planner.engine(request, depth, self.size, u64::MAX, cx)?.plan().depth)
    }

    /// Sends the board through the engine, `depth` generations on or as many as fit. Returns how many,
    /// and the whole team's tally.
    fn sweep(
        &mut self,
        depth: u64,
        step: &Step,
        sink: SlabSink,
        overwrites: bool,
        takes_occupancy: bool,
        cx: &Context,
    ) -> Result<(u64, Tally)> {
        let (size, edges, own_rows) = (self.size, self.meta.edges, self.own_rows.clone());
        if size.is_empty() {
            if let Held::Stream(reader) = &mut self.held {
                reader.finish()?;
            }
            return Ok((depth, Tally::new(step.samples_within(depth).len())));
        }
        let request = self.request(step, matches!(sink, SlabSink::InOrder(_)), overwrites, cx);
        let engine = self.planner.engine(request, depth, size, u64::MAX, cx)?;
        let (depth, done_rows) = (engine.plan().depth, AtomicU64::new(0));
        let on_rows = |rows: u64| {
            let done_rows = done_rows.fetch_add(rows, Ordering::Relaxed) + rows;
            (step.on_progress)(done_rows as f64 / (own_rows.end - own_rows.start) as f64, depth);
        };
        let pass = Pass {
            rule: self.meta.rule,
            samples: step.samples_within(depth),
            takes_occupancy,
            on_rows: &on_rows,
        };
        let advance = |source: SlabSource| engine.advance_between(own_rows.clone(), &pass, source, sink, cx);

        let mine = if let Held::Stream(reader) = &mut self.held {
            let tally = advance(SlabSource::InOrder(&mut |first_row, rows| {
                read_between_dead_edges(&mut **reader, size, first_row, rows)
            }))?;
            reader.finish().map(|()| tally)?
        } else {
            let source = self.held.rows().expect("a board that has gone to an outlet is not read again");
            let halos = request
                .ends
                .holds_halos
                .then(|| Halos::exchange(&*source, size, edges, depth, cx))
                .transpose()?;
            let whole = Wrapped { source: &*source, size, edges };
            let band = halos.as_ref().map(|halos| Patched { base: &whole, patches: halos.patches() });
            let rows: &dyn Surroundings = band.as_ref().map_or(&whole, |band| band);
            let tally = match overwrites {
                true => advance(SlabSource::InOrder(&mut |first_row, bytes| rows.read(first_row, bytes))),
                false => advance(SlabSource::Anywhere(rows)),
            }?;
            source.finish().map(|()| tally)?
        };
        let mut tally = Tally::new(pass.samples.len());
        cx.team.share(Ok(mine))?.iter().for_each(|part| tally.merge(part));
        Ok((depth, tally))
    }
}

fn read_between_dead_edges(
    reader: &mut dyn RowReader,
    size: Size,
    first_row: i64,
    rows: &mut [u8],
) -> Result<()> {
    let place = |row: i64| ((row - first_row).max(0) as usize * size.row_bytes() as usize).min(rows.len());
    let inside = place(0)..place(size.height as i64);
    rows[..inside.start].fill(0);
    rows[inside.end..].fill(0);
    if inside.is_empty() { Ok(()) } else { reader.read(&mut rows[inside]) }
}
