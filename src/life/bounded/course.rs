//! What comes before a pass: a look at where the board stands, and the choice of a course.

use super::{
    board::Bounded,
    choice::{Course, Residence, Situation},
    resident::Resident,
};
use crate::{
    Result,
    context::Context,
    life::{
        Algorithm, LastPass,
        board::Counts,
        dense,
        engine::Step,
        pass::{Ends, Request},
        tiles::{FieldShape, STEP},
    },
};

/// A shorter run from a stream is over before it has paid for being stored and probed.
const LEAST_STORED_GENERATIONS: u64 = 256;

impl Bounded {
    pub(super) fn situation(&mut self, step: &Step, cx: &Context) -> Situation {
        let resident_bytes = self.resident.as_ref().map_or(0, |resident| resident.lease.bytes());
        let free_bytes = self.passes.free_bytes(cx) + resident_bytes;
        let held_copies = self.place.copies_in_memory();
        let new_copies = self.place.copies_fitting(free_bytes, cx).min(2 - held_copies);
        let shape = self.field_shape(step, cx);
        let left_bytes = free_bytes.checked_sub(shape.memory_bytes().max(resident_bytes));
        let fits = left_bytes.is_some_and(|left_bytes| self.place.can_own_cells(left_bytes, cx));
        let residence = match &self.resident {
            _ if !fits || cx.team.is_shared() || !self.meta.topology.is_plain() => Residence::Impossible,
            Some(resident) if resident.serves(shape) => Residence::Begun,
            _ => Residence::Possible,
        };
        Situation {
            generation: self.meta.generation,
            request: Request {
                on_disk: held_copies + new_copies == 0,
                ..self.passes.request(Ends::default(), cx)
            },
            memory_bytes: free_bytes - new_copies * self.place.band_bytes(cx),
            residence,
        }
    }

    fn field_shape(&self, step: &Step, cx: &Context) -> FieldShape {
        let topology = self.meta.topology;
        let (sides, ends) = (topology.left_and_right(), topology.top_and_bottom());
        FieldShape { size: self.size, sides, ends, workers: cx.threads, counts: !step.samples.is_empty() }
    }

    /// Whether a stream is stored before its first pass, so that it can be probed. Beyond one dense pass it would
    /// have to wait somewhere anyway.
    pub(super) fn stores_stream(&self, situation: &Situation, left: u64) -> bool {
        let least = match situation.residence {
            Residence::Impossible => dense::DEEPEST + 1,
            Residence::Possible | Residence::Begun => LEAST_STORED_GENERATIONS,
        };
        self.place.is_stream() && self.passes.chooser.tuning.algorithm == Algorithm::Auto && left >= least
    }

    pub(super) fn next_course(&mut self, step: &Step, cx: &Context) -> Result<Course> {
        if self.size.is_empty() {
            return Ok(Course::Dense(step.left));
        }
        let mut situation = self.situation(step, cx);
        if self.stores_stream(&situation, step.left) {
            self.leave_stream(cx)?;
            situation = self.situation(step, cx);
        }
        let generation = self.meta.generation;
        if !self.place.is_stream()
            && self.passes.chooser.wants_probe(&situation.request, generation, step.left, cx)?
        {
            self.passes.probe(&*self.place.rows(), self.place.own_rows.clone(), generation, cx)?;
        }
        self.passes.chooser.choose(&situation, step, cx)
    }

    /// Advances the board where it lies in memory, and first takes it there. It goes on for a short while, by up to
    /// `most` generations. Returns the generations and the counts.
    pub(super) fn advance_resident(
        &mut self,
        most: u64,
        step: &Step,
        cx: &Context,
    ) -> Result<(u64, Vec<Counts>)> {
        if self.place.own_cells().is_none() {
            self.place.spare.take_if(|spare| !spare.is_in_memory());
            self.copy(cx)?;
        }
        self.place.spare = None;
        self.passes.release();
        let shape = self.field_shape(step, cx);
        let cells =
            self.place.own_cells().ok_or_else(|| cx.memory.refusal(self.size.bytes(), "the board"))?;
        let resident = match self.resident.take().filter(|resident| resident.serves(shape)) {
            Some(resident) => resident,
            None => Resident::new(shape, &self.meta, cells, cx)?,
        };
        let field = &mut self.resident.insert(resident).field;
        let mut counts = vec![];
        let done = field.advance(cells, 0..most, step.samples, &mut counts, cx)?;
        (step.on_progress)(1.0, done);
        let threads = field.take_used_threads();
        self.passes.last_pass =
            Some(LastPass { threads, depth: done.min(STEP), ..LastPass::none(Algorithm::Tiles, cx) });
        let period = field.cycle().map(|cycle| cycle.period);
        self.passes.chooser.learn(self.meta.generation + done, field.activity(), period);
        Ok((done, counts))
    }
}
