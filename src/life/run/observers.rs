//! All that a run records as it goes. Each says when it next needs the board, and is told when it is there.

use std::path::PathBuf;

use super::{job::Summary, orders::Orders};
use crate::{
    Result,
    context::Context,
    io::{self, Output},
    life::{
        Simulation, Size,
        census::{self, FirstBy},
        engine::Samples,
        observe::{Frames, Stats, Wanted, picture},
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
    fn look(&mut self, _simulation: &mut Simulation) -> Result<()> {
        Ok(())
    }

    /// Makes what it has kept so far last.
    fn sync(&mut self) -> Result<()> {
        Ok(())
    }

    /// Sees the final board, before that is written.
    fn finish(self: Box<Self>, simulation: &mut Simulation, summary: &mut Summary) -> Result<()>;
}

pub(super) struct Observers {
    /// Statistics need no stops, since they are counted inside the passes.
    stats: Option<Stats>,
    others: Vec<Box<dyn Observer>>,
    /// The file from which a repeated run would take the frames of its GIF.
    frame_log: Option<PathBuf>,
}

impl Observers {
    pub fn new(
        orders: &Orders,
        stats: Option<Stats>,
        frames: Option<Frames>,
        size: Option<Size>,
        cx: &Context,
    ) -> Result<Self> {
        let mut others: Vec<Box<dyn Observer>> = vec![];
        if let Some((columns, lines)) = orders.sketch
            && size.is_none_or(|size| size.cells() <= MOST_SKETCHED_CELLS)
        {
            others.push(Box::new(Sketch { columns, lines }));
        }
        let frame_log = frames.as_ref().and_then(Frames::log_path);
        if let Some(frames) = frames {
            others.push(Box::new(frames));
        }
        if let Some(path) = orders.census {
            others.push(Box::new(FinalCensus(census::create_table(path, cx)?)));
        }
        Ok(Self { stats, others, frame_log })
    }

    pub fn next_stop(&self, generation: u64, goal: u64) -> u64 {
        self.others.iter().map(|observer| observer.next_stop(generation, goal)).fold(goal, u64::min)
    }

    pub fn need_final_board(&self) -> bool {
        !self.others.is_empty()
    }

    pub fn need_starting_counts(&self) -> bool {
        self.stats.as_ref().is_some_and(Stats::is_empty)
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
        Wanted::of(stats.every, from, stop, goal)
    }

    pub fn count(&mut self, samples: &Samples) -> Result<()> {
        self.stats.as_mut().map_or(Ok(()), |stats| stats.append(samples))
    }

    /// Shows the board to all, as a run begins.
    pub fn begin(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.others.iter_mut().try_for_each(|observer| observer.look(simulation))
    }

    /// Shows the board to those whose stop this is.
    pub fn show(&mut self, simulation: &mut Simulation, goal: u64) -> Result<()> {
        let generation = simulation.generation();
        for observer in &mut self.others {
            if generation == 0 || observer.next_stop(generation - 1, goal) == generation {
                observer.look(simulation)?;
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
        self.frame_log.as_ref().map_or(Ok(()), |path| io::remove_for_good(path, cx))
    }

    pub fn finish(&mut self, simulation: &mut Simulation, summary: &mut Summary) -> Result<()> {
        self.stats.as_mut().map_or(Ok(()), Stats::finish)?;
        self.sync()?;
        self.others.drain(..).try_for_each(|observer| observer.finish(simulation, summary))
    }
}

impl Observer for Frames {
    fn next_stop(&self, generation: u64, goal: u64) -> u64 {
        self.every.next(generation, goal)
    }

    fn records(&self) -> bool {
        true
    }

    fn look(&mut self, simulation: &mut Simulation) -> Result<()> {
        let (board, cx) = simulation.board()?;
        self.add(board, cx)
    }

    fn sync(&mut self) -> Result<()> {
        self.sync_log()
    }

    fn finish(self: Box<Self>, simulation: &mut Simulation, _: &mut Summary) -> Result<()> {
        self.commit(&simulation.cx)
    }
}

struct Sketch {
    columns: u16,
    lines: u16,
}

impl Observer for Sketch {
    fn finish(self: Box<Self>, simulation: &mut Simulation, summary: &mut Summary) -> Result<()> {
        let (board, cx) = simulation.board()?;
        summary.sketch = Some(picture::sketch(board, self.columns.into(), self.lines.into(), cx)?);
        Ok(())
    }
}

struct FinalCensus(Output);

impl Observer for FinalCensus {
    fn finish(self: Box<Self>, simulation: &mut Simulation, _: &mut Summary) -> Result<()> {
        simulation.census()?.write(self.0, FirstBy::Place)
    }
}
