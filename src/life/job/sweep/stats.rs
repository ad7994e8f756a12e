//! The mean density of each group of a sweep against time.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::job::Sweep;
use crate::{
    Result, Setting,
    life::model::{every::Every, mean::Mean},
    runtime::{context::Context, io::Output, memory::Lease, message::lazy_message},
};

/// A row here, and in the copy that is saved.
const ROW_BYTES: u64 = 64;
/// [`Every::Log`] gives fewer rows than this.
const MOST_LOG_ROWS: u64 = 400;

/// The generations that get a row, as far as a run goes.
pub(super) fn generations(sweep: &Sweep) -> impl Iterator<Item = u64> {
    [0].into_iter().chain(sweep.stats_every.after(0, sweep.generations.unwrap_or(u64::MAX)))
}

/// At least the rows of a group, or 0 if that depends on when its runs settle or it has none.
pub(super) fn foreseen_rows(sweep: &Sweep) -> u64 {
    match (sweep.generations, sweep.stats_every) {
        _ if sweep.until_settled || !sweep.wants_stats() => 0,
        (Some(generations), Every::Multiple(every)) => (generations / every).saturating_add(2),
        _ => MOST_LOG_ROWS,
    }
}

pub(super) struct SweepStats {
    /// For each group that has begun: generations, each with its mean density.
    pub groups: Vec<Vec<(u64, Mean)>>,
    /// The number of runs that are in the means, from the first on.
    pub runs: u64,
    rows: u64,
    lease: Lease,
}

/// The means, as a checkpoint has them.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedStats {
    /// The interval, or 0 for a logarithmic one, and the last generation.
    schedule: (u64, Option<u64>),
    pub runs: u64,
    groups: Vec<Vec<[u64; 3]>>,
}

fn schedule_of(sweep: &Sweep) -> (u64, Option<u64>) {
    let interval = if let Every::Multiple(every) = sweep.stats_every { every.get() } else { 0 };
    (interval, sweep.generations)
}

impl SavedStats {
    /// Whether they have the generations and groups that `sweep` asks for.
    pub fn fits(&self, sweep: &Sweep) -> bool {
        self.schedule == schedule_of(sweep) && self.groups.len() as u64 == self.runs.div_ceil(sweep.seeds)
    }
}

impl SweepStats {
    /// Takes the memory for all rows now, if their number is known.
    pub fn new(sweep: &Sweep, cx: &Context) -> Result<Self> {
        let mut stats = Self { groups: vec![], runs: 0, rows: 0, lease: cx.memory.empty_lease() };
        stats.reserve(foreseen_rows(sweep).saturating_mul(sweep.groups()))?;
        Ok(stats)
    }

    fn reserve(&mut self, rows: u64) -> Result<()> {
        let bytes = rows.saturating_mul(ROW_BYTES).max(self.lease.bytes());
        self.lease.resize(bytes, lazy_message!("the table of mean densities (see ", Setting::StatsEvery, ")"))
    }

    /// Adds the next run, by its population in each of the [`generations`] that it has reached.
    pub fn add(&mut self, sweep: &Sweep, populations: &[u64]) -> Result<()> {
        if self.runs.is_multiple_of(sweep.seeds) {
            self.groups.push(vec![]);
        }
        let group = (self.runs / sweep.seeds) as usize;
        self.lengthen(sweep, group, populations.len())?;
        let cells = sweep.start_of(self.runs).0.size.cells() as f64;
        for ((_, mean), &population) in self.groups[group].iter_mut().zip(populations) {
            mean.add(population as f64 / cells);
        }
        self.runs += 1;
        Ok(())
    }

    /// Gives a `group` at least so many `rows`.
    fn lengthen(&mut self, sweep: &Sweep, group: usize, rows: usize) -> Result<()> {
        let old_rows = self.groups[group].len();
        if rows > old_rows {
            self.rows += (rows - old_rows) as u64;
            self.reserve(self.rows)?;
            let new_rows = generations(sweep).take(rows).skip(old_rows);
            self.groups[group].reserve_exact(rows - old_rows);
            self.groups[group].extend(new_rows.map(|generation| (generation, Mean::default())));
        }
        Ok(())
    }

    pub fn saved(&self, sweep: &Sweep) -> SavedStats {
        let bits_of = |rows: &Vec<(u64, Mean)>| rows.iter().map(|(_, mean)| mean.to_bits()).collect();
        SavedStats {
            schedule: schedule_of(sweep),
            runs: self.runs,
            groups: self.groups.iter().map(bits_of).collect(),
        }
    }

    /// Goes on from `saved`, which [fits](SavedStats::fits).
    pub fn take_up(&mut self, sweep: &Sweep, saved: SavedStats) -> Result<()> {
        for (group, means) in saved.groups.into_iter().enumerate() {
            self.groups.push(vec![]);
            self.lengthen(sweep, group, means.len())?;
            for ((_, mean), bits) in self.groups[group].iter_mut().zip(means) {
                *mean = Mean::from_bits(bits);
            }
        }
        self.runs = saved.runs;
        Ok(())
    }

    /// Writes the CSV, and commits.
    pub fn write(&self, sweep: &Sweep, mut output: Output) -> Result<()> {
        let header = format!("{},generation,runs,mean_density,mean_density_error\n", sweep.group_header());
        output.put(header.as_bytes())?;
        let mut text = String::new();
        for (rows, group) in self.groups.iter().zip(0..) {
            let columns = sweep.group_columns(group);
            for (generation, mean) in rows {
                text.clear();
                let _ = write!(text, "{columns},{generation},{}", mean.count());
                for number in [mean.value(), mean.standard_error()] {
                    text.push(',');
                    text.extend(number.map(|number| number.to_string()));
                }
                text.push('\n');
                output.put(text.as_bytes())?;
            }
        }
        output.commit()
    }
}
