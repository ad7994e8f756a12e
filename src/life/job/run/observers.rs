//! All that a run records as it goes. Each says when it next needs the board, and is told when it is there.

use std::path::PathBuf;

use super::{checked::CheckedJob, job::Summary, stats::Stats};
use crate::{
    Result,
    life::{
        engine::Samples,
        model::{every::Wanted, size::Size},
        objects::census::{self, FirstBy, USUAL_MAX_PERIOD},
        picture::{Frames, scene},
        store::StoredBoard,
    },
    runtime::{
        context::Context,
        io::{self, Output},
    },
};

/// No larger board is sketched.
const MOST_SKETCHED_CELLS: u64 = 1 << 24;

/// Something that looks at the whole board, between passes.
pub(super) trait Observer {
    /// The first generation after `generation` at which it needs the board, up to `goal`.
    fn next_stop(&self, _generation: u64, goal: u64) -> u64 {
        goal
    }

    /// Whether it keeps anything of the boards before the last.
    fn records(&self) -> bool {
        false
    }

    /// Sees the board at the start of a run, and at each of its stops.
    fn look(&mut self, _board: &mut StoredBoard, _cx: &Context) -> Result<()> {
        Ok(())
    }

    /// Makes what it has kept so far last.
    fn sync(&mut self) -> Result<()> {
        Ok(())
    }

    /// Sees the final board, before that is written.
    fn finish(self: Box<Self>, board: &mut StoredBoard, summary: &mut Summary, cx: &Context) -> Result<()>;
}

pub(super) struct Observers {
    /// Statistics need no stops, since they are counted inside the passes.
    stats: Option<Stats>,
    /// These are counted, and wait until the run is known to go that far.
    held_rows: Samples,
    others: Vec<Box<dyn Observer>>,
    /// The generation that they were last shown, by this process or by the one whose run it finishes.
    last_shown: Option<u64>,
    /// The file from which a repeated run would take the frames of its GIF.
    frame_log: Option<PathBuf>,
}

impl Observers {
    pub fn new(
        job: &CheckedJob,
        stats: Option<Stats>,
        frames: Option<Frames>,
        size: Option<Size>,
        resumed_at: Option<u64>,
        cx: &Context,
    ) -> Result<Self> {
        let mut others: Vec<Box<dyn Observer>> = vec![];
        if let Some((columns, lines)) = job.sketch
            && size.is_none_or(|size| size.cells() <= MOST_SKETCHED_CELLS)
        {
            others.push(Box::new(Sketch { columns, lines }));
        }
        let frame_log = frames.as_ref().and_then(Frames::log_path);
        if let Some(frames) = frames {
            others.push(Box::new(frames));
        }
        if let Some(path) = job.census {
            others.push(Box::new(FinalCensus(census::create_table(path, cx)?)));
        }
        // The other process may have stopped just before it showed the board that it had saved.
        let last_shown = resumed_at.and_then(|generation| generation.checked_sub(1));
        Ok(Self { stats, held_rows: vec![], others, last_shown, frame_log })
    }

    pub fn next_stop(&self, generation: u64, goal: u64) -> u64 {
        self.others.iter().map(|observer| observer.next_stop(generation, goal)).fold(goal, u64::min)
    }

    pub fn need_final_board(&self) -> bool {
        !self.others.is_empty()
    }

    pub fn need_starting_counts(&self) -> bool {
        self.held_rows.is_empty() && self.stats.as_ref().is_some_and(Stats::is_empty)
    }

    /// Whether any keeps something of the boards before the last.
    fn record_boards(&self) -> bool {
        self.others.iter().any(|observer| observer.records())
    }

    /// Whether all that they record can be taken back.
    pub fn can_go_back(&self) -> bool {
        !self.record_boards() && self.stats.as_ref().is_none_or(Stats::is_file)
    }

    /// Whether any of them may have written something that stays if the run stops.
    pub fn have_written(&self) -> bool {
        self.record_boards() || self.stats.as_ref().is_some_and(|stats| !stats.is_empty())
    }

    /// Takes back what was recorded after `generation`.
    pub fn go_back_to(&mut self, generation: u64) -> Result<()> {
        self.stats.as_mut().map_or(Ok(()), |stats| stats.cut_after(generation))
    }

    /// Whether they need nothing more from the generations up to this one.
    pub fn have_seen(&self, generation: u64) -> bool {
        !self.record_boards() && self.stats.as_ref().is_none_or(|stats| stats.reaches(generation))
    }

    /// What to count after generation `from`, up to `stop`.
    pub fn wanted(&self, from: u64, stop: u64, goal: u64) -> Wanted {
        let Some(stats) = &self.stats else { return Wanted { offsets: vec![], reach: stop - from } };
        let mut wanted = Wanted::of(stats.every, from, stop, goal);
        if self.need_starting_counts() {
            wanted.offsets.insert(0, 0);
        }
        wanted
    }

    pub fn hold(&mut self, samples: Samples) {
        self.held_rows.extend(samples);
    }

    pub fn hold_rows(&self) -> bool {
        !self.held_rows.is_empty()
    }

    pub fn write_held_rows(&mut self) -> Result<()> {
        self.stats.as_mut().map_or(Ok(()), |stats| stats.append(&self.held_rows))?;
        self.drop_held_rows();
        Ok(())
    }

    pub fn drop_held_rows(&mut self) {
        self.held_rows.clear();
    }

    /// Shows a run's first board to all, and any other to those whose stop this is.
    pub fn show(&mut self, board: &mut StoredBoard, goal: u64, cx: &Context) -> Result<()> {
        let generation = board.generation();
        let last_shown = self.last_shown.replace(generation);
        for observer in &mut self.others {
            let is_stop = |last| {
                generation > 0 && last != generation && observer.next_stop(generation - 1, goal) == generation
            };
            if last_shown.is_none_or(is_stop) {
                observer.look(board, cx)?;
            }
        }
        Ok(())
    }

    /// Makes the records last. This comes before any board that they describe is saved.
    pub fn sync(&mut self) -> Result<()> {
        self.stats.as_mut().map_or(Ok(()), Stats::sync)?;
        self.others.iter_mut().try_for_each(|observer| observer.sync())
    }

    pub fn reserve_rows(&mut self, rows: usize) -> Result<()> {
        self.stats.as_mut().map_or(Ok(()), |stats| stats.reserve(rows))
    }

    /// This comes last of all, once no checkpoint or journal is left that would need the log.
    pub fn remove_frame_log(&self, cx: &Context) -> Result<()> {
        self.frame_log.as_ref().map_or(Ok(()), |path| io::remove_and_sync(path, cx))
    }

    pub fn finish(&mut self, board: &mut StoredBoard, summary: &mut Summary, cx: &Context) -> Result<()> {
        self.stats.as_mut().map_or(Ok(()), Stats::finish)?;
        self.sync()?;
        self.others.drain(..).try_for_each(|observer| observer.finish(board, summary, cx))
    }
}

impl Observer for Frames {
    fn next_stop(&self, generation: u64, goal: u64) -> u64 {
        self.every.next(generation, goal)
    }

    fn records(&self) -> bool {
        true
    }

    fn look(&mut self, board: &mut StoredBoard, cx: &Context) -> Result<()> {
        self.add(board.board(cx)?, cx)
    }

    fn sync(&mut self) -> Result<()> {
        self.sync_log()
    }

    fn finish(self: Box<Self>, _: &mut StoredBoard, _: &mut Summary, cx: &Context) -> Result<()> {
        self.commit(cx)
    }
}

struct Sketch {
    columns: u16,
    lines: u16,
}

impl Observer for Sketch {
    fn finish(self: Box<Self>, board: &mut StoredBoard, summary: &mut Summary, cx: &Context) -> Result<()> {
        summary.sketch = Some(scene::sketch(board.board(cx)?, self.columns.into(), self.lines.into(), cx)?);
        Ok(())
    }
}

struct FinalCensus(Output);

impl Observer for FinalCensus {
    fn finish(self: Box<Self>, board: &mut StoredBoard, _: &mut Summary, cx: &Context) -> Result<()> {
        census::count(board.board_in_rows(cx)?, USUAL_MAX_PERIOD, cx)?.write(self.0, FirstBy::Place)
    }
}
