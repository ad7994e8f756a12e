//! One game, and how it ends.

use std::{cmp::Ordering, fmt};

use super::method::Fusion;
use crate::runtime::display::impl_names;

/// Who has the larger total.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", parse_err_ty = crate::Error, parse_err_fn = Self::unknown_name)]
#[non_exhaustive]
pub enum Winner {
    /// The player who moves first.
    First,
    /// The other player.
    Second,
    /// Neither: the totals are equal.
    Draw,
}
impl_names!(Winner, "winner");

impl Winner {
    /// `margin` is the first player's total minus the second's.
    pub(super) fn of_margin(margin: i128) -> Self {
        match margin.cmp(&0) {
            Ordering::Greater => Self::First,
            Ordering::Less => Self::Second,
            Ordering::Equal => Self::Draw,
        }
    }

    pub(super) fn counts_as_true(self, draw_wins: bool) -> bool {
        self == Self::First || self == Self::Draw && draw_wins
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::First => "first",
            Self::Second => "second",
            Self::Draw => "draw",
        }
    }
}

impl fmt::Display for Winner {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

/// The ends at which the first player loses nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum FirstMove {
    /// Only the left one.
    Left,
    /// Only the right one.
    Right,
    /// Either.
    Both,
}

impl FirstMove {
    /// The arguments are what the first player gets by starting at each end.
    #[inline(always)]
    pub(super) fn by_gain<T: Ord>(left: T, right: T) -> Self {
        match left.cmp(&right) {
            Ordering::Greater => Self::Left,
            Ordering::Less => Self::Right,
            Ordering::Equal => Self::Both,
        }
    }

    /// `L`, `R` or `both`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Left => "L",
            Self::Right => "R",
            Self::Both => "both",
        }
    }
}

/// How a game ends when both players do their best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Outcome {
    /// Who wins.
    pub winner: Winner,
    /// The sum of the first player's coins.
    pub first_total: i128,
    /// The sum of the second player's coins.
    pub second_total: i128,
}

impl Outcome {
    pub(super) fn new(sum: i128, margin: i128) -> Self {
        let first_total = (sum + margin) >> 1;
        Self { winner: Winner::of_margin(margin), first_total, second_total: sum - first_total }
    }
}

/// Plays a row of coins out, in linear time. No values can overflow it.
pub fn play(coins: &[i64]) -> Outcome {
    let coins = coins.iter().map(|&coin| i128::from(coin));
    let mut fusion = Fusion::default();
    fusion.extend(coins.clone());
    Outcome::new(coins.sum(), fusion.margin())
}

/// Whether the first player can end with strictly more than the second. [`play`] tells a draw from a loss.
pub fn first_player_wins(coins: &[i64]) -> bool {
    play(coins).winner == Winner::First
}
