//! Tells from its populations that a pattern grows linearly, and gives it Catagolue's `yl` code.

use md5::{Digest, Md5};

use super::motion::{count_on, most_population};
use crate::{
    Result,
    life::{
        engine::bounded::Tuning,
        model::{
            board::Meta, cells::Run, orientation::Cell, rule::Rule, runs::RunPacker, topology::Topology,
        },
        store::StoredBoard,
    },
    runtime::compute::Compute,
};

/// A code's period is less than this.
const PERIOD_LIMIT: usize = 4800;
/// So many generations show every such period three times.
pub(crate) const TELLING_GENERATIONS: u64 = 3 * PERIOD_LIMIT as u64;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct LinearGrowth {
    pub code: String,
    /// The period of the changes in its population.
    pub period: u64,
    /// The mean number of cells that it gains in that period.
    pub gain: f64,
    /// The index of the first population that fits.
    pub from: u64,
}

impl LinearGrowth {
    /// The growth that the `populations` of successive generations end in, if it lasts for a third of them or for 4,800,
    /// and two periods more.
    pub fn of(populations: &[u64]) -> Option<Self> {
        let population = |index: usize| i128::from(populations[index]);
        let gain = |index: usize, lag: usize| population(index + lag) - population(index);
        let window = PERIOD_LIMIT.min(populations.len() / 3);
        // The indices at which the gain over a lag can be compared with the next.
        let indices = |lag: usize| (0..populations.len() - 2 * lag).rev();
        let is_steady = |index: usize, lag: usize| gain(index, lag) == gain(index + lag, lag);
        let period = (1..window).find(|&lag| indices(lag).take(window).all(|index| is_steady(index, lag)))?;

        let first = populations.len() - 3 * period;
        let last_period = || first..first + period;
        let repeats_after =
            |lag: &usize| last_period().all(|index| gain(index, period) == gain(index + lag, period));
        let gain_period = (1..=period).find(repeats_after)?;
        let moment = |power| last_period().map(|index| gain(index, gain_period).pow(power)).sum::<i128>();
        let hash = Md5::digest(format!("{}#{}", moment(2), moment(3)));
        let hash: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
        (moment(1) > 0).then(|| Self {
            code: format!("yl{period}_{gain_period}_{}_{hash}", moment(1)),
            period: period as u64,
            gain: moment(1) as f64 / gain_period as f64,
            from: indices(period)
                .find(|&index| !is_steady(index, period))
                .map_or(0, |index| index as u64 + 1),
        })
    }

    /// Runs `cells` alone. They are in reading order, and make themselves again after `period` generations.
    pub fn of_engine(cells: &[Cell], period: u64, rule: Rule, cx: &Compute) -> Result<Option<Self>> {
        let mut packer = RunPacker::new(cx)?;
        for run in cells.chunk_by(|&(y, x), &next| next == (y, x + 1)) {
            packer.push(Run { y: run[0].0.into(), x: run[0].1.into(), len: run.len() as u64 })?;
        }
        let meta = Meta { rule, ..Meta::new(Topology::Plane) };
        let mut board =
            StoredBoard::on_plane(meta, Box::new(packer.finish("a growing object")?), Tuning::default());
        // What it leaves behind may have longer periods than the engine.
        let generations = period.saturating_mul(12).clamp(TELLING_GENERATIONS / 4, TELLING_GENERATIONS);
        Self::of_board(&mut board, generations, cx)
    }

    /// Advances a `board` by so many `generations`, or until it has grown too large to be growing linearly.
    pub fn of_board(board: &mut StoredBoard, generations: u64, cx: &Compute) -> Result<Option<Self>> {
        const MOST_GAIN_A_GENERATION: u64 = 200;
        let _lease =
            cx.memory.lease(generations.saturating_mul(16), "the populations of a growing pattern")?;
        let first = board.generation();
        let end = first.saturating_add(generations);
        let mut populations: Vec<u64> = vec![];
        while board.generation() < end {
            populations.extend(count_on(board, first, end, cx)?.iter().map(|(_, counts)| counts.population));
            let most = most_population(populations[0])
                .saturating_add(MOST_GAIN_A_GENERATION * populations.len() as u64);
            if populations[populations.len() - 1] > most {
                return Ok(None);
            }
        }
        Ok(Self::of(&populations))
    }
}
