//! What the label of an array says about its game, and whether that is right.

use super::{
    Check, CheckedResult, FirstMove, Solve, Winner,
    fault::Flaw,
    method::Score,
    number::{self, Decimal, NumberMark},
};
use crate::runtime::display;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Claim {
    Winner(Winner),
    FirstWins(bool),
    FirstTotal(Decimal),
    SecondTotal(Decimal),
    /// A game without coins has no move.
    Move(Option<FirstMove>),
}

const WINNERS: [(&str, Claim); 5] = [
    ("first", Claim::Winner(Winner::First)),
    ("second", Claim::Winner(Winner::Second)),
    ("draw", Claim::Winner(Winner::Draw)),
    ("true", Claim::FirstWins(true)),
    ("false", Claim::FirstWins(false)),
];

const MOVES: [(&str, FirstMove); 5] = [
    ("L", FirstMove::Left),
    ("R", FirstMove::Right),
    ("both", FirstMove::Both),
    ("left", FirstMove::Left),
    ("right", FirstMove::Right),
];

impl Claim {
    /// Reads a label, unless it is a missing value.
    pub fn read(label: &[u8], mark: NumberMark, check: &Check) -> Result<Option<Self>, Flaw> {
        let label = label.trim_ascii();
        let named = match check.result {
            CheckedResult::Winner => look_up(label, &WINNERS),
            CheckedResult::FirstMove => look_up(label, &MOVES).map(|end| Self::Move(Some(end))),
            CheckedResult::FirstTotal | CheckedResult::SecondTotal => None,
        };
        if named.is_some() {
            return Ok(named);
        }
        let cause = match (check.result, number::parse(label, mark)) {
            (_, Ok(None)) => return Ok(None),
            (CheckedResult::FirstTotal, Ok(Some(total))) => return Ok(Some(Self::FirstTotal(total))),
            (CheckedResult::SecondTotal, Ok(Some(total))) => return Ok(Some(Self::SecondTotal(total))),
            (CheckedResult::Winner, Ok(Some(Decimal { units: bit @ (0 | 1), places: 0 }))) => {
                return Ok(Some(Self::FirstWins(bit == 1)));
            }
            (CheckedResult::Winner, _) => "is no winner: first, second, draw, true, false, 1 or 0",
            (CheckedResult::FirstMove, _) => "is no move: L, R or both",
            (_, Err(bad)) => bad.cause(),
        };
        let column = display::quoted(check.column.as_bytes());
        Err(Flaw::of_token(label, format_args!("{cause} (the label in {column})")))
    }

    /// The claim of an array of `len` coins that has no label. Only the first move of an empty array may lack one.
    pub fn of_missing(len: u64, check: &Check) -> Result<Self, Flaw> {
        if len == 0 && check.result == CheckedResult::FirstMove {
            return Ok(Self::Move(None));
        }
        Err(Flaw::new(format!("the array has no label in {}", display::quoted(check.column.as_bytes()))))
    }

    /// The `score` is in units of `10^-places`.
    pub fn is_right(self, score: Score, places: u32, job: &Solve) -> bool {
        let outcome = score.outcome();
        match self {
            Self::Winner(winner) => winner == outcome.winner,
            Self::FirstWins(wins) => wins == outcome.winner.counts_as_true(job),
            Self::FirstTotal(total) => total.in_places(places) == Some(outcome.first_total),
            Self::SecondTotal(total) => total.in_places(places) == Some(outcome.second_total),
            Self::Move(end) => {
                end == score.first_move || end.is_some() && score.first_move == Some(FirstMove::Both)
            }
        }
    }
}

fn look_up<T: Copy>(label: &[u8], names: &[(&str, T)]) -> Option<T> {
    names.iter().find(|(name, _)| label.eq_ignore_ascii_case(name.as_bytes())).map(|&(_, value)| value)
}
