//! What is known about a board, apart from its cells.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{chance::Chance, rule::Rule, size::Rect, topology::Topology};
use crate::Result;

/// What a board file can record beside its cells.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Meta {
    pub rule: Rule,
    pub topology: Topology,
    pub generation: u64,
    /// This is `None` if nothing is left to chance.
    pub chance: Option<Chance>,
    /// The seed and density of the soup that it came from.
    pub soup: Option<(u64, f64)>,
    /// In a checkpoint: the fingerprint of the board that its run started from.
    pub lineage: Option<u64>,
}

impl Meta {
    /// Generation 0 of B3/S23.
    pub fn new(topology: Topology) -> Self {
        Self { rule: Rule::LIFE, topology, generation: 0, chance: None, soup: None, lineage: None }
    }

    /// Refuses a board that cannot be advanced, since it has chance and no end.
    pub fn check_chance(&self) -> Result<()> {
        match self.chance {
            Some(chance) if !self.topology.is_bounded() => Err(chance.needs_bounds(self.topology.name())),
            _ => Ok(()),
        }
    }
}

/// The number of live cells and their extent. Occupancies of disjoint parts merge, in any order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Occupancy {
    pub population: u64,
    /// The least x and y, then the greatest.
    extent: Option<[i64; 4]>,
}

impl Occupancy {
    /// `population` cells, at least one, that reach all four sides of these columns and rows.
    pub fn of(population: u64, columns: Range<i64>, rows: Range<i64>) -> Self {
        Self { population, extent: Some([columns.start, rows.start, columns.end - 1, rows.end - 1]) }
    }

    /// The population stops at `u64::MAX`, which readers refuse.
    pub fn merge(&mut self, other: Self) {
        self.population = self.population.saturating_add(other.population);
        self.extent = match (self.extent, other.extent) {
            (Some(a), Some(b)) => Some([a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]),
            (one, other) => one.or(other),
        };
    }

    /// `None` if no cell is alive.
    pub fn bounds(&self) -> Option<Rect> {
        self.extent.map(|[left, top, right, bottom]| {
            Rect::new(left, top, right.abs_diff(left) + 1, bottom.abs_diff(top) + 1)
        })
    }
}

/// What an engine counts at one generation of a pass. Counts of disjoint parts add up.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Counts {
    pub population: u64,
    /// Against the generation before. 0 for the generation that the pass starts from.
    pub births: u64,
    pub deaths: u64,
    /// Equal for equal boards within one pass, and seldom for others. An engine may leave it 0.
    pub signature: u64,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.population += other.population;
        self.births += other.births;
        self.deaths += other.deaths;
        self.signature = self.signature.wrapping_add(other.signature);
    }
}
