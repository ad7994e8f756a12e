//! What a sweep is asked to do, and what it reports.

use std::path::PathBuf;

use crate::{
    Error, Result, Setting,
    life::{
        model::{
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

/// Many soups: every seed at every density, under every rule, at every size. The fields mirror the flags of
/// `gigalife sweep`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Sweep {
    /// The sizes of the soups.
    pub sizes: Vec<Size>,
    /// By default B3/S23 alone.
    pub rules: Vec<Rule>,
    /// By default ½ alone.
    pub densities: Vec<f64>,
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
    /// The generation at which it ended.
    pub generation: u64,
    /// The number of live cells.
    pub population: u64,
    /// The first generation that recurs, if it settled.
    pub stable_from: Option<u64>,
    /// Its period, if it settled.
    pub period: Option<u64>,
}

/// The runs of one size, rule and density.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct SweepGroup {
    /// The size of their soups.
    pub size: Size,
    /// The rule that they ran under.
    pub rule: Rule,
    /// The density of their soups.
    pub density: f64,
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
}

impl Sweep {
    /// So many `seeds` of each size. It still needs `generations` or `until_settled`.
    pub fn new(sizes: impl IntoIterator<Item = Size>, seeds: u64) -> Self {
        Self {
            sizes: sizes.into_iter().collect(),
            rules: vec![Rule::LIFE],
            densities: vec![0.5],
            seeds,
            first_seed: 0,
            edges: Edges::Torus,
            generations: None,
            until_settled: false,
            output: None,
            takes_census: false,
            census: None,
            resume: false,
        }
    }

    pub(super) fn wants_census(&self) -> bool {
        self.takes_census || self.census.is_some()
    }

    pub(super) fn groups(&self) -> u64 {
        [self.sizes.len(), self.rules.len(), self.densities.len()]
            .into_iter()
            .fold(1, |all, len| all.saturating_mul(len as u64))
    }

    pub(super) fn runs(&self) -> u64 {
        self.groups().saturating_mul(self.seeds)
    }

    /// The start of the run with this number.
    pub(super) fn start_of(&self, number: u64) -> (Soup, Rule) {
        let group = (number / self.seeds) as usize;
        let density = self.densities[group % self.densities.len()];
        let rule = self.rules[group / self.densities.len() % self.rules.len()];
        let size = self.sizes[group / self.densities.len() / self.rules.len()];
        (Soup { size, seed: self.first_seed + number % self.seeds, density }, rule)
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
                "the limits of a sweep are 2^40 runs, and 2^20 of sizes times rules times densities",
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
