//! Chooses the algorithm and the depth of each pass, from how much of the board is awake.
//!
//! Tiles tell that as they go. While the dense method runs, a probe finds it out now and then.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::life::engine::{
    Step,
    algorithm::Algorithm,
    pass::{Activity, Request},
    tiles::{self, TilePlan},
};

/// Tiles take over once they cost less than this part of the dense method, and hand back at the next.
const ENTRY_PRICE: f64 = 0.9;
const EXIT_PRICE: f64 = 1.15;
/// Probes are this many times their cost apart, and no first one is made for a shorter run.
const PROBE_SPACING: f64 = 100.0;
const LEAST_PROBED_GENERATIONS: u64 = 64;
const LEAST_PROBE_GAP: u64 = 512;
/// A board may repeat, and only a long enough pass in tiles can tell. So a very long run spends this part of the
/// generations that it has made on tiles, whenever those have doubled.
const TRIAL_PART: u64 = 512;
const FIRST_TRIAL: u64 = 1 << 13;
const SHORTEST_TRIAL: u64 = 360;

/// What the user says of how passes are made. No result depends on it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tuning {
    pub depth: Option<u64>,
    pub algorithm: Algorithm,
}

/// How the next pass is made, with its most generations.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Course {
    Dense(u64),
    /// The board goes through tiles a slab at a time.
    Slabs(u64),
    /// The board stays in memory, and its tiles keep their state from pass to pass.
    Resident(u64),
}

impl Course {
    pub fn depth(self) -> u64 {
        let (Self::Dense(depth) | Self::Slabs(depth) | Self::Resident(depth)) = self;
        depth
    }

    pub fn with_depth(self, depth: u64) -> Self {
        match self {
            Self::Dense(_) => Self::Dense(depth),
            Self::Slabs(_) => Self::Slabs(depth),
            Self::Resident(_) => Self::Resident(depth),
        }
    }
}

/// Whether the board can take [`Course::Resident`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Residence {
    Impossible,
    Possible,
    Begun,
}

/// Where a board stands before a pass.
#[derive(Clone, Copy)]
pub(crate) struct Situation {
    pub generation: u64,
    pub request: Request,
    /// The memory that the pass can work in.
    pub memory_bytes: u64,
    pub residence: Residence,
    /// Whether all its rows were read at its last stop, and so may be at the next.
    pub is_read: bool,
}

#[derive(Clone, Default)]
pub(super) struct Chooser {
    pub tuning: Tuning,
    first_generation: u64,
    activity: Activity,
    /// The generation that `activity` is of.
    measured_at: Option<u64>,
    /// A period of the board, if it is known to repeat.
    pub period: Option<u64>,
    is_in_tiles: bool,
    /// The generations of the last trial of tiles.
    trial: Range<u64>,
    stretch: Option<DenseStretch>,
}

/// The dense passes up to the generation at which the board is next needed whole.
#[derive(Clone, Copy)]
struct DenseStretch {
    generations: u64,
    end: u64,
    best_depth: u64,
    generation_ns: f64,
}

impl Chooser {
    pub fn new(tuning: Tuning, generation: u64) -> Self {
        Self { tuning, first_generation: generation, trial: generation..generation, ..Self::default() }
    }

    /// The part of the board that is awake, if it was measured at this generation.
    pub fn awake_share(&self, generation: u64) -> Option<f64> {
        let is_fresh = self.measured_at == Some(generation) && self.activity.is_known();
        is_fresh.then(|| self.activity.awake_share())
    }

    /// Takes what tiles have found of the board at `generation`.
    pub fn learn(&mut self, generation: u64, activity: Activity, period: Option<u64>) {
        self.activity = activity;
        self.measured_at = Some(generation);
        self.period = self.period.or(period);
    }

    /// Whether to probe the board before a pass with so many generations `left`.
    pub fn wants_probe(&self, request: &Request, generation: u64, left: u64) -> bool {
        if self.tuning.algorithm != Algorithm::Auto || self.is_in_tiles || left == 0 {
            return false;
        }
        let cost = tiles::probe_generations(request.size.height) * request.threads as f64;
        let spacing = ((PROBE_SPACING * cost) as u64).max(LEAST_PROBED_GENERATIONS);
        let since = generation - self.measured_at.unwrap_or(self.first_generation);
        since >= spacing.max(LEAST_PROBE_GAP) || self.measured_at.is_none() && left >= spacing
    }

    /// The depth of the next pass, if it is dense.
    pub fn dense_depth(&mut self, situation: &Situation, step: &Step) -> u64 {
        match self.tuning.depth {
            Some(depth) => depth.min(step.left).min(step.most),
            None => Request::even_depth(step.left, self.stretch(situation, step).best_depth.min(step.most)),
        }
    }

    fn stretch(&mut self, situation: &Situation, step: &Step) -> DenseStretch {
        let Situation { generation, request, memory_bytes, .. } = *situation;
        let end = generation + step.left;
        let stretch = match self.stretch {
            Some(stretch) if stretch.end == end || stretch.generations == step.left => {
                DenseStretch { end, ..stretch }
            }
            _ => {
                let best_depth = match self.tuning.depth {
                    Some(depth) => depth.min(step.left),
                    None => request.best_depth(step.left, memory_bytes),
                };
                let generation_ns = request.plan(best_depth, memory_bytes).generation_ns();
                DenseStretch { generations: step.left, end, best_depth, generation_ns }
            }
        };
        *self.stretch.insert(stretch)
    }

    pub fn choose(&mut self, situation: &Situation, step: &Step) -> Course {
        if step.left == 0 {
            return Course::Dense(0);
        }
        let course = match self.tuning.algorithm {
            Algorithm::Dense => Course::Dense(self.dense_depth(situation, step)),
            Algorithm::Tiles => self.or_trial(self.in_tiles(situation, step).0, situation, step),
            Algorithm::Auto | Algorithm::HashLife => {
                let dense = Course::Dense(self.dense_depth(situation, step));
                let bound = if self.is_in_tiles { EXIT_PRICE } else { ENTRY_PRICE };
                let most_ns = bound * self.stretch(situation, step).generation_ns;
                let (tiles, generation_ns) = self.in_tiles(situation, step);
                self.or_trial(if generation_ns < most_ns { tiles } else { dense }, situation, step)
            }
        };
        self.is_in_tiles = !matches!(course, Course::Dense(_));
        course
    }

    /// The most generations for a pass in tiles.
    fn most_in_tiles(&self, step: &Step) -> u64 {
        let most = step.most.min(self.tuning.depth.unwrap_or(u64::MAX));
        tiles::depth_within(most, step.left)
    }

    /// The best course in tiles, and its nanoseconds for one generation.
    fn in_tiles(&self, situation: &Situation, step: &Step) -> (Course, f64) {
        let Situation { generation, request, memory_bytes, residence, is_read } = *situation;
        let most = self.most_in_tiles(step);
        if residence == Residence::Impossible {
            let best = TilePlan::best(request, self.activity, step.left, most, memory_bytes);
            return best
                .map_or((Course::Slabs(1), f64::INFINITY), |(plan, ns)| (Course::Slabs(plan.depth), ns));
        }
        // A run that stops often is likely to go on for as long as it has gone.
        let to_come = step.left.max(generation - self.first_generation);
        let to_come = (residence == Residence::Possible).then_some(to_come);
        let read_every = is_read.then_some(step.left);
        (Course::Resident(most), tiles::resident_nanoseconds(request, self.activity, read_every, to_come))
    }

    /// The `cheapest` course, unless a trial of tiles is due that can see a longer period than it does.
    fn or_trial(&mut self, cheapest: Course, situation: &Situation, step: &Step) -> Course {
        let generation = situation.generation;
        let made = generation - self.first_generation;
        if self.period.is_some() || step.left / 16 < made {
            return cheapest;
        }
        if made >= FIRST_TRIAL && made / 2 >= self.trial.start - self.first_generation {
            self.trial = generation..generation + tiles::whole_steps(made / TRIAL_PART).max(SHORTEST_TRIAL);
        }
        let depth = self.trial.end.saturating_sub(generation).min(self.most_in_tiles(step));
        match (cheapest, situation.residence) {
            (Course::Resident(_), _) => cheapest,
            (Course::Slabs(usual), _) if usual >= depth => cheapest,
            _ if depth == 0 => cheapest,
            (_, Residence::Impossible) => Course::Slabs(depth),
            (_, Residence::Possible | Residence::Begun) => Course::Resident(depth),
        }
    }

    /// Any course that is possible.
    #[cfg(test)]
    pub fn at_random(&self, seed: u64, situation: &Situation, step: &Step) -> Course {
        let random = crate::runtime::splitmix::split_mix(seed, situation.generation);
        let depth = [1, 3, 4, 12, 17, 30, 60, 200][random as usize % 8].min(self.most_in_tiles(step));
        match random / 8 % 4 {
            0 => Course::Dense(depth),
            2.. if situation.residence != Residence::Impossible => Course::Resident(depth),
            _ => Course::Slabs(depth),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::{
        engine::pass::Ends,
        model::{size::Size, topology::Topology},
    };

    #[test]
    fn a_large_board_of_unknown_activity_starts_dense() {
        let in_place =
            Ends { ordered_source: true, ordered_sink: true, least_lead_rows: 1, holds_halos: true };
        let places = [
            (true, Ends::default(), Residence::Impossible),
            (true, in_place, Residence::Impossible),
            (false, Ends::default(), Residence::Possible),
        ];
        for (on_disk, ends, residence) in places {
            for (lanes, threads, memory_bytes) in [(128, 1, 1 << 30), (256, 16, 1 << 30), (512, 2, 50 << 20)]
            {
                let size = Size::new(65536, 65536);
                let topology = Topology::Torus;
                let request = Request { size, topology, ends, on_disk, counts: false, lanes, threads };
                let situation = Situation { generation: 0, request, memory_bytes, residence, is_read: false };
                for generations in [1, 2, 6, 12, 30, 100, 1000] {
                    let step = Step::plain(generations, &[]);
                    let course = Chooser::new(Tuning::default(), 0).choose(&situation, &step);
                    assert!(
                        matches!(course, Course::Dense(_)),
                        "{course:?} of {generations} for {request:?}"
                    );
                }
            }
        }
    }
}
