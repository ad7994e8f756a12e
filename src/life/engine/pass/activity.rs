//! What a pass in tiles learns of how a board moves.

use serde::{Deserialize, Serialize};

/// Numbers of tiles in some rows. Those of disjoint rows merge. Without any tiles, nothing is known.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Activity {
    pub tiles: u64,
    pub awake_tiles: u64,
    /// These may be near a live cell, and are computed whenever all tiles wake.
    pub touched_tiles: u64,
}

impl Activity {
    pub fn is_known(&self) -> bool {
        self.tiles > 0
    }

    pub fn awake_share(&self) -> f64 {
        self.share_of(self.awake_tiles)
    }

    pub fn touched_share(&self) -> f64 {
        self.share_of(self.touched_tiles)
    }

    /// A share is 1 if nothing is known.
    fn share_of(&self, tiles: u64) -> f64 {
        if self.is_known() { tiles as f64 / self.tiles as f64 } else { 1.0 }
    }

    pub fn merge(&mut self, other: Self) {
        self.tiles += other.tiles;
        self.awake_tiles += other.awake_tiles;
        self.touched_tiles += other.touched_tiles;
    }
}

/// From generation `since` of a pass to its end, some rows are as they are a `period` later.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cycle {
    pub since: u64,
    pub period: u64,
}

/// The rows of a pass that were seen to repeat, and a cycle that holds for all of them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cycles(Option<(u64, Cycle)>);

impl Cycles {
    pub fn of(cycle: Option<Cycle>, rows: u64) -> Self {
        Self(cycle.map(|cycle| (rows, cycle)))
    }

    pub fn merge(&mut self, other: Self) {
        self.0 = match (self.0, other.0) {
            (Some((rows, one)), Some((more_rows, other))) => {
                let period = common_period(one.period, other.period);
                Some((rows + more_rows, Cycle { since: one.since.max(other.since), period }))
            }
            (one, other) => one.or(other),
        };
    }

    /// A period of the whole board, if all its rows came back together within a pass of `depth`.
    pub fn period(&self, height: u64, depth: u64) -> Option<u64> {
        let (rows, Cycle { since, period }) = self.0?;
        (rows == height && period <= depth - since).then_some(period)
    }
}

/// The least common multiple, or `u64::MAX` if that is more.
pub(crate) fn common_period(one: u64, other: u64) -> u64 {
    (one / greatest_common_divisor(one, other)).saturating_mul(other)
}

pub(crate) fn greatest_common_divisor(one: u64, other: u64) -> u64 {
    if other == 0 { one } else { greatest_common_divisor(other, one % other) }
}

#[test]
fn a_period_needs_every_row_and_a_whole_turn_within_the_pass() {
    let mut cycles = Cycles::of(Some(Cycle { since: 12, period: 24 }), 100);
    cycles.merge(Cycles::of(None, 7));
    cycles.merge(Cycles::of(Some(Cycle { since: 30, period: 30 }), 50));
    assert_eq!(
        [(150, 150), (150, 149), (157, 150)].map(|(rows, depth)| cycles.period(rows, depth)),
        [Some(120), None, None]
    );
}
