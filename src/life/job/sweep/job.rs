//! What a sweep is asked to do, and what it reports.

use std::path::PathBuf;

use crate::{
    Error, Result, Setting,
    life::{
        model::{
            board::Meta,
            chance::Chance,
            every::Every,
            mean::Mean,
            rule::Rule,
            size::Size,
            soup::Soup,
            topology::{Edges, Topology},
        },
        objects::census::Census,
    },
    runtime::message::message,
};

const MOST_GROUPS: u64 = 1 << 20;
const MOST_RUNS: u64 = 1 << 40;

/// Many soups: every seed with every noise and update rate, at every density, under every rule, at every size. The fields
/// mirror the flags of `gigalife sweep`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Sweep {
    /// The sizes of the soups.
    pub sizes: Vec<Size>,
    /// By default B3/S23 alone.
    pub rules: Vec<Rule>,
    /// By default ½ alone.
    pub densities: Vec<f64>,
    /// The [update rates](Chance::update_rate). Without any it is 1. If there are any of these or of the next, the
    /// tables have a column for each of the two.
    pub update_rates: Vec<f64>,
    /// The [noises](Chance::noise). Without any it is 0.
    pub noises: Vec<f64>,
    /// The seed of the update rate and the noise in all runs. By default each has that of its soup.
    pub noise_seed: Option<u64>,
    /// The number of seeds.
    pub seeds: u64,
    /// The first seed. The others count on from it.
    pub first_seed: u64,
    /// By default a torus.
    pub edges: Edges,
    /// The generations of each run; with `until_settled`, its limit.
    pub generations: Option<u64>,
    /// Ends each run as [`Job::until_settled`](crate::life::Job::until_settled) does.
    pub until_settled: bool,
    /// A CSV file, or `-`, that grows by a row for each run.
    pub output: Option<PathBuf>,
    /// Asks for [`SweepSummary::census`].
    pub takes_census: bool,
    /// A CSV file for that census, which asks for it too.
    pub census: Option<PathBuf>,
    /// Asks for [`SweepSummary::stats`].
    pub takes_stats: bool,
    /// A CSV file for those statistics, which asks for them too.
    pub stats: Option<PathBuf>,
    /// Which generations they have.
    pub stats_every: Every,
    /// Keeps the rows that the output has, and goes on after them. The rows of an unfinished sweep, which has left its
    /// checkpoint, are kept anyway.
    pub resume: bool,
}

/// The final board of one run.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct SweepRun {
    /// The soup that it started from.
    pub soup: Soup,
    /// The rule that it ran under.
    pub rule: Rule,
    /// The probability that a cell followed that rule.
    pub update_rate: f64,
    /// The probability that a cell was flipped.
    pub noise: f64,
    /// The generation at which it ended.
    pub generation: u64,
    /// The number of live cells.
    pub population: u64,
    /// The first generation that recurs, if it settled.
    pub stable_from: Option<u64>,
    /// Its period, if it settled.
    pub period: Option<u64>,
}

/// The runs of one size, rule, density, update rate and noise.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct SweepGroup {
    /// The size of their soups.
    pub size: Size,
    /// The rule that they ran under.
    pub rule: Rule,
    /// The density of their soups.
    pub density: f64,
    /// The probability that a cell followed the rule.
    pub update_rate: f64,
    /// The probability that a cell was flipped.
    pub noise: f64,
    /// The mean population of their final boards.
    pub population: Mean,
    /// The mean of the first generation that recurs, over the runs that settled.
    pub stable_from: Mean,
}

/// What all runs of a sweep come to.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SweepSummary {
    /// The groups, in the order of the rows.
    pub groups: Vec<SweepGroup>,
    /// The objects of all final boards, if they were asked for.
    pub census: Option<Census>,
    /// For each group, if they were asked for: generations, each with the mean density of the runs that reached it.
    pub stats: Option<Vec<Vec<(u64, Mean)>>>,
}

impl Sweep {
    /// So many `seeds` of each size. It still needs `generations` or `until_settled`.
    pub fn new(sizes: impl IntoIterator<Item = Size>, seeds: u64) -> Self {
        Self {
            sizes: sizes.into_iter().collect(),
            rules: vec![Rule::LIFE],
            densities: vec![0.5],
            update_rates: vec![],
            noises: vec![],
            noise_seed: None,
            seeds,
            first_seed: 0,
            edges: Edges::Torus,
            generations: None,
            until_settled: false,
            output: None,
            takes_census: false,
            census: None,
            takes_stats: false,
            stats: None,
            stats_every: Every::default(),
            resume: false,
        }
    }

    pub(super) fn wants_census(&self) -> bool {
        self.takes_census || self.census.is_some()
    }

    pub(super) fn wants_stats(&self) -> bool {
        self.takes_stats || self.stats.is_some()
    }

    /// Whether its tables have the columns `update_rate` and `noise`.
    pub fn lists_chance(&self) -> bool {
        !self.update_rates.is_empty() || !self.noises.is_empty()
    }

    /// Whether any run leaves anything to chance.
    pub(super) fn has_chance(&self) -> bool {
        self.update_rates.iter().any(|&rate| rate < 1.0) || self.noises.iter().any(|&noise| noise > 0.0)
    }

    /// The pairs of an update rate and a noise.
    fn chances(&self) -> u64 {
        (self.update_rates.len().max(1) as u64).saturating_mul(self.noises.len().max(1) as u64)
    }

    pub(super) fn groups(&self) -> u64 {
        [self.sizes.len(), self.rules.len(), self.densities.len()]
            .into_iter()
            .fold(self.chances(), |all, len| all.saturating_mul(len as u64))
    }

    /// So many runs in a row have the same size and rule.
    pub(super) fn alike_runs(&self) -> u64 {
        self.seeds * self.chances() * self.densities.len() as u64
    }

    pub(super) fn runs(&self) -> u64 {
        self.groups().saturating_mul(self.seeds)
    }

    /// Whether it is over before threads would pay: it has a few small bounded boards.
    pub(super) fn is_small(&self) -> bool {
        const MOST_CELLS: u64 = 1 << 16;
        const MOST_CELL_UPDATES: u64 = 1 << 25;
        /// A board of so few cells is taken to settle in this time.
        const SETTLING_GENERATIONS: u64 = 4096;
        let largest = self.sizes.iter().map(|size| size.cells()).max().unwrap_or(0);
        let cells = largest.saturating_mul(self.runs());
        let updates = cells.saturating_mul(self.generations.unwrap_or(SETTLING_GENERATIONS));
        self.edges != Edges::Infinite && cells <= MOST_CELLS && updates <= MOST_CELL_UPDATES
    }

    /// The start of the run with this number.
    pub(super) fn start_of(&self, number: u64) -> (Soup, Rule) {
        let group = (number / self.seeds / self.chances()) as usize;
        let density = self.densities[group % self.densities.len()];
        let rule = self.rules[group / self.densities.len() % self.rules.len()];
        let size = self.sizes[group / self.densities.len() / self.rules.len()];
        (Soup { size, seed: self.first_seed + number % self.seeds, density }, rule)
    }

    /// The chance of the run with this number, which may leave nothing to it.
    pub(super) fn chance_of(&self, number: u64) -> Chance {
        let (pair, noises) = ((number / self.seeds % self.chances()) as usize, self.noises.len().max(1));
        Chance {
            update_rate: self.update_rates.get(pair / noises).copied().unwrap_or(1.0),
            noise: self.noises.get(pair % noises).copied().unwrap_or(0.0),
            noise_seed: self.noise_seed.unwrap_or(self.first_seed + number % self.seeds),
        }
    }

    /// The row of the run with this number.
    pub(super) fn run_of(
        &self,
        number: u64,
        generation: u64,
        population: u64,
        repeat: Option<(u64, u64)>,
    ) -> SweepRun {
        let (soup, rule) = self.start_of(number);
        let Chance { update_rate, noise, .. } = self.chance_of(number);
        let (stable_from, period) = repeat.unzip();
        SweepRun { soup, rule, update_rate, noise, generation, population, stable_from, period }
    }

    /// The names of the columns that all rows of a group share.
    pub(super) fn group_header(&self) -> &'static str {
        if self.lists_chance() {
            "width,height,rule,density,update_rate,noise"
        } else {
            "width,height,rule,density"
        }
    }

    /// Those columns, for the `group` with this number.
    pub(super) fn group_columns(&self, group: u64) -> String {
        let (Soup { size, density, .. }, rule) = self.start_of(group * self.seeds);
        let Chance { update_rate, noise, .. } = self.chance_of(group * self.seeds);
        let columns = format!("{},{},{rule},{density}", size.width, size.height);
        if self.lists_chance() { format!("{columns},{update_rate},{noise}") } else { columns }
    }

    fn check_chance(&self, topology: Topology) -> Result<()> {
        for pair in 0..self.chances() {
            let chance = self.chance_of(pair * self.seeds).checked()?;
            if let Some(chance) = chance.filter(|_| self.until_settled) {
                return Err(chance.never_settles(Setting::UntilSettled));
            }
            Meta { chance, ..Meta::new(topology) }.check_chance()?;
        }
        Ok(())
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.generations.is_none() && !self.until_settled {
            return Err(Error::options(message!(
                "a sweep needs ",
                Setting::SweepGenerations,
                " or ",
                Setting::UntilSettled
            )));
        } else if self.runs() == 0 {
            return Err(Error::options("a sweep needs at least one size, rule, density and seed"));
        } else if self.groups() > MOST_GROUPS || self.runs() > MOST_RUNS {
            return Err(Error::limit(
                "the limits of a sweep are 2^40 runs, and 2^20 of sizes times rules times densities times update rates times noises",
            ));
        } else if self.first_seed.checked_add(self.seeds - 1).is_none() {
            return Err(Error::options(message!("the last seed would pass 2^64 - 1").and(message!(
                "lower ",
                Setting::Seed,
                " or ",
                Setting::Seeds
            ))));
        } else if let Some(rule) =
            self.rules.iter().find(|rule| rule.has_b0() && self.edges == Edges::Infinite)
        {
            return Err(Error::options(format!(
                "the rule {rule} has B0, which would fill the infinite plane"
            )));
        }
        let topology = Topology::of(self.edges)
            .map_err(|_| Error::options(format!("a sweep cannot run on a {}", self.edges)))?;
        self.check_chance(topology)?;
        if self.wants_stats() && !topology.is_bounded() {
            return Err(Error::options(
                message!(Setting::Stats, " gives mean densities, and the infinite plane has none")
                    .and(message!("use other ", Setting::Edges)),
            ));
        }
        if self.wants_census() {
            topology.check_plain("a census")?;
        }
        if let Some(size) =
            self.sizes.iter().find(|size| topology.on_board(size.width, size.height).is_none())
        {
            return Err(Error::options(format!("a sphere is square, and {size} is not")));
        }
        let sizes = self.sizes.iter().map(|&size| Soup::new(size));
        let densities = self.densities.iter().map(|&density| Soup { density, ..Soup::new(self.sizes[0]) });
        sizes.chain(densities).try_for_each(|soup| soup.checked().map(drop))
    }
}
