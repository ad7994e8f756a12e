//! The store in which each pass reads one copy of the board and writes the next: in memory while it fits, and else in
//! scratch or in the run's checkpoint. The first pass reads the input, and the last may write straight to the output.
//! In a shared job each rank has its own band of rows. While little moves, a board in memory lies in tiles instead (`resident`).

mod copy;
mod pass;
mod place;
mod resident;

use std::sync::Arc;

pub(crate) use self::place::OldBoard;
use self::{
    copy::BoardCopy,
    place::{BoardPlace, Held},
};
use super::{BoardWriter, Exits, ScratchNeed, Store, ranks};
use crate::{
    Result,
    life::{
        engine::{
            Samples, Step,
            algorithm::Algorithm,
            bounded::{BoundedEngine, Course, Residence, Situation},
            dense,
            pass::{Ends, Request},
            tiles::TileField,
        },
        model::{
            board::Counts,
            cells::{RowReader, RowSource},
            row_buffer::RowBuffer,
            source::Source,
        },
    },
    runtime::{compute::Compute, memory::Share, team::Team},
};

/// No writer takes more than this, whatever its share.
const MOST_WRITER_BYTES: u64 = 64 << 20;
/// The buffers of readers and writers that have no share.
const SMALL_BUFFERS_BYTES: u64 = 1 << 20;
/// A shorter run from a stream is over before it has paid for being stored and probed.
const LEAST_STORED_GENERATIONS: u64 = 256;

pub(super) struct Copies {
    place: BoardPlace,
    team: Team,
    /// Whether all rows have been read since the board last came to a stop.
    is_read: bool,
    /// The board and the engine as they were before the pass into the output, in case that fails later.
    before_output: Option<(Held, BoundedEngine)>,
}

impl Copies {
    pub fn new(
        engine: &BoundedEngine,
        source: Source,
        old_board: OldBoard,
        team: Team,
        cx: &Compute,
    ) -> Self {
        let writer_bytes = cx.memory.share(Share::Writer).min(MOST_WRITER_BYTES);
        let working_bytes =
            (engine.usual_bytes(cx) + writer_bytes).max(cx.memory.later_bytes()) + SMALL_BUFFERS_BYTES;
        let own_rows = team.part(team.rank(), engine.size.height);
        let place = BoardPlace::new(engine.size, own_rows, engine.band().bytes(), old_board, working_bytes);
        let mut copies = Self { place, team, is_read: false, before_output: None };
        copies.go_on_from(source);
        copies
    }

    /// The store of a board that is read now, into scratch or into memory.
    pub fn of_reader(
        engine: &BoundedEngine,
        reader: &mut dyn RowReader,
        is_on_disk: bool,
        cx: &Compute,
    ) -> Result<Self> {
        let size = engine.size;
        let new_copy = if is_on_disk { BoardCopy::in_scratch } else { BoardCopy::in_memory };
        let mut copy = new_copy(size, 0..size.height, cx)?;
        if let Some(cells) = copy.cells_mut() {
            reader.read(cells)?;
        } else {
            let open = copy.open();
            RowBuffer::new(size, cx)?
                .pump(reader, size.height, |first_row, rows| open.write(first_row, rows))?;
        }
        let copy = Arc::new(copy);
        let mut copies =
            Self::new(engine, Source::Anywhere(copy.clone()), OldBoard::Kept, Team::new(None), cx);
        copies.place.move_to(Held::Copy(copy));
        Ok(copies)
    }

    /// What the engine must know of where the board lies, to choose its next pass.
    fn situation(&mut self, engine: &BoundedEngine, cx: &Compute) -> Situation {
        let free_bytes = engine.free_bytes(cx);
        let held_copies = self.place.copies_in_memory();
        let new_copies = self.place.copies_fitting(free_bytes).min(2 - held_copies);
        Situation {
            generation: engine.meta.generation,
            request: Request {
                on_disk: held_copies + new_copies == 0,
                ..engine.request(Ends::default(), cx)
            },
            memory_bytes: free_bytes - new_copies * self.place.band_bytes,
            residence: self.residence(engine, cx),
            is_read: self.is_read,
        }
    }

    /// Whether a stream is stored before its first pass, so that it can be probed. Beyond one dense pass it would
    /// have to wait somewhere anyway.
    fn stores_stream(&self, engine: &BoundedEngine, situation: &Situation, left: u64) -> bool {
        let least = match situation.residence {
            Residence::Impossible => dense::DEEPEST + 1,
            Residence::Possible | Residence::Begun => LEAST_STORED_GENERATIONS,
        };
        self.place.is_stream() && engine.tuning().algorithm == Algorithm::Auto && left >= least
    }

    fn next_course(&mut self, engine: &mut BoundedEngine, step: &Step, cx: &Compute) -> Result<Course> {
        if engine.size.is_empty() {
            return Ok(Course::Dense(step.left));
        }
        let mut situation = self.situation(engine, cx);
        if self.stores_stream(engine, &situation, step.left) {
            self.leave_stream(engine, cx)?;
            situation = self.situation(engine, cx);
        }
        let can_probe = !self.place.is_stream() && !self.is_in_tiles();
        let rows = can_probe.then(|| self.place.rows());
        ranks::choose(engine, situation, rows.as_deref(), step, &self.team, cx)
    }

    fn prepare_to_be_read(&mut self, engine: &mut BoundedEngine, cx: &Compute) {
        self.catch_up(cx);
        self.is_read = true;
        engine.release_if_large(cx);
    }

    /// Takes the board to memory in the form that its seams need.
    fn advance_stitched(
        &mut self,
        engine: &mut BoundedEngine,
        step: &Step,
        cx: &Compute,
    ) -> Result<(u64, Vec<Counts>)> {
        self.place.spare = None;
        let mut rows = engine.read_stitched(|| self.place.take_reader(), cx)?;
        // The old copy frees its memory for the pass.
        self.place.held = Held::Gone;
        let made = engine.advance_stitched(&mut rows, step, cx);
        self.place.held = Held::Input(Arc::new(rows));
        made
    }
}

impl Store for Copies {
    fn advance(
        &mut self,
        engine: &mut BoundedEngine,
        step: &Step,
        exits: Exits,
        cx: &Compute,
    ) -> Result<Samples> {
        let (depth, counts) = if engine.is_stitched(self.team.is_shared()) && step.left > 0 {
            self.advance_stitched(engine, step, cx)?
        } else {
            match self.next_course(engine, step, cx)? {
                Course::Resident(most) => {
                    let field = self.reside(engine, cx)?;
                    engine.advance_resident(field, most, step, cx)?
                }
                course => self.pass(engine, course, step, exits, cx)?,
            }
        };
        let samples = step.dated(engine.meta.generation, counts);
        engine.meta.generation += depth;
        self.is_read &= depth < step.left;
        Ok(samples)
    }

    fn rows(&mut self, engine: &mut BoundedEngine, cx: &Compute) -> Result<Arc<dyn RowSource>> {
        self.leave_stream(engine, cx)?;
        self.prepare_to_be_read(engine, cx);
        Ok(self.place.rows())
    }

    fn write(&mut self, engine: &mut BoundedEngine, writer: &mut BoardWriter, cx: &Compute) -> Result<()> {
        let step = Step::plain(0, &[]);
        self.prepare_to_be_read(engine, cx);
        self.prepare_for(engine, writer, Course::Dense(0), &step, cx)?;
        self.pass_into(engine, writer, 0, &step, cx).map(drop)
    }

    /// The two share their copy until one of them moves on.
    fn try_clone(&mut self, engine: &mut BoundedEngine, cx: &Compute) -> Result<Box<dyn Store>> {
        self.leave_stream(engine, cx)?;
        engine.release_if_large(cx);
        Ok(Box::new(Self {
            place: self.place.share(),
            team: self.team.clone(),
            before_output: None,
            ..*self
        }))
    }

    fn tiles(&mut self) -> Option<&mut TileField> {
        self.place.own_tiles()
    }

    fn is_in_tiles(&self) -> bool {
        matches!(self.place.held, Held::Tiles(_))
    }

    fn move_into_tiles(&mut self, engine: &mut BoundedEngine, cx: &Compute) -> Result<()> {
        if self.residence(engine, cx) != Residence::Impossible {
            self.reside(engine, cx)?;
        }
        Ok(())
    }

    fn own_rows(&mut self) -> Option<&mut [u8]> {
        self.place.own_cells().filter(|_| !self.team.is_shared())
    }

    fn go_on_from(&mut self, source: Source) {
        self.place.held = match source {
            Source::InOrder(_) | Source::Sparse(_) => Held::Stream(source.in_order(self.place.size)),
            Source::Anywhere(source) => {
                if self.team.is_shared() {
                    source.answer_for(self.place.own_rows.clone());
                }
                Held::Input(source)
            }
        };
    }

    fn take_back_from_output(&mut self, engine: &mut BoundedEngine) {
        if let Some(before) = self.before_output.take() {
            (self.place.held, *engine) = before;
        }
    }

    fn waits_on_disk(&self, engine: &BoundedEngine, cx: &Compute) -> bool {
        let new_copies = 2 - self.place.copies_in_memory();
        self.place.copies_on_disk(new_copies, engine.free_bytes(cx)) > 0
    }

    fn scratch_need(&mut self, engine: &mut BoundedEngine, generations: u64, cx: &Compute) -> ScratchNeed {
        if engine.size.is_empty() || engine.is_stitched(self.team.is_shared()) {
            return ScratchNeed::default();
        }
        let step = Step::plain(generations, &[]);
        let situation = self.situation(engine, cx);
        let depth = engine.dense_depth(&situation, &step);
        let leaves_stream =
            self.must_leave_stream(engine, depth) || self.stores_stream(engine, &situation, generations);
        let waits = generations.div_ceil(depth.max(1)).saturating_sub(1) + u64::from(leaves_stream);
        let copies = self.place.copies_on_disk(waits.min(2), engine.free_bytes(cx));
        ScratchNeed { copies, copy_bytes: self.place.band_bytes }
    }
}
